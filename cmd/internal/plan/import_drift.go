package plan

import (
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/twins"
)

// driftBetween returns a finding in which the two files disagree, or "".
func (p *Plan) driftBetween(a, b *file) string {
	if p.drifting == nil {
		p.drifting = map[string][]int{}
		for rank := range p.findings {
			if f := &p.findings[rank]; (f.Drift || f.Differs) && f.Kind() == classify.Copies {
				for _, s := range f.Sites {
					p.drifting[s.Path] = append(p.drifting[s.Path], rank)
				}
			}
		}
	}
	for _, rank := range slices.Compact(slices.Clone(p.drifting[a.Path])) {
		f, variants := &p.findings[rank], map[string][]int{}
		for _, s := range f.Sites {
			if s.Path == a.Path || s.Path == b.Path {
				variants[s.Path] = append(variants[s.Path], s.Variant)
			}
		}
		if len(variants[b.Path]) > 0 && !p.onlyOmits(f, a, b) && !slices.Equal(slices.Compact(variants[a.Path]), slices.Compact(variants[b.Path])) {
			return f.ID
		}
	}
	return ""
}

// onlyOmits reports whether, of what a finding covers, one of two files merely lacks
// bullets, paragraphs or sections that the other has. That is no disagreement.
func (p *Plan) onlyOmits(f *classify.Finding, a, b *file) bool {
	within := func(from, other *file) bool {
		for i := range f.Sites {
			s := site{Site: &f.Sites[i], file: from}
			if s.Path != from.Path {
				continue
			}
			if !s.locate() {
				return false
			}
			for part := s.From; part < s.To; part++ {
				if from.IsContent(part) && !p.says(other, from.Part(part)) {
					return false
				}
			}
		}
		return true
	}
	return within(a, b) || within(b, a)
}

// ImportsFirst returns the findings with each import ahead of the drift that it settles:
// what only one of its two files has. Otherwise the sync of that drift would block it.
func ImportsFirst(c *twins.Corpus, findings []classify.Finding) []classify.Finding {
	if !slices.ContainsFunc(findings, func(f classify.Finding) bool { return f.Kind() != classify.Copies }) {
		return findings
	}
	p, ordered := New(c, nil, nil), slices.Clone(findings)
	for rank, sibling := range findings {
		if sibling.Kind() != classify.RootFiles {
			continue
		}
		a, b := p.file(sibling.Sites[0].Path), p.file(sibling.Sites[len(sibling.Sites)-1].Path)
		var ahead, settled []classify.Finding
		for _, f := range ordered[:rank] {
			elsewhere := func(s classify.Site) bool { return s.Path != a.Path && s.Path != b.Path }
			if f.Drift && a != nil && b != nil && !slices.ContainsFunc(f.Sites, elsewhere) && p.onlyOmits(&f, a, b) {
				settled = append(settled, f)
			} else {
				ahead = append(ahead, f)
			}
		}
		copy(ordered, slices.Concat(ahead, []classify.Finding{sibling}, settled))
	}
	return ordered
}
