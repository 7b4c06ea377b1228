package worddiff

import (
	"slices"
	"strings"
)

// A replacement puts text in the place of bytes of the base.
type replacement struct {
	start, end int
	text       string
}

// Merge applies to base what both ours and theirs changed in it, word by word.
// Different changes conflict if they overlap or touch: that includes two insertions
// at one point, and an insertion inside a deletion. Ours is then taken, and clean is false.
func Merge(base, ours, theirs string) (merged string, clean bool) {
	switch {
	case ours == theirs, theirs == base:
		return ours, true
	case ours == base:
		return theirs, true
	}
	own := replacements(base, ours)
	all, clean := slices.Clone(own), true
	for _, r := range replacements(base, theirs) {
		if n, _ := slices.BinarySearchFunc(own, r.start, func(o replacement, start int) int { return o.end - start }); n == len(own) || own[n].start > r.end {
			all = append(all, r)
		} else if own[n] != r {
			clean = false
		}
	}
	slices.SortFunc(all, func(a, b replacement) int { return a.start - b.start })
	var out strings.Builder
	end := 0
	for _, r := range all {
		out.WriteString(base[end:r.start] + r.text)
		end = r.end
	}
	return out.String() + base[end:], clean
}

// replacements returns what turns a into b, white space included. No two touch.
func replacements(a, b string) []replacement {
	var all []replacement
	at := 0
	exact := func(s string) string { return s }
	for _, lines := range align(slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b)), exact) {
		pieces := Row{lines}
		if lines.Changed && len(lines.Old)+len(lines.New) <= maxComparedBytes {
			pieces = joinNearChanges(align(splitWords(lines.Old), splitWords(lines.New), exact))
		}
		for _, p := range pieces {
			if p.Changed {
				all = append(all, replacement{at, at + len(p.Old), p.New})
			}
			at += len(p.Old)
		}
	}
	return all
}
