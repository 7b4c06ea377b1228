package workflow

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/journal/advice"
)

// startedIn is where the user's shell is, whatever -C says.
var startedIn, _ = os.Getwd()

// Command spells out a dedupe command that reaches this workspace from the
// user's shell. It quotes the arguments.
func (w Workspace) Command(args ...string) string {
	return advice.Dedupe(args...).In(w.dirFromShell()).Line()
}

// GitCommand is like Command, for git.
func (w Workspace) GitCommand(args ...string) string {
	return advice.Git(args...).In(w.dirFromShell()).Line()
}

// Explain returns an error's text, with the commands that it advises aimed at this workspace.
func (w Workspace) Explain(err error) string { return advice.Text(err, w.dirFromShell()) }

// dirFromShell is what a command needs after -C, or "" if it needs none.
func (w Workspace) dirFromShell() string {
	if w.reachedFromShell() {
		return ""
	}
	return w.Root.Dir
}

// CommandOn is like Command, and ends with some root-relative paths.
func (w Workspace) CommandOn(paths []string, args ...string) string {
	for _, path := range paths {
		if spelled := w.FromShell(path); spelled != "." || len(paths) > 1 {
			args = append(args, spelled)
		}
	}
	return w.Command(args...)
}

// FromShell returns a root-relative path as an argument of [Workspace.Command].
func (w Workspace) FromShell(path string) string {
	base := w.Root.Dir
	if shell, err := filepath.EvalSymlinks(startedIn); err == nil && w.reachedFromShell() {
		base = shell
	}
	relative, _ := filepath.Rel(base, filepath.Join(w.Root.Dir, filepath.FromSlash(path)))
	if path = filepath.ToSlash(cmp.Or(relative, path)); strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}

func (w Workspace) reachedFromShell() bool {
	shell, err := filepath.EvalSymlinks(startedIn)
	if err != nil || w.Root.GitDir == "" {
		return shell == w.Root.Dir
	}
	root, _, err := corpus.Locate([]string{shell})
	return err == nil && root == w.Root
}

// SetupCommand spells out the setup of some root-relative paths.
func (w Workspace) SetupCommand(paths []string, includeGitignored bool) string {
	if includeGitignored {
		return w.CommandOn(paths, "setup", "--include-gitignored")
	}
	return w.CommandOn(paths, "setup")
}

// SyncCommand spells out the command that runs [Workspace.Sync] with some options, but for who wins conflicts.
func (w Workspace) SyncCommand(o SyncOptions, more ...string) string {
	args := []string{"sync"}
	for _, flag := range [][2]string{{"--since", o.Since}, {"--commit", o.Commit}} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	switch {
	case o.Into != nil:
		args = append(args, "--into", o.Into.Root.Dir)
	case o.Upstream != nil:
		args = append(args, "--upstream", filepath.Join(o.Upstream.Root.Dir, filepath.FromSlash(o.UpstreamFolder)))
	}
	if o.Staged {
		args = append(args, "--staged")
	}
	for _, glob := range o.Except {
		args = append(args, "--except", glob)
	}
	return w.CommandOn(o.Paths, append(args, more...)...)
}
