package review

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/review/cluster"
	"dedupe/cmd/internal/review/finding"
)

// maxPraise is the most positive observations that a synthesis lists.
const maxPraise = 5

func renderSynthesis(r *run) ([]byte, error) {
	s := newSynthesis(r)
	var p page
	s.writeCounts(&p)
	s.writeLogs(&p)
	p.block("## Consolidated Review Findings")
	p.block(s.overview())
	for _, severity := range []finding.Severity{finding.Critical, finding.High, finding.Medium} {
		if len(r.defects) == 0 {
			break
		}
		p.block("### " + capitalized(severity.String()) + " Issues")
		defects := r.ofSeverity(severity)
		if len(defects) == 0 {
			p.block("*None.*")
		}
		for _, d := range defects {
			writeSynthesized(&p, d)
		}
	}
	p.block("### Positive Observations")
	p.bullets(each(r.praise(), inline), "*The reviews made none.*")
	if patterns := r.patterns(); len(patterns) > 0 {
		p.block("### Systemic Patterns")
		p.bullets(patterns, "")
	}
	data, err := marshal(s)
	p.block("```json", string(data)+"```")
	return p.Bytes(), err
}

func (s *synthesis) writeCounts(p *page) {
	m := s.Metadata
	counts := map[string]int{}
	for _, e := range s.run.entries {
		counts[e.Lens]++
	}
	reviews := each(m.ReviewsSynthesized, func(lens string) string { return fmt.Sprintf("%s (%d)", inline(lens), counts[lens]) })
	p.block("## Review Synthesis — Verification Summary")
	p.block("**Reviews synthesized:** " + cmp.Or(strings.Join(reviews, ", "), "none"))
	p.block(fmt.Sprintf("**Total findings received:** %d", m.TotalReceived))
	p.block(fmt.Sprintf("**Verified & included:** %d (%d confirmed, %d adjusted)", m.VerifiedIncluded, m.VerifiedIncluded-m.Adjusted, m.Adjusted))
	p.block(fmt.Sprintf("**Rejected (false positive):** %d", m.Rejected))
	p.block(fmt.Sprintf("**Merged (duplicates):** %d", m.Merged))
	p.block(fmt.Sprintf("**Synthesizer-identified (new):** %d", m.SynthesizerIdentified))
	if kept := len(slices.DeleteFunc(slices.Clone(s.run.defects), func(d *defect) bool { return d.confirmed })); kept > 0 {
		p.block(fmt.Sprintf("*Nothing verified %d of the included findings. `--keep-unverified` counts them with the confirmed ones.*", kept))
	}
}

var scorecardRows = map[string]string{
	"pattern_conformance": "Pattern Conformance", "abstraction_quality": "Abstraction Quality",
	"coupling_cohesion": "Coupling & Cohesion", "api_clarity": "API Clarity", "maintainability_impact": "Maintainability Impact",
}

func (s *synthesis) writeLogs(p *page) {
	var rejections, merges, adjustments, added, scores [][]string
	for _, x := range s.Rejections {
		rejections = append(rejections, []string{inline(x.Source), place(x.where), inline(x.Description), inline(x.Reason)})
	}
	for _, x := range s.Merges {
		sources := sourceReviews(x.entry.into)
		merges = append(merges, []string{brief(x.entry.Finding), brief(&x.entry.into.Finding), inline(strings.Join(sources, ", ")), inline(x.Reason)})
	}
	for _, x := range s.Adjustments {
		change := fmt.Sprintf("%s: %s → %s", x.Field, x.Original, x.New)
		adjustments = append(adjustments, []string{inline(x.Source), place(x.where), inline(change), inline(x.Reason)})
	}
	for _, d := range s.run.defects {
		if d.lead.added {
			added = append(added, []string{place(d.Where()), d.Severity.String(), inline(category(d)), inline(d.Claim())})
		}
	}
	writeLog(p, "Rejection Log", "No finding was rejected.", rejections, "Source", "File:Line", "Original Finding", "Rejection Reason")
	writeLog(p, "Merge Log", "No findings were merged.", merges, "Merged Finding", "Into Finding", "Source Reviews", "Reason")
	writeLog(p, "Adjustment Log", "Nothing was adjusted.", adjustments, "Source", "File:Line", "What Changed", "Why")
	writeLog(p, "Synthesizer-Identified Findings", "No finding was added.", added, "File:Line", "Severity", "Category", "Description")
	for _, row := range s.scorecard {
		scores = append(scores, []string{scorecardRows[row.Dimension], stated(outOfTen(row.Score)), stated(row.Justification)})
	}
	if len(scores) > 0 {
		p.block("### Architecture Scorecard")
		p.table([]string{"Dimension", "Score", "Justification"}, scores)
	}
}

func outOfTen(score string) string {
	if score == "" || strings.Contains(score, "/") {
		return score
	}
	return score + "/10"
}

func writeLog(p *page, title, empty string, rows [][]string, header ...string) {
	p.block("### " + title)
	if len(rows) == 0 {
		p.block("*" + empty + "*")
		return
	}
	for i, row := range rows {
		rows[i] = append([]string{strconv.Itoa(i + 1)}, row...)
	}
	p.table(append([]string{"#"}, header...), rows)
}

// brief names a finding in a log or a list.
func brief(f *finding.Finding) string {
	text := inline(headline(f.Title, f.Text))
	if f.Path == "" {
		return text
	}
	return text + " (" + place(f.Where()) + ")"
}

// overview says only what the counts show.
func (s *synthesis) overview() string {
	m, sum := s.Metadata, s.Summary
	opening := fmt.Sprintf("%s raised %s.", english.Plural(len(m.ReviewsSynthesized), "review", ""), english.Plural(m.TotalReceived, "finding", ""))
	doubted := len(s.run.droppedAs(unverified, inconclusive))
	caveat := fmt.Sprintf("Verification was missing or inconclusive for %d, so this says nothing about the quality of the change.", doubted)
	switch {
	case sum.TotalFindings > 0:
		return fmt.Sprintf("%s After rejecting %d and merging %d, the report holds %d: %d critical, %d high and %d medium.",
			opening, m.Rejected, m.Merged, sum.TotalFindings, sum.Critical, sum.High, sum.Medium)
	case m.TotalReceived == 0:
		return opening + " As far as they show, the change is sound."
	case doubted > 0:
		return opening + " All findings were rejected. " + caveat
	}
	return opening + " All findings were rejected. As far as these reviews show, the change is sound."
}

func category(d *defect) string { return cmp.Or(d.Category, "general") }

func writeSynthesized(p *page, d *defect) {
	p.block(fmt.Sprintf("**%s: %s** (Confidence: %s | Source: %s)", inline(capitalized(category(d))),
		inline(headline(d.Title, d.Text)), stated(string(figure(d.Confidence))), inline(strings.Join(sourceReviews(d), ", "))))
	p.block(
		"- **File:** "+place(d.Where()),
		"- **Issue:** "+inline(d.statement()),
		"- **Impact:** "+stated(cmp.Or(d.Facts.Impact, d.Facts.Scenario)),
		"- **Recommendation:** "+stated(d.Fix),
		"- **Verification:** "+inline(verificationNote(d)),
	)
}

func sourceReviews(d *defect) []string { return d.names(func(e *entry) string { return e.Lens }) }

// verificationNote names only the checks that ran.
func verificationNote(d *defect) string {
	if d.confirmed {
		return sentence(cmp.Or(d.Verdict.Reason, strings.Join(d.Verdict.Support, "; "), "A verdict confirms it, and gives no reason"))
	}
	if d.placed.found != "" {
		return "Not verified: no verdict was supplied. The quoted code exists, which does not show that the claim is true."
	}
	return "Not verified: no verdict was supplied, and nothing checked the claim."
}

// praise takes positive observations from each review in turn.
func (r *run) praise() (praise []string) {
	for round := range maxPraise {
		for _, review := range r.verifiers() {
			if round < len(review.Praise) && len(praise) < maxPraise {
				praise = appendNew(praise, review.Praise[round])
			}
		}
	}
	return praise
}

// patterns lists each defect that recurs across files, with every location.
func (r *run) patterns() (lines []string) {
	patterns := cluster.Recurring(each(r.defects, func(d *defect) *finding.Finding { return &d.Finding }))
	for _, pattern := range patterns {
		var members []*entry
		for _, i := range pattern {
			d := r.defects[i]
			elsewhere := slices.DeleteFunc(slices.Clone(d.members), func(e *entry) bool { return e.Path == "" || e.Near(d.Location) })
			members = append(append(members, d.placed), elsewhere...)
		}
		if example := r.defects[pattern[0]]; len(distinct(members, func(e *entry) string { return e.Path })) > 1 {
			places := distinct(members, func(e *entry) string { return place(e.Where()) })
			lines = append(lines, inline(headline(example.Title, example.Text))+": "+strings.Join(places, ", "))
		}
	}
	return lines
}
