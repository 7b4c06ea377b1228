package workflow

import (
	"context"
	"fmt"
	"strings"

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

// NewDrafts asks for one for each finding of v that wants it.
func NewDrafts(ctx context.Context, c *twins.Corpus, v *Verdicts) *Drafts {
	d := &Drafts{}
	var sites [][]classify.Site
	for n := range v.Findings {
		if f := &v.Findings[n]; f.WantsDraft() {
			d.findings, sites = append(d.findings, f), append(sites, f.Sites)
		}
	}
	for n, facts := range background(ctx, c, sites) {
		f := d.findings[n]
		request := classify.DraftRequest{Background: "- Verdict: " + string(f.Verdict) + ". " + f.Rationale + "\n" + facts}
		for _, s := range f.Sites {
			if s.Variant == len(request.Texts) {
				request.Texts, request.Places = append(request.Texts, string(c.Text(s.Path)[s.Start:s.End])), append(request.Places, nil)
			}
			request.Places[s.Variant] = append(request.Places[s.Variant], strings.Join(append([]string{s.Path}, s.HeadingChain...), " > "))
		}
		request.Check = func(draft classify.Draft) error { return plan.CheckDraft(draft, request.Texts) }
		d.requests = append(d.requests, request)
	}
	d.outcomes = make([]classify.DraftOutcome, len(d.requests))
	return d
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
