package journal

import (
	"bytes"
	"cmp"
	"index/suffixarray"
	"slices"

	"dedupe/segment/splice"
)

// contextLines bounds how far around an edit we look to tell it from its likes.
const contextLines = 8

// reverseWithin undoes the chosen edits in now, which someone else has changed
// too. An edit that cannot be found beyond doubt is withdrawn and kept.
func (f *file) reverseWithin(now []byte) []byte {
	type reversal struct {
		splice.Span
		of *edit
	}
	var found []reversal
	written, shift := f.with(edit.live).Data, 0
	inWritten, inNow := indexLines(written), indexLines(now)
	for i := range f.Edits {
		e := &f.Edits[i]
		if e.Undone || e.RunBit != 0 {
			continue
		}
		at := splice.Span{Start: e.Start + shift, End: e.Start + shift + len(e.Text)}
		shift += len(e.Text) - (e.End - e.Start)
		if !e.Undoing {
			continue
		}
		old := f.Old.Data[e.Start:e.End]
		ours, intact := locate(written, at, inNow, func(lines []byte) bool { return len(inWritten.find(lines, 2)) == 1 })
		theirs, back := locateOld(written, inWritten, at, old, inNow)
		back = back && len(old) > 0
		// What we wrote can be a part of the old text, and so seem intact once that is back.
		withinOld := back && (len(e.Text) == 0 || theirs.Start <= ours.Start && ours.End <= theirs.End)
		switch {
		case intact && !withinOld:
			found = append(found, reversal{ours, e})
		case !back:
			e.Undoing, f.Kept = false, true
		}
	}
	slices.SortStableFunc(found, func(a, b reversal) int { return cmp.Compare(a.Start, b.Start) })
	var edits []splice.Edit
	end := 0
	for _, r := range found {
		if r.Start < end {
			r.of.Undoing, f.Kept = false, true
			continue
		}
		edits, end = append(edits, splice.Edit{Span: r.Span, Text: string(f.Old.Data[r.of.Start:r.of.End])}), r.End
	}
	return []byte(splice.Apply(string(now), edits))
}

// locateOld finds in now the old text of an edit, in case it was put back by hand.
// Only the lines near the edit are copied, so that a file of many edits stays quick.
func locateOld(written []byte, inWritten lineIndex, at splice.Span, old []byte, now lineIndex) (splice.Span, bool) {
	near := at
	for range contextLines + 2 {
		near = splice.Span{Start: lineStart(written, max(near.Start-1, 0)), End: lineEnd(written, near.End)}
	}
	was, start := slices.Concat(written[near.Start:at.Start], old, written[at.End:near.End]), at.Start-near.Start
	return locate(was, splice.Span{Start: start, End: start + len(old)}, now, func(lines []byte) bool {
		nearby := len(occurrences(written[near.Start:near.End], lines))
		return len(occurrences(was, lines)) == 1 && len(inWritten.find(lines, nearby+1)) == nearby
	})
}

// locate finds in now the text that was at a span of was. The lines that hold
// it must be intact. If they are not unique, or the span is empty, the lines
// above and below must single out one place and not disagree.
func locate(was []byte, at splice.Span, now lineIndex, unique func(lines []byte) bool) (splice.Span, bool) {
	lines := splice.Span{Start: lineStart(was, at.Start), End: at.End}
	if lineStart(was, at.End) != at.End {
		lines.End = lineEnd(was, at.End)
	}
	// search widens the lines until they occur once in both texts.
	search := func(widen func(splice.Span) splice.Span, tries int) (splice.Span, bool) {
		window := lines
		for range tries {
			window = widen(window)
			text := was[window.Start:window.End]
			if len(bytes.TrimSpace(text)) == 0 || !unique(text) {
				continue
			}
			if hits := now.find(text, 2); len(hits) == 1 {
				return splice.Span{Start: hits[0] + at.Start - window.Start, End: hits[0] + at.End - window.Start}, true
			}
		}
		return splice.Span{}, false
	}
	if alone, ok := search(func(w splice.Span) splice.Span { return w }, 1); ok {
		return alone, true
	}
	above, okAbove := search(func(w splice.Span) splice.Span {
		return splice.Span{Start: lineStart(was, max(w.Start-1, 0)), End: w.End}
	}, contextLines)
	below, okBelow := search(func(w splice.Span) splice.Span { return splice.Span{Start: w.Start, End: lineEnd(was, w.End)} }, contextLines)
	if okAbove {
		return above, !okBelow || above == below
	}
	return below, okBelow
}

func lineStart(text []byte, at int) int { return bytes.LastIndexByte(text[:at], '\n') + 1 }

func lineEnd(text []byte, at int) int {
	if i := bytes.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

// occurrences returns where lines occur in text as whole lines.
func occurrences(text, lines []byte) []int {
	var hits []int
	for at := 0; at < len(text); at = lineEnd(text, at) {
		rest, ok := bytes.CutPrefix(text[at:], lines)
		if ok && (lines[len(lines)-1] == '\n' || len(rest) == 0 || rest[0] == '\n' || rest[0] == '\r') {
			hits = append(hits, at)
		}
	}
	return hits
}

// A lineIndex finds runs of whole lines without reading through the text.
type lineIndex struct {
	text  []byte
	index *suffixarray.Index // of the text after one more line feed
}

func indexLines(text []byte) lineIndex {
	return lineIndex{text, suffixarray.New(slices.Concat(lf, text))}
}

// find returns where lines occur, in any order. It may stop once it has enough.
func (x lineIndex) find(lines []byte, enough int) []int {
	if !bytes.HasSuffix(lines, lf) { // only the last line of a file
		return occurrences(x.text, lines)
	}
	return x.index.Lookup(slices.Concat(lf, lines), enough)
}
