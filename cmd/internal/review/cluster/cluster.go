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
	"slices"

	"dedupe/cmd/internal/review/finding"
)

const (
	// Two groups join at an average fit of bar + luck/√pairs: one pair of
	// findings can look alike by chance, but many pairs seldom do.
	bar  = 0.18
	luck = 0.12
	// memberFloor is the least average fit of any one member to the other group.
	memberFloor = 0.10
	// caution is added to the bar when a judge will see what falls short.
	caution = 0.12
	// sampled is how many members of a large group are compared with each member of another.
	sampled = 24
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
	group   []int   // for each item, the first item of its group
	members [][]int // for each first item, its group
}

// Group sorts findings into defects.
func Group(findings []*finding.Finding, options Options) Result {
	c := newClusterer(findings, options)
	pairs := c.candidates()
	links := slices.DeleteFunc(slices.Clone(pairs), func(l link) bool { return c.fit(&c.items[l.a], &c.items[l.b]) < bar })
	for c.joinAll(links) {
		// Larger groups face a lower bar, so a join can make room for more.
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
	bags := make([]map[string]float64, len(findings))
	for i, f := range findings {
		it := item{Finding: f, wording: read(stem, f.Claim()+"\n"+f.Facts.RootCause)}
		for name := range it.names {
			it.subjects = append(it.subjects, stem.term(name))
		}
		for k, fact := range []string{f.Facts.Resource, f.Facts.Invariant, f.Facts.Trigger, f.Facts.RootCause} {
			it.facts[k] = bagOf(stem, fact)
		}
		if options.ByFacts {
			it.remedy = bagOf(stem, f.Fix)
		}
		if options.Function != nil {
			it.function = options.Function(f.Location)
		}
		c.items[i], bags[i] = it, it.terms()
		c.group, c.members = append(c.group, i), append(c.members, []int{i})
	}
	for i, v := range vectors(bags) {
		c.items[i].vector = v
	}
	return c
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
	type state struct{ a, b, size int }
	var queue linkQueue
	weighed := map[state]bool{}
	offer := func(a, b int) {
		a, b = min(c.group[a], c.group[b]), max(c.group[a], c.group[b])
		now := state{a, b, len(c.members[a]) + len(c.members[b])}
		if a == b || weighed[now] {
			return
		}
		weighed[now] = true
		if score, ok := c.average(c.members[a], c.members[b]); ok {
			heap.Push(&queue, link{a, b, score, now.size})
		}
	}
	for _, l := range links {
		offer(l.a, l.b)
	}
	for len(queue) > 0 {
		l := heap.Pop(&queue).(link)
		if c.group[l.a] != l.a || c.group[l.b] != l.b || len(c.members[l.a])+len(c.members[l.b]) != l.size {
			offer(l.a, l.b) // one side has grown since this was weighed
			continue
		}
		for _, i := range c.members[l.b] {
			c.group[i] = l.a
		}
		c.members[l.a], c.members[l.b] = append(c.members[l.a], c.members[l.b]...), nil
		joined = true
	}
	return joined
}

// average returns the mean fit between two groups, and whether they may join.
func (c *clusterer) average(left, right []int) (float64, bool) {
	left, right = sample(left), sample(right)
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
		if row < memberFloor*float64(len(right)) {
			return 0, false
		}
		total += row
	}
	pairs := float64(len(left) * len(right))
	need := bar + luck/math.Sqrt(pairs)
	if c.Judged {
		need += caution
	}
	return total / pairs, total >= need*pairs && slices.Min(columns) >= memberFloor*float64(len(left))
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
	size  int // of the two groups together, when they were scored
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
