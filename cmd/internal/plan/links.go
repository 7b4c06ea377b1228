package plan

import (
	"bytes"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"dedupe/cmd/internal/corpus"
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
	urlScheme     = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	htmlAttribute = regexp.MustCompile(`(?i)\s(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)')`)
)

// A link is a relative destination in some text.
type link struct {
	start, end int    // of the destination, less its suffix
	file       string // decoded; empty in a link to the same file
	suffix     string // from the # or ? on, as written
}

// relativeLinks returns, in order, the relative destinations of the links,
// images, link definitions and HTML attributes outside code. It reports false
// if there are too many to read.
func relativeLinks(src []byte) ([]link, bool) {
	if !mayHaveLinks(src) {
		return nil, true
	}
	if bytes.Count(src, []byte("[")) > maxBrackets {
		return nil, false
	}
	var links []link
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
	slices.SortFunc(links, func(a, b link) int { return a.start - b.start })
	return links, true
}

func mayHaveLinks(src []byte) bool {
	return bytes.Contains(src, []byte("](")) || bytes.Contains(src, []byte("]:")) ||
		bytes.IndexByte(src, '<') >= 0 && htmlAttribute.Match(src)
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
			for _, at := range htmlAttribute.FindAllSubmatchIndex(tag, -1) {
				visit(tag[max(at[2], at[4]):max(at[3], at[5])])
			}
		}
	}
}

func parseDestination(raw string, start int) (link, bool) {
	if urlScheme.MatchString(raw) || strings.ContainsAny(raw[:1], "/~${?") {
		return link{}, false
	}
	end := strings.IndexAny(raw, "#?")
	if end < 0 {
		end = len(raw)
	}
	file := string(util.UnescapePunctuations([]byte(raw[:end])))
	if decoded, err := url.PathUnescape(file); err == nil {
		file = decoded
	}
	return link{start: start, end: start + end, file: file, suffix: raw[end:]}, true
}

// target returns the root-relative file that the link means when it stands in from.
func (l link) target(from string) string {
	if l.file == "" {
		return from
	}
	return path.Join(path.Dir(from), l.file)
}

// rebase returns src with its links rewritten so that, standing in the file to,
// they mean what they meant in from. A link for which keep is true is left alone.
func rebase(src []byte, links []link, from, to string, keep func(link) bool) []byte {
	var out []byte
	done := 0
	for _, l := range links {
		target := l.target(from)
		if target == l.target(to) || keep(l) {
			continue
		}
		destination := escapePath(relativePath(path.Dir(to), target))
		if strings.HasSuffix(l.file, "/") {
			destination += "/"
		}
		out = append(append(out, src[done:l.start]...), destination...)
		done = l.end
	}
	return append(out, src[done:]...)
}

// relativePath returns the way from a folder to a file. Both are clean and
// root-relative; only the file may lie above the root.
func relativePath(dir, file string) string {
	up := ""
	for ; !corpus.Within(file, dir); dir = path.Dir(dir) {
		up += "../"
	}
	return path.Join(up, corpus.Below(file, dir))
}

func commonDir(a, b string) string {
	for !corpus.Within(b, a) {
		a = path.Dir(a)
	}
	return a
}

// escapePath encodes only what would end or change a destination, so that names
// in other scripts stay readable.
func escapePath(file string) string {
	var out strings.Builder
	for i, b := range []byte(file) {
		if b <= ' ' || b == 0x7f || strings.IndexByte("%#?()<>[]\\\"'`&:|", b) >= 0 ||
			i == 0 && strings.IndexByte("~${", b) >= 0 || b >= utf8.RuneSelf && !utf8.ValidString(file) {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
