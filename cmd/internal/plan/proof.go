package plan

import (
	"fmt"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/proof"
	"dedupe/journal"
)

// prove compares the tree with what some changes would make of it, under the operator's choices.
func (p *Plan) prove(changes []journal.Change, choices ...Choice) *proof.Result {
	after, paths := p.edited(changes)
	options := proof.Options{Sure: true, LossesOnly: true}
	for _, choice := range choices {
		if choice.Home != "" { // it is their word that the files are installed together
			after.ShipsTogether = []string{"."}
		}
		if choice.SyncPath != "" {
			options.Sources = append(options.Sources, choice.SyncPath)
		}
	}
	return proof.Compare(p.corpus.Corpus, after, paths, options)
}

// proven returns a draft with what it changes for its readers, or blocks it if that is more than its kind may.
func (p *Plan) proven(d *draft, choice Choice) *draft {
	if d.write == nil {
		return d
	}
	result := p.prove(p.changesOf(d.write()), choice)
	for _, c := range result.Changes {
		if g := p.objection(c, d.offer.Action.Kind); g != nil {
			return blocked(hit{guard: g, detail: describeChange(c)})
		}
	}
	return d.causing(result.Changes, result.Caveats)
}

// objection returns the guard that stands for a change, unless an edit of some kind may cause it.
func (p *Plan) objection(c proof.Change, kind Kind) *guard {
	wasLoaded := p.file(c.Path) != nil && p.file(c.Path).Loading == corpus.Always
	switch {
	case c.Kind == proof.Broken:
		return wouldBreak
	case kind == Sync && !c.Protected && c.Why != proof.PastLimit: // the operator has said what the text is to be
		return nil
	case c.Kind == proof.Changed && c.Fails:
		return wouldChange
	case c.Fails, c.Kind == proof.Demoted && wasLoaded:
		return wouldLose
	}
	return nil
}

func describeChange(c proof.Change) string {
	at, reader := fmt.Sprintf("%s:%d", c.Path, c.StartLine), c.Readers[0].Name()
	switch {
	case c.Kind == proof.Broken:
		return "in " + at + ", " + c.Why
	case c.Kind == proof.Changed:
		return "in the rule at " + at + ", " + strings.Join(c.Facts, " and ")
	case c.Why != "":
		return reader + " would no longer be given the rule at " + at + ": " + c.Why
	}
	return reader + " would no longer be given the rule at " + at
}

type line struct {
	path   string
	number int
}

// proveTogether refuses edits that are each sound, and cause between them what none of them does.
func (p *Plan) proveTogether(changes []journal.Change, actions []*Action, choices []Choice) error {
	allowed := map[line]bool{}
	for _, action := range actions {
		for _, c := range action.Changes {
			for n := c.StartLine; n <= c.EndLine; n++ {
				// Text may go behind a pointer from one file, and be lost through another edit.
				allowed[line{c.Path, n}] = c.Fails
			}
		}
	}
	for _, c := range p.prove(changes, choices...).Changes {
		if c.Fails && !allowed[line{c.Path, c.StartLine}] {
			return planError{ErrBlocked, "these edits cannot all be made: " + describeChange(c) + "; take one approval back with --skip"}
		}
	}
	return nil
}
