package segment

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
)

// Most blocks start in the first column and can be read in only one way. Those
// are told here, at a fraction of goldmark's cost; any doubt is left to it.

// An opening is what a line would start, if it stood after a blank one.
type opening uint8

const (
	doubtful opening = iota
	blank
	indented
	opensHeading
	opensCode
	opensBullet
	opensStep
	opensProse
	dashes
)

// These stand in for goldmark's nodes, and are only read.
var (
	plainHeadings = [...]ast.Node{ast.NewHeading(1), ast.NewHeading(2), ast.NewHeading(3), ast.NewHeading(4), ast.NewHeading(5), ast.NewHeading(6)}
	plainCode     = ast.NewFencedCodeBlock(nil)
	plainItem     = ast.NewListItem(0)
	plainBreak    = ast.NewThematicBreak()
	plainProse    = ast.NewParagraph()
)

// openingOf also returns the width of the line's marks or indentation. Past the end, all is blank.
func (l lines) openingOf(n int) (opening, int) {
	if n == l.count() {
		return blank, 0
	}
	line := l.at(n)
	run := 1
	for run < len(line) && line[run] == line[0] {
		run++
	}
	switch first, rest := line[0], line[run:]; {
	case opensWords(line):
		return opensProse, 0
	case first <= ' ' && len(bytes.TrimLeft(line, " \t\r\n")) == 0:
		return blank, 0
	case first == ' ' && rest[0] != '\t':
		return indented, run
	case first == '#' && run <= len(plainHeadings) && len(rest) > 0 && rest[0] == ' ':
		return opensHeading, run
	case first == '-' && run >= 3 && len(bytes.TrimLeft(rest, "\r\n")) == 0:
		return dashes, 0
	case first == '`' && run >= 3 && bytes.IndexByte(rest, '`') < 0:
		return opensCode, run
	case (first == '-' || first == '*') && len(line) > 2 && line[1] == ' ' && opensWords(line[2:]):
		return opensBullet, 2
	case '0' <= first && first <= '9' && len(line) > 3 && line[1] == '.' && line[2] == ' ' && opensWords(line[3:]):
		return opensStep, 3
	}
	return doubtful, 0
}

// opensWords reports whether text can start no block but a paragraph.
func opensWords(text []byte) bool {
	if len(text) > 2 && text[0] == '*' && text[1] == '*' {
		text = text[2:]
	} else if len(text) > 1 && text[0] == '`' {
		return text[1] != '`'
	}
	return 'a' <= text[0]|0x20 && text[0]|0x20 <= 'z' || text[0] > 0xc2 || text[0] == '|' || text[0] == '[' || text[0] == '"'
}

// plainBlock returns the block that starts at a line where nothing is open, and the line after it. It returns nil in doubt.
func (l lines) plainBlock(first int) (ast.Node, int) {
	kind, width := l.openingOf(first)
	switch kind {
	case blank:
		return plainProse, first + 1
	case opensHeading:
		return plainHeadings[width-1], first + 1
	case dashes:
		return plainBreak, first + 1
	case opensCode:
		return l.plainFence(first, width)
	case doubtful, indented:
		return nil, 0
	}
	afterBlank := false
	for n := first + 1; n <= l.count(); n++ {
		next, indent := l.openingOf(n)
		ends := n == l.count() || next == opensHeading || next == opensCode || next == opensBullet
		switch {
		case kind == opensProse && (ends || next == blank):
			return plainProse, n
		case kind == opensProse && next == opensProse:
		case kind == opensProse:
			return nil, 0
		case ends, next == opensStep && kind == opensStep, afterBlank && next != blank && l.at(n)[0] > ' ':
			return plainItem, n
		case next == blank, next == indented && indent >= width && l.at(n)[indent] != '<' && !hasFenceMark(l.at(n)):
			afterBlank = next == blank
		default:
			return nil, 0
		}
	}
	return nil, 0
}

func hasFenceMark(line []byte) bool {
	return bytes.Contains(line, []byte("```")) || bytes.Contains(line, []byte("~~~"))
}

func (l lines) plainFence(first, width int) (ast.Node, int) {
	for n := first + 1; n < l.count(); n++ {
		if line := l.at(n); (line[0] == '`' || line[0] == ' ') && bytes.Contains(line[:min(len(line), 6)], []byte("```")) {
			if marks := bytes.TrimRight(line, "\r\n"); len(marks) < width || len(bytes.Trim(marks, "`")) > 0 {
				break
			}
			return plainCode, n + 1
		}
	}
	return nil, 0
}

// nextStart returns the first line after another that follows a blank one and
// starts in the first column. Only a fence or raw HTML can be open across it.
func (l lines) nextStart(after int) int {
	for n := after + 2; n < l.count(); n++ {
		if before, _ := l.openingOf(n - 1); before == blank && l.at(n)[0] > ' ' {
			return n
		}
	}
	return l.count()
}
