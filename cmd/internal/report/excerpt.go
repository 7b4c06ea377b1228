package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"dedupe/cmd/internal/worddiff"
)

// marked renders a change so that it reads without colour: [-old-]{+new+}.
// White space at the edges stays outside the marks.
func marked(p worddiff.Piece) []span {
	old, added := strings.TrimSpace(p.Old), strings.TrimSpace(p.New)
	if old == added { // only white space differs, so it has to be seen
		show := strings.NewReplacer(" ", "·", "\t", "→", "\n", "¶")
		return []span{{"[-" + show.Replace(p.Old) + "-]", red}, {"{+" + show.Replace(p.New) + "+}", green}, {"\n", plain}}
	}
	side := p.New
	if added == "" {
		side = p.Old
	}
	before, after, _ := strings.Cut(side, strings.TrimSpace(side))
	spans := []span{{before, plain}}
	if old != "" {
		spans = append(spans, span{"[-" + old + "-]", red})
	}
	if added != "" {
		spans = append(spans, span{"{+" + added + "+}", green})
	}
	return append(spans, span{after, plain})
}

// snippets shows up to limit changes, one a line with the words around it, and
// says how many others there are. Changed punctuation is shown only if no word changed.
func snippets(rows []worddiff.Row, width, limit int) (lines [][]span, more int) {
	type position struct{ row, piece int }
	var wordy, others []position
	for i, r := range rows {
		for j, p := range r {
			switch {
			case !p.Changed:
			case letters(p.Old) != letters(p.New):
				wordy = append(wordy, position{i, j})
			default:
				others = append(others, position{i, j})
			}
		}
	}
	total := len(wordy) + len(others)
	if len(wordy) == 0 {
		wordy = others
	}
	for _, at := range wordy[:min(limit, len(wordy))] {
		lines = append(lines, snippet(rows[at.row], at.piece, width))
	}
	return lines, total - len(lines)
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
func snippet(r worddiff.Row, at, width int) []span {
	if spans := wholeLines(r, at, width); spans != nil {
		return spans
	}
	var before, after string
	if at > 0 {
		before = r[at-1].Shared()
		if i := strings.LastIndexByte(before, '\n'); i >= 0 {
			before = before[i+1:]
		} else if at > 1 {
			before = ellipsis + before
		}
	}
	spans := marked(r[at])
	gap := spans[len(spans)-1].text
	if at+1 < len(r) && !strings.Contains(gap, "\n") {
		var ended bool
		if after, _, ended = strings.Cut(gap+r[at+1].Shared(), "\n"); !ended && at+2 < len(r) {
			after += ellipsis
		}
	}
	before = strings.TrimLeftFunc(strings.ReplaceAll(before, "\t", " "), unicode.IsSpace)
	after = strings.TrimRightFunc(strings.ReplaceAll(after, "\t", " "), unicode.IsSpace)

	const minContext = 12
	reserved := uniseg.StringWidth(keepEnd(before, minContext)) + uniseg.StringWidth(keepStart(after, minContext))
	change := fitChange(spans, width-reserved)
	room := width - spansWidth(change)
	before = keepEnd(before, room-uniseg.StringWidth(keepStart(after, room/2)))
	after = keepStart(after, room-uniseg.StringWidth(before))
	return slices.Concat([]span{{before, plain}}, change, []span{{after, plain}})
}

const (
	lacksLabel   = "lacks: "
	alsoHasLabel = "also has: "
)

// wholeLines words a change that adds or removes whole lines, where the marks
// would run into a bullet. For any other change it returns nil.
func wholeLines(r worddiff.Row, at, width int) []span {
	p := r[at]
	label, text := span{lacksLabel, faint}, span{p.Old, red}
	if p.Old == "" {
		label, text = span{alsoHasLabel, faint}, span{p.New, green}
	}
	startsLine := at == 0 || strings.HasSuffix(strings.TrimRight(r[at-1].Shared(), " \t"), "\n")
	if p.Old != "" && p.New != "" || !startsLine || !strings.HasSuffix(strings.TrimRight(text.text, " \t"), "\n") {
		return nil
	}
	text.text = keepStart(oneLine(text.text), width-len(label.text))
	return []span{label, text}
}

// opening fits the start of a text on one line, past the heading that is its title.
func opening(text string, width int) string {
	if _, body, ok := strings.Cut(text, "\n"); ok && strings.HasPrefix(text, "#") && body != "" {
		text = body
	}
	return keepStart(oneLine(strings.ToValidUTF8(text[:min(len(text), maxBytesPerColumn*width)], "")), width)
}

// fitChange puts the marked sides of a change on one line of width columns.
func fitChange(spans []span, width int) []span {
	const markWidth = 2
	sides := slices.DeleteFunc(spans, func(s span) bool { return s.style == plain })
	for i := range sides {
		sides[i].text = oneLine(sides[i].text)
	}
	for i, s := range sides {
		room := max(width/len(sides), width-spansWidth(sides)+uniseg.StringWidth(s.text))
		closing := len(s.text) - markWidth
		sides[i].text = keepStart(s.text[:closing], room-markWidth) + s.text[closing:]
	}
	return sides
}

// maxQuotedLines bounds what is shown of one text or one comparison.
const maxQuotedLines = 200

// changedLines shows every changed line whole, with a line of context.
func changedLines(rows []worddiff.Row) [][]span {
	var lines [][]span
	for i, r := range rows {
		if r.Changed() {
			lines = append(lines, breakLines(markedRow(r))...)
			continue
		}
		lines = append(lines, elide(breakLines([]span{{r[0].New, faint}}), min(i, 1), min(len(rows)-1-i, 1))...)
	}
	return capLines(lines, maxQuotedLines)
}

// elide keeps head and tail lines of an unchanged stretch, and counts the rest.
func elide(lines [][]span, head, tail int) [][]span {
	hidden := len(lines) - head - tail
	if hidden < 2 {
		return lines
	}
	gap := []span{{fmt.Sprintf("%s %d lines alike", ellipsis, hidden), faint}}
	return slices.Concat(lines[:head], [][]span{gap}, lines[len(lines)-tail:])
}

func markedRow(r worddiff.Row) []span {
	var spans []span
	for _, p := range r {
		if p.Changed {
			spans = append(spans, marked(p)...)
		} else {
			spans = append(spans, span{p.Shared(), plain})
		}
	}
	return spans
}

// firstLines shows the start of a text.
func firstLines(text string, limit int) [][]span {
	return capLines(breakLines([]span{{text, plain}}), limit)
}

func capLines(lines [][]span, limit int) [][]span {
	if len(lines) <= limit+1 {
		return lines
	}
	return append(lines[:limit], []span{{ellipsis + " " + count(len(lines)-limit, "more line"), faint}})
}
