package classify

import (
	"slices"
	"sort"
)

// differsAtEdges reports whether a member is its anchor's text, with less than a site's worth of words added or left out at the edges.
func (g *grouper) differsAtEdges(anchor int32, m member) bool {
	extra := g.files.words(g.text(anchor)) - g.files.words(g.text(m.variant))
	return max(extra, -extra) < g.minWords && g.rules.compare(anchor, m.variant, m.score).EdgesOnly
}

// edgeSites counts the sites in a family that differ from the anchor only at their edges.
func (g *grouper) edgeSites(anchor int32) (count int) {
	for _, m := range g.familyOrEmpty(anchor).members {
		if g.differsAtEdges(anchor, m) {
			count += len(m.sites)
		}
	}
	return count
}

// absorbEdged marks each variant that adds only a few words to a text which stands in more places.
func (g *grouper) absorbEdged() {
	places := make([]int, len(g.all)) // by variant: where its text stands, whatever the edges
	for id, v := range g.all {
		places[id] = len(v.sites)
	}
	for anchor, f := range g.families {
		total := len(g.all[anchor].sites) + g.edgeSites(anchor)
		for _, m := range f.members {
			if g.differsAtEdges(anchor, m) {
				places[m.variant] = max(places[m.variant], total)
			}
		}
	}
	type entry struct {
		site partRange
		id   int
	}
	var inner []entry
	for id, v := range g.all {
		if places[id] > 2 {
			for _, s := range v.sites {
				inner = append(inner, entry{s, id})
			}
		}
	}
	slices.SortFunc(inner, func(a, b entry) int { return compareRanges(a.site, b.site) })
	for id := range g.all {
		v := &g.all[id]
		outer := v.sites[0]
		if len(v.sites) < 2 || outer == g.files.whole(outer.file) {
			continue
		}
		at := sort.Search(len(inner), func(i int) bool { return compareRanges(inner[i].site, outer) >= 0 })
		for ; !v.absorbed && at < len(inner) && inner[at].site.overlaps(outer); at++ {
			e := inner[at]
			v.absorbed = outer.contains(e.site) && places[e.id] > len(v.sites) && g.files.words(outer)-g.files.words(e.site) < g.minWords &&
				eachContainsOne(v.sites, g.all[e.id].sites)
		}
	}
}

// eachContainsOne reports whether every outer range contains one of the inner, which are in order.
func eachContainsOne(outer, inner []partRange) bool {
	return !slices.ContainsFunc(outer, func(s partRange) bool {
		at, _ := slices.BinarySearchFunc(inner, s, compareRanges)
		return at == len(inner) || !s.contains(inner[at])
	})
}
