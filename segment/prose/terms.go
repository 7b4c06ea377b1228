package prose

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"
)

// A Term stands for the stem of a word. Terms may change between releases, so none is stored.
type Term = uint32

const (
	fnvOffset  = 2166136261
	fnvPrime   = 16777619
	stemLength = 6
	numberBit  = 1 << 31
)

// IsNumber reports whether a term stands for a word that starts with a digit.
func IsNumber(t Term) bool { return t&numberBit != 0 }

// asciiWord holds the ASCII letters and digits.
var asciiWord = func() (table [256]bool) {
	for c := range byte(utf8.RuneSelf) {
		table[c] = 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9'
	}
	return table
}()

// IsASCIIWord reports whether c is an ASCII letter or digit.
func IsASCIIWord(c byte) bool { return asciiWord[c] }

// Terms returns the terms of a text, in order.
func Terms(text string) []Term {
	terms, _ := AppendTerms(nil, []byte(text))
	return terms
}

// AppendTerms appends the terms of canonical text and also returns its length
// in words. A path is one word of several terms. Where a script has no spaces,
// each pair of neighbouring letters is a term and two letters make a word.
func AppendTerms(terms []Term, text []byte) ([]Term, int) {
	var (
		words, letters int
		counted        bool // the current run of non-spaces
		previous       rune
	)
	for i := 0; i < len(text); {
		c := text[i]
		if c < utf8.RuneSelf && !IsASCIIWord(c) {
			counted, previous = counted && c > ' ', 0
			i++
			continue
		}
		// Most words are a few letters and a space, which one load of eight bytes shows.
		if i+8 <= len(text) && c > '9' {
			packed := binary.LittleEndian.Uint64(text[i:])
			if n := leadingLetters(packed); n > 0 && n < 8 && text[i+n] == ' ' {
				terms = append(terms, packedHash(packed, len(WithoutEnding(text[i:i+n]))))
				if !counted {
					words++
				}
				i, counted, previous = i+n+1, false, 0
				continue
			}
		}
		start := i
		for i < len(text) && IsASCIIWord(text[i]) {
			i++
		}
		ascii := i
		if i < len(text) && text[i] >= utf8.RuneSelf {
			i += wordLength(text[i:])
		}
		if i > start {
			var hash Term
			word := text[start:i]
			if i == ascii && (len(word) <= stemLength || word[len(word)-1] > '9') {
				hash = asciiStemHash(word)
			} else {
				hash = stemHash(word)
			}
			if hash &^= numberBit; word[0] <= '9' {
				hash |= numberBit
			}
			terms = append(terms, hash)
			if !counted {
				words, counted = words+1, true
			}
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		i += size
		if !IsUnspaced(r) {
			previous = 0
			continue
		}
		terms = append(terms, ((fnvOffset^uint32(previous))*fnvPrime^uint32(r))*fnvPrime&^numberBit)
		previous, counted = r, false
		letters++
	}
	return terms, words + letters/2
}

// wordLength returns how many leading bytes are letters of scripts that use spaces.
func wordLength(text []byte) int {
	n := 0
	for n < len(text) {
		r, size := utf8.DecodeRune(text[n:])
		if IsUnspaced(r) || !IsLetter(r) || unicode.Is(unicode.Variation_Selector, r) {
			break
		}
		n += size
	}
	return n
}

// asciiStemHash does the job of stemHash for most words, in one multiplication.
func asciiStemHash(word []byte) Term {
	var packed uint64
	if cap(word) >= 8 {
		packed = binary.LittleEndian.Uint64(word[:8])
	} else {
		for i, c := range word {
			packed |= uint64(c) << (8 * i)
		}
	}
	return packedHash(packed, len(WithoutEnding(word)))
}

const eachByte, lowerCase = 0x0101010101010101, 0x20 * eachByte

// packedHash hashes the first letters of a word of some length, whose bytes are the lowest.
func packedHash(packed uint64, length int) Term {
	dropped := (64 - 8*min(length, stemLength)) & 63
	return Term((packed|lowerCase)<<dropped>>dropped*0x9e3779b97f4a7c15>>32) &^ numberBit
}

// leadingLetters counts the ASCII letters among eight bytes, from the lowest up to the first that is none.
func leadingLetters(packed uint64) int {
	lower := (packed | lowerCase) &^ (0x80 * eachByte)
	// The top bit of each byte ends up set where the byte is a letter.
	letters := (lower + (0x80-'a')*eachByte) &^ (lower + (0x7f-'z')*eachByte) &^ packed
	return bits.TrailingZeros64(^letters&(0x80*eachByte)) / 8
}

// stemHash hashes the first letters of a word, less any common English ending,
// so that inflected forms meet. Digits count wherever they are.
func stemHash(word []byte) Term {
	word = WithoutEnding(word)
	hash, kept := uint32(fnvOffset), 0
	for i := 0; i < len(word); {
		r, size := rune(word[i]|0x20), 1
		if word[i] >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(word[i:])
			r = unicode.ToLower(r)
		}
		if kept < stemLength || r <= '9' {
			hash = (hash ^ uint32(r)) * fnvPrime
		}
		i, kept = i+size, kept+1
	}
	return hash
}

// WithoutEnding drops a common English ending from a word, which must not be empty.
func WithoutEnding(word []byte) []byte {
	n := len(word)
	if n > 3 && word[n-1]|0x20 == 's' && word[n-2]|0x20 != 's' {
		n--
	}
	switch last := word[n-1] | 0x20; {
	case n > 5 && last == 'g' && word[n-2]|0x20 == 'n' && word[n-3]|0x20 == 'i':
		n -= 3
	case n > 4 && last == 'd' && word[n-2]|0x20 == 'e':
		n -= 2
	case n > 3 && last == 'e':
		n--
	}
	return word[:n]
}
