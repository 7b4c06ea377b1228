package main

import (
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dedupe/journal"
)

type loggedApply struct {
	ID         string    `json:"id"`
	Time       time.Time `json:"time"`
	State      string    `json:"state"`
	Findings   []string  `json:"findings"`
	RolledBack []string  `json:"rolled_back"`
	Paths      []string  `json:"paths"`
}

func newLogCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "log",
		Short:   "List the applies in the journal, newest first",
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
	entries, err := journal.Log(w.root.Dir)
	if err != nil {
		return journalStatus(err)
	}
	slices.Reverse(entries)
	if format == "json" {
		return writeOutput("", func(out io.Writer) error { return writeLogJSON(out, entries) })
	}
	if len(entries) == 0 {
		say("Nothing has been applied here.")
	}
	for _, e := range entries {
		say("apply %s  %s  %s", e.ID, e.Time.Local().Format("2006-01-02 15:04"), e.State)
		say("  findings: %s", strings.Join(e.Findings, ", "))
		if len(e.RolledBack) > 0 && len(e.RolledBack) < len(e.Findings) {
			say("  rolled back: %s", strings.Join(e.RolledBack, ", "))
		}
		listPaths(e.Paths)
	}
	return nil
}

func writeLogJSON(out io.Writer, entries []journal.Entry) error {
	applies := make([]loggedApply, len(entries))
	for i, e := range entries {
		applies[i] = loggedApply{e.ID, e.Time, e.State, append([]string{}, e.Findings...), append([]string{}, e.RolledBack...), append([]string{}, e.Paths...)}
	}
	return newEncoder(out).Encode(struct {
		versioned
		Applies []loggedApply `json:"applies"`
	}{versioned{artifactSchema}, applies})
}
