package main

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

// checkGate ignores keep decisions that are not in the baseline, so that it answers as CI will.
func checkGate(r *workflow.Results, page *report.Report, gate string) error {
	if gate == "" {
		return nil
	}
	var failing []string
	for _, d := range page.Diverged {
		failing = append(failing, d.FindingID)
	}
	for _, f := range page.Findings {
		if f.Fails(gate) && !slices.Contains(failing[:len(page.Diverged)], f.ID) {
			failing = append(failing, f.ID)
		}
	}
	var lines []string
	status := statusBadInput
	if len(failing) > 0 {
		status, lines = statusMatched, append(lines, fmt.Sprintf("--fail-on %s matched %s; %s", gate, plural(len(failing), "finding"), wayOut(r, page, failing)))
	}
	if unread := r.Unread(); len(unread) > 0 {
		lines = append(lines, describeUnread(r, unread, gate))
	}
	if len(lines) == 0 {
		return nil
	}
	return withStatus(status, fmt.Errorf("%s", strings.Join(lines, "\n")))
}

func wayOut(r *workflow.Results, page *report.Report, failing []string) string {
	const maxNamed = 5
	fix, accept := "fix the copies", r.AcceptCommand()
	if len(failing) <= maxNamed {
		accept = r.AcceptCommand(failing...)
	}
	if len(page.Diverged) == 1 && page.Diverged[0].Command != "" {
		fix = "carry the edit with `" + page.Diverged[0].Command + "`"
	} else if len(page.Diverged) > 1 {
		fix = "carry each edit with its sync command"
	} else if slices.ContainsFunc(page.Findings, func(f report.Finding) bool { return f.Fails("drift") }) && r.Root.GitDir != "" {
		fix += " (`" + r.Command("sync") + "` repeats an uncommitted edit in them)"
	}
	if r.Judge != workflow.RulesJudge {
		return fmt.Sprintf("%s, or accept the copies as they are with `%s` and the same --judge", fix, accept)
	}
	return fmt.Sprintf("%s, or accept the copies as they are with `%s`", fix, accept)
}

func describeUnread(r *workflow.Results, unread []corpus.Skipped, gate string) string {
	what := unread[0].Path
	if unread[0].Detail != "" {
		what += " (" + unread[0].Detail + ")"
	}
	if len(unread) > 1 {
		what += " and " + plural(len(unread)-1, "other file")
	}
	return fmt.Sprintf("--fail-on %s could not read %s; mend that, exclude it in %s, or let the gate pass without it with `%s`",
		gate, what, corpus.ConfigName, r.AcceptCommand())
}
