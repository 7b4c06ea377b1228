package plan

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/proof"
)

// prove compares the tree with what some edits would make of it.
func (p *Plan) prove(approvals []approval, withGains bool) *proof.Result {
	after, paths := p.edited(changesOf(approvals))
	options := proof.Options{Sure: true, LossesOnly: !withGains, Memory: p.memory}
	for _, a := range approvals {
		if a.choice.Home != "" || a.choice.Way == AsPointer { // it is their word that the files are installed together
			after.ShipsTogether = []string{"."}
		}
		if a.choice.SyncPath != "" {
			options.Sources = append(options.Sources, a.choice.SyncPath)
		} else if !slices.ContainsFunc(approvals, func(a approval) bool { return a.offer.Action.Drafted }) {
			options.Owners = append(options.Owners, a.owners...)
		}
	}
	return proof.Compare(p.corpus.Corpus, after, paths, options)
}

// proven drafts a way and holds it to the proof. What the proof objects to stays where it is, and the rest is tried again.
func (c *consolidation) proven(plan planner) *draft {
	const tries = 4
	for try := 1; ; try++ {
		d := c.draft(plan)
		if d == nil || !d.needsProof() {
			return d
		}
		gains := d.offer.Action.Kind == Import || d.offer.Action.Drafted || c.differences != wordForWord && c.finding.Sites[len(c.finding.Sites)-1].Variant > 0
		result := c.prove([]approval{{"", c.Choice, d}}, gains)
		objections, canRetry := []hit(nil), try < tries
		for _, change := range result.Changes {
			if g := c.objection(change, d); g != nil {
				objections = append(objections, hit{guard: g, detail: describeChange(change)})
				canRetry = c.hold(change, d, objections[len(objections)-1]) && canRetry
			}
		}
		switch {
		case objections == nil:
			return d.causing(result.Changes, result.Caveats)
		case !canRetry:
			return blocked(objections[0])
		}
	}
}

// needsProof is false for a share, which changes nothing that a reader is given.
func (d *draft) needsProof() bool {
	return d.changes != nil && (d.offer.Action.Kind != Share || d.offer.Action.Drafted)
}

// hold keeps the part that a change is about, and reports whether the next draft can do without it.
func (c *consolidation) hold(change proof.Change, d *draft, why hit) bool {
	f := c.file(change.Path)
	if f == nil || change.Kind == proof.Broken || d.offer.Action.Drafted || slices.Contains([]Kind{Link, Sync}, d.offer.Action.Kind) {
		return false
	}
	part := sort.Search(f.Len(), func(n int) bool { return int(f.Doc.Parts[n].EndLine) >= change.StartLine })
	if part == f.Len() || !d.takes(f, part) {
		return false
	}
	if c.held == nil {
		c.held = map[place]hit{}
	}
	c.held[place{f, part}] = why
	return true
}

// objection returns the guard that stands for a change, unless this edit may cause it.
func (c *consolidation) objection(change proof.Change, d *draft) *guard {
	wasLoaded := c.file(change.Path) != nil && c.file(change.Path).Loading == corpus.Always
	switch {
	case change.Kind == proof.Broken:
		return wouldBreak
	case change.Kind == proof.Gained:
		return nil
	case (d.offer.Action.Kind == Sync || d.offer.Action.Drafted) && !change.Protected && change.Why != proof.PastLimit: // the operator is to approve the words
		return nil
	case change.Kind == proof.Changed && !c.mayReword(change, d):
		return wouldChange
	case change.Kind == proof.Lost, change.Protected:
		return wouldLose
	case change.Kind == proof.Demoted && !c.isSteered() && (change.Fails || wasLoaded):
		return wouldLose
	}
	return nil
}

func (c *consolidation) mayReword(change proof.Change, d *draft) bool {
	const slack = 2 // words
	inOwner := slices.ContainsFunc(d.owners, func(owner string) bool { return strings.HasPrefix(change.NowAt, owner+":") })
	saysMore := wordCount(change.Text) > wordCount(change.Now)+slack
	switch {
	case slices.Contains(d.repointed, change.Path):
		return true
	case c.differences == sameFacts:
		return inOwner && !change.Fails && (!saysMore || d.offer.Action.Kind == Drop)
	}
	return inOwner && c.differences == ownersWording
}

func describeChange(c proof.Change) string {
	at, reader := fmt.Sprintf("%s:%d", c.Path, c.StartLine), c.Readers[0].Name()
	switch {
	case c.Kind == proof.Broken:
		return "in " + at + ", " + c.Why
	case c.Kind == proof.Changed && len(c.Facts) > 0:
		return "in the rule at " + at + ", " + strings.Join(c.Facts, " and ")
	case c.Kind == proof.Changed:
		return "the rule at " + at + " would have other words"
	case c.Why != "":
		return reader + " would no longer be given the rule at " + at + ": " + c.Why
	}
	return reader + " would no longer be given the rule at " + at
}

// causing gives the draft what its proof found, and a note on all that the operator has to agree to.
func (d *draft) causing(changes []proof.Change, caveats []string) *draft {
	action := d.offer.Action
	var gained []proof.Change
	for _, c := range changes {
		switch at := fmt.Sprintf("%s:%d", c.Path, c.StartLine); {
		case action.Kind == Sync, slices.Contains(d.repointed, c.Path):
		case c.Kind == proof.Lost:
			action.Notes = append(action.Notes, fmt.Sprintf("Lost from %s: %s", at, quoted(c.Text)))
		case c.Kind == proof.Changed && action.Drafted && !c.Fails: // the diff shows it
		case c.Kind == proof.Changed:
			action.Notes = append(action.Notes, fmt.Sprintf("At %s, %s gives way to %s.", at, quoted(c.Text), quoted(c.Now)))
		case c.Kind == proof.Demoted && c.Fails:
			action.Notes = append(action.Notes, fmt.Sprintf("At %s, %s goes behind the pointer, though %s.", at, quoted(c.Text), c.Why))
		case c.Kind == proof.Gained && !slices.ContainsFunc(d.changes, isChangeTo(c.Path)):
			gained = append(gained, c)
		}
	}
	for _, same := range groupBy(gained, func(c proof.Change) [2]string { return [2]string{c.Path, c.Readers[0].Name()} }) {
		c := same[0]
		action.Notes = append(action.Notes, fmt.Sprintf("%s is also given %s of %s, starting with line %d: %s.",
			capitalised(c.Readers[0].Name()), english.Plural(len(same), "more rule", ""), c.Path, c.StartLine, excerpt(c.Text)))
	}
	caveats = slices.DeleteFunc(slices.Clone(caveats), func(c string) bool { return slices.Contains(action.Notes, c) })
	action.Changes, action.Notes = changes, append(action.Notes, caveats...)
	return d
}

func quoted(text string) string { return `"` + strings.Join(strings.Fields(text), " ") + `"` }
