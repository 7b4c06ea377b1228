package agents

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// SkillRules say which skills an agent lists, with their descriptions, for the model to choose from.
type SkillRules struct {
	Folders     []string // that have a folder "skills"; of two skills of one name, the earlier wins
	In          Reach
	Nested      bool // a skill may lie deeper in it
	ListsTwice  bool // neither wins
	HidesManual bool // it leaves out those with disable-model-invocation
	// In bytes: where a description is cut, what all entries may come to, and what each costs besides.
	MaxEach, Budget, Markup int
}

// A Listing is one entry of that list.
type Listing struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Tokens int    `json:"tokens"`
	// Cut says what a limit takes from it, or is empty.
	Cut string `json:"cut,omitempty"`

	Doc *segment.Document `json:"-"`
}

// ListSkills fills in [View.Skills], which costs a look at each of them.
func (p *Project) ListSkills(v *View) {
	rules, listed := v.Agent.Skills, map[string]bool{}
	room := cmp.Or(rules.Budget, math.MaxInt)
	v.Skills = []Listing{}
	for _, file := range p.skillFiles(v) {
		doc := p.tree.Markdown(file)
		if doc == nil {
			continue
		}
		fields := p.frontMatter(doc)
		name, description := cmp.Or(fields["name"], path.Base(path.Dir(file))), strings.TrimLeft(fields["description"], "|>-+ ")
		isManual := rules.HidesManual && treepath.OneOf(fields["disable-model-invocation"], "true")
		if isManual || listed[doc.Path] || listed[name] && !rules.ListsTwice {
			continue
		}
		listed[doc.Path], listed[name] = true, true
		s := Listing{Name: name, Path: file, Doc: doc}
		if rules.MaxEach > 0 && len(description) > rules.MaxEach {
			description, s.Cut = description[:rules.MaxEach], fmt.Sprintf("its description is cut at %d characters", rules.MaxEach)
		}
		if room -= len(name) + len(description) + rules.Markup; room < 0 {
			description, s.Cut = "", fmt.Sprintf("past about %d characters, skills are listed by name alone", rules.Budget)
		}
		s.Tokens = Tokens([]byte(name + description))
		v.Skills = append(v.Skills, s)
	}
}

func (p *Project) skillFiles(v *View) (files []string) {
	rules := v.Agent.Skills
	for _, dir := range slices.Backward(chainTo(v.Folder)) {
		for _, folder := range rules.Folders {
			tree := path.Join(dir, folder, "skills")
			if !rules.In.holds(dir, v.Folder) || p.find(tree) != tree {
				continue
			}
			for _, file := range remembered(p.below, tree, p.tree.Below) {
				if path.Base(file) == "SKILL.md" && (rules.Nested || path.Dir(path.Dir(file)) == tree) {
					files = append(files, file)
				}
			}
		}
	}
	return files
}
