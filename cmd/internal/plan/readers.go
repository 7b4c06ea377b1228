package plan

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/proof"
	"dedupe/journal"
)

func (p *Plan) loading() *agents.Project { return p.corpus.Project() }

// shortfallOf says who is given f and is not sure to be given keeper up to that byte, or is empty.
// It chooses among copies; what is chosen is then held to the proof.
func (p *Plan) shortfallOf(f, keeper *file, end int) (why string) {
	if f == keeper {
		return ""
	}
	if at := slices.IndexFunc(f.Aliases, func(alias string) bool { return !p.loading().LooksFor(alias) }); at >= 0 {
		return "it is also read as " + f.Aliases[at]
	}
	why = "no agent that dedupe knows is sure to load " + keeper.Path + " with it"
	for _, r := range p.loading().Readers(f.Path) {
		if !p.loading().Uses(r.View.Agent) {
			continue
		}
		if !r.File.Brings(r.View.File(keeper.Path), end) {
			return fmt.Sprintf("%s is not sure to load %s%s", readerName(r.View), keeper.Path, reasonFor(r.View, keeper))
		}
		why = ""
	}
	return why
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

// loadedWith returns the paths that some agent looks at along with f, loaded or not, and f's own.
func (p *Plan) loadedWith(f *file) []string {
	paths := []string{f.Path}
	for _, r := range p.loading().Readers(f.Path) {
		if r.View.Folder == r.File.Folder && p.loading().Uses(r.View.Agent) {
			paths = append(paths, p.unconditional(r.View)...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// unconditional returns the paths of a view that wait for no trigger, which alone could stand for another.
func (p *Plan) unconditional(v *agents.View) []string {
	if _, known := p.lookedAt[v]; !known {
		p.lookedAt[v] = nil
		for _, f := range v.Files {
			if f.State != agents.Conditional {
				p.lookedAt[v] = append(p.lookedAt[v], f.Path)
			}
		}
	}
	return p.lookedAt[v]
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
	// A .github below the root counts where its folder is a repository of its own, as a scaffold will be.
	standsAlone := strings.Contains(f.Path, "/.github/")
	return forAgents && f.Loading == corpus.Always && !inSkill && !standsAlone && !f.isUsedAsIs()
}

// edited returns the tree as it would be after some changes.
func (p *Plan) edited(changes []journal.Change) (after *corpus.Corpus, paths []string) {
	files := merge.Folder{}
	for _, change := range changes {
		// Edits that cannot be made are refused when they are asked for.
		switch text, err := change.New(); {
		case err != nil:
		case change.Becomes == journal.Symlink:
			files[change.Path] = merge.File{Exists: true, Data: string(text), Mode: fs.ModeSymlink}
		default:
			files[change.Path] = merge.File{Exists: change.Becomes != journal.Absent, Data: string(text)}
		}
	}
	return p.corpus.With(files), merge.Names(files)
}

// tokensWith returns what each agent that counts loads in the outermost folder where it is given f.
func (p *Plan) tokensWith(f *file, d *draft) (costs []proof.Tokens) {
	edited, _ := p.edited(joined(d.changes))
	after := edited.Project()
	total := func(v *agents.View) int {
		if rule := v.File(f.Path); rule != nil && rule.State == agents.Conditional {
			return v.Tokens(agents.Loaded) + rule.Tokens
		}
		return v.Tokens(agents.Loaded)
	}
	for _, r := range p.loading().Readers(f.Path) {
		if a := r.View.Agent; p.loading().Uses(a) && (len(costs) == 0 || costs[len(costs)-1].Agent != a.ID()) {
			costs = append(costs, proof.Tokens{
				Agent: a.ID(), Title: a.Title, Folder: r.View.Folder, Before: total(r.View), After: total(after.OwnView(a, r.View.Folder)),
			})
		}
	}
	return costs
}
