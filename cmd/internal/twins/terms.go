package twins

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A term is a word in lower case, or a sign that carries meaning. Baselines hold
// ids that are made from these, so how they are cut is a stored format.
type term struct {
	text   string
	inCode bool
}

// termsOf drops what a formatter may change: case, punctuation, emphasis, bullets and their numbers.
func termsOf(units []unit) []term {
	var terms []term
	for _, u := range units {
		for line := range strings.Lines(u.text) {
			line = strings.TrimSpace(line)
			if u.kind != segment.Code {
				line = strings.TrimLeft(line, "> ")
				if marker, rest, _ := strings.Cut(line, " "); treepath.OneOf(strings.TrimLeft(marker, "0123456789"), ".", ")") {
					line = rest
				}
			} else if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
				continue
			}
			terms = appendTerms(terms, line, u.kind == segment.Code)
		}
	}
	return terms
}

func appendTerms(terms []term, line string, fenced bool) []term {
	inCode := fenced
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		if isTermRune(r) {
			size = len(line) - len(strings.TrimLeftFunc(line, func(r rune) bool { return isTermRune(r) || r == '_' }))
			terms = append(terms, term{strings.ToLower(strings.TrimRight(line[:size], "_")), inCode})
			if strings.HasPrefix(line[size:], "-") { // a hyphen, not a minus
				size++
			}
		} else if strings.ContainsRune("<>≤≥✅❌", r) || inCode && strings.ContainsRune("=+-*!&|", r) {
			terms = append(terms, term{string(r), true})
		}
		inCode, line = inCode != (r == '`' && !fenced), line[size:]
	}
	return terms
}

func wordsOf(text string) []string { return texts(appendTerms(nil, text, false)) }

func texts(terms []term) []string {
	words := make([]string, len(terms))
	for n, t := range terms {
		words[n] = t.text
	}
	return words
}

func isTermRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
