package corpus

import (
	"fmt"
	"strings"
	"testing"
)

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
	if got, want := fmt.Sprint(c.Quoted), "[{commands site 1 0} {skills docs/skills 3 1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// manual returns a page that shares no phrase with that of another number.
func manual(n int) string {
	text := fmt.Sprintf("# Manual %d\n", n)
	for step := range 10 {
		text += fmt.Sprintf("\nStep %d: m%[2]ds%[1]d checks the r%[2]ds%[1]d against its l%[2]ds%[1]d.\n", step, n)
	}
	return text
}

func revised(n int) string { return strings.Replace(manual(n), "Step 3", "Stage 3", 1) }
