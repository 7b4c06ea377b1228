package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

func newStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Say where the four phases stand and what to run next",
		Example: "  dedupe status",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runStatus() },
	}
}

func runStatus() error {
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	entries, err := journal.Log(w.Root.Dir)
	if err != nil {
		return journalStatus(err)
	}
	if i := slices.IndexFunc(entries, workflow.Interrupted); i >= 0 {
		say("%-8s %s was interrupted (%s); each file is wholly old or wholly new", entries[i].Kind, entries[i].ID, entries[i].State)
		say("Next: %s", w.Command("rollback"))
		return nil
	}
	next, err := describePhases(w)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		last := entries[len(entries)-1]
		say("journal  %s %s is %s (%s)", last.Kind, last.ID, last.State, plural(len(last.Paths), "file"))
		if last.State == "applied" && journal.Check(w.Root.Dir) != nil {
			next = "commit the changes in the tree, or undo the " + string(last.Kind) + " with " + w.Command("rollback")
		}
	}
	say("Next: %s", cmp.Or(next, "nothing; no finding awaits a decision"))
	return nil
}

// describePhases prints a line for each phase up to the first that is not done, and returns the next command.
func describePhases(w workflow.Workspace) (next string, err error) {
	stopsAt := func(phase, command string, cause error) (string, error) {
		switch {
		case errors.Is(cause, workflow.ErrNoArtifact):
			say("%-8s not run", phase)
		case statusOf(cause) == statusRefused:
			say("%-8s %v", phase, cause)
		default:
			return "", cause
		}
		return command, nil
	}
	m, c, err := w.OpenManifest()
	if err != nil {
		return stopsAt("setup", w.SetupCommand(m.Paths, m.IncludeGitignored), err)
	}
	stats := workflow.CountBlocks(c)
	say("setup    %s, %s", plural(stats.Files, "file"), plural(stats.Blocks, "block"))
	v, err := w.ReadVerdicts(m, c)
	if err != nil {
		return stopsAt("analyze", w.Command("analyze"), err)
	}
	say("analyze  %s, judged by %s", plural(len(v.Findings), "finding"), v.Judge)
	r, err := w.ReadDecided(v, c)
	if err != nil {
		return stopsAt("report", w.Command("report"), err)
	}
	approved := len(workflow.ApprovedChoices(r.Decided))
	say("report   %d approved, %d undecided", approved, r.Undecided())
	next = r.NextCommand()
	if approved == 0 && next != "" {
		return w.Command("report"), nil
	}
	if approved > 0 {
		if err := journal.Check(w.Root.Dir); err != nil {
			return stopsAt("apply", w.Command("apply"), journalStatus(err))
		}
	}
	return next, nil
}
