package cluster

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

const (
	// How much each sort of term counts, beside an ordinary word.
	commonWeight = 0.45
	kindWeight   = 1.0
	memberWeight = 0.7

	// repeatWeight is what a word gains by being repeated.
	repeatWeight = 0.3
	// fade is how fast words lose weight along a text. A finding names the
	// defect first; reviewers differ most in the consequences and advice after it.
	fade = 0.05

	// priorFindings is the number of unrelated findings that every input is
	// taken to hold besides its own. Without them, a word shared by both
	// findings of a two-finding input would look worthless.
	priorFindings = 20.0
	// rare is the frequency below which a term is no more telling. Otherwise the
	// words that only one reviewer chose would outweigh those that several share.
	rare = 3.0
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
	for term, position := range w.position {
		weight := 1 / (1 + fade*float64(position))
		if count := w.words[term] + w.parts[term]; count > 1 {
			weight *= 1 + repeatWeight*math.Log(float64(count))
		}
		if commonWords[term] {
			weight *= commonWeight
		}
		terms[term] = weight
	}
	for _, member := range w.members {
		terms[member] = memberWeight
	}
	for i := range kinds {
		if w.kinds&(1<<i) != 0 {
			terms["kind "+strconv.Itoa(i)] = kindWeight
		}
	}
	return terms
}

// vectors weighs each bag of terms by how rare its terms are among the groups of bags.
func vectors(bags []map[string]float64, groups [][]int) []vector {
	frequency, lastGroup := map[string]float64{}, map[string]int{}
	for n, members := range groups {
		for _, i := range members {
			for term := range bags[i] {
				if lastGroup[term] != n+1 {
					frequency[term]++
					lastGroup[term] = n + 1
				}
			}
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
			weight := bag[term] * math.Log(1+(float64(len(groups))+priorFindings)/(max(frequency[term], rare)+1))
			out[i] = append(out[i], entry{number[term], weight})
			squares += weight * weight
		}
		for j := range out[i] {
			out[i][j].weight /= math.Sqrt(squares)
		}
	}
	return out
}
