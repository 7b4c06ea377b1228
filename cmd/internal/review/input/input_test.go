package input

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"dedupe/cmd/internal/review/finding"
)

func TestFormats(t *testing.T) {
	for name, c := range map[string][]string{
		"finder": {`{"findings":[{"id":"bug-1","finder":"bug","severity":"Blocker","location":"my dir/a.go:9-3","claim":"c","evidence":"e","fix":"f"}]}`,
			"my dir/a.go:3-9|critical|c|quote e|fix f"},
		"typed, fenced": {"- prose at b.go:1\n'''json\n" + `{"review_type":"security","findings":[{"file":"a.go","line":"3","end_line":4,"description":"d","recommendation":"r"}]}` + "\n'''\n",
			"a.go:3-4|medium|d|fix r"},
		"river": {`{"issues":[{"title":"T","message":"m","severity":"info","file":"a.go","line":3,"lineEnd":5,"evidence":["x","y"],"confidence":"high"}]}`,
			"a.go:3-5|low|T: m|quote x y"},
		"pool": {`{"version":1,"entries":[{"skillId":"s","severity":"major","file":"a.go","line":3,"message":"m"}]}`, "a.go:3|high|m"},
		"codex": {`{"findings":[{"title":"[P1] T","body":"b","priority":null,"code_location":{"absolute_file_path":"/w/a.go","line_range":{"start":3,"end":4}}},{"title":"U","priority":0}]}`,
			"/w/a.go:3-4|high|T: b", "|critical|U"},
		"rdjson": {`{"source":{"name":"vet"},"severity":"ERROR","diagnostics":[{"message":"m","location":{"path":"a.go","range":{"start":{"line":3}}},"suggestions":[{"text":"x"}]}]}`,
			"a.go:3|high|m|fix x"},
		"rdjsonl": {`{"message":"m","severity":"INFO","location":{"path":"a.go"}}` + "\n\n" + `{"message":"n","location":{"path":"b.go"}}`, "a.go|low|m", "b.go|medium|n"},
		"github pages": {`[{"id":1,"user":{"login":"x"},"path":"a.go","line":null,"original_start_line":3,"original_line":4,"diff_hunk":"@@ -1 +1 @@\n a\n+b\n-z\n+c",` +
			`"body":"_⚠️ Potential issue_ | _🟠 Major_\n\n**Nil map**\n\nIt panics.\n'''suggestion\nd\n'''"},{"id":2,"in_reply_to_id":1,"path":"a.go","body":"Done"}]` +
			`[{"id":3,"user":{"login":"y"},"body":"- b.go:1: one\n- two"},{"id":4,"path":"a.go","line":1,"body":"Nice catch!"},` +
			`{"id":5,"path":"a.go","line":1,"body":"**<sub><sub>![P0 Badge](https://example.com/b)</sub></sub>  Race**\n\nNo lock.\n\nUseful? React with 👍 / 👎."}]`,
			"a.go:3-4|high|Nil map: It panics.|quote b c|fix d", "b.go:1|medium|one", "|medium|two", "a.go:1|critical|Race: No lock."},
		"sarif": {`{"runs":[{"tool":{"driver":{"name":"t","rules":[{"id":"R","defaultConfiguration":{"level":"note"}}]}},
			"originalUriBaseIds":{"SRC":{"uri":"src/","uriBaseId":"ROOT"},"ROOT":{"uri":"file:///w/"}},"artifacts":[{"location":{"uri":"my%20a.go","uriBaseId":"SRC"}}],
			"results":[{"ruleIndex":0,"message":{"text":"m"},"fixes":[{"description":{"text":"f"}}],
				"locations":[{"physicalLocation":{"artifactLocation":{"index":0},"region":{"startLine":3,"snippet":{"text":"s"}}}}]},
			{"kind":"pass","message":{"text":"x"}},{"baselineState":"absent","message":{"text":"x"}},{"suppressions":[{"kind":"inSource"}],"message":{"text":"x"}},
			{"suppressions":[{"status":"rejected"}],"message":{"text":"n"}},{"ruleId":"R","level":"error","message":{"text":"o"}}]}]}`,
			"/w/src/my a.go:3|low|m|quote s|fix f", "|medium|n", "|high|o"},
		"any format, fenced": {"'''json\n" + `{"issues":[{"message":"m"}]}` + "\n'''\n", "|medium|m"},
		"after a remark":     {"Here is my review:\n" + `{"findings":[{"claim":"c"}]}`, "|medium|c"},
		"no comments":        {"[]"},
	} {
		t.Run(name, func(t *testing.T) { checkFindings(t, read(t, c[0]), c[1:]...) })
	}
}

func TestExtraFieldsAreUntouched(t *testing.T) {
	f := read(t, `{"findings":[{"description":"d","confidence":"high","cwe":"CWE-1","n":1.50,"confidence_score":0.29}]}`).Findings[0]
	if got := fmt.Sprintf("%s %d", f.Extra, *f.Confidence); got != `map[confidence:"high" cwe:"CWE-1" n:1.50] 29` {
		t.Error(got)
	}
}

func TestVerificationRecords(t *testing.T) {
	const record = "verification:\n  candidate_id: c-1\n  verdict: rejected\n  evidence_grade: b\n  final_severity: HIGH\n  reachable: false\n" +
		"  supporting_evidence:\n    - {file: a.go, lines: 3-4, explanation: guarded}\n"
	for _, text := range []string{record, "# note\n---\n" + record + "---\n", "Checked.\n\n'''yaml\n" + record + "'''\n",
		`[{"verification":{"candidate_id":"c-1","verdict":"rejected","evidence_grade":"B","final_severity":"high","reachable":false,
		"supporting_evidence":[{"file":"a.go","lines":"3-4","explanation":"guarded"}]}}]`} {
		r := read(t, text)
		if len(r.Verdicts) != 1 || len(r.Findings) != 0 {
			t.Fatalf("%q: %d verdicts, %d findings", text, len(r.Verdicts), len(r.Findings))
		}
		v := r.Verdicts[0]
		if got := fmt.Sprintln(v.ID, v.Outcome == finding.Refuted, v.Grade, v.Severity, v.Failed, v.Support); got != "c-1 true B high [reachable] [guarded (a.go:3-4)]\n" {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestMalformedInputIsNamedAndTheRestKept(t *testing.T) {
	const good = `{"message":"m","location":{"path":"a.go"}}` + "\n"
	for _, c := range []struct {
		name, text, problem string
		findings            int
	}{
		{"a", " \n", "empty", 0},
		{"a", "{\n\"findings\": [{\"claim\"", "line 2: invalid JSON", 0},
		{"a", "{not json", "invalid JSON", 0},
		{"a", `{}`, "none of the review formats", 0},
		{"a", `{"error":"rate limited"}`, "rate limited", 0},
		{"a", `{"entries":{}}`, "entries is not an array", 0},
		{"a", `{"findings":[{"claim":"c"},7,{"id":"x"}]}`, "findings[1] is 7", 1},
		{"a", `{"findings":[{"claim":"c","confidence":700}]}`, "between 0 and 100", 1},
		{"a", `{"verdicts":[{"id":"x","verdict":"maybe"}]}`, `"maybe"`, 0},
		{"a", good + "{oops\n" + good, "line 2: invalid JSON", 2},
		{"a", "verification:\n  candidate_id: [", "invalid YAML", 0},
		{"a", "Text\n```json\n{\"review_type\": \"standard\", \"findings\": [\n```\n", "invalid JSON", 0},
		{"a", `{"runs":[{"invocations":[{"executionSuccessful":false}]}]}`, "failed", 0},
		{"a", "Error: request timed out after 600s\n", "timed out", 0},
		{"a", strings.Repeat("> ", 5000), "nests", 0},
		{"a.json", "Something went wrong.", "no review data", 0},
	} {
		r := Read(c.name, c.text)
		if !strings.Contains(fmt.Sprint(r.Problems), c.problem) || len(r.Findings) != c.findings {
			t.Errorf("%.50q: problems %v and %d findings, want %q and %d", c.text, r.Problems, len(r.Findings), c.problem, c.findings)
		}
	}
}

func TestAnyTextGivesWholeFindings(t *testing.T) {
	pieces := []string{"\n", "\n\n", "# ", "### ", "- ", "1. ", "> ", "    ", "```", "`", "**", "[P1]", "[", "]", "(", ")", ":", " ", "|", "|---|---|", "---",
		"Finding: ", "Evidence: ", "File:", "Fix:", "Severity: high", "a.go:3", "nil map", "Summary", "Critical", "é", "{", "}", `"findings":`, `"claim"`, ","}
	rapid.Check(t, func(t *rapid.T) {
		for _, f := range Read("in", strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 60).Draw(t, "pieces"), "")).Findings {
			if f.Claim() == "" || f.Reviewer == "" || f.Severity == 0 || f.Line > f.EndLine {
				t.Fatalf("incomplete finding %+v", f)
			}
		}
	})
}
