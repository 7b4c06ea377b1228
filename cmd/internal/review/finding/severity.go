package finding

import "strings"

// Severity ranks findings; greater is worse. The zero value means unstated.
type Severity int

// The severities.
const (
	Low Severity = iota + 1
	Medium
	High
	Critical

	// Unrated is a stated severity that is on no known scale. No finding keeps it: see [Finding.Unrated].
	Unrated Severity = -1
)

var severityWords = map[string]Severity{
	"critical": Critical, "blocker": Critical, "p0": Critical, "fatal": Critical,
	"high": High, "major": High, "error": High, "p1": High, "important": High, "blocking": High,
	"medium": Medium, "minor": Medium, "warning": Medium, "p2": Medium, "moderate": Medium, "warn": Medium,
	"low": Low, "nit": Low, "info": Low, "note": Low, "none": Low, "p3": Low,
	"nitpick": Low, "trivial": Low, "informational": Low, "information": Low, "notice": Low, "hint": Low, "p4": Low,
	"unrated": Unrated,
}

// ParseSeverity reads a word from any of the scales that reviewers use.
// It returns zero for other words.
func ParseSeverity(word string) Severity {
	return severityWords[strings.ToLower(strings.TrimSpace(word))]
}

func (s Severity) String() string {
	return [...]string{"unrated", "unstated", "low", "medium", "high", "critical"}[s+1]
}
