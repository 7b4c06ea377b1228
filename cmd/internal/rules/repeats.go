package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sort"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// A Part is a bullet, paragraph or block of code: the least that an edit takes out.
type Part struct {
	Doc   *segment.Document
	Index int
}

// A Repetition is a part that could go, and the one that says the same.
type Repetition struct {
	Kept, Gone Part
	Conflicts  bool // it says otherwise instead
}

// An Index knows where each part first stands, word for word, in each of some files.
type Index struct {
	keys  map[*segment.Document][]string // by part; empty for one that is no rule
	first map[string]map[string]Part     // by key, then path
	taken map[Part]bool                  // another finding is about it, or relies on it
	gone  map[Part]bool
}

// Verbatim returns a finding for each file with parts that its agents get word for word from
// elsewhere too, however short. It leaves alone the text that one of findings is about.
// keepers orders the files, the best place for a rule first, and is called only if any rule
// stands twice. droppable chooses among the repeats in one of them.
func Verbatim(docs []*segment.Document, findings []classify.Finding,
	keepers func() []*segment.Document, droppable func(*Index, *segment.Document) []Repetition,
) (added []classify.Finding) {
	x := &Index{keys: map[*segment.Document][]string{}, first: map[string]map[string]Part{}, gone: map[Part]bool{}}
	if !x.read(docs) {
		return nil
	}
	x.taken = partsOf(docs, slices.DeleteFunc(slices.Clone(findings), merelyAlike))
	for _, doc := range slices.Backward(keepers()) {
		if repeats := droppable(x, doc); len(repeats) > 0 {
			added = append(added, x.finding(repeats))
		}
	}
	slices.SortFunc(added, func(a, b classify.Finding) int {
		return cmp.Or(len(b.Sites)-len(a.Sites), cmp.Compare(a.Sites[1].Path, b.Sites[1].Path))
	})
	return added
}

// merelyAlike reports whether a finding is of different texts that no model has read.
func merelyAlike(f classify.Finding) bool {
	read := f.Source == classify.SourceModel || f.Source == classify.SourceCoerced
	return f.Kind() == classify.Copies && !f.Drift && f.Sites[len(f.Sites)-1].Variant > 0 && !read
}

// partsOf returns the parts of some files that findings are about.
func partsOf(docs []*segment.Document, findings []classify.Finding) map[Part]bool {
	byPath, parts := map[string]*segment.Document{}, map[Part]bool{}
	for _, doc := range docs {
		byPath[doc.Path] = doc
	}
	for _, f := range findings {
		for _, s := range f.Sites {
			if doc := byPath[s.Path]; doc != nil {
				n := sort.Search(len(doc.Parts), func(n int) bool { return int(doc.Parts[n].Start) >= s.Start })
				for ; n < len(doc.Parts) && int(doc.Parts[n].End) <= s.End; n++ {
					parts[Part{doc, n}] = true
				}
			}
		}
	}
	return parts
}

// read reports whether any rule stands twice.
func (x *Index) read(docs []*segment.Document) (repeats bool) {
	for _, doc := range docs {
		x.keys[doc] = keysOf(doc)
		for part, key := range x.keys[doc] {
			if key == "" {
				continue
			}
			if repeats = repeats || x.first[key] != nil; x.first[key] == nil {
				x.first[key] = map[string]Part{}
			}
			if _, seen := x.first[key][doc.Path]; !seen {
				x.first[key][doc.Path] = Part{doc, part}
			}
		}
	}
	return repeats
}

// keysOf identifies each part by its text and by what it needs to be understood:
// its lead-in and, for code or a checklist, its heading. Numbered steps get no key.
func keysOf(doc *segment.Document) []string {
	f := mdedit.New(doc)
	keys, part := make([]string, f.Len()), -1
	for _, block := range doc.Blocks {
		leadIn := ""
		for range block.Parts {
			part++
			text, heading := string(f.Part(part).Canonical()), ""
			if f.Is(part, segment.Code) || strings.HasPrefix(text, "- [") {
				heading = block.BucketKey
			} else if f.Is(part, segment.Prose) && !f.LeadsOn(part-1) {
				leadIn = ""
			}
			if f.IsContent(part) && !block.Ignored && !f.Marker(part).Ordered() && !f.ContinuesSteps(part) && (f.LeadsOn(part) || len(prose.Terms(text)) > 1) {
				keys[part] = heading + "\x00" + leadIn + "\x00" + Key(f, part)
			}
			if f.LeadsOn(part) && !f.Is(part, segment.Item) {
				leadIn = text
			}
		}
	}
	return keys
}

// Copy returns the part of the file at a path that says what a free part does, and stays.
func (x *Index) Copy(own Part, path string) (Part, bool) {
	kept, found := x.first[x.keys[own.Doc][own.Index]][path]
	return kept, found && kept != own && !x.gone[kept] && !x.taken[own]
}

// finding has a variant for each rule: the copy that stays, then the one that goes.
func (x *Index) finding(repeats []Repetition) classify.Finding {
	doc := repeats[0].Gone.Doc
	f := classify.Finding{
		StoredKind: classify.SingleRules.Stored(), Verdict: classify.Extract, Source: classify.SourceRules, Confidence: "high",
		CounterfactualLoss: "nothing", Rationale: "Every agent that loads " + doc.Path + " is given these rules twice.",
	}
	identity := sha256.New()
	fmt.Fprintln(identity, doc.Path)
	for variant, r := range repeats {
		x.gone[r.Gone], x.taken[r.Kept] = true, true
		f.Sites = append(f.Sites, r.Kept.site(variant), r.Gone.site(variant))
		fmt.Fprintln(identity, r.Kept.Doc.Path, x.keys[doc][r.Gone.Index])
	}
	f.ID = hex.EncodeToString(identity.Sum(nil))[:12]
	f.Family = f.ID
	return f
}

func (p Part) site(variant int) classify.Site {
	part, block := p.Doc.Parts[p.Index], BlockOf(p.Doc, p.Index)
	return classify.Site{
		BlockID: p.Doc.ID(block), Path: p.Doc.Path, HeadingChain: p.Doc.Blocks[block].HeadingChain, Variant: variant,
		StartLine: int(part.StartLine), EndLine: int(part.EndLine), Start: int(part.Start), End: int(part.End),
	}
}

// Place returns the part's lines.
func (p Part) Place() classify.Place {
	part := p.Doc.Parts[p.Index]
	return classify.Place{Path: p.Doc.Path, StartLine: int(part.StartLine), EndLine: int(part.EndLine)}
}

func (p Part) size() int32 { return p.Doc.Parts[p.Index].End - p.Doc.Parts[p.Index].Start }

// Reworded returns the parts that could go if someone found that another says all that
// they do, or overrules them, less those that one of findings is about. canGo has the last word.
func (x *Context) Reworded(findings []classify.Finding, canGo func(Repetition) bool) (repeats []Repetition) {
	var docs []*segment.Document
	for _, f := range x.files {
		docs = append(docs, f.doc)
	}
	taken := partsOf(docs, findings)
	groups, _ := x.Groups()
	for _, g := range groups {
		a, b := Part{g.Rules[0].Doc, g.Rules[0].Part}, Part{g.Rules[1].Doc, g.Rules[1].Part}
		// The shorter is the likelier to say nothing of its own.
		if b.size() > a.size() {
			a, b = b, a
		}
		for _, r := range []Repetition{{a, b, g.Kind == Conflict}, {b, a, g.Kind == Conflict}} {
			inOrder := r.Gone.Doc != r.Kept.Doc || r.Kept.Index < r.Gone.Index
			if g.Why != WordForWord && inOrder && !taken[r.Gone] && canGo(r) {
				repeats, taken[r.Gone] = append(repeats, r), true
				break
			}
		}
	}
	return repeats
}
