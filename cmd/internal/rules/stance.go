package rules

import (
	"fmt"
	"slices"

	"dedupe/cmd/internal/memo"
)

// A stance is what a heading or lead-in makes of the plain orders under it.
type stance struct {
	isLabel  func(text string) bool
	isAkin   func(text string) bool // another label, which may mean the same
	isStated func(text string) bool // by a rule in its own words, so that it needs no label
}

func matches(pattern string) func(string) bool {
	compiled := memo.Regexp(`(?i)` + pattern)
	return func(text string) bool { return compiled().MatchString(text) }
}

var (
	isBadExample = matches(`^\PL*(?:bad|wrong|incorrect)\PL*$`)
	prohibition  = stance{
		isLabel:  func(text string) bool { return forbids(text) || isBadExample(text) },
		isAkin:   matches(`\b(?:bad|wrong|incorrect|anti-?patterns?|mistakes?)\b`),
		isStated: func(text string) bool { return readWords(text).negated || crossedOut().MatchString(text) },
	}
	asks, allows = matches(`\b(?:ask\b|check with|confirm|approv|permission)`), matches(`\b(?:optional|may\b|can\b)`)
	stances      = []stance{
		prohibition,
		{matches(`^\PL*(?:(?:always )?(?:ask|confirm)\b.*\b(?:first|before)\b|(?:requires?|needs?) (?:\w+ )?(?:approval|confirmation))`), asks, asks},
		{matches(`^\PL*optional\PL*$`), allows, allows},
	}
)

// under returns the rule's nearest heading or its lead-in, if that passes a test, or "".
func (r *Rule) under(test func(label string) bool) string {
	labels := append(slices.Clip(r.headings()), r.leadIn)
	labels = labels[max(len(labels)-2, 0):]
	if at := slices.IndexFunc(labels, test); at >= 0 {
		return labels[at]
	}
	return ""
}

// turnedIn says how a later rule is forbidden, left to the user or made optional where r was not, or the reverse.
func (r *Rule) turnedIn(later *Rule) string {
	for _, s := range stances {
		switch was, is := r.under(s.isLabel), later.under(s.isLabel); {
		case (was == "") == (is == ""), s.isStated(r.Text):
		case is != "" && r.under(s.isAkin) == "":
			return fmt.Sprintf("it now stands only under %q", is)
		case was != "" && later.under(s.isAkin) == "" && !s.isStated(later.Text):
			return fmt.Sprintf("it no longer stands under %q", was)
		}
	}
	return ""
}
