package classify

import (
	"slices"

	"dedupe/segment"
)

// A runFinder joins identical neighbouring blocks, and finds identical files.
type runFinder struct {
	*variants
	markers  *safetyMarkers
	slots    *templateSlots
	minWords int
	// joined holds, for each block in a run, how many copies that run has.
	joined map[partRange]int
}

// A blockRun is the blocks from first to last of one file.
type blockRun struct{ file, first, last int32 }

func findRuns(vs *variants, markers *safetyMarkers, slots *templateSlots, minWords int) {
	r := runFinder{vs, markers, slots, minWords, map[partRange]int{}}
	var wholeFiles, bodies []partRange
	for f := range int32(len(vs.files)) {
		blocks := vs.files[f].doc.Blocks
		if len(blocks) > 1 && !slices.ContainsFunc(blocks, func(b segment.Block) bool { return b.Ignored }) {
			wholeFiles = append(wholeFiles, vs.files.whole(f))
		}
		for b := range int32(len(blocks)) {
			if body := vs.files.body(f, b); vs.files.words(body) > 0 {
				bodies = append(bodies, body)
			}
		}
	}
	for _, copies := range vs.files.identicalGroups(wholeFiles) {
		r.record(copies)
	}
	for _, copies := range vs.files.identicalGroups(bodies) {
		if r.joined[copies[0]] != len(copies) {
			r.extend(copies)
		}
	}
}

// identicalGroups returns the spans that have a copy, grouped, in the order given.
func (fs files) identicalGroups(spans []partRange) [][]partRange {
	index := make([]uint64, len(spans))
	for i, s := range spans {
		index[i] = fs.hash(s)<<32 | uint64(i)
	}
	var groups [][]partRange
	eachKey(sortByHighHalf(index), func(run []uint64) {
		for len(run) > 1 {
			var group []partRange
			hash := fs.hash(spans[uint32(run[0])])
			run = slices.DeleteFunc(run, func(entry uint64) bool {
				s := spans[uint32(entry)]
				same := fs.hash(s) == hash
				if same {
					group = append(group, s)
				}
				return same
			})
			if len(group) > 1 {
				groups = append(groups, group)
			}
		}
	})
	slices.SortFunc(groups, func(a, b []partRange) int { return compareRanges(a[0], b[0]) })
	return groups
}

// extend grows the copies of one body into the longest run that all of them share.
func (r runFinder) extend(copies []partRange) {
	runs := make([]blockRun, len(copies))
	for i, body := range copies {
		block, _ := r.files.blockRange(body)
		runs[i] = blockRun{body.file, block, block}
	}
	for r.sameBlock(runs, func(run blockRun) int32 { return run.first }) && r.canJoin(runs, -1) {
		for i := range runs {
			runs[i].first--
		}
	}
	for r.canJoin(runs, +1) {
		for i := range runs {
			runs[i].last++
		}
	}
	if runs[0].first == runs[0].last {
		return
	}
	withHeading := r.sameBlock(runs, func(run blockRun) int32 { return run.first })
	sites := make([]partRange, len(runs))
	for i, run := range runs {
		sites[i] = r.files.blocks(run.file, run.first, run.last)
		if !withHeading {
			sites[i].first = copies[i].first
		}
	}
	r.markJoined(sites)
	for _, piece := range r.files.balancedPieces(sites[0]) {
		if first, last := r.files.blockRange(piece); first == last {
			continue
		}
		pieces := make([]partRange, len(sites))
		for i, site := range sites {
			pieces[i] = partRange{site.file, site.first + piece.first - sites[0].first, site.end + piece.end - sites[0].end}
		}
		r.record(pieces)
	}
}

// sameBlock reports whether the chosen block of every run is the same, heading included.
func (r runFinder) sameBlock(runs []blockRun, choose func(blockRun) int32) bool {
	return r.sameText(runs, func(run blockRun) partRange { return r.files.blocks(run.file, choose(run), choose(run)) })
}

// sameText reports whether the chosen range of every run is one variant.
func (r runFinder) sameText(runs []blockRun, choose func(blockRun) partRange) bool {
	want := r.files.hash(choose(runs[0]))
	return !slices.ContainsFunc(runs[1:], func(run blockRun) bool { return r.files.hash(choose(run)) != want })
}

// canJoin reports whether every run can take in the next block in a direction.
func (r runFinder) canJoin(runs []blockRun, step int32) bool {
	edge := func(run blockRun) int32 {
		if step < 0 {
			return run.first
		}
		return run.last
	}
	next := func(run blockRun) int32 { return edge(run) + step }
	for i, run := range runs {
		blocks := r.files[run.file].doc.Blocks
		if next(run) < 0 || int(next(run)) == len(blocks) || blocks[next(run)].Ignored {
			return false
		}
		if j := i + int(step); j >= 0 && j < len(runs) && runs[j].file == run.file && runs[j].first <= next(run) && next(run) <= runs[j].last {
			return false
		}
	}
	if !r.sameBlock(runs, next) || !r.sameTail(runs) {
		return false
	}
	return !slices.ContainsFunc(runs, func(run blockRun) bool { return r.floorOf(run.file, edge(run)) != r.floorOf(run.file, next(run)) })
}

// floorOf names the floor that would keep a block. Blocks under different
// floors do not join, so that one kept block does not keep its neighbours.
func (r runFinder) floorOf(file, block int32) Source {
	switch whole := r.files.blocks(file, block, block); {
	case r.files.protected(whole, r.markers):
		return SourceSafety
	case r.slots.has(r.files.block(whole).BucketKey):
		return SourceTemplate
	}
	return ""
}

// sameTail reports whether the runs' last blocks agree from their bodies on:
// a rule or closing tag after a body would lie inside a longer run.
func (r runFinder) sameTail(runs []blockRun) bool {
	return r.sameText(runs, func(run blockRun) partRange {
		s := r.files.blocks(run.file, run.last, run.last)
		s.first = r.files.body(run.file, run.last).first
		return s
	})
}

// balancedPieces cuts a range at each tag whose partner lies outside it, and
// drops the headings and rules that would dangle at the end of a piece.
func (fs files) balancedPieces(s partRange) []partRange {
	parts := fs[s.file].doc.Parts
	var cuts, open []int32
	for at := s.first; at < s.end; at++ {
		switch {
		case parts[at].Nesting > 0:
			open = append(open, at)
		case parts[at].Nesting < 0 && len(open) > 0:
			open = open[:len(open)-1]
		case parts[at].Nesting < 0:
			cuts = append(cuts, at)
		}
	}
	var pieces []partRange
	first := s.first
	for _, cut := range append(append(cuts, open...), s.end) {
		piece := partRange{s.file, first, cut}
		for piece.first < piece.end && isFrame(parts[piece.end-1]) {
			piece.end--
		}
		if first = cut + 1; piece.first < piece.end {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func isFrame(part segment.Part) bool {
	return part.Kind == segment.Heading || part.Kind == segment.Markup && part.Nesting == 0
}

func (r runFinder) markJoined(sites []partRange) {
	first, last := r.files.blockRange(sites[0])
	for block := first; block <= last; block++ {
		r.joined[r.files.body(sites[0].file, block)] = len(sites)
	}
}

// record adds a run, unless it is just one block's body with a frame of headings.
func (r runFinder) record(sites []partRange) {
	r.markJoined(sites)
	words, bodies := r.files.words(sites[0]), 0
	first, last := r.files.blockRange(sites[0])
	for block := first; block <= last; block++ {
		if r.files.words(r.files.body(sites[0].file, block)) > 0 {
			bodies++
		}
	}
	if words < r.minWords || bodies < 2 && sites[0] != r.files.whole(sites[0].file) {
		return
	}
	hash := r.files.hash(sites[0])
	for _, site := range sites {
		if r.files.hash(site) == hash {
			r.add(site)
		}
	}
}
