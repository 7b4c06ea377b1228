package carry

import (
	"iter"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/worddiff"
)

// A text is one version of a file as tokens. What a copy may have of its own
// (wrapping, indentation, bullets, numbers, link bases) is
// either between the tokens or left out of their keys.
type text struct {
	source     string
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

func newText(source string) *text {
	t := &text{source: source, tokens: make([]token, 0, len(source)/4), keys: make([]rune, 0, len(source)/4)}
	t.lineStarts = sync.OnceValue(func() []int { return lineStarts(source) })
	t.sentenceStarts, t.headings = t.index(t.opensAt), t.index(t.opensHeading)
	t.blockStarts = t.index(func(i int) bool { return t.gapAt(i) >= newLine })
	t.runStarts = t.index(func(i int) bool { return t.gapAt(i) >= blankLine })
	at := textStart(source)
	r := lineReader{text: t, gap: edge, matterEnd: frontMatterEnd(source, at)}
	for line := range strings.Lines(source[at:]) {
		r.read(at, strings.TrimRight(line, " \t\r\n"))
		if at += len(line); at <= r.matterEnd {
			t.body = len(t.tokens)
		}
	}
	return t
}

// textStart returns the offset after a byte-order mark.
func textStart(source string) int {
	return len(source) - len(strings.TrimPrefix(source, textfile.Mark))
}

// frontMatterEnd returns the offset after the front matter that starts at an offset, or 0.
func frontMatterEnd(source string, at int) int {
	first := true
	for line := range strings.Lines(source[at:]) {
		at += len(line)
		if isRule := strings.TrimSpace(line) == "---"; isRule && !first {
			return at
		} else if !isRule && first {
			break
		}
		first = false
	}
	return 0
}

// A lineReader adds a file's lines to a text.
type lineReader struct {
	*text
	matterEnd int
	gap       gap    // before the next token
	margins   []int  // of the items that are open
	fence     string // that opened the code being read
}

func (r *lineReader) read(offset int, line string) {
	rest := strings.TrimLeft(line, " \t>")
	if rest == "" && (r.fence == "" || strings.TrimSpace(line) == "") {
		r.gap = max(r.gap, blankLine)
		return
	}
	if r.fence != "" && !strings.HasPrefix(rest, r.fence) {
		rest = strings.TrimLeft(line, " \t") // in code, > is a sign
	}
	at, end := offset+len(line)-len(rest), offset+len(line)
	verbatim := r.fence != "" || offset < r.matterEnd
	alone := verbatim || rest[0] == '|' || rest[0] == '<' && line[len(line)-1] == '>' || strings.HasPrefix(rest, "---") || strings.HasPrefix(rest, "===")
	if alone {
		r.gap = max(r.gap, newLine)
	}
	if at == offset && r.gap >= newLine && !verbatim {
		r.margins = r.margins[:0]
	}
	if n := markerLength(rest); n > 0 && (!verbatim || n > 1) {
		r.mark(item, at, n)
		if !verbatim {
			r.tokens[len(r.tokens)-1].depth = r.nest(at - offset)
		}
		rest = strings.TrimLeft(rest[n:], " \t")
		at = end - len(rest)
	}
	switch run := openingRun(rest); {
	case len(run) >= 3 && run[0] != '#' && (r.fence == "" && !strings.Contains(rest[len(run):], "`") || strings.HasPrefix(run, r.fence) && rest == run):
		r.mark(fence, at, len(run))
		at, alone = at+len(run), true
		if r.fence == "" {
			r.fence = run
		} else {
			r.fence = ""
		}
	case !verbatim && strings.HasPrefix(run, "#") && len(run) <= 6 && strings.HasPrefix(rest[len(run):], " "):
		r.mark(heading, at, len(run))
		at, alone = at+len(run), true
	}
	first := len(r.keys)
	if r.readWords(at, end); strings.HasPrefix(rest, "|") && strings.Trim(rest, "|-: \t") == "" {
		for i := first; i < len(r.keys); i++ { // the length of a table's rule is padding
			r.keys[i] = hash(r.tokenText(i)[:1])
		}
	}
	if r.gap = wrapped; alone {
		r.gap = newLine
	}
}

// nest returns the depth of an item that stands at a column.
func (r *lineReader) nest(column int) uint8 {
	n, _ := slices.BinarySearch(r.margins, column)
	r.margins = append(r.margins[:n], column)
	return uint8(min(n+1, math.MaxUint8))
}

// markerLength returns the size of the bullet or number that a line opens with, or 0.
func markerLength(line string) int {
	n := len(line) - len(strings.TrimLeft(line, "0123456789"))
	marks := ".)"
	if n == 0 {
		marks = "-*+"
	}
	if n < 4 && n+1 < len(line) && strings.IndexByte(marks, line[n]) >= 0 && (line[n+1] == ' ' || line[n+1] == '\t') {
		return n + 1
	}
	return 0
}

func openingRun(line string) string {
	if line == "" || strings.IndexByte("#`~", line[0]) < 0 {
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

func (r *lineReader) mark(k kind, at, size int) {
	if r.gap != spaced { // else it follows a bullet
		r.gap = max(r.gap, newLine)
	}
	key := rune(k)
	if k != item {
		key = hash(r.source[at : at+size])
	}
	r.add(token{start: int32(at), end: int32(at + size), kind: k}, key)
	if r.gap = spaced; k == fence {
		r.gap = glued
	}
}

func (r *lineReader) readWords(at, end int) {
	for at < end {
		first, size := rune(r.source[at]), 1
		if first >= utf8.RuneSelf {
			first, size = utf8.DecodeRuneInString(r.source[at:end])
		}
		if first == ' ' || unicode.IsSpace(first) {
			r.gap, at = max(r.gap, spaced), at+size
			continue
		}
		t, name := token{start: int32(at)}, r.source[at:at+worddiff.WordLength(r.source[at:end])]
		if at >= 2 && r.source[at-1] == '(' && r.source[at-2] == ']' && r.fence == "" {
			if n := strings.IndexAny(r.source[at:end], ")# "); n > 0 && !strings.ContainsAny(r.source[at:at+n], ":{$<(") && first != '/' {
				t.kind, name = link, r.source[at:at+n]
			}
		}
		at += len(name)
		switch t.end = int32(at); {
		case t.kind == link:
			t.weight, name = wordWeight, strings.TrimLeft(name, "./")
		case worddiff.IsSpacedLetter(first):
			t.weight = wordWeight
		case unicode.IsLetter(first):
			t.weight = wordWeight / 2
		}
		r.add(t, hash(name))
	}
}

func (r *lineReader) add(t token, key rune) {
	t.gap, t.code = r.gap, r.fence != "" || int(t.start) < r.matterEnd
	t.opens = t.gap >= newLine || !t.code && r.endsSentence(t.gap)
	r.tokens, r.keys, r.gap = append(r.tokens, t), append(r.keys, key), glued
}

// endsSentence reports whether the last token does, given the gap after it.
func (r *lineReader) endsSentence(after gap) bool {
	last := r.tokens[len(r.tokens)-1]
	if last.weight > 0 || last.kind != word {
		return false
	}
	mark, _ := utf8.DecodeLastRuneInString(strings.TrimRight(r.source[:last.end], `*_)"'`))
	return strings.ContainsRune("。！？", mark) || after != glued && strings.ContainsRune(".!?", mark) || after == wrapped && mark == ':'
}

// hash is FNV-1a of the composed form. Two words share it once in four billion times.
func hash(s string) rune {
	h, all := uint32(2166136261), byte(0)
	for i := range len(s) {
		h, all = (h^uint32(s[i]))*16777619, all|s[i]
	}
	if all >= utf8.RuneSelf && !norm.NFC.IsNormalString(s) {
		return hash(norm.NFC.String(s))
	}
	return rune(h)
}

// fingerprint stands for a run of keys.
func fingerprint(keys []rune) uint64 {
	h := uint64(len(keys))
	for _, key := range keys {
		h = (h ^ uint64(uint32(key))) * 0x9e3779b97f4a7c15
		h ^= h >> 29
	}
	return h
}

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
	start, end = textStart(t.source), len(t.source)
	if i > 0 {
		start = int(t.tokens[i-1].end)
	}
	if i < len(t.tokens) {
		end = int(t.tokens[i].start)
	}
	return start, end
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

func (t *text) eachRun(s span) iter.Seq[span] {
	return func(yield func(span) bool) {
		for s.len() > 0 {
			run := t.runs(span{s.from, s.from + 1})
			if s.from = run.to; !yield(run) {
				return
			}
		}
	}
}

func (t *text) inTable(i int) bool { return t.tokenText(t.blocks(span{i, i + 1}).from) == "|" }

// underlines reports whether a token is a line of = or - that makes a heading of the line above.
func (t *text) underlines(i int) bool {
	if i == 0 || i >= len(t.tokens) || t.tokens[i].code || t.gapAt(i) != newLine || t.gapAt(i+1) < newLine {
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
		n, _ := slices.BinarySearch(t.lineStarts(), int(t.tokens[max(i, 0)].start)+1)
		return n
	}
	return line(min(s.from, s.to-1)), line(s.to - 1)
}
