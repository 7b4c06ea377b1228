// Package carry repeats an edit in the other copies of the text that it changed.
//
// Start with [New]. It looks for the edited words and parses nothing else, so
// its cost grows with the edit and linearly with the tree. Whole files, of
// skills and of declared copies, are then merged three ways. It does no I/O of
// its own, and writes nothing: [Plan.Changes] says what the files would become.
package carry

import (
	"cmp"
	"iter"
	"slices"

	parallel "github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal"
	"dedupe/segment/splice"
)

// A File is one that was edited. Before is empty for a new file.
type File struct {
	Path          string
	Before, After string
	// Carried is false if the edits stay where they are. They can still conflict with others.
	Carried bool
	Commit  string // that made the edits, if they are of several
}

// A Change is what happened to a file of any kind.
type Change struct {
	Path    string
	From    string // its earlier path, if it was renamed
	Added   bool
	Removed bool
	Carried bool
	Read    func() (before, after merge.File, err error)
}

// Changes are one set of edits, and the tree that they were made in.
type Changes struct {
	All   []Change
	Texts []*File // those of them that are read as instructions
	In    Tree
}

// A Tree is where copies are looked for. Its functions are called concurrently.
type Tree struct {
	Paths []string // of every file, sorted
	// Read returns the text of a file that may hold copies, as it is now.
	Read func(path string) (text string, ok bool)
	// File returns what stood at any path when it was first asked, and Resolve where symlinks lead from it.
	File    func(path string) (merge.File, error)
	Resolve func(path string) string
	// Skip says why a line of a file is neither written nor carried from, or is empty.
	Skip func(path string, line int) (reason string)
	// Unwritable says why a file that should be written cannot be, whole or by its words. It may be nil.
	Unwritable func(path string, byWords bool) (reason string)
	// Breaks says what would break in a file if one text of it took the place
	// of another, and some files were added. It may be nil.
	Breaks func(path, before, after string, added ...string) []string
	// Loaded reports whether agents get a file without asking for it.
	Loaded func(path string) bool
	// Versions yields what some files have held together, from the last commit back.
	Versions func(paths ...string) iter.Seq2[[]merge.File, error]
	// EverHeld lists, sorted, the paths that any commit has had.
	EverHeld func() ([]string, error)
	// Synced returns what recent syncs did to a file, latest first. It may be nil.
	Synced func(path string) []journal.Change
}

// Options say how edits are carried.
type Options struct {
	MinWords int // of shared text that make a copy
	Shared   []corpus.Shared
	Mirrors  []corpus.DeclaredMirror // without globs
	// Exclude are globs of files that are no concern of any merge. Those of Except are named, and left as they are.
	Exclude, Except []string
	// Only, unless nil, limits the declared copies that are merged to those that involve these paths, or a file that is written.
	Only []string
	// From is the file or folder that wins conflicts. If the edits are another repository's, it is there, and Keep is one that wins here.
	From, Keep string
	// Accepted reports whether an edit is meant for its own file. It may be nil.
	Accepted func(path, digest string) bool
	Source   Source
}

// A Source says where the edited files come from.
type Source uint8

// With any source but Here, each file of the tree is taken as it is now.
const (
	Here      Source = iota // one set of edits to this tree
	Elsewhere               // another repository
	past                    // many of its commits
)

// A State says how a copy stands to an edit.
type State string

// The states of a copy.
const (
	Done     State = "done"     // it has the edit
	Patch    State = "patch"    // it would get it
	Conflict State = "conflict" // a person must settle it
	Skipped  State = "skipped"  // it lacks the edit, and is never written
)

// A Place is a range of lines, from 1 and inclusive.
type Place struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
}

// A Copy is another place that had the edited words.
type Copy struct {
	Place
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"` // for a conflict or a skip

	patches  []splice.Edit
	original *original
	// A merge of files gives these instead.
	write     *write
	overrules *merge.File // the text that loses a conflict
	contested bool        // naming a winner would settle the conflict
	unread    bool
}

// Behind reports whether the copy lacks an edit that it should have.
func (c Copy) Behind() bool { return c.State == Patch || c.State == Conflict }

// HasOwnWords reports whether the copy is left because it was edited at the same place. Naming a winner would overrule that.
func (c Copy) HasOwnWords() bool { return c.Reason == reasonOwnWords }

// Contested reports whether the copy is in a conflict that naming a winner would settle.
func (c Copy) Contested() bool { return c.contested }

// An Edit is a change to one passage, with its copies. If several files made it, it is at the first.
type Edit struct {
	Place
	Copies  []Copy    `json:"copies"`
	Similar []Similar `json:"similar"`
	// Declared marks what a [[mirror]] or [[shared]] entry asks for, rather than an edit.
	Declared bool `json:"declared,omitempty"`
	// Upstream is the folder, in the other repository, of a skill that is merged as a whole.
	Upstream string `json:"upstream,omitempty"`
	// Old and New are the sentences that changed.
	Old string `json:"old"`
	New string `json:"new"`
	// More are the other texts that a merge of files changes, each before and after.
	More [][2]string `json:"-"`

	uniques []*uniqueChange
	merger  int      // that gave it, from 1
	made    []Making // by a merger
}

// Has reports whether some copy is in a state.
func (e *Edit) Has(state State) bool {
	return slices.ContainsFunc(e.Copies, func(c Copy) bool { return c.State == state })
}

// Behind reports whether some copy lacks the edit and should have it.
func (e *Edit) Behind() bool { return slices.ContainsFunc(e.Copies, Copy.Behind) }

// Contested reports whether some copy is.
func (e *Edit) Contested() bool {
	return slices.ContainsFunc(e.Copies, Copy.Contested)
}

// SameChange reports whether two edits, perhaps of different plans, replace some words alike.
func (e *Edit) SameChange(other *Edit) bool {
	return slices.ContainsFunc(e.uniques, func(d *uniqueChange) bool {
		return slices.ContainsFunc(other.uniques, func(o *uniqueChange) bool { return d.originals[0].words() == o.originals[0].words() })
	})
}

func (o *original) words() [2]uint64 {
	return [2]uint64{fingerprint(o.file.before.keysOf(o.old)), fingerprint(o.file.after.keysOf(o.new))}
}

// A Making is one file's making of an edit, or of a part of it.
type Making struct {
	Place         // in the edited text
	Before []byte // the whole file without its edits; nil if it is new
	Digest string // for Options.Accepted
}

// Makings returns every place where the edit was made.
func (e *Edit) Makings() []Making {
	all := slices.Clone(e.made)
	for _, d := range e.uniques {
		for _, o := range d.originals {
			all = append(all, Making{o.file.after.place(o.file.Path, o.new), o.file.beforeBytes(), o.digest()})
		}
	}
	return all
}

func (t *text) place(path string, s span) Place {
	first, last := t.lineRange(s)
	return Place{path, first, last}
}

// A Plan is the edits that have copies, in the order of their files and lines.
type Plan struct {
	Edits []*Edit

	Tree
	Options
	edited     []*editedFile
	byPath     map[string]*editedFile // empty unless the source is Here
	syncedFrom map[string]string      // see alreadySynced
	uniques    []*uniqueChange
	targets    map[string]*target
	editedTree Tree // that was edited
	// among, unless nil, are the only files that are searched, and only for text that is declared to be the same.
	among []string
	// mergers run in order, on the files as the edits to words leave them.
	mergers []merger
	// merged are the folders that mergers bring up to date whole, and arriving the files that they add.
	merged, arriving map[string]bool
	sources          map[string]string      // of each copy of a mirror
	lost             map[*uniqueChange]bool // the changes that lost a conflict

	seeksSimilar, tookSimilar bool
	changes                   []Change // of whole files, if they are in this tree
	// offered are the files that each merger asked about at first. Any other follows a similar place.
	offered map[int]map[string]bool
}

// New finds the copies of what was edited.
func New(changes Changes, tree Tree, options Options) *Plan {
	p := newPlan(tree, changes.In, options)
	if p.seeksSimilar = true; options.Source == Elsewhere {
		p.addSkillsFrom(changes)
	} else {
		p.changes = changes.All
		p.addTwinSkills(changes)
	}
	p = p.find(changes.Texts)
	if syncedFrom := p.alreadySynced(); len(syncedFrom) > 0 {
		p.syncedFrom = syncedFrom
		p = p.find(changes.Texts)
	}
	p.holdBackBreaks()
	p.finish()
	return p
}

func newPlan(tree, edited Tree, options Options) *Plan {
	p := &Plan{Tree: tree, Options: options, editedTree: edited, merged: map[string]bool{}, arriving: map[string]bool{}, sources: map[string]string{}}
	for _, m := range options.Mirrors {
		for _, folder := range m.Copies {
			p.sources[folder] = m.Source
		}
	}
	return p
}

// finish adds what the mergers ask for, the declared copies last.
func (p *Plan) finish() {
	for _, s := range p.Shared {
		p.mergers = append(p.mergers, func(d drafts) []*Edit { return p.mergeShared(s, d) })
	}
	if len(p.Mirrors) > 0 {
		p.mergers = append(p.mergers, p.mergeMirrors)
	}
	if len(p.mergers) > 0 {
		p.Edits = append(p.Edits, p.merge(p.drafts(p.Edits), nil)...)
	}
	p.offered = patchedByMerger(p.Edits)
	for _, e := range p.Edits { // so that JSON has lists
		e.Copies, e.Similar = append([]Copy{}, e.Copies...), append([]Similar{}, e.Similar...)
	}
}

// Unread returns the files that a merge needed and could not read.
func (p *Plan) Unread() (unread []Copy) {
	for _, e := range p.Edits {
		unread = append(unread, slices.DeleteFunc(slices.Clone(e.Copies), func(c Copy) bool { return !c.unread })...)
	}
	return unread
}

func (p *Plan) wins(path string) bool { return p.From != "" && treepath.Within(path, p.From) }

// find returns a plan like this one, with the copies of some edits to words.
func (like Plan) find(edited []*File) *Plan {
	p := &like
	p.uniques, p.byPath, p.targets = nil, map[string]*editedFile{}, map[string]*target{}
	p.readEdits(edited)
	targets := p.findTargets()
	parallel.ForEach(targets, func(t **target) { p.resolve(*t) })
	for _, t := range targets {
		p.targets[t.path] = t
	}
	p.Edits = p.gather(targets)
	p.listSimilar(targets)
	return p
}

// gather lists the copies under their edits. A conflict anywhere holds the edit back everywhere.
func (p *Plan) gather(targets []*target) []*Edit {
	copies, conflicted, overruled := map[*uniqueChange][]Copy{}, map[*uniqueChange]bool{}, map[*uniqueChange]bool{}
	for _, t := range targets {
		for _, d := range t.conflicted {
			conflicted[d] = true
		}
		for _, d := range t.overruled {
			overruled[d] = true
		}
		for _, c := range t.wholeCopies() {
			copies[c.original.uniqueChange] = append(copies[c.original.uniqueChange], c)
		}
	}
	spreadOverNeeds(conflicted)
	spreadOverNeeds(overruled)
	p.lost = overruled
	const onePassage = 60 // tokens between changes that are shown and asked about together
	var edits []*Edit
	var last *original
	editOf := map[*original]*Edit{}
	for _, d := range p.uniques {
		if len(copies[d]) == 0 || overruled[d] {
			continue
		}
		for n, c := range copies[d] {
			if conflicted[d] && c.State == Patch {
				copies[d][n] = Copy{Place: c.Place, State: Conflict, Reason: reasonWaits, contested: true}
			}
		}
		o := d.originals[0]
		e := editOf[last]
		if n := slices.IndexFunc(o.needs, func(other *original) bool { return editOf[other] != nil }); n >= 0 {
			e = editOf[o.needs[n]]
		} else if e != nil && (o.file != last.file || o.old.from > o.file.before.blocks(last.old).to+onePassage) {
			e = nil
		}
		if e != nil && sameCopies(e.Copies, copies[d]) {
			e.join(copies[d])
		} else {
			e = &Edit{Copies: copies[d]}
			edits = append(edits, e)
		}
		e.uniques, editOf[o], last = append(e.uniques, d), e, o
	}
	for _, e := range edits {
		e.describe()
	}
	sortEdits(edits)
	return edits
}

// describe gives an edit the place and the sentences of its changes.
func (e *Edit) describe() {
	first, last := e.uniques[0].originals[0], e.uniques[len(e.uniques)-1].originals[0]
	covered := change{span{first.old.from, last.old.to}, span{first.new.from, last.new.to}}
	e.Place = first.file.after.place(first.file.Path, covered.new)
	e.Old, e.New = first.file.inSentences(covered)
}

func sortEdits(edits []*Edit) {
	slices.SortStableFunc(edits, func(a, b *Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.StartLine-b.StartLine) })
}

func sameCopies(a, b []Copy) bool {
	return slices.EqualFunc(a, b, func(a, b Copy) bool { return a.Path == b.Path && a.State == b.State && a.StartLine <= b.StartLine })
}

// join adds the next change of the same passage.
func (e *Edit) join(copies []Copy) {
	for n, c := range copies {
		e.Copies[n].EndLine, e.Copies[n].patches = c.EndLine, append(e.Copies[n].patches, c.patches...)
	}
}
