package corpus

import (
	"fmt"
	"strings"
	"testing"
)

func TestKindAndUnit(t *testing.T) {
	c := tree{
		ConfigName: `ships_together = ["packs/*"]`, "plugins/p/.claude-plugin/plugin.json": "{}", "plugins/p/skills/s/SKILL.md": page,
		"skills/s/SKILL.md": page, "skills/low/skill.md": page, ".claude/skills/s/SKILL.md": page, "packs/a/skills/s/SKILL.md": page,
	}.load(t)
	for line := range strings.Lines(`AGENTS.md memory .
		pkg/claude.md memory .
		docs/agents.md doc .
		.cursorrules memory .
		.goosehints memory .
		.roo/rules-code/x.txt rule .
		.github/copilot-instructions.md memory .
		.github/workflows/notes.md doc .
		.github/prompts/x.md command .
		.claude/shared/x.md doc .
		.claude/rules/deep/x.md rule .
		.claude/commands/README.md command .
		.claude/skills/s/notes.md reference .
		app/.claude/agents/x.md agent .
		.clinerules/x.md rule .
		skills/s/SKILL.md skill skills/s
		skills/s/agents/x.md reference skills/s
		skills/low/skill.md skill skills/low
		skills/new/SKILL.md skill skills/new
		skills/shared/x.md doc .
		agents/x.md agent agents/x.md
		agents/README.md doc .
		templates/commands/x.md command templates/commands/x.md
		docs/commands/x.md doc .
		instructions/x.instructions.md rule instructions/x.instructions.md
		plugins/p/skills/s/SKILL.md skill plugins/p/skills/s
		plugins/p/.claude/skills/s/SKILL.md skill plugins/p
		plugins/p/agents/README.md agent plugins/p
		plugins/p/shared/x.md reference plugins/p
		plugins/p/README.md doc plugins/p
		packs/a/skills/s/SKILL.md skill packs/a`) {
		want := strings.TrimSpace(line)
		p := strings.Fields(want)[0]
		if got := fmt.Sprint(p, " ", c.KindOf(p), " ", c.Unit(p)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	for want, marker := range map[string]tree{".": {ConfigName: `ships_together = ["."]`}, "skills/s": {".claude-plugin/plugin.json": "{}"}} {
		marker["skills/s/SKILL.md"] = page
		if got := marker.load(t).Unit("skills/s/SKILL.md"); got != want {
			t.Errorf("in %v the unit is %s, want %s", marker, got, want)
		}
	}
}

func TestImportance(t *testing.T) {
	matter := func(lines string) string { return "---\n" + lines + "\n---\n" + page }
	for want, files := range []tree{
		{"CHANGELOG.md": page, "tests/fixtures/p/AGENTS.md": page, "pkg/testdata/x/SKILL.md": page, "tests/notes.md": page},
		{"README.md": page, "docs/guide.md": page},
		{
			"skills/test/SKILL.md": page, "skills/test/more.md": page, "commands/changelog.md": page,
			".cursor/rules/a.mdc": matter("description: x\nglobs:\nalwaysApply: false"), ".github/instructions/a.instructions.md": page,
			".windsurf/rules/a.md": matter("trigger: manual"),
		},
		{
			"pkg/AGENTS.md": page, "tests/AGENTS.md": page, ".claude/rules/a.md": matter("paths: src/**"),
			".cursor/rules/a.mdc": matter("globs: *.ts"), ".cursor/rules/b.mdc": "\ufeff---\r\nalwaysApply: true # yes\r\n---\r\nText\r\n",
			".cursor/rules/c.mdc": matter("globs:\n  - '*.go'"), ".github/instructions/a.instructions.md": matter("applyTo: '**'"),
		},
	} {
		c := files.load(t)
		for p := range files {
			if got := c.File(p).Importance(); got != want {
				t.Errorf("%s: got %d, want %d", p, got, want)
			}
		}
	}
}

func TestImportsAreAlwaysLoaded(t *testing.T) {
	c := tree{
		"CLAUDE.md": "See @docs/a.md, and @docs/my\\ notes.md but not `@docs/span.md` or me@docs/mail.md.\n\n```\n@docs/fence.md\n```\n",
		"docs/a.md": "@./b.md\n", "docs/b.md": "@a.md\n", "docs/my notes.md": page,
		"docs/span.md": "@fence.md\n", "docs/mail.md": page, "docs/fence.md": page,
	}.load(t, "docs")
	var always []string
	for _, f := range c.Files {
		if f.Loading == Always {
			always = append(always, f.Path)
		}
	}
	if got, want := strings.Join(always, ","), "docs/a.md,docs/b.md,docs/my notes.md"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCannotRead(t *testing.T) {
	for fields, want := range map[string]bool{
		"name: a": false, "tools: Read, Grep": false, "tools:\n  - Bash\n  - Read": false, "tools: ['search/codebase']": false,
		"tools: '*'": false, "tools:\n  write: false": false,
		"tools: WebSearch, Write": true, "tools: []": true, "disallowedTools: Read": true, "tools:\n  read: false": true,
	} {
		if got := (tree{"agents/a.md": "---\n" + fields + "\n---\n" + page}).load(t).Files[0].CannotRead; got != want {
			t.Errorf("%q: got %v", fields, got)
		}
	}
}
