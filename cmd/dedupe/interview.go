package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

// These end a question without a decision on its finding.
var (
	errAskAgain  = errors.New("ask again")
	errGroupDone = errors.New("the group is settled")
	errBack      = errors.New("back to the groups")
	errQuit      = errors.New("quit")
)

// An interview asks about the open findings, and saves each answer as it is given.
type interview struct {
	*workflow.Results
	page     *report.Report
	groups   []report.Group // what is still open
	total    int
	answered map[string]bool
}

func runInterview(r *workflow.Results, view viewOptions) error {
	page := r.Report(currentVersion(), true)
	in := interview{Results: r, page: page, groups: report.OpenGroups(page, view.all), answered: map[string]bool{}}
	for _, g := range in.groups {
		in.total += len(g.Findings)
	}
	if in.total == 0 {
		page.Next = r.NextCommand()
		return view.write(r, page)
	}
	err := withStatus(statusFailed, report.WriteSummary(os.Stdout, page, view.options()))
	for (err == nil || errors.Is(err, errBack)) && len(in.groups) > 0 {
		err = in.chooseGroups()
		for i, g := range in.groups {
			in.groups[i].Findings = slices.DeleteFunc(g.Findings, func(f *report.Finding) bool { return in.answered[f.ID] })
		}
		in.groups = slices.DeleteFunc(in.groups, func(g report.Group) bool { return len(g.Findings) == 0 })
	}
	approved := len(workflow.ApprovedChoices(r.Decided))
	note("\n%s saved; %s approved.", plural(len(in.answered), "answer"), plural(approved, "finding"))
	if approved > 0 {
		note("Next: %s", r.NextCommand())
	}
	if errors.Is(err, errQuit) {
		return nil
	}
	return err
}

// chooseGroups lists the groups, and goes through one of them or all.
func (in *interview) chooseGroups() error {
	const summaryRows = 9
	width, height := screenSize()
	labels := []string{"yes, every group in order", "quit"}
	for _, g := range in.groups {
		labels = append(labels, g.Label(width-menuMargin))
	}
	question := plural(in.total-len(in.answered), "open finding") + ". Go through them?"
	picked, err := chooseWithin(height-summaryRows, question, labels)
	chosen := in.groups
	if picked > 1 {
		chosen = chosen[picked-2 : picked-1]
	} else if picked == 1 {
		err = errQuit
	}
	for ; err == nil && len(chosen) > 0; chosen = chosen[1:] {
		for rest := chosen[0].Findings; err == nil && len(rest) > 0; rest = rest[1:] {
			err = in.askAbout(rest)
		}
		if errors.Is(err, errGroupDone) {
			err = nil
		}
	}
	return err
}

// askAbout asks about the first of what is left of a group.
func (in *interview) askAbout(rest []*report.Finding) error {
	// Earlier answers may have changed the offer, but they take none away from drift that has one.
	if !rest[0].Drift || rest[0].Offer.Action == nil {
		in.Replan()
	}
	f, seen := in.Describe(rest[0].Finding), false
	answers := answersFor(in.Results, f, &seen)
	answers = slices.Concat(answers[:1], in.groupAnswers(rest), answers[1:], []answer{leave("back to the list", errBack), leave("quit", errQuit)})
	width, height := screenSize()
	menuRows := min(len(answers)+1, max(height/3, 7))
	heading := fmt.Sprintf("[%d of %d]", len(in.answered)+1, in.total)
	if len(rest) > 1 {
		heading += fmt.Sprintf(" and %d more in this group", len(rest)-1)
	}
	note("\n%s", heading)
	display := displayOptions(os.Stderr)
	display.Width = width
	seen, err := report.WriteQuestion(os.Stderr, in.page, f, display, height-menuRows-3)
	if err != nil {
		return withStatus(statusFailed, err)
	}
	if !seen {
		answers = slices.Insert(answers, 1, answer{"show the whole finding", func() (workflow.Decision, error) {
			_, err := report.WriteQuestion(os.Stderr, in.page, f, display, math.MaxInt)
			seen = true
			return workflow.Decision{}, cmp.Or(withStatus(statusFailed, err), errAskAgain)
		}})
	}
	labels := make([]string, len(answers))
	for i, a := range answers {
		labels[i] = a.label
	}
	for {
		picked, err := chooseWithin(menuRows, "What should happen?", labels)
		if err != nil {
			return err
		}
		d, err := answers[picked].decide()
		if err == nil {
			err = in.record(rest[:1], d)
		}
		switch {
		case errors.Is(err, plan.ErrBlocked), errors.Is(err, plan.ErrBadChoice):
			note("%v", err)
		case !errors.Is(err, errAskAgain):
			return err
		}
	}
}

func leave(label string, how error) answer {
	return answer{label, func() (workflow.Decision, error) { return workflow.Decision{}, how }}
}

// groupAnswers settle the rest of a group. None of them approves.
func (in *interview) groupAnswers(rest []*report.Finding) (answers []answer) {
	if len(rest) == 1 {
		return nil
	}
	for _, kind := range []decision.Kind{decision.Skip, decision.Keep} {
		answers = append(answers, answer{fmt.Sprintf("%s all %d left in this group", kind, len(rest)), func() (workflow.Decision, error) {
			return workflow.Decision{}, cmp.Or(in.record(rest, workflow.Decision{Kind: kind}), errGroupDone)
		}})
	}
	return answers
}

func (in *interview) record(findings []*report.Finding, d workflow.Decision) error {
	made := map[string]workflow.Decision{}
	for _, f := range findings {
		made[f.ID] = d
	}
	if _, err := in.Decide(made); err != nil {
		return err
	}
	for id := range made {
		in.answered[id] = true
	}
	return nil
}
