package corpus

import (
	"fmt"
	"strings"
	"testing"
)

// manual returns a page that shares no line with that of another number.
func manual(n int) string {
	text := fmt.Sprintf("# Manual %d\n", n)
	for step := range 10 {
		text += fmt.Sprintf("\nStep %d of manual %d is to check the result of the step before it.\n", step, n)
	}
	return text
}

func revised(n int) string { return strings.Replace(manual(n), "Step 3", "Stage 3", 1) }

func TestMirrors(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"trees for three agents": {tree{
			".claude/skills/a/SKILL.md": manual(1), ".claude/skills/b/SKILL.md": manual(2), ".claude/commands/c.md": manual(3),
			".agents/skills/a/SKILL.md": "---\nname: a\n---\n" + manual(1), ".agents/skills/b/SKILL.md": revised(2), ".codex/skills/a/SKILL.md": manual(1),
		}, "[{.claude/skills .agents/skills 2 false 1 [] [] } {.claude/skills .codex/skills 1 false 0 [] [] }]"},
		"renamed folder":          {tree{"v1/a.md": manual(1), "v1/b.md": manual(2), "v2/a.md": manual(1), "v2/b.md": manual(2)}, "[{v1 v2 2 false 0 [] [] }]"},
		"same names, other text":  {tree{"v1/a.md": manual(1), "v1/b.md": manual(2), "v2/a.md": manual(3), "v2/b.md": manual(4)}, "[]"},
		"one copied file":         {tree{"v1/a.md": manual(1), "v2/a.md": manual(1)}, "[]"},
		"two skills of one tree":  {tree{".claude/skills/a/SKILL.md": manual(1), ".claude/skills/b/SKILL.md": manual(1)}, "[]"},
		"two folders of one tree": {tree{".claude/commands/a/x.md": manual(1), ".claude/commands/b/x.md": manual(1)}, "[]"},
		"skills share two files": {tree{
			"a/SKILL.md": manual(1), "a/ref/x.md": manual(3), "a/ref/y.md": manual(4),
			"b/SKILL.md": manual(2), "b/ref/x.md": manual(3), "b/ref/y.md": manual(4),
		}, "[]"},
	} {
		loaded := c.files.load(t)
		if got := fmt.Sprint(loaded.Mirrors); got != c.want || len(loaded.Files) != len(c.files) {
			t.Errorf("%s: got %s with %d files, want %s with all", name, got, len(loaded.Files), c.want)
		}
	}
}

func TestQuotes(t *testing.T) {
	quoting := func(text string) string { return "# Page\n\n````markdown\n" + text + "````\n" }
	long := manual(8) + manual(9)
	c := tree{
		"skills/a/SKILL.md": "---\nname: a\n---\n" + manual(1), "docs/skills/a.md": strings.ReplaceAll(quoting(manual(1)), "\n", "\r\n"),
		"skills/b/SKILL.md": manual(2), "docs/skills/b.md": quoting(revised(2)),
		"skills/c/SKILL.md": manual(3), "docs/skills/c.md": long + quoting(manual(3)),
		"skills/d/SKILL.md": manual(4), "docs/skills/d.md": quoting(manual(7)),
		"commands/e.md": "---\nx: y\n---\n" + manual(5), "site/other-name.md": quoting("---\nx: y\n---\n" + manual(5)),
		"README.md": long + quoting(manual(4)), "skills/f/SKILL.md": quoting(manual(4)),
	}.load(t)
	want := outcomes{"docs/skills/a.md": reasonQuoted, "docs/skills/b.md": reasonQuoted, "docs/skills/c.md": reasonQuoted, "site/other-name.md": reasonQuoted,
		"docs/skills/d.md": read, "README.md": read, "commands/e.md": read}
	for _, skill := range "abcdf" {
		want["skills/"+string(skill)+"/SKILL.md"] = read
	}
	want.check(t, c)
	if got, want := fmt.Sprint(c.Mirrors), "[{commands site 1 true 0 [] [] } {skills docs/skills 3 true 1 [] [] }]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
