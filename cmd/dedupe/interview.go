package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

var (
	errQuit     = errors.New("quit")
	errAskAgain = errors.New("ask again")
)

// An answer is one line of the menu for a finding.
type answer struct {
	label  string
	decide func() (workflow.Decision, error)
}

// interview asks about each open finding, saving each answer as it is given.
func interview(r *workflow.Results, view viewOptions) error {
	page := r.Report(currentVersion(), true)
	var open []int
	for i, f := range page.Findings {
		if (view.all || report.Listed(f)) && (f.Decision == "" || view.all) {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		page.Next = r.NextCommand()
	}
	if err := view.write(r, page); err != nil || len(open) == 0 {
		return err
	}
	if picked, err := choose(plural(len(open), "open finding")+". Go through them?", []string{"yes, one by one", "quit"}); err != nil || picked == 1 {
		return err
	}
	var err error
	for n := 0; n < len(open) && err == nil; n++ {
		note("\n[%d of %d]", n+1, len(open))
		err = askAbout(r, page, page.Findings[open[n]])
	}
	note("\nYour answers are saved; %s approved.", plural(len(workflow.ApprovedChoices(r.Decided)), "finding"))
	if len(workflow.ApprovedChoices(r.Decided)) > 0 {
		note("Next: %s", r.NextCommand())
	}
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

func askAbout(r *workflow.Results, page *report.Report, f report.Finding) error {
	f = r.Describe(f.Finding) // earlier answers may have changed the offer
	display := displayOptions(os.Stderr)
	if err := errors.Join(report.WriteFinding(os.Stderr, page, f, display), report.WritePatch(os.Stderr, r.PlannedPatch(f.ID), display)); err != nil {
		return withStatus(statusFailed, err)
	}
	answers := answersFor(r, f)
	labels := make([]string, len(answers))
	for i, a := range answers {
		labels[i] = a.label
	}
	for {
		picked, err := choose("What should happen?", labels)
		if err != nil {
			return err
		}
		d, err := answers[picked].decide()
		if err == nil {
			err = r.Decide(map[string]workflow.Decision{f.ID: d})
		}
		switch {
		case errors.Is(err, plan.ErrBlocked), errors.Is(err, plan.ErrBadChoice):
			note("%v", err)
		case !errors.Is(err, errAskAgain):
			return err
		}
	}
}

func answersFor(r *workflow.Results, f report.Finding) []answer {
	plain := func(kind report.Decision) func() (workflow.Decision, error) {
		return func() (workflow.Decision, error) { return workflow.Decision{Kind: kind}, nil }
	}
	answers := []answer{{"skip: leave it alone this time", plain(report.Skip)}}
	if f.Decision != "" {
		answers = slices.Insert(answers, 0, answer{"as before: " + string(f.Decision), func() (workflow.Decision, error) {
			return workflow.Decision{Kind: f.Decision, Choice: r.Decided[f.ID].Choice}, nil
		}})
	}
	action := f.Offer.Action
	if action != nil && action.Kind != plan.Sync {
		answers = append(answers, answer{"approve: make the edit shown above", func() (workflow.Decision, error) {
			return workflow.Decision{Kind: report.Approve, Choice: r.Decided[f.ID].Choice}, nil
		}})
	}
	if f.Offer.NeedsHome() {
		answers = append(answers, answer{"approve with a shared folder that I name", func() (workflow.Decision, error) { return askForHome(r, f) }})
	}
	if action != nil && action.Kind == plan.Sync || f.Differs {
		answers = append(answers, syncAnswers(r, f)...)
	}
	return append(answers,
		answer{"keep: the copies are deliberate, so stop asking", plain(report.Keep)},
		answer{"defer as drift: I will settle it by hand", plain(report.Defer)},
		answer{"quit", func() (workflow.Decision, error) { return workflow.Decision{}, errQuit }})
}

func askForHome(r *workflow.Results, f report.Finding) (workflow.Decision, error) {
	home, err := askLine("Folder for the shared file, from the root of the repository:")
	if home = strings.TrimSpace(home); err != nil || home == "" {
		return workflow.Decision{}, cmp.Or(err, errAskAgain)
	}
	return confirmEdit(r, f.ID, workflow.Decision{Kind: report.Approve, Choice: plan.Choice{Home: r.RootRelative(home)}})
}

func syncAnswers(r *workflow.Results, f report.Finding) []answer {
	var answers []answer
	var texts []labelledText
	for _, sites := range f.Variants() {
		site := sites[0]
		label := fmt.Sprintf("version %d (%s:%d)", len(texts)+1, site.Path, site.StartLine)
		texts = append(texts, labelledText{label, r.SiteText(site)})
		answers = append(answers, answer{"sync: " + label + " is right", func() (workflow.Decision, error) {
			return confirmEdit(r, f.ID, workflow.Decision{Kind: report.Sync, Choice: plan.Choice{SyncPath: site.Path, SyncLine: site.StartLine}})
		}})
	}
	draft := mergeDraft(texts)
	return append(answers, answer{"sync: write the merged text in my editor", func() (workflow.Decision, error) {
		var err error
		if draft, err = editText(draft); err == nil {
			err = checkMerged(draft)
		}
		if err != nil {
			note("%v", err)
			return workflow.Decision{}, errAskAgain
		}
		return confirmEdit(r, f.ID, workflow.Decision{Kind: report.Sync, Choice: plan.Choice{Merged: draft}})
	}})
}

// confirmEdit shows the diff that a choice makes before it counts.
func confirmEdit(r *workflow.Results, id string, d workflow.Decision) (workflow.Decision, error) {
	offer, patch, err := r.Preview(id, d.Choice)
	if err != nil {
		return d, err
	}
	if agreed, err := confirmPatch(offer, patch, "Approve this edit?"); !agreed {
		return d, cmp.Or(err, errAskAgain)
	}
	return d, nil
}

func confirmPatch(offer plan.Offer, patch, question string) (bool, error) {
	if err := report.WritePatch(os.Stderr, patch, displayOptions(os.Stderr)); err != nil {
		return false, withStatus(statusFailed, err)
	}
	if offer.Action != nil {
		note("%s", strings.Join(append([]string{offer.Action.Summary}, offer.Action.Notes...), "\n"))
	}
	return confirm(question)
}
