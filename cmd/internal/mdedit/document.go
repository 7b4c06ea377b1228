// Package mdedit changes markdown and leaves the rest of a file as it was: it
// knows ranges of parts, headings, lists, links, anchors and line ends. It does no I/O,
// and has no opinion on which edit to make.
package mdedit

import (
	"bytes"
	"cmp"
	"strings"

	"dedupe/segment"
)

// A Document is a parsed file with what has been worked out about it. It is not
// safe for concurrent use.
type Document struct {
	doc *segment.Document
	EOL string // of its first line

	outline     []Heading      // see Headings
	firstWith   map[string]int // by anchor, the part of the first heading
	definitions *definitions
}

// New prepares doc for editing.
func New(doc *segment.Document) *Document {
	firstLine := doc.Source[:cmp.Or(bytes.IndexByte(doc.Source, '\n')+1, len(doc.Source))]
	return &Document{doc: doc, EOL: segment.LineEnd(string(firstLine))}
}

// Len counts the parts.
func (d *Document) Len() int { return len(d.doc.Parts) }

func (d *Document) Text(part int) []byte {
	return d.doc.Source[d.doc.Parts[part].Start:d.doc.Parts[part].End]
}

// Is reports whether the file has such a part, of that kind.
func (d *Document) Is(part int, kind segment.Kind) bool {
	return part >= 0 && part < len(d.doc.Parts) && d.doc.Parts[part].Kind == kind
}

// IsRule reports whether the part is a thematic break.
func (d *Document) IsRule(part int) bool {
	return d.Is(part, segment.Markup) && bytes.IndexByte(d.Text(part), '<') < 0
}

// IsContent reports whether the part is prose, a list item or code.
func (d *Document) IsContent(part int) bool {
	return d.Is(part, segment.Prose) || d.Is(part, segment.Item) || d.Is(part, segment.Code)
}

// Touches reports whether no blank line stands between a part and the next.
func (d *Document) Touches(part int) bool {
	parts := d.doc.Parts
	return part >= 0 && part+1 < len(parts) && parts[part].End == parts[part+1].Start
}

func EndsLine(text []byte) bool {
	return bytes.HasSuffix(text, []byte("\n")) || bytes.HasSuffix(text, []byte("\r"))
}

// WithLF returns text with LF line ends, the last included.
func WithLF(text []byte) string {
	end := "\r\n"
	if bytes.IndexByte(text, '\n') < 0 {
		end = "\r"
	}
	return strings.TrimSuffix(strings.ReplaceAll(string(text), end, "\n"), "\n") + "\n"
}

func WithLineEnds(text, eol string) string { return strings.ReplaceAll(text, "\n", eol) }
