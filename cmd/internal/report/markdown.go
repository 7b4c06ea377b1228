package report

import (
	"bufio"
	"fmt"
	"strings"
)

// markdown writes blocks, each followed by a blank line.
type markdown struct{ out *bufio.Writer }

func writeMarkdown(out *bufio.Writer, r *Report, o Options) {
	m := markdown{out}
	m.block("# dedupe report")
	m.block(escapeMarkdown(r.scope()))
	m.block(strings.TrimSpace("**" + r.outcome() + "** " + r.offers()))
	m.list(divergedTitle, each(r.Diverged, describeDivergence))

	current := sectionCount
	for _, g := range fold(r.selectFindings(o.lists), r.Mirrors) {
		if s := g.lead().section(); s != current {
			m.block("## " + sections[s].title)
			current = s
		}
		m.finding(r, g.lead(), "###")
		if len(g.members) > 1 {
			m.block("<details><summary>" + count(len(g.members)-1, "related finding") + "</summary>")
			m.block(escapeMarkdown(g.describeOthers()))
			for _, f := range g.members[1:] {
				m.finding(r, f, "####")
			}
			m.block("</details>")
		}
	}

	notes := r.omissions()
	if hidden := r.selectFindings(func(f *Finding) bool { return !o.lists(f) }); len(hidden) > 0 {
		notes = append(notes, describeHidden(hidden)+" Add --all to list them.")
	}
	m.list("Left out", notes)
	if o.All {
		m.list("Skipped", each(r.Skipped, describeSkip))
	}
	m.list("Warnings", each(r.Warnings, printablePath))
	m.list("Stale baseline entries", each(r.Stale, describeStale))
	if r.Next != "" {
		m.block("Next: " + codeSpan(printablePath(r.Next)))
	}
}

func (m markdown) finding(r *Report, f *Finding, level string) {
	m.block(level + " " + escapeMarkdown(f.title()))
	m.block(codeSpan(f.ID) + " " + escapeMarkdown(f.status()+". "+oneLine(f.Rationale)))
	if loss := f.loss(); loss != "" {
		m.block(escapeMarkdown(lossCaption + loss))
	}
	for _, v := range r.versions(f) {
		m.block("**" + escapeMarkdown(v.caption) + "**")
		m.bullets(each(v.sites, func(s siteLabel) string { return codeSpan(lineRange(s.Site)) + s.remark() }))
		var text strings.Builder
		for _, line := range v.lines() {
			text.WriteString(unstyled(line) + "\n")
		}
		m.fence("text", text.String())
	}
	if lines := story(f.History); len(lines) > 0 {
		m.block("**History**")
		m.bullets(each(lines, escapeMarkdown))
	}
	if a := f.Offer.Action; a != nil {
		m.block("**Edit: " + a.Kind + ".** " + escapeMarkdown(describeAction(a)))
		m.bullets(each(each(a.Notes, oneLine), escapeMarkdown))
		m.fence("diff", r.patch(f))
	}
	for _, o := range f.Offer.Obstacles {
		m.block("**" + f.obstacleCaption() + ": " + o.Code + ".** " + escapeMarkdown(describeObstacle(o)))
	}
	if command := f.command(); command != "" {
		m.block("To accept: " + codeSpan(command))
	}
}

func (m markdown) block(text string) { fmt.Fprint(m.out, text, "\n\n") }

func (m markdown) bullets(items []string) {
	if len(items) > 0 {
		m.block("- " + strings.Join(items, "\n- "))
	}
}

func (m markdown) list(title string, items []string) {
	if len(items) > 0 {
		m.block("## " + title)
		m.bullets(each(items, escapeMarkdown))
	}
}

func (m markdown) fence(language, text string) {
	if text != "" {
		ticks := backticksFor(text, 3)
		fmt.Fprintf(m.out, "%s%s\n%s\n%s\n\n", ticks, language, strings.TrimSuffix(text, "\n"), ticks)
	}
}

func codeSpan(text string) string {
	ticks := backticksFor(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// backticksFor returns a run of backticks that nothing in text can close.
func backticksFor(text string, atLeast int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		atLeast = max(atLeast, run+1)
	}
	return strings.Repeat("`", atLeast)
}

// escapeMarkdown makes one line of prose read as itself at the start of a block or inside one.
func escapeMarkdown(prose string) string {
	prose = strings.TrimSpace(prose)
	// Only after the leading digits, if any, can a list marker stand.
	marker := len(prose) - len(strings.TrimLeft(prose, "0123456789"))
	var out strings.Builder
	for i, r := range prose {
		if strings.ContainsRune("\\`*_[]<>&#|~$", r) || i == marker && strings.ContainsRune("-+.)", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
