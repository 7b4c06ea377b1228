package corpus

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
)

// nearlySame is the likeness at which one file is taken for a copy of another.
const nearlySame = 0.6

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

// A repeat is a file that has most of the lines of another.
type repeat struct {
	source, copy *File
	stale        bool
}

// findMirrors records the folders most of whose files repeat those at the same
// relative paths of another folder.
func (c *Corpus) findMirrors() {
	repeats := map[folderPair][]repeat{}
	for _, t := range c.repeats() {
		pair := splitAtCommonTail(t.source.Path, t.copy.Path)
		repeats[pair] = append(repeats[pair], t)
	}
	for _, pair := range slices.SortedFunc(maps.Keys(repeats), comparePairs) {
		if mirror := narrowed(pair, repeats[pair]); c.coversItsFolders(mirror, pair) {
			c.Mirrors = append(c.Mirrors, mirror)
		}
	}
	slices.SortStableFunc(c.Mirrors, compareMirrors)
}

func compareMirrors(a, b Mirror) int {
	return comparePairs(folderPair{a.Source, a.Copy}, folderPair{b.Source, b.Copy})
}

func comparePairs(a, b folderPair) int {
	return cmp.Or(strings.Compare(a.source, b.source), strings.Compare(a.copy, b.copy))
}

// repeats compares each file with at most three others of its name: the first
// that has the same folder name, the same opening, or the same ending.
func (c *Corpus) repeats() []repeat {
	files := slices.Clone(c.Files)
	slices.SortStableFunc(files, func(a, b *File) int { return sourceRank(a.Path) - sourceRank(b.Path) })
	first := map[[3]string]*File{}
	var sets memo[lineSet]
	var repeats []repeat
	for _, f := range files {
		if len(f.Doc.Blocks) == 0 {
			continue
		}
		name := path.Base(f.Path)
		gist := func(block int) string {
			return f.Doc.Blocks[block].BucketKey + strings.Join(f.Doc.FirstLines(block), "")
		}
		found := false
		for _, key := range [][3]string{
			{name, "folder", path.Base(path.Dir(f.Path))},
			{name, "opening", gist(0)},
			{name, "ending", gist(len(f.Doc.Blocks) - 1)},
		} {
			source, ok := first[key]
			if !ok {
				first[key] = f
			} else if !found {
				same := sameLines(body(source.Doc), body(f.Doc))
				if found = same || sets.get(source.Path, func() lineSet { return lineSetOf(body(source.Doc)) }).likeness(lineSetOf(body(f.Doc))) >= nearlySame; found {
					repeats = append(repeats, repeat{source, f, !same})
				}
			}
		}
	}
	return repeats
}

// sourceRank puts first the side more likely to be written by hand.
func sourceRank(p string) int {
	switch {
	case inDocs(p):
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
func narrowed(pair folderPair, repeats []repeat) Mirror {
	mirror := Mirror{Files: len(repeats)}
	common := path.Dir(Below(repeats[0].source.Path, pair.source))
	for _, t := range repeats {
		tail := Below(t.source.Path, pair.source)
		for !Within(tail, common) || common != "." && t.source.Kind == Skill && path.Dir(tail) == common {
			common = path.Dir(common)
		}
		if t.stale {
			mirror.Stale++
		}
	}
	mirror.Source, mirror.Copy = path.Join(pair.source, common), path.Join(pair.copy, common)
	return mirror
}

// coversItsFolders tells a mirror from two skills or plugins that share a few files.
func (c *Corpus) coversItsFolders(m Mirror, outer folderPair) bool {
	if Within(m.Copy, m.Source) || Within(m.Source, m.Copy) {
		return false
	}
	if c.isPackage(outer.source) && c.isPackage(outer.copy) {
		return m.Files >= 3 && 2*m.Files > max(c.countFiles(outer.source), c.countFiles(outer.copy))
	}
	source, copies := c.countFiles(m.Source), c.countFiles(m.Copy)
	top, _, _ := strings.Cut(m.Copy, "/")
	forAgents := agents.IsFolder(top) && !Within(m.Source, top)
	mostOfBoth := 2*m.Files > max(source, copies)
	nearlyAllOfOne := 5*m.Files >= 4*min(source, copies)
	if forAgents {
		return mostOfBoth || nearlyAllOfOne
	}
	return m.Files >= 2 && mostOfBoth || m.Files >= 5 && nearlyAllOfOne
}

func (c *Corpus) isPackage(folder string) bool {
	return folder != "." && (c.disk.folder(folder).isSkill || c.isPlugin(folder))
}

func (c *Corpus) countFiles(folder string) int {
	first, _ := c.search(folder + "/")
	end, _ := c.search(folder + afterSlash)
	return end - first
}

// MirrorOf returns a mirror of the folder that, with its copies, holds all
// of paths, if no one of those folders does. Otherwise it returns nil.
func MirrorOf(paths []string, mirrors []Mirror) *Mirror {
	for i, m := range mirrors {
		if !Within(paths[0], m.Source) && !Within(paths[0], m.Copy) {
			continue
		}
		folders := map[string]bool{}
		for _, p := range paths {
			folder := ""
			for _, sibling := range mirrors {
				for _, f := range []string{sibling.Source, sibling.Copy} {
					if sibling.Source == m.Source && len(f) > len(folder) && Within(p, f) {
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
	for _, m := range c.Mirrors {
		from, to := m.Source, m.Copy
		if Within(file, to) {
			from, to = to, from
		}
		if m.Quoted || !Within(file, from) {
			continue
		}
		_, fromTree, _ := agents.SplitAtFolder(from + "/")
		_, toTree, _ := agents.SplitAtFolder(to + "/")
		twin := path.Join(to, Below(file, from))
		samePlace := path.Base(path.Dir(twin)) == path.Base(path.Dir(file))
		if fromTree != toTree && samePlace && c.Exists(twin) {
			return twin
		}
	}
	return ""
}
