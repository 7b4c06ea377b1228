//go:build unix

package journal

import (
	"os"
	"strings"
	"syscall"
	"testing"
)

// The kernel's limit on file size gives real short writes, as a full disk does.
func TestFileSizeLimitLosesNothing(t *testing.T) {
	var unlimited syscall.Rlimit
	for _, failingAt := range []string{"journal", "write"} {
		w := newTree(t)
		w.must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &unlimited))
		w.write("b/two.md", textB+strings.Repeat("long ", 100_000))
		w.commit()
		before := w.snapshot()
		remove := onStep(t, func(name string, write func() error) error {
			if name == failingAt {
				w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200_000, Max: unlimited.Max}))
				defer func() { w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &unlimited)) }()
			}
			return write()
		})
		_, err := Apply(w.root, w.changes(), nil)
		remove()
		w.wantError(err, nil, "file too large")
		w.wantSnapshot(before)
		w.apply(w.changes()...)
	}
}

func TestRootKeepsTheOwner(t *testing.T) {
	w := newTree(t)
	const someone = 4321
	if os.Chown(w.path("b/two.md"), someone, someone) != nil {
		t.Skip("only root can give a file away")
	}
	w.apply(w.changes()...)
	info, err := os.Stat(w.path("b/two.md"))
	w.must(err)
	if owner := info.Sys().(*syscall.Stat_t).Uid; owner != someone {
		t.Errorf("the owner became %d", owner)
	}
}
