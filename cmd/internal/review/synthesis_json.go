package review

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/input"
)

// A synthesis is the JSON block of the report. The markdown is written from it, so the two agree.
type synthesis struct {
	run       *run
	scorecard []input.Score

	ReviewType string `json:"review_type"`
	Metadata   struct {
		ReviewsSynthesized    []string `json:"reviews_synthesized"`
		TotalReceived         int      `json:"total_received"`
		VerifiedIncluded      int      `json:"verified_included"`
		Rejected              int      `json:"rejected"`
		Merged                int      `json:"merged"`
		Adjusted              int      `json:"adjusted"`
		SynthesizerIdentified int      `json:"synthesizer_identified"`
	} `json:"synthesis_metadata"`
	Findings    []synthesized   `json:"findings"`
	Rejections  []rejection     `json:"rejections"`
	Merges      []mergeRow      `json:"merges"`
	Adjustments []adjustmentRow `json:"adjustments"`
	Summary     struct {
		TotalFindings int           `json:"total_findings"`
		Critical      int           `json:"critical"`
		High          int           `json:"high"`
		Medium        int           `json:"medium"`
		FilesReviewed filesReviewed `json:"files_reviewed"`
	} `json:"summary"`
}

type rejection struct {
	where       string
	Source      string `json:"source_review"`
	File        string `json:"original_file"`
	Line        *int   `json:"original_line"`
	Description string `json:"original_description"`
	Reason      string `json:"rejection_reason"`
}

type mergeRow struct {
	entry      *entry
	Source     string `json:"merged_source"`
	File       string `json:"merged_file"`
	Line       *int   `json:"merged_line"`
	IntoSource string `json:"into_source"`
	IntoFile   string `json:"into_file"`
	IntoLine   *int   `json:"into_line"`
	Reason     string `json:"reason"`
}

type adjustmentRow struct {
	where    string
	Source   string `json:"source_review"`
	File     string `json:"file"`
	Line     *int   `json:"line"`
	Field    string `json:"field_changed"`
	Original value  `json:"original_value"`
	New      value  `json:"new_value"`
	Reason   string `json:"reason"`
}

// lineOf is null in JSON for a finding that has no line.
func lineOf(at finding.Location) *int {
	if at.Line == 0 {
		return nil
	}
	return &at.Line
}

func newSynthesis(r *run) *synthesis {
	s := &synthesis{run: r, ReviewType: synthesizer,
		Findings: []synthesized{}, Rejections: []rejection{}, Merges: []mergeRow{}, Adjustments: []adjustmentRow{}}
	m := &s.Metadata
	m.ReviewsSynthesized = r.participants(func(review *input.Review) []string { return review.Lenses }, func(f *finding.Finding) string { return f.Lens })
	for _, d := range r.defects {
		s.Findings = append(s.Findings, synthesized{d})
		if d.lead.added {
			m.SynthesizerIdentified++
		} else if slices.ContainsFunc(d.members, func(e *entry) bool { return len(e.adjustments) > 0 }) {
			m.Adjusted++
		}
	}
	for _, e := range r.inState(dropped) {
		s.Rejections = append(s.Rejections, rejection{e.Where(), e.Lens, e.Path, lineOf(e.Location), e.Claim(), e.reason})
	}
	for _, e := range r.inState(merged) {
		s.Merges = append(s.Merges, mergeRow{e, e.Lens, e.Path, lineOf(e.Location), e.into.Lens, e.into.Path, lineOf(e.into.Location), mergeReason(e)})
	}
	for _, e := range r.where(func(e *entry) bool { return e.state != dropped }) {
		for _, a := range e.adjustments {
			s.Adjustments = append(s.Adjustments,
				adjustmentRow{e.Where(), e.Lens, e.Path, lineOf(e.Location), a.field, a.from, a.to, cmp.Or(e.Verdict.Reason, notStated)})
		}
	}
	s.readScorecard()
	m.TotalReceived, m.VerifiedIncluded, m.Rejected, m.Merged = r.received(), len(r.inState(reported)), len(s.Rejections), len(s.Merges)
	sum := &s.Summary
	sum.TotalFindings, sum.FilesReviewed = len(s.Findings), filesReviewed{r}
	sum.Critical, sum.High, sum.Medium = len(r.ofSeverity(finding.Critical)), len(r.ofSeverity(finding.High)), len(r.ofSeverity(finding.Medium))
	return s
}

// participants lists the reviewers or lenses of all inputs, including those that found nothing.
func (r *run) participants(declared func(*input.Review) []string, field func(*finding.Finding) string) []string {
	names := []string{}
	for _, review := range r.reviews {
		names = appendNew(names, declared(review)...)
		for _, f := range review.Findings {
			names = appendNew(names, field(f))
		}
	}
	return names
}

// mergeReason says why a finding was merged, and which severity was taken.
func mergeReason(e *entry) string {
	reason := "same defect, by wording and identifiers"
	if e.Near(e.into.lead.Location) {
		reason = "same defect, by location and wording"
	}
	if reason = cmp.Or(e.reason, reason); e.into.choice != "" {
		return reason + "; " + e.into.choice
	}
	return reason
}

// readScorecard copies the reviews' scores through, and logs those that the verifier changed.
func (s *synthesis) readScorecard() {
	for _, dimension := range input.ScorecardKeys {
		isRow := func(row input.Score) bool { return row.Dimension == dimension }
		corrected := slices.IndexFunc(s.run.verifier.Scorecard, isRow)
		for _, review := range s.run.reviews {
			i := slices.IndexFunc(review.Scorecard, isRow)
			if i < 0 {
				continue
			}
			row := review.Scorecard[i]
			if corrected >= 0 && s.run.verifier.Scorecard[corrected].Score != row.Score {
				next := s.run.verifier.Scorecard[corrected]
				s.Adjustments = append(s.Adjustments, adjustmentRow{Source: "architecture", Field: "scorecard." + dimension,
					Original: value(row.Score), New: value(next.Score), Reason: cmp.Or(next.Justification, notStated)})
				row = next
			}
			s.scorecard = appendNew(s.scorecard, row)
		}
	}
}

// filesReviewed is a list of files where the reviews list theirs, and otherwise a count.
type filesReviewed struct{ *run }

func (r filesReviewed) MarshalJSON() ([]byte, error) {
	var names []string
	count := len(distinct(r.entries, func(e *entry) string { return e.Path }))
	for _, review := range r.reviews {
		names, count = appendNew(names, review.Files...), max(count, review.FileCount)
	}
	if names != nil {
		return marshal(names)
	}
	return marshal(count)
}

// synthesized is a defect in JSON: the report's own fields, then those of its inputs.
type synthesized struct{ *defect }

func (s synthesized) MarshalJSON() ([]byte, error) {
	own := struct {
		File             string   `json:"file"`
		Line             *int     `json:"line"`
		EndLine          int      `json:"end_line,omitempty"`
		Severity         string   `json:"severity"`
		Category         string   `json:"category"`
		SourceReviews    []string `json:"source_reviews"`
		Description      string   `json:"description"`
		Recommendation   string   `json:"recommendation"`
		Confidence       *int     `json:"confidence"`
		VerificationNote string   `json:"verification_note"`
		OtherFields      []extra  `json:"other_fields,omitempty"`
		Also             []remark `json:"also,omitempty"`
	}{s.Path, lineOf(s.Location), 0, s.Severity.String(), category(s.defect), sourceReviews(s.defect),
		s.statement(), s.Fix, s.Confidence, verificationNote(s.defect), s.displaced, nil}
	own.Also = slices.DeleteFunc(unprinted(s.members, own.Description, s.Fix), func(r remark) bool { return r.Field != "claim" && r.Field != "evidence" })
	if s.EndLine > s.Line {
		own.EndLine = s.EndLine
	}
	extras := maps.Clone(s.Extra)
	for _, field := range []string{"file", "line", "end_line", "severity", "category", "source_reviews", "description",
		"recommendation", "confidence", "verification_note", "other_fields", "also"} {
		if value, clashes := extras[field]; clashes {
			holder := slices.IndexFunc(s.members, func(e *entry) bool { return bytes.Equal(e.Extra[field], value) })
			own.OtherFields = append(own.OtherFields, extra{s.members[holder].ID, field, value})
			delete(extras, field)
		}
	}
	head, err := marshal(own)
	if err != nil || len(extras) == 0 {
		return head, err
	}
	tail, err := marshal(extras)
	return slices.Concat(bytes.TrimSuffix(head, []byte("}\n")), []byte(","), bytes.TrimPrefix(tail, []byte("{"))), err
}
