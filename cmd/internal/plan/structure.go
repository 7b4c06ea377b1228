package plan

import (
	"bytes"
	"path"
	"regexp"
	"strconv"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/segment"
)

// A marker is the start of a list item's first line.
type marker struct {
	indent int
	width  int  // of the indent and the marker; 0 if there is no marker
	sign   byte // the bullet, or what follows the number
	number int
}

func (m marker) ordered() bool { return m.sign == '.' || m.sign == ')' }

func readMarker(line []byte) marker {
	const maxDigits = 9
	rest := bytes.TrimLeft(line, " \t")
	m := marker{indent: len(line) - len(rest)}
	digits := len(rest) - len(bytes.TrimLeft(rest, "0123456789"))
	signs := "-*+"
	if digits > 0 {
		signs = ".)"
	}
	if digits > maxDigits || digits == len(rest) || strings.IndexByte(signs, rest[digits]) < 0 ||
		digits+1 < len(rest) && strings.IndexByte(" \t\r\n\xc2", rest[digits+1]) < 0 {
		return m
	}
	m.width, m.sign = m.indent+digits+1, rest[digits]
	if digits > 0 {
		m.number, _ = strconv.Atoi(string(rest[:digits]))
	}
	return m
}

// marker returns the marker of a part, which is zero unless it is an item.
func (f *file) marker(part int) marker {
	if !f.is(part, segment.Item) {
		return marker{}
	}
	return readMarker(f.text(part))
}

// continuesList reports whether a part is in one list with the part before it.
// Numbers also carry a list across the fence or paragraph that interrupts it.
func (f *file) continuesList(part int) bool {
	m := f.marker(part)
	if m.ordered() && m.number > 1 {
		return f.isContent(part - 1)
	}
	return m.width > 0 && f.marker(part-1).sign == m.sign
}

// continuesSteps is continuesList for numbered lists, where a gap shows.
func (f *file) continuesSteps(part int) bool {
	return f.marker(part).ordered() && f.continuesList(part)
}

// introduces reports whether a part ends in a colon.
func (f *file) introduces(part int) bool {
	if !f.is(part, segment.Prose) && !f.is(part, segment.Item) {
		return false
	}
	text := bytes.TrimRight(f.text(part), " \t\r\n*_")
	return bytes.HasSuffix(text, []byte(":")) || bytes.HasSuffix(text, []byte("："))
}

// isLabel reports whether a part is one bold phrase, standing in for a heading.
func (f *file) isLabel(part int) bool {
	if !f.is(part, segment.Prose) {
		return false
	}
	text := bytes.TrimRight(f.text(part), " \t\r\n:")
	return bytes.HasPrefix(text, []byte("**")) && bytes.HasSuffix(text, []byte("**")) &&
		bytes.Count(text, []byte("**")) == 2 && !bytes.ContainsAny(text, ".!\n")
}

// leadsOn reports whether a part makes no sense without the one after it.
func (f *file) leadsOn(part int) bool {
	return f.introduces(part) || f.isLabel(part) || f.is(part, segment.Prose) && f.is(part+1, segment.Code)
}

// trim leaves in place the edges of a site that belong with the text around it:
// a rule, or a last line that introduces what follows. It goes by the site's own
// text alone, so that identical sites stay identical.
func (s *site) trim() {
	f, t := s.file, s.span
	for t.first < t.end && f.isRule(t.first) {
		t.first++
	}
	for last := t.end - 1; last >= t.first; last-- {
		if !f.isRule(last) && !f.is(last, segment.Heading) && !f.isLabel(last) && (!f.is(last, segment.Prose) || !f.introduces(last)) {
			break
		}
		t.end = last
	}
	// What is left must still be longer than a pointer.
	const minBytes = 100
	if t.first < t.end && len(f.canonical(t)) >= minBytes {
		s.span = t
	}
}

func (f *file) canonical(s span) []byte {
	var text []byte
	for _, part := range s.parts() {
		text = f.Doc.Canonical(text, part)
	}
	return text
}

var tagLine = regexp.MustCompile(`^<(/?)(\pL[\pL\pN_:.-]*)[^>]*>$`)

// tagsBalance reports whether each tag on a line of its own, and each region
// marker, has its partner in the span.
func (s span) tagsBalance() bool {
	depth := 0
	var open map[string]int
	for i, part := range s.parts() {
		if depth += int(part.Nesting); depth < 0 {
			return false
		}
		text := s.file.text(s.first + i)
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
	for line := range strings.Lines(withLF(text)) {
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

// edgeGuard returns why taking out the span would break the text around it, or nil.
// Bullets can be taken out of a list, but a pointer cannot stand in for them.
func (s span) edgeGuard(behindLink bool) *guard {
	f := s.file
	splits := f.continuesSteps
	if behindLink {
		splits = f.continuesList
	}
	bulletsRemain := f.continuesList(s.end)
	underLabel := behindLink && f.isLabel(s.first-1) && !f.is(s.first, segment.Code)
	switch {
	case !s.tagsBalance():
		return splitsTag
	case splits(s.first) || splits(s.end):
		return splitsList
	case f.isContent(s.first) && f.leadsOn(s.first-1) && !bulletsRemain && !underLabel:
		return leadInDangles
	case f.isContent(s.end) && f.leadsOn(s.end-1), f.introduces(s.end - 1):
		return introducesRest
	}
	return nil
}

// isUsedAsIs reports whether the file is copied, filled in or compared, not followed.
func (f *file) isUsedAsIs() bool {
	if f.Importance() == 0 {
		return true
	}
	if f.Kind > corpus.Reference && f.Kind != corpus.Memory {
		return false
	}
	inUnit := strings.ToLower(f.Path)
	if f.unit != f.Path {
		inUnit = strings.ToLower(below(f.Path, f.unit))
	}
	parent := ""
	for folder := range strings.SplitSeq(path.Dir(inUnit), "/") {
		if parent != "skills" && oneOf(folder, "assets", "templates", "template", "issue_template", "pull_request_template") {
			return true
		}
		parent = folder
	}
	name := wordsOf(strings.TrimSuffix(path.Base(inUnit), path.Ext(inUnit)))
	return len(name) > 0 && oneOf(name[len(name)-1], "template", "tmpl", "tpl", "license")
}
