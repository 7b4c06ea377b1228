package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

// An answer is one line of the menu for a finding.
type answer struct {
	label  string
	decide func() (workflow.Decision, error)
}

func plainAnswer(label string, kind decision.Kind) answer {
	return answer{label, func() (workflow.Decision, error) { return workflow.Decision{Kind: kind}, nil }}
}

// answersFor lists what can be decided about a finding, the harmless answer first.
// Unless seen says that the whole edit is on screen, approving shows it and asks again.
func answersFor(r *workflow.Results, f report.Finding, seen *bool) []answer {
	answers := []answer{plainAnswer("skip: leave it alone this time", decision.Skip)}
	earlier := r.Decided[f.ID].Choice
	if f.Decision != "" {
		answers = slices.Insert(answers, 0, answer{"as before: " + string(f.Decision), func() (workflow.Decision, error) {
			return workflow.Decision{Kind: f.Decision, Choice: earlier}, nil
		}})
	}
	action := f.Offer.Action
	if action != nil && action.Kind != plan.Sync {
		answers = append(answers, answer{"approve: make this edit", func() (workflow.Decision, error) {
			d := workflow.Decision{Kind: decision.Approve, Choice: earlier}
			if *seen {
				return d, nil
			}
			return confirmEdit(r, f.ID, d)
		}})
	}
	options := r.Plan.Options(f.ID)
	if ways := slices.DeleteFunc(slices.Clone(options), func(o plan.Option) bool { return o.Way == "" }); len(ways) > 0 {
		answers = append(answers, answer{"consolidate: choose the owner and the way", func() (workflow.Decision, error) { return askForOwner(r, f, ways) }})
	}
	if slices.ContainsFunc(options, func(o plan.Option) bool { return o.SyncPath != "" }) || action != nil && action.Kind == plan.Sync {
		answers = append(answers, syncAnswers(r, f, options)...)
	}
	answers = append(answers, plainAnswer("keep: the copies are deliberate, so stop asking", decision.Keep))
	return append(answers, plainAnswer("defer as drift: I will settle it by hand", decision.Defer))
}

func askForOwner(r *workflow.Results, f report.Finding, options []plan.Option) (workflow.Decision, error) {
	owner, err := pickOption("Which copy owns this?", options, func(o plan.Option) string { return report.OwnerLabel(o.Owner) })
	if err != nil {
		return workflow.Decision{}, err
	}
	ways := slices.DeleteFunc(slices.Clone(options), func(o plan.Option) bool { return o.Owner != owner.Owner })
	way, err := pickOption("How do the others get it?", ways, func(o plan.Option) string { return report.WayLabel(o.Way) })
	if err != nil {
		return workflow.Decision{}, err
	}
	return confirmEdit(r, f.ID, workflow.Decision{Kind: decision.Approve, Choice: way.Choice})
}

// pickOption asks for one of the options that have different labels.
func pickOption(question string, options []plan.Option, label func(plan.Option) string) (plan.Option, error) {
	options = slices.CompactFunc(slices.Clone(options), func(a, b plan.Option) bool { return label(a) == label(b) })
	var labels []string
	for _, o := range options {
		labels = append(labels, label(o))
	}
	picked, err := chooseWithin(len(labels)+2, question, append(labels, "back"))
	if err != nil || picked == len(labels) {
		return plan.Option{}, cmp.Or(err, errAskAgain)
	}
	return options[picked], nil
}

func syncAnswers(r *workflow.Results, f report.Finding, options []plan.Option) []answer {
	var answers []answer
	var texts []labelledText
	for _, sites := range f.Variants() {
		site := sites[0]
		label := fmt.Sprintf("version %d (%s:%d)", len(texts)+1, site.Path, site.StartLine)
		texts = append(texts, labelledText{label, r.SiteText(site)})
		choice := plan.Choice{SyncPath: site.Path, SyncLine: site.StartLine}
		if slices.ContainsFunc(options, func(o plan.Option) bool { return o.Choice == choice }) {
			answers = append(answers, answer{"sync: " + label + " is right", func() (workflow.Decision, error) {
				return confirmEdit(r, f.ID, workflow.Decision{Kind: decision.Sync, Choice: choice})
			}})
		}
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
		return confirmEdit(r, f.ID, workflow.Decision{Kind: decision.Sync, Choice: plan.Choice{Merged: draft}})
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
		note("%s", strings.Join(append([]string{offer.Action.Summary}, report.Consequences(offer.Action)...), "\n"))
	}
	return confirm(question)
}
