// Package prose says what a word, a sentence and a negation are, in any script,
// and compares and merges texts word by word. It loses no byte of a text.
//
// [Tokens] are exact, for changing a text. [Terms] are stems, for finding its likes.
package prose

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/segment/splice"
)

// Tokens yields the words and signs of a text. Only white space lies between them.
// In a script that is written without spaces, each letter is a word.
func Tokens(text string) iter.Seq[splice.Span] {
	return func(yield func(splice.Span) bool) {
		for at := 0; at < len(text); {
			first, size := rune(text[at]), 1
			if first >= utf8.RuneSelf {
				first, size = utf8.DecodeRuneInString(text[at:])
			}
			if first != ' ' && !unicode.IsSpace(first) {
				if size = tokenLength(text[at:]); !yield(splice.Span{Start: at, End: at + size}) {
					return
				}
			}
			at += size
		}
	}
}

func tokenLength(s string) int {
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

// Fields yields each run of tokens that no space parts, such as a path or a word with its comma.
// A letter of a script without spaces stands alone.
func Fields(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsSeq(text) {
			for field != "" {
				end := strings.IndexFunc(field, IsUnspaced)
				if end == 0 {
					end = tokenLength(field)
				} else if end < 0 {
					end = len(field)
				}
				if !yield(field[:end]) {
					return
				}
				field = field[end:]
			}
		}
	}
}

// Words returns the runs of letters and digits in a text, so that a compound such as dry-run gives its parts.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !IsLetter(r) })
}

// IsLetter reports whether r can be part of a word.
func IsLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) }

// IsSpacedLetter reports whether r is a letter or digit of a script that puts spaces between words.
func IsSpacedLetter(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !IsUnspaced(r)
}

// IsUnspaced reports whether r belongs to a script that does not mark where words end.
func IsUnspaced(r rune) bool {
	const thaiStart = 0x0e00
	if r < thaiStart {
		return false
	}
	commonest := '一' <= r && r <= '鿿' // spared the table look-ups
	return commonest || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan)
}

// OutsideCodeSpans returns text without what stands between backticks.
func OutsideCodeSpans(text string) string {
	if !strings.Contains(text, "`") {
		return text
	}
	var outside strings.Builder
	for n, piece := range strings.Split(text, "`") {
		if n%2 == 0 {
			outside.WriteString(piece + " ")
		}
	}
	return outside.String()
}
