package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/baseline"
	"dedupe/journal/advice"
)

const trackedUsage = "read only the files that git tracks"

type baselineOptions struct {
	scanOptions
	kept   bool
	only   []string
	reason string
}

func newBaselineCommand() *cobra.Command {
	var opts baselineOptions
	cmd := &cobra.Command{
		Use:   "baseline [PATH...]",
		Short: "Accept today's findings, so that scan reports only what changes",
		Long: `Accept today's findings, so that scan reports only what changes.

Give it the paths and the judge that the gate uses, so that it sees the same findings.`,
		Example: `  dedupe baseline && git add ` + baseline.Name + `
  dedupe baseline --only 3f2a9c1e --reason "These skills are installed one by one."
  dedupe baseline --kept`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			switch some := opts.kept || len(opts.only) > 0; {
			case !some && cmd.Flags().Changed("only"):
				return advice.Errorf("--only needs the id of a finding; %s lists them", advice.Dedupe("scan", "--all"))
			case !some && cmd.Flags().Changed("reason"):
				return errors.New("--reason needs --only or --kept, to say which findings it is for")
			}
			if err := opts.judge.check(cmd); err != nil {
				return err
			}
			return runBaseline(cmd.Context(), opts, paths)
		},
	}
	cmd.Flags().BoolVar(&opts.kept, "kept", false, "add only the findings that were kept in dedupe report")
	cmd.Flags().StringSliceVar(&opts.only, "only", nil, "add only the findings or divergences with these `IDS`, separated by commas")
	cmd.Flags().StringVar(&opts.reason, "reason", "", "store `TEXT` with what --only or --kept adds")
	cmd.Flags().BoolVar(&opts.tracked, "tracked", false, trackedUsage)
	cmd.Flags().BoolVar(&opts.history, "history", false, "let --only name the findings of scan --history")
	opts.judge.addFlags(cmd)
	return cmd
}

func runBaseline(ctx context.Context, opts baselineOptions, paths []string) error {
	w, relative, err := locate(paths)
	if err != nil {
		return err
	}
	defer w.Lock()()
	r, err := opts.scan(ctx, w, relative)
	if err != nil {
		return err
	}
	var accepted, watched int
	switch {
	case opts.kept:
		accepted, err = r.AcceptOnly(append(r.KeptIDs(), opts.only...), opts.reason)
	case len(opts.only) > 0:
		accepted, err = r.AcceptOnly(opts.only, opts.reason)
	default:
		for _, s := range r.Unread() {
			note("warning: the gate will pass without reading %s (%s)", s.Path, s.Detail)
		}
		accepted, watched, err = r.AcceptAll()
	}
	if err != nil {
		return err
	}
	say("Accepted %s in %s.", plural(accepted, "finding"), baseline.Name)
	if watched > 0 {
		say("It also watches %s that different texts share.", plural(watched, "passage"))
	}
	say("Next: commit it, and run `%s` in CI", w.Command("scan", "--fail-on", "any"))
	return nil
}
