package classify

import (
	"math"

	"dedupe/segment"
)

const maxImportance = 3

// The classes of priority, least first.
const (
	similarText = iota
	identicalText
	driftedText
)

// importanceWeights leaves fixtures and changelogs behind everything else of their class.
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
	case q.identical():
		if a.files.mostlyCode(sitesA[0]) {
			weight /= 3
		}
		return priority{identicalText, weight * words * float32(len(sitesA)-1)}
	case q.comparison.drift:
		if q.floor == sourceSafety {
			weight *= 1.25
		}
		// The more two texts have in common, the surer it is that one was copied from the other.
		return priority{driftedText, weight * q.comparison.harm * float32(math.Log(1+float64(min(words, 200))))}
	case q.comparison.template || a.files.mostlyCode(sitesA[0]):
		weight /= 2
	}
	return priority{similarText, weight * q.other.score * float32(math.Log(1+float64(words)))}
}

// weight is that of the two most important files of a pair. One fixture and one real file weigh like fixtures.
func (fs files) weight(a, b []span) float32 {
	const sampledSites = 64
	var first, second float32
	for _, sites := range [][]span{a, b} {
		for _, site := range sites[:min(len(sites), sampledSites)] {
			w := importanceWeights[fs[site.file].importance]
			first, second = max(first, w), max(second, min(first, w))
		}
	}
	return float32(math.Sqrt(float64(first * second)))
}

func (fs files) mostlyCode(s span) bool {
	code := 0
	for part := s.first; part < s.end; part++ {
		if fs.kind(s.file, part) == segment.Code {
			code += fs.words(span{s.file, part, part + 1})
		}
	}
	return 4*code > 3*fs.words(s)
}
