package rules

import (
	"cmp"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
)

// A Group is one rule in several places, or two that conflict.
type Group struct {
	Kind  Kind
	Why   string
	Rules []*Rule
	// Agents are those that get two of the rules at once or, if Apart, any of them.
	Agents []*agents.Agent
	Apart  bool
	Wasted int  // the most tokens that one session spends on the repeats
	Model  bool // a model found it

	score   float64
	members map[*Rule]bool // the bullets and paragraphs that Rules are part of
}

// Groups returns the sure repeats and conflicts, best first, and how many more pairs may be one.
func (x *Context) Groups() (groups []*Group, doubtful int) {
	// Of the pairs between two bullets, the one that says most stands for the rest.
	order := []Kind{Conflict, Repeat, unsure}
	pairs := slices.DeleteFunc(slices.Clone(x.pairs), func(p *pair) bool { return p.kind == parallel })
	slices.SortStableFunc(pairs, func(p, q *pair) int {
		return cmp.Or(slices.Index(order, p.kind)-slices.Index(order, q.kind), cmp.Compare(q.score(), p.score()))
	})
	type texts struct{ a, b string }
	told := map[[2]*Rule]bool{}
	// A third rule joins the pair that founded a group, and never a later member, so groups cannot grow in chains.
	founded, byTexts := map[*Rule]*Group{}, map[texts]*Group{}
	for _, p := range pairs {
		if told[[2]*Rule{p.a.whole, p.b.whole}] || told[[2]*Rule{p.b.whole, p.a.whole}] {
			continue
		}
		told[[2]*Rule{p.a.whole, p.b.whole}] = true
		key := texts{min(p.a.Text, p.b.Text), max(p.a.Text, p.b.Text)}
		g := byTexts[key]
		if g == nil && p.kind == Repeat {
			g = cmp.Or(founded[p.a.whole].admitting(p), founded[p.b.whole].admitting(p))
		}
		switch {
		case p.kind == unsure:
			doubtful++
			continue
		case g == nil || g.Kind != p.kind:
			g = &Group{Kind: p.kind, Why: p.why, Model: p.model, score: p.score(), members: map[*Rule]bool{}}
			if groups = append(groups, g); p.kind == Repeat {
				founded[p.a.whole], founded[p.b.whole] = cmp.Or(founded[p.a.whole], g), cmp.Or(founded[p.b.whole], g)
			}
		}
		byTexts[key] = g
		g.add(p)
	}
	for _, g := range groups {
		x.findReaders(g)
	}
	groups = append(groups, x.skillsListedTwice()...)
	slices.SortStableFunc(groups, func(g, h *Group) int {
		return cmp.Or(slices.Index(order, g.Kind)-slices.Index(order, h.Kind), cmp.Compare(h.score, g.score))
	})
	return groups, doubtful
}

// skillsListedTwice returns a repeat for each name that an agent's list of skills has more than once.
func (x *Context) skillsListedTwice() (groups []*Group) {
	for _, v := range x.Views {
		byName := map[string]*Group{}
		for _, skill := range v.Skills {
			g := byName[skill.Name]
			if g == nil {
				g = &Group{Kind: Repeat, Why: "a skill that is listed twice", Agents: []*agents.Agent{v.Agent}}
				byName[skill.Name] = g
			} else if g.Wasted += skill.Tokens; len(g.Rules) == 1 {
				groups = append(groups, g)
			}
			g.Rules = append(g.Rules, &Rule{Doc: skill.Doc, End: len(agents.Head(skill.Doc)), StartLine: 1, EndLine: 1, Text: skill.Name})
		}
	}
	return groups
}

// admitting returns the group, which may be nil, if a pair is about its rule and brings no neighbour of a member.
func (g *Group) admitting(p *pair) *Group {
	const closeEnough = 0.6
	if g == nil || p.likeness < closeEnough && (!g.members[p.a.whole] || !g.members[p.b.whole]) {
		return nil
	}
	for _, r := range []*Rule{p.a, p.b} {
		if g.members[r.whole] && !slices.ContainsFunc(g.Rules, func(m *Rule) bool { return m.whole == r.whole && (m == r || m == r.whole || r == r.whole) }) ||
			!g.members[r.whole] && slices.ContainsFunc(g.Rules, r.isBeside) {
			return nil
		}
	}
	return g
}

func (g *Group) add(p *pair) {
	for _, r := range []*Rule{p.a, p.b} {
		if g.members[r.whole] {
			continue
		}
		if g.members[r.whole], g.Rules = true, append(g.Rules, r); g.Why == WordForWord && r.Text != g.Rules[0].Text {
			g.Why = reworded
		}
	}
}

// score grows with the length of what is said twice, and faster with how surely it is.
func (p *pair) score() float64 {
	score := p.likeness * p.likeness * p.likeness * float64(min(len(p.a.terms), len(p.b.terms)))
	if p.a.command && p.b.command {
		score /= 2
	}
	return score
}

func (x *Context) findReaders(g *Group) {
	views := x.Views
	if x.All {
		views = nil
		for _, r := range g.Rules {
			if views = append(views, x.byFolder[r.file.folder]...); len(views) > maxPostings {
				break
			}
		}
	}
	copies := map[*agents.Agent]int{}
	for _, v := range views {
		var costs []int
		condition := "" // rules that wait for different things may never meet
		for _, r := range g.Rules {
			if f := v.File(r.Doc.Path); x.counts(f) && r.End <= f.End {
				if f.State == agents.Conditional {
					if condition = cmp.Or(condition, f.Why); f.Why != condition {
						continue
					}
				}
				costs = append(costs, agents.Tokens([]byte(r.Text)))
			}
		}
		copies[v.Agent] = max(copies[v.Agent], len(costs))
		slices.Sort(costs)
		wasted := 0
		for i := 0; i < len(costs)-1 && g.Kind == Repeat; i++ {
			wasted += costs[i]
		}
		g.Wasted = max(g.Wasted, wasted)
	}
	getting := func(least int) []*agents.Agent {
		return slices.DeleteFunc(agents.Modelled(), func(a *agents.Agent) bool { return copies[a] < least })
	}
	if g.Agents = getting(2); len(g.Agents) == 0 {
		g.Agents, g.Apart, g.score = getting(1), true, g.score*2/3
	}
}

// Site says where the rule stands, as a finding would.
func (r *Rule) Site() classify.Site {
	site := classify.Site{Path: r.Doc.Path, StartLine: r.StartLine, EndLine: r.EndLine, Start: r.Start, End: r.End}
	if len(r.Doc.Blocks) > 0 { // a skill may have nothing but front matter
		site.BlockID, site.HeadingChain = r.Doc.ID(r.Block), r.Doc.Blocks[r.Block].HeadingChain
	}
	return site
}
