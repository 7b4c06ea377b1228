// Package git runs git commands that only read. They are all plumbing, which
// takes no pager, external diff, text conversion or signature check from the
// configuration.
package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// A Repo is the repository that holds Dir. Paths are relative to Dir.
type Repo struct {
	Dir     string
	index   string   // if not the usual one
	emptied []string // configuration keys
}

// A git hook sets these for its own repository, which need not be this one.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor="}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(hookVariables, strings.ToUpper(name))
	})
	// Allowing no protocol keeps a partial clone from fetching.
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=")
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	first, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i, key := range r.emptied {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", first+i, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=", first+i))
	}
	cmd.Env = append(cmd.Env, fmt.Sprint("GIT_CONFIG_COUNT=", first+len(r.emptied)))
	return cmd
}

// Run returns a command's output without its last newline.
func (r Repo) Run(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("git %s said %q", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Items splits the output of a command run with -z.
func Items(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Shallow reports whether the clone lacks its older commits.
func (r Repo) Shallow(ctx context.Context) (bool, error) {
	out, err := r.Run(ctx, "", "rev-parse", "--is-shallow-repository")
	return out == "true", err
}

// Files lists what git tracks or would offer to add. It includes deleted
// files, and a submodule or nested repository as one path.
func (r Repo) Files(ctx context.Context, includeIgnored bool) ([]string, error) {
	exclude := "--exclude-standard"
	if includeIgnored {
		exclude = "--exclude=node_modules/"
	}
	out, err := r.Run(ctx, "", "ls-files", "-z", "--cached", "--others", exclude)
	return Items(strings.ReplaceAll(out, "/\x00", "\x00")), err
}
