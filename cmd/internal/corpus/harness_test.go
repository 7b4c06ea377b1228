package corpus

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree maps paths to contents. "-> target" makes a symlink.
type tree map[string]string

const page = "# Title\n\nSome text of the page.\n"

// write creates the tree in a new folder, out of reach of the user's git settings.
func (files tree) write(t testing.TB) string {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, "config"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "gitconfig"))
	dir := filepath.Join(home, "root")
	must(t, os.Mkdir(dir, 0o777))
	for name, content := range files {
		name = filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		if target, ok := strings.CutPrefix(content, "-> "); !ok {
			must(t, os.WriteFile(name, []byte(content), 0o666))
		} else if err := os.Symlink(target, name); err != nil {
			t.Skipf("cannot make symlinks: %v", err)
		}
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runGit(t testing.TB, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func loadFrom(t testing.TB, dir string, opts Options, paths ...string) *Corpus {
	t.Helper()
	t.Chdir(dir)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	root, relative, err := Locate(paths)
	must(t, err)
	c, err := Load(root, relative, opts)
	must(t, err)
	return c
}

func (files tree) load(t testing.TB, paths ...string) *Corpus {
	t.Helper()
	return loadFrom(t, files.write(t), Options{}, paths...)
}

// eachLister runs check outside git, in a repository, and there without the git program.
func (files tree) eachLister(t *testing.T, check func(t *testing.T, dir string)) {
	for _, mode := range []string{"no repository", "git", "git not installed"} {
		t.Run(mode, func(t *testing.T) {
			dir := files.write(t)
			if mode != "no repository" {
				runGit(t, dir, "init", "-q")
			}
			if mode == "git not installed" {
				t.Setenv("PATH", "")
			}
			check(t, dir)
		})
	}
}

const read = "read"

// outcomes maps each path to "read" or to the reason it was skipped.
type outcomes map[string]string

func (want outcomes) check(t *testing.T, c *Corpus) {
	t.Helper()
	got := outcomes{}
	for _, f := range c.Files {
		got[f.Path] = read
	}
	for _, s := range c.Skipped {
		got[s.Path] += s.Reason
	}
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, p := range slices.Sorted(maps.Keys(all)) {
		if got[p] != want[p] {
			t.Errorf("%s: got %q, want %q", p, got[p], want[p])
		}
	}
}

// pages returns a tree with an ordinary page at each path, under the extras.
func (want outcomes) pages(extras tree) tree {
	files := tree{}
	for p := range want {
		files[p] = page
	}
	maps.Copy(files, extras)
	return files
}
