package rules

import (
	"bytes"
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
		// Two rules that stand side by side in either file are two rules.
		apart := func() bool {
			return !bytes.Contains(p.a.Doc.Source, p.b.Doc.Source[p.b.Start:p.b.End]) && !bytes.Contains(p.b.Doc.Source, p.a.Doc.Source[p.a.Start:p.a.End])
		}
		if p.a.Doc != p.b.Doc && (p.kind == Conflict || swapped && !p.a.command) && apart() {
			found = append(found, Disagreement{p.a, p.b})
		}
	}
	return found
}

func (r *Rule) heading() string { return r.Doc.Blocks[r.Block].BucketKey }
