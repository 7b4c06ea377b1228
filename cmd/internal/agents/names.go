package agents

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/treepath"
)

func IsSkillName(name string) bool { return treepath.OneOf(name, "SKILL.md") }

// IsSkillFile reports whether p is a SKILL.md.
func IsSkillFile(p string) bool { return IsSkillName(path.Base(p)) }

// SkillFile returns the SKILL.md of a folder, if the sorted paths have one.
func SkillFile(paths []string, folder string) string {
	for _, name := range []string{"SKILL.md", "skill.md", "Skill.md"} {
		if n, found := slices.BinarySearch(paths, path.Join(folder, name)); found {
			return paths[n]
		}
	}
	return ""
}

// IsForOneAgent reports whether a skill's file holds settings that only one agent reads, so that its twins do without.
func IsForOneAgent(p string) bool { return strings.HasSuffix(p, "/agents/openai.yaml") }

// IsMarkdown reports whether a file of this name would be read.
func IsMarkdown(p string) bool {
	return treepath.OneOf(path.Ext(p), ".md", ".mdc", ".mdx", ".markdown") || IsLegacyRules(path.Base(p)) || isTextRule(p)
}

// isTextRule reports whether p is a .txt file in one of the folders where Cline or Roo read those too.
func isTextRule(p string) bool {
	return treepath.OneOf(path.Ext(p), ".txt") && (treepath.InFolder(p, ".clinerules") || strings.Contains("/"+p, "/.roo/rules"))
}

func IsLegacyRules(name string) bool {
	return strings.HasPrefix(name, ".") && IsFile(name)
}

func InDocs(p string) bool {
	return treepath.InFolder(p, "docs", "doc", "documentation", "website", "site", "wiki")
}

// IsReadme wants capitals for all but README: commands/changelog.md is a command.
func IsReadme(p string) bool {
	return treepath.OneOf(treepath.Stem(p), "README") || slices.Contains([]string{"CHANGELOG", "LICENSE", "CONTRIBUTING"}, treepath.Stem(p))
}

// IsRootFile reports whether p is the file that some agent always reads in its
// folder, and not a personal one that is there to differ from it.
func IsRootFile(p string) bool {
	name := path.Base(p)
	if !IsFile(name) || treepath.OneOf(path.Ext(treepath.Stem(p)), ".local", ".override") {
		return false
	}
	return name[:4] == strings.ToUpper(name[:4]) || !IsCollection(path.Dir(p)) && !InDocs(p)
}

// KindOfTree returns what a folder of this name collects, or Doc. A command and a skill are one thing to most agents.
func KindOfTree(name string) Kind {
	switch strings.ToLower(name) {
	case "skills", "skill", "commands", "command", "prompts", "workflows":
		return Skill
	case "agents", "agent", "subagents", "chatmodes":
		return Subagent
	case "rules", "instructions", "steering", ".clinerules":
		return Rule
	}
	return Doc
}

// KeptFor names the agent that a path is kept for, or is empty.
func KeptFor(p string) string {
	_, name, _ := SplitAtFolder(p)
	if IsRootFile(p) {
		name = strings.TrimSuffix(path.Base(p), ".md")
	}
	return strings.ToLower(strings.TrimPrefix(name, "."))
}

// ForDifferentAgents takes a file that names no agent for Claude's, whose formats plugins use.
func ForDifferentAgents(a, b string) bool {
	return cmp.Or(KeptFor(a), "claude") != cmp.Or(KeptFor(b), "claude")
}

// OwnKey reports whether twins at these paths may give a front-matter key different values.
func OwnKey(key, pathA, pathB string) bool {
	if ForDifferentAgents(pathA, pathB) {
		return treepath.OneOf(key, "name", "model", "color", "tools", "disallowedTools", "mode", "agent", "effort", "metadata", "hooks")
	}
	// Each of two plugins picks its own model; a project's installed copy of one does not.
	return treepath.OneOf(key, "name") || KeptFor(pathA) == KeptFor(pathB) && treepath.OneOf(key, "model", "color")
}

func IsName(word string) bool {
	return slices.ContainsFunc(All, func(a Agent) bool { return slices.Contains(a.Names, word) })
}

// IsPrompt reports whether a file has a format that some agent takes instructions in.
func IsPrompt(p string) bool { return IsMarkdown(p) || IsTOML(p) }

// IsScript reports whether a file is a program that a skill may run.
func IsScript(p string) bool {
	return treepath.OneOf(path.Ext(p), ".sh", ".bash", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb")
}

// IsTOML reports whether a file may be a Codex subagent or a Gemini command.
func IsTOML(p string) bool { return treepath.OneOf(path.Ext(p), ".toml") }
