package plan

import (
	"cmp"
	"fmt"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/journal"
	"dedupe/segment"
)

// An AgentTokens is what one agent loads with an edited file, before the edit and after.
type AgentTokens struct {
	Agent  string `json:"agent"`
	Title  string `json:"-"`
	Folder string `json:"path"`
	Before int    `json:"before"`
	After  int    `json:"after"`
}

func (p *Plan) loading() *agents.Project {
	if p.project == nil {
		p.project = p.corpus.Project()
	}
	return p.project
}

// A shortfall is who is given one file and not sure to be given another.
type shortfall struct {
	why    string   // in words, if the repository uses such an agent
	others []string // the agents that it has no files for
}

// shortfallOf asks of each reader of f whether, in the project after, it gets keeper up to that byte.
func (p *Plan) shortfallOf(f, keeper *file, end int, after *agents.Project) (s shortfall) {
	if f == keeper {
		return s
	}
	if at := slices.IndexFunc(f.Aliases, func(alias string) bool { return !p.loading().LooksFor(alias) }); at >= 0 {
		return shortfall{why: "it is also read as " + f.Aliases[at]}
	}
	s.why = "no agent that dedupe knows is sure to load " + keeper.Path + " with it"
	for _, r := range p.loading().Readers(f.Path) {
		a, view := r.View.Agent, after.View(r.View.Agent, r.View.Folder)
		switch gets, used := r.File.Brings(view.File(keeper.Path), end), p.loading().Uses(a); {
		case gets && used:
			s.why = ""
		case used:
			return shortfall{why: fmt.Sprintf("%s is not sure to load %s%s", readerName(view), keeper.Path, reasonFor(view, keeper))}
		case !gets && !slices.Contains(s.others, a.Title):
			s.others = append(s.others, a.Title)
		}
	}
	return s
}

func readerName(v *agents.View) string {
	if v.Folder == "." {
		return v.Agent.Title
	}
	return v.Agent.Title + " in " + v.Folder + "/"
}

func reasonFor(v *agents.View, f *file) string {
	if at := slices.IndexFunc(v.Files, func(other *agents.File) bool { return other.Path == f.Path }); at >= 0 {
		return " (" + v.Files[at].Reason() + ")"
	}
	return ""
}

// note names the agents that would lose text, and do not count.
func (s shortfall) note(f *file) []string {
	if len(s.others) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The repository has no files for %s, which would read %s and go without this text.", listed(s.others), f.Path)}
}

// loadedWith returns the paths that some agent looks at along with f, loaded or not, and f's own.
func (p *Plan) loadedWith(f *file) []string {
	paths := []string{f.Path}
	for _, r := range p.loading().Readers(f.Path) {
		if r.View.Folder == r.File.Folder && p.loading().Uses(r.View.Agent) {
			for _, other := range r.View.Files {
				paths = append(paths, other.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// betterKeeper puts first the file that is loaded in more places; of two alike, the one that agents load first.
func (p *Plan) betterKeeper(a, b *file) int {
	return cmp.Or(len(p.loading().Readers(b.Path))-len(p.loading().Readers(a.Path)), int(b.Kind)-int(a.Kind), cmp.Compare(a.Path, b.Path))
}

// canLoseText reports whether agents are the file's only readers. People read an imported README too.
func (p *Plan) canLoseText(f *file) bool {
	_, tree, _ := agents.SplitAtFolder(f.Path)
	forAgents := f.Kind >= agents.Rule || f.Kind == agents.Doc && tree != "" && tree != ".github"
	inSkill := f.skill != "" && f.skill != "."
	return forAgents && f.Loading == corpus.Always && !inSkill && !f.isUsedAsIs()
}

// edited returns the project as it would be after those of the edits that are to f.
func (p *Plan) edited(f *file, edits []mdedit.FileEdit) *agents.Project {
	change := journal.Change{Path: f.Path, Old: f.Doc.Source}
	for _, e := range edits {
		if e.Path == f.Path {
			change.Edits = append(change.Edits, journal.Edit{Edit: e.Edit})
		}
	}
	settle(&change)
	// Edits that cannot be made are refused when they are asked for.
	if text, err := change.New(); err == nil {
		if doc, err := segment.Parse(f.Path, text); err == nil {
			return p.loading().With(doc)
		}
	}
	return p.loading()
}

// tokensWith returns what each agent that counts loads in the outermost folder where it is given f.
func (p *Plan) tokensWith(f *file, after *agents.Project) (costs []AgentTokens) {
	total := func(v *agents.View) int {
		if rule := v.File(f.Path); rule != nil && rule.State == agents.Conditional {
			return v.Tokens(agents.Loaded) + rule.Tokens
		}
		return v.Tokens(agents.Loaded)
	}
	for _, r := range p.loading().Readers(f.Path) {
		if a := r.View.Agent; p.loading().Uses(a) && (len(costs) == 0 || costs[len(costs)-1].Agent != a.ID()) {
			costs = append(costs, AgentTokens{a.ID(), a.Title, r.View.Folder, total(r.View), total(after.View(a, r.View.Folder))})
		}
	}
	return costs
}
