package corpus

import (
	"path"

	"dedupe/cmd/internal/agents"
)

// Loading says when an agent gets a file's text.
type Loading uint8

// The ways of loading.
const (
	OnDemand Loading = iota // when the model or the user chooses it
	Always                  // injected, at the start or on touching a matching file
)

// Importance ranks files: 3 always loaded, 2 other files that agents load,
// 1 other docs, 0 records.
func (f *File) Importance() int {
	switch {
	case IsRecord(f.Path):
		return 0
	case f.Loading == Always:
		return 3
	case f.Kind != agents.Doc:
		return 2
	}
	return 1
}

// assignRole takes the strongest role among the file's paths, since an agent
// may know it by any of them.
func (c *Corpus) assignRole(f *File) {
	for _, p := range append([]string{f.Path}, f.Aliases...) {
		f.Kind = max(f.Kind, c.KindOf(p))
		if c.imported[f.Path] || c.Layout.Loaded(p, func() []byte { return agents.Head(f.Doc) }) {
			f.Loading = Always
		}
	}
	if f.Kind == agents.Subagent {
		f.CannotRead = agents.ReadFrontMatter(agents.Head(f.Doc)).CannotRead()
	}
}

// followImports marks what always-loaded files pull in with @path. The
// importer may lie above the chosen paths.
func (c *Corpus) followImports() {
	c.imported = map[string]bool{}
	var queue []*File
	seen := map[*File]bool{}
	visit := func(f *File) {
		if f != nil && !seen[f] {
			seen[f], queue = true, append(queue, f)
		}
	}
	for _, f := range c.Files {
		if f.Kind == agents.Memory || f.Loading == Always && agents.RuleCanImport(f.Path) {
			visit(f)
		}
	}
	for _, p := range c.memoryFilesAbove() {
		visit(c.Lookup(p))
	}
	for n := 0; n < len(queue); n++ {
		for _, target := range agents.Imports(queue[n].Doc, queue[n].Doc.Parts) {
			for _, from := range append([]string{queue[n].Path}, queue[n].Aliases...) {
				if f := c.Lookup(path.Join(path.Dir(from), target.Path)); f != nil && !path.IsAbs(target.Path) {
					f.Loading, c.imported[f.Path] = Always, true
					visit(f)
				}
			}
		}
	}
}

// memoryFilesAbove returns the memory files that govern the chosen paths.
func (c *Corpus) memoryFilesAbove() []string {
	var paths []string
	seen := map[string]bool{}
	for p := range c.scope {
		for folder := path.Dir(p); !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			for _, name := range agents.Importing() {
				if memory := path.Join(folder, name); c.disk.Has(memory) {
					paths = append(paths, memory)
				}
			}
		}
	}
	return paths
}
