package mdedit

import (
	"bytes"
	"strconv"
	"strings"

	"dedupe/segment"
)

// A Marker is the start of a list item's first line.
type Marker struct {
	indent int
	Width  int  // of the indent and the marker; 0 if there is no marker
	sign   byte // the bullet, or what follows the number
	number int
}

func (m Marker) Ordered() bool { return m.sign == '.' || m.sign == ')' }

// ReadMarker takes apart the bullet or number that a line opens with.
func ReadMarker(line []byte) Marker {
	rest := bytes.TrimLeft(line, " \t")
	m := Marker{indent: len(line) - len(rest)}
	if n := segment.MarkerLength(rest); n > 0 {
		m.Width, m.sign = m.indent+n, rest[n-1]
		m.number, _ = strconv.Atoi(string(rest[:n-1]))
	}
	return m
}

// Marker returns the marker of a part, which is zero unless it is an item.
func (d *Document) Marker(part int) Marker {
	if !d.Is(part, segment.Item) {
		return Marker{}
	}
	return ReadMarker(d.Text(part))
}

// ContinuesBullets reports whether a part is in one bulleted list with the part before it.
func (d *Document) ContinuesBullets(part int) bool {
	m := d.Marker(part)
	return m.Width > 0 && !m.Ordered() && d.Marker(part-1).sign == m.sign
}

// maxInterruptions is how many fences or paragraphs may stand between two steps.
const maxInterruptions = 4

// ContinuesSteps reports whether a numbered list that starts before a part goes
// on at it or soon after.
func (d *Document) ContinuesSteps(part int) bool {
	if !d.IsContent(part - 1) {
		return false
	}
	for next := part; next <= part+maxInterruptions && d.IsContent(next); next++ {
		if m := d.Marker(next); m.Ordered() {
			return m.number > 1 || next == part && d.Marker(part-1).sign == m.sign
		}
	}
	return false
}

// Restyle gives text, which has the lines of the span from, the indentation,
// bullets and first number of the list that it replaces.
func Restyle(text string, from, to Range) string {
	lines := strings.SplitAfter(text, "\n")
	have, want := listStyle(from), listStyle(to)
	leading := from.Doc.Marker(from.From).Ordered() && to.Doc.Marker(to.From).Ordered()
	for i, part := range from.Parts() {
		m := from.Doc.Marker(from.From + i)
		if m.Width == 0 {
			continue
		}
		kind := 0
		if m.Ordered() {
			kind = 1
		}
		if leading = leading && (i == 0 || !m.Ordered() || from.Doc.ContinuesSteps(from.From+i)); want[kind].Width == 0 || m.sign != have[kind].sign {
			continue
		}
		start := strings.Repeat(" ", max(m.indent+want[kind].indent-have[kind].indent, 0))
		if m.Ordered() && leading {
			start += strconv.Itoa(max(m.number+want[kind].number-have[kind].number, 0))
		} else if m.Ordered() {
			start += strconv.Itoa(m.number)
		}
		first := from.Parts()[0].StartLine
		remark(lines[part.StartLine-first:part.EndLine-first+1], m, start+string(want[kind].sign))
	}
	return strings.Join(lines, "")
}

// listStyle returns the span's first bullet and its first number.
func listStyle(s Range) (style [2]Marker) {
	for part := s.To - 1; part >= s.From; part-- {
		if m := s.Doc.Marker(part); m.Ordered() {
			style[1] = m
		} else if m.Width > 0 {
			style[0] = m
		}
	}
	return style
}

// remark gives an item a new start, and shifts its other lines to match.
func remark(item []string, old Marker, start string) {
	item[0] = start + item[0][old.Width:]
	shift := len(start) - old.Width
	for i := 1; i < len(item); i++ {
		indent := len(item[i]) - len(strings.TrimLeft(item[i], " "))
		if indent > 0 && strings.TrimSpace(item[i]) != "" {
			item[i] = strings.Repeat(" ", max(indent+shift, 0)) + item[i][indent:]
		}
	}
}
