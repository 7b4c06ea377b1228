package workflow

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/report"
)

// startedIn is where the user's shell is, whatever -C says.
var startedIn, _ = os.Getwd()

// Command spells out a dedupe command that reaches this workspace from the
// user's shell. It quotes the arguments.
func (w Workspace) Command(args ...string) string { return w.spell("dedupe", args) }

// GitCommand is like Command, for git.
func (w Workspace) GitCommand(args ...string) string { return w.spell("git", args) }

func (w Workspace) spell(program string, args []string) string {
	if !w.reachedFromShell() {
		args = append([]string{"-C", w.Root.Dir}, args...)
	}
	for _, arg := range args {
		program += " " + ShellQuote(arg)
	}
	return program
}

// Redirect makes the commands that a message quotes in backticks reach this
// workspace. The packages that write such messages cannot know where the shell is.
func (w Workspace) Redirect(message string) string {
	return strings.NewReplacer(
		"`dedupe -C ", "`dedupe -C ", "`dedupe ", "`"+w.Command()+" ",
		"`git -C ", "`git -C ", "`git ", "`"+w.GitCommand()+" ",
	).Replace(message)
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

// ShellQuote returns a word as a POSIX shell must be given it. What cannot be
// printed is escaped within $'...', so that the command survives being shown.
func ShellQuote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:=@+,-", r)
	}
	switch {
	case word != "" && word[0] != '=' && !strings.ContainsFunc(word, special):
		return word
	case report.Printable(word) == word && !strings.ContainsAny(word, "\n\t"):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	quoted := []byte("$'")
	for _, b := range []byte(word) {
		if b >= utf8.RuneSelf || special(rune(b)) {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}
