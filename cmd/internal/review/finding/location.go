package finding

import (
	"fmt"
	"math"
)

// adjacentLines is how far apart two ranges may lie and still be one place.
const adjacentLines = 3

// A Location is a range of lines, a whole file (no Line) or nowhere (no Path).
type Location struct {
	Path          string
	Line, EndLine int
	OldSide       bool // the lines are those of the file before the change
}

// At returns a location whose range is in order and has both ends or neither.
func At(path string, line, endLine int) Location {
	first, last := min(line, endLine), max(line, endLine, 0)
	if first <= 0 {
		first = last
	}
	return Location{Path: path, Line: first, EndLine: last}
}

// Where formats the location as path, path:N or path:N-M.
func (l Location) Where() string {
	switch {
	case l.Line == 0 || l.Path == "":
		return l.Path
	case l.EndLine == l.Line:
		return fmt.Sprintf("%s:%d", l.Path, l.Line)
	}
	return fmt.Sprintf("%s:%d-%d", l.Path, l.Line, l.EndLine)
}

// Span is smaller the more tightly the location points.
func (l Location) Span() int {
	switch {
	case l.Path == "":
		return math.MaxInt
	case l.Line == 0:
		return math.MaxInt - 1
	}
	return l.EndLine - l.Line
}

// Overlaps reports whether the two ranges share a line.
func (l Location) Overlaps(other Location) bool { return l.within(other, 0) }

// Near reports whether the two ranges overlap or are adjacent.
func (l Location) Near(other Location) bool { return l.within(other, adjacentLines) }

func (l Location) within(other Location, gap int) bool {
	return l.Path != "" && l.Path == other.Path && l.Line > 0 && other.Line > 0 &&
		l.Line-gap <= other.EndLine && other.Line-gap <= l.EndLine
}
