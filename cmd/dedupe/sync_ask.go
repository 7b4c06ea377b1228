package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/AlecAivazis/survey/v2"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
)

// carryAnswers are what the operator decided. An edit in no list was skipped.
type carryAnswers struct {
	carried, accepted, ownSections []*carry.Edit
	restAccepted                   []*carry.Edit // carried to some copies, and not meant for the others
}

// The answers to one edit. The first is harmless, since it is the default.
const (
	answerSkip    = "no, not now"
	answerCarry   = "yes"
	answerAll     = "yes, and all the edits after it"
	answerSome    = "yes, to copies that I choose"
	answerDiff    = "show the diff first"
	answerAccept  = "no, it is meant for its own file: stop asking"
	answerSection = "no, each file has its own version of this section: never ask"
	answerQuit    = "stop here, and write what I have agreed to"
)

// ask puts each edit that has copies to update. Nothing is written until the last answer.
func (r *syncRun) ask() (answers carryAnswers, err error) {
	var open []*carry.Edit
	for _, e := range r.Edits {
		if e.Has(carry.Patch) || e.CanTakeSimilar() {
			open = append(open, e)
		} else if e.Has(carry.Conflict) || e.Has(carry.Skipped) {
			if err := showEdit(e); err != nil {
				return answers, err
			}
		}
	}
	for n, e := range open {
		answer, err := r.askAbout(e, n+1, len(open))
		switch {
		case err != nil, answer == answerQuit:
			return answers, err
		case answer == answerAll:
			answers.carried = append(answers.carried, open[n:]...)
			return answers, nil
		case answer == answerAccept:
			answers.accepted = append(answers.accepted, e)
		case answer == answerSection:
			answers.ownSections = append(answers.ownSections, e)
		case answer != answerSkip:
			if err := r.askFurther(e, answer, &answers); err != nil {
				return answers, err
			}
		}
	}
	return answers, nil
}

// askFurther asks, of an edit that is carried, which copies get it and which similar places.
func (r *syncRun) askFurther(e *carry.Edit, answer string, answers *carryAnswers) error {
	answers.carried = append(answers.carried, e)
	if answer == answerSome {
		left, err := chooseCopies(e)
		meant := false
		if err == nil && left > 0 && r.canAccept(e) {
			meant, err = confirm("Accept that the rest differ, so that the gate passes?")
		}
		if meant {
			answers.restAccepted = append(answers.restAccepted, e)
		}
		if err != nil {
			return err
		}
	}
	if !e.CanTakeSimilar() {
		return nil
	}
	var places []carry.Place
	var labels []string
	for _, s := range e.Similar {
		if s.Writable() {
			places, labels = append(places, s.Place), append(labels, report.SimilarLabel(s, displayOptions(os.Stderr)))
		}
	}
	var ticked []int
	err := ask(&survey.MultiSelect{Message: "Which similar places get it?", Options: labels, PageSize: 15}, &ticked)
	r.TakeSimilar(e, func(s carry.Similar) bool { return slices.Contains(ticked, slices.Index(places, s.Place)) })
	return err
}

func (r *syncRun) canAccept(e *carry.Edit) bool {
	return !e.Declared && e.Upstream == "" && r.Into == nil
}

func showEdit(e *carry.Edit) error {
	defer note("")
	options := displayOptions(os.Stderr)
	options.All = true // the operator is to agree to every word
	return withStatus(statusFailed, report.WriteEdit(os.Stderr, e, options))
}

func (r *syncRun) askAbout(e *carry.Edit, n, total int) (string, error) {
	if err := showEdit(e); err != nil {
		return "", err
	}
	copies := countCopies([]*carry.Edit{e}, carry.Patch)
	if copies == 0 {
		return answerCarry, nil
	}
	question, options := "Carry it to "+plural(copies, "copy")+"?", []string{answerSkip, answerCarry}
	if total > 1 {
		question = fmt.Sprintf("[%d of %d] %s", n, total, question)
	}
	for _, option := range []struct {
		answer  string
		offered bool
	}{
		{answerAll, n < total}, {answerSome, copies > 1}, {answerDiff, true},
		{answerAccept, r.canAccept(e)}, {answerSection, r.canAccept(e) && len(r.Sections(e)) > 0}, {answerQuit, total > 1},
	} {
		if option.offered {
			options = append(options, option.answer)
		}
	}
	for {
		picked, err := choose(question, options)
		switch {
		case err != nil:
			return "", err
		case options[picked] != answerDiff:
			note("")
			return options[picked], nil
		}
		patch, err := plan.Patch(r.Changes([]*carry.Edit{e}))
		if err == nil {
			err = report.WritePatch(os.Stderr, string(patch), displayOptions(os.Stderr))
		}
		if err != nil {
			return "", withStatus(statusFailed, err)
		}
	}
}

// chooseCopies skips the copies that the operator does not tick, and counts them.
func chooseCopies(e *carry.Edit) (left int, err error) {
	var (
		copies []*carry.Copy
		labels []string
		ticked []int
	)
	for n, c := range e.Copies {
		if c.State == carry.Patch {
			e.Copies[n].State = carry.Skipped
			copies, labels = append(copies, &e.Copies[n]), append(labels, fmt.Sprintf("%s:%d", report.PrintablePath(c.Path), c.StartLine))
		}
	}
	err = ask(&survey.MultiSelect{Message: "Which copies get it?", Options: labels, PageSize: 15}, &ticked)
	for _, n := range ticked {
		copies[n].State = carry.Patch
	}
	return len(copies) - len(ticked), err
}
