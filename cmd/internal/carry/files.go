package carry

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal"
	"dedupe/segment/prose"
)

// The reasons that say what a write does to a whole file.
const (
	reasonMissing = "missing"
	reasonDeleted = "to be deleted"
	reasonRenamed = "to be renamed"
	reasonRunBit  = "run bit"
)

func wholeFile(path string) Place { return Place{path, 1, 1} }

func (p *Plan) unwritable(path string, byWords bool) string {
	if p.Unwritable == nil {
		return ""
	}
	return p.Unwritable(path, byWords)
}

// propose returns the copy that turns a file into what a merge made of it.
func (p *Plan) propose(file string, old merge.File, w write) Copy {
	c := Copy{Place: wholeFile(file), State: Patch, write: &w}
	switch new := w.file; {
	case treepath.Matches(p.Except, file):
		c.State, c.Reason = Skipped, reasonExcept
	case p.unwritable(file, false) != "":
		c.State, c.Reason = Conflict, p.unwritable(file, false)
	case new.IsLink() && !journal.StaysInside(file, new.Data):
		c.State, c.Reason = Conflict, "it would be a symlink out of the work tree"
	case !old.Exists:
		c.Reason = reasonMissing
	case w.movesTo != "":
		c.Reason = reasonRenamed
	case !new.Exists:
		c.Reason = reasonDeleted
	case new.SameData(old):
		c.Reason = reasonRunBit
	default:
		c.StartLine = firstDifference(old.Data, new.Data)
		c.EndLine = c.StartLine
	}
	return c
}

func firstDifference(a, b string) (line int) {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return 1 + strings.Count(a[:n], "\n")
}

// conflictIn returns a copy for each place of a file that could not be merged.
func conflictIn(file, reason string, lines ...int) (copies []Copy) {
	if lines == nil {
		lines = []int{1}
	}
	for _, line := range lines {
		copies = append(copies, Copy{Place: Place{file, line, line}, State: Conflict, Reason: reason, contested: true})
	}
	return copies
}

// unusable returns the copy for a file that cannot take part in a merge.
func unusable(file string, err error) Copy {
	c := Copy{Place: wholeFile(file), State: Skipped, Reason: err.Error()}
	switch {
	case errors.Is(err, corpus.ErrWouldBeIgnored):
	case errors.Is(err, corpus.ErrIgnored):
		c.Reason += "; name it to sync it"
	case errors.Is(err, textfile.ErrIrregular):
		c.State = Conflict
	default:
		c.unread = true
	}
	return c
}

// show makes an edit quote a text that it changes, unless it quotes that change already.
func (e *Edit) show(old, new merge.File) {
	if !old.IsText() || !new.IsText() || old.SameData(new) {
		return
	}
	if e.Old+e.New == "" {
		e.Old, e.New = old.Data, new.Data
	}
	changed := func(texts [2]string) (words []string) {
		for _, row := range prose.Compare(merge.Plain(texts[0]), merge.Plain(texts[1])) {
			for _, piece := range row {
				if piece.Changed {
					words = append(words, piece.Old, piece.New)
				}
			}
		}
		return words
	}
	texts := [2]string{old.Data, new.Data}
	same := func(shown [2]string) bool { return shown == texts || slices.Equal(changed(shown), changed(texts)) }
	if !same([2]string{e.Old, e.New}) && !slices.ContainsFunc(e.More, same) {
		e.More = append(e.More, texts)
	}
}

// showOverruled quotes what each copy gives up in a conflict that it has lost.
func (e *Edit) showOverruled() {
	for _, c := range e.Copies {
		if c.overrules != nil {
			e.show(*c.overrules, c.write.file)
		}
	}
}

// A delivery is what one folder became, for another that was made from it.
type delivery struct {
	to           string
	base, theirs merge.Folder // by the name in the folder
	winner       func(name string) merge.Side
	// ours are more files of the folder to, which may be those of base under other names.
	ours          []string
	fromElsewhere bool
}

// deliver merges a delivery, and returns the copies by the name that they end up with.
func (p *Plan) deliver(d drafts, v delivery) map[string][]Copy {
	copies, ours := map[string][]Copy{}, merge.Folder{}
	base, theirs := maps.Clone(v.base), maps.Clone(v.theirs)
	for _, name := range slices.Concat(merge.Names(base, theirs), v.ours) {
		file := path.Join(v.to, name)
		f, err := p.file(d, file)
		if errors.Is(err, corpus.ErrWouldBeIgnored) && v.fromElsewhere && !base[name].Exists {
			err = nil // to create it reads and replaces nothing
		}
		excluded := treepath.Matches(p.Exclude, file)
		if err == nil && !excluded {
			ours[name] = f
			continue
		}
		if !excluded && !base[name].Same(theirs[name]) {
			copies[name] = []Copy{unusable(file, err)}
		}
		delete(base, name)
		delete(theirs, name)
	}
	for _, o := range merge.Folders(base, ours, theirs, v.winner) {
		file, name := path.Join(v.to, o.Name), cmp.Or(o.NewName, o.Name)
		if o.Conflict == merge.EditedDifferently && agents.IsMarkdown(file) {
			if text, whole := p.carryWhole(file, base[o.Name], theirs[name], o.File); whole {
				o.File.Data, o.Conflict = text, ""
			}
		}
		switch old := ours[o.Name]; {
		case o.Conflict != "" && treepath.Matches(p.Except, file):
			copies[name] = []Copy{{Place: wholeFile(file), State: Skipped, Reason: reasonExcept}}
		case o.Conflict != "":
			copies[name] = conflictIn(file, o.Conflict, o.Lines...)
		case o.NewName != "":
			renamed := path.Join(v.to, o.NewName)
			copies[name] = []Copy{p.propose(renamed, merge.File{}, write{file: o.File})}
			if old.Exists {
				copies[name] = append(copies[name], p.propose(file, old, write{movesTo: renamed}))
			}
		case o.File != old:
			copies[name] = []Copy{p.propose(file, old, write{file: o.File})}
			if o.Overruled {
				copies[name][0].overrules = &old
			}
		}
	}
	return copies
}

// carryWhole repeats an edit in a text that has a layout of its own, and reports whether every change of it arrived.
func (p *Plan) carryWhole(file string, before, after, ours merge.File) (string, bool) {
	if !before.IsText() || !after.IsText() || !ours.IsText() {
		return "", false
	}
	tree := Tree{
		Read:   func(string) (string, bool) { return ours.Data, true },
		Skip:   func(string, int) string { return "" },
		Loaded: func(string) bool { return false },
	}
	like := Plan{Tree: tree, Options: Options{MinWords: p.MinWords, Source: Elsewhere}, among: []string{file}}
	alone := like.find([]*File{{Path: file, Before: before.Data, After: after.Data, Carried: true}})
	arrived := 0
	if t := alone.targets[file]; t != nil {
		arrived = len(slices.DeleteFunc(slices.Clone(t.copies), func(c Copy) bool { return c.State != Patch }))
	}
	return cmp.Or(alone.texts(alone.Edits)[file], ours.Data), arrived == len(alone.edited[0].originals)
}

// inOrder joins copies by the order of their names.
func inOrder(byName map[string][]Copy) (copies []Copy) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		copies = append(copies, byName[name]...)
	}
	return copies
}
