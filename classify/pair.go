package classify

import "slices"

// PairRules adds one question about some rules of two files: whether each of kept says what the one at
// its place in gone does or, if they seem to conflict, whether they do. Rules that a floor protects get
// a finding of their own. It discards the verdicts of an earlier [Analysis.Judge].
func (a *Analysis) PairRules(kept, gone []Place, conflicts bool) {
	free, protected := siblingShare{kind: SingleRules, conflicts: conflicts}, siblingShare{kind: SingleRules, conflicts: conflicts}
	var used claims
	for i := range kept {
		x, foundX := a.files.partsAt(kept[i])
		y, foundY := a.files.partsAt(gone[i])
		if !foundX || !foundY || !a.files.canDrift(x) || !a.files.canDrift(y) || !used.claim(x) || !used.claim(y) {
			continue
		}
		share := &free
		if a.isProtected(x) || a.isProtected(y) {
			share = &protected
		}
		share.original, share.copied = append(share.original, x), append(share.copied, y)
	}
	a.siblings = append(a.siblings, slices.DeleteFunc([]siblingShare{free, protected}, func(s siblingShare) bool { return s.copied == nil })...)
	a.questions = nil
}
