package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"dedupe/journal/advice"
	"dedupe/journal/worktree"
)

// A repository is a work tree and its own git directory.
type repository struct {
	top, gitDir string
	hasGit      bool // whether git is installed
}

// findRepository needs neither git nor a repository that go-git can open, so
// that nothing stands between a user and a rollback.
func findRepository(root string) (repository, error) {
	dir, err := filepath.Abs(root)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return repository{}, refuse("cannot read %s: %v", shown(root), cause(err))
	}
	_, noGit := exec.LookPath("git")
	for {
		if gitDir, _ := worktree.GitDir(dir); gitDir != "" {
			return repository{top: dir, gitDir: gitDir, hasGit: noGit == nil}, nil
		}
		if dir == filepath.Dir(dir) {
			return repository{}, refuse("%s is not in a git repository, and dedupe only changes files that git has; "+
				"run %s, commit the files and start again with %s", shown(root), advice.Git("init"), advice.Dedupe("setup"))
		}
		dir = filepath.Dir(dir)
	}
}

// git runs a command that only reads.
func (r repository) git(stdin string, args ...string) (string, error) {
	cmd := worktree.Git(context.Background(), r.top, append([]string{"-c", "status.showUntrackedFiles=normal"}, args...)...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said, _, _ := bytes.Cut(bytes.TrimSpace(exit.Stderr), []byte("\n"))
		return "", fmt.Errorf("git %s: %s (%w)", args[0], shown(string(said)), err)
	}
	return string(out), err
}

// gitList runs a command that prints NUL-terminated items. Exit status 1 is how
// git says that there are none.
func (r repository) gitList(stdin string, args ...string) ([]string, error) {
	out, err := r.git(stdin, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil, nil
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}
