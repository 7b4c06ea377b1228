package classify

import (
	"cmp"
	"context"
	"fmt"
)

// AskEach puts a question of the caller's own about each text, which is fenced as
// untrusted data. It hands accept each reply, less any code fence, one at a time.
// A refusal, or an error from accept, ends the run with [ErrHalted].
func (j Judge) AskEach(ctx context.Context, instructions, schema string, texts []string, accept func(i int, reply string) error) error {
	if j.MaxPairs > 0 {
		texts = texts[:min(len(texts), j.MaxPairs)]
	}
	return j.askAll(ctx, len(texts),
		func(i int) Prompt {
			return newPrompt(instructions, schema, "The quoted data ends here. Reply with the JSON object.", quotation{"TEXT", texts[i]})
		},
		func(i int, reply string, declined error) (bool, error) {
			if problem := cmp.Or(declined, accept(i, unwrap(reply))); problem != nil {
				return false, fmt.Errorf("%w: a reply was not usable: %w", ErrHalted, problem)
			}
			return true, nil
		})
}
