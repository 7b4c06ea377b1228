package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Draft is a model's wording of copies that differ.
type Draft struct {
	Shared    string   `json:"shared"` // the one text for all
	Own       []string `json:"own"`    // what each variant keeps beside it
	Rationale string   `json:"rationale"`
}

// sharedSlot is the line of a variant's own text at which the shared text stands.
const sharedSlot = "{{shared}}"

// Around returns what a variant keeps above and below the shared text.
func (d Draft) Around(variant int) (above, below string) {
	above, below, found := strings.Cut(d.Own[variant], sharedSlot)
	if !found {
		above, below = "", above
	}
	return tidied(above), tidied(below)
}

// Texts returns the shared text, and then each piece that a variant keeps.
func (d Draft) Texts() []string {
	texts := []string{d.Shared}
	for variant := range d.Own {
		above, below := d.Around(variant)
		texts = append(texts, above, below)
	}
	return texts
}

func tidied(text string) string {
	return strings.TrimRight(strings.TrimLeft(lineEnds.Replace(text), "\n"), " \t\n")
}

// A DraftRequest is the variants of one finding.
type DraftRequest struct {
	Texts      []string
	quotations []quotation
	// Check returns why a draft cannot be used.
	Check func(Draft) error
}

// DraftRequest quotes each wording of a finding where it stands, and then the background.
func (a *Analysis) DraftRequest(f Finding, background string) (r DraftRequest) {
	for n, sites := range f.Variants() {
		ranges := make([]partRange, len(sites))
		for i, s := range sites {
			ranges[i] = a.files.rangeOf(s)
		}
		r.Texts = append(r.Texts, a.quoted(ranges[0]))
		r.quotations = append(r.quotations, a.quoteSide(strconv.Itoa(n+1), ranges, true)...)
	}
	r.quotations = append(r.quotations, quotation{"BACKGROUND", "- Verdict: " + string(f.Verdict) + ". " + f.Rationale + "\n" + background})
	r.quotations = slices.DeleteFunc(r.quotations, func(q quotation) bool { return q.text == "" })
	return r
}

// ErrNothingShared is a model's answer that copies are better left apart.
var ErrNothingShared = errors.New("the model would leave the copies apart")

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
		settled := o.Draft != nil || o.Retried || errors.Is(o.Discarded, ErrNothingShared)
		if !settled && (j.MaxPairs == 0 || len(open) < j.MaxPairs) {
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
	quotations := slices.Clip(r.quotations)
	closing := fmt.Sprintf(`The quoted data ends here. Reply with the JSON object: "shared", "own" with %d strings, and "rationale".`, len(r.Texts))
	if discarded != nil {
		quotations = append(quotations, quotation{"WHY YOUR LAST DRAFT WAS DISCARDED", discarded.Error()})
	}
	return newPrompt(instructionsUnder("Draft"), draftSchema, closing, quotations...)
}

func parseDraft(reply string, variants int) (d Draft, err error) {
	if err := decodeObject(reply, field("shared", &d.Shared), field("own", &d.Own), field("rationale", &d.Rationale)); err != nil {
		return d, err
	}
	d.Shared, d.Rationale = tidied(d.Shared), oneLine(d.Rationale)
	switch {
	case d.Shared == "":
		return d, ErrNothingShared
	case len(d.Own) != variants:
		return d, fmt.Errorf("its own has %d strings, and there are %d texts", len(d.Own), variants)
	case strings.Contains(strings.Join(d.Texts(), "\n"), sharedSlot):
		return d, errors.New("it has " + sharedSlot + " in the shared text, or twice in an own text")
	}
	return d, nil
}
