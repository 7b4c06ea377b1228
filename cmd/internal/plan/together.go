package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/journal"
)

// An approval is a finding's edit under the operator's choice.
type approval struct {
	id     string
	choice Choice
	*draft
}

// Changes returns the edits of exactly these findings, sorted by path. An error wraps [ErrBlocked] or [ErrBadChoice].
func (p *Plan) Changes(chosen map[string]Choice) ([]journal.Change, error) {
	approvals, err := p.approvals(chosen)
	if err != nil {
		return nil, err
	}
	if waiting := p.misfits(approvals); len(waiting) > 0 {
		return nil, waiting[slices.Min(slices.Collect(maps.Keys(waiting)))]
	}
	return changesOf(approvals), nil
}

// Waiting returns, with the reasons, those of some new approvals that cannot be made
// together with the earlier ones and each other. The largest edits go first.
func (p *Plan) Waiting(earlier, wanted map[string]Choice) (map[string]error, error) {
	added, err := p.approvals(wanted)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(added, func(a, b approval) int { return b.size() - a.size() })
	standing, err := p.approvals(earlier)
	if err != nil {
		return nil, err
	}
	return p.misfits(append(standing, added...)), nil
}

func (p *Plan) approvals(chosen map[string]Choice) (all []approval, err error) {
	for _, id := range p.inRankOrder(chosen) {
		d, err := p.draftChoice(id, chosen[id])
		if err != nil {
			return nil, err
		}
		all = append(all, approval{id, chosen[id], d})
	}
	return all, nil
}

func (p *Plan) inRankOrder(chosen map[string]Choice) []string {
	return slices.SortedFunc(maps.Keys(chosen), func(a, b string) int {
		return cmp.Or(p.ranks[a]-p.ranks[b], strings.Compare(a, b))
	})
}

// misfits returns, with the reasons, the approvals that cannot be made with those before them.
func (p *Plan) misfits(approvals []approval) map[string]error {
	var taken []approval
	held, waiting := claims{}, map[string]error{}
	wait := func(a approval, why hit) {
		o := why.obstacle()
		waiting[a.id] = planError{ErrBlocked, "finding " + a.id + " is blocked (" + string(o.Code) + "): " + o.Why + " " + o.Instead}
	}
	for _, a := range approvals {
		if rival := held.rival(a.id, a.claims); rival != "" {
			wait(a, hit{guard: approvedFirst, detail: rival})
			continue
		}
		held.add(a.id, a.claims)
		taken = append(taken, a)
	}
	for len(taken) > 1 {
		file, problem := p.faultOf(taken)
		if problem == "" {
			break
		}
		last := len(taken) - 1
		for n, a := range taken {
			if n > 0 && slices.ContainsFunc(a.changes, isChangeTo(file)) {
				last = n
			}
		}
		wait(taken[last], hit{guard: unsoundTogether, detail: problem})
		taken = slices.Delete(taken, last, last+1)
	}
	return waiting
}

func changesOf(approvals []approval) []journal.Change {
	var all []journal.Change
	for _, a := range approvals {
		for _, c := range a.changes {
			c.Edits = []journal.Edit{{Finding: a.id, Edit: c.Edits[0].Edit}}
			all = append(all, c)
		}
	}
	return joined(all)
}

// faultOf says what some edits, each of them sound, cause between them, and in which file.
func (p *Plan) faultOf(approvals []approval) (file, problem string) {
	changes := changesOf(approvals)
	for _, c := range changes {
		text, err := c.New()
		if err == nil && c.Path == corpus.ConfigName {
			err = corpus.CheckConfig(text)
		}
		if err != nil {
			return c.Path, err.Error()
		}
	}
	allowed := map[line]bool{}
	for _, a := range approvals {
		for _, c := range a.offer.Action.Changes {
			for n := c.StartLine; c.Fails && n <= c.EndLine; n++ {
				allowed[line{c.Path, n, c.Kind}] = true
			}
		}
	}
	for _, c := range p.prove(approvals, false).Changes {
		if c.Fails && !allowed[line{c.Path, c.StartLine, c.Kind}] {
			return c.Path, describeChange(c)
		}
	}
	return "", ""
}
