package carry

import (
	"errors"
	"slices"
)

// A Match is another place that has a passage, or nearly.
type Match struct {
	Place
	Identical bool   `json:"identical"`
	Similar   bool   `json:"-"` // it is neither the same nor a copy
	Text      string `json:"-"`
}

// ErrNoText is for a line that is blank or past the end of its file.
var ErrNoText = errors.New("there is no text on that line")

// Where returns the paragraph, list item or line of code at a line of a file, and the places that an edit to it would reach or name.
func Where(path, source string, line int, tree Tree, minWords int) (passage Match, copies []Match, err error) {
	a := newText(source)
	starts := append(a.lineStarts(), len(a.source))
	if line < 1 || line >= len(starts) || a.between(starts[line-1], starts[line]).len() == 0 {
		return passage, nil, ErrNoText
	}
	s := a.blocks(a.between(starts[line-1], starts[line]))
	// A heading or a few words say little by themselves.
	for a.weight(s) < 2*phraseWords*wordWeight && s.to < len(a.tokens) {
		s = a.blocks(span{s.from, s.to + 1})
	}
	p := newPlan(tree, tree, Options{MinWords: minWords})
	p.seeksSimilar = true
	p.supposeEdits(&editedFile{File: &File{Path: path, Before: source, After: source}, before: a, after: a}, s)
	for _, t := range p.findTargets() {
		for _, at := range t.extentsOf(a, s) {
			if t.path != path || at.to <= s.from || at.from >= s.to {
				copies = append(copies, Match{t.base.place(t.path, at), slices.Equal(t.base.keysOf(at), a.keysOf(s)), false, t.base.excerpt(at)})
			}
		}
		for _, l := range t.sightings {
			if !l.overlaps(a.place(path, s)) && !slices.ContainsFunc(copies, func(m Match) bool { return m.overlaps(l.Place) }) {
				identical := slices.Equal(t.now.keysOf(t.now.blockAround(t.now.tokenOnLine(l.StartLine))), a.keysOf(s))
				copies = append(copies, Match{Place: l.Place, Identical: identical, Similar: !identical})
			}
		}
	}
	return Match{a.place(path, s), true, false, a.excerpt(s)}, copies, nil
}

// supposeEdits plans as if some words throughout a span had each been retyped.
func (p *Plan) supposeEdits(e *editedFile, s span) {
	const most = 40
	e.indexPhrases()
	e.regions, p.edited = regionsOf(e.before), []*editedFile{e}
	for i := s.from; i < s.to; i += 1 + s.len()/most {
		if word := (span{i, i + 1}); e.before.weight(word) > 0 {
			retyped := change{word, word}
			o := &original{changeGroup: changeGroup{retyped, []change{retyped}}, file: e, uniqueChange: newUniqueChange(len(p.uniques))}
			o.uniqueChange.originals, e.originals, p.uniques = []*original{o}, append(e.originals, o), append(p.uniques, o.uniqueChange)
		}
	}
}

// extentsOf returns the whole copies of a passage that the words found in the target belong to.
func (t *target) extentsOf(a *text, passage span) (extents []span) {
	for _, fc := range t.found {
		last := len(extents) - 1
		if last >= 0 && extents[last].holds(fc.at) {
			continue
		}
		aligned := passage.shift(fc.at.from - fc.old.from)
		aligned = span{max(aligned.from, 0), min(aligned.to, len(t.base.tokens))}
		if !slices.Equal(t.base.keysOf(aligned), a.keysOf(passage)) {
			block := t.base.blocks(fc.at)
			aligned = t.base.sentences(span{max(aligned.from, block.from), min(aligned.to, block.to)})
		}
		if last >= 0 && aligned.from < extents[last].to {
			extents[last].to = max(extents[last].to, aligned.to)
		} else {
			extents = append(extents, aligned)
		}
	}
	return extents
}
