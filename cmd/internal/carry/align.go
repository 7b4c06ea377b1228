package carry

import (
	"slices"

	"dedupe/segment/prose"
	"dedupe/segment/splice"
)

// An Alignment sets a copy beside another wording of its text. With no base, nothing
// shows which of the two changed, so whole blocks that only the copy has count as its own.
type Alignment struct {
	Differences []Difference // in order

	d     differ   // from the copy to the other wording
	pairs []change // the sentences that are versions of each other
}

// A Difference is one place where the copy could take the other wording.
type Difference struct {
	Old, New string
	Sentence string // of the other wording, around New
	At       [2]int // where it is in the other wording; equal for one place in any alignment with that
	// Stays is set where the copy keeps its text. The caller may set it in others too.
	Stays bool
	// Reworded is set inside a sentence that both have, and AtEdge before or after all that they share.
	Reworded, AtEdge, AddsBlocks bool

	changes []change
}

// Align compares two passages, whatever their wrapping, bullets and indentation.
func Align(own, other string) *Alignment {
	a := &Alignment{d: differ{a: newText(own), b: newText(other), anyIndent: true}}
	a.pairUp()
	for n := range a.pairs {
		a.widen(n)
	}
	for n, pair := range a.pairs {
		a.pairs[n] = change{a.d.a.withoutMarker(pair.old), a.d.b.withoutMarker(pair.new)}
	}
	for n := range len(a.pairs) + 1 {
		if a.addGap(n); n < len(a.pairs) {
			a.addRewordings(a.pairs[n])
		}
	}
	// Beside blocks of its own between the shared ones, the copy may lack others on purpose.
	if slices.ContainsFunc(a.Differences, func(d Difference) bool { return d.AddsBlocks && !d.AtEdge && d.Old != "" }) {
		for n, d := range a.Differences {
			a.Differences[n].Stays = d.Stays || d.AddsBlocks
		}
	}
	return a
}

func (a *Alignment) pairUp() {
	oldStarts, oldKeys := sentenceKeys(a.d.a)
	newStarts, newKeys := sentenceKeys(a.d.b)
	i, j := 0, 0
	same := func(until int) {
		for ; i < until; i, j = i+1, j+1 {
			a.pairs = append(a.pairs, change{span{oldStarts[i], oldStarts[i+1]}, span{newStarts[j], newStarts[j+1]}})
		}
	}
	for _, run := range prose.KeyDifferences(oldKeys, newKeys) {
		same(run.Start)
		alike := a.d.pairSentences(oldStarts[run.Start:run.End+1], newStarts[run.ReplStart:run.ReplEnd+1])
		a.pairs = append(a.pairs, slices.DeleteFunc(alike, func(c change) bool { return !slices.Equal(a.d.a.role(c.old), a.d.b.role(c.new)) })...)
		i, j = run.End, run.ReplEnd
	}
	same(len(oldKeys))
}

// role is equal for sentences that can be versions of each other: code and code,
// rows with one first cell, and headings or fences that are the same throughout.
func (t *text) role(s span) []rune {
	switch first := t.tokens[s.from]; {
	case first.kind == heading, first.kind == fence:
		return t.levelless(s)
	case first.code:
		return []rune{rune(fence)}
	case t.tokenText(s.from) == "|":
		cell := slices.Index(t.keysOf(s)[1:], t.keys[s.from])
		return t.keysOf(s)[:cell+1]
	}
	return nil
}

// withoutMarker leaves out an item's bullet and tick box, which are each list's own, and a heading's level.
func (t *text) withoutMarker(s span) span {
	if s.len() == 0 || t.tokens[s.from].kind != item && t.tokens[s.from].kind != heading {
		return s
	}
	s.from++
	for _, length := range []int{2, 3} {
		if box := (span{s.from, s.from + length}); box.to < s.to && slices.Contains([]string{"[ ]", "[x]", "[X]"}, t.excerpt(box)) {
			return span{box.to, s.to}
		}
	}
	return s
}

// gap returns what lies between pair n and the one before it.
func (a *Alignment) gap(n int) change {
	gap := change{a.d.a.all(), a.d.b.all()}
	if n > 0 {
		gap.old.from, gap.new.from = a.pairs[n-1].old.to, a.pairs[n-1].new.to
	}
	if n < len(a.pairs) {
		gap.old.to, gap.new.to = a.pairs[n].old.from, a.pairs[n].new.from
	}
	return gap
}

// widen lets a pair take in a sentence beside it, where one side has split what the other has joined.
func (a *Alignment) widen(n int) {
	alike := func(c change) float64 { return likeness(a.d.a.words(c.old), a.d.b.words(c.new)) }
	before, after, pair := a.gap(n), a.gap(n+1), a.pairs[n]
	for _, wider := range []change{
		{a.d.a.withSentence(pair.old, before.old), pair.new}, {a.d.a.withSentence(pair.old, after.old), pair.new},
		{pair.old, a.d.b.withSentence(pair.new, before.new)}, {pair.old, a.d.b.withSentence(pair.new, after.new)},
	} {
		if alike(wider) > alike(a.pairs[n]) {
			a.pairs[n] = wider
		}
	}
}

// withSentence adds to a span the nearest sentence of a gap beside it, if that is in the same block.
func (t *text) withSentence(s, gap span) span {
	switch {
	case gap.len() == 0:
	case gap.to == s.from && t.gapAt(s.from) < newLine:
		return t.sentences(span{s.from - 1, s.to})
	case gap.from == s.to && t.gapAt(s.to) < newLine:
		return t.sentences(span{s.from, s.to + 1})
	}
	return s
}

func (a *Alignment) addRewordings(pair change) {
	if pair.old.len() == 0 || pair.new.len() == 0 || a.d.same(pair) {
		return
	}
	d := differ{a: a.d.a, b: a.d.b}
	d.reword(pair)
	groups := d.groups
	if slices.ContainsFunc(groups, func(s changeGroup) bool { return !a.balances(s.change) }) {
		groups = []changeGroup{joined(groups)}
	}
	for _, s := range groups {
		a.add(s, Difference{Reworded: true, Stays: !a.balances(s.change)})
	}
}

// balances reports whether a change leaves no bracket, emphasis, tag or fence open.
func (a *Alignment) balances(c change) bool {
	open := unbalanced(a.d.a, a.d.b, c)
	delete(open, headingMark)
	return len(open) == 0
}

func (a *Alignment) add(s changeGroup, d Difference) {
	d.Old, d.New, d.changes = a.d.a.excerpt(s.old), a.d.b.excerpt(s.new), s.changes
	d.Sentence, d.At = a.d.b.excerpt(a.d.b.sentences(s.new)), [2]int{s.new.from, s.new.to}
	if d.Old+d.New != "" {
		a.Differences = append(a.Differences, d)
	}
}

// split cuts a gap into the rest of the block before it, whole blocks, and the start of the block after it.
func (t *text) split(gap span) (tail, whole, head span) {
	whole = gap
	if gap.from > 0 {
		whole.from = min(t.blocks(span{gap.from - 1, gap.from}).to, gap.to)
	}
	if gap.to < len(t.tokens) {
		whole.to = max(t.blocks(span{gap.to, gap.to + 1}).from, whole.from)
	}
	head = t.withoutMarker(span{whole.to, len(t.tokens)})
	return span{gap.from, whole.from}, whole, span{min(head.from, gap.to), gap.to}
}

// addGap adds the sentences that only one side has between pair n and the one before.
func (a *Alignment) addGap(n int) {
	const mostRewritten = 2 // sentences; more are likelier the copy's own
	own, other, gap := a.d.a, a.d.b, a.gap(n)
	var parts [3]change
	parts[0].old, parts[1].old, parts[2].old = own.split(gap.old)
	parts[0].new, parts[1].new, parts[2].new = other.split(gap.new)
	atEdge := n == 0 || n == len(a.pairs)
	ownsEdge := atEdge && parts[0].old.len()+parts[1].old.len()+parts[2].old.len() > 0
	for i, c := range parts {
		moved := holdsMost(own, own.all(), other, c.new) || holdsMost(other, other.all(), own, c.old)
		d := Difference{AddsBlocks: i == 1, Stays: ownsEdge || moved || !a.balances(c) || own.sentencesIn(c.old) > mostRewritten}
		if d.AddsBlocks {
			d.Stays = d.Stays || c.old.len() > 0 || own.gapAt(c.old.from) < newLine || !a.builtAlikeAround(n)
		}
		// One more sentence in a shared list item is still inside the shared text.
		d.AtEdge = atEdge && (d.AddsBlocks || c.new.len() == 0 || other.blockKind(c.new.from) != item)
		a.add(changeGroup{c, []change{c}}, d)
	}
}

// builtAlikeAround reports whether the pairs on each side of a gap stand in blocks of one kind, at one step apart.
func (a *Alignment) builtAlikeAround(n int) bool {
	var deeper []int
	for _, pair := range a.pairs[max(n-1, 0):min(n+1, len(a.pairs))] {
		i, j := a.d.a.blockAround(pair.old.to-1).from, a.d.b.blockAround(pair.new.to-1).from
		if a.d.a.tokens[i].kind != a.d.b.tokens[j].kind {
			return false
		}
		deeper = append(deeper, int(a.d.a.tokens[i].depth)-int(a.d.b.tokens[j].depth))
	}
	return len(slices.Compact(deeper)) == 1
}

func (t *text) blockAround(i int) span { return t.blocks(span{i, i + 1}) }

func (t *text) blockKind(i int) kind { return t.tokens[t.blockAround(i).from].kind }

func (t *text) sentencesIn(s span) int {
	from, _ := slices.BinarySearch(t.sentenceStarts(), s.from)
	to, _ := slices.BinarySearch(t.sentenceStarts(), s.to)
	return to - from
}

// SharesEdges reports whether the two start, and whether they end, with versions of one sentence.
func (a *Alignment) SharesEdges() (start, end bool) {
	if len(a.pairs) == 0 {
		return false, false
	}
	first, last := a.gap(0), a.gap(len(a.pairs))
	return a.d.a.withoutMarker(a.d.a.all()).from == first.old.to && a.d.b.withoutMarker(a.d.b.all()).from == first.new.to,
		last.old.len()+last.new.len() == 0
}

// Apply returns the copy, in its own layout, with the other wording wherever it does not stay.
func (a *Alignment) Apply() string {
	own, other := a.d.a, a.d.b
	var edits []splice.Edit
	for _, d := range a.Differences {
		for _, c := range d.changes {
			if !d.Stays {
				r := renderer{change: c, a: own, b: other, t: own, at: c.old, relink: func(destination string) string { return destination }}
				r.learnLayout(other, c.new.from, c.new.to, c.old.to)
				edits = append(edits, r.edit())
			}
		}
	}
	edits = splice.Disjoint(edits)
	source := splice.Apply(own.source, edits)
	return splice.Apply(source, splice.Disjoint(restyleLists(own, newText(source), edits)))
}
