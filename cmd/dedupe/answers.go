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
	if f.Offer.NeedsHome() {
		answers = append(answers, answer{"approve with a shared folder that I name", func() (workflow.Decision, error) { return askForHome(r, f) }})
	}
	if action != nil && action.Kind == plan.Sync || f.Differs {
		answers = append(answers, syncAnswers(r, f)...)
	}
	answers = append(answers, plainAnswer("keep: the copies are deliberate, so stop asking", decision.Keep))
	return append(answers, plainAnswer("defer as drift: I will settle it by hand", decision.Defer))
}

func askForHome(r *workflow.Results, f report.Finding) (workflow.Decision, error) {
	home, err := askLine("Folder for the shared file, from the root of the repository:")
	if home = strings.TrimSpace(home); err != nil || home == "" {
		return workflow.Decision{}, cmp.Or(err, errAskAgain)
	}
	return confirmEdit(r, f.ID, workflow.Decision{Kind: decision.Approve, Choice: plan.Choice{Home: r.RootRelative(home)}})
}

func syncAnswers(r *workflow.Results, f report.Finding) []answer {
	var answers []answer
	var texts []labelledText
	for _, sites := range f.Variants() {
		site := sites[0]
		label := fmt.Sprintf("version %d (%s:%d)", len(texts)+1, site.Path, site.StartLine)
		texts = append(texts, labelledText{label, r.SiteText(site)})
		answers = append(answers, answer{"sync: " + label + " is right", func() (workflow.Decision, error) {
			return confirmEdit(r, f.ID, workflow.Decision{Kind: decision.Sync, Choice: plan.Choice{SyncPath: site.Path, SyncLine: site.StartLine}})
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
		note("%s", strings.Join(append([]string{offer.Action.Summary}, offer.Action.Notes...), "\n"))
	}
	return confirm(question)
}
