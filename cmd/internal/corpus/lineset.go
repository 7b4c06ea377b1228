package corpus

import (
	"bytes"
	"hash/maphash"
	"slices"

	"dedupe/segment"
)

// A lineSet is the sorted hashes of a text's distinct lines: a cheap way to tell
// that two whole files are nearly the same.
type lineSet []uint64

var lineSeed = maphash.MakeSeed()

func lineSetOf(text []byte) lineSet {
	var set lineSet
	for line := range lines(text) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			set = append(set, maphash.Bytes(lineSeed, line))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (s lineSet) shared(other lineSet) int {
	if len(other) < len(s) {
		s, other = other, s
	}
	count := 0
	for _, line := range s {
		if _, found := slices.BinarySearch(other, line); found {
			count++
		}
	}
	return count
}

// likeness is the share of the longer text's lines that both have.
func (s lineSet) likeness(other lineSet) float64 {
	return float64(s.shared(other)) / float64(max(len(s), len(other), 1))
}

// sameLines reports whether the texts differ only in blank lines and the space
// around lines.
func sameLines(a, b []byte) bool {
	a, b = bytes.TrimSpace(a), bytes.TrimSpace(b)
	for len(a) > 0 && len(b) > 0 {
		var lineA, lineB []byte
		lineA, a = cutLine(a)
		lineB, b = cutLine(b)
		if !bytes.Equal(bytes.TrimSpace(lineA), bytes.TrimSpace(lineB)) {
			return false
		}
		a, b = bytes.TrimSpace(a), bytes.TrimSpace(b)
	}
	return len(a) == len(b)
}

func cutLine(text []byte) (line, rest []byte) {
	for n, b := range text {
		if b <= '\r' && (b == '\n' || b == '\r') {
			return text[:n], text[n+1:]
		}
	}
	return text, nil
}

// beforeParts returns the front matter, if there is any.
func beforeParts(doc *segment.Document) []byte {
	if len(doc.Parts) == 0 {
		return doc.Source
	}
	return doc.Source[:doc.Parts[0].Start]
}

func body(doc *segment.Document) []byte { return doc.Source[len(beforeParts(doc)):] }
