package segment

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Only where a node starts matters here. These wrappers keep goldmark's
// decisions but not its record of each line, which is most of its cost.

// leanParagraphs keeps one empty segment at a paragraph's start, where a setext heading looks for it.
type leanParagraphs struct{ parser.BlockParser }

func (p leanParagraphs) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		start := node.Lines().At(0).Start
		node.Lines().Set(0, text.NewSegment(start, start))
	}
	return node, state
}

func (leanParagraphs) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	if line, _ := reader.PeekLine(); util.IsBlank(line) {
		return parser.Close
	}
	reader.AdvanceToEOL()
	return parser.Continue | parser.NoChildren
}

func (leanParagraphs) Close(ast.Node, text.Reader, parser.Context) {}

type leanFences struct{ parser.BlockParser }

func (p leanFences) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if node.Parent().Kind() == ast.KindDocument && skipPlainCode(reader) {
		return parser.Continue | parser.NoChildren
	}
	state := p.BlockParser.Continue(node, reader, pc)
	node.Lines().SetSliced(0, 0)
	return state
}

// skipPlainCode moves to the end of the last line in a row that cannot close a
// fence, and reports whether there was one.
func skipPlainCode(reader text.Reader) bool {
	mayClose := func(rest []byte) bool {
		rest = bytes.TrimLeft(rest, " \t")
		return len(rest) == 0 || rest[0] == '`' || rest[0] == '~'
	}
	line, at := reader.PeekLine()
	if mayClose(line) {
		return false
	}
	for !mayClose(reader.Source()[at.Stop:]) {
		reader.AdvanceLine()
		_, at = reader.PeekLine()
	}
	reader.AdvanceToEOL()
	return true
}

type leanHeadings struct{ parser.BlockParser }

func (leanHeadings) Close(node ast.Node, _ text.Reader, _ parser.Context) { node.Lines().Clear() }

// leanItems does not look inside a top-level bullet that is one line of words.
type leanItems struct{ parser.BlockParser }

func (p leanItems) Open(list ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, at := reader.PeekLine()
	node, state := p.BlockParser.Open(list, reader, pc)
	if node == nil || list.Parent().Kind() != ast.KindDocument || !opensPlainBullet(line) || !opensPlainBullet(reader.Source()[at.Stop:]) {
		return node, state
	}
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

func opensPlainBullet(text []byte) bool {
	isLetter := func(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
	return len(text) > 4 && text[0] == '-' && text[1] == ' ' && (isLetter(text[2]) || isLetter(text[4]) && (text[2] == '*' || text[2] == '`'))
}

// leanLists does not work out whether a list is tight.
type leanLists struct{ parser.BlockParser }

func (leanLists) Close(ast.Node, text.Reader, parser.Context) {}
