package plan

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"dedupe/segment"
)

const (
	nameWords = 4
	nameBytes = 60
)

var (
	numbering = regexp.MustCompile(`(?i)^[^\pL\pN]*(?:(?:step|phase|stage|part|rule)\s+\d[\w.]*|\d+(?:\.\d+)*[a-z]?[.):]|\d+(?:\.\d+)+)?[^\pL\pN]*`)
	aside     = regexp.MustCompile(`\s*(?:\(.*|\s[-–—]\s.*)$`)
	boldLead  = regexp.MustCompile(`^\*\*([^*\n]{4,60})\*\*`)
)

// A naming is a title for some text, and file names for it, the best first.
type naming struct {
	title string
	stems []string
}

// nameFor names a text after what its copies have in common.
func nameFor(sites []*site) naming {
	text := sites[0]
	opening := openingWords(text.body())
	title, parent := sharedHeading(sites, 1), sharedHeading(sites, 2)
	if lead := boldLead.FindSubmatch(text.bytes()); lead != nil && text.section() == nil && !text.isWholeFile() {
		title, parent = tidyTitle(string(lead[1])), title
	}
	if len(stemOf(title)) == 0 {
		title = opening
	}
	stems := []string{stemOf(title), stemOf(parent) + "-" + stemOf(title), stemOf(title) + "-" + stemOf(opening)}
	if name := sharedFileName(sites); name != "" {
		stems = slices.Insert(stems, 0, stemOf(name))
	}
	stems = slices.DeleteFunc(stems, func(stem string) bool {
		return stem == "" || stem[0] == '-' || stem[len(stem)-1] == '-' || isVague(stem) || stem == stemOf(opening)+"-"+stemOf(opening)
	})
	if len(stems) == 0 {
		return naming{"Shared text", []string{"shared-text"}}
	}
	return naming{title, stems}
}

// isVague reports whether a file of this name would say too little, or mean
// something to a tool or to Windows.
func isVague(stem string) bool {
	return oneOf(stem, "example", "examples", "notes", "note", "usage", "rules", "steps", "summary", "details", "instructions", "overview",
		"readme", "index", "skill", "agent", "agents", "claude", "gemini", "license", "changelog", "con", "prn", "aux", "nul") ||
		len(stem) == len("com1") && oneOf(stem[:3], "com", "lpt") && unicode.IsDigit(rune(stem[3]))
}

// sharedHeading returns the heading or tag that most sites have at a depth, 1
// being the nearest. One that only a single site has must be that text's own.
func sharedHeading(sites []*site, depth int) string {
	best, uses := "", map[string]int{}
	for _, s := range sites {
		if n := len(s.HeadingChain) - depth; n >= 0 {
			title := s.HeadingChain[n]
			if uses[title]++; uses[title] > uses[best] {
				best = title
			}
		}
	}
	if uses[best] > 1 {
		return tidyTitle(best)
	}
	for _, s := range sites {
		if h := s.section(); depth == 1 && h != nil && !s.file.isTitle(h) {
			return tidyTitle(h.title())
		}
	}
	return ""
}

// tidyTitle drops what tied a heading to its place, and what could break a link.
func tidyTitle(title string) string {
	title = aside.ReplaceAllString(numbering.ReplaceAllString(title, ""), "")
	title = strings.Map(func(r rune) rune {
		if strings.ContainsRune("<>[]`*\\", r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(title, "_", " "))
	return capitalised(strings.TrimRight(title, ".,:;!? "))
}

func capitalised(text string) string {
	for _, first := range text {
		return string(unicode.ToUpper(first)) + strings.TrimPrefix(text, string(first))
	}
	return ""
}

// sharedFileName returns the name that whole files of the same text all have.
func sharedFileName(sites []*site) string {
	name := sites[0].file.name
	if slices.ContainsFunc(sites, func(s *site) bool { return s.file.name != name || !s.isWholeFile() }) {
		return ""
	}
	return strings.TrimSuffix(name, path.Ext(name))
}

// openingWords returns the start of the span's first sentence.
func openingWords(s span) string {
	const enough = 200
	text := s.bytes()
	for i, part := range s.parts() {
		if part.Kind == segment.Prose || part.Kind == segment.Item {
			text = s.file.text(s.first + i)
			break
		}
	}
	text = text[readMarker(text).width:]
	words := wordsOf(string(bytes.ToValidUTF8(text[:min(len(text), enough)], nil)))
	return capitalised(strings.Join(firstWords(words), " "))
}

// firstWords returns a few words that do not end on a small one.
func firstWords(words []string) []string {
	words = words[:min(len(words), nameWords+1)]
	for len(words) > 1 && isSmallWord(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	return words
}

func isSmallWord(word string) bool {
	return oneOf(word, "a", "an", "the", "and", "or", "of", "to", "in", "on", "for", "with", "by", "at", "from", "is", "are", "if", "you", "your", "that", "this", "it", "s")
}

// stemOf makes a file name, less its extension, of the first words of a title.
func stemOf(title string) string {
	words := wordsOf(strings.ToLower(title))
	if len(words) > nameWords {
		words = slices.DeleteFunc(words, isSmallWord)
	}
	stem := strings.Join(words[:min(len(words), nameWords)], "-")
	return strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), nameBytes)], ""), "-")
}
