package segment

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// A label is what a heading or markup part says about the structure around it.
type label struct {
	name  string
	role  role
	level uint8
}

type role uint8

const (
	headingRole role = iota + 1
	openTag
	closeTag
	openRegion
	closeRegion
	ignoreNext
)

var (
	directive      = regexp.MustCompile(`(?i)^<!--\s*(dedupe-block-start|dedupe-block-end|dedupe:ignore)(?:\s[^>]*)?-->$`)
	directiveRoles = map[string]role{"dedupe-block-start": openRegion, "dedupe-block-end": closeRegion, "dedupe:ignore": ignoreNext}
	linkDefinition = regexp.MustCompile(`^\[[^\]]+\]:\s`)
)

// partReader turns goldmark's top-level nodes into parts.
type partReader struct {
	original, plain lines
	skipped         int // lines of front matter, which plain leaves out
	parts           []Part
	labels          []label // parallel to parts
	warnings        []string
}

// readers lends out buffers, since a file's number of parts is not known beforehand.
var readers = sync.Pool{New: func() any { return new(partReader) }}

// start prepares the reader for a file, keeping its buffers.
func (r *partReader) start(original lines) {
	*r = partReader{original: original, skipped: original.bodyStart(), parts: r.parts[:0], labels: r.labels[:0]}
	r.plain = original.forParser(r.skipped)
}

// readParts records the top-level nodes, and the items of lists.
func (r *partReader) readParts() {
	first, end := 0, r.plain.count()
	root := blockParser.Parse(text.NewReader(r.plain.src[r.plain.starts[0]:]))
	var nodes []ast.Node
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindList {
			nodes = append(nodes, node)
			continue
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			nodes = append(nodes, item)
		}
	}
	for i, node := range nodes {
		next := end
		if i+1 < len(nodes) {
			next = max(first, r.lineOf(nodes[i+1].Pos()))
		}
		r.add(node, first, next-1)
		first = next
	}
}

// lineOf returns the line of an offset in the parser's input.
func (r *partReader) lineOf(offset int) int {
	n, exact := slices.BinarySearch(r.plain.starts, r.plain.starts[0]+int32(offset))
	if !exact {
		n--
	}
	return n
}

// add records the node that lies within lines first to last of the plain text.
func (r *partReader) add(node ast.Node, first, last int) {
	for first <= last && len(r.plain.trimmed(first)) == 0 {
		first++
	}
	for first <= last && len(r.plain.trimmed(last)) == 0 {
		last--
	}
	if first > last {
		return
	}
	kind, label := r.describe(node, first, last)
	if kind != Code {
		r.checkConflict(first, last)
	}
	r.labels = append(r.labels, label)
	first, last = first+r.skipped, last+r.skipped
	r.parts = append(r.parts, Part{
		Kind: kind, Start: r.original.starts[first], End: r.original.starts[last+1],
		StartLine: int32(first + 1), EndLine: int32(last + 1),
	})
}

func (r *partReader) describe(node ast.Node, first, last int) (Kind, label) {
	switch node := node.(type) {
	case *ast.Heading:
		if last > first && linkDefinition.Match(r.plain.trimmed(first)) {
			return Prose, label{}
		}
		title := r.plain.src[r.plain.starts[first]:r.plain.starts[last]] // above a setext underline
		if first == last {
			title = atxTitle(r.plain.trimmed(first))
		}
		return Heading, label{role: headingRole, name: singleSpaced(string(title)), level: uint8(node.Level)}
	case *tagLine:
		if node.closing {
			return Markup, label{role: closeTag, name: node.name}
		}
		return Markup, label{role: openTag, name: node.name}
	case *ast.HTMLBlock:
		if found := directive.FindSubmatch(r.plain.trimmed(first)); found != nil {
			return Markup, label{role: directiveRoles[strings.ToLower(string(found[1]))]}
		}
	case *ast.ThematicBreak:
		return Markup, label{}
	case *ast.ListItem:
		r.checkFinalFence(node, last)
		return Item, label{}
	case *ast.FencedCodeBlock:
		r.checkFence(first, last)
		return Code, label{}
	case *ast.CodeBlock:
		return Code, label{}
	}
	return Prose, label{}
}

func atxTitle(line []byte) []byte {
	title := bytes.TrimLeft(line, "#")
	if bare := bytes.TrimRight(title, "#"); bytes.HasSuffix(bare, []byte(" ")) || bytes.HasSuffix(bare, []byte("\t")) {
		return bare
	}
	return title
}

// checkFence warns where the author and CommonMark disagree on where a fence ends.
func (r *partReader) checkFence(first, last int) {
	opener := r.plain.trimmed(first)
	if len(opener) < 3 {
		return
	}
	mark := string(opener[:1])
	fence := opener[:len(opener)-len(bytes.TrimLeft(opener, mark))]
	closer := r.plain.trimmed(last)
	if last == first || !bytes.HasPrefix(closer, fence) || len(bytes.TrimLeft(closer, mark)) > 0 {
		r.warn(first, "code fence is never closed")
		return
	}
	column := bytes.Index(r.plain.at(first), fence)
	for n := first + 1; n < last; n++ {
		line := r.plain.trimmed(n)
		if !bytes.HasPrefix(line, fence) || bytes.Index(r.plain.at(n), fence) > column+3 {
			continue
		}
		if info := bytes.TrimLeft(line, mark); len(info) > 0 && !bytes.Contains(info, fence) {
			r.warn(n, "code fence opens inside another, which its closer will end; lengthen the outer one")
			return
		}
	}
}

// checkConflict warns of the marker that opens an unresolved merge conflict.
func (r *partReader) checkConflict(first, last int) {
	for n := first; n <= last; n++ {
		if bytes.HasPrefix(r.original.at(n+r.skipped), []byte("<<<<<<< ")) {
			r.warn(n, "merge conflict is not resolved")
		}
	}
}

// checkFinalFence checks a fence that ends a list item, where a missing closer leaves it.
func (r *partReader) checkFinalFence(node ast.Node, last int) {
	for node.LastChild() != nil {
		node = node.LastChild()
	}
	if node.Kind() != ast.KindFencedCodeBlock || node.Parent().Kind() != ast.KindListItem {
		return
	}
	first := r.lineOf(node.Pos())
	if first < 0 || first > last {
		return
	}
	if opener := r.plain.trimmed(first); bytes.HasPrefix(opener, []byte("```")) || bytes.HasPrefix(opener, []byte("~~~")) {
		r.checkFence(first, last)
	}
}

func (r *partReader) warn(line int, problem string) {
	r.warnings = append(r.warnings, fmt.Sprintf("%d: %s", line+r.skipped+1, problem))
}
