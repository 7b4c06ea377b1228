package segment

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

const eachByte = 0x0101010101010101

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, c := range text {
		seen |= uint64(c)
	}
	return seen&(utf8.RuneSelf*eachByte) == 0
}

// hasDoubleSpace looks at eight bytes of ASCII at a time: spaces are too common for bytes.Contains to be quick.
func hasDoubleSpace(text []byte) bool {
	for ; len(text) >= 8; text = text[7:] {
		// The top bit of each byte ends up set where the byte is a space.
		spaces := ^((binary.LittleEndian.Uint64(text) ^ ' '*eachByte) + 0x7f*eachByte) & (0x80 * eachByte)
		if spaces&(spaces>>8) != 0 {
			return true
		}
	}
	return bytes.Contains(text, []byte("  "))
}
