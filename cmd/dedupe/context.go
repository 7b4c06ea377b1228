package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/workflow"
)

type contextOptions struct {
	judgeOptions
	agent, format, gate string
	all                 bool
	edits               workflow.SyncOptions
}

func newContextCommand() *cobra.Command {
	var opts contextOptions
	cmd := &cobra.Command{
		Use:   "context [PATH]",
		Short: "Show what each agent loads, and the rules that repeat or conflict in it",
		Long: `Show what each agent loads when it starts in PATH, why, and what that costs.
Then list the rules that repeat or conflict within it. Nothing is changed.

With --since, --commit or --staged, show instead what that change did to every
agent, skill and doc: the rules that are lost, reworded or only behind a pointer,
and the links that broke.`,
		Example: `  dedupe context
  dedupe context packages/api --agent codex
  dedupe context --all --fail-on conflict
  dedupe context --judge claude
  dedupe context --since HEAD --fail-on loss`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if err := opts.check(cmd); err != nil {
				return err
			}
			if !cmd.Flags().Changed("since") && !cmd.Flags().Changed("commit") && !opts.edits.Staged {
				return runContext(cmd.Context(), opts, paths)
			}
			return runProof(cmd.Context(), opts, paths)
		},
	}
	var ids []string
	for _, a := range agents.Modelled() {
		ids = append(ids, a.ID())
	}
	addChoiceFlag(cmd, &opts.agent, "agent", "", "show only the agent of this `NAME`", ids...)
	addChoiceFlag(cmd, &opts.format, "format", "text", "output `FORMAT`", "text", "json")
	addChoiceFlag(cmd, &opts.gate, "fail-on", "", "exit 1 on rules of this `KIND`", string(rules.Conflict), string(rules.Repeat), "any", lossGate)
	cmd.Flags().BoolVar(&opts.all, "all", false, "cover every folder, conditional rules, and rules that different agents get from different files")
	cmd.Flags().StringVar(&opts.edits.Since, "since", "", "show what was lost since the merge base with `REF`, uncommitted edits included")
	cmd.Flags().StringVar(&opts.edits.Commit, "commit", "", "show what the commit `REV` lost")
	cmd.Flags().BoolVar(&opts.edits.Staged, "staged", false, "show what the staged edits lose")
	opts.addFlags(cmd)
	cmd.MarkFlagsMutuallyExclusive("since", "commit", "staged", "agent")
	cmd.MarkFlagsMutuallyExclusive("since", "commit", "staged", "judge")
	return cmd
}

func runContext(ctx context.Context, opts contextOptions, paths []string) error {
	if opts.gate == lossGate {
		return errors.New("--fail-on loss is about a change; add --since REF, --commit REV or --staged")
	}
	w, relative, err := locate(paths)
	if err != nil {
		return err
	}
	m, err := opts.open()
	if err != nil {
		return err
	}
	x, err := w.Context(relative[0], opts.agent, opts.all)
	if err != nil {
		return err
	}
	var outage error
	if m != nil {
		if outage = m.consult(ctx, "reading", x.Judge); outage != nil && statusOf(outage) != statusFailed {
			return outage
		}
		m.summarize(note)
	}
	page := report.Context{Context: x, Judged: m != nil}
	page.Groups, page.Doubtful = x.Groups()
	if slices.ContainsFunc(page.Groups, func(g *rules.Group) bool { return g.Why == rules.WordForWord && !g.Apart }) {
		page.Next = w.Command("scan")
	}
	display := displayOptions(os.Stdout)
	display.Gate = opts.gate
	err = writeOutput("", func(out io.Writer) error { return report.WriteContext(out, opts.format, page, display) })
	return cmp.Or(err, outage, checkContextGate(w, page, opts.gate))
}

func checkContextGate(w workflow.Workspace, page report.Context, name string) error {
	if name == "" {
		return nil
	}
	var matched, unread error
	failing := slices.DeleteFunc(slices.Clone(page.Groups), func(g *rules.Group) bool { return name != "any" && string(g.Kind) != name })
	if len(failing) > 0 {
		matched = fmt.Errorf("--fail-on %s matched %s; settle them, or put <!-- dedupe:ignore --> before one copy", name, plural(len(failing), "rule"))
	}
	for _, v := range slices.Backward(page.Views) {
		if at := slices.IndexFunc(v.Files, func(f *agents.File) bool { return f.State == agents.Unreadable }); at >= 0 {
			unread = fmt.Errorf("--fail-on %s could not read %s; `%s` says why", name, v.Files[at].Path, w.Command("scan", "--all"))
		}
	}
	return gate.Check(matched, unread)
}
