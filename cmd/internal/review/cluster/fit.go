package cluster

import (
	"slices"

	"dedupe/cmd/internal/review/finding"
)

const (
	// plain is the fit from which two findings say the same, however few words they take.
	plain = 0.7
	// verbatim is the likeness of two findings that use the same words.
	verbatim = 0.97
	// The overlap from which two stated facts, and two remedies, count as the same.
	sameFact, sameRemedy = 0.7, 0.4
)

// An item is a finding, prepared for comparison.
type item struct {
	*finding.Finding
	wording
	vector   vector
	kinds    kindSet
	function int       // the line where the enclosing function starts, or 0
	facts    [4][]term // resource, invariant, trigger and root cause
	remedy   []term
}

func newItem(f *finding.Finding, options Options) item {
	text := f.Claim() + "\n" + f.Facts.RootCause
	it := item{Finding: f, wording: read(text), kinds: kindsIn(text)}
	if options.ByFacts {
		for i, fact := range []string{f.Facts.Resource, f.Facts.Invariant, f.Facts.Trigger, f.Facts.RootCause} {
			it.facts[i] = read(fact).terms
		}
		it.remedy = read(f.Fix).terms
	}
	if options.Function != nil {
		it.function = options.Function(f.Location)
	}
	return it
}

// fit says how strongly a and b look like one defect, up to 1. At 0 they never
// share a group. The wording gives the figure, and the locations can overrule it.
func (c *clusterer) fit(a, b *item) float64 {
	if c.ByFacts {
		switch agreeing, conflict := compareFacts(a, b); {
		case conflict, a.TestGap != b.TestGap:
			return 0
		case agreeing == len(a.facts):
			return 1
		}
	}
	likeness := a.vector.cosine(b.vector)
	switch {
	case repeatedCheck(a, b), likeness < plain && listedApart(a, b):
		return 0
	case a.Path == "" || b.Path == "", a.Path == b.Path && (a.Line == 0 || b.Line == 0):
		return likeness
	case a.Near(b.Location), a.function > 0 && a.function == b.function && a.Path == b.Path && a.Rule+b.Rule == "":
		return fitInOnePlace(a, b, likeness)
	case a.Rule+b.Rule == "" && a.symbol != "" && a.symbol == b.symbol && likeness < verbatim:
		return likeness // one root cause, seen from two places
	}
	return 0 // one mistake made twice; and a linter speaks only of the line that it names
}

func fitInOnePlace(a, b *item, likeness float64) float64 {
	switch {
	case namesOtherCode(a, b), !a.Overlaps(b.Location) && swapsOneWord(a.terms, b.terms):
		return 0
	case a.kinds&b.kinds != 0 && a.Near(b.Location) && likeness > 0:
		return max(likeness, plain)
	case a.kinds != 0 && b.kinds != 0 && a.kinds&b.kinds == 0:
		return 0
	}
	return likeness
}

// sayTheSame reports whether two findings share more than their subject, which
// is all that one phrase such as "the retry loop" or an identifier amounts to.
func (c *clusterer) sayTheSame(a, b *item) bool {
	return c.fit(a, b) >= plain || sharedPhrases(a.prose, b.prose) > 1 || overlap(a.terms, b.terms) == 1
}

// repeatedCheck reports two hits of one linter rule, which are two defects
// unless they are the very same hit.
func repeatedCheck(a, b *item) bool {
	return a.Rule != "" && a.Rule == b.Rule && a.Reviewer == b.Reviewer && (a.Location != b.Location || a.Text != b.Text)
}

// listedApart reports whether one reviewer gave two findings different titles, and so took them for two.
func listedApart(a, b *item) bool {
	return a.Reviewer == b.Reviewer && a.Lens == b.Lens && a.Title != "" && b.Title != "" && a.Title != b.Title
}

// namesOtherCode reports whether both findings have identifiers, and none in common.
func namesOtherCode(a, b *item) bool {
	return len(a.names) > 0 && len(b.names) > 0 && !slices.ContainsFunc(a.names, func(name string) bool { return slices.Contains(b.names, name) })
}

func swapsOneWord(a, b []term) bool {
	differences := 0
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			differences++
		}
	}
	return len(a) == len(b) && differences == 1
}

// compareFacts counts the facts on which a and b agree, and reports whether
// any fact is stated by both and differs. So may the remedy, unless only one is a test's.
func compareFacts(a, b *item) (agreeing int, conflict bool) {
	for i, fact := range a.facts {
		switch {
		case overlap(fact, b.facts[i]) >= sameFact:
			agreeing++
		case len(fact) > 0 && len(b.facts[i]) > 0:
			return 0, true
		}
	}
	return agreeing, a.TestGap == b.TestGap && len(a.remedy) > 0 && len(b.remedy) > 0 && overlap(a.remedy, b.remedy) < sameRemedy
}
