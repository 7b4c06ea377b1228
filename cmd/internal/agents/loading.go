package agents

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// FrontMatter holds the top-level keys in lower case, each with the text of
// its value. A YAML parser would refuse real files, such as `globs: *.ts`.
type FrontMatter map[string]string

// Head returns what stands before the first part of a document: its front matter, if it has any.
func Head(doc *segment.Document) []byte {
	if len(doc.Parts) == 0 {
		return doc.Source
	}
	return doc.Source[:doc.Parts[0].Start]
}

// ReadFrontMatter reads the head of a document.
func ReadFrontMatter(head []byte) FrontMatter {
	fields, key := FrontMatter{}, ""
	const maxValue = 16 << 10
	for text := range strings.FieldsFuncSeq(string(head), func(r rune) bool { return r == '\n' || r == '\r' }) {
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

// A Trigger is what makes an agent load a rule.
type Trigger uint8

// The triggers.
const (
	AtStart   Trigger = iota
	OnMatch           // work on a file that matches the rule's globs
	OnRequest         // the model or the user chooses it
)

// Trigger says when the rule at p loads, and the same in words.
func (fields FrontMatter) Trigger(p string) (Trigger, string) {
	set := func(key string) bool { return !treepath.OneOf(fields[key], "", "[]", "null") }
	matching := func(key string) (Trigger, string) {
		globs := strings.FieldsFunc(fields[key], func(r rune) bool { return strings.ContainsRune(` "'[]`, r) })
		globs = slices.DeleteFunc(globs, func(glob string) bool { return glob == "-" || glob == "," })
		return OnMatch, "for " + strings.Join(globs, " ")
	}
	forCursor := treepath.OneOf(path.Ext(p), ".mdc")
	forCopilot := treepath.OneOf(path.Ext(strings.TrimSuffix(p, path.Ext(p))), ".instructions") && !treepath.OneOf(".claude", strings.Split(p, "/")...)
	switch {
	case forCursor && treepath.OneOf(fields["alwaysapply"], "true"):
		return AtStart, "rule with alwaysApply"
	case forCursor && set("globs"):
		return matching("globs")
	case forCopilot && treepath.OneOf(fields["applyto"], "*", "**", "**/*"):
		return AtStart, "rule for every file"
	case forCopilot && set("applyto"):
		return matching("applyto")
	case (forCursor || forCopilot) && set("description"), treepath.OneOf(fields["trigger"], "model_decision"):
		return OnRequest, "if the model asks for it"
	case forCursor, forCopilot, treepath.OneOf("manual", fields["trigger"], fields["inclusion"]):
		return OnRequest, "if you mention it"
	case set("paths"):
		return matching("paths")
	}
	return AtStart, "rule without paths"
}

// CannotRead reports whether a subagent has no tool that reads files.
func (fields FrontMatter) CannotRead() bool {
	words := func(key string) []string {
		return strings.FieldsFunc(fields[key], func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '*' })
	}
	reads := func(tool string) bool {
		return treepath.OneOf(tool, "*", "all", "read", "readFile", "read_file", "read_many_files", "view", "codebase")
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
