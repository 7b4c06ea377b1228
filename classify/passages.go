package classify

import (
	"slices"
	"sort"

	"dedupe/classify/internal/align"
	"dedupe/segment"
)

const (
	// A part at the edge of a match belongs to it if the match covers this
	// share of it, or this many of its terms.
	minEdgeShare = 0.4
	minEdgeTerms = 14
	// A longer part that corresponded would have held a match.
	maxUnmatchedTerms = 120
	// A list is taken whole unless its other items outweigh this share of the match.
	maxListRemainder = 0.7
	// Two bodies need no question of their own once a passage covers this much of each.
	minExplainedShare = 0.55
)

// A passagePair is a range of one body and the range of another that it matches.
type passagePair struct {
	a, b  partRange
	score float32
}

// findPassages aligns the bodies that share wording, records each matching
// range as a site, and links the variants that are near copies.
func findPassages(vs *variants, minWords int) []link {
	candidates := sharedWording(vs, minWords)
	found := make([][]passagePair, len(candidates))
	inParallel(len(candidates), func(al *passageFinder, i int) {
		found[i] = al.passages(vs.files, vs.text(candidates[i].a), vs.text(candidates[i].b), minWords)
	})
	var links []link
	adder := passageAdder{vs, map[partRange]int32{}}
	for i, bodies := range candidates {
		for _, p := range found[i] {
			if vs.isMostOf(p.a, bodies.a) && vs.isMostOf(p.b, bodies.b) {
				vs.explained[bodies] = true
			}
			if a, b := adder.add(bodies.a, p.a), adder.add(bodies.b, p.b); a != b {
				links = append(links, link{pair{min(a, b), max(a, b)}, p.score})
			}
		}
	}
	for body := range int32(vs.bodies) {
		for _, repeat := range vs.files.repeatsWithin(vs.text(body), minWords) {
			adder.add(body, repeat)
		}
	}
	adder.findParagraphs()
	adder.completePassages()
	slices.SortFunc(links, closestFirst)
	return slices.Compact(links)
}

func (vs *variants) isMostOf(passage partRange, body int32) bool {
	return float32(vs.files.words(passage)) >= minExplainedShare*float32(vs.files.words(vs.text(body)))
}

type passageFinder struct{ align.Aligner }

// passages returns the ranges of two bodies that match, as whole parts.
func (al *passageFinder) passages(fs files, a, b partRange, minWords int) []passagePair {
	var found []passagePair
	for _, chain := range al.Chains(fs.terms(a), fs.terms(b), max(align.SeedTerms, minWords*3/5)) {
		p, ok := fs.snap(chain, a, b)
		if !ok {
			continue
		}
		p = al.grow(fs, p, a, b)
		taken := slices.ContainsFunc(found, func(q passagePair) bool { return q.a.contains(p.a) && q.b.contains(p.b) })
		// Near copies have most of their pairs of terms in common, and so a fair part of their runs.
		sparse := 3*align.SharedTerms(chain) < min(len(fs.terms(p.a)), len(fs.terms(p.b))) && fs.hash(p.a) != fs.hash(p.b)
		if taken || sparse || fs.words(p.a) < minWords || fs.words(p.b) < minWords {
			continue
		}
		if fs.hash(p.a) != fs.hash(p.b) {
			p.score, ok = al.Resemblance(fs.terms(p.a), fs.terms(p.b))
		}
		if ok {
			found = append(found, p)
		}
	}
	return found
}

// A cell counts the terms that one part of each text shares.
type cell struct{ a, b, shared int32 }

// snap widens a chain to whole parts, leaving out those it only grazes.
func (fs files) snap(chain []align.Match, a, b partRange) (passagePair, bool) {
	fileA, fileB := &fs[a.file], &fs[b.file]
	cells := chainCells(chain, fileA, a, fileB, b)
	// grazes looks at the first cell, and at those after it that share one of its parts.
	grazes := func(cells []cell) bool {
		var inA, inB int32
		edge := cells[0]
		for _, c := range cells {
			if c.a != edge.a && c.b != edge.b {
				break
			}
			if c.a == edge.a {
				inA += c.shared
			}
			if c.b == edge.b {
				inB += c.shared
			}
		}
		return !fileA.covered(edge.a, inA) || !fileB.covered(edge.b, inB)
	}
	for range 2 {
		for len(cells) > 0 && grazes(cells) {
			cells = cells[1:]
		}
		slices.Reverse(cells)
	}
	if len(cells) == 0 {
		return passagePair{}, false
	}
	first, last := cells[0], cells[len(cells)-1]
	return passagePair{a: partRange{a.file, first.a, last.a + 1}, b: partRange{b.file, min(first.b, last.b), max(first.b, last.b) + 1}}, true
}

func chainCells(chain []align.Match, fileA *file, a partRange, fileB *file, b partRange) []cell {
	var cells []cell
	for _, m := range chain {
		atA, atB := fileA.parts[a.first].firstTerm+m.A, fileB.parts[b.first].firstTerm+m.B
		for left := m.Length; left > 0; {
			c := cell{a: fileA.partAt(a, atA), b: fileB.partAt(b, atB)}
			c.shared = min(left, fileA.parts[c.a+1].firstTerm-atA, fileB.parts[c.b+1].firstTerm-atB)
			atA, atB, left = atA+c.shared, atB+c.shared, left-c.shared
			if n := len(cells) - 1; n >= 0 && cells[n].a == c.a && cells[n].b == c.b {
				cells[n].shared += c.shared
			} else {
				cells = append(cells, c)
			}
		}
	}
	return cells
}

func (f *file) partAt(within partRange, termIndex int32) int32 {
	after := f.parts[within.first+1 : within.end+1]
	return within.first + int32(sort.Search(len(after), func(i int) bool { return after[i].firstTerm > termIndex }))
}

func (f *file) covered(part, shared int32) bool {
	return shared >= minEdgeTerms || float32(shared) >= minEdgeShare*float32(f.parts[part+1].firstTerm-f.parts[part].firstTerm)
}

// grow takes in neighbouring parts that are too short or too changed to hold a
// match but plainly correspond, and the rest of a list that the match is most of.
func (al *passageFinder) grow(fs files, p passagePair, a, b partRange) passagePair {
	corresponds := func(partA, partB int32) bool {
		if fs[a.file].parts[partA].hash == fs[b.file].parts[partB].hash {
			return true
		}
		termsA, termsB := fs.terms(partRange{a.file, partA, partA + 1}), fs.terms(partRange{b.file, partB, partB + 1})
		if longer := max(len(termsA), len(termsB)); longer > 3*min(len(termsA), len(termsB)) || longer > maxUnmatchedTerms {
			return false
		}
		ofBoth, _ := al.Overlap(termsA, termsB, 1)
		return ofBoth >= 0.5
	}
	allowance := int(maxListRemainder * float32(min(fs.words(p.a), fs.words(p.b))))
	for before := (passagePair{}); before != p; {
		before = p
		for p.a.first > a.first && p.b.first > b.first && corresponds(p.a.first-1, p.b.first-1) {
			p.a.first, p.b.first = p.a.first-1, p.b.first-1
		}
		for p.a.end < a.end && p.b.end < b.end && corresponds(p.a.end, p.b.end) {
			p.a.end, p.b.end = p.a.end+1, p.b.end+1
		}
		wholeA, wholeB := fs.withWholeLists(p.a, a), fs.withWholeLists(p.b, b)
		if extra := max(fs.words(wholeA)-fs.words(p.a), fs.words(wholeB)-fs.words(p.b)); extra <= allowance {
			p.a, p.b, allowance = wholeA, wholeB, allowance-extra
		}
	}
	p.a, p.b = fs.trimMarkup(p.a), fs.trimMarkup(p.b)
	return p
}

func (fs files) withWholeLists(s, within partRange) partRange {
	for s.first > within.first && fs.midList(s.file, s.first) {
		s.first--
	}
	for s.end < within.end && fs.midList(s.file, s.end) {
		s.end++
	}
	return s
}

// midList reports whether the boundary before a part lies between two list items.
func (fs files) midList(file, part int32) bool {
	return part > 0 && int(part) < len(fs[file].doc.Parts) &&
		fs.kind(file, part-1) == segment.Item && fs.kind(file, part) == segment.Item
}

func (fs files) cutsList(s partRange) bool {
	return fs.midList(s.file, s.first) || fs.midList(s.file, s.end)
}

// repeatsWithin returns the runs of parts that stand more than once in one body.
func (fs files) repeatsWithin(body partRange, minWords int) []partRange {
	if body.end-body.first < 2 || fs.words(body) < 2*minWords {
		return nil
	}
	var repeats []partRange
	parts := fs[body.file].parts
	latest := map[uint64]int32{}
	for at := body.first; at < body.end; at++ {
		earlier, seen := latest[parts[at].hash]
		latest[parts[at].hash] = at
		if !seen {
			continue
		}
		n := int32(1)
		for earlier+n < at && at+n < body.end && parts[earlier+n].hash == parts[at+n].hash {
			n++
		}
		if repeat := fs.trimMarkup(partRange{body.file, at, at + n}); fs.words(repeat) >= minWords {
			repeats = append(repeats, fs.trimMarkup(partRange{body.file, earlier, earlier + n}), repeat)
		}
		at += n - 1
	}
	return repeats
}
