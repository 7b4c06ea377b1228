package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/journal/advice"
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
		if gitDir := gitDirOf(dir); gitDir != "" {
			return repository{top: dir, gitDir: gitDir, hasGit: noGit == nil}, nil
		}
		if dir == filepath.Dir(dir) {
			return repository{}, refuse("%s is not in a git repository, and dedupe only changes files that git has; "+
				"run %s, commit the files and start again with %s", shown(root), advice.Git("init"), advice.Dedupe("setup"))
		}
		dir = filepath.Dir(dir)
	}
}

func gitDirOf(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	if pointer := readIfThere(gitDir); pointer != nil { // a linked work tree or a submodule
		gitDir = strings.TrimRight(strings.TrimPrefix(string(pointer), "gitdir: "), "\r\n")
		if !filepath.IsAbs(gitDir) {
			gitDir = filepath.Join(dir, gitDir)
		}
	}
	if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err != nil {
		return ""
	}
	return gitDir
}

// redirecting lists the variables, set inside hooks for instance, that would
// point git at another repository or change what a path means.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// git runs a command that only reads, with no monitor, lock or fetch.
func (r repository) git(stdin string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=", "-c", "status.showUntrackedFiles=normal"}, args...)...)
	cmd.Dir, cmd.Stdin = r.top, strings.NewReader(stdin)
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(redirecting, name)
	}), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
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
