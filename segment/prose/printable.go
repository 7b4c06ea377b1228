package prose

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
	if utf8.ValidString(s) && !strings.ContainsFunc(s, IsUnsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case strings.HasPrefix(s, "\r\n"):
		case size == 1 && (r == utf8.RuneError || IsUnsafe(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case IsUnsafe(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// IsUnsafe reports whether a terminal would act on r.
func IsUnsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
