package carry

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal"
)

// A mirrorPair is the source of a [[mirror]] and one of its copies.
type mirrorPair struct {
	source, copy string
	out, back    *strings.Replacer // from the source's terms to the copy's, and back
	exclude      []string
}

func newMirrorPair(m corpus.DeclaredMirror, copy string, exclude []string) mirrorPair {
	// The entry names its sides, so a glob that hides a whole one from scan does not apply.
	exclude = slices.DeleteFunc(slices.Clone(exclude), func(glob string) bool {
		return treepath.Matches([]string{glob}, m.Source) || treepath.Matches([]string{glob}, copy)
	})
	return mirrorPair{m.Source, copy, corpus.Replacer(m.Replace, false), corpus.Replacer(m.Replace, true), exclude}
}

func (pair mirrorPair) paths(name string) (source, copy string) {
	return path.Join(pair.source, name), path.Join(pair.copy, name)
}

func (pair mirrorPair) excludes(name string) bool {
	source, copy := pair.paths(name)
	return treepath.Matches(pair.exclude, source) || treepath.Matches(pair.exclude, copy)
}

func (pair mirrorPair) toCopy(name string, f merge.File) merge.File {
	return movedLink(f, name, pair.source, pair.copy).Replaced(pair.out)
}

func (pair mirrorPair) toSource(name string, f merge.File) merge.File {
	return movedLink(f, name, pair.copy, pair.source).Replaced(pair.back)
}

// movedLink makes a symlink that leaves its folder lead to the same place from another. It returns any other file as it is.
func movedLink(f merge.File, name, from, to string) merge.File {
	target := path.Join(path.Dir(path.Join(from, name)), f.Data)
	if f.IsLink() && journal.StaysInside(path.Join(from, name), f.Data) && !treepath.Within(target, from) {
		f.Data = treepath.Relative(path.Dir(path.Join(to, name)), target)
	}
	return f
}

func (pair mirrorPair) inStep(name string, source, copy merge.File) bool {
	return pair.toCopy(name, source).Same(copy) || source.IsLink() && source.Same(copy)
}

// agree is like inStep, but for run bits, and for a copy in which not every term has been replaced yet.
func (pair mirrorPair) agree(name string, source, copy merge.File) bool {
	wanted := pair.toCopy(name, source)
	return wanted.SameData(copy) || wanted.SameData(copy.Replaced(pair.out)) || source.SameData(copy)
}

// canTakeBack reports whether each line that was typed into a copy would come back from the source as it is.
func (pair mirrorPair) canTakeBack(copy, base, source merge.File) bool {
	for line := range strings.Lines(copy.Data) {
		line = strings.TrimSpace(line)
		changesOnTheWay := pair.out.Replace(pair.back.Replace(line)) != line
		if changesOnTheWay && copy.IsText() && !strings.Contains(base.Data, line) && !strings.Contains(source.Data, line) {
			return false
		}
	}
	return true
}

// inSourceTerms returns the source's base with the copy's changes. The source may
// use some of the copy's terms itself, so only the changed words are taken back.
// Where they touch such a term, it is unknown what they mean, and the name is returned.
func (pair mirrorPair) inSourceTerms(copies, copyBases, bases merge.Folder) (_ merge.Folder, garbled []string) {
	before, after, result := merge.Folder{}, merge.Folder{}, maps.Clone(bases)
	for name := range copies {
		before[name], after[name] = pair.toSource(name, copyBases[name]), pair.toSource(name, copies[name])
	}
	for _, o := range merge.Folders(before, bases, after, func(string) merge.Side { return merge.Neither }) {
		name := cmp.Or(o.NewName, o.Name)
		switch o.Conflict {
		case "":
			result[o.Name] = merge.File{}
			result[name] = o.File
		case merge.EditedDifferently:
			garbled = append(garbled, o.Name, name)
		default:
			result[o.Name], result[name] = after[o.Name], after[name]
		}
	}
	return result, slices.Compact(garbled)
}

// A mirrorBase is what the two sides of a file last had in common.
type mirrorBase struct{ source, copy merge.File }

// baseOf returns the base of a file that is not in step, or else what stands in the way.
func (m *mirrorMerge) baseOf(pair mirrorPair, name string, s, c merge.File, winner merge.Side) (mirrorBase, *Copy) {
	source, copy := pair.paths(name)
	if pair.agree(name, s, c) && s.Runs() == c.Runs() { // only terms are to be replaced
		return mirrorBase{s, c}, nil
	}
	onDisk := func(file string) merge.File { f, _ := m.File(file); return f } // it has been read before
	if s, c := onDisk(source), onDisk(copy); pair.inStep(name, s, c) {
		return mirrorBase{s, c}, nil
	}
	base, head, found, err := m.lastAgreed(pair, name, s, c)
	if err != nil && winner == merge.Neither {
		return base, new(unusable(copy, err))
	}
	sourceYields := m.yields(source, copy, onDisk(source), base.source, head.source)
	copyYields := m.yields(copy, source, onDisk(copy), base.copy, head.copy)
	switch {
	case sourceYields && !copyYields:
		return mirrorBase{onDisk(source), pair.toCopy(name, onDisk(source))}, nil
	case copyYields && !sourceYields:
		return mirrorBase{pair.toSource(name, c), c}, nil
	case found:
		return base, nil
	case winner == merge.Neither:
		return base, &conflictIn(copy, merge.NoBase)[0]
	}
	// The loser gives up what it has committed, and keeps what it has not.
	loser, base := copy, mirrorBase{pair.toSource(name, head.copy), head.copy}
	if winner == merge.Theirs {
		loser, base = source, mirrorBase{head.source, pair.toCopy(name, head.source)}
	}
	if onDisk(loser).Exists && merge.Conflicts(base.source, s, pair.toSource(name, c)) {
		return base, &Copy{Place: wholeFile(loser), State: Conflict, Reason: reasonUncommitted}
	}
	return base, nil
}

// lastAgreed returns the two sides at the newest commit where they agreed, and at the last
// commit of all. Having no such file is agreement only if one side has never had it since.
func (m *mirrorMerge) lastAgreed(pair mirrorPair, name string, s, c merge.File) (base, head mirrorBase, found bool, err error) {
	first, sourceHad, copyHad := true, s.Exists, c.Exists
	for v, err := range m.Versions(pair.paths(name)) {
		if err != nil {
			return mirrorBase{}, head, false, err
		}
		if first {
			head, first = mirrorBase{v[0], v[1]}, false
		}
		sourceHad, copyHad = sourceHad || v[0].Exists, copyHad || v[1].Exists
		if !found && pair.agree(name, v[0], v[1]) {
			if base, found = (mirrorBase{v[0], v[1]}), true; !v[0].Exists {
				break
			}
		}
		// The run bit has a base of its own, which may be older.
		if found && v[0].Runs() == v[1].Runs() {
			return mirrorBase{base.source.WithRunBit(v[0].Runs()), base.copy.WithRunBit(v[0].Runs())}, head, true, nil
		}
	}
	if !base.source.Exists && s.Exists && pair.agree(name, s, c) {
		base = mirrorBase{s, c}
	}
	return mirrorBase{base.source.WithRunBit(false), base.copy.WithRunBit(false)}, head, base.source.Exists || !sourceHad || !copyHad, nil
}

// yields reports whether a file holds nothing new but what syncs copied into it, the last of which left its
// partner with the same. The partner has then changed since, and nothing is lost if the file follows it.
func (p *Plan) yields(file, partner string, now, base, head merge.File) bool {
	if p.Synced == nil || now.Same(head) {
		return false
	}
	n, _ := lastSynced(p.Synced(file), now)
	return n == 0 && slices.Contains(p.Synced(file)[n].InStepWith, partner) && (!base.Exists || p.syncedAlone(file, base, now))
}
