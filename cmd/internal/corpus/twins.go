package corpus

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
)

// The shares of their wording at which two files mostly repeat each other, and are nearly identical.
const mostlyAlike, nearlyIdentical = 0.6, 0.85

// A kinship says why two files are twins.
type kinship uint8

const (
	unrelated kinship = iota
	borrowed          // two skills or plugins each carry the file, and may fit it to their own job
	mirrored          // one file, kept in two places for different readers
)

// TwinKey returns what the paths of any two twins have in common.
func TwinKey(p string) string {
	switch {
	case isRootFile(p):
		project := path.Dir(p)
		if agents.IsFolder(path.Base(project)) {
			project = path.Dir(project)
		}
		return project + "/"
	case isSkillName(path.Base(p)):
		p = path.Dir(p) + ".md"
	}
	return strings.ToLower(withoutFormat(path.Base(p)))
}

// AreTwins reports whether the files at a and b are meant to say the same.
// paths lists the repository, sorted. read returns a file's text or nil, and may
// be asked for a few neighbours too.
func AreTwins(a, b string, paths []string, read func(string) []byte) bool {
	finder := twinFinder{paths: paths, read: read}
	return a != b && TwinKey(a) == TwinKey(b) && finder.kinship(a, b) != unrelated
}

// AreTwinTrees is like AreTwins, for two folders of skills.
func AreTwinTrees(a, b string, paths []string, read func(string) []byte) bool {
	finder := twinFinder{paths: paths, read: read}
	return a != b && finder.mirror(a, b)
}

// isRootFile reports whether p is the file that some agent always reads in its
// folder, and not a personal one that is there to differ from it.
func isRootFile(p string) bool {
	name := path.Base(p)
	return agents.IsFile(name) && !OneOf(path.Ext(stem(p)), ".local", ".override") &&
		(name[:4] == strings.ToUpper(name[:4]) || !agents.IsCollection(path.Dir(p)) && !inDocs(p))
}

// withoutFormat drops what differs between agents' names for one prompt: endings, and "_" for "-".
func withoutFormat(p string) string {
	if !isPrompt(p) {
		return p
	}
	if p = strings.TrimSuffix(p, path.Ext(p)); OneOf(path.Ext(p), ".agent", ".chatmode", ".instructions", ".prompt") {
		p = strings.TrimSuffix(p, path.Ext(p))
	}
	return strings.ReplaceAll(p, "_", "-")
}

func isPrompt(p string) bool { return IsMarkdown(p) || isTOML(p) }

func isScript(p string) bool {
	return OneOf(path.Ext(p), ".sh", ".bash", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb")
}

func isTOML(p string) bool { return OneOf(path.Ext(p), ".toml") }

// treeKind returns what a folder of this name collects, or Doc. A command and a skill are one thing to most agents.
func treeKind(name string) Kind {
	switch strings.ToLower(name) {
	case "skills", "skill", "commands", "command", "prompts", "workflows":
		return Skill
	case "agents", "agent", "subagents", "chatmodes":
		return Agent
	case "rules", "instructions", "steering", ".clinerules":
		return Rule
	}
	return Doc
}

// agentOf names the agent that a path is kept for, or is empty.
func agentOf(p string) string {
	_, name, _ := agents.SplitAtFolder(p)
	if isRootFile(p) {
		name = strings.TrimSuffix(path.Base(p), ".md")
	}
	return strings.ToLower(strings.TrimPrefix(name, "."))
}

// forDifferentAgents takes a file that names no agent for Claude's, whose formats plugins use.
func forDifferentAgents(a, b string) bool {
	return cmp.Or(agentOf(a), "claude") != cmp.Or(agentOf(b), "claude")
}

// An address is where a file stands among skills, agents, commands or rules.
type address struct {
	tree     string // the folder that collects them; empty if there is none
	name     string // the path from there, without what the format adds
	kind     Kind
	supports bool // it is one of a skill's other files
}

// A twinFinder tells twins from their paths and text, without parsing.
type twinFinder struct {
	paths   []string
	read    func(string) []byte
	phrases memo[lineSet]
	mirrors memo[bool]
}

func (t *twinFinder) address(p string) address {
	if isSkillName(path.Base(p)) && path.Dir(p) != "." {
		return address{tree: path.Dir(path.Dir(p)), name: withoutFormat(path.Base(path.Dir(p)) + ".md"), kind: Skill}
	}
	var nearest address
	for folder := path.Dir(p); folder != "."; folder = path.Dir(folder) {
		if SkillFile(t.paths, folder) != "" {
			return address{path.Dir(folder), Below(p, path.Dir(folder)), Skill, true}
		}
		name := path.Base(folder)
		if kind := treeKind(name); nearest.tree == "" && (kind != Doc || agents.IsFolder(name) && (IsMarkdown(p) || isScript(p))) {
			nearest = address{tree: folder, name: withoutFormat(Below(p, folder)), kind: kind}
		}
	}
	if _, folder, _ := agents.SplitAtFolder(p); folder == "" && (inDocs(p) || isReadme(p)) {
		return address{}
	}
	return nearest
}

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

// kinship decides for two files of one TwinKey.
func (t *twinFinder) kinship(a, b string) kinship {
	if IsRecord(a) || IsRecord(b) {
		return unrelated
	}
	if isRootFile(a) {
		if t.likeness(a, b) >= mostlyAlike {
			return mirrored
		}
		return unrelated
	}
	x, y := t.address(a), t.address(b)
	counterparts := x.name == y.name && x.kind == y.kind && x.tree != y.tree
	switch {
	case x.tree == "" || y.tree == "":
	case counterparts && agentOf(a) != agentOf(b) && t.likeness(a, b) >= mostlyAlike,
		counterparts && t.mirror(x.tree, y.tree) && (t.likeness(a, b) >= mostlyAlike || !t.pointsAt(a, b) && !t.pointsAt(b, a)):
		return mirrored
	case canBeBorrowed(a) && t.likeness(a, b) >= nearlyIdentical:
		return borrowed
	}
	return unrelated
}

// canBeBorrowed leaves out settings and licences, which are alike because their format is.
func canBeBorrowed(p string) bool {
	return IsMarkdown(p) && !isReadme(p) || isScript(p) && inFolder(p, "skills")
}

// pointsAt reports whether a is a stub that sends its reader to b.
func (t *twinFinder) pointsAt(a, b string) bool { return bytes.Contains(t.read(a), []byte(b)) }

// mirror reports whether two trees have most names in common, and most of a sample of those say the same.
func (t *twinFinder) mirror(a, b string) bool {
	return t.mirrors.get(a+"\x00"+b, func() bool {
		const sample = 8
		inA, inB := t.members(a), t.members(b)
		shared := slices.DeleteFunc(slices.Sorted(maps.Keys(inA)), func(name string) bool { return inB[name] == "" })
		// An agent's tree often holds a choice from another. Two plugins must agree more.
		size, needed := min(len(inA), len(inB)), 1
		if agentOf(a+"/x") == agentOf(b+"/x") {
			size, needed = max(len(inA), len(inB)), 2
		}
		if 2*len(shared) <= size {
			return false
		}
		shared = shared[:min(len(shared), sample)]
		unalike := func(name string) bool { return t.likeness(inA[name], inB[name]) < mostlyAlike }
		alike := len(slices.DeleteFunc(slices.Clone(shared), unalike))
		return alike >= needed && 2*alike >= len(shared)
	})
}

// members returns the skills, agents, commands or rules of a tree, by name.
func (t *twinFinder) members(tree string) map[string]string {
	members := map[string]string{}
	for _, p := range under(t.paths, tree) {
		if isPrompt(p) {
			if at := t.address(p); at.tree == tree && !at.supports {
				members[at.name] = p
			}
		}
	}
	return members
}

// likeness is the share of the longer file's wording that both have, however it is wrapped.
func (t *twinFinder) likeness(a, b string) float64 {
	const shortest = 60 // bytes; anything shorter is a title or an import
	textA, textB := promptOf(a, t.read(a)), promptOf(b, t.read(b))
	switch short, long := min(len(textA), len(textB)), max(len(textA), len(textB)); {
	case short < shortest || 3*short < long:
		return 0
	case bytes.Equal(textA, textB):
		return 1
	}
	return t.phrases.get(a, func() lineSet { return phrasesOf(textA) }).likeness(t.phrases.get(b, func() lineSet { return phrasesOf(textB) }))
}

// A twinPair is a file and the earlier one that it is compared with.
type twinPair struct {
	source, copy string
	kinship      kinship
}

// pairs finds a source for each file of one TwinKey that has a twin before it.
// A file meets a bounded number of others: the first with its address, its
// opening or its ending, and the first few of all.
func (t *twinFinder) pairs(files []string) []twinPair {
	const firstFew = 4
	var pairs []twinPair
	first := map[[2]string]string{}
	for n, p := range files {
		keys := [][2]string{{"address", t.address(p).name}}
		if len(files) > firstFew && canBeBorrowed(p) {
			text := bytes.TrimSpace(promptOf(p, t.read(p)))
			opening, _ := cutLine(text)
			keys = append(keys, [2]string{"opening", string(opening)}, [2]string{"ending", string(text[bytes.LastIndexByte(text, '\n')+1:])})
		}
		var candidates []string
		for _, key := range keys {
			if source, ok := first[key]; ok {
				candidates = append(candidates, source)
			} else {
				first[key] = p
			}
		}
		for _, source := range append(candidates, files[:min(n, firstFew)]...) {
			if kinship := t.kinship(source, p); kinship != unrelated {
				pairs = append(pairs, twinPair{source, p, kinship})
				break
			}
		}
	}
	return pairs
}
