package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode"
)

// An outcome is an error of a kind that callers test for. Its text does not
// repeat the kind.
type outcome struct {
	kind error
	text string
}

func (o outcome) Error() string { return o.text }
func (o outcome) Unwrap() error { return o.kind }

func refuse(format string, args ...any) error {
	return outcome{ErrRefused, fmt.Sprintf(format, args...)}
}

func unknown(format string, args ...any) error {
	return outcome{fs.ErrNotExist, fmt.Sprintf(format, args...)}
}

// fail wraps nothing, so that a write that failed on a missing folder cannot be
// mistaken for an unknown id.
func fail(format string, args ...any) error {
	return outcome{nil, fmt.Sprintf(format, args...)}
}

// cause drops the system call and the temporary name from an error.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}

// shown quotes a file name that would otherwise disturb a terminal.
func shown(name string) string {
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }) {
		return strconv.Quote(name)
	}
	return name
}

// listed names the first few files and counts the rest.
func listed(names []string) string {
	const most = 5
	var few []string
	for _, name := range names[:min(len(names), most)] {
		few = append(few, shown(name))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(few, ", "), len(names)-most)
	}
	return strings.Join(few, ", ")
}

// advice is the next step after each refusal that both kinds of write can meet.
var advice = map[Kind]struct{ create, edit, stale, twice, nothing string }{
	KindApply: {
		create: adviceHome, edit: "leave it out with `dedupe report --skip ID`", stale: "start again with `dedupe setup`",
		twice: "approve fewer findings at a time with `dedupe report`", nothing: "approve a finding with `dedupe report`",
	},
	KindSync: {
		create: adviceExcept, edit: adviceExcept, stale: "run the command again",
		twice: adviceExcept, nothing: "the copies are in step",
	},
}

const (
	adviceHome   = "choose another folder with `dedupe report --approve ID --home DIR`"
	adviceExcept = "leave it out with --except GLOB"
)

func (k Kind) again() string { return "run `dedupe " + string(k) + "` again" }

// shellWord quotes a word of a command that the user may paste.
func shellWord(word string) string {
	if word != "" && strings.Trim(word, pathBytes+":") == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
