package mdedit

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"dedupe/segment"
)

var containerSyntax = sync.OnceValue(func() (syntax struct{ tag, inline *regexp.Regexp }) {
	syntax.tag = regexp.MustCompile(`^<(/?)(\pL[\pL\pN_:.-]*)[^>]*>$`)
	// Jinja, Liquid, Hugo, Handlebars and Go templates; then the tags that often share a line with text.
	syntax.inline = regexp.MustCompile(`\{(?:%|\{[%<]|\{)[-~+ ]*([#^/]?)\s*([\w-]+)|<(/?)(details|div|table|blockquote|section|figure|[A-Z][a-z]\w*)\b`)
	return syntax
})

// IsBalanced reports whether the span holds whole every container that it holds
// a part of: a tag section, a template block or an admonition.
func (s Span) IsBalanced() bool {
	return s.tagsBalance() && !slices.ContainsFunc(s.Doc.containersOf()[s.From:s.To], func(whole partRange) bool {
		return whole.first < s.From || whole.last >= s.To
	})
}

type partRange struct{ first, last int }

// containersOf returns, for each part, the parts that its openers and closers tie it to.
func (d *Document) containersOf() []partRange {
	if d.containers != nil {
		return d.containers
	}
	d.containers = make([]partRange, d.Len())
	open := map[string][]int{}
	var branches []int // the parts with an else that no closer has claimed yet
	for part := range d.Len() {
		d.containers[part] = partRange{part, part}
		if d.Is(part, segment.Code) {
			continue
		}
		for _, m := range containerMarks(d.Text(part)) {
			switch openers := open[m.name]; {
			case m.name == "else":
				branches = append(branches, part)
			case !m.closes:
				open[m.name] = append(openers, part)
			case len(openers) > 0:
				first := openers[len(openers)-1]
				inside, _ := slices.BinarySearch(branches, first)
				for _, tied := range append(branches[inside:], first, part) {
					d.containers[tied] = partRange{min(d.containers[tied].first, first), part}
				}
				open[m.name], branches = openers[:len(openers)-1], branches[:inside]
			}
		}
	}
	return d.containers
}

// A containerMark opens or closes the container of that name, if it has a partner.
type containerMark struct {
	name   string
	closes bool
}

func containerMarks(text []byte) (marks []containerMark) {
	if !slices.ContainsFunc([]string{"{", "<", ":::", "///"}, func(mark string) bool { return bytes.Contains(text, []byte(mark)) }) {
		return nil
	}
	var fences Fences
	for line := range strings.Lines(WithLF(text)) {
		if fences.Hold([]byte(line)) {
			continue
		}
		if line = strings.TrimSpace(line); strings.HasPrefix(line, ":::") || strings.HasPrefix(line, "///") {
			marks = append(marks, containerMark{line[:3], strings.Trim(line, ":/") == ""})
		}
		if line = OutsideCodeSpans(line); !strings.ContainsAny(line, "{<") {
			continue
		}
		for _, found := range containerSyntax().inline.FindAllStringSubmatch(line, -1) {
			name, closes := strings.CutPrefix(found[2]+found[4], "end")
			switch name {
			case "elif", "elsif", "when":
				name = "else"
			case "if", "range", "with", "define": // a Go template ends each with a bare end
				if found[1] == "" && strings.HasPrefix(found[0], "{{") {
					name = ""
				}
			}
			marks = append(marks, containerMark{strings.TrimLeft(name, "_-"), closes || found[1]+found[3] == "/"})
		}
	}
	return marks
}

// OutsideCodeSpans returns text without what stands between backticks.
func OutsideCodeSpans(text string) string {
	if !strings.Contains(text, "`") {
		return text
	}
	var outside strings.Builder
	for n, piece := range strings.Split(text, "`") {
		if n%2 == 0 {
			outside.WriteString(piece + " ")
		}
	}
	return outside.String()
}

// tagsBalance reports whether each tag on a line of its own, and each region
// marker, has its partner in the span.
func (s Span) tagsBalance() bool {
	depth, open := 0, map[string]int{}
	for i, part := range s.Parts() {
		if depth += int(part.Nesting); depth < 0 {
			return false
		}
		text := s.Doc.Text(s.From + i)
		if part.Kind == segment.Code || part.Nesting != 0 || bytes.IndexByte(text, '<') < 0 {
			continue
		}
		countTags(open, text, part.Kind == segment.Markup)
	}
	maps.DeleteFunc(open, func(_ string, n int) bool { return n == 0 })
	return depth == 0 && len(open) == 0
}

// countTags counts the tag lines of one part. Those in a fence within a list
// item are an example, and need no partner.
func countTags(open map[string]int, text []byte, alone bool) {
	var fences Fences
	for line := range strings.Lines(WithLF(text)) {
		line = strings.TrimSpace(line)
		if !alone && fences.Hold([]byte(line)) || !strings.HasPrefix(line, "<") || strings.HasSuffix(line, "/>") || strings.Contains(line, "://") && !strings.Contains(line, " ") {
			continue
		}
		switch tag := containerSyntax().tag.FindStringSubmatch(line); {
		case tag == nil:
		case tag[1] == "":
			open[strings.ToLower(tag[2])]++
		default:
			open[strings.ToLower(tag[2])]--
		}
	}
}
