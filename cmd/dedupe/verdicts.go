package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/twins"
	"dedupe/cmd/internal/workflow"
)

// giveVerdicts asks the model, or the rules judge if m is nil. After an outage
// it returns both the error and verdicts that are fit to use.
func giveVerdicts(ctx context.Context, m *model, c *twins.Corpus, analysis *classify.Analysis) (*workflow.Verdicts, error) {
	if m == nil {
		return new(workflow.NewVerdicts(c, analysis, rulesJudge)), nil
	}
	workflow.PairRewordedRules(c, analysis)
	outage := m.consult(ctx, "judging", analysis.Judge)
	if outage != nil && (statusOf(outage) != statusFailed || errors.Is(outage, classify.ErrHalted)) {
		return nil, outage
	}
	v, usage := workflow.NewVerdicts(c, analysis, m.Name()), m.Usage()
	v.Stats.ModelCalls, v.Stats.CacheHits = usage.Calls, usage.CacheHits
	v.Stats.InputTokens, v.Stats.OutputTokens = usage.InputTokens, usage.OutputTokens
	if left := v.Stats.Pairs - m.options.maxPairs; m.options.maxPairs > 0 && left > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("--max-pairs left %s to the rules judge.", english.Plural(left, "pair", "")))
	}
	if outage != nil {
		v.Notes = append(v.Notes, "The judge failed on some pairs, which keep the rules' verdict.")
	}
	return &v, outage
}
