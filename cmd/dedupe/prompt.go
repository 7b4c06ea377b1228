package main

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/AlecAivazis/survey/v2"
	"github.com/AlecAivazis/survey/v2/core"
	"golang.org/x/term"

	"dedupe/cmd/internal/report"
	"dedupe/segment/prose"
)

// survey takes Ctrl-D, or an Enter typed early, for the default answer, so the
// default is always the harmless one.

func canPrompt() bool { return isTerminal(os.Stdin) && isTerminal(os.Stderr) }

// menuMargin is the columns that a menu needs beside each option.
const menuMargin = 3

func screenSize() (width, height int) {
	width, height, _ = term.GetSize(int(os.Stderr.Fd()))
	return max(cmp.Or(width, 80), 40), max(cmp.Or(height, 24), 16)
}

// choose returns the index of the option picked. The first is the default.
func choose(question string, options []string) (int, error) {
	return chooseWithin(12, question, options)
}

// chooseWithin shows at most rows options at a time, each on one row.
func chooseWithin(rows int, question string, options []string) (int, error) {
	width, _ := screenSize()
	shown := make([]string, len(options))
	for i, option := range options {
		shown[i] = report.Shorten(option, width-menuMargin)
	}
	var picked int
	err := ask(&survey.Select{Message: prose.Printable(question), Options: shown, PageSize: rows}, &picked)
	return picked, err
}

func confirm(question string) (bool, error) {
	picked, err := choose(question, []string{"no", "yes"})
	return picked == 1, err
}

func askLine(question string) (string, error) {
	var line string
	err := ask(&survey.Input{Message: question}, &line)
	return line, err
}

func ask[T any](prompt survey.Prompt, answer *T) (err error) {
	core.DisableColor = !displayOptions(os.Stderr).Color
	defer restoreTerminalOnSignal()()
	defer func() {
		// survey panics on Ctrl-D when a filter matches nothing.
		if recover() != nil {
			err = errInterrupted
		}
	}()
	for {
		err = survey.AskOne(prompt, answer, survey.WithStdio(os.Stdin, os.Stderr, os.Stderr))
		if err == nil {
			return nil
		}
		if !strings.Contains(err.Error(), "unexpected escape sequence") {
			return errInterrupted
		}
	}
}

// restoreTerminalOnSignal keeps a kill from leaving the terminal raw, with no cursor.
func restoreTerminalOnSignal() (stop func()) {
	const showCursor = "\x1b[?25h"
	state, err := term.GetState(int(os.Stdin.Fd()))
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		if _, received := <-signals; !received {
			return
		}
		if err == nil {
			_ = term.Restore(int(os.Stdin.Fd()), state)
		}
		fmt.Fprintln(os.Stderr, showCursor)
		os.Exit(statusInterrupted)
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}
