// Package cluster groups findings by the defect that they describe, from
// location, identifiers and weighted words. In doubt it keeps findings apart.
//
// Groups grow by average linkage, best fit first. Every member must also fit
// the group that it is joined to, so that no finding bridges two defects.
package cluster

import (
	"cmp"
	"container/heap"
	"math"
	"math/bits"
	"slices"

	"dedupe/cmd/internal/review/finding"
)

const (
	// Two groups join at an average fit of bar + luck/√pairs: one pair of
	// findings can look alike by chance, but many pairs seldom do.
	bar  = 0.265
	luck = 0.05
	// plainBar is the bar of the first pass, which takes only plain duplicates.
	plainBar = 0.32
	// Each member must fit the other group by memberFloor + bridge/pairs on
	// average. In a small group, one finding is enough to bridge two defects.
	memberFloor = 0.04
	bridge      = 0.25
	// caution is added to the bar when a judge will see what falls short.
	caution = 0.12
	// sampled is how many members of a large group are compared with each member of another.
	sampled = 16
)

// Options adjust what counts as one defect.
type Options struct {
	// Function returns the line where the function around a location starts, or 0.
	Function func(finding.Location) int
	// ByFacts keeps apart findings whose stated facts or remedies differ, and
	// lets a test gap join the defect that it is about.
	ByFacts bool
	// Judged leaves close calls to a judge, as Doubts.
	Judged bool
	// Alone marks the findings that are to stay unmerged.
	Alone func(*finding.Finding) bool
}

// A Result holds every finding once, by index. Groups and their members are in input order.
type Result struct {
	Groups [][]int
	Doubts []Doubt // likeliest first; only with Options.Judged
}

// A Doubt is two groups that may be one defect.
type Doubt struct {
	A, B int // indexes into Result.Groups
}

type clusterer struct {
	Options
	items   []item
	bar     float64
	group   []int         // for each item, the first item of its group
	members [][]int       // for each first item, its group
	weighed map[link]bool // pairs of groups that have been scored at their present size
}

// Group sorts findings into defects.
func Group(findings []*finding.Finding, options Options) Result {
	c := newClusterer(findings, options)
	pairs := c.candidates()
	// A defect that ten reviewers report makes its own words look common. So the
	// plain duplicates are found first, and rarity is counted again by group.
	c.regroup(pairs, plainBar)
	c.weigh()
	if options.Judged {
		c.regroup(pairs, bar+caution)
	} else {
		c.regroup(pairs, bar)
	}
	if options.ByFacts {
		c.attachTestGaps()
	}
	result := Result{Groups: c.groups()}
	if options.Judged {
		result.Doubts = c.doubts(pairs, result.Groups)
	}
	return result
}

func newClusterer(findings []*finding.Finding, options Options) *clusterer {
	c := &clusterer{Options: options, items: make([]item, len(findings))}
	stem := newStemmer()
	for i, f := range findings {
		c.items[i] = newItem(stem, f, options)
	}
	c.separate()
	c.weigh()
	return c
}

// separate puts each finding in a group of its own.
func (c *clusterer) separate() {
	c.group, c.members, c.weighed = nil, nil, map[link]bool{}
	for i := range c.items {
		c.group, c.members = append(c.group, i), append(c.members, []int{i})
	}
}

// weigh gives each finding a vector, by how many of the present groups use each term.
func (c *clusterer) weigh() {
	bags := make([]map[string]float64, len(c.items))
	for i := range c.items {
		bags[i] = c.items[i].terms()
	}
	for i, v := range vectors(bags, c.groups()) {
		c.items[i].vector = v
	}
}

// regroup forms the groups afresh, at the given bar.
func (c *clusterer) regroup(pairs []link, bar float64) {
	c.separate()
	c.bar = bar
	links := slices.DeleteFunc(slices.Clone(pairs), func(l link) bool { return c.fit(&c.items[l.a], &c.items[l.b]) < bar })
	for c.joinAll(links) {
		// Larger groups face a lower bar, so a join can make room for more.
	}
}

func (c *clusterer) groups() (groups [][]int) {
	for _, members := range c.members {
		if len(members) > 0 {
			groups = append(groups, slices.Sorted(slices.Values(members)))
		}
	}
	return groups
}

// joinAll makes one pass over the links and reports whether it joined any.
func (c *clusterer) joinAll(links []link) (joined bool) {
	var queue linkQueue
	offer := func(a, b int) {
		l := link{a: min(c.group[a], c.group[b]), b: max(c.group[a], c.group[b])}
		if l.size = c.size(l); l.a == l.b || c.weighed[l] {
			return
		}
		c.weighed[l] = true
		var fits bool
		if l.score, fits = c.average(c.members[l.a], c.members[l.b]); fits {
			heap.Push(&queue, l)
		}
	}
	for _, l := range links {
		offer(l.a, l.b)
	}
	for len(queue) > 0 {
		l := heap.Pop(&queue).(link)
		if c.group[l.a] != l.a || c.group[l.b] != l.b || c.size(l) != l.size {
			offer(l.a, l.b) // one side has grown since this was weighed
			continue
		}
		c.join(l.a, l.b)
		joined = true
	}
	return joined
}

func (c *clusterer) join(a, b int) {
	a, b = min(a, b), max(a, b)
	for _, i := range c.members[b] {
		c.group[i] = a
	}
	c.members[a], c.members[b] = append(c.members[a], c.members[b]...), nil
}

// attachTestGaps joins each group of test gaps to the defect that it fits best, if any.
func (c *clusterer) attachTestGaps() {
	for _, gaps := range c.groups() {
		gap := &c.items[gaps[0]]
		if !gap.TestGap || c.isAlone(gap) {
			continue
		}
		best, bestFit := -1, bar
		for i := range c.items {
			if defect := &c.items[i]; !defect.TestGap && !c.isAlone(defect) {
				if fit := supports(gap, defect); fit > bestFit {
					best, bestFit = i, fit
				}
			}
		}
		if best >= 0 {
			c.join(c.group[best], c.group[gaps[0]])
		}
	}
}

func (c *clusterer) isAlone(it *item) bool { return c.Alone != nil && c.Alone(it.Finding) }

// size changes whenever a link needs weighing again. A large group is weighed
// again only when it has doubled, or the work would grow with its cube.
func (c *clusterer) size(l link) (sum int) {
	for _, size := range [...]int{len(c.members[l.a]), len(c.members[l.b])} {
		sum += min(size, sampled) + bits.Len(uint(size))
	}
	return sum
}

// average returns the mean fit between two groups, and whether they may join.
func (c *clusterer) average(left, right []int) (float64, bool) {
	left, right = sample(left), sample(right)
	pairs := float64(len(left) * len(right))
	floor := memberFloor + bridge/max(pairs, 2)
	columns, total := make([]float64, len(right)), 0.0
	for _, a := range left {
		row := 0.0
		for k, b := range right {
			fit := c.fit(&c.items[a], &c.items[b])
			if fit == apart {
				return 0, false
			}
			row, columns[k] = row+fit, columns[k]+fit
		}
		if row < floor*float64(len(right)) {
			return 0, false
		}
		total += row
	}
	need := c.bar + luck/math.Sqrt(pairs)
	return total / pairs, total >= need*pairs && slices.Min(columns) >= floor*float64(len(left))
}

// sample picks members from all through a group, which grows by appending.
func sample(members []int) []int {
	if len(members) <= sampled {
		return members
	}
	picked := make([]int, sampled)
	for i := range picked {
		picked[i] = members[i*(len(members)-1)/(sampled-1)]
	}
	return picked
}

// A link is a pair of findings, or of groups, with a score.
type link struct {
	a, b  int
	score float64
	size  int // of the two groups, when they were scored
}

func bestFirst(x, y link) int {
	return cmp.Or(cmp.Compare(y.score, x.score), cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b))
}

type linkQueue []link

func (q linkQueue) Len() int           { return len(q) }
func (q linkQueue) Less(i, j int) bool { return bestFirst(q[i], q[j]) < 0 }
func (q linkQueue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *linkQueue) Push(l any)        { *q = append(*q, l.(link)) }

func (q *linkQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
