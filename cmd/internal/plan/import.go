package plan

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// An importPair is a CLAUDE.md or GEMINI.md and the AGENTS.md that it repeats.
type importPair struct {
	*Plan
	importer, original *file
	// match holds, for each part of the importer that can go, the parts of
	// AGENTS.md that say the same.
	match []mdedit.Span
	gone  []bool
}

func (p *Plan) draftImport(rank int) *draft {
	sites, failed := p.sites(&p.findings[rank])
	if failed != nil {
		return failed
	}
	kept := filter(sites, func(s *site) bool { return corpus.OneOf(s.file.name, agents.SharedFile) })
	copies := filter(sites, func(s *site) bool { return !corpus.OneOf(s.file.name, agents.SharedFile) })
	if len(kept) == 0 || len(copies) == 0 {
		return &draft{}
	}
	byFile := groupBy(copies, func(s *site) *file { return s.file })
	action := &Action{Kind: Import, Home: kept[0].Path}
	d := &draft{}
	var edits []mdedit.Edit
	var done []*site
	for _, own := range byFile {
		t := &importPair{Plan: p, importer: own[0].file, original: kept[0].file}
		if !t.check(rank, own, kept) {
			continue
		}
		done = append(done, own[0])
		action.CopiesRemoved += len(filter(own, (*site).free))
		action.TokensSaved += t.tokensSaved()
		action.Notes = append(action.Notes, t.notes(kept)...)
		d.claims, edits = append(d.claims, t.held()...), append(edits, t.edits()...)
	}
	if len(done) == 0 {
		return blocked(hitsOf(sites)...)
	}
	action.Summary = fmt.Sprintf("Replace what %s repeats with an import of %s.", listed(pathsOf(done)), action.Home)
	d.offer, d.write = offering(action, sites), func() []mdedit.Edit { return edits }
	return d
}

// check marks what can go from the importer, and reports whether anything can.
func (t *importPair) check(rank int, own, kept []*site) bool {
	h := t.fileGuard(own[0], kept[0])
	if h.guard == nil {
		t.markSites(own, kept)
		t.markShortParts()
		t.keepWhatIsNeeded()
		t.markEmptyFrames()
		for _, c := range t.held() {
			if other, ok := t.claims.above(rank, c); ok {
				h = hit{outranked, own[0], t.findings[other].ID}
			}
		}
	}
	for _, s := range own {
		switch {
		case h.guard != nil:
			s.hits = append(s.hits, h)
		case slices.Contains(t.gone[s.From:s.To], true):
		case s.file.isManaged(s.Span) || t.match[s.From].Doc != nil && t.original.isManaged(t.match[s.From]):
			s.block(managedRegion, "")
		case s.edgeGuard(false) != nil:
			s.block(s.edgeGuard(false), "")
		default:
			s.block(linkedInto, "Another place")
		}
	}
	return slices.ContainsFunc(own, (*site).free)
}

func (t *importPair) fileGuard(own, kept *site) hit {
	for _, s := range []*site{own, kept} {
		if h := s.file.unwritable(); h.guard != nil {
			return hit{h.guard, s, h.detail}
		}
	}
	if t.importer.isUsedAsIs() {
		return hit{usedAsIs, own, ""}
	}
	if t.original.imports(t.importer) {
		return hit{importsBack, own, t.original.Path}
	}
	for _, alias := range t.importer.Aliases {
		if !corpus.OneOf(strings.TrimPrefix(alias, strings.TrimSuffix(t.importer.Path, t.importer.name)), agents.Importers...) {
			return hit{importNotRead, own, alias}
		}
	}
	if id := t.driftBetween(t.importer, t.original); id != "" {
		return hit{driftStands, own, id}
	}
	return hit{}
}

// driftBetween returns a finding in which the two files disagree, or "".
func (p *Plan) driftBetween(a, b *file) string {
	if p.drifting == nil {
		p.drifting = map[string][]int{}
		for rank := range p.findings {
			if f := &p.findings[rank]; (f.Drift || f.Differs) && !f.Sibling {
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
		if len(variants[b.Path]) > 0 && !slices.Equal(slices.Compact(variants[a.Path]), slices.Compact(variants[b.Path])) {
			return f.ID
		}
	}
	return ""
}

// runs returns the longest spans that go.
func (t *importPair) runs() []mdedit.Span {
	var runs []mdedit.Span
	for i, gone := range t.gone {
		switch {
		case gone && i > 0 && t.gone[i-1]:
			runs[len(runs)-1].To++
		case gone:
			runs = append(runs, t.importer.Part(i))
		}
	}
	return runs
}

func (t *importPair) held() []claim {
	var held []claim
	for _, run := range t.runs() {
		held = append(held, claim{Span: run})
	}
	for i, same := range t.match {
		if t.gone[i] && same.Doc != nil && (i == 0 || !t.gone[i-1] || same != t.match[i-1]) {
			held = append(held, claim{same, true})
		}
	}
	return held
}

func (t *importPair) edits() []mdedit.Edit {
	var edits []mdedit.Edit
	if f := t.importer; !f.imports(t.original) {
		line := "@" + t.original.name
		if slices.Contains(t.gone, false) {
			line += f.EOL + f.EOL
		} else if mdedit.EndsLine(f.Doc.Source) {
			line += f.EOL
		}
		start := int(f.Doc.Parts[0].Start)
		edits = append(edits, mdedit.Edit{Path: f.Path, Start: start, End: start, Text: line})
	}
	for _, run := range t.runs() {
		edits = append(edits, run.Remove())
	}
	return edits
}

// tokensSaved is nothing unless the agent was already given both files.
func (t *importPair) tokensSaved() int {
	size := 0
	if t.importer.imports(t.original) {
		for _, run := range t.runs() {
			size += len(run.Bytes())
		}
	}
	return tokens(size)
}

// notes say what only AGENTS.md had, which the importer's readers now get.
func (t *importPair) notes(kept []*site) []string {
	if t.importer.imports(t.original) {
		return nil
	}
	had := map[string]bool{}
	for _, part := range t.importer.Doc.Parts {
		had[string(t.importer.Doc.Canonical(nil, part))] = true
	}
	shared := make([]bool, len(t.original.Doc.Parts))
	for _, s := range kept {
		for i := s.From; i < s.To; i++ {
			shared[i] = true
		}
	}
	var notes []string
	at, doc := 0, t.original.Doc
	for _, block := range doc.Blocks {
		var fresh []int
		for _, part := range block.Parts {
			if t.original.IsContent(at) && !shared[at] && !had[string(doc.Canonical(nil, part))] {
				fresh = append(fresh, at)
			}
			at++
		}
		if len(fresh) > 0 {
			notes = append(notes, t.gainNote(block, fresh))
		}
	}
	return notes
}

func (t *importPair) gainNote(block segment.Block, fresh []int) string {
	where := fmt.Sprintf("%s:%d", t.original.Path, t.original.Doc.Parts[fresh[0]].StartLine)
	if n := len(block.HeadingChain); n > 0 {
		where += " (" + block.HeadingChain[n-1] + ")"
	}
	first, more, _ := strings.Cut(strings.TrimSpace(mdedit.WithLF(t.original.Text(fresh[0]))), "\n")
	if more != "" || len(fresh) > 1 {
		first += " ..."
	}
	return fmt.Sprintf("New to readers of %s, from %s: %s", t.importer.Path, where, first)
}
