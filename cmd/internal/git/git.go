// Package git runs git commands that only read. They are all plumbing, which
// takes no pager, external diff, text conversion or signature check from the
// configuration.
package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A Repo is the repository that holds Dir. Paths are relative to Dir.
type Repo struct {
	Dir     string
	index   string   // if not the usual one
	emptied []string // configuration keys
}

// PathsPerCommand keeps within Windows' limit on a command line.
const PathsPerCommand = 100

// A git hook sets these for its own repository, which need not be this one.
var hookVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	settings := []string{"-c", "core.fsmonitor="}
	for _, key := range r.emptied {
		settings = append(settings, "-c", key+"=")
	}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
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

// Tracked is like Files, without those that git would only offer to add.
func (r Repo) Tracked(ctx context.Context) ([]string, error) {
	out, err := r.Run(ctx, "", "ls-files", "-z", "--cached")
	return Items(out), err
}
