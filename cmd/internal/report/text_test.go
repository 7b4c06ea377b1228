package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
)

var idPattern = regexp.MustCompile(`f\d{11}`)

func TestTextFitsAScreenAndCountsTheRest(t *testing.T) {
	x := crowd(2000)
	x.Warnings = slices.Repeat([]string{"a.md:1: code fence is never closed"}, 30)
	x.Skipped = []corpus.Skipped{{Path: "x.md", Reason: "generated"}, {Path: "y.md", Reason: "generated"}}
	var traced []string
	x.History = func(findings []*Finding) []*history.Story {
		traced = each(findings, func(f *Finding) string { return f.ID })
		return nil
	}
	got := x.write(t, "text", Options{})
	if n := strings.Count(got, "\n"); n > 45 {
		t.Errorf("%d lines:\n%s", n, got)
	}
	expect(t, got, "2,000 findings: 1,000 with an edit, 1,000 with a difference", "Not shown: 997 with an edit, 998 with a difference", "!RECONCILE",
		"wait [-30-]{+45+} minutes", "not model-judged", "Skipped: 2 generated", "29 more warnings", "!\x1b")
	if drift := idPattern.FindAllString(got, -1)[screenSection:]; !slices.Equal(drift, traced) {
		t.Errorf("shown %v, but traced %v", drift, traced)
	}
}

func TestWhatIsListed(t *testing.T) {
	x := newFixture()
	x.drift("a.md", "b.md")
	x.copies("a.md", "b.md")
	x.add(classify.KeepContextual, "c.md", waitThirty, "d.md", waitThirty).Source = "mechanical_floor"
	x.add(classify.KeepContextual, "e.md", waitThirty, "f.md", waitFortyFive).Source = "unjudged"
	x.drift("g.md", "h.md").Baselined = true
	x.drift("i.md", "j.md").Decision = "keep" // fails a gate until it is in the baseline
	for _, test := range []struct {
		format  string
		options Options
		want    string
	}{
		{"text", Options{}, "01"},
		{"text", Options{Gate: "drift"}, "015"},
		{"text", Options{Gate: "any"}, "0125"},
		{"text", Options{All: true}, "012345"},
		{"markdown", Options{}, "01"},
		{"markdown", Options{All: true}, "012345"},
		{"github", Options{}, "0125"},
		{"sarif", Options{}, "0125"},
		{"sarif", Options{All: true}, "01235"},
		{"json", Options{}, "012345"},
		{"html", Options{}, "012345"},
	} {
		out, got := x.write(t, test.format, test.options), ""
		for i, f := range x.Findings {
			if strings.Contains(out, f.ID) {
				got += fmt.Sprint(i)
			}
		}
		if got != test.want {
			t.Errorf("%s with %+v lists %s, want %s", test.format, test.options, got, test.want)
		}
	}
}

func TestFold(t *testing.T) {
	x := newFixture()
	x.drift("a.md", "b.md").Family = "one"
	x.drift("claude/x.md", "agents/x.md")
	x.drift("b.md", "a.md")
	x.drift("a.md", "c.md").Family = "one"
	x.drift("a.md", "c.md") // its files are those of a member, not of the first
	x.drift("agents/y.md", "claude/y.md")
	x.drift("claude/p.md", "claude/q.md")
	x.drift("claude/z.md", "agents-old/z.md")
	x.copies("a.md", "b.md") // an edit comes first, and hides no difference
	groups := fold(x.selectFindings(everything), []twins.Mirror{{Source: "claude", Copy: "agents"}})
	got := fmt.Sprint(each(groups, func(g *group) []string {
		return each(g.members, func(f *Finding) string { return f.ID[11:] })
	}))
	if want := "[[8] [0 2 3] [1 5] [4] [6] [7]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	expect(t, groups[2].describe(groups[2].members[1:]), "1 more between claude/ and agents/")
}

func TestBlockedFindingsLeaveRoomForAnEdit(t *testing.T) {
	x := newFixture()
	for i := range 9 {
		x.blocked(fmt.Sprint(i, "a.md"), fmt.Sprint(i, "b.md"))
	}
	x.copies("x.md", "y.md").Offer.Action.TokensSaved = 1200
	got := x.write(t, "text", Options{})
	expect(t, got, "blocked (install-unit): Each ships alone. Name a home.", "x.md:7", "about 1,200 always-loaded tokens saved", "9 blocked")
	if n := strings.Count(got, "Name a home."); n != 1 {
		t.Errorf("the advice is given %d times", n)
	}
}

func TestDivergenceWithoutAFinding(t *testing.T) {
	x := newFixture()
	x.Diverged = []baseline.Divergence{{Changed: []baseline.Place{{Path: "a.md", Line: 3}}, Unchanged: []baseline.Place{{Path: "b.md", Line: 5}}}}
	x.Stale = []baseline.Stale{{Paths: []string{"gone.md"}}}
	for _, format := range Formats {
		expect(t, x.write(t, format, Options{}), "a.md", "b.md", "gone.md", "!No findings.")
	}
}

func TestFindingInFull(t *testing.T) {
	x := newFixture()
	f := x.add(classify.ReconcileDrifted, "a.md", waitThirty, "b.md", waitThirty, "c.md", waitFortyFive)
	f.Sites[2].Variant = 5 // numbered within the family
	commit := history.Commit{Hash: "0123456789ab", Date: "2025-03-04", Subject: "Wait longer"}
	f.History = &history.Story{
		LastIdentical: &history.Commit{Hash: "aaaaaaaaaaaa", Date: "2025-01-02", Subject: "Add both"},
		Changes:       []history.Change{{Commit: commit, Path: "c.md", StartLine: 7}, {Path: "b.md", StartLine: 7}},
	}
	expect(t, x.detail(t, 0), "Version 1\n    a.md:7-9\n    b.md:7-9\n", "Version 2", "[-30-]{+45+}", "A reason.",
		"last identical at aaaaaaaa 2025-01-02 Add both", "c.md:7 changed in 01234567 2025-03-04 Wait longer", "b.md:7 changed in the work tree")

	f = x.copies("a.md", "b.md")
	f.Offer.SiteBlocked = [][]plan.Code{nil, {"link"}}
	f.Offer.Action.Notes = []string{"The agent must open one more file."}
	expect(t, x.detail(t, 1), "a.md:7-9\n", "b.md:7-9 (stays: link)", "Edit: extract", "no always-loaded tokens saved", "one more file")
}

func TestSiblingPassagesAreNotCompared(t *testing.T) {
	x := newFixture()
	x.add(classify.Extract, "AGENTS.md", waitThirty, "CLAUDE.md", waitThirty, "AGENTS.md", waitFortyFive, "CLAUDE.md", waitFortyFive).StoredKind = classify.RootFiles.Stored()
	expect(t, x.detail(t, 0), "Shared passage 2", waitFortyFive, "![-")
	for _, format := range Formats {
		expect(t, x.write(t, format, Options{}), "!30-]", `!"rows":`)
	}
}

func TestHugeSiteIsCut(t *testing.T) {
	x := newFixture()
	x.add(classify.ReconcileDrifted, "a.md", steps(20000, 20000, "same")+"wait 30\n", "b.md", steps(20000, 20000, "same")+"wait 45\n")
	x.add(classify.ReconcileDrifted, "c.md", steps(20000, 1, "old"), "d.md", steps(20000, 1, "new"))
	for _, format := range Formats {
		if size := len(x.write(t, format, Options{})); size > 300<<10 {
			t.Errorf("%s has %d bytes", format, size)
		}
	}
	expect(t, x.detail(t, 0), "[-30-]{+45+}", "19,801 more lines")
	expect(t, x.write(t, "html", Options{}), `["del","30"],["ins","45"]`, `"cut":true`)
}

func TestWritePatch(t *testing.T) {
	var out strings.Builder
	if err := WritePatch(&out, "--- a/x\n+++ b/x\n@@ -1 +1 @@\n--- rule\r\n+bell\a\n", Options{Color: true}); err != nil {
		t.Fatal(err)
	}
	expect(t, out.String(), "\x1b[1m--- a/x", "\x1b[1m+++ b/x", "\x1b[31m--- rule\x1b[0m\n", "\x1b[32m+bell\\x07")
}
