package classify

import (
	"cmp"
	"math"
	"slices"

	"dedupe/segment/prose"
)

const (
	// A body is looked up by its rarest terms, each among a bounded number of holders.
	queryTerms     = 12
	maxTermHolders = 64
	minRareShare   = 0.2
	shortlistSize  = 3
	// minCosine is how alike two vocabularies must be to be worth a question.
	// A shared bucket lowers the bar.
	minCosine   = 0.48
	bucketBonus = 0.05
	// In a small corpus every term looks common; pretend that it has more bodies.
	paddingBodies = 50
)

// A termIndex holds each body's vocabulary, weighted by rarity.
type termIndex struct {
	terms   []int32 // each body's distinct terms, body after body
	starts  []int32
	weight  []float32 // by term: its squared inverse document frequency
	norm    []float32 // by body
	holders []int32   // each term's bodies, term after term
	firstOf []int32   // by term: where its holders start
}

func (x *termIndex) of(body int32) []int32 { return x.terms[x.starts[body]:x.starts[body+1]] }

func (x *termIndex) holdersOf(t int32) []int32 { return x.holders[x.firstOf[t]:x.firstOf[t+1]] }

func indexTerms(vs *variants) *termIndex {
	size := 0
	for body := range int32(vs.bodies) {
		size += len(vs.terms(body))
	}
	x := &termIndex{terms: make([]int32, 0, size*3/4), starts: make([]int32, 1, vs.bodies+1), norm: make([]float32, vs.bodies)}
	var (
		numbers        vocabulary
		counts, seenIn []int32
	)
	for body := range int32(vs.bodies) {
		for _, hash := range vs.terms(body) {
			t := numbers.number(hash)
			if int(t) == len(counts) {
				counts, seenIn = append(counts, 0), append(seenIn, -1)
			}
			if seenIn[t] != body {
				counts[t], seenIn[t] = counts[t]+1, body
				x.terms = append(x.terms, t)
			}
		}
		x.starts = append(x.starts, int32(len(x.terms)))
	}

	x.weight, x.firstOf = make([]float32, len(counts)), make([]int32, len(counts)+1)
	for t, count := range counts {
		idf := math.Log(float64(vs.bodies+paddingBodies) / float64(max(count, 2)))
		x.weight[t] = float32(idf * idf)
		x.firstOf[t+1] = x.firstOf[t]
		if count > 1 && count <= maxTermHolders {
			x.firstOf[t+1] += count
		}
	}
	x.holders = make([]int32, x.firstOf[len(counts)])
	filled := slices.Clone(x.firstOf)
	for body := range int32(vs.bodies) {
		var total float32
		for _, t := range x.of(body) {
			total += x.weight[t]
			if filled[t] < x.firstOf[t+1] {
				x.holders[filled[t]] = body
				filled[t]++
			}
		}
		x.norm[body] = float32(math.Sqrt(float64(total)))
	}
	return x
}

// vocabulary numbers terms from 0. It is an open-addressed table because a map
// costs several times as much here, at one look-up for every word read.
type vocabulary struct {
	slots []uint64 // hash<<32 | number+1
	size  int32
}

func (v *vocabulary) number(hash prose.Term) int32 {
	if int(v.size)*2 >= len(v.slots) {
		old := v.slots
		v.slots = make([]uint64, max(1<<10, 2*len(old)))
		for _, slot := range old {
			if slot != 0 {
				*v.find(prose.Term(slot >> 32)) = slot
			}
		}
	}
	slot := v.find(hash)
	if *slot == 0 {
		v.size++
		*slot = uint64(hash)<<32 | uint64(v.size)
	}
	return int32(*slot) - 1
}

func (v *vocabulary) find(hash prose.Term) *uint64 {
	for at := mix(uint64(hash)); ; at++ {
		if slot := &v.slots[at&uint64(len(v.slots)-1)]; *slot == 0 || prose.Term(*slot>>32) == hash {
			return slot
		}
	}
}

// A link says that two variants resemble each other, and how closely, from 0 to 1.
type link struct {
	pair
	score float32
}

func closestFirst(x, y link) int {
	return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
}

// keepClosest inserts a link into a list of at most limit, closest first.
func keepClosest(list []link, l link, limit int) []link {
	if len(list) == limit && closestFirst(l, list[limit-1]) >= 0 {
		return list
	}
	at, _ := slices.BinarySearchFunc(list, l, closestFirst)
	list = slices.Insert(list, at, l)
	return list[:min(len(list), limit)]
}

// sharedTerms links each body to the one whose vocabulary is closest, if it is close enough.
func sharedTerms(vs *variants) []link {
	index := indexTerms(vs)
	found := make([]link, vs.bodies)
	inParallel(vs.bodies, func(s *termSearch, body int) {
		best := &found[body]
		for _, l := range s.neighbours(index, int32(body)) {
			if key := vs.files.block(vs.text(l.a)).BucketKey; key != "" && key == vs.files.block(vs.text(l.b)).BucketKey {
				l.score += bucketBonus
			}
			if l.score > best.score {
				*best = l
			}
		}
	})
	return slices.DeleteFunc(found, func(l link) bool { return l.score < minCosine })
}

type termSearch struct {
	partial   []float32 // by body
	inBody    []float32 // by term: its weight, or 0 if the body lacks it
	touched   []int32
	rare      []uint64
	shortlist []link
}

// neighbours returns the bodies that share most of this one's rarest terms,
// each with the cosine of the two whole vocabularies.
func (s *termSearch) neighbours(x *termIndex, body int32) []link {
	if s.partial == nil {
		s.partial, s.inBody = make([]float32, len(x.norm)), make([]float32, len(x.weight))
	}
	s.rare, s.touched, s.shortlist = s.rare[:0], s.touched[:0], s.shortlist[:0]
	for _, t := range x.of(body) {
		s.inBody[t] = x.weight[t]
		if count := len(x.holdersOf(t)); count > 0 {
			s.rare = append(s.rare, uint64(count)<<32|uint64(t))
		}
	}
	if len(s.rare) > queryTerms {
		slices.Sort(s.rare)
		s.rare = s.rare[:queryTerms]
	}
	for _, entry := range s.rare {
		for _, other := range x.holdersOf(int32(entry)) {
			if s.partial[other] == 0 {
				s.touched = append(s.touched, other)
			}
			s.partial[other] += x.weight[int32(entry)]
		}
	}
	// A close match shares a fair part of even these few terms.
	least := minRareShare * s.partial[body]
	for _, other := range s.touched {
		if s.partial[other] >= least && other != body {
			s.shortlist = keepClosest(s.shortlist, link{pair{body, other}, s.partial[other] / x.norm[other]}, shortlistSize)
		}
		s.partial[other] = 0
	}
	for i, l := range s.shortlist {
		var shared float32
		for _, t := range x.of(l.b) {
			shared += s.inBody[t]
		}
		s.shortlist[i].score = shared / (x.norm[body] * x.norm[l.b])
	}
	for _, t := range x.of(body) {
		s.inBody[t] = 0
	}
	return s.shortlist
}
