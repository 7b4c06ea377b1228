package twins

import (
	"bytes"
	"cmp"
	"path"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A tomlPrompt is a Codex subagent or a Gemini command.
type tomlPrompt struct {
	Description  string `toml:"description"`
	Prompt       string `toml:"prompt"`
	Developer    string `toml:"developer_instructions"`
	Instructions string `toml:"instructions"`
}

// readTOMLPrompt returns the zero value for a file that is not one.
func readTOMLPrompt(text []byte) (p tomlPrompt) {
	if toml.Unmarshal(text, &p) != nil {
		return tomlPrompt{}
	}
	p.Prompt = cmp.Or(p.Prompt, p.Developer, p.Instructions)
	return p
}

// promptOf returns what a file says, without its front matter or the TOML around it.
func promptOf(p string, text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if agents.IsTOML(p) {
		if prompt := readTOMLPrompt(text).Prompt; prompt != "" {
			return []byte(prompt)
		}
	}
	if agents.IsMarkdown(p) {
		return segment.WithoutFrontMatter(text)
	}
	return text
}

// A twinText is a file cut into the units that are compared: the parts of a
// prompt, or the lines of a script.
type twinText struct {
	path      string
	source    []byte
	lineEnds  []int // the offset past each line
	units     []unit
	fields    agents.FrontMatter
	headLines int // the lines that may hold fields
	script    bool
	generated bool
}

type unit struct {
	text               string
	key                string // the text without its layout
	kind               segment.Kind
	startLine, endLine int
	headings           []string
	ignored            bool
}

// newTwinText takes the parsed form of a markdown file, and nil for any other.
func newTwinText(p string, source []byte, doc *segment.Document) *twinText {
	t := &twinText{path: p, source: source}
	for rest := source; len(rest) > 0; {
		_, rest = segment.CutLine(rest)
		t.lineEnds = append(t.lineEnds, len(source)-len(rest))
	}
	if doc != nil {
		t.fields, t.headLines = agents.ReadFrontMatter(agents.Head(doc)), bytes.Count(agents.Head(doc), []byte("\n"))
		t.addParts(doc)
	} else if !agents.IsTOML(p) || !t.addTOMLPrompt() {
		t.addLines()
	}
	return t
}

// addParts leaves out tags and comments, such as a generator's notice.
func (t *twinText) addParts(doc *segment.Document) {
	for _, block := range doc.Blocks {
		for _, part := range block.Parts {
			text := string(doc.Source[part.Start:part.End])
			if part.Kind != segment.Markup && (!strings.HasPrefix(text, "<!--") || !strings.HasSuffix(strings.TrimSpace(text), "-->")) {
				key := strings.Join(strings.Fields(text), " ")
				t.units = append(t.units, unit{text, key, part.Kind, int(part.StartLine), int(part.EndLine), block.HeadingChain, block.Ignored})
			}
		}
	}
}

func (t *twinText) addLines() {
	t.script = true
	title := []string{path.Base(t.path)}
	for n := range t.lineEnds {
		text := strings.TrimPrefix(t.line(n+1), "\ufeff")
		if key := strings.TrimRightFunc(text, unicode.IsSpace); key != "" {
			t.units = append(t.units, unit{text: text, key: key, kind: segment.Code, startLine: n + 1, endLine: n + 1, headings: title})
		}
	}
}

// addTOMLPrompt reads the prompt as markdown, and numbers its lines as the file does.
func (t *twinText) addTOMLPrompt() bool {
	prompt := readTOMLPrompt(bytes.TrimPrefix(t.source, []byte("\ufeff")))
	doc, err := segment.Parse(t.path, []byte(prompt.Prompt))
	if err != nil || prompt.Prompt == "" {
		return false
	}
	t.addParts(doc)
	t.fields, t.headLines = agents.FrontMatter{}, len(t.lineEnds)
	if prompt.Description != "" {
		t.fields["description"] = prompt.Description
	}
	keyLine := cmp.Or(t.fieldLine("prompt"), t.fieldLine("developer_instructions"), t.fieldLine("instructions"), 1)
	_, value, _ := strings.Cut(t.line(keyLine), "=")
	value = strings.TrimSpace(value)
	lineOf := func(n int) int {
		switch {
		case value == `"""` || value == "'''" || value == `"""\`:
			n += keyLine
		case strings.HasPrefix(value, `"""`) || strings.HasPrefix(value, "'''"):
			n += keyLine - 1
		default:
			n = keyLine
		}
		return min(n, len(t.lineEnds))
	}
	for n, u := range t.units {
		t.units[n].startLine, t.units[n].endLine = lineOf(u.startLine), lineOf(u.endLine)
	}
	return true
}

// problem says why the file tells an agent nothing, or is empty.
func (t *twinText) problem() string {
	switch {
	case len(t.units) == 0:
		return "has no text"
	case t.script && agents.IsTOML(t.path) && toml.Unmarshal(bytes.TrimPrefix(t.source, []byte("\ufeff")), &struct{}{}) != nil:
		return "is not valid TOML"
	}
	return ""
}

// start returns the place of the first unit, or an empty one.
func (t *twinText) start() Place {
	if len(t.units) == 0 {
		return Place{Path: t.path, StartLine: 1, EndLine: 1}
	}
	return t.unitsPlace(t.units[:1])
}

func (t *twinText) line(n int) string { return string(t.source[t.offset(n):t.lineEnds[n-1]]) }

func (t *twinText) offset(line int) int {
	if line == 1 {
		return 0
	}
	return t.lineEnds[line-2]
}

// fieldLine returns the line that sets a key, or 0.
func (t *twinText) fieldLine(key string) int {
	for n := 1; n <= t.headLines; n++ {
		if line := t.line(n); treepath.OneOf(strings.TrimRight(line[:max(0, strings.IndexAny(line, ":="))], " "), key) {
			return n
		}
	}
	return 0
}

// fieldPlace returns the lines of a key and its value. If the file lacks the key, it is empty and on the first line.
func (t *twinText) fieldPlace(key string) Place {
	start, headings := t.fieldLine(key), []string{"Front matter: " + key}
	if start == 0 {
		return Place{Path: t.path, StartLine: 1, EndLine: 1, Headings: headings}
	}
	end := start
	for end < t.headLines && strings.ContainsAny(t.line(end + 1)[:1], " \t-") && !strings.HasPrefix(t.line(end+1), "---") {
		end++
	}
	return t.place(start, end, headings)
}

func (t *twinText) unitsPlace(units []unit) Place {
	return t.place(units[0].startLine, units[len(units)-1].endLine, units[0].headings)
}

func (t *twinText) place(start, end int, headings []string) Place {
	return Place{Path: t.path, StartLine: start, EndLine: end, Start: t.offset(start), End: t.lineEnds[end-1], Headings: headings}
}
