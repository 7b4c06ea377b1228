package report

import (
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
)

// A section is the part of a report where a finding belongs. They are declared
// in the order in which they are shown.
type section int

const (
	onOffer section = iota
	drifted
	differing
	extractable
	keptPlacement
	keptReinforcement
	keptContextual
	unjudged
	settled
	keptByOperator
	baselined
	sectionCount
)

var sections = [sectionCount]struct {
	title string
	label string // follows a number
	style style
	means string
}{
	onOffer:           {"Edits on offer", "with an edit", green, "Each is held to a proof of what every agent is given"},
	drifted:           {"Drift", "drifted", alarm, "A model, or your config, says that these copies should agree"},
	differing:         {"Differences", "with a difference", red, "Alike but for a detail, which may be meant"},
	extractable:       {"Copies with no edit", "with no edit", yellow, "The same text, which no edit can take unasked"},
	keptPlacement:     {string(classify.KeepPlacement), "kept for placement", cyan, "Readers expect the text in each of these places"},
	keptReinforcement: {string(classify.KeepReinforcement), "kept as reinforcement", cyan, "Said again so that it is not missed"},
	keptContextual:    {string(classify.KeepContextual), "kept for context", cyan, "Each copy works together with the text around it"},
	unjudged:          {"Needs a model", "need a model", plain, "Alike, and nobody has judged them"},
	settled:           {"Settled", "settled", plain, "Declared in the config, or covered by another finding's edit"},
	keptByOperator:    {"Kept by you", "kept by you", plain, "You said that the copies are deliberate"},
	baselined:         {"Baselined", "baselined", plain, "Accepted in the baseline"},
}

func (f *Finding) section() section {
	switch {
	case f.Baselined:
		return baselined
	case f.accepted():
		return keptByOperator
	case f.Offer.Action != nil && f.Offer.Action.Kind != plan.Sync:
		return onOffer
	case f.Drift && (f.Source == classify.SourceModel || f.Offer.Declared):
		return drifted
	case f.Drift, f.Differs && f.Kind() == classify.SingleRules:
		return differing
	case f.Offer.Declared || f.Offer.CoveredBy != "":
		return settled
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
