package baseline

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"dedupe/classify"
)

// Rewrite returns a file of exactly these findings. It carries reasons over from
// old, and keeps the entries of old that have a copy outside the scanned paths.
func Rewrite(old *File, findings []classify.Finding, tree Tree) *File {
	ps := newPages(tree)
	var kept []entry
	for _, e := range ps.track(old, findings) {
		if e.partial {
			kept = e.appendRemains(kept)
		}
	}
	return newFile(append(kept, ps.record(findings, func(e *followed) bool { return e.partial })...))
}

// Add returns old with these findings too. A recorded copy that has diverged
// is accepted as it now is if one of the findings holds it.
func Add(old *File, findings []classify.Finding, tree Tree) *File {
	ps := newPages(tree)
	entries := ps.track(old, findings)
	superseded := map[*followed]bool{}
	for _, f := range findings {
		for _, g := range ps.groupsOf(f) {
			edited, _ := g.overlap(func(c *tracked) bool { return c.changed && c.owner.diverged })
			for _, e := range edited {
				superseded[e] = true
			}
		}
	}
	var kept []entry
	for _, e := range entries {
		if superseded[e] {
			kept = e.appendRemains(kept)
		} else {
			kept = append(kept, *e.entry)
		}
	}
	return newFile(append(kept, ps.record(findings, func(e *followed) bool { return !superseded[e] })...))
}

// Remove returns old without the entries that make these findings known.
func Remove(old *File, findings []classify.Finding, tree Tree) *File {
	ps := newPages(tree)
	entries := ps.track(old, findings)
	for _, f := range findings {
		// Once the closest entries are gone, others may cover it between them.
		for groups := ps.groupsOf(f); ; {
			covering := coverAll(groups)
			if covering == nil {
				break
			}
			for _, e := range covering {
				e.withdrawn = true
			}
		}
	}
	var kept []entry
	for _, e := range entries {
		if !e.withdrawn {
			kept = append(kept, *e.entry)
		}
	}
	return newFile(kept)
}

// appendRemains appends the entry less the copies that are gone or have diverged.
func (e *followed) appendRemains(entries []entry) []entry {
	remains := entry{Reason: e.Reason, Extent: e.Extent}
	var last *text
	copies := 0
	for _, c := range e.copies {
		if c.page == nil && !c.unseen || c.changed && e.diverged {
			continue
		}
		if c.text != last {
			last, remains.Texts = c.text, append(remains.Texts, *c.text)
			remains.Texts[len(remains.Texts)-1].Copies = nil
		}
		record, text := *c.record, &remains.Texts[len(remains.Texts)-1]
		record.Path = c.path
		text.Copies, copies = append(text.Copies, record), copies+1
	}
	if remains.Drift = e.Drift && len(remains.Texts) > 1; copies < 2 && !e.partial {
		return entries
	}
	return append(entries, remains)
}

// record returns new entries for the findings, except where an entry that stays
// already has the very same copies.
func (ps *pages) record(findings []classify.Finding, stays func(*followed) bool) []entry {
	var entries []entry
	for _, f := range findings {
		for _, g := range ps.groupsOf(f) {
			same, reach := g.sameCopies()
			if slices.ContainsFunc(same, func(e *followed) bool {
				return stays(e) && reach[e] == len(g.sites) && (e.partial || len(e.copies) == len(g.sites))
			}) {
				continue
			}
			e := ps.newEntry(g)
			e.Reason = g.inheritedReason()
			entries = append(entries, e)
		}
	}
	return entries
}

// sameCopies is like overlap, for unchanged copies that are exactly a site.
func (g group) sameCopies() ([]*followed, map[*followed]int) {
	isSite := g.isSite()
	return g.overlap(func(c *tracked) bool { return !c.changed && isSite(c) })
}

// inheritedReason returns the reason of the entry that the group is, even an
// empty one, or else those of the entries that it grew or split from.
func (g group) inheritedReason() string {
	same, reach := g.sameCopies()
	for _, e := range same {
		if reach[e] == len(g.sites) && len(e.copies) == len(g.sites) {
			return e.Reason
		}
	}
	entries, reach := g.overlap(anyCopy)
	reason := ""
	for _, e := range entries {
		if 2*reach[e] > min(len(g.sites), len(e.found)) {
			reason = joinReasons(reason, e.Reason)
		}
	}
	return reason
}

func (ps *pages) newEntry(g group) entry {
	ps.claim++
	sites := slices.SortedFunc(slices.Values(g.sites), func(a, b site) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.first-b.first)
	})
	e := entry{Drift: g.drift, Extent: wholeFile}
	for _, s := range sites {
		s.page.setClaim(s.span, ps.claim)
		if s.span != s.page.sectionsOf(s.span) {
			e.Extent = passage
		} else if !s.wholeFile && e.Extent == wholeFile {
			e.Extent = wholeSection
		}
	}
	textOf := map[uint64]int{}
	for _, s := range sites {
		key := s.page.marksOf(s.span).hash()
		if _, seen := textOf[key]; !seen {
			textOf[key], e.Texts = len(e.Texts), append(e.Texts, s.newText())
		}
		t := &e.Texts[textOf[key]]
		t.Copies = append(t.Copies, s.newRecord(t, ps.claim))
	}
	return e
}

func (s site) newText() text {
	words := s.page.wordingOf(s.span)
	return text{
		Excerpt: s.excerpt(), Parts: s.page.marksOf(s.span), Sections: s.page.countSections(s.span),
		Words: words.sum, Sketch: words.sketch(),
	}
}

func (s site) excerpt() string {
	const length = 72
	var canonical []byte
	for at := s.first; at < s.end && len(canonical) < 4*length; at++ {
		canonical = s.page.doc.Canonical(canonical, s.page.parts[at])
	}
	opening := bytes.Runes(bytes.Join(bytes.Fields(canonical[:min(len(canonical), 8*length)]), []byte(" ")))
	return strings.TrimSpace(string(opening[:min(len(opening), length)]))
}

// newRecord finds the lookalikes by searching as if the entry's copies, which
// hold the claim, had been removed.
func (s site) newRecord(t *text, claim int) record {
	r := record{Path: s.path, Heading: s.page.headingOf(s.span)}
	r.Before, r.After = s.page.neighbours(s.span, t.Sections)
	search := &search{page: s.page, text: t, record: &r, claim: claim, from: s.end}
	for len(r.Lookalikes) < maxLookalikes {
		other, ok := search.anywhere()
		if !ok || s.page.identity(other) == s.page.identity(s.span) {
			break
		}
		r.Lookalikes = append(r.Lookalikes, s.page.identity(other))
	}
	return r
}
