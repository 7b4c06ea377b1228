package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"dedupe/cmd/internal/review/cluster"
	"dedupe/cmd/internal/review/finding"
)

// A Judge is a model that verifies findings and decides doubtful merges.
type Judge struct {
	// Ask returns the model's reply. After an error the question is unanswered
	// and the review goes on, so reporting errors is up to Ask.
	Ask func(context.Context, Prompt) (string, error)
	// Round, if set, is given each batch of questions and the function that asks
	// them. It can weigh the cost first. An error from it ends the review.
	Round func(ctx context.Context, label string, prompts []Prompt, ask func(context.Context) error) error

	Jobs         int // how many questions are asked at once
	MaxQuestions int // over all rounds; 0 means all
}

// ask returns a reply for each prompt, or nil where there is none. Prompts come most useful first.
func (r *run) ask(ctx context.Context, label string, prompts []Prompt) ([]*string, error) {
	// Equal findings make equal prompts, which are one question.
	var questions []Prompt
	number, unasked := map[string]int{}, 0
	for _, p := range prompts {
		if _, seen := number[p.Key]; seen {
			continue
		}
		if limit := r.Judge.MaxQuestions; limit > 0 && r.asked >= limit {
			unasked++
			continue
		}
		number[p.Key], questions = len(questions), append(questions, p)
		r.asked++
	}
	if unasked > 0 {
		r.warn("--max-pairs %d left %s unasked while %s", r.Judge.MaxQuestions, english.Plural(unasked, "question", ""), label)
	}
	answers := make([]*string, len(questions))
	work := func(ctx context.Context) error {
		var group errgroup.Group
		group.SetLimit(max(1, r.Judge.Jobs))
		for i := 0; i < len(questions) && ctx.Err() == nil; i++ {
			group.Go(func() error {
				if reply, err := r.Judge.Ask(ctx, questions[i]); err == nil {
					answers[i] = &reply
				}
				return nil
			})
		}
		return cmp.Or(group.Wait(), ctx.Err())
	}
	var err error
	if r.Judge.Round != nil && len(questions) > 0 {
		err = r.Judge.Round(ctx, label, questions, work)
	} else {
		err = work(ctx)
	}
	replies := make([]*string, len(prompts))
	for i, p := range prompts {
		if n, asked := number[p.Key]; asked {
			replies[i] = answers[n]
		}
	}
	return replies, err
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
	prompts := make([]Prompt, len(open))
	for i, e := range open {
		prompts[i] = r.verifyPrompt(e)
	}
	replies, err := r.ask(ctx, "verifying", prompts)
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
			e.Verdict, e.alone = &finding.Verdict{Outcome: finding.Uncertain, UncertainReason: "the judge's reply was invalid"}, true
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

// settleDoubts joins the groups that the judge calls one defect. Three groups
// become one only if it says so of all three pairs.
func (r *run) settleDoubts(ctx context.Context, groups [][]*entry, doubts []cluster.Doubt) ([][]*entry, error) {
	if len(doubts) == 0 {
		return groups, nil
	}
	prompts := make([]Prompt, len(doubts))
	for i, d := range doubts {
		prompts[i] = r.mergePrompt(r.rank(groups[d.A])[0], r.rank(groups[d.B])[0])
	}
	replies, err := r.ask(ctx, "merging", prompts)
	if err != nil {
		return nil, err
	}
	same, invalid := map[cluster.Doubt]string{}, 0
	for i, d := range doubts {
		var reply mergeReply
		switch {
		case replies[i] == nil:
		case !decodeReply(*replies[i], &reply) || !reply.valid():
			invalid++
		case reply.same():
			same[d] = "the judge: " + reply.Reason
		}
	}
	if invalid > 0 {
		r.warn("the judge gave an invalid reply for %s, left unmerged", english.Plural(invalid, "pair", ""))
	}
	return joinGroups(groups, doubts, same), nil
}

// joinGroups applies the judge's reasons for calling two groups the same, in the order of the doubts.
func joinGroups(groups [][]*entry, doubts []cluster.Doubt, same map[cluster.Doubt]string) (joined [][]*entry) {
	parts := make([][]int, len(groups)) // for each group, all the groups joined with it, in order
	for i := range parts {
		parts[i] = []int{i}
	}
	for _, d := range doubts {
		left, right := parts[d.A], parts[d.B]
		disputed := slices.ContainsFunc(left, func(a int) bool {
			return slices.ContainsFunc(right, func(b int) bool { return same[cluster.Doubt{A: min(a, b), B: max(a, b)}] == "" })
		})
		if disputed {
			continue
		}
		all := slices.Sorted(slices.Values(slices.Concat(left, right)))
		for _, i := range all {
			parts[i] = all
			for _, e := range groups[i] {
				e.reason = cmp.Or(e.reason, same[d])
			}
		}
	}
	for i, all := range parts {
		if all[0] != i {
			continue
		}
		var members []*entry
		for _, part := range all {
			members = append(members, groups[part]...)
		}
		slices.SortFunc(members, func(a, b *entry) int { return cmp.Compare(a.order, b.order) })
		joined = append(joined, members)
	}
	return joined
}
