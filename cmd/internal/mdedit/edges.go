package mdedit

import (
	"bytes"
	"regexp"
	"strings"

	"dedupe/segment"
)

// introduces reports whether a part ends in a colon.
func (d *Document) introduces(part int) bool {
	if !d.Is(part, segment.Prose) && !d.Is(part, segment.Item) {
		return false
	}
	text := bytes.TrimRight(d.Text(part), " \t\r\n*_")
	return bytes.HasSuffix(text, []byte(":")) || bytes.HasSuffix(text, []byte("："))
}

// isLabel reports whether a part is one bold phrase, standing in for a heading.
func (d *Document) isLabel(part int) bool {
	if !d.Is(part, segment.Prose) {
		return false
	}
	text := bytes.TrimRight(d.Text(part), " \t\r\n:")
	return bytes.HasPrefix(text, []byte("**")) && bytes.HasSuffix(text, []byte("**")) &&
		bytes.Count(text, []byte("**")) == 2 && !bytes.ContainsAny(text, ".!\n")
}

// LeadsOn reports whether a part makes no sense without the one after it.
func (d *Document) LeadsOn(part int) bool {
	return d.introduces(part) || d.isLabel(part) || d.Is(part, segment.Prose) && d.Is(part+1, segment.Code)
}

// Bullets can be taken out of a list, but a pointer cannot stand in for them.
// Steps cannot go at all, though a paragraph that stands between two can.
func (s Span) CutsListAtStart(behindLink bool) bool {
	d := s.Doc
	return behindLink && d.ContinuesBullets(s.From) || d.ContinuesSteps(s.From) && s.hasStep(s.From, s.From+maxInterruptions)
}

func (s Span) CutsListAtEnd(behindLink bool) bool {
	d := s.Doc
	return behindLink && d.ContinuesBullets(s.To) || d.ContinuesSteps(s.To) && s.hasStep(s.To-1-maxInterruptions, s.To-1)
}

// hasStep reports whether the span has a numbered item among the parts from first to last.
func (s Span) hasStep(first, last int) bool {
	for part := max(first, s.From); part <= min(last, s.To-1); part++ {
		if s.Doc.Marker(part).Ordered() {
			return true
		}
	}
	return false
}

// IsIntroduced reports whether the sentence before a part needs it there. A
// pointer reads well enough under a bold label.
func (d *Document) IsIntroduced(part int, behindLink bool) bool {
	underLabel := behindLink && d.isLabel(part-1) && !d.Is(part, segment.Code)
	return d.IsContent(part) && d.LeadsOn(part-1) && !underLabel
}

// EndsOpen reports whether a part needs what comes after it.
func (d *Document) EndsOpen(part int) bool {
	return d.introduces(part) && part+1 < len(d.doc.Parts) || d.IsContent(part+1) && d.LeadsOn(part)
}

var tagLine = regexp.MustCompile(`^<(/?)(\pL[\pL\pN_:.-]*)[^>]*>$`)

// TagsBalance reports whether each tag on a line of its own, and each region
// marker, has its partner in the span.
func (s Span) TagsBalance() bool {
	depth := 0
	var open map[string]int
	for i, part := range s.Parts() {
		if depth += int(part.Nesting); depth < 0 {
			return false
		}
		text := s.Doc.Text(s.From + i)
		if part.Kind == segment.Code || part.Nesting != 0 || bytes.IndexByte(text, '<') < 0 {
			continue
		}
		if open == nil {
			open = map[string]int{}
		}
		countTags(open, text, part.Kind == segment.Markup)
	}
	for _, n := range open {
		if n != 0 {
			return false
		}
	}
	return depth == 0
}

// countTags counts the tag lines of one part. Those in a fence within a list
// item are an example, and need no partner.
func countTags(open map[string]int, text []byte, alone bool) {
	fenced := false
	for line := range strings.Lines(WithLF(text)) {
		line = strings.TrimSpace(line)
		if !alone && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) {
			fenced = !fenced
		}
		if fenced || !strings.HasPrefix(line, "<") || strings.HasSuffix(line, "/>") || strings.Contains(line, "://") && !strings.Contains(line, " ") {
			continue
		}
		switch tag := tagLine.FindStringSubmatch(line); {
		case tag == nil:
		case tag[1] == "":
			open[strings.ToLower(tag[2])]++
		default:
			open[strings.ToLower(tag[2])]--
		}
	}
}
