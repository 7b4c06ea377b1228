package main

import (
	"errors"
	"fmt"
	"io/fs"

	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

// Errors travel up to exitStatus. One that carries no status is bad usage or input.
const (
	statusBadInput    = 2
	statusRefused     = 3 // nothing was changed
	statusFailed      = 4 // the judge, a write or --verify
	statusInterrupted = 130
)

var errInterrupted = withStatus(statusInterrupted, errors.New("interrupted"))

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

func withStatus(status int, err error) error {
	if err == nil {
		return nil
	}
	return statusError{err, status}
}

func refusal(format string, args ...any) error {
	return withStatus(statusRefused, fmt.Errorf(format, args...))
}

func failure(format string, args ...any) error {
	return withStatus(statusFailed, fmt.Errorf(format, args...))
}

func journalStatus(err error) error {
	switch {
	case errors.Is(err, journal.ErrRefused):
		return withStatus(statusRefused, err)
	case errors.Is(err, fs.ErrNotExist):
		return withStatus(statusBadInput, err)
	}
	return withStatus(statusFailed, err)
}

func statusOf(err error) int {
	if failed, ok := errors.AsType[gate.Failure](err); ok {
		return failed.Status()
	}
	switch known, ok := errors.AsType[statusError](err); {
	case ok:
		return known.status
	case errors.As(err, new(workflow.Failure)):
		return statusFailed
	case errors.As(err, new(workflow.Refusal)), errors.Is(err, plan.ErrBlocked):
		return statusRefused
	}
	return statusBadInput
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	note("dedupe: %s", located.Explain(err))
	return statusOf(err)
}
