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
)

var (
	errQuit     = errors.New("quit")
	errAskAgain = errors.New("ask again")
)

// An answer is one line of the menu for a finding.
type answer struct {
	label  string
	decide func() (decision, error)
}

// interview asks about each open finding, saving each answer as it is given.
func interview(r *results, view viewOptions) error {
	page := r.report()
	var open []int
	for i, f := range page.Findings {
		if (view.all || report.Listed(f)) && (f.Decision == "" || view.all) {
			open = append(open, i)
		}
	}
	if len(open) == 0 {
		page.Next = r.nextCommand()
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
	note("\nYour answers are saved; %s approved.", plural(len(approvedChoices(r.decided)), "finding"))
	if len(approvedChoices(r.decided)) > 0 {
		note("Next: %s", r.nextCommand())
	}
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

func askAbout(r *results, page *report.Report, f report.Finding) error {
	one := report.Report{Findings: []report.Finding{r.describe(f.Finding)}} // earlier answers may have changed the offer
	r.addHistory(&one, func(report.Finding) bool { return true })
	f = one.Findings[0]
	display := displayOptions(os.Stderr)
	if err := errors.Join(report.WriteFinding(os.Stderr, page, f, display), report.WritePatch(os.Stderr, r.plannedPatch(f.ID), display)); err != nil {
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
			err = r.decide(map[string]decision{f.ID: d})
		}
		switch {
		case errors.Is(err, plan.ErrBlocked), errors.Is(err, plan.ErrBadChoice):
			note("%v", err)
		case !errors.Is(err, errAskAgain):
			return err
		}
	}
}

func answersFor(r *results, f report.Finding) []answer {
	plain := func(kind string) func() (decision, error) {
		return func() (decision, error) { return decision{Kind: kind}, nil }
	}
	answers := []answer{{"skip: leave it alone this time", plain(decideSkip)}}
	if f.Decision != "" {
		answers = slices.Insert(answers, 0, answer{"as before: " + f.Decision, func() (decision, error) {
			return decision{Kind: f.Decision, Choice: r.decided[f.ID].Choice}, nil
		}})
	}
	action := f.Offer.Action
	if action != nil && action.Kind != plan.Sync {
		answers = append(answers, answer{"approve: make the edit shown above", func() (decision, error) {
			return decision{Kind: decideApprove, Choice: r.decided[f.ID].Choice}, nil
		}})
	}
	if f.Offer.NeedsHome() {
		answers = append(answers, answer{"approve with a shared folder that I name", func() (decision, error) { return askForHome(r, f) }})
	}
	if action != nil && action.Kind == plan.Sync || f.Differs {
		answers = append(answers, syncAnswers(r, f)...)
	}
	return append(answers,
		answer{"keep: the copies are deliberate, so stop asking", plain(decideKeep)},
		answer{"defer as drift: I will settle it by hand", plain(decideDefer)},
		answer{"quit", func() (decision, error) { return decision{}, errQuit }})
}

func askForHome(r *results, f report.Finding) (decision, error) {
	home, err := askLine("Folder for the shared file, from the root of the repository:")
	if home = strings.TrimSpace(home); err != nil || home == "" {
		return decision{}, cmp.Or(err, errAskAgain)
	}
	return confirmEdit(r, f.ID, decision{Kind: decideApprove, Choice: plan.Choice{Home: r.rootRelative(home)}})
}

func syncAnswers(r *results, f report.Finding) []answer {
	var (
		answers []answer
		texts   []labelledText
	)
	for _, sites := range f.Variants() {
		site := sites[0]
		label := fmt.Sprintf("version %d (%s:%d)", len(texts)+1, site.Path, site.StartLine)
		texts = append(texts, labelledText{label, r.siteText(site)})
		answers = append(answers, answer{"sync: " + label + " is right", func() (decision, error) {
			return confirmEdit(r, f.ID, decision{Kind: decideSync, Choice: plan.Choice{SyncPath: site.Path, SyncLine: site.StartLine}})
		}})
	}
	draft := mergeDraft(texts)
	return append(answers, answer{"sync: write the merged text in my editor", func() (decision, error) {
		var err error
		if draft, err = editText(draft); err == nil {
			err = checkMerged(draft)
		}
		if err != nil {
			note("%v", err)
			return decision{}, errAskAgain
		}
		return confirmEdit(r, f.ID, decision{Kind: decideSync, Choice: plan.Choice{Merged: draft}})
	}})
}

// confirmEdit shows the diff that a choice makes before it counts.
func confirmEdit(r *results, id string, d decision) (decision, error) {
	offer, patch, err := r.preview(id, d.Choice)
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
