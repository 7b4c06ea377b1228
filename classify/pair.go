package classify

// Pair has the judge compare two places that are too short to be paired as copies,
// widened to whole parts. A is the anchor. Pair passes over places that are identical,
// ignored or in records, and discards the verdicts of an earlier [Analysis.Judge].
func (a *Analysis) Pair(first, second Place) {
	x, foundX := a.files.partsAt(first)
	y, foundY := a.files.partsAt(second)
	if !foundX || !foundY || !a.files.canDrift(x) || !a.files.canDrift(y) || x.overlaps(y) || a.files.hash(x) == a.files.hash(y) {
		return
	}
	anchor := int32(len(a.all))
	for _, s := range []partRange{x, y} {
		a.all = append(a.all, variant{hash: a.files.hash(s), sites: []partRange{s}})
	}
	a.join(anchor, anchor+1, triageScore)
	a.questions = nil
}
