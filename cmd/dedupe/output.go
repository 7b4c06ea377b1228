package main

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/term"

	"dedupe/cmd/internal/report"
)

// Results go to stdout; progress, warnings and prompts go to stderr. Any line
// may quote a file or a model, so all of them pass through report.Printable.

func say(format string, args ...any) {
	fmt.Fprintln(os.Stdout, report.Printable(fmt.Sprintf(format, args...)))
}

func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, report.Printable(fmt.Sprintf(format, args...)))
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// displayOptions suit what is written to f.
func displayOptions(f *os.File) report.Options {
	if !isTerminal(f) {
		return report.Options{}
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return report.Options{Color: os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb", Width: width}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var shellSafe = regexp.MustCompile(`^[\pL\pN_./:=@+,-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// writeOutput writes a result to the file that -o names, or to stdout.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return withStatus(statusFailed, buffered(os.Stdout, write))
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: its folder does not exist; create it or choose another path", path)
	}
	if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
		return replaceFile(path, write)
	}
	// A device, pipe or link must be written through, not replaced.
	target, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("%w; choose another path for -o", err)
	}
	return withStatus(statusFailed, cmp.Or(buffered(target, write), target.Close()))
}

func buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	return cmp.Or(write(buffer), buffer.Flush())
}

// replaceFile leaves path wholly old or wholly new.
func replaceFile(path string, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), ".dedupe-"+rand.Text()+".tmp")
	mode := os.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err == nil {
		if err = cmp.Or(buffered(f, write), f.Sync(), f.Close()); err == nil {
			err = os.Rename(temporary, path)
		}
	}
	if err == nil {
		return nil
	}
	_ = os.Remove(temporary)
	if onPath, ok := errors.AsType[*os.PathError](err); ok {
		err = onPath.Err
	}
	return failure("cannot write %s: %w; check the folder's permissions and free space", path, err)
}
