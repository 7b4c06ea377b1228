package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/plan"
)

// What an operator can decide about a finding.
const (
	decideApprove = "approve"
	decideSync    = "sync"
	decideSkip    = "skip"
	decideKeep    = "keep"
	decideDefer   = "defer"
)

// decisions is what report leaves for apply.
type decisions struct {
	versioned
	Verdicts string              `json:"verdicts"` // their digest
	ByID     map[string]decision `json:"decisions"`
}

type decision struct {
	Kind   string      `json:"decision"`
	Choice plan.Choice `json:"choice,omitzero"`
	Edit   string      `json:"edit,omitempty"` // the digest of the files as this edit alone would leave them
}

func (d decision) edits() bool { return d.Kind == decideApprove || d.Kind == decideSync }

func approvedChoices(byID map[string]decision) map[string]plan.Choice {
	chosen := map[string]plan.Choice{}
	for id, d := range byID {
		if d.edits() {
			chosen[id] = d.Choice
		}
	}
	return chosen
}

// openDecided returns the current verdicts with what has been decided about them.
func (w workspace) openDecided() (*results, error) {
	m, c, err := w.openManifest()
	if err != nil {
		return nil, err
	}
	v, err := w.readVerdicts(m, c)
	if err != nil {
		return nil, err
	}
	return w.readDecided(v, c)
}

func (w workspace) readDecided(v verdicts, c *corpus.Corpus) (*results, error) {
	stored, err := readArtifact[decisions](w, decisionsArtifact)
	if err != nil && !errors.Is(err, errNoArtifact) {
		return nil, err
	}
	if stored.Verdicts != v.Digest {
		return newResults(w, c, v, nil, len(approvedChoices(stored.ByID)) > 0)
	}
	return newResults(w, c, v, stored.ByID, false)
}

func (r *results) decidedWith(made map[string]decision) map[string]decision {
	byID := map[string]decision{}
	maps.Copy(byID, r.decided)
	maps.Copy(byID, made)
	return byID
}

// decide records decisions, all of them or none.
func (r *results) decide(made map[string]decision) error {
	byID := r.decidedWith(made)
	planned := r.planWith(byID)
	var kept, released []classify.Finding
	for _, f := range r.Findings {
		d, isNew := made[f.ID]
		switch {
		case !isNew:
			continue
		case d.Kind == decideKeep:
			kept = append(kept, f)
		case r.decisionOn(f.ID) == decideKeep:
			released = append(released, f)
		}
		if d.edits() {
			var err error
			if d.Edit, err = editDigest(planned, f.ID, d.Choice); err != nil {
				return err
			}
			byID[f.ID] = d
		}
	}
	if _, err := planned.Changes(approvedChoices(byID)); err != nil {
		return planStatus(err)
	}
	if len(kept)+len(released) > 0 {
		if err := r.remember(baseline.Add(baseline.Remove(r.kept, released, r.tree()), kept, r.tree())); err != nil {
			return err
		}
	}
	r.decided, r.plan = byID, planned
	return writeArtifact(r.workspace, decisionsArtifact, decisions{versioned{artifactSchema}, r.Digest, byID})
}

// editDigest lets apply prove that it writes what was approved.
func editDigest(planned *plan.Plan, id string, choice plan.Choice) (string, error) {
	changes, err := planned.Changes(map[string]plan.Choice{id: choice})
	if err != nil {
		return "", planStatus(err)
	}
	var digests []string
	for _, change := range changes {
		content, err := change.New()
		if err != nil {
			return "", withStatus(statusFailed, err)
		}
		digests = append(digests, change.Path, hexDigest(content))
	}
	return digestOf(digests), nil
}

func planStatus(err error) error {
	if errors.Is(err, plan.ErrBlocked) {
		return withStatus(statusRefused, err)
	}
	return err
}

// resolveID accepts a finding's id, or the start of just one.
func (r *results) resolveID(given string) (string, error) {
	const shortestPrefix = 4
	given = strings.ToLower(strings.TrimSpace(given))
	at, _ := slices.BinarySearch(r.sortedIDs(), given)
	matches := func(i int) bool { return i < len(r.ids) && strings.HasPrefix(r.ids[i], given) }
	if len(given) < shortestPrefix || !matches(at) || matches(at+1) {
		return "", fmt.Errorf("%q is not the id of one finding; `%s` lists them", given, r.workspace.command("report", "--all"))
	}
	return r.ids[at], nil
}

func (r *results) sortedIDs() []string {
	if r.ids == nil {
		for _, f := range r.Findings {
			r.ids = append(r.ids, f.ID)
		}
		slices.Sort(r.ids)
	}
	return r.ids
}
