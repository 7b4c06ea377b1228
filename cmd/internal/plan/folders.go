package plan

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
)

// folders compares whole files and folders, for the ways that treat them as one.
type folders struct {
	corpus *twins.Corpus
	equal  map[[2]string]bool
	// offered has, for each copy that an offer links or mirrors, the rank of its finding.
	offered map[string]int
	// withSymlinks has the folders that hold one.
	withSymlinks func() map[string]bool
}

func newFolders(c *twins.Corpus) folders {
	return folders{c, map[[2]string]bool{}, map[string]int{}, sync.OnceValue(func() map[string]bool {
		found := map[string]bool{}
		for _, name := range c.Listed {
			if c.IsLink(name) {
				found[path.Dir(name)] = true
			}
		}
		return found
	})}
}

func (fs *folders) hasSymlinkInSkill() bool {
	for dir := range fs.withSymlinks() {
		if fs.corpus.SkillOf(path.Join(dir, probeName)) != "" {
			return true
		}
	}
	return false
}

// A twinPair is a file or folder that holds a copy, and the one that holds its owner at the same place.
type twinPair struct {
	source, copy string
	owner, site  *site
}

// A likeness reports whether one file can stand for another. Either may be of any kind.
type likeness func(source, copy string) bool

// areEqual is the likeness of files that have the same bytes and mode.
func (fs *folders) areEqual(source, copy string) bool {
	key := [2]string{source, copy}
	equal, known := fs.equal[key]
	if !known {
		a, errA := fs.corpus.OnDisk(source)
		b, errB := fs.corpus.OnDisk(copy)
		equal = errA == nil && errB == nil && a.Exists && !a.IsLink() && !b.IsLink() && a.Same(b)
		fs.equal[key] = equal
	}
	return equal
}

// replacesFor is the likeness for a copy that is to go. With a named owner, the proof weighs the words that differ.
func (c *consolidation) replacesFor(source, copy string) bool {
	return c.folders.areEqual(source, copy) || c.Owner != "" && c.corpus.File(source) != nil && c.corpus.File(copy) != nil
}

// twinPairs pairs the owner with each copy that is a whole file like it, and says why it leaves some out.
// With widest, it takes the largest folders of one name that are equal, and otherwise no more than a skill's.
func (c *consolidation) twinPairs(sites []*site, alike likeness, widest bool) (pairs []twinPair, hits []hit) {
	if c.passagesOnly {
		return nil, nil
	}
	files := c.twinFiles(sites)
	for _, s := range files[min(1, len(files)):] {
		pair := twinPair{files[0].Path, s.Path, files[0], s}
		if !alike(pair.source, pair.copy) {
			continue
		}
		if s.file.Kind == agents.Skill && c.folders.hold(pair.parents(), alike) {
			pair = pair.parents()
		}
		// Skills of different names may have equal folders today, and each gain files of its own.
		isOneSkill := path.Base(pair.owner.file.skill) == path.Base(s.file.skill)
		widens := func(up twinPair) bool {
			return path.Base(up.source) == path.Base(up.copy) && c.folders.hold(up, c.folders.areEqual)
		}
		for up := pair.parents(); widest && isOneSkill && widens(up); up = up.parents() {
			pair = up
		}
		if h := cmp.Or(s.unwritableFile(), files[0].unreliable(), c.declaredTwin(pair)); h.guard != nil {
			hits = append(hits, hit{h.guard, s, h.detail})
		} else if !slices.ContainsFunc(pairs, pair.overlaps) {
			pairs = append(pairs, pair)
		}
	}
	return pairs, hits
}

// twinFiles returns a site in each file that may be a copy of the owner's, that first.
func (c *consolidation) twinFiles(sites []*site) (files []*site) {
	sites = slices.Clone(sites)
	slices.SortStableFunc(sites, c.folders.likelierSource)
	sites = slices.CompactFunc(sites, func(a, b *site) bool { return a.file == b.file })
	if at := slices.IndexFunc(sites, func(s *site) bool { return s.Path == c.Owner }); at >= 0 {
		isTwin := func(s *site) bool {
			return s != sites[at] && merge.Related(string(sites[at].file.Doc.Source), string(s.file.Doc.Source))
		}
		return append(sites[at:at+1:at+1], filter(sites, isTwin)...)
	}
	// Line ends aside, equal files are of one length.
	length := func(s *site) int { return len(s.file.Body()) - bytes.Count(s.file.Body(), []byte("\r")) }
	for _, same := range groupBy(filter(sites, func(s *site) bool { return !s.file.isRecord }), length) {
		if len(same) > len(files) {
			files = same
		}
	}
	return files
}

// likelierSource puts last a file that stands among symlinks, and first the one more likely to be written by hand, or the shallower.
func (fs *folders) likelierSource(a, b *site) int {
	rank := func(s *site) []int {
		linking := 0
		for dir := s.file.dir; dir != "."; dir = path.Dir(dir) {
			if fs.withSymlinks()[dir] {
				linking++
			}
		}
		return []int{linking, twins.SourceRank(s.Path), strings.Count(s.Path, "/")}
	}
	return cmp.Or(slices.Compare(rank(a), rank(b)), cmp.Compare(a.Path, b.Path))
}

func (p twinPair) parents() twinPair {
	p.source, p.copy = path.Dir(p.source), path.Dir(p.copy)
	return p
}

func nested(a, b string) bool { return treepath.Within(a, b) || treepath.Within(b, a) }

func (p twinPair) overlaps(other twinPair) bool {
	return nested(p.copy, other.copy) || nested(p.copy, other.source) || nested(p.source, other.copy)
}

// hold reports whether two folders lie apart, and have the same names for files that are alike.
func (fs *folders) hold(pair twinPair, alike likeness) bool {
	if nested(pair.source, pair.copy) {
		return false
	}
	sources, copies := treepath.Under(fs.corpus.Listed, pair.source), treepath.Under(fs.corpus.Listed, pair.copy)
	sameName := func(a, b string) bool { return treepath.Below(a, pair.source) == treepath.Below(b, pair.copy) }
	return slices.EqualFunc(sources, copies, sameName) && slices.EqualFunc(sources, copies, alike)
}

// heirs maps each file of a pair's copy to the owner's.
func (fs *folders) heirs(pair twinPair) map[string]string {
	heirs := map[string]string{}
	for _, name := range treepath.AtOrUnder(fs.corpus.Listed, pair.copy) {
		heirs[name] = pair.source + strings.TrimPrefix(name, pair.copy)
	}
	return heirs
}

// coveredBy returns the rank of another finding whose offer links or mirrors a file.
func (c *consolidation) coveredBy(name string) (rank int, covered bool) {
	if c.Choice != (Choice{}) || len(c.folders.offered) == 0 {
		return 0, false
	}
	for folder := range treepath.Descend(name) {
		if rank, covered = c.folders.offered[folder]; covered && rank != c.rank {
			return rank, true
		}
	}
	return 0, false
}

// uncovered leaves out the copies that another finding's offer covers, so that two trees get one edit.
func (c *consolidation) uncovered(sites []*site) []*site {
	return filter(sites, func(s *site) bool { _, covered := c.coveredBy(s.Path); return !covered })
}

// covering returns the finding whose offer leaves no two of these copies apart, or "".
func (c *consolidation) covering() (id string) {
	left := 0
	for _, s := range c.finding.Sites {
		if rank, covered := c.coveredBy(s.Path); covered {
			id = c.findings[rank].ID
		} else {
			left++
		}
	}
	if left > 1 {
		return ""
	}
	return id
}

// reserve notes the new file and the twins of an offer, which later offers then leave alone.
func (p *Plan) reserve(rank int, d *draft) {
	for _, pair := range d.twins {
		p.folders.offered[pair.copy] = rank
	}
	if d.newText != "" {
		p.homes.taken[strings.ToLower(d.offer.Action.Home)] = newFile{rank, d.newText}
	}
}

// mirrorGuard keeps by default a copy whose file has a twin for another agent, which would then differ.
func (c *consolidation) mirrorGuard(s *site) hit {
	if c.isSteered() {
		return hit{}
	}
	if twin := c.corpus.TwinInMirror(s.Path); twin != "" {
		return hit{guard: mirrored, detail: twin}
	}
	before, tree, after := agents.SplitAtFolder(s.Path)
	if tree == "" {
		return hit{}
	}
	for _, other := range c.finding.Sites {
		// One rule is x.md for one agent and x.mdc for another.
		b, t, a := agents.SplitAtFolder(other.Path)
		if t != "" && t != tree && b == before && strings.TrimSuffix(a, path.Ext(a)) == strings.TrimSuffix(after, path.Ext(after)) {
			return hit{guard: mirrored, detail: other.Path}
		}
	}
	return hit{}
}
