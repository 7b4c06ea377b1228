package rules

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// Invented returns the numbers, paths, commands and addresses of a text that none of some others has, and any markup that hides text.
func Invented(text string, sources []string) (invented []string) {
	all := oneLine([]byte(strings.ReplaceAll(strings.Join(withoutMarkers(sources), "\n"), "`", "")))
	var known []string
	for _, source := range sources {
		known = append(known, statedIn(source)...)
	}
	for _, fact := range statedIn(text) {
		if !slices.Contains(known, fact) && !hasWhole(all, fact) {
			known, invented = append(known, fact), append(invented, fact)
		}
	}
	return invented
}

// statedIn returns what a draft may not make up: each line of code, and each fact or piece of hidden markup.
func statedIn(text string) (facts []string) {
	for line := range segment.Lines(text) {
		switch content := strings.TrimSpace(line.In(text)); {
		case strings.HasPrefix(content, "```"), strings.HasPrefix(content, "~~~"):
		case line.InCode():
			command, _, _ := strings.Cut(content, " #")
			facts = append(append(facts, factWord().FindAllString(content, -1)...), command)
		default:
			content = content[mdedit.ReadMarker([]byte(content)).Width:]
			facts = slices.Concat(facts, factWord().FindAllString(content, -1), hidden().FindAllString(content, -1))
		}
	}
	for i, fact := range facts {
		facts[i] = oneLine([]byte(strings.ReplaceAll(fact, "`", "")))
	}
	return facts
}

// hidden matches what a reader of the rendered text would not see, or that an agent would fill in or follow.
var hidden = memo.Regexp(`<[!/A-Za-z][^>]*>?|\]\([^)]*\)|\w+://\S+|[@~][\w./-]{2,}|\B/[\w.-]+/[\w./-]+|[\p{Cf}]`)

func withoutMarkers(texts []string) (lines []string) {
	for _, text := range texts {
		for line := range strings.Lines(mdedit.WithLF([]byte(text))) {
			lines = append(lines, line[mdedit.ReadMarker([]byte(line)).Width:])
		}
	}
	return lines
}

// hasWhole reports whether a text has some words, and not only within longer ones.
func hasWhole(text, words string) bool {
	joins := func(a, b string) bool {
		return strings.ContainsFunc(a, prose.IsLetter) && strings.ContainsFunc(b, prose.IsLetter)
	}
	for from := 0; words != ""; from++ {
		at := strings.Index(text[from:], words)
		if at < 0 {
			return false
		}
		from += at
		end := from + len(words)
		if !joins(text[max(from-1, 0):from], words[:1]) && !joins(words[len(words)-1:], text[end:min(end+1, len(text))]) {
			return true
		}
	}
	return true
}
