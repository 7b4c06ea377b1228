package plan

import (
	"slices"

	"dedupe/cmd/internal/proof"
	"dedupe/journal"
)

// A proof reads whole files. So after this many for one file, its other edits wait and are proven together.
const provenAlone = 8

// A line is one of a file, and what became of the rule there.
type line struct {
	path   string
	number int
	kind   proof.Kind
}

// settleAll returns the draft of each finding under one choice.
func (p *Plan) settleAll(choice Choice) []*draft {
	drafts := make([]*draft, len(p.findings))
	var waiting []*consolidation
	proofs := map[string]int{} // by path
	for rank, f := range p.findings {
		c, crowded := p.consolidation(rank, choice), false
		for _, site := range f.Sites {
			crowded = crowded || proofs[site.Path] >= provenAlone
		}
		if crowded && c.differences == wordForWord && !c.usesDraft() {
			if drafts[rank] = c.sketch(); drafts[rank].needsProof() {
				waiting = append(waiting, c)
			}
		} else {
			drafts[rank] = c.settle()
		}
		if choice == (Choice{}) {
			p.reserve(rank, drafts[rank])
		}
		for _, site := range f.Sites {
			if drafts[rank].needsProof() {
				proofs[site.Path]++
			}
		}
	}
	p.proveSketches(waiting, drafts)
	return drafts
}

// proveSketches halves a set of drafts until each part is sound, or is one draft.
func (p *Plan) proveSketches(waiting []*consolidation, drafts []*draft) {
	switch {
	case len(waiting) == 1:
		drafts[waiting[0].rank] = waiting[0].settle()
	case len(waiting) > 1 && !p.proveAtOnce(waiting, drafts):
		p.proveSketches(waiting[:len(waiting)/2], drafts)
		p.proveSketches(waiting[len(waiting)/2:], drafts)
	}
}

// proveAtOnce reports whether some drafts are sound together. If so, it gives each the changes to what it takes.
func (p *Plan) proveAtOnce(waiting []*consolidation, drafts []*draft) bool {
	var approvals []approval
	held, takers := claims{}, map[line]*consolidation{}
	for _, c := range waiting {
		d := drafts[c.rank]
		if held.rival(c.finding.ID, d.claims) != "" {
			return false
		}
		held.add(c.finding.ID, d.claims)
		approvals = append(approvals, approval{c.finding.ID, c.Choice, d})
		for _, site := range c.finding.Sites {
			for n := site.StartLine; n <= site.EndLine && slices.ContainsFunc(d.changes, isChangeTo(site.Path)); n++ {
				takers[line{path: site.Path, number: n}] = c
			}
		}
	}
	result, changes := p.prove(approvals, false), map[*consolidation][]proof.Change{}
	for _, change := range result.Changes {
		c := takers[line{path: change.Path, number: change.StartLine}]
		if c == nil || c.objection(change, drafts[c.rank]) != nil {
			return false
		}
		changes[c] = append(changes[c], change)
	}
	for _, c := range waiting {
		drafts[c.rank].causing(changes[c], result.Caveats)
	}
	return true
}

func isChangeTo(path string) func(journal.Change) bool {
	return func(c journal.Change) bool { return c.Path == path }
}
