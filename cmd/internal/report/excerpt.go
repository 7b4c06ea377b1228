package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"dedupe/segment/prose"
)

// marked renders a change so that it reads without colour: [-old-]{+new+}.
// White space at the edges stays outside the marks.
func marked(p prose.Piece) []fragment {
	old, added := strings.TrimSpace(p.Old), strings.TrimSpace(p.New)
	if old == added { // only white space differs, so it has to be seen
		show := strings.NewReplacer(" ", "·", "\t", "→", "\n", "¶")
		return []fragment{{"[-" + show.Replace(p.Old) + "-]", red}, {"{+" + show.Replace(p.New) + "+}", green}, {"\n", plain}}
	}
	side := p.New
	if added == "" {
		side = p.Old
	}
	before, after, _ := strings.Cut(side, strings.TrimSpace(side))
	fragments := []fragment{{before, plain}}
	if old != "" {
		fragments = append(fragments, fragment{"[-" + old + "-]", red})
	}
	if added != "" {
		fragments = append(fragments, fragment{"{+" + added + "+}", green})
	}
	return append(fragments, fragment{after, plain})
}

// snippets shows changes on up to limit lines, with the words around them, and
// says how many others there are.
func snippets(rows []prose.Row, width, limit int) (lines [][]fragment, more int) {
	changes, total := telling(rows)
	last := position{row: -1}
	for _, at := range changes {
		if len(lines) < limit && (at.row != last.row || at.piece > last.piece) {
			line, end := snippet(rows[at.row], at.piece, width)
			lines, last, total = append(lines, line), position{at.row, end}, total-1-(end-at.piece)/2
		}
	}
	return lines, total
}

type position struct{ row, piece int }

// telling returns the changes of words or, if there are none, of punctuation and numbering, and counts both.
func telling(rows []prose.Row) (changes []position, total int) {
	var others []position
	for i, r := range rows {
		for j, p := range r {
			switch {
			case !p.Changed:
			case letters(p.Old) != letters(p.New) && !renumbers(r, j):
				changes = append(changes, position{i, j})
			default:
				others = append(others, position{i, j})
			}
		}
	}
	if total = len(changes) + len(others); changes == nil {
		return others, total
	}
	return changes, total
}

// startsLine reports whether only indentation stands before r[at] on its line.
func startsLine(r prose.Row, at int) bool {
	if at == 0 {
		return true
	}
	before := strings.TrimRight(r[at-1].Shared(), " \t")
	return strings.HasSuffix(before, "\n") || at == 1 && before == ""
}

// renumbers reports whether r[at] changes only the number of a list item.
func renumbers(r prose.Row, at int) bool {
	return startsLine(r, at) && at+1 < len(r) && strings.Trim(r[at].Old+r[at].New, "0123456789") == "" && strings.HasPrefix(r[at+1].Shared(), ". ")
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// snippet fits the change r[at] and the rest of its line into width columns.
// It takes in the line's next changes while they fit whole, and returns the index of the last.
func snippet(r prose.Row, at, width int) (line []fragment, last int) {
	if fragments := wholeLines(r, at, width); fragments != nil {
		return fragments, at
	}
	const minContext = 12
	var before, after string
	if at > 0 {
		before = r[at-1].Shared()
		if i := strings.LastIndexByte(before, '\n'); i >= 0 {
			before = before[i+1:]
		} else if at > 1 {
			before = ellipsis + before
		}
	}
	before = strings.TrimLeftFunc(strings.ReplaceAll(before, "\t", " "), unicode.IsSpace)
	reserved := uniseg.StringWidth(keepEnd(before, minContext))
	fragments := marked(r[at])
	for last = at; last+2 < len(r) && r[last+2].Changed; last += 2 {
		longer := slices.Concat(fragments, []fragment{{r[last+1].Shared(), plain}}, marked(r[last+2]))
		if strings.ContainsAny(unstyled(longer[:len(longer)-1]), "\n\t") || reserved+widthOf(longer)+minContext > width {
			break
		}
		fragments = longer
	}
	gap := fragments[len(fragments)-1].text
	if last+1 < len(r) && !strings.Contains(gap, "\n") {
		var ended bool
		if after, _, ended = strings.Cut(gap+r[last+1].Shared(), "\n"); !ended && last+2 < len(r) {
			after += ellipsis
		}
	}
	after = strings.TrimRightFunc(strings.ReplaceAll(after, "\t", " "), unicode.IsSpace)

	change := fragments[1 : len(fragments)-1]
	if last == at {
		change = fitChange(fragments, width-reserved-uniseg.StringWidth(keepStart(after, minContext)))
	}
	room := width - widthOf(change)
	before = keepEnd(before, room-uniseg.StringWidth(keepStart(after, room/2)))
	after = keepStart(after, room-uniseg.StringWidth(before))
	return slices.Concat([]fragment{{before, plain}}, change, []fragment{{after, plain}}), last
}

const (
	lacksLabel   = "lacks: "
	alsoHasLabel = "also has: "
)

// wholeLines words a change that adds or removes whole lines, where the marks
// would run into a bullet. For any other change it returns nil.
func wholeLines(r prose.Row, at, width int) []fragment {
	p := r[at]
	label, text := fragment{lacksLabel, faint}, fragment{p.Old, red}
	if p.Old == "" {
		label, text = fragment{alsoHasLabel, faint}, fragment{p.New, green}
	}
	if p.Old != "" && p.New != "" || !startsLine(r, at) || !strings.HasSuffix(strings.TrimRight(text.text, " \t"), "\n") {
		return nil
	}
	text.text = keepStart(oneLine(text.text), width-len(label.text))
	return []fragment{label, text}
}

// opening fits the start of a text on one line, past the heading that is its title.
func opening(text string, width int) string {
	if _, body, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(text, "#") && body != "" {
		text = body
	}
	return keepStart(oneLine(strings.ToValidUTF8(text[:min(len(text), maxBytesPerColumn*width)], "")), width)
}

// fitChange puts the marked sides of a change on one line of width columns.
func fitChange(fragments []fragment, width int) []fragment {
	const markWidth = 2
	sides := slices.DeleteFunc(fragments, func(s fragment) bool { return s.style == plain })
	for i := range sides {
		sides[i].text = oneLine(sides[i].text)
	}
	for i, s := range sides {
		room := max(width/len(sides), width-widthOf(sides)+uniseg.StringWidth(s.text))
		closing := len(s.text) - markWidth
		sides[i].text = keepStart(s.text[:closing], room-markWidth) + s.text[closing:]
	}
	return sides
}

// maxQuotedLines bounds what is shown of one text or one comparison.
const maxQuotedLines = 200

// changedLines shows every changed line whole, with a line of context.
func changedLines(rows []prose.Row, mark func(prose.Piece) []fragment) [][]fragment {
	var lines [][]fragment
	for i, r := range rows {
		if r.Changed() {
			lines = append(lines, breakLines(markedRow(r, mark))...)
			continue
		}
		lines = append(lines, elide(breakLines([]fragment{{r[0].New, faint}}), min(i, 1), min(len(rows)-1-i, 1))...)
	}
	return capLines(lines, maxQuotedLines)
}

// elide keeps head and tail lines of an unchanged stretch, and counts the rest.
func elide(lines [][]fragment, head, tail int) [][]fragment {
	hidden := len(lines) - head - tail
	if hidden < 2 {
		return lines
	}
	gap := []fragment{{fmt.Sprintf("%s %d lines alike", ellipsis, hidden), faint}}
	return slices.Concat(lines[:head], [][]fragment{gap}, lines[len(lines)-tail:])
}

func markedRow(r prose.Row, mark func(prose.Piece) []fragment) []fragment {
	var fragments []fragment
	for _, p := range r {
		if p.Changed {
			fragments = append(fragments, mark(p)...)
		} else {
			fragments = append(fragments, fragment{p.Shared(), plain})
		}
	}
	return fragments
}

// firstLines shows the start of a text.
func firstLines(text string, limit int) [][]fragment {
	return capLines(breakLines([]fragment{{text, plain}}), limit)
}

func capLines(lines [][]fragment, limit int) [][]fragment {
	if len(lines) <= limit+1 {
		return lines
	}
	return append(lines[:limit], []fragment{{ellipsis + " " + count(len(lines)-limit, "more line"), faint}})
}
