package carry

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// carryWith makes two changes depend on each other.
func (o *original) carryWith(other *original) {
	if o != other {
		o.needs, other.needs = append(o.needs, other), append(other.needs, o)
	}
}

// lacks reports whether a change that this one depends on is not among some.
func (o *original) lacks(uniques map[*uniqueChange]bool) bool {
	return slices.ContainsFunc(o.needs, func(other *original) bool { return !uniques[other.uniqueChange] })
}

// A pair is a kind of markup that has two ends.
type pair struct {
	name string
	// alike is set if one sign both opens and closes, and inline if it cannot leave its block.
	alike, inline bool
}

// headingMark is a pair because one way to mark a heading may give way to the other.
var headingMark = pair{name: "#", inline: true}

// pairAt returns the pair that a token is an end of, with 1 if it opens, -1 if it closes and 0 if it is none.
func (t *text) pairAt(i int) (pair, int) {
	name, token := t.tokenText(i), t.tokens[i]
	before, after := t.source[:token.start], t.source[token.end:]
	switch {
	case token.kind == fence:
		return pair{name: name, alike: true}, 1
	case token.kind == heading, t.underlines(i):
		return headingMark, 1
	case token.weight > 0 && strings.HasSuffix(before, "<"):
		return pair{name: "<" + name}, 1
	case token.weight > 0 && strings.HasSuffix(before, "</"):
		return pair{name: "<" + name}, -1
	case token.weight > 0, token.kind != word:
	case name == "--" && strings.HasSuffix(before, "<!"):
		return pair{name: name}, 1
	case name == "--" && strings.HasPrefix(after, ">"):
		return pair{name: name}, -1
	case strings.IndexByte("*_`~\"", name[0]) >= 0:
		return pair{name: name, alike: true, inline: true}, 1
	default:
		for _, ends := range [][2]string{{"(", ")"}, {"[", "]"}, {"{", "}"}, {"“", "”"}, {"（", "）"}, {"「", "」"}} {
			if n := slices.Index(ends[:], name); n >= 0 {
				return pair{name: ends[0]}, 1 - 2*n
			}
		}
	}
	return pair{}, 0
}

// unbalanced returns by how much a change alters the depth of each pair.
func unbalanced(a, b *text, c change) map[pair]int {
	depths := map[pair]int{}
	// Where tags and headings take each other's place, every section marks itself.
	restyles := a.headingsIn(c.old) != b.headingsIn(c.new) && c.replaces()
	add := func(t *text, s span, sign int) {
		for i := s.from; i < s.to; i++ {
			if p, step := t.pairAt(i); step != 0 && (!restyles || p.name[0] != '<') {
				if depths[p] += sign * step; depths[p] == 0 || p.alike && depths[p]%2 == 0 {
					delete(depths, p)
				}
			}
		}
	}
	add(a, c.old, -1)
	add(b, c.new, +1)
	return depths
}

// joinPairs joins a change to one end of a fence, tag, comment, bracket or emphasis to the change at its other end.
func (e *editedFile) joinPairs() {
	type opening struct {
		originals []*original
		depth     int
	}
	open := map[pair]opening{}
	for _, o := range e.originals {
		for p, step := range unbalanced(e.before, e.after, o.change) {
			so := open[p]
			if n := len(so.originals) - 1; n >= 0 && p.inline && breaks(e.before, span{so.originals[n].old.to, o.old.from}) > 0 {
				so = opening{}
			}
			so = opening{append(so.originals, o), so.depth + step}
			if open[p] = so; so.depth == 0 || p.alike && so.depth%2 == 0 {
				for _, other := range so.originals {
					o.carryWith(other)
				}
				delete(open, p)
			}
		}
	}
}

// spreadOverNeeds adds to a set of changes all that are joined to them.
func spreadOverNeeds(set map[*uniqueChange]bool) {
	for queue := slices.Collect(maps.Keys(set)); len(queue) > 0; queue = queue[1:] {
		for _, o := range queue[0].originals {
			for _, other := range o.needs {
				if other.uniqueChange != nil && !set[other.uniqueChange] {
					set[other.uniqueChange], queue = true, append(queue, other.uniqueChange)
				}
			}
		}
	}
}

// wholeCopies holds back each patch whose other part falls on text that is not written.
func (t *target) wholeCopies() []Copy {
	skipped := map[*uniqueChange]bool{}
	for _, c := range t.copies {
		if (c.State == Skipped || c.State == Conflict && !c.contested) && len(c.original.needs) > 0 {
			skipped[c.original.uniqueChange] = true
		}
	}
	spreadOverNeeds(skipped)
	for n, c := range t.copies {
		if c.State == Patch && skipped[c.original.uniqueChange] {
			t.copies[n].State, t.copies[n].Reason = Skipped, reasonPart
		}
	}
	return t.copies
}

// joinColumns joins the changes to a table that gained or lost a column.
func (e *editedFile) joinColumns() {
	// table returns the run of lines that a change is in, and the bars of its last row.
	table := func(t *text, s span) (span, int) {
		run := t.runs(span{max(min(s.from, s.to-1), 0), s.to})
		if run.len() == 0 || !t.inTable(run.to-1) {
			return run, 0
		}
		return run, strings.Count(t.excerpt(t.blocks(span{run.to - 1, run.to})), "|")
	}
	first := map[span]*original{}
	for _, o := range e.originals {
		run, old := table(e.before, o.old)
		if _, new := table(e.after, o.new); old > 0 && new > 0 && old != new {
			first[run] = cmp.Or(first[run], o)
			o.carryWith(first[run])
		}
	}
}

// joinNesting joins the items of a list that changed their depth, since each may be the parent of the next.
func (e *editedFile) joinNesting() {
	d := differ{a: e.before, b: e.after}
	renests := func(c change) bool { return c.replaces() && d.renested(c.old.from, c.new.from) }
	first := map[span]*original{}
	for _, o := range e.originals {
		if slices.ContainsFunc(o.changes, renests) {
			run := e.before.runs(span{o.old.from, o.old.from + 1})
			first[run] = cmp.Or(first[run], o)
			o.carryWith(first[run])
		}
	}
}
