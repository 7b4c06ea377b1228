package rules

import (
	"bytes"
	"fmt"
	"slices"

	"dedupe/segment"
)

// A Disagreement is a rule of one file and a rule of another that an agent should not be given together.
type Disagreement struct{ A, B *Rule }

// Disagreements returns the conflicts between two files, and the sentences that are the same but
// for a word or two that each has in place of the other's. The names of agents are no difference.
func Disagreements(a, b *segment.Document) (found []Disagreement) {
	x := &Context{All: true, files: []*file{{doc: a, folder: "."}, {doc: b, folder: "."}}}
	x.compare()
	own := func(r, other *Rule) int {
		return len(slices.DeleteFunc(lacking(r.terms, other.terms), func(t term) bool { return words().agents[t] }))
	}
	for _, p := range x.pairs {
		onlyA, onlyB := own(p.a, p.b), own(p.b, p.a)
		swapped := min(onlyA, onlyB) > 0 && max(onlyA, onlyB) <= 2 && p.shared() >= 2*(onlyA+onlyB) && p.a.heading() == p.b.heading()
		turned := p.a.Text == p.b.Text && !p.a.command && p.a.turnedIn(p.b) != ""
		if p.a.Doc != p.b.Doc && (turned || (p.kind == Conflict || swapped && !p.a.command) && areApart(p.a, p.b)) {
			found = append(found, Disagreement{p.a, p.b})
		}
	}
	return append(found, headingsAtOdds(a, b)...)
}

// areApart is false for two rules that stand side by side in either file, and so are two rules.
func areApart(a, b *Rule) bool {
	return !bytes.Contains(a.Doc.Source, b.Doc.Source[b.Start:b.End]) && !bytes.Contains(b.Doc.Source, a.Doc.Source[a.Start:a.End])
}

// headingsAtOdds returns the headings that are one rule, with different facts.
func headingsAtOdds(a, b *segment.Document) (found []Disagreement) {
	subject := func(s *Statement) string { return fmt.Sprint(understand(s.Text, setting{}).plain) }
	theirs := map[string]*Statement{}
	for _, s := range ruleHeadings(b) {
		theirs[subject(s)] = s
	}
	for _, s := range ruleHeadings(a) {
		if other := theirs[subject(s)]; other != nil && s.Facts(other) != nil && areApart(s.Rule, other.Rule) {
			found = append(found, Disagreement{s.Rule, other.Rule})
		}
	}
	return found
}

func (r *Rule) heading() string { return r.Doc.Blocks[r.Block].BucketKey }
