package twins

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/treepath"
)

// A Mirror is a folder that repeats another, file for file.
type Mirror struct {
	Source string `json:"source"`
	Copy   string `json:"copy"`
	Files  int    `json:"files"`
	Quoted bool   `json:"quoted"` // each page of Copy quotes its source in a fence, and was skipped
	Stale  int    `json:"stale"`  // how many of the copies differ from their source

	// Only the mirrors of [Twins] have the rest.
	Differ  []string `json:"differ,omitempty"`  // the stale files of Copy
	Missing []string `json:"missing,omitempty"` // where either folder lacks a file or folder of the other
	Entry   string   `json:"entry,omitempty"`   // what in the config would keep the two in step
}

type folderPair struct{ source, copy string }

// findMirrors returns the folders most of whose files repeat those at the same relative paths of another folder.
func (c *Corpus) findMirrors() (mirrors []Mirror) {
	byName, repeats := map[string][]string{}, map[folderPair][]twinPair{}
	for _, f := range c.Files {
		if len(f.Doc.Blocks) > 0 {
			byName[path.Base(f.Path)] = append(byName[path.Base(f.Path)], f.Path)
		}
	}
	folderName := func(p string) string { return path.Base(path.Dir(p)) }
	maps.DeleteFunc(byName, func(_ string, named []string) bool { return len(named) < 2 })
	for _, named := range byName {
		slices.SortStableFunc(named, func(a, b string) int { return SourceRank(a) - SourceRank(b) })
		for _, p := range c.finder.pairs(named, 0, folderName, c.finder.repeats) {
			folders := splitAtCommonTail(p.source, p.copy)
			repeats[folders] = append(repeats[folders], p)
		}
	}
	for _, folders := range slices.SortedFunc(maps.Keys(repeats), comparePairs) {
		if mirror := narrowed(folders, repeats[folders]); c.coversItsFolders(mirror, folders) {
			mirrors = append(mirrors, mirror)
		}
	}
	for _, q := range c.Quoted {
		mirrors = append(mirrors, Mirror{Source: q.Source, Copy: q.Pages, Files: q.Files, Quoted: true, Stale: q.Stale})
	}
	slices.SortStableFunc(mirrors, compareMirrors)
	return mirrors
}

func compareMirrors(a, b Mirror) int {
	return comparePairs(folderPair{a.Source, a.Copy}, folderPair{b.Source, b.Copy})
}

func comparePairs(a, b folderPair) int {
	return cmp.Or(strings.Compare(a.source, b.source), strings.Compare(a.copy, b.copy))
}

// SourceRank puts first the side more likely to be written by hand.
func SourceRank(p string) int {
	switch {
	case agents.InDocs(p):
		return 3
	case strings.HasPrefix(p, ".claude/"):
		return 1
	case strings.HasPrefix(p, "."):
		return 2
	}
	return 0
}

// splitAtCommonTail returns the folders below which two paths are the same.
func splitAtCommonTail(source, copy string) folderPair {
	for source != "." && copy != "." && path.Base(source) == path.Base(copy) {
		source, copy = path.Dir(source), path.Dir(copy)
	}
	return folderPair{source, copy}
}

// narrowed returns the deepest folders that hold all the repeats, short of a
// single skill: .claude/skills and not .claude.
func narrowed(pair folderPair, repeats []twinPair) Mirror {
	mirror := Mirror{Files: len(repeats)}
	common := path.Dir(treepath.Below(repeats[0].source, pair.source))
	for _, t := range repeats {
		tail := treepath.Below(t.source, pair.source)
		for !treepath.Within(tail, common) || common != "." && agents.IsSkillFile(t.source) && path.Dir(tail) == common {
			common = path.Dir(common)
		}
	}
	mirror.Source, mirror.Copy = path.Join(pair.source, common), path.Join(pair.copy, common)
	return mirror
}

// coversItsFolders tells a mirror from two skills or plugins that share a few files.
func (c *Corpus) coversItsFolders(m Mirror, outer folderPair) bool {
	if treepath.Within(m.Copy, m.Source) || treepath.Within(m.Source, m.Copy) {
		return false
	}
	if c.isPackage(outer.source) && c.isPackage(outer.copy) {
		return m.Files >= 3 && 2*m.Files > max(c.countFiles(outer.source), c.countFiles(outer.copy))
	}
	source, copies := c.countFiles(m.Source), c.countFiles(m.Copy)
	top, _, _ := strings.Cut(m.Copy, "/")
	forAgents := agents.IsFolder(top) && !treepath.Within(m.Source, top)
	mostOfBoth := 2*m.Files > max(source, copies)
	nearlyAllOfOne := 5*m.Files >= 4*min(source, copies)
	if forAgents {
		return mostOfBoth || nearlyAllOfOne
	}
	return m.Files >= 2 && mostOfBoth || m.Files >= 5 && nearlyAllOfOne
}

func (c *Corpus) isPackage(folder string) bool {
	return folder != "." && (c.IsSkill(folder) || c.IsPlugin(folder))
}

func (c *Corpus) countFiles(folder string) (n int) {
	for _, p := range treepath.Under(c.Listed, folder) {
		if c.File(p) != nil {
			n++
		}
	}
	return n
}

// MirrorOf returns a mirror of the folder that, with its copies, holds all
// of paths, if no one of those folders does. Otherwise it returns nil.
func MirrorOf(paths []string, mirrors []Mirror) *Mirror {
	for i, m := range mirrors {
		if !treepath.Within(paths[0], m.Source) && !treepath.Within(paths[0], m.Copy) {
			continue
		}
		folders := map[string]bool{}
		for _, p := range paths {
			folder := ""
			for _, sibling := range mirrors {
				for _, f := range []string{sibling.Source, sibling.Copy} {
					if sibling.Source == m.Source && len(f) > len(folder) && treepath.Within(p, f) {
						folder = f
					}
				}
			}
			if folders[folder] = true; folder == "" {
				break
			}
		}
		if len(folders) > 1 && !folders[""] {
			return &mirrors[i]
		}
	}
	return nil
}

// TwinInMirror returns the twin of a file in a folder that is mirrored for
// another agent, however far it has drifted, or "".
func (c *Corpus) TwinInMirror(file string) string {
	for _, m := range c.mirrors() {
		from, to := m.Source, m.Copy
		if treepath.Within(file, to) {
			from, to = to, from
		}
		if m.Quoted || !treepath.Within(file, from) {
			continue
		}
		_, fromTree, _ := agents.SplitAtFolder(from + "/")
		_, toTree, _ := agents.SplitAtFolder(to + "/")
		twin := path.Join(to, treepath.Below(file, from))
		samePlace := path.Base(path.Dir(twin)) == path.Base(path.Dir(file))
		if fromTree != toTree && samePlace && c.Exists(twin) {
			return twin
		}
	}
	return ""
}
