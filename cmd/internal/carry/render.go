package carry

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
	"dedupe/segment/splice"
)

// A renderer writes one change in the manner of a copy.
type renderer struct {
	change
	a, b, t *text // the original before and after, and the copy
	at      span  // in t
	relink  func(destination string) string
	// indents maps the original's indentation to the copy's, where both have the same lines.
	indents map[string]string
	// margins are the indentation of the block that the change is in, at the original and in the copy.
	margins [2]string
	// itemGaps are what parts the nearest two items, at the original and in the copy.
	itemGaps [2]gap
	unwrap   bool // the copy keeps a paragraph on one line, and the original does not
}

func (on resolver) render(fc *foundCopy, c change, t *text, at span) splice.Edit {
	r := renderer{change: c, a: fc.in.before, b: fc.in.after, t: t, at: at}
	r.relink = func(destination string) string {
		if moved, works := on.relink(destination, fc.file.Path, on.path); works {
			return moved
		}
		return r.withOwnBase(destination)
	}
	r.takeInMovedSign()
	r.learnLayout(r.a, r.old.from, r.old.from, r.at.from)
	return r.edit()
}

// takeInMovedSign widens the change by a sign that now opens the new words, as when "config." becomes "config .env."
func (r *renderer) takeInMovedSign() {
	i, j, k := r.old.from-1, r.new.from-1, r.at.from-1
	if !sameKey(r.a, i, r.b, j) || !sameKey(r.a, i, r.t, k) || r.a.tokens[i].weight > 0 {
		return
	}
	if r.a.gapAt(i) == glued && r.b.gapAt(j) != glued && r.b.gapAt(r.new.from) == glued {
		r.old.from, r.new.from, r.at.from = i, j, k
	}
}

func (r *renderer) edit() splice.Edit {
	left, right := r.gaps()
	return splice.Edit{Span: r.t.withGaps(r.at), Text: left + r.words() + right}.Trimmed(r.t.source)
}

// learnLayout compares the copy with a model, which is laid out as the new words are. The change
// starts at a token of the model, and the two texts are in step again at resume and ownResume.
func (r *renderer) learnLayout(model *text, start, resume, ownResume int) {
	const far = 200 // tokens
	r.indents = map[string]string{}
	learn := func(i, j, step int) {
		for n := 0; n < far && sameKey(model, i, r.t, j); n++ {
			if _, known := r.indents[model.indent(i)]; !known && min(model.gapAt(i), r.t.gapAt(j)) >= wrapped {
				r.indents[model.indent(i)] = r.t.indent(j)
			}
			if r.itemGaps[0] == glued && model.continuesList(i) && r.t.continuesList(j) {
				r.itemGaps = [2]gap{model.gapAt(i), r.t.gapAt(j)}
			}
			i, j = i+step, j+step
		}
	}
	learn(start-1, r.at.from-1, -1)
	learn(resume, ownResume, +1)
	if len(model.tokens) == 0 || len(r.t.tokens) == 0 {
		return
	}
	here, there := model.blockAround(max(start-1, 0)), r.t.blockAround(max(r.at.from-1, 0))
	r.margins = [2]string{model.indent(here.from), r.t.indent(there.from)}
	r.unwrap = strings.Contains(model.excerpt(here), "\n") && !strings.Contains(r.t.excerpt(there), "\n") && there.len() >= here.len()/2
}

// sameKey reports whether two texts both have a token at these places, and the same one.
func sameKey(a *text, i int, b *text, j int) bool {
	return min(i, j) >= 0 && i < len(a.keys) && j < len(b.keys) && a.keys[i] == b.keys[j]
}

// gaps returns the white space before and after the new words. The copy keeps
// its own wherever the edit left the original's as it was.
func (r *renderer) gaps() (left, right string) {
	keepLeft, keepRight := r.sameGap(r.old.from, r.new.from), r.sameGap(r.old.to, r.new.to)
	atStart, atEnd := r.at.from == 0, r.at.to == len(r.t.keys)
	// Where the texts part, the gap belongs to what the copy has there.
	endsHere := !sameKey(r.a, r.old.to, r.t, r.at.to)
	startsHere := !sameKey(r.a, r.old.from-1, r.t, r.at.from-1)
	switch {
	case r.new.len() == 0:
		return r.gapAfterDeletion(keepLeft, keepRight, endsHere), ""
	case r.old.len() > 0:
		endsBlock := endsHere && r.b.gapAt(r.new.to) >= newLine
		keepLeft, keepRight = keepLeft || atStart, keepRight || atEnd || endsBlock
	case endsHere && !startsHere && r.b.opensAt(r.new.to), atEnd:
		keepLeft, keepRight = false, true
	case startsHere && !endsHere && r.b.opensAt(r.new.from), atStart:
		keepLeft, keepRight = true, false
	case keepLeft && keepRight && r.t.gapAt(r.at.from).inline():
		keepLeft = r.b.gapAt(r.new.from) == r.a.gapAt(r.old.from)
		keepRight = !keepLeft
	}
	if left = r.t.gapText(r.at.from); !keepLeft && !r.afterBullet() {
		left = r.newGap(r.new.from)
	}
	if right = r.t.gapText(r.at.to); !keepRight {
		right = r.newGap(r.new.to)
	}
	return left, right
}

// afterBullet reports whether the change opens an item, whose words stay on the bullet's line.
func (r *renderer) afterBullet() bool {
	return r.at.from > 0 && r.t.tokens[r.at.from-1].kind == item && r.t.gapAt(r.at.from) == spaced
}

// gapAfterDeletion chooses which of the two gaps around deleted words stays.
func (r *renderer) gapAfterDeletion(keepLeft, keepRight, endsHere bool) string {
	left, right := r.t.gapAt(r.at.from), r.t.gapAt(r.at.to)
	atStart := r.at.from == 0
	switch {
	case r.afterBullet() && right.inline():
		return r.t.gapText(r.at.from)
	case right == edge, keepRight && (!keepLeft || right >= left), endsHere && !atStart && right >= max(newLine, left):
		return r.t.gapText(r.at.to)
	case keepLeft, atStart:
		return r.t.gapText(r.at.from)
	}
	return r.newGap(r.new.from)
}

// sameGap reports whether a gap of the old text and one of the new differ in wrapping at most.
func (r *renderer) sameGap(i, j int) bool {
	old, new := r.a.gapAt(i), r.b.gapAt(j)
	if old != new || old == edge || old.inline() {
		return old == new || old.inline() && new.inline()
	}
	if r.a == r.t { // the old text is the copy's, and is indented in its manner
		return r.a.indent(i) == r.indented(r.b.indent(j))
	}
	return r.a.indent(i) == r.b.indent(j)
}

// withoutReturns keeps a space for a stray carriage return, which parts two words.
var withoutReturns = strings.NewReplacer("\r\n", "\n", "\r", " ")

// newGap returns the gap before a token of the new text, with the copy's line ends and indentation.
func (r *renderer) newGap(i int) string {
	lines := strings.Split(withoutReturns.Replace(r.b.gapText(i)), "\n")
	gap := r.b.gapAt(i)
	hasMoreThere := i == 0 && r.at.from > 0 || i > 0 && r.at.to < len(r.t.tokens)
	spacesItemsOtherwise := r.itemGaps[0] != r.itemGaps[1] && min(r.itemGaps[0], r.itemGaps[1]) >= newLine
	switch {
	case gap == edge && hasMoreThere:
		lines = []string{"", "", r.margins[0]}
	case gap == r.itemGaps[0] && spacesItemsOtherwise && r.b.continuesList(i):
		lines = append(make([]string, 1+r.itemGaps[1]-newLine), lines[len(lines)-1]) // as loose or tight as the copy's list
	case gap == wrapped && r.unwrap && !strings.HasSuffix(lines[0], "  "):
		return " "
	}
	for n := 1; n < len(lines); n++ {
		if lines[n] = r.indented(lines[n]); n < len(lines)-1 || i == len(r.b.tokens) && r.at.to == len(r.t.tokens) {
			lines[n] = strings.TrimRight(lines[n], " \t")
		}
	}
	return strings.Join(lines, segment.LineEnd(r.t.source))
}

func (r *renderer) indented(indent string) string {
	if own, known := r.indents[indent]; known {
		return own
	}
	if deeper, ok := strings.CutPrefix(indent, r.margins[0]); ok {
		return r.margins[1] + deeper
	}
	if shallower, ok := strings.CutPrefix(r.margins[0], indent); ok {
		return strings.TrimSuffix(r.margins[1], shallower)
	}
	return indent
}

func (r *renderer) words() string {
	var words strings.Builder
	for i := r.new.from; i < r.new.to; i++ {
		if i > r.new.from {
			words.WriteString(r.newGap(i))
		}
		switch name := r.b.tokenText(i); r.b.tokens[i].kind {
		case link:
			words.WriteString(r.relink(name))
		case heading:
			words.WriteString(strings.Repeat("#", min(max(len(name)+r.headingShift(), 1), 6)))
		default:
			words.WriteString(name)
		}
	}
	return words.String()
}

// headingShift returns how much deeper the copy has the heading above, if it has the same one.
func (r *renderer) headingShift() int {
	here, there := r.a.headingAbove(r.old.from), r.t.headingAbove(r.at.from)
	isMarked := func(t *text, s span) bool { return s.len() > 0 && t.tokens[s.from].kind == heading }
	if !isMarked(r.a, here) || !isMarked(r.t, there) || !slices.Equal(r.a.keysOf(here)[1:], r.t.keysOf(there)[1:]) {
		return 0
	}
	return len(r.t.tokenText(there.from)) - len(r.a.tokenText(here.from))
}

func withLineEnds(text, lineEnd string) string {
	return mdedit.WithLineEnds(strings.ReplaceAll(text, "\r\n", "\n"), lineEnd)
}

// patched returns a target with some of its patches.
func (p *Plan) patched(t *target, patches []splice.Edit) string {
	applied := splice.Disjoint(patches)
	source := splice.Apply(t.now.source, applied)
	after := newText(source)
	if t.identical != nil {
		if b := t.identical.after; slices.Equal(after.keys, b.keys) && slices.Equal(after.links(after.all()), b.links(b.all())) {
			return b.source
		}
	}
	source = splice.Apply(source, splice.Disjoint(append(t.relayout(after), restyleLists(t.now, after, applied)...)))
	return p.withDefinitions(t, source)
}
