package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Draft is a model's wording of copies that differ.
type Draft struct {
	Shared    string   `json:"shared"` // the one text for all
	Own       []string `json:"own"`    // what each variant keeps beside it
	Rationale string   `json:"rationale"`
}

// A DraftRequest is the variants of one finding.
type DraftRequest struct {
	Texts      []string
	Places     [][]string // of each text
	Background string
	// Check returns why a draft cannot be used.
	Check func(Draft) error
}

// A DraftOutcome has a draft, or why the last one was discarded, or neither if the model was not heard.
type DraftOutcome struct {
	Draft     *Draft
	Discarded error
	// Retried is set if the model was told what was wrong with its first.
	Retried bool
}

const draftSchema = `{"type":"object","properties":{"shared":{"type":"string"},"own":{"type":"array","items":{"type":"string"}},` +
	`"rationale":{"type":"string"}},"required":["shared","own","rationale"],"additionalProperties":false}`

// WantsDraft reports whether a model has said that a finding's copies, which differ, should be one text.
func (f Finding) WantsDraft() bool {
	const mostVariants = 6
	last := f.Sites[len(f.Sites)-1].Variant
	return f.Source == SourceModel && f.Kind() == Copies && (f.Verdict == Extract || f.Verdict == ReconcileDrifted) && 0 < last && last < mostVariants
}

// AskDrafts fills in an outcome for each request. One that was discarded in an earlier call is asked for once more, with the reason.
func (j Judge) AskDrafts(ctx context.Context, requests []DraftRequest, outcomes []DraftOutcome) error {
	var open []int
	for i, o := range outcomes {
		if o.Draft == nil && !o.Retried && (j.MaxPairs == 0 || len(open) < j.MaxPairs) {
			open = append(open, i)
		}
	}
	return j.askAll(ctx, len(open), func(n int) Prompt { return draftPrompt(requests[open[n]], outcomes[open[n]].Discarded) },
		func(n int, reply string, declined error) (bool, error) {
			request, outcome := requests[open[n]], &outcomes[open[n]]
			draft, problem := parseDraft(reply, len(request.Texts))
			if problem = cmp.Or(declined, problem); problem == nil {
				problem = request.Check(draft)
			}
			*outcome = DraftOutcome{Discarded: problem, Retried: outcome.Discarded != nil}
			if problem == nil {
				outcome.Draft = &draft
			}
			return true, nil // a bad draft costs nothing but its call, and so halts nothing
		})
}

func draftPrompt(r DraftRequest, discarded error) Prompt {
	var quotations []quotation
	for n, text := range r.Texts {
		places := r.Places[n][:min(len(r.Places[n]), maxListedSites)]
		quotations = append(quotations,
			quotation{fmt.Sprint("PLACES OF ", n+1), "- " + strings.Join(places, "\n- ")},
			quotation{fmt.Sprint("TEXT ", n+1), strings.TrimRight(lineEnds.Replace(text), "\n")})
	}
	quotations = append(quotations, quotation{"BACKGROUND", r.Background})
	closing := fmt.Sprintf(`The quoted data ends here. Reply with the JSON object: "shared", "own" with %d strings, and "rationale".`, len(r.Texts))
	if discarded != nil {
		quotations = append(quotations, quotation{"WHY YOUR LAST DRAFT WAS DISCARDED", discarded.Error()})
	}
	return newPrompt(referenceSection("counterfactual-prompt", "Draft"), draftSchema, closing, quotations...)
}

func parseDraft(reply string, variants int) (d Draft, err error) {
	if err := decodeObject(reply, field("shared", &d.Shared), field("own", &d.Own), field("rationale", &d.Rationale)); err != nil {
		return d, err
	}
	tidy := func(text string) string {
		return strings.TrimRight(strings.TrimLeft(lineEnds.Replace(text), "\n"), " \t\n")
	}
	d.Shared, d.Rationale, d.Own = tidy(d.Shared), oneLine(d.Rationale), slices.Clone(d.Own)
	for n := range d.Own {
		d.Own[n] = tidy(d.Own[n])
	}
	switch {
	case len(d.Own) != variants:
		return d, fmt.Errorf("its own has %d strings, and there are %d texts", len(d.Own), variants)
	case d.Shared == "":
		return d, errors.New("it found no text to share")
	}
	return d, nil
}
