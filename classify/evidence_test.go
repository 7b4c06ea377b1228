package classify

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func lines(path string, first, last int) Place {
	return Place{Path: path, StartLine: first, EndLine: last}
}

func TestEvidence(t *testing.T) {
	reworded := strings.Replace(canary, "watch", "observe", 1)
	twins := func(a, b Place) Evidence { return Evidence{Kind: EvidenceTwins, A: a, B: b} }
	commit := func(a, b Place) Evidence {
		return Evidence{Kind: EvidenceCommit, A: a, B: b, Commit: "c1", Subject: "Fix"}
	}
	for _, c := range []struct {
		name     string
		files    tree
		evidence []Evidence
		want     string // the summary, then the first finding's evidence
	}{
		{"joins the pair that holds it", under("A", canary, reworded), []Evidence{twins(lines("f1.md", 5, 5), lines("f0.md", 5, 5))},
			"RECONCILE-drifted/rules! f0:5-7 f1:5-7' [twins] []"},
		{"adds to wording", under("A", canary, strings.Replace(canary, "30", "45", 1)), []Evidence{commit(lines("f0.md", 6, 6), lines("f1.md", 6, 6))},
			"RECONCILE-drifted/rules! f0:5-7 f1:5-7' [commit wording] [{c1 Fix [f1.md]}]"},
		{"a commit leaves the plain finding", under("A", canary, reworded), []Evidence{commit(lines("f1.md", 5, 5), lines("f0.md", 5, 5))},
			"RECONCILE-drifted/rules! f0:5-7 f1:5-7'\nKEEP-contextual/unjudged f0:5-7 f1:5-7' [commit] [{c1 Fix [f0.md]}]"},
		{"one text is one finding", under("A", "Use red.\n", "Use blue.\n", "Use blue.\n", "Use teal.\n"), []Evidence{
			commit(lines("f0.md", 5, 5), lines("f1.md", 5, 5)), commit(lines("f0.md", 5, 5), lines("f2.md", 5, 5)), commit(lines("f0.md", 5, 5), lines("f3.md", 5, 5))},
			"RECONCILE-drifted/rules! f0:3-5 f1:3-5' f2:3-5' f3:3-5'' [commit] [{c1 Fix [f1.md f2.md f3.md]}]"},
		{"missing text takes the part before", under("A", "One.\n\nTwo.\n", "One.\n"), []Evidence{twins(lines("f0.md", 7, 7), lines("f1.md", 6, 5))},
			"RECONCILE-drifted/rules! f0:3-7 f1:3-5' [twins] []"},
		{"words added to the end of a paragraph", under("A", "Stir the pot. Then wait.\n", "Stir the pot.\n"), []Evidence{twins(lines("f0.md", 5, 5), lines("f1.md", 6, 5))},
			"RECONCILE-drifted/rules! f0:3-5 f1:3-5' [twins] []"},
		{"behind a floor", under("A", "NEVER use red.\n", "NEVER use blue.\n"), []Evidence{twins(lines("f0.md", 5, 5), lines("f1.md", 5, 5))},
			"KEEP-contextual/mechanical_floor! f0:3-5 f1:3-5' [twins] []"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := analyze(t, c.files, Options{})
			a.AddEvidence(c.evidence)
			findings := a.Findings()
			if got := fmt.Sprint(summary(findings), " ", findings[0].Evidence, " ", findings[0].Missed); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestACommitMayFitACopyToItsSubject(t *testing.T) {
	a := analyze(t, tree{"orders.md": canary, "refunds.md": strings.Replace(canary, "orders", "refunds", 1)}, Options{})
	a.AddEvidence([]Evidence{{Kind: EvidenceCommit, A: lines("refunds.md", 1, 1), B: lines("orders.md", 1, 1)}})
	if findings := a.Findings(); len(findings) != 1 || findings[0].Drift {
		t.Errorf("findings are %s, want one without drift", summary(findings))
	}
}

func TestACommitGivesTheDirection(t *testing.T) {
	files := under("A", canary, strings.Replace(canary, "30", "45", 1))
	for edited, want := range map[int]string{0: "45 became 30 in f0.md.", 1: "30 became 45 in f1.md."} {
		a := analyze(t, files, Options{})
		a.AddEvidence([]Evidence{{Kind: EvidenceCommit, A: lines(fmt.Sprintf("f%d.md", edited), 6, 6), B: lines(fmt.Sprintf("f%d.md", 1-edited), 6, 6)}})
		if got := a.Findings()[0].Rationale; got != want {
			t.Errorf("the rationale is %q, want %q", got, want)
		}
	}
}

func TestEvidenceIsRankedByWhatChanged(t *testing.T) {
	files := tree{}
	var evidence []Evidence
	for i, pair := range [][3]string{
		{"reworded", "Watch the rate.", "Observe the rate."}, {"wording", "Wait 30 minutes.", "Wait 45 minutes."}, {"command", "Run `make ship`.", "Run `make push`."},
	} {
		a, b := pair[0]+"/a.md", pair[0]+"/b.md"
		if files[a], files[b] = filler(i, 30)+pair[1], filler(i, 30)+pair[2]; pair[0] != "wording" {
			evidence = append(evidence, Evidence{Kind: EvidenceTwins, A: lines(a, 2, 2), B: lines(b, 2, 2)})
		}
	}
	a := analyze(t, files, Options{})
	a.AddEvidence(evidence)
	var order []string
	for _, f := range a.Findings() {
		order = append(order, f.Sites[0].Path)
	}
	if want := []string{"command/a.md", "reworded/a.md", "wording/a.md"}; !slices.Equal(order, want) {
		t.Errorf("order is %v, want %v", order, want)
	}
}

func TestTwinsMaySwapPaths(t *testing.T) {
	twins := func(path string) []string { return map[string][]string{"f0.md": {"f1.md"}, "f1.md": {"f0.md"}}[path] }
	findings := analyze(t, under("A", canary, strings.Replace(canary, "docs/", "notes/", 1)), Options{Twins: twins}).Findings()
	if len(findings) != 1 || findings[0].Drift {
		t.Errorf("findings are %s, want one without drift", summary(findings))
	}
}

func TestCommitsOnlyAddFindings(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		files := drawTree(rt)
		place := rapid.Custom(func(rt *rapid.T) Place {
			start := rapid.IntRange(1, 40).Draw(rt, "start")
			return lines(rapid.SampledFrom([]string{"a.md", "b/a.md", "c.md", "gone.md"}).Draw(rt, "path"), start, start+rapid.IntRange(-1, 6).Draw(rt, "length"))
		})
		draw := func(kind EvidenceKind) []Evidence {
			return rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) Evidence {
				return Evidence{Kind: kind, A: place.Draw(rt, "a"), B: place.Draw(rt, "b")}
			}), 0, 6).Draw(rt, string(kind))
		}
		a := analyze(t, files, Options{})
		gated := func() (list []string) {
			for _, f := range a.Findings() {
				if problem := brokenPromise(f, a.files); problem != "" {
					rt.Fatalf("%s: %s", problem, summary([]Finding{f}))
				}
				if !f.OnlyMissed() {
					list = append(list, fmt.Sprint(f.ID, " ", f.Verdict, " ", len(f.Sites)))
				}
			}
			slices.Sort(list)
			return list
		}
		a.AddEvidence(draw(EvidenceTwins))
		before := gated()
		a.AddEvidence(draw(EvidenceCommit))
		if after := gated(); !reflect.DeepEqual(before, after) {
			rt.Fatalf("findings were\n%s\nand became\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
		}
	})
}
