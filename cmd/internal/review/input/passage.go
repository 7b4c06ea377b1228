package input

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/review/lazy"
)

// A passage is the text of one possible finding.
type passage struct {
	title, body string
	rank        int
	framing     bool // a paragraph beside a list of findings, which introduces or closes it
	open        bool // a title or label has begun it, so paragraphs that follow belong to it
}

// declared reports whether the passage calls itself a finding, and so is one under any heading.
func (p passage) declared() bool { return p.has("title") }

func (p passage) has(names ...string) bool {
	for line := range strings.Lines(p.body) {
		if name, _, ok := cutLabel(line); ok && slices.Contains(names, name) {
			return true
		}
	}
	return false
}

var boldTitle = lazy.Regexp(`^[^\pL\pN*]*(?:\[\w+\] *)*\*\*(?:[^*]|\*[^*])+\*\*:? *(?:\([^\n]*\))?$`)

// passages cuts the blocks under one heading into possible findings.
func passages(blocks []block) []passage {
	var c cutter
	for _, b := range blocks {
		rows, isTable := tableRows(b.text)
		switch {
		case b.kind == ruleBlock:
			c.closed = true
		case b.kind == codeBlock:
			if len(c.all) > 0 {
				c.extend("\n" + b.text)
			}
		case isTable:
			for _, row := range rows {
				c.start(passage{body: row, rank: structured})
			}
		case b.kind == itemBlock:
			c.item(b.text)
		default:
			c.paragraph(b.text)
		}
	}
	hasStructure := slices.ContainsFunc(c.all, func(p passage) bool { return p.rank == structured })
	for i := range c.all {
		c.all[i].framing = hasStructure
	}
	return c.all
}

type cutter struct {
	all    []passage
	labels map[string]bool // those that the last passage has
	closed bool
}

func (c *cutter) start(p passage) {
	c.all, c.labels, c.closed = append(c.all, p), map[string]bool{}, false
	for line := range strings.Lines(p.body) {
		if name, _, ok := cutLabel(line); ok {
			c.labels[name] = true
		}
	}
}

func (c *cutter) last() *passage { return &c.all[len(c.all)-1] }

func (c *cutter) extend(text string) { c.last().body += "\n" + text }

func (c *cutter) isOpen() bool { return len(c.all) > 0 && !c.closed && c.last().open }

// announces reports whether the last finding ends in a colon, and so has more to come.
func (c *cutter) announces() bool {
	return c.isOpen() && strings.HasSuffix(strings.TrimRight(c.last().body, "*_ "), ":")
}

// labelled adds text that opens with a label to the last finding, unless that finding already has it.
func (c *cutter) labelled(name, text string, isItem bool) {
	switch {
	case len(c.all) == 0, c.closed, c.labels[name],
		!c.isOpen() && (name == "title" || name == "text" || isItem && name == "location"),
		name == "title" && (c.labels["text"] || c.last().title != ""):
		c.start(passage{body: text, rank: structured, open: true})
	default:
		c.extend(text)
		c.labels[name], c.last().rank = true, structured
	}
}

func (c *cutter) item(text string) {
	first, rest, _ := strings.Cut(text, "\n")
	if name, _, ok := cutLabel(first); ok {
		c.labelled(name, text, true)
	} else if c.announces() || c.isOpen() && strings.HasPrefix(c.last().body[strings.LastIndexByte(c.last().body, '\n')+1:], "- ") {
		c.extend("- " + text) // a list that one of its labels introduced
	} else if boldTitle().MatchString(first) {
		c.start(passage{title: first, body: rest, rank: structured})
	} else {
		c.start(passage{body: text, rank: structured})
	}
}

// permalink matches a paragraph of nothing but links to code, which place the finding above it.
var permalink = lazy.Regexp(`^(?:(?:<|\[[^\]]*\]\()?https?://\S+/blob/\S+#L\d\S*\s*)+$`)

func (c *cutter) paragraph(text string) {
	if len(c.all) > 0 && !c.closed && permalink().MatchString(text) {
		c.extend("Location: " + text)
		return
	}
	lines := strings.Split(text, "\n")
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		for end < len(lines) && !opensWithLabel(lines[end]) && !opensFinding(lines[end]) {
			end++
		}
		run := strings.Join(lines[start:end], "\n")
		name, _, isLabel := cutLabel(lines[start])
		switch {
		case isLabel:
			c.labelled(name, run, false)
		case start == 0 && boldTitle().MatchString(lines[0]):
			c.start(passage{title: lines[0], body: run[len(lines[0]):], rank: structured, open: true})
		case start == 0 && (c.awaitsText() || c.isOpen() && c.last().title != "" && !namesALine(run) && !tagged(run)):
			c.extend(run)
		default:
			c.start(passage{body: run, rank: loose})
		}
	}
}

// awaitsText reports whether the last finding has a title or label and nothing after it yet.
func (c *cutter) awaitsText() bool {
	return c.announces() || c.isOpen() && !c.labels["text"] && !c.labels["title"] && len(strings.Fields(c.last().body)) <= 2*len(c.labels)+1
}

// opensFinding recognises a line such as a linter prints, which needs no blank line before it.
func opensFinding(line string) bool {
	at, spelled := findLocation(line)
	rest, leads := strings.CutPrefix(strings.TrimLeft(line, "`*"), strings.TrimLeft(spelled, "`"))
	return tagged(line) || circleSeverity(line) != 0 || at.Line > 0 && leads && separator().MatchString(strings.TrimLeft(rest, "`*"))
}
