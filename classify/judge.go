package classify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
)

const haltWindow, maxOffSchema = 20, 5

var (
	// ErrDeclined is what a [Judge] wraps for a refusal or a cut-off reply. The text is then kept.
	ErrDeclined = errors.New("the model declined")
	// ErrHalted is wrapped when a model's replies are too often off the schema to trust.
	ErrHalted = errors.New("halted")
)

// A Judge is a model and how much to ask of it.
type Judge struct {
	Name string // recorded with each verdict
	// Ask returns the model's text. It is called from up to Jobs goroutines. An
	// error other than [ErrDeclined] leaves that one pair unjudged; to end the
	// run, cancel its context.
	Ask      func(context.Context, Prompt) (string, error)
	Jobs     int // 0 means 1
	MaxPairs int // ask about only this many, the best; 0 means all
	// Rejected, if set, is told the key of each prompt whose reply was off the
	// schema. Its calls do not overlap.
	Rejected func(key string)
}

// Judge puts the pairs that no floor settles to a model, whose verdicts replace
// those of the rules judge and of any earlier call. Pairs that it does not
// answer keep the rules' verdict. The error is [ErrHalted] or the context's cause; the
// verdicts given until then stand.
func (a *Analysis) Judge(ctx context.Context, judge Judge) error {
	a.judge = cmp.Or(judge.Name, "model")
	questions := a.inAskingOrder(a.openQuestions())
	for _, q := range questions {
		q.answer = nil
	}
	if judge.MaxPairs > 0 {
		questions = questions[:min(len(questions), judge.MaxPairs)]
	}
	a.addBackground(ctx, questions)
	quotations := make([][]quotation, len(questions))
	for i, q := range questions {
		quotations[i] = a.quote(q)
	}
	var recent replyWindow
	return judge.askAll(ctx, len(questions), func(i int) Prompt { return verdictPrompt(quotations[i]) },
		func(i int, reply string, declined error) (bool, error) {
			answer, problem := parseVerdict(reply)
			if problem = cmp.Or(declined, problem); problem != nil {
				answer = coerced(fmt.Sprintf("Kept because the model's reply was not usable: %v.", problem))
			} else {
				answer = cautious(answer)
			}
			questions[i].answer = &answer
			if count := recent.record(problem != nil); count > maxOffSchema {
				return false, fmt.Errorf("%w: %d of the last %d replies were off the schema (the latest: %w)", ErrHalted, count, min(recent.total, haltWindow), problem)
			}
			return problem == nil, nil
		})
}

// askAll asks n prompts and hands each reply to accept, one at a time. An error from accept ends the run.
func (j Judge) askAll(ctx context.Context, n int, prompt func(int) Prompt, accept func(i int, reply string, declined error) (valid bool, err error)) error {
	calls, callContext := errgroup.WithContext(ctx)
	calls.SetLimit(max(1, j.Jobs))
	var accepting sync.Mutex
	for i := 0; i < n && callContext.Err() == nil; i++ {
		calls.Go(func() error {
			select {
			case <-callContext.Done():
				return nil
			default:
			}
			p := prompt(i)
			reply, failure := j.Ask(callContext, p)
			if answered := failure == nil || errors.Is(failure, ErrDeclined); !answered {
				return nil
			}
			accepting.Lock()
			defer accepting.Unlock()
			valid, err := accept(i, reply, failure)
			if !valid && j.Rejected != nil {
				j.Rejected(p.Key)
			}
			return err
		})
	}
	return cmp.Or(calls.Wait(), context.Cause(ctx))
}

// replyWindow remembers which of the latest replies were off the schema.
type replyWindow struct {
	offSchema [haltWindow]bool
	total     int
}

func (w *replyWindow) record(offSchema bool) (count int) {
	w.offSchema[w.total%haltWindow] = offSchema
	w.total++
	for _, off := range w.offSchema {
		if off {
			count++
		}
	}
	return count
}
