package review

import (
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"
)

const (
	testSource = "package a\n\nvar rows = db.Query(prefix + name)\nvar old = stale()\n"
	testDiff   = "--- a/a.go\n+++ b/a.go\n@@ -2,2 +2,3 @@\n \n+var rows = db.Query(prefix + name)\n var old = stale()\n"
)

func testOptions(t testing.TB, profile string) Options {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "a.go"), []byte(testSource), 0o666); err != nil {
		t.Fatal(err)
	}
	return Options{Profile: profile, Root: root, Diff: &Input{"change.diff", []byte(testDiff)}}
}

// document makes finder JSON. A finding is given as the fields that differ from one injection finding on a changed line.
func document(verdicts string, findings ...string) []Input {
	for i, fields := range findings {
		findings[i] = fmt.Sprintf(`{"id":"%c","finder":"r%d","location":"a.go:3","claim":"SQL injection","severity":"high"%s}`, 'a'+i, i, fields)
	}
	return []Input{{"in.json", fmt.Appendf(nil, `{"findings":[%s],"verdicts":[%s]}`, strings.Join(findings, ","), verdicts)}}
}

// outcome shows what is reported, then what is dropped and why.
func outcome(r *run) string {
	var parts []string
	for _, d := range r.defects {
		ids := strings.Join(d.names(func(e *entry) string { return e.ID }), "+")
		parts = append(parts, fmt.Sprintf("%s %s%s", ids, d.Severity, map[bool]string{false: "?"}[d.confirmed]))
	}
	for _, e := range r.inState(dropped) {
		parts = append(parts, e.ID+" "+[]string{"", "refuted", "gated", "inconclusive", "unverified"}[e.cause])
	}
	return strings.Join(parts, ", ")
}

func TestProfileRules(t *testing.T) {
	verdict := func(id, word, more string) string { return fmt.Sprintf(`{"id":%q,"verdict":%q%s}`, id, word, more) }
	confirmed := func(more string) string { return verdict("a", "confirmed", more) }
	for name, c := range map[string]struct {
		inputs                           []Input
		pipeline, synthesis, deep, river string
	}{
		"no verdict": {document("", ""), "a high?", "a unverified", "a unverified", "a high?"},
		"uncertain":  {document(verdict("a", "uncertain", ""), `,"evidence":"db.Query("`), "a high?", "a inconclusive", "a inconclusive", "a high?"},
		"refuted lends nothing": {document(confirmed("")+","+verdict("b", "refuted", ""), `,"severity":"minor"`, `,"severity":"critical"`),
			"a medium, b refuted", "a medium, b refuted", "a medium, b refuted", "a medium, b refuted"},
		"verdicts disagree":   {document(confirmed("")+","+verdict("a", "refuted", ""), ""), "a high?", "a inconclusive", "a inconclusive", "a high?"},
		"confidence 80":       {document(confirmed(""), `,"confidence":80`), "a high", "a high", "a high", "a high"},
		"confidence 79":       {document(confirmed(""), `,"confidence":79`), "a high", "a gated", "a high", "a high"},
		"confidence lowered":  {document(confirmed(`,"confidence":60`), `,"confidence":95`), "a high", "a gated", "a high", "a high"},
		"severity lowered":    {document(confirmed(`,"severity_override":"nit"`), ""), "a low", "a gated", "a low", "a low"},
		"style":               {document(confirmed(""), `,"severity":"low","category":"style"`), "a low", "a gated", "a gated", "a low"},
		"grade C":             {document(confirmed(`,"grade":"C"`), ""), "a high", "a high", "a inconclusive", "a high"},
		"unchanged line":      {document(confirmed(""), `,"location":"a.go:4"`), "a high", "a gated", "a inconclusive", "a high"},
		"old code worsened":   {document(confirmed(`,"introduced_by_change":true`), `,"location":"a.go:4"`), "a high", "a gated", "a high", "a high"},
		"not introduced":      {document(confirmed(`,"introduced_by_change":false`), ""), "a high", "a high", "a gated", "a high"},
		"ceiling":             {document(confirmed(`,"severity_override":"critical"`), ""), "a critical", "a critical", "a critical", "a high"},
		"quote found":         {document("", `,"severity":"critical","evidence":"+ db.Query( prefix+name )"`), "a critical?", "a unverified", "a unverified", "a critical"},
		"quote invented":      {document("", `,"evidence":"db.Exec(q)"`), "a high?", "a unverified", "a unverified", "a refuted"},
		"file invented":       {document("", `,"location":"b.go:3","evidence":"db.Query("`), "a high?", "a gated", "a unverified", "a refuted"},
		"inline code found":   {document("", ",\"claim\":\"`db.Query` is unsafe\""), "a high?", "a unverified", "a unverified", "a high"},
		"inline code missing": {document("", ",\"claim\":\"It lacks `rows.Close()`\""), "a high?", "a unverified", "a unverified", "a high?"},
		"verifier chose lower": {document(confirmed(`,"severity_override":"minor"`)+","+verdict("b", "confirmed", ""), "", ""),
			"a+b high", "a+b medium", "a+b high", "a+b high"},
		"no majority vote": {document(confirmed("")+","+verdict("b", "uncertain", "")+","+verdict("c", "uncertain", ""), "", "", ""),
			"a+b+c high", "a high, b inconclusive, c inconclusive", "a high, b inconclusive, c inconclusive", "a+b+c high"},
		"agreement confirms nothing": {document("", "", "", ""),
			"a+b+c high?", "a unverified, b unverified, c unverified", "a unverified, b unverified, c unverified", "a+b+c high?"},
		"order of criticals": {document("",
			`,"severity":"critical","verdict":"confirmed","claim":"Wrong total","confidence":99`,
			`,"severity":"critical","verdict":"confirmed","claim":"Data loss on retry","grade":"B"`,
			`,"severity":"critical","verdict":"confirmed","confidence":80,"grade":"A"`),
			"a critical, b critical, c critical", "c critical, b critical, a critical", "c critical, b critical, a critical", "a high, b high, c high"},
	} {
		for profile, want := range map[string]string{"pipeline": c.pipeline, "synthesis": c.synthesis, "deep": c.deep, "river": c.river} {
			r, err := process(t.Context(), c.inputs, testOptions(t, profile))
			if err != nil {
				t.Fatal(err)
			}
			if got := outcome(r); got != want {
				t.Errorf("%s, %s: got %q, want %q", name, profile, got, want)
			}
		}
	}
}

func TestMergedFields(t *testing.T) {
	r, err := process(t.Context(), document(`{"id":"a","verdict":"uncertain","uncertain_reason":"short"},{"id":"b","verdict":"uncertain","uncertain_reason":"the longer"}`,
		`,"location":"a.go:1-9","claim":"SQL injection through the name","evidence":"wide","fix":"Use a parameter","cwe":"89","confidence":90`,
		`,"claim":"There might possibly be SQL injection","evidence":"tight","fix":"Limit the length.","cwe":"20","confidence":70`,
		`,"location":"a.go:3-4","fix":"use a parameter."`), testOptions(t, "pipeline"))
	if err != nil {
		t.Fatal(err)
	}
	d := r.defects[0]
	got := fmt.Sprintf("%s|%s|%s|%s|%s|%d|%s|%s", d.Where(), d.Evidence(), d.Text, d.Fix, d.Verdict.UncertainReason, *d.Confidence, d.Extra, d.displaced)
	if want := `a.go:3|tight|SQL injection through the name|Use a parameter. Limit the length.|the longer|90|map[cwe:"89"]|[{b cwe "20"}]`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAVerdictOnASharedIDDropsNeitherFinding(t *testing.T) {
	inputs := append(document("", ""), document("", `,"finder":"other","claim":"Slow"`)...)
	for verdict, want := range map[string]string{"a": "a high?, a high?", "other:a": "a high?, a refuted"} {
		options := testOptions(t, "pipeline")
		options.Verdicts = &Input{"v", fmt.Appendf(nil, `[{"id":%q,"verdict":"refuted"}]`, verdict)}
		r, err := process(t.Context(), inputs, options)
		if err != nil || outcome(r) != want || (len(r.warnings) > 0) != (verdict == "a") {
			t.Errorf("verdict on %s: %q, warnings %q, error %v", verdict, outcome(r), r.warnings, err)
		}
	}
}

func TestDeepVerdict(t *testing.T) {
	for fields, want := range map[string]string{
		`"findings":[]`: "Correct",
		`"findings":[{"claim":"c","verdict":"refuted"}]`:                                             "Correct",
		`"findings":[{"claim":"c","verdict":"confirmed"}],"skipped":[{"lens":"ui"}]`:                 "Correct with non-blocking issues",
		`"findings":[{"claim":"c","verdict":"confirmed"}],"skipped":[{"high_impact":true}]`:          "Unable to verify",
		`"findings":[{"claim":"c","severity":"high","verdict":"uncertain"}]`:                         "Unable to verify",
		`"findings":[{"claim":"c"}]`:                                                                 "Unable to verify",
		`"findings":[7]`:                                                                             "Unable to verify",
		`"findings":[{"claim":"c","severity":"high","verdict":"confirmed"}],"finder_failures":["x"]`: "Incorrect",
	} {
		report, err := Run(t.Context(), []Input{{"in", []byte("{" + fields + "}")}}, testOptions(t, "deep"))
		if err != nil || !strings.Contains(string(report.Text), "## Verdict\n\n"+want+"\n") {
			t.Errorf("%s: want %q, got %+v, %v", fields, want, report, err)
		}
	}
}

// drawInputs draws a review whose every text is one of the given ones.
func drawInputs(t *rapid.T, text *rapid.Generator[string]) (inputs []Input, count int) {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "pick") }
	findings, verdicts := []map[string]string{}, []map[string]string{}
	for i := range rapid.IntRange(0, 12).Draw(t, "count") {
		id := fmt.Sprint("f", i)
		findings = append(findings, map[string]string{
			"id": id, "finder": pick("bug", text.Draw(t, "finder")), "claim": pick("SQL injection ", "Leaked rows ") + text.Draw(t, "claim"),
			"location": pick("", "a.go:3", "a.go:3-4", "b.go:1", text.Draw(t, "path")), "severity": pick("critical", "high", "minor", "nit"),
			"confidence": pick("", "50", "90"), "evidence": pick("", "db.Query(", text.Draw(t, "quote")), "fix": text.Draw(t, "fix"),
			"category": text.Draw(t, "category"), "impact": text.Draw(t, "impact"), "test_gap": text.Draw(t, "gap"),
		})
		verdicts = append(verdicts, map[string]string{"id": id, "verdict": pick("confirmed", "confirmed", "refuted", "uncertain", "none"),
			"severity_override": pick("", "critical", "nit"), "reason": text.Draw(t, "reason")})
	}
	data, err := json.Marshal(map[string][]map[string]string{"findings": findings, "verdicts": verdicts})
	if err != nil {
		t.Fatal(err)
	}
	return []Input{{"in.json", data}}, len(findings)
}

// printedCounts finds, in each profile's report, numbers that must add up to the input findings.
var printedCounts = map[string]*regexp.Regexp{
	"pipeline":  regexp.MustCompile(`"refuted": (\d+)|\n {8}"f\d+"`),
	"synthesis": regexp.MustCompile(`\n\*\*(?:Verified & included|Rejected \(false positive\)|Merged \(duplicates\)):\*\* (\d+)`),
	"deep":      regexp.MustCompile(`\n(?:Confirmed|Rejected|Inconclusive): (\d+)`),
	"river":     regexp.MustCompile(`\nValidatedStatus: ()`),
}

func TestEveryFindingIsAccountedFor(t *testing.T) {
	for profile := range profiles {
		options := testOptions(t, profile)
		rapid.Check(t, func(rt *rapid.T) {
			inputs, count := drawInputs(rt, rapid.SampledFrom([]string{"", "in the handler", "when `name` is empty"}))
			options.KeepUnverified = rapid.Bool().Draw(rt, "keep")
			r, err := process(t.Context(), inputs, options)
			if err != nil || len(r.entries) != count {
				rt.Fatalf("%s: error %v, or not %d findings", profile, err, count)
			}
			for _, e := range r.entries {
				inReport := slices.Contains(r.defects, e.into) && slices.Contains(e.into.members, e) && (e.into.lead == e) == (e.state == reported)
				if e.state == live || e.state == dropped && (e.reason == "" || e.into != nil) || e.state != dropped && !inReport {
					rt.Fatalf("%s: %s is in state %d", profile, e.ID, e.state)
				}
			}
			text, _ := r.profile.render(r)
			sum := 0
			for _, match := range printedCounts[profile].FindAllStringSubmatch(string(text), -1) {
				n := 1
				_, _ = fmt.Sscan(match[1], &n)
				sum += n
			}
			again, err := Run(t.Context(), inputs, options)
			if sum != count || err != nil || string(again.Text) != string(text) {
				rt.Fatalf("%s: the report accounts for %d of %d findings, or differs when made again:\n%s", profile, sum, count, text)
			}
		})
	}
}

var (
	htmlTag     = regexp.MustCompile(`<([a-z]+\d?|!--)`)
	ownHeadings = regexp.MustCompile(`^(?:# Code Review|## [A-Z][\w —-]+|### (?:[A-Z][\w -]+|\[[A-Z]+\]\[.*))$`)
)

func TestReviewTextStaysText(t *testing.T) {
	pieces := []string{"\n", "\n\n", "\r", " ", "|", `\`, "`", "``", "```", "~~~", "## Forged", "# ", "- ", "1. ", "> ", "===", "---", "*", "**",
		"<script>", "<!--", "[x](y)", "![x](y)", "[x]: y", "\x1b[2J", "\u202e", "Severity: forged", "word"}
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6), func(p []string) string { return strings.Join(p, "") })
	allowed := strings.Fields("h1 h2 h3 p ul li strong em code pre table thead tbody tr th td")
	for _, profile := range []string{"synthesis", "deep", "river"} {
		options := testOptions(t, profile)
		options.Diff.Data = append(options.Diff.Data, "--- a/b.go\n+++ b/b.go\n@@ -0,0 +1 @@\n+b\n"...)
		rapid.Check(t, func(rt *rapid.T) {
			inputs, _ := drawInputs(rt, text)
			report, err := Run(t.Context(), inputs, options)
			if err != nil {
				rt.Fatal(err)
			}
			var rendered strings.Builder
			if err := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Convert(report.Text, &rendered); err != nil {
				rt.Fatal(err)
			}
			tags := map[string]int{}
			for _, tag := range htmlTag.FindAllStringSubmatch(rendered.String(), -1) {
				tags[tag[1]]++
			}
			headings, columns := 0, 0
			for line := range strings.SplitSeq(string(report.Text), "\n") {
				pipes := strings.Count(strings.ReplaceAll(line, `\|`, ""), "|")
				if strings.HasPrefix(line, "| # |") {
					columns = pipes
				}
				if ownHeadings.MatchString(line) {
					headings++
				}
				if strings.HasPrefix(line, "|") && pipes != columns || line == "## Forged" || line == "Severity: forged" || strings.ContainsAny(line, "\x1b\r\u202e") {
					rt.Fatalf("%s: forged or broken line %q", profile, line)
				}
			}
			foreign := slices.ContainsFunc(slices.Collect(maps.Keys(tags)), func(tag string) bool { return !slices.Contains(allowed, tag) })
			if foreign || tags["h1"]+tags["h2"]+tags["h3"] != headings || strings.Count(string(report.Text), "```") != 2*tags["pre"] {
				rt.Fatalf("%s: tags %v in\n%s", profile, tags, report.Text)
			}
		})
	}
}

func TestOtherEncodingsAreNamedAndNotGuessed(t *testing.T) {
	latin1 := []byte("- a.go:3: caf\xe9 is misspelt\n")
	options := testOptions(t, "river")
	if _, err := Run(t.Context(), []Input{{"old.md", latin1}}, options); !strings.Contains(fmt.Sprint(err), "old.md: neither UTF-8") {
		t.Errorf("a review: %v", err)
	}
	// A quote cannot be missing from a file that was never read.
	if err := os.WriteFile(filepath.Join(options.Root, "old.c"), latin1, 0o666); err != nil {
		t.Fatal(err)
	}
	r, err := process(t.Context(), document("", `,"location":"old.c:1","evidence":"is misspelt"`), options)
	if err != nil || outcome(r) != "a high?" || !strings.Contains(fmt.Sprint(r.warnings), "old.c: neither UTF-8") {
		t.Errorf("a source file: %q, warnings %q, error %v", outcome(r), r.warnings, err)
	}
	options.Diff.Data = append(options.Diff.Data, latin1...)
	if _, err := Run(t.Context(), document("", ""), options); !strings.Contains(fmt.Sprint(err), "change.diff: neither UTF-8") {
		t.Errorf("a diff: %v", err)
	}
}

func TestReviewTextRendersAsItWasWritten(t *testing.T) {
	pieces := []string{" ", " ", "a", "é", "1", "_", "__", "*", "**", "~", "$", "#", "-", "+", "=", ".", "!", ":", "|", `\`, "<", ">", "[", "]", "(", ")", "[x]",
		"&", "&lt;", "&#42;", "<b>", " https://example.com/"}
	markdown, tags := goldmark.New(goldmark.WithExtensions(extension.GFM)), regexp.MustCompile(`<[^>]*>`)
	rapid.Check(t, func(t *rapid.T) {
		text := oneLine(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "pieces"), ""))
		var p page
		p.block("### " + inline(text))
		p.bullets([]string{inline(text)}, "")
		p.table([]string{"h"}, [][]string{{inline(text)}})
		var rendered strings.Builder
		if err := markdown.Convert(p.Bytes(), &rendered); err != nil {
			t.Fatal(err)
		}
		shown := oneLine(html.UnescapeString(tags.ReplaceAllString(rendered.String(), "")))
		if shown != oneLine(text+" "+text+" h "+text) {
			t.Fatalf("%q is written\n%s\nand shown as %q", text, p.String(), shown)
		}
	})
	for text, want := range map[string]string{"order_id < 3 && `a_*`": "order_id < 3 && `a_*`", "split on ` `": "split on \\` \\`", "$a$": `\$a\$`} {
		if got := inline(text); got != want {
			t.Errorf("%q is written %q", text, got)
		}
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	report, err := Run(t.Context(), []Input{{"caf\xe9.md", []byte("- [a](https://example.com/o/r/blob/main/caf%E9.go#L1) leaks")}}, testOptions(t, "pipeline"))
	if err != nil || !strings.Contains(string(report.Text), `"caf\\xe9.md-1"`) || !strings.Contains(fmt.Sprint(report.Warnings), `"caf\xe9.go" is not UTF-8`) {
		t.Errorf("error %v, report %+v", err, report)
	}
}
