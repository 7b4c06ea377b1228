package twins

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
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

// Key returns what the paths of any two twins have in common.
func Key(p string) string {
	switch {
	case agents.IsRootFile(p):
		project := path.Dir(p)
		if agents.IsFolder(path.Base(project)) {
			project = path.Dir(project)
		}
		return project + "/"
	case agents.IsSkillName(path.Base(p)):
		p = path.Dir(p) + ".md"
	}
	return strings.ToLower(withoutFormat(path.Base(p)))
}

// AreTwins reports whether the files at a and b are meant to say the same.
// paths lists the repository, sorted. read returns a file's text or nil, and may
// be asked for a few neighbours too.
func AreTwins(a, b string, paths []string, read func(string) []byte) bool {
	finder := twinFinder{paths: paths, read: read}
	return a != b && Key(a) == Key(b) && finder.kinship(a, b) != unrelated
}

// AreTwinTrees is like AreTwins, for two folders of skills.
func AreTwinTrees(a, b string, paths []string, read func(string) []byte) bool {
	finder := twinFinder{paths: paths, read: read}
	return a != b && finder.mirror(a, b)
}

// withoutFormat drops what differs between agents' names for one prompt: endings, and "_" for "-".
func withoutFormat(p string) string {
	if !agents.IsPrompt(p) {
		return p
	}
	if p = strings.TrimSuffix(p, path.Ext(p)); treepath.OneOf(path.Ext(p), ".agent", ".chatmode", ".instructions", ".prompt") {
		p = strings.TrimSuffix(p, path.Ext(p))
	}
	return strings.ReplaceAll(p, "_", "-")
}

// An address is where a file stands among skills, agents, commands or rules.
type address struct {
	tree     string // the folder that collects them; empty if there is none
	name     string // the path from there, without what the format adds
	kind     agents.Kind
	supports bool // it is one of a skill's other files
}

// A twinFinder tells twins from their paths and text, without parsing.
type twinFinder struct {
	paths   []string
	read    func(string) []byte
	phrases memo.Map[prose.Phrases]
	mirrors memo.Map[bool]
}

func (t *twinFinder) address(p string) address {
	if agents.IsSkillName(path.Base(p)) && path.Dir(p) != "." {
		return address{tree: path.Dir(path.Dir(p)), name: withoutFormat(path.Base(path.Dir(p)) + ".md"), kind: agents.Skill}
	}
	var nearest address
	for folder := path.Dir(p); folder != "."; folder = path.Dir(folder) {
		if agents.SkillFile(t.paths, folder) != "" {
			return address{path.Dir(folder), treepath.Below(p, path.Dir(folder)), agents.Skill, true}
		}
		name := path.Base(folder)
		holdsIt := agents.IsFolder(name) && (agents.IsMarkdown(p) || agents.IsScript(p))
		if kind := agents.KindOfTree(name); nearest.tree == "" && (kind != agents.Doc || holdsIt) {
			nearest = address{tree: folder, name: withoutFormat(treepath.Below(p, folder)), kind: kind}
		}
	}
	if _, folder, _ := agents.SplitAtFolder(p); folder == "" && (agents.InDocs(p) || agents.IsReadme(p)) {
		return address{}
	}
	return nearest
}

// kinship decides for two files of one Key.
func (t *twinFinder) kinship(a, b string) kinship {
	if corpus.IsRecord(a) || corpus.IsRecord(b) {
		return unrelated
	}
	if agents.IsRootFile(a) {
		if t.likeness(a, b) >= mostlyAlike {
			return mirrored
		}
		return unrelated
	}
	x, y := t.address(a), t.address(b)
	counterparts := x.name == y.name && x.kind == y.kind && x.tree != y.tree
	switch {
	case x.tree == "" || y.tree == "":
	case counterparts && agents.KeptFor(a) != agents.KeptFor(b) && t.likeness(a, b) >= mostlyAlike,
		counterparts && t.mirror(x.tree, y.tree) && (t.likeness(a, b) >= mostlyAlike || !t.oneIsStub(a, b)):
		return mirrored
	case canBeBorrowed(a) && t.likeness(a, b) >= nearlyIdentical:
		return borrowed
	}
	return unrelated
}

// canBeBorrowed leaves out settings and licences, which are alike because their format is.
func canBeBorrowed(p string) bool {
	return agents.IsMarkdown(p) && !agents.IsReadme(p) || agents.IsScript(p) && treepath.InFolder(p, "skills")
}

// oneIsStub reports whether either file sends its reader to the other.
func (t *twinFinder) oneIsStub(a, b string) bool {
	return bytes.Contains(t.read(a), []byte(b)) || bytes.Contains(t.read(b), []byte(a))
}

// mirror reports whether two trees have most names in common, and most of a sample of those say the same.
func (t *twinFinder) mirror(a, b string) bool {
	return t.mirrors.Get(a+"\x00"+b, func() bool {
		const sample = 8
		inA, inB := t.members(a), t.members(b)
		shared := slices.DeleteFunc(slices.Sorted(maps.Keys(inA)), func(name string) bool { return inB[name] == "" })
		// An agent's tree often holds a choice from another. Two plugins must agree more.
		size, needed := min(len(inA), len(inB)), 1
		if agents.KeptFor(a+"/x") == agents.KeptFor(b+"/x") {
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
	for _, p := range treepath.Under(t.paths, tree) {
		if agents.IsPrompt(p) {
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
	phrases := func(p string, text []byte) prose.Phrases {
		return t.phrases.Get(p, func() prose.Phrases { return prose.PhrasesOf(text) })
	}
	return phrases(a, textA).Likeness(phrases(b, textB))
}

// repeats is a kinship that goes by the text alone.
func (t *twinFinder) repeats(a, b string) kinship {
	if t.sameText(a, b) || t.likeness(a, b) >= mostlyAlike {
		return mirrored
	}
	return unrelated
}

func (t *twinFinder) sameText(a, b string) bool {
	return prose.SameButForSpace(promptOf(a, t.read(a)), promptOf(b, t.read(b)))
}

// A twinPair is a file and the earlier one that it is compared with.
type twinPair struct {
	source, copy string
	kinship      kinship
}

// pairs finds a source for each of some files of one name that has kin before it.
// A file meets a bounded number of others: the first with its address, its
// opening or its ending, and the first few of all.
func (t *twinFinder) pairs(files []string, firstFew int, address func(string) string, kinship func(a, b string) kinship) []twinPair {
	var pairs []twinPair
	first := map[[2]string]string{}
	for n, p := range files {
		keys := [][2]string{{"address", address(p)}}
		if len(files) > firstFew && (agents.IsMarkdown(p) || canBeBorrowed(p)) {
			text := bytes.TrimSpace(promptOf(p, t.read(p)))
			opening, _ := segment.CutLine(text)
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
			if kin := kinship(source, p); kin != unrelated {
				pairs = append(pairs, twinPair{source, p, kin})
				break
			}
		}
	}
	return pairs
}
