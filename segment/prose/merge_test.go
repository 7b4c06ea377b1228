package prose

import (
	"cmp"
	"strings"
	"testing"

	"dedupe/segment/splice"
)

func TestMerge(t *testing.T) {
	const base, conflict = "wait ten minutes, then check the logs and close the ticket\n", ""
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(base) }
	for name, test := range map[string][3]string{
		"separate edits":                 {swap("ten", "five"), swap("ticket", "issue"), swap("ten", "five", "ticket", "issue")},
		"the same edit and another":      {swap("ten", "five"), swap("ten", "five", "ticket", "issue"), swap("ten", "five", "ticket", "issue")},
		"two words for one":              {swap("ten", "five"), swap("ten", "two"), conflict},
		"two insertions at one point":    {swap("the logs", "the old logs"), swap("the logs", "the new logs"), conflict},
		"an insertion inside a removal":  {swap("check the logs and ", ""), swap("the logs", "the new logs"), conflict},
		"two removals that overlap":      {swap("then check the ", ""), swap("the logs and ", ""), swap("then check the logs and ", "")},
		"the same lines and more":        {base + "one\n", base + "one\ntwo\n", base + "one\ntwo\n"},
		"two lines at one point":         {base + "one\n", base + "two\n", conflict},
		"two new sections":               {base + "\n## Ours\n", base + "\n## Theirs\n", base + "\n## Theirs\n\n## Ours\n"},
		"one section in two wordings":    {base + "\n## New\none\n", base + "\n## New\ntwo\n", conflict},
		"a section after a changed word": {base + "\n## Ours\n", swap("ticket", "issue"), swap("ticket", "issue") + "\n## Ours\n"},
	} {
		if got, conflicts := Merge(base, test[0], test[1]); got != cmp.Or(test[2], test[0]) || conflicts == nil == (test[2] == conflict) {
			t.Errorf("%s: got %q, %v", name, got, conflicts)
		}
	}
}

func FuzzMerge(f *testing.F) {
	f.Add("a b c\nd\n", "a x c\nd\n", "a b c\nd\ne")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		if rebuilt := splice.Apply(base, replacements(base, ours)); rebuilt != ours {
			t.Fatalf("the replacements give %q", rebuilt)
		}
		merged, conflicts := Merge(base, ours, theirs)
		// Two new sections at one point change places.
		if other, otherConflicts := Merge(base, theirs, ours); conflicts == nil && len(other) != len(merged) || len(otherConflicts) != len(conflicts) {
			t.Fatalf("the order matters: %q against %q", merged, other)
		}
	})
}
