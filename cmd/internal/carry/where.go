package carry

import (
	"errors"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"dedupe/segment/prose"
)

// A Match is another place that has a passage, or nearly.
type Match struct {
	Place
	Identical bool   `json:"identical"`
	Text      string `json:"-"`
}

// ErrNoText is for a line that is blank or past the end of its file.
var ErrNoText = errors.New("there is no text on that line")

// Where returns the paragraph, list item or line of code at a line of a file, and its other copies.
func Where(path, source string, line int, tree Tree, minWords int) (passage Match, copies []Match, err error) {
	a := newText(source)
	starts := append(a.lineStarts(), len(source))
	if line < 1 || line >= len(starts) || a.between(starts[line-1], starts[line]).len() == 0 {
		return passage, nil, ErrNoText
	}
	s := a.blocks(a.between(starts[line-1], starts[line]))
	// A heading or a few words say little by themselves.
	for a.weight(s) < 2*phraseWords*wordWeight && s.to < len(a.tokens) {
		s = a.blocks(span{s.from, s.to + 1})
	}
	finder := passageFinder{origin: &origin{stretch: stretch{change: change{old: s}}, file: &editedFile{before: a}}, offsets: map[uint64]int{}, minWords: minWords}
	for key, phrase := range a.phrases(s) {
		finder.offsets[key] = phrase.from - s.from
	}
	copies = slices.Concat(iter.Map(tree.Paths, func(other *string) (found []Match) {
		text, _ := tree.Read(*other)
		t := newText(text)
		for _, at := range finder.in(t) {
			if *other != path || at.to <= s.from || at.from >= s.to {
				found = append(found, Match{t.place(*other, at), slices.Equal(t.keysOf(at), a.keysOf(s)), t.excerpt(at)})
			}
		}
		return found
	})...)
	return Match{a.place(path, s), true, a.excerpt(s)}, copies, nil
}

// A passageFinder looks for the old text of an origin, allowing for differences.
type passageFinder struct {
	*origin
	offsets  map[uint64]int // of each phrase in the passage
	minWords int
}

func (f passageFinder) in(t *text) (found []span) {
	a, searched := f.file.before, 0
	for key, phrase := range t.phrases(t.all()) {
		offset, ok := f.offsets[key]
		if !ok || phrase.from < searched {
			continue
		}
		start := max(phrase.from-offset, searched)
		window := span{start, min(start+f.old.len(), len(t.tokens))}
		if !slices.Equal(t.keysOf(window), a.keysOf(f.old)) {
			window = t.widen(window, f.old.len()/4)
			window.from = max(window.from, searched)
		}
		at, shared := window, a.weight(f.old)
		for _, d := range prose.KeyDifferences(a.keysOf(f.old), t.keysOf(window)) {
			shared -= a.weight(span{d.Start, d.End}.shift(f.old.from))
			if d.Start == 0 {
				at.from = window.from + max(d.ReplEnd-d.End, 0)
			}
			if d.End == f.old.len() {
				at.to = window.from + min(d.ReplStart+d.End-d.Start, d.ReplEnd)
			}
		}
		searched = max(phrase.to, start+f.old.len()/4)
		if 5*shared < 3*max(a.weight(f.old), t.weight(span{at.from, max(at.from, at.to)})) {
			continue
		}
		if c := compare(f.origin, t, at); shared >= sentenceWeight || shared+c.left.near+c.right.near >= f.minWords*wordWeight {
			found, searched = append(found, at), at.to
		}
	}
	return found
}
