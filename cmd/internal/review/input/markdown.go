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
	worst := sure
	if !w.announces {
		best := slices.MinFunc(append(w.found, candidate{rank: mentioned}), func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
		worst = max(best.rank, listed)
	}
	w.found = slices.DeleteFunc(w.found, func(c candidate) bool { return c.rank == mentioned && c.Line == 0 && c.Severity < finding.High })
	gravest, places := finding.Severity(0), map[finding.Location]bool{}
	for _, c := range w.found {
		if c.rank <= worst {
			kept, gravest = append(kept, c.Finding), max(gravest, cmp.Or(c.Severity, finding.Medium))
			places[finding.At(path.Base(c.Path), c.Line, 0)] = true
		}
	}
	// Commentary mostly repeats the findings. It does not if it rates something worse than them all, or another line.
	for _, c := range w.found {
		isNew := c.Severity > max(gravest, finding.Medium) || c.Line > 0 && !places[finding.At(path.Base(c.Path), c.Line, 0)]
		if c.rank > worst && c.rated && isNew {
			kept = append(kept, c.Finding)
		}
	}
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
	hasEntries := len(s.children) > 0 && in.role == findings || s.heading.level == titleLevel || slices.ContainsFunc(all, func(p passage) bool { return !p.isProse })
	if in.role == findings {
		all = withExplanations(all)
	}
	for n, p := range all {
		// One word in any language is no finding.
		isOneWord := len(all) == 1 && p.isProse && len(wordsOf(p.body)) == 1 && len(p.body) < 16
		if in.role == findings && n == 0 && (isAllClear(p.title+" "+p.body) || isOneWord) {
			in.role = commentary // the rest says why
		}
		p.frames = p.isProse && hasEntries
		w.add(p, in)
	}
	isTopic := groupSeverity(s.heading.text) == 0 && !slices.ContainsFunc(wordsOf(s.heading.text), findingsWords.has)
	w.announces = w.announces || roleOf(s.heading.text) == findings && !isTopic
}

// withExplanations joins to a paragraph that names its line the plain ones after it.
func withExplanations(all []passage) (joined []passage) {
	for _, p := range all {
		last := len(joined) - 1
		if last >= 0 && p.isProse && joined[last].isProse && joined[last].isMarked() && !p.isMarked() && !namesALine(p.body) {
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
	rank := listed
	switch {
	case p.hasFields && in.role != plan:
		rank = sure
	case in.role == commentary, in.role == plan:
		if rank = mentioned; !stated && (f.Line == 0 || in.role == plan) {
			return
		}
	case stated, f.Line > 0 && (!p.frames || opensFinding(p.body) || p.isMarked()), in.role == findings && !p.frames:
		rank = sure
	case p.frames:
		return
	case p.isProse:
		rank = loose
	}
	if w.found = append(w.found, candidate{f, rank, stated}); p.number != "" && rank == sure {
		w.numbered[p.number] = f
	}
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

// classify decides whether a section is one finding, and what it says of those inside it.
func (s *section) classify(outer setting) (inner setting, isFinding bool) {
	if inner = outer; circleSeverity(s.heading.text) == finding.High { // a yellow heading is as often a warning as a nit
		inner.severity = cmp.Or(outer.severity, finding.High)
	}
	said, name := roleOf(s.heading.text), wordsOf(s.heading.text)
	file := strings.Trim(strings.TrimPrefix(strings.Trim(s.heading.text, "*"), "File:"), "*` ")
	isBare := said != unsaid && len(name) <= 2 || isGroup(name)
	isTitle := (s.heading.level <= 2 || len(name) <= 2) && slices.Contains(name[:min(len(name), 3)], "review") || s.heading.level == 1 && len(s.children) > 0
	switch {
	case s.heading.text == "":
	case !isBare && s.isMarked() && (!isTitle || !s.holdsFindings()) && (s.hasFields() || !s.listsFindings()):
		return inner, true
	case slices.Contains([]role{praise, closed, plan}, outer.role) && s.heading.level > 2:
		return inner, outer.role == praise && said == unsaid
	case isTitle && (said != findings || s.heading.level == 1) && (said != commentary || s.holdsFindings()):
		inner.role = unsaid
	case said == findings && outer.role == commentary && groupSeverity(s.heading.text) == 0 && !slices.ContainsFunc(name, findingsWords.has):
	case said == findings && (s.heading.level < titleLevel || isBare):
		inner.role, inner.severity = findings, cmp.Or(groupSeverity(s.heading.text), inner.severity)
	case said != unsaid && (outer.role != findings || isBare || s.heading.level < 3):
		inner.role = said
	case file != "" && findPath(file) == file:
		inner.path = file
		if outer.role != commentary {
			inner.role = findings
		}
	default:
		return inner, !s.holdsFindings() && !s.listsFindings() && (outer.role == findings || len(s.children) == 0 || s.children[0].heading.level >= groupLevel)
	}
	return inner, false
}
