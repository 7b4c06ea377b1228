package plan

import (
	"path"
	"slices"
	"sort"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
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
			unit: p.corpus.Unit(found.Path), ignored: p.corpus.Ignored(found.Path),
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
	mdedit.Range
	file *file
	hits []hit // why it must stay as it is

	// The rest is for a removal.
	sound   bool        // it could be the copy that stays
	refs    *references // what its text refers to
	wording *wording
	meaning string // equal where those references lead to the same files
	ifLeft  []hit  // why one kind of edit cannot take it, though another might
	inline  bool   // its text may not go behind a pointer
	hasKin  bool   // a drop or a hoist could involve it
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

// checkWritable applies the guards that stop every kind of edit.
func (s *site) checkWritable() {
	if h := s.file.unwritable(); h.guard != nil {
		s.block(h.guard, h.detail)
	}
	if s.file.isManaged(s.Range) {
		s.block(managedRegion, "")
	}
}

func (f *file) unwritable() hit {
	switch {
	case f.isRecord:
		return hit{guard: record}
	case f.Transcoded:
		return hit{guard: notUTF8}
	case len(f.Doc.Warnings) > 0:
		return hit{guard: malformed, detail: f.Doc.Warnings[0]}
	case f.ignored:
		return hit{guard: gitIgnored}
	}
	return hit{}
}

func (f *file) isManaged(s mdedit.Range) bool {
	parts := s.Parts()
	return slices.ContainsFunc(f.Managed, func(region corpus.LineRange) bool {
		return region.Start <= int(parts[len(parts)-1].EndLine) && int(parts[0].StartLine) <= region.End
	})
}

// checkOverlap blocks a site if a higher-ranked finding holds any of reach.
func (p *Plan) checkOverlap(rank int, s *site, reach claim) {
	if other, ok := p.claims.above(rank, reach); ok {
		s.block(outranked, p.findings[other].ID)
	}
}
