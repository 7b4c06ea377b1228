package baseline

import (
	"slices"
	"sort"
	"strings"

	"dedupe/classify"
	"dedupe/segment"
)

// A page is a document as a sequence of marks. Headings, tags and ignored blocks
// are left out, so renaming a heading changes no copy.
type page struct {
	doc       *segment.Document
	marks     marks
	parts     []segment.Part
	sectionOf []*section
	byHeading map[string][]*section

	positions map[mark][]int    // built on first use, like the next two
	wordings  []*wording        // of each part
	byBand    map[uint64][]span // the sections and parts

	claims  []int        // the last claim on each position
	tracked [][]*tracked // the recorded copies that lie over each position
}

// A span is a range of positions in a page.
type span struct{ first, end int }

func (s span) len() int { return s.end - s.first }

func (s span) holds(other span) bool { return s.first <= other.first && other.end <= s.end }

type section struct {
	span
	heading string
}

// pages converts each document once.
type pages struct {
	tree   Tree
	byPath map[string]*page
	claim  int // copies of one entry cannot overlap, so each entry claims with a new number
}

func newPages(tree Tree) *pages { return &pages{tree: tree, byPath: map[string]*page{}} }

// at returns nil if the file was not read.
func (ps *pages) at(path string) *page {
	p, seen := ps.byPath[path]
	if !seen {
		if doc := ps.tree.Doc(path); doc != nil {
			p = newPage(doc)
		}
		ps.byPath[path] = p
	}
	return p
}

func newPage(doc *segment.Document) *page {
	p := &page{doc: doc, byHeading: map[string][]*section{}}
	var canonical []byte
	for _, block := range doc.Blocks {
		s := &section{span{first: len(p.marks)}, strings.Join(block.HeadingChain, " > ")}
		for _, part := range block.Parts {
			if block.Ignored || part.Kind == segment.Heading || part.Kind == segment.Markup {
				continue
			}
			canonical = doc.Canonical(canonical[:0], part)
			p.marks = append(p.marks, newMark(hash(canonical), part.Kind == segment.Item))
			p.parts, p.sectionOf = append(p.parts, part), append(p.sectionOf, s)
		}
		if s.end = len(p.marks); s.len() > 0 {
			p.byHeading[s.heading] = append(p.byHeading[s.heading], s)
		}
	}
	p.claims, p.tracked = make([]int, len(p.marks)), make([][]*tracked, len(p.marks))
	return p
}

func (p *page) spanOf(site classify.Site) span {
	from := func(offset int) int {
		return sort.Search(len(p.parts), func(n int) bool { return int(p.parts[n].Start) >= offset })
	}
	return span{from(site.Start), from(site.End)}
}

func (p *page) marksOf(s span) marks { return p.marks[s.first:s.end] }

func (p *page) headingOf(s span) string { return p.sectionOf[s.first].heading }

func (p *page) countSections(s span) int {
	count := 0
	for at := s.first; at < s.end; at = p.sectionOf[at].end {
		count++
	}
	return count
}

// sectionsOf widens s to whole sections.
func (p *page) sectionsOf(s span) span {
	return span{p.sectionOf[s.first].first, p.sectionOf[s.end-1].end}
}

// neighbours returns the marks on either side of s as a record stores them.
func (p *page) neighbours(s span, sections int) (before, after mark) {
	bounds := span{0, len(p.marks)}
	if sections <= 1 {
		bounds = p.sectionsOf(s)
	}
	if s.first > bounds.first {
		before = p.marks[s.first-1]
	}
	if s.end < bounds.end {
		after = p.marks[s.end]
	}
	return before, after
}

func (p *page) positionsOf(m mark) []int {
	if p.positions == nil {
		p.positions = make(map[mark][]int, len(p.marks))
		for at, m := range p.marks {
			p.positions[m] = append(p.positions[m], at)
		}
	}
	return p.positions[m]
}

func (p *page) wordingOf(s span) wording {
	if p.wordings == nil {
		p.wordings = make([]*wording, len(p.marks))
	}
	total := noWords()
	for at := s.first; at < s.end; at++ {
		if p.wordings[at] == nil {
			p.wordings[at] = new(wordingOf(p.doc.Canonical(nil, p.parts[at])))
		}
		total.merge(p.wordings[at])
	}
	return total
}

// spansInBand returns, in order, the sections and single parts whose sketch has the band.
func (p *page) spansInBand(band uint64) []span {
	if p.byBand == nil {
		p.byBand = map[uint64][]span{}
		add := func(s span) {
			if w := p.wordingOf(s); w.count >= fewWords {
				for _, band := range w.sketch().bands() {
					p.byBand[band] = append(p.byBand[band], s)
				}
			}
		}
		for at, section := range p.sectionOf {
			if at == section.first && section.len() > 1 {
				add(section.span)
			}
			add(span{at, at + 1})
		}
	}
	return p.byBand[band]
}

// identity tells a place in a page from the others, wherever lines shift it.
func (p *page) identity(s span) mark {
	return newMark(hash(p.headingOf(s))+p.marksOf(s).hash(), false)
}

func (p *page) setClaim(s span, claim int) {
	for at := s.first; at < s.end; at++ {
		p.claims[at] = claim
	}
}

func (p *page) isClaimed(s span, claim int) bool {
	return slices.Contains(p.claims[s.first:s.end], claim)
}
