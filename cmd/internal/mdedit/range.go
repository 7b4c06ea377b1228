package mdedit

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/splice"
)

// A FileEdit is an edit of the file at Path.
type FileEdit struct {
	Path string
	splice.Edit
}

func (d *Document) edit(start, end int, text string) FileEdit {
	return FileEdit{d.doc.Path, splice.Replace(start, end, text)}
}

// A Range is the parts of a document from From up to, and not including, To.
type Range struct {
	Doc      *Document
	From, To int
}

func (d *Document) Range(from, to int) Range { return Range{d, from, to} }

func (d *Document) Part(n int) Range { return Range{d, n, n + 1} }

func (s Range) Parts() []segment.Part { return s.Doc.doc.Parts[s.From:s.To] }

func (s Range) Offsets() (start, end int) {
	return int(s.Doc.doc.Parts[s.From].Start), int(s.Doc.doc.Parts[s.To-1].End)
}

func (s Range) Bytes() []byte {
	start, end := s.Offsets()
	return s.Doc.doc.Source[start:end]
}

// IsBalanced is [segment.Document.IsBalanced].
func (s Range) IsBalanced() bool { return s.Doc.doc.IsBalanced(s.From, s.To) }

func (s Range) Holds(offset int) bool {
	start, end := s.Offsets()
	return start <= offset && offset < end
}

// Replace returns the edit that puts text, which has LF line ends and a final
// one, in place of the span. It keeps the span's line ends and final newline.
func (s Range) Replace(text string) FileEdit {
	start, end := s.Offsets()
	eol := segment.LineEnd(string(s.Bytes()))
	if !EndsLine(s.Bytes()) {
		text, eol = strings.TrimSuffix(text, "\n"), s.Doc.EOL
	}
	return s.Doc.edit(start, end, WithLineEnds(text, eol))
}

// Remove returns the edit that deletes the span and the blank lines on one side.
func (s Range) Remove() FileEdit {
	d, parts := s.Doc, s.Doc.doc.Parts
	start, end := s.Offsets()
	switch {
	case s.To == len(parts) && s.From > 0:
		start = int(parts[s.From-1].End)
	case s.To == len(parts):
	case s.From == 0 || !d.Touches(s.From-1):
		end = int(parts[s.To].Start)
	case d.Touches(s.To-1) && s.partsWouldFuse():
		return d.edit(start, end, d.EOL)
	}
	return d.edit(start, end, "")
}

// partsWouldFuse reports whether the span's neighbours need a blank line between them.
func (s Range) partsWouldFuse() bool {
	d := s.Doc
	return d.IsContent(s.From-1) && (d.Is(s.To, segment.Prose) || d.IsRule(s.To))
}

// Padded adds the blank lines that keep text from running into its neighbours.
func (s Range) Padded(text string) string {
	d := s.Doc
	if d.Touches(s.From-1) && d.IsContent(s.From-1) {
		text = "\n" + text
	}
	if d.Touches(s.To-1) && (d.IsContent(s.To) || d.IsRule(s.To) || d.Is(s.To, segment.Heading)) {
		text += "\n"
	}
	return text
}

func (s Range) RemoveKeepingOutline() FileEdit {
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
func (s Range) MovedText(to string, top int) string {
	return Rebase(s.relevelled(top), s.Doc.doc.Path, to, s.OwnAnchors())
}

// Canonical returns the text in the form in which copies are compared.
func (s Range) Canonical() []byte {
	var text []byte
	for _, part := range s.Parts() {
		text = s.Doc.doc.Canonical(text, part)
	}
	return text
}

// introduces reports whether a part ends in a colon.
func (d *Document) introduces(part int) bool {
	if !d.Is(part, segment.Prose) && !d.Is(part, segment.Item) {
		return false
	}
	text := bytes.TrimRight(d.Text(part), " \t\r\n*_")
	return bytes.HasSuffix(text, []byte(":")) || bytes.HasSuffix(text, []byte("："))
}

// isLabel reports whether a part stands in for a heading: one bold phrase, or a few words that end no sentence over a list.
func (d *Document) isLabel(part int) bool {
	if !d.Is(part, segment.Prose) {
		return false
	}
	text := bytes.TrimRight(d.Text(part), " \t\r\n:")
	const fewWords = 5
	if last, _ := utf8.DecodeLastRune(bytes.TrimSpace(d.Text(part))); d.Is(part+1, segment.Item) && unicode.In(last, unicode.Latin) && bytes.Count(text, []byte(" ")) < fewWords && text[0] != '@' {
		return true
	}
	return bytes.HasPrefix(text, []byte("**")) && bytes.HasSuffix(text, []byte("**")) &&
		bytes.Count(text, []byte("**")) == 2 && !bytes.ContainsAny(text, ".!\n")
}

// LeadsOn reports whether a part makes no sense without the one after it.
func (d *Document) LeadsOn(part int) bool {
	return d.introduces(part) || d.isLabel(part) || d.Is(part, segment.Prose) && d.Is(part+1, segment.Code)
}

var backReference = memo.Regexp(`^[-*+_>.)\s\d]*(?:(?:Otherwise|It|They)\b|Instead,|[^.,;]*\sinstead\W*(?:$|\.\s))`)

// LeansBack reports whether a part's first sentence needs the part before it, as one with "it" or "instead" does.
func (d *Document) LeansBack(part int) bool {
	return (d.Is(part, segment.Prose) || d.Is(part, segment.Item)) && backReference().Match(d.Text(part))
}

// Bullets can be taken out of a list, but a pointer cannot stand in for them.
// Steps cannot go at all, though a paragraph that stands between two can.
func (s Range) CutsListAtStart(behindLink bool) bool {
	d := s.Doc
	return behindLink && d.ContinuesBullets(s.From) || d.ContinuesSteps(s.From) && s.hasStep(s.From, s.From+maxInterruptions)
}

func (s Range) CutsListAtEnd(behindLink bool) bool {
	d := s.Doc
	return behindLink && d.ContinuesBullets(s.To) || d.ContinuesSteps(s.To) && s.hasStep(s.To-1-maxInterruptions, s.To-1)
}

// hasStep reports whether the span has a numbered item among the parts from first to last.
func (s Range) hasStep(first, last int) bool {
	for part := max(first, s.From); part <= min(last, s.To-1); part++ {
		if s.Doc.Marker(part).Ordered() {
			return true
		}
	}
	return false
}

// IsIntroduced reports whether the sentence before a part needs it there. A
// pointer reads well enough under a bold label.
func (d *Document) IsIntroduced(part int, behindLink bool) bool {
	underLabel := behindLink && d.isLabel(part-1) && !d.Is(part, segment.Code)
	return d.IsContent(part) && d.LeadsOn(part-1) && !underLabel
}

// EndsOpen reports whether a part needs what comes after it.
func (d *Document) EndsOpen(part int) bool {
	return d.introduces(part) && part+1 < len(d.doc.Parts) || d.IsContent(part+1) && d.LeadsOn(part)
}

// Prose returns the span's lines that are not code, and counts the others.
func (s Range) Prose() (prose string, codeLines int) {
	var text strings.Builder
	for part := s.From; part < s.To; part++ {
		source := WithLF(s.Doc.Text(part))
		for line := range segment.Lines(source) {
			if s.Doc.Is(part, segment.Code) || line.InCode() {
				codeLines++
			} else {
				text.WriteString(line.In(source))
			}
		}
	}
	return text.String(), codeLines
}
