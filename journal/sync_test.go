package journal

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

const script = "#!/bin/sh\n\x00\xff\r\n"

// work leaves an edited file and an untracked one.
func (w *tree) work() {
	w.replace("a/one.md", "Only in A.", "Not yet committed.")
	w.write("draft.md", ruleOld)
}

// syncChanges holds every kind of change: to text, to a run bit, to both, and new files.
func (w *tree) syncChanges() []Change {
	fix := [3]string{"fix", ruleOld, ruleNew}
	both, run := w.change("a/one.md", fix), creation("mirror/bin/run", "", script)
	both.RunBit, run.RunBit = RunBitClear, RunBitSet
	return []Change{both, run, w.change("draft.md", fix), {Path: "mirror/.keep", Was: Absent},
		{Path: "other.txt", Old: []byte(w.read("other.txt")), RunBit: RunBitSet}}
}

func (w *tree) sync(changes ...Change) Entry {
	w.t.Helper()
	entry, err := Sync(w.root, changes)
	w.must(err)
	return entry
}

func (w *tree) wantSyncRefused(changes []Change, fragments ...string) {
	w.t.Helper()
	before := w.snapshot()
	_, err := Sync(w.root, changes)
	w.wantError(err, ErrRefused, fragments...)
	w.wantSnapshot(before)
}

func (w *tree) wantRunnable(name string, want bool) {
	w.t.Helper()
	if got := w.snapshot()[name]; got[3] == 'x' != want {
		w.t.Fatalf("%s is %q", name, got)
	}
}

func TestSyncThenRollbackKeepsUncommittedWork(t *testing.T) {
	needUnix(t)
	w := newTree(t)
	w.work()
	w.write(".git/index.lock", "") // as in a commit hook
	before := w.snapshot()
	if entry := w.sync(w.syncChanges()...); entry.Kind != KindSync || fmt.Sprint(entry.Findings) != "[fix mirror/.keep mirror/bin/run other.txt]" {
		t.Fatalf("got %+v", entry)
	}
	w.wantFile("draft.md", ruleNew)
	w.wantFile("mirror/bin/run", script)
	w.wantFile("mirror/.keep", "")
	for name, want := range map[string]bool{"a/one.md": false, "mirror/bin/run": true, "mirror/.keep": false, "other.txt": true} {
		w.wantRunnable(name, want)
	}
	w.rollback(Undo{Finding: "other.txt"})
	w.wantRunnable("other.txt", false)
	w.wantRunnable("a/one.md", false)
	w.rollback(Undo{})
	w.wantSnapshot(before)
}

func TestARunBitGoesBackAroundLaterEdits(t *testing.T) {
	needUnix(t)
	w := newTree(t)
	w.sync(Change{Path: "other.txt", Old: []byte("other\n"), RunBit: RunBitSet})
	w.write("other.txt", "rewritten\n")
	w.wantRollbackRefused(Undo{}, "after sync 1")
	w.rollback(Undo{KeepLaterEdits: true})
	w.wantFile("other.txt", "rewritten\n")
	w.wantRunnable("other.txt", false)
}

// Many files are staged at once, so the order of their steps varies.
func TestAFullDiskWhileManyFilesAreStaged(t *testing.T) {
	w := emptyTree(t)
	var changes []Change
	for i := range 10 {
		name := fmt.Sprint("a/", i)
		w.write(name, ruleOld)
		changes = append(changes, w.change(name, [3]string{"", ruleOld, ruleNew}), creation("b/"+name, "", ruleNew))
	}
	before := w.snapshot()
	for _, undoing := range []bool{false, true} {
		for n, done := int64(1), false; !done; n += 7 {
			if undoing {
				w.sync(changes...)
			}
			var count atomic.Int64
			mend := onStep(t, func(_ string, write func() error) error {
				if count.Add(1) >= n {
					return syscall.ENOSPC
				}
				return write()
			})
			var err error
			if undoing {
				_, err = Rollback(w.root, Undo{})
			} else {
				_, err = Sync(w.root, changes)
			}
			mend()
			if done = count.Load() < n; done != (err == nil) {
				t.Fatalf("from step %d of %d: %v", n, count.Load(), err)
			}
			w.rollback(Undo{})
			w.wantSnapshot(before)
		}
	}
}

func TestSyncNeedsNoCommit(t *testing.T) {
	w := emptyTree(t)
	w.write(".gitignore", "*.md\n")
	w.sync(creation("x.md", "", "x"))
	w.wantFile("x.md", "x")
	w.wantSyncRefused([]Change{{Path: "x.md", Old: []byte("x"), RunBit: RunBitClear}}, "nothing to change")
}

func TestSyncCreatesNothingOutsideASparseCheckout(t *testing.T) {
	w := newTree(t)
	w.git("sparse-checkout", "set", "a")
	w.wantSyncRefused([]Change{creation("b/two.md", "", "x")}, "not checked out")
}

// The sample was written by format 2 and must never be regenerated: it is a sync
// of the fixture's syncChanges, in a clone of the fixture.
func TestFormat2StaysReadable(t *testing.T) {
	needUnix(t)
	w := newTree(t).clone(t)
	w.work()
	before := w.snapshot()
	w.sync(w.syncChanges()...)
	sample, err := os.ReadFile("../testdata/formats/journal-v2.db")
	w.must(err)
	w.write(".git/dedupe/journal.db", string(sample))
	if entry := w.rollback(Undo{}); entry.Kind != KindSync || len(entry.Paths) != 5 {
		t.Errorf("got %+v", entry)
	}
	for _, name := range []string{"a/one.md", "draft.md", "other.txt", "mirror"} {
		// The umask that wrote the sample decides the other bits.
		if got, want := w.snapshot()[name], before[name]; got != want && (want == "" || got[:4] != want[:4] || got[10:] != want[10:]) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func BenchmarkSyncAndRollback5000Files(b *testing.B) {
	w := emptyTree(b)
	var changes []Change
	for i := range 2500 {
		name, text := fmt.Sprintf("skills/s%d/page%d.md", i/2, i), strings.Repeat(fmt.Sprintf("A line of page %d.\n", i), 400)+ruleOld
		w.write(name, text)
		changes = append(changes, w.change(name, [3]string{"", ruleOld, ruleNew}), creation("mirror/"+name, "", text))
	}
	for b.Loop() {
		w.sync(changes...)
		w.rollback(Undo{})
	}
}
