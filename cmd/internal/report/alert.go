package report

import (
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/worddiff"
)

// A rule is a kind of alert. Code scanning tracks alerts by rule id, so ids never change.
type rule struct {
	id, level, title, help string
}

var (
	driftRule = rule{"drift", "error", "Copies disagree",
		"Copies of one instruction differ, so agents that read them act differently. Decide which is right, then run dedupe report --sync ID=PATH:LINE."}
	divergedRule = rule{"diverged", "error", "Only some copies were changed",
		"The baseline knows these copies, and an edit has reached only some of them. Make the same edit in the others, or run dedupe baseline to accept the difference."}
	duplicateRule = rule{"duplicate", "warning", "Text is repeated",
		"The same instruction stands in several places. Consolidate it with dedupe report, or run dedupe baseline to accept the copies and be told when one changes."}
	keptRule = rule{"kept", "note", "Similar text is kept",
		"These passages are alike, but they were kept on purpose or have not been judged. Nothing needs to be done."}

	rules = []rule{driftRule, divergedRule, duplicateRule, keptRule}
)

// An alert is what a CI system pins to a line.
type alert struct {
	rule    rule
	id      string
	message string          // printable, on one line
	sites   []classify.Site // never empty; the alert is pinned to the first
	finding *Finding        // nil for a divergence
}

// alerts lists all that can fail a gate, whichever gate was asked for.
func (r *Report) alerts(o Options) []alert {
	var alerts []alert
	for _, d := range r.Diverged {
		sites := each(slices.Concat(d.Changed, d.Unchanged), func(p baseline.Place) classify.Site {
			return classify.Site{Path: p.Path, StartLine: p.Line, EndLine: p.Line}
		})
		if len(sites) > 0 {
			alerts = append(alerts, alert{rule: divergedRule, id: d.FindingID, message: describeDivergence(d), sites: sites})
		}
	}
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
	sentences := []string{a.rule.title + ": " + f.title() + ".", f.Rationale}
	if variants := f.Variants(); len(variants) > 1 && !f.Sibling {
		// A pull request shows only alerts on lines that it touches, and the
		// copy that was just edited is seldom the anchor.
		anchors := len(variants[0])
		a.sites = slices.Concat(f.Sites[anchors:], f.Sites[:anchors])
		if lines, _ := snippets(worddiff.Compare(r.source(f.Sites[0]), r.source(a.sites[0])), 160, 1); len(lines) > 0 {
			sentences = append(sentences, "Against "+place(f.Sites[0].Path, f.Sites[0].StartLine)+`: "`+unstyled(lines[0])+`".`)
		}
	}
	sentences = append(sentences, "Finding "+f.ID+", "+f.status()+".")
	if f.Offer.Action == nil {
		sentences = append(sentences, each(f.Offer.Obstacles, describeObstacle)...)
	}
	a.message = oneLine(strings.Join(sentences, " "))
	return a
}

// remarks are the lines about the run that belong to no finding.
func (r *Report) remarks() []string {
	return slices.Concat(
		[]string{r.scope() + " " + r.outcome()},
		r.omissions(),
		each(r.Warnings, printablePath),
		each(r.Stale, func(s baseline.Stale) string { return "Stale baseline entry: " + describeStale(s) }),
	)
}
