package source

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	colours  = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// Decode returns a file as UTF-8 with LF line ends, and no byte-order mark or terminal colours.
// Besides UTF-8 it knows what Windows tools write: UTF-16 and Windows-1252.
func Decode(data []byte) string {
	var from encoding.Encoding
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), len(data) > 3 && data[0] != 0 && data[1] == 0 && data[3] == 0:
		from = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")), len(data) > 3 && data[0] == 0 && data[1] != 0 && data[2] == 0:
		from = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case !utf8.Valid(data) && !hasMultibyteRune(data):
		from = charmap.Windows1252
	}
	if from != nil {
		if decoded, err := from.NewDecoder().Bytes(data); err == nil {
			data = decoded
		}
	}
	data = colours.ReplaceAll(data, nil)
	return lineEnds.Replace(strings.TrimLeft(strings.ToValidUTF8(string(data), "\ufffd"), "\ufeff"))
}

// hasMultibyteRune tells UTF-8 with a few bad bytes from another encoding.
func hasMultibyteRune(data []byte) bool {
	return bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError })
}
