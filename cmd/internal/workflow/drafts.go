package workflow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
)

// Drafts are the findings that a model is to word, and what has come of that so far.
type Drafts struct {
	findings []*classify.Finding
	requests []classify.DraftRequest
	outcomes []classify.DraftOutcome
}

// NewDrafts asks for one for each finding of v that wants it, unless a larger one holds the same copies.
func NewDrafts(ctx context.Context, c *twins.Corpus, analysis *classify.Analysis, v *Verdicts) *Drafts {
	var wanted []*classify.Finding
	for n := range v.Findings {
		if v.Findings[n].WantsDraft() {
			wanted = append(wanted, &v.Findings[n])
		}
	}
	d := &Drafts{}
	var sites [][]classify.Site
	for _, f := range wanted {
		if !slices.ContainsFunc(wanted, func(other *classify.Finding) bool { return holds(other, f) && !holds(f, other) }) {
			d.findings, sites = append(d.findings, f), append(sites, f.Sites)
		}
	}
	for n, facts := range background(ctx, c, sites) {
		request := analysis.DraftRequest(*d.findings[n], facts)
		request.Check = func(draft classify.Draft) error { return plan.CheckDraft(draft, request.Texts) }
		d.requests = append(d.requests, request)
	}
	d.outcomes = make([]classify.DraftOutcome, len(d.requests))
	return d
}

func holds(outer, inner *classify.Finding) bool {
	return !slices.ContainsFunc(inner.Sites, func(s classify.Site) bool {
		return !slices.ContainsFunc(outer.Sites, func(t classify.Site) bool { return t.Path == s.Path && t.Start <= s.Start && s.End <= t.End })
	})
}

// Ask puts the questions that are open: first for each draft, and in a second call for those that were discarded.
func (d *Drafts) Ask(ctx context.Context, judge classify.Judge) error {
	return judge.AskDrafts(ctx, d.requests, d.outcomes)
}

// Attach gives the findings their drafts, and says what became of the others.
func (d *Drafts) Attach() (notes []string) {
	drafted, unasked := 0, 0
	for n, o := range d.outcomes {
		switch d.findings[n].Draft = o.Draft; {
		case o.Draft != nil:
			drafted++
		case errors.Is(o.Discarded, classify.ErrNothingShared):
			notes = append(notes, fmt.Sprintf("%s has no draft: %v.", d.findings[n].ID, o.Discarded))
		case o.Discarded != nil:
			notes = append(notes, fmt.Sprintf("The draft for %s was discarded: %v.", d.findings[n].ID, o.Discarded))
		default:
			unasked++
		}
	}
	if unasked > 0 {
		notes = append(notes, "No draft was made for "+english.Plural(unasked, "finding", "")+"; a higher --max-pairs asks for more.")
	}
	return append(notes, "The model worded "+english.Plural(drafted, "finding", "")+". Read each diff before you approve it.")
}
