package worddiff

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// splitWords cuts s into words and signs, each with the white space after it.
// Scripts that are written without spaces are cut into characters.
func splitWords(s string) []string {
	var words []string
	for s != "" {
		rest := strings.TrimLeftFunc(s, unicode.IsSpace)
		rest = strings.TrimLeftFunc(rest[WordLength(rest):], unicode.IsSpace)
		words = append(words, s[:len(s)-len(rest)])
		s = rest
	}
	return words
}

// WordLength returns the size in bytes of the word or sign that s opens with.
func WordLength(s string) int {
	first, end := utf8.DecodeRuneInString(s)
	if IsSpacedLetter(first) {
		for end < len(s) && (s[end]|0x20)-'a' < 26 { // most of any text
			end++
		}
	}
	if end < len(s) && s[end] == ' ' {
		return end
	}
	for end < len(s) {
		r, size := utf8.DecodeRuneInString(s[end:])
		if r == first && strings.ContainsRune("-=#*`", r) { // a rule, a fence or emphasis
			end += size
			continue
		}
		if strings.ContainsRune(".-_'’", r) { // 1.2.3, dry-run and don't are one word each
			r, _ = utf8.DecodeRuneInString(s[end+size:])
		}
		if continues := unicode.IsMark(r) || IsSpacedLetter(first) && IsSpacedLetter(r); !continues {
			break
		}
		end += size
	}
	return end
}

// IsSpacedLetter reports whether r is a letter or digit of a script that puts spaces between words.
func IsSpacedLetter(r rune) bool {
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		return false
	}
	return r < utf8.RuneSelf ||
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}
