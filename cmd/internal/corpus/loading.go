package corpus

import (
	"bytes"
	"iter"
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
	case f.Kind != Doc:
		return 2
	}
	return 1
}

// assignRole takes the strongest role among the file's paths, since an agent
// may know it by any of them.
func (c *Corpus) assignRole(f *File) {
	for _, p := range append([]string{f.Path}, f.Aliases...) {
		kind := c.KindOf(p)
		f.Kind = max(f.Kind, kind)
		injected := kind == Memory || c.imported[f.Path]
		if kind == Rule {
			trigger, _ := agents.ReadFrontMatter(beforeParts(f.Doc)).Trigger(p)
			injected = injected || trigger != agents.OnRequest
		}
		if injected {
			f.Loading = Always
		}
	}
	if f.Kind == Agent {
		f.CannotRead = agents.ReadFrontMatter(beforeParts(f.Doc)).CannotRead()
	}
}

// lines yields the non-empty lines of text, whatever their ends.
func lines(text []byte) iter.Seq[[]byte] {
	return bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' })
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
		if f.Kind == Memory || f.Kind == Rule && f.Loading == Always && inFolder(f.Path, ".claude") {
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
			for _, name := range []string{"AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/CLAUDE.md", ".github/copilot-instructions.md"} {
				if memory := path.Join(folder, name); c.disk.has(memory) {
					paths = append(paths, memory)
				}
			}
		}
	}
	return paths
}
