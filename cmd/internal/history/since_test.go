package history

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"dedupe/cmd/internal/git"
)

func (f fixture) touch(name string) {
	if err := os.Chtimes(filepath.Join(f.root, name), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) wantChanged(folder, ref string, want ...string) {
	f.Helper()
	changed, err := git.Repo{Dir: filepath.Join(f.root, folder)}.ChangedSince(f.Context(), ref)
	if got := slices.Sorted(maps.Keys(changed)); err != nil || !slices.Equal(got, want) {
		f.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestChangedSince(t *testing.T) {
	f := newFixture(t)
	f.commit("start", "touched", "1", "theirs", "1", "d/ours", "1", "edited", "1", "undone", "1", "old", "a name", ".gitignore", "*.log")
	f.git("", "checkout", "-q", "-b", "upstream")
	f.commit("theirs", "theirs", "2")
	f.git("", "checkout", "-q", "main")
	f.commit("ours", "d/ours", "2", "undone", "2", "old", "", "new", "a name")
	f.write("edited", "2", "undone", "1", "d/né w", "1", "x.log", "1")
	f.touch("touched")
	f.wantChanged(".", "upstream", "d/né w", "d/ours", "edited", "new", "old")
	f.wantChanged("d", "upstream", "né w", "ours")
}

func TestChangedSinceRejects(t *testing.T) {
	f := drifted(t)
	f.git("", "branch", "unrelated", f.git("", "commit-tree", "-m", "root", "HEAD^{tree}"))
	for ref, want := range map[string]string{
		"nope": "no such commit", "": "no such commit", "--all": "no such commit", "^HEAD": "no such commit",
		"a.md": "no such commit", "HEAD~1..HEAD": "no such commit", "unrelated": "no commit in common",
	} {
		if _, err := (git.Repo{Dir: f.root}).ChangedSince(t.Context(), ref); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", ref, err)
		}
	}
	if _, err := (git.Repo{Dir: t.TempDir()}).ChangedSince(t.Context(), "main"); err == nil || !strings.Contains(err.Error(), "git repository") {
		t.Errorf("outside git: got %v", err)
	}
}

func TestConfigurationRunsNothing(t *testing.T) {
	f := drifted(t)
	f.commit("attributes", ".gitattributes", "*.md diff=x filter=x\n")
	for _, key := range []string{"core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "diff.x.command", "filter.x.clean", "gpg.program"} {
		f.git("", "config", key, "touch ran #")
	}
	f.git("", "config", "log.showSignature", "true")
	f.git("", "config", "filter.x.required", "true")
	f.touch("b.md")
	if got := f.told("a.md", "b.md"); got != "start > fix:a.md" {
		t.Errorf("got %s", got)
	}
	f.wantChanged(".", "HEAD~2", ".gitattributes", "a.md") // and not "ran"
}
