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

// An anchor is a phrase in or beside an original, which a copy must have too.
type anchor struct {
	*original
	offset int // from the phrase to the original's first token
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

// A search looks for the copies of all originals in one pass over each file.
type search struct {
	*Plan
	anchors map[uint64][]anchor
	// clues are strings of which a file must have one to be worth cutting into tokens. Nil means that any file is.
	clues       []string
	knownCopies *knownCopies
	similar     *similarSearch
}

const (
	// maxContexts bounds how many files that made one change lend it their surroundings.
	maxContexts = 16
	// maxRivals bounds the different changes that are kept for one place. Two are a conflict already.
	maxRivals = 4
	// maxRepeats bounds, on each side, the places in an edited file that a copy is weighed against.
	maxRepeats = 4
	// maxTooLittle bounds the places of one file that wait for another copy to vouch for them.
	maxTooLittle = 64
	// maxClues is where looking for each clue costs more than reading every word once.
	maxClues = 48
)

// findTargets returns the files that have copies or similar places, in order.
func (p *Plan) findTargets() []*target {
	s, paths := p.newSearch(), p.Paths
	if len(p.uniques)+len(s.similar.names)+len(s.similar.runs) == 0 {
		return nil
	}
	if p.among != nil {
		paths = p.among
	}
	targets := slices.DeleteFunc(parallel.Map(paths, func(path *string) *target { return s.in(*path) }), func(t *target) bool { return t == nil })
	dropUnsupported(targets)
	p.addCopiesOfCopies(targets)
	dropUnsupported(targets)
	for _, t := range targets {
		slices.SortStableFunc(t.found, func(a, b foundCopy) int { return cmp.Or(a.at.from-b.at.from, a.uniqueChange.rank-b.uniqueChange.rank) })
	}
	return slices.DeleteFunc(targets, func(t *target) bool { return len(t.found)+len(t.sightings) == 0 })
}

func (p *Plan) newSearch() *search {
	s := &search{Plan: p, anchors: map[uint64][]anchor{}, knownCopies: p.newKnownCopies(), similar: p.newSimilarSearch()}
	clues := map[string]bool{}
	for _, d := range p.uniques {
		contexts := map[uint64]bool{}
		for _, o := range d.originals {
			a := o.file.before
			context := fingerprint(a.keysOf(a.widen(o.old, 3*p.MinWords)))
			staysHere := o.old.from < a.body || o.followsOwnFile || o.file.cutDown && p.Source != past
			if contexts[context] || len(contexts) == maxContexts || staysHere {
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

// addAnchor files an original under a phrase. Once a phrase is crowded, as a stock
// one is when hundreds of files are edited, a place must match more to be compared.
func (s *search) addAnchor(key uint64, phrase span, o *original) {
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
func (o *original) anchorPhrases() map[uint64]span {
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
	base, now *text
	regions   []region // of base
	found     []foundCopy
	tooLittle []foundCopy
	sightings []sighting
	midMerge  bool
	isNew     bool
	// identical is a twin that was the same to the byte, so that the file can become so again.
	identical *editedFile

	copies                []Copy
	conflicted, overruled []*uniqueChange
}

// hasFound reports whether a place is already known to be a copy for some change.
func (t *target) hasFound(d *uniqueChange, at span) bool {
	return slices.ContainsFunc(t.found, func(fc foundCopy) bool { return fc.uniqueChange == d && fc.at.touches(at) })
}

// A foundCopy is an original's group at one of its copies.
type foundCopy struct {
	*original
	in       *editedFile // original.file, or that file in a twin's own terms
	changes  []change    // from in.before to in.after
	at       span        // in the target's base
	evidence evidence
}

// added returns the new tokens, from the first of the changes to the last.
func (fc foundCopy) added() span {
	return span{fc.changes[0].new.from, fc.changes[len(fc.changes)-1].new.to}
}

// inTarget returns the tokens of the target that one of the changes replaces.
func (fc foundCopy) inTarget(c change) span { return c.old.shift(fc.at.from - fc.changes[0].old.from) }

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
	knownCopies := s.knownCopies.of(path, source)
	mayHaveCopy := s.clues == nil || slices.ContainsFunc(s.clues, func(clue string) bool { return strings.Contains(source, clue) })
	maySeemSo := s.similar.mayBeIn(now)
	if len(knownCopies) == 0 && !mayHaveCopy && !maySeemSo {
		return nil
	}
	if t.edited != nil {
		t.base = t.edited.before
	} else {
		t.base = newText(source)
	}
	for _, b := range knownCopies {
		b.place(t)
	}
	if s.among == nil && mayHaveCopy {
		s.findByWords(t)
	}
	unwanted := func(fc foundCopy) bool { return !s.wanted(t, fc) }
	t.found, t.tooLittle = slices.DeleteFunc(t.found, unwanted), slices.DeleteFunc(t.tooLittle, unwanted)
	if len(t.found)+len(t.tooLittle) == 0 && !maySeemSo {
		return nil
	}
	t.midMerge = merge.HasConflictMarkers(now)
	switch t.now = t.base; {
	case t.edited != nil && now == t.edited.After:
		t.now = t.edited.after
	case now != source:
		t.now = newText(now)
	}
	if maySeemSo {
		t.sightings = s.similar.sightingsIn(t)
	}
	if len(t.found)+len(t.tooLittle)+len(t.sightings) == 0 {
		return nil
	}
	return t
}

// findByWords adds the places that share enough text with an original.
func (s *search) findByWords(t *target) {
	type point struct {
		*uniqueChange
		at int
	}
	// Two places of one change are equally long, so if they touch, one has an end of the other.
	taken, rivals := map[point]bool{}, map[int]int{}
	take := func(fc foundCopy) {
		for i := fc.at.from; i <= fc.at.to; i++ {
			taken[point{fc.uniqueChange, i}] = true
		}
	}
	for _, fc := range t.found {
		take(fc)
	}
	for key, phrase := range t.base.phrases(span{t.base.body, len(t.base.tokens)}) {
		anchors := s.anchors[key]
		if len(anchors) == maxContexts {
			wider := t.base.widerKeys(key, phrase)
			anchors = slices.Concat(anchors, s.anchors[wider[0]], s.anchors[wider[1]])
		}
		for _, a := range anchors {
			at := a.old.shift(phrase.from + a.offset - a.old.from)
			if !(span{t.base.body, len(t.base.tokens)}).holds(at) || rivals[at.from] == maxRivals {
				continue
			}
			if taken[point{a.uniqueChange, at.from}] || taken[point{a.uniqueChange, at.to}] || !slices.Equal(t.base.keysOf(at), a.file.before.keysOf(a.old)) {
				continue
			}
			c := compare(a.original, t.base, at)
			switch fc, ok := c.foundCopy(s.MinWords, t.path == a.file.Path && s.Source != Elsewhere); {
			case !ok, fc.evidence == tooLittle && (s.Source == past || len(t.tooLittle) == maxTooLittle):
			case c.isCopyOfAnotherPlace(a.repeats(key, phrase.from), s.MinWords):
			case fc.evidence == tooLittle:
				t.tooLittle = append(t.tooLittle, fc)
			default:
				t.found = append(t.found, fc)
				take(fc)
				rivals[at.from]++
			}
		}
	}
}

// wanted leaves out an edit's own place, and removals that only take away a repeat.
func (s *search) wanted(t *target, fc foundCopy) bool {
	if first := fc.uniqueChange.originals[0]; t.edited == first.file && fc.at.touches(first.old) || t.edited == fc.file && fc.at.touches(fc.old) {
		return false
	}
	if name := path.Base(t.path); t.isNew && strings.Count(fc.file.After, name) > strings.Count(fc.file.Before, name) {
		return false // a new file that the edited one now points to is where its text went
	}
	if source, isCopy := s.sourceOf(fc.file.Path); isCopy && source == t.path && s.Source == Here {
		return false // the mirror carries it
	}
	return !s.onlyDropsRepeat(t, fc) && (fc.evidence == declared || !s.isOwnSection(t.path, t.base, fc.at.from))
}

// onlyDropsRepeat reports whether a change removes sentences that its agents still get from the target.
func (p *Plan) onlyDropsRepeat(t *target, fc foundCopy) bool {
	if !fc.removes() && fc.new.len() > 0 || !fc.file.before.opensAt(fc.old.from) || !fc.file.before.opensAt(fc.old.to) {
		return false
	}
	imports := strings.Contains(fc.file.After, "@"+path.Base(t.path)) || strings.Contains(fc.file.After, "@../"+t.path)
	inOneFile := t.path == fc.file.Path && p.Source != Elsewhere
	wasRepeat := inOneFile || p.Loaded(t.path) && p.Loaded(fc.file.Path)
	return imports || fc.evidence < known && wasRepeat
}

// dropUnsupported removes the copies that rest on a sentence which too few
// files repeat, and then those whose other half has no place.
func dropUnsupported(targets []*target) {
	files := map[*uniqueChange]map[string]bool{}
	for _, t := range targets {
		for _, fc := range t.found {
			if files[fc.uniqueChange] == nil {
				files[fc.uniqueChange] = map[string]bool{fc.uniqueChange.originals[0].file.Path: true}
			}
			files[fc.uniqueChange][t.path] = true
		}
	}
	for _, t := range targets {
		t.found = slices.DeleteFunc(t.found, func(fc foundCopy) bool {
			return fc.evidence == sameSentence && len(files[fc.uniqueChange]) < sentenceFiles
		})
		for before := -1; before != len(t.found); {
			hasCopy := map[*uniqueChange]bool{}
			for _, fc := range t.found {
				hasCopy[fc.uniqueChange] = true
			}
			before = len(t.found)
			t.found = slices.DeleteFunc(t.found, func(fc foundCopy) bool { return fc.lacks(hasCopy) })
		}
		for _, fc := range t.found {
			fc.uniqueChange.hasCopy = true
		}
	}
}
