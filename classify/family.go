package classify

import (
	"cmp"
	"slices"

	"dedupe/classify/internal/align"
	"dedupe/classify/internal/drift"
)

// A family is an anchor and the variants that resemble it directly.
type family struct {
	anchor  int32
	members []member
	taken   claims
}

// A member is a variant in one family, less any site that overlaps another there.
type member struct {
	variant int32
	sites   []partRange
	score   float32
}

// claims is a set of spans that do not overlap, kept in order by file.
type claims map[int32][]partRange

// claim adds a range and reports whether it was free.
func (c *claims) claim(s partRange) bool {
	if *c == nil {
		*c = claims{}
	}
	held := (*c)[s.file]
	at, _ := slices.BinarySearchFunc(held, s, compareRanges)
	if at > 0 && held[at-1].overlaps(s) || at < len(held) && held[at].overlaps(s) {
		return false
	}
	(*c)[s.file] = slices.Insert(held, at, s)
	return true
}

// A grouper sorts linked variants into families, closest kind of link first.
type grouper struct {
	*variants
	rules      *rulesJudge
	bag        align.Bag
	families   map[int32]*family // by anchor
	membership map[int32][]int32 // the anchors that a variant is a member under
	joined     map[pair]bool     // each anchor with each of its members
	drifted    map[int32]bool    // members that disagree with their anchor
}

func newGrouper(vs *variants, exists func(string) bool) *grouper {
	return &grouper{
		variants: vs, rules: &rulesJudge{variants: vs, exists: exists, known: map[pair]drift.Comparison{}, templated: map[pair]bool{}},
		families: map[int32]*family{}, membership: map[int32][]int32{}, drifted: map[int32]bool{}, joined: map[pair]bool{},
	}
}

// groupNear forms the drift families first, so that two copies that disagree
// are compared with each other and not each with some looser relative.
func (g *grouper) groupNear(links []link) {
	g.formFamilies(g.rules.prepare(links), func(l link) bool { return g.rules.compare(l.a, l.b, l.score).Drift })
	for id := range g.membership {
		g.drifted[id] = true
	}
	g.formFamilies(links, func(link) bool { return true })
}

// maxLooseScore is the most that a link scores whose texts are not near copies.
const maxLooseScore = (1 + bucketBonus) / 2

// groupLoose adds the bodies that only share a vocabulary or a meaning, unless
// closer links already show what they have in common.
func (g *grouper) groupLoose(links []link) {
	slices.SortFunc(links, closestFirst)
	for _, l := range links {
		if !g.explained[pair{min(l.a, l.b), max(l.a, l.b)}] {
			l.score /= 2 // so that any near copy is asked about first
			g.connect(l)
		}
	}
}

// formFamilies lets each variant in turn, most copied first, gather the free
// variants that it can reach through links and that resemble it directly.
func (g *grouper) formFamilies(links []link, fits func(link) bool) {
	neighbours := neighboursOf(links)
	order := make([]int32, 0, len(neighbours))
	for id := range neighbours {
		order = append(order, id)
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(len(g.all[b].sites), len(g.all[a].sites)),
			cmp.Compare(len(neighbours[b]), len(neighbours[a])), g.compareAnchors(a, b))
	})
	for _, anchor := range order {
		if len(g.membership[anchor]) == 0 {
			g.gather(anchor, neighbours, fits)
		}
	}
	for _, id := range order {
		if len(g.membership[id]) == 0 && g.families[id] == nil {
			g.connect(neighbours[id][0])
		}
	}
}

// neighboursOf lists each link under both its ends, with that end as a.
func neighboursOf(links []link) map[int32][]link {
	neighbours := map[int32][]link{}
	for _, l := range links {
		neighbours[l.a] = append(neighbours[l.a], l)
		neighbours[l.b] = append(neighbours[l.b], link{pair{l.b, l.a}, l.score})
	}
	return neighbours
}

func (g *grouper) gather(anchor int32, neighbours map[int32][]link, fits func(link) bool) {
	seen := map[int32]bool{anchor: true}
	for queue := []int32{anchor}; len(queue) > 0; queue = queue[1:] {
		for _, l := range neighbours[queue[0]] {
			if seen[l.b] || len(g.membership[l.b]) > 0 || g.compareCopies(l.b, anchor) < 0 {
				continue
			}
			seen[l.b] = true
			score, near := l.score, l.a == anchor
			if !near {
				score, near = g.bag.Resemblance(g.terms(anchor), g.terms(l.b))
			}
			if near && fits(link{pair{anchor, l.b}, score}) && g.join(anchor, l.b, score) {
				queue = append(queue, l.b)
			}
		}
	}
}

func (g *grouper) compareCopies(a, b int32) int {
	return cmp.Compare(len(g.all[b].sites), len(g.all[a].sites))
}

// compareAnchors puts the better anchor first.
func (g *grouper) compareAnchors(a, b int32) int {
	return cmp.Or(g.compareCopies(a, b), compareRanges(g.text(a), g.text(b)))
}

// connect makes sure that the two ends of a link meet in some family.
func (g *grouper) connect(l link) {
	if g.together(l.a, l.b) {
		return
	}
	hasFamily := func(id int32) int { return min(1, len(g.familyOrEmpty(id).members)) }
	if cmp.Or(g.compareCopies(l.a, l.b), cmp.Compare(hasFamily(l.b), hasFamily(l.a)), g.compareAnchors(l.a, l.b)) > 0 {
		l.a, l.b = l.b, l.a
	}
	g.join(l.a, l.b, l.score)
}

func (g *grouper) familyOrEmpty(anchor int32) family {
	if f := g.families[anchor]; f != nil {
		return *f
	}
	return family{}
}

// asked reports whether one variant is a member of the other's family.
func (g *grouper) asked(a, b int32) bool {
	return g.joined[pair{a, b}] || g.joined[pair{b, a}]
}

func (g *grouper) together(a, b int32) bool {
	return g.asked(a, b) || slices.ContainsFunc(g.membership[a], func(anchor int32) bool { return g.joined[pair{anchor, b}] })
}

// join reports false if every site of the variant overlaps one that the family has.
func (g *grouper) join(anchor, id int32, score float32) bool {
	if g.asked(anchor, id) {
		return false
	}
	f := g.families[anchor]
	if f == nil {
		f = &family{anchor: anchor}
		for _, site := range g.all[anchor].sites {
			f.taken.claim(site)
		}
	}
	sites := slices.DeleteFunc(slices.Clone(g.all[id].sites), func(site partRange) bool { return !f.taken.claim(site) })
	if len(sites) == 0 {
		return false
	}
	f.members = append(f.members, member{id, sites, score})
	g.families[anchor], g.membership[id], g.joined[pair{anchor, id}] = f, append(g.membership[id], anchor), true
	return true
}

// asksAboutItself reports whether a variant's own copies make a question. Those
// of a drifted member wait: its drift finding lists them.
func (g *grouper) asksAboutItself(id int32) bool {
	v := g.all[id]
	return len(v.sites) > 1 && !v.absorbed && !g.drifted[id]
}
