package rules

import (
	"slices"
	"strings"
)

// A text is stressed by stressWords in capitals, and by boldWords in bold.
var (
	stressWords = []string{
		"MUST", "NEVER", "ALWAYS", "SHALL", "NOT", "DON", "CANNOT", "ONLY", "EXACTLY", "IMMEDIATELY", "STOP",
		"CRITICAL", "MANDATORY", "REQUIRED", "FORBIDDEN", "PROHIBITED", "IMPORTANT", "WARNING",
	}
	boldWords = []string{"must", "never", "always", "do not", "don't", "don’t"}
)

// whenNot opens a list of cases, as in "When NOT to use", and gives no order.
var whenNot = strings.NewReplacer("NOT to ", "not to ", "NOT To ", "not to ", "NOT TO ", "not to ")

// StressedWord returns a word of obligation that stands in capitals or in bold in some text outside code, or "".
func StressedWord(text string) string {
	text = whenNot.Replace(text)
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && ('A' <= text[end] && text[end] <= 'Z' || text[end] == '_') {
			end++
		}
		if word := strings.Trim(text[start:end], "_"); len(word) > 2 && slices.Contains(stressWords, word) {
			return strings.Replace(word, "DON", "DON'T", 1)
		}
		start = end
	}
	for n, piece := range strings.Split(strings.ReplaceAll(text, "__", "**"), "**") {
		if n%2 == 0 {
			continue
		}
		piece = " " + strings.ToLower(strings.TrimRight(piece, ".:!")) + " "
		if i := slices.IndexFunc(boldWords, func(word string) bool { return strings.Contains(piece, " "+word+" ") }); i >= 0 {
			return boldWords[i]
		}
	}
	return ""
}
