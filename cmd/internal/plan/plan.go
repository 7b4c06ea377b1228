// Package plan turns findings into edits, or says why there can be none. It is
// the only code that decides to remove text, and it writes nothing.
//
// Start with [New]. An edit is an owner, a way and a rule for differences: see
// consolidation.go, and docs/edits.md.
package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/proof"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// A Plan holds the edit on offer for each finding. It is not safe for concurrent use.
type Plan struct {
	corpus        *twins.Corpus
	findings      []classify.Finding
	ranks         map[string]int
	inRootFinding map[string]bool // the files that could import, and have a finding about that
	comparedOnly  []bool          // by rank
	passagesOnly  bool            // no edit links or mirrors a whole file for the sake of one passage

	// The offers depend on the findings alone. An approval can block another
	// finding, but never changes what that finding would write.
	offered      []*draft
	triedAllWays bool
	memory       *proof.Memory // nil until the operator steers, since a scan proves each file about once
	steered      map[request]*draft
	chosen       map[string]Choice
	approved     claims

	files        map[string]*file
	homes        homes
	folders      folders
	declarations declarations
	inbound      map[fragment][]origin
	present      map[string]bool
	siteStarts   map[line]bool // see isOpenedByCopy
	lookedAt     map[*agents.View][]string
	disagreeing  map[[2]*segment.Document][]rules.Disagreement
}

// A request is a finding's rank, and what the operator said about it.
type request struct {
	rank int
	Choice
}

// New works out the offers for findings, which are in rank order. Those with an id in comparedOnly get no edit.
func New(c *twins.Corpus, findings []classify.Finding, comparedOnly ...string) *Plan {
	p := newPlan(c, findings)
	for _, id := range comparedOnly {
		p.comparedOnly[p.ranks[id]] = true
	}
	p.makeOffers()
	return p
}

func newPlan(c *twins.Corpus, findings []classify.Finding) *Plan {
	p := &Plan{
		corpus: c, findings: findings, ranks: make(map[string]int, len(findings)), inRootFinding: map[string]bool{}, steered: map[request]*draft{},
		files: map[string]*file{}, homes: newHomes(c), folders: newFolders(c), declarations: newDeclarations(c), present: map[string]bool{},
		lookedAt: map[*agents.View][]string{}, disagreeing: map[[2]*segment.Document][]rules.Disagreement{},
	}
	for rank := range findings {
		f := &findings[rank]
		if p.ranks[f.ID] = rank; f.Kind() == classify.RootFiles {
			p.inRootFinding[f.Sites[len(f.Sites)-1].Path] = true
		}
	}
	p.comparedOnly = make([]bool, len(findings))
	return p
}

func (p *Plan) makeOffers() {
	p.offered = p.settleAll(Choice{})
	// Several findings can be about the same lines, and their edit is offered once.
	earlier, byEdits := claims{}, map[string]string{}
	for rank, d := range p.offered {
		edits := d.editsKey()
		if other := cmp.Or(byEdits[edits], earlier.covering(d.claims)); other != "" {
			p.offered[rank] = &draft{offer: Offer{CoveredBy: other}}
		} else if d.changes != nil {
			byEdits[edits] = p.findings[rank].ID
			earlier.add(p.findings[rank].ID, slices.DeleteFunc(slices.Clone(d.claims), func(c claim) bool { return c.use != removes }))
		}
	}
}

// Choose records the approvals so far, by id. An offer that one of them gets in the way of is then blocked.
func (p *Plan) Choose(chosen map[string]Choice) {
	p.chosen, p.approved = chosen, claims{}
	for _, id := range p.inRankOrder(chosen) {
		// A choice that cannot be carried out claims nothing; Changes says why.
		if d, err := p.draftChoice(id, chosen[id]); err == nil {
			p.approved.add(id, d.claims)
		}
	}
}

// Offer returns what can be done about a finding: for one that is approved,
// under the choice that was made. An unknown id has no action.
func (p *Plan) Offer(id string) Offer {
	rank, known := p.ranks[id]
	if !known {
		return Offer{Blocked: []Code{}}
	}
	d := p.offered[rank]
	if choice, ok := p.chosen[id]; ok {
		if made, err := p.draftChoice(id, choice); err == nil {
			d = made
		}
	}
	offer := d.offer
	if rival := p.approved.rival(id, d.claims); rival != "" {
		offer = blocked(hit{guard: approvedFirst, detail: rival}).offer
	}
	offer.Blocked = append([]Code{}, offer.Blocked...)
	offer.Declared = offer.Declared || p.findings[rank].Drift && p.isBehind(&p.findings[rank])
	return offer
}

// draftChoice returns the proven edit of a finding under the operator's choice.
func (p *Plan) draftChoice(id string, choice Choice) (*draft, error) {
	rank, known := p.ranks[id]
	if !known {
		return nil, badChoice("no finding has the id %q", id)
	}
	if p.comparedOnly[rank] {
		return nil, planError{ErrBlocked, "finding " + id + " has no edit: these twins are only compared here; edit one by hand, or use --keep"}
	}
	d := p.steered[request{rank, choice}]
	if choice == (Choice{}) {
		d = p.offered[rank]
	} else if d == nil {
		var err error
		if d, err = p.steer(rank, choice); err != nil {
			return nil, err
		}
		p.steered[request{rank, choice}] = d
	}
	if d.changes == nil {
		return nil, noEdit{p, &p.findings[rank], choice, d.offer}
	}
	return d, nil
}

// A planError is a whole sentence for the operator that also matches its kind.
type planError struct {
	kind    error
	message string
}

func (e planError) Error() string { return e.message }
func (e planError) Unwrap() error { return e.kind }

func badChoice(format string, args ...any) error {
	return planError{ErrBadChoice, fmt.Sprintf(format, args...)}
}

// A noEdit is the refusal of a choice. It looks for what would work only when it is read.
type noEdit struct {
	plan    *Plan
	finding *classify.Finding
	choice  Choice
	offer   Offer
}

func (noEdit) Unwrap() error { return ErrBlocked }

func (e noEdit) Error() string {
	message := "finding " + e.finding.ID
	switch {
	case e.offer.Action != nil:
		message += fmt.Sprintf(" has drifted, so it needs the right copy named: use --sync %s=PATH:LINE.", e.finding.ID)
	case e.offer.CoveredBy != "":
		message += " has no edit of its own: that of finding " + e.offer.CoveredBy + " covers these copies."
	case e.offer.Declared:
		message += " has no edit: its copies are declared already, and dedupe sync keeps them in step."
	case len(e.offer.Blocked) == 0 && e.choice.Owner != "":
		message += " has no edit in which " + e.choice.Owner + " keeps the text."
	case len(e.offer.Blocked) == 0:
		message += fmt.Sprintf(" has no edit of its own: its verdict is %s.", e.finding.Verdict)
		if e.finding.Source == classify.SourceTemplate {
			message += " If its heading is no slot of a template, list it under remove in [template_headings]."
		}
	default:
		message += " is blocked (" + Join(e.offer.Blocked) + "):"
		for _, o := range e.offer.Obstacles {
			message += " " + o.Why + " " + o.Instead
		}
	}
	if flags := e.plan.workingFlags(e.finding.ID); flags != nil {
		message += " It can be approved with " + english.WordSeries(flags, "or") + "."
	}
	return message
}
