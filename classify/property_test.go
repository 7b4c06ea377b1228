package classify

import (
	"flag"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var pieces = []string{
	canary, canary, strings.Replace(canary, "30", "45", 1), steps, steps, steps[strings.Index(steps, "- Try"):], chinese,
	filler(1, 6), filler(2, 14), filler(3, 25), "- " + filler(4, 8), "```sh\n" + filler(5, 22) + "```\n", "```\n",
	"# A\n", "## B\n", "## Inputs\n", "<x>\n", "</x>\n", "<CRITICAL>\n", "</CRITICAL>\n", "NEVER guess.\n", "---\n", "[a](b.md)\n",
	"<!-- dedupe:ignore -->\n", "<!--DEDUPE-BLOCK-START-->\n", "<!--DEDUPE-BLOCK-END-->\n",
}

// drawTree makes files that are each a few edits away from one another.
func drawTree(t *rapid.T) tree {
	piece := rapid.SampledFrom(pieces)
	text, files := rapid.SliceOfN(piece, 1, 14).Draw(t, "pieces"), tree{}
	for _, path := range []string{"AGENTS.md", "a.md", "CLAUDE.md", "b/a.md", "c.md"} {
		for range rapid.IntRange(0, 2).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
			text = slices.Replace(slices.Clone(text), at, at+rapid.IntRange(0, 1).Draw(t, "replaced"), piece.Draw(t, "piece"))
		}
		files[path] = strings.Join(text, "\n")
	}
	return files
}

func TestFindingsKeepTheirPromises(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		files := drawTree(rt)
		a := analyze(t, files, Options{})
		findings, ids := a.Findings(), map[string]bool{}
		if again := analyze(t, files, Options{}).Findings(); !reflect.DeepEqual(findings, again) {
			rt.Fatalf("a second run gave\n%s\nafter\n%s", summary(again), summary(findings))
		}
		for _, f := range findings {
			if problem := brokenPromise(f, a.files); problem != "" || ids[f.ID] {
				rt.Fatalf("%s (id seen before: %t): %s", problem, ids[f.ID], summary([]Finding{f}))
			}
			ids[f.ID] = true
		}
	})
}

func brokenPromise(f Finding, fs files) string {
	texts := map[int]string{}
	for i, s := range f.Sites {
		var text []byte
		file, _ := fs.find(s.Path)
		for _, block := range fs[file].doc.Blocks {
			for _, part := range block.Parts {
				if int(part.Start) < s.Start || int(part.End) > s.End {
					continue
				}
				if text = fs[file].doc.Canonical(text, part); block.Ignored {
					return "a site holds an ignored block"
				}
			}
		}
		if first, seen := texts[s.Variant]; seen && first != string(text) {
			return "the sites of one variant differ"
		}
		texts[s.Variant] = string(text)
		if slices.ContainsFunc(f.Sites[:i], func(t Site) bool { return t.Path == s.Path && t.Start < s.End && s.Start < t.End }) {
			return "two sites overlap"
		}
		if f.Verdict == Extract && (s.Protected || strings.Contains(string(text), "NEVER") || s.Variant > 0 && f.Kind() == Copies) {
			return "protected or differing text is to be extracted"
		}
	}
	if len(f.Sites) < 2 {
		return "fewer than two sites"
	}
	return ""
}
