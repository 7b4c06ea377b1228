package plan

import (
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/worddiff"
)

const (
	// minLikeness is the share of terms from which two sentences are versions of one.
	minLikeness = 0.5
	// maxComparisons bounds the search for such pairs in one stretch that differs.
	maxComparisons = 10_000
)

// A run is the sentences of a passage from one up to another.
type run struct{ from, to int }

func (r run) len() int { return r.to - r.from }

// A match is the same statement in the stale copy and in the right one.
type match struct{ stale, right run }

func (m match) isEmpty() bool { return m.stale.len()+m.right.len() == 0 }

// A version is one side of a comparison.
type version struct {
	*mdedit.Passage
	terms [][]uint32 // of each sentence, sorted
}

func newVersion(text string) version {
	v := version{Passage: mdedit.Cut(text)}
	for n := range v.Sentences {
		v.terms = append(v.terms, slices.Sorted(slices.Values(classify.Terms(v.text(run{n, n + 1})))))
	}
	return v
}

// fields returns where a run starts and ends among the fields.
func (v version) fields(r run) (from, to int) {
	if r.len() == 0 {
		return 0, 0
	}
	return v.Sentences[r.from].From, v.Sentences[r.to-1].To
}

func (v version) text(r run) string { return v.Between(v.fields(r)) }

// blockOf returns the index of a sentence's block, or -1 beyond either end.
func (v version) blockOf(sentence int) int {
	if sentence < 0 || sentence >= len(v.Sentences) {
		return -1
	}
	return v.Sentences[sentence].Block
}

func (v version) block(sentence int) mdedit.Block { return v.Blocks[v.blockOf(sentence)] }

// role is equal for sentences that can be versions of each other. A heading or a
// frame must be the same throughout, and a table row must be about the same thing.
func (v version) role(sentence int) string {
	switch text := v.text(run{sentence, sentence + 1}); v.block(sentence).Kind {
	case mdedit.Title, mdedit.Frame:
		return "frame " + strings.NewReplacer("-", "", " ", "").Replace(text) // a table's rule can be of any width
	case mdedit.Row:
		return "row " + strings.TrimSpace(text[:1+max(strings.IndexAny(text[1:], "|]"), 0)])
	case mdedit.Fence:
		return "code"
	}
	return "prose"
}

func (v version) isFrame(sentence int) bool { return v.block(sentence).Kind >= mdedit.Title }

func (v version) keys() []string {
	keys := make([]string, len(v.Sentences))
	for n := range keys {
		if keys[n] = v.role(n); !v.isFrame(n) {
			keys[n] += "\x00" + strings.Join(strings.Fields(v.text(run{n, n + 1})), " ")
		}
	}
	return keys
}

func (v version) termsOf(r run) []uint32 {
	if r.len() == 1 {
		return v.terms[r.from]
	}
	return slices.Sorted(slices.Values(slices.Concat(v.terms[r.from:r.to]...)))
}

// An alignment finds the shared text of two versions.
type alignment struct {
	stale, right version
	matches      []match // in order
}

func align(stale, right string) *alignment {
	a := &alignment{stale: newVersion(stale), right: newVersion(right)}
	i, j := 0, 0
	same := func(until int) {
		for ; i < until; i, j = i+1, j+1 {
			a.matches = append(a.matches, match{run{i, i + 1}, run{j, j + 1}})
		}
	}
	for _, d := range worddiff.Differences(a.stale.keys(), a.right.keys()) {
		same(d.Start)
		a.matchAlike(match{run{d.Start, d.End}, run{d.ReplStart, d.ReplEnd}})
		i, j = d.End, d.ReplEnd
	}
	same(len(a.stale.Sentences))
	for n := range a.matches {
		a.widen(n)
	}
	return a
}

// likeness is the share of their terms that the two sides have in common.
func (a *alignment) likeness(m match) float64 {
	x, y := a.stale.termsOf(m.stale), a.right.termsOf(m.right)
	all, shared := len(x)+len(y), 0
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0] < y[0]:
			x = x[1:]
		case x[0] > y[0]:
			y = y[1:]
		default:
			x, y, shared = x[1:], y[1:], shared+2
		}
	}
	return float64(shared) / float64(max(all, 1))
}

// mostAlike returns the best pair of sentences within a stretch, if any is alike enough.
func (a *alignment) mostAlike(within match) (best match, found bool) {
	if within.stale.len()*within.right.len() > maxComparisons {
		return match{}, false
	}
	most := minLikeness
	for i := within.stale.from; i < within.stale.to; i++ {
		for j := within.right.from; j < within.right.to; j++ {
			m := match{run{i, i + 1}, run{j, j + 1}}
			if likeness := a.likeness(m); (likeness > most || likeness == most && !found) && a.stale.role(i) == a.right.role(j) {
				best, most, found = m, likeness, true
			}
		}
	}
	return best, found
}

func (a *alignment) matchAlike(within match) {
	if m, found := a.mostAlike(within); found {
		a.matchAlike(match{run{within.stale.from, m.stale.from}, run{within.right.from, m.right.from}})
		a.matches = append(a.matches, m)
		a.matchAlike(match{run{m.stale.to, within.stale.to}, run{m.right.to, within.right.to}})
	}
}

// gap returns what lies between match n and the one before it. Gap 0 and the
// one after the last match are the edges.
func (a *alignment) gap(n int) match {
	gap := match{run{0, len(a.stale.Sentences)}, run{0, len(a.right.Sentences)}}
	if n > 0 {
		gap.stale.from, gap.right.from = a.matches[n-1].stale.to, a.matches[n-1].right.to
	}
	if n < len(a.matches) {
		gap.stale.to, gap.right.to = a.matches[n].stale.from, a.matches[n].right.from
	}
	return gap
}

// widen lets a match take in its neighbours where one side says in two sentences
// what the other says in one.
func (a *alignment) widen(n int) {
	m := &a.matches[n]
	try := func(v version, side *run, wider run, room run) bool {
		was, likeness := *side, a.likeness(*m)
		if room.len() == 0 || v.blockOf(wider.from) != v.blockOf(wider.to-1) || v.block(was.from).Kind == mdedit.Fence {
			return false
		}
		if *side = wider; a.likeness(*m) <= likeness {
			*side = was
		}
		return *side != was
	}
	for widened := true; widened; {
		before, after := a.gap(n), a.gap(n+1)
		widened = try(a.stale, &m.stale, run{m.stale.from, m.stale.to + 1}, after.stale) ||
			try(a.right, &m.right, run{m.right.from, m.right.to + 1}, after.right) ||
			try(a.stale, &m.stale, run{m.stale.from - 1, m.stale.to}, before.stale) ||
			try(a.right, &m.right, run{m.right.from - 1, m.right.to}, before.right)
	}
}

// hasMoved reports whether a gap holds something that the other copy has in another gap.
func (a *alignment) hasMoved(n int) bool {
	here := a.gap(n)
	for other := range len(a.matches) + 1 {
		there := a.gap(other)
		for _, across := range []match{{here.stale, there.right}, {there.stale, here.right}} {
			if m, found := a.mostAlike(across); other != n && found && a.likeness(m) > (1+minLikeness)/2 {
				return true
			}
		}
	}
	return false
}
