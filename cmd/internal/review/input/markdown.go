package input

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/lazy"
)

// A section is a heading, its own blocks and the sections below it.
type section struct {
	heading  block
	blocks   []block
	children []*section
}

// A role is what the text under a heading is for.
type role int

const (
	preamble role = iota // under a title, or under no heading
	findings
	summary
	praise
	logs // a report's record of what it dropped
)

// A setting is what enclosing headings say about the findings below them.
type setting struct {
	role     role
	severity finding.Severity
	path     string
}

var (
	praiseHeading  = lazy.Regexp(`^(?:positive|strengths?$|praise|kudos|highlights$|good (?:things|practices|parts)|the good$|things done well|what(?: s| is| was| looks| went| works| i)? (?:good|well|done well|like)|well done)`)
	logsHeading    = lazy.Regexp(`^(?:(?:rejection|merge|adjustment) log|synthesizer identified findings|(?:architecture )?scorecard|systemic patterns|supporting test gaps|review execution|coverage|limitations|report|agent agreement summary|merge recommendation|walkthrough|test plan|checklist|(?:files|changes) (?:reviewed|changed)|(?:reviewed|changed) (?:files|changes))$`)
	summaryHeading = lazy.Regexp(`^(?:\w+ ){0,3}(?:summary|overview|verdict|conclusions?|assessment)$|^summary of (?:\w+ )?changes$|^(?:tl dr|overall|changes|context|scope|background|next steps|final thoughts|recommendation)$|^(?:verdict|overall) \w+(?: \w+)?$`)
	titleHeading   = lazy.Regexp(`^(?:\w+ ){0,2}review(?: (?:of|for|by|pr|pull request|report|results|notes)\b.*)?$`)
	groupWords     = wordList(`findings finding issues issue problems bugs comments concerns suggestions recommendations improvements observations
		notes nits nitpicks blockers errors warnings questions and or other additional potential possible consolidated dismissed detailed
		specific inline actionable key review code severity priority found must should fix consider non optional general required
		security performance correctness quality style tests testing architecture maintainability documentation before merge`)
	groupSeverities = map[string]finding.Severity{"blockers": finding.Critical, "errors": finding.High, "must": finding.High,
		"nits": finding.Low, "nitpicks": finding.Low, "optional": finding.Low}
)

func looksLikeMarkdown(text string) bool {
	blocks, _ := splitBlocks(text)
	return slices.ContainsFunc(blocks, func(b block) bool { return b.kind == headingBlock || b.kind == itemBlock })
}

// readMarkdown returns the findings of a review in prose, and adds its praise to r.
func (r *Review) readMarkdown(markdown string) []*finding.Finding {
	markdown, remarks := unfold(markdown, true)
	blocks, err := splitBlocks(r.clean(markdown))
	if err != nil {
		r.problem(err)
		return nil
	}
	w := walker{review: r}
	w.walk(outline(blocks), setting{})
	// Loose prose counts for little beside headings and lists, but may be all there is.
	best := slices.MinFunc(append(w.found, candidate{rank: inSummary}), func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	var kept []*finding.Finding
	for _, c := range w.found {
		if c.rank <= max(best.rank, pointed) {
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

func outline(blocks []block) *section {
	open := []*section{{}}
	for _, b := range blocks {
		if b.kind != headingBlock {
			last := open[len(open)-1]
			last.blocks = append(last.blocks, b)
			continue
		}
		for open[len(open)-1].heading.level >= b.level {
			open = open[:len(open)-1]
		}
		s, parent := &section{heading: b}, open[len(open)-1]
		parent.children, open = append(parent.children, s), append(open, s)
	}
	return open[0]
}

// A candidate is a passage that may be a finding.
type candidate struct {
	*finding.Finding
	rank int
}

// The ranks of candidates, surest first.
const (
	structured = iota // a heading, list item, table row or labelled block
	pointed           // a paragraph with a line, a severity or a heading that announces findings
	loose             // any other paragraph
	inSummary         // a located item of a summary
)

type walker struct {
	review *Review
	found  []candidate
}

func (w *walker) walk(s *section, outer setting) {
	inner, isFinding := s.classify(outer)
	if isFinding {
		w.add(passage{title: s.heading.text, body: s.body(), rank: structured}, inner)
	} else {
		for _, p := range passages(s.blocks) {
			w.add(p, inner)
		}
	}
	for _, child := range s.children {
		if !isFinding || !child.isField() {
			w.walk(child, inner)
		}
	}
}

func (w *walker) add(p passage, in setting) {
	if len(w.found) > MaxFindings {
		w.review.Excess = ErrTooMany
		return
	}
	if in.role == logs && !p.declared() {
		return
	}
	if in.role == praise && !p.declared() {
		if text := strings.Join(strings.Fields(p.title+" "+p.body), " "); !saysNothing(text) {
			w.review.Praise = append(w.review.Praise, text)
		}
		return
	}
	f, stated := w.review.describe(p, in)
	if w.review.setAside(f, stated) {
		return
	}
	switch {
	case in.role == summary && !p.declared():
		if p.rank = inSummary; f.Line == 0 {
			return
		}
	case p.rank == loose && (f.Line > 0 || stated || in.role == findings && !p.framing):
		p.rank = pointed
	case p.rank == loose && p.framing:
		return
	}
	w.found = append(w.found, candidate{f, p.rank})
}

// classify decides whether a section is one finding, and what it says of those inside it.
func (s *section) classify(outer setting) (inner setting, isFinding bool) {
	if inner = outer; circleSeverity(s.heading.text) == finding.High { // a yellow heading is as often a warning as a nit
		inner.severity = cmp.Or(outer.severity, finding.High)
	}
	name := strings.ToLower(strings.Join(words().FindAllString(s.heading.text, -1), " "))
	name = strings.TrimLeft(name, "0123456789 ")
	severity, isGroup := groupHeading(name)
	file := strings.Trim(strings.TrimPrefix(strings.Trim(s.heading.text, "*"), "File:"), "*` ")
	at, _ := findLocation(s.heading.text)
	switch {
	case s.heading.level == 0:
	case praiseHeading().MatchString(name) && at.Line == 0:
		inner.role = praise
	case logsHeading().MatchString(name):
		inner.role = logs
	case summaryHeading().MatchString(name) && !s.hasFields():
		inner.role = summary
	case isGroup && (!numbered().MatchString(s.heading.text) || !s.hasFields()):
		inner.role, inner.severity = findings, cmp.Or(severity, inner.severity)
		if name == "consolidated review findings" || name == "code review" || name == "review" {
			inner.role = preamble
		}
	case file != "" && findPath(file) == file:
		inner.role, inner.path = findings, file
	case titleHeading().MatchString(name), s.heading.level == 1 && strings.Contains(name, "review") && at.Line == 0 && !s.isPlain():
		inner.role = preamble
	case outer.role == praise || outer.role == logs:
		return inner, outer.role == praise
	case outer.role == summary && at.Line == 0 && !tagged(s.heading.text) && !s.hasFields() && !namesALine(s.body()):
	case at.Line > 0 || s.hasFields() || tagged(s.heading.text):
		inner.role = findings
		return inner, true
	case slices.ContainsFunc(s.children, func(c *section) bool { return !c.isField() }):
		inner.role = preamble
	default:
		return inner, !s.listsFindings(name)
	}
	return inner, false
}

var numbered = lazy.Regexp(`(?i)^\W*(?:finding|issue) #?\d`)

// groupHeading recognises headings such as "Major issues (3)" and "Should fix".
func groupHeading(name string) (severity finding.Severity, ok bool) {
	for word := range strings.FieldsSeq(name) {
		stated := cmp.Or(finding.ParseSeverity(word), groupSeverities[word])
		if stated == 0 && !groupWords.has(word) && strings.Trim(word, "0123456789") != "" {
			return 0, false
		}
		severity = cmp.Or(severity, stated)
	}
	if strings.Contains(name, "non blocking") {
		severity = 0
	}
	return severity, name != ""
}

// isField reports whether the heading is a label, such as "Impact", of the finding above it.
func (s *section) isField() bool {
	name, rest, ok := cutLabel(strings.TrimSuffix(s.heading.text, ":") + ":")
	return ok && rest == "" && name != "title"
}

// isPlain reports whether the section is one paragraph and no more.
func (s *section) isPlain() bool {
	return len(s.children) == 0 && len(s.blocks) == 1 && s.blocks[0].kind == paragraphBlock
}

// hasFields reports whether the section's own text is laid out as one finding.
func (s *section) hasFields() bool {
	found := passages(s.blocks)
	labelled := slices.DeleteFunc(found, func(p passage) bool { return p.title == "" && !opensWithLabel(p.body) })
	return len(labelled) == 1 && labelled[0].title == "" && !labelled[0].declared() && labelled[0].has("location", "severity", "fix", "evidence")
}

// listsFindings tells a topic with findings under it from a finding with its details in a list.
func (s *section) listsFindings(name string) bool {
	items, located := 0, 0
	for _, p := range passages(s.blocks) {
		if p.rank == structured {
			items++
			if at, _ := findLocation(p.title + " " + p.body); (at.Line > 0 || tagged(p.title+p.body)) && len(strings.Fields(p.title+" "+p.body)) > 3 {
				located++
			}
		}
	}
	isTopic := strings.Count(name, " ") < 2 && len(s.blocks) > 0 && s.blocks[0].kind == itemBlock
	return items > 0 && (isTopic || located > 1 && 2*located > items)
}

// body is the section's text, with the sections that are its fields as labels.
func (s *section) body() string {
	var parts []string
	for _, b := range s.blocks {
		if b.kind == itemBlock {
			b.text = "- " + b.text
		}
		parts = append(parts, b.text)
	}
	for _, child := range s.children {
		if child.isField() {
			parts = append(parts, strings.TrimSuffix(child.heading.text, ":")+":\n"+child.body())
		}
	}
	return strings.Join(parts, "\n\n")
}
