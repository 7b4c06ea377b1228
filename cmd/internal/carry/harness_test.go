package carry

import (
	"flag"
	"iter"
	"maps"
	"os"
	"slices"
	"testing"

	"dedupe/cmd/internal/merge"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // a seed on the command line overrides it
	os.Exit(m.Run())
}

// files are a tree's contents by path.
type files map[string]string

func (f files) with(other files) files {
	all := maps.Clone(f)
	maps.Copy(all, other)
	return all
}

func (f files) tree(before files) Tree {
	return Tree{
		Paths:    slices.Sorted(maps.Keys(f)),
		Read:     func(path string) (string, bool) { text, ok := f[path]; return text, ok },
		Skip:     func(string, int) string { return "" },
		Loaded:   func(string) bool { return false },
		File:     func(path string) (merge.File, error) { return f.file(path), nil },
		Resolve:  func(path string) string { return path },
		EverHeld: func() ([]string, error) { return slices.Sorted(maps.Keys(before)), nil },
		Versions: func(paths ...string) iter.Seq2[[]merge.File, error] {
			var committed []merge.File
			for _, path := range paths {
				committed = append(committed, before.file(path))
			}
			return func(yield func([]merge.File, error) bool) { yield(committed, nil) }
		},
	}
}

func (f files) file(path string) merge.File {
	text, ok := f[path]
	return merge.File{Exists: ok, Data: text}
}

// plan finds the copies of the edits that turned before into now.
func plan(before, now files, options Options) *Plan {
	var edited []*File
	for _, path := range slices.Sorted(maps.Keys(now)) {
		if now[path] != before[path] {
			edited = append(edited, &File{Path: path, Before: before[path], After: now[path], Carried: true})
		}
	}
	options.MinWords = 20
	tree := now.tree(before)
	return New(Changes{Texts: edited, In: tree}, tree, options)
}

type failer interface {
	Fatalf(format string, args ...any)
}

// synced returns the files with every edit carried, and how many copies are in conflict.
func synced(t failer, before, now files, options Options) (files, int) {
	p, result, conflicts := plan(before, now, options), maps.Clone(now), 0
	for _, change := range p.Changes(p.Edits) {
		text, err := change.New()
		if err != nil || string(change.Old) != now[change.Path] {
			t.Fatalf("%s: the change does not fit the file: %v", change.Path, err)
		}
		result[change.Path] = string(text)
	}
	for _, e := range p.Edits {
		for _, c := range e.Copies {
			if c.State == Conflict {
				conflicts++
			}
		}
	}
	return result, conflicts
}
