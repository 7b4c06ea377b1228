package worddiff

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A replacement puts text in the place of bytes of the base.
type replacement struct {
	start, end int
	text       string
}

// Merge applies to base what both ours and theirs changed in it, word by word.
// Different changes conflict if they overlap or touch: that includes two insertions
// at one point, and an insertion inside a deletion. Ours is then taken, and
// conflicts has the offset in ours of each such place.
func Merge(base, ours, theirs string) (merged string, conflicts []int) {
	switch {
	case ours == theirs, theirs == base:
		return ours, nil
	case ours == base:
		return theirs, nil
	}
	own, other := replacements(base, ours), replacements(base, theirs)
	var out strings.Builder
	done, growth := 0, 0 // growth is that of ours so far
	for len(own)+len(other) > 0 {
		var p place
		p, own, other = nextPlace(own, other)
		text, clean := p.settle(base)
		if !clean {
			conflicts = append(conflicts, p.start+growth)
		}
		out.WriteString(base[done:p.start] + text)
		done, growth = p.end, growth+len(p.text(base, p.ours))-(p.end-p.start)
	}
	return out.String() + base[done:], conflicts
}

// A place is a run of replacements, of either side, that touch.
type place struct {
	start, end   int
	ours, theirs []replacement
}

func nextPlace(own, other []replacement) (_ place, restOwn, restOther []replacement) {
	p := place{start: math.MaxInt}
	for _, side := range [][]replacement{own, other} {
		if len(side) > 0 {
			p.start = min(p.start, side[0].start)
		}
	}
	for p.end = p.start; ; {
		switch {
		case len(own) > 0 && own[0].start <= p.end:
			p.ours, p.end, own = append(p.ours, own[0]), max(p.end, own[0].end), own[1:]
		case len(other) > 0 && other[0].start <= p.end:
			p.theirs, p.end, other = append(p.theirs, other[0]), max(p.end, other[0].end), other[1:]
		default:
			return p, own, other
		}
	}
}

// text returns what one side has at the place.
func (p place) text(base string, side []replacement) string {
	var text strings.Builder
	done := p.start
	for _, r := range side {
		text.WriteString(base[done:r.start] + r.text)
		done = r.end
	}
	return text.String() + base[done:p.end]
}

func (p place) settle(base string) (text string, clean bool) {
	ours, theirs := p.text(base, p.ours), p.text(base, p.theirs)
	switch {
	case len(p.theirs) == 0, ours == theirs:
		return ours, true
	case len(p.ours) == 0:
		return theirs, true
	case p.start == p.end && addsLinesTo(ours, theirs):
		return ours, true
	case p.start == p.end && addsLinesTo(theirs, ours):
		return theirs, true
	case p.addsSection(p.ours, theirs):
		return theirs + p.ours[0].text, true
	case p.addsSection(p.theirs, ours):
		return ours + p.theirs[0].text, true
	}
	return ours, false
}

// addsLinesTo reports whether one side inserted the lines that the other did, and more after them.
func addsLinesTo(longer, shorter string) bool {
	return strings.HasSuffix(shorter, "\n") && strings.HasPrefix(longer, shorter)
}

var newSection = regexp.MustCompile(`^\n*(#{2,6} .*\n)`)

// addsSection reports whether all that a side does is to start a section, which
// the other has not, at the end of the place. Nothing above can bear on that.
func (p place) addsSection(side []replacement, other string) bool {
	heading := newSection.FindStringSubmatch(side[0].text)
	return side[0].start == p.end && heading != nil && strings.HasSuffix("\n"+other, "\n") && !strings.Contains(other, heading[1])
}

// replacements returns what turns a into b, white space included. No two touch.
func replacements(a, b string) []replacement {
	var all []replacement
	old, new := slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b))
	at, line := 0, 0
	for _, d := range slideDown(Differences(old, new), old, new) {
		for ; line < d.Start; line++ {
			at += len(old[line])
		}
		lines := Piece{strings.Join(old[d.Start:d.End], ""), strings.Join(new[d.ReplStart:d.ReplEnd], ""), true}
		pieces := Row{lines}
		if len(lines.Old)+len(lines.New) <= maxComparedBytes {
			pieces = joinNearChanges(align(splitWords(lines.Old), splitWords(lines.New), func(s string) string { return s }))
		}
		for _, p := range pieces {
			if p.Changed {
				all = append(all, replacement{at, at + len(p.Old), p.New})
			}
			at += len(p.Old)
		}
		line = d.End
	}
	return all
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
