// Package agents knows which files each coding agent reads, and how. To add an
// agent, add a row to [All].
package agents

import (
	"path"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/treepath"
)

// An Agent is what one vendor's tool reads in a repository.
type Agent struct {
	Names        []string // the first is its id; a folder of files that are shipped for it has one of them
	Folders      []string // the folders that configure it for the project that holds them
	Reads        []Source // what it looks for in each folder from the root down, in order
	Manifest     string   // the file that makes a folder a plugin, which is installed whole
	Placeholders string   // a pattern for what it fills in only where it stands

	// Title is set where the vendor says enough for a [View]. The rest is for that.
	Title         string
	ImportDepth   int    // how many hops of @path it follows
	BareImports   bool   // punctuation beside a path is part of it
	MaxBytes      int    // where it stops reading, over all its files
	DropsComments bool   // it removes HTML comments
	DropsTwins    bool   // it loads identical files once
	ImportGap     Gap    // where imports are not followed
	NestedGap     Gap    // where files below the root are not loaded
	Settings      string // the JSON file that may add or exclude files
}

// A Source is a file that an agent loads, or a folder of rules.
type Source struct {
	Path      string
	Suffix    string   // for a folder: how the names of its rules end
	Foreign   bool     // it is another agent's, and no sign that this one is used
	RootOnly  bool     // it is not looked for in other folders
	NoImports bool     // an @ in it is plain text
	HiddenBy  []string // files that are read in its place: beside it or, if it is Foreign, in any folder on the way
	Gap       Gap
}

// The file that most agents read, the one that hides it from Codex, and how many bytes of both Codex reads.
const SharedFile, OverrideFile, MaxChainBytes = "AGENTS.md", "AGENTS.override.md", 32 << 10

// Importers are the files that can import another agent's, and Importable those, the most widely read first.
var (
	Importers  = []string{".claude/CLAUDE.md", "CLAUDE.md", "GEMINI.md"}
	Importable = []string{SharedFile, ".github/copilot-instructions.md", ".cursorrules", "CLAUDE.md"}
)

// Chained are the files that every agent which reads them loads with those of that name above.
var Chained = []string{SharedFile, "CLAUDE.md"}

var claudeFiles = []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"}

// All is the table of agents. Its last row holds the conventions that they share.
var All = []Agent{
	{
		Title: "Claude Code", Names: []string{"claude", "claude-code"}, Folders: []string{".claude", ".claude-code"},
		Reads: []Source{
			{Path: "CLAUDE.md"}, {Path: ".claude/CLAUDE.md"},
			{Path: SharedFile, Foreign: true, HiddenBy: claudeFiles}, {Path: ".claude/" + SharedFile, Foreign: true, HiddenBy: claudeFiles},
			{Path: ".claude/rules", Suffix: ".md"}, {Path: "CLAUDE.local.md"},
		},
		ImportDepth: 4, DropsComments: true, Settings: ".claude/settings.json",
		Placeholders: `\$ARGUMENTS|\$\{?CLAUDE_\w+\}?|` + "!`[^`\n]+`",
	},
	{
		Title: "Codex", Names: []string{"codex"}, Folders: []string{".codex"},
		Reads:        []Source{{Path: OverrideFile}, {Path: SharedFile, HiddenBy: []string{OverrideFile}}},
		MaxBytes:     MaxChainBytes,
		Placeholders: `\$\{?CODEX_\w+\}?`,
	},
	{
		Title: "Cursor", Names: []string{"cursor"}, Folders: []string{".cursor"},
		Reads: []Source{
			{Path: SharedFile, Foreign: true}, {Path: "CLAUDE.md", Foreign: true, RootOnly: true},
			{Path: ".cursorrules", RootOnly: true}, {Path: ".cursor/rules", Suffix: ".mdc"},
		},
		Placeholders: `\$\{?CURSOR_\w+\}?`,
	},
	{
		Title: "Copilot", Names: []string{"copilot"}, Folders: []string{".copilot", ".github"},
		Reads: []Source{
			{Path: ".github/copilot-instructions.md"}, {Path: SharedFile, Foreign: true},
			{Path: "CLAUDE.md", Foreign: true, Gap: inCloud}, {Path: "GEMINI.md", Foreign: true, NoImports: true, Gap: inCloud | inEditor},
			{Path: ".github/instructions", Suffix: ".instructions.md", NoImports: true},
			{Path: ".claude/rules", Suffix: ".md", Foreign: true, RootOnly: true, NoImports: true, Gap: inCloud | inCLI},
		},
		ImportDepth: 10, DropsTwins: true, ImportGap: inCloud | inEditor, NestedGap: inCloud | inEditor, // the vendor gives no depth
		Manifest:     ".github/plugin/plugin.json",
		Placeholders: `\$\{?COPILOT_\w+\}?|\$\{(?:input:[^}\n]*|selection|selectedText|file\w*|workspaceFolder\w*)\}`,
	},
	{
		Title: "Gemini CLI", Names: []string{"gemini"}, Folders: []string{".gemini"},
		Reads:       []Source{{Path: "GEMINI.md"}},
		ImportDepth: 5, BareImports: true, Settings: ".gemini/settings.json",
		Manifest:     "gemini-extension.json",
		Placeholders: `\$\{extensionPath\}|[!@]\{[^}\n]+\}`,
	},
	{Names: []string{"windsurf"}, Folders: []string{".windsurf", ".devin"}, Reads: []Source{{Path: ".windsurfrules"}}},
	{Names: []string{"cline"}, Folders: []string{".cline", ".clinerules"}, Reads: []Source{{Path: ".clinerules"}}},
	{Names: []string{"opencode"}, Folders: []string{".opencode"}},
	{Names: []string{"kiro"}, Folders: []string{".kiro"}},
	{Names: []string{"qwen"}, Folders: []string{".qwen"}, Reads: []Source{{Path: "QWEN.md"}}},
	{
		Folders:      []string{".agents", ".agent", ".roo", ".kilocode", ".continue", ".augment", ".amazonq", ".junie", ".trae"},
		Reads:        []Source{{Path: "AGENT.md"}, {Path: "WARP.md"}, {Path: ".roorules"}, {Path: ".goosehints"}},
		Manifest:     "plugin.json",
		Placeholders: `\$\{?PLUGIN_\w+\}?`,
	},
}

// Modelled returns the agents that a [View] can be made for.
func Modelled() (known []*Agent) {
	for i := range All {
		if All[i].Title != "" {
			known = append(known, &All[i])
		}
	}
	return known
}

// ID is what --agent and JSON call a modelled agent.
func (a *Agent) ID() string { return a.Names[0] }

// IsFolder reports whether a folder of this name configures an agent for the project that holds it.
func IsFolder(name string) bool {
	return slices.ContainsFunc(All, func(a Agent) bool { return treepath.OneOf(name, a.Folders...) })
}

// Files returns the names of the files that the agent loads, outside any folder of rules.
func (a *Agent) Files() (names []string) {
	for _, s := range a.Reads {
		if s.Suffix == "" {
			names = append(names, path.Base(s.Path))
		}
	}
	return names
}

var allFiles = sync.OnceValue(func() (names []string) {
	for i := range All {
		names = append(names, All[i].Files()...)
	}
	return names
})

// IsFile reports whether a name is among some agent's [Agent.Files]. Roo has one more for each of its modes.
func IsFile(name string) bool {
	return treepath.OneOf(name, allFiles()...) || strings.HasPrefix(name, ".roorules-")
}

// SplitAtFolder cuts a path around the first folder that is kept for one agent.
func SplitAtFolder(file string) (before, folder, after string) {
	for name := range strings.SplitSeq(path.Dir(file), "/") {
		if IsFolder(name) || slices.ContainsFunc(All, func(a Agent) bool { return treepath.OneOf(name, a.Names...) }) {
			return before, name, file[len(before)+len(name):]
		}
		before += name + "/"
	}
	return "", "", ""
}

// IsCollection reports whether a tool may take whatever lies in dir for one more of a kind.
func IsCollection(dir string) bool {
	return treepath.OneOf(path.Base(dir), "plugins", "extensions", "packages") || slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		return treepath.OneOf(name, "skills", "commands", "agents", "rules", "prompts", "instructions", "chatmodes", "workflows")
	})
}

// Importing returns the files, from any folder, in which some agent follows an @path.
func Importing() []string { return importing(false) }

// RuleCanImport reports whether some agent follows an @path in the rule at p.
func RuleCanImport(p string) bool {
	return slices.ContainsFunc(importing(true), func(folder string) bool { return strings.Contains("/"+p, "/"+folder+"/") })
}

func importing(rules bool) (paths []string) {
	for i := range All {
		for _, s := range All[i].Reads {
			if All[i].ImportDepth > 0 && !s.NoImports && rules == (s.Suffix != "") {
				paths = append(paths, s.Path)
			}
		}
	}
	return paths
}
