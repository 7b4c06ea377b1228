package baseline

import (
	"fmt"
	"slices"
)

const (
	seedTokens = 3 // the shortest run that shows two texts to be shared
	slotWords  = 6 // the most words of its own that a copy can have in one place
	// A text with many copies and many variants would fill the square of their number.
	// Past this many groups, this many copies stand for the rest, which their own entry watches.
	maxRepeats = 4
)

// A run is a range of tokens.
type run struct{ first, end int }

// A match is a run of each of two texts.
type match struct{ a, b run }

// A stretch is a passage that two texts share. Its slots are the places between
// its runs, where each text has a few words of its own.
type stretch struct {
	match
	runs  []match
	slots int
}

func sharedWords(a []token, runs []match) (words int) {
	for _, r := range runs {
		words += countWords(a[r.a.first:r.a.end])
	}
	return words
}

// sharedRuns returns the runs of b that stand in a, in b's order.
func sharedRuns(a, b []token) []match {
	seed := func(text []token, at int) (h uint64) {
		for _, t := range text[at : at+seedTokens] {
			h = mix(h + t.hash)
		}
		return h
	}
	places := make(map[uint64][]int, len(a))
	for at := 0; at+seedTokens <= len(a); at++ {
		places[seed(a, at)] = append(places[seed(a, at)], at)
	}
	var runs []match
	for at, from := 0, 0; at+seedTokens <= len(b); {
		var best run
		for first := range around(places[seed(b, at)], from, func(at int) int { return at }) {
			n := 0
			for first+n < len(a) && at+n < len(b) && a[first+n].hash == b[at+n].hash {
				n++
			}
			if n > best.end-best.first {
				best = run{first, first + n}
			}
		}
		length := max(1, best.end-best.first)
		if length >= seedTokens {
			runs, from = append(runs, match{best, run{at, at + length}}), best.end
		}
		at += length
	}
	return runs
}

// sharedStretches returns the passages of at least minWords in which two texts
// have four words in five in common.
func sharedStretches(a, b []token, runs []match, minWords int) []stretch {
	isSlot := func(text []token, first, end int) bool {
		return first <= end && end-first <= 8*slotWords && countWords(text[first:end]) <= slotWords
	}
	var found []stretch
	keep := func(runs []match) bool {
		last := runs[len(runs)-1]
		bounds, ok := match{run{runs[0].a.first, last.a.end}, run{runs[0].b.first, last.b.end}}.toSentences(a, b)
		if !ok {
			return false
		}
		s := newStretch(bounds, runs)
		words := max(countWords(a[s.a.first:s.a.end]), countWords(b[s.b.first:s.b.end]))
		if ok = words >= minWords && 5*sharedWords(a, s.runs) >= 4*words; ok {
			found = append(found, s)
		}
		return ok
	}
	for len(runs) > 0 {
		n := 1
		for n < len(runs) && isSlot(a, runs[n-1].a.end, runs[n].a.first) && isSlot(b, runs[n-1].b.end, runs[n].b.first) {
			n++
		}
		if !keep(runs[:n]) && n > 1 {
			for single := range n {
				keep(runs[single : single+1])
			}
		}
		runs = runs[n:]
	}
	return found
}

// newStretch cuts the runs to the bounds, and counts the slots that are left.
func newStretch(bounds match, runs []match) stretch {
	s := stretch{match: bounds}
	atA, atB := bounds.a.first, bounds.b.first
	for _, r := range runs {
		head, tail := max(0, bounds.a.first-r.a.first, bounds.b.first-r.b.first), max(0, r.a.end-bounds.a.end, r.b.end-bounds.b.end)
		if r = (match{run{r.a.first + head, r.a.end - tail}, run{r.b.first + head, r.b.end - tail}}); r.a.first < r.a.end {
			s.runs, s.slots = append(s.runs, r), s.slots+count(r.a.first > atA || r.b.first > atB)
			atA, atB = r.a.end, r.b.end
		}
	}
	s.slots += count(atA < bounds.a.end || atB < bounds.b.end)
	return s
}

// watched returns what must change together in each text. One slot is a
// difference between copies, and is watched too; several are each file's own details.
func (s stretch) watched() (a, b []run) {
	if s.slots < 2 {
		return []run{s.a}, []run{s.b}
	}
	for _, r := range s.runs {
		a, b = append(a, r.a), append(b, r.b)
	}
	return a, b
}

// toSentences moves each edge to the nearer end of the sentence that it falls
// in, if that is only a few words away in both texts.
func (s match) toSentences(a, b []token) (match, bool) {
	snap := func(atA, atB *int, outward int) {
		outA, wordsA := sentenceEdge(a, *atA, outward)
		outB, wordsB := sentenceEdge(b, *atB, outward)
		inA, innerA := sentenceEdge(a, *atA, -outward)
		inB, innerB := sentenceEdge(b, *atB, -outward)
		if inner, outer := max(innerA, innerB), max(wordsA, wordsB); inner <= min(outer, slotWords) && (inA != *atA || inB != *atB) {
			*atA, *atB = inA, inB
		} else if outer <= slotWords {
			*atA, *atB = outA, outB
		}
	}
	snap(&s.a.first, &s.b.first, -1)
	snap(&s.a.end, &s.b.end, +1)
	return s, s.a.first < s.a.end && s.b.first < s.b.end
}

// sentenceEdge walks from a gap between tokens to the next one that parts
// sentences. It gives up once it has passed more than slotWords.
func sentenceEdge(text []token, at, step int) (edge, words int) {
	for 0 < at && at < len(text) && !text[at].opener && words <= slotWords {
		words, at = words+count(text[at+min(step, 0)].word), at+step
	}
	return at, words
}

// versions sorts sites into those that read alike, in the order met.
func versions(sites []site) [][]site {
	var all [][]site
	byMarks, byPrint := map[uint64]int{}, map[plainPrint]int{}
	for _, s := range sites {
		key := s.doc.marksOf(s.partRange).hash()
		n, seen := byMarks[key]
		if !seen {
			plain := printOf(s.tokens())
			if n, seen = byPrint[plain]; !seen {
				n, byPrint[plain], all = len(all), len(all), append(all, nil)
			}
			byMarks[key] = n
		}
		all[n] = append(all[n], s)
	}
	return all
}

// sharedGroups returns a group for each passage that the first version shares
// with others, without the text of their own that stands around it. It also
// returns a site of each version that is at least half like another.
func (docs *documents) sharedGroups(all [][]site) (groups []group, similar []site) {
	anchor := all[0][0].tokens()
	byRun := map[string]int{}
	for _, version := range all[1:] {
		other := version[0].tokens()
		runs := sharedRuns(anchor, other)
		if 2*sharedWords(anchor, runs) >= min(countWords(anchor), countWords(other)) {
			similar = append(similar, version[0])
		}
		for _, s := range sharedStretches(anchor, other, runs, docs.minWords()) {
			inAnchor, inOther := s.watched()
			key := fmt.Sprint(inAnchor)
			if _, seen := byRun[key]; !seen {
				holders := all[0]
				if len(groups) >= maxRepeats {
					holders = holders[:min(len(holders), maxRepeats)]
				}
				byRun[key], groups = len(groups), append(groups, group{sites: narrowed(holders, inAnchor), gated: true})
			}
			g := &groups[byRun[key]]
			g.sites, g.slots = append(g.sites, narrowed(version, inOther)...), max(g.slots, s.slots)
		}
	}
	for n := range groups {
		groups[n].sites = withoutOverlaps(groups[n].sites)
		groups[n].mixed = differ(groups[n].sites)
	}
	if len(similar) > 0 {
		similar = append(similar, all[0][0])
	}
	return groups, similar
}

// narrowed cuts sites that read alike down to some runs of their tokens.
func narrowed(version []site, runs []run) []site {
	sites := slices.Clone(version)
	for n := range sites {
		s, text := &sites[n], sites[n].tokens()
		parts := partRange{int(text[runs[0].first].part), int(text[runs[len(runs)-1].end-1].part) + 1}
		s.wholeFile, s.partRange = s.wholeFile && parts == s.partRange, parts
		for _, r := range runs {
			if r.end-r.first < len(s.tokens()) {
				s.within = append(s.within, printOf(text[r.first:r.end]))
			}
		}
	}
	return sites
}

// stillShare reports whether edited copies of some words have no more slots
// than before. Sums of words cannot tell, as a file's own words may have changed too.
func stillShare(copies []*recordedCopy) bool {
	first := copies[0].site().tokens()
	for _, c := range copies {
		if !c.changed || c.owner.Extent != someWords {
			return false
		}
		other := c.site().tokens()
		if !slices.ContainsFunc(sharedStretches(first, other, sharedRuns(first, other), fewWords), func(s stretch) bool {
			return s.slots <= c.owner.Slots && 5*(s.b.end-s.b.first) >= 4*c.text.Plain.whole().length
		}) {
			return false
		}
	}
	return true
}

// withoutOverlaps drops a site that shares a part with the one before it, as
// when a paragraph says a thing twice.
func withoutOverlaps(sites []site) []site {
	return slices.CompactFunc(sites, func(a, b site) bool { return a.doc == b.doc && a.overlaps(b.partRange) })
}
