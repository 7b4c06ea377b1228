package memo

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles expr on its first call, so that a command pays nothing at start-up for a pattern.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
