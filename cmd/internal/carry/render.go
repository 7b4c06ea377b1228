package carry

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/textfile"
)

// A patch replaces bytes of a target as it is now.
type patch struct {
	start, end int
	text       string
}

// A renderer writes one change in the manner of a copy.
type renderer struct {
	change
	a, b, t *text // the origin before and after, and the copy
	at      span  // in t
	relink  func(destination string) string
	// indents maps the origin's indentation to the copy's, where both have the same lines.
	indents map[string]string
	// margins are the indentation of the block that the change is in, at the origin and in the copy.
	margins [2]string
	// itemGaps are what parts the nearest two items, at the origin and in the copy.
	itemGaps [2]gap
	unwrap   bool // the copy keeps a paragraph on one line, and the origin does not
}

func (on resolver) render(pl *placement, c change, t *text, at span) patch {
	r := renderer{change: c, a: pl.in.before, b: pl.in.after, t: t, at: at, indents: map[string]string{}}
	r.relink = func(destination string) string {
		if moved, works := on.relink(destination, pl.file.Path, on.path); works {
			return moved
		}
		return r.withOwnBase(destination)
	}
	r.learnLayout()
	start, _ := t.gapBytes(at.from)
	_, end := t.gapBytes(at.to)
	left, right := r.gaps()
	return patch{start, end, left + r.words() + right}.trimmed(t.source)
}

// trimmed leaves out the bytes at each end that stay as they are.
func (p patch) trimmed(source string) patch {
	for p.start < p.end && p.text != "" && source[p.start] == p.text[0] {
		p.start, p.text = p.start+1, p.text[1:]
	}
	for p.start < p.end && p.text != "" && source[p.end-1] == p.text[len(p.text)-1] {
		p.end, p.text = p.end-1, p.text[:len(p.text)-1]
	}
	return p
}

func (r *renderer) learnLayout() {
	const far = 200 // tokens
	learn := func(i, j, step int) {
		for n := 0; n < far && min(i, j) >= 0 && i < len(r.a.keys) && j < len(r.t.keys) && r.a.keys[i] == r.t.keys[j]; n++ {
			if _, known := r.indents[r.a.indent(i)]; !known && r.a.gapAt(i) >= wrapped && r.t.gapAt(j) >= wrapped {
				r.indents[r.a.indent(i)] = r.t.indent(j)
			}
			if r.itemGaps[0] == glued && r.a.continuesList(i) && r.t.continuesList(j) {
				r.itemGaps = [2]gap{r.a.gapAt(i), r.t.gapAt(j)}
			}
			i, j = i+step, j+step
		}
	}
	learn(r.old.from-1, r.at.from-1, -1)
	learn(r.old.from, r.at.from, +1)
	if len(r.a.tokens) == 0 || len(r.t.tokens) == 0 {
		return
	}
	block := func(t *text, i int) span { return t.blocks(span{max(i-1, 0), max(i, 1)}) }
	here, there := block(r.a, r.old.from), block(r.t, r.at.from)
	r.margins = [2]string{r.a.indent(here.from), r.t.indent(there.from)}
	r.unwrap = strings.Contains(r.a.excerpt(here), "\n") && !strings.Contains(r.t.excerpt(there), "\n") && there.len() >= here.len()/2
}

// gaps returns the white space before and after the new words. The copy keeps
// its own wherever the edit left the origin's as it was.
func (r *renderer) gaps() (left, right string) {
	keepLeft, keepRight := r.sameGap(r.old.from, r.new.from), r.sameGap(r.old.to, r.new.to)
	ownLeft, ownRight := r.t.gapText(r.at.from), r.t.gapText(r.at.to)
	// Where the texts part, the gap belongs to what the copy has there.
	endsHere := r.old.to == len(r.a.keys) || r.at.to == len(r.t.keys) || r.a.keys[r.old.to] != r.t.keys[r.at.to]
	startsHere := r.old.from == 0 || r.at.from == 0 || r.a.keys[r.old.from-1] != r.t.keys[r.at.from-1]
	switch {
	case r.new.len() == 0:
		if keepRight && (!keepLeft || r.t.gapAt(r.at.to) >= r.t.gapAt(r.at.from)) || r.t.gapAt(r.at.to) == edge || endsHere && r.t.gapAt(r.at.to) >= max(newLine, r.t.gapAt(r.at.from)) && r.at.from > 0 {
			return "", ownRight
		} else if keepLeft || r.at.from == 0 {
			return ownLeft, ""
		}
		return r.newGap(r.new.from), ""
	case r.old.len() > 0:
		keepLeft, keepRight = keepLeft || r.at.from == 0, keepRight || r.at.to == len(r.t.keys) || endsHere && r.b.gapAt(r.new.to) >= newLine
	case endsHere && !startsHere && r.b.opensAt(r.new.to), r.at.to == len(r.t.keys):
		keepLeft, keepRight = false, true
	case startsHere && !endsHere && r.b.opensAt(r.new.from), r.at.from == 0:
		keepLeft, keepRight = true, false
	case keepLeft && keepRight && r.t.gapAt(r.at.from).inline():
		keepLeft = r.b.gapAt(r.new.from) == r.a.gapAt(r.old.from)
		keepRight = !keepLeft
	}
	if left, right = ownLeft, ownRight; !keepLeft {
		left = r.newGap(r.new.from)
	}
	if !keepRight {
		right = r.newGap(r.new.to)
	}
	return left, right
}

// sameGap reports whether a gap of the old text and one of the new differ in wrapping at most.
func (r *renderer) sameGap(i, j int) bool {
	old, new := r.a.gapAt(i), r.b.gapAt(j)
	return old.inline() && new.inline() || old == new && (old == edge || r.a.indent(i) == r.b.indent(j))
}

// newGap returns the gap before a token of the new text, with the copy's line ends and indentation.
func (r *renderer) newGap(i int) string {
	lines := strings.Split(strings.ReplaceAll(r.b.gapText(i), "\r", ""), "\n")
	switch gap := r.b.gapAt(i); {
	case gap == edge && (i == 0 && r.at.from > 0 || i > 0 && r.at.to < len(r.t.tokens)):
		lines = []string{"", "", r.margins[0]}
	case gap == r.itemGaps[0] && gap >= newLine && r.itemGaps[1] >= newLine && gap != r.itemGaps[1] && r.b.continuesList(i):
		lines = append(make([]string, 1+r.itemGaps[1]-newLine), lines[len(lines)-1]) // as loose or tight as the copy's list
	case gap == wrapped && r.unwrap && !strings.HasSuffix(lines[0], "  "):
		return " "
	}
	for n := 1; n < len(lines); n++ {
		if lines[n] = r.indented(lines[n]); n < len(lines)-1 || i == len(r.b.tokens) && r.at.to == len(r.t.tokens) {
			lines[n] = strings.TrimRight(lines[n], " \t")
		}
	}
	return strings.Join(lines, textfile.LineEnd(r.t.source))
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
	if here.len() == 0 || there.len() == 0 || r.a.tokens[here.from].kind != heading || r.t.tokens[there.from].kind != heading || !slices.Equal(r.a.keysOf(here)[1:], r.t.keysOf(there)[1:]) {
		return 0
	}
	return len(r.t.tokenText(there.from)) - len(r.a.tokenText(here.from))
}

func withLineEnds(text, lineEnd string) string {
	return mdedit.WithLineEnds(strings.ReplaceAll(text, "\r\n", "\n"), lineEnd)
}

// splice applies patches, leaving out any that overlaps an earlier one, and returns those that it applied, in order.
func splice(source string, patches []patch) (string, []patch) {
	slices.SortStableFunc(patches, func(a, b patch) int { return a.start - b.start })
	var out strings.Builder
	var applied []patch
	end := 0
	for _, p := range patches {
		if n := len(applied) - 1; n < 0 || p.start >= end && (p.start != applied[n].start || p.text != applied[n].text) {
			out.WriteString(source[end:p.start] + p.text)
			end, applied = p.end, append(applied, p)
		}
	}
	return out.String() + source[end:], applied
}

// patched returns a target with some of its patches.
func (p *Plan) patched(t *target, patches []patch) string {
	source, applied := splice(t.now.source, patches)
	after := newText(source)
	if t.identical != nil {
		if b := t.identical.after; slices.Equal(after.keys, b.keys) && slices.Equal(after.links(after.all()), b.links(b.all())) {
			return b.source
		}
	}
	source, _ = splice(source, append(t.relayout(after), restyleLists(t.now, after, applied)...))
	return p.withDefinitions(t, source)
}
