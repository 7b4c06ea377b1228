// Package proof compares two versions of a tree, reader by reader and rule by rule.
//
// A reader is an agent that is started in some folder, or a file that no agent is given
// unasked: a skill, command, subagent or doc. It is given the text that is loaded for
// it, and can reach text behind a pointer that is installed with it. Start with [Compare].
package proof

import (
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/rules"
	"dedupe/segment"
)

// A Kind is what became of a rule.
type Kind string

// The kinds.
const (
	Broken  Kind = "broken"  // a pointer no longer resolves, or a block is left open
	Lost    Kind = "lost"    // it is out of reach, or stands only under another condition
	Changed Kind = "changed" // it has a counterpart in other words
	Demoted Kind = "demoted" // it is only behind a pointer
	Gained  Kind = "gained"
)

// Kinds has the worst first.
var Kinds = []Kind{Broken, Lost, Changed, Demoted, Gained}

// A Reader is an agent in a folder, or a kind of file and its path.
type Reader struct {
	Agent string `json:"agent"`
	Path  string `json:"path"`
	// Surfaces is set if the change is to only some of the agent's.
	Surfaces string `json:"surfaces,omitempty"`
	Title    string `json:"-"` // empty for a file
}

// Name is the reader in words.
func (r Reader) Name() string {
	name := r.Title
	switch {
	case r.Title == "":
		return "whoever reads " + r.Path
	case r.Path != ".":
		name += " in " + r.Path + "/"
	}
	if r.Surfaces != "" {
		name += " (" + r.Surfaces + ")"
	}
	return name
}

// A Change is what happened to one rule. Its place is in the old tree, but in the new one if it is gained or broken.
type Change struct {
	Kind      Kind     `json:"kind"`
	Path      string   `json:"path"`
	StartLine int      `json:"start_line"`
	EndLine   int      `json:"end_line"`
	Readers   []Reader `json:"readers"`
	// Facts are the numbers, paths, commands, negations and obligations that differ.
	Facts []string `json:"facts"`
	Text  string   `json:"text"`
	// Now is the counterpart's text, and NowAt its PATH:LINE.
	Now   string `json:"now,omitempty"`
	NowAt string `json:"now_at,omitempty"`
	// Why says what is broken, what confines a lost rule, or why a demoted one should have stayed.
	Why       string `json:"why,omitempty"`
	Protected bool   `json:"protected,omitempty"`
	// Fails is set if the change is a loss.
	Fails bool `json:"fails"`
}

// Tokens is what an agent is given when it starts in a folder.
type Tokens struct {
	Agent  string `json:"agent"`
	Title  string `json:"-"`
	Folder string `json:"path"`
	Before int    `json:"before"`
	After  int    `json:"after"`
}

// A Result is what a change to some files does to their readers.
type Result struct {
	Changes []Change // the worst kind first, then by place
	Tokens  []Tokens
	// Caveats say what the new tree relies on, and who does not count and would lose text.
	Caveats []string
	Unread  []string // files that a reader is given, and that could not be compared
}

// Losses counts the changes that fail the gate.
func (r *Result) Losses() (n int) {
	for _, c := range r.Changes {
		if c.Fails {
			n++
		}
	}
	return n
}

// Options say how strictly to compare.
type Options struct {
	// Sure relies on nothing that a vendor leaves open, or that depends on a version or an approval.
	Sure bool
	// LossesOnly leaves out what is gained.
	LossesOnly bool
	// Sources are unchanged files that text was copied from. What was broken there is not broken anew.
	Sources []string
	// Owners are files whose wording someone has chosen, so less is asked of a counterpart in them.
	Owners []string
	// Memory, if set, saves reading the files of the old tree again in later comparisons with it.
	Memory *Memory
}

// A Memory is what some comparisons have worked out about their old tree.
type Memory struct {
	old   *corpus.Corpus
	texts map[*segment.Document]*text
}

// NewMemory returns an empty one for comparisons with a tree.
func NewMemory(old *corpus.Corpus) *Memory { return &Memory{old, map[*segment.Document]*text{}} }

func (m *Memory) isOld(doc *segment.Document) bool {
	f := m.old.File(doc.Path)
	return f != nil && f.Doc == doc
}

// A comparison is one call of Compare.
type comparison struct {
	Options
	before, after    *version
	changed          []string                   // sorted
	oldDocs, newDocs func() []*segment.Document // at those paths
	renames          func() *strings.Replacer
	found            map[*rules.Statement]*verdict
	ofFiles          []Change                  // about no one statement
	inherited        map[string]bool           // the flaws that the changed files had
	counterparts     map[*rules.Statement]bool // in the new tree, and so not gained
	given            map[string]bool           // the files that an agent is given, in either tree
	notes, unread    []string
	tokens           []Tokens
}

// Compare looks only at the readers of the sorted paths at which the two trees differ, and at what points to those.
func Compare(before, after *corpus.Corpus, changed []string, o Options) *Result {
	c := newComparison(before, after, changed, o)
	c.compareAgents()
	for _, path := range changed {
		c.compareFile(path)
	}
	c.findUnlisted()
	c.findBroken()
	slices.Sort(c.unread)
	return &Result{Changes: c.changes(), Tokens: c.tokens, Caveats: c.notes, Unread: slices.Compact(c.unread)}
}

func newComparison(before, after *corpus.Corpus, changed []string, o Options) *comparison {
	texts := map[*segment.Document]*text{}
	c := &comparison{
		Options: o, before: newVersion(before, texts), after: newVersion(after, texts), changed: changed,
		found: map[*rules.Statement]*verdict{}, counterparts: map[*rules.Statement]bool{}, given: map[string]bool{},
	}
	c.before.memory, c.after.memory = o.Memory, o.Memory
	c.oldDocs = sync.OnceValue(func() []*segment.Document { return c.before.docs(changed) })
	c.newDocs = sync.OnceValue(func() []*segment.Document { return c.after.docs(changed) })
	c.renames = sync.OnceValue(c.findRenames)
	return c
}

func (c *comparison) isChanged(path string) bool {
	_, found := slices.BinarySearch(c.changed, path)
	return found
}
