package baseline

import (
	"slices"

	"dedupe/classify"
)

// A tracked is a recorded copy as it is today.
type tracked struct {
	owner  *followed
	text   *text
	record *record
	path   string // differs from the record's after a rename
	unseen bool   // the file is outside the scanned paths
	page   *page  // nil if the copy is unseen or gone
	span
	changed bool
}

// A followed is an entry as it is today.
type followed struct {
	*entry
	copies    []*tracked
	found     []*tracked // those that have a page
	partial   bool       // some are unseen
	lostOne   bool
	diverged  bool
	withdrawn bool // by Remove
}

// track finds today's state of each entry, and notes on the pages where the copies lie.
func (ps *pages) track(f *File, findings []classify.Finding) []*followed {
	entries := f.all()
	renamed := ps.renames(entries, findings)
	all := make([]*followed, len(entries))
	for n := range entries {
		e := &followed{entry: &entries[n]}
		for t := range e.Texts {
			text := &e.Texts[t]
			for r := range text.Copies {
				c := &tracked{owner: e, text: text, record: &text.Copies[r], path: text.Copies[r].Path}
				if to, ok := renamed[c.path]; ok {
					c.path = to
				}
				c.unseen = ps.at(c.path) == nil && !ps.tree.InScope(c.path)
				e.copies = append(e.copies, c)
			}
		}
		ps.locate(e)
		ps.settle(e)
		all[n] = e
	}
	return all
}

// locate lets intact copies claim their places before edited ones look for theirs.
func (ps *pages) locate(e *followed) {
	ps.claim++
	for _, find := range []func(*search) (span, bool){(*search).intact, (*search).anywhere} {
		var previous *tracked
		for _, c := range e.copies {
			if p := ps.at(c.path); p != nil && c.page == nil {
				s := &search{page: p, text: c.text, record: c.record, claim: ps.claim}
				if previous != nil && previous.page == p && previous.text == c.text {
					s.from = previous.end
				}
				if found, ok := find(s); ok {
					c.page, c.span = p, found
					p.setClaim(found, ps.claim)
				}
			}
			if c.page != nil {
				previous = c
			}
		}
	}
}

func (ps *pages) settle(e *followed) {
	opensList := !slices.ContainsFunc(e.copies, func(c *tracked) bool { return !c.text.Parts[0].isItem() || c.record.Before.isItem() })
	endsList := !slices.ContainsFunc(e.copies, func(c *tracked) bool {
		return !c.text.Parts[len(c.text.Parts)-1].isItem() || c.record.After.isItem()
	})
	for _, c := range e.copies {
		if c.page == nil {
			e.partial, e.lostOne = e.partial || c.unseen, e.lostOne || !c.unseen
			continue
		}
		c.takeAdditions(ps.claim, opensList, endsList)
		c.changed = !slices.Equal(c.marks(), c.text.Parts)
		for at := c.first; at < c.end; at++ {
			c.page.tracked[at] = append(c.page.tracked[at], c)
		}
		e.found = append(e.found, c)
	}
	e.diverged = !changedTogether(e.found)
}

func (c *tracked) marks() marks { return c.page.marksOf(c.span) }

// takeAdditions widens the copy over text that was added to its list, section or
// file. What is put at the top of a file only shifts the copy.
func (c *tracked) takeAdditions(claim int, opensList, endsList bool) {
	p, whole := c.page, c.owner.Extent != passage
	bounds := p.sectionsOf(c.span)
	if c.owner.Extent == wholeFile {
		bounds.end = len(p.marks)
	}
	belowTop := p.parts[bounds.first].Start > p.doc.Blocks[0].Parts[len(p.doc.Blocks[0].Parts)-1].Start
	takes := func(at int, section, list bool) bool {
		return p.claims[at] != claim && (section || list && p.marks[at].isItem())
	}
	for c.first > bounds.first && takes(c.first-1, whole && belowTop, opensList) {
		c.first--
	}
	for c.end < bounds.end && takes(c.end, whole, endsList) {
		c.end++
	}
	p.setClaim(c.span, claim)
}

// changedTogether reports whether copies that were identical still are, and
// texts that differed have all had one edit, if any. A text that was synced to
// another goes with that one.
func changedTogether(copies []*tracked) bool {
	type edit struct {
		made  bool
		words wordSum
	}
	now := map[*text]uint64{}
	results := map[edit]map[uint64]bool{}
	wordings := map[uint64]bool{}
	for _, c := range copies {
		current := c.marks().hash()
		if earlier, ok := now[c.text]; ok {
			if earlier != current {
				return false
			}
			continue
		}
		made := edit{made: c.changed}
		if c.changed {
			made.words = c.page.wordingOf(c.span).sum - c.text.Words
		}
		if results[made] == nil {
			results[made] = map[uint64]bool{}
		}
		now[c.text], results[made][current], wordings[current] = current, true, true
	}
	for _, reached := range results {
		if len(reached) == len(wordings) {
			return true
		}
	}
	return len(copies) == 0
}

// vouches reports whether a finding over this copy may count as known.
func (c *tracked) vouches() bool {
	return !c.owner.withdrawn && (!c.changed || !c.owner.diverged && len(c.owner.found) > 1)
}

// disturbed reports whether the text beside the copy has changed on a side
// where s reaches past it.
func (c *tracked) disturbed(s span) bool {
	before, after := c.page.neighbours(c.span, c.text.Sections)
	return s.first < c.first && before != c.record.Before || s.end > c.end && after != c.record.After
}
