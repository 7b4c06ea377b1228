package main

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

type loggedApply struct {
	ID         string       `json:"id"`
	Kind       journal.Kind `json:"kind"`
	Time       time.Time    `json:"time"`
	State      string       `json:"state"`
	Findings   []string     `json:"findings"`
	RolledBack []string     `json:"rolled_back"`
	Paths      []string     `json:"paths"`
}

func newLogCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the applies and syncs in the journal, newest first",
		Example: "  dedupe log\n  dedupe log --format json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runLog(format) },
	}
	addChoiceFlag(cmd, &format, "format", "text", "output `FORMAT`", "text", "json")
	return cmd
}

func runLog(format string) error {
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	entries, err := journal.Log(w.Root.Dir)
	if err != nil {
		return journalStatus(err)
	}
	slices.Reverse(entries)
	if format == "json" {
		log := struct {
			Schema  int           `json:"schema"`
			Applies []loggedApply `json:"applies"`
		}{1, make([]loggedApply, len(entries))}
		for i, e := range entries {
			log.Applies[i] = loggedApply{e.ID, e.Kind, e.Time, e.State, append([]string{}, e.Findings...), append([]string{}, e.RolledBack...), append([]string{}, e.Paths...)}
		}
		return writeOutput("", workflow.WriteJSON(log))
	}
	if len(entries) == 0 {
		say("Nothing has been applied or synced here.")
	}
	for _, e := range entries {
		say("%s %s  %s  %s", e.Kind, e.ID, e.Time.Local().Format("2006-01-02 15:04"), e.State)
		if e.Kind == journal.KindApply {
			say("  findings: %s", strings.Join(e.Findings, ", "))
		}
		if len(e.RolledBack) > 0 && len(e.RolledBack) < len(e.Findings) {
			say("  rolled back: %s", strings.Join(e.RolledBack, ", "))
		}
		listPaths(e.Paths)
	}
	return nil
}
