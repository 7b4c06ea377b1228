package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/report"
)

const lossGate = "loss"

// runProof is dedupe context, for a change.
func runProof(ctx context.Context, opts contextOptions, paths []string) error {
	switch {
	case opts.edits.Since+opts.edits.Commit == "" && !opts.edits.Staged:
		return errors.New("--since or --commit is empty; give it a value, such as HEAD")
	case opts.gate != "" && opts.gate != lossGate:
		return fmt.Errorf("--fail-on %s is about the rules as they are; for a change, use --fail-on loss", opts.gate)
	}
	w, relative, err := locate(paths)
	if err != nil {
		return err
	}
	if len(paths) > 0 && relative[0] != "." {
		return errors.New("a change is compared for every reader that it touches; leave out the path")
	}
	if opts.edits.Staged && opts.gate != "" {
		if err := w.UnderPreCommit(ctx, &opts.edits); err != nil {
			return err
		}
	}
	result, err := w.Prove(ctx, opts.edits)
	if err != nil {
		return err
	}
	display := displayOptions(os.Stdout)
	display.All = opts.all
	err = writeOutput("", func(out io.Writer) error { return report.WriteProof(out, opts.format, result, display) })
	if err != nil || opts.gate == "" {
		return err
	}
	var matched, unread error
	if losses := result.Losses(); losses > 0 {
		matched = fmt.Errorf("--fail-on loss matched %s; put back what was not meant to go", plural(losses, "change"))
	}
	if len(result.Unread) > 0 {
		unread = fmt.Errorf("--fail-on loss could not read %s; mend that, or exclude it in %s", result.Unread[0], corpus.ConfigName)
	}
	return gate.Check(matched, unread)
}
