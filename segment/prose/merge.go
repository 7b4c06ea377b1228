package prose

import (
	"math"
	"regexp"
	"strings"

	"dedupe/segment/splice"
)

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
	var edits []splice.Edit
	growth := 0 // of ours so far
	for len(own)+len(other) > 0 {
		var p place
		p, own, other = nextPlace(own, other)
		text, clean := p.settle(base)
		if !clean {
			conflicts = append(conflicts, p.Start+growth)
		}
		edits = append(edits, splice.Edit{Span: p.Span, Text: text})
		growth += len(splice.ApplyWithin(base, p.Span, p.ours)) - p.Len()
	}
	return splice.Apply(base, edits), conflicts
}

// A place is a run of replacements, of either side, that touch.
type place struct {
	splice.Span
	ours, theirs []splice.Edit
}

func nextPlace(own, other []splice.Edit) (_ place, restOwn, restOther []splice.Edit) {
	p := place{Span: splice.Span{Start: math.MaxInt}}
	for _, side := range [][]splice.Edit{own, other} {
		if len(side) > 0 {
			p.Start = min(p.Start, side[0].Start)
		}
	}
	for p.End = p.Start; ; {
		switch {
		case len(own) > 0 && own[0].Start <= p.End:
			p.ours, p.End, own = append(p.ours, own[0]), max(p.End, own[0].End), own[1:]
		case len(other) > 0 && other[0].Start <= p.End:
			p.theirs, p.End, other = append(p.theirs, other[0]), max(p.End, other[0].End), other[1:]
		default:
			return p, own, other
		}
	}
}

func (p place) settle(base string) (text string, clean bool) {
	ours, theirs := splice.ApplyWithin(base, p.Span, p.ours), splice.ApplyWithin(base, p.Span, p.theirs)
	switch {
	case len(p.theirs) == 0, ours == theirs:
		return ours, true
	case len(p.ours) == 0:
		return theirs, true
	case p.Len() == 0 && addsLinesTo(ours, theirs):
		return ours, true
	case p.Len() == 0 && addsLinesTo(theirs, ours):
		return theirs, true
	case p.addsSection(p.ours, theirs):
		return theirs + p.ours[0].Text, true
	case p.addsSection(p.theirs, ours):
		return ours + p.theirs[0].Text, true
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
func (p place) addsSection(side []splice.Edit, other string) bool {
	heading := newSection.FindStringSubmatch(side[0].Text)
	return side[0].Start == p.End && heading != nil && strings.HasSuffix("\n"+other, "\n") && !strings.Contains(other, heading[1])
}

// replacements returns what turns a into b, white space included. No two touch.
func replacements(a, b string) (all []splice.Edit) {
	for _, lines := range LineEdits(a, b) {
		if lines.Len()+len(lines.Text) > maxComparedBytes {
			all = append(all, lines)
			continue
		}
		at := lines.Start
		for _, p := range joinNearChanges(align(splitWords(lines.In(a)), splitWords(lines.Text), func(s string) string { return s })) {
			if p.Changed {
				all = append(all, splice.Replace(at, at+len(p.Old), p.New))
			}
			at += len(p.Old)
		}
	}
	return all
}
