package plan

import (
	"path"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
)

// checkMirrors blocks each site whose file has a twin in a tree for another agent.
func (p *Plan) checkMirrors(sites []*site) {
	type place struct{ before, after string }
	inTree := filter(sites, func(s *site) bool {
		_, tree, _ := agents.SplitAtFolder(s.Path)
		return tree != ""
	})
	for _, group := range groupBy(inTree, func(s *site) place {
		before, _, after := agents.SplitAtFolder(s.Path)
		// One rule is x.md for one agent and x.mdc for another.
		return place{before, strings.TrimSuffix(after, path.Ext(after))}
	}) {
		first, last := group[0], group[len(group)-1]
		for _, s := range group {
			if s.file.dir != first.file.dir {
				s.block(mirrored, first.Path)
			} else if s.file.dir != last.file.dir {
				s.block(mirrored, last.Path)
			}
		}
	}
	for _, s := range sites {
		if twin := p.mirrorOf(s.Path); twin != "" {
			s.block(mirrored, twin)
		}
	}
}

// mirrorOf returns the twin of a file in a mirrored folder, even where the twin
// has drifted so far that it is no site.
func (p *Plan) mirrorOf(file string) string {
	for _, m := range p.corpus.Mirrors {
		from, to := m.Source, m.Copy
		if corpus.Within(file, to) {
			from, to = to, from
		}
		if m.Quoted || !corpus.Within(file, from) {
			continue
		}
		_, fromTree, _ := agents.SplitAtFolder(from + "/")
		_, toTree, _ := agents.SplitAtFolder(to + "/")
		twin := path.Join(to, corpus.Below(file, from))
		samePlace := path.Base(path.Dir(twin)) == path.Base(path.Dir(file))
		if fromTree != toTree && samePlace && p.corpus.Exists(twin) {
			return twin
		}
	}
	return ""
}
