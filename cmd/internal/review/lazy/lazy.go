// Package lazy keeps the patterns of dedupe review out of the start-up of other commands.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles expr on its first call.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
