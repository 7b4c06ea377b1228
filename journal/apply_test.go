package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

const allPaths = "[a/one.md b/two.md shared/new/steps.md]"

func TestApplyThenRollback(t *testing.T) {
	w := newTree(t)
	before, changes := w.snapshot(), w.changes()
	w.wantEntry(w.apply(changes...), "1 applied [fix move] back=[] paths="+allPaths+" kept=[]")
	w.wantFile("a/one.md", "# A\n\nOnly in A.\n\n## Release\n\n"+pointer+"\n## Rule\n\n"+ruleNew)
	w.wantFile(shared, steps)
	if got := w.snapshot()["a/one.md"]; got[:10] != before["a/one.md"][:10] {
		t.Errorf("mode became %s", got[:10])
	}
	w.wantApplyRefused(changes, "not clean")

	w.wantEntry(w.rollback(Undo{}), "1 rolled back [fix move] back=[fix move] paths="+allPaths+" kept=[]")
	w.wantSnapshot(before)
	w.wantEntry(w.rollback(Undo{}), "1 rolled back [fix move] back=[fix move] paths=[] kept=[]")
	w.wantSnapshot(before)
	if status := w.git("status", "--porcelain"); status != "" {
		t.Errorf("git status: %s", status)
	}
}

func TestNewRejectsBadEdits(t *testing.T) {
	for name, c := range map[string]Change{
		"negative":         {Edits: []Edit{editOf("", -1, 0, "")}},
		"backwards":        {Edits: []Edit{editOf("", 2, 1, "")}},
		"past the end":     {Edits: []Edit{editOf("", 2, 5, "")}},
		"overlapping":      {Edits: []Edit{editOf("", 0, 2, ""), editOf("", 1, 3, "")}},
		"unsorted":         {Edits: []Edit{editOf("", 2, 3, ""), editOf("", 0, 1, "")}},
		"created with old": {Was: Absent},
	} {
		c.Path, c.Old = "x.md", []byte("abcd")
		if _, err := c.New(); err == nil || !strings.Contains(err.Error(), "x.md") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestUnsafeChangesAreRefused(t *testing.T) {
	needUnix(t)
	w, outside := newTree(t), newTree(t)
	for link, target := range map[string]string{"out": outside.root, "in": "a", "meta": ".git", "link.md": "a/one.md", "dangling.md": "nowhere"} {
		w.must(os.Symlink(target, w.path(link)))
	}
	w.write(".gitignore", "build/\n*.local.md\n")
	w.commit()
	w.write("notes.local.md", "mine\n")
	untouched, fix := outside.snapshot(), [3]string{"fix", ruleOld, ruleNew}
	stale := w.change("a/one.md", fix)
	stale.Old = []byte(strings.Replace(textA, "Only", "only", 1))
	create := func(path string) Change { return creation(path, "f", "text\n") }
	for _, c := range []struct {
		Change
		want string
	}{
		{create("../escape.md"), "not a plain path"},
		{create("a/../../escape.md"), "not a plain path"},
		{create(outside.path("escape.md")), "not a plain path"},
		{create(""), "not a plain path"},
		{create("out/escape.md"), "out is a symbolic link"},
		{w.change("out/a/one.md", fix), "out is a symbolic link"},
		{w.change("in/one.md", fix), "in is a symbolic link"},
		{w.change("link.md", fix), "not a regular file"},
		{create("dangling.md"), "already exists"},
		{create("meta/x.md"), "meta is a symbolic link"},
		{create(".git/x.md"), "git directory"},
		{create("a/.GIT/x.md"), "git directory"},
		{create("other.txt"), "already exists"},
		{create("other.txt/x.md"), "not a folder"},
		{create("a"), "not a regular file"},
		{create("build/deep/x.md"), "git would ignore build/deep/x.md"},
		{create(":x.local.md"), "git would ignore :x.local.md"},
		{w.change("notes.local.md", [3]string{"f", "mine", "ours"}), "not a committed file"},
		{stale, "a/one.md has changed"},
		{Change{Path: "gone.md"}, "gone.md has changed"},
		{Change{Path: "a/one.md", Old: []byte(textA), Edits: []Edit{editOf("", 0, 9999, "")}}, "lies outside"},
		{create("fine.md"), "two changes"},
	} {
		w.wantApplyRefused([]Change{create("fine.md"), c.Change}, c.want)
		if !strings.Contains(c.want, "git would") && !strings.Contains(c.want, "committed") {
			w.wantSyncRefused([]Change{create("fine.md"), c.Change}, c.want)
		}
	}
	outside.wantSnapshot(untouched)
	w.wantApplyRefused([]Change{w.change("a/one.md")}, "nothing to change")
	_, err := Apply(w.path("a"), []Change{create("x.md")}, nil)
	w.wantError(err, ErrRefused, "not the top")
}

func TestOutsideGit(t *testing.T) {
	w := &tree{t, t.TempDir()}
	w.wantApplyRefused([]Change{creation("x.md", "f", "x")}, "not in a git repository")
	w.wantRollbackRefused(Undo{}, "not in a git repository")
	w.wantError(Check(w.path("missing")), ErrRefused, "missing")
	if entries, err := Log(w.root); entries != nil || err != nil {
		t.Errorf("Log = %v, %v", entries, err)
	}
}

func TestLookingCreatesNothing(t *testing.T) {
	w := newTree(t)
	w.write("other.txt", "other\n") // a status that may write would refresh the index
	index := w.read(".git/index")
	w.must(Check(w.root))
	_, err := Log(w.root)
	w.must(err)
	w.wantEntry(w.rollback(Undo{}), "  [] back=[] paths=[] kept=[]")
	if _, err := os.Stat(w.path(".git/dedupe")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the journal's folder: %v", err)
	}
	w.wantFile(".git/index", index)
}

func TestFailedVerifyRollsBack(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	entry, err := Apply(w.root, w.changes(), func() error {
		w.wantFile(shared, steps)
		w.write("a/one.md", "reformatted\n")
		w.must(os.Chmod(w.path("a/one.md"), 0o600))
		w.must(os.RemoveAll(w.path("b")))
		return fmt.Errorf("no linter: %w", fs.ErrNotExist)
	})
	w.wantError(err, nil, "no linter", "verify-1", "as it was before")
	w.wantEntry(entry, "1 rolled back [fix move] back=[fix move] paths="+allPaths+" kept=[]")
	w.wantSnapshot(before)
	w.wantFile(".git/dedupe/verify-1/a/one.md", "reformatted\n")
}

func TestRollbackUndoesWhatAPassingVerifyWrote(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	_, err := Apply(w.root, w.changes(), func() error {
		w.replace("a/one.md", "Only", "ONLY")
		w.replace(shared, "Tag", "TAG")
		return nil
	})
	w.must(err)
	w.rollback(Undo{})
	w.wantSnapshot(before)
}

func TestReadOnlyFileKeepsItsMode(t *testing.T) {
	needUnix(t)
	w := newTree(t)
	w.must(os.Chmod(w.path("b/two.md"), 0o444))
	before := w.snapshot()
	w.apply(w.changes()...)
	if got := w.snapshot()["b/two.md"]; !strings.HasPrefix(got, "-r--r--r--") || !strings.Contains(got, pointer) {
		t.Errorf("got %q", got)
	}
	w.rollback(Undo{})
	w.wantSnapshot(before)
}

func TestReadOnlyFolderLosesNothing(t *testing.T) {
	needUnix(t)
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	w := newTree(t)
	w.must(os.Chmod(w.path("b"), 0o555))
	t.Cleanup(func() { w.must(os.Chmod(w.path("b"), 0o755)) })
	before := w.snapshot()
	_, err := Apply(w.root, w.changes(), nil)
	w.wantError(err, nil, "b/two.md", "permission denied", "as it was before")
	w.wantSnapshot(before)
}

func TestAFileSavedDuringTheApplyIsSpared(t *testing.T) {
	for _, c := range []struct{ name, before string }{{"b/two.md", "rename"}, {shared, "link"}} {
		w := newTree(t)
		saved := false
		onStep(t, func(name string, write func() error) error {
			if _, err := os.Stat(w.path("shared/new")); err == nil && name == c.before && !saved {
				saved = true
				w.write(c.name, "saved by an editor\n")
			}
			return write()
		})
		_, err := Apply(w.root, w.changes(), nil)
		w.wantError(err, nil, c.name)
		w.wantFile(c.name, "saved by an editor\n")
		w.wantFile("a/one.md", textA)
	}
}

func BenchmarkApplyAndRollback1000Files(b *testing.B) {
	w := emptyTree(b)
	var changes []Change
	for i := range 1000 {
		name, finding := fmt.Sprintf("skills/s%d/page.md", i), fmt.Sprint("f", i/4)
		w.write(name, strings.Repeat(fmt.Sprintf("A line of page %d.\n", i), 400)+steps)
		changes = append(changes, w.change(name, [3]string{finding, steps, pointer}))
		if i%4 == 0 {
			changes = append(changes, creation("shared/"+finding+".md", finding, steps))
		}
	}
	w.commit()
	for b.Loop() {
		w.apply(changes...)
		w.rollback(Undo{})
	}
}
