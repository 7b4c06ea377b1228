package baseline

import (
	"cmp"
	"fmt"
	"slices"

	"dedupe/segment"
)

// A Divergence is a set of recorded copies that an edit did not reach alike.
// Unchanged is empty if every copy was edited, but differently.
type Divergence struct {
	// FindingID is that of a finding that shows it, or else its own. No two divergences have the same.
	FindingID string  `json:"finding_id"`
	Changed   []Place `json:"changed"`
	Unchanged []Place `json:"unchanged"`
	// The commands that carry the edit to the other copies, and accept it. They are left to the caller.
	Command string `json:"sync_command"`
	Accept  string `json:"accept_command"`
	// Edited is a changed copy. Other shows what the edit did: it is that copy
	// as it was, if that is known, or else the likest that lacks the edit.
	Edited, Other Place `json:"-"`

	entries  []*entryState
	isRecord func(path string) bool
}

// A Place is where a copy stands today.
type Place struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	EndLine int    `json:"end_line"`
	Text    string `json:"-"` // set in Edited and Other
}

func (c *recordedCopy) place() Place {
	return Place{Path: c.path, Line: int(c.doc.parts[c.first].StartLine), EndLine: int(c.doc.parts[c.end-1].EndLine)}
}

func (c *recordedCopy) placeWithText() Place {
	p := c.place()
	p.Text = string(c.doc.parsed.Source[c.doc.parts[c.first].Start:c.doc.parts[c.end-1].End])
	return p
}

// divergences reports an edit once, though several entries hold the copy or one finding shows several of them.
func (docs *documents) divergences(entries []*entryState) []Divergence {
	leader := map[*entryState]*entryState{}
	find := func(e *entryState) *entryState {
		for leader[e] != e {
			e, leader[e] = leader[e], leader[leader[e]]
		}
		return e
	}
	byFinding := map[string]*entryState{}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entryState) bool { return !e.diverged })
	for _, e := range entries {
		leader[e] = e
		if e.shownBy != "" {
			byFinding[e.shownBy] = cmp.Or(byFinding[e.shownBy], e)
			leader[e] = find(byFinding[e.shownBy])
		}
		for _, c := range e.live {
			if !c.stray {
				continue
			}
			for _, other := range c.site().copies() {
				if other.stray && leader[other.owner] != nil {
					leader[find(e)] = find(other.owner)
				}
			}
		}
	}
	var all []Divergence
	index := map[*entryState]int{}
	for _, e := range entries {
		if _, seen := index[find(e)]; !seen {
			index[find(e)], all = len(all), append(all, Divergence{isRecord: docs.isRecord})
		}
		d := &all[index[find(e)]]
		d.FindingID, d.entries = cmp.Or(d.FindingID, e.shownBy), append(d.entries, e)
	}
	for n := range all {
		d := &all[n]
		d.describe(func(c *recordedCopy) bool { return c.stray })
		if d.FindingID == "" {
			d.FindingID = fmt.Sprintf("%012x", hash(fmt.Sprint(d.Changed, d.Unchanged, d.Edited.Text))>>16)
		}
	}
	return all
}

// describe fills in the places, and returns the copy that is Edited. The diff is best between copies that were identical.
func (d *Divergence) describe(edited func(*recordedCopy) bool) (shown *recordedCopy) {
	d.Changed, d.Unchanged = nil, nil
	best := 0
	for _, e := range d.entries {
		first := slices.IndexFunc(e.live, edited)
		for _, c := range e.live {
			if edited(c) {
				d.Changed = append(d.Changed, c.place())
			} else {
				d.Unchanged = append(d.Unchanged, c.place())
			}
			if first < 0 || c.version() == e.live[first].version() {
				continue
			}
			if score := 1 + 2*count(!edited(c)) + count(c.text == e.live[first].text); score > best {
				best, shown, d.Edited, d.Other = score, e.live[first], e.live[first].placeWithText(), c.placeWithText()
			}
		}
	}
	d.Changed = mergedPlaces(d.Changed)
	d.Unchanged = slices.DeleteFunc(mergedPlaces(d.Unchanged), func(p Place) bool {
		_, changed := slices.BinarySearchFunc(d.Changed, p, comparePlaces)
		return changed
	})
	return shown
}

// comparePlaces calls places equal if they overlap.
func comparePlaces(a, b Place) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), count(a.Line > b.EndLine)-count(b.Line > a.EndLine))
}

func mergedPlaces(places []Place) []Place {
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	merged := []Place{}
	for _, p := range places {
		if last := len(merged) - 1; last >= 0 && comparePlaces(merged[last], p) == 0 {
			merged[last].EndLine = max(merged[last].EndLine, p.EndLine)
		} else {
			merged = append(merged, p)
		}
	}
	return merged
}

// Since reports whether the copies still agreed in an earlier state of their
// files. If so, the changed copies become those that have changed since then.
func (d *Divergence) Since(earlier func(path string) *segment.Document) bool {
	docs := newDocuments(Tree{Doc: earlier, IsRecord: d.isRecord, InScope: func(string) bool { return true }})
	edited := map[*recordedCopy]*recordedCopy{} // what each was
	for _, e := range d.entries {
		renamed := map[string]string{}
		for _, c := range e.copies {
			if docs.at(c.path) != nil {
				renamed[c.record.Path] = c.path
			}
		}
		then := docs.state(e.entry, renamed)
		if then.diverged {
			return false
		}
		for n, c := range e.copies {
			if was := then.copies[n]; c.doc != nil && was.doc != nil && was.version() != c.version() {
				edited[c] = was
			}
		}
	}
	if len(edited) == 0 {
		return false
	}
	if shown := d.describe(func(c *recordedCopy) bool { return edited[c] != nil }); shown != nil {
		d.Other = edited[shown].placeWithText()
	}
	return true
}
