package agents

import (
	"bytes"
	"strings"
	"unicode"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/textfile"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// ImportRules say how an agent follows an @path.
type ImportRules struct {
	Depth       int // how many hops; 0 if it follows none
	Repeats     Repeats
	AsksOutside bool // it follows none out of the folder where it started, until the user approves
	Gap         Gap

	find func(*segment.Document) []Import
}

// Repeats says how often an agent sends a file that is imported more than once, or loaded and imported.
type Repeats uint8

const (
	once        Repeats = iota
	oncePerFile         // of those that it loads by itself
	everyTime
)

// An Import is a path that follows an @, from the folder of the file that holds it.
type Import struct {
	Path   string
	OnlyIf string // set where the vendor does not say that it is one
}

// Imports returns what any agent may take for an import, in some parts of a document. Code and comments hold none.
func Imports(doc *segment.Document, parts []segment.Part) (found []Import) {
	for _, part := range parts {
		text := doc.Source[part.Start:part.End]
		if part.Kind == segment.Code || bytes.IndexByte(text, '@') < 0 || isComment(text) {
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(prose.OutsideCodeSpans(string(text)), `\ `, "\x00")) {
			target, ok := strings.CutPrefix(strings.TrimLeft(word, "(*_"), "@")
			if target, _, _ = strings.Cut(strings.TrimRight(target, ".,;:!?)*_"), "#"); !ok || target == "" {
				continue
			}
			i := Import{Path: strings.ReplaceAll(target, "\x00", " ")}
			if word != "@"+target {
				i.OnlyIf = "if it leaves out the punctuation beside the path, which the vendor does not say"
			}
			found = append(found, i)
		}
	}
	return found
}

func claudeImports(doc *segment.Document) []Import { return Imports(doc, doc.Parts) }

// copilotImports looks in comments and indented code too.
func copilotImports(doc *segment.Document) (found []Import) {
	for line := range segment.Lines(strings.TrimPrefix(string(doc.Source), textfile.Mark)) {
		if line.InCode() || !strings.Contains(line.Text, "@") {
			continue
		}
		for word := range strings.FieldsSeq(prose.OutsideCodeSpans(line.Text)) {
			if target, ok := strings.CutPrefix(strings.TrimLeft(word, "("), "@"); ok {
				found = append(found, Import{Path: strings.TrimRight(target, ".,;:!?)")})
			}
		}
	}
	return found
}

var geminiImport = memo.Regexp(`(?:^|[ \t\r\n])@([A-Za-z./][^ \t\r\n]*)`)

// geminiImports knows no markdown. Backticks pair over the whole file, and a byte order mark is no space.
func geminiImports(doc *segment.Document) (found []Import) {
	text := string(doc.Source)
	for text != "" {
		before, ticks, after := text, "", ""
		if at := strings.IndexByte(text, '`'); at >= 0 {
			before, after = text[:at], strings.TrimLeft(text[at:], "`")
			ticks = text[at : len(text)-len(after)]
		}
		for _, match := range geminiImport().FindAllStringSubmatch(before+ticks, -1) {
			found = append(found, Import{Path: match[1]})
		}
		if _, rest, closed := strings.Cut(after, ticks); closed && ticks != "" {
			after = rest
		}
		text = strings.TrimLeftFunc(after, func(r rune) bool { return !unicode.IsSpace(r) && r != '`' })
	}
	return found
}

func isComment(part []byte) bool { return bytes.HasPrefix(part, []byte("<!--")) }
