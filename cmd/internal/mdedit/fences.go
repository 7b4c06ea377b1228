package mdedit

import "bytes"

// Fences follows the code fences of a text, line by line. The zero value is outside any.
type Fences struct{ open []byte }

// Hold reports whether the next line is fenced code, or a fence itself.
func (f *Fences) Hold(line []byte) bool {
	line = bytes.TrimLeft(line, " \t>\ufeff")
	if len(line) < 3 || line[0] != '`' && line[0] != '~' {
		return f.open != nil
	}
	info := bytes.TrimLeft(line, string(line[:1]))
	switch fence := line[:len(line)-len(info)]; {
	case f.open == nil && len(fence) >= 3 && !bytes.Contains(info, []byte("`")):
		f.open = fence
	case f.open != nil && bytes.HasPrefix(fence, f.open) && len(bytes.TrimSpace(info)) == 0:
		f.open = nil
		return true
	}
	return f.open != nil
}
