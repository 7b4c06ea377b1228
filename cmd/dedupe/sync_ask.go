package main

import (
	"fmt"
	"os"

	"github.com/AlecAivazis/survey/v2"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/segment/prose"
)

// carryAnswers are what the operator decided. An edit in neither list was skipped.
type carryAnswers struct{ carried, accepted []*carry.Edit }

// The answers to one edit. The first is harmless, since it is the default.
const (
	answerSkip   = "no, not now"
	answerCarry  = "yes"
	answerAll    = "yes, and all the edits after it"
	answerSome   = "yes, to copies that I choose"
	answerDiff   = "show the diff first"
	answerAccept = "no, it is meant for its own file: stop asking"
	answerQuit   = "stop here, and write what I have agreed to"
)

// ask puts each edit that has copies to update. Nothing is written until the last answer.
func (r *syncRun) ask() (answers carryAnswers, err error) {
	var open []*carry.Edit
	for _, e := range r.Edits {
		if e.Has(carry.Patch) {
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
			return carryAnswers{append(answers.carried, open[n:]...), answers.accepted}, nil
		case answer == answerAccept:
			answers.accepted = append(answers.accepted, e)
		case answer != answerSkip:
			answers.carried = append(answers.carried, e)
		}
	}
	return answers, nil
}

func showEdit(e *carry.Edit) error {
	defer note("")
	return withStatus(statusFailed, report.WriteEdit(os.Stderr, e, displayOptions(os.Stderr)))
}

func (r *syncRun) askAbout(e *carry.Edit, n, total int) (string, error) {
	if err := showEdit(e); err != nil {
		return "", err
	}
	copies := countCopies([]*carry.Edit{e}, carry.Patch)
	question, options := "Carry it to "+plural(copies, "copy")+"?", []string{answerSkip, answerCarry}
	if total > 1 {
		question = fmt.Sprintf("[%d of %d] %s", n, total, question)
	}
	for _, option := range []struct {
		answer  string
		offered bool
	}{{answerAll, n < total}, {answerSome, copies > 1}, {answerDiff, true}, {answerAccept, !e.Declared && e.Upstream == "" && r.Into == nil}, {answerQuit, total > 1}} {
		if option.offered {
			options = append(options, option.answer)
		}
	}
	for {
		picked, err := choose(question, options)
		switch {
		case err != nil:
			return "", err
		case options[picked] == answerSome:
			return answerSome, chooseCopies(e)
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

// chooseCopies skips the copies that the operator does not tick.
func chooseCopies(e *carry.Edit) error {
	var (
		copies []*carry.Copy
		labels []string
		ticked []int
	)
	for n, c := range e.Copies {
		if c.State == carry.Patch {
			e.Copies[n].State = carry.Skipped
			copies, labels = append(copies, &e.Copies[n]), append(labels, prose.Printable(fmt.Sprintf("%s:%d", c.Path, c.StartLine)))
		}
	}
	err := ask(&survey.MultiSelect{Message: "Which copies get it?", Options: labels, PageSize: 15}, &ticked)
	for _, n := range ticked {
		copies[n].State = carry.Patch
	}
	return err
}
