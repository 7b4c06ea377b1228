package corpus

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestLocate(t *testing.T) {
	dir := tree{
		"repo/a/x.md": page, "repo/link.md": "-> ../plain/a/x.md", "repo/short": "-> a", "other/x.md": page,
		"plain/a/x.md": page, "plain/b/x.md": page, "plain/c/x.md": page, "broken/.git": "gitdir: nowhere\n",
	}.write(t)
	runGit(t, dir, "init", "-q", "repo")
	runGit(t, dir, "init", "-q", "other")
	runGit(t, dir, "-C", "repo", "commit", "-q", "--allow-empty", "-m", "first")
	runGit(t, dir, "-C", "repo", "worktree", "add", "-q", "../linked")
	for _, c := range []struct{ cwd, paths, want string }{
		{"repo/a", ". x.md ..", "/repo /repo/.git [a a/x.md .]"},
		{".", "repo/a/", "/repo /repo/.git [a]"},
		{"repo", "short link.md", "/repo /repo/.git [a link.md]"},
		{"linked", ".", "/linked /repo/.git/worktrees/linked [.]"},
		{"plain", "a/x.md", "/plain  [a/x.md]"},
		{"plain/c", "../a ../b/x.md", "/plain  [a b/x.md]"},
		{"plain/c", "../a/x.md", "/plain/a  [x.md]"},
		{".", "repo other", "repo and other are not in the same git work tree"},
		{".", "repo plain", "repo and plain are not in the same git work tree"},
		{".", "missing.md", "missing.md: no such file or folder"},
		{"broken", ".", "/broken/.git does not point at a git directory"},
	} {
		t.Chdir(filepath.Join(dir, c.cwd))
		root, paths, err := Locate(strings.Fields(c.paths))
		got := fmt.Sprint(root.Dir, " ", root.GitDir, " ", paths)
		if err != nil {
			got = err.Error()
		}
		if got = filepath.ToSlash(strings.ReplaceAll(got, dir, "")); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s in %s: got %q, want %q", c.paths, c.cwd, got, c.want)
		}
	}
}
