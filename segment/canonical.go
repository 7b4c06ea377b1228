package segment

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Canonical appends to dst a form of the part's text that is the same for
// copies that differ only in line ends, wrapping, spacing, list-marker style or
// how accents are encoded. Inside code, wrapping and spacing do count, except
// for trailing spaces.
// Each list item, table row and line of code is a line of the result.
//
// Baselines hold digests of it, so it keeps its own reading of lines and scripts, which may not change.
func (d *Document) Canonical(dst []byte, part Part) []byte {
	c := canonicalizer{out: dst, lineStart: len(dst)}
	text := d.Source[part.Start:part.End]
	c.ascii = isASCII(text)
	end := lineEndOf(text)
	if part.Kind == Code && !opensFence(bytes.TrimSpace(text)) {
		c.fence = []byte{0} // indented code: no line closes it
	}
	for len(text) > 0 {
		line := text
		if n := bytes.IndexByte(text, end); n >= 0 {
			line, text = text[:n], text[n+1:]
		} else {
			text = nil
		}
		line = bytes.TrimSuffix(line, []byte{'\r'})
		if c.fence != nil {
			c.codeLine(line)
		} else {
			c.proseLine(line, part.Kind)
		}
	}
	c.endLine()
	return c.out
}

type canonicalizer struct {
	out         []byte
	lineStart   int
	fence       []byte // the marks that opened the fence we are in
	fenceIndent int
	itemIndents []int
	quoted      bool
	ascii       bool // the whole part is
	spanTicks   int  // the backticks that opened the code span we are in
}

func (c *canonicalizer) endLine() {
	if len(c.out) > c.lineStart {
		c.out = append(c.out, '\n')
	}
	c.lineStart, c.spanTicks = len(c.out), 0
}

func opensFence(text []byte) bool {
	return bytes.HasPrefix(text, []byte("~~~")) ||
		bytes.HasPrefix(text, []byte("```")) && bytes.IndexByte(firstLine(bytes.TrimLeft(text, "`")), '`') < 0
}

func firstLine(text []byte) []byte {
	if n := bytes.IndexAny(text, "\r\n"); n >= 0 {
		return text[:n]
	}
	return text
}

func (c *canonicalizer) codeLine(line []byte) {
	text := bytes.TrimSpace(line)
	if c.quoted {
		text = bytes.TrimLeft(text, "> ")
	}
	if bytes.HasPrefix(text, c.fence) && len(bytes.TrimLeft(text, string(c.fence[:1]))) == 0 {
		c.out, c.fence = append(c.out, "```"...), nil
		c.endLine()
		return
	}
	for n := 0; n < c.fenceIndent && len(line) > 0 && line[0] == ' '; n++ {
		line = line[1:]
	}
	// Editors add and strip trailing spaces, which change nothing unless they undo a line continuation.
	if len(line) > 0 && line[len(line)-1] <= ' ' {
		if trimmed := bytes.TrimRight(line, " \t"); !bytes.HasSuffix(trimmed, []byte{'\\'}) {
			line = trimmed
		}
	}
	c.out = append(append(c.out, c.composed(line)...), '\n')
	c.lineStart = len(c.out)
}

func (c *canonicalizer) proseLine(line []byte, kind Kind) {
	text, indent := line, 0
	if len(line) > 0 && (line[0] <= ' ' || !c.ascii) {
		text = bytes.TrimLeftFunc(line, unicode.IsSpace)
		indent = utf8.RuneCount(line[:len(line)-len(text)])
	}
	if len(text) > 0 && text[0] == '>' {
		if !c.quoted {
			c.endLine()
			c.out, c.quoted = append(c.out, '>', '\n'), true
			c.lineStart = len(c.out)
		}
		text = bytes.TrimLeft(text, ">")
	}
	text = bytes.TrimSpace(text)
	if len(text) == 0 {
		c.endLine()
		return
	}
	if marker := MarkerLength(text); marker > 0 && (kind == Item || c.quoted) {
		c.startItem(indent)
		text = bytes.TrimSpace(text[marker:])
	}
	switch {
	case opensFence(text):
		info := bytes.TrimLeft(text, string(text[:1]))
		c.endLine()
		c.fence, c.fenceIndent = text[:len(text)-len(info)], indent
		c.out = append(append(c.out, "```"...), bytes.TrimSpace(info)...)
		c.endLine()
	case len(text) > 0 && text[0] == '|':
		c.endLine()
		if len(bytes.Trim(text, "|-: \t\u00a0")) > 0 {
			c.words(text)
			c.endLine()
		}
	default:
		c.words(text)
	}
}

// startItem writes one dash for each level of nesting.
func (c *canonicalizer) startItem(indent int) {
	c.endLine()
	for n := len(c.itemIndents); n > 0 && c.itemIndents[n-1]+1 >= indent; n-- {
		c.itemIndents = c.itemIndents[:n-1]
	}
	c.itemIndents = append(c.itemIndents, indent)
	for range c.itemIndents {
		c.out = append(c.out, '-')
	}
}

// words appends trimmed text to the current line, one space between words.
func (c *canonicalizer) words(text []byte) {
	spaced := len(c.out) > c.lineStart
	if c.ascii && len(text) > 0 && bytes.IndexByte(text, '`') < 0 && bytes.IndexByte(text, '\t') < 0 && !hasDoubleSpace(text) {
		if spaced {
			c.out = append(c.out, ' ')
		}
		c.out = append(c.out, text...)
		return
	}
	text = c.composed(text)
	for i := 0; i < len(text); {
		r, size := rune(text[i]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(text[i:])
		}
		if r == ' ' || r == '\t' || r == '\u00a0' {
			if spaced = c.spanTicks == 0; !spaced {
				c.out = append(c.out, ' ')
			}
			i += size
			continue
		}
		if spaced && !c.joinsWithoutSpace(r) {
			c.out = append(c.out, ' ')
		}
		spaced = false
		if r == '`' {
			size = len(text) - i - len(bytes.TrimLeft(text[i:], "`"))
			switch c.spanTicks {
			case 0:
				c.spanTicks = size
			case size:
				c.spanTicks = 0
			}
		} else {
			size += plainRun(text[i+size:])
		}
		c.out = append(c.out, text[i:i+size]...)
		i += size
	}
}

func (c *canonicalizer) composed(text []byte) []byte {
	if c.ascii || norm.NFC.QuickSpan(text) == len(text) {
		return text
	}
	return norm.NFC.Bytes(text)
}

// plainRun returns how many leading bytes can be copied as they are: ASCII
// words with single spaces between them.
func plainRun(text []byte) int {
	plain := func(b byte) bool { return b > ' ' && b < utf8.RuneSelf && b != '`' }
	n := 0
	for n < len(text) && (plain(text[n]) || text[n] == ' ' && n > 0 && n+1 < len(text) && plain(text[n+1])) {
		n++
	}
	return n
}

// joinsWithoutSpace reports whether a gap before next may be only a line break
// in a script that is written without spaces.
func (c *canonicalizer) joinsWithoutSpace(next rune) bool {
	if next < utf8.RuneSelf && c.out[len(c.out)-1] < utf8.RuneSelf {
		return false
	}
	previous, _ := utf8.DecodeLastRune(c.out)
	afterMarker := len(bytes.TrimLeft(c.out[c.lineStart:], "-")) == 0
	return !afterMarker && (unspaced(previous) || unspaced(next))
}

func unspaced(r rune) bool {
	const cjkPunctuation, katakanaEnd, fullWidth, fullWidthEnd = 0x3000, 0x30ff, 0xff00, 0xffef
	return cjkPunctuation <= r && r <= katakanaEnd || fullWidth <= r && r <= fullWidthEnd ||
		unicode.In(r, unicode.Han, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}
