package report

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dedupe/segment/prose"

	"github.com/rivo/uniseg"
)

// A style is the parameters of an ANSI graphics sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
	alarm  style = "1;31"
)

// A fragment is text in one style. It must already be printable.
type fragment struct {
	text  string
	style style
}

// A terminal writes lines of styled text. Write errors surface when out is flushed.
type terminal struct {
	out   *bufio.Writer
	color bool
	width int
}

func newTerminal(out *bufio.Writer, o Options) terminal {
	return terminal{out, o.Color, max(cmp.Or(o.Width, 100), 40)}
}

// line writes fragments as they are, however long: a path or a command must stay whole.
func (t terminal) line(fragments ...fragment) {
	for _, s := range fragments {
		if t.color && s.style != plain && s.text != "" {
			s.text = "\x1b[" + string(s.style) + "m" + s.text + "\x1b[0m"
		}
		fmt.Fprint(t.out, s.text)
	}
	fmt.Fprintln(t.out)
}

// paragraph wraps prose at spaces, with prefix before the first line and as
// many spaces before the others.
func (t terminal) paragraph(prefix string, s style, text string) {
	indent := uniseg.StringWidth(prefix)
	current, used := "", indent
	for word := range strings.FieldsSeq(prose.Printable(text)) {
		width := uniseg.StringWidth(word)
		if current != "" && used+width > t.width {
			t.line(fragment{prefix, plain}, fragment{strings.TrimSuffix(current, " "), s})
			prefix, current, used = strings.Repeat(" ", indent), "", indent
		}
		current += word + " "
		used += width + 1
	}
	if current != "" {
		t.line(fragment{prefix, plain}, fragment{strings.TrimSuffix(current, " "), s})
	}
}

const (
	ellipsis = "…"
	// maxBytesPerColumn bounds how much of a long text is measured to fill a line.
	maxBytesPerColumn = 32
)

// keepStart cuts s to at most width columns, marking the cut.
func keepStart(s string, width int) string {
	used, cut := 0, 0
	for chars := uniseg.NewGraphemes(s); chars.Next(); {
		if used += chars.Width(); used > width {
			return s[:cut] + ellipsis
		}
		if used < width {
			_, cut = chars.Positions()
		}
	}
	return s
}

// keepEnd is like keepStart, but cuts the start off.
func keepEnd(s string, width int) string {
	tail := strings.ToValidUTF8(s[max(0, len(s)-maxBytesPerColumn*(max(width, 0)+1)):], "")
	left := uniseg.StringWidth(tail)
	if left <= width && len(tail) == len(s) {
		return s
	}
	for chars := uniseg.NewGraphemes(tail); chars.Next(); {
		if left -= chars.Width(); left < width {
			_, cut := chars.Positions()
			return ellipsis + tail[cut:]
		}
	}
	return ellipsis
}

func widthOf(fragments []fragment) int {
	width := 0
	for _, s := range fragments {
		width += uniseg.StringWidth(s.text)
	}
	return width
}

func unstyled(fragments []fragment) string {
	return strings.Join(each(fragments, func(s fragment) string { return s.text }), "")
}

func unstyledLines(lines [][]fragment) string {
	return strings.Join(each(lines, func(line []fragment) string { return unstyled(line) + "\n" }), "")
}

// breakLines splits fragments at their line feeds.
func breakLines(fragments []fragment) [][]fragment {
	lines := [][]fragment{nil}
	for _, s := range fragments {
		for i, text := range strings.Split(s.text, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			if text != "" {
				lines[len(lines)-1] = append(lines[len(lines)-1], fragment{text, s.style})
			}
		}
	}
	for len(lines) > 0 && lines[len(lines)-1] == nil {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// quote writes a line of a user's file behind a bar, which sets it apart from
// the report's own words.
func (t terminal) quote(fragments ...fragment) {
	t.line(slices.Concat([]fragment{{"    │ ", faint}}, fragments)...)
}

// quoteWidth is the room that quote leaves.
func (t terminal) quoteWidth() int { return t.width - 6 }
