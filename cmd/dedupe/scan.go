package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/report"
)

type scanOptions struct {
	viewOptions
	since   string
	history bool
}

func newScanCommand() *cobra.Command {
	var opts scanOptions
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Show copies and drift, with no model and no change to anything",
		Example: `  dedupe scan
  dedupe scan skills --history
  dedupe scan --format html -o report.html
  dedupe scan --fail-on drift --since origin/main`,
		RunE: func(cmd *cobra.Command, paths []string) error { return runScan(cmd.Context(), opts, paths) },
	}
	opts.addFlags(cmd)
	addChoiceFlag(cmd, &opts.gate, "fail-on", "", "exit 1 on findings of this `KIND` that the baseline does not accept", "drift", "any")
	cmd.Flags().StringVar(&opts.since, "since", "", "show only findings that touch files changed since `REF`")
	cmd.Flags().BoolVar(&opts.history, "history", false, "say which commit changed which copy")
	return cmd
}

func runScan(ctx context.Context, opts scanOptions, paths []string) error {
	w, relative, err := locate(paths)
	if err != nil {
		return err
	}
	var changed map[string]bool
	if opts.since != "" {
		if changed, err = (git.Repo{Dir: w.Root.Dir}).ChangedSince(ctx, opts.since); err != nil {
			return err
		}
	}
	r, err := w.Scan(relative)
	if err != nil {
		return err
	}
	page := r.Report(currentVersion(), opts.history)
	if opts.since != "" {
		keepTouching(page, changed, opts.since)
	}
	if slices.ContainsFunc(page.Findings, report.Listed) {
		page.Next = w.SetupCommand(relative, false)
	}
	if err := opts.write(r, page); err != nil {
		return err
	}
	return checkGate(r, page, opts.gate)
}

func keepTouching(page *report.Report, changed map[string]bool, ref string) {
	before := len(page.Findings)
	page.Findings = slices.DeleteFunc(page.Findings, func(f report.Finding) bool {
		return !slices.ContainsFunc(f.Sites, func(s classify.Site) bool { return changed[s.Path] })
	})
	page.Diverged = slices.DeleteFunc(page.Diverged, func(d baseline.Divergence) bool {
		return !slices.ContainsFunc(slices.Concat(d.Changed, d.Unchanged), func(p baseline.Place) bool { return changed[p.Path] })
	})
	page.Notes = append(page.Notes, fmt.Sprintf("Left out %s in files unchanged since %s.", plural(before-len(page.Findings), "finding"), ref))
}
