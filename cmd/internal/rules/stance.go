package rules

import (
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// A stance is what a heading or lead-in makes of the plain orders under it.
type stance struct {
	isLabel  func(text string) bool
	isStated func(text string) bool // by a rule in its own words, so that it needs no label
}

func matches(pattern string) func(string) bool {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + pattern) })
	return func(text string) bool { return compiled().MatchString(text) }
}

var (
	isBadExample = matches(`^\PL*(?:bad|wrong|incorrect)\PL*$`)
	prohibition  = stance{
		func(text string) bool { return forbids(text) || isBadExample(text) },
		func(text string) bool { return readWords(text).negated || crossedOut().MatchString(text) },
	}
	stances = []stance{
		prohibition,
		{matches(`^\PL*(?:always )?(?:ask|confirm)\b.*\b(?:first|before)\b|^\PL*(?:requires?|needs?) (?:\w+ )?(?:approval|confirmation)`), matches(`\b(?:ask|confirm|approv|permission)`)},
		{matches(`^\PL*optional\PL*$`), matches(`\b(?:optional|may\b|can\b)`)},
	}
)

// under returns the rule's nearest heading or its lead-in, if that takes a stance, or "".
func (r *Rule) under(s stance) string {
	labels := append(slices.Clip(r.headings()), r.leadIn)
	labels = labels[max(len(labels)-2, 0):]
	if at := slices.IndexFunc(labels, s.isLabel); at >= 0 {
		return labels[at]
	}
	return ""
}

// turnedIn says how a later rule is forbidden, left to the user or made optional where r was not, or the reverse.
func (r *Rule) turnedIn(later *Rule) string {
	for _, s := range stances {
		switch was, is := r.under(s), later.under(s); {
		case (was == "") == (is == ""), s.isStated(r.Text):
		case is != "":
			return fmt.Sprintf("it now stands only under %q", is)
		case !s.isStated(later.Text):
			return fmt.Sprintf("it no longer stands under %q", was)
		}
	}
	return ""
}
