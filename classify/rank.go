package classify

import (
	"math"

	"dedupe/segment"
)

// The importance of a file that agents read on demand, and of one that they always load.
const onDemand, maxImportance = 2, 3

// The classes of priority, least first.
const (
	similarText = iota
	identicalText
	driftedText
	evidencedDrift
	oddCommand
)

// importanceWeights leaves records behind everything else of their class.
var importanceWeights = [maxImportance + 1]float32{1e-6, 0.3, 1, 1.6}

// priorityOf ranks drift by the harm it can do, copies by the text they repeat,
// and other pairs by how alike they are; each by how surely agents read the files.
func (a *Analysis) priorityOf(q *question) priority {
	sitesA, sitesB := q.sides()
	words := float32(a.files.words(sitesA[0]))
	weight := a.files.weight(sitesA, sitesB)
	switch {
	case q.sibling != nil:
		for _, site := range sitesA[1:] {
			words += float32(a.files.words(site))
		}
		return priority{identicalText, weight * words}
	case q.oddCommand != "" && weight >= importanceWeights[onDemand]:
		return priority{oddCommand, weight * float32(len(sitesA))}
	case q.identical():
		if a.files.mostlyCode(sitesA[0]) {
			weight /= 3
		}
		return priority{identicalText, weight * words * float32(len(sitesA)-1)}
	case q.onlyMissed() && !weightiest(q.evidence).changes.Reworded:
		return priority{driftedText, 0} // the commit only tidied one copy
	case q.evidence != nil:
		// Texts that have gone their own ways elsewhere too are seldom brought back in step.
		alike, _ := a.bag.Overlap(a.files.terms(sitesA[0]), a.files.terms(sitesB[0]), 1)
		return priority{evidencedDrift, weight * weightiest(q.evidence).changes.Harm * alike * a.commonOrigin(sitesA, sitesB)}
	case q.comparison.Drift:
		return priority{driftedText, weight * q.comparison.Harm * a.commonOrigin(sitesA, sitesB)}
	case q.comparison.Template || a.files.mostlyCode(sitesA[0]):
		weight /= 2
	}
	return priority{similarText, weight * q.other.score * float32(math.Log(1+float64(words)))}
}

// commonOrigin weighs the signs, outside the two texts, that they are meant to be the same. All signs count alike.
func (a *Analysis) commonOrigin(sitesA, sitesB []partRange) float32 {
	siteA, siteB := sitesA[0], sitesB[0]
	relation := a.files.relation(siteA, siteB)
	odds := float32(math.Log(float64(min(a.files.words(siteA), a.files.words(siteB), 150))+1)) / 5
	const sign = 1.5
	for _, speaksFor := range []bool{relation.sameName, relation.sameHeading, relation.wholeBlocks, len(sitesA) > 1} {
		if speaksFor {
			odds *= sign
		}
	}
	for _, speaksAgainst := range []bool{relation.sameFile, relation.parallelNames && len(sitesA) == 1, a.rules.templated[filesOf(siteA, siteB)]} {
		if speaksAgainst {
			odds /= sign
		}
	}
	return odds
}

// weight is that of the two most important files of a pair. One fixture and one real file weigh like fixtures.
func (fs files) weight(a, b []partRange) float32 {
	const sampledSites = 64
	var first, second float32
	for _, sites := range [][]partRange{a, b} {
		for _, site := range sites[:min(len(sites), sampledSites)] {
			w := importanceWeights[fs[site.file].importance]
			first, second = max(first, w), max(second, min(first, w))
		}
	}
	return float32(math.Sqrt(float64(first * second)))
}

func (fs files) mostlyCode(s partRange) bool {
	code := 0
	for part := s.first; part < s.end; part++ {
		if fs.kind(s.file, part) == segment.Code {
			code += fs.words(partRange{s.file, part, part + 1})
		}
	}
	return 4*code > 3*fs.words(s)
}
