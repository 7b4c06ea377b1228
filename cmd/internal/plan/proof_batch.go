package plan

import (
	"slices"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/proof"
)

// A proof reads whole files. So after this many for one file, its other edits wait and are proven together.
const provenAlone = 8

// offerAll drafts and proves the offer of each finding.
func (p *Plan) offerAll() {
	var waiting []int
	proofs := map[string]int{} // by path
	for rank := range p.findings {
		d, crowded := p.draftOffer(rank), false
		if d.write != nil {
			for _, site := range p.findings[rank].Sites {
				proofs[site.Path]++
				crowded = crowded || proofs[site.Path] > provenAlone
			}
		}
		if crowded {
			waiting = append(waiting, rank)
		} else {
			d = p.proven(d, Choice{})
		}
		p.offered[rank] = d
		p.claims.add(rank, d.claims)
	}
	p.proveOffers(waiting)
}

// proveOffers halves a set of offers until each part is sound, or is one offer.
func (p *Plan) proveOffers(ranks []int) {
	switch {
	case len(ranks) == 1:
		p.offered[ranks[0]] = p.proven(p.offered[ranks[0]], Choice{})
	case len(ranks) > 1 && !p.proveAtOnce(ranks):
		p.proveOffers(ranks[:len(ranks)/2])
		p.proveOffers(ranks[len(ranks)/2:])
	}
}

// proveAtOnce reports whether some offers are sound together. If so, it gives each the changes at its sites.
func (p *Plan) proveAtOnce(ranks []int) bool {
	var edits []mdedit.FileEdit
	owners := map[line]int{}
	for _, rank := range ranks {
		edits = append(edits, p.offered[rank].write()...)
		for _, site := range p.findings[rank].Sites {
			for n := site.StartLine; n <= site.EndLine; n++ {
				owners[line{site.Path, n}] = rank
			}
		}
	}
	result, changes := p.prove(p.changesOf(edits)), map[int][]proof.Change{}
	for _, c := range result.Changes {
		rank, isOwned := owners[line{c.Path, c.StartLine}]
		if !isOwned || p.objection(c, p.offered[rank].offer.Action.Kind) != nil {
			return false
		}
		changes[rank] = append(changes[rank], c)
	}
	for _, rank := range ranks {
		p.offered[rank] = p.offered[rank].causing(changes[rank], result.Caveats)
	}
	return true
}

func (d *draft) causing(changes []proof.Change, notes []string) *draft {
	made, action := *d, *d.offer.Action
	action.Changes, action.Notes, made.offer.Action = changes, slices.Concat(action.Notes, notes), &action
	return &made
}
