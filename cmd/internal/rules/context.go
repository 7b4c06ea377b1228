package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A Context is some views, and the rules that repeat or conflict in them.
type Context struct {
	Views []*agents.View
	// Below are the folders under the first view's that have instructions of their own.
	Below []string
	// All is set when conditional rules count, and rules that different agents get from different files.
	All bool
	// Strays are the instruction files that none of the modelled agents loads. They count only with All.
	Strays []string
	// Discarded counts what a model reported and the files do not bear out.
	Discarded int
	// Unread counts the sets of files on which the model gave no answer.
	Unread int

	files    []*file // after those of their ancestors
	byFolder map[string][]*agents.View
	pairs    []*pair
}

type file struct {
	doc       *segment.Document
	folder    string
	condition string // when it loads, if not always
	rules     []*Rule
}

// New compares the rules within each view or, with all, across them too.
func New(c *corpus.Corpus, views []*agents.View, all bool, strays []*corpus.File) *Context {
	x := &Context{Views: views, All: all, byFolder: map[string][]*agents.View{}}
	known := map[string]*file{}
	add := func(doc *segment.Document, folder, condition string) {
		if f := known[doc.Path]; f == nil && c.Compares(doc.Path) {
			known[doc.Path] = &file{doc: doc, folder: folder, condition: condition}
			x.files = append(x.files, known[doc.Path])
		} else if f != nil && condition == "" {
			f.condition = ""
		}
	}
	for _, v := range views {
		x.byFolder[v.Folder] = append(x.byFolder[v.Folder], v)
		for _, f := range v.Files {
			if f.Doc != nil && f.State == agents.Loaded {
				add(f.Doc, f.Folder, "")
			} else if f.Doc != nil && x.counts(f) {
				add(f.Doc, f.Folder, f.Why)
			}
		}
	}
	for _, f := range strays {
		if x.Strays = append(x.Strays, f.Path); all {
			before, tree, _ := agents.SplitAtFolder(f.Path)
			if tree == "" {
				before = path.Dir(f.Path)
			}
			_, condition := agents.ReadFrontMatter(agents.Head(f.Doc)).Trigger(f.Path)
			if !strings.HasPrefix(condition, "for ") {
				condition = ""
			}
			add(f.Doc, path.Clean(before), condition)
		}
	}
	x.compare()
	return x
}

func (x *Context) compare() {
	depth := func(f *file) int { return len(strings.TrimPrefix(f.folder+"/", "./")) }
	slices.SortStableFunc(x.files, func(a, b *file) int { return depth(a) - depth(b) })
	for _, f := range x.files {
		f.rules = split(f.doc)
		for _, r := range f.rules {
			r.file = f
		}
	}
	x.pairs = similarPairs(x.files, x.together)
}

func (x *Context) counts(f *agents.File) bool {
	return f != nil && (f.State == agents.Loaded || x.All && f.State == agents.Conditional)
}

func (x *Context) together(a, b *file) bool {
	if x.All {
		return treepath.Within(a.folder, b.folder) || treepath.Within(b.folder, a.folder)
	}
	return slices.ContainsFunc(x.Views, func(v *agents.View) bool { return x.counts(v.File(a.doc.Path)) && x.counts(v.File(b.doc.Path)) })
}

func closestFirst(p, q *pair) int { return cmp.Compare(q.likeness, p.likeness) }
