package agents

import (
	"path"
	"strings"

	"dedupe/cmd/internal/treepath"
)

// Kind is what an agent takes a file for.
type Kind uint8

// The kinds of file.
const (
	Doc       Kind = iota // none of the below
	Reference             // a supporting file of a skill or plugin
	Subagent
	Command
	Skill
	Rule
	Memory // AGENTS.md, CLAUDE.md, GEMINI.md, copilot-instructions.md, .cursorrules and the like
)

func (k Kind) String() string {
	return [...]string{"doc", "reference", "agent", "command", "skill", "rule", "memory"}[k]
}

// KindOf returns what an agent would take a markdown file at p for, whether or
// not there is one.
func (l *Layout) KindOf(p string) Kind {
	name := path.Base(p)
	kind := l.kindByPlace(p)
	switch {
	case IsSkillName(name) && (kind == Doc || kind == Reference || strings.HasPrefix(name, "SKILL")):
		return Skill
	case IsLegacyRules(name), treepath.OneOf(name, "copilot-instructions.md"), strings.HasSuffix(p, ".junie/guidelines.md"):
		return Memory
	case IsFile(name):
		// In lower case it is as likely a page about agents.
		capitals := name[:4] == strings.ToUpper(name[:4])
		if capitals || kind == Doc && !InDocs(p) {
			return Memory
		}
	}
	return kind
}

// kindByPlace goes by the outermost folder that gives its contents a meaning.
func (l *Layout) kindByPlace(p string) Kind {
	parent, inPlugin := ".", false
	for folder, name := range treepath.Descend(path.Dir(p)) {
		if kind := l.kindOfContents(parent, name, p); kind != Doc {
			return kind
		}
		if l.IsSkill(folder) && !InDocs(folder) {
			return Reference
		}
		parent, inPlugin = folder, inPlugin || l.IsPlugin(folder)
	}
	if kind := KindBySuffix(p); kind != Doc {
		return kind
	}
	supports := inPlugin || l.IsSkill(".") || treepath.InFolder(p, "skills", "references") && l.IsPlugin(".")
	if supports && !IsReadme(p) && !InDocs(p) {
		return Reference
	}
	return Doc
}

// kindOfContents returns what the folder called name makes of the file p.
func (l *Layout) kindOfContents(parent, name, p string) Kind {
	configured := IsFolder(path.Base(parent))
	scanned := configured || l.IsPlugin(parent)
	// A collection, such as templates/commands, is copied into place by hand.
	collected := !InDocs(p) && !IsReadme(p)
	switch name = strings.ToLower(name); {
	case name == ".clinerules" && treepath.InFolder(p, "workflows"):
		return Command
	case name == ".clinerules":
		return Rule
	case name == "commands" && (scanned || collected), configured && treepath.OneOf(name, "command", "prompts"),
		configured && name == "workflows" && path.Base(parent) != ".github":
		return Command
	case name == "agents" && (scanned || collected), configured && treepath.OneOf(name, "agent", "chatmodes"):
		return Subagent
	case name == "rules" && (scanned || collected && parent == "."),
		configured && (treepath.OneOf(name, "instructions", "steering") || strings.HasPrefix(name, "rules-")):
		return Rule
	}
	return Doc
}

func KindBySuffix(p string) Kind {
	switch inner := path.Ext(treepath.Stem(p)); {
	case treepath.OneOf(path.Ext(p), ".mdc"), treepath.OneOf(inner, ".instructions"):
		return Rule
	case treepath.OneOf(inner, ".prompt"):
		return Command
	case treepath.OneOf(inner, ".agent", ".chatmode"):
		return Subagent
	}
	return Doc
}
