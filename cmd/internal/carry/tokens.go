package carry

import (
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"dedupe/segment"
	"dedupe/segment/prose"
)

func newText(source string) *text {
	t := &text{source: source, tokens: make([]token, 0, len(source)/4), keys: make([]rune, 0, len(source)/4)}
	if t.loneCR = segment.LineEnd(source) == "\r"; t.loneCR {
		t.source = strings.ReplaceAll(source, "\r", "\n")
	}
	t.lineStarts = sync.OnceValue(func() []int { return lineStarts(t.source) })
	t.sentenceStarts, t.headings = t.index(t.opensAt), t.index(t.opensHeading)
	t.blockStarts = t.index(func(i int) bool { return t.gapAt(i) >= newLine })
	t.runStarts = t.index(func(i int) bool { return t.gapAt(i) >= blankLine })
	r := lineReader{text: t, gap: edge}
	for line := range segment.Lines(t.source) {
		if r.read(line); line.Kind == segment.FrontMatterLine {
			t.body = len(t.tokens)
		}
	}
	return t
}

// withOwnLineEnds undoes, in a text that was made from this one, what newText did to lone carriage returns.
func (t *text) withOwnLineEnds(source string) string {
	if t.loneCR {
		return strings.ReplaceAll(source, "\n", "\r")
	}
	return source
}

// A lineReader adds a file's lines to a text.
type lineReader struct {
	*text
	gap     gap   // before the next token
	margins []int // of the items that are open
	inFence bool
	inCode  bool // or in front matter
}

func (r *lineReader) read(line segment.Line) {
	if line.Text == "" {
		r.gap = max(r.gap, blankLine)
		return
	}
	r.inCode = r.inFence || line.Kind == segment.FrontMatterLine
	alone := line.Kind != segment.ProseLine
	if alone && line.Signs == 0 {
		r.gap = max(r.gap, newLine)
	}
	if line.Lead == "" && r.gap >= newLine && !r.inCode {
		r.margins = r.margins[:0]
	}
	if line.Marker != "" {
		r.mark(item, line.Start+len(line.Lead), len(line.Marker))
		if !r.inCode {
			r.tokens[len(r.tokens)-1].depth = r.nest(len(line.Lead))
		}
	}
	switch line.Kind {
	case segment.FenceLine:
		r.mark(fence, line.TextStart, line.Signs)
		r.inFence = !r.inFence
		r.inCode = r.inFence
	case segment.HeadingLine:
		r.mark(heading, line.TextStart, line.Signs)
	}
	first := len(r.keys)
	if r.readWords(line.TextStart+line.Signs, line.Text[line.Signs:]); line.IsTableRule() {
		for i := first; i < len(r.keys); i++ { // its length is padding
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

// readWords adds the tokens of a line's text, which stands at an offset. A relative destination is one token.
func (r *lineReader) readWords(offset int, line string) {
	done := 0
	for span := range prose.Tokens(line) {
		if span.Start < done {
			continue
		} else if span.Start > done {
			r.gap = max(r.gap, spaced)
		}
		t, name := token{start: int32(offset + span.Start)}, span.In(line)
		if strings.HasSuffix(line[:span.Start], "](") && !r.inFence {
			if destination := relativeDestination(line[span.Start:]); destination != "" {
				t.kind, name = link, destination
			}
		}
		done = span.Start + len(name)
		t.end = int32(offset + done)
		switch first, _ := utf8.DecodeRuneInString(name); {
		case t.kind == link:
			t.weight, name = wordWeight, strings.TrimLeft(name, "./")
		case prose.IsSpacedLetter(first):
			t.weight = wordWeight
		case unicode.IsLetter(first):
			t.weight = wordWeight / 2
		}
		r.add(t, hash(name))
	}
}

// relativeDestination returns the relative path that a link's destination opens with, or "".
func relativeDestination(text string) string {
	n := strings.IndexAny(text, ")# ")
	if n <= 0 || text[0] == '/' || strings.ContainsAny(text[:n], ":{$<(") {
		return ""
	}
	return text[:n]
}

func (r *lineReader) add(t token, key rune) {
	t.gap, t.code = r.gap, r.inCode
	if t.opens = t.gap >= newLine; !t.opens && !t.code {
		last := r.tokens[len(r.tokens)-1]
		t.opens = last.weight == 0 && last.kind == word && prose.EndsSentence(r.source[:last.end], t.gap != glued, t.gap == wrapped)
	}
	r.tokens, r.keys, r.gap = append(r.tokens, t), append(r.keys, key), glued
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
