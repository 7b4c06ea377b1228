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
		if c.Alone[it.Finding] {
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
func (c *clusterer) doubts(pairs []link) (doubts []Doubt) {
	slices.SortFunc(pairs, bestFirst)
	seen, asked := map[[2]int]bool{}, map[int]int{}
	for _, l := range pairs {
		a, b := min(c.group[l.a], c.group[l.b]), max(c.group[l.a], c.group[l.b])
		if a == b || seen[[2]int{a, b}] || max(asked[a], asked[b]) >= doubtsPerGroup {
			continue
		}
		if seen[[2]int{a, b}] = true; !anyPair(sample(c.members[a]), sample(c.members[b]), c.statedApart) {
			doubts = append(doubts, Doubt{slices.Sorted(slices.Values(c.members[a])), slices.Sorted(slices.Values(c.members[b]))})
			asked[a], asked[b] = asked[a]+1, asked[b]+1
		}
	}
	return doubts
}

func (c *clusterer) statedApart(i, j int) bool {
	a, b := &c.items[i], &c.items[j]
	_, conflict := compareFacts(a, b)
	return repeatedCheck(a, b) || conflict && a.TestGap == b.TestGap
}

// settle joins the groups that the judge calls one defect. Three become one only if it says so of all three pairs.
func (c *clusterer) settle(doubts []Doubt) {
	before, same := slices.Clone(c.group), map[[2]int]bool{}
	for i, yes := range c.Judge(doubts) {
		a, b := doubts[i].A[0], doubts[i].B[0]
		same[[2]int{a, b}], same[[2]int{b, a}] = yes, yes
	}
	disputed := func(i, j int) bool { return !same[[2]int{before[i], before[j]}] }
	for _, d := range doubts {
		if a, b := c.group[d.A[0]], c.group[d.B[0]]; !anyPair(c.members[a], c.members[b], disputed) {
			c.join(a, b)
		}
	}
}

func anyPair(left, right []int, test func(i, j int) bool) bool {
	return slices.ContainsFunc(left, func(i int) bool { return slices.ContainsFunc(right, func(j int) bool { return test(i, j) }) })
}

// Recurring sorts the findings that have a file, by index, into sets that make one complaint.
func Recurring(findings []*finding.Finding) (patterns [][]int) {
	c := newClusterer(findings, Options{})
	for i := range c.items {
		if c.items[i].Path == "" {
			continue
		}
		if n := slices.IndexFunc(patterns, func(p []int) bool { return sameComplaint(&c.items[p[0]], &c.items[i]) }); n >= 0 {
			patterns[n] = append(patterns[n], i)
		} else {
			patterns = append(patterns, []int{i})
		}
	}
	return patterns
}

func sameComplaint(a, b *item) bool {
	likeness := a.vector.cosine(b.vector)
	return a.Rule != "" && a.Rule == b.Rule || likeness >= recurs || likeness >= bar && a.kinds&b.kinds != 0
}
