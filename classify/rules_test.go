package classify

import (
	"slices"
	"strings"
	"testing"
)

func TestRulesJudge(t *testing.T) {
	text := canary + "\n" + steps
	for _, c := range []struct{ name, from, to, rationale string }{
		{"number", "30", "45", "30 became 45 in f1.md."},
		{"unit", "minutes", "hours", "minutes became hours"},
		{"command", "`make promote`", "`make rollout`", `"promote" became "rollout"`},
		{"flag", "`make promote`", "`make promote --force`", `Only f1.md has "--force"`},
		{"path", "docs/incidents.md", "ops/log.md", `"docs/incidents.md" became "ops/log.md"`},
		{"negation", "Keep the", "Do not keep the", `Only f1.md has "Do not"`},
		{"obligation", "must", "may", `"must" became "may"`},
		{"missing step", "- Check that the down migration restores every row.\n", "", `Only f0.md has "Check that the down migration restores every row"`},
		{"synonym", "watch", "observe", ""},
		{"same strength", "You must page", "You need to page", ""},
		{"emphasis", "canary region", "**canary** region", ""},
		{"punctuation", "minutes, then", "minutes; then", ""},
		{"label", "- Try the", "- **Rehearsal:** Try the", ""},
		{"reordered steps", steps, steps[strings.Index(steps, "- Keep"):] + steps[:strings.Index(steps, "- Keep")], ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings := analyze(t, under("Ship", text, strings.Replace(text, c.from, c.to, 1)), Options{}).Findings()
			if len(findings) != 1 {
				t.Fatalf("findings are\n%s\nwant one", summary(findings))
			}
			f := findings[0]
			if c.rationale == "" && f.Source != SourceUnjudged || c.rationale != "" && (!f.Drift || !strings.Contains(f.Rationale, c.rationale)) {
				t.Errorf("%s/%s %q, want %q", f.Verdict, f.Source, f.Rationale, c.rationale)
			}
		})
	}
}

func TestOwnSubjectIsNotDrift(t *testing.T) {
	fill := func(language, command, minutes string) string {
		return "x\n# Ship\nFor each " + language + " service:\n" + strings.NewReplacer("make promote", command, "30", minutes).Replace(canary)
	}
	for name, c := range map[string]struct {
		other string
		drift bool
	}{
		"subject alone":           {fill("Python", "gradle ship", "30"), false},
		"subject and its command": {fill("Python", "tox release", "30"), false},
		"subject and a number":    {fill("Python", "gradle ship", "45"), true},
	} {
		findings := analyze(t, tree{"kotlin.md": fill("Kotlin", "gradle ship", "30"), "python.md": c.other}, Options{}).Findings()
		if len(findings) != 1 || findings[0].Drift != c.drift {
			t.Errorf("%s: %s, want drift = %t", name, summary(findings), c.drift)
		}
	}
}

func TestEmbeddedTables(t *testing.T) {
	markers, err := loadSafetyMarkers(Options{})
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]bool{
		"a\r\n> 1. __NEVER__ do it": true, "- [x] ALWAYS ask": true, "## STOP": true, "You MUST\nNOT go": true, "DO\u00a0NOT go": true,
		"⚠️ NEVER go": true, "`NEVER` is a keyword": false, "NEVERMORE": false, "we never do": false,
	} {
		if markers.foundIn([]byte(text)) != want {
			t.Errorf("%q: want protected = %t", text, want)
		}
	}
	if _, err := parseTemplateSlots(referenceSection("template-headings", "Table"), nil, nil); err != nil {
		t.Error(err)
	}
}

func TestMalformedTableIsAnError(t *testing.T) {
	const header = "| Kind | Value | Yes | No |\n|---|---|---|---|\n"
	for name, table := range map[string]string{
		"no table":                "",
		"no rows":                 strings.TrimSpace(header),
		"missing cell":            header + "| `KIND` | `x` | `x` |",
		"not code":                header + "| KIND | x | x | y |",
		"stray line":              header + "| `KIND` | `x` | `x` | `y` |\ntext",
		"unknown kind":            header + "| `other` | `x` | `x` | `y` |",
		"example does not match":  header + "| `KIND` | `x` | `y` | `z` |",
		"counter-example matches": header + "| `KIND` | `x` | `x` | `x` |",
	} {
		if _, err := parseSafetyMarkers(strings.ReplaceAll(table, "KIND", "phrase"), nil); err == nil {
			t.Errorf("%s: accepted as safety markers", name)
		}
		if _, err := parseTemplateSlots(strings.ReplaceAll(table, "KIND", "key"), nil, nil); err == nil {
			t.Errorf("%s: accepted as template headings", name)
		}
	}
}

func TestSurroundingsDecideWhatIsDrift(t *testing.T) {
	slower := strings.Replace(canary, "30", "45", 1)
	importance := func(path string) int { return map[bool]int{true: 0, false: 2}[path == "CHANGELOG.md"] }
	for name, c := range map[string]struct {
		files tree
		drift bool
	}{
		"two instructions":         {tree{"a.md": canary, "b.md": slower}, true},
		"a changelog":              {tree{"a.md": canary, "CHANGELOG.md": slower}, false},
		"dated plans":              {tree{"2026-01-05-a.md": canary, "2026-02-01-b.md": slower}, false},
		"a detail in one file":     {tree{"a.md": "# East\n" + canary + "# West\n" + slower}, true},
		"a command in one file":    {tree{"a.md": "# East\n" + canary + "# West\n" + strings.Replace(canary, "promote", "spread", 1)}, false},
		"a lead-in of its own":     {tree{"a.md": "When the release manager agrees:\n" + canary, "b.md": canary}, false},
		"a renumbered step":        {tree{"a.md": canary + "Then go to step 3.\n", "b.md": canary + "Then go to step 4.\n"}, false},
		"a number and a rewording": {tree{"a.md": canary, "b.md": strings.Replace(slower, "watch", "observe", 1)}, true},
	} {
		findings := analyze(t, c.files, Options{Importance: importance}).Findings()
		if len(findings) != 1 || findings[0].Drift != c.drift {
			t.Errorf("%s: %s, want drift = %t", name, summary(findings), c.drift)
		}
	}
}

func TestWhatAFileIsNamedFor(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"agents/deploy.agent.md", "skills/deploy/SKILL.md", true},
		{"api/CLAUDE.md", "AGENTS.md", true},
		{"kit.git.remote.md", "kit.git.validate.md", false},
		{"a/SKILL.md", "b/SKILL.md", false},
	} {
		if slices.Equal(nameTerms(c.a), nameTerms(c.b)) != c.same {
			t.Errorf("%s and %s: want the same name = %t", c.a, c.b, c.same)
		}
	}
}
