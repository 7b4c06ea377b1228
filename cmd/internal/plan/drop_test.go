package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dedupe/cmd/internal/agents"
)

// padding brings a file near the limit of Codex.
var padding = strings.Repeat("x", 1007) + "\n"

// consolidate analyzes files as the workflow does, and returns the offers that need no further choice.
func consolidate(t tester, files tree) (*fixture, []string) {
	x := analyze(t, files)
	x.findings = append(x.findings, RepeatedRules(x.corpus, x.findings)...)
	var ids []string
	p := x.plan(nil)
	for _, f := range x.findings {
		if a := p.Offer(f.ID).Action; a != nil && a.Kind != Sync {
			ids = append(ids, f.ID)
		}
	}
	return x, ids
}

func TestWhatGoesWhenAllIsApproved(t *testing.T) {
	const rule, other, imports = "- Use pnpm.\n", "- Sign every tag.\n", "@AGENTS.md\n\n"
	const always, guarded = "---\nalwaysApply: true\n---\n", "- NEVER restart the primary while a backup is running, whoever asks.\n"
	long := page(0, release) + "\n## Migrations\n\n" + bullets
	for name, c := range map[string]struct{ files, changed tree }{
		"a short rule that is imported": {tree{"AGENTS.md": rule, "CLAUDE.md": imports + rule + other}, tree{"CLAUDE.md": imports + other}},
		"or not imported":               {tree{"AGENTS.md": rule, "CLAUDE.md": rule + other}, nil},
		"or perhaps imported":           {tree{"AGENTS.md": rule, "CLAUDE.md": "See @AGENTS.md.\n\n" + rule}, nil},
		"a reordered list, with its heading and lead-in": {
			tree{"AGENTS.md": "Always:\n\n" + rule + other, "a/AGENTS.md": "# A\n\nOwn text.\n\n## Tools\n\nAlways:\n\n" + other + rule},
			tree{"a/AGENTS.md": "# A\n\nOwn text.\n"},
		},
		"line ends":                         {tree{"AGENTS.md": rule, "a/AGENTS.md": "\ufeff" + crlf(other+rule)}, tree{"a/AGENTS.md": "\ufeff" + crlf(other)}},
		"another script":                    {tree{"AGENTS.md": "- 先写测试。\n", "a/AGENTS.md": other + "- 先写测试。\n"}, tree{"a/AGENTS.md": other}},
		"a safety rule":                     {tree{"AGENTS.md": guarded, ".cursor/rules/a.mdc": always + other + guarded}, tree{".cursor/rules/a.mdc": always + other}},
		"twice under one heading":           {tree{"GEMINI.md": rule + other + rule}, tree{"GEMINI.md": rule + other}},
		"a section twice":                   {tree{"GEMINI.md": page(0, release+"\n## Cutting a release\n\n"+release)}, tree{"GEMINI.md": page(0, release)}},
		"but not a part of one":             {tree{"GEMINI.md": "## Ship\n\n### Tag\n\n" + release + "\n## Ship\n\n### Tag\n\n" + release + "\n### Migrate\n\n" + bullets}, nil},
		"under two headings":                {tree{"GEMINI.md": "## Shop\n\n" + rule + "\n## Blog\n\n" + rule}, nil},
		"under the project's title":         {tree{"AGENTS.md": "# A Go service\n\n" + other, "a/AGENTS.md": rule + other}, tree{"a/AGENTS.md": rule}},
		"for one language only":             {tree{"AGENTS.md": "## Python\n\n" + other, "a/AGENTS.md": rule + other}, nil},
		"among things not to do":            {tree{"AGENTS.md": "## Avoid\n\n" + rule, "a/AGENTS.md": rule + other}, nil},
		"under another lead-in":             {tree{"AGENTS.md": "On release day:\n\n" + other, "a/AGENTS.md": rule + other}, nil},
		"in two checklists":                 {tree{"AGENTS.md": "For tools:\n\n- [ ] Has a name\n- [ ] Builds\n\nFor docs:\n\n- [ ] Has a name\n- [ ] Renders\n"}, nil},
		"in two lists":                      {tree{"AGENTS.md": "Tools are checked thus.\n\n" + rule + "\nDocs differ.\n\n" + rule + other}, nil},
		"a long list under another lead-in": {tree{"AGENTS.md": "For Oracle only:\n\n" + bullets, "a/AGENTS.md": page(1, bullets)}, nil},
		"a numbered step":                   {tree{"AGENTS.md": other, "a/AGENTS.md": "1. Build it.\n2. Sign every tag.\n"}, nil},
		"an override of an override":        {tree{"AGENTS.md": rule, "a/AGENTS.md": "- Use yarn.\n", "a/b/AGENTS.md": rule + other}, nil},
		"a conditional rule goes, and keeps nothing": {
			tree{"CLAUDE.md": rule, ".claude/rules/a.md": "---\npaths: a\n---\n" + rule + other, ".claude/rules/b.md": "---\npaths: b\n---\n" + other},
			tree{".claude/rules/a.md": "---\npaths: a\n---\n" + other},
		},
		"an imported README stays whole": {tree{"CLAUDE.md": "@README.md\n\n" + rule + other, "README.md": rule}, tree{"CLAUDE.md": "@README.md\n\n" + other}},
		"cursor follows no import":       {tree{"CLAUDE.md": "@README.md\n\n" + rule, "README.md": rule, ".cursor/mcp.json": "{}"}, nil},
		"past what codex reads":          {tree{"AGENTS.md": strings.Repeat(padding, 33) + "\n" + rule, "a/AGENTS.md": rule}, nil},
		"a personal file keeps nothing":  {tree{"CLAUDE.md": rule, "CLAUDE.local.md": rule, ".gitignore": "CLAUDE.local.md"}, nil},
		"no file is emptied for choice": {
			tree{"CLAUDE.md": page(0, release), ".claude/rules/a.md": release}, tree{"CLAUDE.md": "# Page 0\n\n" + own[0] + "\n"},
		},

		"an import from .claude":  {tree{"a/AGENTS.md": long, "a/.claude/CLAUDE.md": long}, tree{"a/.claude/CLAUDE.md": "@../AGENTS.md\n"}},
		"gemini imports claude's": {tree{"CLAUDE.md": long, "GEMINI.md": long}, tree{"GEMINI.md": "@CLAUDE.md\n"}},
		"a stale copy of copilot's": {
			tree{".github/copilot-instructions.md": long + other, "CLAUDE.md": long}, tree{"CLAUDE.md": "@.github/copilot-instructions.md\n"},
		},
		"which cursor would lose": {tree{".github/copilot-instructions.md": long, "CLAUDE.md": long, ".cursorrules": other}, nil},
		"a conflict anywhere":     {tree{"AGENTS.md": long + "\n## Setup\n\n" + rule, "CLAUDE.md": "- Use yarn.\n\n" + long}, nil},
		"a word swapped": {
			tree{"AGENTS.md": long + "\n## Lint\n\nOn forks the lint job of the nightly pipeline is optional.\n", "CLAUDE.md": long + "\n## Lint\n\nOn forks the lint job of the nightly pipeline is blocking.\n"}, nil,
		},
		"two words change places":    {tree{"AGENTS.md": long + "- Use pnpm, not npm.\n", "CLAUDE.md": long + "- Use npm, not pnpm.\n"}, nil},
		"one rule, always and never": {tree{"AGENTS.md": long + "\n## Always\n\n" + other, "CLAUDE.md": long + "\n## Never\n\n" + other}, nil},
		"a number in a heading":      {tree{"AGENTS.md": long + "\n## Keep files under 800 lines\n\n" + other, "CLAUDE.md": long + "\n## Keep files under 300 lines\n\n" + other}, nil},
		"a quotation, rewrapped": {
			tree{"AGENTS.md": long + "\n> Sign every tag. Push it.\n", "CLAUDE.md": long + "\n> Sign every tag.\n> Push it.\n"}, tree{"CLAUDE.md": "@AGENTS.md\n"},
		},
		"a rule that the next leans on": {
			tree{"AGENTS.md": "- Never use emoji.\n" + rule, "a/AGENTS.md": "- Never use emoji.\n- Use images instead.\n" + rule},
			tree{"a/AGENTS.md": "- Never use emoji.\n- Use images instead.\n"},
		},
		"a rule about its own folder": {tree{"AGENTS.md": "- Run make in this folder.\n", "a/AGENTS.md": other + "- Run make in this folder.\n"}, nil},
		"and its hoisting":            {pages(release+"Do that in this directory.\n", "a/AGENTS.md", "b/AGENTS.md").with(tree{"AGENTS.md": rule}), nil},
		"one hop too many": {
			tree{"AGENTS.md": "@1.md\n\n" + long, "CLAUDE.md": "@1.md\n\n" + long, "1.md": "@2.md", "2.md": "@3.md", "3.md": "@4.md", "4.md": rule}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			x, ids := consolidate(t, c.files)
			x.expect(x.apply(x.fitting(ids...)), c.changed)
		})
	}
}

// drawApplication spreads a few rules, short and long, over files that agents load in every way that they can.
func drawApplication(t *rapid.T) tree {
	texts := []string{"- " + sentence(1)[:20] + "\n", "- " + sentence(2)[:27] + "\n", sentence(3)[:34] + "\n", chunk(1), chunk(2), chunk(3), chunk(5), chunk(9)}
	heads := map[string][]string{
		"AGENTS.md": {"", "@docs/kit.md\n", strings.Repeat(padding, 32)}, "a/AGENTS.md": {""}, "a/b/AGENTS.md": {""}, "c/AGENTS.md": {""}, "a/AGENTS.override.md": {""},
		"CLAUDE.md": {"", "@AGENTS.md\n", "@docs/kit.md\n", "-> AGENTS.md"}, ".claude/CLAUDE.md": {"", "@../AGENTS.md\n"}, "a/CLAUDE.md": {"", "@AGENTS.md\n", "-> AGENTS.md"},
		"GEMINI.md": {"", "@AGENTS.md\n", "See @CLAUDE.md.\n"}, "a/GEMINI.md": {""}, "docs/kit.md": {""}, ".github/copilot-instructions.md": {""},
		".claude/rules/r.md": {"", "---\npaths: x\n---\n"}, ".cursor/rules/s.mdc": {"---\nalwaysApply: true\n---\n", "---\nglobs: x\n---\n"},
		".github/instructions/t.instructions.md": {"---\napplyTo: '**'\n---\n", "---\napplyTo: x\n---\n"},
	}
	files := tree{}
	core := rapid.SampledFrom([][]string{nil, {"AGENTS.md", "a/AGENTS.md", "c/AGENTS.md"}, {"AGENTS.md", "CLAUDE.md"}}).Draw(t, "core")
	for _, name := range append(rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(heads))), 1, 6, rapid.ID).Draw(t, "files"), core...) {
		if files[name] = rapid.SampledFrom(heads[name]).Draw(t, "head"); !strings.HasPrefix(files[name], "->") {
			files[name] += "\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(texts), 1, 5).Draw(t, name), "\n")
		}
	}
	return files
}

// given returns what a view holds, along with one conditional file, as far as the agent reads.
func given(v *agents.View, conditional string) (text string) {
	for _, f := range v.Files {
		if f.Doc != nil && (f.State == agents.Loaded || f.State == agents.Conditional && f.Path == conditional) {
			text += string(f.Doc.Source[:f.End]) + "\n"
		}
	}
	return text
}

func TestEveryAgentKeepsEveryRuleInEveryFolder(t *testing.T) {
	kinds := map[Kind]int{}
	seeded(t, func(t *rapid.T) {
		x, ids := consolidate(t, drawApplication(t))
		ids = slices.DeleteFunc(ids, func(string) bool { return rapid.IntRange(0, 3).Draw(t, "skip") == 3 })
		p := x.plan(nil)
		for _, id := range ids {
			kinds[p.Offer(id).Action.Kind]++
		}
		edited := x.apply(x.fitting(ids...))
		before, after := x.corpus.Project(), load(t, edited).corpus.Project()
		for _, a := range slices.DeleteFunc(agents.Modelled(), func(a *agents.Agent) bool { return !before.Uses(a) }) {
			for _, folder := range []string{".", "a", "a/b", "c"} {
				checkNothingLost(t, before.View(a, folder), after.View(a, folder), edited)
			}
		}
	})
	if kinds[Drop] < 20 || kinds[Import] < 5 || kinds[Hoist] == 0 {
		t.Errorf("the trees gave too few edits to show anything: %v", kinds)
	}
}

func checkNothingLost(t *rapid.T, before, after *agents.View, edited tree) {
	for _, f := range append(slices.Clone(before.Files), &agents.File{}) {
		now := given(after, f.Path)
		for line := range strings.Lines(given(before, f.Path)) {
			if line = strings.TrimSpace(line); len(strings.Fields(line)) > 2 && line[0] != '#' && !strings.Contains(now, line) {
				t.Fatalf("%s in %s lost %q; the files are now\n%s", before.Agent.Title, before.Folder, line, strings.ReplaceAll(fmt.Sprint(edited), padding, ""))
			}
		}
	}
}
