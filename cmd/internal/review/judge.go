package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/sourcegraph/conc/pool"

	"dedupe/cmd/internal/llm"
	"dedupe/cmd/internal/review/finding"
)

// A Judge is a model that verifies findings and decides doubtful merges.
type Judge struct {
	// Ask returns the model's reply. After an error the question is unanswered
	// and the review goes on, so reporting errors is up to Ask.
	Ask func(context.Context, llm.Request) (string, error)
	// Round is given each batch of questions and the function that asks
	// them. It can weigh the cost first. An error from it ends the review.
	Round func(ctx context.Context, label string, prompts []llm.Request, ask func(context.Context) error) error

	Jobs         int // how many questions are asked at once
	MaxQuestions int // over all rounds; 0 means all
}

// ask returns a reply for each prompt, or nil where there is none. Prompts come most useful first.
func (r *run) ask(ctx context.Context, label string, prompts []llm.Request) (replies []*string, err error) {
	// Equal findings make equal prompts, which are one question.
	var questions []llm.Request
	number, unasked := map[string]int{}, 0 // counted from 1
	for _, p := range prompts {
		switch limit := r.Judge.MaxQuestions; {
		case number[p.Key] > 0:
		case limit > 0 && r.asked >= limit:
			unasked++
		default:
			questions = append(questions, p)
			number[p.Key], r.asked = len(questions), r.asked+1
		}
	}
	if unasked > 0 {
		r.warn("--max-pairs %d left %s unasked while %s", r.Judge.MaxQuestions, english.Plural(unasked, "question", ""), label)
	}
	answers := make([]*string, 1+len(questions))
	work := func(ctx context.Context) error {
		workers := pool.New().WithMaxGoroutines(max(1, r.Judge.Jobs))
		for i := 0; i < len(questions) && ctx.Err() == nil; i++ {
			workers.Go(func() {
				if reply, err := r.Judge.Ask(ctx, questions[i]); err == nil {
					answers[1+i] = &reply
				}
			})
		}
		workers.Wait()
		return ctx.Err()
	}
	if len(questions) > 0 {
		err = r.Judge.Round(ctx, label, questions, work)
	}
	return each(prompts, func(p llm.Request) *string { return answers[number[p.Key]] }), err
}

// verify has the judge give a verdict to each live finding that lacks one.
func (r *run) verify(ctx context.Context) error {
	if r.Judge == nil {
		return nil
	}
	open := r.where(func(e *entry) bool { return e.state == live && e.Verdict == nil })
	slices.SortStableFunc(open, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), first(number(a.Confidence) >= 90, number(b.Confidence) >= 90))
	})
	replies, err := r.ask(ctx, "verifying", each(open, r.verifyPrompt))
	if err != nil {
		return err
	}
	invalid := 0
	for i, e := range open {
		if replies[i] == nil {
			continue
		}
		var reply verifyReply
		if !decodeReply(*replies[i], &reply) || !reply.valid() {
			e.Verdict, r.alone[e.Finding] = &finding.Verdict{Outcome: finding.Uncertain, UncertainReason: "the judge's reply was invalid"}, true
			invalid++
			continue
		}
		r.accept(e, reply)
	}
	if invalid > 0 {
		r.warn("the judge gave an invalid reply for %s, left uncertain and unmerged", english.Plural(invalid, "finding", ""))
	}
	return nil
}

func (r *run) accept(e *entry, reply verifyReply) {
	e.Verdict = reply.verdict(e)
	if r.diff == nil {
		e.Verdict.Introduced = nil // it saw no change
	}
	if r.tree.Excerpt(e.Location)+r.tree.Change(e.Location) == "" {
		e.Verdict.Limitation = "The judge did not see the code for " + e.ID + "."
		if e.Outcome() == finding.Refuted {
			e.Verdict.Outcome = finding.Uncertain
		}
		return
	}
	if severity := finding.ParseSeverity(reply.NewSeverity); r.profile.acceptsNew && reply.NewFinding != "" && severity >= finding.High {
		r.verifier.Added = append(r.verifier.Added, &finding.Finding{
			Location: finding.At(e.Path, cmp.Or(max(reply.NewLine, 0), e.Line), 0), Text: reply.NewFinding, Severity: severity,
			Verdict: &finding.Verdict{Outcome: finding.Confirmed, Reason: "The judge found it while reading the code for " + e.ID + "."},
		})
	}
}

// settleDoubts asks the judge whether each pair of groups is one defect.
func (r *run) settleDoubts(ctx context.Context, doubts [][2][]*entry) (same []bool, err error) {
	prompts := each(doubts, func(d [2][]*entry) llm.Request { return r.mergePrompt(r.rank(d[0])[0], r.rank(d[1])[0]) })
	replies, err := r.ask(ctx, "merging", prompts)
	same, invalid := make([]bool, len(doubts)), 0
	for i, d := range doubts {
		var reply mergeReply
		switch {
		case replies[i] == nil:
		case !decodeReply(*replies[i], &reply) || !reply.valid():
			invalid++
		case among(reply.Verdict, "same"):
			same[i] = true
			for _, e := range slices.Concat(d[0], d[1]) {
				e.reason = cmp.Or(e.reason, "the judge: "+reply.Reason)
			}
		}
	}
	if invalid > 0 {
		r.warn("the judge gave an invalid reply for %s, left unmerged", english.Plural(invalid, "pair", ""))
	}
	return same, err
}
