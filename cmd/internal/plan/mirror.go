package plan

import (
	"path"
	"strings"

	"dedupe/cmd/internal/agents"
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
		if twin := p.corpus.TwinInMirror(s.Path); twin != "" {
			s.block(mirrored, twin)
		}
	}
}
