package plan

import (
	"bytes"
	"strconv"
	"strings"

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

// continuesBullets reports whether a part is in one bulleted list with the part before it.
func (f *file) continuesBullets(part int) bool {
	m := f.marker(part)
	return m.width > 0 && !m.ordered() && f.marker(part-1).sign == m.sign
}

// maxInterruptions is how many fences or paragraphs may stand between two steps.
const maxInterruptions = 4

// continuesSteps reports whether a numbered list that starts before a part goes
// on at it or soon after.
func (f *file) continuesSteps(part int) bool {
	if !f.isContent(part - 1) {
		return false
	}
	for next := part; next <= part+maxInterruptions && f.isContent(next); next++ {
		if m := f.marker(next); m.ordered() {
			return m.number > 1 || next == part && f.marker(part-1).sign == m.sign
		}
	}
	return false
}

// restyle gives text, which has the lines of the span from, the indentation,
// bullets and first number of the list that it replaces.
func restyle(text string, from, to span) string {
	lines := strings.SplitAfter(text, "\n")
	have, want := listStyle(from), listStyle(to)
	leading := from.file.marker(from.first).ordered() && to.file.marker(to.first).ordered()
	for i, part := range from.parts() {
		m := from.file.marker(from.first + i)
		if m.width == 0 {
			continue
		}
		kind := 0
		if m.ordered() {
			kind = 1
		}
		if leading = leading && (i == 0 || !m.ordered() || from.file.continuesSteps(from.first+i)); want[kind].width == 0 || m.sign != have[kind].sign {
			continue
		}
		start := strings.Repeat(" ", max(m.indent+want[kind].indent-have[kind].indent, 0))
		if m.ordered() && leading {
			start += strconv.Itoa(max(m.number+want[kind].number-have[kind].number, 0))
		} else if m.ordered() {
			start += strconv.Itoa(m.number)
		}
		first := from.parts()[0].StartLine
		remark(lines[part.StartLine-first:part.EndLine-first+1], m, start+string(want[kind].sign))
	}
	return strings.Join(lines, "")
}

// listStyle returns the span's first bullet and its first number.
func listStyle(s span) (style [2]marker) {
	for part := s.end - 1; part >= s.first; part-- {
		if m := s.file.marker(part); m.ordered() {
			style[1] = m
		} else if m.width > 0 {
			style[0] = m
		}
	}
	return style
}

// remark gives an item a new start, and shifts its other lines to match.
func remark(item []string, old marker, start string) {
	item[0] = start + item[0][old.width:]
	shift := len(start) - old.width
	for i := 1; i < len(item); i++ {
		indent := len(item[i]) - len(strings.TrimLeft(item[i], " "))
		if indent > 0 && strings.TrimSpace(item[i]) != "" {
			item[i] = strings.Repeat(" ", max(indent+shift, 0)) + item[i][indent:]
		}
	}
}
