// Package survey finds the single rules that repeat or conflict in what agents load.
//
// Start with [New]. A rule is a bullet, sentence, table row or command line.
package survey

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// A Rule is one thing that a file tells an agent.
type Rule struct {
	Doc                *segment.Document
	Block, Part        int
	Start, End         int // offsets in Doc.Source
	StartLine, EndLine int
	Text               string // on one line, without its list marker

	whole   *Rule // the bullet or paragraph that it is a sentence of, or itself
	file    *file
	leadIn  string
	command bool
	several bool  // it has several sentences
	lastMet *Rule // the rule that it was last compared with
	meaning
}

// maxRuleBytes is where text is no longer one rule. Only its sentences count then.
const maxRuleBytes = 1200

// split returns each bullet, paragraph, row and command, followed by its sentences if it has several.
func split(doc *segment.Document) (rules []*Rule) {
	md, part := mdedit.New(doc), -1
	for b, block := range doc.Blocks {
		setting := settingOf(doc, b)
		for range block.Parts {
			part++
			if block.Ignored || !md.IsContent(part) || bytes.HasPrefix(md.Text(part), []byte("<!--")) {
				continue
			}
			intro := leadIn(md, part)
			for _, whole := range statements(doc, part) {
				whole.Block, whole.whole, whole.leadIn = b, whole, intro
				sentences := whole.sentences()
				whole.several = sentences != nil
				for _, r := range append([]*Rule{whole}, sentences...) {
					if r.End-r.Start > maxRuleBytes {
						continue
					}
					r.Text = oneLine(feeds(doc, r.Start, r.End))
					if r.meaning = understand(r.Text, setting.under(intro)); r.isRule() {
						r.negated = r.negated && !r.command
						rules = append(rules, r)
					}
				}
			}
		}
	}
	return rules
}

// isRule leaves out imports, labels, lead-ins and other scraps.
func (r *Rule) isRule() bool {
	bare := strings.TrimRight(r.Text, "*_ ")
	isLabel := strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "：")
	return r.words >= 2 && len(r.terms) > 0 && (!isLabel || len(r.terms) >= 5) && (r.Text[0] != '@' || strings.Contains(r.Text, " "))
}

// leadIn returns the sentence or label that introduces the list or code at a part, or "".
func leadIn(md *mdedit.Document, part int) string {
	if before := partBefore(md, part); md.Is(before, segment.Prose) && md.LeadsOn(before) {
		return oneLine(md.Text(before))
	}
	return ""
}

// partBefore returns the part before another, or before the list that it is in.
func partBefore(md *mdedit.Document, part int) int {
	const longestList = 100
	before := part - 1
	for md.Is(part, segment.Item) && md.Is(before, segment.Item) && part-before < longestList {
		before--
	}
	return before
}

// statements cuts a part at its list markers, blank lines, table rows and lines of code.
func statements(doc *segment.Document, part int) (found []*Rule) {
	var (
		p          = doc.Parts[part]
		at, number = int(p.Start), int(p.StartLine)
		fences     mdedit.Fences
		fenced     bool
		shell      bool
		open       *Rule
	)
	for line := range bytes.Lines(feeds(doc, int(p.Start), int(p.End))) {
		text := bytes.TrimLeft(line, " \t>")
		marker := mdedit.ReadMarker(text).Width
		text = bytes.TrimLeft(text[marker:], " \t")
		r := &Rule{Doc: doc, Part: part, Start: at + len(line) - len(text), StartLine: number, EndLine: number}
		text = bytes.TrimSpace(text)
		r.End = r.Start + len(text)
		at, number = at+len(line), number+1
		wasFenced := fenced
		fenced = fences.Hold(line)
		switch {
		case fenced && (bytes.HasPrefix(text, []byte("```")) || bytes.HasPrefix(text, []byte("~~~")) || !wasFenced):
			shell, open = isShell(string(bytes.Trim(text, "`~ "))), nil
		case fenced || p.Kind == segment.Code:
			if r.command = true; shell && len(text) > 0 && text[0] != '#' {
				found = append(found, r)
			}
		case len(text) == 0:
			open = nil
		case len(bytes.Trim(text, "|-: \t")) == 0 && len(found) > 0:
			found, open = found[:len(found)-1], nil // the row before was a table's header
		case text[0] == '|':
			found, open = append(found, r), nil
		case marker > 0 || open == nil:
			found, open = append(found, r), r
		default:
			open.End, open.EndLine = r.End, r.EndLine
		}
	}
	return found
}

// feeds returns some of a document's bytes, with line feeds where its lines end in CR alone.
func feeds(doc *segment.Document, start, end int) []byte {
	text := doc.Source[start:end]
	if bytes.IndexByte(text, '\n') < 0 {
		return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text
}

// isShell reports whether a fence of this language holds commands, and not an example of code.
func isShell(language string) bool {
	return slices.Contains([]string{"", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh", "cmd", "text"}, strings.ToLower(language))
}

// sentences returns nothing for a rule of one sentence.
func (r *Rule) sentences() (found []*Rule) {
	source := feeds(r.Doc, r.Start, r.End)
	if r.command || source[0] == '|' {
		return nil
	}
	// Nothing in a code span ends a sentence, and neither does a line end or the dot of .NET.
	masked, inCode := bytes.Clone(source), false
	for i, b := range masked {
		if inCode = inCode != (b == '`'); b == '\n' || b == '\r' || b == '*' {
			masked[i] = ' '
		} else if inCode && b < utf8.RuneSelf || b == '.' && i+1 < len(masked) && unicode.IsLetter(rune(masked[i+1])) {
			masked[i] = 'X'
		}
	}
	masked = bytes.ReplaceAll(bytes.ReplaceAll(masked, []byte("eXg."), []byte("eXg,")), []byte("iXe."), []byte("iXe,"))
	line := r.StartLine
	for at, state := 0, -1; at < len(masked); {
		var sentence []byte
		sentence, _, state = uniseg.FirstSentence(masked[at:], state)
		text := bytes.TrimRight(source[at:at+len(sentence)], " \t\r\n>")
		s := *r
		s.Start, s.End = r.Start+at, r.Start+at+len(text)
		s.StartLine, s.EndLine = line, line+bytes.Count(text, []byte("\n"))
		line += bytes.Count(source[at:at+len(sentence)], []byte("\n"))
		found, at = append(found, &s), at+len(sentence)
	}
	if len(found) == 1 {
		return nil
	}
	return found
}

func oneLine(text []byte) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(string(text), "\n>", "\n")), " ")
}
