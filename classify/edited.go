package classify

import (
	"slices"

	"dedupe/classify/internal/align"
	"dedupe/classify/internal/drift"
	"dedupe/segment/prose"
)

// The word diff is the costliest step for a pair, and most near copies have
// plainly been rewritten. These tests on their terms spare it.
const (
	// Below this share of common wording two texts are not worth a diff.
	// The bar rises with length, since drift is a few edits however long the text.
	minDriftResemblance, minLongResemblance, spareTermPairs = 0.68, 0.9, 40
	// Shared wording that breaks off more often than this has been rewritten, not edited.
	maxBreaks, termsPerBreak = 7, 80
	// More swaps of plain words than this, and one for every termsPerBreak, are more than the rules allow.
	maxPlainSwaps = 2
)

// closeMatches returns the runs that two texts share, or nil if the texts are
// too far apart. Changed numbers do not count against them, however many there are.
func (s *rulesScratch) closeMatches(a, b []prose.Term, score float32) []align.Match {
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	closeEnough := func(score float32, numbers int) bool {
		// The score turned into a share of the shorter text's pairs of terms. Each changed word costs two.
		kept := (score*float32(shorter+longer)/2 + float32(2*numbers)) / float32(shorter)
		return kept >= max(minDriftResemblance, minLongResemblance-spareTermPairs/float32(shorter))
	}
	numbers := min(countNumbers(a), countNumbers(b))
	if 3*shorter < longer || !closeEnough(score, numbers) {
		return nil
	}
	if numbers > 0 {
		a, b = withNumbersAlike(a), withNumbersAlike(b)
		if score, _ = s.Resemblance(a, b); !closeEnough(score, 0) {
			return nil
		}
	}
	if matches := s.Matches(a, b); len(matches) <= maxBreaks+shorter/termsPerBreak {
		return matches
	}
	return nil
}

func countNumbers(terms []prose.Term) (count int) {
	for _, t := range terms {
		if prose.IsNumber(t) {
			count++
		}
	}
	return count
}
func withNumbersAlike(terms []prose.Term) []prose.Term {
	terms = slices.Clone(terms)
	for i, t := range terms {
		if prose.IsNumber(t) {
			terms[i] = 0
		}
	}
	return terms
}

// isReworded reports whether two texts swap more distinct plain words than
// drift allows, even if every literal in the source of the first is among them.
func isReworded(a, b []prose.Term, matches []align.Match, source []byte) bool {
	var swaps []prose.Term
	for i := 1; i < len(matches); i++ {
		before, next := matches[i-1], matches[i]
		if next.A <= before.A+before.Length || next.B <= before.B+before.Length {
			continue
		}
		gapA, gapB := a[before.A+before.Length:next.A], b[before.B+before.Length:next.B]
		if !slices.ContainsFunc(gapA, drift.MayBeDetail) && !slices.ContainsFunc(gapB, drift.MayBeDetail) && !slices.Contains(swaps, gapA[0]) {
			swaps = append(swaps, gapA[0])
		}
	}
	allowed := maxPlainSwaps + min(len(a), len(b))/termsPerBreak
	return len(swaps) > allowed && len(swaps) > allowed+drift.MaxLiterals(source)
}
