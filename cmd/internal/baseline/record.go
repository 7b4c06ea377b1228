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
	docs := newDocuments(tree)
	var kept []entry
	for _, e := range docs.states(old, findings) {
		if e.partial {
			kept = e.appendRemains(kept)
		}
	}
	return newFile(append(kept, docs.record(findings, func(e *entryState) bool { return e.partial })...))
}

// Add returns old with these findings too. A recorded copy that has diverged
// is accepted as it now is if one of the findings holds it.
func Add(old *File, findings []classify.Finding, tree Tree) *File {
	docs := newDocuments(tree)
	entries := docs.states(old, findings)
	superseded := map[*entryState]bool{}
	for _, f := range findings {
		for _, g := range docs.groupsOf(f) {
			edited, _ := g.overlap(func(c *recordedCopy) bool { return c.changed && c.owner.diverged })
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
	return newFile(append(kept, docs.record(findings, func(e *entryState) bool { return !superseded[e] })...))
}

// Remove returns old without the entries that make these findings known.
func Remove(old *File, findings []classify.Finding, tree Tree) *File {
	docs := newDocuments(tree)
	entries := docs.states(old, findings)
	for _, f := range findings {
		// Once the closest entries are gone, others may cover it between them.
		for groups := docs.groupsOf(f); ; {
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
func (e *entryState) appendRemains(entries []entry) []entry {
	remains := entry{Reason: e.Reason, Extent: e.Extent}
	var last *text
	copies := 0
	for _, c := range e.copies {
		if c.doc == nil && !c.unseen || c.changed && e.diverged {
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
func (docs *documents) record(findings []classify.Finding, stays func(*entryState) bool) []entry {
	var entries []entry
	for _, f := range findings {
		for _, g := range docs.groupsOf(f) {
			same, reach := g.sameCopies()
			if slices.ContainsFunc(same, func(e *entryState) bool {
				return stays(e) && reach[e] == len(g.sites) && (e.partial || len(e.copies) == len(g.sites))
			}) {
				continue
			}
			e := docs.newEntry(g)
			e.Reason = g.inheritedReason()
			entries = append(entries, e)
		}
	}
	return entries
}

// sameCopies is like overlap, for unchanged copies that are exactly a site.
func (g group) sameCopies() ([]*entryState, map[*entryState]int) {
	isSite := g.isSite()
	return g.overlap(func(c *recordedCopy) bool { return !c.changed && isSite(c) })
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

func (docs *documents) newEntry(g group) entry {
	docs.claim++
	sites := slices.SortedFunc(slices.Values(g.sites), func(a, b site) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.first-b.first)
	})
	e := entry{Drift: g.drift, Extent: wholeFile}
	for _, s := range sites {
		s.doc.setClaim(s.partRange, docs.claim)
		if s.partRange != s.doc.sectionsOf(s.partRange) {
			e.Extent = passage
		} else if !s.wholeFile && e.Extent == wholeFile {
			e.Extent = wholeSection
		}
	}
	textOf := map[uint64]int{}
	for _, s := range sites {
		key := s.doc.marksOf(s.partRange).hash()
		if _, seen := textOf[key]; !seen {
			textOf[key], e.Texts = len(e.Texts), append(e.Texts, s.newText())
		}
		t := &e.Texts[textOf[key]]
		t.Copies = append(t.Copies, s.newRecord(t, docs.claim))
	}
	return e
}

func (s site) newText() text {
	words := s.doc.wordingOf(s.partRange)
	return text{
		Excerpt: s.excerpt(), Parts: s.doc.marksOf(s.partRange), Sections: s.doc.countSections(s.partRange),
		Words: words.sum, Sketch: words.sketch(),
	}
}

func (s site) excerpt() string {
	const length = 72
	var canonical []byte
	for at := s.first; at < s.end && len(canonical) < 4*length; at++ {
		canonical = s.doc.parsed.Canonical(canonical, s.doc.parts[at])
	}
	opening := bytes.Runes(bytes.Join(bytes.Fields(canonical[:min(len(canonical), 8*length)]), []byte(" ")))
	return strings.TrimSpace(string(opening[:min(len(opening), length)]))
}

// newRecord finds the lookalikes by searching as if the entry's copies, which
// hold the claim, had been removed.
func (s site) newRecord(t *text, claim int) record {
	r := record{Path: s.path, Heading: s.doc.headingOf(s.partRange)}
	r.Before, r.After = s.doc.neighbours(s.partRange, t.Sections)
	search := &search{document: s.doc, text: t, record: &r, claim: claim, from: s.end}
	for len(r.Lookalikes) < maxLookalikes {
		other, ok := search.anywhere()
		if !ok || s.doc.identity(other) == s.doc.identity(s.partRange) {
			break
		}
		r.Lookalikes = append(r.Lookalikes, s.doc.identity(other))
	}
	return r
}
