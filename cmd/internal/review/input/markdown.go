package input

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// A setting is what enclosing headings say about the text below them.
type setting struct {
	role     role
	severity finding.Severity
	path     string
}

// A rank says how sure it is that a passage is a finding. A review gives those of its best rank, and at least the listed ones.
type rank int

const (
	sure      rank = iota // a heading announces it, or it has fields, a line or a severity
	listed                // a heading, item or row, where no heading announces findings
	loose                 // any other paragraph
	mentioned             // a place or a severity that the commentary names
)

type candidate struct {
	*finding.Finding
	rank  rank
	rated bool // by its own words
}

func looksLikeMarkdown(text string) bool {
	blocks, _ := splitBlocks(text)
	return slices.ContainsFunc(blocks, func(b block) bool { return b.kind == headingBlock || b.kind == itemBlock })
}

// readMarkdown returns the findings of a review in prose, and adds its praise to r.
func (r *Review) readMarkdown(markdown string) (kept []*finding.Finding) {
	markdown, remarks := unfold(markdown, true)
	blocks, err := splitBlocks(r.clean(markdown))
	if err != nil {
		r.problem(err)
		return nil
	}
	w := walker{review: r, numbered: map[string]*finding.Finding{}}
	w.walk(outline(blocks), setting{})
	kept = w.kept()
	for _, m := range remarks {
		if f := r.readRemark(m); f != nil {
			kept = append(kept, f)
		}
	}
	return kept
}

type walker struct {
	review    *Review
	found     []candidate
	announces bool                        // some heading says where the findings are
	numbered  map[string]*finding.Finding // the rows of tables, which later text may go on about
}

// kept returns the candidates that are findings.
func (w *walker) kept() (kept []*finding.Finding) {
	worst := sure
	if !w.announces {
		best := slices.MinFunc(append(w.found, candidate{rank: mentioned}), func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
		worst = max(best.rank, listed)
	}
	lineOf := func(c candidate) finding.Location { return finding.At(path.Base(c.Path), c.Line, 0) }
	gravest, lines := finding.Medium, map[finding.Location]bool{}
	for _, c := range w.found {
		if c.rank <= worst {
			kept, gravest, lines[lineOf(c)] = append(kept, c.Finding), max(gravest, c.Severity), true
		}
	}
	// Commentary mostly repeats the findings. It does not if it rates something worse than them all, or another line.
	for _, c := range w.found {
		isNew := c.Severity > gravest || c.Line > 0 && !lines[lineOf(c)]
		if c.rank > worst && c.rated && isNew {
			kept = append(kept, c.Finding)
		}
	}
	return kept
}

func (w *walker) walk(s *section, outer setting) {
	inner, isFinding := s.classify(outer)
	if isFinding {
		w.add(passage{title: s.heading.text, body: s.body(), hasFields: s.hasFields()}, inner)
	} else {
		w.addAll(s, inner)
	}
	for _, child := range s.children {
		if !isFinding || !s.owns(child) {
			w.walk(child, inner)
		}
	}
}

// addAll adds the passages under a heading that is no finding itself.
func (w *walker) addAll(s *section, in setting) {
	all := passages(s.blocks)
	hasEntries := s.heading.level == titleLevel || slices.ContainsFunc(all, func(p passage) bool { return !p.isProse })
	if in.role == findings {
		hasEntries, all = hasEntries || len(s.children) > 0, withExplanations(all)
		if saysEmpty(all) {
			in.role = commentary // the rest says why
		}
	}
	for _, p := range all {
		p.frames = p.isProse && hasEntries
		w.add(p, in)
	}
	w.announces = w.announces || roleOf(s.heading.text) == findings && !isTopic(s.heading.text)
}

// saysEmpty reports whether a group opens by saying that it has no findings. One short word does, in any language.
func saysEmpty(all []passage) bool {
	const shortWord = 16 // bytes
	if len(all) == 0 {
		return false
	}
	first := all[0]
	isOneWord := len(wordsOf(first.body)) == 1 && len(first.body) < shortWord
	return isAllClear(first.title+" "+first.body) || first.isProse && isOneWord
}

// withExplanations joins to a paragraph that names its line the plain ones after it.
func withExplanations(all []passage) (joined []passage) {
	for _, p := range all {
		last := len(joined) - 1
		isPlain := p.isProse && !p.isMarked() && !namesALine(p.body)
		if isPlain && last >= 0 && joined[last].isProse && joined[last].isMarked() {
			joined[last].body += "\n\n" + p.body
		} else {
			joined = append(joined, p)
		}
	}
	return joined
}

func (w *walker) add(p passage, in setting) {
	switch {
	case len(w.found) > MaxFindings:
		w.review.Excess = ErrTooMany
		return
	case p.declared():
		in.role = findings
	case in.role == closed:
		return
	case in.role == praise && objects().MatchString(p.body) && namesALine(p.body):
		in.role = commentary
	case in.role == praise:
		if text := strings.Join(strings.Fields(p.title+" "+p.body), " "); !saysNothing(text) {
			w.review.Praise = append(w.review.Praise, text)
		}
		return
	}
	if isTicked(strings.TrimSpace(p.body)) && p.title == "" && !turnsCritical().MatchString(p.body) {
		return
	}
	f, stated := w.review.describe(p, in)
	if w.review.setAside(f, stated) || w.continuesRow(p, f) {
		return
	}
	rank, counts := p.rankIn(in.role, f, stated)
	if !counts {
		return
	}
	if w.found = append(w.found, candidate{f, rank, stated}); p.number != "" && rank == sure {
		w.numbered[p.number] = f
	}
}

// rankIn ranks the finding that a passage would be under a heading of some role. It fails for what is none in any review.
func (p passage) rankIn(under role, f *finding.Finding, stated bool) (_ rank, counts bool) {
	isPlaced := f.Line > 0
	switch {
	case p.hasFields && under != plan:
		return sure, true
	case under == plan && !stated:
		return mentioned, false
	case under == commentary, under == plan:
		return mentioned, isPlaced || stated && f.Severity >= finding.High
	case stated, isPlaced && (opensFinding(p.body) || p.isMarked()):
		return sure, true
	case p.frames:
		return loose, false
	case isPlaced, under == findings:
		return sure, true
	case p.isProse:
		return loose, true
	}
	return listed, true
}

// continuesRow adds a passage to the row of a table whose number it opens with, such as "#3" or "[C1]".
func (w *walker) continuesRow(p passage, f *finding.Finding) bool {
	number := p.number
	if opening := strings.Fields(p.title); len(opening) > 0 && strings.ContainsAny(opening[0], "#[") {
		number = strings.Trim(opening[0], "*#[]:.")
	}
	row := w.numbered[number]
	if row == nil || p.number != "" && row.Location != f.Location {
		return false
	}
	row.Text, row.Fix = strings.TrimSpace(row.Text+"\n\n"+f.Claim()), strings.TrimSpace(row.Fix+"\n\n"+f.Fix)
	row.Quotes, row.Facts = append(row.Quotes, f.Quotes...), row.Facts.Or(f.Facts)
	for key, value := range f.Extra {
		keep(row, key, value)
	}
	return true
}
