package review

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/input"
)

func renderDeep(r *run) ([]byte, error) {
	facts := r.runFacts()
	var p page
	p.block("# Code Review")
	p.block("## Verdict")
	p.block(deepVerdict(r, facts))
	writeDeepFindings(&p, "## Blocking findings", r.ofSeverity(finding.Critical, finding.High))
	writeDeepFindings(&p, "## Non-blocking findings", r.ofSeverity(finding.Medium, finding.Low))
	p.block("## Supporting test gaps")
	p.bullets(testGaps(r.defects), "None")

	if len(facts.Mandatory)+len(facts.Conditional)+len(facts.Dynamic) == 0 {
		// With no plan stated, the reviews that came in are the plan.
		facts.Mandatory = r.reviewers()
	}
	ids := func(ids []string) string { return cmp.Or(inline(strings.Join(ids, ", ")), "none") }
	p.block("## Review execution")
	p.block(
		"Mandatory reviewers: "+ids(facts.Mandatory),
		"Conditional reviewers: "+ids(facts.Conditional),
		"Dynamically added reviewers: "+ids(facts.Dynamic),
		fmt.Sprintf("Candidate findings: %d", r.received()),
		fmt.Sprintf("Confirmed: %d", len(r.inState(reported))+len(r.inState(merged))),
		fmt.Sprintf("Rejected: %d", len(r.droppedAs(refuted, gated))),
		fmt.Sprintf("Inconclusive: %d", len(r.droppedAs(inconclusive, unverified))),
	)
	p.block("## Coverage")
	p.block("Reviewed:")
	p.bullets(each(facts.Reviewed, inline), "None")
	p.block("Skipped:")
	p.bullets(each(facts.Skipped, func(s input.Skip) string { return stated(s.Lens) + ": " + stated(s.Reason) }), "None")
	p.block("## Limitations")
	p.bullets(each(limitations(r, facts), inline), "None")
	p.block("## Report")
	p.block("Path: " + code(deepPath(r)))
	return p.Bytes(), nil
}

func (r *run) reviewers() []string {
	return r.participants(func(review *input.Review) []string { return review.Reviewers }, func(f *finding.Finding) string { return f.Reviewer })
}

// runFacts joins what all the inputs say about how the review was run.
func (r *run) runFacts() (all input.Run) {
	for _, review := range r.verifiers() {
		one := review.Run
		all.ID = cmp.Or(all.ID, one.ID)
		all.Mandatory = appendNew(all.Mandatory, one.Mandatory...)
		all.Conditional = appendNew(all.Conditional, one.Conditional...)
		all.Dynamic = appendNew(all.Dynamic, one.Dynamic...)
		all.Reviewed = appendNew(all.Reviewed, one.Reviewed...)
		all.Limitations = appendNew(all.Limitations, one.Limitations...)
		all.Skipped = appendNew(all.Skipped, one.Skipped...)
	}
	return all
}

func deepVerdict(r *run, facts input.Run) string {
	failed := slices.ContainsFunc(r.reviews, func(review *input.Review) bool { return failureOf(review) != "" })
	skipped := slices.ContainsFunc(facts.Skipped, func(skip input.Skip) bool { return skip.HighImpact })
	// An open question decides the verdict only if its answer could.
	open := slices.ContainsFunc(r.droppedAs(inconclusive), func(e *entry) bool {
		return r.alone[e.Finding] || cmp.Or(e.Verdict.Severity, e.Severity) >= finding.High
	})
	switch {
	case len(r.ofSeverity(finding.Critical, finding.High)) > 0:
		return "Incorrect"
	case failed, skipped, open, len(r.droppedAs(unverified)) > 0, len(r.reviewers()) == 0:
		return "Unable to verify"
	case len(r.defects) > 0:
		return "Correct with non-blocking issues"
	}
	return "Correct"
}

func writeDeepFindings(p *page, heading string, defects []*defect) {
	p.block(heading)
	if len(defects) == 0 {
		p.block("None")
	}
	for _, d := range defects {
		lens := d.Lens
		if lens != d.lead.input.Name {
			lens = capitalized(lens)
		}
		title := headline(d.Title, d.Text)
		// The reviewer's account has no paragraph of its own, so it fills the one that it comes closest to.
		actual := d.Facts.Actual
		if statement := d.statement(); actual == "" && strings.TrimSuffix(oneLine(statement), ".") != title {
			actual = strings.TrimPrefix(statement, d.Title+": ")
		}
		p.block(fmt.Sprintf("### [%s][%s] %s", strings.ToUpper(d.Severity.String()), inline(brackets.Replace(lens)), inline(title)))
		p.block("Location: " + place(d.Where()))
		p.block("Root cause: " + stated(d.Facts.RootCause))
		p.block("Failure scenario: " + stated(d.Facts.Scenario))
		p.block("Expected behavior: " + stated(d.Facts.Expected))
		p.block("Actual behavior: " + stated(actual))
		p.block("Impact: " + stated(d.Facts.Impact))
		p.block("Suggested fix: " + stated(d.Fix))
		p.block("Verification: " + deepVerification(d))
		f := d.Facts
		faults := slices.DeleteFunc(slices.Clone(d.members), func(e *entry) bool { return e.TestGap != d.TestGap })
		printed := []string{title + ": " + actual, title + " " + actual, f.RootCause, f.Scenario, f.Expected, f.Impact, f.MissingTest, d.Fix, d.Evidence(), d.Verdict.Reason}
		if remarks := unprinted(faults, append(printed, title+".")...); remarks != nil {
			p.block("Also stated: " + inOneLine(remarks))
		}
	}
}

var brackets = strings.NewReplacer("[", "(", "]", ")")

func deepVerification(d *defect) string {
	v := d.Verdict
	parts := appendNew([]string{"Confirmed."}, sentence(inline(v.Reason)))
	if len(v.Support) > 0 {
		parts = append(parts, "Evidence: "+sentence(inline(strings.Join(v.Support, "; "))))
	} else if len(d.Quotes) > 0 {
		parts = append(parts, "The reviewer quotes "+quotation(d.Quotes)+".")
	}
	if len(v.Disproofs) > 0 {
		parts = append(parts, "Attempts to disprove it: "+sentence(inline(strings.Join(v.Disproofs, "; "))))
	}
	return strings.Join(append(parts, "Evidence grade: "+cmp.Or(v.Grade, notStated)+"."), " ")
}

func testGaps(defects []*defect) (gaps []string) {
	for _, d := range defects {
		for _, gap := range d.names(func(e *entry) string {
			if e.TestGap && !d.TestGap {
				return strings.TrimSpace(sentence(e.Claim()) + " " + e.Facts.MissingTest)
			}
			if e.Verdict != nil {
				return cmp.Or(e.Facts.MissingTest, e.Verdict.Facts.MissingTest)
			}
			return e.Facts.MissingTest
		}) {
			gaps = append(gaps, inline(sentence(gap))+" Supports: "+brief(&d.Finding))
		}
	}
	return gaps
}

func limitations(r *run, facts input.Run) []string {
	lines := facts.Limitations
	for _, review := range r.reviews {
		if failure := failureOf(review); failure != "" {
			lines = append(lines, fmt.Sprintf("The input %s is missing from this report, in whole or in part: %s.", review.Name, failure))
		}
	}
	if count := len(r.droppedAs(unverified)); count > 0 {
		lines = append(lines, fmt.Sprintf("Nothing verified %s, counted as inconclusive.", english.Plural(count, "candidate", "")))
	}
	if doubted := r.droppedAs(inconclusive); len(doubted) > 0 {
		ids := distinct(doubted, func(e *entry) string { return e.ID })
		lines = append(lines, "Verification was inconclusive for "+strings.Join(ids, ", ")+".")
	}
	return appendNew(lines, distinct(r.entries, func(e *entry) string {
		if e.Verdict == nil || e.cause == refuted || e.cause == gated {
			return ""
		}
		return e.Verdict.Limitation
	})...)
}

var notInID = memo.Regexp(`[^a-z0-9._-]+|\.\.+`)

// deepPath names the report after the review's id or, lacking one, its findings.
func deepPath(r *run) string {
	id := notInID().ReplaceAllString(strings.ToLower(r.runFacts().ID), "-")
	if id = strings.Trim(id[:min(len(id), 100)], ".-"); id == "" {
		digest := sha256.New()
		for _, e := range r.entries {
			fmt.Fprintf(digest, "%q %q\n", e.Where(), e.Claim())
		}
		id = fmt.Sprintf("review-%.6x", digest.Sum(nil))
	}
	return ".agents/reviews/deep-code-review/" + id + ".md"
}
