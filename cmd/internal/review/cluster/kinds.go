package cluster

import (
	"strings"
	"unicode"
)

// A Topic is a broad class of defect, named as the lens that looks for it.
type Topic string

// The topics that the reports ask about.
const (
	Security      Topic = "security"
	DataIntegrity Topic = "data-integrity"
)

// kinds are textbook defects, each with its usual names. They give a finding
// its topic, and match findings on one line that are too terse to share two
// phrases, as linters' are. They play no part in weighing the wording.
var kinds = []struct {
	topic Topic
	names []string // each matches from the start of a word
}{
	{Security, []string{"sql injection", "sqli ", "concatenated into"}},
	{Security, []string{"command injection", "shell injection", "code injection", "code execution"}},
	{Security, []string{"xss", "cross site scripting"}},
	{Security, []string{"path traversal", "directory traversal"}},
	{Security, []string{"ssrf", "csrf", "request forgery"}},
	{Security, []string{"unauthorized", "unauthenticated", "authorization check", "privilege escalation", "auth bypass"}},
	{Security, []string{"hardcoded secret", "hardcoded password", "hardcoded credential", "hardcoded api key"}},
	{DataIntegrity, []string{"race ", "races ", "toctou", "thread safe", "lost update"}},
	{DataIntegrity, []string{"data loss", "corrupt", "data integrity"}},
	{"performance", []string{"n 1 ", "quadratic"}},
	{"silent-failure", []string{"swallow", "silently", "unhandled", "unchecked", "not checked", "ignored", "discarded", "dropped"}},
	{"test-coverage", []string{"no test", "untested", "test coverage"}},
	{"architecture", []string{"coupling", "circular dependenc", "layering"}},
	{"", []string{"nil ", "null", "dereferenc"}},
	{"", []string{"leak", "never closed", "not closed"}},
	{"", []string{"off by one", "out of bounds", "out of range", "past the end"}},
	{"", []string{"unused", "never used", "never read", "ineffectual", "overwritten before"}},
	{"", []string{"division by zero", "divide by zero"}},
}

// A kindSet has a bit for each row of kinds.
type kindSet uint32

func kindsIn(text string) (found kindSet) {
	words := strings.FieldsFunc(strings.ToLower(text[:min(len(text), maxText)]), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	text = " " + strings.Join(words, " ") + " "
	for i, kind := range kinds {
		for _, name := range kind.names {
			if strings.Contains(text, " "+name) {
				found |= 1 << i
			}
		}
	}
	return found
}

// About reports whether text names a textbook defect of the topic.
func About(text string, topic Topic) bool {
	found := kindsIn(text)
	for i, kind := range kinds {
		if found&(1<<i) != 0 && kind.topic == topic && topic != "" {
			return true
		}
	}
	return false
}
