package rules

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// A Statement is a sentence, row or line of code, as two versions of a tree are compared by.
type Statement struct {
	*Rule
	// Key is equal for statements that differ only in layout, markup, case and the folders of their links.
	Key string
	// Whole is the bullet or paragraph that it is a sentence of. It may be itself.
	Whole *Statement

	terms func() []term
}

// Statements returns all that a file tells its reader, examples included. Comments, imports,
// short labels and headings tell nothing, unless a heading gives an order or a fact.
func Statements(doc *segment.Document) (all []*Statement) {
	md := mdedit.New(doc)
	for block := range doc.Blocks {
		all = append(all, StatementsIn(doc, md, block)...)
	}
	return all
}

// StatementsIn returns those of one block.
func StatementsIn(doc *segment.Document, md *mdedit.Document, block int) (all []*Statement) {
	parts := doc.Blocks[block].Parts
	first := sort.Search(len(doc.Parts), func(n int) bool { return doc.Parts[n].Start >= parts[0].Start })
	for part := first; part < first+len(parts); part++ {
		if md.Is(part, segment.Heading) && IsRuleHeading(string(md.Text(part))) {
			all = append(all, headingStatement(doc, block, part))
		}
		if !md.IsContent(part) || bytes.HasPrefix(md.Text(part), []byte("<!--")) {
			continue
		}
		intro := leadIn(md, part)
		for _, r := range statements(doc, part, func(string) bool { return true }) {
			r.Block, r.leadIn = block, intro
			whole := newStatement(r, nil)
			sentences := r.sentences()
			if sentences == nil && whole.tells() {
				all = append(all, whole)
			}
			for _, sentence := range sentences {
				if s := newStatement(sentence, whole); s.tells() {
					all = append(all, s)
				}
			}
		}
	}
	return all
}

var linkFolders = memo.Regexp(`\]\([^):\s]*/`)

// lowerButOptions keeps the case of a code span that has a command's options, where it counts.
func lowerButOptions(text string) string {
	runs := strings.Split(text, "`")
	for n, run := range runs {
		if n%2 == 0 || !strings.Contains(run, " -") {
			runs[n] = strings.ToLower(run)
		}
	}
	return strings.Join(runs, "`")
}

var unescape = strings.NewReplacer(`\_`, "_", `\*`, "*").Replace

// Respelt returns the statement with other names in its text.
func (s *Statement) Respelt(names *strings.Replacer) *Statement {
	other, rule := *s, *s.Rule
	rule.Text, other.Rule = names.Replace(s.Text), &rule
	return &other
}

func newStatement(r *Rule, whole *Statement) *Statement {
	r.Text = oneLine(r.Doc.Source[r.Start:r.End])
	s := &Statement{Rule: r, Key: r.Text}
	s.Whole = cmp.Or(whole, s)
	s.terms = sync.OnceValue(func() []term { return topicOf(strings.ToLower(s.Key)) })
	if r.command {
		s.Key = strings.TrimLeft(s.Key, treeLines)
		s.terms = sync.OnceValue(func() []term { return topicOf(strings.ToLower(s.withoutComment())) })
		return s
	}
	s.Key = wordsOf(r.Text)
	return s
}

// wordsOf returns a text without its layout, markup and case, and the folders of its links.
func wordsOf(text string) string {
	if text = lowerButOptions(unescape(text)); strings.Contains(text, "](") {
		text = linkFolders().ReplaceAllString(text, "](")
	}
	said := make([]byte, 0, len(text)+1)
	for token := range prose.Tokens(text) {
		if word := strings.Trim(token.In(text), "_"); strings.ContainsFunc(word, isSaid) {
			said = append(append(said, word...), ' ')
		}
	}
	return norm.NFC.String(strings.TrimSuffix(string(said), " "))
}

// isSaid is false for punctuation and markup.
func isSaid(r rune) bool {
	return 'a' <= r && r <= 'z' || !strings.ContainsRune("#*`.,;:!?\"'()[]|-–—“”‘’\\。，、；：（）", r)
}

// Key is equal for parts that are the same word for word: code as it stands, and other text as a [Statement] is.
func Key(d *mdedit.Document, part int) string {
	if d.Is(part, segment.Code) || d.Is(part, segment.Markup) {
		return string(d.Part(part).Canonical())
	}
	return wordsOf(oneLine(d.Text(part)[d.Marker(part).Width:]))
}

// treeLines are the layout of a listing of files.
const treeLines = "│├└─ "

func (s *Statement) withoutComment() string {
	command, _, _ := strings.Cut(s.Key, " #")
	return command
}

// topicOf returns the distinct stems of a text in lower case, less fillers.
func topicOf(text string) []term {
	return distinct(prose.Terms(strings.Join(slices.DeleteFunc(prose.Words(text), prose.IsFiller), " ")))
}

func (s *Statement) tells() bool {
	const shortestLeadIn = 5 // words
	bare := strings.TrimRight(s.Text, "*_ ")
	words := strings.Count(s.Key, " ") + 1
	isLabel := !s.command && words < shortestLeadIn && (strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "："))
	isImport := strings.HasPrefix(s.Text, "@") && !strings.Contains(s.Text, " ")
	return strings.ContainsFunc(s.Key, prose.IsLetter) && !isLabel && !isImport && !IsContents(s.Text)
}

// Terms returns what the statement is about, sorted.
func (s *Statement) Terms() []uint32 { return s.terms() }

// IsCode reports whether it is a line of a code block.
func (s *Statement) IsCode() bool { return s.command }

var ownLink = memo.Regexp(`\[([^\]]*)\]\(#([^)]*)\)`)

// IsContents reports whether a text has nothing but links that are labelled with the headings of its file that they lead to.
func IsContents(text string) bool {
	if !strings.Contains(text, "](#") || strings.HasPrefix(text, "|") {
		return false
	}
	letters := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	saysMore := func(link []string) bool { return letters(link[1]) != letters(link[2]) }
	return letters(ownLink().ReplaceAllString(text, "")) == "" && !slices.ContainsFunc(ownLink().FindAllStringSubmatch(text, -1), saysMore)
}

// LeadIn returns the sentence or label that introduces its list or code, or "".
func (s *Statement) LeadIn() string { return s.leadIn }
