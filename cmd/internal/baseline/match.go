package baseline

import (
	"cmp"
	"fmt"
	"slices"

	"dedupe/classify"
)

// A Result is a baseline's view of today's findings.
type Result struct {
	Known    map[string]string `json:"known"`    // finding id -> reason, which may be ""
	Diverged []Divergence      `json:"diverged"` // each fails both gates
	Stale    []Stale           `json:"stale"`
}

// A Divergence is a set of recorded copies that an edit did not reach alike.
// Unchanged is empty if every copy was edited, but differently.
type Divergence struct {
	FindingID string  `json:"finding_id"` // a finding that shows it and is not known, or ""
	Changed   []Place `json:"changed"`
	Unchanged []Place `json:"unchanged"`
}

// A Place is where a copy starts today.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// Stale describes an entry whose copies, or whose drift, are gone.
type Stale struct {
	Paths   []string `json:"paths"`
	Heading string   `json:"heading"`
	Reason  string   `json:"reason"`
}

// Match compares the entries with the documents, and says which findings they
// cover. Pass every finding, gated or not, in rank order.
func (f *File) Match(findings []classify.Finding, tree Tree) Result {
	result := Result{Known: map[string]string{}}
	if f.Len() == 0 {
		return result
	}
	docs := newDocuments(tree)
	entries := docs.states(f, findings)
	shownBy, stillDiffers := map[*entryState]string{}, map[*entryState]bool{}
	for _, finding := range findings {
		if !slices.ContainsFunc(finding.Sites, func(s classify.Site) bool { return docs.byPath[s.Path] != nil }) {
			continue // no entry is near it, so its documents need not be built
		}
		groups := docs.groupsOf(finding)
		covering := coverAll(groups)
		if covering != nil {
			result.Known[finding.ID] = firstReason(covering)
		}
		for _, g := range groups {
			if !g.mixed {
				continue
			}
			touched, reach := g.overlap(anyCopy)
			for _, e := range touched {
				stillDiffers[e] = stillDiffers[e] || reach[e] > 1
			}
			edited, _ := g.overlap(func(c *recordedCopy) bool { return c.changed })
			for _, e := range edited {
				if covering == nil && reach[e] > 1 {
					shownBy[e] = cmp.Or(shownBy[e], finding.ID)
				}
			}
		}
	}
	result.Diverged = divergences(entries, shownBy)
	for _, e := range entries {
		if !e.partial && !e.diverged && (len(e.found) < 2 || e.Drift && !stillDiffers[e]) {
			result.Stale = append(result.Stale, e.stale())
		}
	}
	return result
}

func anyCopy(*recordedCopy) bool { return true }

// coverAll returns the entries that cover the groups, or nil if one is not covered.
func coverAll(groups []group) []*entryState {
	var all []*entryState
	for _, g := range groups {
		entries := g.coveredBy()
		if entries == nil {
			return nil
		}
		all = append(all, entries...)
	}
	return all
}

func firstReason(entries []*entryState) string {
	for _, e := range entries {
		if e.Reason != "" {
			return e.Reason
		}
	}
	return ""
}

// divergences reports an edit once, though several entries hold the same copies.
func divergences(entries []*entryState, shownBy map[*entryState]string) []Divergence {
	var all []Divergence
	byEdit := map[string]int{}
	for _, e := range entries {
		if !e.diverged {
			continue
		}
		var d Divergence
		for _, c := range e.found {
			if place := (Place{c.path, int(c.doc.parts[c.first].StartLine)}); c.changed {
				d.Changed = append(d.Changed, place)
			} else {
				d.Unchanged = append(d.Unchanged, place)
			}
		}
		d.Changed = sortedPlaces(d.Changed)
		key := fmt.Sprint(d.Changed)
		n, seen := byEdit[key]
		if !seen {
			n, byEdit[key], all = len(all), len(all), append(all, Divergence{Changed: d.Changed})
		}
		all[n].FindingID, all[n].Unchanged = cmp.Or(all[n].FindingID, shownBy[e]), append(all[n].Unchanged, d.Unchanged...)
	}
	for n := range all {
		all[n].Unchanged = sortedPlaces(all[n].Unchanged)
	}
	return all
}

func sortedPlaces(places []Place) []Place {
	slices.SortFunc(places, func(a, b Place) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line) })
	return append([]Place{}, slices.Compact(places)...)
}

func (e *entryState) stale() Stale {
	var paths []string
	for _, c := range e.copies {
		paths = append(paths, c.record.Path)
	}
	slices.Sort(paths)
	return Stale{slices.Compact(paths), e.copies[0].record.Heading, e.Reason}
}
