package workflow

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
)

// decisions is what report leaves for apply.
type decisions struct {
	versioned
	Verdicts string              `json:"verdicts"` // their digest
	ByID     map[string]Decision `json:"decisions"`
}

type Decision struct {
	Kind   decision.Kind `json:"decision"`
	Choice plan.Choice   `json:"choice,omitzero"`
	Edit   string        `json:"edit,omitempty"` // the digest of the files as this edit alone would leave them
}

func (d Decision) Edits() bool { return d.Kind == decision.Approve || d.Kind == decision.Sync }

func ApprovedChoices(byID map[string]Decision) map[string]plan.Choice {
	chosen := map[string]plan.Choice{}
	for id, d := range byID {
		if d.Edits() {
			chosen[id] = d.Choice
		}
	}
	return chosen
}

// OpenDecided returns the current verdicts with what has been decided about them.
func (w Workspace) OpenDecided() (*Results, error) {
	m, c, err := w.OpenManifest()
	if err != nil {
		return nil, err
	}
	v, err := w.ReadVerdicts(m, c)
	if err != nil {
		return nil, err
	}
	return w.ReadDecided(v, c)
}

func (w Workspace) ReadDecided(v Verdicts, c *twins.Corpus) (*Results, error) {
	stored, err := readArtifact[decisions](w, decisionsArtifact)
	if err != nil && !errors.Is(err, ErrNoArtifact) {
		return nil, err
	}
	if stored.Verdicts != v.Digest {
		return w.results(c, v, nil, len(ApprovedChoices(stored.ByID)) > 0)
	}
	return w.results(c, v, stored.ByID, false)
}

func (r *Results) decidedWith(made map[string]Decision) map[string]Decision {
	byID := map[string]Decision{}
	maps.Copy(byID, r.Decided)
	maps.Copy(byID, made)
	return byID
}

// catchUp takes in what other commands have decided since r was read.
func (r *Results) catchUp() error {
	stored, err := readArtifact[decisions](r.Workspace, decisionsArtifact)
	if err != nil && !errors.Is(err, ErrNoArtifact) {
		return err
	}
	if stored.Verdicts == r.Digest {
		r.Decided = stored.ByID
	} else if v, err := readArtifact[Verdicts](r.Workspace, verdictsArtifact); err != nil || v.Digest != r.Digest {
		return refusal("another analysis has replaced these findings; run `%s` again", r.Command("report"))
	}
	if r.kept, err = ReadBaseline(filepath.Join(r.state, keptName)); err == nil {
		r.keptIDs = r.kept.Match(r.Findings, r.Tree()).Known
	}
	return err
}

// Replan makes the offers follow the decisions so far.
func (r *Results) Replan() { r.Plan.Choose(ApprovedChoices(r.Decided)) }

// Decide records decisions beside those that other commands have made meanwhile, or fails and records none.
// Of several approvals, those that get in each other's way are taken out of made, and returned with the reasons.
func (r *Results) Decide(made map[string]Decision) (waiting map[string]error, err error) {
	defer r.Lock()()
	if err := r.catchUp(); err != nil {
		return nil, err
	}
	if wanted := ApprovedChoices(made); len(wanted) > 0 {
		earlier := ApprovedChoices(r.Decided)
		maps.DeleteFunc(earlier, func(id string, _ plan.Choice) bool { _, isNew := made[id]; return isNew })
		if waiting, err = r.Plan.Waiting(earlier, wanted); err != nil {
			return nil, err
		}
		for id := range waiting {
			delete(made, id)
			delete(r.Decided, id) // nor does an earlier choice for it stand
		}
		if len(ApprovedChoices(made)) == 0 {
			return nil, waiting[slices.Min(slices.Collect(maps.Keys(waiting)))]
		}
	}
	return waiting, r.record(made)
}

func (r *Results) record(made map[string]Decision) error {
	byID := r.decidedWith(made)
	var kept []string
	var released []classify.Finding
	for _, f := range r.Findings {
		d, isNew := made[f.ID]
		switch {
		case !isNew:
			continue
		case d.Kind == decision.Keep:
			kept = append(kept, f.ID)
		case r.DecisionOn(f.ID) == decision.Keep:
			released = append(released, f)
		}
		if d.Edits() {
			var err error
			if d.Edit, err = editDigest(r.Plan, f.ID, d.Choice); err != nil {
				return err
			}
			byID[f.ID] = d
		}
	}
	if len(kept)+len(released) > 0 {
		r.kept = baseline.Add(baseline.Remove(r.kept, released, r.Tree()), kept, "", r.asScan())
		r.keptIDs = r.kept.Match(r.Findings, r.Tree()).Known
		if err := r.writeState(keptName, WriteBytes(r.kept.Marshal())); err != nil {
			return err
		}
	}
	return r.store(byID)
}

func (r *Results) store(byID map[string]Decision) error {
	r.Decided = byID
	return r.writeState(decisionsArtifact.name, WriteJSON(decisions{versioned{artifactSchema}, r.Digest, byID}))
}

// Spend forgets the approvals that an apply has carried out, so that a rollback does not bring them back.
func (r *Results) Spend(applied map[string]plan.Choice) error {
	defer r.Lock()()
	if err := r.catchUp(); err != nil {
		return err
	}
	left := maps.Clone(r.Decided)
	maps.DeleteFunc(left, func(id string, _ Decision) bool { _, spent := applied[id]; return spent })
	return r.store(left)
}

// editDigest lets apply prove that it writes what was approved.
func editDigest(planned *plan.Plan, id string, choice plan.Choice) (string, error) {
	changes, err := planned.Changes(map[string]plan.Choice{id: choice})
	if err != nil {
		return "", err
	}
	var digests []string
	for _, change := range changes {
		content, err := change.New()
		if err != nil {
			return "", Failure{err}
		}
		digests = append(digests, change.Path, hexDigest(content))
	}
	return digestOf(digests), nil
}

// ResolveID accepts a finding's id, or the start of just one.
func (r *Results) ResolveID(given string) (string, error) {
	id, ok := completeID(r.ids, given)
	if !ok {
		return "", fmt.Errorf("%q is not the id of one finding; `%s` lists them", strings.TrimSpace(given), r.Command("report", "--all"))
	}
	return id, nil
}

func completeID(sorted []string, start string) (string, bool) {
	const shortestPrefix = 4
	start = strings.ToLower(strings.TrimSpace(start))
	at, _ := slices.BinarySearch(sorted, start)
	matches := func(i int) bool { return i < len(sorted) && strings.HasPrefix(sorted[i], start) }
	if len(start) < shortestPrefix || !matches(at) || matches(at+1) {
		return "", false
	}
	return sorted[at], true
}

// Approved returns the approved findings, once each edit is shown to be the one that was approved.
func (r *Results) Approved() (map[string]plan.Choice, error) {
	chosen, again := ApprovedChoices(r.Decided), r.Command("report")
	switch {
	case r.Lapsed:
		return nil, refusal("the approvals are older than the last analysis; run `%s` again", again)
	case len(chosen) == 0:
		return nil, refusal("nothing is approved (%s undecided); approve findings with `%s`", english.Plural(r.Undecided(), "finding", ""), again)
	}
	for _, f := range r.Findings {
		if choice, isApproved := chosen[f.ID]; isApproved {
			if digest, err := editDigest(r.Plan, f.ID, choice); err != nil || digest != r.Decided[f.ID].Edit {
				return nil, refusal("the edit for %s is no longer the one that was approved; see `%s --show %[1]s`, then approve or skip it", f.ID, again)
			}
		}
	}
	return chosen, nil
}

// Preview returns the edit that a choice would make, given what is approved so far.
func (r *Results) Preview(id string, choice plan.Choice) (plan.Offer, string, error) {
	defer r.Replan()
	r.Plan.Choose(ApprovedChoices(r.decidedWith(map[string]Decision{id: {Kind: decision.Approve, Choice: choice}})))
	patch, err := PatchOf(r.Plan, map[string]plan.Choice{id: choice})
	return r.Plan.Offer(id), patch, err
}
