package corpus

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
)

// A clonedSource lacks the files that no other clone has.
type clonedSource struct {
	source
	isLocal func(p string) bool
}

func (s clonedSource) List(folder string) (map[string]fs.FileMode, error) {
	entries, err := s.source.List(folder)
	entries = maps.Clone(entries)
	maps.DeleteFunc(entries, func(name string, _ fs.FileMode) bool { return s.isLocal(path.Join(folder, name)) })
	return entries, err
}

func (s clonedSource) Type(p string) (fs.FileMode, error) {
	if s.isLocal(p) {
		return 0, fs.ErrNotExist
	}
	return s.source.Type(p)
}

func (s clonedSource) Follow(p string) (string, error) { return follow(s, p) }

// AsCloned returns the tree without the markdown that git ignores. Like the result of [Corpus.With], it has no Files.
func (t *Tree) AsCloned() *Corpus {
	c := t.corpus
	return c.over(clonedSource{c.disk.source, func(p string) bool {
		_, listed := slices.BinarySearch(c.Listed, p)
		return !listed && agents.IsMarkdown(p) && c.Ignored(p)
	}})
}
