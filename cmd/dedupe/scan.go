package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

type scanOptions struct {
	viewOptions
	judge   judgeOptions
	since   string
	history bool
	tracked bool
}

func newScanCommand() *cobra.Command {
	var opts scanOptions
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "Show copies and drift, with no change to anything",
		Long: `Show copies and drift, with no change to anything.

A scan asks a model only if --judge names one. The model overrules the rules on
the pairs that it answers, and --max-pairs spends its calls on the top of the list.`,
		Example: `  dedupe scan
  dedupe scan skills --history
  dedupe scan --history --judge claude --max-pairs 30
  dedupe scan --format html -o /tmp/report.html
  dedupe scan --fail-on drift --since origin/main`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := opts.judge.check(cmd); err != nil {
				return err
			}
			return runScan(cmd.Context(), opts, paths)
		},
	}
	opts.addFlags(cmd)
	opts.judge.addFlags(cmd)
	addChoiceFlag(cmd, &opts.gate, "fail-on", "", "exit 1 on findings of this `KIND` that the baseline does not accept", "drift", "any")
	cmd.Flags().StringVar(&opts.since, "since", "", "show only findings in files changed since `REF`; with --fail-on, only new ones")
	cmd.Flags().BoolVar(&opts.history, "history", false, "also find the commits that missed a copy, and say which commit changed which")
	cmd.Flags().BoolVar(&opts.tracked, "tracked", false, trackedUsage)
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
	r, outage := opts.scan(ctx, w, relative)
	if r == nil {
		return outage
	}
	page := r.Report(currentVersion(), opts.history)
	if opts.since != "" {
		keepTouching(page, changed, opts.since)
	}
	if opts.since != "" && opts.gate != "" {
		old, err := r.AlreadySo(ctx, opts.since)
		if err != nil {
			return err
		}
		keepNew(page, old, opts.since)
	}
	if len(page.Diverged) == 0 && slices.ContainsFunc(page.Findings, report.Listed) {
		page.Next = w.SetupCommand(relative, false)
	}
	if opts.judge.spec == "" {
		page.JudgeCommand = w.CommandOn(relative, "scan", "--judge", "claude")
	}
	if !opts.history && opts.gate == "" && w.Root.GitDir != "" {
		page.HistoryCommand = w.CommandOn(relative, "scan", "--history")
	}
	if err := opts.write(r, page); err != nil {
		return err
	}
	return cmp.Or(outage, checkGate(r, page, opts.gate))
}

// scan returns results along with an error if the model failed on some pairs.
func (o scanOptions) scan(ctx context.Context, w workflow.Workspace, paths []string) (*workflow.Results, error) {
	// A default judge is not taken up, so that a hook or CI never calls a model unasked.
	if o.judge.spec != "" {
		if err := o.judge.applyDefaults(); err != nil {
			return nil, err
		}
	}
	m, err := o.judge.open()
	if err != nil {
		return nil, err
	}
	w.TrackedOnly = o.tracked
	c, err := w.Load(paths, false)
	if err != nil {
		return nil, err
	}
	analysis, err := workflow.Classify(c, false)
	if err != nil {
		return nil, err
	}
	var notes []string
	if o.history {
		notes = w.AddMissed(ctx, c, analysis)
	}
	if m != nil {
		workflow.PairRewordedRules(c, analysis)
	}
	v, outage := giveVerdicts(ctx, m, c, analysis)
	if v == nil {
		return nil, outage
	}
	v.Notes = append(v.Notes, notes...)
	if m != nil {
		m.summarize(note)
	}
	r, err := w.ResultsOf(c, *v)
	if err != nil {
		return nil, err
	}
	return r, outage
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

func keepNew(page *report.Report, old map[string]bool, ref string) {
	before := len(page.Findings)
	page.Findings = slices.DeleteFunc(page.Findings, func(f report.Finding) bool { return old[f.ID] })
	page.Diverged = slices.DeleteFunc(page.Diverged, func(d baseline.Divergence) bool { return old[d.FindingID] })
	if left := before - len(page.Findings); left > 0 {
		page.Notes = append(page.Notes, fmt.Sprintf("Left out %s that stood at the merge base with %s.", plural(left, "finding"), ref))
	}
}
