// Package splice says "replace these bytes", for every package that changes a text.
package splice

import (
	"fmt"
	"slices"
	"strings"
)

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

// Len counts the bytes.
func (s Span) Len() int { return s.End - s.Start }

// In returns the span's bytes.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// An Edit puts Text in the place of a span.
type Edit struct {
	Span
	Text string
}

// Replace returns the edit of the bytes from start up to end.
func Replace(start, end int, text string) Edit { return Edit{Span{start, end}, text} }

// Trimmed leaves out the bytes at each end that stay as they are.
func (e Edit) Trimmed(text string) Edit {
	for e.Len() > 0 && e.Text != "" && text[e.Start] == e.Text[0] {
		e.Start, e.Text = e.Start+1, e.Text[1:]
	}
	for e.Len() > 0 && e.Text != "" && text[e.End-1] == e.Text[len(e.Text)-1] {
		e.End, e.Text = e.End-1, e.Text[:len(e.Text)-1]
	}
	return e
}

// Check fails if an edit is out of order, overlaps another or lies outside a text of some size.
func Check(edits []Edit, size int) error {
	end := 0
	for _, e := range edits {
		if e.Start < end || e.End < e.Start || e.End > size {
			return fmt.Errorf("the edit of bytes %d to %d overlaps another, is out of order or lies outside the file's %d bytes", e.Start, e.End, size)
		}
		end = e.End
	}
	return nil
}

// Disjoint sorts edits, and leaves out each that overlaps or repeats an earlier one.
func Disjoint(edits []Edit) (kept []Edit) {
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	for _, e := range edits {
		last := len(kept) - 1
		if last < 0 || e.Start >= kept[last].End && e != kept[last] {
			kept = append(kept, e)
		}
	}
	return kept
}

// Apply returns a text with edits that pass [Check].
func Apply(text string, edits []Edit) string { return ApplyWithin(text, Span{0, len(text)}, edits) }

// ApplyWithin is like Apply, but returns only what becomes of a span that holds all of the edits.
func ApplyWithin(text string, s Span, edits []Edit) string {
	var out strings.Builder
	out.Grow(s.Len())
	for _, e := range edits {
		out.WriteString(text[s.Start:e.Start])
		out.WriteString(e.Text)
		s.Start = e.End
	}
	out.WriteString(s.In(text))
	return out.String()
}
