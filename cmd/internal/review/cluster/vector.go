package cluster

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// How much each sort of term counts, beside an ordinary word.
const (
	commonWeight = 0.3
	kindWeight   = 0.7

	// priorFindings is the number of unrelated findings that every input is
	// taken to hold besides its own. Without them, a word shared by both
	// findings of a two-finding input would look worthless.
	priorFindings = 20.0
)

// A vector is a unit-length list of weighted terms, in order of term.
type vector []entry

type entry struct {
	term   int32
	weight float64
}

func (v vector) cosine(other vector) (sum float64) {
	for i, j := 0, 0; i < len(v) && j < len(other); {
		switch {
		case v[i].term < other[j].term:
			i++
		case v[i].term > other[j].term:
			j++
		default:
			sum += v[i].weight * other[j].weight
			i, j = i+1, j+1
		}
	}
	return sum
}

// terms weighs what w says, before any account of how rare it is.
func (w wording) terms() map[string]float64 {
	terms := map[string]float64{}
	for part := range w.parts {
		terms[part] = 1
	}
	for word, count := range w.words {
		terms[word] = 1 + math.Log(float64(count))/2
	}
	for term := range terms {
		if commonWords[term] {
			terms[term] *= commonWeight
		}
	}
	for name, form := range w.names {
		if form&compound != 0 {
			terms["name "+name] = 1
		}
	}
	for i := range kinds {
		if w.kinds&(1<<i) != 0 {
			terms["kind "+strconv.Itoa(i)] = kindWeight
		}
	}
	return terms
}

// vectors weighs each bag of terms by how rare its terms are among all the bags.
func vectors(bags []map[string]float64) []vector {
	frequency := map[string]float64{}
	for _, bag := range bags {
		for term := range bag {
			frequency[term]++
		}
	}
	number := make(map[string]int32, len(frequency))
	for i, term := range slices.Sorted(maps.Keys(frequency)) {
		number[term] = int32(i)
	}
	out := make([]vector, len(bags))
	for i, bag := range bags {
		var squares float64
		for _, term := range slices.Sorted(maps.Keys(bag)) {
			weight := bag[term] * math.Log(1+(float64(len(bags))+priorFindings)/(frequency[term]+1))
			out[i] = append(out[i], entry{number[term], weight})
			squares += weight * weight
		}
		for j := range out[i] {
			out[i][j].weight /= math.Sqrt(squares)
		}
	}
	return out
}
