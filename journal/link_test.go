package journal

import (
	"os"
	"strings"
	"testing"
)

const linkedFolder = "copy"

func (w *tree) addLinkFixture() {
	for _, name := range []string{"old/deep/rule.md", "copy/rule.md", "copy/sub/rule.md", "same.md"} {
		w.write(name, ruleOld)
	}
	w.must(os.Chmod(w.path("old/deep/rule.md"), 0o755))
	for _, name := range []string{"stale", "moved", "filled"} {
		w.must(os.Symlink("other.txt", w.path(name)))
	}
	w.commit()
}

// whole replaces all that a path holds.
func whole(finding, path string, was Type, old string, becomes Type, text string) Change {
	return Change{Path: path, Was: was, Becomes: becomes, Old: []byte(old), Edits: []Edit{editOf(finding, 0, len(old), text)}}
}

// linkChanges go from each type of file to each other, and put a link in place of a folder.
func (w *tree) linkChanges() []Change {
	return []Change{
		whole("link", linkedFolder, Absent, "", Symlink, "a"),
		whole("link", "copy/rule.md", Regular, ruleOld, Absent, ""),
		whole("link", "copy/sub/rule.md", Regular, ruleOld, Absent, ""),
		whole("link", "same.md", Regular, ruleOld, Symlink, "a/one.md"),
		whole("link", "fresh/link", Absent, "", Symlink, "../other.txt"),
		whole("link", "moved", Symlink, "other.txt", Symlink, "b/two.md"),
		whole("link", "filled", Symlink, "other.txt", Regular, ruleNew),
		whole("delete", "stale", Symlink, "other.txt", Absent, ""),
		whole("delete", "old/deep/rule.md", Regular, ruleOld, Absent, ""),
	}
}

func newLinkTree(t *testing.T) *tree {
	needUnix(t)
	w := newTree(t)
	w.addLinkFixture()
	return w
}

func TestDeletionsAndLinksGoBackWhole(t *testing.T) {
	w := newLinkTree(t)
	w.must(os.Chmod(w.path("old/deep"), 0o770))
	before := w.snapshot()
	w.apply(w.linkChanges()...)
	after := w.snapshot()
	for name, want := range map[string]string{"copy": " a", "same.md": " a/one.md", "fresh/link": " ../other.txt", "moved": " b/two.md"} {
		if got := after[name]; got[0] != 'L' || !strings.HasSuffix(got, want) {
			t.Errorf("%s is %q", name, got)
		}
	}
	if after["old"] != "" || after["stale"] != "" || after["filled"][0] != '-' {
		t.Errorf("got %q", after)
	}
	w.commit()
	w.rollback(Undo{})
	w.wantSnapshot(before)
}

func TestARollbackSparesWhatTookTheirPlace(t *testing.T) {
	w := newLinkTree(t)
	w.apply(w.linkChanges()...)
	w.write("old/deep/rule.md", "written since\n")
	w.must(os.Remove(w.path(linkedFolder)))
	w.must(os.Symlink("b", w.path(linkedFolder)))
	w.wantRollbackRefused(Undo{}, "copy, old/deep/rule.md changed after apply 1")
	if kept := w.rollback(Undo{KeepLaterEdits: true}).Kept; strings.Join(kept, " ") != "copy copy/rule.md copy/sub/rule.md old/deep/rule.md" {
		t.Errorf("kept %q", kept)
	}
	w.wantFile("old/deep/rule.md", "written since\n")
	w.wantFile("same.md", ruleOld)
	if w.snapshot()["b/rule.md"] != "" {
		t.Error("a file was restored through the link")
	}
}

func TestAFileThatTwoFindingsEmptiedComesBackInPart(t *testing.T) {
	w := newTree(t)
	w.apply(Change{Path: "other.txt", Becomes: Absent, Old: []byte("other\n"), Edits: []Edit{editOf("one", 0, 2, ""), editOf("two", 2, 6, "")}})
	w.rollback(Undo{Finding: "two"})
	w.wantFile("other.txt", "her\n")
	w.rollback(Undo{})
	w.wantFile("other.txt", "other\n")
}

func TestUnsafeDeletionsAndLinksAreRefused(t *testing.T) {
	w := newLinkTree(t)
	for _, target := range []string{"../outside", "/etc/hosts", ".git/config", ""} {
		w.wantSyncRefused([]Change{whole("", "link", Absent, "", Symlink, target)}, "not in the work tree")
	}
	w.wantSyncRefused(w.linkChanges()[:2], "cannot create copy") // the folder still has a file
	w.wantSyncRefused([]Change{whole("", "same.md", Regular, ruleNew, Absent, "")}, "has changed")
	w.wantSyncRefused([]Change{whole("", "same.md", Regular, ruleOld, Absent, "left")}, "still has text")
}

func TestANewFileIsNoMoreOpenThanAsked(t *testing.T) {
	w := newLinkTree(t)
	private := creation("private", "", "x")
	private.Perm = 0o600
	if w.sync(private); w.snapshot()["private"] != "-rw------- x" {
		t.Errorf("got %q", w.snapshot()["private"])
	}
}

func TestAFileOverTheLimitIsNotRead(t *testing.T) {
	w := newTree(t)
	w.sync(w.change("other.txt", [3]string{"", "other", "new"}))
	w.must(os.Truncate(w.path("other.txt"), 1<<36))
	_, err := Rollback(w.root, Undo{})
	w.wantError(err, ErrRefused, "other.txt", "larger than 16 MiB")
	_, err = Sync(w.root, []Change{whole("", "other.txt", Regular, "new\n", Absent, "")})
	w.wantError(err, ErrRefused, "other.txt", "larger than 16 MiB")
}

// The sample was written by format 3 and must never be regenerated: it is an apply of linkChanges.
func TestFormat3StaysReadable(t *testing.T) {
	w := newLinkTree(t)
	before := w.snapshot()
	w.apply(w.linkChanges()...)
	sample, err := os.ReadFile("../testdata/formats/journal-v3.db")
	w.must(err)
	w.write(".git/dedupe/journal.db", string(sample))
	w.rollback(Undo{})
	after := w.snapshot()
	for name, want := range before {
		// The umask that wrote the sample decides the other bits.
		if got := after[name]; got == "" || got[:4] != want[:4] || got[10:] != want[10:] {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if len(after) != len(before) {
		t.Errorf("got %q", after)
	}
}
