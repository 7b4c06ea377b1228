package plan

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/journal"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// sentence returns words that no other seed gives.
func sentence(seed int) string {
	rng := rand.New(rand.NewPCG(uint64(seed), 0))
	var text []byte
	for range 32 {
		for range 6 {
			text = append(text, byte('a'+rng.IntN(26)))
		}
		text = append(text, ' ')
	}
	return string(text[:len(text)-1]) + "."
}

// chunk returns the nth of the texts that generated files are made of.
func chunk(n int) string {
	a, b := sentence(2*n), sentence(2*n+1)
	return []string{
		a + "\n",
		"## Topic " + a[:6] + "\n\n" + a + "\n\n" + b + "\n",
		"## Topic " + a[:6] + "\n\n" + a + "\n",
		"### Detail " + a[:6] + "\n\n- " + a + "\n- " + b + "\n",
		"- " + a + "\n",
		"Do these:\n\n1. " + a + "\n2. " + b + "\n",
		"<part_" + a[:6] + ">\n" + a + "\n</part_" + a[:6] + ">\n",
		"## Code " + a[:6] + "\n\n```sh\n# " + a + "\n```\n",
		"## Link " + a[:6] + "\n\n" + a + " See [it](../x.md).\n",
		"## Guard " + a[:6] + "\n\nNEVER " + a + "\n",
		"---\n",
	}[n%11]
}

var layouts = [][]string{
	{"AGENTS.md", "CLAUDE.md", "a/AGENTS.md", "a/CLAUDE.md", "a/b/AGENTS.md", "c/AGENTS.md", "d/AGENTS.md"},
	{skillA, skillB, ".claude/skills/a/references/r.md", ".claude/commands/c.md", "docs/d.md", "skills/x/SKILL.md", "AGENTS.md"},
}

func drawTree(t *rapid.T) tree {
	files := tree{}
	for n, name := range rapid.SampledFrom(layouts).Draw(t, "layout") {
		text := "# File " + sentence(100 + n)[:6] + "\n"
		for _, c := range rapid.SliceOfNDistinct(rapid.IntRange(0, 13), 0, 6, rapid.ID).Draw(t, name) {
			text += "\n" + chunk(c)
		}
		switch rapid.IntRange(0, 5).Draw(t, "encoding") {
		case 1:
			text = "\ufeff" + crlf(text)
		case 2:
			text = strings.TrimSuffix(text, "\n")
		case 3:
			text = "---\nname: x\n---\n" + text
		}
		files[name] = text
	}
	return files
}

// seeded makes a property test repeatable, unless a seed is given.
func seeded(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		check(t, seed.Value.Set("1"))
	}
	rapid.Check(t, property)
}

func TestAnySetOfOffersAppliesAndLosesNothing(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		x := analyze(t, drawTree(t))
		offers, ids := x.plan(nil), []string(nil)
		for _, f := range x.findings {
			if a := offers.Offer(f.ID).Action; a != nil && a.Kind != Sync && rapid.IntRange(0, 3).Draw(t, "skip") < 3 {
				ids = append(ids, f.ID)
			}
		}
		chosen := x.fitting(ids...)
		approved := x.plan(chosen)
		changes, err := approved.Changes(chosen)
		check(t, err)
		after := x.after(changes)
		for _, change := range changes {
			if change.Path == corpus.ConfigName || change.Becomes == journal.Absent {
				continue
			}
			checkRanges(t, x, change)
			checkStillWellFormed(t, change, after[change.Path])
			checkReachable(t, x.files, after, change.Path)
		}
		for _, f := range x.findings {
			before, errBefore := offers.Changes(approve(f.ID))
			now, errNow := approved.Changes(approve(f.ID))
			if !reflect.DeepEqual(before, now) || (errBefore == nil) != (errNow == nil) {
				t.Fatalf("approving %v changed %s", slices.Collect(maps.Keys(chosen)), f.ID)
			}
		}
		checkPointersAreNoCopies(t, after)
	})
}

// checkRanges checks that, of the text outside a finding's sites, an edit takes
// only what framed them. An import also takes short texts.
func checkRanges(t *rapid.T, x *fixture, change journal.Change) {
	for _, e := range change.Edits {
		f := x.findings[slices.IndexFunc(x.findings, func(f classify.Finding) bool { return f.ID == e.Finding })]
		if change.Was == journal.Absent || f.Kind() != classify.Copies {
			continue
		}
		for _, part := range x.corpus.File(change.Path).Doc.Parts {
			touched := e.Start < int(part.End) && int(part.Start) < e.End
			inSite := slices.ContainsFunc(f.Sites, func(s classify.Site) bool {
				return s.Path == change.Path && s.Start <= int(part.Start) && int(part.End) <= s.End
			})
			if touched && !inSite && part.Kind != segment.Heading && part.Kind != segment.Markup {
				t.Fatalf("%s:%d is outside the finding", change.Path, part.StartLine)
			}
		}
	}
}

func checkStillWellFormed(t *rapid.T, change journal.Change, text string) {
	doc, err := segment.Parse(change.Path, []byte(text))
	check(t, err)
	old := string(change.Old)
	switch {
	case len(doc.Warnings) > 0 || strings.Count(text, "<part_") != strings.Count(text, "</part_"):
		t.Fatalf("%s is malformed: %q", change.Path, text)
	case slices.ContainsFunc(doc.Parts, func(p segment.Part) bool { return p.Kind == segment.Heading && p.EndLine > p.StartLine }):
		t.Fatalf("a line of %s became a heading: %q", change.Path, text)
	case change.Was == journal.Absent:
	case strings.HasPrefix(old, "\ufeff") && (!strings.HasPrefix(text, "\ufeff") || strings.Count(text, "\n") != strings.Count(text, "\r\n")),
		strings.HasPrefix(old, "---\nname") && !strings.HasPrefix(text, "---\nname: x\n---\n"):
		t.Fatalf("%s lost its mark, line ends or front matter: %q", change.Path, text)
	}
}

// checkReachable checks that each old line is still given to a reader of the
// file: in it, an ancestor or an import, or, unless it is protected or was
// always loaded, behind a link.
func checkReachable(t *rapid.T, before, after tree, name string) {
	loaded, base := after[name], path.Base(name)
	if base == "AGENTS.md" || base == "CLAUDE.md" {
		for dir := path.Dir(name); ; dir = path.Dir(dir) {
			ancestor := after[path.Join(dir, base)]
			if loaded += ancestor; strings.Contains(ancestor, "@AGENTS.md") {
				loaded += after[path.Join(dir, "AGENTS.md")]
			}
			if dir == "." {
				break
			}
		}
	}
	linked := loaded
	if links, _ := segment.RelativeLinks([]byte(after[name])); base != "AGENTS.md" && base != "CLAUDE.md" {
		for _, l := range links {
			linked += after[l.Target(name)]
		}
	}
	for _, fromRoot := range strings.Split(after[name], "`") {
		linked += after[fromRoot]
	}
	for line := range strings.Lines(before[name]) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), "](")
		within := linked
		if strings.HasPrefix(line, "NEVER") {
			within = loaded
		}
		if len(prose.Words(line)) > 3 && !strings.Contains(within, line) {
			t.Fatalf("%s lost %q; it is now %q", name, line, after[name])
		}
	}
}

func checkPointersAreNoCopies(t *rapid.T, after tree) {
	for _, f := range analyze(t, after).findings {
		for _, s := range f.Sites {
			text := after[s.Path][s.Start:s.End]
			other := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
				return len(prose.Words(line)) > 3 && !strings.Contains(line, "ead [")
			})
			if strings.Contains(text, "ead [") && !other {
				t.Fatalf("the pointers at %s:%d are reported: %q", s.Path, s.StartLine, text)
			}
		}
	}
}

// BenchmarkNew plans 5,000 findings of two sites, and one of 5,000 sites.
func BenchmarkNew(b *testing.B) {
	const size, perFile = 5000, 10
	files := tree{}
	for n := range size {
		for side := range 2 {
			name := fmt.Sprintf(".claude/skills/s%d-%d/SKILL.md", n/perFile, side)
			files[name] += fmt.Sprintf("## Topic\n\n%s\n\n## Own\n\n%s\n\n", sentence(n), sentence(size+2*n+side))
		}
		files[fmt.Sprintf(".claude/commands/c%d.md", n/perFile)] += "## Release\n\n" + release + "\n"
	}
	x := load(b, files)
	byText := map[string]int{}
	for _, f := range x.corpus.Files {
		for i, block := range f.Doc.Blocks {
			body := block.Parts[1]
			text := string(f.Doc.Source[body.Start:body.End])
			if block.BucketKey == "own" {
				continue
			}
			if _, seen := byText[text]; !seen {
				byText[text] = len(x.findings)
				x.findings = append(x.findings, classify.Finding{ID: f.Doc.ID(i), Verdict: classify.Extract})
			}
			sites := &x.findings[byText[text]].Sites
			*sites = append(*sites, classify.Site{Path: f.Path, Start: int(body.Start), End: int(body.End), HeadingChain: block.HeadingChain})
		}
	}
	for b.Loop() {
		p := x.plan(nil)
		for _, f := range x.findings {
			if p.Offer(f.ID).Action == nil {
				b.Fatalf("%+v", p.Offer(f.ID))
			}
		}
	}
}
