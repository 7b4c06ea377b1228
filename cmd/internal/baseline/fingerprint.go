package baseline

import (
	"encoding/hex"
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Everything here is stored, so a change to it needs a new format version.

// hash is 64-bit FNV-1a, mixed so that every bit is usable.
func hash[T string | []byte](data T) uint64 {
	h := uint64(14695981039346656037)
	for n := range len(data) {
		h = (h ^ uint64(data[n])) * 1099511628211
	}
	return mix(h)
}

// mix is the SplitMix64 finaliser.
func mix(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// A mark identifies the canonical text of one part. It is odd for a list item
// and never zero.
type mark uint32

func newMark(h uint64, item bool) mark {
	m := max(mark(h)&^1, 2)
	if item {
		m |= 1
	}
	return m
}

func (m mark) isItem() bool { return m&1 == 1 }

func (m mark) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%08x", uint32(m)), nil }

func (m *mark) UnmarshalText(digits []byte) error {
	n, err := parseHex(digits, 32)
	*m = mark(n)
	return err
}

func parseHex(digits []byte, bits int) (uint64, error) {
	n, err := strconv.ParseUint(string(digits), 16, bits)
	if err != nil {
		return 0, badFingerprint(digits)
	}
	return n, nil
}

func badFingerprint(digits []byte) error { return fmt.Errorf("%.40q is not a fingerprint", digits) }

// marks are stored on one line.
type marks []mark

func (ms marks) MarshalText() ([]byte, error) {
	var out []byte
	for _, m := range ms {
		out = fmt.Appendf(out, " %08x", uint32(m))
	}
	return out[min(1, len(out)):], nil
}

func (ms *marks) UnmarshalText(line []byte) error {
	*ms = nil
	for digits := range strings.FieldsSeq(string(line)) {
		var m mark
		if err := m.UnmarshalText([]byte(digits)); err != nil {
			return err
		}
		*ms = append(*ms, m)
	}
	return nil
}

func (ms marks) hash() uint64 {
	var h uint64
	for _, m := range ms {
		h = mix(h + uint64(m))
	}
	return h
}

// A wordSum adds up the hashes of a text's words and punctuation. The same edit
// changes it by the same amount, whatever else two texts differ in.
type wordSum uint64

func (s wordSum) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%016x", uint64(s)), nil }

func (s *wordSum) UnmarshalText(digits []byte) error {
	n, err := parseHex(digits, 64)
	*s = wordSum(n)
	return err
}

// A sketch is a MinHash of a text's words, a byte a slot. It recognises a text
// none of whose parts is intact.
type sketch [16]byte

func (s sketch) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, s[:]), nil }

func (s *sketch) UnmarshalText(digits []byte) error {
	decoded, err := hex.DecodeString(string(digits))
	if err != nil || copy(s[:], decoded) != len(s) {
		return badFingerprint(digits)
	}
	return nil
}

func (s sketch) agreement(other sketch) int {
	same := 0
	for n := range s {
		if s[n] == other[n] {
			same++
		}
	}
	return same
}

func (s sketch) resembles(other sketch) bool { return 2*s.agreement(other) > len(s) }

// bands returns index keys. Sketches that resemble each other share at least one.
func (s sketch) bands() (keys [len(sketch{}) / 2]uint64) {
	for n := range keys {
		keys[n] = uint64(n+1)<<32 | uint64(s[2*n])<<8 | uint64(s[2*n+1])
	}
	return keys
}

// wording is what is measured of a text's words. That of a longer text is the
// merge of its parts'.
type wording struct {
	count  int
	sum    wordSum
	minima [len(sketch{})]uint32
}

func noWords() wording {
	var w wording
	for n := range w.minima {
		w.minima[n] = math.MaxUint32
	}
	return w
}

func wordingOf(canonical []byte) wording {
	w := noWords()
	for token, isWord := range tokens(canonical) {
		h := hash(token)
		w.sum += wordSum(h)
		if !isWord {
			continue
		}
		w.count++
		for n := 0; n < len(w.minima); n += 2 {
			h = mix(h + 1)
			w.minima[n], w.minima[n+1] = min(w.minima[n], uint32(h)), min(w.minima[n+1], uint32(h>>32))
		}
	}
	return w
}

func (w *wording) merge(other *wording) {
	w.count += other.count
	w.sum += other.sum
	for n := range w.minima {
		w.minima[n] = min(w.minima[n], other.minima[n])
	}
}

func (w wording) sketch() (s sketch) {
	for n, least := range w.minima {
		s[n] = byte(least)
	}
	return s
}

// tokens yields words and single punctuation marks. In a script written without
// spaces, each character is a word.
func tokens(text []byte) iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		start := 0
		for at := 0; at < len(text); {
			r, size := utf8.DecodeRune(text[at:])
			letter := unicode.IsLetter(r) || unicode.IsDigit(r)
			if !letter || isUnspaced(r) {
				if start < at && !yield(text[start:at], true) || r > ' ' && !yield(text[at:at+size], letter) {
					return
				}
				start = at + size
			}
			at += size
		}
		if start < len(text) {
			yield(text[start:], true)
		}
	}
}

func isUnspaced(r rune) bool {
	const firstCJK, firstThai, lastLao = 0x2e80, 0x0e00, 0x0eff
	return r >= firstCJK || firstThai <= r && r <= lastLao
}
