package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"syscall"
	"testing"
	"time"
)

func onStep(t *testing.T, hook func(name string, write func() error) error) (remove func()) {
	plain := step
	step, remove = hook, func() { step = plain }
	t.Cleanup(remove)
	return remove
}

// A job is an apply or sync of the fixture's changes, or a rollback.
type job struct {
	Root     string
	Rollback *Undo
	Changes  string // "sync" or "links"; else those of the fixture
	KillAt   int    // the step before which the child process dies; 0 for none
}

func (j job) run(t tester) (err error) {
	switch {
	case j.Rollback != nil:
		_, err = Rollback(j.Root, *j.Rollback)
	case j.Changes == "sync":
		_, err = Sync(j.Root, (&tree{t, j.Root}).syncChanges())
	case j.Changes == "links":
		_, err = Apply(j.Root, (&tree{t, j.Root}).linkChanges(), nil)
	default:
		_, err = Apply(j.Root, (&tree{t, j.Root}).changes(), nil)
	}
	return err
}

const childVariable = "JOURNAL_TEST_JOB"

type childTester struct{}

func (childTester) Helper()                           {}
func (childTester) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func runChild(encoded string) int {
	var j job
	if err := json.Unmarshal([]byte(encoded), &j); err != nil {
		panic(err)
	}
	count := 0
	step = func(_ string, write func() error) error {
		if count++; count == j.KillAt {
			fmt.Print("killed")
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			time.Sleep(time.Minute)
		}
		return write()
	}
	fmt.Print(j.run(childTester{}))
	return 0
}

// inChild runs the job in a copy of the test binary and returns what it printed.
func (j job) inChild(w *tree) string {
	encoded, err := json.Marshal(j)
	w.must(err)
	self, err := os.Executable()
	w.must(err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), childVariable+"="+string(encoded), "GORACE=atexit_sleep_ms=0")
	out, _ := cmd.CombinedOutput() // a kill is an error
	return string(out)
}

// A fault runs a job so that its nth write goes wrong, and reports whether the
// job had that many.
type fault func(t *testing.T, w *tree, j job, n int) bool

func kill(t *testing.T, w *tree, j job, n int) bool {
	j.KillAt = n
	out := j.inChild(w)
	if out != "killed" && out != "<nil>" {
		t.Fatalf("the child said: %s", out)
	}
	return out == "killed"
}

// failing fails the writes that hit chooses. With done, they take effect all the same.
func failing(hit func(count, n int) bool, done bool) fault {
	return func(t *testing.T, w *tree, j job, n int) bool {
		count, before := 0, w.snapshot()
		defer onStep(t, func(name string, write func() error) error {
			if count++; !hit(count, n) {
				return write()
			}
			if done && name != "create" { // which would leak its open file
				_ = write()
			}
			return syscall.ENOSPC
		})()
		err := j.run(t)
		if count < n {
			w.must(err)
			return false
		}
		w.wantError(err, nil, syscall.ENOSPC.Error(), "fix that and run")
		if j.Rollback == nil && !hit(n+1, n) { // a single fault cannot stop the rollback
			w.wantSnapshot(before)
		}
		return true
	}
}

var faults = map[string]fault{
	"kill":              kill,
	"fail once":         failing(func(count, n int) bool { return count == n }, false),
	"fail but be done":  failing(func(count, n int) bool { return count == n }, true),
	"disk remains full": failing(func(count, n int) bool { return count >= n }, false),
}

// wantWhole checks that each file is as in one of the two snapshots, and that no
// pointer is without its target.
func (w *tree) wantWhole(one, other snapshot) {
	w.t.Helper()
	got := w.snapshot()
	for name := range one {
		// A folder cannot become a link in one step.
		if _, ok := got[name]; !ok && other[name] != "" && name != linkedFolder {
			w.t.Fatalf("%s is gone", name)
		}
	}
	for name, state := range got {
		if state != one[name] && state != other[name] && !strings.HasPrefix(path.Base(name), ".dedupe-") {
			w.t.Fatalf("%s is neither old nor new: %q", name, state)
		}
		if strings.Contains(state, pointer) && got[shared] == "" {
			w.t.Fatalf("%s points at a missing file", name)
		}
	}
}

func TestFaultAtEveryStep(t *testing.T) {
	template := newTree(t)
	applied := func(w *tree) { w.apply(w.changes()...) }
	synced := func(w *tree) { w.work(); w.sync(w.syncChanges()...) }
	linked := func(w *tree) { w.addLinkFixture(); w.apply(w.linkChanges()...) }
	for name, c := range map[string]struct {
		prepare  func(*tree)
		job      *Undo // nil to write the changes that the name stands for
		recovery Undo
	}{
		"apply":                        {func(*tree) {}, nil, Undo{}},
		"apply, then keep later edits": {func(*tree) {}, nil, Undo{KeepLaterEdits: true}},
		"rollback":                     {applied, &Undo{}, Undo{}},
		"one finding":                  {applied, &Undo{Finding: "move"}, Undo{Finding: "move"}},
		"one finding, then all":        {applied, &Undo{Finding: "move"}, Undo{}},
		"later edits":                  {func(w *tree) { applied(w); w.replace("a/one.md", "Only", "Just") }, &Undo{KeepLaterEdits: true}, Undo{KeepLaterEdits: true}},
		"sync":                         {(*tree).work, nil, Undo{}},
		"rollback of a sync":           {synced, &Undo{}, Undo{}},
		"one run bit, then all":        {synced, &Undo{Finding: "other.txt"}, Undo{}},
		"links":                        {(*tree).addLinkFixture, nil, Undo{}},
		"rollback of links":            {linked, &Undo{}, Undo{}},
		"one deletion, then all":       {linked, &Undo{Finding: "delete"}, Undo{}},
		"rollback of a killed apply": {func(w *tree) {
			job{Root: w.root, KillAt: 22}.inChild(w)
			if state := w.snapshot(); !strings.Contains(state["a/one.md"], pointer) || strings.Contains(state["b/two.md"], pointer) {
				w.t.Fatalf("the kill no longer falls between the two files")
			}
		}, &Undo{}, Undo{}},
	} {
		// An undisturbed run gives the states to compare with.
		calm := template.clone(t)
		c.prepare(calm)
		prepared := calm.clone(t)
		calm = prepared.clone(t)
		start := calm.snapshot()
		calm.must(job{Root: calm.root, Rollback: c.job, Changes: name}.run(t))
		end := calm.snapshot()
		calm.rollback(c.recovery)
		recovered := calm.snapshot()

		for kind, inject := range faults {
			t.Run(name+"/"+kind, func(t *testing.T) {
				for n := 1; ; n++ {
					w := prepared.clone(t)
					if !inject(t, w, job{Root: w.root, Rollback: c.job, Changes: name}, n) {
						if n < 8 {
							t.Fatalf("only %d steps", n-1)
						}
						return
					}
					t.Log("step", n)
					w.wantWhole(start, end)
					w.wantInterruptionReported(start, end)
					for range 2 {
						w.rollback(c.recovery)
						w.wantSnapshot(recovered)
					}
				}
			})
		}
	}
}

// wantInterruptionReported checks that a tree left between two states is refused
// with the way out.
func (w *tree) wantInterruptionReported(start, end snapshot) {
	w.t.Helper()
	if now := fmt.Sprint(w.snapshot()); now != fmt.Sprint(start) && now != fmt.Sprint(end) {
		w.wantError(Check(w.root), ErrRefused, "was interrupted", "dedupe rollback")
		w.wantApplyRefused([]Change{creation("x.md", "f", "x")}, "was interrupted")
		w.wantSyncRefused([]Change{creation("x.md", "f", "x")}, "was interrupted")
	}
}

func TestAnInterruptedRollbackComesFirst(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	w.apply(w.changes()...)
	w.commit()
	w.apply(creation("x.md", "second", "x"))
	if !kill(t, w, job{Root: w.root, Rollback: &Undo{ApplyID: "1"}}, 6) {
		t.Fatal("not killed")
	}
	w.wantRollbackRefused(Undo{ApplyID: "2"}, "`dedupe rollback 1`")
	w.rollback(Undo{})
	w.wantFile("x.md", "x")
	w.rollback(Undo{})
	w.wantSnapshot(before)
}

func TestASecondProcessIsRefused(t *testing.T) {
	w := newTree(t)
	changes := w.changes()
	_, err := Apply(w.root, changes, func() error {
		if out := (job{Root: w.root, Rollback: &Undo{}}).inChild(w); !strings.Contains(out, "another dedupe") {
			return errors.New("the child said: " + out)
		}
		w.wantApplyRefused(changes, "another dedupe")
		w.wantSyncRefused(changes, "another dedupe")
		return nil
	})
	w.must(err)
}
