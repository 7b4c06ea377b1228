package plan

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/proof"
)

// An Option is a choice that will be accepted.
type Option struct {
	Choice
	// Takes says which other options it cannot be approved with.
	Takes []Taken
}

// Taken is some bytes of a file that an edit changes or, if Relies, needs as they are.
type Taken struct {
	Path       string
	Start, End int
	Relies     bool
}

// Ways returns what the operator may choose for a finding without naming an owner.
// Each takes a proof, so the first call, which tries every finding, is slow.
func (p *Plan) Ways(id string) []Way {
	if !p.triedAllWays {
		p.memory = cmp.Or(p.memory, proof.NewMemory(p.corpus.Corpus))
		for _, way := range AllWays {
			for rank, d := range p.settleAll(Choice{Way: way}) {
				p.steered[request{rank, Choice{Way: way}}] = d
			}
		}
		p.triedAllWays = true
	}
	return slices.DeleteFunc(slices.Clone(AllWays), func(way Way) bool { return p.accepted(id, Choice{Way: way}) == nil })
}

// Options returns the choices for a finding that are worth showing: its offer, then each way
// without an owner, with one where that matters, and the copies that it can be synced from.
func (p *Plan) Options(id string) (options []Option) {
	rank, known := p.ranks[id]
	if !known {
		return nil
	}
	for _, choice := range choicesFor(&p.findings[rank]) {
		if d := p.accepted(id, choice); d != nil {
			option := Option{Choice: choice}
			for _, c := range d.claims {
				option.Takes = append(option.Takes, Taken{c.path, c.Start, c.End, c.use == relies})
			}
			options = append(options, option)
		}
	}
	return options
}

func choicesFor(f *classify.Finding) []Choice {
	const mostOwners = 4
	owners, syncs := []string{""}, []Choice(nil)
	for _, variant := range f.Variants() {
		s := variant[0]
		if (f.Drift || f.Differs) && f.Kind() == classify.Copies && len(syncs) < 2*mostOwners {
			syncs = append(syncs, Choice{SyncPath: s.Path, SyncLine: s.StartLine})
		}
		owners = append(owners, s.Path)
	}
	for _, s := range f.Sites {
		owners = append(owners, s.Path)
	}
	choices := []Choice{{}}
	distinct := groupBy(owners, func(owner string) string { return owner })
	for _, owner := range distinct[:min(len(distinct), 1+mostOwners)] {
		for _, way := range AllWays {
			if owner[0] == "" || way != AsShare {
				choices = append(choices, Choice{Way: way, Owner: owner[0]})
			}
		}
	}
	return append(choices, syncs...)
}

// accepted returns the edit of a choice, or nil if it has none or an approval is in its way.
func (p *Plan) accepted(id string, choice Choice) *draft {
	if d, err := p.draftChoice(id, choice); err == nil && p.approved.rival(id, d.claims) == "" {
		return d
	}
	return nil
}

// Flags returns what follows --approve ID for a way and an owner.
func (c Choice) Flags() (flags []string) {
	if c.Way != "" {
		flags = append(flags, "--as", string(c.Way))
	}
	if c.Owner != "" {
		flags = append(flags, "--owner", c.Owner)
	}
	return flags
}

// workingFlags returns the ways that need no owner or, failing those, the ways of the first owner that has any.
func (p *Plan) workingFlags(id string) (flags []string) {
	options := slices.DeleteFunc(p.Options(id), func(o Option) bool { return o.Way == "" })
	for _, o := range options {
		if o.Owner == options[0].Owner {
			flags = append(flags, strings.Join(o.Flags(), " "))
		}
	}
	return flags
}
