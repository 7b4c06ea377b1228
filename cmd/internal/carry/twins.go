package carry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
)

// addTwinSkills adds a merger for each skill that has twins, and a change that is more than an edit to its markdown.
func (p *Plan) addTwinSkills(changes Changes) {
	groups := changes.bySkill()
	t := twinSkills{Plan: p, before: changes.textBefore(), byName: sync.OnceValue(p.skills), changed: map[string]Change{}}
	for _, c := range changes.All {
		t.changed[c.Path] = c
	}
	// Of the twins that all made one change, the first is enough.
	led := map[[2]string]bool{}
	for _, skill := range slices.Sorted(maps.Keys(groups)) {
		whole := slices.DeleteFunc(slices.Clone(groups[skill]), func(c Change) bool {
			isText := agents.IsMarkdown(c.Path) || slices.ContainsFunc(changes.Texts, func(f *File) bool { return f.Path == c.Path })
			editsWords := isText && !c.Added && !c.Removed && c.From == ""
			return editsWords || agents.IsForOneAgent(c.Path) || treepath.Matches(p.Exclude, c.Path) || p.skip(c.Path, 1) != ""
		})
		if skill == "" || skill == "." || len(whole) == 0 {
			continue
		}
		base, theirs, unread := read(skill, whole)
		key := digestOf(base, theirs)
		if led[[2]string{skill, key}] {
			continue
		}
		if twins := t.of(skill); len(twins) > 0 {
			for _, twin := range twins {
				led[[2]string{twin.folder, key}] = true
			}
			t.add(skill, twins, base, theirs, unread)
		}
	}
}

type twinSkills struct {
	*Plan
	before  func(path string) []byte
	byName  func() map[string][]string
	changed map[string]Change
}

// A twinSkill is a folder that gets a skill's changes, and the names that it has in place of the skill's.
type twinSkill struct {
	folder string
	terms  *strings.Replacer
}

// of returns the twins of a skill that no [[mirror]] looks after. Those of a new skill do not exist yet.
func (t twinSkills) of(skill string) (found []twinSkill) {
	model := skill
	if t.isNew(skill) {
		others := t.oldSkillsIn(path.Dir(skill))
		if len(others) == 0 {
			return nil
		}
		model = path.Join(path.Dir(skill), others[0])
	}
	source, _ := t.sourceOf(skill)
	own := cmp.Or(agents.SkillFile(t.Paths, model), path.Join(model, "SKILL.md"))
	for _, folder := range t.byName()[t.skillName(model)] {
		other, twin := agents.SkillFile(t.Paths, folder), path.Join(path.Dir(folder), path.Base(skill))
		if _, isCopy := t.sourceOf(twin); isCopy || twin == source || !twins.AreTwins(own, other, t.Paths, t.before) {
			continue
		}
		if model != skill && !t.holdSameSkills(path.Dir(skill), path.Dir(folder)) {
			continue
		}
		found = append(found, twinSkill{twin, cmp.Or(twins.Terms(own, other, t.before(own), t.before(other)), strings.NewReplacer())})
	}
	return found
}

func (t twinSkills) isNew(skill string) bool {
	c := t.changed[agents.SkillFile(t.Paths, skill)]
	return c.Added || c.From != "" && path.Dir(c.From) != skill
}

func (t twinSkills) oldSkillsIn(tree string) (names []string) {
	for _, file := range treepath.AtOrUnder(t.Paths, tree) {
		if folder := path.Dir(file); agents.IsSkillFile(file) && path.Dir(folder) == tree && !t.isNew(folder) && !t.changed[file].Removed {
			names = append(names, path.Base(folder))
		}
	}
	return names
}

// holdSameSkills tells twin trees from one that holds a choice of the other's skills.
func (t twinSkills) holdSameSkills(a, b string) bool {
	return slices.Equal(t.oldSkillsIn(a), t.oldSkillsIn(b)) && twins.AreTwinTrees(a, b, t.Paths, t.before)
}

func (t twinSkills) add(skill string, twins []twinSkill, base, theirs merge.Folder, unread []Copy) {
	made := map[string]Making{}
	for name, f := range theirs {
		file := path.Join(skill, name)
		old := t.earlierName(skill, name)
		m := Making{Place: wholeFile(file), Digest: digestOf(merge.Folder{old: base[old]}, merge.Folder{name: f})}
		if base[name].Exists {
			m.Before = []byte(base[name].Data)
		}
		if t.Accepted != nil && t.Accepted(file, m.Digest) {
			delete(base, old)
			delete(theirs, name)
		}
		made[name] = m
	}
	var deliveries []delivery
	for _, twin := range twins {
		v := t.deliveryTo(twin, skill, base, theirs)
		for name, f := range v.theirs {
			t.arriving[path.Join(v.to, name)] = f.Exists
		}
		deliveries = append(deliveries, v)
	}
	t.mergers = append(t.mergers, func(d drafts) (edits []*Edit) {
		copies := map[string][]Copy{}
		for _, v := range deliveries {
			for name, found := range t.deliver(d, v) {
				copies[name] = append(copies[name], found...)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(copies)) {
			e := &Edit{Place: wholeFile(path.Join(skill, name)), Copies: t.undeclared(copies[name], !theirs[name].Exists), made: []Making{made[name]}}
			e.show(base[name], theirs[name])
			e.showOverruled()
			edits = append(edits, e)
		}
		return append(edits, wholeEdit(skill, "", unread)...)
	})
}

// deliveryTo leaves out the files of which the twin has no copy, or has made its own, and puts the rest in its terms.
func (t twinSkills) deliveryTo(twin twinSkill, skill string, base, theirs merge.Folder) delivery {
	v := delivery{to: twin.folder, base: merge.Folder{}, theirs: merge.Folder{}}
	v.winner = func(name string) merge.Side {
		if t.wins(path.Join(twin.folder, name)) {
			return merge.Ours
		}
		return t.winnerBetween(skill, twin.folder)(name)
	}
	for name, after := range theirs {
		old := t.earlierName(skill, name)
		before := base[old]
		own, _ := t.File(path.Join(twin.folder, old))
		madeItsOwn := !before.Exists && own.Exists && merge.Related(own.Data, after.Data)
		if before.Exists && !own.Exists || madeItsOwn {
			continue
		}
		if !before.Exists || !own.SameData(before) {
			before, after = before.Replaced(twin.terms), after.Replaced(twin.terms)
		}
		v.base[old], v.theirs[name] = before, after
	}
	return v
}

// earlierName returns what a file was called in its skill before the changes.
func (t twinSkills) earlierName(skill, name string) string {
	if from := t.changed[path.Join(skill, name)].From; from != "" && treepath.Within(from, skill) {
		return treepath.Below(from, skill)
	}
	return name
}

// undeclared holds back what nobody has asked for: a deletion, a write to a generated file, and an edit that a twin made otherwise.
func (t twinSkills) undeclared(copies []Copy, deleted bool) []Copy {
	rivals := slices.ContainsFunc(copies, func(c Copy) bool { return c.contested && t.changed[c.Path].Path != "" })
	for n, c := range copies {
		main := agents.SkillFile(t.Paths, skillOf(t.Paths, c.Path))
		switch frozen := cmp.Or(t.Skip(c.Path, 1), t.Skip(cmp.Or(main, c.Path), 1)); {
		case deleted:
			copies[n] = Copy{Place: c.Place, State: Skipped, Reason: "its twin was deleted; if that was meant, delete it too"}
		case frozen != "":
			copies[n] = Copy{Place: c.Place, State: Skipped, Reason: frozen}
		case rivals && c.State == Patch:
			copies[n] = conflictIn(c.Path, reasonWaits)[0]
		}
	}
	return copies
}

// digestOf names a change of whole files for the baseline, so what it hashes is a stored format.
func digestOf(before, after merge.Folder) string {
	sum := sha256.New()
	for _, folder := range []merge.Folder{before, after} {
		for _, name := range merge.Names(folder) {
			fmt.Fprintf(sum, "%q %t %t %q\n", name, folder[name].Exists, folder[name].Runs(), merge.Plain(folder[name].Data))
		}
	}
	return fmt.Sprintf("%.12x", sum.Sum(nil))
}
