package input

import "testing"

func FuzzRead(f *testing.F) {
	f.Add("# Review\n### HIGH\n\n**Nil map** - `a.go:3` (Confidence: 70%) -- It panics.\n- Fix: Make it.\n\n---\n**Nits:**\n- [P3] Typo\n")
	f.Add("## Findings\n| # | File | Issue |\n|---|---|---|\n| 1 | a.go:3 | Nil map |\n\n- **#1** — More.\n## Low\nNone found.\n")
	f.Add(`{"findings": [{"title": "Nil map", "why": "It panics at once."}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, found := range Read("in", text).Findings {
			if found.Claim() == "" || found.Severity == 0 {
				t.Errorf("a finding lacks its claim or severity: %+v", found)
			}
		}
	})
}
