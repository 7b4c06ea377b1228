package carry

import (
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

// A lineage is the states that a skill has had, newest first.
type lineage struct {
	folder string
	states []merge.Folder
}

// lineageOf takes in the folders of that name which are gone, since the skill may have moved.
// A link that leaves the skill stands for its target, as it does for an installer.
func lineageOf(t Tree, folder string) (lineage, error) {
	ever, err := t.EverHeld()
	if err != nil {
		return lineage{}, err
	}
	homes := []string{folder}
	for _, file := range ever {
		if former := path.Dir(file); agents.IsSkillFile(file) && path.Base(former) == path.Base(folder) && !treepath.Has(t.Paths, former) {
			homes = append(homes, former)
		}
	}
	var names, files []string // of two files of one name, the first that exists counts
	add := func(from, name string) {
		for _, file := range treepath.AtOrUnder(ever, from) {
			if name := path.Join(name, treepath.Below(file, from)); travels(folder, name) {
				names, files = append(names, name), append(files, file)
			}
		}
	}
	followed := map[string]bool{}
	for _, file := range treepath.AtOrUnder(t.Paths, folder) {
		if name, target := treepath.Below(file, folder), t.Resolve(file); !treepath.Within(target, folder) {
			link, _ := t.File(file)
			followed[name] = true
			add(target, name)
			for _, former := range homes[1:] {
				add(path.Join(former, path.Dir(name), link.Data), name)
			}
		}
	}
	for _, home := range homes {
		add(home, ".")
	}
	l := lineage{folder: folder}
	for versions, err := range t.Versions(files...) {
		if err != nil {
			return l, err
		}
		state := merge.Folder{}
		for n, f := range slices.Backward(versions) {
			if f.Exists && (!f.IsLink() || !followed[names[n]]) {
				state[names[n]] = f
			}
		}
		l.states = append(l.states, state)
	}
	return l, nil
}

// versionsOf returns the distinct versions of a file, newest first.
func (l lineage) versionsOf(name string) (versions []merge.File) {
	for _, state := range l.states {
		if f := state[name]; f.Exists && !slices.ContainsFunc(versions, f.SameData) {
			versions = append(versions, f)
		}
	}
	return versions
}

// baseOf returns the files that ours were made from. Each has its own nearest version,
// so that one which stays in conflict keeps its base while the others move on. A file
// that we lack or have rewritten is in it if upstream had one when the others were taken.
func (l lineage) baseOf(ours merge.Folder, onceHeld func(name string) func(merge.File) bool) merge.Folder {
	base := merge.Folder{}
	allHadCome, allStood := len(l.states)-1, 0 // as indexes of states
	for name, f := range ours {
		versions := l.versionsOf(name)
		if len(versions) == 0 {
			continue
		}
		nearest := versions[merge.Nearest(versions, f, onceHeld(name))]
		if !nearest.SameData(f) && !merge.Related(nearest.Data, f.Data) {
			continue
		}
		came := len(l.states) - 1
		for !l.states[came][name].SameData(nearest) {
			came--
		}
		stood := came
		for stood > 0 && l.states[stood-1][name].SameData(nearest) {
			stood--
		}
		// An installer may drop a run bit, so only one that upstream took away is gone from theirs.
		base[name] = nearest.WithRunBit(l.states[came][name].Runs() && f.Runs())
		allHadCome, allStood = min(allHadCome, came), max(allStood, stood)
	}
	for name, f := range l.states[max(allHadCome, allStood)] {
		if !base[name].Exists {
			base[name] = f
		}
	}
	return base
}
