package cluster

import (
	"maps"
	"math"
	"slices"
)

// fade is how fast words lose weight along a text. A finding names the defect
// first; reviewers differ most in the consequences and advice after it.
const fade = 0.05

// A vector is a unit-length list of weighted terms, in order of term.
type vector []entry

type entry struct {
	term   term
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

// weigh gives each item its vector. A term counts for more the earlier it
// first comes, and the fewer findings use it.
func weigh(items []item) {
	firsts, frequency := make([]map[term]int, len(items)), map[term]float64{}
	for i, it := range items {
		firsts[i] = map[term]int{}
		for position, t := range it.terms {
			if _, seen := firsts[i][t]; !seen {
				firsts[i][t] = position
				frequency[t]++
			}
		}
	}
	for i, first := range firsts {
		var v vector
		var length float64
		for _, t := range slices.Sorted(maps.Keys(first)) {
			rarity := 1 + math.Log(float64(1+len(items))/(1+frequency[t]))
			weight := rarity / (1 + fade*float64(first[t]))
			v, length = append(v, entry{t, weight}), math.Hypot(length, weight)
		}
		for j := range v {
			v[j].weight /= length
		}
		items[i].vector = v
	}
}
