package prose

import (
	"bytes"
	"hash/maphash"
	"slices"
	"unicode"
)

// Phrases are the distinct runs of three words in a text, however that is wrapped or
// marked up: a cheap way to tell how much two whole files have in common.
type Phrases []uint64

var phraseSeed = maphash.MakeSeed()

// PhrasesOf hashes them, for this process only.
func PhrasesOf(text []byte) (set Phrases) {
	var first, second uint64
	for word := range bytes.FieldsFuncSeq(text, func(r rune) bool { return !IsLetter(r) }) {
		third := maphash.Bytes(phraseSeed, word)
		set, first, second = append(set, first*31*31+second*31+third), second, third
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (s Phrases) has(phrase uint64) bool {
	_, found := slices.BinarySearch(s, phrase)
	return found
}

// Without returns those that other lacks.
func (s Phrases) Without(other Phrases) Phrases { return slices.DeleteFunc(slices.Clone(s), other.has) }

// Shared counts those that both have.
func (s Phrases) Shared(other Phrases) (n int) {
	if len(other) < len(s) {
		s, other = other, s
	}
	for _, phrase := range s {
		if other.has(phrase) {
			n++
		}
	}
	return n
}

// Likeness is the share of the longer text's phrases that both have.
func (s Phrases) Likeness(other Phrases) float64 {
	return float64(s.Shared(other)) / float64(max(len(s), len(other), 1))
}

// Distance counts those that only one has.
func (s Phrases) Distance(other Phrases) int { return len(s) + len(other) - 2*s.Shared(other) }

// SameButForSpace reports whether two texts differ in white space at most.
func SameButForSpace(a, b []byte) bool {
	if bytes.Equal(a, b) {
		return true
	}
	for word := range bytes.FieldsSeq(a) {
		rest, found := bytes.CutPrefix(bytes.TrimLeftFunc(b, unicode.IsSpace), word)
		if b = bytes.TrimLeftFunc(rest, unicode.IsSpace); !found || len(rest) > 0 && len(b) == len(rest) {
			return false
		}
	}
	return len(bytes.TrimSpace(b)) == 0
}
