package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/term"

	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
	"dedupe/segment/prose"
)

// Results go to stdout; progress, warnings and prompts go to stderr. Any line
// may quote a file or a model, so all of them pass through report.Printable.

func say(format string, args ...any) {
	fmt.Fprintln(os.Stdout, prose.Printable(fmt.Sprintf(format, args...)))
}

func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, prose.Printable(fmt.Sprintf(format, args...)))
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

func plural(n int, noun string) string { return english.Plural(n, noun, "") }

// writeOutput writes a result to the file that -o names, or to stdout.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return withStatus(statusFailed, workflow.Buffered(os.Stdout, write))
	}
	if err := workflow.RefuseAsOutput(path); err != nil {
		return err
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
	return withStatus(statusFailed, cmp.Or(workflow.Buffered(target, write), target.Close()))
}

var replaceFile, writeBytes = workflow.ReplaceFile, workflow.WriteBytes

// writePatch prints a patch for a reader on a terminal, and otherwise as git apply takes it.
func writePatch(patch string) error {
	if isTerminal(os.Stdout) {
		return writeOutput("", func(w io.Writer) error { return report.WritePatch(w, patch, displayOptions(os.Stdout)) })
	}
	return writeOutput("", writeBytes([]byte(patch)))
}
