package carry

import (
	"slices"

	"dedupe/segment/prose"
)

const (
	// A sentence or line is similar if it is the same and has shortWeight, or has longWeight and is nearlyAlike.
	shortWeight = 2 * wordWeight
	longWeight  = 8 * wordWeight
	nearlyAlike = 0.7
)

// A probe is a sentence, or a line that stands alone, that an edit changed or added text after.
type probe struct {
	*original
	sentence span // of its file before the edit
	words    []rune
}

// A sentenceSearch finds the sentences that are, or are nearly, those that were edited.
type sentenceSearch struct {
	exact, byPhrase map[uint64][]*probe
	weights         map[*original]int // of all its probes
	lost            map[*editedFile]map[uint64]int
}

func newSentenceSearch() sentenceSearch {
	return sentenceSearch{map[uint64][]*probe{}, map[uint64][]*probe{}, map[*original]int{}, map[*editedFile]map[uint64]int{}}
}

// lostBy returns how many times fewer a file has each sentence than it had.
func (s sentenceSearch) lostBy(e *editedFile) map[uint64]int {
	if s.lost[e] == nil {
		s.lost[e] = map[uint64]int{}
		for t, count := range map[*text]int{e.before: 1, e.after: -1} {
			for sentence := range t.eachSentence(t.all()) {
				s.lost[e][fingerprint(t.keysOf(sentence))] += count
			}
		}
	}
	return s.lost[e]
}

// addsSentences reports whether the change puts whole sentences between two others.
func (o *original) addsSentences() bool { return o.file.before.sentences(o.old).len() == 0 }

func (s sentenceSearch) add(o *original) (clues []clue) {
	a := o.file.before
	within, least := a.sentences(o.old), shortWeight
	if o.addsSentences() {
		// Only what goes on with a paragraph, list or code belongs to the sentence above.
		b := o.file.after
		if o.old.from == 0 || b.gapAt(o.new.from) >= blankLine && !b.continuesList(o.new.from) {
			return nil
		}
		within, least = a.sentences(span{o.old.from - 1, o.old.from}), 2*shortWeight
	}
	file := func(index map[uint64][]*probe, key uint64, p *probe) {
		if len(index[key]) < maxContexts {
			index[key] = append(index[key], p)
		}
	}
	for sentence := range a.eachSentence(within) {
		if a.weight(sentence) < least || !slices.ContainsFunc(o.changes, func(c change) bool { return c.old.touches(sentence) }) {
			continue
		}
		if onlyMoved := a != o.file.after && s.lostBy(o.file)[fingerprint(a.keysOf(sentence))] <= 0; onlyMoved && !o.addsSentences() {
			continue
		}
		p := &probe{o, sentence, a.words(sentence)}
		s.weights[o], clues = s.weights[o]+a.weight(sentence), append(clues, a.clueTo(sentence))
		if file(s.exact, fingerprint(a.keysOf(sentence)), p); a.weight(sentence) >= longWeight && !o.addsSentences() {
			for key := range a.phrases(sentence) {
				file(s.byPhrase, key, p)
			}
		}
	}
	return clues
}

// like returns the probes that a sentence is similar to. In the edited file itself, it must be the same.
func (s sentenceSearch) like(t *target, sentence span) []*probe {
	found := slices.Clone(s.exact[fingerprint(t.now.keysOf(sentence))])
	if t.now.weight(sentence) < longWeight {
		return found
	}
	var words []rune
	tried := slices.Clone(found)
	for key := range t.now.phrases(sentence) {
		for _, p := range s.byPhrase[key] {
			if slices.Contains(tried, p) || p.file.Path == t.path {
				continue
			}
			if tried = append(tried, p); words == nil {
				words = t.now.words(sentence)
			}
			if likeness(words, p.words) >= nearlyAlike {
				found = append(found, p)
			}
		}
	}
	return found
}

// A stretch is some sentences of a target, and those of an original that they are like.
type stretch struct {
	*original
	probed, at span
}

func (s sentenceSearch) in(p *Plan, t *target) (sightings []sighting) {
	var stretches []*stretch
	open := map[*original]*stretch{}
	for sentence := range t.now.eachSentence(t.now.all()) {
		for _, probe := range s.like(t, sentence) {
			st := open[probe.original]
			if st != nil && st.at.to > sentence.from {
				continue
			}
			// The sentences between may have been too short to look for.
			if st == nil || probe.sentence.from < st.probed.to || t.now.weight(span{st.at.to, sentence.from}) > longWeight {
				st = &stretch{probe.original, probe.sentence, sentence}
				open[probe.original], stretches = st, append(stretches, st)
			}
			st.probed.to, st.at.to = probe.sentence.to, sentence.to
		}
	}
	for _, st := range stretches {
		enough := st.file.before.weight(st.probed) >= min(s.weights[st.original]/2, p.MinWords*wordWeight)
		if l, ok := st.sighting(p, t); ok && enough && !p.onlyDropsRepeat(t, foundCopy{original: st.original}) {
			sightings = append(sightings, l)
		}
	}
	return sightings
}

// sighting fails if the stretch has none of the words that were changed, or has the new ones. It is writable if it has them all.
func (st stretch) sighting(p *Plan, t *target) (sighting, bool) {
	a, b := st.file.before, st.file.after
	if st.addsSentences() {
		next := t.now.widen(span{st.at.to, st.at.to}, st.new.len())
		if slices.Equal(t.now.keys[st.at.to:next.to], b.keysOf(st.new)) || holdsMost(t.now, t.now.all(), b, st.new) {
			return sighting{}, false
		}
	}
	if whole := a.sentences(st.old); whole.len() > 0 { // with the signs and short lines at its ends, if they are there too
		for st.probed.from > whole.from && sameKey(a, st.probed.from-1, t.now, st.at.from-1) {
			st.probed.from, st.at.from = st.probed.from-1, st.at.from-1
		}
		for st.probed.to < whole.to && sameKey(a, st.probed.to, t.now, st.at.to) {
			st.probed.to, st.at.to = st.probed.to+1, st.at.to+1
		}
	}
	var differences mapping
	for _, d := range prose.KeyDifferences(a.keysOf(st.probed), t.now.keysOf(st.at)) {
		differences = append(differences, change{span{d.Start, d.End}, span{d.ReplStart, d.ReplEnd}})
	}
	l, hasOld := sighting{Similar: Similar{Place: t.now.place(t.path, st.at)}, of: st.original}, st.removes() && st.old.holds(st.probed)
	l.slight = a.weight(st.probed) < longWeight && !st.sharesNeighbour(t.now)
	for _, c := range st.changes {
		within := span{max(c.old.from, st.probed.from), min(c.old.to, st.probed.to)}
		at, intact := differences.follow(within.shift(-st.probed.from))
		if within.len() < 0 || !intact {
			continue
		}
		if hasOld = true; within == c.old {
			l.patches = append(l.patches, resolver{Plan: p, target: t}.render(&foundCopy{original: st.original, in: st.file}, c, t.now, at.shift(st.at.from)))
		}
	}
	if len(l.patches) < len(st.changes) || len(st.needs) > 0 {
		l.patches = nil
	}
	return l, hasOld
}

// sharesNeighbour reports whether some words beside the stretch are the same too.
func (st stretch) sharesNeighbour(t *text) bool {
	a := st.file.before
	above, below := a.sentences(span{max(st.probed.from-1, 0), st.probed.from}), a.sentences(a.widen(span{st.probed.to, st.probed.to}, 1))
	return slices.ContainsFunc([]span{above, {st.probed.to, below.to}}, func(s span) bool {
		there := s.shift(st.at.to - st.probed.to)
		if s == above {
			there = s.shift(st.at.from - st.probed.from)
		}
		return a.weight(s) >= shortWeight && t.all().holds(there) && slices.Equal(a.keysOf(s), t.keysOf(there))
	})
}
