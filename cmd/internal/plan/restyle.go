package plan

import (
	"strconv"
	"strings"
)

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
		if leading = leading && (i == 0 || !m.ordered() || from.file.continuesList(from.first+i)); want[kind].width == 0 || m.sign != have[kind].sign {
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
