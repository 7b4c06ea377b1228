package corpus

import (
	"path"
	"strings"
	"unicode"

	"dedupe/cmd/internal/treepath"
)

// A scope is the set of files and folders that the user named.
type scope map[string]bool

func newScope(paths []string) scope {
	s := scope{}
	for _, p := range paths {
		s[path.Clean(p)] = true
	}
	return s
}

func (s scope) holds(p string) bool {
	for prefix := range treepath.Descend(p) {
		if s[prefix] {
			return true
		}
	}
	return s["."]
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
