// Package drift compares two near copies word by word, and says whether they disagree.
package drift

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dedupe/classify/internal/term"
)

// Drifted copies still share this much of the shorter text, and of the longer.
const minSharedOfShorter, minSharedOfLonger = 0.78, 0.5

// A Text is one side of a pair.
type Text struct {
	Canonical string
	Subject   map[term.Hash]bool // the terms of its path and headings
}

// A Relation is what the surroundings of two sites say about their origin.
type Relation struct {
	SameFile      bool
	SameName      bool // two files named for one thing, such as an agent and its skill
	ParallelNames bool // named alike but for one part, as in sdk-go and sdk-java
	// Record is set if a file is named for a day, or is a changelog or fixture
	// beside one that is not. Nobody brings a record up to date.
	Record bool
	// Describes is set if agents load just one of the files: the other only tells people about it.
	Describes   bool
	Example     bool // both stand under a heading that calls them examples
	SameHeading bool
	Copied      bool // one of the texts stands, word for word, in several places
	Crowded     bool // two of many near copies, neither of which stands twice
	WholeBlocks bool // each site is most of its block, not a fragment
}

// A Comparison is what the rules judge can show about two texts that differ.
type Comparison struct {
	Drift    bool
	Template bool     // they differ in each file's own subject
	changes  []change // the material ones, most harmful first
	Harm     float32  // from 0 to 1
}

type change struct {
	a, b string // quoted; empty where that side has nothing
	harm float32
}

// A Comparer keeps its buffers between calls.
type Comparer struct{ a, b []word }

// Compare judges a pair.
func (s *Comparer) Compare(a, b Text, relation Relation) Comparison {
	s.a, s.b = appendWords(s.a[:0], a.Canonical), appendWords(s.b[:0], b.Canonical)
	hunks, shared := diffWords(s.a, s.b)
	ofShorter, ofLonger := float32(shared)/float32(max(1, min(len(s.a), len(s.b)))), float32(shared)/float32(max(1, len(s.a), len(s.b)))
	if ofShorter < minSharedOfShorter || ofLonger < minSharedOfLonger {
		return Comparison{}
	}

	subjectA, subjectB := subjectsOf(a.Subject, b.Subject)
	t := tally{sharedWords: shared}
	for _, h := range withoutMoves(hunks) {
		t.count(h, subjectA, subjectB)
	}
	c := Comparison{Template: t.kinds[ownSubject] > 0, Drift: !isWrapped(hunks) && t.showsDrift(relation)}
	if c.Drift {
		slices.SortStableFunc(t.changes, func(x, y change) int { return cmp.Compare(y.harm, x.harm) })
		c.changes, c.Harm = t.changes, t.changes[0].harm*t.clarity()
	}
	return c
}

// Weigh names the changes between two texts that are known to belong together.
func (s *Comparer) Weigh(a, b Text) Comparison {
	s.a, s.b = appendWords(s.a[:0], a.Canonical), appendWords(s.b[:0], b.Canonical)
	hunks, shared := diffWords(s.a, s.b)
	subjectA, subjectB := subjectsOf(a.Subject, b.Subject)
	t := tally{sharedWords: shared}
	for _, h := range withoutMoves(hunks) {
		t.count(h, subjectA, subjectB)
	}
	if len(t.changes) == 0 {
		return Comparison{changes: []change{{a: quote(s.a), b: quote(s.b)}}}
	}
	slices.SortStableFunc(t.changes, func(x, y change) int { return cmp.Compare(y.harm, x.harm) })
	return Comparison{changes: t.changes, Harm: t.changes[0].harm * t.clarity()}
}

// Reversed returns the comparison with its sides exchanged.
func (c Comparison) Reversed() Comparison {
	c.changes = slices.Clone(c.changes)
	for i, ch := range c.changes {
		c.changes[i].a, c.changes[i].b = ch.b, ch.a
	}
	return c
}

// isWrapped reports whether one text is the other with something before and after it, in code.
func isWrapped(hunks []hunk) bool {
	if len(hunks) != 2 {
		return false
	}
	first, last := hunks[0], hunks[1]
	return len(first.before) == 0 && last.atEnd && first.longer()[0].fenced && (len(first.a)+len(last.a) == 0 || len(first.b)+len(last.b) == 0)
}

func subjectsOf(a, b map[term.Hash]bool) (subject, subject) {
	own := func(mine, theirs map[term.Hash]bool) map[term.Hash]bool {
		terms := maps.Clone(mine)
		maps.DeleteFunc(terms, func(t term.Hash, _ bool) bool { return theirs[t] })
		return terms
	}
	return subject{a, own(a, b)}, subject{b, own(b, a)}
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

// Describe names the worst differences, as one sentence.
func (c Comparison) Describe(placeA, placeB string) string {
	const named = 2
	var details []string
	for _, ch := range c.changes[:min(len(c.changes), named)] {
		switch {
		case ch.b == "":
			details = append(details, fmt.Sprintf("only %s has %s", placeA, ch.a))
		case ch.a == "":
			details = append(details, fmt.Sprintf("only %s has %s", placeB, ch.b))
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
