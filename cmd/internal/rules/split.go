// Package rules finds the single rules that repeat or conflict in what agents load.
//
// Start with [New]. A rule is a bullet, sentence, table row or command line.
package rules

import (
	"bytes"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
	"dedupe/segment/prose"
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
			for _, whole := range statements(doc, part, segment.HoldsCommands) {
				whole.Block, whole.whole, whole.leadIn = b, whole, intro
				sentences := whole.sentences()
				whole.several = sentences != nil
				for _, r := range append([]*Rule{whole}, sentences...) {
					if r.End-r.Start > maxRuleBytes {
						continue
					}
					r.Text = oneLine(doc.Source[r.Start:r.End])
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
	isImport := strings.HasPrefix(r.Text, "@") && !strings.Contains(r.Text, " ")
	isScrap := r.words < 2 || len(r.terms) == 0 || isLabel && len(r.terms) < 5
	return !isScrap && !isImport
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
func statements(doc *segment.Document, part int, counts func(language string) bool) (found []*Rule) {
	p := doc.Parts[part]
	var open *Rule
	for line := range segment.Lines(string(doc.Source[p.Start:p.End])) {
		start, number := int(p.Start)+line.TextStart, int(p.StartLine)+line.Number-1
		r := &Rule{Doc: doc, Part: part, Start: start, End: start + len(line.Text), StartLine: number, EndLine: number}
		switch {
		case line.Kind == segment.CodeLine:
			if r.command = true; counts(line.Language) && line.Text != "" && line.Text[0] != '#' {
				found = append(found, r)
			}
		case line.Kind == segment.FenceLine, line.Kind == segment.BlankLine, p.Kind == segment.Code:
			open = nil
		case strings.Trim(line.Text, "|-: \t") == "" && len(found) > 0:
			found, open = found[:len(found)-1], nil // the row before was a table's header
		case line.Kind == segment.RowLine:
			found, open = append(found, r), nil
		case line.Marker != "" || open == nil:
			found, open = append(found, r), r
		default:
			open.End, open.EndLine = r.End, r.EndLine
		}
	}
	return found
}

// sentences returns nothing for a rule of one sentence.
func (r *Rule) sentences() (found []*Rule) {
	source := string(r.Doc.Source[r.Start:r.End])
	spans, lineEnd := prose.Sentences(source), segment.LineEnd(source)
	if r.command || len(spans) < 2 || source[0] == '|' {
		return nil
	}
	line, counted := r.StartLine, 0
	for _, span := range spans {
		s := *r
		s.Start, s.End = r.Start+span.Start, r.Start+span.End
		line, counted = line+strings.Count(source[counted:span.Start], lineEnd), span.Start
		s.StartLine, s.EndLine = line, line+strings.Count(span.In(source), lineEnd)
		found = append(found, &s)
	}
	return found
}

func oneLine(text []byte) string {
	return strings.Join(strings.Fields(strings.ReplaceAll("\n"+mdedit.WithLF(text), "\n>", "\n")), " ")
}
