package report

import (
	"strings"

	"dedupe/classify"
)

// A section is the part of a report where a finding belongs. They are declared
// in the order in which they are shown.
type section int

const (
	drifted section = iota
	extractable
	keptPlacement
	keptReinforcement
	keptContextual
	unjudged
	keptByOperator
	baselined
	sectionCount
)

var sections = [sectionCount]struct {
	title string
	label string // follows a number
	style style
}{
	drifted:           {"Drift", "drifted", alarm},
	extractable:       {string(classify.Extract), "to extract", yellow},
	keptPlacement:     {string(classify.KeepPlacement), "kept for placement", cyan},
	keptReinforcement: {string(classify.KeepReinforcement), "kept as reinforcement", cyan},
	keptContextual:    {string(classify.KeepContextual), "kept for context", cyan},
	unjudged:          {"Needs a model", "need a model", plain},
	keptByOperator:    {"Kept by you", "kept by you", plain},
	baselined:         {"Baselined", "baselined", plain},
}

func (f *Finding) section() section {
	switch {
	case f.Baselined:
		return baselined
	case f.accepted():
		return keptByOperator
	case f.Drift:
		return drifted
	case f.Source == classify.SourceUnjudged:
		return unjudged
	case f.Verdict == classify.Extract:
		return extractable
	case f.Verdict == classify.KeepPlacement:
		return keptPlacement
	case f.Verdict == classify.KeepReinforcement:
		return keptReinforcement
	}
	return keptContextual
}

// A tally counts findings by section.
type tally [sectionCount]int

func tallyOf(findings []*Finding) tally {
	var t tally
	for _, f := range findings {
		t[f.section()]++
	}
	return t
}

// String lists the counts that are not zero.
func (t tally) String() string {
	var phrases []string
	for s, n := range t {
		if section(s) == unjudged && n == 1 {
			phrases = append(phrases, "1 needs a model")
		} else if n > 0 {
			phrases = append(phrases, number(n)+" "+sections[s].label)
		}
	}
	return strings.Join(phrases, ", ")
}
