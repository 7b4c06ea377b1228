package advice

import (
	"fmt"
	"io/fs"
	"testing"
)

func TestOnlyCommandsAreAimed(t *testing.T) {
	inner := Errorf("%w: run %s, or %s", fs.ErrExist, Dedupe("log", "a b"), Git("status").In("up"))
	err := fmt.Errorf("apply: %w", Errorf("%s: %v", "`git x`.md", inner))
	const want = "apply: `git x`.md: file already exists: run `dedupe -C 'my repo' log 'a b'`, or `git -C up status`"
	if got := Text(err, "my repo"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
