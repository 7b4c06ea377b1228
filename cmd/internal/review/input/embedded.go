package input

import (
	"encoding/json"
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

var (
	reviewKey = memo.Regexp(`"(?:review_type|findings|verdicts|candidate_id|overall_correctness)"\s*:`)
	// otherKey marks the formats whose keys are too usual to outweigh a markdown review around them.
	otherKey  = memo.Regexp(`"(?:issues|entries|runs|diagnostics|location|user)"\s*:`)
	recordKey = memo.Regexp(`(?m)^\s*candidate_id:`)
	bareJSON  = memo.Regexp(`(?m)^(?:\{\s*"|\[\s*\{)`)
)

// readEmbedded reads the review data inside markdown, and reports whether there
// was any. The prose around it says the same, so it gives only praise.
func (r *Review) readEmbedded(text string) (found bool) {
	var around strings.Builder
	inReview := looksLikeMarkdown(text)
	for _, s := range splitFences(text) {
		data, lead := s.text, ""
		if at := bareJSON().FindStringIndex(s.raw); !s.fenced && at != nil {
			data, lead = s.raw[at[0]:], s.raw[:at[0]] // a model's "Here is my review:"
		}
		switch {
		case opensAsJSON().MatchString(data) && isReviewData(data, inReview):
			r.readJSON(data)
			around.WriteString(lead)
			found = true
		case opensAsYAML().MatchString(data) && recordKey().MatchString(data):
			r.readYAML(data)
			found = true
		default:
			around.WriteString(s.raw)
		}
	}
	if found {
		prose := &Review{Name: r.Name}
		if findings := prose.readMarkdown(around.String()); len(r.Findings)+len(r.Reviewers)+len(r.Problems) == 0 {
			// The data held verdicts alone, so located findings in the prose are all there is.
			r.add(slices.DeleteFunc(findings, func(f *finding.Finding) bool { return f.Line == 0 })...)
		}
		r.Praise = append(r.Praise, prose.Praise...)
	}
	return found
}

// isReviewData tells a review from JSON that a review quotes.
func isReviewData(text string, inReview bool) bool {
	if !reviewKey().MatchString(text) && (inReview || !otherKey().MatchString(text)) {
		return false
	}
	if strings.Contains(text, `"review_type"`) || reviewKey().MatchString(text) && !json.Valid([]byte(text)) {
		return true
	}
	trial := &Review{}
	trial.readJSON(text)
	return trial.Excess != nil || len(trial.Findings)+len(trial.Verdicts) > 0 || !inReview && len(trial.Problems) == 0
}
