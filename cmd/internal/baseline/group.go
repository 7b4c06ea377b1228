package baseline

import (
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/gate"
)

// A group is the sites of a finding that one entry would record.
type group struct {
	sites []site
	drift bool
	gated bool
	mixed bool // the sites have different texts
	slots int  // see entry
	twins bool // any difference between the sites is drift
	asked bool // a model gave the verdict
}

type site struct {
	path string
	doc  *document
	partRange
	within    plainPrints // the copy, if it is only some words of its parts
	variant   int
	wholeFile bool
}

func (s site) tokens() []token { return s.doc.tokensOf(s.partRange) }

// differ reports whether some of the sites read differently.
func differ(sites []site) bool {
	return slices.ContainsFunc(sites, func(s site) bool {
		return !slices.Equal(s.doc.marksOf(s.partRange), sites[0].doc.marksOf(sites[0].partRange))
	}) && len(versions(sites)) > 1
}

// wholeGroup has every site of f that an entry can hold.
func (docs *documents) wholeGroup(f classify.Finding) group {
	g := group{drift: f.Drift, gated: gate.Gated(f), asked: f.Source == classify.SourceModel || f.Source == classify.SourceCoerced}
	g.twins = slices.Contains(f.Evidence, classify.EvidenceTwins)
	if docs.knownByID(f) {
		return g
	}
	for _, s := range f.Sites {
		if doc := docs.at(s.Path); doc != nil && doc.rangeOf(s).len() > 0 {
			parts := doc.parsed.Parts
			whole := s.Start <= int(parts[0].Start) && s.End >= int(parts[len(parts)-1].End)
			g.sites = append(g.sites, site{path: s.Path, doc: doc, partRange: doc.rangeOf(s), variant: s.Variant, wholeFile: whole})
		}
	}
	g.mixed = differ(g.sites)
	return g
}

// groupsOf usually returns one group. The variants of a sibling finding are
// separate texts. Of texts that the rules put together without finding drift,
// only the identical copies must change together, and what near copies share.
func (docs *documents) groupsOf(f classify.Finding) []group {
	whole := docs.wholeGroup(f)
	switch {
	case len(whole.sites) < 2:
		return nil
	case f.Kind() != classify.Copies:
		byVariant := make([][]site, len(f.Sites))
		for _, s := range whole.sites {
			byVariant[s.variant] = append(byVariant[s.variant], s)
		}
		return identicalGroups(byVariant)
	case !whole.mixed || !whole.gated || whole.drift || whole.asked:
		return []group{whole}
	}
	var groups []group
	all := versions(whole.sites)
	if f.NearlyIdentical {
		if groups, _ = docs.sharedGroups(all); len(groups) == 0 {
			return []group{whole}
		}
	}
	if gate.Repeats(f) {
		groups = append(groups, identicalGroups(all)...)
	}
	return groups
}

func identicalGroups(versions [][]site) (groups []group) {
	for _, sites := range versions {
		if len(sites) > 1 {
			groups = append(groups, group{sites: sites, gated: true})
		}
	}
	return groups
}

// wasSimilar reports whether the group's different texts all stood as they are
// when the baseline was written, so that only the verdict on them is new.
func (g group) wasSimilar(similar map[mark]bool) bool {
	if !g.mixed || g.asked || len(similar) == 0 {
		return false
	}
	for _, version := range versions(g.sites) {
		if len(version) > 1 && (group{sites: version, gated: true}).coveredBy() == nil {
			return false
		}
		s := version[0]
		if slices.ContainsFunc(s.copies(), func(c *recordedCopy) bool { return c.stray || g.twins && c.owner.lostOne }) {
			return false
		}
		if !similar[printOf(s.tokens()).mark()] && (g.twins || !s.isAsRecorded()) {
			return false
		}
	}
	return true
}

// isAsRecorded reports whether each of the site's parts lies in a copy, all of whose parts are intact.
func (s site) isAsRecorded() bool {
	for at := s.first; at < s.end; at++ {
		if !slices.ContainsFunc(s.doc.copiesAt[at], func(c *recordedCopy) bool { return slices.Equal(c.marks(), c.text.Parts) }) {
			return false
		}
	}
	return true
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
	if len(entries) == 0 || g.outgrewRecords() || g.twins && g.differsAnew() {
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
	entries, reach := g.overlap(func(c *recordedCopy) bool { return c.vouches() && isSite(c) && !c.owner.Shared })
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
	under := map[heading][]site{}
	for _, s := range g.sites {
		key := s.heading()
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
// losing a copy has brought new pairs together. Nor do a few shared words
// excuse drift, or a watched passage a model's finding of it.
func (g group) accepts(c *recordedCopy) bool {
	e := c.owner
	if g.drift && g.mixed && (e.Extent == someWords || g.asked && e.Shared) {
		return false
	}
	return c.vouches() && (!g.mixed || len(e.Texts) > 1 || e.lostOne)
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

// differsAnew reports whether a part that some site lacks lies outside the copies that were recorded as different.
func (g group) differsAnew() bool {
	holders := map[plainPrint]int{}
	printAt := func(s site, at int) plainPrint { return printOf(s.doc.tokensOf(partRange{at, at + 1})) }
	for n, s := range g.sites {
		for at := s.first; at < s.end; at++ {
			if p := printAt(s, at); holders[p] == n {
				holders[p]++
			}
		}
	}
	for _, s := range g.sites {
		for at := s.first; at < s.end; at++ {
			if g.mixed && holders[printAt(s, at)] < len(g.sites) &&
				!slices.ContainsFunc(s.doc.copiesAt[at], func(c *recordedCopy) bool { return len(c.owner.Texts) > 1 }) {
				return true
			}
		}
	}
	return false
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
