package llm

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Test for these with [errors.Is]. Any other error leaves one question
// unanswered and says nothing about the next.
var (
	// ErrDeclined means a refusal, or a reply that was cut off or oversized. It
	// is cached like a reply.
	ErrDeclined = errors.New("no usable reply")
	// ErrEmpty means that the call succeeded and gave no text. That is a fault
	// of the back end and not a verdict, so it is never cached.
	ErrEmpty = errors.New("the reply was empty")
	// ErrPermanent means that further calls would fail too: a bad key, no
	// quota, an unknown model, no server. The message gives the fix.
	ErrPermanent = errors.New("the model cannot be used")
	// ErrAwaited means that the agent judge has no answer for this key yet.
	ErrAwaited = errors.New("the answer is awaited")
	// ErrTooLong means that this question does not fit the model's context.
	ErrTooLong = errors.New("too long for the model's context")
)

// errOversized is a back end's word that it stopped reading.
var errOversized = errors.New("the response is too large")

type permanentError struct{ cause, fix string }

func (e permanentError) Error() string        { return e.cause + "; " + e.fix }
func (e permanentError) Is(target error) bool { return target == ErrPermanent }

// A rejectedError is a server's objection to a request, of no kind that is known here.
type rejectedError struct{ permanentError }

func tooLong(detail string) error {
	return fmt.Errorf("%w (%s); choose a model or server setting with a larger context", ErrTooLong, detail)
}

// explain words the error of a call that ran under limited, a child of ctx with a timeout.
func explain(ctx, limited context.Context, name string, timeout time.Duration, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil && !errors.Is(err, ErrPermanent):
		return fmt.Errorf("%s: no reply within %v; raise --timeout, or lower --jobs if the model is busy", name, timeout)
	}
	return fmt.Errorf("%s: %w", name, err)
}
