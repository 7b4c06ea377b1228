package carry

import (
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

const reasonUnrelated = "it has the same name, and other text; leave it out with --except"

// addSkillsFrom adds a merger for each changed skill of another repository that this one has too.
// A file outside any skill is merged likewise, if it has the same path and related text.
func (p *Plan) addSkillsFrom(changes Changes) {
	groups, here, before := changes.bySkill(), p.skills(), changes.textBefore()
	for _, skill := range slices.Sorted(maps.Keys(groups)) {
		if skill == "" {
			continue
		}
		for _, to := range here[changes.In.skillName(skill)] {
			name := path.Base(agents.SkillFile(p.Paths, to))
			p.addDelivery(skill, to, groups[skill], before(path.Join(skill, name)), path.Join(to, name))
		}
	}
	for _, c := range groups[""] {
		if c.From != "" || c.Removed || p.Skip(c.Path, 1) != "" {
			continue
		}
		if text, ok := p.Read(c.Path); ok && merge.Related(string(before(c.Path)), text) {
			p.addDelivery(c.Path, c.Path, []Change{c}, before(c.Path), c.Path)
		}
	}
}

// addDelivery merges the changes of a folder into another, if the main text of that comes from the one given.
func (p *Plan) addDelivery(from, to string, changes []Change, mainText []byte, mainFile string) {
	own, _ := p.File(mainFile)
	if _, isCopy := p.sourceOf(to); isCopy || !own.Exists || treepath.Matches(p.Exclude, mainFile) {
		return
	}
	base, theirs, unread := read(from, changes)
	if len(base)+len(unread) == 0 {
		return
	}
	if len(mainText) == 0 { // the skill is new there
		mainText = []byte(theirs[path.Base(mainFile)].Data)
	}
	held := p.heldBack(mainFile, merge.Related(string(mainText), own.Data))
	p.merged[to] = held == nil
	v := delivery{to: to, base: base, theirs: theirs, winner: p.winnerBetween(from, to), fromElsewhere: true}
	p.mergers = append(p.mergers, func(d drafts) []*Edit {
		if held != nil {
			return wholeEdit(from, from, held)
		}
		return wholeEdit(from, from, append(inOrder(p.deliver(d, v)), unread...))
	})
}

// heldBack returns a copy that says why a skill is not merged with one of another repository, or nil.
func (p *Plan) heldBack(mainFile string, related bool) []Copy {
	switch {
	case treepath.Matches(p.Except, mainFile) && !related:
		return []Copy{{Place: wholeFile(mainFile), State: Skipped, Reason: reasonExcept}}
	case corpus.IsRecord(mainFile):
		return []Copy{{Place: wholeFile(mainFile), State: Skipped, Reason: p.Skip(mainFile, 1)}}
	case !related:
		return []Copy{{Place: wholeFile(mainFile), State: Conflict, Reason: reasonUnrelated}}
	}
	return nil
}

func wholeEdit(place, upstream string, copies []Copy) []*Edit {
	if len(copies) == 0 {
		return nil
	}
	e := &Edit{Place: wholeFile(place), Upstream: upstream, Copies: copies}
	e.showOverruled()
	return []*Edit{e}
}

// winnerBetween says who wins conflicts between a folder of another repository and one here.
func (p *Plan) winnerBetween(theirs, ours string) func(string) merge.Side {
	return func(name string) merge.Side {
		switch {
		case p.wins(path.Join(theirs, name)):
			return merge.Theirs
		case p.Keep != "" && treepath.Within(path.Join(ours, name), p.Keep):
			return merge.Ours
		}
		return merge.Neither
	}
}

// isMerged reports whether a file is brought up to date whole, so that no words are carried to it.
func (p *Plan) isMerged(file string) bool {
	return len(p.merged) > 0 && (p.merged[file] || p.merged[skillOf(p.Paths, file)])
}
