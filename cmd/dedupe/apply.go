package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

type applyOptions struct {
	yes, dryRun, rollback bool
	verify                string
	undo                  journal.Undo
}

func newApplyCommand() *cobra.Command {
	var opts applyOptions
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Phase 4: make the approved edits, in a clean git tree, with an undo",
		Example: `  dedupe apply
  dedupe apply --dry-run | git apply --stat
  dedupe apply --yes --verify 'make lint'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if opts.rollback {
				return cobra.MaximumNArgs(1)(cmd, args)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if opts.rollback {
				return runRollback(opts.undo, args)
			}
			if opts.undo != (journal.Undo{}) {
				return errors.New("--finding and --keep-later-edits go with `dedupe rollback`")
			}
			return runApply(cmd.Context(), opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&opts.yes, "yes", "y", false, "do not confirm each approved finding again")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "print the edits as a patch and change nothing")
	flags.StringVar(&opts.verify, "verify", "", "run `CMD` at the root after editing, and roll back if it fails")
	flags.BoolVar(&opts.rollback, "rollback", false, "the same as dedupe rollback")
	addUndoFlags(cmd, &opts.undo)
	cmd.MarkFlagsMutuallyExclusive("rollback", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("rollback", "verify")
	return cmd
}

func runApply(ctx context.Context, opts applyOptions) error {
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	if !opts.dryRun {
		if err := journal.Check(w.Root.Dir); err != nil {
			return journalStatus(err)
		}
	}
	r, err := w.OpenDecided()
	if err != nil {
		return err
	}
	chosen, err := r.Approved()
	if err != nil {
		return err
	}
	if undecided := r.Undecided(); undecided > 0 {
		note("Leaving out %s.", plural(undecided, "undecided finding"))
	}
	if opts.dryRun {
		return printPatch(r, chosen)
	}
	if !opts.yes {
		if err := confirmEach(r, chosen); err != nil {
			return err
		}
	}
	changes, err := r.Plan.Changes(chosen)
	if err != nil {
		return err
	}
	// Ctrl-C then stops only a --verify command, and the apply undoes itself.
	_, stop := interruptible(ctx)
	defer stop(nil)
	entry, err := journal.Apply(w.Root.Dir, changes, verifier(w, opts.verify))
	if err != nil {
		return journalStatus(err)
	}
	sayWritten(w, entry)
	if err := r.Spend(chosen); err != nil {
		note("The edits were made, but their approvals still stand: %v", err)
	}
	return nil
}

// sayWritten reports an apply or sync that has just been made.
func sayWritten(w workflow.Workspace, entry journal.Entry) {
	what := "Updated"
	if entry.Kind == journal.KindApply {
		what = "Applied " + plural(len(entry.Findings), "finding") + " to"
	}
	say("%s %s as %s %s:", what, plural(len(entry.Paths), "file"), entry.Kind, entry.ID)
	listPaths(entry.Paths)
	say("Next: read `%s` and commit, or undo with `%s`", w.GitCommand("diff"), w.Command("rollback"))
}

func printPatch(r *workflow.Results, chosen map[string]plan.Choice) error {
	patch, err := workflow.PatchOf(r.Plan, chosen)
	if err != nil {
		return err
	}
	return writePatch(patch)
}

// confirmEach removes from chosen whatever the operator turns down.
func confirmEach(r *workflow.Results, chosen map[string]plan.Choice) error {
	if !canPrompt() {
		return refusal("there is no terminal to confirm on; read `%s`, then pass --yes", r.Command("apply", "--dry-run"))
	}
	for _, f := range r.Findings {
		if _, isApproved := chosen[f.ID]; !isApproved {
			continue
		}
		agreed, err := confirmPatch(r.Plan.Offer(f.ID), r.PlannedPatch(f.ID), "Apply "+f.ID+"?")
		if err != nil {
			return err
		}
		if !agreed {
			delete(chosen, f.ID)
		}
	}
	if len(chosen) == 0 {
		return refusal("no finding was confirmed, so nothing changed")
	}
	return nil
}

func verifier(w workflow.Workspace, line string) func() error {
	if line == "" {
		return nil
	}
	return func() error {
		cmd := shellCommand(line)
		cmd.Dir = w.Root.Dir
		if err := cmd.Run(); err != nil {
			// Not wrapped: a missing program must not read as an unknown apply id.
			return fmt.Errorf("%q: %s", line, err.Error())
		}
		return nil
	}
}

func listPaths(paths []string) {
	const shown = 20
	for _, path := range paths[:min(len(paths), shown)] {
		say("  %s", report.PrintablePath(path))
	}
	if len(paths) > shown {
		say("  and %d more, which `%s` lists", len(paths)-shown, located.Command("log", "--format", "json"))
	}
}
