// Package align finds the stretches that two sequences of terms share, and measures how alike they are.
package align

import (
	"math/bits"
	"slices"

	"dedupe/segment/prose"
)

const (
	SeedTerms     = 3 // in the shortest match
	ShingleTerms  = 4
	maxSeedProbes = 12
	chainLookback = 24
	maxChains     = 64
	// Text that only one side has is cheap to bridge, since that is what drift
	// looks like. Where both sides have text of their own, they have parted.
	oneSidedGapCost, twoSidedGapCost = 0.12, 0.8
)

// A Match is a run of terms that two texts share.
type Match struct{ A, B, Length int32 }

// An Aligner finds the stretches that two texts share. It keeps its buffers between calls.
type Aligner struct {
	indexed     []prose.Term // the text that heads and next describe
	heads, next []int32
	matches     []Match
	scores      []float32
	previous    []int32
	Bag
}

// Chains returns runs of matches that advance together through both texts,
// best first, each holding at least minTerms shared terms.
func (al *Aligner) Chains(a, b []prose.Term, minTerms int) [][]Match {
	var chains [][]Match
	for rest := al.Matches(a, b); len(chains) < maxChains && SharedTerms(rest) >= minTerms; {
		chain := al.bestChain(rest)
		if SharedTerms(chain) < minTerms {
			break
		}
		chains = append(chains, chain)
		first, last := chain[0], chain[len(chain)-1]
		rest = slices.DeleteFunc(rest, func(m Match) bool { return first.A <= m.A && m.A <= last.A })
	}
	return chains
}

// SharedTerms counts the terms in some matches.
func SharedTerms(matches []Match) int {
	total := 0
	for _, m := range matches {
		total += int(m.Length)
	}
	return total
}

// Matches covers a from left to right with the longest runs that b has too. The result lasts until the next call.
func (al *Aligner) Matches(a, b []prose.Term) []Match {
	al.matches = al.matches[:0]
	al.index(b)
	mask := uint32(len(al.heads) - 1)
	shift := 0 // of the latest match, which the next most likely continues
	for i := 0; i+SeedTerms <= len(a); {
		candidate := al.heads[seed(a[i:])&mask]
		if candidate == 0 {
			i++
			continue
		}
		expected := min(max(i+shift, 0), len(b))
		best, length := expected, commonPrefix(a[i:], b[expected:])
		for probes := 0; candidate > 0 && probes < maxSeedProbes; probes++ {
			j := int(candidate - 1)
			if n := commonPrefix(a[i:], b[j:]); n > length || n == length && abs(j-expected) < abs(best-expected) {
				best, length = j, n
			}
			candidate = al.next[j]
		}
		if length < SeedTerms {
			i++
			continue
		}
		al.matches = append(al.matches, Match{int32(i), int32(best), int32(length)})
		shift, i = best-i, i+length
	}
	return al.matches
}

// index chains the places of each seed of b. A body is aligned with several others in a row.
func (al *Aligner) index(b []prose.Term) {
	if len(b) > 0 && len(b) == len(al.indexed) && &b[0] == &al.indexed[0] {
		return
	}
	const slotsPerSeed = 8 // most look-ups miss, and an empty slot is the cheapest miss
	al.indexed, al.heads, al.next = b, zeroed(al.heads, 1<<bits.Len(uint(slotsPerSeed*len(b)))), zeroed(al.next, len(b))
	for j := len(b) - SeedTerms; j >= 0; j-- {
		slot := seed(b[j:]) & uint32(len(al.heads)-1)
		al.next[j], al.heads[slot] = al.heads[slot], int32(j+1)
	}
}

// seed hashes the first SeedTerms terms.
func seed(terms []prose.Term) uint32 {
	return uint32((uint64(terms[0])*0x9e3779b97f4a7c15 + uint64(terms[1])*0xc2b2ae3d27d4eb4f + uint64(terms[2])*0xff51afd7ed558ccd) >> 32)
}

// zeroed returns n zero values, in the buffer if they fit.
func zeroed[T any](buffer []T, n int) []T {
	if n > cap(buffer) {
		return make([]T, n)
	}
	clear(buffer[:n])
	return buffer[:n]
}

func commonPrefix(a, b []prose.Term) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func abs[N int | int32](n N) N { return max(n, -n) }

// bestChain is local alignment over matches: shared terms score, gaps cost.
func (al *Aligner) bestChain(matches []Match) []Match {
	al.scores, al.previous = al.scores[:0], al.previous[:0]
	best := 0
	for i, m := range matches {
		score, from := float32(0), -1
		for j := i - 1; j >= max(0, i-chainLookback); j-- {
			before := matches[j]
			if m.B <= before.B || m.B+m.Length <= before.B+before.Length {
				continue
			}
			gapA, gapB := m.A-before.A-before.Length, m.B-before.B-before.Length
			cost := twoSidedGapCost*float32(abs(min(gapA, gapB))) + oneSidedGapCost*float32(abs(gapA-gapB))
			if joined := al.scores[j] - cost; joined > score {
				score, from = joined, j
			}
		}
		al.scores, al.previous = append(al.scores, score+float32(m.Length)), append(al.previous, int32(from))
		if al.scores[i] > al.scores[best] {
			best = i
		}
	}
	var chain []Match
	for at := int32(best); at >= 0; at = al.previous[at] {
		chain = append(chain, matches[at])
	}
	slices.Reverse(chain)
	return chain
}

// A Bag counts how many terms, or pairs of neighbouring terms, two texts have in common, in any order.
type Bag struct{ slots []bagSlot }

type bagSlot struct {
	key   uint32
	count int32 // 0 in a free slot, otherwise one more than are left
}

// Overlap returns the shared terms (n = 1) or pairs of terms (n = 2) as a fraction of both texts and of the shorter.
func (g *Bag) Overlap(a, b []prose.Term, n int) (ofBoth, ofShorter float32) {
	countA, countB := len(a)-n+1, len(b)-n+1
	if countA <= 0 || countB <= 0 {
		return 0, 0
	}
	g.slots = zeroed(g.slots, 2<<bits.Len(uint(countA+countA/2)))
	// Mixing in the next term makes a pair's key; for single terms it is multiplied away.
	next, factor := n-1, uint32(n-1)*0x85ebca6b
	for i := range countA {
		key := a[i] + a[i+next]*factor
		slot := g.find(key)
		slot.key, slot.count = key, max(slot.count, 1)+1
	}
	shared := 0
	for i := range countB {
		if slot := g.find(b[i] + b[i+next]*factor); slot.count > 1 {
			slot.count--
			shared++
		}
	}
	return 2 * float32(shared) / float32(countA+countB), float32(shared) / float32(min(countA, countB))
}

func (g *Bag) find(key uint32) *bagSlot {
	for at := key * 0x9e3779b1 >> 8; ; at++ {
		if slot := &g.slots[at&uint32(len(g.slots)-1)]; slot.count == 0 || slot.key == key {
			return slot
		}
	}
}

// Resemblance returns how much of their wording two texts share, and whether
// that makes one a near copy of the other or a copy inside it.
func (g *Bag) Resemblance(a, b []prose.Term) (score float32, near bool) {
	const minShared, minContained, minSharedIfContained = 0.55, 0.85, 0.1
	ofBoth, ofShorter := g.Overlap(a, b, 2)
	return ofBoth, ofBoth >= minShared || ofShorter >= minContained && ofBoth >= minSharedIfContained
}

// Shingle hashes the first ShingleTerms terms.
func Shingle(terms []prose.Term) uint32 {
	return (seed(terms) + terms[3]) * 0x9e3779b1
}
