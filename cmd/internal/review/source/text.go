package source

import (
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/textfile"
)

var colours = memo.Regexp("\x1b\\[[0-9;]*m")

// Decode is [textfile.Decode] with LF line ends, and without the colours that
// a linter or git leaves in redirected output.
func Decode(data []byte) (string, error) {
	text, err := textfile.Decode(data)
	if colours().Match(text) { // a large input is copied only if need be
		text = colours().ReplaceAll(text, nil)
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), err
}
