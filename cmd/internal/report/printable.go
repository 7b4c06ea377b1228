package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns s with everything that a terminal would act on spelled out
// as \x1b or \u202e: control characters, and so escape sequences, marks that
// reorder text, and bytes that are not UTF-8. Tabs and line feeds stay, and
// CRLF becomes a line feed.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isUnsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case strings.HasPrefix(s, "\r\n"):
		case size == 1 && (r == utf8.RuneError || isUnsafe(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case isUnsafe(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

func isUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// oneLine makes prose printable on one line.
func oneLine(s string) string {
	return strings.Join(strings.Fields(Printable(s)), " ")
}

var lineBreakers = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// printablePath is like oneLine, but keeps every space.
func printablePath(path string) string {
	return lineBreakers.Replace(Printable(path))
}
