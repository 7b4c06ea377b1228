package classify

import (
	"cmp"
	"maps"
	"slices"

	"dedupe/classify/internal/drift"
)

// A question is one pair awaiting a verdict: the anchor's sites against one
// other variant's, or against each other.
type question struct {
	anchor partRange // holds the text of side A
	a      []partRange
	other  member // without sites when the anchor's own copies are the pair
	// sibling replaces the fields above for all that two files have in common.
	sibling *siblingShare

	floor        Source // the floor that settled it, if one did
	paragraph    bool   // see variant.paragraph
	atEdges      bool   // one text, with different edges
	oversized    bool
	oddCommand   string // see findOddCommand
	comparison   drift.Comparison
	priority     priority
	evidence     []*placedEvidence
	fromEvidence bool    // no search paired these texts
	background   *string // nil until a model is to be asked
	answer       *ruling // a model's
}

func (q *question) identical() bool { return q.other.sites == nil }

// drifts reports whether the pair has drifted, unless a model says otherwise.
func (q *question) drifts() bool { return q.comparison.Drift || q.evidence != nil }

// onlyMissed reports whether commits are all the evidence of drift.
func (q *question) onlyMissed() bool {
	return q.evidence != nil && !q.comparison.Drift && q.evidence[0].Kind == EvidenceCommit // commits are attached last
}

// sides returns the sites of text A and of text B.
func (q *question) sides() (a, b []partRange) {
	if q.sibling != nil {
		return q.sibling.original, q.sibling.copied
	}
	return q.a, q.other.sites
}

// allQuestions returns every pair, floored or not, best first.
func (a *Analysis) allQuestions() []*question {
	if a.questions != nil {
		return a.questions
	}
	a.examineSites()
	var questions []*question
	imported := map[int32][]partRange{}
	for i := range a.siblings {
		share := &a.siblings[i]
		q := &question{sibling: share, anchor: share.copied[0]}
		if slices.ContainsFunc(slices.Concat(share.original, share.copied), a.isProtected) {
			q.floor = SourceSafety
		}
		if questions = append(questions, q); share.kind == RootFiles {
			imported[share.copied[0].file] = share.copied
		}
	}
	for id := range int32(len(a.all)) {
		if a.asksAboutItself(id) {
			sites := slices.DeleteFunc(slices.Clone(a.all[id].sites), func(s partRange) bool {
				return slices.ContainsFunc(imported[s.file], s.overlaps)
			})
			// Copies that are most of their text keep a finding of their own, which can be edited.
			outnumbered := a.edgeSites(id) >= len(sites)
			for _, q := range a.floorCopies(id, sites) {
				q.paragraph, q.atEdges = a.all[id].paragraph, outnumbered && q.floor == ""
				questions = append(questions, q)
			}
		}
	}
	for _, anchor := range slices.Sorted(maps.Keys(a.families)) {
		anchorSites := a.splitByFloor(a.all[anchor].sites)
		others := 0
		for _, m := range a.families[anchor].members {
			others += len(m.sites)
		}
		for _, m := range a.families[anchor].members {
			for _, q := range a.floorPair(a.text(anchor), anchorSites, m) {
				q.comparison, q.atEdges = a.rules.compare(anchor, m.variant, m.score), a.differsAtEdges(anchor, m)
				mixed := len(anchorSites.protected) > 1 && len(anchorSites.free) > 0
				if q.atEdges && mixed && q.floor == SourceSafety && !slices.ContainsFunc(m.sites, a.isProtected) {
					continue // the protected copies have their own finding
				}
				// No model ever sees a floored pair, so the rules take fewer chances with it.
				q.comparison.Drift = q.comparison.Drift || q.floor != "" && q.comparison.NearlyIdentical && q.comparison.Reworded
				q.oddCommand = a.findOddCommand(q, others)
				q.comparison.Drift = q.comparison.Drift || q.oddCommand != ""
				questions = append(questions, q)
			}
		}
	}
	questions = a.files.withoutShownParagraphs(a.withEvidence(questions))
	for _, q := range questions {
		sitesA, sitesB := q.sides()
		if q.identical() {
			q.oversized = slices.ContainsFunc(sitesA, a.files.oversized)
		}
		q.oversized = q.oversized || slices.ContainsFunc(sitesB, a.files.oversized)
		q.priority = a.priorityOf(q)
	}
	slices.SortStableFunc(questions, func(x, y *question) int { return y.priority.compare(x.priority) })
	a.questions = questions
	return questions
}

// examineSites works out, on all cores, what will be asked of each site in a
// family. The files remember the answers.
func (a *Analysis) examineSites() {
	byFile := make([][]partRange, len(a.files))
	for id := range int32(len(a.all)) {
		if a.asksAboutItself(id) || a.families[id] != nil || a.membership[id] != nil {
			for _, s := range a.all[id].sites {
				byFile[s.file] = append(byFile[s.file], s)
			}
		}
	}
	inParallel(len(byFile), func(_ *struct{}, file int) {
		for _, s := range byFile[file] {
			a.isProtected(s)
			a.files.blockID(s)
		}
	})
}

// openQuestions returns the pairs that a model may be asked about, best first.
func (a *Analysis) openQuestions() []*question {
	return slices.DeleteFunc(slices.Clone(a.allQuestions()), func(q *question) bool { return q.floor != "" || q.oversized })
}

func (a *Analysis) isProtected(s partRange) bool { return a.files.protected(s, a.markers) }

// floorSites are a variant's sites, sorted by what each floor makes of them.
type floorSites struct {
	all, protected, free []partRange
	oversized            bool
	inSlot               map[string]int // how many free sites each template slot has
}

func (a *Analysis) splitByFloor(sites []partRange) floorSites {
	split := floorSites{all: sites, oversized: slices.ContainsFunc(sites, a.files.oversized), inSlot: map[string]int{}}
	split.protected, split.free = partition(sites, a.isProtected)
	for _, s := range split.free {
		if slot := a.slotOf(s); slot != "" {
			split.inSlot[slot]++
		}
	}
	return split
}

// slotOf returns the template slot that a site fills, if any. A whole file fills none.
func (a *Analysis) slotOf(s partRange) string {
	first, last := a.files.blockRange(s)
	if first < last && s == a.files.whole(s.file) {
		return ""
	}
	for _, block := range a.files[s.file].doc.Blocks[first : last+1] {
		if a.slots.has(block.BucketKey) {
			return block.BucketKey
		}
	}
	return ""
}

// floorCopies applies the floors to identical sites. Those that a floor keeps
// leave the question; a site left alone is paired with one of the others.
func (a *Analysis) floorCopies(id int32, sites []partRange) []*question {
	var questions []*question
	ask := func(floor Source, group, others []partRange) {
		if len(group) == 1 && len(others) > 0 {
			group = slices.SortedFunc(slices.Values([]partRange{group[0], others[0]}), compareRanges)
		}
		if len(group) > 1 {
			questions = append(questions, &question{anchor: a.text(id), a: group, floor: floor})
		}
	}
	split := a.splitByFloor(sites)
	if len(split.free) == 1 {
		ask(SourceSafety, sites, nil)
		return questions
	}
	ask(SourceSafety, split.protected, split.free)
	slotted, rest := partition(split.free, func(s partRange) bool { return split.inSlot[a.slotOf(s)] > 1 })
	ask(SourceTemplate, slotted, nil)
	ask("", rest, slotted)
	return questions
}

// floorPair applies the floors, site by site, to the anchor and one other variant.
func (a *Analysis) floorPair(anchor partRange, sitesA floorSites, m member) []*question {
	var questions []*question
	ask := func(floor Source, a, b []partRange) {
		if len(a) > 0 && len(b) > 0 {
			questions = append(questions, &question{anchor: anchor, a: a, other: member{m.variant, b, m.score}, floor: floor, oversized: sitesA.oversized})
		}
	}
	sitesB := a.splitByFloor(m.sites)
	switch {
	case len(sitesB.protected) == 0:
		ask(SourceSafety, sitesA.protected, sitesB.all)
	case len(sitesA.protected) == 0:
		ask(SourceSafety, sitesA.all, sitesB.protected)
	default:
		ask(SourceSafety, sitesA.all, sitesB.all)
	}
	slottedB, restB := partition(sitesB.free, func(s partRange) bool { return sitesA.inSlot[a.slotOf(s)] > 0 })
	if len(slottedB) > 0 {
		ask(SourceTemplate, sitesA.free, slottedB)
	}
	ask("", sitesA.free, restB)
	return questions
}

// partition does not copy when all the sites fall on one side.
func partition[T any](sites []T, test func(T) bool) (pass, fail []T) {
	if !slices.ContainsFunc(sites, test) {
		return nil, sites
	}
	for _, s := range sites {
		if test(s) {
			pass = append(pass, s)
		} else {
			fail = append(fail, s)
		}
	}
	return pass, fail
}

// oversized reports whether a site is too long for a model, or lies in a block that is.
func (fs files) oversized(s partRange) bool {
	const maxSiteLines = 800
	doc := fs[s.file].doc
	return fs.block(s).Oversized || doc.Parts[s.end-1].EndLine-doc.Parts[s.first].StartLine >= maxSiteLines
}

// A priority orders questions, and the findings made of them.
type priority struct {
	class int // see priorityOf
	value float32
}

func (p priority) compare(q priority) int {
	return cmp.Or(cmp.Compare(p.class, q.class), cmp.Compare(p.value, q.value))
}
