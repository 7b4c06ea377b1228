package agents_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
)

// tree maps paths to contents. "-> TARGET" makes a symlink.
type tree map[string]string

func (files tree) project(t *testing.T) *agents.Project {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(name), 0o777)
		}
		if target, isLink := strings.CutPrefix(text, "-> "); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(text), 0o666)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	c, err := corpus.Load(corpus.Root{Dir: dir}, []string{"."}, corpus.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return c.Project()
}

func agent(id string) *agents.Agent {
	known := agents.Modelled()
	return known[slices.IndexFunc(known, func(a *agents.Agent) bool { return a.ID() == id })]
}

// Want lists the files in order: ? marks a conditional one, - one that is not loaded, and ! one that cannot be read.
func TestWhatEachAgentLoads(t *testing.T) {
	const text = "Be brief.\n"
	hops := func(first string) tree {
		return tree{first: "@a.md", "a.md": "@b.md", "b.md": "@c.md", "c.md": "@d.md", "d.md": "@e.md", "e.md": "@f.md", "f.md": text}
	}
	nested := tree{"AGENTS.md": text, "a/AGENTS.md": text, "a/b/AGENTS.md": text, "c/AGENTS.md": text}
	for name, c := range map[string]struct {
		agent, folder string
		files         tree
		want          string
	}{
		"the chain from the root down": {"codex", "a/b", nested, "AGENTS.md a/AGENTS.md a/b/AGENTS.md"},
		"an override hides its sibling only": {"codex", "a", tree{"AGENTS.md": text, "a/AGENTS.md": text, "a/AGENTS.override.md": text},
			"AGENTS.md a/AGENTS.override.md -a/AGENTS.md"},
		"codex follows no import": {"codex", ".", tree{"AGENTS.md": "@x.md", "x.md": text}, "AGENTS.md"},
		"past 32 KiB":             {"codex", "a", tree{"AGENTS.md": strings.Repeat(text, 4000), "a/AGENTS.md": text}, "AGENTS.md -a/AGENTS.md"},

		"claude falls back on AGENTS.md": {"claude", "a", nested, "AGENTS.md a/AGENTS.md"},
		"a nested file hides the root's": {"claude", "a", tree{"AGENTS.md": text, "a/CLAUDE.local.md": text}, "a/CLAUDE.local.md -AGENTS.md"},
		"unless it is imported":          {"claude", ".", tree{"AGENTS.md": text, ".claude/CLAUDE.md": "@../AGENTS.md"}, ".claude/CLAUDE.md AGENTS.md"},
		"a symlink loads once":           {"cursor", ".", tree{"AGENTS.md": text, "CLAUDE.md": "-> AGENTS.md"}, "AGENTS.md"},
		"four hops":                      {"claude", ".", hops("CLAUDE.md"), "CLAUDE.md a.md b.md c.md d.md -e.md"},
		"five hops":                      {"gemini", ".", hops("GEMINI.md"), "GEMINI.md a.md b.md c.md d.md e.md -f.md"},
		"a loop":                         {"claude", ".", tree{"CLAUDE.md": "@x.md", "x.md": "@CLAUDE.md"}, "CLAUDE.md x.md"},
		"what follows an @": {"claude", ".", tree{"CLAUDE.md": "@go.mod @gone.md @~/mine.md @../up.md @types/node `@x.md` @docs", "go.mod": text, "x.md": text, "docs/x.md": text},
			"CLAUDE.md go.mod -gone.md -~/mine.md -../up.md"},
		"a full stop is part of the path": {"gemini", ".", tree{"GEMINI.md": "See @x.md.", "x.md": text}, "GEMINI.md -x.md"},
		"claude's rules": {"claude", ".", tree{".claude/rules/a.md": "---\npaths:\n  - \"*.go\"\n---\n@../../x.md", ".claude/rules/deep/b.md": "---\nglobs: x\n---\n" + text, "x.md": text},
			".claude/rules/deep/b.md ?.claude/rules/a.md ?x.md"},
		"a linked folder of rules": {"claude", ".", tree{".claude/rules": "-> ../kit", "kit/a.md": text, "kit/loop": "-> ."}, "kit/a.md"},
		"an excluded file": {"claude", "a", tree{"CLAUDE.md": text, "a/CLAUDE.md": text, "a/.claude/settings.json": `{"claudeMdExcludes": ["**/a/CLAUDE.md"]}`},
			"CLAUDE.md -a/CLAUDE.md"},
		"gemini's file names": {"gemini", ".", tree{"AGENTS.md": text, "GEMINI.md": text, ".gemini/settings.json": `{"context": {"fileName": "AGENTS.md"}} // a comment`}, "AGENTS.md GEMINI.md"},
		"cursor's rules": {"cursor", ".", tree{".cursor/rules/a.mdc": "---\nglobs: *.ts\n---\n" + text, ".cursor/rules/b.mdc": "---\nalwaysApply: true\n---\n@a.mdc", ".cursor/rules/c.md": text},
			".cursor/rules/b.mdc ?.cursor/rules/a.mdc -.cursor/rules/c.md"},
		"copilot loads twins once": {"copilot", ".", tree{".github/copilot-instructions.md": text, "CLAUDE.md": text, ".github/instructions/a.instructions.md": "---\napplyTo: '**'\n---\nx"},
			".github/copilot-instructions.md -CLAUDE.md .github/instructions/a.instructions.md"},
		"gemini's settings hold where it starts": {"gemini", "a", tree{"AGENTS.md": text, "a/GEMINI.md": text, ".gemini/settings.json": `{"context": {"fileName": "AGENTS.md"}}`}, "a/GEMINI.md"},
		"codex's fallback names": {"codex", "a", tree{"AGENTS.md": text, "TEAM.md": text, "a/TEAM.md": text, ".codex/config.toml": `project_doc_fallback_filenames = ["TEAM.md"]`},
			"AGENTS.md a/TEAM.md -TEAM.md"},
		"gemini's imports":  {"gemini", ".", tree{"GEMINI.md": "\ufeff@a.md @_b.md `\n\n@c.md\n\n` @d.md", "a.md": text, "_b.md": text, "c.md": text, "d.md": text}, "GEMINI.md d.md -a.md -_b.md -c.md"},
		"other letter case": {"claude", ".", tree{"Claude.md": text}, "?Claude.md"},
		"a broken file":     {"claude", ".", tree{"CLAUDE.md": "-> gone.md"}, "!CLAUDE.md"},
	} {
		var got []string
		for _, f := range c.files.project(t).View(agent(c.agent), c.folder).Files {
			got = append(got, []string{"", "?", "-", "!"}[f.State]+f.Path)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTokensAreWhatTheAgentIsSent(t *testing.T) {
	body := "<!-- " + strings.Repeat("note ", 38) + " -->\n\n" + strings.Repeat("word\n", 80)
	for _, text := range []string{body, "\ufeff" + strings.ReplaceAll(body, "\n", "\r\n")} {
		p := tree{"AGENTS.md": text}.project(t)
		if claude, codex := p.View(agent("claude"), ".").Tokens(agents.Loaded), p.View(agent("codex"), ".").Tokens(agents.Loaded); claude != 101 || codex != 151 {
			t.Errorf("got %d without the comment and %d with it", claude, codex)
		}
	}
	cut := tree{"AGENTS.md": strings.Repeat("1234567\n", 5000)}.project(t).View(agent("codex"), ".").Files[0]
	if cut.Tokens != 8192 || !strings.Contains(cut.Why, "line 4097") {
		t.Errorf("got %d tokens: %s", cut.Tokens, cut.Why)
	}
}

func TestAnAgentCountsByAFileOfItsOwn(t *testing.T) {
	for name, want := range map[string]string{
		"a/AGENTS.md": "codex", "CLAUDE.md": "claude", ".cursorrules": "cursor", ".cursor/mcp.json": "cursor", "GEMINI.md": "gemini",
		".github/instructions/a.instructions.md": "copilot", ".github/workflows/ci.yml": "", ".agents/skills/x/AGENTS.md": "",
	} {
		p, got := tree{name: "x"}.project(t), ""
		for _, a := range agents.Modelled() {
			if p.Uses(a) {
				got += a.ID()
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
