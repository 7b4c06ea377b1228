// Package drift compares two near copies word by word, and says whether they disagree.
package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// Near copies share this much of the shorter text, and of the longer.
	minSharedOfShorter, minSharedOfLonger = 0.78, 0.5
	// MinSharedIfNearlyIdentical is how much of the longer text two that are all but identical share.
	MinSharedIfNearlyIdentical = 0.9
	// An edited copy may have one rewording, and another for every so many words.
	wordsPerRewording = 80
)

// A Comparison is what the rules judge can show about two texts that differ.
type Comparison struct {
	Drift           bool
	NearlyIdentical bool
	// Reworded means that they differ in some word that is not their own.
	Reworded bool
	// Template means that they differ in each file's own subject.
	Template bool
	// EdgesOnly means that they are one passage, and only what each file puts before or after it differs.
	EdgesOnly bool
	Harm      float32  // from 0 to 1: of following the stale side
	changes   []change // most harmful first
}

type change struct {
	a, b string // quoted; empty where that side has nothing
	kind changeKind
	harm float32
}

// A Comparer keeps its buffers between calls.
type Comparer struct{ a, b []word }

// Compare judges two texts by their wording alone. Twins swap names and paths
// on purpose, and only the caller knows which, so between them those do not count.
func (s *Comparer) Compare(a, b Text, twins bool) Comparison {
	s.a, s.b = appendWords(s.a[:0], a.Canonical), appendWords(s.b[:0], b.Canonical)
	hunks, shared := diffWords(s.a, s.b)
	p := &pair{a, b}
	var t tally
	lengthA, lengthB := len(s.a), len(s.b)
	for _, h := range withoutMoves(hunks) {
		if h.isEdge() {
			lengthA, lengthB, t.edges = lengthA-len(h.a), lengthB-len(h.b), true
			continue
		}
		kind := p.kindOf(h)
		if twins && (kind == reworded || kind == changedPath || kind == changedCommand) {
			kind = cosmetic
		}
		if t.add(h, p, kind); kind.isDetail() {
			shared += min(len(h.a), len(h.b)) // so that many changed details do not make strangers of the texts
		}
	}
	shorter, longer := float32(max(1, min(lengthA, lengthB))), float32(max(1, lengthA, lengthB))
	if float32(shared) < minSharedOfShorter*shorter || float32(shared) < minSharedOfLonger*longer {
		return Comparison{}
	}
	c := t.comparison(shared)
	c.Drift = t.showsDrift(shared, p)
	c.NearlyIdentical = float32(shared) >= MinSharedIfNearlyIdentical*longer
	c.EdgesOnly = t.edges && len(t.changes) == 0 && !c.Template
	return c
}

// Weigh names the changes between two texts that are known to belong together.
func (s *Comparer) Weigh(a, b Text) Comparison {
	s.a, s.b = appendWords(s.a[:0], a.Canonical), appendWords(s.b[:0], b.Canonical)
	hunks, shared := diffWords(s.a, s.b)
	p := &pair{a, b}
	var t tally
	for _, h := range withoutMoves(hunks) {
		t.add(h, p, p.kindOf(h))
	}
	if len(t.changes) == 0 {
		return Comparison{Template: t.kinds[ownSubject] > 0, changes: t.slight[:min(len(t.slight), 1)]}
	}
	return t.comparison(shared)
}

// A tally sums up the distinct differences between two texts.
type tally struct {
	changes []change // rewordings and worse
	slight  []change // the rest
	kinds   [len(harmOf)]int
	edges   bool
}

func (t *tally) add(h hunk, p *pair, kind changeKind) {
	c := change{a: quote(h.a), b: quote(h.b), kind: kind, harm: p.harm(h, kind)}
	list := &t.changes
	if kind < reworded {
		list = &t.slight
	}
	// One term that changed throughout is one difference. Far apart, it may count twice.
	const lookBack = 32
	if !slices.Contains((*list)[max(0, len(*list)-lookBack):], c) {
		*list = append(*list, c)
		t.kinds[kind]++
	}
}

// showsDrift holds the wording rules. More details or omissions never make it false.
func (t *tally) showsDrift(sharedWords int, p *pair) bool {
	var (
		values    = t.kinds[changedNumber] + t.kinds[changedNegation] + t.kinds[changedObligation] + t.kinds[deadPathInA] + t.kinds[deadPathInB]
		literals  = t.kinds[changedCommand] + t.kinds[changedPath]
		omissions = t.kinds[omittedItem] + t.kinds[omittedSentence] + t.kinds[omittedProhibition]
	)
	switch {
	case t.kinds[ownSubject] > 0, p.a.Path == p.b.Path:
		return values > 0 && t.kinds[reworded] == 0
	case ParallelNames(p.a.Name, p.b.Name):
		return values+literals > 0 && t.kinds[reworded] == 0
	}
	return values+literals+omissions > 0 && t.kinds[reworded] <= 1+sharedWords/wordsPerRewording
}

// comparison weighs the worst change, less as rewordings and each file's own subject surround it.
func (t *tally) comparison(sharedWords int) Comparison {
	c := Comparison{Template: t.kinds[ownSubject] > 0, Reworded: len(t.changes) > 0, changes: t.changes}
	if len(c.changes) > 0 {
		slices.SortStableFunc(c.changes, func(x, y change) int { return cmp.Compare(y.harm, x.harm) })
		noise := float32(t.kinds[reworded] + 2*t.kinds[ownSubject])
		c.Harm = c.changes[0].harm / (1 + noise*20/float32(sharedWords+20))
	}
	return c
}

// withoutMoves drops each pair of hunks that only moves words to another place.
func withoutMoves(hunks []hunk) []hunk {
	const shortestMove = 2
	keyOf := func(words []word) string {
		keys := make([]string, len(words))
		for i, w := range words {
			keys[i] = w.key
		}
		slices.Sort(keys)
		return strings.Join(keys, " ")
	}
	removed := map[string]int{}
	for i, h := range hunks {
		if len(h.a) >= shortestMove && len(h.b) == 0 {
			removed[keyOf(h.a)] = i
		}
	}
	for i, h := range hunks {
		if len(removed) > 0 && len(h.a) == 0 {
			if from, moved := removed[keyOf(h.b)]; moved && hunks[from].a != nil {
				hunks[from].a, hunks[i].b = nil, nil
			}
		}
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool { return len(h.a)+len(h.b) == 0 })
}

// Reversed returns the comparison with its sides exchanged.
func (c Comparison) Reversed() Comparison {
	c.changes = slices.Clone(c.changes)
	for i, ch := range c.changes {
		c.changes[i].a, c.changes[i].b = ch.b, ch.a
		if ch.kind == deadPathInA || ch.kind == deadPathInB {
			c.changes[i].kind = deadPathInA + deadPathInB - ch.kind
		}
	}
	return c
}

// Describe names the worst differences, as one sentence.
func (c Comparison) Describe(placeA, placeB string) string {
	const named = 2
	if len(c.changes) == 0 {
		return "The texts differ in their wording."
	}
	var details []string
	for _, ch := range c.changes[:min(len(c.changes), named)] {
		switch {
		case ch.kind == deadPathInA:
			details = append(details, fmt.Sprintf("%s in %s does not exist, and %s does", ch.a, placeA, ch.b))
		case ch.kind == deadPathInB:
			details = append(details, fmt.Sprintf("%s in %s does not exist, and %s does", ch.b, placeB, ch.a))
		case ch.b == "":
			details = append(details, fmt.Sprintf("only %s has %s", placeA, ch.a))
		case ch.a == "":
			details = append(details, fmt.Sprintf("only %s has %s", placeB, ch.b))
		case ch.kind == changedNumber && !strings.Contains(ch.a+ch.b, " "):
			details = append(details, fmt.Sprintf("%s became %s in %s", strings.Trim(ch.a, `"()`), strings.Trim(ch.b, `"()`), placeB))
		default:
			details = append(details, fmt.Sprintf("%s became %s in %s", ch.a, ch.b, placeB))
		}
	}
	sentence := strings.Join(details, "; ")
	if more := len(c.changes) - named; more > 0 {
		sentence += fmt.Sprintf("; and %d more", more)
	}
	if rest, found := strings.CutPrefix(sentence, "only "); found {
		sentence = "Only " + rest
	}
	return sentence + "."
}
