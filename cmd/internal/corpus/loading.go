package corpus

import (
	"bytes"
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"dedupe/segment"
)

// Loading says when an agent gets a file's text.
type Loading uint8

// The ways of loading.
const (
	OnDemand Loading = iota // when the model or the user chooses it
	Always                  // injected, at the start or on touching a matching file
)

// Importance ranks files: 3 always loaded, 2 other files that agents load,
// 1 other docs, 0 test fixtures and changelogs.
func (f *File) Importance() int {
	switch {
	case f.isFixture(), f.Kind <= Reference && isChangelog(f.Path):
		return 0
	case f.Loading == Always:
		return 3
	case f.Kind != Doc:
		return 2
	}
	return 1
}

func (f *File) isFixture() bool {
	parent := ""
	for _, name := range descend(path.Dir(f.Path)) {
		if OneOf(name, "testdata", "fixtures", "fixture", "__fixtures__", "__snapshots__", "test-fixtures", "test_data", "golden") && !OneOf(parent, "skills", "commands") {
			return true
		}
		parent = name
	}
	// tests/AGENTS.md steers work on the tests, and skills/test is a skill.
	top, rest, _ := strings.Cut(f.Path, "/")
	tests := []string{"test", "tests", "__tests__"}
	return f.Kind == Doc && inFolder(f.Path, tests...) || OneOf(top, tests...) && strings.Contains(rest, "/") && f.Kind != Memory
}

func isChangelog(p string) bool {
	name := strings.ToLower(stem(p))
	return strings.HasPrefix(name, "changelog") || inFolder(p, ".changeset", "changelog", "changelogs", "changelog.d", "release-notes") ||
		OneOf(name, "changes", "history", "news", "releases", "release-notes", "release_notes", "releasenotes")
}

// assignRole takes the strongest role among the file's paths, since an agent
// may know it by any of them.
func (c *Corpus) assignRole(f *File) {
	for _, p := range append([]string{f.Path}, f.Aliases...) {
		kind := c.KindOf(p)
		f.Kind = max(f.Kind, kind)
		if kind == Memory || kind == Rule && ruleIsInjected(p, frontMatter(f.Doc)) || c.imported[f.Path] {
			f.Loading = Always
		}
	}
	if f.Kind == Agent {
		f.CannotRead = cannotRead(frontMatter(f.Doc))
	}
}

// frontMatter returns the top-level keys in lower case, each with the text of
// its value. A YAML parser would refuse real files, such as `globs: *.ts`.
func frontMatter(doc *segment.Document) map[string]string {
	fields, key := map[string]string{}, ""
	const maxValue = 16 << 10
	for line := range lines(beforeParts(doc)) {
		text := string(line)
		if name, value, ok := strings.Cut(text, ":"); ok && unicode.IsLetter(rune(text[0])) {
			key = strings.ToLower(strings.TrimSpace(name))
			fields[key], text = "", value
		}
		if text, _, _ = strings.Cut(text, " #"); key != "" && strings.Trim(text, "-. ") != "" && text[0] != '#' && len(fields[key]) < maxValue {
			fields[key] = strings.Trim(fields[key]+" "+text, " \t\"'")
		}
	}
	return fields
}

// lines yields the non-empty lines of text, whatever their ends.
func lines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line, rest := []byte(nil), text; len(rest) > 0; {
			if line, rest = cutLine(rest); len(line) > 0 && !yield(line) {
				return
			}
		}
	}
}

func ruleIsInjected(p string, fields map[string]string) bool {
	set := func(key string) bool { return !OneOf(fields[key], "", "[]", "null") }
	switch {
	case OneOf(path.Ext(p), ".mdc"):
		return OneOf(fields["alwaysapply"], "true") || set("globs")
	case OneOf(path.Ext(stem(p)), ".instructions") && !inFolder(p, ".claude"):
		return set("applyto")
	}
	return !OneOf(fields["trigger"], "manual", "model_decision") && !OneOf(fields["inclusion"], "manual")
}

func cannotRead(fields map[string]string) bool {
	words := func(key string) []string {
		return strings.FieldsFunc(fields[key], func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '*' })
	}
	reads := func(tool string) bool {
		return OneOf(tool, "*", "all", "read", "readFile", "read_file", "read_many_files", "view", "codebase")
	}
	if slices.ContainsFunc(words("disallowedtools"), reads) {
		return true
	}
	tools := words("tools")
	// OpenCode's form switches single tools on or off and leaves the rest on.
	if slices.Contains(tools, "true") || slices.Contains(tools, "false") {
		n := slices.IndexFunc(tools, reads)
		return n >= 0 && n+1 < len(tools) && tools[n+1] == "false"
	}
	return fields["tools"] != "" && !slices.ContainsFunc(tools, reads)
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
		for _, target := range imports(queue[n].Doc) {
			for _, from := range append([]string{queue[n].Path}, queue[n].Aliases...) {
				if f := c.Lookup(path.Join(path.Dir(from), target)); f != nil {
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

// imports returns the relative markdown paths that follow an @ outside code.
func imports(doc *segment.Document) []string {
	var targets []string
	for _, part := range doc.Parts {
		text := doc.Source[part.Start:part.End]
		if part.Kind == segment.Code || bytes.IndexByte(text, '@') < 0 {
			continue
		}
		for n, span := range strings.Split(string(text), "`") {
			if n%2 == 1 {
				continue
			}
			for word := range strings.FieldsSeq(strings.ReplaceAll(span, `\ `, "\x00")) {
				target, ok := strings.CutPrefix(strings.TrimLeft(word, "(*_"), "@")
				target, _, _ = strings.Cut(strings.TrimRight(target, ".,;:!?)*_"), "#")
				if ok && isMarkdown(target) && !path.IsAbs(target) {
					targets = append(targets, strings.ReplaceAll(target, "\x00", " "))
				}
			}
		}
	}
	return targets
}
