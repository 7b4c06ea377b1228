// Package worktree finds a git work tree and runs git in it, for the journal and for whatever only reads.
package worktree

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/journal/advice"
)

// redirecting lists the variables, set inside hooks for instance, that would
// point git at another repository or change what a path means.
var redirecting = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Git returns a command for the repository that holds dir, which uses no monitor, takes no lock and fetches nothing.
func Git(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(redirecting, strings.ToUpper(name))
	})
	// Allowing no protocol keeps a partial clone from fetching.
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	return cmd
}

// GitDir returns the git directory of the work tree whose top is folder, or "". It does not run git.
func GitDir(folder string) (string, error) {
	const longestPointer = 1 << 16
	dotGit := filepath.Join(folder, ".git")
	if isGitDir(dotGit) {
		return filepath.EvalSymlinks(dotGit)
	}
	var pointer []byte // of a linked work tree or a submodule
	if info, err := os.Stat(dotGit); err == nil && info.Mode().IsRegular() && info.Size() <= longestPointer {
		pointer, _ = os.ReadFile(dotGit)
	}
	if len(pointer) == 0 {
		return "", nil
	}
	target, ok := strings.CutPrefix(strings.TrimSpace(string(pointer)), "gitdir: ")
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	if !ok || !isGitDir(target) {
		return "", advice.Errorf("%s does not point at a git directory; run %s, or remove the file", dotGit, advice.Git("worktree", "repair"))
	}
	return filepath.EvalSymlinks(target)
}

func isGitDir(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, "HEAD"))
	return err == nil
}

// UserFolder returns where git looks for the user's config and ignore files, or "".
func UserFolder() string {
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		return filepath.Join(config, "git")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".config", "git")
}
