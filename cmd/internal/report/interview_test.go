package report

import (
	"strings"
	"testing"

	"github.com/rivo/uniseg"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
)

func TestTitle(t *testing.T) {
	const text = "<step>\n```sh\n- **Tag** the build, and then wait until each one of the canary hosts has reported.\n"
	const own = "Tag the build, and then wait until each one of the canary…"
	for heading, want := range map[string]string{
		"Release": "Release", "Step 2: Tag": "Step 2: Tag", "发布": "发布",
		"<step>": own, "Step 2": own, "Notes and examples": own, "3.": own, "": own,
	} {
		f := Finding{Text: []byte(text), Finding: classify.Finding{Sites: []classify.Site{{Path: "a.md", HeadingChain: strings.Split(heading, "/")}}}}
		if got := f.title(); got != want {
			t.Errorf("under %q: got %q, want %q", heading, got, want)
		}
	}
}

func TestAQuestionFitsItsRows(t *testing.T) {
	x := crowd(2)
	x.Text = func(s classify.Site) string { return strings.Repeat("同じ words, and those of "+s.Path+". ", 40) }
	x.Diff = func(string, plan.Choice) string { return strings.Repeat("+"+strings.Repeat("added ", 30)+"\n", 40) }
	for _, f := range x.Findings {
		for _, rows := range []int{5, 14, 1000} {
			var out strings.Builder
			whole, err := WriteQuestion(&out, &x.Report, f, Options{Width: 60}, rows)
			used := 0
			for line := range strings.Lines(out.String()) {
				used += max(1, (uniseg.StringWidth(line)+59)/60)
			}
			if err != nil || used > rows || whole != (rows == 1000) || !strings.HasPrefix(out.String(), f.ID) {
				t.Errorf("%d rows of %d, whole: %v, %v:\n%s", used, rows, whole, err, &out)
			}
		}
	}
}
