package twins

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"dedupe/cmd/internal/corpus"
)

// tree maps paths to contents. "-> target" makes a symlink.
type tree map[string]string

const page = "# Title\n\nSome text of the page.\n"

func (files tree) load(t *testing.T) *Corpus {
	t.Helper()
	disk := fstest.MapFS{}
	for name, text := range files {
		disk[name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			disk[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	dir := t.TempDir()
	if err := cmp.Or(os.CopyFS(dir, disk), exec.Command("git", "init", "-q", dir).Run()); err != nil {
		t.Fatal(err)
	}
	root, paths, err := corpus.Locate([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	c, err := corpus.Load(root, paths, corpus.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return In(c)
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

func TestMirrors(t *testing.T) {
	for name, c := range map[string]struct {
		files tree
		want  string
	}{
		"trees for three agents": {tree{
			".claude/skills/a/SKILL.md": manual(1), ".claude/skills/b/SKILL.md": manual(2), ".claude/commands/c.md": manual(3),
			".agents/skills/a/SKILL.md": "---\nname: a\n---\n" + manual(1), ".agents/skills/b/SKILL.md": revised(2), ".codex/skills/a/SKILL.md": manual(1),
		}, "[{.claude/skills .agents/skills 2 false 0 [] [] } {.claude/skills .codex/skills 1 false 0 [] [] }]"},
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
		if got := fmt.Sprint(loaded.mirrors()); got != c.want || len(loaded.Files) != len(c.files) {
			t.Errorf("%s: got %s with %d files, want %s with all", name, got, len(loaded.Files), c.want)
		}
	}
}
