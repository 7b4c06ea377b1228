package cluster

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/kljensen/snowball/english"

	"dedupe/cmd/internal/memo"
	"dedupe/segment/prose"
)

// maxText is how much of a finding is compared. What follows is elaboration.
const maxText = 2000

// A term stands for the stem of a word.
type term = uint32

// A wording is what a text says, reduced to what can be compared.
type wording struct {
	terms  []term   // in order, with identifiers cut into their words
	prose  []term   // those that are no part of an identifier
	names  []string // the identifiers
	symbol string   // the first that is likely the project's own: compound, and not a member of another
}

var (
	token = memo.Regexp("`|\\.?[\\pL\\pN\\pM_]+")
	hump  = memo.Regexp(`(\p{Ll}\d*)(\p{Lu})`)
)

func read(text string) (w wording) {
	inCode := false
	for _, t := range token().FindAllString(text[:min(len(text), maxText)], -1) {
		if t == "`" {
			inCode = !inCode
			continue
		}
		word, isMember := strings.CutPrefix(t, ".")
		parts := splitName(word)
		for _, part := range slices.DeleteFunc(slices.Clone(parts), english.IsStopWord) {
			terms := prose.Terms(part)
			w.terms = append(w.terms, terms...)
			if !inCode && len(parts) == 1 {
				w.prose = append(w.prose, terms...)
			}
		}
		if name := strings.Join(parts, ""); len(parts) > 1 || inCode {
			w.names = append(w.names, name)
			if len(parts) > 1 && !isMember {
				w.symbol = cmp.Or(w.symbol, name)
			}
		}
	}
	return w
}

// splitName cuts camelCase and snake_case into lower-case words.
func splitName(name string) []string {
	if strings.LastIndexFunc(name, unicode.IsUpper) > 0 {
		name = hump().ReplaceAllString(name, "${1}_$2")
	}
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '_' })
}

// sharedPhrases counts the separate runs of words of a that b has too. A run
// that is too long to be the name of something counts as several.
func sharedPhrases(a, b []term) (count int) {
	const longestName = 4
	run := 0
	for i, t := range a {
		if !slices.Contains(b, t) || slices.Contains(a[:i], t) {
			continue
		}
		continues := false
		for j := 1; i > 0 && j < len(b); j++ {
			continues = continues || b[j] == t && b[j-1] == a[i-1]
		}
		if run++; !continues || run > longestName {
			count, run = count+1, 1
		}
	}
	return count
}

// overlap is the share of the shorter list's terms that the longer also has.
func overlap(a, b []term) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	shared := slices.DeleteFunc(slices.Clone(a), func(t term) bool { return !slices.Contains(b, t) })
	return float64(len(shared)) / float64(max(1, len(a)))
}
