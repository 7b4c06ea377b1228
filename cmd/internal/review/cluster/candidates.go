package cluster

import (
	"cmp"
	"slices"

	"dedupe/cmd/internal/review/finding"
)

const (
	// neighbours is how many earlier findings each finding is weighed against.
	neighbours = 16
	// doubtful is the likeness from which two unmerged groups are worth a question.
	doubtful = 0.1
	// doubtsPerGroup keeps the number of questions in step with the number of findings.
	doubtsPerGroup = 6
	// recurs is the likeness from which findings in different files are one pattern.
	recurs = 0.5
)

// A link is a pair of findings with a score.
type link struct {
	a, b  int
	score float64
}

func bestFirst(x, y link) int {
	return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
}

// candidates pairs each finding with the earlier ones that are closest to it
// in wording and place. A link's score is the likeness, plus 1 in one place.
func (c *clusterer) candidates() (pairs []link) {
	type posting struct {
		item   int
		weight float64
	}
	postings := map[term][]posting{}
	byFile := map[string][]int{}
	scores := make([]float64, len(c.items))
	for b := range c.items {
		it := &c.items[b]
		if c.isAlone(it) {
			continue
		}
		clear(scores[:b])
		for _, e := range it.vector {
			for _, p := range postings[e.term] {
				scores[p.item] += p.weight * e.weight
			}
			postings[e.term] = append(postings[e.term], posting{b, e.weight})
		}
		if it.Line > 0 {
			for _, a := range byFile[it.Path] {
				if it.Near(c.items[a].Location) {
					scores[a]++
				}
			}
			byFile[it.Path] = append(byFile[it.Path], b)
		}
		pairs = append(pairs, closest(b, scores[:b])...)
	}
	return pairs
}

func closest(b int, scores []float64) []link {
	best := make([]link, 0, neighbours+1)
	for a, score := range scores {
		if score < doubtful || len(best) == neighbours && score <= best[neighbours-1].score {
			continue
		}
		l := link{a: a, b: b, score: score}
		at, _ := slices.BinarySearchFunc(best, l, bestFirst)
		best = slices.Insert(best, at, l)
		best = best[:min(len(best), neighbours)]
	}
	return best
}

// doubts lists the pairs of groups that share a place or much of their
// wording, unless their own words show that they are two defects.
func (c *clusterer) doubts(pairs []link, groups [][]int) (doubts []Doubt) {
	number := make([]int, len(c.items))
	for n, members := range groups {
		for _, i := range members {
			number[i] = n
		}
	}
	slices.SortFunc(pairs, bestFirst)
	seen, asked := map[Doubt]bool{}, make([]int, len(groups))
	for _, l := range pairs {
		d := Doubt{min(number[l.a], number[l.b]), max(number[l.a], number[l.b])}
		if d.A == d.B || seen[d] || max(asked[d.A], asked[d.B]) >= doubtsPerGroup {
			continue
		}
		seen[d] = true
		if !c.settled(groups[d.A], groups[d.B]) {
			doubts = append(doubts, d)
			asked[d.A]++
			asked[d.B]++
		}
	}
	return doubts
}

func (c *clusterer) settled(left, right []int) bool {
	for _, i := range sample(left) {
		for _, j := range sample(right) {
			a, b := &c.items[i], &c.items[j]
			if _, conflict := compareFacts(a, b); repeatedCheck(a, b) || conflict && a.TestGap == b.TestGap {
				return true
			}
		}
	}
	return false
}

// Recurring returns the sets of findings, by index, that make one complaint
// about more than one file.
func Recurring(findings []*finding.Finding) (patterns [][]int) {
	c := newClusterer(findings, Options{})
	taken := make([]bool, len(findings))
	for i := range c.items {
		if taken[i] || c.items[i].Path == "" {
			continue
		}
		first, pattern, spreads := &c.items[i], []int{i}, false
		for j := i + 1; j < len(c.items); j++ {
			if other := &c.items[j]; !taken[j] && other.Path != "" && sameComplaint(first, other) {
				pattern, taken[j] = append(pattern, j), true
				spreads = spreads || other.Path != first.Path
			}
		}
		if spreads {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func sameComplaint(a, b *item) bool {
	likeness := a.vector.cosine(b.vector)
	return a.Rule != "" && a.Rule == b.Rule || likeness >= recurs || likeness >= bar && a.kinds&b.kinds != 0
}
