package merge

import (
	"io/fs"
	"strings"
	"unicode/utf8"

	"dedupe/cmd/internal/textfile"
	"dedupe/segment"
)

// A File is what stands at one path. The zero value is no file.
type File struct {
	Exists bool
	Data   string      // of a symlink, its target
	Mode   fs.FileMode // its permissions, or fs.ModeSymlink
}

// IsLink reports whether the file is a symlink.
func (f File) IsLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// Runs reports whether the file is executable.
func (f File) Runs() bool { return f.Mode&0o100 != 0 }

// IsText reports whether the file has words to merge.
func (f File) IsText() bool { return f.Exists && !f.IsLink() && isText(f.Data) }

func isText(data string) bool { return utf8.ValidString(data) && !strings.Contains(data, "\x00") }

// SameData reports whether two files differ at most in their modes, and in what a checkout may add.
func (f File) SameData(other File) bool {
	return f.Exists == other.Exists && f.IsLink() == other.IsLink() && (f.Data == other.Data || Plain(f.Data) == Plain(other.Data))
}

// Same is SameData for files that are both executable, or neither.
func (f File) Same(other File) bool { return f.Runs() == other.Runs() && f.SameData(other) }

// Replaced returns a text file with some terms replaced, and any other as it is.
func (f File) Replaced(terms *strings.Replacer) File {
	if f.IsText() {
		f.Data = terms.Replace(f.Data)
	}
	return f
}

// WithRunBit returns a regular file, made executable or not.
func (f File) WithRunBit(runs bool) File {
	switch {
	case !f.Exists, f.IsLink(), runs == f.Runs():
	case runs:
		f.Mode |= 0o100 | f.Mode&0o044>>2
	default:
		f.Mode &^= 0o111
	}
	return f
}

// InFormOf gives a text the line ends and byte-order mark of the text that it replaces.
func (f File) InFormOf(old File) File {
	switch {
	case !f.IsText() || !old.IsText():
	case f.SameData(old):
		f.Data = old.Data
	default:
		f.Data = strings.ReplaceAll(Plain(f.Data), "\n", segment.LineEnd(old.Data))
		if strings.HasPrefix(old.Data, textfile.Mark) {
			f.Data = textfile.Mark + f.Data
		}
	}
	return f
}

// Plain drops what a checkout may add to a text: carriage returns and a byte-order mark.
func Plain(data string) string {
	if !isText(data) {
		return data
	}
	return strings.ReplaceAll(strings.TrimPrefix(data, textfile.Mark), "\r\n", "\n")
}

// HasConflictMarkers reports whether a text is as an unfinished git merge leaves it.
func HasConflictMarkers(text string) bool {
	return strings.Contains(text, "\n>>>>>>> ") && (strings.HasPrefix(text, "<<<<<<< ") || strings.Contains(text, "\n<<<<<<< "))
}
