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
	Surfaces      Gap // empty if it has but one
	NestedGap     Gap // where files below the root are not loaded
	Imports       ImportRules
	Skills        SkillRules
	MaxBytes      int    // where it stops reading, over all its files
	DropsComments bool   // it removes HTML comments
	DropsTwins    bool   // it loads identical files once
	IgnoresCase   bool   // in the names of its files, on any system
	Settings      string // the file that may add or exclude files
}

// A Source is a file that an agent loads, or a folder of rules.
type Source struct {
	Path      string
	Suffix    string   // for a folder: how the names of its rules end
	In        Reach    // the folders in which it is looked for
	Foreign   bool     // it is another agent's, and no sign that this one is used
	NoImports bool     // an @ in it is plain text
	HiddenBy  []string // files that are read in its place: beside it or, if it is Foreign, in any folder on the way
	Gap       Gap
	OnlyIf    string // what else it takes, which no repository can see to
}

// A Reach is some of the folders from the root down to where an agent starts.
type Reach uint8

const (
	everyFolder Reach = iota
	atRoot
	atStart
	atRootAndStart
	inBetween
)

func (r Reach) holds(dir, start string) bool {
	switch r {
	case atRoot:
		return dir == "."
	case atStart:
		return dir == start
	case atRootAndStart, inBetween:
		return (dir == "." || dir == start) == (r == atRootAndStart)
	}
	return true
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

const newClaude = "if it is v2.1.277 or later, and nobody has a CLAUDE.local.md"

// All is the table of agents. Its last row holds the conventions that they share.
// The rows of Codex, Copilot and Gemini CLI are held to the real programs by TestRealAgents.
var All = []Agent{
	{
		Title: "Claude Code", Names: []string{"claude", "claude-code"}, Folders: []string{".claude", ".claude-code"},
		Reads: []Source{
			{Path: "CLAUDE.md"}, {Path: ".claude/CLAUDE.md"},
			{Path: SharedFile, Foreign: true, HiddenBy: claudeFiles, OnlyIf: newClaude},
			{Path: ".claude/" + SharedFile, Foreign: true, HiddenBy: claudeFiles, OnlyIf: newClaude},
			{Path: ".claude/rules", Suffix: ".md"}, {Path: "CLAUDE.local.md"},
		},
		Imports:       ImportRules{Depth: 4, find: claudeImports, AsksOutside: true},
		Skills:        SkillRules{Folders: []string{".claude"}, HidesManual: true, MaxEach: 1536, Budget: 8000},
		DropsComments: true, Settings: ".claude/settings.json",
		Placeholders: `\$ARGUMENTS|\$\{?CLAUDE_\w+\}?|` + "!`[^`\n]+`",
	},
	{
		Title: "Codex", Names: []string{"codex"}, Folders: []string{".codex"},
		Reads:    []Source{{Path: OverrideFile}, {Path: SharedFile, HiddenBy: []string{OverrideFile}}},
		Skills:   SkillRules{Folders: []string{".agents", ".codex"}, Nested: true, ListsTwice: true},
		MaxBytes: MaxChainBytes, Settings: ".codex/config.toml",
		Placeholders: `\$\{?CODEX_\w+\}?`,
	},
	{
		Title: "Cursor", Names: []string{"cursor"}, Folders: []string{".cursor"},
		Reads: []Source{
			{Path: SharedFile, Foreign: true}, {Path: "CLAUDE.md", Foreign: true, In: atRoot},
			{Path: ".cursorrules", In: atRoot}, {Path: ".cursor/rules", Suffix: ".mdc"},
		},
		Skills:       SkillRules{Folders: []string{".cursor", ".agents", ".claude", ".codex"}, In: atRoot, HidesManual: true},
		Placeholders: `\$\{?CURSOR_\w+\}?`,
	},
	{
		Title: "Copilot", Names: []string{"copilot"}, Folders: []string{".copilot", ".github"},
		Surfaces: onlyCLI | inCLI, NestedGap: onlyCLI,
		Reads: []Source{
			{Path: ".github/copilot-instructions.md"},
			{Path: SharedFile, Foreign: true, Gap: inChat | inReview},
			{Path: "CLAUDE.md", Foreign: true, Gap: inChat | inReview | inCloud},
			{Path: ".claude/CLAUDE.md", Foreign: true, In: inBetween},
			{Path: "GEMINI.md", Foreign: true, NoImports: true, Gap: onlyCLI},
			{Path: ".github/instructions", Suffix: ".instructions.md", In: atRootAndStart, NoImports: true, Gap: inChat},
			{Path: ".claude/rules", Suffix: ".md", Foreign: true, In: atRootAndStart, NoImports: true, Gap: inChat | inReview | inCloud},
		},
		Imports:    ImportRules{Depth: 8, find: copilotImports, Gap: onlyCLI, Repeats: oncePerFile},
		Skills:     SkillRules{Folders: []string{".github", ".agents", ".claude"}, Nested: true, HidesManual: true, Budget: 15_000, Markup: 100},
		DropsTwins: true, IgnoresCase: true,
		Manifest:     ".github/plugin/plugin.json",
		Placeholders: `\$\{?COPILOT_\w+\}?|\$\{(?:input:[^}\n]*|selection|selectedText|file\w*|workspaceFolder\w*)\}`,
	},
	{
		Title: "Gemini CLI", Names: []string{"gemini"}, Folders: []string{".gemini"},
		Reads:        []Source{{Path: "GEMINI.md"}},
		Imports:      ImportRules{Depth: 5, find: geminiImports, Repeats: everyTime},
		Skills:       SkillRules{Folders: []string{".agents", ".gemini"}, In: atStart},
		Settings:     ".gemini/settings.json",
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
			if All[i].Imports.Depth > 0 && !s.NoImports && rules == (s.Suffix != "") {
				paths = append(paths, s.Path)
			}
		}
	}
	return paths
}
