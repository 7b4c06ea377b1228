package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/segment/splice"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Piece is the same stretch of two texts. If it has not changed, its sides
// differ in white space at most.
type Piece struct {
	Old, New string
	Changed  bool
}

// Shared is the side of an unchanged Piece that keeps it apart from what follows.
func (p Piece) Shared() string {
	if last, _ := utf8.DecodeLastRuneInString(p.New); unicode.IsSpace(last) {
		return p.New
	}
	return p.Old
}

// A Row is a run of whole lines that face each other in two texts.
type Row []Piece

// Changed reports whether the two sides differ.
func (r Row) Changed() bool { return len(r) > 1 || r[0].Changed }

const (
	// maxComparedBytes bounds the changed lines that are compared word by word.
	// A larger row is one change.
	maxComparedBytes = 64 << 10
	// maxPasses bounds how often the middle of a long difference is searched again.
	maxPasses = 12
)

// Compare compares two texts line by line, then the changed lines word by
// word. The old sides of the pieces add up to a, and the new sides to b. White
// space is a difference only if there is no other.
func Compare(a, b string) []Row {
	var rows []Row
	found := false
	for _, p := range align(splitLines(a), splitLines(b), strings.TrimSpace) {
		r := Row{p}
		if p.Changed && len(p.Old)+len(p.New) <= maxComparedBytes {
			r = joinNearChanges(align(splitWords(p.Old), splitWords(p.New), strings.TrimSpace))
		}
		found = found || r.Changed()
		rows = append(rows, r)
	}
	if found {
		return rows
	}
	rows = nil
	for _, p := range align(splitLines(a), splitLines(b), func(s string) string { return strings.TrimSuffix(s, "\n") }) {
		rows = append(rows, Row{p})
	}
	return rows
}

// align matches up the tokens whose keys are equal.
func align(a, b []string, key func(string) string) []Piece {
	var pieces []Piece
	i, j := 0, 0
	advance := func(toI, toJ int, changed bool) {
		if toI > i || toJ > j {
			pieces = append(pieces, Piece{strings.Join(a[i:toI], ""), strings.Join(b[j:toJ], ""), changed})
		}
		i, j = toI, toJ
	}
	for _, d := range Differences(keys(a, key), keys(b, key)) {
		advance(d.Start, d.ReplStart, false)
		advance(d.End, d.ReplEnd, true)
	}
	advance(len(a), len(b), false)
	return pieces
}

func keys(tokens []string, key func(string) string) []string {
	all := make([]string, len(tokens))
	for i, token := range tokens {
		all[i] = key(token)
	}
	return all
}

// Differences returns the stretches in which two lists of tokens differ, in order.
func Differences(a, b []string) []lcs.Diff { return differences(a, b, lcs.DiffLines, maxPasses) }

// KeyDifferences is [Differences] for tokens that are given as numbers.
func KeyDifferences(a, b []rune) []lcs.Diff { return differences(a, b, lcs.DiffRunes, maxPasses) }

// differences repeats the library's search, which gives up after a hundred
// edits and reports all that lies between its two ends as replaced.
func differences[T any](a, b []T, search func(a, b []T) []lcs.Diff, passes int) []lcs.Diff {
	var all []lcs.Diff
	for _, d := range search(a, b) {
		removed, added := d.End-d.Start, d.ReplEnd-d.ReplStart
		if passes == 0 || min(removed, added) < 4 || removed+added == len(a)+len(b) {
			all = append(all, d)
			continue
		}
		for _, inner := range differences(a[d.Start:d.End], b[d.ReplStart:d.ReplEnd], search, passes-1) {
			all = append(all, lcs.Diff{
				Start: d.Start + inner.Start, End: d.Start + inner.End,
				ReplStart: d.ReplStart + inner.ReplStart, ReplEnd: d.ReplStart + inner.ReplEnd,
			})
		}
	}
	return all
}

// joinNearChanges makes one change of two that only a scrap of shared text
// parts, since a rewritten sentence reads better whole than interleaved.
func joinNearChanges(pieces []Piece) Row {
	var joined Row
	for i := 0; i < len(pieces); i++ {
		p := pieces[i]
		for p.Changed && i+2 < len(pieces) && isScrap(pieces[i+1], p, pieces[i+2]) {
			p.Old += pieces[i+1].Old + pieces[i+2].Old
			p.New += pieces[i+1].New + pieces[i+2].New
			i += 2
		}
		joined = append(joined, p)
	}
	return joined
}

func isScrap(shared, before, after Piece) bool {
	size := func(p Piece) int { return max(len(p.Old), len(p.New)) }
	return size(shared) <= 12 && size(shared) <= min(size(before), size(after))
}

// splitWords cuts s into tokens, each with the white space after it. The first has that before it too.
func splitWords(s string) (words []string) {
	start, seen := 0, false
	for token := range Tokens(s) {
		if seen {
			words, start = append(words, s[start:token.Start]), token.Start
		}
		seen = true
	}
	if start < len(s) {
		words = append(words, s[start:])
	}
	return words
}

// splitLines keeps blank lines with the line above, so that they cannot pair
// up unrelated paragraphs.
func splitLines(s string) []string {
	var lines []string
	start, end := 0, 0
	for line := range strings.Lines(s) {
		if end > start && strings.TrimSpace(line) != "" {
			lines = append(lines, s[start:end])
			start = end
		}
		end += len(line)
	}
	if end > start {
		lines = append(lines, s[start:end])
	}
	return lines
}

// LineEdits returns the runs of whole lines to replace, to turn a into b.
func LineEdits(a, b string) (edits []splice.Edit) {
	old, new := slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b))
	at, line := 0, 0
	for _, d := range slideDown(Differences(old, new), old, new) {
		start := at + len(strings.Join(old[line:d.Start], ""))
		at, line = start+len(strings.Join(old[d.Start:d.End], "")), d.End
		edits = append(edits, splice.Replace(start, at, strings.Join(new[d.ReplStart:d.ReplEnd], "")))
	}
	return edits
}

// slideDown moves each run of added or removed lines as far down as it fits.
// Where both sides added one paragraph, it is then one change and not two.
func slideDown(diffs []lcs.Diff, old, new []string) []lcs.Diff {
	for n := range diffs {
		d, limit := &diffs[n], len(old)
		if n+1 < len(diffs) {
			limit = diffs[n+1].Start - 1
		}
		for d.End < limit {
			added, removed := d.Start == d.End && new[d.ReplStart] == new[d.ReplEnd], d.ReplStart == d.ReplEnd && old[d.Start] == old[d.End]
			if !added && !removed {
				break
			}
			d.Start, d.End, d.ReplStart, d.ReplEnd = d.Start+1, d.End+1, d.ReplStart+1, d.ReplEnd+1
		}
	}
	return diffs
}
