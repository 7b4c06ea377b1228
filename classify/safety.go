package classify

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"dedupe/segment"
	"dedupe/segment/prose"
)

// safetyMarkers are the rules of the safety floor, by kind.
type safetyMarkers struct {
	tags, openers, phrases, anyCase [][]byte
}

func parseSafetyMarkers(table string, extraPhrases []string) (*safetyMarkers, error) {
	rows, err := parseTable(table)
	if err != nil {
		return nil, err
	}
	all := &safetyMarkers{}
	for _, row := range rows {
		var alone safetyMarkers
		if !alone.add(row.kind, row.value) {
			return nil, fmt.Errorf("unknown kind %q", row.kind)
		}
		if err := row.check(func(example string) bool { return alone.foundIn([]byte(example)) }); err != nil {
			return nil, err
		}
		all.add(row.kind, row.value)
	}
	for _, phrase := range extraPhrases {
		all.add("phrase", phrase)
	}
	return all, nil
}

func (m *safetyMarkers) add(kind, marker string) (known bool) {
	plain := flatten([]byte(marker))
	switch kind {
	case "tag":
		m.tags = append(m.tags, append([]byte("<"), plain...))
	case "opener":
		m.openers = append(m.openers, plain)
	case "phrase":
		m.phrases = append(m.phrases, plain)
	case "any-case":
		m.anyCase = append(m.anyCase, bytes.ToLower(plain))
	default:
		return false
	}
	return true
}

// foundIn reports whether markdown text carries a marker.
func (m *safetyMarkers) foundIn(text []byte) bool {
	mayHold := func(marker []byte) bool { return bytes.Contains(text, firstWord(marker)) }
	if slices.ContainsFunc(m.openers, mayHold) {
		lineEnd := []byte{'\n'}
		if !bytes.Contains(text, lineEnd) {
			lineEnd[0] = '\r'
		}
		for line := range bytes.SplitSeq(text, lineEnd) {
			if m.opensLine(line) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.tags, func(tag []byte) bool { return hasTag(text, tag) }) ||
		slices.ContainsFunc(m.phrases, mayHold) && containsAny(flatten(text), m.phrases) ||
		slices.ContainsFunc(m.anyCase, func(marker []byte) bool { return mayHoldInAnyCase(text, marker) }) && containsAny(bytes.ToLower(flatten(text)), m.anyCase)
}

// firstWord returns the ASCII letters that open a marker. They stand in the
// source as they are, so looking for them spares most blocks the full test.
func firstWord(marker []byte) []byte {
	n := 0
	for n < len(marker) && prose.IsASCIIWord(marker[n]) {
		n++
	}
	return marker[:n]
}

// mayHoldInAnyCase looks for the punctuation that follows a marker's first word, with the letters after it.
func mayHoldInAnyCase(text, marker []byte) bool {
	tail := marker[len(firstWord(marker)):]
	if len(tail) == 0 || tail[0] == ' ' || tail[0] >= utf8.RuneSelf {
		return true
	}
	tail = tail[:min(len(tail), 2)]
	for at := bytes.IndexByte(text, tail[0]); at >= 0; at = bytes.IndexByte(text, tail[0]) {
		if bytes.EqualFold(text[at:min(len(text), at+len(tail))], tail) {
			return true
		}
		text = text[at+1:]
	}
	return false
}

func (m *safetyMarkers) opensLine(line []byte) bool {
	isDecoration := func(r rune) bool { return !unicode.IsLetter(r) && r != '`' && r != '<' }
	if line = bytes.TrimLeftFunc(line, isDecoration); len(line) > 1 && line[0]|0x20 == 'x' && line[1] == ']' {
		line = bytes.TrimLeftFunc(line[1:], isDecoration) // a ticked box
	}
	for _, opener := range m.openers {
		if !bytes.HasPrefix(line, opener[:min(len(opener), 2)]) {
			continue
		}
		rest, found := bytes.CutPrefix(flatten(line), opener)
		if next, _ := utf8.DecodeRune(rest); found && !unicode.In(next, unicode.Latin, unicode.Digit) {
			return true
		}
	}
	return false
}

func hasTag(text, open []byte) bool {
	for {
		_, rest, found := bytes.Cut(text, open)
		if !found || len(rest) == 0 {
			return false
		}
		if next, _ := utf8.DecodeRune(rest); next == '>' || unicode.IsSpace(next) {
			return true
		}
		text = rest
	}
}

func containsAny(text []byte, phrases [][]byte) bool {
	return slices.ContainsFunc(phrases, func(phrase []byte) bool { return len(phrase) > 0 && bytes.Contains(text, phrase) })
}

// flatten drops emphasis and turns each run of white space into one space.
func flatten(text []byte) []byte {
	text = norm.NFC.Bytes(text)
	flat := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == 0xc2 && bytes.HasPrefix(text[i:], []byte("\u00a0")) {
			c = ' '
			i++
		}
		switch c {
		case '*':
		case '_':
			if i > 0 && i+1 < len(text) && prose.IsASCIIWord(text[i-1]) && prose.IsASCIIWord(text[i+1]) {
				flat = append(flat, c)
			}
		case ' ', '\t', '\r', '\n':
			if len(flat) > 0 && flat[len(flat)-1] != ' ' {
				flat = append(flat, ' ')
			}
		default:
			flat = append(flat, c)
		}
	}
	return flat
}

// protection says which blocks of a document the safety floor covers. Most
// blocks are in no pair, so each answer is worked out on demand.
type protection struct {
	doc     *segment.Document
	markers *safetyMarkers
	answers []answer // by block
}

type answer uint8

const (
	unknown answer = iota
	yes
	no
)

// newProtection starts by covering every block of each outermost tag section
// that carries a marker anywhere.
func newProtection(doc *segment.Document, markers *safetyMarkers) *protection {
	p := &protection{doc, markers, make([]answer, len(doc.Blocks))}
	depth, opener := 0, 0
	for i, block := range doc.Blocks {
		if depth == 0 {
			opener = i
		}
		for _, part := range block.Parts {
			depth += int(part.Nesting)
		}
		if depth == 0 && opener < i && p.marked(opener, i) {
			for inside := opener; inside <= i; inside++ {
				p.answers[inside] = yes
			}
		}
	}
	return p
}

func (p *protection) marked(firstBlock, lastBlock int) bool {
	last := p.doc.Blocks[lastBlock].Parts
	return p.markers.foundIn(p.doc.Source[p.doc.Blocks[firstBlock].Parts[0].Start:last[len(last)-1].End])
}

func (p *protection) covers(block int32) bool {
	if p.answers[block] == unknown {
		p.answers[block] = no
		if p.marked(int(block), int(block)) || p.markers.foundIn([]byte(strings.Join(p.doc.Blocks[block].HeadingChain, "\n"))) {
			p.answers[block] = yes
		}
	}
	return p.answers[block] == yes
}

// protected reports whether the safety floor covers any block that a range touches.
func (fs files) protected(s partRange, markers *safetyMarkers) bool {
	f := &fs[s.file]
	if f.protection == nil {
		f.protection = newProtection(f.doc, markers)
	}
	first, last := fs.blockRange(s)
	for block := first; block <= last; block++ {
		if f.protection.covers(block) {
			return true
		}
	}
	return false
}
