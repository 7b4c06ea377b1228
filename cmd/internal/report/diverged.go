package report

import (
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/segment/prose"
)

func baselinePlaces(list []baseline.Place) []string {
	return each(list, func(p baseline.Place) string { return place(p.Path, p.Line) })
}

// editOf compares the edited copy with a text that lacks the edit.
func editOf(d baseline.Divergence) []prose.Row {
	text := func(p baseline.Place) string { return strings.TrimRight(prose.Printable(p.Text), "\n") + "\n" }
	return prose.Compare(text(d.Other), text(d.Edited))
}

// editLines shows the first few changes, one a line, and counts the rest.
func editLines(d baseline.Divergence, width, limit int) [][]fragment {
	lines, more := snippets(editOf(d), width-len(" (+99 more)"), limit)
	if last := len(lines) - 1; more > 0 {
		lines[last] = append(lines[last], fragment{" (+" + number(more) + " more)", faint})
	}
	return lines
}

// describeDivergence says on one line all that the other formats lay out.
func describeDivergence(d baseline.Divergence) string {
	sentences := []string{"Copies that the baseline knows no longer agree.", "Changed: " + firstFew(baselinePlaces(d.Changed), 5) + "."}
	if len(d.Unchanged) > 0 {
		sentences = append(sentences, "Unchanged: "+firstFew(baselinePlaces(d.Unchanged), 5)+".")
	}
	for _, line := range editLines(d, 160, screenChanges) {
		sentences = append(sentences, `"`+unstyled(line)+`"`)
	}
	if d.Command != "" {
		sentences = append(sentences, "To carry the edit: `"+PrintablePath(d.Command)+"`.")
	}
	return strings.Join(append(sentences, "To accept it: `"+PrintablePath(d.Accept)+"`."), " ")
}

// divergences returns the findings that they leave nothing to say about.
func (t terminal) divergences(r *Report, o Options) map[*Finding]bool {
	shown, ids := map[*Finding]bool{}, map[string]bool{}
	if len(r.Diverged) == 0 {
		return shown
	}
	t.heading(divergedTitle, alarm)
	for i, d := range r.Diverged {
		if i == screenListed && !o.All && o.Gate == "" {
			t.line(fragment{"and " + number(len(r.Diverged)-i) + " more", faint})
			break
		}
		if i > 0 {
			t.line()
		}
		ids[d.FindingID] = true
		t.line(fragment{d.FindingID, yellow})
		maxLines := screenListed
		if o.All {
			maxLines = len(d.Changed) + len(d.Unchanged)
		}
		t.placeList("  changed    ", baselinePlaces(d.Changed), maxLines)
		t.placeList("  unchanged  ", baselinePlaces(d.Unchanged), maxLines)
		for _, line := range editLines(d, t.quoteWidth(), screenListed) {
			t.quote(line...)
		}
		if d.Command != "" {
			t.line(fragment{"  carry it   ", plain}, fragment{PrintablePath(d.Command), bold})
		}
		t.line(fragment{"  accept it  ", plain}, fragment{PrintablePath(d.Accept), bold})
	}
	for _, f := range r.selectFindings(func(f *Finding) bool { return ids[f.ID] }) {
		shown[f] = !o.All && f.History == nil && f.Missed == nil
	}
	return shown
}

func (m markdown) divergences(r *Report) {
	if len(r.Diverged) > 0 {
		m.block("## " + divergedTitle)
	}
	for _, d := range r.Diverged {
		m.block("### " + codeSpan(d.FindingID))
		labelled := func(label string, places []baseline.Place) []string {
			return each(baselinePlaces(places), func(p string) string { return label + codeSpan(p) })
		}
		m.bullets(slices.Concat(labelled("Changed: ", d.Changed), labelled("Unchanged: ", d.Unchanged)))
		m.fence("text", unstyledLines(changedLines(editOf(d), marked)))
		if d.Command != "" {
			m.block("To carry the edit: " + codeSpan(PrintablePath(d.Command)))
		}
		m.block("To accept it: " + codeSpan(PrintablePath(d.Accept)))
	}
}

type jsonDivergence struct {
	baseline.Divergence
	Diff string `json:"diff"`
}

func divergenceJSON(d baseline.Divergence) jsonDivergence {
	return jsonDivergence{d, unstyledLines(changedLines(editOf(d), marked))}
}

// divergenceAlert sits on the first line that the edit changed.
func divergenceAlert(d baseline.Divergence) alert {
	others := slices.DeleteFunc(slices.Concat(d.Changed, d.Unchanged), func(p baseline.Place) bool {
		return p.Path == d.Edited.Path && p.Line <= d.Edited.Line && d.Edited.Line <= p.EndLine
	})
	a := alert{rule: divergedRule, id: d.FindingID, message: describeDivergence(d)}
	a.sites = each(append([]baseline.Place{d.Edited}, others...), func(p baseline.Place) classify.Site {
		return classify.Site{Path: p.Path, StartLine: p.Line, EndLine: p.Line}
	})
	if rows := editOf(d); slices.ContainsFunc(rows, prose.Row.Changed) {
		a.sites[0], a.lastLine = changedLine(a.sites[0], rows)
	}
	return a
}
