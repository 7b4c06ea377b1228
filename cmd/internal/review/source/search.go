package source

import (
	"slices"
	"strings"
	"unicode"

	"dedupe/cmd/internal/memo"
)

var (
	elision     = memo.Regexp(`(?m)^\s*(?://|#)?\s*(?:\.\.\.|…)\s*$|\s(?:\.\.\.|…)\s`)
	diffMarkers = memo.Regexp(`(?m)^[ \t]*[+-]|^@@.*@@.*$`)
	lineNumbers = memo.Regexp(`(?m)^\s*L?\d+\s*[:|]`)
)

// Quoted reports whether the quote is in the named file or anywhere in the
// diff. With no name, it looks in every file that the diff names. Whitespace,
// diff markers and line numbers are ignored, and "..." may stand for a gap.
func (t *Tree) Quoted(name, quote string) bool {
	if name == "" {
		return slices.ContainsFunc(t.changed, func(name string) bool { return t.InFile(name, quote) })
	}
	return t.InFile(name, quote) || holds(t.change(), quote)
}

// InFile reports whether the quote is in the named file, before or after the change.
func (t *Tree) InFile(name, quote string) bool {
	code, done := t.squeezed[name]
	if !done {
		code = squeeze(strings.Join(t.read(name).lines, "")) + "\n" + t.squeezeHunks(name)
		t.squeezed[name] = code
	}
	return holds(code, quote)
}

// squeezeHunks puts each hunk on three lines, as it is, as it was and as the diff shows it, so that no match spans two.
func (t *Tree) squeezeHunks(names ...string) string {
	var out strings.Builder
	for _, name := range names {
		for _, h := range t.diff.hunks(name) {
			out.WriteString(squeeze(h.side('-')) + "\n" + squeeze(h.side('+')) + "\n" + squeeze(h.side(0)) + "\n")
		}
	}
	return out.String()
}

func holds(code, quote string) bool {
	readings := []string{diffMarkers().ReplaceAllString(quote, ""), quote, lineNumbers().ReplaceAllString(quote, "")}
	return slices.ContainsFunc(slices.Compact(readings), func(reading string) bool {
		rest := code
		for _, piece := range elision().Split(reading, -1) {
			var found bool
			if _, rest, found = strings.Cut(rest, squeeze(piece)); !found {
				return false
			}
		}
		// Punctuation alone is in every file.
		return strings.ContainsFunc(reading, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	})
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), "") }
