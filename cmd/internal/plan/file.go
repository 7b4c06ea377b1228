package plan

import (
	"bytes"
	"path"
	"sort"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/segment"
)

// A file is a corpus file with what the plan has worked out about it.
type file struct {
	*corpus.File
	dir, name string
	unit      string
	skill     string // the folder of the skill that it is part of, if any
	ignored   bool
	eol       string // of its first line

	outline     []heading // see headings
	definitions *definitions
}

// file returns the file that path leads to, or nil.
func (p *Plan) file(name string) *file {
	f, known := p.files[name]
	if known {
		return f
	}
	switch found := p.corpus.Lookup(name); {
	case found == nil:
	case p.files[found.Path] != nil:
		f = p.files[found.Path]
	default:
		f = &file{
			File: found, dir: path.Dir(found.Path), name: path.Base(found.Path),
			unit: p.corpus.Unit(found.Path), ignored: p.corpus.Ignored(found.Path), eol: lineEnd(found.Doc.Source, "\n"),
		}
		f.skill = p.homes.skillFolder(f.dir)
		p.files[found.Path] = f
	}
	p.files[name] = f
	return f
}

func (f *file) text(part int) []byte {
	return f.Doc.Source[f.Doc.Parts[part].Start:f.Doc.Parts[part].End]
}

// is reports whether the file has such a part, of that kind.
func (f *file) is(part int, kind segment.Kind) bool {
	return part >= 0 && part < len(f.Doc.Parts) && f.Doc.Parts[part].Kind == kind
}

// isRule reports whether the part is a thematic break.
func (f *file) isRule(part int) bool {
	return f.is(part, segment.Markup) && bytes.IndexByte(f.text(part), '<') < 0
}

// isContent reports whether the part is prose, a list item or code.
func (f *file) isContent(part int) bool {
	return f.is(part, segment.Prose) || f.is(part, segment.Item) || f.is(part, segment.Code)
}

// touches reports whether no blank line stands between a part and the next.
func (f *file) touches(part int) bool {
	parts := f.Doc.Parts
	return part >= 0 && part+1 < len(parts) && parts[part].End == parts[part+1].Start
}

// A span is the parts of a file from first up to, and not including, end.
type span struct {
	file       *file
	first, end int
}

func (f *file) part(n int) span { return span{f, n, n + 1} }

func (s span) parts() []segment.Part { return s.file.Doc.Parts[s.first:s.end] }

func (s span) offsets() (start, end int) {
	return int(s.file.Doc.Parts[s.first].Start), int(s.file.Doc.Parts[s.end-1].End)
}

func (s span) bytes() []byte {
	start, end := s.offsets()
	return s.file.Doc.Source[start:end]
}

func (s span) holds(offset int) bool {
	start, end := s.offsets()
	return start <= offset && offset < end
}

// replace returns the edit that puts text, which has LF line ends and a final
// one, in place of the span. It keeps the span's line ends and final newline.
func (s span) replace(text string) edit {
	start, end := s.offsets()
	if !endsLine(s.bytes()) {
		text = strings.TrimSuffix(text, "\n")
	}
	return edit{file: s.file, start: start, end: end, text: withLineEnds(text, lineEnd(s.bytes(), s.file.eol))}
}

// remove returns the edit that deletes the span and the blank lines on one side.
func (s span) remove() edit {
	f, parts := s.file, s.file.Doc.Parts
	start, end := s.offsets()
	switch {
	case s.end == len(parts) && s.first > 0:
		start = int(parts[s.first-1].End)
	case s.end == len(parts):
	case s.first == 0 || !f.touches(s.first-1):
		end = int(parts[s.end].Start)
	case f.touches(s.end-1) && s.partsWouldFuse():
		return edit{file: f, start: start, end: end, text: f.eol}
	}
	return edit{file: f, start: start, end: end}
}

// partsWouldFuse reports whether the span's neighbours need a blank line between them.
func (s span) partsWouldFuse() bool {
	f := s.file
	return f.isContent(s.first-1) && (f.is(s.end, segment.Prose) || f.isRule(s.end))
}

// A site is one copy of a finding's text.
type site struct {
	*classify.Site
	span
	hits []hit // why it must stay as it is

	// The rest is for a removal.
	sound   bool        // it could be the copy that stays
	refs    *references // what its text refers to
	meaning string      // equal where those references lead to the same files
	ifLeft  []hit       // why one kind of edit cannot take it, though another might
	hasKin  bool        // a drop or a hoist could involve it
}

// sites finds the parts of each site, or returns the draft of a blocked finding.
func (p *Plan) sites(f *classify.Finding) ([]*site, *draft) {
	store := make([]site, len(f.Sites))
	sites := make([]*site, len(f.Sites))
	for i := range f.Sites {
		s := &store[i]
		s.Site, s.file, sites[i] = &f.Sites[i], p.file(f.Sites[i].Path), s
		if s.file == nil || !s.locate() {
			return nil, blocked(hit{guard: outOfDate, at: s})
		}
	}
	if len(sites) < 2 {
		return nil, &draft{}
	}
	return sites, nil
}

func (s *site) locate() bool {
	parts := s.file.Doc.Parts
	s.first = sort.Search(len(parts), func(i int) bool { return int(parts[i].Start) >= s.Start })
	s.end = sort.Search(len(parts), func(i int) bool { return int(parts[i].End) > s.End })
	if s.first >= s.end {
		return false
	}
	start, end := s.offsets()
	return start == s.Start && end == s.End
}

// checkWritable applies the guards that stop every kind of edit.
func (s *site) checkWritable() {
	if h := s.file.unwritable(); h.guard != nil {
		s.block(h.guard, h.detail)
	}
	if s.isManaged() {
		s.block(managedRegion, "")
	}
}

func (f *file) unwritable() hit {
	switch {
	case f.Transcoded:
		return hit{guard: notUTF8}
	case len(f.Doc.Warnings) > 0:
		return hit{guard: malformed, detail: f.Doc.Warnings[0]}
	case f.ignored:
		return hit{guard: gitIgnored}
	}
	return hit{}
}

func (s span) isManaged() bool {
	parts := s.parts()
	for _, region := range s.file.Managed {
		if region.Start <= int(parts[len(parts)-1].EndLine) && int(parts[0].StartLine) <= region.End {
			return true
		}
	}
	return false
}

// checkOverlap blocks a site if a higher-ranked finding holds any of reach.
func (p *Plan) checkOverlap(rank int, s *site, reach claim) {
	if other, ok := p.claims.above(rank, reach); ok {
		s.block(outranked, p.findings[other].ID)
	}
}
