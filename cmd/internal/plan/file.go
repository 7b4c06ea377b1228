package plan

import (
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// A file is a corpus file with what the plan has worked out about it.
type file struct {
	*corpus.File
	*mdedit.Document
	dir, name          string
	unit               string
	skill              string // the folder of the skill that it is part of, if any
	isRecord, isPasted bool
	ignored            bool
	regions            []corpus.Region // see splitsRegion
	keys               []string        // see key
	indexed            passage         // what byKey is of
	byKey              map[string][]int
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
			File: found, Document: mdedit.New(found.Doc), dir: path.Dir(found.Path), name: path.Base(found.Path),
			isRecord: corpus.IsRecord(found.Path), isPasted: p.corpus.IsPasted(found.Path),
			unit: p.corpus.Unit(found.Path), ignored: p.corpus.IsPrivate(found.Path),
		}
		f.skill = p.homes.skillFolder(f.dir)
		p.files[found.Path] = f
	}
	p.files[name] = f
	return f
}

// A site is one copy of a finding's text.
type site struct {
	*classify.Site
	passage
	hits []hit // why it must stay as it is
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
	s.Doc = s.file.Document
	parts := s.file.Doc.Parts
	s.From = sort.Search(len(parts), func(i int) bool { return int(parts[i].Start) >= s.Start })
	s.To = sort.Search(len(parts), func(i int) bool { return int(parts[i].End) > s.End })
	if s.From >= s.To {
		return false
	}
	start, end := s.Offsets()
	return start == s.Start && end == s.End
}

// unwritableFile returns why no part of the passage's file can be edited.
func (e passage) unwritableFile() hit {
	switch f := e.file; {
	case f.isRecord:
		return hit{guard: record, detail: f.Path}
	case f.Transcoded:
		return hit{guard: notUTF8, detail: f.Path}
	case f.ignored:
		return hit{guard: gitIgnored, detail: f.Path}
	}
	for _, warning := range e.file.Doc.Warnings {
		if !strings.Contains(warning, "code fence") {
			return e.file.malformedAt(warning)
		}
	}
	return hit{}
}

func (f *file) malformedAt(warning string) hit {
	return hit{guard: malformed, detail: f.Path + " is malformed at line " + warning}
}

// unreliable returns why other copies may not go for this passage.
func (e passage) unreliable() hit {
	if h := e.unwritableFile(); h.guard != nil || e.From == e.To {
		return h
	}
	f := e.file
	for _, warning := range f.Doc.Warnings {
		// A broken fence puts in doubt its own section. One that ends early also does so up to the next fence.
		number, _, _ := strings.Cut(warning, ":")
		line, _ := strconv.Atoi(number)
		part := sort.Search(f.Len()-1, func(n int) bool { return int(f.Doc.Parts[n].EndLine) >= line })
		first, last := f.block(part).StartLine, f.block(part).EndLine
		next := slices.IndexFunc(f.Doc.Parts[part+1:], func(p segment.Part) bool { return p.Kind == segment.Code })
		if next >= 0 && strings.Contains(warning, "inside another") {
			last = max(last, int(f.Doc.Parts[part+1+next].EndLine))
		}
		if e.overlapsLines(first, last) {
			return e.file.malformedAt(warning)
		}
	}
	if f.isManaged(e.Range) && e != f.whole() {
		return hit{guard: managedRegion}
	}
	return hit{}
}

// unwritable returns why the passage cannot be edited.
func (e passage) unwritable() hit {
	if h := e.unreliable(); h.guard != nil || !e.file.isManaged(e.Range) {
		return h
	}
	return hit{guard: managedRegion}
}

func (e passage) overlapsLines(first, last int) bool {
	parts := e.Parts()
	return first <= int(parts[len(parts)-1].EndLine) && int(parts[0].StartLine) <= last
}

func (f *file) isManaged(s mdedit.Range) bool {
	return slices.ContainsFunc(f.Managed, func(region corpus.LineRange) bool { return passage{f, s}.overlapsLines(region.Start, region.End) })
}

func (f *file) endsLine() bool { return mdedit.EndsLine(f.Doc.Source) }

func inOneFile(sites []*site) bool {
	return !slices.ContainsFunc(sites, func(s *site) bool { return s.file != sites[0].file })
}

func hasVariants(sites []*site) bool {
	return slices.ContainsFunc(sites, func(s *site) bool { return s.Variant != sites[0].Variant })
}
