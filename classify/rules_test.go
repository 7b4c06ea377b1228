package classify

import (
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
			if c.rationale == "" && f.Source != sourceUnjudged || c.rationale != "" && (!f.Drift || !strings.Contains(f.Rationale, c.rationale)) {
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
