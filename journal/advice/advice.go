// Package advice keeps the commands that a message recommends as data, so that they can
// be aimed at the right repository once it is known where the user's shell is.
package advice

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/segment/prose"
)

// A Command is one that the user may paste into a POSIX shell.
type Command struct {
	program, dir string
	args         []string
}

// Dedupe returns a dedupe command.
func Dedupe(args ...string) Command { return Command{program: "dedupe", args: args} }

// Git returns a git command.
func Git(args ...string) Command { return Command{program: "git", args: args} }

// In returns the command for a folder, unless it has one. "" is where the shell is.
func (c Command) In(dir string) Command {
	c.dir = cmp.Or(c.dir, dir)
	return c
}

// Line spells the command out, with its arguments quoted.
func (c Command) Line() string {
	line := c.program
	if c.dir != "" {
		line += " -C " + Quote(c.dir)
	}
	for _, arg := range c.args {
		line += " " + Quote(arg)
	}
	return line
}

// String is the line in backticks, as it stands in a sentence.
func (c Command) String() string { return "`" + c.Line() + "`" }

type message struct {
	error
	format string
	args   []any
}

func (m message) Unwrap() error { return m.error }

// Errorf is fmt.Errorf, for arguments among which are commands, or errors that hold some.
func Errorf(format string, args ...any) error {
	return message{fmt.Errorf(format, args...), format, args}
}

// Text returns an error's text, with each command [Command.In] a folder.
func Text(err error, dir string) string {
	m, holdsCommands := errors.AsType[message](err)
	if !holdsCommands {
		return err.Error()
	}
	args := slices.Clone(m.args)
	for n, arg := range args {
		switch arg := arg.(type) {
		case Command:
			args[n] = arg.In(dir)
		case error:
			args[n] = errors.New(Text(arg, dir))
		}
	}
	return strings.Replace(err.Error(), m.Error(), fmt.Errorf(m.format, args...).Error(), 1)
}

// Quote returns a word as a POSIX shell must be given it. What cannot be
// printed is escaped within $'...', so that the command survives being shown.
func Quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:=@+,-", r)
	}
	switch {
	case word != "" && word[0] != '=' && !strings.ContainsFunc(word, special):
		return word
	case prose.Printable(word) == word && !strings.ContainsAny(word, "\n\t"):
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
