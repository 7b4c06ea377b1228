package carry

import (
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

const reasonOwn = "but for what you changed or deleted"

// Update plans to merge into each skill of a tree what another repository has done to
// its skill of that name, since the version that is nearest to ours. Of upstream it reads
// the last commit and those before, and only the skills at or under the folder within.
func Update(tree, upstream Tree, within string, options Options) (_ *Plan, compared int, err error) {
	p := newPlan(tree, upstream, options)
	here, there := tree.skills(), upstream.skills()
	for _, name := range slices.Sorted(maps.Keys(here)) {
		folders := slices.DeleteFunc(there[name], func(folder string) bool { return !treepath.Within(folder, within) })
		for _, skill := range here[name] {
			if len(folders) == 0 && slices.Contains(p.Only, skill) {
				return nil, 0, fmt.Errorf("it has no skill named %s; if that was renamed, rename %s too", name, skill)
			}
			if len(folders) == 0 || !p.updates(skill) {
				continue
			}
			if err := p.addUpdate(skill, upstream, folders); err != nil {
				return nil, 0, fmt.Errorf("%s: %w", skill, err)
			}
			compared++
		}
	}
	p.Only = []string{} // of the declared copies, those of a file that is written
	p.finish()
	return p, compared, nil
}

// updates reports whether a skill was asked for, and follows no [[mirror]].
func (p *Plan) updates(skill string) bool {
	main := agents.SkillFile(p.Paths, skill)
	own, _ := p.File(main)
	_, isCopy := p.sourceOf(skill)
	return p.asksFor(skill) && own.Exists && !isCopy && !treepath.Matches(p.Exclude, main)
}

// addUpdate takes, of upstream's folders of one name, that which has come nearest to the skill.
func (p *Plan) addUpdate(skill string, upstream Tree, folders []string) error {
	main := agents.SkillFile(p.Paths, skill)
	own, _ := p.File(main)
	var best lineage
	least, related := math.MaxInt, false
	for _, folder := range folders {
		l, err := lineageOf(upstream, folder)
		if err != nil {
			return err
		}
		for _, version := range l.versionsOf(path.Base(agents.SkillFile(upstream.Paths, folder))) {
			if distance := merge.Distance(version.Data, own.Data); distance < least {
				best, least, related = l, distance, merge.Related(version.Data, own.Data)
			}
		}
	}
	if held := p.heldBack(main, related); held != nil {
		p.mergers = append(p.mergers, func(drafts) []*Edit { return wholeEdit(skill, best.folder, held) })
		return nil
	}
	v := delivery{to: skill, theirs: best.states[0], winner: p.winnerBetween(best.folder, skill), fromElsewhere: true}
	ours := merge.Folder{}
	for _, file := range treepath.AtOrUnder(p.Paths, skill) {
		if f, _ := p.File(file); f.Exists { // deliver names one that cannot be read, if upstream has it
			ours[treepath.Below(file, skill)] = f
		}
	}
	v.ours = merge.Names(ours)
	v.base = best.baseOf(ours, func(name string) func(merge.File) bool { return p.onceHeld(path.Join(skill, name)) })
	p.mergers = append(p.mergers, func(d drafts) []*Edit {
		copies := p.deliver(d, v)
		for name, theirs := range v.theirs {
			// The base is a guess, so what is taken for our own change is named.
			file := path.Join(skill, name)
			if copies[name] == nil && !ours[name].SameData(theirs) && !treepath.Matches(p.Exclude, file) {
				copies[name] = []Copy{{Place: wholeFile(file), State: Done, Reason: reasonOwn}}
			}
		}
		return wholeEdit(skill, best.folder, inOrder(copies))
	})
	return nil
}

// onceHeld returns a test of whether a commit of this tree had some version at a path.
func (p *Plan) onceHeld(file string) func(merge.File) bool {
	held := sync.OnceValue(func() (all []merge.File) {
		for version, err := range p.Versions(file) {
			if err == nil { // without it, the nearest version decides alone
				all = append(all, version[0])
			}
		}
		return all
	})
	return func(version merge.File) bool { return slices.ContainsFunc(held(), version.SameData) }
}
