package baseline

import (
	"bytes"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// Everything here is stored, so a change to it needs a new format version.

// A token is a word or punctuation mark, read so that a formatter changes none.
type token struct {
	hash   uint64
	space  uint16 // what stands before it: in prose 0 or 1, in code a width
	word   bool   // it opens a word as a reader would count them
	opener bool   // it opens a sentence, or a line of a list, table or code
	part   int32  // its part's position in the document
}

func (t token) key() uint64 { return mix(t.hash + uint64(t.space)) }

// A syntax says which spellings are the same to a reader.
type syntax int

const (
	markdown syntax = iota // * and _, escaped or not, and any padding of a table
	literal                // none
	quoted                 // either quote, and any spacing within a line
	braced                 // either quote, any layout, and an optional , or ;
)

// syntaxOf knows the languages that formatters rewrite inside a fence.
func syntaxOf(language []byte) syntax {
	switch string(language) {
	case "json", "jsonc", "json5", "js", "jsx", "javascript", "ts", "tsx", "typescript", "css", "scss", "less", "graphql":
		return braced
	case "yaml", "yml":
		return quoted
	}
	return literal
}

// plainTokens reads the canonical text of one part.
func plainTokens(canonical []byte, part int, code bool) []token {
	out := make([]token, 0, len(canonical)/4)
	outside := markdown
	if code {
		outside = literal
	}
	in, indent := outside, -1
	for line := range bytes.Lines(canonical) {
		language, fence := bytes.CutPrefix(bytes.TrimSpace(line), []byte("```"))
		switch text := bytes.TrimLeft(line, " \t"); {
		case fence && in != markdown && len(language) == 0:
			in, indent = outside, -1
		case fence && in == outside && bytes.IndexByte(language, '`') < 0:
			out, in = appendLine(out, language, part, literal, 1), syntaxOf(language)
		case len(bytes.TrimSpace(text)) > 0:
			// Only a change of indentation counts, since an indented block may be given a fence.
			step := count(indent >= 0) * (len(line) - len(text) - indent)
			out, indent = appendLine(out, text, part, in, 1+step), len(line)-len(text)
		}
	}
	return out
}

func appendLine(out []token, line []byte, part int, in syntax, space int) []token {
	var previous []byte
	row, inSpan, counted, end := in == markdown && line[0] == '|', false, false, 0
	for text, isWord := range tokens(line) {
		start := cap(line) - cap(text)
		space, end = space+start-end, start+len(text)
		t := token{space: uint16(space), part: int32(part), opener: previous == nil || endsSentence(previous, space)}
		switch c := text[0]; {
		case in == markdown && c == '`':
			inSpan = !inSpan
		case in == markdown && !inSpan && c == '\\' && !unicode.IsLetter(firstRune(line[end:])):
			continue
		case in == markdown && !inSpan && c == '_':
			text = []byte("*")
		case in >= quoted && c == '\'':
			text = []byte(`"`)
		case in == braced && c == ';':
			continue
		case in == braced && (c == '}' || c == ']' || c == ')') && len(out) > 0 && out[len(out)-1].hash == hash(","):
			out = out[:len(out)-1]
		}
		switch {
		case in == braced, row && (text[0] == '|' || bytes.Equal(previous, []byte("|"))):
			t.space = 0
		case in == markdown, in == quoted && previous != nil:
			t.space = min(t.space, 1)
		}
		counted = counted && space == 0
		t.hash, t.word = hash(text), isWord && (!counted || isUnspaced(firstRune(text)))
		out, previous, counted, space = append(out, t), text, counted || isWord, 0
	}
	return out
}

func firstRune(text []byte) rune {
	r, _ := utf8.DecodeRune(text)
	return r
}

func endsSentence(last []byte, space int) bool {
	switch string(last) {
	case ".", "!", "?":
		return space > 0
	case "。", "！", "？":
		return true
	}
	return false
}

func countWords(text []token) (words int) {
	for _, t := range text {
		words += count(t.word)
	}
	return words
}

func sumOf(text []token) (sum wordSum) {
	for _, t := range text {
		sum += wordSum(t.hash)
	}
	return sum
}

// A plainPrint identifies a run of tokens, and can find it in a longer one.
type plainPrint struct {
	length int
	hash   uint64
}

const printBase = 0x100000001b3

func printOf(text []token) plainPrint {
	p := plainPrint{length: len(text)}
	for _, t := range text {
		p.hash = p.hash*printBase + t.key()
	}
	return p
}

func (p plainPrint) mark() mark { return newMark(mix(p.hash), false) }

// standsIn rolls the hash along text.
func (p plainPrint) standsIn(text []token) bool {
	var window uint64
	weight := uint64(1)
	for n, t := range text {
		if window = window*printBase + t.key(); n < p.length {
			weight *= printBase
		} else {
			window -= weight * text[n-p.length].key()
		}
		if window == p.hash {
			return true
		}
	}
	return false
}

// plainPrints are stored on one line.
type plainPrints []plainPrint

// whole identifies the runs together. That of one run is its own print.
func (ps plainPrints) whole() (all plainPrint) {
	for _, p := range ps {
		all = plainPrint{all.length + p.length, all.hash*printBase + p.hash}
	}
	return all
}

func (ps plainPrints) MarshalText() ([]byte, error) {
	var out []byte
	for _, p := range ps {
		out = fmt.Appendf(out, " %d:%016x", p.length, p.hash)
	}
	return out[min(1, len(out)):], nil
}

func (ps *plainPrints) UnmarshalText(line []byte) error {
	*ps = nil
	for digits := range bytes.FieldsSeq(line) {
		var p plainPrint
		if _, err := fmt.Sscanf(string(digits), "%d:%x", &p.length, &p.hash); err != nil || p.length < 0 {
			return badFingerprint(digits)
		}
		*ps = append(*ps, p)
	}
	return nil
}
