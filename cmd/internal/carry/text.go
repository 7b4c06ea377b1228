package carry

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/textfile"
	"dedupe/segment/splice"
)

// A text is one version of a file as tokens. What a copy may have of its own
// (wrapping, indentation, bullets, numbers, link bases) is
// either between the tokens or left out of their keys.
type text struct {
	source     string // with LF where the file has CR alone
	loneCR     bool
	tokens     []token
	keys       []rune // a hash for each token
	body       int    // the first token after the front matter
	lineStarts func() []int
	// The first tokens of each.
	sentenceStarts, blockStarts, runStarts, headings func() []int
}

type token struct {
	start, end int32
	kind       kind
	gap        gap   // before it
	weight     uint8 // in half words
	depth      uint8 // of an item, from 1
	code       bool
	opens      bool // a sentence, an item or a line that stands alone
}

type kind uint8

const (
	word kind = iota // or sign
	item             // a bullet or number
	heading
	fence
	link // a relative destination
)

// A gap is the white space, and quotation marks, between two tokens.
type gap uint8

const (
	glued   gap = iota
	spaced      // on one line
	wrapped     // a line break that could as well be a space
	newLine
	blankLine
	edge // of the file
)

func (g gap) inline() bool { return g == spaced || g == wrapped }

// wordWeight counts a word. A character of a script without spaces counts half.
const wordWeight = 2

// A span is the tokens from one index up to another.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func (s span) touches(other span) bool { return s.from <= other.to && other.from <= s.to }

func (s span) holds(other span) bool { return s.from <= other.from && other.to <= s.to }

func (s span) shift(by int) span { return span{s.from + by, s.to + by} }

func (t *text) all() span { return span{0, len(t.tokens)} }

func (t *text) keysOf(s span) []rune { return t.keys[s.from:s.to] }

// widen adds up to n tokens on each side.
func (t *text) widen(s span, n int) span { return span{max(s.from-n, 0), min(s.to+n, len(t.tokens))} }

func (t *text) weight(s span) (sum int) {
	for _, token := range t.tokens[s.from:s.to] {
		sum += int(token.weight)
	}
	return sum
}

// gapAt returns the gap before a token, or the one after the last.
func (t *text) gapAt(i int) gap {
	if i == len(t.tokens) {
		return edge
	}
	return t.tokens[i].gap
}

func (t *text) opensAt(i int) bool { return i == len(t.tokens) || t.tokens[i].opens }

// gapBytes returns the offsets of the gap at a token.
func (t *text) gapBytes(i int) (start, end int) {
	start, end = len(t.source)-len(strings.TrimPrefix(t.source, textfile.Mark)), len(t.source)
	if i > 0 {
		start = int(t.tokens[i-1].end)
	}
	if i < len(t.tokens) {
		end = int(t.tokens[i].start)
	}
	return start, end
}

// withGaps returns the bytes of a span and of the gaps around it.
func (t *text) withGaps(s span) (bytes splice.Span) {
	bytes.Start, _ = t.gapBytes(s.from)
	_, bytes.End = t.gapBytes(s.to)
	return bytes
}

func (t *text) gapText(i int) string {
	start, end := t.gapBytes(i)
	return t.source[start:end]
}

func (t *text) tokenText(i int) string { return t.source[t.tokens[i].start:t.tokens[i].end] }

// excerpt returns the bytes of a span, without the gaps around it.
func (t *text) excerpt(s span) string {
	if s.len() == 0 {
		return ""
	}
	return t.source[t.tokens[s.from].start:t.tokens[s.to-1].end]
}

// indent returns what stands before a token that opens a line.
func (t *text) indent(i int) string {
	space := t.gapText(i)
	return space[strings.LastIndexByte(space, '\n')+1:]
}

// index lists, when first asked, the tokens that pass a test.
func (t *text) index(test func(i int) bool) func() []int {
	return sync.OnceValue(func() (all []int) {
		for i := range t.tokens {
			if test(i) {
				all = append(all, i)
			}
		}
		return all
	})
}

// grow widens a span until each end is at one of some starts, or at the end of the text.
func (t *text) grow(s span, starts []int) span {
	if n, found := slices.BinarySearch(starts, s.from); !found && s.from < len(t.tokens) {
		s.from = starts[n-1]
	}
	if n, _ := slices.BinarySearch(starts, s.to); n < len(starts) {
		return span{s.from, starts[n]}
	}
	return span{s.from, len(t.tokens)}
}

func (t *text) sentences(s span) span { return t.grow(s, t.sentenceStarts()) }

// blocks widens a span to whole paragraphs, list items or lines that stand alone.
func (t *text) blocks(s span) span { return t.grow(s, t.blockStarts()) }

// runs widens a span to the blank lines around it.
func (t *text) runs(s span) span { return t.grow(s, t.runStarts()) }

func (t *text) eachRun(s span) iter.Seq[span] { return each(s, t.runs) }

func (t *text) eachSentence(s span) iter.Seq[span] { return each(s, t.sentences) }

// each cuts a span into the pieces that its tokens widen to.
func each(s span, widen func(span) span) iter.Seq[span] {
	return func(yield func(span) bool) {
		for s.len() > 0 {
			piece := widen(span{s.from, s.from + 1})
			if s.from = piece.to; !yield(piece) {
				return
			}
		}
	}
}

func (t *text) inTable(i int) bool { return t.tokenText(t.blocks(span{i, i + 1}).from) == "|" }

// underlines reports whether a token is a line of = or - that makes a heading of the line above.
func (t *text) underlines(i int) bool {
	if i == 0 || i >= len(t.tokens) || t.tokens[i].code {
		return false
	}
	if t.gapAt(i) != newLine || t.gapAt(i+1) < newLine {
		return false
	}
	return strings.HasPrefix(t.tokenText(i), "===") || strings.HasPrefix(t.tokenText(i), "---")
}

// opensHeading reports whether a heading, of either style, starts at a token.
func (t *text) opensHeading(i int) bool {
	return t.tokens[i].kind == heading || t.tokens[i].kind == word && t.gapAt(i) >= blankLine && t.underlines(t.blocks(span{i, i + 1}).to)
}

func (t *text) headingsIn(s span) int {
	from, _ := slices.BinarySearch(t.headings(), s.from)
	to, _ := slices.BinarySearch(t.headings(), s.to)
	return to - from
}

// between returns the tokens that lie between two offsets.
func (t *text) between(start, end int) span {
	index := func(offset int) int {
		i, _ := slices.BinarySearchFunc(t.tokens, offset, func(token token, offset int) int { return int(token.start) - offset })
		return i
	}
	return span{index(start), index(end)}
}

func lineStarts(source string) (starts []int) {
	at := 0
	for line := range strings.Lines(source) {
		starts, at = append(starts, at), at+len(line)
	}
	return starts
}

// lineRange returns the first and last line of a span, from 1. An empty span is on the line of the token before it.
func (t *text) lineRange(s span) (first, last int) {
	line := func(i int) int {
		if len(t.tokens) == 0 {
			return 1
		}
		return t.lineAt(int(t.tokens[max(i, 0)].start))
	}
	return line(min(s.from, s.to-1)), line(s.to - 1)
}

// lineAt returns the number of the line that holds a byte.
func (t *text) lineAt(offset int) int {
	n, _ := slices.BinarySearch(t.lineStarts(), offset+1)
	return n
}
