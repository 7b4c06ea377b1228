package segment

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/segment/splice"
)

// A Line is one line of markdown, taken apart. It shows what lies inside a [Part]: nested items, rows and code.
type Line struct {
	splice.Span     // with its line end, and without a byte order mark
	Number      int // from 1
	Kind        LineKind
	// Lead is its indentation and, outside code, its quote marks.
	Lead string
	// Marker is the bullet or number after the lead, if there is one. In code only a number counts.
	Marker string
	// Text is the rest, without the space around it. Its first Signs bytes mark a heading or a fence.
	Text      string
	TextStart int
	Signs     int
	// Language is what follows the opener of the fence that it is in, or is.
	Language string
}

// A LineKind says what a [Line] is.
type LineKind uint8

// The kinds of line. Those from RowLine on never continue another, or are continued.
const (
	BlankLine LineKind = iota
	ProseLine
	RowLine    // of a table
	MarkupLine // a tag alone, the edge of a container, a rule or a heading's underline
	HeadingLine
	FenceLine // opens or closes code
	CodeLine
	FrontMatterLine
)

// InCode reports whether the line is fenced code, or a fence itself.
func (l Line) InCode() bool { return l.Kind == FenceLine || l.Kind == CodeLine }

// IsTableRule reports whether the line is the one under a table's header.
func (l Line) IsTableRule() bool { return l.Kind == RowLine && strings.Trim(l.Text, "|-: \t") == "" }

// Lines yields the lines of a file or of whole parts. It builds no tree, so a caller pays only for what it reads.
func Lines(source string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		r, end := lineReader{matterEnd: FrontMatterEnd(source)}, LineEnd(source)
		at := len(source) - len(strings.TrimPrefix(source, string(byteOrderMark)))
		for number := 1; at < len(source); number++ {
			line, rest, _ := strings.Cut(source[at:], end[len(end)-1:])
			l := r.read(at, strings.TrimRight(line, " \t\r"))
			l.Start, l.End, l.Number = at, len(source)-len(rest), number
			if at = l.End; !yield(l) {
				return
			}
		}
	}
}

// LineEnd returns how a text's first line ends, or a line feed. CR counts only in a text with no LF.
func LineEnd(text string) string {
	switch n := strings.IndexByte(text, '\n'); {
	case n > 0 && text[n-1] == '\r':
		return "\r\n"
	case n < 0 && strings.Contains(text, "\r"):
		return "\r"
	}
	return "\n"
}

// FrontMatterEnd returns the offset after a file's YAML or TOML front matter, or 0.
func FrontMatterEnd(source string) int {
	start := strings.TrimLeft(source, "\ufeff \t\r\n")
	if !strings.HasPrefix(start, "---") && !strings.HasPrefix(start, "+++") {
		return 0
	}
	text := indexLines([]byte(source))
	if first := text.bodyStart(); first > 0 {
		return int(text.starts[first])
	}
	return 0
}

type lineReader struct {
	matterEnd       int
	fence, language string // of the code being read
}

func (r *lineReader) read(offset int, line string) Line {
	rest := strings.TrimLeft(line, " \t>")
	if r.fence != "" && !strings.HasPrefix(rest, r.fence) {
		rest = strings.TrimLeft(line, " \t") // in code, > is a sign
	}
	l := Line{Lead: line[:len(line)-len(rest)], Language: r.language}
	verbatim := r.fence != "" || offset < r.matterEnd
	// A year that ends a wrapped sentence is no step.
	if n := MarkerLength(rest); n < len(rest) && n <= len("999.") && (n > 1 || !verbatim) {
		l.Marker, rest = rest[:n], strings.TrimLeft(rest[n:], " \t")
	}
	l.Text, l.TextStart = rest, offset+len(line)-len(rest)
	switch signs := openingSigns(rest); {
	case offset < r.matterEnd && rest != "":
		l.Kind = FrontMatterLine
	case r.fence != "" && rest == signs && strings.HasPrefix(signs, r.fence):
		l.Kind, l.Signs, r.fence, r.language = FenceLine, len(signs), "", ""
	case rest == "" && r.fence != "":
		l.Kind = CodeLine
	case rest == "":
	case verbatim:
		l.Kind = CodeLine
	case len(signs) >= 3 && signs[0] != '#' && !strings.Contains(rest[len(signs):], "`"):
		r.fence, r.language = signs, strings.ToLower(strings.TrimSpace(rest[len(signs):]))
		l.Kind, l.Signs, l.Language = FenceLine, len(signs), r.language
	case strings.HasPrefix(rest[len(signs):], " ") && signs[0] == '#' && len(signs) <= 6:
		l.Kind, l.Signs = HeadingLine, len(signs)
	case l.Marker == "":
		l.Kind = kindOfText(rest)
	default:
		l.Kind = ProseLine
	}
	return l
}

func kindOfText(text string) LineKind {
	switch {
	case text[0] == '|':
		return RowLine
	case text[0] == '<' && text[len(text)-1] == '>', strings.HasPrefix(text, "{%") && text[len(text)-1] == '}':
		return MarkupLine
	case strings.HasPrefix(text, "---"), strings.HasPrefix(text, "==="), strings.HasPrefix(text, ":::"):
		return MarkupLine
	}
	return ProseLine
}

func openingSigns(text string) string {
	if text == "" || strings.IndexByte("#`~", text[0]) < 0 {
		return ""
	}
	return text[:len(text)-len(strings.TrimLeft(text, text[:1]))]
}

// MarkerLength returns the size of the bullet or number that opens a text, or 0.
func MarkerLength[T string | []byte](text T) int {
	const maxDigits = 9
	n := 0
	for n < min(len(text), maxDigits) && '0' <= text[n] && text[n] <= '9' {
		n++
	}
	signs := "-*+"
	if n > 0 {
		signs = ".)"
	}
	if n == len(text) || strings.IndexByte(signs, text[n]) < 0 {
		return 0
	}
	next, _ := utf8.DecodeRuneInString(string(text[n+1 : min(n+1+utf8.UTFMax, len(text))]))
	if n+1 < len(text) && !unicode.IsSpace(next) {
		return 0
	}
	return n + 1
}

// HoldsCommands reports whether a fence of some language holds what an agent runs, and not an example.
func HoldsCommands(language string) bool {
	return slices.Contains([]string{"", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh", "ps1", "cmd", "bat"}, language)
}

// WithoutFrontMatter returns what follows a file's front matter.
func WithoutFrontMatter(source []byte) []byte {
	if head := bytes.TrimPrefix(source, []byte("\ufeff")); !bytes.HasPrefix(head, []byte("---")) && !bytes.HasPrefix(head, []byte("+++")) {
		return source
	}
	return source[FrontMatterEnd(string(source)):]
}

// CutLine returns a text's first line, and what follows its end.
func CutLine(text []byte) (line, rest []byte) {
	n := bytes.IndexAny(text, "\r\n")
	switch {
	case n < 0:
		return text, nil
	case bytes.HasPrefix(text[n:], []byte("\r\n")):
		return text[:n], text[n+2:]
	}
	return text[:n], text[n+1:]
}
