package plan

import (
	"path"
	"strings"

	"dedupe/cmd/internal/corpus"
)

// splitAtAgentTree cuts a path around the first folder that is kept for one agent.
func splitAtAgentTree(file string) (before, tree, after string) {
	for at := 0; ; {
		n := strings.IndexByte(file[at:], '/')
		if n < 0 {
			return "", "", ""
		}
		if name := file[at : at+n]; isAgentTree(name) {
			return file[:at], name, file[at+n:]
		}
		at += n + 1
	}
}

func isAgentTree(name string) bool {
	bare, hidden := strings.CutPrefix(name, ".")
	return corpus.OneOf(bare, "claude", "claude-code", "codex", "cursor", "gemini", "copilot", "windsurf", "opencode", "cline", "kiro", "qwen") ||
		hidden && corpus.OneOf(bare, "agents", "agent", "github", "devin", "roo", "kilocode", "continue", "augment", "amazonq", "junie", "trae", "clinerules")
}

// checkMirrors blocks each site whose file has a twin in a tree for another agent.
func (p *Plan) checkMirrors(sites []*site) {
	type place struct{ before, after string }
	inTree := filter(sites, func(s *site) bool {
		_, tree, _ := splitAtAgentTree(s.Path)
		return tree != ""
	})
	for _, group := range groupBy(inTree, func(s *site) place {
		before, _, after := splitAtAgentTree(s.Path)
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
		_, fromTree, _ := splitAtAgentTree(from + "/")
		_, toTree, _ := splitAtAgentTree(to + "/")
		twin := path.Join(to, corpus.Below(file, from))
		samePlace := path.Base(path.Dir(twin)) == path.Base(path.Dir(file))
		if fromTree != toTree && samePlace && p.corpus.Exists(twin) {
			return twin
		}
	}
	return ""
}
