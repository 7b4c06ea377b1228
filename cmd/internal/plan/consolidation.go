package plan

import (
	"cmp"
	"path"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/proof"
)

// A consolidation is one finding's edit in the making: which copy owns the text,
// in what way the others get it, and which of their differences go.
type consolidation struct {
	*Plan
	request
	finding     *classify.Finding
	differences differences
	// held are the parts that must stay, as the proof has found.
	held map[place]hit
}

// differences says which parts of a copy go for the owner's.
type differences uint8

const (
	wordForWord   differences = iota
	sameFacts                 // a model has said that the copies agree, so counterparts go that differ in no fact
	ownersWording             // the operator has named the owner, so all counterparts go
)

// A place is one part of a file.
type place struct {
	file *file
	part int
}

func (p *Plan) consolidation(rank int, choice Choice) *consolidation {
	c := &consolidation{Plan: p, request: request{rank, choice}, finding: &p.findings[rank]}
	switch f := c.finding; {
	case choice.Owner != "":
		c.differences = ownersWording
	case f.Verdict == classify.Extract && f.Source == classify.SourceModel && !f.Differs && f.Kind() != classify.RootFiles:
		c.differences = sameFacts
	}
	return c
}

// steer checks the operator's choice, and returns what comes of it.
func (p *Plan) steer(rank int, choice Choice) (d *draft, err error) {
	offered := p.offered[rank].offer.Action
	p.memory = cmp.Or(p.memory, proof.NewMemory(p.corpus.Corpus))
	switch {
	case choice.SyncPath != "" || choice.Merged != "":
		return p.consolidation(rank, choice).sync()
	case choice.Way != "" && !slices.Contains(AllWays, choice.Way):
		return nil, badChoice("--as %s: the ways are %s", choice.Way, Join(AllWays))
	case choice.Way+Way(choice.Owner) == "" && offered != nil && slices.Contains([]Kind{Drop, Import, Link, Hoist}, offered.Kind):
		return p.offered[rank], nil // it needs no new file
	case choice.Home != "":
		choice.Way = cmp.Or(choice.Way, AsPointer)
	}
	if choice.Owner, err = p.chosenOwner(rank, choice.Owner); err != nil {
		return nil, err
	}
	if choice.Home, err = p.chosenFolder(choice.Home); err != nil {
		return nil, err
	}
	if choice.Name, err = chosenName(choice.Name); err != nil {
		return nil, err
	}
	d = p.consolidation(rank, choice).settle()
	if choice.Name != "" && d.changes != nil {
		err = p.checkName(rank, choice.Name, d)
	}
	return d, err
}

func (p *Plan) chosenOwner(rank int, owner string) (string, error) {
	if owner == "" {
		return "", nil
	}
	f := &p.findings[rank]
	if file := p.file(path.Clean(owner)); file != nil && slices.ContainsFunc(f.Sites, func(s classify.Site) bool { return s.Path == file.Path }) {
		return file.Path, nil
	}
	return "", badChoice("--owner %s: finding %s has no copy there; name a file that has one, such as %s", owner, f.ID, f.Sites[0].Path)
}

// isSteered reports whether the operator has named the way. That lifts the guards which only choose a good default.
func (c *consolidation) isSteered() bool { return c.Way != "" }

// A planner drafts one way. It returns nil where that does not apply, and needs no reason.
type planner func(c *consolidation, sites []*site) *draft

// planners returns the ways to try, in order.
func (c *consolidation) planners() []planner {
	f := c.finding
	drop, imports, link, pointer, share := (*consolidation).drop, (*consolidation).importOwner, (*consolidation).link, (*consolidation).pointer, (*consolidation).share
	keptByModel := f.Verdict != classify.Extract && (f.Source == classify.SourceModel || f.Source == classify.SourceCoerced)
	switch {
	case c.comparedOnly[c.rank]:
		return nil
	case c.usesDraft() && f.Drift && c.Choice == (Choice{}):
		return []planner{(*consolidation).drafted, (*consolidation).offerSync}
	case c.usesDraft():
		return []planner{(*consolidation).drafted}
	case c.isSteered():
		return []planner{map[Way]planner{AsDrop: drop, AsImport: imports, AsLink: link, AsPointer: pointer, AsShare: share}[c.Way]}
	case c.Owner != "":
		return []planner{drop, imports, link, pointer, share}
	case f.Drift && f.Kind() != classify.Copies: // it waits for an owner
		return nil
	case f.Drift && keptByModel:
		return []planner{(*consolidation).offerSync}
	case f.Drift:
		return []planner{imports, (*consolidation).offerSync}
	case keptByModel:
		return nil
	case f.Kind() == classify.SingleRules:
		return []planner{drop}
	case f.Kind() == classify.RootFiles:
		return []planner{drop, imports}
	case c.isExtract():
		return []planner{drop, imports, link, (*consolidation).hoist, pointer, share}
	case f.Source == classify.SourceUnjudged:
		return []planner{drop, imports, pointer}
	}
	return []planner{drop, imports, link, share}
}

// isExtract reports whether a judge has said that the text may move.
func (c *consolidation) isExtract() bool {
	return c.finding.Verdict == classify.Extract && !c.finding.InlineMandatory
}

// settle returns the first way that passes the proof, or else the reasons of the first that applies.
func (c *consolidation) settle() *draft { return c.first(c.proven) }

// sketch is like settle, and leaves the proof to the caller.
func (c *consolidation) sketch() *draft { return c.first(c.draft) }

func (c *consolidation) first(try func(planner) *draft) *draft {
	var refused *draft
	for _, plan := range c.planners() {
		c.held = nil
		switch d := try(plan); {
		case d == nil:
		case d.offer.Action == nil:
			refused = cmp.Or(refused, d)
		case d.offer.Action.Kind == Share && refused != nil:
			d.offer.Blocked, d.offer.Obstacles, d.offer.SiteBlocked = refused.offer.Blocked, refused.offer.Obstacles, nil
			return d
		default:
			return d
		}
	}
	switch wanted := c.isExtract() || c.finding.Kind() != classify.Copies || c.Choice != (Choice{}); {
	case c.isDeclared():
		return &draft{offer: Offer{Declared: true}}
	case c.covering() != "":
		return &draft{offer: Offer{CoveredBy: c.covering()}}
	case refused != nil && (wanted || c.finding.Drift):
		return refused
	case c.isSteered():
		return blocked(hit{guard: notThatWay[c.Way]})
	}
	return &draft{}
}

// draft runs a planner on fresh sites, since it marks them.
func (c *consolidation) draft(plan planner) *draft {
	sites, failed := c.sites(c.finding)
	if failed != nil {
		return failed
	}
	return plan(c, sites)
}

// mayOwn reports whether the operator's choice lets a copy be the owner.
func (c *consolidation) mayOwn(s *site) bool { return c.Owner == "" || c.Owner == s.Path }

// instructs reports whether a file is a skill's, a command, a subagent or a rule.
func (f *file) instructs() bool { return f.Kind > agents.Doc && f.Kind < agents.Memory }
