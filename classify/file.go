package classify

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"sort"

	"dedupe/segment"
	"dedupe/segment/prose"
)

// A file is a document with what comparison needs to know of each part.
type file struct {
	doc        *segment.Document
	parts      []partFacts // parallel to doc.Parts, with one more to mark the end
	terms      []prose.Term
	blockStart []int32 // each block's first part, with one more to mark the end
	importance int
	twins      []int32
	protection *protection // made when first needed
}

func (f *file) isRecord() bool { return f.importance == 0 }

type partFacts struct {
	hash        uint64 // of the canonical text
	firstTerm   int32
	wordsBefore int32
	block       int32
}

// A partRange is a run of parts of one file: first up to, but not including, end.
type partRange struct{ file, first, end int32 }

func (s partRange) overlaps(t partRange) bool {
	return s.file == t.file && s.first < t.end && t.first < s.end
}

func (s partRange) contains(t partRange) bool {
	return s.file == t.file && s.first <= t.first && t.end <= s.end
}

func (s partRange) union(t partRange) partRange {
	return partRange{s.file, min(s.first, t.first), max(s.end, t.end)}
}

func compareRanges(a, b partRange) int {
	return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.first, b.first), cmp.Compare(b.end, a.end))
}

// A fileReader holds the buffers that one worker reuses from file to file.
type fileReader struct {
	text  []byte
	terms []prose.Term
}

func (r *fileReader) read(doc *segment.Document) file {
	f := file{doc: doc, parts: make([]partFacts, 0, len(doc.Parts)+1), blockStart: make([]int32, 0, len(doc.Blocks)+1)}
	r.terms = r.terms[:0]
	words := 0
	for b, block := range doc.Blocks {
		f.blockStart = append(f.blockStart, int32(len(f.parts)))
		mayBeLicence := mayHoldLicence(doc, b)
		for _, part := range block.Parts {
			r.text = doc.Canonical(r.text[:0], part)
			sum := sha256.Sum256(r.text)
			f.parts = append(f.parts, partFacts{binary.BigEndian.Uint64(sum[:]), int32(len(r.terms)), int32(words), int32(b)})
			if part.Kind == segment.Markup || block.Ignored || isBoilerplate(part.Kind, r.text, mayBeLicence) {
				continue
			}
			var count int
			if r.terms, count = prose.AppendTerms(r.terms, r.text); part.Kind != segment.Heading {
				words += count
			}
		}
	}
	f.blockStart = append(f.blockStart, int32(len(f.parts)))
	f.parts = append(f.parts, partFacts{0, int32(len(r.terms)), int32(words), int32(len(doc.Blocks))})
	f.terms = slices.Clone(r.terms)
	return f
}

// files are the documents under analysis, sorted by path.
type files []file

func (fs files) find(path string) (int32, bool) {
	at, found := sort.Find(len(fs), func(i int) int { return cmp.Compare(path, fs[i].doc.Path) })
	return int32(at), found
}

// rangeOf returns the parts of a site that this analysis made.
func (fs files) rangeOf(s Site) partRange {
	file, _ := fs.find(s.Path)
	parts := fs[file].doc.Parts
	at := func(offset int) int32 {
		return int32(sort.Search(len(parts), func(i int) bool { return int(parts[i].Start) >= offset }))
	}
	return partRange{file, at(s.Start), at(s.End)}
}

func (fs files) terms(s partRange) []prose.Term {
	f := &fs[s.file]
	return f.terms[f.parts[s.first].firstTerm:f.parts[s.end].firstTerm]
}

// words counts the words of a range, less its headings.
func (fs files) words(s partRange) int {
	f := &fs[s.file]
	return int(f.parts[s.end].wordsBefore - f.parts[s.first].wordsBefore)
}

// hash is equal for spans that are one variant.
func (fs files) hash(s partRange) uint64 {
	var hash uint64
	for _, part := range fs[s.file].parts[s.first:s.end] {
		hash = mix(hash*31 + part.hash)
	}
	return hash
}

func (fs files) kind(file, part int32) segment.Kind { return fs[file].doc.Parts[part].Kind }

// blockRange returns the first and last block that a range touches.
func (fs files) blockRange(s partRange) (first, last int32) {
	return fs[s.file].parts[s.first].block, fs[s.file].parts[s.end-1].block
}

// block returns the block where a range starts.
func (fs files) block(s partRange) *segment.Block {
	return &fs[s.file].doc.Blocks[fs[s.file].parts[s.first].block]
}

func (fs files) blockID(s partRange) string {
	return fs[s.file].doc.ID(int(fs[s.file].parts[s.first].block))
}

// blocks returns the range of whole blocks from first to last.
func (fs files) blocks(file, first, last int32) partRange {
	return partRange{file, fs[file].blockStart[first], fs[file].blockStart[last+1]}
}

// body returns a block without its heading and the markup at its edges. It may be empty.
func (fs files) body(file, block int32) partRange {
	s := fs.blocks(file, block, block)
	if fs.kind(file, s.first) == segment.Heading {
		s.first++
	}
	return fs.trimMarkup(s)
}

func (fs files) trimMarkup(s partRange) partRange {
	for s.first < s.end && fs.kind(s.file, s.first) == segment.Markup {
		s.first++
	}
	for s.first < s.end && fs.kind(s.file, s.end-1) == segment.Markup {
		s.end--
	}
	return s
}

func (fs files) whole(file int32) partRange {
	return partRange{file, 0, int32(len(fs[file].doc.Parts))}
}

// canonical appends the canonical text of a range.
func (fs files) canonical(dst []byte, s partRange) []byte {
	doc := fs[s.file].doc
	for _, part := range doc.Parts[s.first:s.end] {
		dst = doc.Canonical(dst, part)
	}
	return dst
}

func (fs files) source(s partRange) []byte {
	doc := fs[s.file].doc
	return doc.Source[doc.Parts[s.first].Start:doc.Parts[s.end-1].End]
}

// mix spreads the bits of a hash that was built by multiplying.
func mix(x uint64) uint64 {
	x = (x ^ x>>32) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}
