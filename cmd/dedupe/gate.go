package main

import (
	"errors"
	"fmt"
	"slices"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

// checkGate ignores keep decisions that are not in the baseline, so that it answers as CI will.
func checkGate(r *workflow.Results, page *report.Report, name string) error {
	if name == "" {
		return nil
	}
	var failing []string
	for _, d := range page.Diverged {
		failing = append(failing, d.FindingID)
	}
	for _, f := range page.Findings {
		if f.Fails(name) && !slices.Contains(failing[:len(page.Diverged)], f.ID) {
			failing = append(failing, f.ID)
		}
	}
	var matched, unread error
	if len(failing) > 0 {
		matched = fmt.Errorf("--fail-on %s matched %s; %s", name, plural(len(failing), "finding"), wayOut(r, page, failing))
	}
	if files := r.Unread(); len(files) > 0 {
		unread = errors.New(describeUnread(r, files, name))
	}
	return gate.Check(matched, unread)
}

func wayOut(r *workflow.Results, page *report.Report, failing []string) string {
	const maxNamed = 5
	fix, accept := "fix the copies", r.AcceptCommand()
	if len(failing) <= maxNamed {
		accept = r.AcceptCommand(failing...)
	}
	carried := slices.DeleteFunc(slices.Clone(page.Diverged), func(d baseline.Divergence) bool { return d.Command == "" })
	drifts := slices.ContainsFunc(page.Findings, func(f report.Finding) bool { return f.Fails("drift") })
	switch {
	case len(carried) == 1:
		fix = "carry the edit with `" + carried[0].Command + "`"
	case len(carried) > 1:
		fix = "carry each edit with its sync command"
	case drifts && len(page.Diverged) == 0 && r.Root.GitDir != "":
		fix += " (`" + r.Command("sync") + "` repeats an uncommitted edit in them)"
	}
	if r.Judge != workflow.RulesJudge {
		return fmt.Sprintf("%s, or accept the copies as they are with `%s` and the same --judge", fix, accept)
	}
	return fmt.Sprintf("%s, or accept the copies as they are with `%s`", fix, accept)
}

func describeUnread(r *workflow.Results, unread []corpus.Skipped, name string) string {
	what := unread[0].Path
	if unread[0].Detail != "" {
		what += " (" + unread[0].Detail + ")"
	}
	if len(unread) > 1 {
		what += " and " + plural(len(unread)-1, "other file")
	}
	return fmt.Sprintf("--fail-on %s could not read %s; mend that, exclude it in %s, or let the gate pass without it with `%s`",
		name, what, corpus.ConfigName, r.AcceptCommand())
}
