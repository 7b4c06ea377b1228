package mdedit

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/splice"
)

// Rebase returns src with its links rewritten so that, standing in the file to,
// they mean what they meant in from. A link for which keep is true is left alone.
func Rebase(src []byte, from, to string, keep func(segment.Link) bool) string {
	var edits []splice.Edit
	links, _ := segment.RelativeLinks(src)
	for _, l := range links {
		target := l.Target(from)
		if target == l.Target(to) || keep(l) {
			continue
		}
		destination := EscapePath(treepath.Relative(path.Dir(to), target))
		if strings.HasSuffix(l.File, "/") {
			destination += "/"
		}
		edits = append(edits, splice.Edit{Span: l.Span, Text: destination})
	}
	return splice.Apply(string(src), edits)
}

// EscapePath encodes only what would end or change a destination, so that names
// in other scripts stay readable.
func EscapePath(file string) string {
	var out strings.Builder
	for i, b := range []byte(file) {
		breaks := b <= ' ' || b == 0x7f || strings.IndexByte("%#?()<>[]\\\"'`&:|", b) >= 0
		expands := i == 0 && strings.IndexByte("~${", b) >= 0
		if breaks || expands || b >= utf8.RuneSelf && !utf8.ValidString(file) {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
