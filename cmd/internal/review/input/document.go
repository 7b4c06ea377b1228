package input

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

var findingLists = []string{"findings", "issues", "entries", "deduped"}

// readDocument reads finder, typed, River, Codex and golangci-lint JSON, and a history pool.
// They differ only in what they call things, so one reader knows all the names.
func (r *Review) readDocument(o object) {
	reviewer, lens := o.text("finder", "reviewer"), cmp.Or(strings.ToLower(o.text("review_type")), o.text("lens"))
	isReview, isPool := o.has(findingLists...), o.has("entries") // an empty history is nobody's review
	if lens != "" && !isReview && !o.has("verdicts", "verifications", "new_findings", "scorecard") {
		o.fail("findings", "is missing")
	}
	before := len(r.Findings)
	for _, list := range findingLists {
		for _, entry := range o.array(list) {
			r.readEntry(entry, reviewer, lens)
		}
	}
	if isReview && (!isPool || len(r.Findings) > before) {
		r.declare(reviewer, lens, len(r.Findings)-before)
	}
	for _, entry := range o.array("new_findings") {
		if f := entryFinding(entry); f != nil {
			r.Added = append(r.Added, f)
		}
	}
	for _, verdict := range slices.Concat(o.array("verdicts"), o.array("verifications")) {
		r.addVerdict(verdict)
	}
	if o.isObject("verification") {
		r.addVerdict(o)
	}
	r.readOverview(o)
}

func (r *Review) readEntry(o object, reviewer, lens string) {
	if f := entryFinding(o); f != nil {
		f.Reviewer, f.Lens = cmp.Or(f.Reviewer, reviewer), cmp.Or(f.Lens, lens)
		r.add(f)
	}
}

func entryFinding(o object) *finding.Finding {
	f := &finding.Finding{
		ID:         o.text("id", "candidate_id"),
		Reviewer:   o.text("finder", "reviewer"),
		Lens:       o.text("lens"),
		Location:   entryLocation(o),
		Title:      o.text("title"),
		Text:       o.text("claim", "description", "message", "body", "text"),
		Fix:        o.loose("fix", "recommendation", "suggestion", "suggested_fix"),
		Severity:   o.severity("severity"),
		Confidence: cmp.Or(o.confidence(1, "confidence"), o.confidence(100, "confidence_score")),
		Category:   cmp.Or(o.loose("category"), o.shown("ruleId")),
		Facts:      readFacts(o),
		Quotes:     entryQuotes(o),
	}
	if f.Rule = o.text("FromLinter"); f.Rule != "" { // an issue with no severity is an error, as in its SARIF
		f.Reviewer, f.Category, f.Severity = "golangci-lint", f.Rule, cmp.Or(f.Severity, finding.High)
		f.Quotes = slices.DeleteFunc([]string{strings.Join(o.texts("SourceLines"), "\n")}, isBlank)
	}
	if f.Reviewer == "" && !o.isObject("source") {
		f.Reviewer = cmp.Or(o.shown("source"), o.shown("skillId"))
	}
	if gap := strings.ToLower(f.Facts.MissingTest); gap == "true" || gap == "false" {
		f.TestGap, f.Facts.MissingTest = gap == "true", ""
	}
	var tagged finding.Severity
	if tag := bracketTag().FindStringSubmatch(f.Title); tag != nil && finding.ParseSeverity(tag[1]) != 0 {
		tagged, f.Title = finding.ParseSeverity(tag[1]), strings.TrimSpace(f.Title[len(tag[0]):])
	}
	f.Severity = cmp.Or(f.Severity, finding.ParseSeverity("p"+o.shown("priority")), tagged)
	if f.Severity == 0 {
		f.Severity = o.review.rate(o.at("priority"), o.shown("priority"))
	}
	if f.Title+f.Text == "" {
		f.Text = cmp.Or(f.Facts.RootCause, f.Facts.Scenario, f.Facts.MissingTest)
	} else if f.Text == "" && f.Facts == (finding.Facts{}) {
		// Beside a title, the explanation may go by any name.
		for _, name := range slices.Sorted(maps.Keys(o.fields)) {
			if prose := finding.Prose(o.fields[name]); len(prose) > len(f.Text) && !wordList("evidence verification reason uncertain_reason").has(name) {
				f.Text = prose
			}
		}
	}
	if f.Title+f.Text == "" {
		o.fail("", "has no claim, description, message, body or title")
		return nil
	}
	if o.isObject("verification") {
		f.Verdict = readVerdict(o.child("verification"))
	} else if o.shown("verdict") != "" {
		f.Verdict = readOutcome(o)
	}
	f.Extra = o.fields
	return f
}

func entryLocation(o object) finding.Location {
	if o.isObject("code_location") {
		at := o.child("code_location")
		lines := at.child("line_range")
		return finding.At(at.text("absolute_file_path"), lines.integer("start"), lines.integer("end"))
	}
	if o.isObject("Pos") {
		at, lines := o.child("Pos"), o.child("LineRange")
		return finding.At(at.text("Filename"), cmp.Or(lines.integer("From"), at.integer("Line")), lines.integer("To"))
	}
	if o.isObject("location") {
		return entryLocation(o.child("location"))
	}
	at := parseLocation(o.text("location"))
	if file := o.text("file", "path"); file != "" {
		named := parseLocation(file)
		at = finding.At(named.Path, cmp.Or(named.Line, at.Line), cmp.Or(named.EndLine, at.EndLine))
	}
	// A line that is no number, such as "N/A", stays among the extras.
	if first, last, ok := parseLines(o.shown("line", "start_line", "lines")); ok {
		o.take("line", "start_line", "lines")
		at = finding.At(at.Path, first, last)
	}
	if last, _, ok := parseLines(o.shown("end_line", "lineEnd")); ok {
		o.take("end_line", "lineEnd")
		at = finding.At(at.Path, at.Line, last)
	}
	return at
}

func entryQuotes(o object) (quotes []string) {
	_, elements := o.elements("evidence")
	for _, raw := range elements {
		var fields map[string]json.RawMessage
		if json.Unmarshal(raw, &fields) == nil {
			if _, code := (object{fields: fields}).peek("quote", "code", "snippet", "text"); code != nil {
				raw = code
			}
		}
		if quote := flatten(raw); quote != "" {
			quotes = append(quotes, quote)
		}
	}
	return quotes
}

func readFacts(o object) finding.Facts {
	return finding.Facts{
		Resource:    o.shown("resource"),
		Invariant:   o.shown("invariant"),
		Trigger:     o.shown("trigger"),
		RootCause:   o.shown("root_cause"),
		Scenario:    o.shown("failure_scenario", "exploit_scenario"),
		Expected:    o.shown("expected", "expected_behavior"),
		Actual:      o.shown("actual", "actual_behavior"),
		Impact:      o.shown("impact"),
		MissingTest: o.shown("test_gap", "suggested_test_description"),
	}
}

// ScorecardKeys are the dimensions of an architecture scorecard, in order.
var ScorecardKeys = []string{"pattern_conformance", "abstraction_quality", "coupling_cohesion", "api_clarity", "maintainability_impact"}

// readOverview reads what a document says about the review as a whole.
func (r *Review) readOverview(o object) {
	r.Failed = append(r.Failed, o.texts("finder_failures")...)
	r.Praise = append(r.Praise, o.texts("positive_observations", "positives", "strengths")...)
	card := o.child("scorecard")
	for _, key := range ScorecardKeys {
		if card.isObject(key) {
			row := card.child(key)
			r.Scorecard = append(r.Scorecard, Score{key, row.text("score"), row.loose("justification")})
		} else if score := card.text(key); score != "" {
			r.Scorecard = append(r.Scorecard, Score{Dimension: key, Score: score})
		}
	}
	if count, ok := parseNumber(o.shown("files_reviewed")); ok {
		r.FileCount = max(r.FileCount, int(count))
	} else {
		r.Files = append(r.Files, o.texts("files_reviewed")...)
	}
	run := &r.Run
	run.ID = cmp.Or(run.ID, o.text("review_id"))
	run.Mandatory = append(run.Mandatory, o.texts("mandatory")...)
	run.Conditional = append(run.Conditional, o.texts("conditional")...)
	run.Dynamic = append(run.Dynamic, o.texts("dynamic")...)
	run.Reviewed = append(run.Reviewed, o.texts("reviewed")...)
	run.Limitations = append(run.Limitations, o.texts("limitations")...)
	_, skipped := o.elements("skipped")
	for _, raw := range skipped {
		if lens, ok := scalar(raw); ok {
			run.Skipped = append(run.Skipped, Skip{Lens: lens})
		} else if skip, ok := r.object(raw, o.at("skipped")); ok {
			high := skip.flag("high_impact")
			run.Skipped = append(run.Skipped, Skip{skip.text("lens"), skip.loose("reason"), high != nil && *high})
		}
	}
	for _, key := range []string{"summary", "stats", "run"} {
		if o.isObject(key) {
			r.readOverview(o.child(key))
		}
	}
}
