package carry

import (
	"cmp"
	"slices"

	"dedupe/segment"
	"dedupe/segment/splice"
)

// relayout returns the patches for each run of lines that was the same to the byte as the edited one,
// has the same words again, and differs in more than wrapping, bullets and widths of indentation.
func (t *target) relayout(patched *text) (patches []splice.Edit) {
	type model struct {
		*text
		span
	}
	models, last := map[uint64]model{}, span{}
	for _, fc := range t.found {
		a, b, new := fc.in.before, fc.in.after, fc.added()
		// withNeighbours takes in the words that the new ones join.
		withNeighbours := func(t *text, s span) span {
			if b.gapAt(new.from) < blankLine {
				s.from = max(s.from-1, 0)
			}
			if b.gapAt(new.to) < blankLine {
				s.to = min(s.to+1, len(t.tokens))
			}
			return t.runs(s)
		}
		own := withNeighbours(t.base, fc.at)
		if own.len() == 0 || own == last {
			continue
		}
		if last = own; a.lines(withNeighbours(a, fc.at.shift(fc.changes[0].old.from-fc.at.from))) == t.base.lines(own) {
			for run := range b.eachRun(b.runs(new)) {
				models[fingerprint(b.keysOf(run))] = model{b, run}
			}
		}
	}
	if len(models) == 0 {
		return nil
	}
	for run := range t.now.eachRun(t.now.all()) { // one that this sync leaves alone
		delete(models, fingerprint(t.now.keysOf(run)))
	}
	for run := range patched.eachRun(patched.all()) {
		m, ok := models[fingerprint(patched.keysOf(run))]
		if ok && slices.Equal(m.links(m.span), patched.links(run)) && (m.inTable(m.to-1) || !slices.Equal(m.shape(m.span), patched.shape(run))) {
			end := int(patched.tokens[run.to-1].end)
			lines := withLineEnds(m.lines(m.span), segment.LineEnd(patched.source))
			patches = append(patches, splice.Replace(end-len(patched.lines(run)), end, lines))
		}
	}
	return patches
}

// lines returns the bytes of a span that opens a line, with its indentation.
func (t *text) lines(s span) string {
	if s.len() == 0 {
		return ""
	}
	return t.indent(s.from) + t.excerpt(s)
}

// shape returns the kinds of gap in a span, and for each item whether it is deeper or shallower than the last.
func (t *text) shape(s span) (shape []int) {
	depth := len(t.indent(s.from))
	for i := s.from + 1; i < s.to; i++ {
		if shape = append(shape, int(t.gapAt(i))); t.gapAt(i).inline() {
			shape[len(shape)-1] = int(spaced)
		}
		if t.tokens[i].kind == item {
			shape, depth = append(shape, cmp.Compare(len(t.indent(i)), depth)), len(t.indent(i))
		}
	}
	return shape
}
