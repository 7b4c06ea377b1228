// Package cluster groups findings by the defect that they describe, from
// location and weighted words. In doubt it keeps findings apart.
//
// The wording rules and their figures were chosen by cross-validation over
// pull requests; docs/review.md has the method. Measure a new rule that way first.
package cluster

import (
	"slices"

	"dedupe/cmd/internal/review/finding"
)

const (
	// bar is the average fit from which two groups join.
	bar = 0.18
	// judgedBar takes its place when a judge will see what falls short.
	judgedBar = 0.3
	// sampled is how many members of a large group are compared with those of another.
	sampled = 16
)

// Options adjust what counts as one defect.
type Options struct {
	// Function returns the line where the function around a location starts, or 0.
	Function func(finding.Location) int
	// ByFacts keeps apart findings whose stated facts or remedies differ, and
	// lets a test gap join the defect that it is about.
	ByFacts bool
	// Alone holds the findings that are to stay unmerged.
	Alone map[*finding.Finding]bool
	// Judge, if set, is left the close calls, likeliest first. It says which are one defect.
	Judge func([]Doubt) (same []bool)
}

// A Doubt is two groups that may be one defect.
type Doubt struct{ A, B []int }

type clusterer struct {
	Options
	items   []item
	group   []int   // for each item, the first item of its group
	members [][]int // for each first item, its group
}

// Group sorts findings into defects, by index and in input order. It takes the pairs
// that say the same, best first, and joins their groups if those fit each other as a whole.
func Group(findings []*finding.Finding, options Options) [][]int {
	c := newClusterer(findings, options)
	need := bar
	if options.Judge != nil {
		need = judgedBar
	}
	pairs := c.candidates()
	var links []link
	for _, l := range pairs {
		a, b := &c.items[l.a], &c.items[l.b]
		if l.score = c.fit(a, b); l.score < need {
			continue
		}
		if a.Overlaps(b.Location) {
			l.score++ // a partner on the same line beats one on the next
		}
		links = append(links, l)
	}
	slices.SortFunc(links, bestFirst)
	refused := map[[2]int]int{} // for two groups, how many members were compared
	for _, l := range links {
		a, b := c.group[l.a], c.group[l.b]
		compared := min(len(c.members[a]), sampled) + min(len(c.members[b]), sampled)
		switch {
		case a == b, refused[[2]int{a, b}] == compared, !c.sayTheSame(&c.items[l.a], &c.items[l.b]):
		case c.average(c.members[a], c.members[b]) >= need:
			c.join(a, b)
		default:
			refused[[2]int{a, b}] = compared
		}
	}
	if options.ByFacts {
		c.attachTestGaps()
	}
	if options.Judge != nil {
		c.settle(c.doubts(pairs))
	}
	return c.groups()
}

func newClusterer(findings []*finding.Finding, options Options) *clusterer {
	c := &clusterer{Options: options}
	for i, f := range findings {
		c.items, c.group, c.members = append(c.items, newItem(f, options)), append(c.group, i), append(c.members, []int{i})
	}
	weigh(c.items)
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

func (c *clusterer) join(a, b int) {
	a, b = min(a, b), max(a, b)
	for _, i := range c.members[b] {
		c.group[i] = a
	}
	c.members[a], c.members[b] = append(c.members[a], c.members[b]...), nil
}

// attachTestGaps joins each group of test gaps to the defect that it fits best, if any.
// A gap's place is that of a test, so only its wording and its stated facts count.
func (c *clusterer) attachTestGaps() {
	for _, gaps := range c.groups() {
		gap := &c.items[gaps[0]]
		if !gap.TestGap || c.Alone[gap.Finding] {
			continue
		}
		best, bestFit := -1, bar
		for i := range c.items {
			defect := &c.items[i]
			agreeing, conflict := compareFacts(gap, defect)
			fit := gap.vector.cosine(defect.vector) + float64(agreeing)/float64(len(gap.facts))
			if fit > bestFit && !conflict && !defect.TestGap && !c.Alone[defect.Finding] {
				best, bestFit = i, fit
			}
		}
		if best >= 0 {
			c.join(c.group[best], c.group[gaps[0]])
		}
	}
}

// average returns the mean fit between two groups. It is 0 if any two members
// have nothing in common, so that no finding bridges two defects.
func (c *clusterer) average(left, right []int) (sum float64) {
	left, right = sample(left), sample(right)
	for _, a := range left {
		for _, b := range right {
			fit := c.fit(&c.items[a], &c.items[b])
			if fit == 0 {
				return 0
			}
			sum += fit
		}
	}
	return sum / float64(len(left)*len(right))
}

// sample returns the members of a group that joined it first.
func sample(members []int) []int { return members[:min(len(members), sampled)] }
