package plan

import (
	"bytes"
	"regexp"
	"sort"
	"strings"
	"unicode"

	"dedupe/segment"
)

// belowHeadings is the level of text that is no heading.
const belowHeadings = 7

// A heading is one entry of a file's outline.
type heading struct {
	part   int
	level  int
	parent int // index in the outline, or -1
	raw    []byte
	repeat int8 // whether an earlier heading has the same anchor: 0 not known yet, 1 no, 2 yes
}

var (
	headingLink  = regexp.MustCompile(`!?\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])`)
	headingExtra = regexp.MustCompile(`<[^<>]*>|\{#[^}]*\}|\s#+$`)
)

// headings returns the file's outline.
func (f *file) headings() []heading {
	if f.outline != nil {
		return f.outline
	}
	f.outline = []heading{}
	for i := range f.Doc.Parts {
		if !f.is(i, segment.Heading) {
			continue
		}
		h := heading{part: i, parent: len(f.outline) - 1}
		h.level, h.raw = readHeading(f.text(i))
		for h.parent >= 0 && f.outline[h.parent].level >= h.level {
			h.parent = f.outline[h.parent].parent
		}
		f.outline = append(f.outline, h)
	}
	return f.outline
}

func readHeading(text []byte) (level int, raw []byte) {
	text = bytes.TrimSpace(text)
	if n := bytes.LastIndexAny(text, "\r\n"); n >= 0 {
		if level = 2; text[len(text)-1] == '=' {
			level = 1
		}
		return level, bytes.Join(bytes.Fields(text[:n]), []byte(" "))
	}
	raw = bytes.TrimLeft(text, "#")
	return max(len(text)-len(raw), 1), bytes.TrimSpace(raw)
}

// title returns the heading's text without links, tags or emphasis.
func (h *heading) title() string {
	title := string(h.raw)
	if strings.ContainsAny(title, "[<{#") {
		title = headingExtra.ReplaceAllString(headingLink.ReplaceAllString(title, "$1"), "")
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if strings.ContainsRune("*`[]\\", r) {
			return -1
		}
		return r
	}, title))
}

// anchor returns the fragment that GitHub gives the first heading of this text.
func (h *heading) anchor() string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || !notWordy(r):
			return unicode.ToLower(r)
		}
		return -1
	}, h.title())
}

// hasOwnAnchor reports whether a link can name h without a counter, which other
// edits might shift.
func (f *file) hasOwnAnchor(h *heading) bool {
	if h.repeat == 0 {
		seen := map[string]bool{"": true}
		for i := range f.outline {
			other := &f.outline[i]
			anchor := other.anchor()
			if other.repeat = 1; seen[anchor] {
				other.repeat = 2
			}
			seen[anchor] = true
		}
	}
	return h.repeat == 1
}

// headingsBefore counts the headings that come before a part.
func (f *file) headingsBefore(part int) int {
	outline := f.headings()
	return sort.Search(len(outline), func(i int) bool { return outline[i].part >= part })
}

// headingOver returns the last heading at or before a part, or nil.
func (f *file) headingOver(part int) *heading {
	return f.heading(f.headingsBefore(part+1) - 1)
}

func (f *file) heading(index int) *heading {
	if index < 0 {
		return nil
	}
	return &f.outline[index]
}

// isTitle reports whether h names the whole file.
func (f *file) isTitle(h *heading) bool { return h.level == 1 && h == &f.outline[0] }

// levelAt returns the level of what the file goes on with at a part: 0 where
// it, or a tag section, ends.
func (f *file) levelAt(part int) int {
	for f.isRule(part) {
		part++
	}
	switch {
	case part >= len(f.Doc.Parts) || f.Doc.Parts[part].Nesting < 0:
		return 0
	case f.is(part, segment.Heading):
		return f.headingOver(part).level
	}
	return belowHeadings
}

func (s span) headings() []heading {
	return s.file.headings()[s.file.headingsBefore(s.first):s.file.headingsBefore(s.end)]
}

// body returns the span without the heading that it starts with.
func (s span) body() span {
	if s.file.is(s.first, segment.Heading) && s.first+1 < s.end {
		s.first++
	}
	return s
}

// section returns the heading whose whole section is the span, or nil.
func (s span) section() *heading {
	body := s.body()
	if !s.file.is(body.first-1, segment.Heading) {
		return nil
	}
	h := s.file.headingOver(body.first - 1)
	for _, inner := range body.headings() {
		if inner.level <= h.level {
			return nil
		}
	}
	if s.file.levelAt(s.end) > h.level {
		return nil
	}
	return h
}

// isWholeFile reports whether the file holds nothing else, but for a title.
func (s span) isWholeFile() bool {
	return s.end == len(s.file.Doc.Parts) && (s.first == 0 || s.first == 1 && s.file.is(0, segment.Heading))
}

// stillNeeded returns the headings in the span that the text after it stands under.
func (s span) stillNeeded() []int {
	var parts []int
	level, headings := s.file.levelAt(s.end), s.headings()
	for i := len(headings) - 1; i >= 0; i-- {
		if headings[i].level < level {
			level, parts = headings[i].level, append([]int{headings[i].part}, parts...)
		}
	}
	return parts
}

// relevelled returns the span's text with its outermost headings at level top.
func (s span) relevelled(top int) []byte {
	headings, outermost := s.headings(), belowHeadings
	for _, h := range headings {
		outermost = min(outermost, h.level)
	}
	var out []byte
	src := s.file.Doc.Source
	done, end := s.offsets()
	for _, h := range headings {
		if part := s.file.Doc.Parts[h.part]; top != outermost {
			marks := strings.Repeat("#", min(h.level+top-outermost, belowHeadings-1))
			out = append(out, src[done:part.Start]...)
			out = append(out, marks+" "+string(h.raw)+s.file.eol...)
			done = int(part.End)
		}
	}
	return []byte(withLF(append(out, src[done:end]...)))
}
