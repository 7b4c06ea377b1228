package plan

import (
	"slices"
	"strings"
	"testing"

	"dedupe/classify"
)

// sibling returns the offer for what CLAUDE.md shares with AGENTS.md.
func (x *fixture) sibling() (string, Offer) {
	x.t.Helper()
	i := slices.IndexFunc(x.findings, func(f classify.Finding) bool { return f.Kind() != classify.Copies })
	if i < 0 {
		x.t.Fatalf("no finding between the siblings")
	}
	return x.findings[i].ID, x.plan(nil).Offer(x.findings[i].ID)
}

func TestImport(t *testing.T) {
	repeated := page(0, release+"\n---\n\n## Guards\n\nNEVER push to main.\n\n<style_notes>\nBe brief.\n</style_notes>\n")
	const line = "@AGENTS.md\n"
	for name, c := range map[string]struct{ agents, claude, want string }{
		"twins":                         {repeated, repeated, line},
		"line ends and mark":            {repeated, "\ufeff" + crlf(repeated), "\ufeff" + crlf("\n"+line)},
		"no final newline":              {repeated, strings.TrimSpace(repeated), "@AGENTS.md"},
		"its own title":                 {repeated, strings.Replace(repeated, "Page 0", "CLAUDE.md", 1), line},
		"front matter":                  {repeated, "---\na: b\n---\n" + repeated, "---\na: b\n---\n" + line},
		"already imports":               {repeated, line + "\n" + repeated, line},
		"an import that may not work":   {repeated, "See @AGENTS.md.\n\n" + repeated, line + "\nSee @AGENTS.md.\n"},
		"its own section":               {repeated, repeated + "\n## Hooks\n\nUse them.\n", line + "\n# Page 0\n\n## Hooks\n\nUse them.\n"},
		"its own line in a shared part": {page(0, release), page(0, release+"\nAsk first.\n"), line + "\n# Page 0\n\n## Cutting a release\n\nAsk first.\n"},
		"steps stay whole": {
			page(0, release) + "\n## Steps\n\n1. Build.\n2. Test.\n", page(0, release) + "\n## Steps\n\n1. Build.\n2. Lint.\n",
			line + "\n# Page 0\n\n## Steps\n\n1. Build.\n2. Lint.\n",
		},
		"a lead-in stays with its last bullet": {
			page(0, release) + "\n## Tools\n\nUse:\n\n- make\n", page(0, release) + "\n## Tools\n\nUse:\n\n- make\n- jq\n",
			line + "\n# Page 0\n\n## Tools\n\nUse:\n\n- jq\n",
		},
		"a managed region stays": {
			page(0, release) + "\n<!-- apm:start -->\nOne.\n<!-- apm:end -->\n", "<!-- apm:start -->\nOne.\n<!-- apm:end -->\n\n" + page(0, release),
			line + "\n<!-- apm:start -->\nOne.\n<!-- apm:end -->\n",
		},
		"a linked heading leads to the text": {
			page(0, release), "See [it](#cutting-a-release).\n\n" + page(0, release),
			line + "\nSee [it](#cutting-a-release).\n\n# Page 0\n\n## Cutting a release\n\nSee [AGENTS.md](AGENTS.md#cutting-a-release).\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			x := analyze(t, tree{"AGENTS.md": c.agents, "CLAUDE.md": c.claude})
			id, offer := x.sibling()
			if a := offer.Action; a == nil || (a.Kind == Drop) != strings.HasPrefix(c.claude, line) || a.TokensSaved > 0 != strings.Contains(c.claude, "@AGENTS.md") {
				t.Fatalf("got %+v, action %+v", offer, a)
			}
			x.expect(x.apply(approve(id)), tree{"CLAUDE.md": c.want})
		})
	}
}

func TestImportSaysWhatIsNew(t *testing.T) {
	_, offer := analyze(t, tree{"AGENTS.md": page(0, release+"\n## Style\n\nUse tabs.\n"), "GEMINI.md": page(0, release)}).sibling()
	if want := `Gemini CLI is also given 1 more rule of AGENTS.md, starting with line 13: "Use tabs.".`; !slices.Equal(offer.Action.Notes, []string{want}) {
		t.Errorf("got %q, want %q", offer.Action.Notes, want)
	}
}

func TestImportGuards(t *testing.T) {
	repeated := page(0, release) + "\n## Migrations\n\n" + bullets
	for name, c := range map[string]struct {
		files tree
		want  Code
	}{
		"drift":                    {tree{"CLAUDE.md": strings.Replace(repeated, "30", "45", 1)}, codeDiffers},
		"a loop":                   {tree{"AGENTS.md": "@CLAUDE.md\n\n" + repeated}, codeAlwaysLoaded},
		"another name":             {tree{".cursorrules": "-> CLAUDE.md"}, codeAlwaysLoaded},
		"malformed":                {tree{"CLAUDE.md": repeated + "\n<<<<<<< ours\nA.\n=======\nB.\n>>>>>>> theirs\n"}, codeStructure},
		"less than half":           {tree{"CLAUDE.md": repeated + "\n## Own\n\n" + sentence(1) + sentence(2) + sentence(3) + "\n"}, codeDiffers},
		"two sections of one name": {tree{"AGENTS.md": repeated + "\n## Tests\n\n" + own[1], "CLAUDE.md": repeated + "\n## Tests\n\n" + own[2]}, codeDiffers},
	} {
		_, offer := analyze(t, tree{"AGENTS.md": repeated, "CLAUDE.md": repeated}.with(c.files)).sibling()
		if offer.Action != nil || !slices.Equal(offer.Blocked, []Code{c.want}) {
			t.Errorf("%s: got %+v", name, offer)
		}
	}
}
