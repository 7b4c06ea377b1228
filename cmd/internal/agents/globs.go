package agents

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	globWord = regexp.MustCompile(`(?:\{[^{}]*\}|[^ ,])+`)
	braces   = regexp.MustCompile(`^(.*?)\{([^{}]*)\}(.*)$`)
)

// isWider reports whether one condition is another, or has globs that match all that the other's do.
func isWider(condition, than string) bool {
	wide, narrow := globWord.FindAllString(condition, -1), globWord.FindAllString(than, -1)
	if slices.ContainsFunc(wide, func(glob string) bool { return glob[0] == '!' && !slices.Contains(narrow, glob) }) {
		return false
	}
	unmatched := func(sample string) bool {
		return !slices.ContainsFunc(wide, func(glob string) bool { return doublestar.MatchUnvalidated(glob, sample) })
	}
	return !slices.ContainsFunc(narrow, func(glob string) bool {
		return !slices.Contains(wide, glob) && slices.ContainsFunc(samplesOf(glob), unmatched)
	})
}

// samplesOf returns a shallow and a deep path for each choice in a glob's first braces. Only a wildcard matches their names.
func samplesOf(glob string) (samples []string) {
	choices := []string{glob}
	if m := braces.FindStringSubmatch(glob); m != nil {
		choices = nil
		for choice := range strings.SplitSeq(m[2], ",") {
			choices = append(choices, m[1]+choice+m[3])
		}
	}
	for _, choice := range choices {
		samples = append(samples,
			strings.NewReplacer("**/", "", "**", "\x00\x00", "*", "\x00\x00").Replace(choice),
			strings.NewReplacer("**", "\x00/\x00/\x00", "*", "\x00").Replace(choice))
	}
	return samples
}
