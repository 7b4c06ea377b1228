package segment

import (
	"bytes"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dedupe/segment/splice"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// maxBrackets bounds the text given to goldmark, whose link parser is quadratic.
const maxBrackets = 4000

// linkParser has no HTML blocks, because an agent follows a link that stands
// directly under a tag, and no emphasis, on which goldmark can stall.
var linkParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	),
	parser.WithInlineParsers(
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewRawHTMLParser(), 400),
	),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
)

var (
	urlScheme     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`) })
	htmlAttribute = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\s(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)')`) })
)

// A Link is a relative destination in some text.
type Link struct {
	splice.Span        // of the destination, less its suffix
	File        string // decoded; empty in a link to the same file
	Suffix      string // from the # or ? on, as written
}

// RelativeLinks returns, in order, the relative destinations of the links,
// images, link definitions and HTML attributes outside code. It reports false
// if there are too many to read.
func RelativeLinks(src []byte) ([]Link, bool) {
	if !mayHaveLinks(src) {
		return nil, true
	}
	if bytes.Count(src, []byte("[")) > maxBrackets {
		return nil, false
	}
	var links []Link
	add := func(destination []byte) {
		// A destination is a slice of src, so its capacity gives its offset.
		start := cap(src) - cap(destination)
		if len(destination) == 0 || start < 0 || start+len(destination) > len(src) || &src[start] != &destination[0] {
			return
		}
		if l, ok := parseDestination(string(destination), start); ok {
			links = append(links, l)
		}
	}
	_ = ast.Walk(linkParser.Parse(text.NewReader(src)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			eachDestination(node, src, add)
		}
		return ast.WalkContinue, nil
	})
	slices.SortFunc(links, func(a, b Link) int { return a.Start - b.Start })
	return links, true
}

func mayHaveLinks(src []byte) bool {
	return bytes.Contains(src, []byte("](")) || bytes.Contains(src, []byte("]:")) ||
		bytes.IndexByte(src, '<') >= 0 && mayHaveAttribute(src) && htmlAttribute().Match(src)
}

// mayHaveAttribute spares most files the pattern, which is slow.
func mayHaveAttribute(src []byte) bool {
	lower := bytes.ToLower(src)
	return bytes.Contains(lower, []byte("href")) || bytes.Contains(lower, []byte("src=")) || bytes.Contains(lower, []byte("src "))
}

func eachDestination(node ast.Node, src []byte, visit func([]byte)) {
	switch node := node.(type) {
	case *ast.Link:
		if node.Reference == nil {
			visit(node.Destination)
		}
	case *ast.Image:
		if node.Reference == nil {
			visit(node.Destination)
		}
	case *ast.LinkReferenceDefinition:
		if !bytes.HasPrefix(node.Label, []byte("^")) { // a footnote of one word
			visit(node.Destination)
		}
	case *ast.RawHTML:
		for i := range node.Segments.Len() {
			line := node.Segments.At(i)
			tag := src[line.Start:line.Stop]
			for _, at := range htmlAttribute().FindAllSubmatchIndex(tag, -1) {
				visit(tag[max(at[2], at[4]):max(at[3], at[5])])
			}
		}
	}
}

func parseDestination(raw string, start int) (Link, bool) {
	if urlScheme().MatchString(raw) || strings.ContainsAny(raw[:1], "/~${?") {
		return Link{}, false
	}
	end := strings.IndexAny(raw, "#?")
	if end < 0 {
		end = len(raw)
	}
	file := string(util.UnescapePunctuations([]byte(raw[:end])))
	if decoded, err := url.PathUnescape(file); err == nil {
		file = decoded
	}
	return Link{Span: splice.Span{Start: start, End: start + end}, File: file, Suffix: raw[end:]}, true
}

// Target returns the root-relative file that the link means when it stands in from.
func (l Link) Target(from string) string {
	if l.File == "" {
		return from
	}
	return path.Join(path.Dir(from), l.File)
}
