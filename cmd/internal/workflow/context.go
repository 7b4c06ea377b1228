package workflow

import (
	"path"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
)

// Context works out what agents are given when they start at a root-relative path or, with
// all, in any folder below it too. Without an agent's id, it covers those that the repository uses.
func (w Workspace) Context(start, agentID string, all bool) (*rules.Context, error) {
	c, err := w.Load([]string{"."}, false)
	if err != nil {
		return nil, err
	}
	if !c.CanBeFolder(start) {
		start = path.Dir(start)
	}
	project := c.Project()
	below := slices.DeleteFunc(slices.Clone(project.Folders), func(folder string) bool { return folder == start || !treepath.Within(folder, start) })
	chosen := slices.DeleteFunc(agents.Modelled(), func(a *agents.Agent) bool { return agentID != a.ID() && (agentID != "" || !project.Uses(a)) })
	var views []*agents.View
	for _, a := range chosen {
		views = append(views, project.View(a, start))
		project.ListSkills(views[len(views)-1])
		if !all {
			continue
		}
		for _, folder := range below {
			if v := project.View(a, folder); slices.ContainsFunc(v.Files, func(f *agents.File) bool { return f.Folder == folder }) {
				views = append(views, v)
			}
		}
	}
	var strays []*corpus.File
	if agentID == "" && start == "." {
		strays = straysOf(c, project)
	}
	x := rules.New(c.Corpus, views, all, strays)
	x.Below = below
	return x, nil
}

// straysOf returns the project's own instruction files that no modelled agent looks for.
func straysOf(c *twins.Corpus, project *agents.Project) []*corpus.File {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f *corpus.File) bool { return !c.IsOwnInstruction(f) || project.LooksFor(f.Path) })
}

// withRepeatedRules puts the findings about single rules before the first that is neither drift nor an EXTRACT.
func withRepeatedRules(c *twins.Corpus, findings []classify.Finding) []classify.Finding {
	at := slices.IndexFunc(findings, func(f classify.Finding) bool {
		return !f.Drift && f.Kind() == classify.Copies && f.Verdict != classify.Extract
	})
	if at < 0 {
		at = len(findings)
	}
	return slices.Insert(findings, at, plan.RepeatedRules(c, findings)...)
}

// PairRewordedRules adds the single rules that an agent is given in two wordings or at odds, a pair of files at a time.
func PairRewordedRules(c *twins.Corpus, analysis *classify.Analysis) {
	for pairs := plan.RewordedRules(c, analysis.Findings()); len(pairs) > 0; {
		var kept, gone []classify.Place
		first := pairs[0]
		pairs = slices.DeleteFunc(pairs, func(r rules.Repetition) bool {
			alike := r.Kept.Doc == first.Kept.Doc && r.Gone.Doc == first.Gone.Doc && r.Conflicts == first.Conflicts
			if alike {
				kept, gone = append(kept, r.Kept.Place()), append(gone, r.Gone.Place())
			}
			return alike
		})
		analysis.PairRules(kept, gone, first.Conflicts)
	}
}

// putOwnFirst moves the findings in an application's own instructions ahead of those in its
// skills and docs. A repository that ships skills, agents or commands is no application.
func (r *Results) putOwnFirst(page *report.Report) {
	own := map[string]bool{}
	for _, f := range r.Corpus.Files {
		if f.Kind > agents.Reference && f.Kind < agents.Rule && f.Importance() > 0 && !slices.ContainsFunc(strings.Split(f.Path, "/"), agents.IsFolder) {
			return
		}
		if r.Corpus.IsOwnInstruction(f) {
			own[f.Path] = true
		}
	}
	if len(own) == 0 {
		return
	}
	page.ContextCommand = r.Command("context")
	var first, rest []report.Finding
	for _, f := range page.Findings {
		if report.Listed(f) && slices.ContainsFunc(f.Sites, func(s classify.Site) bool { return own[s.Path] }) {
			first = append(first, f)
		} else {
			rest = append(rest, f)
		}
	}
	page.Findings = append(first, rest...)
}
