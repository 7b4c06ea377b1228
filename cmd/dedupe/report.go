package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

type reportOptions struct {
	viewOptions
	approve, keep, skip, deferred, sync []string
	way, owner, home, name, show        string
	formatGiven                         bool
}

func newReportCommand() *cobra.Command {
	var opts reportOptions
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Phase 3: show the findings and record what to do about each",
		Long: `Phase 3: show the findings and record what to do about each.

On a terminal it asks about each finding, unless --format or a decision is given.
No file is edited until apply. Paths in --owner, --sync and --home start at the
root of the repository, like those in the report.`,
		Example: `  dedupe report
  dedupe report --show 5d41402abc4b
  dedupe report --approve 5d41402abc4b,7c211433f020
  dedupe report --approve 5d41402abc4b --as import --owner AGENTS.md
  dedupe report --approve 5d41402abc4b --home shared --name release-steps
  dedupe report --sync 9e107d9d372b=skills/deploy/SKILL.md:12
  dedupe report --format html -o /tmp/report.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.formatGiven = cmd.Flags().Changed("format") || opts.output != ""
			return runReport(opts)
		},
	}
	opts.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&opts.show, "show", "", "show the finding with this `ID` in full, with its edit")
	flags.StringSliceVar(&opts.approve, "approve", nil, "approve the edits of these `IDS`")
	flags.StringVar(&opts.way, "as", "", "the `WAY` in which the other copies get the text: "+plan.Join(plan.AllWays))
	flags.StringVar(&opts.owner, "owner", "", "the `PATH` of the copy that stays, and whose wording wins")
	flags.StringVar(&opts.home, "home", "", "put the shared files of --approve in `DIR`, even outside an install unit")
	flags.StringVar(&opts.name, "name", "", "call the shared file of one --approve `NAME`")
	flags.StringArrayVar(&opts.sync, "sync", nil, "settle drift in favour of one copy: `ID=PATH:LINE`")
	flags.StringSliceVar(&opts.keep, "keep", nil, "keep the copies of these `IDS`, and remember that in later runs")
	flags.StringSliceVar(&opts.skip, "skip", nil, "leave these `IDS` alone this time")
	flags.StringSliceVar(&opts.deferred, "defer", nil, "set these `IDS` aside as drift to settle by hand")
	for _, name := range []string{"show", "approve", "keep", "skip", "defer"} {
		completeFlag(cmd, name, completeWith(findingIDs))
	}
	completeFlag(cmd, "as", cobra.FixedCompletions(strings.Split(plan.Join(plan.AllWays), ", "), cobra.ShellCompDirectiveNoFileComp))
	completeFlag(cmd, "sync", completeWith(syncChoices))
	return cmd
}

func runReport(opts reportOptions) error {
	if opts.steers() && len(opts.approve) == 0 && opts.show == "" {
		return errors.New("--as, --owner, --home and --name go with --approve, or with --show ID for a preview")
	}
	if opts.name != "" && len(opts.approve) > 1 {
		return errors.New("--name names one file; approve one finding with it")
	}
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	r, err := w.OpenDecided()
	if err != nil {
		return err
	}
	if r.Lapsed {
		r.Notes = append(r.Notes, "Earlier approvals were for other verdicts and no longer count.")
	}
	made, err := opts.decisions(r)
	if err != nil {
		return err
	}
	if len(made) > 0 {
		waiting, err := r.Decide(made)
		if err != nil {
			return err
		}
		r.Replan()
		for _, id := range slices.Sorted(maps.Keys(waiting)) {
			note("Not approved: %v", waiting[id])
		}
	}
	switch {
	case opts.show != "":
		return showFinding(r, opts)
	case opts.formatGiven:
	case len(made) > 0:
		acknowledge(r, made)
		return nil
	case canPrompt() && isTerminal(os.Stdout):
		return runInterview(r, opts.viewOptions)
	}
	page := r.Report(currentVersion(), true)
	page.Next, page.Ways = r.NextCommand(), r.Plan.Ways
	if r.Judge == rulesJudge {
		page.JudgeCommand = r.Command("analyze", "--judge", "claude")
	}
	return opts.write(r, page)
}

func (o reportOptions) choice(r *workflow.Results) plan.Choice {
	return plan.Choice{Way: plan.Way(o.way), Owner: r.RootRelative(o.owner), Home: r.RootRelative(o.home), Name: o.name}
}

func (o reportOptions) steers() bool { return o.way+o.owner+o.home+o.name != "" }

// syncArgument also finds where one choice ends in a comma-separated list, since a path may hold commas.
const syncArgument = `(?s)^([^=,]+)=(.+?):(\d+)(?:$|,( *[[:xdigit:]]{4,}=.*)?$)`

// decisions gathers what the flags decide, by finding.
func (o reportOptions) decisions(r *workflow.Results) (map[string]workflow.Decision, error) {
	made := map[string]workflow.Decision{}
	add := func(given string, d workflow.Decision) error {
		id, err := r.ResolveID(given)
		if earlier, repeated := made[id]; repeated && earlier != d {
			return fmt.Errorf("finding %s is given two decisions; choose one", id)
		}
		made[id] = d
		return err
	}
	for _, group := range []struct {
		ids []string
		workflow.Decision
	}{
		{o.approve, workflow.Decision{Kind: decision.Approve, Choice: o.choice(r)}},
		{o.keep, workflow.Decision{Kind: decision.Keep}}, {o.skip, workflow.Decision{Kind: decision.Skip}}, {o.deferred, workflow.Decision{Kind: decision.Defer}},
	} {
		for _, id := range group.ids {
			if err := add(id, group.Decision); err != nil {
				return nil, err
			}
		}
	}
	for _, rest := range o.sync {
		for first := true; first || rest != ""; first = false {
			match := regexp.MustCompile(syncArgument).FindStringSubmatch(rest)
			if match == nil {
				return nil, fmt.Errorf("--sync %q: want ID=PATH:LINE, naming a line of the copy that is right", rest)
			}
			line, _ := strconv.Atoi(match[3])
			if err := add(match[1], workflow.Decision{Kind: decision.Sync, Choice: plan.Choice{SyncPath: r.RootRelative(match[2]), SyncLine: line}}); err != nil {
				return nil, err
			}
			rest = match[4]
		}
	}
	return made, nil
}

func acknowledge(r *workflow.Results, made map[string]workflow.Decision) {
	for _, f := range r.Findings {
		d, isNew := made[f.ID]
		if !isNew {
			continue
		}
		action := r.Plan.Offer(f.ID).Action
		if !d.Edits() || action == nil {
			say("%s %s", f.ID, d.Kind)
			continue
		}
		say("%s %s: %s", f.ID, d.Kind, action.Summary)
		for _, text := range report.Consequences(action) {
			say("  %s", text)
		}
	}
	if next := r.NextCommand(); next != "" {
		say("Next: %s", next)
	}
}

func showFinding(r *workflow.Results, opts reportOptions) error {
	id, err := r.ResolveID(opts.show)
	if err != nil {
		return err
	}
	page := r.Report(currentVersion(), true)
	f := page.Findings[slices.IndexFunc(page.Findings, func(f report.Finding) bool { return f.ID == id })]
	patch := r.PlannedPatch(id)
	if opts.steers() {
		if f.Offer, patch, err = r.Preview(id, opts.choice(r)); err != nil {
			return err
		}
	}
	if err := r.RefuseAsOutput(opts.output); err != nil {
		return err
	}
	return writeOutput(opts.output, func(w io.Writer) error {
		return errors.Join(report.WriteFinding(w, page, f, opts.options()), report.WritePatch(w, patch, opts.options()))
	})
}
