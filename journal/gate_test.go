package journal

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

// A gateCase prepares a repository. Its dirty field is checked against real git.
type gateCase struct {
	name    string
	init    []string
	prepare func(*testing.T, *tree)
	dirty   bool   // `git status --porcelain` prints something
	refusal string // a part of the refusal, or empty if the apply goes through
	doubt   bool   // goes through, but only if git is installed
}

func gitSteps(commands ...string) func(*testing.T, *tree) {
	return func(_ *testing.T, w *tree) {
		for _, command := range commands {
			w.git(strings.Fields(command)...)
		}
	}
}

func withSubmodule(t *testing.T, w *tree) {
	w.git("submodule", "-q", "add", newTree(t).root, "sub")
	w.commit()
}

func inLinkedWorktree(t *testing.T, w *tree) {
	linked := t.TempDir()
	w.git("worktree", "add", "-q", "-b", "linked", linked)
	w.root = linked
}

func withHome(t *testing.T) *tree {
	home := &tree{t, t.TempDir()}
	t.Setenv("HOME", home.root)
	t.Setenv("USERPROFILE", home.root)
	return home
}

// checkOutAgain leaves the first file as git writes it, with a time that makes
// a reader look at its bytes.
func (w *tree) checkOutAgain() {
	w.git("add", "--renormalize", ".")
	w.commit()
	w.must(os.Remove(w.path("a/one.md")))
	w.git("checkout", ".")
	w.must(os.Chtimes(w.path("a/one.md"), time.Time{}, time.Now().Add(-time.Hour)))
}

var gateCases = []gateCase{
	{name: "clean", prepare: gitSteps()},
	{name: "detached", prepare: gitSteps("checkout -q --detach")},
	{name: "modified", prepare: func(_ *testing.T, w *tree) { w.write("other.txt", "changed") }, dirty: true, refusal: "other.txt"},
	{name: "staged", prepare: gitSteps("mv other.txt moved.txt"), dirty: true, refusal: "moved.txt"},
	{name: "untracked, hidden by a setting", prepare: func(_ *testing.T, w *tree) {
		w.git("config", "status.showUntrackedFiles", "no")
		w.write("stray.txt", "")
	}, dirty: true, refusal: "stray.txt"},
	{name: "no commit yet", prepare: func(_ *testing.T, w *tree) {
		w.git("checkout", "-q", "--orphan", "fresh")
		w.git("rm", "-qr", "--cached", ".")
		w.write(".git/info/exclude", "*\n")
	}, refusal: "no commit"},
	{name: "linked work tree", prepare: inLinkedWorktree},
	{name: "linked work tree, dirty", prepare: func(t *testing.T, w *tree) {
		inLinkedWorktree(t, w)
		w.write("stray.txt", "")
	}, dirty: true, refusal: "stray.txt"},
	{name: "linked work tree, info/exclude", prepare: func(t *testing.T, w *tree) {
		w.write(".git/info/exclude", "*.log\n")
		inLinkedWorktree(t, w)
		w.write("x.log", "")
	}},
	{name: "submodule", prepare: withSubmodule, doubt: true},
	{name: "submodule, dirty but hidden by a setting", prepare: func(t *testing.T, w *tree) {
		withSubmodule(t, w)
		w.git("config", "diff.ignoreSubmodules", "all")
		w.write("sub/stray.txt", "")
	}, dirty: true, refusal: "sub"},
	{name: "inside a submodule", prepare: func(t *testing.T, w *tree) {
		withSubmodule(t, w)
		w.root = w.path("sub")
	}},
	{name: "sparse checkout", prepare: func(_ *testing.T, w *tree) {
		w.write("far/away.md", "")
		w.commit()
		w.git("sparse-checkout", "set", "--sparse-index", "a", "b", "shared")
	}, doubt: true},
	{name: "new file is outside the sparse checkout", prepare: func(_ *testing.T, w *tree) {
		w.write(shared, "")
		w.commit()
		w.git("sparse-checkout", "set", "a", "b")
	}, refusal: "not checked out"},
	{name: "split index", prepare: gitSteps("update-index --split-index"), doubt: true},
	{name: "SHA-256", init: []string{"--object-format=sha256"}, prepare: gitSteps(), doubt: true},
	{name: "config that go-git rejects", prepare: gitSteps("config branch.main.rebase merges"), doubt: true},
	{name: "autocrlf", prepare: func(_ *testing.T, w *tree) {
		w.git("config", "core.autocrlf", "true")
		w.checkOutAgain()
	}, doubt: true},
	{name: "eol=crlf", prepare: func(_ *testing.T, w *tree) {
		w.write(".gitattributes", "* text=auto eol=crlf\n")
		w.checkOutAgain()
	}, doubt: true},
	{name: "keyword expansion", prepare: func(_ *testing.T, w *tree) {
		w.write(".gitattributes", "*.md ident\n")
		w.write("a/one.md", textA+"$Id$\n")
		w.checkOutAgain()
	}, doubt: true},
	{name: "core.fileMode=false", prepare: func(t *testing.T, w *tree) {
		needUnix(t)
		w.git("config", "core.fileMode", "false")
		w.must(os.Chmod(w.path("b/two.md"), 0o755))
	}, doubt: true},
	{name: "info/exclude", prepare: func(_ *testing.T, w *tree) {
		w.write(".git/info/exclude", "*.log\n")
		w.write("x.log", "")
	}},
	{name: "global ignore file", prepare: func(t *testing.T, w *tree) {
		withHome(t).write(".config/git/ignore", "*.log\n")
		w.write("x.log", "")
	}},
	{name: "core.excludesFile, overruled in the tree", prepare: func(t *testing.T, w *tree) {
		home := withHome(t)
		home.write(".gitconfig", "[core]\nexcludesfile = ~/mine\n")
		home.write("mine", "*.log\n")
		w.write(".gitignore", "!x.log\n")
		w.commit()
		w.write("a.log", "")
		w.write("x.log", "")
	}, dirty: true, refusal: "clean: x.log;"},
	{name: "new file globally ignored", prepare: func(t *testing.T, _ *tree) {
		withHome(t).write(".config/git/ignore", "shared/\n")
	}, refusal: "would ignore " + shared},
	{name: "ignored target", prepare: func(_ *testing.T, w *tree) {
		w.git("rm", "-q", "--cached", "b/two.md")
		w.write(".gitignore", "two.md\n")
		w.commit()
	}, refusal: "b/two.md is not a committed file"},
	{name: "skip-worktree target", prepare: gitSteps("update-index --skip-worktree b/two.md"), refusal: "b/two.md is marked"},
	{name: "skip-worktree target, edited", prepare: func(_ *testing.T, w *tree) {
		w.git("update-index", "--skip-worktree", "b/two.md")
		w.write("b/two.md", textB+"!")
	}, refusal: "b/two.md differs"},
	{name: "assume-unchanged target, edited", prepare: func(_ *testing.T, w *tree) {
		w.git("update-index", "--assume-unchanged", "b/two.md")
		w.write("b/two.md", textB+"!")
	}, refusal: "b/two.md differs"},
	{name: "skip-worktree bystander", prepare: gitSteps("update-index --skip-worktree other.txt"), doubt: true},
	{name: "merge under way", prepare: gitSteps("checkout -q -b side", "commit -q --allow-empty -m side", "checkout -q main",
		"merge -q --no-ff --no-commit side"), refusal: "a merge is under way"},
	{name: "rebase under way", prepare: func(_ *testing.T, w *tree) {
		_, _ = w.tryGit("rebase", "--root", "--exec", "false") // stops, as intended
	}, refusal: "a rebase is under way"},
	{name: "index locked", prepare: func(_ *testing.T, w *tree) { w.write(".git/index.lock", "") }, refusal: "index.lock"},
}

func TestGateAgreesWithGit(t *testing.T) {
	for _, c := range gateCases {
		t.Run(c.name, func(t *testing.T) {
			w := newTree(t, c.init...)
			c.prepare(t, w)
			status := w.git("--no-optional-locks", "status", "--porcelain", "-unormal", "--ignore-submodules=none")
			if (status != "") != c.dirty {
				t.Fatalf("git status printed %q", status)
			}
			if c.dirty {
				w.wantError(Check(w.root), ErrRefused, c.refusal)
			}
			before := w.snapshot()
			withGit := os.Getenv("PATH")

			t.Setenv("PATH", t.TempDir())
			_, err := Apply(w.root, w.changes(), nil)
			switch {
			case c.refusal != "":
				w.wantError(err, ErrRefused)
			case c.doubt && errors.Is(err, ErrRefused):
				w.wantError(err, ErrRefused, "git is not installed")
			default:
				w.must(err)
				w.rollback(Undo{})
			}
			w.wantSnapshot(before)

			t.Setenv("PATH", withGit)
			if c.refusal != "" {
				w.wantApplyRefused(w.changes(), c.refusal)
				return
			}
			w.apply(w.changes()...)
			w.wantFile(shared, steps)
			w.rollback(Undo{})
			w.wantSnapshot(before)
		})
	}
}

func TestNothingIsWrittenIntoASubmodule(t *testing.T) {
	w := newTree(t)
	withSubmodule(t, w)
	w.wantApplyRefused([]Change{w.change("sub/a/one.md", [3]string{"fix", ruleOld, ruleNew})}, "sub is a submodule")
	w.wantApplyRefused([]Change{creation("sub/x.md", "f", "x")}, "sub is a submodule")
	w.git("submodule", "-q", "deinit", "sub")
	w.wantApplyRefused([]Change{creation("sub/x.md", "f", "x")}, "sub as a submodule")
}

func TestEachWorkTreeHasItsOwnJournal(t *testing.T) {
	w := newTree(t)
	first := *w
	inLinkedWorktree(t, w)
	w.apply(w.changes()...)
	if entries, err := Log(first.root); len(entries) != 0 || err != nil {
		t.Errorf("the first work tree has %v, %v", entries, err)
	}
}

func TestGateIgnoresTheMonitorAndAHooksEnvironment(t *testing.T) {
	needUnix(t)
	w, other := newTree(t), newTree(t)
	other.write("stray.txt", "")
	w.git("config", "core.fsmonitor", "touch ran #")
	t.Setenv("GIT_DIR", other.path(".git"))
	t.Setenv("GIT_WORK_TREE", other.root)
	before := w.snapshot()
	w.apply(w.changes()...)
	w.rollback(Undo{KeepLaterEdits: true})
	w.wantSnapshot(before)
}
