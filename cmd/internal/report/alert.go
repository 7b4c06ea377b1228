package report

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/segment/prose"
)

// A rule is a kind of alert. Code scanning tracks alerts by rule id, so ids never change.
type rule struct {
	id, level, title, help string
}

var (
	driftRule = rule{"drift", "error", "Copies disagree",
		"Copies of one instruction differ, so agents that read them act differently. Decide which is right, then run dedupe report --sync ID=PATH:LINE."}
	divergedRule = rule{"diverged", "error", "Only some copies were changed",
		"The baseline knows these copies, and an edit has reached only some of them. Carry it to the others with dedupe sync, or run dedupe baseline --only ID to accept the difference."}
	duplicateRule = rule{"duplicate", "warning", "Text is repeated",
		"The same instruction stands in several places. Consolidate it with dedupe report, or run dedupe baseline to accept the copies and be told when one changes."}
	keptRule = rule{"kept", "note", "Similar text is kept",
		"These passages are alike, but they were kept on purpose or have not been judged. Nothing needs to be done."}
	behindRule = rule{"behind", "error", "An edit missed this copy",
		"Another copy of this text was edited and this one was not. Run dedupe sync to repeat the edit here, or dedupe sync --accept if it is meant for one file."}
	conflictRule = rule{"conflict", "error", "An edit cannot be repeated here",
		"Copies of this text were edited in different ways, or a declared copy cannot be made. Settle it by hand, or run dedupe sync --from PATH."}

	alertRules = []rule{driftRule, divergedRule, duplicateRule, keptRule, behindRule, conflictRule}
)

// An alert is what a CI system pins to a line.
type alert struct {
	rule    rule
	id      string
	message string          // printable, on one line
	sites   []classify.Site // never empty; the alert is pinned to the first
	// lastLine is the text of the line where the first site ends, if the site was narrowed.
	lastLine string
	finding  *Finding // nil unless it is about one
}

// An Alert says that a copy is out of step with an edit.
type Alert struct {
	Conflict           bool // otherwise the copy is only behind
	Path               string
	StartLine, EndLine int // 0 for a whole file
	Message            string
}

// WriteAlerts writes alerts in the format "sarif" or "github", with a summary that belongs to no line.
func WriteAlerts(w io.Writer, format, version string, alerts []Alert, summary string) error {
	out := bufio.NewWriter(w)
	converted := each(alerts, func(a Alert) alert {
		site := classify.Site{Path: a.Path, StartLine: max(a.StartLine, 1), EndLine: max(a.EndLine, a.StartLine, 1)}
		return alert{rule: map[bool]rule{false: behindRule, true: conflictRule}[a.Conflict], message: oneLine(a.Message), sites: []classify.Site{site}}
	})
	if format == "github" {
		writeGitHub(out, converted, []string{oneLine(summary)})
	} else if err := writeSARIF(out, &Report{Version: version}, converted, []string{oneLine(summary)}); err != nil {
		return err
	}
	return out.Flush()
}

// alerts lists all that can fail a gate, whichever gate was asked for.
func (r *Report) alerts(o Options) []alert {
	alerts := each(r.Diverged, divergenceAlert)
	o.Gate = "any"
	for _, f := range r.selectFindings(o.lists) {
		alerts = append(alerts, r.alertFor(f))
	}
	return alerts
}

func (r *Report) alertFor(f *Finding) alert {
	a := alert{rule: keptRule, id: f.ID, sites: f.Sites, finding: f}
	switch {
	case f.Baselined:
	case f.Drift:
		a.rule = driftRule
	case Listed(*f) || f.Fails("any"):
		a.rule = duplicateRule
	}
	sentences := []string{a.rule.title + ": " + f.title() + ".", f.reasons()}
	for _, m := range f.misses(defaultProgram) {
		sentences = append(sentences, m.Text, "Run "+m.Command+".")
	}
	if variants := f.Variants(); len(variants) > 1 && f.Kind() == classify.Copies {
		// The alert goes to the copy that a commit missed. Failing that: a pull request shows only
		// alerts on lines that it touches, and the copy that was just edited is seldom the anchor.
		at := slices.IndexFunc(f.Sites, f.wasMissed)
		if at < 0 {
			at = len(variants[0])
		}
		other := f.Sites[slices.IndexFunc(f.Sites, func(s classify.Site) bool { return s.Variant != f.Sites[at].Variant })]
		a.sites = slices.Concat(f.Sites[at:], f.Sites[:at])
		rows := r.changes(f, other, a.sites[0])
		if lines, _ := snippets(rows, 160, 1); len(lines) > 0 {
			sentences = append(sentences, "Against "+place(other.Path, other.StartLine)+`: "`+unstyled(lines[0])+`".`)
			a.sites[0], a.lastLine = changedLine(a.sites[0], rows)
		}
	}
	sentences = append(sentences, "Finding "+f.ID+", "+f.status()+".")
	if f.Offer.Action == nil {
		sentences = append(sentences, each(f.Offer.Obstacles, describeObstacle)...)
	}
	a.message = oneLine(strings.Join(sentences, " "))
	return a
}

// changedLine narrows a site, the new side of rows, to the lines of its first
// change, and returns the last of them.
func changedLine(s classify.Site, rows []prose.Row) (classify.Site, string) {
	changes, _ := telling(rows)
	var text strings.Builder
	var first, last int
	for i, row := range rows {
		for j, p := range row {
			if (position{i, j}) == changes[0] {
				first = strings.Count(text.String(), "\n")
				last = first + strings.Count(strings.TrimRight(p.New, " \t\n"), "\n")
			}
			text.WriteString(p.New)
		}
	}
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
	first, last = min(first, len(lines)-1), min(last, len(lines)-1) // where the site lacks its ending
	return classify.Site{Path: s.Path, StartLine: s.StartLine + first, EndLine: s.StartLine + last}, lines[last]
}

// remarks are the lines about the run that belong to no finding.
func (r *Report) remarks() []string {
	return slices.Concat(
		[]string{r.scope() + " " + r.outcome()},
		r.omissions(),
		r.missingFiles(),
		each(r.Warnings, PrintablePath),
		each(r.Stale, func(s baseline.Stale) string { return "Stale baseline entry: " + describeStale(s) }),
	)
}
