package review

import (
	"cmp"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/cluster"
	"dedupe/cmd/internal/review/finding"
)

// A profile is the rules that one kind of report applies, and its renderer.
type profile struct {
	// Inputs.
	listsFailures bool // the report has a place for a failed input, which is otherwise an error
	needsDiff     bool
	runsOnNothing bool // having no review at all is reported, and is no error

	// Filters.
	dropsUncertain  bool // and what has no verdict
	keepsUnverified bool // unless asked to keep that
	needsProof      bool // grade C, or a failed check, makes a verdict inconclusive
	minConfidence   int
	minSeverity     finding.Severity
	dropsOpinion    bool // low findings about style, broad refactoring and the like
	scope           scope
	guardsEvidence  bool // a quote that is found confirms, and without one nothing is critical
	acceptsNew      bool // a verifier may add findings

	// Merging.
	byFacts        bool
	verifierLowers bool // the verifier's severity beats a higher one from another member
	wordedByLens   bool
	afterSeverity  func(a, b *defect) int
	render         func(*run) ([]byte, error)
	path           func(*run) string
}

// A scope says which findings belong to the change.
type scope int

const (
	anywhere scope = iota
	changedLines
	introduced
)

var profiles = map[string]profile{
	"pipeline": {
		listsFailures: true,
		afterSeverity: func(a, b *defect) int { return cmp.Or(first(a.confirmed, b.confirmed), byFile(a, b)) },
		render:        renderPipeline,
	},
	"synthesis": {
		dropsUncertain: true, keepsUnverified: true, minConfidence: 80, minSeverity: finding.Medium,
		scope: changedLines, acceptsNew: true, verifierLowers: true, wordedByLens: true,
		afterSeverity: func(a, b *defect) int {
			return cmp.Or(cmp.Compare(a.urgency, b.urgency), cmp.Compare(number(b.Confidence), number(a.Confidence)))
		},
		render: renderSynthesis,
	},
	"deep": {
		listsFailures: true, dropsUncertain: true, needsProof: true, dropsOpinion: true, scope: introduced, byFacts: true,
		afterSeverity: func(a, b *defect) int { return cmp.Or(byGrade(a.Verdict, b.Verdict), byLocation(a, b)) },
		render:        renderDeep,
		path:          deepPath,
	},
	"river": {
		needsDiff: true, runsOnNothing: true, guardsEvidence: true,
		afterSeverity: func(a, b *defect) int { return cmp.Or(first(a.confirmed, b.confirmed), byLocation(a, b)) },
		render:        renderRiver,
	},
}

func (p profile) compare(a, b *defect) int {
	return cmp.Or(cmp.Compare(b.Severity, a.Severity), p.afterSeverity(a, b))
}

// first orders true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func byFile(a, b *defect) int {
	return cmp.Or(first(a.Path != "", b.Path != ""), cmp.Compare(a.Path, b.Path))
}

func byLocation(a, b *defect) int { return cmp.Or(byFile(a, b), cmp.Compare(a.Line, b.Line)) }

func byGrade(a, b *finding.Verdict) int {
	return cmp.Or(first(a.Grade != "", b.Grade != ""), cmp.Compare(a.Grade, b.Grade))
}

// number ranks an absent figure below every other.
func number(n *int) int {
	if n == nil {
		return -1
	}
	return *n
}

var (
	securityLabel  = memo.Regexp(`(?i)secur|inject|^auth|xss`)
	integrityLabel = memo.Regexp(`(?i)integrity|data.?loss|corrupt`)
)

// urgency orders critical defects: security, then data integrity, then the rest.
func urgency(members []*entry) int {
	rank := 2
	for _, e := range members {
		switch {
		case securityLabel().MatchString(e.Category), !integrityLabel().MatchString(e.Category) &&
			(securityLabel().MatchString(e.Lens) || e.Extra["cwe"] != nil || cluster.About(e.Claim(), cluster.Security)):
			return 0
		case integrityLabel().MatchString(e.Category), cluster.About(e.Claim(), cluster.DataIntegrity):
			rank = 1
		}
	}
	return rank
}
