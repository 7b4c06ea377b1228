package mdedit

import (
	"bytes"
	"slices"
	"sort"
	"strings"
	"unicode"

	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// belowHeadings is the level of text that is no heading.
const belowHeadings = 7

// A Heading is one entry of a file's outline.
type Heading struct {
	Part   int
	Level  int
	parent int // index in the outline, or -1
	raw    []byte
}

var (
	headingID    = memo.Regexp(`\{(?:/\*|:)?\s*(?:\.[\w-]+\s+)*#([^\s}*]+)[^}]*\}`)
	headingLink  = memo.Regexp(`!?\[([^\]]*)\](?:\([^)]*\)|\[[^\]]*\])`)
	headingExtra = memo.Regexp(`<[^<>]*>|\s#+$`)
)

// Headings returns the file's outline.
func (d *Document) Headings() []Heading {
	if d.outline != nil {
		return d.outline
	}
	d.outline = []Heading{}
	for i := range d.doc.Parts {
		if !d.Is(i, segment.Heading) {
			continue
		}
		h := Heading{Part: i, parent: len(d.outline) - 1}
		h.Level, h.raw = readHeading(d.Text(i))
		for h.parent >= 0 && d.outline[h.parent].Level >= h.Level {
			h.parent = d.outline[h.parent].parent
		}
		d.outline = append(d.outline, h)
	}
	return d.outline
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

// Title returns the heading's text without links, tags or emphasis.
func (h *Heading) Title() string {
	title := string(h.raw)
	if strings.ContainsAny(title, "[<{#") {
		title = headingExtra().ReplaceAllString(WithoutID(headingLink().ReplaceAllString(title, "$1")), "")
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if strings.ContainsRune("*`[]\\", r) {
			return -1
		}
		return r
	}, title))
}

// Anchor returns the id that the heading declares, as in {#id}, or else the
// fragment that GitHub gives the first heading of this text.
func (h *Heading) Anchor() string {
	if bytes.IndexByte(h.raw, '{') >= 0 {
		if id := headingID().FindSubmatch(h.raw); id != nil {
			return string(id[1])
		}
	}
	return slug(h.Title())
}

// WithoutID returns the text of a heading without the id that it declares.
func WithoutID(title string) string { return headingID().ReplaceAllString(title, "") }

func slug(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || prose.IsLetter(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// HasOwnAnchor reports whether a link can name h without a counter, which other
// edits might shift.
func (d *Document) HasOwnAnchor(h *Heading) bool {
	if d.firstWith == nil {
		d.firstWith = map[string]int{}
		for _, other := range slices.Backward(d.outline) {
			d.firstWith[other.Anchor()] = other.Part
		}
	}
	return h.Anchor() != "" && d.firstWith[h.Anchor()] == h.Part
}

// headingsBefore counts the headings that come before a part.
func (d *Document) headingsBefore(part int) int {
	outline := d.Headings()
	return sort.Search(len(outline), func(i int) bool { return outline[i].Part >= part })
}

// HeadingOver returns the last heading at or before a part, or nil.
func (d *Document) HeadingOver(part int) *Heading {
	return d.heading(d.headingsBefore(part+1) - 1)
}

func (d *Document) heading(index int) *Heading {
	if index < 0 {
		return nil
	}
	return &d.outline[index]
}

// IsTitle reports whether h names the whole file.
func (d *Document) IsTitle(h *Heading) bool { return h.Level == 1 && h == &d.outline[0] }

// LevelAt returns the level of what the file goes on with at a part: 0 where
// it, or a tag section, ends.
func (d *Document) LevelAt(part int) int {
	for d.IsRule(part) {
		part++
	}
	switch {
	case part >= len(d.doc.Parts) || d.doc.Parts[part].Nesting < 0:
		return 0
	case d.Is(part, segment.Heading):
		return d.HeadingOver(part).Level
	}
	return belowHeadings
}

func (s Range) Headings() []Heading {
	return s.Doc.Headings()[s.Doc.headingsBefore(s.From):s.Doc.headingsBefore(s.To)]
}

// Body returns the span without the heading that it starts with.
func (s Range) Body() Range {
	if s.Doc.Is(s.From, segment.Heading) && s.From+1 < s.To {
		s.From++
	}
	return s
}

// Section returns the heading whose whole section is the span, or nil.
func (s Range) Section() *Heading {
	body := s.Body()
	if !s.Doc.Is(body.From-1, segment.Heading) {
		return nil
	}
	h := s.Doc.HeadingOver(body.From - 1)
	for _, inner := range body.Headings() {
		if inner.Level <= h.Level {
			return nil
		}
	}
	if s.Doc.LevelAt(s.To) > h.Level {
		return nil
	}
	return h
}

// IsWholeFile reports whether the file holds nothing else, but for a title.
func (s Range) IsWholeFile() bool {
	return s.To == len(s.Doc.doc.Parts) && (s.From == 0 || s.From == 1 && s.Doc.Is(0, segment.Heading))
}

// StillNeeded returns the headings in the span that the text after it stands under.
func (s Range) StillNeeded() []int {
	var parts []int
	level, headings := s.Doc.LevelAt(s.To), s.Headings()
	for i := len(headings) - 1; i >= 0; i-- {
		if headings[i].Level < level {
			level, parts = headings[i].Level, append([]int{headings[i].Part}, parts...)
		}
	}
	return parts
}

// relevelled returns the span's text with its outermost headings at level top, or as they are for 0.
func (s Range) relevelled(top int) []byte {
	headings, outermost := s.Headings(), belowHeadings
	for _, h := range headings {
		outermost = min(outermost, h.Level)
	}
	var out []byte
	src := s.Doc.doc.Source
	done, end := s.Offsets()
	for _, h := range headings {
		if part := s.Doc.doc.Parts[h.Part]; top > 0 && top != outermost {
			marks := strings.Repeat("#", min(h.Level+top-outermost, belowHeadings-1))
			out = append(out, src[done:part.Start]...)
			out = append(out, marks+" "+string(h.raw)+s.Doc.EOL...)
			done = int(part.End)
		}
	}
	return []byte(WithLF(append(out, src[done:end]...)))
}

func (s Range) WithHeading() Range {
	if s = s.Body(); s.Doc.Is(s.From-1, segment.Heading) {
		s.From--
	}
	return s
}

// Sections counts the sections that the span holds side by side.
func (s Range) Sections() int {
	n, level := 1, 0
	if h := s.Doc.HeadingOver(s.Body().From - 1); h != nil {
		level = h.Level
	}
	for _, h := range s.Body().Headings() {
		if h.Level <= level {
			n, level = n+1, h.Level
		}
	}
	return n
}

// Under returns the section of the first heading that has a name, as its title or its anchor, without the heading.
func (d *Document) Under(name string) Range {
	for n, h := range d.Headings() {
		if h.Anchor() == name || h.Anchor() == slug(name) {
			return d.sectionOf(n)
		}
	}
	return Range{Doc: d}
}

// SectionAround returns the smallest section that has a part below its heading, or else the whole file.
func (d *Document) SectionAround(part int) Range {
	for n := d.headingsBefore(part) - 1; n >= 0; n = d.outline[n].parent {
		if section := d.sectionOf(n); part < section.To {
			return section
		}
	}
	return d.Range(0, d.Len())
}

// sectionOf leaves out a closing rule, and ends with the tag section that the heading stands in.
func (d *Document) sectionOf(n int) Range {
	h, depth := d.outline[n], 0
	s := d.Range(h.Part+1, h.Part+1)
	for ; s.To < d.Len(); s.To++ {
		depth += int(d.doc.Parts[s.To].Nesting)
		if depth < 0 || depth == 0 && d.Is(s.To, segment.Heading) && d.HeadingOver(s.To).Level <= h.Level {
			break
		}
	}
	for s.To > s.From && d.IsRule(s.To-1) {
		s.To--
	}
	return s
}
