package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/segment/splice"
)

// EndsSentence reports whether a sentence ends where a text does, given the white space after
// it: at a full stop, question or exclamation mark, or at a colon that ends its line.
func EndsSentence(text string, spaced, endsLine bool) bool {
	switch mark, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `*_)"'`)); mark {
	case '。', '！', '？':
		return true
	case '.', '!', '?':
		return spaced
	case ':':
		return endsLine
	}
	return false
}

// Sentences cuts a paragraph where [EndsSentence] says, but not inside a code span or round brackets, or after initials such as "e.g.".
func Sentences(text string) (sentences []splice.Span) {
	inCode, depth := false, 0
	for token := range Tokens(text) {
		if last := len(sentences) - 1; last >= 0 && (inCode || depth > 0 || !endsAt(text, sentences[last].End, token.Start)) {
			sentences[last].End = token.End
		} else {
			sentences = append(sentences, token)
		}
		switch sign := text[token.Start]; {
		case sign == '`':
			inCode = !inCode
		case sign == '(' && !inCode:
			depth++
		case sign == ')' && !inCode:
			depth = max(depth-1, 0)
		}
	}
	return sentences
}

func endsAt(text string, end, next int) bool {
	if last := text[max(end-3, 0):end]; len(last) == 3 && last[0] == '.' && last[2] == '.' && unicode.IsLower(rune(last[1])) {
		return false
	}
	return EndsSentence(text[:end], next > end, strings.ContainsAny(text[end:next], "\r\n"))
}
