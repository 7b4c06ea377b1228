// Package agents knows which files each coding agent reads, and how. To add an
// agent, add a row to [All].
package agents

import (
	"path"
	"slices"
	"strings"
)

// An Agent is what one vendor's tool reads in a repository.
type Agent struct {
	Names        []string // what a folder of files that are shipped for it is called
	Folders      []string // the folders that configure it for the project that holds them
	Files        []string // what it always loads, from a folder that it works in
	Manifest     string   // the file that makes a folder a plugin, which is installed whole
	Placeholders string   // a pattern for what it fills in only where it stands
}

// The file that most agents read, the one that hides it from Codex, and how many bytes of both Codex reads.
const SharedFile, OverrideFile, MaxChainBytes = "AGENTS.md", "AGENTS.override.md", 32 << 10

// Importers are the files that can bring an agent the [SharedFile] beside them.
var Importers = []string{"CLAUDE.md", "GEMINI.md"}

// All is the table of agents. Its last row holds the conventions that they share.
var All = []Agent{
	{Names: []string{"claude", "claude-code"}, Folders: []string{".claude", ".claude-code"}, Files: []string{"CLAUDE.md", "CLAUDE.local.md"},
		Placeholders: `\$ARGUMENTS|\$\{?CLAUDE_\w+\}?|` + "!`[^`\n]+`"},
	{Names: []string{"codex"}, Folders: []string{".codex"}, Files: []string{OverrideFile, SharedFile}, Placeholders: `\$\{?CODEX_\w+\}?`},
	{Names: []string{"cursor"}, Folders: []string{".cursor"}, Files: []string{".cursorrules"}, Placeholders: `\$\{?CURSOR_\w+\}?`},
	{Names: []string{"copilot"}, Folders: []string{".github", ".copilot"}, Files: []string{"copilot-instructions.md"}, Manifest: ".github/plugin/plugin.json",
		Placeholders: `\$\{?COPILOT_\w+\}?|\$\{(?:input:[^}\n]*|selection|selectedText|file\w*|workspaceFolder\w*)\}`},
	{Names: []string{"gemini"}, Folders: []string{".gemini"}, Files: []string{"GEMINI.md"}, Manifest: "gemini-extension.json",
		Placeholders: `\$\{extensionPath\}|[!@]\{[^}\n]+\}`},
	{Names: []string{"windsurf"}, Folders: []string{".windsurf", ".devin"}, Files: []string{".windsurfrules"}},
	{Names: []string{"cline"}, Folders: []string{".cline", ".clinerules"}, Files: []string{".clinerules"}},
	{Names: []string{"opencode"}, Folders: []string{".opencode"}},
	{Names: []string{"kiro"}, Folders: []string{".kiro"}},
	{Names: []string{"qwen"}, Folders: []string{".qwen"}, Files: []string{"QWEN.md"}},
	{Folders: []string{".agents", ".agent", ".roo", ".kilocode", ".continue", ".augment", ".amazonq", ".junie", ".trae"},
		Files: []string{"AGENT.md", "WARP.md"}, Manifest: "plugin.json", Placeholders: `\$\{?PLUGIN_\w+\}?`},
}

// IsFolder reports whether a folder of this name configures an agent for the project that holds it.
func IsFolder(name string) bool {
	return slices.ContainsFunc(All, func(a Agent) bool { return oneOf(name, a.Folders...) })
}

// IsFile reports whether some agent always loads a file of this name.
func IsFile(name string) bool {
	return slices.ContainsFunc(All, func(a Agent) bool { return oneOf(name, a.Files...) })
}

// SplitAtFolder cuts a path around the first folder that is kept for one agent.
func SplitAtFolder(file string) (before, folder, after string) {
	for name := range strings.SplitSeq(path.Dir(file), "/") {
		if IsFolder(name) || slices.ContainsFunc(All, func(a Agent) bool { return oneOf(name, a.Names...) }) {
			return before, name, file[len(before)+len(name):]
		}
		before += name + "/"
	}
	return "", "", ""
}

// IsCollection reports whether a tool may take whatever lies in dir for one more of a kind.
func IsCollection(dir string) bool {
	return oneOf(path.Base(dir), "plugins", "extensions", "packages") || slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return oneOf(name, "skills", "commands", "agents", "rules", "prompts", "instructions", "chatmodes", "workflows")
	})
}

func oneOf(name string, names ...string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}
