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
			f := findings[len(findings)-1] // after any finding for the paragraph that did not change
			if c.rationale != "" && len(findings) != 1 {
				t.Fatalf("findings are\n%s\nwant one", summary(findings))
			}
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

func drifts(t *testing.T, files tree, opts Options) bool {
	t.Helper()
	return slices.ContainsFunc(analyze(t, files, opts).Findings(), func(f Finding) bool { return f.Drift })
}

func TestMoreChangesAreStillDrift(t *testing.T) {
	text := canary + "Retry 3 times, 5 seconds apart, on ports 80, 81 and 443, and keep 12 builds for 90 days.\n\n" + steps
	edited := text
	for _, edit := range [][2]string{
		{"30", "45"}, {"3 times", "4 times"}, {"5 sec", "6 sec"}, {"80,", "70,"}, {"81", "71"}, {"443", "444"}, {"12", "20"}, {"90", "60"},
		{"must", "may"}, {"make promote", "make ship"}, {"- Check that the down migration restores every row.\n", ""}, {"- Keep", "- Tell support about the lock.\n- Keep"},
	} {
		if edited = strings.Replace(edited, edit[0], edit[1], 1); !drifts(t, under("Ship", text, edited), Options{}) {
			t.Errorf("no drift once %q has become %q too", edit[0], edit[1])
		}
	}
}

func TestAnyWordCountsBehindAFloor(t *testing.T) {
	guarded := "NEVER skip the canary.\n" + canary
	for name, c := range map[string]struct {
		files tree
		drift bool
	}{
		"safety":      {under("Ship", guarded, strings.Replace(guarded, "first", "last", 1)), true},
		"template":    {under("Overview", canary, strings.Replace(canary, "first", "last", 1)), true},
		"no floor":    {under("Ship", canary, strings.Replace(canary, "first", "last", 1)), false},
		"formatting":  {under("Ship", guarded, strings.Replace(guarded, "first", "*first*", 1)), false},
		"own subject": {tree{"orders.md": guarded, "refunds.md": strings.Replace(guarded, "orders", "refunds", 1)}, false},
	} {
		if drifts(t, c.files, Options{}) != c.drift {
			t.Errorf("%s: want drift = %t", name, c.drift)
		}
	}
}

func TestPathsAreResolved(t *testing.T) {
	exists := func(path string) bool { return path == "kit/ops/log.md" || path == "kit/ops/other.md" }
	for name, c := range map[string]struct{ a, b, rationale string }{
		"relative links":     {"[the log](ops/log.md)", "[the log](../kit/ops/log.md)", ""},
		"from the root":      {"`ops/log.md`", "`kit/ops/log.md`", ""},
		"behind a variable":  {"`${PLUGIN_ROOT}/ops/log.md`", "`./kit/ops/log.md`", ""},
		"another file":       {"`ops/log.md`", "`kit/ops/other.md`", "became"},
		"another heading":    {"[the log](ops/log.md#open)", "[the log](../kit/ops/log.md#closed)", "became"},
		"a dead second path": {"`ops/log.md`", "`old/log.md`", `"old/log.md" in team/b.md does not exist`},
		"a dead first path":  {"`old/log.md`", "`kit/ops/log.md`", `"old/log.md" in kit/a.md does not exist`},
	} {
		with := func(path string) string { return strings.Replace(canary, "docs/incidents.md", path, 1) }
		f := analyze(t, tree{"kit/a.md": with(c.a), "team/b.md": with(c.b)}, Options{Exists: exists}).Findings()[0]
		if f.Drift != (c.rationale != "") || !strings.Contains(f.Rationale, c.rationale) {
			t.Errorf("%s: drift = %t, %q", name, f.Drift, f.Rationale)
		}
	}
}

// A case that starts to give the ideal result should move to the tests above.
func TestKnownFailures(t *testing.T) {
	for name, c := range map[string]struct {
		files        tree
		today, ideal bool
	}{
		"a plain word that reverses the meaning": {under("Ship", canary, strings.Replace(canary, "doubles", "halves", 1)), false, true},
		"a closing sentence that one copy lost":  {under("Ship", canary+"Then close the ticket for the release.\n", canary), false, true},
		"a step missing from a parallel file": {tree{
			"ship-web.md": canary + "\n" + steps, "ship-api.md": canary + "\n" + strings.Replace(steps, "- Check that the down migration restores every row.\n", "", 1),
		}, false, true},
		"a number that follows from the subject": {tree{
			"staging.md": "In staging:\n" + canary, "production.md": "In production:\n" + strings.Replace(canary, "30", "90", 1),
		}, true, false},
		"a command for a language that the file does not name": {under("Ship", canary, strings.Replace(canary, "make promote", "rake promote", 1)), true, false},
	} {
		if got := drifts(t, c.files, Options{}); got != c.today {
			t.Errorf("%s: drift = %t; it was %t, and ideally is %t", name, got, c.today, c.ideal)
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
