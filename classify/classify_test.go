package classify

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"dedupe/segment"
)

const (
	canary = "Deploy to the canary region first and watch the error rate on the orders dashboard.\n" +
		"Wait 30 minutes, then run `make promote` for the remaining regions.\n" +
		"You must page whoever is on call if the rate doubles, and note it in docs/incidents.md too.\n"
	steps = "- Take a snapshot of the database and note its id in the ticket.\n" +
		"- Try the migration on a copy of the data from last night.\n" +
		"- Check that the down migration restores every row.\n" +
		"- Keep the old column until the release after next.\n"
	chinese = "发布之前先在金丝雀区域部署，并观察订单仪表盘上的错误率。等待30分钟之后再推广到其余区域。如果错误率翻倍，立即回滚并通知值班人员处理。\n"
)

// filler returns a paragraph of made-up words that resembles no other.
func filler(seed, words int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	list := make([]string, words)
	for i := range list {
		for range 6 {
			list[i] += string(rune('a' + random.IntN(26)))
		}
	}
	return strings.Join(list, " ") + ".\n"
}

type tree map[string]string

// under puts each body in a file of its own, below a heading that is not the file's opening.
func under(heading string, bodies ...string) tree {
	files := tree{}
	for i, body := range bodies {
		files[fmt.Sprintf("f%d.md", i)] = fmt.Sprintf("%s\n## %s\n\n%s", filler(i, 5), heading, body)
	}
	return files
}

func (files tree) parse(t testing.TB) []*segment.Document {
	t.Helper()
	var docs []*segment.Document
	for path, text := range files {
		doc, err := segment.Parse(path, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		docs = append(docs, doc)
	}
	return docs
}

func analyze(t testing.TB, files tree, opts Options) *Analysis {
	t.Helper()
	opts.RootFiles = RootFileNames{
		Importers: []string{".claude/CLAUDE.md", "CLAUDE.md", "GEMINI.md"},
		Originals: []string{"AGENTS.md", ".github/copilot-instructions.md", ".cursorrules", "CLAUDE.md"},
	}
	a, err := New(files.parse(t), opts)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// summary shows each finding as "verdict/source[!] path:lines ...", with ! for drift and a ' for each step in variant.
func summary(findings []Finding) string {
	var lines []string
	for _, f := range findings {
		line := fmt.Sprintf("%s/%s", f.Verdict, f.Source)
		if f.Drift {
			line += "!"
		}
		for _, s := range f.Sites {
			line += fmt.Sprintf(" %s:%d-%d%s", strings.TrimSuffix(s.Path, ".md"), s.StartLine, s.EndLine, strings.Repeat("'", s.Variant))
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestFindings(t *testing.T) {
	slower := strings.Replace(canary, "30", "45", 1)
	guarded := canary + "\nNEVER promote on a Friday.\n"
	twoBlocks := "## Canary\n\n" + canary + "\n## Schema\n\n" + steps
	for _, c := range []struct {
		name  string
		files tree
		want  string
	}{
		{"identical blocks", under("Canary", canary, canary, canary), "EXTRACT/rules f0:5-7 f1:5-7 f2:5-7"},
		{"wrapping and markers", under("Schema", steps, strings.NewReplacer("- ", "* ", "note ", "note\n  ").Replace(steps)), "EXTRACT/rules f0:5-8 f1:5-9"},
		{"too short", under("Canary", filler(9, 19), filler(9, 19)), ""},
		{"just long enough", under("Canary", filler(9, 20), filler(9, 20)), "EXTRACT/rules f0:5-5 f1:5-5"},
		{"unrelated under one heading", under("Canary", canary, steps), ""},
		{"edges are trimmed", under("Canary", filler(7, 30)+"\n"+canary, canary+"\n"+filler(8, 6)), "EXTRACT/rules f0:7-9 f1:5-7"},
		{"a copy behind a loosely alike lead-in", under("Canary", filler(7, 8)+filler(8, 8)+"\n"+canary, filler(7, 8)+filler(9, 8)+"\n"+canary),
			"EXTRACT/rules f0:8-10 f1:8-10\nKEEP-contextual/unjudged f0:5-10 f1:5-10'"},
		{"a paragraph beside a similar one", under("Canary", "Alpha ships on Mondays from the main branch.\n\n"+chinese, "Beta ships on Fridays from the stable branch.\n\n"+chinese),
			"EXTRACT/rules f0:7-7 f1:7-7\nKEEP-contextual/unjudged f0:5-7 f1:5-7'"},
		{"a few words more are no second finding", under("Canary", canary+"\nThen wait.\n", canary+"\nThen wait.\n", canary), "EXTRACT/rules f0:5-7 f1:5-7 f2:5-7"},
		{"words run on to the paragraph", under("Canary", canary, canary, canary+"Tell the team.\n", canary+"Tell the team.\n", canary+"Never mind.\n"),
			"KEEP-contextual/rules f0:5-7 f1:5-7 f4:5-8' f2:5-8'' f3:5-8''"},
		{"but most copies can still go", under("Canary", canary, canary, canary+"Tell the team.\n"), "EXTRACT/rules f0:5-7 f1:5-7\nKEEP-contextual/rules f0:5-7 f1:5-7 f2:5-8'"},
		{"a missing last item stays inside", under("Schema", steps+"- Tell support about the lock.\n", steps), "RECONCILE-drifted/rules! f0:5-9 f1:5-8'"},
		{"a missing inner paragraph stays inside", under("Canary", canary+"\n"+filler(7, 25)+"\n"+steps, canary+"\n"+steps), "RECONCILE-drifted/rules! f0:5-14 f1:5-12'"},
		{"items inside a much longer list", under("Schema", steps, "- "+filler(7, 40)+steps+"- "+filler(8, 40)), "EXTRACT/rules f0:5-8 f1:6-9"},
		{"a copy inside a longer paragraph", under("Canary", canary, filler(7, 60)+canary+filler(8, 60)), "KEEP-contextual/unjudged f0:5-7 f1:5-9'"},
		{"repeat in one block", under("Canary", canary+"\n"+filler(7, 9)+"\n"+canary), "EXTRACT/rules f0:5-7 f0:11-13"},
		{"tag sections", tree{"a.md": "x\n\n<ship>\n" + canary + "</ship>\n", "b.md": "y\n\n# Ship\n" + canary}, "EXTRACT/rules a:4-6 b:4-6"},
		{"a run of blocks", tree{"a.md": "x\n\n" + twoBlocks, "b.md": "y\n\n" + twoBlocks + "\n## End\n\nz\n"}, "EXTRACT/rules a:3-14 b:3-14"},
		{"whole files", tree{"a.md": "---\nname: a\n---\n" + twoBlocks, "b.md": twoBlocks}, "EXTRACT/rules a:4-15 b:1-12"},
		{"openings", tree{"a.md": "# A\n" + canary + "# B\nx\n", "b.md": "# C\n" + canary + "# D\ny\n"}, "KEEP-placement/rules a:2-4 b:2-4"},
		{"the most copied is the anchor", under("Canary", slower, canary, canary), "RECONCILE-drifted/rules! f1:5-7 f2:5-7 f0:5-7'\nEXTRACT/rules f1:5-7 f2:5-7"},
		{"no spaces", under("发布", chinese, strings.Replace(chinese, "30", "45", 1)), "RECONCILE-drifted/rules! f0:5-5 f1:5-5'"},
		{"safety floor", under("Canary", guarded, guarded), "KEEP-contextual/mechanical_floor f0:5-9 f1:5-9"},
		{"a protected site leaves the question", under("Canary", canary, canary, guarded), "EXTRACT/rules f0:5-7 f1:5-7\nKEEP-contextual/mechanical_floor f0:5-7 f2:5-7"},
		{"a tag protects the headings inside", tree{"a.md": "x\n<CRITICAL>\n## A\n" + canary + "</CRITICAL>\n", "b.md": "y\n## A\n" + canary}, "KEEP-contextual/mechanical_floor a:4-6 b:3-5"},
		{"protected blocks join no run", tree{"a.md": "x\n\n" + twoBlocks + "- NEVER guess.\n", "b.md": "y\n\n" + twoBlocks + "- NEVER guess.\n"},
			"EXTRACT/rules a:5-7 b:5-7\nKEEP-contextual/mechanical_floor a:11-15 b:11-15"},
		{"nor do template slots", tree{"a.md": "x\n\n" + strings.Replace(twoBlocks, "Schema", "Inputs", 1), "b.md": "y\n\n" + strings.Replace(twoBlocks, "Schema", "Inputs", 1)},
			"EXTRACT/rules a:5-7 b:5-7\nKEEP-placement/structural_template a:11-14 b:11-14"},
		{"drift behind the template floor", under("Step 2: Canary", canary, slower), "KEEP-placement/structural_template! f0:5-7 f1:5-7'"},
		{"the template floor needs one bucket", tree{"a.md": "x\n# Overview\n" + canary, "b.md": "y\n# Inputs\n" + canary}, "EXTRACT/rules a:3-5 b:3-5"},
		{"ignored block", tree{"a.md": "x\n\n<!-- dedupe:ignore -->\n# A\n" + canary, "b.md": "y\n# A\n" + canary}, ""},
		{"siblings are one finding", tree{"AGENTS.md": "# A\n" + guarded + "# B\nx\n# C\n" + steps, "CLAUDE.md": "# A\n" + guarded + "# D\ny\n# C\n" + steps},
			"KEEP-contextual/mechanical_floor AGENTS:1-6 CLAUDE:1-6 AGENTS:9-13' CLAUDE:9-13'"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := summary(analyze(t, c.files, Options{}).Findings()); got != c.want {
				t.Errorf("findings are\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestBoilerplateIsNoFinding(t *testing.T) {
	for name, text := range map[string]string{
		"badges":      strings.Repeat("[![the build status of main](https://example.com/a.svg)](https://example.com/a)\n", 6),
		"link list":   strings.Repeat("- [A guide to the whole thing](https://example.com/guide) - read it first\n", 6),
		"bare links":  strings.Repeat("- Reference: https://example.com/a\n", 12),
		"pointers":    strings.Repeat("Read [Cutting a release](../shared/release.md) first and follow it.\n\n", 4),
		"licence":     "Copyright 2026 The Authors. Licensed under the Apache License, Version 2.0; you may not use this file except in compliance with the License as it stands.\n",
		"table rules": "| a | b |\n" + strings.Repeat("| --- ", 30) + "|\n",
	} {
		if got := summary(analyze(t, under("About", text, text), Options{}).Findings()); got != "" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestOptions(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		opts  Options
		want  string
	}{
		"min words":        {under("A", filler(9, 10), filler(9, 10)), Options{MinWords: 10}, "EXTRACT/rules"},
		"added marker":     {under("A", canary, canary), Options{SafetyMarkers: []string{"on call"}}, "KEEP-contextual/mechanical_floor"},
		"added template":   {under("Ship it", canary, canary), Options{AddTemplateHeadings: []string{"## Ship It!"}}, "KEEP-placement/structural_template"},
		"removed template": {under("Overview", canary, canary), Options{RemoveTemplateHeadings: []string{"overview"}}, "EXTRACT/rules"},
		"exhaustive":       {under("Notes", canary, steps), Options{Exhaustive: true}, "KEEP-contextual/unjudged"},
	} {
		if got := summary(analyze(t, c.files, c.opts).Findings()); !strings.HasPrefix(got, c.want+" ") || strings.Contains(got, "\n") {
			t.Errorf("%s: findings are %q, want one %s", name, got, c.want)
		}
	}
}

func TestExhaustiveHasALimit(t *testing.T) {
	bodies := make([]string, 1002)
	for i := range bodies {
		bodies[i] = filler(i+5000, 20)
	}
	if _, err := New(under("Notes", bodies...).parse(t), Options{Exhaustive: true}); err == nil {
		t.Error("501,501 pairs were accepted")
	}
}

func TestNoChains(t *testing.T) {
	// Each text shares three quarters with the next, and so nothing with the one four further on.
	var pieces, bodies []string
	for i := range 12 {
		pieces = append(pieces, strings.TrimSpace(filler(100+i, 10)))
	}
	for i := range 9 {
		bodies = append(bodies, strings.Join(pieces[i:i+4], " ")+"\n")
	}
	findings := analyze(t, under("A", bodies...), Options{}).Findings()
	for _, f := range findings {
		for _, s := range f.Sites {
			if distance := int(s.Path[1]) - int(f.Sites[0].Path[1]); max(distance, -distance) > 2 {
				t.Errorf("%s is in the family of %s", s.Path, f.Sites[0].Path)
			}
		}
	}
	if len(findings) < 2 {
		t.Errorf("%d findings, want several families", len(findings))
	}
}

func TestQuestionsGrowLinearly(t *testing.T) {
	const n = 300
	for name, want := range map[string]int{"copies": 1, "near copies": n - 1, "passages": 1} {
		if got := analyze(t, shapes[name](n), Options{}).Pairs(); got != want {
			t.Errorf("%d %s cost %d questions, want %d", n, name, got, want)
		}
	}
}

func TestRanking(t *testing.T) {
	files := tree{}
	add := func(name, a, b string) {
		files[name+"/a.md"], files[name+"/b.md"] = "x\n# "+name+"\n"+a, "y\n# "+name+"\n"+b
	}
	for i, name := range []string{"fixture", "docs", "loaded"} {
		add(name, filler(10+i, 30)+"Wait 30 minutes.\n", filler(10+i, 30)+"Wait 45 minutes.\n")
	}
	add("series", filler(20, 30)+"Use red, green, blue.\n", filler(20, 30)+"Use red, blue.\n")
	add("copy", filler(21, 300), filler(21, 300))
	importance := map[string]int{"fixture": 0, "docs": 1, "loaded": 3, "series": 3, "copy": 3}
	var order []string
	folder := func(path string) string { return strings.Split(path, "/")[0] }
	for _, f := range analyze(t, files, Options{Importance: func(path string) int { return importance[folder(path)] }}).Findings() {
		order = append(order, folder(f.Sites[0].Path))
	}
	if want := []string{"loaded", "series", "docs", "copy", "fixture"}; !slices.Equal(order, want) {
		t.Errorf("order is %v, want %v", order, want)
	}
}

func TestIDsSurviveLineShifts(t *testing.T) {
	files := under("Canary", canary, canary, strings.Replace(canary, "30", "45", 1))
	shifted := maps.Clone(files)
	for path := range shifted {
		shifted[path] = strings.ReplaceAll("\n\n"+shifted[path], "\n", "\r\n")
	}
	ids := func(files tree) (list []string) {
		for _, f := range analyze(t, files, Options{}).Findings() {
			list = append(list, f.ID, f.Family)
		}
		return list
	}
	if before, after := ids(files), ids(shifted); !slices.Equal(before, after) || before[0] == before[2] || before[1] != before[3] {
		t.Errorf("ids and families were %v and became %v", before, after)
	}
}
