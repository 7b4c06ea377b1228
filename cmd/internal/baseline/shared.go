package baseline

import "slices"

const (
	seedTokens = 3 // the shortest run that shows two texts to be shared
	slotWords  = 6 // the most words of its own that a copy can have in one place
)

// A run is a range of tokens.
type run struct{ first, end int }

// A stretch is what two texts share, with the few words inside it that they do not.
type stretch struct {
	a, b   run
	shared int // words
}

// sharedRuns returns the runs of b that stand in a, in b's order.
func sharedRuns(a, b []token) []stretch {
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
	var runs []stretch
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
			runs, from = append(runs, stretch{best, run{at, at + length}, countWords(a[best.first:best.end])}), best.end
		}
		at += length
	}
	return runs
}

// sharedStretches returns the passages of at least minWords in which two texts
// have four words in five in common.
func sharedStretches(a, b []token, runs []stretch, minWords int) []stretch {
	isSlot := func(text []token, first, end int) bool {
		return first <= end && end-first <= 8*slotWords && countWords(text[first:end]) <= slotWords
	}
	var found []stretch
	keep := func(s stretch) bool {
		s, ok := s.toSentences(a, b)
		words := max(countWords(a[s.a.first:s.a.end]), countWords(b[s.b.first:s.b.end]))
		if ok = ok && words >= minWords && 5*s.shared >= 4*words; ok {
			found = append(found, s)
		}
		return ok
	}
	for len(runs) > 0 {
		joined, n := runs[0], 1
		for ; n < len(runs) && isSlot(a, joined.a.end, runs[n].a.first) && isSlot(b, joined.b.end, runs[n].b.first); n++ {
			joined.a.end, joined.b.end, joined.shared = runs[n].a.end, runs[n].b.end, joined.shared+runs[n].shared
		}
		if !keep(joined) && n > 1 {
			for _, single := range runs[:n] {
				keep(single)
			}
		}
		runs = runs[n:]
	}
	return found
}

// toSentences moves each edge to the nearer end of the sentence that it falls
// in, if that is only a few words away in both texts.
func (s stretch) toSentences(a, b []token) (stretch, bool) {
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
	if s.a.first >= s.a.end || s.b.first >= s.b.end {
		return stretch{}, false
	}
	return s, true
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
	byRun := map[run]int{}
	for _, version := range all[1:] {
		other := version[0].tokens()
		runs, shared := sharedRuns(anchor, other), 0
		for _, r := range runs {
			shared += r.shared
		}
		if 2*shared >= min(countWords(anchor), countWords(other)) {
			similar = append(similar, version[0])
		}
		for _, s := range sharedStretches(anchor, other, runs, docs.minWords()) {
			if _, seen := byRun[s.a]; !seen {
				byRun[s.a], groups = len(groups), append(groups, group{sites: narrowed(all[0], s.a), gated: true})
			}
			g := &groups[byRun[s.a]]
			g.sites = append(g.sites, narrowed(version, s.b)...)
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

// narrowed cuts sites that read alike down to a run of their tokens.
func narrowed(version []site, r run) []site {
	sites := slices.Clone(version)
	for n := range sites {
		s, text := &sites[n], sites[n].tokens()
		parts := partRange{int(text[r.first].part), int(text[r.end-1].part) + 1}
		s.wholeFile, s.partRange = s.wholeFile && parts == s.partRange, parts
		if r.end-r.first < len(s.tokens()) {
			s.within = text[r.first:r.end]
		}
	}
	return sites
}

// withoutOverlaps drops a site that shares a part with the one before it, as
// when a paragraph says a thing twice.
func withoutOverlaps(sites []site) []site {
	return slices.CompactFunc(sites, func(a, b site) bool { return a.doc == b.doc && a.overlaps(b.partRange) })
}
