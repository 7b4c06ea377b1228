package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"dedupe/segment/splice"
)

func TestMain(m *testing.M) {
	if job := os.Getenv(childVariable); job != "" {
		os.Exit(runChild(job))
	}
	home, err := os.MkdirTemp("", "journal-home")
	if err != nil {
		panic(err)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1", "GIT_EDITOR": "true",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com", "GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		os.Setenv(name, value)
	}
	status := m.Run()
	os.RemoveAll(home)
	os.Exit(status)
}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// A tree is a real git work tree.
type tree struct {
	t    tester
	root string
}

const (
	steps   = "Tag the build.\nWatch the canary.\n"
	pointer = "Read ../shared/new/steps.md first.\n"
	shared  = "shared/new/steps.md"
	ruleOld = "Wait 30 minutes.\n"
	ruleNew = "Wait 45 minutes.\n"
	textA   = "# A\n\nOnly in A.\n\n## Release\n\n" + steps + "\n## Rule\n\n" + ruleOld
	textB   = "\xef\xbb\xbf# B\r\n\r\n## Release\n\n" + steps + "\nNo final newline"
)

func emptyTree(t testing.TB, initFlags ...string) *tree {
	w := &tree{t, t.TempDir()}
	w.git(append([]string{"init", "-q", "-b", "main", "--template="}, initFlags...)...)
	return w
}

// newTree holds two files that share a passage; the first is executable.
func newTree(t testing.TB, initFlags ...string) *tree {
	w := emptyTree(t, initFlags...)
	w.write("a/one.md", textA)
	w.write("b/two.md", textB)
	w.write("other.txt", "other\n")
	w.must(os.Chmod(w.path("a/one.md"), 0o775))
	w.commit()
	return w
}

// changes extracts the shared passage as finding "move", and corrects a rule in
// the first file as finding "fix".
func (w *tree) changes() []Change {
	return []Change{
		w.change("a/one.md", [3]string{"move", steps, pointer}, [3]string{"fix", ruleOld, ruleNew}),
		w.change("b/two.md", [3]string{"move", steps, pointer}),
		creation(shared, "move", steps),
	}
}

// change takes edits as finding, old text, new text.
func (w *tree) change(path string, edits ...[3]string) Change {
	w.t.Helper()
	old := w.read(path)
	c := Change{Path: path, Old: []byte(old)}
	for _, e := range edits {
		from := e[1]
		if !strings.Contains(old, from) {
			from = strings.ReplaceAll(from, "\n", "\r\n")
		}
		at := strings.Index(old, from)
		if at < 0 {
			w.t.Fatalf("%s lacks %q", path, from)
		}
		c.Edits = append(c.Edits, editOf(e[0], at, at+len(from), e[2]))
	}
	return c
}

func creation(path, finding, text string) Change {
	return Change{Path: path, Was: Absent, Edits: []Edit{editOf(finding, 0, 0, text)}}
}

func (w *tree) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *tree) path(name string) string { return filepath.Join(w.root, name) }

func (w *tree) journal() string { return w.path(".git/dedupe/journal.db") }

func (w *tree) tryGit(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "protocol.file.allow=always", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = w.root
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (w *tree) git(args ...string) string {
	w.t.Helper()
	out, err := w.tryGit(args...)
	if err != nil {
		w.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func (w *tree) commit() {
	w.t.Helper()
	w.git("add", "-A")
	w.git("commit", "-q", "--allow-empty", "-m", "work")
}

func (w *tree) write(name, text string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o777))
	w.must(os.WriteFile(w.path(name), []byte(text), 0o666))
}

func (w *tree) read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(data)
}

func (w *tree) replace(name, old, text string) {
	w.t.Helper()
	if !strings.Contains(w.read(name), old) {
		w.t.Fatalf("%s lacks %q", name, old)
	}
	w.write(name, strings.Replace(w.read(name), old, text, 1))
}

// clone copies the tree with its git directory, which is quicker than git.
func (w *tree) clone(t testing.TB) *tree {
	c := &tree{t, t.TempDir()}
	c.must(os.CopyFS(c.root, os.DirFS(w.root)))
	return c
}

// A snapshot holds the mode and bytes of every file, folder and link outside .git.
type snapshot map[string]string

func (w *tree) snapshot() snapshot {
	w.t.Helper()
	s := snapshot{}
	w.must(fs.WalkDir(os.DirFS(w.root), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.Name() == ".git" && d.IsDir() {
			return fs.SkipDir
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		s[name] = info.Mode().String()
		if info.Mode().IsRegular() {
			s[name] += " " + w.read(name)
		} else if target, err := os.Readlink(w.path(name)); err == nil {
			s[name] += " " + target
		}
		return nil
	}))
	return s
}

func (w *tree) wantSnapshot(want snapshot) {
	w.t.Helper()
	got := w.snapshot()
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
		if got[name] != want[name] {
			w.t.Fatalf("%s is %q, want %q", name, got[name], want[name])
		}
	}
}

func (w *tree) wantFile(name, want string) {
	w.t.Helper()
	if got := w.read(name); got != want {
		w.t.Fatalf("%s is %q, want %q", name, got, want)
	}
}

func (w *tree) apply(changes ...Change) Entry {
	w.t.Helper()
	entry, err := Apply(w.root, changes, nil)
	w.must(err)
	return entry
}

func (w *tree) rollback(undo Undo) Entry {
	w.t.Helper()
	entry, err := Rollback(w.root, undo)
	w.must(err)
	return entry
}

// wantError checks the kind (nil for a failure) and the text of an error.
func (w *tree) wantError(err, kind error, fragments ...string) {
	w.t.Helper()
	if err == nil || errors.Is(err, ErrRefused) != errors.Is(kind, ErrRefused) || errors.Is(err, fs.ErrNotExist) != errors.Is(kind, fs.ErrNotExist) {
		w.t.Fatalf("got error %v, want one of kind %v", err, kind)
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			w.t.Fatalf("error %q lacks %q", err, fragment)
		}
	}
}

func (w *tree) wantApplyRefused(changes []Change, fragments ...string) {
	w.t.Helper()
	before := w.snapshot()
	_, err := Apply(w.root, changes, nil)
	w.wantError(err, ErrRefused, fragments...)
	w.wantSnapshot(before)
}

func (w *tree) wantRollbackRefused(undo Undo, fragments ...string) {
	w.t.Helper()
	before := w.snapshot()
	_, err := Rollback(w.root, undo)
	w.wantError(err, ErrRefused, fragments...)
	w.wantSnapshot(before)
}

// wantEntry compares all but the time.
func (w *tree) wantEntry(e Entry, want string) {
	w.t.Helper()
	if got := fmt.Sprintf("%s %s %v back=%v paths=%v kept=%v", e.ID, e.State, e.Findings, e.RolledBack, e.Paths, e.Kept); got != want {
		w.t.Fatalf("got entry  %s\nwant entry %s", got, want)
	}
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix links, modes or tools")
	}
}

func editOf(finding string, start, end int, text string) Edit {
	return Edit{finding, splice.Replace(start, end, text)}
}
