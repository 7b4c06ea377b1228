package plan

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"dedupe/journal"
	"dedupe/segment/splice"
)

func TestGitAppliesThePatch(t *testing.T) {
	long := strings.Repeat("line\n", 20)
	rewrites := map[string][2]string{
		"plain.md":       {"a\n" + long + "b\n", "c\n" + long},
		"crlf.md":        {"a\r\nb\r\n", "a\r\nc\r\n"},
		"cr.md":          {"a\rb\r", "a\rc\r"},
		"bom.md":         {"\ufeffa\nb\n", "\ufeffc\nb\n"},
		"unended.md":     {"a\nb", "a\nc"},
		"emptied.md":     {"a\nb\n", ""},
		"dashes.md":      {"-- a\n++ b\n", "++ b\n-- a\n"},
		"a b/日本 語.md":    {"a\n", "b\n"},
		"new dir/née.md": {"", "a\nb\n"},
	}
	if runtime.GOOS != "windows" {
		rewrites["a \"b\"\t\\.md"] = [2]string{"a\n", "b\n"}
	}
	files := tree{}
	var changes []journal.Change
	for name, texts := range rewrites {
		was := journal.Absent
		if texts[0] != "" {
			files[name], was = texts[0], journal.Regular
		}
		changes = append(changes, journal.Change{
			Path: name, Was: was, Old: []byte(texts[0]),
			Edits: []journal.Edit{{Edit: splice.Replace(0, len(texts[0]), texts[1])}},
		})
	}
	// Edits at every distance from each other, so that their hunks overlap, touch and part.
	for apart := range 10 {
		name, between := fmt.Sprint("apart", apart, ".md"), strings.Repeat("line\n", apart)
		files[name] = long + "a\n" + between + "b\n" + between + "c"
		rewrites[name] = [2]string{files[name], long + "x\ny\nz\n" + between + between + "cd"}
		b := len(long + "a\n" + between)
		changes = append(changes, journal.Change{Path: name, Old: []byte(files[name]), Edits: []journal.Edit{
			{Edit: splice.Replace(len(long), len(long)+1, "x\ny\nz")},
			{Edit: splice.Replace(b, b+2, "")},
			{Edit: splice.Replace(len(files[name]), len(files[name]), "d")},
		}})
	}
	patch, err := Patch(changes)
	check(t, err)

	git := exec.Command("git", "-c", "core.autocrlf=false", "apply", "--whitespace=nowarn")
	git.Dir, git.Stdin = writeTree(t, files), bytes.NewReader(patch)
	git.Env = append(os.Environ(), "GIT_CEILING_DIRECTORIES="+filepath.Dir(git.Dir))
	if out, err := git.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s\n%s", err, out, patch)
	}
	for name, texts := range rewrites {
		if got, err := os.ReadFile(filepath.Join(git.Dir, name)); err != nil || string(got) != texts[1] {
			t.Errorf("%s is %q (%v), want %q", name, got, err, texts[1])
		}
	}
}
