package baseline

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/gate"
)

// Rewrite returns a file of the accepted findings, of the passages that the
// other findings of the scan share, and of the files that could not be read. It
// keeps old's reasons and edits, and all that old has outside the scanned paths.
func Rewrite(old *File, accepted []classify.Finding, scan Scan, unread []string) *File {
	docs, was := newDocuments(scan.Tree), old.contents()
	next := stored{Edits: was.Edits, Unread: unread, Similar: map[string]marks{}}
	unseen := func(path string) bool { return !scan.InScope(path) }
	for _, e := range docs.states(old, scan.Findings) {
		if e.partial {
			next.Entries = append(next.Entries, e.without(func(c *recordedCopy) bool { return c.changed && e.diverged })...)
		}
	}
	for _, d := range was.Differences {
		if slices.ContainsFunc(d.Paths, unseen) {
			next.Differences = append(next.Differences, d)
		}
	}
	for _, path := range was.Unread {
		if unseen(path) {
			next.Unread = append(next.Unread, path)
		}
	}
	for path, texts := range was.Similar {
		if unseen(path) {
			next.Similar[path] = texts
		}
	}
	docs.record(&next, docs.knownDifferences(old, scan.Findings), accepted, "", func(e *entryState) bool { return e.partial })
	docs.recordShared(&next, scan.Findings)
	return newFile(next)
}

// recordShared watches the passages that different texts share, unless an entry already does.
func (docs *documents) recordShared(next *stored, findings []classify.Finding) {
	recorded := newDocuments(docs.tree)
	recorded.states(&File{*next}, nil)
	for _, f := range findings {
		whole := docs.wholeGroup(f)
		if !whole.mixed || f.Kind() != classify.Copies || f.Drift && gate.Gated(f) {
			continue
		}
		groups, similar := docs.sharedGroups(versions(whole.sites))
		for _, s := range similar {
			texts := append(slices.Clip(next.Similar[s.path]), printOf(s.tokens()).mark())
			slices.Sort(texts)
			next.Similar[s.path] = slices.Compact(texts)
		}
		for _, g := range groups {
			g.sites = slices.DeleteFunc(g.sites, func(s site) bool { return docs.isRecord(s.path) })
			if len(g.sites) > 1 && !recorded.watches(g) {
				e := docs.newEntry(g, g.inheritedReason())
				e.Shared = true
				next.Entries = append(next.Entries, e)
				recorded.state(&e, nil)
			}
		}
	}
}

// watches reports whether one entry holds every site of g, which may be of other documents.
func (docs *documents) watches(g group) bool {
	reach := map[*entryState]int{}
	for _, s := range g.sites {
		s.doc = docs.at(s.path)
		for _, c := range s.copies() {
			if c.holds(s.partRange) && (c.owner.Extent != someWords || slices.Equal(c.text.Plain, s.prints())) {
				if reach[c.owner]++; reach[c.owner] == len(g.sites) {
					return true
				}
			}
		}
	}
	return false
}

// Add returns old with the findings and divergences that have these ids. A copy
// that has diverged is accepted as it now is, also if one of the findings holds it.
func Add(old *File, ids []string, reason string, scan Scan) *File {
	docs, next := newDocuments(scan.Tree), old.contents()
	result, entries := old.match(scan.Findings, docs)
	chosen, superseded := map[string]bool{}, map[*entryState]bool{}
	for _, id := range ids {
		chosen[id] = true
	}
	findings := slices.DeleteFunc(slices.Clone(scan.Findings), func(f classify.Finding) bool { return !chosen[f.ID] })
	accepted := map[*recordedCopy]bool{}
	for _, f := range findings {
		for _, s := range docs.wholeGroup(f).sites {
			for _, c := range s.copies() {
				accepted[c] = c.stray
			}
		}
	}
	for _, d := range result.Diverged {
		for _, e := range d.entries {
			superseded[e] = chosen[d.FindingID]
		}
	}
	next.Entries = nil
	for _, e := range entries {
		next.Entries = append(next.Entries, docs.accepting(e, reason, func(c *recordedCopy) bool { return superseded[e] || accepted[c] })...)
	}
	docs.record(&next, docs.knownDifferences(old, scan.Findings), findings, reason, func(e *entryState) bool { return !e.diverged && reason == "" })
	return newFile(next)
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
	next := old.contents()
	next.Entries, next.Differences = nil, slices.DeleteFunc(slices.Clone(next.Differences), func(d difference) bool {
		return slices.ContainsFunc(findings, func(f classify.Finding) bool { return f.ID == d.ID })
	})
	for _, e := range entries {
		if !e.withdrawn {
			next.Entries = append(next.Entries, *e.entry)
		}
	}
	return newFile(next)
}

// without returns the entry less the copies that are gone or dropped, if enough are left.
func (e *entryState) without(dropped func(*recordedCopy) bool) []entry {
	remains := entry{Reason: e.Reason, Shared: e.Shared, Slots: e.Slots, Extent: e.Extent}
	var last *text
	copies := 0
	for _, c := range e.copies {
		if c.doc == nil && !c.unseen || dropped(c) {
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
		return nil
	}
	return []entry{remains}
}

// record adds the findings, except where an entry that stays already has the
// very same copies. Without a reason, they inherit what was recorded for them.
func (docs *documents) record(next *stored, byID map[string]difference, findings []classify.Finding, reason string, stays func(*entryState) bool) {
	for _, f := range findings {
		if docs.knownByID(f) {
			next.Differences = append(slices.Clip(next.Differences), differenceOf(f, cmp.Or(reason, byID[f.ID].Reason)))
		}
		for _, g := range docs.groupsOf(f) {
			same, reach := g.sameCopies()
			if !slices.ContainsFunc(same, func(e *entryState) bool {
				holdsAll := reach[e] == len(g.sites) && (e.partial || len(e.copies) == len(g.sites))
				return stays(e) && !e.Shared && holdsAll && (e.Drift || !g.drift)
			}) {
				next.Entries = append(next.Entries, docs.newEntry(g, cmp.Or(reason, g.inheritedReason())))
			}
		}
	}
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

func (docs *documents) newEntry(g group, reason string) entry {
	docs.claim++
	sites := slices.SortedFunc(slices.Values(g.sites), func(a, b site) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.first-b.first)
	})
	e := entry{Reason: reason, Drift: g.drift && g.mixed, Extent: wholeFile}
	for _, s := range sites {
		s.doc.setClaim(s.partRange, docs.claim)
		if s.partRange != s.doc.sectionsOf(s.partRange) {
			e.Extent = passage
		} else if !s.wholeFile && e.Extent == wholeFile {
			e.Extent = wholeSection
		}
	}
	if slices.ContainsFunc(sites, func(s site) bool { return s.within != nil }) {
		e.Extent, e.Slots = someWords, g.slots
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
	return text{
		Excerpt: s.excerpt(), Parts: s.doc.marksOf(s.partRange), Sections: s.doc.countSections(s.partRange),
		Plain: s.prints(), Words: sumOf(s.tokens()), Sketch: s.doc.wordingOf(s.partRange).sketch(),
	}
}

func (s site) prints() plainPrints {
	if s.within != nil {
		return s.within
	}
	return plainPrints{printOf(s.tokens())}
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
