package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"dedupe/cmd/internal/llm"
	"dedupe/cmd/internal/textfile"
	"dedupe/journal/advice"
)

const maxDraftBytes = 8 << 20

// variantMark opens the line above each variant in a merge draft.
const variantMark = "<<<<<<< dedupe: "

type labelledText struct{ label, text string }

func mergeDraft(variants []labelledText) string {
	var draft strings.Builder
	for _, v := range variants {
		fmt.Fprintf(&draft, "%s%s; leave one merged text and delete this line\n%s\n", variantMark, v.label, strings.TrimRight(v.text, "\r\n"))
	}
	return draft.String()
}

func checkMerged(text string) error {
	switch {
	case strings.Contains(text, variantMark):
		return errors.New("the text still has a <<<<<<< line; choose the editor again to go on where you stopped")
	case strings.TrimSpace(text) == "":
		return errors.New("the merged text is empty, so nothing was recorded")
	}
	return nil
}

// editText opens text in the user's editor. After an error it returns the text unchanged.
func editText(text string) (string, error) {
	f, err := os.CreateTemp("", "dedupe-merge-*.md")
	if err != nil {
		return text, err
	}
	keep := false
	defer func() {
		if !keep {
			os.Remove(f.Name())
		}
	}()
	_, err = f.WriteString(text)
	if err = cmp.Or(err, f.Close()); err != nil {
		return text, err
	}
	editor, file := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi"), advice.Quote(f.Name())
	if runtime.GOOS == "windows" {
		editor, file = cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "notepad"), `"`+f.Name()+`"`
	}
	cmd := shellCommand(editor + " " + file)
	cmd.Stdin = os.Stdin
	if err := cmd.Run(); err != nil {
		return text, fmt.Errorf("the editor %q failed: %w; set EDITOR to one that works", editor, err)
	}
	edited, err := textfile.Read(f.Name(), maxDraftBytes)
	if err != nil {
		keep = true // it holds the user's work
		return text, fmt.Errorf("your text was not used, and stays in %s: %w", f.Name(), err)
	}
	return string(edited), nil
}

// shellCommand runs a command line that the user gave, with its output on stderr.
func shellCommand(line string) *exec.Cmd {
	cmd := llm.ShellCommand(context.Background(), line)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	return cmd
}
