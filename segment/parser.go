package segment

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// blockParser has no inline parsers, tables or link definitions: none moves a
// top-level boundary, and each has inputs on which it stalls.
var blockParser = parser.NewParser(parser.WithBlockParsers(
	util.Prioritized(parser.NewSetextHeadingParser(), 100),
	util.Prioritized(parser.NewThematicBreakParser(), 200),
	util.Prioritized(leanLists{parser.NewListParser()}, 300),
	util.Prioritized(leanItems{parser.NewListItemParser()}, 400),
	util.Prioritized(parser.NewCodeBlockParser(), 500),
	util.Prioritized(leanHeadings{parser.NewATXHeadingParser()}, 600),
	util.Prioritized(leanFences{parser.NewFencedCodeBlockParser()}, 700),
	util.Prioritized(parser.NewBlockquoteParser(), 800),
	util.Prioritized(htmlParser{parser.NewHTMLBlockParser()}, 900),
	util.Prioritized(leanParagraphs{parser.NewParagraphParser()}, 1000),
))

var (
	tagPattern = regexp.MustCompile(`^<(/?)(\pL[\pL\pM\pN_:.-]*)(?:\s(?:"[^"]*"|'[^']*'|[^<>])*)?>$`)
	// rawHTML opens the HTML blocks that end at a marker of their own.
	rawHTML     = regexp.MustCompile(`(?i)^<(?:[!?]|(?:script|pre|style|textarea)(?:[\s>]|$))`)
	kindTagLine = ast.NewNodeKind("TagLine")
)

// tagLine is a tag alone on its line.
type tagLine struct {
	ast.BaseBlock
	name    string
	closing bool
}

func (*tagLine) Kind() ast.NodeKind { return kindTagLine }

func (t *tagLine) Dump(source []byte, level int) { ast.DumpHelper(t, source, level, nil, nil) }

// htmlParser keeps a tag from swallowing the lines below it. CommonMark runs
// such a block to the next blank line, hiding headings and fence openers.
type htmlParser struct{ parser.BlockParser }

func (p htmlParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	line = bytes.TrimSpace(line)
	if rawHTML.Match(line) {
		return p.BlockParser.Open(parent, reader, pc)
	}
	name, closing, isTag := readTag(line)
	if !isTag {
		return nil, parser.NoChildren
	}
	reader.AdvanceToEOL()
	return &tagLine{name: name, closing: closing}, parser.NoChildren
}

// readTag reads a line that is one tag, of the kind that has a partner.
func readTag(line []byte) (name string, closing, isTag bool) {
	tag := tagPattern.FindSubmatch(line)
	if tag == nil || bytes.HasSuffix(line, []byte("/>")) || bytes.HasPrefix(tag[2], []byte("mailto:")) {
		return "", false, false
	}
	return string(tag[2]), len(tag[1]) > 0, true
}

func (p htmlParser) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	if node.Kind() == kindTagLine {
		return parser.Close
	}
	return p.BlockParser.Continue(node, reader, pc)
}
