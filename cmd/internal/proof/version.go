package proof

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/segment"
)

// A version is one of the two trees.
type version struct {
	*corpus.Corpus
	texts    map[*segment.Document]*text // shared with the other
	pointers map[string][]pointer
	present  map[string]bool
	memory   *Memory
	strict   bool // a skill must have each path that it names
}

func newVersion(c *corpus.Corpus, texts map[*segment.Document]*text) *version {
	return &version{Corpus: c, texts: texts, pointers: map[string][]pointer{}, present: map[string]bool{}}
}

// doc returns the markdown that a path leads to, or nil.
func (v *version) doc(path string) *segment.Document {
	if f := v.Lookup(path); f != nil {
		return f.Doc
	}
	return nil
}

func (v *version) exists(path string) bool {
	exists, known := v.present[path]
	if !known {
		_, exists = v.Resolve(path)
		v.present[path] = exists
	}
	return exists
}

// A text is the statements of one file. Each is found when it is first needed.
type text struct {
	inBlock func(n int) []*rules.Statement
	all     func() []*rules.Statement
	byKey   func() map[string][]*rules.Statement // with the bullets and paragraphs that they are part of
	byTerm  func() map[uint32][]*rules.Statement
	levels  func() []int // by part, for those that are headings

	lowerBlocks func() []string
	searches    int
}

func (v *version) text(doc *segment.Document) *text {
	texts := v.texts
	if v.memory != nil && v.memory.isOld(doc) {
		texts = v.memory.texts
	}
	if texts[doc] == nil {
		texts[doc] = newText(doc)
	}
	return texts[doc]
}

func newText(doc *segment.Document) *text {
	md, blocks := mdedit.New(doc), make([][]*rules.Statement, len(doc.Blocks))
	t := &text{inBlock: func(n int) []*rules.Statement {
		if blocks[n] == nil {
			blocks[n] = append([]*rules.Statement{}, rules.StatementsIn(doc, md, n)...)
		}
		return blocks[n]
	}}
	t.all = sync.OnceValue(func() (all []*rules.Statement) {
		for n := range blocks {
			all = append(all, t.inBlock(n)...)
		}
		return all
	})
	units := sync.OnceValue(func() (units []*rules.Statement) {
		for n, s := range t.all() {
			if units = append(units, s); s.Whole != s && (n == 0 || t.all()[n-1].Whole != s.Whole) {
				units = append(units, s.Whole)
			}
		}
		return units
	})
	t.byKey = sync.OnceValue(func() map[string][]*rules.Statement {
		byKey := make(map[string][]*rules.Statement, len(units()))
		for _, s := range units() {
			byKey[s.Key] = append(byKey[s.Key], s)
		}
		return byKey
	})
	t.byTerm = sync.OnceValue(func() map[uint32][]*rules.Statement {
		const maxPostings = 256 // a term that is commoner tells nothing
		postings := map[uint32][]*rules.Statement{}
		for _, s := range units() {
			for _, term := range s.Terms() {
				if len(postings[term]) < maxPostings {
					postings[term] = append(postings[term], s)
				}
			}
		}
		return postings
	})
	t.lowerBlocks = sync.OnceValue(func() (all []string) {
		for _, block := range doc.Blocks {
			all = append(all, strings.ToLower(blockText(doc, block)[1]))
		}
		return all
	})
	t.levels = sync.OnceValue(func() []int {
		levels := make([]int, len(doc.Parts))
		for _, h := range md.Headings() {
			levels[h.Part] = h.Level
		}
		return levels
	})
	return t
}

// same returns the statements that have the words of another, or of the bullet that it is part of.
func (t *text) same(s *rules.Statement) []*rules.Statement {
	if !t.mayHave(s) {
		return nil
	}
	if found := t.byKey()[s.Key]; found != nil {
		return found
	}
	return t.byKey()[s.Whole.Key]
}

// mayHave is false if no block has all of a statement's plain words. That spares
// reading the whole file for the few that an edit has taken out; for many, reading is quicker.
func (t *text) mayHave(s *rules.Statement) bool {
	const mostSearches = 64
	if t.searches++; t.searches > mostSearches {
		return true
	}
	words := strings.FieldsFunc(strings.ToLower(s.Key), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.ContainsFunc(t.lowerBlocks(), func(block string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(block, word) })
	})
}

// A likeness is how well one statement stands for another.
type likeness struct {
	*rules.Statement
	held  float64 // the share of the other's terms that it has
	score float64 // the same, less for what else it says
	isNew bool
}

// alike returns, in the order of the file, the statements that have some share of another's terms, and not much else.
func (t *text) alike(s *rules.Statement, least float64) (found []likeness) {
	shared := map[*rules.Statement]int{}
	for _, term := range s.Terms() {
		for _, other := range t.byTerm()[term] {
			shared[other]++
		}
	}
	for other, n := range shared {
		l := likeness{Statement: other, held: float64(n) / float64(len(s.Terms()))}
		if l.score = l.held * math.Pow(float64(n)/float64(len(other.Terms())), 0.25); l.held >= least && l.score >= 0.8*least {
			found = append(found, l)
		}
	}
	slices.SortFunc(found, func(a, b likeness) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	return found
}

// protects reports whether a safety marker is in a statement, or in a heading or tag around it.
func (v *version) protects(s *rules.Statement) bool {
	var frame []byte
	above, depth, levels := [][]byte{[]byte(s.Whole.Text)}, math.MaxInt, v.text(s.Doc).levels()
	for n, part := range slices.Backward(s.Doc.Parts[:s.Part]) {
		text := s.Doc.Source[part.Start:part.End]
		if part.Kind == segment.Heading && levels[n] < depth {
			above, depth = append(above, text), levels[n]
		} else if part.Kind == segment.Markup || n == s.Part-1 && s.LeadIn() != "" {
			above = append(above, text)
		}
	}
	for _, text := range slices.Backward(above) {
		frame = append(append(frame, text...), "\n\n"...)
	}
	line := bytes.Count(frame, []byte("\n")) - 1
	for _, part := range s.Doc.Parts[s.Part:] {
		if part.Kind == segment.Markup {
			frame = append(append(frame, s.Doc.Source[part.Start:part.End]...), "\n\n"...)
		}
	}
	doc, err := segment.Parse(s.Doc.Path, frame)
	if err != nil {
		return true
	}
	protected, err := classify.Protected([]*segment.Document{doc}, classify.Options{SafetyMarkers: v.Config.SafetyMarkers})
	at := slices.IndexFunc(doc.Blocks, func(b segment.Block) bool { return b.EndLine >= line })
	return err != nil || at >= 0 && protected[0][at]
}

func (v *version) docs(paths []string) (docs []*segment.Document) {
	for _, path := range paths {
		if doc := v.doc(path); doc != nil {
			docs = append(docs, doc)
		}
	}
	return docs
}
