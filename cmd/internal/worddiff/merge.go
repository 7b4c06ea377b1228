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
// It reports false, and no text, if different changes overlap or touch: that
// includes two insertions at one point, and an insertion inside a deletion.
func Merge(base, ours, theirs string) (string, bool) {
	switch {
	case ours == theirs, theirs == base:
		return ours, true
	case ours == base:
		return theirs, true
	}
	all := append(replacements(base, ours), replacements(base, theirs)...)
	slices.SortStableFunc(all, func(a, b replacement) int { return a.start - b.start })
	var merged strings.Builder
	end := 0
	for n, r := range slices.Compact(all) {
		if n > 0 && r.start <= end {
			return "", false
		}
		merged.WriteString(base[end:r.start] + r.text)
		end = r.end
	}
	return merged.String() + base[end:], true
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
