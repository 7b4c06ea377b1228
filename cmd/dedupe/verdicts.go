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
	isFatal := func(err error) bool {
		return err != nil && (statusOf(err) != statusFailed || errors.Is(err, classify.ErrHalted))
	}
	limit := m.options.maxPairs
	if m.options.draft {
		limit -= limit / 3 // which is left for drafts
	}
	asked, outage := m.consultWithin(ctx, "judging", limit, analysis.Judge)
	if isFatal(outage) {
		return nil, outage
	}
	v := workflow.NewVerdicts(c, analysis, m.Name())
	if m.options.draft && outage == nil {
		if outage = m.draft(ctx, workflow.NewDrafts(ctx, c, analysis, &v), &v, asked); isFatal(outage) {
			return nil, outage
		}
	}
	usage := m.Usage()
	v.Stats.ModelCalls, v.Stats.CacheHits = usage.Calls, usage.CacheHits
	v.Stats.InputTokens, v.Stats.OutputTokens = usage.InputTokens, usage.OutputTokens
	if left := v.Stats.Pairs - limit; limit > 0 && left > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("--max-pairs left %s to the rules judge.", english.Plural(left, "pair", "")))
	}
	if outage != nil {
		v.Notes = append(v.Notes, "The judge failed on some pairs, which keep the rules' verdict.")
	}
	return &v, outage
}

// draft has the model word the findings that want it, and once more those that it words badly, with the calls that are left.
func (m *model) draft(ctx context.Context, drafts *workflow.Drafts, v *workflow.Verdicts, asked int) (err error) {
	for _, label := range []string{"drafting", "drafting again"} {
		left := m.options.maxPairs - asked
		if err != nil || m.options.maxPairs > 0 && left <= 0 {
			break
		}
		var more int
		more, err = m.consultWithin(ctx, label, max(left, 0), drafts.Ask)
		asked += more
	}
	v.Notes = append(v.Notes, drafts.Attach()...)
	return err
}
