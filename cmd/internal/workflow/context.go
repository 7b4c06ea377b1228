package workflow

import (
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/survey"
)

// Context works out what agents are given when they start at a root-relative path or, with
// all, in any folder below it too. Without an agent's id, it covers those that the repository uses.
func (w Workspace) Context(start, agentID string, all bool) (*survey.Context, error) {
	c, err := w.Load([]string{"."}, false)
	if err != nil {
		return nil, err
	}
	if !c.CanBeFolder(start) {
		start = path.Dir(start)
	}
	project := c.Project()
	below := slices.DeleteFunc(slices.Clone(project.Folders), func(folder string) bool { return folder == start || !corpus.Within(folder, start) })
	chosen := slices.DeleteFunc(agents.Modelled(), func(a *agents.Agent) bool { return agentID != a.ID() && (agentID != "" || !project.Uses(a)) })
	var views []*agents.View
	for _, a := range chosen {
		views = append(views, project.View(a, start))
		for _, folder := range below {
			if v := project.View(a, folder); all && slices.ContainsFunc(v.Files, func(f *agents.File) bool { return f.Folder == folder }) {
				views = append(views, v)
			}
		}
	}
	var strays []*corpus.File
	if agentID == "" && start == "." {
		strays = straysOf(c, project)
	}
	x := survey.New(c, views, all, strays)
	x.Below = below
	return x, nil
}

// straysOf returns the project's own instruction files that no modelled agent looks for.
func straysOf(c *corpus.Corpus, project *agents.Project) []*corpus.File {
	return slices.DeleteFunc(slices.Clone(c.Files), func(f *corpus.File) bool { return !c.IsOwnInstruction(f) || project.LooksFor(f.Path) })
}
