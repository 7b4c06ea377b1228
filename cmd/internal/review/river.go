package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

var riverSeverity = map[finding.Severity]string{
	finding.Critical: "critical", finding.High: "major", finding.Medium: "minor", finding.Low: "minor",
}

func renderRiver(r *run) ([]byte, error) {
	var p page
	for _, severities := range [][]finding.Severity{{finding.Critical}, {finding.High}, {finding.Medium, finding.Low}} {
		p.block("## " + capitalized(riverSeverity[severities[0]]) + " Issues")
		defects := r.ofSeverity(severities...)
		if len(defects) == 0 {
			p.block("(none)")
		}
		// Two severities share the last section, and print alike.
		slices.SortStableFunc(defects, r.profile.afterSeverity)
		for _, d := range defects {
			writeRiverDefect(&p, d)
		}
	}
	p.block("## Dismissed Findings")
	dismissed := r.where(func(e *entry) bool { return e.state != reported })
	if len(dismissed) == 0 {
		p.block("(none)")
	}
	for _, e := range dismissed {
		writeDismissed(&p, e)
	}
	p.block("## Agent Agreement Summary")
	writeAgreement(&p, r)
	p.block("## Merge Recommendation")
	p.block(recommend(r))
	return p.Bytes(), nil
}

// A riverBlock is the six lines of a finding. Its claim and evidence are already safe.
type riverBlock struct {
	claim, evidence string
	reviewers       []string
	severity        finding.Severity
	status, fix     string
}

func (b riverBlock) write(p *page) {
	p.block(
		"Finding: "+b.claim,
		"Evidence: "+b.evidence,
		"Reviewers: "+inline(strings.Join(b.reviewers, ", ")),
		"Severity: "+riverSeverity[b.severity],
		"ValidatedStatus: "+b.status,
		"Suggestion: "+stated(b.fix),
	)
}

func reviewerOf(e *entry) string { return e.Reviewer }

func writeRiverDefect(p *page, d *defect) {
	b := riverBlock{inline(d.statement()), evidence(d.placed), d.names(reviewerOf), d.Severity, "confirmed", d.Fix}
	printed := each(d.members, func(e *entry) string { return e.Claim() + " " + e.Evidence() }) // the others' are among the dismissed
	if remarks := unprinted(d.members, append(printed, d.Fix, d.Verdict.UncertainReason)...); remarks != nil {
		b.claim = sentence(b.claim) + " " + inOneLine(remarks)
	}
	if i := slices.IndexFunc(d.members, func(e *entry) bool { return e.found != "" }); i >= 0 && d.placed.found == "" {
		b.evidence += "; found: " + evidence(d.members[i])
	}
	if !d.confirmed {
		b.status = "needs-human-judgment"
	}
	if d.Outcome() == finding.Uncertain {
		b.evidence += " (uncertain: " + inline(d.Verdict.UncertainReason) + ")"
	}
	b.write(p)
}

func writeDismissed(p *page, e *entry) {
	b := riverBlock{inline(e.Claim()), evidence(e), []string{e.Reviewer}, e.Severity, "dismissed-duplicate", e.Fix}
	if e.found == "" {
		b.severity = min(b.severity, ceiling)
	}
	if e.state == dropped {
		b.status, b.evidence = "dismissed-hallucination", b.evidence+" ("+inline(e.reason)+")"
	} else if e.into.Path != "" {
		b.evidence += " (merged into the finding at " + place(e.into.Where()) + ")"
	}
	b.write(p)
}

func evidence(e *entry) string {
	quote := "(nothing quoted)"
	if e.found != "" {
		quote = code(e.found)
	} else if len(e.Quotes) > 0 {
		quote = quotation(e.Quotes)
	}
	if e.Path == "" {
		return quote
	}
	return place(e.Where()) + " " + quote
}

// quotation formats evidence as code, unless its reviewer already has.
func quotation(quotes []string) string {
	return strings.Join(each(quotes, func(quote string) string {
		if strings.Count(quote, "`") >= 2 {
			return inline(quote)
		}
		return code(quote)
	}), " ")
}

func writeAgreement(p *page, r *run) {
	switch reviewers := r.reviewers(); len(reviewers) {
	case 0:
		p.block("(none)")
		return
	case 1:
		p.block("single-reviewer mode: " + inline(reviewers[0]))
	default:
		p.block(fmt.Sprintf("%d reviewers: %s. Agreement is for information and changes nothing above.", len(reviewers), inline(strings.Join(reviewers, ", "))))
	}
	if len(r.defects) > 0 {
		p.bullets(each(r.defects, func(d *defect) string {
			return brief(&d.Finding) + ": raised by " + inline(strings.Join(d.names(reviewerOf), ", "))
		}), "")
	}
}

// recommend returns the recommendation and its reason, as two paragraphs.
func recommend(r *run) string {
	if len(r.reviewers()) == 0 {
		return "human-review\n\nno reviewer inputs"
	}
	for _, rule := range []struct {
		value, reason string
		matches       func(*defect) bool
	}{
		{"block", "A critical finding is confirmed", func(d *defect) bool { return d.confirmed && d.Severity == finding.Critical }},
		{"human-review", "A major finding is confirmed", func(d *defect) bool { return d.confirmed && d.Severity == finding.High }},
		{"human-review", "Reviewers rate one defect both critical and minor", spansCriticalToMinor},
		{"human-review", "A finding needs a person's judgment", func(d *defect) bool { return !d.confirmed }},
	} {
		if i := slices.IndexFunc(r.defects, rule.matches); i >= 0 {
			return rule.value + "\n\n" + rule.reason + ": " + brief(&r.defects[i].Finding)
		}
	}
	return "merge-ready\n\nNo critical or major finding is confirmed, and none needs a person's judgment."
}

func spansCriticalToMinor(d *defect) bool {
	bySeverity := func(a, b *entry) int { return cmp.Compare(a.Severity, b.Severity) }
	return slices.MaxFunc(d.members, bySeverity).Severity == finding.Critical && slices.MinFunc(d.members, bySeverity).Severity <= finding.Medium
}
