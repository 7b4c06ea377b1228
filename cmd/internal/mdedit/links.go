package mdedit

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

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
		destination := EscapePath(RelativePath(path.Dir(to), target))
		if strings.HasSuffix(l.File, "/") {
			destination += "/"
		}
		edits = append(edits, splice.Edit{Span: l.Span, Text: destination})
	}
	return splice.Apply(string(src), edits)
}

// RelativePath returns the way from a folder to a file. Both are clean and
// root-relative; only the file may lie above the root.
func RelativePath(dir, file string) string {
	way, _ := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(file)) // it fails only for a dir above the root
	return filepath.ToSlash(way)
}

// EscapePath encodes only what would end or change a destination, so that names
// in other scripts stay readable.
func EscapePath(file string) string {
	var out strings.Builder
	for i, b := range []byte(file) {
		if b <= ' ' || b == 0x7f || strings.IndexByte("%#?()<>[]\\\"'`&:|", b) >= 0 ||
			i == 0 && strings.IndexByte("~${", b) >= 0 || b >= utf8.RuneSelf && !utf8.ValidString(file) {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
