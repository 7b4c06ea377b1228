package classify

import (
	"cmp"
	"slices"

	"dedupe/classify/internal/align"
	"dedupe/segment/prose"
)

const (
	// One shingle in each window of this many is kept, so any shared run of
	// align.ShingleTerms+winnowWindow-1 terms leaves a fingerprint in both bodies.
	winnowWindow = 6
	// A body meets only the first few and the last few earlier holders of a
	// fingerprint. That keeps 5,000 near-copies at 5,000 units of work.
	firstHolders, lastHolders = 4, 3
	closestNeighbours         = 3
	// Two shared fingerprints are nearly always a stock phrase. A copy of
	// defaultMinWords leaves five on average, and a long part adds one of its own.
	usualSharedPrints, longPartTerms = 3, 16
)

// A pair is two variants, by number.
type pair struct{ a, b int32 }

// winnow calls emit with the fingerprints of a text.
func winnow(terms []prose.Term, emit func(print uint32)) {
	var window [winnowWindow]uint32
	count, least := len(terms)-align.ShingleTerms+1, -1
	for i := range count {
		window[i%winnowWindow] = align.Shingle(terms[i:])
		previous := least
		if least < 0 || least <= i-winnowWindow {
			least = max(0, i-winnowWindow+1)
			for j := least + 1; j <= i; j++ {
				if window[j%winnowWindow] <= window[least%winnowWindow] {
					least = j
				}
			}
		} else if window[i%winnowWindow] <= window[least%winnowWindow] {
			least = i
		}
		if least != previous {
			emit(window[least%winnowWindow])
		}
	}
}

// sharedWording returns the pairs of bodies that are worth aligning.
func sharedWording(vs *variants, minWords int) []pair {
	minPrints := max(1, min(usualSharedPrints, usualSharedPrints*minWords/defaultMinWords))
	size := 0
	for body := range int32(vs.bodies) {
		size += len(vs.terms(body))*2/winnowWindow + 1
	}
	index := make([]uint64, 0, size)
	for body := range int32(vs.bodies) {
		winnow(vs.terms(body), func(print uint32) { index = append(index, uint64(print)<<32|uint64(body)) })
		s := vs.text(body)
		for parts, at := vs.files[s.file].parts, s.first; at < s.end; at++ {
			if parts[at+1].firstTerm-parts[at].firstTerm >= longPartTerms {
				index = append(index, parts[at].hash<<32|uint64(body))
			}
		}
	}

	// holders lists, fingerprint after fingerprint, the bodies that share it.
	var (
		holders []int32
		shares  = make([][]share, vs.bodies)
	)
	eachKey(sortByHighHalf(index), func(run []uint64) {
		if run = slices.Compact(run); len(run) < 2 {
			return
		}
		first := int32(len(holders))
		for i, entry := range run {
			if body := int32(entry); i > 0 {
				shares[body] = append(shares[body], share{first, int32(len(holders))})
			}
			holders = append(holders, int32(entry))
		}
	})

	found := make([][]pair, vs.bodies)
	inParallel(vs.bodies, func(picker *neighbourPicker, body int) {
		if len(shares[body]) >= minPrints {
			found[body] = picker.pick(int32(body), shares[body], holders, minPrints)
		}
	})
	return slices.Concat(found...)
}

// A share is the earlier holders of one of a body's fingerprints: holders[first:end].
type share struct{ first, end int32 }

type neighbourPicker struct {
	meetings []meeting
	slots    []int32 // by body: one more than its index in meetings, or 0
	covered  []bool
}

// A meeting is a neighbour, and the indexes of the shares that it is among.
type meeting struct {
	neighbour int32
	shares    []int32
}

// meet returns the neighbours among some shares, those met most often first.
func (p *neighbourPicker) meet(body int32, shares []share, holders []int32) []meeting {
	p.slots = append(p.slots, make([]int32, max(0, int(body)-len(p.slots)))...)
	count := 0
	for i, s := range shares {
		for at := s.first; at < s.end; at++ {
			if at == s.first+firstHolders {
				at = max(at, s.end-lastHolders)
			}
			slot := &p.slots[holders[at]]
			if *slot == 0 {
				if count++; count > len(p.meetings) {
					p.meetings = append(p.meetings, meeting{})
				}
				*slot, p.meetings[count-1] = int32(count), meeting{holders[at], p.meetings[count-1].shares[:0]}
			}
			p.meetings[*slot-1].shares = append(p.meetings[*slot-1].shares, int32(i))
		}
	}
	met := p.meetings[:count]
	for _, m := range met {
		p.slots[m.neighbour] = 0
	}
	slices.SortFunc(met, func(a, b meeting) int { return cmp.Or(len(b.shares)-len(a.shares), int(a.neighbour-b.neighbour)) })
	return met
}

// pick chooses a body's closest earlier neighbours, and any further one that
// shares a stretch of the body that those do not.
func (p *neighbourPicker) pick(body int32, shares []share, holders []int32, minPrints int) []pair {
	var pairs []pair
	p.covered = append(p.covered[:0], make([]bool, len(shares))...)
	for rank, m := range p.meet(body, shares, holders) {
		fresh := 0
		for _, share := range m.shares {
			if !p.covered[share] {
				fresh++
			}
		}
		if len(m.shares) < minPrints || rank >= closestNeighbours && fresh < minPrints {
			continue
		}
		for _, share := range m.shares {
			p.covered[share] = true
		}
		pairs = append(pairs, pair{m.neighbour, body})
	}
	return pairs
}
