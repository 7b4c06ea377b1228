package input

import (
	"fmt"
	"strings"
	"testing"

	"dedupe/cmd/internal/review/finding"
)

// digest shows a finding on one line. In these tests ' stands for a backtick.
func digest(f *finding.Finding) string {
	line := fmt.Sprintf("%s|%s|%s", f.Where(), f.Severity, f.Claim())
	if len(f.Quotes) > 0 {
		line += "|quote " + f.Evidence()
	}
	if f.Fix != "" {
		line += "|fix " + f.Fix
	}
	return strings.NewReplacer("\n\n", " ", "\n", " ", "`", "'").Replace(line)
}

func read(t *testing.T, text string) *Review {
	t.Helper()
	r := Read("in", strings.ReplaceAll(text, "'", "`"))
	if len(r.Problems) > 0 {
		t.Fatalf("problems: %v", r.Problems)
	}
	return r
}

func checkFindings(t *testing.T, r *Review, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.Findings {
		got = append(got, digest(f))
	}
	if g, w := strings.Join(got, "\n"), strings.Join(want, "\n"); g != w {
		t.Errorf("got:\n%s\nwant:\n%s", g, w)
	}
}

func TestMarkdown(t *testing.T) {
	for name, c := range map[string][]string{
		"a heading each": {"# Code review\n\nI read it all.\n\n## [P1] Nil map\n\nIn a.go:3-5 it panics.\n\n- one detail\n\n## Slow loop\n\nSee line 9 of pkg/b.go.\n",
			"a.go:3-5|high|Nil map: In a.go:3-5 it panics. - one detail", "pkg/b.go:9|medium|Slow loop: See line 9 of pkg/b.go."},
		"items under severities": {"## Summary\n- Adds a cache in a.go:1\n## Critical Issues\nTwo things:\n1. 'a.go:3' - Nil map\n   - nested detail\n2. **Race** in b.go:4\n## Nits\n* Typo\n## Strengths\n- Clear names\n",
			"a.go:3|critical|Nil map - nested detail", "b.go:4|critical|Race in b.go:4", "|low|Typo"},
		"paragraphs": {"Thanks for the patch!\n\nThe lock is never released.\n\nThis PR adds a cache.\n\nGood test coverage, but the timeout is missing.\n",
			"|medium|The lock is never released.", "|medium|Good test coverage, but the timeout is missing."},
		"tags": {"- **High**: one\n- [nit] two\n- Critical: three\n- 🔴 **[P0] four**\n- five (severity: low)\n- issue (blocking): six\n- Error handling is absent\n- **Major** 'a.go:1': seven\n",
			"|high|one", "|low|two", "|critical|three", "|critical|four", "|low|five", "|high|six", "|medium|Error handling is absent", "a.go:1|high|seven"},
		"links": {"- Leak in [b.go](https://example.com/o/r/blob/abc/src/my%20b.go#L3-L7)\n- Dials http://example.com:8080 in c.go#L2\n- Bad 'app/[id]/page.tsx:4' here\n",
			"src/my b.go:3-7|medium|Leak in [b.go](https://example.com/o/r/blob/abc/src/my%20b.go#L3-L7)",
			"c.go:2|medium|Dials http://example.com:8080 in c.go#L2", "app/[id]/page.tsx:4|medium|Bad 'app/[id]/page.tsx:4' here"},
		"bot trimmings": {"<!-- id: 1\n- hidden -->\n- ![P1 Badge](https://example.com/p1.svg) Nil map, '<!-- x -->'\n\n/review\n\n---\n🤖 Generated with a tool\n<sub>Was this helpful?</sub>\n",
			"|high|Nil map, '<!-- x -->'"},
		"fences": {"### Nil map (a.go:3)\nIt panics:\n'''go\n# m[k] = v\n'''\nUse this instead:\n'''go\nm = map[K]V{}\n'''\n",
			"a.go:3|medium|Nil map (a.go:3): It panics: Use this instead:|quote # m[k] = v|fix m = map[K]V{}"},
		"labels as headings": {"## Nil map\n### Location\na.go:3\n### Fix\nMake it.\n", "a.go:3|medium|Nil map|fix Make it."},
		"labelled items": {"## Findings\n### 1. Nil map\n- **File:** a.go\n- **Line:** 3\n- **Severity:** High\n- **Problem:** It panics.\n### Finding 2: Race\n**Location**: b.go:4\n",
			"a.go:3|high|Nil map: It panics.", "b.go:4|medium|Race"},
		"a heading a file": {"## 'src/a.go'\n- Line 3: nil map\n- Needs a comment\n", "src/a.go:3|medium|Line 3: nil map", "src/a.go|medium|Needs a comment"},
		"table":            {"| Severity | Location | Issue |\n|---|---|---|\n| High | a.go:3 | Uses a \\| b |\n", "a.go:3|high|Uses a | b"},
		"linter lines":     {"a.go:3:7: unused variable\nb.go:4: missing return\n", "a.go:3|medium|unused variable", "b.go:4|medium|missing return"},
		"fix on the line":  {"- a.go:3: Nil map. Fix: make it.\n", "a.go:3|medium|Nil map.|fix make it."},
		"river blocks": {"## Major Issues\n\nFinding: Nil map\nEvidence: 'a.go:3' 'm[k] = v'\nReviewers: x, y\nSeverity: critical\nValidatedStatus: confirmed\nSuggestion: Make it\nFinding: Race\nEvidence: b.go:4 n++\nSuggestion: Not stated\n\n## Minor Issues\n\n(none)\n\n## Merge Recommendation\n\nblock\n",
			"a.go:3|critical|Nil map|quote 'm[k] = v'|fix Make it", "b.go:4|high|Race|quote n++"},
		"synthesis blocks": {"### High Issues\n\n**Logic: Nil map** (Confidence: 90 | Source: standard)\n\n- **File:** 'a.go:3'\n- **Issue:** It panics.\n- **Impact:** Outage\n- **Recommendation:** Make it.\n- **Verification:** Read it.\n\n**Logic: Race** (Confidence: 85 | Source: standard)\n- **File:** 'b.go:4'\n",
			"a.go:3|high|Nil map: It panics.|fix Make it.", "b.go:4|high|Race"},
		"deep blocks": {"# Code Review\n## Verdict\nIncorrect\n## Blocking findings\n### [CRITICAL][Security] Open redirect\nLocation: 'a.go:3-9'\n\nRoot cause: No allow list.\n\nSuggested fix: Add one.\n## Non-blocking findings\nNone\n## Coverage\nReviewed:\n- a.go\n",
			"a.go:3-9|critical|Open redirect|fix Add one."},
		"issue labels":       {"Issue: Nil map\nFile: a.go:3\n\nIssue: Race\nFile: b.go:4\nSeverity: major\n", "a.go:3|medium|Nil map", "b.go:4|high|Race"},
		"only a summary":     {"## Review summary\n- a.go:3: nil map\n- Adds a cache\n", "a.go:3|medium|nil map"},
		"quoted JSON":        {"- The reply at a.go:3 is wrong:\n  '''json\n  {\"findings\": 3}\n  '''\n", "a.go:3|medium|The reply at a.go:3 is wrong:|quote {\"findings\": 3}"},
		"opens with a tag":   {"[P2] Nil map in a.go:3\n", "a.go:3|medium|Nil map in a.go:3"},
		"prose after a list": {"- Nil map\n\nLet me know what you think.\n", "|medium|Nil map"},
		"no label after all": {"- Path: traversal is possible in a.go:3\n", "a.go:3|medium|Path: traversal is possible in a.go:3"},
		"table of changes":   {"## Pull request overview\n### By file\n| File | Description |\n|---|---|\n| a.go | Adds a cache |\n"},
		"bold titles":        {"**Nil map**\n\nIn a.go:3.\n\nIt panics.\n\nNit: typo\n", "a.go:3|medium|Nil map: In a.go:3. It panics.", "|low|typo"},
		"review in a title":  {"# SQL injection in the review handler\nAt a.go:5.\n", "a.go:5|medium|SQL injection in the review handler: At a.go:5."},
		"a title with its place": {"### HIGH\n\n**Nil map** - 'a.go:3'\n**Confidence**: 90%\n- Problem: It panics.\n- Fix: Make it.\n\nNote: rare.\n\n**2. 'MAX_SIZE' is unused** — 'bin/run:4'\n- It is dead.\n",
			"a.go:3|high|Nil map: It panics.|fix Make it. Note: rare.", "bin/run:4|high|'MAX_SIZE' is unused: - It is dead."},
		"empty groups": {"## Critical\n_No critical problems were seen._\n## High\nNone found. I read a.go:3 twice.\n- The lock is fine\n## Medium\nNo limit on retries.\n## Low\n- No issues, but a.go:9 has a typo\n",
			"|medium|No limit on retries.", "a.go:9|low|No issues, but a.go:9 has a typo"},
		"suggestions": {"## Suggestions (Less Certain)\n- **Leap day** - 'a.go:2' (Confidence: 70%) -- Untested - twice.\n- **Surname** - 'b.go' (Confidence: 65%) -- Never reached.\n",
			"a.go:2|medium|Leap day: Untested - twice.", "b.go|medium|Surname: Never reached."},
		"a level outranks blocking": {"## Issues in your changes (BLOCKING)\n- One\n## Blocking issues (MEDIUM)\n- Two\n## Old issues (Not Blocking)\n- Three\n## Findings (high confidence)\n- Four\n",
			"|high|One", "|medium|Two", "|medium|Three", "|medium|Four"},
		"commentary and plans": {"## Issues\n- a.go:3: Nil map\n## Security\n- The token is logged\n## Detailed analysis\n### Locks\n- b.go:4 takes them in order\n## Action plan\n### Must fix\n1. Mend a.go:3 (MEDIUM)\n## Fixed issues\n- c.go:1: Typo\n**Score**: 8/10\n",
			"a.go:3|medium|Nil map", "|medium|The token is logged"},
		"rows with details": {"### P1 -- High\n| # | File | Issue | Route |\n|---|---|---|---|\n| 1 | 'a.go:3' | Nil map | manual |\n\n- **#1** — It panics at once.\n",
			"a.go:3|high|Nil map Route: manual #1: It panics at once."},
		"bold groups": {"**Critical:**\n- Nil map\n\n**Nits**\n1. **a.go:3** - Typo\n\n   In the log line.\n\n**Strengths**\n- Clear names\n",
			"|critical|Nil map", "a.go:3|low|Typo In the log line."},
		"parts of a finding": {"## Findings\n### Nil map\nAt a.go:3.\n\n**Why**\n\nIt is never made.\n#### Example\nCall it twice.\n", "a.go:3|medium|Nil map: At a.go:3. Why: It is never made. Example: Call it twice."},
		"worse than the findings": {"## Issues\n- a.go:1: Typo\n## Security analysis\n- **Critical:** t.go:3 SQL injection\n- **Low:** a.go:1 as above\n",
			"a.go:1|medium|Typo", "t.go:3|critical|t.go:3 SQL injection"},
		"rated in prose":       {"There is a critical bug in a.go:3.\n\nThis is not a critical issue, but b.go:4 leaks.\n", "a.go:3|critical|There is a critical bug in a.go:3.", "b.go:4|medium|This is not a critical issue, but b.go:4 leaks."},
		"clean in other words": {"## Critical\nI did not find anything.\n## High\nNo injection, leak or bypass was found.\n## Blockers\n- [x] No leak\n## Major\nKeine.\n"},
		"not clean after all": {"## High\nNo major issues. However, a.go:3 leaks.\n## Medium\nNo limit was found.\n",
			"a.go:3|high|No major issues. However, a.go:3 leaks.", "|medium|No limit was found."},
		"explained after": {"## Critical\n'a.go:3' builds SQL.\n\nAll tables leak.\n", "a.go:3|critical|'a.go:3' builds SQL. All tables leak."},
		"a field beside":  {"### Nil map\n**File:** 'a.go:3'\n### Fix\nMake it.\n", "a.go:3|medium|Nil map|fix Make it."},
		"nothing to say":  {"# Review\n\nLGTM!\n\nNo issues found.\n"},
	} {
		t.Run(name, func(t *testing.T) { checkFindings(t, read(t, c[0]), c[1:]...) })
	}
}

func TestMarkdownFacts(t *testing.T) {
	r := read(t, "### [HIGH][Security] Open redirect\nRoot cause: No allow list.\nConfidence: 85%\n## What looks good\n- Clear names\n")
	f := r.Findings[0]
	if f.Lens != "Security" || f.Facts.RootCause != "No allow list." || *f.Confidence != 85 || fmt.Sprint(r.Praise) != "[Clear names]" {
		t.Errorf("got %+v and praise %q", f, r.Praise)
	}
}
