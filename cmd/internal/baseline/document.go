package baseline

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"dedupe/classify"
	"dedupe/segment"
)

// A document is a parsed file as a sequence of marks. Headings, tags and ignored blocks
// are left out, so renaming a heading changes no copy.
type document struct {
	parsed    *segment.Document
	marks     marks
	parts     []segment.Part
	sectionOf []*section
	byHeading map[string][]*section

	positions map[mark][]int         // built on first use, like the next three
	plain     [][]token              // of each part
	wordings  []*wording             // of each part
	byBand    map[uint64][]partRange // the sections and parts

	claims   []int             // the last claim on each position
	copiesAt [][]*recordedCopy // the recorded copies that lie over each position
}

// A partRange is a run of a document's parts, by position.
type partRange struct{ first, end int }

func (s partRange) len() int { return s.end - s.first }

func (s partRange) holds(other partRange) bool { return s.first <= other.first && other.end <= s.end }

func (s partRange) overlaps(other partRange) bool { return s.first < other.end && other.first < s.end }

type section struct {
	partRange
	heading string
}

// documents converts each document once.
type documents struct {
	tree   Tree
	byPath map[string]*document
	claim  int // copies of one entry cannot overlap, so each entry claims with a new number
}

func newDocuments(tree Tree) *documents {
	return &documents{tree: tree, byPath: map[string]*document{}}
}

func (docs *documents) minWords() int { return cmp.Or(docs.tree.MinWords, copyWords) }

func (docs *documents) isRecord(path string) bool {
	return docs.tree.IsRecord != nil && docs.tree.IsRecord(path)
}

// at returns nil if the file was not read.
func (docs *documents) at(path string) *document {
	d, seen := docs.byPath[path]
	if !seen {
		if parsed := docs.tree.Doc(path); parsed != nil {
			d = newDocument(parsed)
		}
		docs.byPath[path] = d
	}
	return d
}

func newDocument(parsed *segment.Document) *document {
	d := &document{parsed: parsed, byHeading: map[string][]*section{}}
	var canonical []byte
	for _, block := range parsed.Blocks {
		s := &section{partRange{first: len(d.marks)}, strings.Join(block.HeadingChain, " > ")}
		for _, part := range block.Parts {
			if block.Ignored || part.Kind == segment.Heading || part.Kind == segment.Markup {
				continue
			}
			canonical = parsed.Canonical(canonical[:0], part)
			d.marks = append(d.marks, newMark(hash(canonical), part.Kind == segment.Item))
			d.parts, d.sectionOf = append(d.parts, part), append(d.sectionOf, s)
		}
		if s.end = len(d.marks); s.len() > 0 {
			d.byHeading[s.heading] = append(d.byHeading[s.heading], s)
		}
	}
	d.claims, d.copiesAt = make([]int, len(d.marks)), make([][]*recordedCopy, len(d.marks))
	return d
}

func (d *document) rangeOf(site classify.Site) partRange {
	from := func(offset int) int {
		return sort.Search(len(d.parts), func(n int) bool { return int(d.parts[n].Start) >= offset })
	}
	return partRange{from(site.Start), from(site.End)}
}

// linesAround returns the lines of s and the blank ones beside it, and the line that follows those.
func (d *document) linesAround(s partRange) (first, last int) {
	last = math.MaxInt
	if s.end < len(d.parts) {
		last = int(d.parts[s.end].StartLine)
	}
	if s.first > 0 {
		first = int(d.parts[s.first-1].EndLine) + 1
	}
	return first, last
}

// tokensOf returns a slice that must not be changed.
func (d *document) tokensOf(s partRange) (all []token) {
	if d.plain == nil {
		d.plain = make([][]token, len(d.parts))
	}
	for at := s.first; at < s.end; at++ {
		if d.plain[at] == nil {
			d.plain[at] = plainTokens(d.parsed.Canonical(nil, d.parts[at]), at, d.parts[at].Kind == segment.Code)
		}
	}
	if s.len() == 1 {
		return d.plain[s.first]
	}
	return slices.Concat(d.plain[s.first:s.end]...)
}

func (d *document) marksOf(s partRange) marks { return d.marks[s.first:s.end] }

func (d *document) headingOf(s partRange) string { return d.sectionOf[s.first].heading }

func (d *document) countSections(s partRange) int {
	count := 0
	for at := s.first; at < s.end; at = d.sectionOf[at].end {
		count++
	}
	return count
}

// sectionsOf widens s to whole sections.
func (d *document) sectionsOf(s partRange) partRange {
	return partRange{d.sectionOf[s.first].first, d.sectionOf[s.end-1].end}
}

// neighbours returns the marks on either side of s as a record stores them.
func (d *document) neighbours(s partRange, sections int) (before, after mark) {
	bounds := partRange{0, len(d.marks)}
	if sections <= 1 {
		bounds = d.sectionsOf(s)
	}
	if s.first > bounds.first {
		before = d.marks[s.first-1]
	}
	if s.end < bounds.end {
		after = d.marks[s.end]
	}
	return before, after
}

func (d *document) positionsOf(m mark) []int {
	if d.positions == nil {
		d.positions = make(map[mark][]int, len(d.marks))
		for at, m := range d.marks {
			d.positions[m] = append(d.positions[m], at)
		}
	}
	return d.positions[m]
}

func (d *document) wordingOf(s partRange) wording {
	if d.wordings == nil {
		d.wordings = make([]*wording, len(d.marks))
	}
	total := noWords()
	for at := s.first; at < s.end; at++ {
		if d.wordings[at] == nil {
			d.wordings[at] = new(wordingOf(d.parsed.Canonical(nil, d.parts[at])))
		}
		total.merge(d.wordings[at])
	}
	return total
}

// rangesInBand returns, in order, the sections and single parts whose sketch has the band.
func (d *document) rangesInBand(band uint64) []partRange {
	if d.byBand == nil {
		d.byBand = map[uint64][]partRange{}
		add := func(s partRange) {
			if w := d.wordingOf(s); w.count >= fewWords {
				for _, band := range w.sketch().bands() {
					d.byBand[band] = append(d.byBand[band], s)
				}
			}
		}
		for at, section := range d.sectionOf {
			if at == section.first && section.len() > 1 {
				add(section.partRange)
			}
			add(partRange{at, at + 1})
		}
	}
	return d.byBand[band]
}

// identity tells a place in a document from the others, wherever lines shift it.
func (d *document) identity(s partRange) mark {
	return newMark(hash(d.headingOf(s))+d.marksOf(s).hash(), false)
}

func (d *document) setClaim(s partRange, claim int) {
	for at := s.first; at < s.end; at++ {
		d.claims[at] = claim
	}
}

func (d *document) isClaimed(s partRange, claim int) bool {
	return slices.Contains(d.claims[s.first:s.end], claim)
}
