// Package plan turns findings into edits, or says why there can be none. It is
// the only code that decides to remove text, and it does no I/O of its own.
//
// Start with [New]. The edits and guards are described in docs/edits.md.
package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/twins"
	"dedupe/journal"
	"dedupe/segment"
)

// A Plan holds the edit on offer for each finding. It is not safe for
// concurrent use.
type Plan struct {
	corpus   *twins.Corpus
	findings []classify.Finding
	ranks    map[string]int
	files    map[string]*file

	// The offers depend on the findings alone. An approval can block another
	// finding, but never changes what that finding would write.
	offered  []*draft
	claims   claims
	homes    homes
	chains   chains
	inbound  map[fragment][]origin
	present  map[string]bool
	drifting map[string][]int // by path, the ranks of the findings whose copies disagree

	lookedAt    map[*agents.View][]string
	partTexts   map[*file]map[string]bool
	disagreeing map[[2]*segment.Document][]rules.Disagreement

	chosen   map[string]Choice
	approved claims
}

// A draft is what one finding would do.
type draft struct {
	offer  Offer
	claims []claim
	// write returns the edits. It is nil without an action, and for a sync whose
	// right copy is not named yet.
	write func() []mdedit.FileEdit
}

// New works out the offers for findings, which are in rank order. Chosen holds
// the findings approved so far, by id: an offer that one of them gets in the way
// of is blocked. Any set of offered actions can be applied together.
func New(c *twins.Corpus, findings []classify.Finding, chosen map[string]Choice) *Plan {
	p := &Plan{
		corpus: c, findings: findings,
		ranks: make(map[string]int, len(findings)), files: map[string]*file{},
		offered: make([]*draft, len(findings)), claims: claims{},
		homes: newHomes(c), present: map[string]bool{}, lookedAt: map[*agents.View][]string{},
		partTexts: map[*file]map[string]bool{}, disagreeing: map[[2]*segment.Document][]rules.Disagreement{},
	}
	for rank := range findings {
		p.ranks[findings[rank].ID] = rank
	}
	p.offerAll()
	p.Choose(chosen)
	return p
}

// Choose replaces the approvals, and keeps the offers that [New] worked out.
func (p *Plan) Choose(chosen map[string]Choice) {
	p.chosen, p.approved = chosen, claims{}
	for _, id := range p.inRankOrder(chosen) {
		// A choice that cannot be carried out claims nothing; Changes says why.
		if d, err := p.draftChoice(id, chosen[id]); err == nil {
			p.approved.add(p.ranks[id], d.claims)
		}
	}
}

func (p *Plan) draftOffer(rank int) *draft {
	switch f := &p.findings[rank]; {
	case f.Kind() == classify.SingleRules:
		return p.draftRules(rank)
	case f.Kind() == classify.Copies && f.Drift:
		return p.offerSync(rank)
	case keptByModel(f):
		return &draft{}
	case f.Kind() == classify.RootFiles:
		return p.draftImport(rank)
	}
	return p.draftCopies(rank)
}

func keptByModel(f *classify.Finding) bool {
	return f.Verdict != classify.Extract && (f.Source == "classifier" || f.Source == "coerced")
}

// draftChoice returns the edits of a finding under the operator's choice.
func (p *Plan) draftChoice(id string, choice Choice) (*draft, error) {
	rank, known := p.ranks[id]
	if !known {
		return nil, badChoice("no finding has the id %q", id)
	}
	if p.findings[rank].Sites == nil {
		return nil, planError{ErrBlocked, "finding " + id + " has no edit: these twins are only compared here; edit one by hand, or use --keep"}
	}
	d, err := p.offered[rank], error(nil)
	switch {
	case choice.SyncPath != "" || choice.Merged != "":
		d, err = p.draftSync(rank, choice)
	case choice.Home != "" || choice.Name != "":
		d, err = p.draftAtHome(rank, choice)
	}
	if err != nil {
		return nil, err
	}
	if d != p.offered[rank] {
		d = p.proven(d, choice)
	}
	if d.write == nil {
		return nil, refusal(&p.findings[rank], d.offer)
	}
	return d, nil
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
	if rival, ok := p.approved.rival(rank, d.claims); ok {
		offer = p.outdone(rival)
	}
	offer.Blocked = append([]Code{}, offer.Blocked...)
	return offer
}

func (p *Plan) outdone(rival int) Offer {
	return blocked(hit{guard: approvedFirst, detail: p.findings[rival].ID}).offer
}

// Changes returns the edits of exactly these findings, sorted by path. An error
// wraps [ErrBlocked] or [ErrBadChoice].
func (p *Plan) Changes(chosen map[string]Choice) ([]journal.Change, error) {
	byPath, taken, created := map[string]*journal.Change{}, claims{}, map[string]string{}
	var actions []*Action
	for _, id := range p.inRankOrder(chosen) {
		d, err := p.draftChoice(id, chosen[id])
		if err != nil {
			return nil, err
		}
		actions = append(actions, d.offer.Action)
		rank := p.ranks[id]
		for _, held := range []claims{p.approved, taken} {
			if rival, ok := held.rival(rank, d.claims); ok {
				return nil, refusal(&p.findings[rank], p.outdone(rival))
			}
		}
		taken.add(rank, d.claims)
		for _, e := range d.write() {
			if p.files[e.Path] == nil {
				if other := created[strings.ToLower(e.Path)]; other != "" {
					return nil, badChoice("findings %s and %s would both create %s; give one another --name", other, id, e.Path)
				}
				created[strings.ToLower(e.Path)] = id
			}
			change := p.changeOf(byPath, e.Path)
			change.Edits = append(change.Edits, journal.Edit{Finding: id, Edit: e.Edit})
		}
	}
	changes := settled(byPath)
	if len(actions) > 1 {
		if err := p.proveTogether(changes, actions, slices.Collect(maps.Values(chosen))); err != nil {
			return nil, err
		}
	}
	return changes, nil
}

// settled returns the changes by path, each with its edits in order.
func settled(byPath map[string]*journal.Change) []journal.Change {
	changes := make([]journal.Change, 0, len(byPath))
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		settle(byPath[path])
		changes = append(changes, *byPath[path])
	}
	return changes
}

// changeOf returns the change to a file, which creates it if it was not read.
func (p *Plan) changeOf(byPath map[string]*journal.Change, name string) *journal.Change {
	if byPath[name] == nil {
		byPath[name] = &journal.Change{Path: name, Was: journal.Absent}
		if f := p.files[name]; f != nil {
			byPath[name] = &journal.Change{Path: name, Old: f.Doc.Source}
		}
	}
	return byPath[name]
}

// settle sorts the edits. Neighbouring deletions may both take the blank lines
// between them; the first keeps them.
func settle(change *journal.Change) {
	slices.SortStableFunc(change.Edits, func(a, b journal.Edit) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End)
	})
	for i := 1; i < len(change.Edits); i++ {
		e, end := &change.Edits[i], change.Edits[i-1].End
		if e.Start < end && end <= e.End && isBlank(change.Old[e.Start:end]) {
			e.Start = end
		}
	}
}

func (p *Plan) inRankOrder(chosen map[string]Choice) []string {
	return slices.SortedFunc(maps.Keys(chosen), func(a, b string) int {
		return cmp.Or(p.ranks[a]-p.ranks[b], strings.Compare(a, b))
	})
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

// refusal says why a finding has no edit to write, and what to do instead.
func refusal(f *classify.Finding, offer Offer) error {
	message := "finding " + f.ID
	switch {
	case offer.Action != nil:
		message += fmt.Sprintf(" has drifted, so it needs the right copy named: use --sync %s=PATH:LINE", f.ID)
	case len(offer.Blocked) == 0:
		message += fmt.Sprintf(" has no edit: its verdict is %s", f.Verdict)
	default:
		message += " is blocked (" + Join(offer.Blocked) + "):"
		for _, o := range offer.Obstacles {
			message += " " + o.Why + " " + o.Instead
		}
	}
	return planError{ErrBlocked, message}
}
