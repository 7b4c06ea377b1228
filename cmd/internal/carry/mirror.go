package carry

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

const (
	reasonStale       = "it is gone; take it out of " + corpus.ConfigName + ", or let its source win"
	reasonUncommitted = "the two never agreed, and its uncommitted text would be lost; commit or move that first"
	reasonTerms       = "its edit uses a word that replace changes; make that edit in the source"
)

// sourceOf returns the file or folder that a [[mirror]] makes another a copy of.
func (p *Plan) sourceOf(file string) (string, bool) {
	for folder := file; len(p.Mirrors) > 0 && folder != "."; folder = path.Dir(folder) {
		if source, isCopy := p.sources[folder]; isCopy {
			return path.Join(source, treepath.Below(file, folder)), true
		}
	}
	return "", false
}

// A mirrorMerge brings all mirrors into step: each copy's changes reach its source, and each source then reaches its copies.
type mirrorMerge struct {
	*Plan
	before, after drafts
	added         []string // the drafts that are of new files
	// left are the files that take no part, and brought those that had changes of their own.
	left, brought map[string]bool
	won           map[string]bool // sources that have the changes of the file that wins conflicts
	partners      map[string][]string
	// The rest go by topic: see topicOf.
	problems map[string][]Copy
	asked    map[string]bool
	renamed  map[string]string
}

func (p *Plan) mergeMirrors(d drafts) []*Edit {
	m := mirrorMerge{
		Plan: p, before: d, after: maps.Clone(d), left: map[string]bool{}, brought: map[string]bool{}, won: map[string]bool{},
		partners: map[string][]string{}, problems: map[string][]Copy{}, asked: map[string]bool{}, renamed: map[string]string{},
	}
	for file := range d {
		if !treepath.Has(p.Paths, file) {
			m.added = append(m.added, file)
		}
	}
	var pairs []mirrorPair
	for _, declared := range p.Mirrors {
		// A copy may be the source of a later entry, so those are pulled first. So is the winner of conflicts.
		copies := slices.Clone(declared.Copies)
		if n := slices.IndexFunc(copies, func(c string) bool { return p.wins(c) || treepath.Within(p.From, c) }); n >= 0 {
			copies = append(slices.Delete(copies, n, n+1), declared.Copies[n])
		}
		for _, folder := range copies {
			pairs = append(pairs, newMirrorPair(declared, folder, p.Exclude))
		}
	}
	for _, pair := range slices.Backward(pairs) {
		m.pull(pair)
	}
	for _, pair := range pairs {
		m.push(pair)
	}
	return m.edits()
}

// topicOf returns the file under which a mirrored one is shown and decided: its first source, by its latest name.
func (m *mirrorMerge) topicOf(file string) string {
	return cmp.Or(m.renamed[m.firstSource(file)], m.firstSource(file))
}

func (p *Plan) firstSource(file string) string {
	for source, isCopy := p.sourceOf(file); isCopy; source, isCopy = p.sourceOf(file) {
		file = source
	}
	return file
}

func (m *mirrorMerge) names(pair mirrorPair) (names []string) {
	for _, side := range []string{pair.source, pair.copy} {
		for _, file := range slices.Concat(treepath.AtOrUnder(m.Paths, side), m.added) {
			if treepath.Within(file, side) && !m.left[path.Join(pair.copy, treepath.Below(file, side))] {
				names = append(names, treepath.Below(file, side))
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), pair.excludes)
}

// involve notes that a topic is one that the operator asked for, if any of its files is.
func (m *mirrorMerge) involve(files ...string) {
	for _, file := range files {
		_, written := m.before[file]
		m.asked[files[0]] = m.asked[files[0]] || written || m.asksFor(file)
	}
}

func (p *Plan) asksFor(file string) bool {
	return p.Only == nil || slices.ContainsFunc(p.Only, func(only string) bool { return treepath.Within(file, only) || treepath.Within(only, file) })
}

// leave takes a file of a pair out of the merge, for a reason.
func (m *mirrorMerge) leave(pair mirrorPair, name string, why ...Copy) {
	source, copy := pair.paths(name)
	m.left[copy], m.problems[source] = true, append(m.problems[source], why...)
	m.involve(source, copy)
}

// differing returns the two sides' files where they are not in step, and can be merged.
func (m *mirrorMerge) differing(pair mirrorPair) (sources, copies merge.Folder) {
	sources, copies = merge.Folder{}, merge.Folder{}
	for _, name := range m.names(pair) {
		source, copy := pair.paths(name)
		s, sourceErr := m.file(m.after, source)
		c, copyErr := m.file(m.after, copy)
		switch {
		case sourceErr == nil && copyErr == nil && pair.inStep(name, s, c), m.linked(pair, name, s, c):
		case treepath.Matches(m.Except, source), treepath.Matches(m.Except, copy):
			m.leave(pair, name, Copy{Place: wholeFile(copy), State: Skipped, Reason: reasonExcept})
		case sourceErr != nil:
			m.leave(pair, name, unusable(source, sourceErr))
		case copyErr != nil:
			m.leave(pair, name, unusable(copy, copyErr))
		default:
			sources[name], copies[name] = s, c
			m.involve(source, copy)
		}
	}
	return sources, copies
}

// linked reports whether symlinks make the two sides one file, or one side a link to what the other holds.
func (m *mirrorMerge) linked(pair mirrorPair, name string, s, c merge.File) bool {
	source, copy := pair.paths(name)
	if source, copy = m.Resolve(source), m.Resolve(copy); source == copy {
		return true
	} else if s.IsLink() == c.IsLink() {
		return false
	}
	s, sourceErr := m.file(m.after, source)
	c, copyErr := m.file(m.after, copy)
	return sourceErr == nil && copyErr == nil && s.Exists && pair.inStep(name, s, c)
}

// standsApart names a copy that takes no part as a whole: git ignores it, or it was there and is gone.
func (m *mirrorMerge) standsApart(pair mirrorPair) *Copy {
	ignored := true
	for _, name := range m.names(pair) {
		f, err := m.file(m.after, path.Join(pair.copy, name))
		if ignored = ignored && errors.Is(err, corpus.ErrIgnored); f.Exists {
			return nil
		}
	}
	if ignored {
		return new(unusable(pair.copy, corpus.ErrIgnored))
	}
	if ever, _ := m.EverHeld(); treepath.Has(ever, pair.copy) {
		return &conflictIn(pair.copy, reasonStale)[0]
	}
	return nil
}

// pull merges what a copy has changed into its source.
func (m *mirrorMerge) pull(pair mirrorPair) {
	if apart := m.standsApart(pair); apart != nil {
		if refills := apart.contested && m.wins(pair.source); !refills && len(m.names(pair)) > 0 {
			for _, name := range m.names(pair) {
				m.left[path.Join(pair.copy, name)] = true
			}
			m.leave(pair, ".", *apart)
		}
		return
	}
	sources, copies := m.differing(pair)
	winner := func(name string) merge.Side {
		switch source, copy := pair.paths(name); {
		case m.wins(source), m.won[source]:
			return merge.Ours
		case m.wins(copy):
			return merge.Theirs
		}
		return merge.Neither
	}
	bases, copyBases := merge.Folder{}, merge.Folder{}
	for _, name := range merge.Names(sources) {
		source, copy := pair.paths(name)
		base, problem := m.baseOf(pair, name, sources[name], copies[name], winner(name))
		if problem == nil && !pair.canTakeBack(copies[name], base.copy, sources[name]) {
			problem = &Copy{Place: wholeFile(copy), State: Conflict, Reason: reasonTerms}
		}
		if problem != nil {
			m.leave(pair, name, *problem)
			delete(sources, name)
			delete(copies, name)
			continue
		}
		bases[name], copyBases[name] = base.source, base.copy
		m.brought[source], m.brought[copy] = m.brought[source] || !sources[name].Same(base.source), !copies[name].Same(base.copy)
	}
	theirs, garbled := pair.inSourceTerms(copies, copyBases, bases)
	for _, name := range garbled {
		theirs[name] = bases[name]
		m.leave(pair, name, Copy{Place: wholeFile(path.Join(pair.copy, name)), State: Conflict, Reason: reasonTerms})
	}
	for _, o := range merge.Folders(bases, sources, theirs, winner) {
		m.take(pair, o)
	}
	for _, side := range []merge.Folder{sources, theirs} {
		for old, new := range merge.RenamesIn(bases, side) {
			m.renamed[m.firstSource(path.Join(pair.source, old))] = m.firstSource(path.Join(pair.source, new))
		}
	}
}

// take drafts what a merge made of a source's file.
func (m *mirrorMerge) take(pair mirrorPair, o merge.Outcome) {
	source, copy := pair.paths(o.Name)
	name := cmp.Or(o.NewName, o.Name)
	if o.Conflict != "" {
		reason := o.Conflict
		// The merge speaks from the source's side, and the place that is named is the copy.
		if turned := map[string]string{merge.DeletedByUs: merge.DeletedByThem, merge.DeletedByThem: merge.DeletedByUs}[reason]; turned != "" {
			reason = turned
		}
		m.leave(pair, o.Name, conflictIn(copy, reason, o.Lines...)...)
		m.leave(pair, name)
		return
	}
	m.after[source] = write{}
	target := path.Join(pair.source, name)
	m.after[target], m.won[target] = write{file: o.File}, m.wins(path.Join(pair.copy, name))
	if !treepath.Has(m.Paths, target) {
		m.added = append(m.added, target)
	}
}

// push gives a copy what its source now holds.
func (m *mirrorMerge) push(pair mirrorPair) {
	sources, copies := m.differing(pair)
	for _, name := range m.names(pair) {
		source, copy := pair.paths(name)
		m.partners[source], m.partners[copy] = append(m.partners[source], copy), append(m.partners[copy], source)
		if s, differs := sources[name]; differs {
			m.after[copy] = write{file: pair.toCopy(name, s).InFormOf(copies[name])}
			if !copies[name].Exists {
				m.added = append(m.added, copy)
			}
		}
	}
}

// edits gathers the writes and the problems by topic. A conflict holds its file back on every side.
func (m *mirrorMerge) edits() (edits []*Edit) {
	byTopic, asked := map[string]*Edit{}, map[string]bool{}
	editOf := func(file string) *Edit {
		topic := m.topicOf(file)
		if byTopic[topic] == nil {
			byTopic[topic] = &Edit{Place: wholeFile(topic), Declared: true}
		}
		return byTopic[topic]
	}
	for source, is := range m.asked {
		asked[m.topicOf(source)] = asked[m.topicOf(source)] || is
	}
	for _, source := range slices.Sorted(maps.Keys(m.problems)) {
		e := editOf(source)
		e.Copies = slices.CompactFunc(append(e.Copies, m.problems[source]...), func(a, b Copy) bool { return a.Place == b.Place })
	}
	held := map[*Edit]bool{}
	for _, e := range byTopic {
		held[e] = e.Contested() && e.Copies[0].Reason != reasonStale
		for _, c := range e.Copies {
			if source, isCopy := m.sourceOf(c.Path); isCopy && c.contested {
				theirs, _ := m.file(m.before, source) // what cannot be read is no text, and is not shown
				own, _ := m.file(m.before, c.Path)
				e.show(own, theirs)
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(m.after)) {
		w := m.after[file]
		if old, _ := m.file(m.before, file); !old.Same(w.file) && !held[editOf(file)] {
			if !m.brought[file] {
				w.inStepWith = m.partners[file]
			}
			e := editOf(file)
			if e.Copies = append(e.Copies, m.propose(file, old, m.withMove(file, w))); e.Has(Patch) {
				e.show(old, w.file)
			}
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
		if e := byTopic[topic]; asked[topic] && len(e.Copies) > 0 {
			edits = append(edits, e)
		}
	}
	return edits
}

// withMove joins the deletion of a renamed file to the file of the same side that has its text now.
func (m *mirrorMerge) withMove(file string, w write) write {
	source := m.firstSource(file)
	if renamed := m.renamed[source]; renamed != "" && !w.file.Exists {
		w.movesTo = path.Join(path.Dir(file), treepath.Relative(path.Dir(source), renamed))
	}
	return w
}
