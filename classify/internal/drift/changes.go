package drift

import (
	"slices"
	"strings"
	"unicode"

	"dedupe/classify/internal/term"
)

// A changeKind says what a hunk does to the meaning. From omittedRemark on, the
// kinds are material, in rising order of the harm that a stale copy can do.
type changeKind uint8

const (
	cosmetic changeKind = iota
	ownSubject
	reworded
	omittedRemark // a few words of explanation
	omittedAside  // the same, holding a number, command, path or rule
	omittedSentence
	omittedFromSeries
	changedPath
	omittedStep
	changedObligation
	changedNumber
	changedCommand
	changedNegation
)

func (k changeKind) isOmission() bool {
	return k == omittedRemark || k == omittedAside || k == omittedSentence || k == omittedFromSeries || k == omittedStep
}

var (
	fillerWords = setOf("a", "an", "the", "and", "or", "of", "to", "in", "on", "for", "is", "are", "be", "it", "its", "this", "that", "these",
		"your", "you", "with", "as", "at", "by", "from", "then", "also", "please", "which", "will", "do", "does", "e.g", "i.e", "etc", "&", "+", "→", "->", "=")
	negations = setOf("not", "no", "never", "don't", "doesn't", "didn't", "cannot", "can't", "won't", "isn't", "aren't", "shouldn't", "mustn't",
		"avoid", "without", "none", "neither", "nor", "forbidden", "prohibited", "disallow", "disallowed", "disable", "disabled", "false",
		"nicht", "kein", "keine", "nie", "niemals", "pas", "jamais", "nunca", "não", "non", "не", "нет", "никогда", "нельзя", "不", "勿", "别", "禁", "无", "未")
	// obligations are grouped by strength.
	obligations = []map[string]bool{
		setOf("must", "shall", "always", "required", "require", "requires", "need", "needs", "mandatory", "non-negotiable",
			"muss", "immer", "doit", "toujours", "debe", "siempre", "deve", "sempre", "всегда", "должен", "обязательно", "必", "须"),
		setOf("should", "recommended", "prefer", "preferably", "ideally", "usually", "try", "sollte", "devrait", "debería", "следует", "應", "应"),
		setOf("may", "can", "might", "optional", "optionally", "sometimes", "kann", "peut", "puede", "pode", "может", "可"),
		setOf("only"),
	}
	conditions   = setOf("if", "unless", "except", "until", "before", "after", "when")
	exampleMarks = setOf("e.g")
	// emphatics only stress an instruction that is there without them.
	emphatics   = setOf("must", "always", "should", "you", "mandatory", "required")
	numberWords = setOf("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "fifteen", "twenty",
		"thirty", "fifty", "hundred", "thousand", "once", "twice", "half", "<", ">", "<=", ">=", "≤", "≥",
		"seconds", "minutes", "hours", "days", "weeks", "months", "hourly", "daily", "weekly", "monthly", "kb", "mb", "gb")
	// positionWords number a place in the file, which differs with the file.
	positionWords = setOf("step", "steps", "phase", "phases", "stage", "section", "chapter", "part", "figure", "table", "example", "option", "§")
)

// A subject is the terms of the paths and headings above one side of a pair.
type subject struct {
	all map[term.Hash]bool
	own map[term.Hash]bool // those that the other side lacks
}

func kindOf(h hunk, a, b subject) changeKind {
	onlyA, onlyB := without(h.a, h.b), without(h.b, h.a)
	differing := slices.Concat(onlyA, onlyB)
	switch {
	case !slices.ContainsFunc(differing, func(w word) bool { return w.code || !fillerWords[w.key] }), sameTerms(h.a, h.b):
		return cosmetic
	case echoes(onlyA, onlyB, a.own) && echoes(onlyB, onlyA, b.own),
		echoes(onlyA, onlyB, a.own) && isAbout(onlyB, b.all), echoes(onlyB, onlyA, b.own) && isAbout(onlyA, a.all):
		return ownSubject
	case sameName(h.a, h.b), isPlaceholder(h.a) && isPlaceholder(h.b), namesPosition(h.a) && namesPosition(h.b):
		return reworded
	case len(h.a) == 0 || len(h.b) == 0 || len(differing) >= 5*min(len(onlyA), len(onlyB))+5:
		return kindOfOmission(h, differing)
	}
	const longestDetail = 6
	short := max(len(onlyA), len(onlyB)) <= longestDetail
	switch {
	case short && countIn(onlyA, negations)%2 != countIn(onlyB, negations)%2:
		return changedNegation
	case short && isNumberChange(h, onlyA, onlyB):
		return changedNumber
	case short && obligationsIn(onlyA) != obligationsIn(onlyB):
		return changedObligation
	case countIn(h.before, exampleMarks) > 0:
		return reworded
	case short && slices.ContainsFunc(onlyA, isPath) && slices.ContainsFunc(onlyB, isPath):
		return changedPath
	case short && slices.ContainsFunc(onlyA, isCommand) && slices.ContainsFunc(onlyB, isCommand):
		return changedCommand
	case min(len(onlyA), len(onlyB)) == 0:
		return kindOfOmission(h, differing)
	}
	return reworded
}

func kindOfOmission(h hunk, extra []word) changeKind {
	const shortestClause, longestDetail = 4, 3
	first := h.longer()[0]
	switch {
	case len(extra) <= longestDetail && countIn(extra, negations) > 0:
		return changedNegation
	case h.label, first.key == "see" && !h.lines, len(extra) <= longestDetail && countIn(extra, emphatics) == len(extra):
		return reworded
	case h.lines && (first.listed || first.fenced):
		return omittedStep
	case len(extra) <= longestDetail && obligationsIn(extra) != 0:
		return changedObligation
	case len(h.before) == 0 && len(extra) > longestDetail:
		return reworded // each file leads into the shared text in its own way
	case h.lines, h.sentence && len(extra) > longestDetail:
		return omittedSentence
	case len(extra) <= longestDetail && !h.inSeries && slices.ContainsFunc(extra, isCommand):
		return changedCommand
	case h.inSeries && len(extra) <= 2*shortestClause:
		return omittedFromSeries
	case slices.ContainsFunc(extra, isDetail):
		return omittedAside
	case len(extra) >= shortestClause:
		return omittedRemark
	}
	return reworded
}

// without returns the words of a that b does not have.
func without(a, b []word) []word {
	has := make(map[string]bool, len(b))
	for _, w := range b {
		has[w.key] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(w word) bool { return has[w.key] })
}

func countIn(words []word, set map[string]bool) int {
	count := 0
	for _, w := range words {
		if set[strings.ToLower(w.key)] {
			count++
		}
	}
	return count
}

// obligationsIn returns a bit for each strength of obligation among the words.
func obligationsIn(words []word) (strengths uint) {
	for i, set := range obligations {
		if countIn(words, set) > 0 {
			strengths |= 1 << i
		}
	}
	return strengths
}

func termsOf(words []word) []term.Hash {
	var terms []term.Hash
	for _, w := range words {
		terms, _ = term.Append(terms, []byte(w.key))
	}
	return terms
}

// sameTerms reports whether two stretches of prose differ only in hyphens, spacing or word endings.
func sameTerms(a, b []word) bool {
	letters := func(words []word) (joined string, plain bool) {
		for _, w := range words {
			if w.code || isNumber(w) || isPath(w) || len(words) > 4 {
				return "", false
			}
			joined += strings.ReplaceAll(w.key, "-", "")
		}
		return joined, joined != ""
	}
	lettersA, plainA := letters(a)
	lettersB, plainB := letters(b)
	return plainA && plainB && string(term.WithoutEnding([]byte(lettersA))) == string(term.WithoutEnding([]byte(lettersB)))
}

// sameName reports whether two words are one identifier in the styles of two languages.
func sameName(a, b []word) bool {
	const shortestName = 6
	return len(a) == 1 && len(b) == 1 && len(a[0].key) >= shortestName && a[0].key[0] != '-' &&
		strings.EqualFold(strings.ReplaceAll(a[0].key, "_", ""), strings.ReplaceAll(b[0].key, "_", ""))
}

// isPlaceholder reports whether the words are a blank for the agent to fill, such as <output-path>.
func isPlaceholder(words []word) bool {
	if len(words) == 0 {
		return false
	}
	opener, closer := strings.TrimLeft(words[0].text, "`\"'"), strings.TrimRight(words[len(words)-1].text, "`\"'.,")
	return len(opener) > 1 && len(closer) > 1 && slices.Contains([]string{"<>", "[]", "{}"}, opener[:1]+closer[len(closer)-1:])
}

// namesPosition reports whether the words end with a place in their own file, such as "Step 3".
func namesPosition(words []word) bool {
	n := len(words)
	return n > 1 && positionWords[words[n-2].key] && isNumber(words[n-1])
}

// isAbout reports whether the words have any term of a subject.
func isAbout(words []word, subject map[term.Hash]bool) bool { return echoes(words, nil, subject) }

// echoes reports whether the words have a term of the subject that the other side lacks.
func echoes(words, other []word, subject map[term.Hash]bool) bool {
	theirs := termsOf(other)
	content := slices.DeleteFunc(slices.Clone(words), func(w word) bool { return fillerWords[w.key] })
	return slices.ContainsFunc(termsOf(content), func(t term.Hash) bool { return subject[t] && !slices.Contains(theirs, t) })
}

func isNumber(w word) bool { return numberWords[w.key] || strings.ContainsFunc(w.key, unicode.IsDigit) }

// isNumberChange leaves out a renumbered step, and a name that merely has a digit in it.
func isNumberChange(h hunk, a, b []word) bool {
	if len(h.before) > 0 && positionWords[h.before[len(h.before)-1].key] {
		return false
	}
	for _, x := range a {
		for _, y := range b {
			if isNumber(x) && isNumber(y) && (isQuantity(x) && isQuantity(y) || withoutDigits(x.key) == withoutDigits(y.key)) {
				return true
			}
		}
	}
	return false
}

func isQuantity(w word) bool {
	return numberWords[w.key] || len(withoutDigits(w.key)) <= 4 && !w.fenced
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}

func isDetail(w word) bool {
	return strings.ContainsFunc(w.key, unicode.IsDigit) || isPath(w) || isCommand(w) || negations[w.key] || obligationsIn([]word{w}) != 0 || conditions[w.key]
}

func isPath(w word) bool {
	dot := strings.LastIndexByte(w.key, '.')
	hasExtension := dot >= 0 && len(w.key)-dot > 2 && len(w.key)-dot <= 6 && !strings.ContainsFunc(w.key[dot+1:], func(r rune) bool { return !unicode.IsLower(r) })
	return hasExtension || strings.Count(w.key, "/") > 1 || w.code && strings.Contains(w.key, "/")
}

func isCommand(w word) bool {
	return w.code || strings.HasPrefix(w.key, "--") || strings.Contains(w.key, "_") ||
		strings.ContainsFunc(strings.TrimLeftFunc(w.text, func(r rune) bool { return !unicode.IsLower(r) }), unicode.IsUpper) && unicode.IsLower([]rune(w.text)[0])
}
