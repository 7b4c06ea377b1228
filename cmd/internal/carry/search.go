package carry

import (
	"cmp"
	"iter"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/merge"

	parallel "github.com/sourcegraph/conc/iter"
)

// phraseWords is how many words in a row are looked up to find a copy.
const phraseWords = 3

// phrases yields a key for each run of phraseWords words in a span, with the tokens of the run.
func (t *text) phrases(s span) iter.Seq2[uint64, span] {
	return func(yield func(uint64, span) bool) {
		first, second := -1, -1
		for i := s.from; i < s.to; i++ {
			if t.tokens[i].weight == 0 {
				continue
			}
			if first >= 0 && !yield(fingerprint([]rune{t.keys[first], t.keys[second], t.keys[i]}), span{first, i + 1}) {
				return
			}
			first, second = second, i
		}
	}
}

// An anchor is a phrase in or beside an origin, which a copy must have too.
type anchor struct {
	*origin
	offset int // from the phrase to the origin's first token
}

// repeats returns how far from the anchor its file has the same phrase, for the few that are nearest to a token.
func (a anchor) repeats(key uint64, near int) (offsets []int) {
	starts := a.file.phraseStarts()[key]
	n, _ := slices.BinarySearch(starts, near)
	for _, start := range starts[max(n-maxRepeats, 0):min(n+maxRepeats, len(starts))] {
		offsets = append(offsets, start+a.offset-a.old.from)
	}
	return offsets
}

// A search looks for the copies of all origins in one pass over each file.
type search struct {
	*Plan
	anchors map[uint64][]anchor
	// clues are strings of which a file must have one to be worth cutting into tokens. Nil means that any file is.
	clues []string
	bonds *bonds
}

const (
	// maxContexts bounds how many files that made one change lend it their surroundings.
	maxContexts = 16
	// maxRivals bounds the different changes that are kept for one place. Two are a conflict already.
	maxRivals = 4
	// maxRepeats bounds, on each side, the places in an edited file that a copy is weighed against.
	maxRepeats = 4
	// maxUnproven bounds the places of one file that wait for another copy to vouch for them.
	maxUnproven = 64
	// maxClues is where looking for each clue costs more than reading every word once.
	maxClues = 48
)

// findTargets returns the files that have copies, in order.
func (p *Plan) findTargets() []*target {
	if len(p.deltas) == 0 {
		return nil
	}
	s, paths := p.newSearch(), p.Paths
	if p.among != nil {
		paths = p.among
	}
	targets := slices.DeleteFunc(parallel.Map(paths, func(path *string) *target { return s.in(*path) }), func(t *target) bool { return t == nil })
	dropUnsupported(targets)
	p.relay(targets)
	dropUnsupported(targets)
	for _, t := range targets {
		slices.SortStableFunc(t.placements, func(a, b placement) int { return cmp.Or(a.at.from-b.at.from, a.delta.rank-b.delta.rank) })
	}
	return slices.DeleteFunc(targets, func(t *target) bool { return len(t.placements) == 0 })
}

func (p *Plan) newSearch() *search {
	s := &search{Plan: p, anchors: map[uint64][]anchor{}, bonds: p.newBonds()}
	clues := map[string]bool{}
	for _, d := range p.deltas {
		contexts := map[uint64]bool{}
		for _, o := range d.origins {
			a := o.file.before
			context := fingerprint(a.keysOf(a.widen(o.old, 3*p.MinWords)))
			if contexts[context] || len(contexts) == maxContexts || o.old.from < a.body {
				continue
			}
			contexts[context] = true
			for key, phrase := range o.anchorPhrases() {
				s.addAnchor(key, phrase, o)
				clues[a.longestWord(phrase)] = true
			}
		}
	}
	if len(clues) <= maxClues && !clues[""] {
		s.clues = []string{}
		for clue := range clues {
			s.clues = append(s.clues, clue)
		}
	}
	return s
}

// addAnchor files an origin under a phrase. Once a phrase is crowded, as a stock
// one is when hundreds of files are edited, a place must match more to be compared.
func (s *search) addAnchor(key uint64, phrase span, o *origin) {
	keys := []uint64{key}
	if len(s.anchors[key]) == maxContexts {
		keys = o.file.before.widerKeys(key, phrase)
	}
	for _, key := range keys {
		if len(s.anchors[key]) < maxContexts {
			s.anchors[key] = append(s.anchors[key], anchor{o, o.old.from - phrase.from})
		}
	}
}

// widerKeys returns the key of a phrase with the tokens before it, and with those after.
func (t *text) widerKeys(key uint64, phrase span) []uint64 {
	const more = 8
	wide := t.widen(phrase, more)
	return []uint64{key + fingerprint(t.keys[wide.from:phrase.from]), key - fingerprint(t.keys[phrase.to:wide.to])}
}

// anchorPhrases returns the longest phrase inside the old words. If they are too
// few, it returns the phrases that reach from them to the left and to the right.
func (o *origin) anchorPhrases() map[uint64]span {
	const reach = 40 // tokens
	a, found := o.file.before, map[uint64]span{}
	longest := func(within span) {
		var best span
		var bestKey uint64
		for key, phrase := range a.phrases(within) {
			if len(a.excerpt(phrase)) > len(a.excerpt(best)) {
				best, bestKey = phrase, key
			}
		}
		if best.len() > 0 {
			found[bestKey] = best
		}
	}
	if longest(o.old); len(found) > 0 {
		return found
	}
	around := a.widen(o.old, reach)
	var left span
	for _, phrase := range a.phrases(span{max(around.from, a.body), o.old.to}) {
		left = phrase
	}
	longest(left)
	for _, phrase := range a.phrases(span{o.old.from, around.to}) {
		longest(phrase)
		break
	}
	return found
}

// longestWord returns the longest word of a span that every copy spells with the same bytes.
func (t *text) longestWord(s span) (longest string) {
	for i := s.from; i < s.to; i++ {
		name := t.tokenText(i)
		if t.tokens[i].kind == word && len(name) > len(longest) && !strings.ContainsFunc(name, func(r rune) bool { return r > 0x7f }) {
			longest = name
		}
	}
	return longest
}

// A target is a file that has copies.
type target struct {
	path   string
	edited *editedFile // nil if it was not
	// base is the text before the edits, in which copies are found.
	base, now  *text
	regions    []region // of base
	placements []placement
	unproven   []placement
	midMerge   bool
	isNew      bool
	// identical is a twin that was the same to the byte, so that the file can become so again.
	identical *editedFile

	copies                []Copy
	conflicted, overruled []*delta
}

// A placement is an origin's stretch at one of its copies.
type placement struct {
	*origin
	in      *editedFile // origin.file, or that file in a twin's own terms
	changes []change    // from in.before to in.after
	at      span        // in the target's base
	tie     tie
}

// added returns the new tokens, from the first of the changes to the last.
func (pl placement) added() span {
	return span{pl.changes[0].new.from, pl.changes[len(pl.changes)-1].new.to}
}

// inTarget returns the tokens of the target that one of the changes replaces.
func (pl placement) inTarget(c change) span { return c.old.shift(pl.at.from - pl.changes[0].old.from) }

// in returns nil if the file has no copy.
func (s *search) in(path string) *target {
	if _, isCopy := s.sourceOf(path); s.among == nil && (isCopy || s.isMerged(path)) {
		return nil
	}
	now, ok := s.Read(path)
	if !ok {
		return nil
	}
	t, source := &target{path: path, edited: s.byPath[path]}, now
	if t.edited != nil && t.edited.Before != "" {
		source = t.edited.Before
	} else {
		t.edited, t.isNew = nil, t.edited != nil
	}
	bonds := s.bonds.of(path, source)
	if len(bonds) == 0 && s.clues != nil && !slices.ContainsFunc(s.clues, func(clue string) bool { return strings.Contains(source, clue) }) {
		return nil
	}
	if t.edited != nil {
		t.base = t.edited.before
	} else {
		t.base = newText(source)
	}
	for _, b := range bonds {
		b.place(t)
	}
	if s.among == nil {
		s.placeByWords(t)
	}
	unwanted := func(pl placement) bool { return !s.wanted(t, pl) }
	if t.placements, t.unproven = slices.DeleteFunc(t.placements, unwanted), slices.DeleteFunc(t.unproven, unwanted); len(t.placements)+len(t.unproven) == 0 {
		return nil
	}
	t.midMerge = merge.HasConflictMarkers(now)
	switch t.now = t.base; {
	case t.edited != nil && now == t.edited.After:
		t.now = t.edited.after
	case now != source:
		t.now = newText(now)
	}
	return t
}

// placeByWords adds the places that share enough text with an origin.
func (s *search) placeByWords(t *target) {
	type point struct {
		*delta
		at int
	}
	// Two places of one change are equally long, so if they touch, one has an end of the other.
	taken, rivals := map[point]bool{}, map[int]int{}
	take := func(pl placement) {
		for i := pl.at.from; i <= pl.at.to; i++ {
			taken[point{pl.delta, i}] = true
		}
	}
	for _, pl := range t.placements {
		take(pl)
	}
	for key, phrase := range t.base.phrases(span{t.base.body, len(t.base.tokens)}) {
		anchors := s.anchors[key]
		if len(anchors) == maxContexts {
			wider := t.base.widerKeys(key, phrase)
			anchors = slices.Concat(anchors, s.anchors[wider[0]], s.anchors[wider[1]])
		}
		for _, a := range anchors {
			at := a.old.shift(phrase.from + a.offset - a.old.from)
			if at.from < t.base.body || at.to > len(t.base.tokens) || rivals[at.from] == maxRivals ||
				taken[point{a.delta, at.from}] || taken[point{a.delta, at.to}] || !slices.Equal(t.base.keysOf(at), a.file.before.keysOf(a.old)) {
				continue
			}
			c := compare(a.origin, t.base, at)
			switch pl, ok := c.placement(s.MinWords, t.path == a.file.Path && s.Source != Elsewhere); {
			case !ok, pl.tie == unproven && (s.Source == past || len(t.unproven) == maxUnproven), c.hasCloserKin(a.repeats(key, phrase.from), s.MinWords):
			case pl.tie == unproven:
				t.unproven = append(t.unproven, pl)
			default:
				t.placements = append(t.placements, pl)
				take(pl)
				rivals[at.from]++
			}
		}
	}
}

// wanted leaves out an edit's own place, and removals that only take away a repeat.
func (s *search) wanted(t *target, pl placement) bool {
	if first := pl.delta.origins[0]; t.edited == first.file && pl.at.touches(first.old) || t.edited == pl.file && pl.at.touches(pl.old) {
		return false
	}
	if name := path.Base(t.path); t.isNew && strings.Count(pl.file.After, name) > strings.Count(pl.file.Before, name) {
		return false // a new file that the edited one now points to is where its text went
	}
	if source, isCopy := s.sourceOf(pl.file.Path); isCopy && source == t.path && s.Source == Here {
		return false // the mirror carries it
	}
	if !pl.removes() && pl.new.len() > 0 || !pl.file.before.opensAt(pl.old.from) || !pl.file.before.opensAt(pl.old.to) {
		return true
	}
	imports := strings.Contains(pl.file.After, "@"+path.Base(t.path)) || strings.Contains(pl.file.After, "@../"+t.path)
	return !imports && (pl.tie == declared || (t.path != pl.file.Path || s.Source == Elsewhere) && (!s.Loaded(t.path) || !s.Loaded(pl.file.Path)))
}

// dropUnsupported removes the placements that rest on a sentence which too few
// files repeat, and then those whose other half has no place.
func dropUnsupported(targets []*target) {
	files := map[*delta]map[string]bool{}
	for _, t := range targets {
		for _, pl := range t.placements {
			if files[pl.delta] == nil {
				files[pl.delta] = map[string]bool{pl.delta.origins[0].file.Path: true}
			}
			files[pl.delta][t.path] = true
		}
	}
	for _, t := range targets {
		t.placements = slices.DeleteFunc(t.placements, func(pl placement) bool { return pl.tie == sentence && len(files[pl.delta]) < sentenceFiles })
		for before := -1; before != len(t.placements); {
			placed := map[*delta]bool{}
			for _, pl := range t.placements {
				placed[pl.delta] = true
			}
			before = len(t.placements)
			t.placements = slices.DeleteFunc(t.placements, func(pl placement) bool { return pl.lacks(placed) })
		}
		for _, pl := range t.placements {
			pl.delta.placed = true
		}
	}
}
