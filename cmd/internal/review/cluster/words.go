package cluster

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
)

// maxText is how much of a finding is compared. What follows is elaboration.
const maxText = 2000

// A wording is what a text says, reduced to what can be compared.
type wording struct {
	order []string        // the words and identifiers that carry meaning, as they came
	words map[string]int  // stems of the prose
	parts map[string]int  // stems of the words inside identifiers
	names map[string]bool // identifiers; true for a symbol, which is likely the project's own: unqualified, and compound or called
	kinds kindSet

	members  []string       // qualified names, such as options.kind
	position map[string]int // of each word, part and compound name: how many terms precede it
	length   int
}

func (w *wording) place(term string) {
	if _, seen := w.position[term]; !seen {
		w.position[term] = w.length
	}
	w.length++
}

var (
	token      = regexp.MustCompile("`|&&|\\|\\||[=!]==?|[nN] ?\\+ ?1\\b|[\\pL\\pN\\pM_]+(?:(?:\\.|::|->)[\\pL_][\\pL\\pN\\pM_]*)*\\(?")
	qualifier  = regexp.MustCompile(`\.|::|->`)
	notWording = regexp.MustCompile(`https?://\S+|(?:[\w.@-]+/){2,}|:\d+(?:-\d+)?\b|(?i:\blines? \d+(?:-\d+)?|\b[ei]\.[ge]\.)`)
	spellings  = strings.NewReplacer("hard-cod", "hardcod", "Hard-cod", "hardcod", "hard cod", "hardcod")
)

func read(stem stemmer, text string) wording {
	w := wording{words: map[string]int{}, parts: map[string]int{}, names: map[string]bool{}, position: map[string]int{}}
	text = notWording.ReplaceAllString(spellings.Replace(text[:min(len(text), maxText)]), " ")
	var prose []string
	inCode := false
	for _, t := range token.FindAllString(text, -1) {
		name, called := strings.CutSuffix(t, "(")
		switch {
		case t == "`":
			inCode = !inCode
		case inCode || called || qualifier.MatchString(name) || len(splitName(name)) > 1:
			w.addName(stem, name, called)
			prose = append(prose, plainWords(stem, name)...)
		default:
			for _, word := range unspaced(strings.ToLower(strings.ReplaceAll(name, " ", ""))) {
				prose = append(prose, word)
				if !stopWords[word] {
					w.words[stem.term(word)]++
					w.place(stem.term(word))
					w.order = append(w.order, stem.term(word))
				}
			}
		}
	}
	w.kinds |= kindsIn(phraseWords(stem, prose))
	return w
}

// plainWords returns the identifier as prose if it is one that phrases are made of, such as nil or IndexError.
func plainWords(stem stemmer, name string) []string {
	name = strings.ToLower(name)
	if stem.term(name) == "null" || strings.HasSuffix(name, "error") && name != "error" || strings.HasSuffix(name, "exception") {
		return []string{name}
	}
	return nil
}

func (w *wording) addName(stem stemmer, qualified string, called bool) {
	names := qualifier.Split(qualified, -1)
	for i, name := range names {
		parts := splitName(name)
		key := strings.Join(parts, "")
		if key == "" {
			continue
		}
		w.names[key] = w.names[key] || i == 0 && (len(parts) > 1 || called && len(names) == 1)
		w.order = append(w.order, stem.term(key))
		for _, part := range parts {
			if !stopWords[part] {
				w.parts[stem.term(part)]++
				w.place(stem.term(part))
			}
		}
		if len(parts) > 1 {
			w.place("name " + key)
		}
		if i > 0 {
			w.members = append(w.members, strings.ToLower(names[i-1]+"."+name))
		}
	}
}

// splitName cuts camelCase and snake_case into lower-case words.
func splitName(name string) []string {
	var parts []string
	for piece := range strings.SplitSeq(name, "_") {
		runes, start := []rune(piece), 0
		for i := 1; i < len(runes); i++ {
			endsAcronym := i+2 < len(runes) && unicode.IsLower(runes[i+1])
			if unicode.IsUpper(runes[i]) && (unicode.IsLower(runes[i-1]) || endsAcronym) {
				parts, start = append(parts, strings.ToLower(string(runes[start:i]))), i
			}
		}
		if start < len(runes) {
			parts = append(parts, strings.ToLower(string(runes[start:])))
		}
	}
	return parts
}

// unspaced cuts text in a script without spaces into overlapping pairs of
// characters, and leaves other words whole.
func unspaced(word string) []string {
	dense := strings.ContainsFunc(word, func(r rune) bool {
		return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
	})
	runes := []rune(word)
	if !dense || len(runes) < 3 {
		return []string{word}
	}
	pairs := make([]string, len(runes)-1)
	for i := range pairs {
		pairs[i] = string(runes[i : i+2])
	}
	return pairs
}

// A stemmer remembers its results, since stemming is the slow part of reading.
type stemmer map[string]string

func newStemmer() stemmer { return stemmer{} }

// term gives one spelling to all the forms and synonyms of a lower-case word.
func (s stemmer) term(word string) string {
	term, known := s[word]
	if !known {
		term = root(word)
		if first, ok := synonyms[term]; ok {
			term = first
		}
		s[word] = term
	}
	return term
}

func root(word string) string { return english.Stem(word, true) }
