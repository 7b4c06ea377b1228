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
	doc  *document
	partRange
	variant   int
	wholeFile bool
}

// groupsOf usually returns one group. The variants of a sibling finding are
// separate texts, and so are those that a floor put together without finding
// drift: of these, only the identical copies must change together.
func (docs *documents) groupsOf(f classify.Finding) []group {
	floored := f.Source == "mechanical_floor" || f.Source == "structural_template"
	gated := Gated(f)
	split := f.Sibling || floored && !f.Drift && gated
	var groups []group
	for _, s := range f.Sites {
		doc := docs.at(s.Path)
		if doc == nil || doc.rangeOf(s).len() == 0 {
			continue
		}
		last := len(groups) - 1
		if last < 0 || split && groups[last].sites[0].variant != s.Variant {
			groups, last = append(groups, group{drift: f.Drift && !split, gated: gated}), last+1
		}
		whole := s.Start <= int(doc.parsed.Parts[0].Start) && s.End >= int(doc.parsed.Parts[len(doc.parsed.Parts)-1].End)
		g := &groups[last]
		g.sites = append(g.sites, site{s.Path, doc, doc.rangeOf(s), s.Variant, whole})
		g.mixed = g.mixed || s.Variant != g.sites[0].variant
	}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.sites) < 2 })
}

// copies returns the recorded copies that overlap the site.
func (s site) copies() []*recordedCopy {
	var copies []*recordedCopy
	for at := s.first; at < s.end; at++ {
		for _, c := range s.doc.copiesAt[at] {
			if at == max(s.first, c.first) {
				copies = append(copies, c)
			}
		}
	}
	return copies
}

// overlap returns the entries whose copies overlap the group, in the order met,
// and how many of the sites each reaches.
func (g group) overlap(counts func(*recordedCopy) bool) (entries []*entryState, reach map[*entryState]int) {
	reach = map[*entryState]int{}
	lastSite := map[*entryState]int{}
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
func (g group) coveredBy() []*entryState {
	if !g.gated {
		return g.keptBy()
	}
	entries, reach := g.overlap(g.accepts)
	if len(entries) == 0 || g.outgrewRecords() {
		return nil
	}
	whole := slices.DeleteFunc(slices.Clone(entries), func(e *entryState) bool { return reach[e] < len(g.sites) })
	if len(whole) > 0 {
		return whole
	}
	// The findings have regrouped. No site is new if each has its recorded text.
	if !g.mixed && g.repeatsACopy() {
		return nil
	}
	for _, s := range g.sites {
		if !slices.ContainsFunc(s.copies(), func(c *recordedCopy) bool { return g.accepts(c) && s.wasRecordedBy(c) }) {
			return nil
		}
	}
	return entries
}

// keptBy covers a group that only an operator's choice can have recorded. It is
// strict, or every likeness near a known copy would pass for such a choice.
func (g group) keptBy() []*entryState {
	isSite := g.isSite()
	entries, reach := g.overlap(func(c *recordedCopy) bool { return c.vouches() && isSite(c) })
	if entries = slices.DeleteFunc(entries, func(e *entryState) bool { return reach[e] < len(g.sites) }); len(entries) == 0 {
		return nil
	}
	return entries
}

// isSite returns a test for whether a copy is exactly one of the sites.
func (g group) isSite() func(*recordedCopy) bool {
	type place struct {
		doc *document
		partRange
	}
	sites := map[place]bool{}
	for _, s := range g.sites {
		sites[place{s.doc, s.partRange}] = true
	}
	return func(c *recordedCopy) bool { return sites[place{c.doc, c.partRange}] }
}

// repeatsACopy reports whether a heading has more of the sites than of any
// entry's copies. Entries cannot tell such twins apart, so each may have been
// taken for the old one.
func (g group) repeatsACopy() bool {
	type heading struct {
		doc  *document
		name string
	}
	under := map[heading][]site{}
	for _, s := range g.sites {
		key := heading{s.doc, s.doc.headingOf(s.partRange)}
		under[key] = append(under[key], s)
	}
	for _, sites := range under {
		entries, reach := group{sites: sites}.overlap(g.accepts)
		if !slices.ContainsFunc(entries, func(e *entryState) bool { return reach[e] == len(sites) }) {
			return true
		}
	}
	return false
}

// accepts refuses to take identical copies as leave for a difference, unless
// losing a copy has brought new pairs together.
func (g group) accepts(c *recordedCopy) bool {
	return c.vouches() && (!g.mixed || len(c.owner.Texts) > 1 || c.owner.lostOne)
}

func (s site) wasRecordedBy(c *recordedCopy) bool {
	if !c.changed || s.holds(c.partRange) {
		return true
	}
	shared := s.doc.marksOf(partRange{max(s.first, c.first), min(s.end, c.end)})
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
		disturbed := slices.ContainsFunc(s.copies(), func(c *recordedCopy) bool { return c.disturbed(s.partRange) })
		if g.mixed && disturbed && everywhere == nil {
			everywhere = g.sharedMarks()
		}
		for _, piece := range extra {
			large := s.doc.wordingOf(piece).count >= copyWords
			differs := g.mixed && disturbed && slices.ContainsFunc(s.doc.marksOf(piece), func(m mark) bool { return !everywhere[m] })
			if differs || large && piece == s.doc.sectionsOf(piece) {
				return true
			}
			fresh, old = fresh || large && disturbed, old || large && !disturbed
		}
	}
	return fresh && old
}

// unrecorded returns the pieces of the site that no copy overlaps, each within a section.
func (s site) unrecorded() []partRange {
	var pieces []partRange
	for at := s.first; at < s.end; at++ {
		switch last := len(pieces) - 1; {
		case len(s.doc.copiesAt[at]) > 0:
		case last >= 0 && pieces[last].end == at && s.doc.sectionOf[at].first != at:
			pieces[last].end++
		default:
			pieces = append(pieces, partRange{at, at + 1})
		}
	}
	return pieces
}

// sharedMarks returns the marks that every site has.
func (g group) sharedMarks() map[mark]bool {
	var shared map[mark]bool
	for _, s := range g.sites {
		kept := map[mark]bool{}
		for _, m := range s.doc.marksOf(s.partRange) {
			kept[m] = shared == nil || shared[m]
		}
		shared = kept
	}
	return shared
}
