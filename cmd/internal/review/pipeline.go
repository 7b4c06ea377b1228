package review

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

var pipelineSeverity = map[finding.Severity]string{
	finding.Critical: "critical", finding.High: "major", finding.Medium: "minor", finding.Low: "nit",
}

type pipelineReport struct {
	Deduped []pipelineFinding `json:"deduped"`
	Stats   struct {
		InputFindings   int `json:"input_findings"`
		Refuted         int `json:"refuted"`
		AfterClustering int `json:"after_clustering"`
		BySeverity      struct {
			Critical int `json:"critical"`
			Major    int `json:"major"`
			Minor    int `json:"minor"`
			Nit      int `json:"nit"`
		} `json:"by_severity"`
		Uncertain      int      `json:"uncertain"`
		FinderFailures []string `json:"finder_failures"`
	} `json:"stats"`
}

type pipelineFinding struct {
	IDs             []string `json:"ids"`
	Dimensions      []string `json:"dimensions"`
	Severity        string   `json:"severity"`
	Location        string   `json:"location"`
	Claim           string   `json:"claim"`
	Evidence        string   `json:"evidence"`
	Fix             string   `json:"fix"`
	Verdict         string   `json:"verdict"`
	UncertainReason *string  `json:"uncertain_reason"`
	Also            []remark `json:"also,omitempty"`
}

func renderPipeline(r *run) ([]byte, error) {
	report := pipelineReport{Deduped: []pipelineFinding{}}
	stats := &report.Stats
	for _, d := range r.defects {
		f := pipelineFinding{
			IDs:        d.names(func(e *entry) string { return e.ID }),
			Dimensions: dimensions(d),
			Severity:   pipelineSeverity[d.Severity],
			Location:   d.Where(),
			Claim:      d.statement(),
			Evidence:   d.Evidence(),
			Fix:        d.Fix,
			Verdict:    "confirmed",
		}
		if !d.confirmed {
			f.Verdict, f.UncertainReason = "uncertain", &d.Verdict.UncertainReason
			stats.Uncertain++
		}
		f.Also = unprinted(d.members, f.Claim, f.Evidence, f.Fix, d.Verdict.UncertainReason)
		report.Deduped = append(report.Deduped, f)
	}
	stats.InputFindings, stats.Refuted, stats.AfterClustering = r.received(), len(r.inState(dropped)), len(r.defects)
	by := &stats.BySeverity
	by.Critical, by.Major = len(r.ofSeverity(finding.Critical)), len(r.ofSeverity(finding.High))
	by.Minor, by.Nit = len(r.ofSeverity(finding.Medium)), len(r.ofSeverity(finding.Low))
	stats.FinderFailures = []string{}
	for _, review := range r.reviews {
		if len(review.Problems) > 0 {
			name := review.Name
			if len(review.Findings) == 0 && len(review.Reviewers) == 1 {
				name = review.Reviewers[0]
			}
			stats.FinderFailures = appendNew(stats.FinderFailures, name)
		}
		stats.FinderFailures = appendNew(stats.FinderFailures, review.Failed...)
	}
	return marshal(report)
}

func (r *run) ofSeverity(severities ...finding.Severity) []*defect {
	return slices.DeleteFunc(slices.Clone(r.defects), func(d *defect) bool { return !slices.Contains(severities, d.Severity) })
}

// dimensions names the finders, the four usual ones first. Where no finder is named, the kind of review stands in.
func dimensions(d *defect) []string {
	names := d.names(func(e *entry) string {
		if e.Reviewer == e.input.Name {
			return e.Lens
		}
		return e.Reviewer
	})
	usual := []string{"quality", "performance", "security", "bug"} // last to first, so that -1 sorts after them
	slices.SortFunc(names, func(a, b string) int {
		x, y := strings.ToLower(a), strings.ToLower(b)
		return cmp.Or(cmp.Compare(slices.Index(usual, y), slices.Index(usual, x)), cmp.Compare(x, y), cmp.Compare(a, b))
	})
	return names
}
