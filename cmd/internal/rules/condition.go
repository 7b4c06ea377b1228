package rules

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/prose"
)

var conditionWords = memo.Regexp(`(?i)(?:^\W*(?:only )?for|\b(?:when|whenever|if|unless|while))\s+([^,.:;]+)|\b(?:in|under|for) ` + "`([^`]*/[^`]*)`")

// frame returns the headings and the lead-in above a part. A file's title says what the file is, and confines nothing.
func frame(doc *segment.Document, block int, leadIn string) []string {
	chain := doc.Blocks[block].HeadingChain
	md := mdedit.New(doc)
	if outline := md.Headings(); len(chain) > 0 && len(outline) > 0 && md.IsTitle(&outline[0]) && chain[0] == doc.Blocks[BlockOf(doc, outline[0].Part)].HeadingChain[0] {
		chain = chain[1:]
	}
	if sentences := prose.Sentences(leadIn); len(sentences) > 1 {
		leadIn = sentences[len(sentences)-1].In(leadIn)
	}
	return append(slices.Clip(chain), leadIn)
}

// narrowing returns a heading or lead-in of later that says when, if, or for which language, platform
// or path a rule holds, where neither the rule nor its own frame said so. Otherwise it returns "".
func narrowing(text string, own, later []string) string {
	const longestLabel = 6 // words; in more, a language is as likely just mentioned
	said := topicOf(strings.ToLower(text + " " + strings.Join(own, " ")))
	for _, line := range later {
		if slices.Contains(own, line) {
			continue
		}
		if len(prose.Terms(line)) <= longestLabel && len(lacking(setting{}.under(line).scopes, said)) > 0 {
			return line
		}
		for _, match := range conditionWords().FindAllStringSubmatch(line, -1) {
			if terms := topicOf(strings.ToLower(match[1] + match[2])); len(terms) > 0 && 2*len(lacking(terms, said)) >= len(terms) {
				return line
			}
		}
	}
	return ""
}

// Confinement says which heading or lead-in keeps a later statement from saying what s did, or is empty.
func (s *Statement) Confinement(later *Statement) string {
	if s.SameFrame(later) {
		return ""
	}
	if why := s.turnedIn(later.Rule); why != "" {
		return why
	}
	own := append(slices.Clip(s.headings()), s.leadIn, s.Doc.Path)
	if limit := narrowing(s.Text, own, frame(later.Doc, later.Block, later.leadIn)); limit != "" {
		return fmt.Sprintf("it now stands only under %q", limit)
	}
	return ""
}

// SameFrame reports whether two statements have the same headings and lead-in.
func (s *Statement) SameFrame(other *Statement) bool {
	return s.leadIn == other.leadIn && slices.Equal(s.headings(), other.headings())
}

func (r *Rule) headings() []string { return r.Doc.Blocks[r.Block].HeadingChain }
