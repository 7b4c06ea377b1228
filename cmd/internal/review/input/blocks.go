package input

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A block is a top-level piece of markdown. Each item of a list is one.
type block struct {
	kind  blockKind
	level int    // of a heading
	text  string // without its heading, list or quote marker
}

type blockKind int

const (
	paragraphBlock blockKind = iota
	headingBlock
	itemBlock
	codeBlock
	ruleBlock
)

var (
	// The parser takes quadratic time over nested markers.
	deepNesting = memo.Regexp(`(?m)^[ \t]*(?:(?:>|[-*+][ \t]|\d+[.)][ \t])[ \t]*){64}`)
	listMarker  = memo.Regexp(`^[ \t]*(?:[-*+]|\d+[.)])(?:[ \t]+|$)(?:\[ \] )?`)
	quoteMarker = memo.Regexp(`(?m)^[ \t]*> ?`)
	typedBullet = memo.Regexp(`(?m)^([ \t]*)[•◦▪–][ \t]+`)
)

func splitBlocks(markdown string) ([]block, error) {
	if at := deepNesting().FindStringIndex(markdown); at != nil {
		return nil, fmt.Errorf("line %d nests more than 63 lists or quotes", 1+strings.Count(markdown[:at[0]], "\n"))
	}
	markdown = typedBullet().ReplaceAllString(markdown, "$1- ")
	// Without the HTML parser, a stray tag cannot swallow the headings after it.
	parsers := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	blockParser := parser.NewParser(parser.WithBlockParsers(parsers...))
	source := []byte(markdown)
	var nodes []ast.Node
	for node := blockParser.Parse(text.NewReader(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindList {
			nodes = append(nodes, node)
			continue
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			nodes = append(nodes, item)
		}
	}
	blocks, end := make([]block, len(nodes)), len(markdown)
	for i := len(nodes) - 1; i >= 0; i-- {
		start := strings.LastIndexByte(markdown[:min(max(nodes[i].Pos(), 0), end)], '\n') + 1
		blocks[i], end = newBlock(nodes[i], source, strings.TrimRight(markdown[start:end], " \t\n")), start
	}
	return blocks, nil
}

func newBlock(node ast.Node, source []byte, raw string) block {
	switch node := node.(type) {
	case *ast.Heading:
		if node.Lines().Len() > 1 || !strings.Contains(raw, "# ") && opensWithLabel(raw) {
			// A rule typed right under a paragraph was not meant to make it a heading.
			return block{text: strings.TrimRight(raw, "-= \n")}
		}
		return block{kind: headingBlock, level: node.Level, text: strings.TrimSpace(string(node.Lines().Value(source)))}
	case *ast.ListItem:
		return block{kind: itemBlock, text: strings.ReplaceAll(listMarker().ReplaceAllString(raw, ""), "\n"+strings.Repeat(" ", node.Offset), "\n")}
	case *ast.FencedCodeBlock:
		return block{kind: codeBlock, text: raw}
	case *ast.CodeBlock:
		return block{kind: codeBlock, text: "```\n" + string(node.Lines().Value(source)) + "\n```"}
	case *ast.Blockquote:
		return block{text: quoteMarker().ReplaceAllString(raw, "")}
	case *ast.ThematicBreak:
		return block{kind: ruleBlock}
	}
	return block{text: raw}
}

var (
	tableRule  = memo.Regexp(`^[ |:]*-[- |:]*\|[- |:]*$`)
	namesFault = memo.Regexp(`(?i)finding|issue|problem`)
)

// tableRows returns the rows of a table that are findings, as labelled lines, or false if the paragraph is no table.
func tableRows(paragraph string) (rows []passage, ok bool) {
	lines := strings.Split(paragraph, "\n")
	if len(lines) < 2 || !tableRule().MatchString(lines[1]) {
		return nil, false
	}
	header := cells(lines[0])
	for _, line := range lines[2:] {
		var row passage
		says, places, others := false, false, ""
		values := cells(line)
		for i, cell := range values[:min(len(header), len(values))] {
			name, _, labelled := cutLabel(header[i] + ": " + cell)
			if header[i] == "#" || name == "id" {
				row.number = strings.Trim(cell, "*#` ")
			}
			if labelled {
				row.body += header[i] + ": " + cell + "\n"
				says = says || name == "title" || name == "text"
				places = places || name == "severity" || name == "line" || namesALine(cell) || namesFault().MatchString(header[i])
			} else if header[i] != "#" && !isBlank(cell) {
				others += "\n" + header[i] + ": " + cell
			}
		}
		if others != "" {
			row.body += "Details:" + others
		}
		// A table of files and descriptions is a summary of the change.
		if says && places {
			rows = append(rows, row)
		}
	}
	return rows, true
}

func cells(line string) []string {
	parts := strings.Split(strings.ReplaceAll(strings.Trim(strings.TrimSpace(line), "|"), `\|`, "\x00"), "|")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(strings.TrimSpace(part), "\x00", "|")
	}
	return parts
}
