package prose

import (
	"math"
	"regexp"
	"slices"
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
	case !slices.ContainsFunc(slices.Concat(p.ours, p.theirs), func(e splice.Edit) bool { return e.Text != "" }):
		return "", true // each only deletes
	case p.Len() == 0 && addsLinesTo(ours, theirs):
		return ours, true
	case p.Len() == 0 && addsLinesTo(theirs, ours):
		return theirs, true
	}
	if section := p.addedSection(p.ours, theirs); section != "" && len(p.ours) == 1 {
		return theirs + section, true
	}
	section := p.addedSection(p.theirs, ours)
	return ours + section, section != "" && len(p.theirs) == 1
}

// addsLinesTo reports whether one side inserted the lines that the other did, and more after them.
func addsLinesTo(longer, shorter string) bool {
	return strings.HasSuffix(shorter, "\n") && strings.HasPrefix(longer, shorter)
}

var newSection = regexp.MustCompile(`^\n*(#{2,6} .*\n)`)

// addedSection returns a section that one side starts at the end of the place,
// and the other has not. Nothing above can bear on that.
func (p place) addedSection(side []splice.Edit, other string) string {
	last := side[len(side)-1]
	heading := newSection.FindStringSubmatch(last.Text)
	if last.Start < p.End || heading == nil || !strings.HasSuffix("\n"+other, "\n") || strings.Contains(other, heading[1]) {
		return ""
	}
	return last.Text
}

var laterSection = regexp.MustCompile(`\S[ \t]*\n(\n*#{2,6} )`)

// replacements returns what turns a into b, white space included. A new section after changed lines is one of its own.
func replacements(a, b string) (all []splice.Edit) {
	for _, lines := range LineEdits(a, b) {
		if at := laterSection.FindStringSubmatchIndex(lines.Text); at != nil && lines.Len() > 0 && !strings.Contains(lines.In(a), "## ") {
			all = appendWordEdits(all, a, splice.Edit{Span: lines.Span, Text: lines.Text[:at[2]]})
			all = append(all, splice.Replace(lines.End, lines.End, lines.Text[at[2]:]))
		} else {
			all = appendWordEdits(all, a, lines)
		}
	}
	return all
}

func appendWordEdits(all []splice.Edit, a string, lines splice.Edit) []splice.Edit {
	if lines.Len()+len(lines.Text) > maxComparedBytes {
		return append(all, lines)
	}
	at := lines.Start
	for _, p := range joinNearChanges(align(splitWords(lines.In(a)), splitWords(lines.Text), func(s string) string { return s })) {
		if p.Changed {
			all = append(all, splice.Replace(at, at+len(p.Old), p.New))
		}
		at += len(p.Old)
	}
	return all
}
