package corpus

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"dedupe/cmd/internal/agents"
)

// Kind is what an agent takes a file for.
type Kind uint8

// The kinds of file.
const (
	Doc       Kind = iota // none of the below
	Reference             // a supporting file of a skill or plugin
	Agent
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
func (c *Corpus) KindOf(p string) Kind {
	name := path.Base(p)
	kind := c.kindByPlace(p)
	switch {
	case isSkillName(name) && (kind == Doc || kind == Reference || strings.HasPrefix(name, "SKILL")):
		return Skill
	case isLegacyRules(name), OneOf(name, "copilot-instructions.md"), strings.HasSuffix(p, ".junie/guidelines.md"):
		return Memory
	case agents.IsFile(name):
		// In lower case it is as likely a page about agents.
		capitals := name[:4] == strings.ToUpper(name[:4])
		if capitals || kind == Doc && !inDocs(p) {
			return Memory
		}
	}
	return kind
}

func isSkillName(name string) bool { return OneOf(name, "SKILL.md") }

func inDocs(p string) bool {
	return inFolder(p, "docs", "doc", "documentation", "website", "site", "wiki")
}

// kindByPlace goes by the outermost folder that gives its contents a meaning.
func (c *Corpus) kindByPlace(p string) Kind {
	parent, inPlugin := ".", false
	for folder, name := range descend(path.Dir(p)) {
		if kind := c.kindOfContents(parent, name, p); kind != Doc {
			return kind
		}
		if c.disk.folder(folder).isSkill && !inDocs(folder) {
			return Reference
		}
		parent, inPlugin = folder, inPlugin || c.isPlugin(folder)
	}
	if kind := kindBySuffix(p); kind != Doc {
		return kind
	}
	supports := inPlugin || c.disk.folder(".").isSkill || inFolder(p, "skills", "references") && c.isPlugin(".")
	if supports && !isReadme(p) && !inDocs(p) {
		return Reference
	}
	return Doc
}

// kindOfContents returns what the folder called name makes of the file p.
func (c *Corpus) kindOfContents(parent, name, p string) Kind {
	configured := agents.IsFolder(path.Base(parent))
	scanned := configured || c.isPlugin(parent)
	// A collection, such as templates/commands, is copied into place by hand.
	collected := !inDocs(p) && !isReadme(p)
	switch name = strings.ToLower(name); {
	case name == ".clinerules" && inFolder(p, "workflows"):
		return Command
	case name == ".clinerules":
		return Rule
	case name == "commands" && (scanned || collected), configured && OneOf(name, "command", "prompts"),
		configured && name == "workflows" && path.Base(parent) != ".github":
		return Command
	case name == "agents" && (scanned || collected), configured && OneOf(name, "agent", "chatmodes"):
		return Agent
	case name == "rules" && (scanned || collected && parent == "."),
		configured && (OneOf(name, "instructions", "steering") || strings.HasPrefix(name, "rules-")):
		return Rule
	}
	return Doc
}

func kindBySuffix(p string) Kind {
	switch inner := path.Ext(stem(p)); {
	case OneOf(path.Ext(p), ".mdc"), OneOf(inner, ".instructions"):
		return Rule
	case OneOf(inner, ".prompt"):
		return Command
	case OneOf(inner, ".agent", ".chatmode"):
		return Agent
	}
	return Doc
}

// isReadme wants capitals for all but README: commands/changelog.md is a command.
func isReadme(p string) bool {
	return OneOf(stem(p), "README") || slices.Contains([]string{"CHANGELOG", "LICENSE", "CONTRIBUTING"}, stem(p))
}

// isPlugin reports whether folder has a plugin's manifest.
func (c *Corpus) isPlugin(folder string) bool {
	return c.plugins.get(folder, func() bool {
		if strings.HasPrefix(path.Base(folder), ".") && folder != "." {
			return false // it holds the manifest of its parent
		}
		for name := range c.disk.folder(folder).entries {
			if name[0] == '.' && strings.HasSuffix(name, "plugin") && c.disk.has(path.Join(folder, name, "plugin.json")) {
				return true
			}
		}
		return slices.ContainsFunc(agents.All, func(a agents.Agent) bool { return a.Manifest != "" && c.disk.has(path.Join(folder, a.Manifest)) })
	})
}

// Unit returns the folder, or the single file, that is installed as a whole
// with p, which need not exist. "." is the repository.
func (c *Corpus) Unit(p string) string {
	if slices.Contains(c.Config.ShipsTogether, ".") {
		return "."
	}
	for folder := range descend(p) {
		if slices.ContainsFunc(c.Config.ShipsTogether, func(glob string) bool { return glob == folder || doublestar.MatchUnvalidated(glob, folder) }) {
			return folder
		}
	}
	plugin, skill := c.Plugin(p), c.skillOf(p)
	// Installers copy a skill out of its plugin too. Only a project's own stay where they are.
	inProject := func(dir string) bool {
		return slices.ContainsFunc(strings.Split(Below(dir, cmp.Or(plugin, ".")), "/"), agents.IsFolder)
	}
	switch {
	case skill != "" && Within(skill, cmp.Or(plugin, ".")) && !inProject(skill):
		return skill
	case plugin != "":
		return plugin
	case inProject(p):
		return "."
	}
	switch c.KindOf(p) {
	case Skill:
		return path.Dir(p)
	case Agent, Command, Rule:
		if !c.disk.folder(".").isSkill {
			return p
		}
	}
	return "."
}

// IsSkillFile reports whether p is a SKILL.md.
func IsSkillFile(p string) bool { return isSkillName(path.Base(p)) }
