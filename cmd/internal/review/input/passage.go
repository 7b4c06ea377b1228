package input

import (
	"strings"

	"dedupe/cmd/internal/memo"
)

// A passage is the text of one possible finding.
type passage struct {
	title, body string
	number      string // of a table's row
	isProse     bool   // a plain paragraph
	frames      bool   // it is one beside a list of findings, which it introduces or closes
	hasFields   bool
	open        bool // a title or label has begun it, so paragraphs that follow belong to it
}

// declared reports whether the passage calls itself a finding, and so is one under any heading.
func (p passage) declared() bool { return p.labels()["title"] }

func (p passage) labels() map[string]bool {
	labels := map[string]bool{}
	for line := range strings.Lines(p.body) {
		if name, _, ok := cutLabel(line); ok {
			labels[name] = true
		}
	}
	return labels
}

// isMarked reports whether the passage opens with a line or a severity, or has fields.
func (p passage) isMarked() bool {
	first, _, _ := strings.Cut(strings.TrimSpace(p.title+" "+p.body), "\n")
	if p.isProse {
		first, _, _ = strings.Cut(first, ". ")
	}
	return p.hasFields || namesALine(first) || tagged(first)
}

var (
	boldOpening = memo.Regexp(`^[^\pL\pN*]*(?:\[\w+\] *)*\*\*(?:` + codeSpan + `|[^*]|\*[^*])+?\*\*`)
	// aside matches fields in brackets beside a title, such as (Confidence: 90 | Source: standard).
	aside = memo.Regexp(`(?i)\((?:confidence|severity): [^()]*\)`)
)

// cutTitle splits a line that opens with a title in bold. What places the finding stays with the title, and fields in brackets become lines.
func cutTitle(line string) (title, rest string, ok bool) {
	title = boldOpening().FindString(line)
	rest = line[len(title):]
	isLabel := strings.HasSuffix(title, ":**") || strings.HasPrefix(rest, ":")
	switch {
	case title == "", isGroup(wordsOf(title)) && !strings.Contains(title, "#"):
		return "", "", false
	case isLabel && len(wordsOf(title)) <= 3:
		return "", "", false
	case rest != "" && !separator().MatchString(rest) && !strings.HasPrefix(rest, " (") && !isLabel:
		return "", "", false
	}
	var fields []string
	if found := aside().FindString(rest); found != "" {
		rest, fields = strings.Replace(rest, found, "", 1), strings.Split(found[1:len(found)-1], " | ")
	}
	rest = strings.TrimSpace(strings.TrimPrefix(rest, separator().FindString(rest)))
	places, text, _ := strings.Cut(strings.NewReplacer(" -- ", "\x00", " — ", "\x00", " - ", "\x00").Replace(rest), "\x00")
	isPlace := leadingPlace(places).Line > 0 || strings.HasPrefix(places, "`") && guessLocation(places, "").Path != ""
	if isPlace && (text != "" || !strings.Contains(places, ". ")) {
		_, text, _ = strings.Cut(rest[len(places):], " ")
		_, text, _ = strings.Cut(text, " ")
		rest, fields = text, append(fields, "Location: "+strings.TrimSpace(places))
	}
	return title, strings.TrimSpace(strings.Join(append(fields, rest), "\n")), true
}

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
				c.start(row)
			}
		case b.kind == itemBlock:
			c.item(b.text)
		default:
			c.paragraph(b.text)
		}
	}
	for n, p := range c.all {
		labels := p.labels()
		c.all[n].hasFields = labels["fix"] && (labels["text"] || labels["location"]) || labels["text"] && labels["location"] && p.title != ""
	}
	return c.all
}

type cutter struct {
	all    []passage
	labels map[string]bool // those that the last passage has
	closed bool
}

func (c *cutter) start(p passage) {
	c.all, c.labels, c.closed = append(c.all, p), p.labels(), false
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
		!c.isOpen() && c.last().title == "" && (name == "title" || name == "text" || isItem && name == "location"),
		name == "title" && (c.labels["text"] || c.last().title != ""):
		c.start(passage{body: text, open: true})
	default:
		c.extend(text)
		c.labels[name], c.last().isProse = true, false
	}
}

func (c *cutter) item(text string) {
	first, rest, _ := strings.Cut(text, "\n")
	if name, _, ok := cutLabel(first); ok {
		c.labelled(name, text, true)
	} else if c.announces() || c.isOpen() && strings.HasPrefix(c.last().body[strings.LastIndexByte(c.last().body, '\n')+1:], "- ") {
		c.extend("- " + text) // a list that one of its labels introduced
	} else if title, beside, ok := cutTitle(first); ok {
		c.start(passage{title: title, body: strings.TrimSpace(beside + "\n" + rest)})
	} else {
		c.start(passage{body: text})
	}
}

// permalink matches a paragraph of nothing but links to code, which place the finding above it.
var permalink = memo.Regexp(`^(?:(?:<|\[[^\]]*\]\()?https?://\S+/blob/\S+#L\d\S*\s*)+$`)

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
		case start == 0 && c.awaitsText():
			c.extend(run)
		default:
			c.start(passage{body: run, isProse: true})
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
