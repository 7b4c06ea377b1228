package mdedit

import (
	"strings"

	"dedupe/segment"
)

// An Edit replaces bytes of the file at Path.
type Edit struct {
	Path       string
	Start, End int
	Text       string
}

// A Span is the parts of a document from From up to, and not including, To.
type Span struct {
	Doc      *Document
	From, To int
}

func (d *Document) Span(from, to int) Span { return Span{d, from, to} }

func (d *Document) Part(n int) Span { return Span{d, n, n + 1} }

func (s Span) Parts() []segment.Part { return s.Doc.doc.Parts[s.From:s.To] }

func (s Span) Offsets() (start, end int) {
	return int(s.Doc.doc.Parts[s.From].Start), int(s.Doc.doc.Parts[s.To-1].End)
}

func (s Span) Bytes() []byte {
	start, end := s.Offsets()
	return s.Doc.doc.Source[start:end]
}

func (s Span) Holds(offset int) bool {
	start, end := s.Offsets()
	return start <= offset && offset < end
}

// Replace returns the edit that puts text, which has LF line ends and a final
// one, in place of the span. It keeps the span's line ends and final newline.
func (s Span) Replace(text string) Edit {
	start, end := s.Offsets()
	if !EndsLine(s.Bytes()) {
		text = strings.TrimSuffix(text, "\n")
	}
	return Edit{Path: s.Doc.doc.Path, Start: start, End: end, Text: WithLineEnds(text, lineEnd(s.Bytes(), s.Doc.EOL))}
}

// Remove returns the edit that deletes the span and the blank lines on one side.
func (s Span) Remove() Edit {
	d, parts := s.Doc, s.Doc.doc.Parts
	start, end := s.Offsets()
	switch {
	case s.To == len(parts) && s.From > 0:
		start = int(parts[s.From-1].End)
	case s.To == len(parts):
	case s.From == 0 || !d.Touches(s.From-1):
		end = int(parts[s.To].Start)
	case d.Touches(s.To-1) && s.partsWouldFuse():
		return Edit{Path: s.Doc.doc.Path, Start: start, End: end, Text: d.EOL}
	}
	return Edit{Path: s.Doc.doc.Path, Start: start, End: end}
}

// partsWouldFuse reports whether the span's neighbours need a blank line between them.
func (s Span) partsWouldFuse() bool {
	d := s.Doc
	return d.IsContent(s.From-1) && (d.Is(s.To, segment.Prose) || d.IsRule(s.To))
}

// Padded adds the blank lines that keep text from running into its neighbours.
func (s Span) Padded(text string) string {
	d := s.Doc
	if d.Touches(s.From-1) && d.IsContent(s.From-1) {
		text = "\n" + text
	}
	if d.Touches(s.To-1) && (d.IsContent(s.To) || d.IsRule(s.To) || d.Is(s.To, segment.Heading)) {
		text += "\n"
	}
	return text
}

func (s Span) RemoveKeepingOutline() Edit {
	var kept []string
	for _, part := range s.StillNeeded() {
		kept = append(kept, WithLF(s.Doc.Text(part)))
	}
	if len(kept) == 0 {
		return s.Remove()
	}
	return s.Replace(s.Padded(strings.Join(kept, "\n")))
}

// MovedText returns the span's text as it must read in the file to, with LF
// line ends and its outermost headings at level top.
func (s Span) MovedText(to string, top int) string {
	text := s.relevelled(top)
	links, _ := RelativeLinks(text)
	return string(Rebase(text, links, s.Doc.doc.Path, to, s.OwnAnchors()))
}

// Canonical returns the text in the form in which copies are compared.
func (s Span) Canonical() []byte {
	var text []byte
	for _, part := range s.Parts() {
		text = s.Doc.doc.Canonical(text, part)
	}
	return text
}
