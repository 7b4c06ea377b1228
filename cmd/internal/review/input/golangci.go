package input

import (
	"cmp"
	"fmt"
	"strings"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/lazy"
)

const golangci = "golangci-lint"

// lintTotals is the count that golangci-lint prints after its JSON on standard output.
var lintTotals = lazy.Regexp(`^\d+ issues[.:](?:\n\* .*)*\s*$`)

func withoutLintTotals(text string) string {
	if report, rest, _ := strings.Cut(text, "\n"); strings.HasPrefix(text, `{"Issues":`) && lintTotals().MatchString(rest) {
		return report
	}
	return text
}

// isGolangci tells golangci-lint's JSON from River's, whose list is also called issues.
func isGolangci(o object) bool {
	return o.spelling("Issues") == "Issues" && (o.has("Report") || strings.Contains(string(o.fields["Issues"]), `"FromLinter"`))
}

func (r *Review) readGolangci(o object) {
	if said := o.child("Report").text("Error"); said != "" {
		r.problem(fmt.Errorf("%s reports an error: %.200s", golangci, said))
	}
	issues := o.array("Issues")
	for _, issue := range issues {
		at, lines, linter := issue.child("Pos"), issue.child("LineRange"), issue.text("FromLinter")
		f := &finding.Finding{
			Reviewer: golangci, Rule: linter, Category: linter,
			Location: finding.At(at.text("Filename"), cmp.Or(lines.integer("From"), at.integer("Line")), lines.integer("To")),
			Text:     issue.text("Text"),
			Severity: cmp.Or(issue.severity("Severity"), finding.High), // as in its SARIF
		}
		if source := issue.texts("SourceLines"); len(source) > 0 {
			f.Quotes = []string{strings.Join(source, "\n")}
		}
		if f.Extra = issue.rest(); f.Text == "" {
			issue.fail("", "has no Text")
			continue
		}
		r.add(f)
	}
	r.declare(golangci, "", len(issues))
}
