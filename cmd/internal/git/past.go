package git

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"
)

// maxPastCommits bounds how far a Past reaches.
const maxPastCommits = 20_000

// A Past is the versions that some files have had up to a commit. It reads that
// commit, and then those before it, only once a question needs them.
type Past struct {
	tip     func() (map[string]Blob, error)
	changes func() (map[string][]pastChange, error) // by path, newest first
}

type pastChange struct {
	Change
	age int // of its commit, from the newest
}

// Past knows the files at or under the paths of scope. Before the first commit there are none.
func (r Repo) Past(ctx context.Context, tip string, scope []string) *Past {
	if len(scope) > PathsPerCommand {
		scope = nil
	}
	commit := sync.OnceValue(func() string { commit, _ := r.Resolve(ctx, tip); return commit })
	return &Past{
		tip: sync.OnceValues(func() (map[string]Blob, error) {
			if commit() == "" {
				return nil, nil
			}
			return r.FilesAt(ctx, commit())
		}),
		changes: sync.OnceValues(func() (map[string][]pastChange, error) {
			if commit() == "" {
				return nil, nil
			}
			return r.changesUpTo(ctx, commit(), scope)
		}),
	}
}

// FilesAt returns the files of a commit by path.
func (r Repo) FilesAt(ctx context.Context, commit string) (map[string]Blob, error) {
	entries, err := r.EntriesAt(ctx, commit)
	files := make(map[string]Blob, len(entries))
	for _, e := range entries {
		files[e.Path] = e.Blob
	}
	return files, err
}

// changesUpTo leaves out merges: what they bring was made by the commits of their branches.
func (r Repo) changesUpTo(ctx context.Context, commit string, scope []string) (map[string][]pastChange, error) {
	list := []string{"rev-list", "--date-order", "--no-merges", fmt.Sprint("--max-count=", maxPastCommits), commit, "--"}
	commits, err := r.Run(ctx, "", append(list, scope...)...)
	if err != nil || commits == "" {
		return nil, err
	}
	changes, err := r.Diff(ctx, commits+"\n", "diff-tree", false, append([]string{"--stdin", "--root", "--"}, scope...)...)
	byPath, age := map[string][]pastChange{}, 0
	for n, c := range changes {
		if n > 0 && c.Commit != changes[n-1].Commit {
			age++
		}
		byPath[c.Path] = append(byPath[c.Path], pastChange{c, age})
	}
	return byPath, err
}

// Paths returns, sorted, every path that has held a file.
func (p *Past) Paths() ([]string, error) {
	tip, tipErr := p.tip()
	changes, err := p.changes()
	paths := slices.AppendSeq(slices.Collect(maps.Keys(tip)), maps.Keys(changes))
	slices.Sort(paths)
	return slices.Compact(paths), cmp.Or(tipErr, err)
}

// Versions yields what some paths held together, newest first: at the tip, and
// then after and before each commit that changed one of them. An error ends it.
func (p *Past) Versions(paths ...string) iter.Seq2[[]Blob, error] {
	return func(yield func([]Blob, error) bool) {
		tip, err := p.tip()
		state := make([]Blob, len(paths))
		for n, path := range paths {
			state[n] = tip[path]
		}
		if !yield(state, err) || err != nil {
			return
		}
		changes, err := p.changes()
		if err != nil {
			yield(nil, err)
			return
		}
		byAge := map[int]map[int]Change{}
		for n, path := range paths {
			for _, c := range changes[path] {
				if byAge[c.age] == nil {
					byAge[c.age] = map[int]Change{}
				}
				byAge[c.age][n] = c.Change
			}
		}
		for _, age := range slices.Sorted(maps.Keys(byAge)) {
			after, before := slices.Clone(state), slices.Clone(state)
			for n, c := range byAge[age] {
				after[n], before[n] = c.New, c.Old
			}
			if !slices.Equal(after, state) && !yield(after, nil) || !yield(before, nil) {
				return
			}
			state = before
		}
	}
}
