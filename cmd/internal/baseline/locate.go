package baseline

import (
	"bytes"
	"cmp"
	"iter"
	"slices"
	"sort"
)

const (
	maxTries      = 32  // places looked at by one step of a search, which keeps it linear
	maxInserted   = 256 // parts that an edit may put between two that stay
	maxLookalikes = 4
	fewWords      = 8  // less than this is a note, not a version of a copy
	copyWords     = 20 // this much would be a finding of its own
)

// A search looks for one recorded copy in today's document.
type search struct {
	*document
	text   *text
	record *record
	claim  int // positions with this claim belong to other copies
	from   int // where the previous copy in this doc ended
	order  map[mark][]int
}

// A candidate is a range that has some of the text's parts in order.
type candidate struct {
	partRange
	exact, sameHeading  bool
	matched, neighbours int
}

// intact finds the copy if it is unchanged and under its old heading.
func (s *search) intact() (partRange, bool) {
	var best candidate
	for at := range s.seeds(s.text.Parts[0]) {
		if found := (partRange{at, min(at+len(s.text.Parts), len(s.marks))}); !s.isClaimed(found, s.claim) {
			if c := s.rate(found, found.len()); c.exact && c.sameHeading && better(c, best) {
				best = c
			}
		}
		if best.neighbours == 2 {
			break
		}
	}
	return best.partRange, best.exact
}

// anywhere finds what has become of the copy, by the strongest evidence there is.
func (s *search) anywhere() (partRange, bool) {
	aligned := s.bestAligned()
	crowded := len(s.record.Lookalikes) >= maxLookalikes // there may be more than were recorded
	if aligned.sameHeading || aligned.exact && !crowded {
		return aligned.partRange, true
	}
	if gap, ok := s.inOldPlace(); ok {
		return gap, true
	}
	if aligned.exact || aligned.matched > 0 && !crowded {
		return aligned.partRange, true
	}
	return s.byWording(crowded)
}

func (s *search) usable(found partRange) bool {
	return !s.isClaimed(found, s.claim) && !slices.Contains(s.record.Lookalikes, s.identity(found))
}

func (s *search) rate(found partRange, matched int) candidate {
	c := candidate{partRange: found, matched: matched}
	c.exact, c.sameHeading = slices.Equal(s.marksOf(found), s.text.Parts), s.headingOf(found) == s.record.Heading
	before, after := s.neighbours(found, s.text.Sections)
	c.neighbours = count(before == s.record.Before) + count(after == s.record.After)
	return c
}

func better(a, b candidate) bool {
	return cmp.Or(count(a.exact)-count(b.exact), count(a.sameHeading)-count(b.sameHeading), a.matched-b.matched, a.neighbours-b.neighbours) > 0
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// around yields a few items of a sorted list, from the first at or after a
// position, wrapping at the end.
func around[T any](items []T, from int, position func(T) int) iter.Seq[T] {
	return func(yield func(T) bool) {
		first := sort.Search(len(items), func(n int) bool { return position(items[n]) >= from })
		for n := range min(len(items), maxTries) {
			if !yield(items[(first+n)%len(items)]) {
				return
			}
		}
	}
}

// seeds yields free positions of m, starting where the copy is expected.
func (s *search) seeds(m mark) iter.Seq[int] {
	from := s.from
	for section := range around(s.byHeading[s.record.Heading], from, func(s *section) int { return s.end - 1 }) {
		if section.first > from || section.end <= from {
			from = section.first
		}
		break
	}
	return func(yield func(int) bool) {
		for at := range around(s.positionsOf(m), from, func(at int) int { return at }) {
			if s.claims[at] != s.claim && !yield(at) {
				return
			}
		}
	}
}

// bestAligned grows a range from each place that has one of the text's parts.
// Under another heading, it takes half the parts or most of the words to count.
func (s *search) bestAligned() candidate {
	var best candidate
	var tried []partRange
	for index, m := range s.text.Parts {
		for at := range s.seeds(m) {
			if slices.ContainsFunc(tried, func(t partRange) bool { return t.holds(partRange{at, at + 1}) }) {
				continue
			}
			first, earlier := s.follow(at, index, -1, s.record.Before)
			last, later := s.follow(at, index, +1, s.record.After)
			c := s.rate(partRange{first, last + 1}, earlier+1+later)
			if better(c, best) && s.usable(c.partRange) && (c.sameHeading || 2*c.matched >= len(s.text.Parts) || s.resembles(c.partRange)) {
				best = c
			}
			if tried = append(tried, c.partRange); len(tried) == 2*maxTries {
				return best
			}
		}
	}
	return best
}

// follow walks from a position that matches the text's part at index, in the
// direction of step, to the copy's edge. Parts that are lost at the edge are
// taken to have been rewritten as what now stands before the old neighbour.
func (s *search) follow(at, index, step int, neighbour mark) (edge, matched int) {
	for {
		nextAt, nextIndex, ok := s.nextMatch(at, index, step, neighbour)
		if !ok {
			break
		}
		at, index, matched = nextAt, nextIndex, matched+1
	}
	for index += step; 0 <= index && index < len(s.text.Parts) && s.mayTake(at, at+step, neighbour); index += step {
		at += step
	}
	return at, matched
}

func (s *search) isFree(at int) bool { return 0 <= at && at < len(s.marks) && s.claims[at] != s.claim }

func (s *search) mayTake(from, at int, neighbour mark) bool {
	return s.isFree(at) && s.marks[at] != neighbour && (s.text.Sections > 1 || s.sectionOf[at] == s.sectionOf[from])
}

// nextMatch returns the match that skips the fewest parts of document and text.
func (s *search) nextMatch(at, index, step int, neighbour mark) (nextAt, nextIndex int, ok bool) {
	if index+step < 0 || index+step == len(s.text.Parts) {
		return 0, 0, false
	}
	if s.isFree(at+step) && s.marks[at+step] == s.text.Parts[index+step] {
		return at + step, index + step, true
	}
	fewest := maxInserted + len(s.text.Parts)
	for distance := 1; distance < min(fewest, maxInserted) && s.mayTake(at, at+distance*step, neighbour); distance++ {
		there := at + distance*step
		if other, found := s.indexBeyond(s.marks[there], index, step); found && distance+(other-index)*step < fewest {
			nextAt, nextIndex, ok, fewest = there, other, true, distance+(other-index)*step
		}
	}
	return nextAt, nextIndex, ok
}

// indexBeyond returns the nearest of the text's parts past index that is m.
func (s *search) indexBeyond(m mark, index, step int) (int, bool) {
	if s.order == nil {
		s.order = map[mark][]int{}
		for n, m := range s.text.Parts {
			s.order[m] = append(s.order[m], n)
		}
	}
	indexes := s.order[m]
	n := sort.SearchInts(indexes, index) - 1
	if step > 0 {
		n = sort.SearchInts(indexes, index+1)
	}
	if n < 0 || n == len(indexes) {
		return 0, false
	}
	return indexes[n], true
}

// inOldPlace returns what stands between the copy's old neighbours, however
// unlike the copy, unless it is only a pointer left by removing it.
func (s *search) inOldPlace() (partRange, bool) {
	var gaps []partRange
	for section := range around(s.byHeading[s.record.Heading], s.from, func(s *section) int { return s.end - 1 }) {
		if gap, ok := s.gapIn(section.partRange); ok && s.usable(gap) {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) != 1 {
		return partRange{}, false
	}
	return gaps[0], s.resembles(gaps[0]) || s.wordingOf(gaps[0]).count >= fewWords && !s.isPointer(gaps[0])
}

func (s *search) resembles(found partRange) bool {
	return s.wordingOf(found).sketch().resembles(s.text.Sketch)
}

func (s *search) gapIn(section partRange) (partRange, bool) {
	gap := section
	if s.text.Sections > 1 {
		return gap, true
	}
	next := func(m mark) int {
		positions := s.positionsOf(m)
		if n := sort.SearchInts(positions, gap.first); n < len(positions) {
			return positions[n]
		}
		return len(s.marks)
	}
	if s.record.Before != 0 {
		gap.first = next(s.record.Before) + 1
	}
	if s.record.After != 0 {
		if gap.end = next(s.record.After); gap.end >= section.end {
			return partRange{}, false
		}
	}
	return gap, gap.len() > 0
}

func (s *search) isPointer(gap partRange) bool {
	const longest = 400
	part := s.parts[gap.first]
	line := s.parsed.Source[part.Start:part.End]
	return gap.len() == 1 && len(line) <= longest && (bytes.Contains(line, []byte("](")) || bytes.Contains(line, []byte(".md")))
}

// byWording finds a section or part with mostly the text's words.
func (s *search) byWording(sameHeadingOnly bool) (partRange, bool) {
	var best partRange
	var most int
	for _, band := range s.text.Sketch.bands() {
		for found := range around(s.rangesInBand(band), s.from, func(s partRange) int { return s.first }) {
			if found = s.narrow(found); sameHeadingOnly && s.headingOf(found) != s.record.Heading || !s.usable(found) {
				continue
			}
			sketch := s.wordingOf(found).sketch()
			score := 2*sketch.agreement(s.text.Sketch) + count(found.len() == len(s.text.Parts))
			if sketch.resembles(s.text.Sketch) && score > most {
				best, most = found, score
			}
		}
	}
	return best, most > 0
}

// narrow returns the stretch of a section that a passage is likeliest to be.
func (s *search) narrow(section partRange) partRange {
	length := len(s.text.Parts)
	first, last := section.first, min(section.end-length, section.first+maxTries)
	switch {
	case last <= first || s.record.Before == 0 && s.record.After == 0:
		return section
	case s.record.Before == 0:
		return partRange{first, first + length}
	case s.record.After == 0:
		return partRange{section.end - length, section.end}
	}
	best, most := section, 0
	for at := first; at <= last; at++ {
		if agreement := s.wordingOf(partRange{at, at + length}).sketch().agreement(s.text.Sketch); agreement > most {
			best, most = partRange{at, at + length}, agreement
		}
	}
	return best
}
