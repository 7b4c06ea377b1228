package input

import (
	"cmp"
	"strings"

	"dedupe/cmd/internal/memo"
)

var (
	stackTrace = memo.Regexp(`^\s*(?:Traceback \(most recent call last\)|panic: .*\n(?:.*\n){0,2}goroutine )`)
	// crashed matches what a reviewer's program prints in place of a review.
	crashed = memo.Regexp(`(?i)^\s*(?:<!doctype html|<html|null\s*$|api error:|` +
		`(?:(?:error|fatal):[^\n]{0,80}(?:timed out|rate.?limit|quota|overloaded|api key|\b(?:40[13]|429|5\d\d)\b)|(?:\S+: )+command not found|` +
		`invalid api key|credit balance is too low|execution error)[^\n]*\s*$)`)
	// gaveUp matches the notice that a review bot posts in place of a review.
	gaveUp = memo.Regexp(`(?i)^\W*\w+ (?:encountered an error|(?:was|is) unable to review|wasn't able to review)|` +
		`^\W*you have reached your [\w ]*usage limit|(?m:^> #+ (?:review failed|rate limit exceeded|review limit reached)\s*$)`)
)

// reportsFailure reports whether prose says that there was no review.
func reportsFailure(text string) bool {
	const opening = 500
	start := text[:min(len(text), opening)]
	return stackTrace().MatchString(text) || (crashed().MatchString(text) || gaveUp().MatchString(start)) && !namesALine(start)
}

func namesALine(text string) bool {
	at, _ := findLocation(text)
	return at.Line > 0
}

const failedStates wordList = `error errored failed failure timeout timed_out cancelled canceled aborted`

// failure returns what a JSON document says about its reviewer having failed, or "".
func failure(o object) string {
	if o.isObject("Report") { // golangci-lint's
		return cmp.Or(o.child("Report").loose("Error"), failure(o))
	}
	said := o.shown("error", "errors")
	if count, isCount := parseNumber(said); !isBlank(said) && said != "false" && (!isCount || count != 0 && o.has("error")) {
		return said
	}
	status := strings.ToLower(o.shown("status"))
	code, _ := parseNumber(status)
	if failedStates.has(status) || code >= 400 || o.shown("is_error") == "true" || o.shown("success", "ok") == "false" {
		return cmp.Or(o.shown("message", "detail", "result", "title"), status, "it gives no reason")
	}
	return ""
}
