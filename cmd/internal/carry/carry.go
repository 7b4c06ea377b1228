// Package carry repeats an edit in the other copies of the text that it changed.
//
// Start with [New]. It looks for the edited words and parses nothing else, so
// its cost grows with the edit and linearly with the tree. It does no I/O of
// its own, and writes nothing: [Plan.Changes] says what the files would become.
package carry

import (
	"cmp"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/corpus"
)

// A File is one that was edited. Before is empty for a new file.
type File struct {
	Path          string
	Before, After string
	// Carried is false if the edits stay where they are. They can still conflict with others.
	Carried bool
	Commit  string // that made the edits, if they are of several
}

// A Tree is where copies are looked for. Its functions are called concurrently.
type Tree struct {
	Paths []string // of every file, sorted
	// Read returns the text of a file that may hold copies, as it is now.
	Read func(path string) (text string, ok bool)
	// Skip says why a line of a file is neither written nor carried from, or is empty.
	Skip func(path string, line int) (reason string)
	// Loaded reports whether agents get a file without asking for it.
	Loaded func(path string) bool
	// Bytes returns any file of a mirror, and whether it is executable.
	Bytes func(path string) (data []byte, runs bool, err error)
	// Was returns what a file of a mirror held before the edits, if it may have been edited.
	Was func(path string) (data []byte, ok bool)
	// Synced reports whether syncs alone made one text of a file into another. It may be nil.
	Synced func(path string, before, after string) bool
}

// Options say how edits are carried.
type Options struct {
	MinWords int // of shared text that make a copy
	Shared   []corpus.Shared
	Mirrors  []corpus.DeclaredMirror
	// Except are globs of files to leave as they are.
	Except []string
	// From is the file that wins conflicts.
	From string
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

	patches []patch
	origin  *origin
}

// Behind reports whether the copy lacks an edit that it should have.
func (c Copy) Behind() bool { return c.State == Patch || c.State == Conflict }

// An Edit is a change to one passage, with its copies. If several files made it, it is at the first.
type Edit struct {
	Place
	Copies []Copy `json:"copies"`
	// Declared marks what a [[mirror]] or [[shared]] entry asks for, rather than an edit.
	Declared bool `json:"declared,omitempty"`
	// Old and New are the sentences that changed.
	Old string `json:"old"`
	New string `json:"new"`

	deltas   []*delta
	mirrored *mirrored
}

// Has reports whether some copy is in a state.
func (e *Edit) Has(state State) bool {
	return slices.ContainsFunc(e.Copies, func(c Copy) bool { return c.State == state })
}

// Behind reports whether some copy lacks the edit and should have it.
func (e *Edit) Behind() bool { return slices.ContainsFunc(e.Copies, Copy.Behind) }

// Contested reports whether a conflict is between edits, so that naming a winner would settle it.
func (e *Edit) Contested() bool {
	return slices.ContainsFunc(e.Copies, func(c Copy) bool { return c.State == Conflict && (!e.Declared || c.Reason == reasonEdited) })
}

// A Making is one file's making of an edit, or of a part of it.
type Making struct {
	Place         // in the edited text
	File   *File  // one of those given to New
	Digest string // for Options.Accepted
}

// Makings returns every place where the edit was made.
func (e *Edit) Makings() []Making {
	var all []Making
	for _, d := range e.deltas {
		for _, o := range d.origins {
			all = append(all, Making{o.file.after.place(o.file.Path, o.new), o.file.File, o.digest()})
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
	edited  []*editedFile
	byPath  map[string]*editedFile // empty unless the source is Here
	follows map[string]string      // see echoes
	deltas  []*delta
	targets map[string]*target
}

// New finds the copies of what was edited.
func New(edited []*File, tree Tree, options Options) *Plan {
	p := find(edited, tree, options, nil)
	if follows := p.echoes(); len(follows) > 0 {
		p = find(edited, tree, options, follows)
	}
	p.checkShared()
	p.checkMirrors()
	return p
}

func find(edited []*File, tree Tree, options Options, follows map[string]string) *Plan {
	p := &Plan{Tree: tree, Options: options, follows: follows, byPath: map[string]*editedFile{}, targets: map[string]*target{}}
	p.readEdits(edited)
	targets := p.findTargets()
	iter.ForEach(targets, func(t **target) { p.resolve(*t) })
	for _, t := range targets {
		p.targets[t.path] = t
	}
	p.Edits = p.gather(targets)
	return p
}

// gather lists the copies under their edits. A conflict anywhere holds the edit back everywhere.
func (p *Plan) gather(targets []*target) []*Edit {
	copies, conflicted, overruled := map[*delta][]Copy{}, map[*delta]bool{}, map[*delta]bool{}
	for _, t := range targets {
		for _, d := range t.conflicted {
			conflicted[d] = true
		}
		for _, d := range t.overruled {
			overruled[d] = true
		}
		for _, c := range t.wholeCopies() {
			copies[c.origin.delta] = append(copies[c.origin.delta], c)
		}
	}
	spreadOverNeeds(conflicted)
	spreadOverNeeds(overruled)
	const onePassage = 60 // tokens between changes that are shown and asked about together
	var edits []*Edit
	var last *origin
	editOf := map[*origin]*Edit{}
	for _, d := range p.deltas {
		if len(copies[d]) == 0 || overruled[d] {
			continue
		}
		for n, c := range copies[d] {
			if conflicted[d] && c.State == Patch {
				copies[d][n] = Copy{Place: c.Place, State: Conflict, Reason: reasonWaits}
			}
		}
		o := d.origins[0]
		e := editOf[last]
		if n := slices.IndexFunc(o.needs, func(other *origin) bool { return editOf[other] != nil }); n >= 0 {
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
		e.deltas, editOf[o], last = append(e.deltas, d), e, o
	}
	for _, e := range edits {
		first, last := e.deltas[0].origins[0], e.deltas[len(e.deltas)-1].origins[0]
		covered := change{span{first.old.from, last.old.to}, span{first.new.from, last.new.to}}
		e.Place = first.file.after.place(first.file.Path, covered.new)
		e.Old, e.New = first.file.inSentences(covered)
	}
	slices.SortStableFunc(edits, func(a, b *Edit) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.StartLine-b.StartLine) })
	return edits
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
