package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
)

const (
	waitThirty    = "Deploy to the canary, wait 30 minutes, then promote the build.\n"
	waitFortyFive = "Deploy to the canary, wait 45 minutes, then promote the build.\n"
)

// A fixture is a report under construction.
type fixture struct {
	Report
	texts []string // indexed by Site.Start
}

func newFixture() *fixture {
	x := &fixture{Report: Report{Judge: "rules"}}
	// A finding's options are its offer or, for drift, a sync from each copy. All take their files whole.
	x.Options = func(id string) (options []plan.Option) {
		f := x.Findings[slices.IndexFunc(x.Findings, func(f Finding) bool { return f.ID == id })]
		takes := each(f.Sites, func(s classify.Site) plan.Taken { return plan.Taken{Path: s.Path, End: 1} })
		if f.Drift {
			return each(f.Sites, func(s classify.Site) plan.Option {
				return plan.Option{Choice: plan.Choice{SyncPath: s.Path, SyncLine: s.StartLine}, Takes: takes}
			})
		}
		if f.Offer.Action != nil {
			options = []plan.Option{{Takes: takes}, {Choice: plan.Choice{Way: plan.AsDrop, Owner: f.Sites[0].Path}, Takes: takes}}
		}
		return options
	}
	x.Text = func(s classify.Site) string { return x.texts[s.Start] }
	return x
}

// add appends a finding whose sites are given as path, text, path, text. The
// result is valid until the next add.
func (x *fixture) add(verdict classify.Verdict, sites ...string) *Finding {
	id := fmt.Sprintf("f%011d", len(x.Findings))
	f := Finding{Finding: classify.Finding{
		ID: id, Family: id, Verdict: verdict, Source: "rules", Confidence: "high",
		Drift: verdict == classify.ReconcileDrifted, Rationale: "A reason.",
	}}
	variant := 0
	for i := 0; i < len(sites); i += 2 {
		if i > 0 && sites[i+1] != sites[i-1] {
			variant++
		}
		f.Sites = append(f.Sites, classify.Site{
			Path: sites[i], StartLine: 7, EndLine: 9, Variant: variant, HeadingChain: []string{"Release"},
			Start: len(x.texts), End: len(x.texts) + 1,
		})
		x.texts = append(x.texts, sites[i+1])
	}
	x.Findings = append(x.Findings, f)
	return &x.Findings[len(x.Findings)-1]
}

func (x *fixture) drift(a, b string) *Finding {
	f := x.add(classify.ReconcileDrifted, a, waitThirty, b, waitFortyFive)
	f.Offer.Action = &plan.Action{Kind: plan.Sync, Summary: "Name the right copy."}
	return f
}

func (x *fixture) copies(a, b string) *Finding {
	f := x.add(classify.Extract, a, waitThirty, b, waitThirty)
	f.Offer.Action = &plan.Action{Kind: plan.Extract, CopiesRemoved: 1, Summary: "Move the text."}
	return f
}

func (x *fixture) blocked(a, b string) {
	x.copies(a, b).Offer = plan.Offer{
		Blocked:   []plan.Code{"install-unit"},
		Obstacles: []plan.Obstacle{{Code: "install-unit", Why: "Each ships alone.", Instead: "Name a home."}},
	}
}

// crowd returns n findings in different files, the first half of them drift.
func crowd(n int) *fixture {
	x := newFixture()
	for i := range n {
		a, b := fmt.Sprintf("skills/a%d/guide.md", i), fmt.Sprintf("skills/b%d/guide.md", i)
		if i < n/2 {
			x.drift(a, b)
		} else {
			x.copies(a, b)
		}
	}
	return x
}

func (x *fixture) write(t testing.TB, format string, o Options) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, format, &x.Report, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func (x *fixture) detail(t testing.TB, index int) string {
	t.Helper()
	var out strings.Builder
	if err := WriteFinding(&out, &x.Report, x.Findings[index], Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// expect checks that got holds each part, and lacks each that starts with "!".
func expect(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(got, text) == absent {
			t.Errorf("want %q in:\n%.4000s", part, got)
		}
	}
}
