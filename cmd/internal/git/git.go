// Package git runs git commands that only read. They are all plumbing, which
// takes no pager, external diff, text conversion or signature check from the
// configuration.
package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"dedupe/journal/worktree"
)

// A Repo is the repository that holds Dir. Paths are relative to Dir.
type Repo struct {
	Dir     string
	index   string   // if not the usual one
	emptied []string // configuration keys
}

// PathsPerCommand keeps within Windows' limit on a command line.
const PathsPerCommand = 100

func (r Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	var settings []string
	for _, key := range r.emptied {
		settings = append(settings, "-c", key+"=")
	}
	cmd := worktree.Git(ctx, r.Dir, append(settings, args...)...)
	cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1")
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
