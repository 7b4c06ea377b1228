package journal

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestRollbackOneFinding(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	w.apply(w.changes()...)
	w.wantEntry(w.rollback(Undo{Finding: "move"}), "1 partly rolled back [fix move] back=[move] paths="+allPaths+" kept=[]")
	w.wantFile("a/one.md", strings.Replace(textA, ruleOld, ruleNew, 1))
	w.wantEntry(w.rollback(Undo{Finding: "move"}), "1 partly rolled back [fix move] back=[move] paths=[] kept=[]")
	w.wantEntry(w.rollback(Undo{}), "1 rolled back [fix move] back=[fix move] paths=[a/one.md] kept=[]")
	w.wantSnapshot(before)
}

func TestUnknownIDs(t *testing.T) {
	w := newTree(t)
	for range 2 { // without a journal, then with one
		for _, undo := range []Undo{{ApplyID: "7"}, {Finding: "nope"}, {ApplyID: "1", Finding: "nope"}} {
			_, err := Rollback(w.root, undo)
			w.wantError(err, fs.ErrNotExist, "dedupe log")
		}
		w.apply(w.changes()...)
		w.rollback(Undo{})
	}
}

func TestSeveralCommittedApplies(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	w.apply(w.changes()...)
	w.commit()
	between := w.snapshot()
	w.apply(w.change("a/one.md", [3]string{"again", "Only in A.\n", ""}))
	w.commit()

	w.wantRollbackRefused(Undo{ApplyID: "1"}, "a/one.md", "`dedupe rollback 2` first")
	for range 2 { // the second must not go on to the earlier apply
		w.rollback(Undo{})
		w.wantSnapshot(between)
	}
	w.rollback(Undo{ApplyID: "1"})
	w.wantSnapshot(before)
	entries, err := Log(w.root)
	w.must(err)
	if len(entries) != 2 || entries[0].Time.IsZero() {
		t.Fatalf("got %v", entries)
	}
	w.wantEntry(entries[1], "2 rolled back [again] back=[again] paths=[a/one.md] kept=[]")
}

func TestASharedFolderGoesWithTheLastApply(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	w.apply(w.changes()...)
	w.commit()
	w.apply(creation("shared/new/more.md", "more", "More.\n"))
	w.rollback(Undo{ApplyID: "1"})
	w.wantFile("shared/new/more.md", "More.\n")
	w.rollback(Undo{ApplyID: "2"})
	w.wantSnapshot(before)
}

func TestRollbackAfterGitRestoredTheTrackedFiles(t *testing.T) {
	w := newTree(t)
	w.apply(w.changes()...)
	w.git("checkout", ".")
	w.wantEntry(w.rollback(Undo{}), "1 rolled back [fix move] back=[fix move] paths=["+shared+"] kept=[]")
}

func TestAnUndoIsNotUsedUpWhileTheEditsAreAway(t *testing.T) {
	for name, c := range map[string]struct {
		away, back string
		refused    bool
	}{
		"another branch":            {"checkout -qb work && add -A && commit -qm x && checkout -q main", "checkout -q work", true},
		"stashed":                   {"stash -u", "stash pop", true},
		"stashed but for new files": {"stash", "stash pop", false},
		"committed, undone and checked out again": {"add -A && commit -qm x", "checkout .", false},
	} {
		for _, later := range []string{"", "Later.\n"} {
			if later != "" && strings.HasPrefix(name, "committed") {
				continue // an edit that was undone comes back only with its whole file
			}
			t.Run(name+later, func(t *testing.T) {
				w := newTree(t)
				git := func(commands string) {
					for command := range strings.SplitSeq(commands, " && ") {
						w.git(strings.Fields(command)...)
					}
				}
				w.apply(w.changes()...)
				if git(c.away); c.refused {
					w.wantRollbackRefused(Undo{}, "not in the work tree")
				} else {
					w.rollback(Undo{})
				}
				git(c.back)
				w.write("a/one.md", w.read("a/one.md")+later)
				w.rollback(Undo{KeepLaterEdits: later != ""})
				w.wantFile("a/one.md", textA+later)
				w.wantFile("b/two.md", textB)
				if w.snapshot()[shared] != "" {
					t.Error("the shared file is left")
				}
			})
		}
	}
}

func TestRollingBackAgainLeavesALaterApplyOfTheSameEdits(t *testing.T) {
	w := newTree(t)
	w.apply(w.changes()...)
	w.rollback(Undo{})
	w.apply(w.changes()...)
	applied := w.snapshot()
	w.rollback(Undo{ApplyID: "1"})
	w.wantSnapshot(applied)
}

func TestRollbackAfterLineEndsWereConverted(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		for _, later := range []string{"", "Later.\n"} {
			convert := strings.NewReplacer("\r\n", end, "\n", end).Replace
			w := newTree(t)
			w.write("a/one.md", strings.ReplaceAll(textA, "\n", "\r\n"))
			w.commit()
			w.apply(w.changes()...)
			w.write("a/one.md", later+w.read("a/one.md"))
			for _, name := range []string{"a/one.md", "b/two.md", shared} {
				w.write(name, convert(w.read(name)))
			}
			w.rollback(Undo{Finding: "fix", KeepLaterEdits: later != ""})
			w.wantEntry(w.rollback(Undo{KeepLaterEdits: later != ""}), "1 rolled back [fix move] back=[fix move] paths="+allPaths+" kept=[]")
			w.wantFile("a/one.md", convert(later+textA))
			w.wantFile("b/two.md", convert(textB))
		}
	}
}

func TestACreatedFileStaysOnlyForANewLink(t *testing.T) {
	for _, c := range []struct {
		target, from, text string
		links              bool
	}{
		{shared, "c/new.md", "[steps](../shared/new/steps.md#tag).", true},
		{shared, "run.sh", "cat ./shared/new/steps.md", true},
		{shared, "shared/commands/go.md", "Read `${CLAUDE_PLUGIN_ROOT}/new/steps.md`.", true},
		{shared, "c/new.md", "@~/.claude/kit/shared/new/steps.md", true},
		{shared, "c/new.md", "见_shared/new/steps.md_。", true},
		{"é/a b.md", "c/new.md", "[x](../%C3%A9/a%20b.md)", true},
		{"é/a b.md", "c/new.md", "[x](<../é/a b.md>)", true},
		{shared, "c/new.md", "steps.md, old/shared/new/steps.md, shared/new/steps.md.bak", false},
		{shared, ".dedupe-baseline.json", `{"path": "shared/new/steps.md"}`, false},
	} {
		for _, wasDead := range []bool{false, true} {
			w := emptyTree(t)
			if wasDead {
				w.write(c.from, c.text)
			}
			w.sync(creation(c.target, "", steps), creation("x.md", "", "x"))
			w.write(c.from, c.text)
			if kept := w.rollback(Undo{}).Kept; len(kept) > 0 != (c.links && !wasDead) {
				t.Errorf("%q, there before: %v; kept %v", c.text, wasDead, kept)
			}
		}
	}
}

func BenchmarkReverseWithin(b *testing.B) {
	for _, edits := range []int{1000, 10000} {
		f := &file{Old: content{Exists: true}}
		for i := range edits {
			f.Old.Data = fmt.Appendf(f.Old.Data, "## Section %d\n\n%s", i, steps)
			f.Edits = append(f.Edits, edit{Start: len(f.Old.Data) - len(steps), End: len(f.Old.Data), Text: []byte(pointer), Undoing: true})
		}
		now := append(f.with(edit.live).Data, "Later.\n"...)
		b.Run(fmt.Sprint(edits), func(b *testing.B) {
			for b.Loop() {
				f.reverseWithin(now)
			}
		})
	}
}

func TestRollbackKeepsALaterMode(t *testing.T) {
	needUnix(t)
	w := newTree(t)
	w.apply(w.changes()...)
	w.must(os.Chmod(w.path("b/two.md"), 0o600))
	w.rollback(Undo{})
	if got := w.snapshot()["b/two.md"]; got != "-rw------- "+textB {
		t.Errorf("got %q", got)
	}
}

func TestRollbackDoesNotFollowALaterLink(t *testing.T) {
	needUnix(t)
	w, outside := newTree(t), &tree{t, t.TempDir()}
	w.apply(w.changes()...)
	w.must(os.Rename(w.path("b"), outside.path("b")))
	w.must(os.Symlink(outside.path("b"), w.path("b")))
	untouched := outside.snapshot()
	w.wantRollbackRefused(Undo{}, "b/two.md", "symbolic link")
	w.rollback(Undo{KeepLaterEdits: true})
	w.wantFile("a/one.md", textA)
	outside.wantSnapshot(untouched)
}

func TestLaterEdits(t *testing.T) {
	template := newTree(t)
	reworded := "See ../shared/new/steps.md.\n"
	for name, c := range map[string]struct {
		edit    func(*tree)
		refused string
		wantA   string
		kept    string
	}{
		"text around the edits": {
			func(w *tree) { w.write("a/one.md", "Above.\n"+w.read("a/one.md")+"Below.\n") },
			"a/one.md", "Above.\n" + textA + "Below.\n", "",
		},
		"pointer reworded": {
			func(w *tree) { w.replace("a/one.md", pointer, reworded) },
			"a/one.md", strings.Replace(textA, steps, reworded, 1), "a/one.md " + shared,
		},
		"shared file edited": {
			func(w *tree) { w.replace(shared, "Tag", "Sign") },
			shared, textA, shared,
		},
		"linked from a new file": {
			func(w *tree) { w.write("c/new.md", pointer); w.replace("a/one.md", "Only", "Just") },
			"a/one.md", strings.Replace(textA, "Only", "Just", 1), shared,
		},
		"another file of the same name is linked": {
			func(w *tree) {
				w.write("c/new.md", "See old/shared/new/steps.md\n")
				w.replace("a/one.md", "Only", "Just")
			},
			"a/one.md", strings.Replace(textA, "Only", "Just", 1), "",
		},
		"file renamed": {
			func(w *tree) { w.must(os.Rename(w.path("b/two.md"), w.path("b/2.md"))) },
			"b/two.md", textA, "b/two.md " + shared,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := template.clone(t)
			w.apply(w.changes()...)
			c.edit(w)
			w.wantRollbackRefused(Undo{}, c.refused, "dedupe rollback 1 --keep-later-edits")
			entry := w.rollback(Undo{KeepLaterEdits: true})
			w.wantFile("a/one.md", c.wantA)
			_, err := os.Stat(w.path(shared))
			if got := strings.Join(entry.Kept, " "); got != c.kept || (err == nil) != strings.Contains(c.kept, shared) {
				t.Errorf("kept %q, want %q; the shared file: %v", got, c.kept, err)
			}
			after := w.snapshot()
			if again := w.rollback(Undo{}); len(again.Paths) > 0 {
				t.Errorf("a second rollback wrote %v", again.Paths)
			}
			w.wantSnapshot(after)
		})
	}
}

func TestACreatedFileStaysWhileAnotherFindingNeedsIt(t *testing.T) {
	w := newTree(t)
	before := w.snapshot()
	w.apply(append(w.changes(), w.change("other.txt", [3]string{"point", "other\n", "See " + shared + "\n"}))...)
	w.wantEntry(w.rollback(Undo{Finding: "move"}), "1 partly rolled back [fix move point] back=[] paths=[a/one.md b/two.md] kept=["+shared+"]")
	w.wantFile(shared, steps)
	w.wantEntry(w.rollback(Undo{Finding: "point"}), "1 partly rolled back [fix move point] back=[move point] paths=[other.txt "+shared+"] kept=[]")
	w.rollback(Undo{})
	w.wantSnapshot(before)
}

func TestACreatedFileStaysWhileALaterApplyNeedsIt(t *testing.T) {
	w := newTree(t)
	w.apply(w.changes()...)
	w.commit()
	w.apply(w.change("other.txt", [3]string{"point", "other\n", "See " + shared + "\n"}))
	w.rollback(Undo{ApplyID: "1"})
	w.wantFile(shared, steps)
}

func TestMovedTextStaysIfItCannotGoBack(t *testing.T) {
	w := newTree(t)
	w.apply(w.change("a/one.md", [3]string{"hoist", ruleOld, ""}), w.change("other.txt", [3]string{"hoist", "", ruleOld}))
	w.write("a/one.md", "Rewritten.\n")
	w.wantRollbackRefused(Undo{KeepLaterEdits: true}, "nothing was restored", "a/one.md, other.txt")
	w.wantFile("other.txt", ruleOld+"other\n")
}

func TestReverseWithin(t *testing.T) {
	// Each letter is a line. In applied, [old/new] is an edit.
	for _, c := range []struct {
		name, applied, now, want string
		kept                     bool
	}{
		{"shifted", "a[xy/p]b", "zapbz", "zaxybz", false},
		{"moved", "a[xy/p]b", "abp", "abxy", false},
		{"removed", "a[xy/p]b", "ab", "ab", true},
		{"copied elsewhere", "a[xy/p]b", "apbcp", "axybcp", false},
		{"copied with its surroundings", "a[xy/p]b", "apbapb", "apbapb", true},
		{"two alike", "a[x/p]b[y/p]c", "zapbpc", "zaxbyc", false},
		{"one of two alike removed", "a[x/p]bd[y/p]c", "abdpc", "abdyc", true},
		{"put back by hand", "a[xy/p]b", "zaxyb", "zaxyb", false},
		{"put back by hand, new within old", "a[xy/x]b", "zaxyb", "zaxyb", false},
		{"old within new", "a[x/xy]b", "zaxyb", "zaxb", false},
		{"deletion", "a[xy/]b", "zab", "zaxyb", false},
		{"deletion at the end", "a[xy/]", "az", "axyz", false},
		{"deletion, neighbour changed", "a[xy/]b", "zb", "zxyb", false},
		{"deletion, gap filled", "a[xy/]b", "azb", "azb", true},
		{"deletion put back by hand", "a[xy/]b", "axybz", "axybz", false},
		{"adjacent deletions", "a[x/][y/]b", "abz", "axybz", false},
		{"insertion", "a[/pq]b", "zapqb", "zab", false},
		{"insertion split", "a[/pq]b", "apzqb", "apzqb", true},
	} {
		lines := func(letters string) (text []byte) {
			for _, letter := range []byte(letters) {
				text = append(text, letter, '\n')
			}
			return text
		}
		f := &file{Old: content{Exists: true}}
		for part := range strings.SplitSeq(c.applied, "]") {
			plain, change, isEdit := strings.Cut(part, "[")
			old, text, _ := strings.Cut(change, "/")
			f.Old.Data = append(f.Old.Data, lines(plain+old)...)
			if end := len(f.Old.Data); isEdit {
				f.Edits = append(f.Edits, edit{Start: end - 2*len(old), End: end, Text: lines(text), Undoing: true})
			}
		}
		if got := f.reverseWithin(lines(c.now)); string(got) != string(lines(c.want)) || f.Kept != c.kept {
			t.Errorf("%s: got %q, kept %v; want %q, kept %v", c.name, got, f.Kept, lines(c.want), c.kept)
		}
	}
}
