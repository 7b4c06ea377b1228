package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"unicode"

	"dedupe/journal/advice"
)

// An outcome is an error of a kind that callers test for. Its text does not
// repeat the kind.
type outcome struct {
	error
	kind error
}

func (o outcome) Is(kind error) bool { return kind == o.kind }

// As lets the advice be found, and nothing that caused the error be mistaken for its kind.
func (o outcome) As(target any) bool { return errors.As(o.error, target) }

func refuse(format string, args ...any) error {
	return outcome{advice.Errorf(format, args...), ErrRefused}
}

func unknown(format string, args ...any) error {
	return outcome{advice.Errorf(format, args...), fs.ErrNotExist}
}

// fail wraps nothing, so that a write that failed on a missing folder cannot be
// mistaken for an unknown id.
func fail(format string, args ...any) error {
	return outcome{advice.Errorf(format, args...), nil}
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

// nextStep is what to do after each refusal that both kinds of write can meet.
var nextStep = map[Kind]struct{ create, edit, stale, twice, nothing error }{
	KindApply: {
		create:  chooseHome,
		edit:    leaveFindingOut,
		stale:   advice.Errorf("start again with %s", advice.Dedupe("setup")),
		twice:   advice.Errorf("approve fewer findings at a time with %s", advice.Dedupe("report")),
		nothing: advice.Errorf("approve a finding with %s", advice.Dedupe("report")),
	},
	KindSync: {
		create: errLeaveFileOut, edit: errLeaveFileOut, twice: errLeaveFileOut,
		stale: errors.New("run the command again"), nothing: errors.New("the copies are in step"),
	},
}

var (
	chooseHome      = advice.Errorf("choose another folder with %s", advice.Dedupe("report", "--approve", "ID", "--home", "DIR"))
	leaveFindingOut = advice.Errorf("leave it out with %s", advice.Dedupe("report", "--skip", "ID"))
	errLeaveFileOut = errors.New("leave it out with --except GLOB")

	applyCommand, logCommand, statusCommand = advice.Dedupe("apply"), advice.Dedupe("log"), advice.Git("status")
)
