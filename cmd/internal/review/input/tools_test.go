package input

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// comment wraps a body as GitHub serves it: a comment on a.go:3 if inline, or else a review.
func comment(login, body string, inline bool) string {
	text, _ := json.Marshal(body)
	place := map[bool]string{true: `"path":"a.go","line":3,`}[inline]
	return fmt.Sprintf(`{"id":1,"user":{"login":%q},%s"body":%s}`, login, place, text)
}

func TestCodeQLKeepsItsRulesInExtensions(t *testing.T) {
	const log = `{"runs":[{"tool":{"driver":{"name":"CodeQL","rules":[{"id":"own","defaultConfiguration":{"level":"note"}}]},"extensions":[
		{"name":"codeql/go-all"},
		{"name":"codeql/go-queries","rules":[{"id":"go/path-injection","defaultConfiguration":{"level":"error"}}]}]},
		"results":[{%s,"message":{"text":"This path, from paths[i](0), depends on a [value in args\\[1\\]](1)."}}]}]}`
	for _, reference := range []string{
		`"ruleId":"go/path-injection","rule":{"id":"go/path-injection","index":0,"toolComponent":{"index":1}}`,
		`"rule":{"index":0,"toolComponent":{"name":"codeql/go-queries"}}`,
		`"ruleId":"go/path-injection","ruleIndex":0`,
		`"ruleId":"go/path-injection"`,
	} {
		checkFindings(t, read(t, fmt.Sprintf(log, reference)), "|high|This path, from paths[i](0), depends on a value in args[1].")
	}
}

func TestCodeRabbitHeaders(t *testing.T) {
	for header, want := range map[string]string{
		"_🔒 Security & Privacy_ | _🔴 Critical_ | _⚡ Quick win_":                                    "critical",
		"_🎯 Functional Correctness_ | _🟠 Major_ | _🏗️ Heavy lift_":                                 "high",
		"_⚠️ Potential issue_ | _🟡 Minor_ | _💤 Low value_":                                         "medium",
		"_🧹 Nitpick_ | _🔵 Trivial_":                                                                "low",
		`**<picture><img src="r.svg" alt=""></picture> Critical** · **Stability** · **Quick win**`: "critical",
	} {
		body := header + "\r\n\r\n**Close the socket.**\r\n\r\nIt stays open.\n\n<details>\n<summary>🤖 Prompt for AI Agents</summary>\n\n'''\nEdit a.go\n'''\n\n</details>"
		checkFindings(t, read(t, comment("bot", body, true)), "a.go:3|"+want+"|Close the socket. It stays open.")
	}
}

func TestCodeRabbitReviewBody(t *testing.T) {
	const body = `**Actionable comments posted: 2**

> [!CAUTION]
> These could not be posted on the diff.
>
> <details>
> <summary>⚠️ Outside diff range comments (2)</summary><blockquote>
>
> <details>
> <summary>cmd/serve.go (2)</summary><blockquote>
>
> '14-18': _🩺 Stability & Availability_ | _🔴 Critical_ | _⚡ Quick win_
>
> **Stop the ticker.**
>
> It outlives the request:
>
> - once for each call
> - for good
>
> <details>
> <summary>Suggested fix</summary>
>
> '''diff
> +defer tick.Stop()
> '''
> </details>
>
> <details>
> <summary>🧩 Analysis chain</summary>
> <details><summary>Output</summary>many lines</details>
> Ran a script.
> </details>
>
> ---
>
> '40-40': _⚠️ Potential issue_ | _🟠 Major_
>
> **The port is fixed.**
>
> </blockquote></details>
>
> </blockquote></details>

<details>
<summary>🧹 Nitpick comments (2)</summary><blockquote>

<details>
<summary>Dockerfile (2)</summary><blockquote>

'2': **Pin the image.**

---

'7-9': **LGTM!**

</blockquote></details>

</blockquote></details>

> [!CAUTION]
> **⚠️ Outside diff range comments (1)**
>
> <details>
> <summary><strong>Major</strong> · Quote the path. · <code>run.sh:5</code></summary><blockquote>
> <dl>
> <dd>
>
> 'run.sh:5'
> **Major** · **Stability** · **Quick win**
>
> **Quote the path.**
>
> </dd>
> </dl>
> </blockquote></details>

- [ ] <!-- {"checkboxId":"1"} --> Have these fixed

<details>
<summary>ℹ️ Review info</summary>

<details>
<summary>📒 Files selected for processing (1)</summary>

* 'cmd/serve.go'

</details>

- **Plan**: Free

</details>
`
	for _, text := range []string{body, comment("bot", body, false)} {
		checkFindings(t, read(t, text),
			"cmd/serve.go:14-18|critical|Stop the ticker. It outlives the request: - once for each call - for good|fix +defer tick.Stop()",
			"cmd/serve.go:40|high|The port is fixed.", "Dockerfile:2|low|Pin the image.", "run.sh:5|high|Quote the path.")
	}
}

func TestOtherFoldsAreReadAsMarkdown(t *testing.T) {
	checkFindings(t, read(t, "<details><summary>Tools crash (1)</summary>\n\n- [P0] a.go:3: nil map in '<details>'\n</details>\n"), "a.go:3|critical|nil map in '<details>'")
}

func TestClaudeCodeReviewCircles(t *testing.T) {
	for opening, want := range map[string]string{"🔴": "high", "🟡": "low", "🟣": "medium", "🔴 Critical:": "critical", "🟡 **Minor**": "medium"} {
		for _, summary := range []string{"Extended reasoning...", "Why this was flagged"} {
			body := opening + " Good logins are refused.\n\n<details>\n<summary>" + summary + "</summary>\n\n## Proof\n1. Severity: low\n</details>"
			checkFindings(t, read(t, comment("bot", body, true)), "a.go:3|"+want+"|Good logins are refused.")
		}
	}
	checkFindings(t, read(t, "| Severity | File:Line | Issue |\n|---|---|---|\n| 🔴 Important | 'a.go:3' | One |\n| 🟣 Pre-existing | 'a.go:9' | Two |\n"), "a.go:3|high|One", "a.go:9|medium|Two")
	checkFindings(t, read(t, "## Critical\n- 🔴 One\n"), "|critical|One")
	checkFindings(t, read(t, "## 🔴 Trouble in the login code\n- a.go:3: one is wrong\n- a.go:9: two is wrong\n"), "a.go:3|high|one is wrong", "a.go:9|high|two is wrong")
}

func TestAPermalinkPlacesTheItemAboveIt(t *testing.T) {
	const link = "https://example.com/o/r/blob/0123abc/src/"
	checkFindings(t, read(t, "### Code review\n\nFound 2 issues:\n\n1. Retries never end (AGENTS.md asks for a cap)\n\n"+link+"retry.go#L7-L12\n\n"+
		"2. The header is stale\n\n"+link+"a.md?plain=1#L3-L4\n\n"+link+"b.md#L1\n"),
		"src/retry.go:7-12|medium|Retries never end (AGENTS.md asks for a cap)", "src/a.md:3-4|medium|The header is stale")
}

func TestRDJSONRangesAndNumbers(t *testing.T) {
	span := func(line, column, endLine, endColumn int) string {
		return fmt.Sprintf(`"range":{"start":{"line":%d,"column":%d},"end":{"line":%d,"column":%d}}`, line, column, endLine, endColumn)
	}
	for _, c := range [][4]string{
		{"1", span(3, 1, 4, 1), "", "a.go:3|high|m|fix Delete 3:1 up to 4:1."},
		{"2", span(3, 5, 4, 2), "x", "a.go:3-4|medium|m|fix Replace 3:5 up to 4:2 with: x"},
		{"3", span(3, 0, 4, 0), "x", "a.go:3-4|low|m|fix Replace 3:1 up to 5:1 with: x"},
		{"0", span(3, 5, 3, 5), " ", `a.go:3|low|m|fix Insert at 3:5: " "`},
	} {
		checkFindings(t, read(t, fmt.Sprintf(`{"severity":3,"diagnostics":[{"message":"m","severity":%s,"location":{"path":"a.go",%s},"suggestions":[{%[2]s,"text":%q}]}]}`, c[0], c[1], c[2])), c[3])
	}
}

func TestGolangciJSON(t *testing.T) {
	// As version 2.12 prints it on standard output, less the list of linters.
	r := read(t, `{"Issues":[{"FromLinter":"errcheck","Text":"Unchecked","Severity":"","SourceLines":["\tf.Close()"],"Pos":{"Filename":"x.go","Offset":65,"Line":7,"Column":9}},`+
		`{"FromLinter":"dupl","Text":"Repeated","Severity":"warning","SourceLines":null,"LineRange":{"From":9,"To":20},"Pos":{"Filename":"y.go","Line":9}}],"Report":{"Linters":[]}}`+
		"\n2 issues:\n* dupl: 1\n* errcheck: 1\n")
	checkFindings(t, r, "x.go:7|high|Unchecked|quote f.Close()", "y.go:9-20|medium|Repeated")
	if f := r.Findings[0]; f.Reviewer != "golangci-lint" || f.Rule != "errcheck" {
		t.Errorf("reviewer %q, rule %q", f.Reviewer, f.Rule)
	}
	checkFindings(t, read(t, `{"Issues":[],"Report":{}}`+"\n0 issues.\n"))
}

func TestAnUnknownSeverityIsNotedAndRanksHigh(t *testing.T) {
	for _, text := range []string{
		`{"findings":[{"claim":"c","severity":"showstopper"}]}`,
		`{"findings":[{"claim":"c","priority":"showstopper"}]}`,
		`{"severity":"showstopper","diagnostics":[{"message":"c"}]}`,
		`{"runs":[{"results":[{"level":"showstopper","message":{"text":"c"}}]}]}`,
		"## Nits\nFinding: c\nSeverity: showstopper\n",
		comment("bot", "_Security_ | _showstopper_ | _Quick win_\n\n**c**", true),
	} {
		r := read(t, text)
		if len(r.Findings) != 1 || !r.Findings[0].Unrated || !strings.HasSuffix(digest(r.Findings[0]), "|high|c") || !strings.Contains(fmt.Sprint(r.Notes), "showstopper") {
			t.Errorf("%s: findings %+v, notes %q", text, r.Findings, r.Notes)
		}
	}
	checkFindings(t, read(t, `[{"claim":"a","severity":"🔴 Critical"},{"claim":"b","severity":"non-blocking"},{"claim":"c","severity":"N/A"}]`), "|critical|a", "|low|b", "|medium|c")
}

func TestAReviewerThatSaysItFailed(t *testing.T) {
	notice := comment("bot", "Reviewer encountered an error and stopped.", false)
	for text, failed := range map[string]bool{
		`{"findings":[{"claim":"c"}],"status":"timeout"}`:           true,
		`{"findings":[],"success":false}`:                           true,
		`{"findings":[{"claim":"c"}],"errors":["no credit"]}`:       true,
		`{"title":"Forbidden","status":403}`:                        true,
		`{"error":{"code":7},"description":"Bad token"}`:            true,
		`{"Issues":[],"Report":{"Error":"no go files"}}`:            true,
		`{"runs":[{"tool":{"driver":{"name":"t"}}}]}`:               true,
		"sh: reviewer: command not found\n":                         true,
		"panic: nil map\n\ngoroutine 1 [running]:\n\tmain.go:9\n":   true,
		"API Error: Connection reset.\n":                            true,
		notice:                                                      true,
		notice + comment("person", "LGTM", false):                   true,
		comment("bot", "> [!WARNING]\n> ## Review failed\n", false): true,

		notice + comment("bot", "No issues found.", false):          false,
		`{"findings":[],"error":null,"errors":[],"status":"ok"}`:    false,
		`{"findings":[{"claim":"c"}],"status":"done","errors":1}`:   false,
		`{"claim":"c","location":"a.go:1","error":"nil map"}`:       false,
		"The client encountered an error and hid it.\n":             false,
		"API error handling is missing.\n":                          false,
		`{"runs":[{"invocations":[{"executionSuccessful":true}]}]}`: false,
	} {
		if r := Read("in", text); len(r.Problems)+len(r.Failed) > 0 != failed {
			t.Errorf("%q: problems %v, failed %q", text, r.Problems, r.Failed)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, text := range map[string]string{
		"findings":       "[" + strings.Repeat(`{"claim":"c"},`, MaxFindings) + `{"claim":"c"}]`,
		"two runs":       `{"runs":[` + strings.Repeat(`{"results":[`+strings.Repeat("{},", MaxFindings/2)+"{}]},", 2),
		"a list":         `{"findings":[` + strings.Repeat("0,", maxEntries+1),
		"a stream":       strings.Repeat("{}\n", maxEntries+1),
		"nesting":        strings.Repeat("[", maxNesting+1),
		"embedded JSON":  "Here:\n```json\n{\"findings\":" + strings.Repeat("[", maxNesting+1),
		"markdown lines": strings.Repeat("- c\n", maxEntries+1),
		"YAML size":      "verdicts: [" + strings.Repeat("a,", maxProseSize/2),
		"a comment":      comment("bot", strings.Repeat("- c\n", maxEntries+2), false),
	} {
		if r := Read("in", text); !strings.Contains(fmt.Sprint(r.Excess), "limit") || len(r.Findings) > 0 {
			t.Errorf("%s: %d findings, excess %v", name, len(r.Findings), r.Excess)
		}
	}
	checkFindings(t, read(t, `{"claim":"c","note":"\"`+strings.Repeat("[,", maxEntries)+`"}`), "|medium|c")
}

func TestOnlyBoldMarksAreDropped(t *testing.T) {
	checkFindings(t, read(t, "### **Pass '**opts' on**\nBoth **kwargs and **rest are **lost**, as is 2**8 or a**b.\n"),
		"|medium|Pass '**opts' on: Both **kwargs and **rest are lost, as is 2**8 or a**b.")
}
