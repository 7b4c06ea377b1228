package baseline

import (
	"slices"

	"dedupe/classify"
)

// Gated reports whether f can fail a gate: it is drift, or it has identical
// copies and is not just a pair of different texts that nobody judged.
func Gated(f classify.Finding) bool {
	sizes := variantSizes(f)
	repeats := len(sizes) < len(f.Sites)
	return f.Drift || repeats && (len(sizes) == 1 || f.Sibling || f.Source != "unjudged")
}

func variantSizes(f classify.Finding) map[int]int {
	sizes := map[int]int{}
	for _, site := range f.Sites {
		sizes[site.Variant]++
	}
	return sizes
}

// A group is the sites of a finding that one entry would record.
type group struct {
	sites []site
	drift bool
	gated bool
	mixed bool // the sites have different texts
}

type site struct {
	path string
	page *page
	span
	variant   int
	wholeFile bool
}

// groupsOf usually returns one group. The variants of a sibling finding are
// separate texts, and so are those that a floor put together without finding
// drift: of these, only the identical copies must change together.
func (ps *pages) groupsOf(f classify.Finding) []group {
	floored := f.Source == "mechanical_floor" || f.Source == "structural_template"
	gated := Gated(f)
	split := f.Sibling || floored && !f.Drift && gated
	var groups []group
	for _, s := range f.Sites {
		p := ps.at(s.Path)
		if p == nil || p.spanOf(s).len() == 0 {
			continue
		}
		last := len(groups) - 1
		if last < 0 || split && groups[last].sites[0].variant != s.Variant {
			groups, last = append(groups, group{drift: f.Drift && !split, gated: gated}), last+1
		}
		whole := s.Start <= int(p.doc.Parts[0].Start) && s.End >= int(p.doc.Parts[len(p.doc.Parts)-1].End)
		g := &groups[last]
		g.sites = append(g.sites, site{s.Path, p, p.spanOf(s), s.Variant, whole})
		g.mixed = g.mixed || s.Variant != g.sites[0].variant
	}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.sites) < 2 })
}

// copies returns the recorded copies that overlap the site.
func (s site) copies() []*tracked {
	var copies []*tracked
	for at := s.first; at < s.end; at++ {
		for _, c := range s.page.tracked[at] {
			if at == max(s.first, c.first) {
				copies = append(copies, c)
			}
		}
	}
	return copies
}

// overlap returns the entries whose copies overlap the group, in the order met,
// and how many of the sites each reaches.
func (g group) overlap(counts func(*tracked) bool) (entries []*followed, reach map[*followed]int) {
	reach = map[*followed]int{}
	lastSite := map[*followed]int{}
	for n, s := range g.sites {
		for _, c := range s.copies() {
			if !counts(c) || lastSite[c.owner] == n+1 {
				continue
			}
			if reach[c.owner] == 0 {
				entries = append(entries, c.owner)
			}
			lastSite[c.owner] = n + 1
			reach[c.owner]++
		}
	}
	return entries, reach
}

// coveredBy returns the entries that make the group known, or nil.
func (g group) coveredBy() []*followed {
	if !g.gated {
		return g.keptBy()
	}
	entries, reach := g.overlap(g.accepts)
	if len(entries) == 0 || g.outgrewRecords() {
		return nil
	}
	whole := slices.DeleteFunc(slices.Clone(entries), func(e *followed) bool { return reach[e] < len(g.sites) })
	if len(whole) > 0 {
		return whole
	}
	// The findings have regrouped. No site is new if each has its recorded text.
	if !g.mixed && g.repeatsACopy() {
		return nil
	}
	for _, s := range g.sites {
		if !slices.ContainsFunc(s.copies(), func(c *tracked) bool { return g.accepts(c) && s.wasRecordedBy(c) }) {
			return nil
		}
	}
	return entries
}

// keptBy covers a group that only an operator's choice can have recorded. It is
// strict, or every likeness near a known copy would pass for such a choice.
func (g group) keptBy() []*followed {
	isSite := g.isSite()
	entries, reach := g.overlap(func(c *tracked) bool { return c.vouches() && isSite(c) })
	if entries = slices.DeleteFunc(entries, func(e *followed) bool { return reach[e] < len(g.sites) }); len(entries) == 0 {
		return nil
	}
	return entries
}

// isSite returns a test for whether a copy is exactly one of the sites.
func (g group) isSite() func(*tracked) bool {
	type place struct {
		page *page
		span
	}
	sites := map[place]bool{}
	for _, s := range g.sites {
		sites[place{s.page, s.span}] = true
	}
	return func(c *tracked) bool { return sites[place{c.page, c.span}] }
}

// repeatsACopy reports whether a heading has more of the sites than of any
// entry's copies. Entries cannot tell such twins apart, so each may have been
// taken for the old one.
func (g group) repeatsACopy() bool {
	type heading struct {
		page *page
		name string
	}
	under := map[heading][]site{}
	for _, s := range g.sites {
		key := heading{s.page, s.page.headingOf(s.span)}
		under[key] = append(under[key], s)
	}
	for _, sites := range under {
		entries, reach := group{sites: sites}.overlap(g.accepts)
		if !slices.ContainsFunc(entries, func(e *followed) bool { return reach[e] == len(sites) }) {
			return true
		}
	}
	return false
}

// accepts refuses to take identical copies as leave for a difference, unless
// losing a copy has brought new pairs together.
func (g group) accepts(c *tracked) bool {
	return c.vouches() && (!g.mixed || len(c.owner.Texts) > 1 || c.owner.lostOne)
}

func (s site) wasRecordedBy(c *tracked) bool {
	if !c.changed || s.holds(c.span) {
		return true
	}
	shared := s.page.marksOf(span{max(s.first, c.first), min(s.end, c.end)})
	return slices.ContainsFunc(shared[:min(len(shared), maxTries)], func(m mark) bool { return slices.Contains(c.text.Parts, m) })
}

// outgrewRecords reports whether the sites have grown by more than regrouping
// or an edit to all of them explains: by a section, by text that was copied from
// beside one copy to beside another, or by a new difference.
func (g group) outgrewRecords() bool {
	var fresh, old bool
	var everywhere map[mark]bool
	for _, s := range g.sites {
		extra := s.unrecorded()
		if len(extra) == 0 {
			continue
		}
		disturbed := slices.ContainsFunc(s.copies(), func(c *tracked) bool { return c.disturbed(s.span) })
		if g.mixed && disturbed && everywhere == nil {
			everywhere = g.sharedMarks()
		}
		for _, piece := range extra {
			large := s.page.wordingOf(piece).count >= copyWords
			differs := g.mixed && disturbed && slices.ContainsFunc(s.page.marksOf(piece), func(m mark) bool { return !everywhere[m] })
			if differs || large && piece == s.page.sectionsOf(piece) {
				return true
			}
			fresh, old = fresh || large && disturbed, old || large && !disturbed
		}
	}
	return fresh && old
}

// unrecorded returns the pieces of the site that no copy overlaps, each within a section.
func (s site) unrecorded() []span {
	var pieces []span
	for at := s.first; at < s.end; at++ {
		switch last := len(pieces) - 1; {
		case len(s.page.tracked[at]) > 0:
		case last >= 0 && pieces[last].end == at && s.page.sectionOf[at].first != at:
			pieces[last].end++
		default:
			pieces = append(pieces, span{at, at + 1})
		}
	}
	return pieces
}

// sharedMarks returns the marks that every site has.
func (g group) sharedMarks() map[mark]bool {
	var shared map[mark]bool
	for _, s := range g.sites {
		kept := map[mark]bool{}
		for _, m := range s.page.marksOf(s.span) {
			kept[m] = shared == nil || shared[m]
		}
		shared = kept
	}
	return shared
}
