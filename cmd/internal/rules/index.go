package rules

import (
	"math"
	"path"
	"slices"
)

// maxPostings bounds the rules that one term nominates, which keeps the search linear.
const maxPostings = 256

// weigh gives each rule a TF-IDF vector of length one.
func weigh(files []*file) {
	holders, total := map[term]int{}, 0
	for _, f := range files {
		total += len(f.rules)
		for _, r := range f.rules {
			for _, t := range r.terms {
				holders[t]++
			}
		}
	}
	for _, f := range files {
		for _, r := range f.rules {
			squares := 0.0
			for _, t := range r.terms {
				weight := math.Sqrt(1 + math.Log(float64(1+total)/float64(1+holders[t])))
				r.weights, squares = append(r.weights, weight), squares+weight*weight
			}
			for i := range r.weights {
				r.weights[i] /= math.Sqrt(squares)
			}
		}
	}
}

// likeness blends two measures on the TF-IDF vectors: their cosine, and how much of
// one rule the other covers, since a rule is often repeated as part of a longer one.
func likeness(a, b *Rule) float64 {
	var cosine, ofA, ofB float64
	if slices.Equal(a.terms, b.terms) {
		return 1
	}
	for i, j := 0, 0; i < len(a.terms) && j < len(b.terms); {
		switch {
		case a.terms[i] < b.terms[j]:
			i++
		case a.terms[i] > b.terms[j]:
			j++
		default:
			cosine, ofA, ofB = cosine+a.weights[i]*b.weights[j], ofA+a.weights[i]*a.weights[i], ofB+b.weights[j]*b.weights[j]
			i, j = i+1, j+1
		}
	}
	return (3*cosine + max(ofA, ofB)) / 4
}

// similarPairs compares each rule with the earlier ones of its own folder and of the folders above.
// Files must come after those of their ancestors.
func similarPairs(files []*file, together func(a, b *file) bool) (pairs []*pair) {
	// So many partners are enough to put a rule in its group.
	const maxPartners = 8
	weigh(files)
	postings := map[string]map[term][]*Rule{}
	for _, f := range files {
		if postings[f.folder] == nil {
			postings[f.folder] = map[term][]*Rule{}
		}
		for _, r := range f.rules {
			var near []*pair
			for dir, above := f.folder, true; above; dir, above = path.Dir(dir), dir != "." {
				near = appendNear(near, r, postings[dir], together)
			}
			slices.SortStableFunc(near, closestFirst)
			for _, p := range near[:min(len(near), maxPartners)] {
				if p.judge(); p.kind != "" {
					pairs = append(pairs, p)
				}
			}
			for _, t := range r.terms {
				if list := postings[f.folder][t]; len(list) < maxPostings {
					postings[f.folder][t] = append(list, r)
				}
			}
		}
	}
	return pairs
}

func appendNear(near []*pair, r *Rule, postings map[term][]*Rule, together func(a, b *file) bool) []*pair {
	for _, t := range r.terms {
		for _, other := range postings[t] {
			if other.lastMet == r || other.whole == r.whole {
				continue
			}
			other.lastMet = r
			if c := likeness(other, r); c >= worthALook && together(other.file, r.file) {
				near = append(near, &pair{a: other, b: r, likeness: c})
			}
		}
	}
	return near
}
