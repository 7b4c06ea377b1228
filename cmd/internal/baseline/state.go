package baseline

import (
	"cmp"
	"slices"

	"dedupe/classify"
)

// A recordedCopy is a copy that an entry records, as it is today.
type recordedCopy struct {
	owner  *entryState
	text   *text
	record *record
	path   string    // differs from the record's after a rename
	unseen bool      // the file is outside the scanned paths
	doc    *document // nil if the copy is unseen or gone
	partRange
	changed bool
	stray   bool       // its entry has diverged, and it is among the copies that left the rest
	plain   plainPrint // see version
}

// An entryState is an entry as it is today.
type entryState struct {
	*entry
	copies    []*recordedCopy
	found     []*recordedCopy // those that are still there
	live      []*recordedCopy // of those, the ones that must change together: no edit need reach a record
	partial   bool            // some are unseen
	lostOne   bool
	diverged  bool
	withdrawn bool   // by Remove
	shownBy   string // the id of a finding that shows the divergence
}

// states finds today's state of each entry, and notes on the documents where the copies lie.
func (docs *documents) states(f *File, findings []classify.Finding) []*entryState {
	entries := f.contents().Entries
	renamed := docs.renames(entries, findings)
	all := make([]*entryState, len(entries))
	for n := range entries {
		all[n] = docs.state(&entries[n], renamed)
	}
	return all
}

func (docs *documents) state(recorded *entry, renamed map[string]string) *entryState {
	e := &entryState{entry: recorded}
	for t := range e.Texts {
		text := &e.Texts[t]
		for r := range text.Copies {
			c := &recordedCopy{owner: e, text: text, record: &text.Copies[r], path: cmp.Or(renamed[text.Copies[r].Path], text.Copies[r].Path)}
			c.unseen = docs.at(c.path) == nil && !docs.tree.InScope(c.path)
			e.copies = append(e.copies, c)
		}
	}
	docs.locate(e)
	docs.settle(e)
	return e
}

// locate lets intact copies claim their places before edited ones look for theirs.
func (docs *documents) locate(e *entryState) {
	docs.claim++
	for _, find := range []func(*search) (partRange, bool){(*search).intact, (*search).anywhere} {
		var previous *recordedCopy
		for _, c := range e.copies {
			if doc := docs.at(c.path); doc != nil && c.doc == nil {
				s := &search{document: doc, text: c.text, record: c.record, claim: docs.claim}
				if previous != nil && previous.doc == doc && previous.text == c.text {
					s.from = previous.end
				}
				if found, ok := find(s); ok {
					c.doc, c.partRange = doc, found
					doc.setClaim(found, docs.claim)
				}
			}
			if c.doc != nil {
				previous = c
			}
		}
	}
}

func (docs *documents) settle(e *entryState) {
	opensList := !slices.ContainsFunc(e.copies, func(c *recordedCopy) bool { return !c.text.Parts[0].isItem() || c.record.Before.isItem() })
	endsList := !slices.ContainsFunc(e.copies, func(c *recordedCopy) bool {
		return !c.text.Parts[len(c.text.Parts)-1].isItem() || c.record.After.isItem()
	})
	for _, c := range e.copies {
		if c.doc == nil {
			e.partial, e.lostOne = e.partial || c.unseen, e.lostOne || !c.unseen
			continue
		}
		c.takeAdditions(docs.claim, opensList, endsList)
		c.changed = !c.isIntact()
		for at := c.first; at < c.end; at++ {
			c.doc.copiesAt[at] = append(c.doc.copiesAt[at], c)
		}
		e.found = append(e.found, c)
	}
	e.live = e.found
	if slices.ContainsFunc(e.found, func(c *recordedCopy) bool { return c.changed }) {
		e.live = slices.DeleteFunc(slices.Clone(e.found), func(c *recordedCopy) bool { return !c.changed && docs.isRecord(c.path) })
		e.lostOne = e.lostOne || len(e.live) < len(e.found)
	}
	if e.diverged = !changedTogether(e.live); e.diverged {
		markStrays(e.live)
	}
}

// isIntact reports whether the copy has its recorded words, however they are formatted.
func (c *recordedCopy) isIntact() bool {
	switch {
	case slices.Equal(c.marks(), c.text.Parts):
		return true
	case c.owner.Extent == someWords:
		today := c.doc.tokensOf(c.partRange)
		return !slices.ContainsFunc(c.text.Plain, func(p plainPrint) bool { return !p.standsIn(today) })
	}
	return c.text.Plain.whole() == printOf(c.doc.tokensOf(c.partRange))
}

// version is the same for copies that read alike today.
func (c *recordedCopy) version() plainPrint {
	if !c.changed && c.text.Plain != nil {
		return c.text.Plain.whole()
	}
	if c.plain.length == 0 {
		c.plain = printOf(c.doc.tokensOf(c.partRange))
	}
	return c.plain
}

// An edit is the same for copies that have had the same one, whatever else they differ in.
type edit struct {
	made  bool
	words wordSum
}

func (c *recordedCopy) edit() edit {
	switch {
	case !c.changed:
		return edit{}
	case c.text.Plain == nil:
		return edit{true, c.doc.wordingOf(c.partRange).sum - c.text.Words}
	}
	return edit{true, sumOf(c.doc.tokensOf(c.partRange)) - c.text.Words}
}

// markStrays marks the changed copies. If all have changed, the edit that most
// of them have is taken for an earlier one that was carried to every copy.
func markStrays(copies []*recordedCopy) {
	holders, common, most := map[edit]int{}, edit{}, 1
	for _, c := range copies {
		made := c.edit()
		if holders[made]++; holders[made] > most {
			common, most = made, holders[made]
		}
	}
	if holders[edit{}] > 0 || 2*most <= len(copies) || most == len(copies) {
		common = edit{}
	}
	for _, c := range copies {
		c.stray = c.edit() != common
	}
}

func (c *recordedCopy) site() site {
	return site{path: c.path, doc: c.doc, partRange: c.partRange, wholeFile: c.owner.Extent == wholeFile}
}

func sitesOf(copies []*recordedCopy) []site {
	sites := make([]site, len(copies))
	for n, c := range copies {
		sites[n] = c.site()
	}
	return sites
}

func (c *recordedCopy) marks() marks { return c.doc.marksOf(c.partRange) }

// takeAdditions widens the copy over text that was added to its list, section or
// file. What is put at the top of a file only shifts the copy.
func (c *recordedCopy) takeAdditions(claim int, opensList, endsList bool) {
	doc, whole := c.doc, c.owner.Extent == wholeSection || c.owner.Extent == wholeFile
	bounds := doc.sectionsOf(c.partRange)
	if c.owner.Extent == wholeFile {
		bounds.end = len(doc.marks)
	}
	belowTop := doc.parts[bounds.first].Start > doc.parsed.Blocks[0].Parts[len(doc.parsed.Blocks[0].Parts)-1].Start
	takes := func(at int, section, list bool) bool {
		return doc.claims[at] != claim && (section || list && doc.marks[at].isItem())
	}
	for c.first > bounds.first && takes(c.first-1, whole && belowTop, opensList) {
		c.first--
	}
	for c.end < bounds.end && takes(c.end, whole, endsList) {
		c.end++
	}
	doc.setClaim(c.partRange, claim)
}

// changedTogether reports whether copies that were identical still are, and
// texts that differed have all had one edit, if any. A text that was synced to
// another goes with that one.
func changedTogether(copies []*recordedCopy) bool {
	if !slices.ContainsFunc(copies, func(c *recordedCopy) bool { return c.changed }) {
		return true
	}
	now := map[*text]plainPrint{}
	results := map[edit]map[plainPrint]bool{}
	wordings := map[plainPrint]bool{}
	for _, c := range copies {
		current, made := c.version(), c.edit()
		if earlier, ok := now[c.text]; ok && earlier != current && (c.owner.Extent != someWords || results[made] == nil) {
			return stillShare(copies)
		}
		if results[made] == nil {
			results[made] = map[plainPrint]bool{}
		}
		now[c.text], results[made][current], wordings[current] = current, true, true
	}
	for _, reached := range results {
		if len(reached) == len(wordings) {
			return true
		}
	}
	return stillShare(copies)
}

// vouches reports whether a finding over this copy may count as known.
func (c *recordedCopy) vouches() bool {
	return !c.owner.withdrawn && (!c.changed || !c.owner.diverged && len(c.owner.found) > 1)
}

// disturbed reports whether the text beside the copy has changed on a side
// where s reaches past it.
func (c *recordedCopy) disturbed(s partRange) bool {
	before, after := c.doc.neighbours(c.partRange, c.text.Sections)
	return s.first < c.first && before != c.record.Before || s.end > c.end && after != c.record.After
}
