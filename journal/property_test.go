package journal

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// seeded makes a property repeatable and quick, unless flags ask otherwise.
func seeded(t *testing.T, checks string) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": checks, "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
			t.Cleanup(func() { _ = f.Value.Set(f.DefValue) })
		}
	}
}

var (
	someFindings = []string{"f1", "f2", "f3"}
	someBytes    = rapid.SliceOfN(rapid.SampledFrom([]byte("ab \r\n\n\x00\xef\xff")), 0, 30)
)

func drawEdits(t *rapid.T, size int) (edits []Edit) {
	cuts := rapid.SliceOfN(rapid.IntRange(0, size), 2, 8).Draw(t, "cuts")
	slices.Sort(cuts)
	for ; len(cuts) >= 2; cuts = cuts[2:] {
		// The "!" keeps edits from cancelling out.
		edits = append(edits, editOf(rapid.SampledFrom(someFindings).Draw(t, "finding"), cuts[0], cuts[1], string(someBytes.Draw(t, "text"))+"!"))
		if last := &edits[len(edits)-1]; last.End > last.Start && rapid.Bool().Draw(t, "delete") {
			last.Text = ""
		}
	}
	return edits
}

// without is the test's own account of a file: edits made back to front.
func without(c Change, undone []string) string {
	text := string(c.Old)
	for _, e := range slices.Backward(c.Edits) {
		if !slices.Contains(undone, e.Finding) {
			text = text[:e.Start] + e.Text + text[e.End:]
		}
	}
	return text
}

func TestApplyThenRollbackIsTheIdentity(t *testing.T) {
	seeded(t, "30")
	rapid.Check(t, func(rt *rapid.T) {
		w := &tree{rt, emptyTree(t).root}
		var changes []Change
		for i := range rapid.IntRange(1, 5).Draw(rt, "files") {
			folder := rapid.SampledFrom([]string{"", "a/", "a/b c/", "é/x/y/", "empty/"}).Draw(rt, "folder")
			c := Change{Path: fmt.Sprintf("%s-%d.md", folder, i), Was: rapid.SampledFrom([]Type{Regular, Absent}).Draw(rt, "was")}
			if c.Was == Regular {
				c.Old = someBytes.Draw(rt, "old")
				w.write(c.Path, string(c.Old))
				w.must(os.Chmod(w.path(c.Path), rapid.SampledFrom([]fs.FileMode{0o600, 0o644, 0o666, 0o755}).Draw(rt, "mode")))
			}
			c.Edits = drawEdits(rt, len(c.Old))
			changes = append(changes, c)
		}
		w.must(os.MkdirAll(w.path("empty"), 0o700))
		w.commit()
		before := w.snapshot()

		order := rapid.Permutation(w.apply(changes...).Findings).Draw(rt, "order")
		order = order[:rapid.IntRange(0, len(order)).Draw(rt, "one by one")]
		for i := 0; ; i++ {
			for _, c := range changes {
				if want := without(c, order[:i]); want != "" || c.Was == Regular {
					w.wantFile(c.Path, want)
				}
			}
			if i == len(order) {
				break
			}
			w.rollback(Undo{Finding: order[i]})
		}
		w.rollback(Undo{})
		w.wantSnapshot(before)
	})
}

func TestReversalKeepsLaterLines(t *testing.T) {
	seeded(t, "500")
	rapid.Check(t, func(t *rapid.T) {
		f, now, want := &file{Old: content{Exists: true}}, "", ""
		lines := func(kind string, i, least int) (text string) {
			for j := range rapid.IntRange(least, 2).Draw(t, kind) {
				text += fmt.Sprintf("%s %d.%d\n%s", kind, i, j, strings.Repeat("\n", j))
			}
			return text
		}
		for i := range rapid.IntRange(1, 5).Draw(t, "edits") {
			later, above, old, text, below := lines("later", i, 0), lines("above", i, 1), lines("old", i, 0), lines("new", i, 0), lines("below", i, 1)
			start := len(f.Old.Data) + len(above)
			f.Old.Data = append(f.Old.Data, above+old+below...)
			f.Edits = append(f.Edits, edit{Start: start, End: start + len(old), Text: []byte(text), Undoing: true})
			now, want = now+later+above+text+below, want+later+above+old+below
		}
		if got := string(f.reverseWithin([]byte(now))); got != want || f.Kept {
			t.Fatalf("got %q, kept %v; want %q", got, f.Kept, want)
		}
	})
}
