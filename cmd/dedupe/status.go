package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/hook"
	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

func newStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Say what is set up here, where things stand and what to run next",
		Example: "  dedupe status",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runStatus(cmd.Context()) },
	}
}

func runStatus(ctx context.Context) error {
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	entries, err := journal.Log(w.Root.Dir)
	if err != nil {
		return journalStatus(err)
	}
	if i := slices.IndexFunc(entries, workflow.Interrupted); i >= 0 {
		sayStatus(string(entries[i].Kind), "%s was interrupted (%s); each file is wholly old or wholly new", entries[i].ID, entries[i].State)
		say("Next: %s", w.Command("rollback"))
		return nil
	}
	if err := describeSetUp(ctx, w); err != nil {
		return err
	}
	urgent := describeEdits(ctx, w)
	next, err := describePhases(w)
	if err != nil {
		return err
	}
	if len(entries) > 0 {
		last := entries[len(entries)-1]
		sayStatus("journal", "%s %s is %s (%s)", last.Kind, last.ID, last.State, plural(len(last.Paths), "file"))
		if last.State == "applied" && w.Uncommitted(ctx, last.Paths) {
			next = "commit the changes in the tree, or undo the " + string(last.Kind) + " with " + w.Command("rollback")
		}
	}
	say("Next: %s", cmp.Or(urgent, next, "nothing; no finding awaits a decision"))
	return nil
}

func sayStatus(topic, format string, args ...any) {
	say("%-8s %s", topic, fmt.Sprintf(format, args...))
}

// describeSetUp prints what keeps copies in step here.
func describeSetUp(ctx context.Context, w workflow.Workspace) error {
	config, err := w.Config()
	if err != nil {
		return err
	}
	switch accepted, err := workflow.ReadBaseline(w.BaselinePath()); {
	case err != nil:
		return err
	case accepted == nil:
		sayStatus("baseline", "none")
	default:
		sayStatus("baseline", "%s", baseline.Name)
	}
	if len(config.Mirrors)+len(config.Shared) == 0 {
		sayStatus("declared", "no mirrors or shared texts")
	} else {
		sayStatus("declared", "%s, %s", plural(len(config.Mirrors), "mirror"), plural(len(config.Shared), "shared text"))
	}
	hooks := hook.Installed(w.Root.Dir)
	if installed, configuredIn := w.PreCommitHook(ctx); installed {
		hooks = append(hooks, "pre-commit")
	} else if configuredIn != "" {
		hooks = append(hooks, "pre-commit (in "+configuredIn+", but not installed in this clone)")
	}
	sayStatus("hooks", "%s", cmp.Or(strings.Join(hooks, ", "), "none"))
	return nil
}

// describeEdits says whether copies are behind, and returns the command that mends it.
func describeEdits(ctx context.Context, w workflow.Workspace) (next string) {
	if w.Root.GitDir == "" {
		return ""
	}
	s, err := w.Sync(ctx, workflow.SyncOptions{})
	if err != nil {
		sayStatus("sync", "cannot tell: %s", w.Explain(err))
		return ""
	}
	defer s.Close()
	behind := map[string]bool{}
	for _, e := range s.Edits {
		for _, c := range e.Copies {
			behind[c.Path] = behind[c.Path] || c.Behind()
		}
	}
	switch maps.DeleteFunc(behind, func(_ string, is bool) bool { return !is }); {
	case len(behind) > 0:
		sayStatus("sync", "%s behind an uncommitted edit or a declaration", plural(len(behind), "file"))
		return w.Command("sync")
	case len(s.Unread) > 0:
		sayStatus("sync", "cannot tell: %s could not be read", plural(len(s.Unread), "file"))
		return w.Command("sync", "--check")
	}
	sayStatus("sync", "no copy is behind an uncommitted edit")
	return ""
}

// describePhases prints a line for each phase up to the first that is not done, and returns the next command.
func describePhases(w workflow.Workspace) (next string, err error) {
	stopsAt := func(phase, command string, cause error) (string, error) {
		switch {
		case errors.Is(cause, workflow.ErrNoArtifact):
			sayStatus(phase, "not run")
		case statusOf(cause) == statusRefused:
			sayStatus(phase, "%s", located.Explain(cause))
		default:
			return "", cause
		}
		return command, nil
	}
	m, c, err := w.OpenManifest()
	if errors.Is(err, workflow.ErrNoArtifact) {
		return stopsAt("setup", w.Command("scan"), err)
	}
	if err != nil {
		return stopsAt("setup", w.SetupCommand(m.Paths, m.IncludeGitignored), err)
	}
	stats := workflow.CountBlocks(c)
	sayStatus("setup", "%s, %s", plural(stats.Files, "file"), plural(stats.Blocks, "block"))
	v, err := w.ReadVerdicts(m, c)
	if err != nil {
		return stopsAt("analyze", w.Command("analyze"), err)
	}
	findings, _ := workflow.WithComparedOnly(c, v.Findings)
	sayStatus("analyze", "%s, judged by %s", plural(len(findings), "finding"), v.Judge)
	r, err := w.ReadDecided(v, c)
	if err != nil {
		return stopsAt("report", w.Command("report"), err)
	}
	approved := len(workflow.ApprovedChoices(r.Decided))
	sayStatus("report", "%d approved, %d undecided", approved, r.Undecided())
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
