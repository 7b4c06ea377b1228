package drift

import (
	"slices"
	"strings"
)

// harmOf is how much it matters, from 0 to 1, that an agent follows the stale side of a change.
var harmOf = [...]float32{
	changedNegation: 1, changedCommand: 0.9, changedNumber: 0.9, changedObligation: 0.85, omittedStep: 0.8,
	changedPath: 0.65, omittedFromSeries: 0.6, omittedSentence: 0.55, omittedAside: 0.4, omittedRemark: 0.25,
}

// A tally sums up the distinct hunks between two texts.
type tally struct {
	sharedWords  int
	kinds        [len(harmOf)]int
	changes      []change // the material ones
	seen         map[change]bool
	swaps        int  // two-sided hunks that could be the blanks of a template
	onlyA, onlyB bool // that side has text of its own
	prohibitions int  // omissions of something that is forbidden
	onSubject    int  // material changes that mention one side's own subject
	outsideCode  bool // a material change is not in example code
}

func (t *tally) count(h hunk, a, b subject) {
	var c change
	if len(h.a) > 0 {
		c.a = quote(h.a)
	}
	if len(h.b) > 0 {
		c.b = quote(h.b)
	}
	if t.seen[c] {
		return
	}
	if t.seen == nil {
		t.seen = map[change]bool{}
	}
	t.seen[c] = true
	kind := kindOf(h, a, b)
	t.kinds[kind]++
	if kind.isOmission() {
		t.onlyA, t.onlyB = t.onlyA || len(h.a) > len(h.b), t.onlyB || len(h.b) > len(h.a)
	} else if c.a != "" && c.b != "" && kind > ownSubject {
		t.swaps++
	}
	if c.harm = harmOf[kind]; c.harm == 0 {
		return
	}
	if kind == changedNumber && len(h.a) == 1 && len(h.b) == 1 {
		c.a, c.b = strings.Trim(c.a, `"()`), strings.Trim(c.b, `"()`)
	}
	words := h.longer()
	if kind.isOmission() && (h.lines || h.sentence) && countIn(words[:min(len(words), 2)], negations) > 0 {
		c.harm = harmOf[changedNegation]
		t.prohibitions++
	} else if kind.isOmission() && slices.ContainsFunc(words, isCommand) {
		c.harm *= 1.1
	}
	if echoes(h.a, h.b, a.own) || echoes(h.b, h.a, b.own) {
		c.harm *= 0.55
		t.onSubject++
	}
	if words[0].inExample {
		c.harm *= 0.3
	}
	t.changes, t.outsideCode = append(t.changes, c), t.outsideCode || !words[0].inExample
}

// showsDrift tells an edit to one copy from a template filled in twice. An edit
// leaves few differences, mostly on one side; a template swaps words throughout.
func (t *tally) showsDrift(relation Relation) bool {
	const wordsPerSwap = 80
	tolerated := 1 + t.sharedWords/wordsPerSwap
	if relation.SameHeading || relation.SameName {
		tolerated++
	}
	var (
		details = t.kinds[changedNumber] + t.kinds[changedNegation] + t.kinds[changedObligation]
		steps   = t.kinds[omittedStep] + t.kinds[omittedFromSeries]
		asides  = t.kinds[omittedAside] + t.kinds[omittedRemark]
		remarks = asides + t.kinds[omittedSentence]
		lone    = len(t.changes) == 1 && t.kinds[reworded] == 0
		// Only between two plain copies does a missing explanation say that one was left behind.
		remarksCount = relation.WholeBlocks && (relation.SameName || lone && !relation.ParallelNames)
		counterparts = relation.SameName && relation.SameHeading
	)
	switch {
	case len(t.changes) == 0, relation.Record, relation.Example && t.swaps > 1, len(t.changes) == t.kinds[omittedRemark] && !remarksCount:
		return false
	case t.kinds[ownSubject] > 0, relation.ParallelNames && t.onSubject == len(t.changes):
		// Commands, paths and extra steps go with the subject; a lone changed detail does not.
		return lone && details == 1 && t.outsideCode
	case relation.SameFile:
		// The sections of one file often vary one thing on purpose.
		return lone && t.outsideCode && (details == 1 || remarks == 0 && (relation.SameHeading || steps == 1 && relation.WholeBlocks))
	case !t.outsideCode && !relation.SameName:
		return lone && steps+remarks == 0
	case t.onlyA && t.onlyB && (t.swaps > 0 || len(t.changes) > tolerated):
		return false
	case t.prohibitions > 0 && relation.SameHeading:
	case relation.Describes && !relation.SameHeading:
		return lone && (remarks == 0 || relation.WholeBlocks) || len(t.changes) == details && t.kinds[reworded] <= 1
	case relation.ParallelNames && !relation.Copied && len(t.changes) == remarks+t.kinds[omittedFromSeries] && t.swaps+t.kinds[reworded] > 0:
		return false
	case relation.Crowded:
		// Where no two of many versions agree, each is fitted to its file.
		return lone && (t.onSubject == 0 || remarks == 0) || len(t.changes) == details+t.kinds[omittedStep] && t.onSubject == 0 && t.swaps <= 1
	case !relation.WholeBlocks && !counterparts:
		// A fragment is usually fitted to the text around it, so only a clean edit counts.
		clean := t.kinds[reworded] == 0 && (lone || len(t.changes) == details+steps || len(t.changes) == 2 && remarks == 0)
		return asides == 0 && clean || details == len(t.changes) && t.kinds[reworded] == 1
	case len(t.changes) == remarks && !relation.SameHeading && !relation.SameName:
		return t.swaps <= 1 && len(t.changes) == 1 && !relation.ParallelNames
	}
	return t.swaps <= tolerated && t.kinds[reworded] <= tolerated+1
}

// clarity is 1 for a single clean edit, and falls as other differences surround it.
func (t *tally) clarity() float32 {
	others := float32(t.kinds[reworded]+2*t.kinds[ownSubject]) + float32(len(t.changes)-1)/2
	if t.onlyA && t.onlyB {
		others += 2
	}
	return 1 / (1 + others*20/float32(t.sharedWords+20))
}
