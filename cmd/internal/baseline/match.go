package baseline

import (
	"cmp"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/gate"
)

// A Result is a baseline's view of today's findings.
type Result struct {
	Known    map[string]string // finding id -> reason, which may be ""
	Diverged []Divergence      // each fails both gates
	Stale    []Stale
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
	result, _ := f.match(findings, newDocuments(tree))
	return result
}

func (f *File) match(findings []classify.Finding, docs *documents) (Result, []*entryState) {
	result := Result{Known: map[string]string{}}
	if f == nil {
		return result, nil
	}
	entries := docs.states(f, findings)
	anyDiverged := slices.ContainsFunc(entries, func(e *entryState) bool { return e.diverged })
	byID, similar := docs.knownDifferences(f, findings), f.similarTexts()
	for _, finding := range findings {
		if d, ok := byID[finding.ID]; ok {
			result.Known[finding.ID] = d.Reason
			continue
		}
		near := slices.ContainsFunc(finding.Sites, func(s classify.Site) bool { return docs.byPath[s.Path] != nil })
		if !near && !gate.Gated(finding) {
			continue // its documents need not be built
		}
		if covering := coverAll(docs.groupsOf(finding)); covering != nil {
			result.Known[finding.ID] = firstReason(covering)
		} else if gate.Gated(finding) && docs.wholeGroup(finding).wasSimilar(similar) {
			result.Known[finding.ID] = ""
		} else if anyDiverged && !finding.OnlyMissed() {
			docs.wholeGroup(finding).shows(finding.ID)
		}
	}
	result.Diverged = docs.divergences(entries)
	for _, e := range entries {
		settled := len(e.found) < 2 || e.Drift && !differ(sitesOf(e.found))
		if !e.partial && !e.diverged && !e.Shared && settled {
			result.Stale = append(result.Stale, e.stale())
		}
	}
	return result, entries
}

// shows gives the id to the diverged entries whose difference the group holds.
func (g group) shows(id string) {
	if !g.mixed {
		return
	}
	_, reach := g.overlap(anyCopy)
	edited, _ := g.overlap(func(c *recordedCopy) bool { return c.stray })
	for _, e := range edited {
		if reach[e] > 1 {
			e.shownBy = cmp.Or(e.shownBy, id)
		}
	}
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

func (e *entryState) stale() Stale {
	var paths []string
	for _, c := range e.copies {
		paths = append(paths, c.record.Path)
	}
	slices.Sort(paths)
	return Stale{slices.Compact(paths), e.copies[0].record.Heading, e.Reason}
}
