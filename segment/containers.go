package segment

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"dedupe/segment/prose"
)

// containerSyntax knows Jinja, Liquid, Hugo, Handlebars and Go templates; then the tags that often share a line with text.
var containerSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{(?:%|\{[%<]|\{)[-~+ ]*([#^/]?)\s*([\w-]+)|<(/?)(details|div|table|blockquote|section|figure|[A-Z][a-z]\w*)\b`)
})

// containers are worked out when they are first asked for.
type containers struct {
	sync.Once
	ties []partRange // by part
}

type partRange struct{ first, last int }

func (d *Document) text(part int) string {
	return string(d.Source[d.Parts[part].Start:d.Parts[part].End])
}

// IsBalanced reports whether the parts from one up to another hold whole every container
// that they hold a part of: a tag section, a template block or an admonition.
func (d *Document) IsBalanced(from, to int) bool {
	d.containers.Do(func() { d.containers.ties = d.containersOf() })
	leaves := func(whole partRange) bool { return whole.first < from || whole.last >= to }
	return d.tagsBalance(from, to) && !slices.ContainsFunc(d.containers.ties[from:to], leaves)
}

// tagsBalance reports whether each tag on a line of its own, and each region marker, has its partner among some parts.
func (d *Document) tagsBalance(from, to int) bool {
	depth, open := 0, map[string]int{}
	for i, part := range d.Parts[from:to] {
		if depth += int(part.Nesting); depth < 0 {
			return false
		}
		if part.Kind == Code || part.Nesting != 0 || bytes.IndexByte(d.Source[part.Start:part.End], '<') < 0 {
			continue
		}
		for line := range Lines(d.text(from + i)) {
			if name, closing, isTag := readTag([]byte(line.Text)); isTag && line.Kind == MarkupLine && closing {
				open[strings.ToLower(name)]--
			} else if isTag && line.Kind == MarkupLine {
				open[strings.ToLower(name)]++
			}
		}
	}
	maps.DeleteFunc(open, func(_ string, n int) bool { return n == 0 })
	return depth == 0 && len(open) == 0
}

// containersOf returns, for each part, the parts that its openers and closers tie it to.
func (d *Document) containersOf() []partRange {
	ties := make([]partRange, len(d.Parts))
	open := map[string][]int{}
	var branches []int // the parts with an else that no closer has claimed yet
	for part := range d.Parts {
		ties[part] = partRange{part, part}
		if d.Parts[part].Kind == Code {
			continue
		}
		for _, m := range containerMarks(d.text(part)) {
			switch openers := open[m.name]; {
			case m.name == "else":
				branches = append(branches, part)
			case !m.closes:
				open[m.name] = append(openers, part)
			case len(openers) > 0:
				first := openers[len(openers)-1]
				inside, _ := slices.BinarySearch(branches, first)
				for _, tied := range append(branches[inside:], first, part) {
					ties[tied] = partRange{min(ties[tied].first, first), part}
				}
				open[m.name], branches = openers[:len(openers)-1], branches[:inside]
			}
		}
	}
	return ties
}

// A containerMark opens or closes the container of that name, if it has a partner.
type containerMark struct {
	name   string
	closes bool
	paired bool // it cannot be a variable, or an element that closes itself
}

func containerMarks(text string) (marks []containerMark) {
	if !slices.ContainsFunc([]string{"{", "<", ":::", "///"}, func(mark string) bool { return strings.Contains(text, mark) }) {
		return nil
	}
	for l := range Lines(text) {
		line := l.Text
		if l.InCode() {
			continue
		}
		if strings.HasPrefix(line, ":::") || strings.HasPrefix(line, "///") {
			marks = append(marks, containerMark{line[:3], strings.Trim(line, ":/") == "", true})
		}
		if line = prose.OutsideCodeSpans(line); !strings.ContainsAny(line, "{<") {
			continue
		}
		for _, found := range containerSyntax().FindAllStringSubmatch(line, -1) {
			name, closes := strings.CutPrefix(found[2]+found[4], "end")
			switch name {
			case "elif", "elsif", "when":
				name = "else"
			case "if", "range", "with", "define": // a Go template ends each with a bare end
				if found[1] == "" && strings.HasPrefix(found[0], "{{") {
					name = ""
				}
			}
			name = strings.TrimLeft(name, "_-")
			paired := found[1] == "#" || slices.Contains([]string{"", "if", "for", "unless", "raw", "block", "details", "div", "table"}, name)
			marks = append(marks, containerMark{name, closes || found[1]+found[3] == "/", paired})
		}
	}
	return marks
}

// An Opening is a fence, tag or block that lacks its other end, or a conflict marker.
type Opening struct {
	Line    int
	Problem string
}

var voidElements = []string{"br", "hr", "img", "source", "input"}

// Openings lists them. A template's tag counts only if it is one that always has an end.
func (d *Document) Openings() (all []Opening) {
	for _, warning := range d.Warnings {
		number, problem, _ := strings.Cut(warning, ": ")
		line, _ := strconv.Atoi(number)
		all = append(all, Opening{line, problem})
	}
	open := map[string][]int{}
	for n, part := range d.Parts {
		if part.Kind == Code {
			continue
		}
		name, _, isTag := readTag([]byte(strings.TrimSpace(d.text(n))))
		if isTag && part.Kind == Markup && part.Nesting == 0 && !slices.Contains(voidElements, strings.ToLower(name)) {
			all = append(all, Opening{int(part.StartLine), "the tag <" + name + "> lacks its other end"})
			continue
		}
		for _, m := range containerMarks(d.text(n)) {
			switch lines := open[m.name]; {
			case !m.closes && m.paired:
				open[m.name] = append(lines, int(part.StartLine))
			case m.closes && len(lines) > 0:
				open[m.name] = lines[:len(lines)-1]
			case m.closes && m.paired:
				all = append(all, Opening{int(part.StartLine), cmp.Or(m.name, "a") + " block is closed and was never opened"})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(open)) {
		for _, line := range open[name] {
			all = append(all, Opening{line, cmp.Or(name, "a") + " block is never closed"})
		}
	}
	return all
}
