package drift

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"dedupe/segment/prose"
)

// A changeKind says what a hunk does to the meaning.
type changeKind uint8

const (
	cosmetic changeKind = iota
	ownSubject
	reworded
	omittedSentence
	omittedItem // a step, row, line of code or member of a series
	omittedProhibition
	changedPath
	changedCommand
	changedNumber
	changedObligation
	changedNegation
	deadPathInA
	deadPathInB
)

func (k changeKind) isDetail() bool { return k >= changedPath }

// harmOf is how much it matters, from 0 to 1, that an agent follows the stale side of a change.
var harmOf = [...]float32{
	reworded: 0.1, omittedSentence: 0.4, omittedItem: 0.5, omittedProhibition: 0.7,
	changedPath: 0.8, changedCommand: 0.9, changedObligation: 0.85, changedNumber: 0.9, changedNegation: 1, deadPathInA: 1, deadPathInB: 1,
}

func (p *pair) harm(h hunk, kind changeKind) float32 {
	if h.longer()[0].inExample {
		return harmOf[kind] / 3
	}
	return harmOf[kind]
}

var (
	// connectives stand for fillers, and switches turn something off as a negation does.
	connectives = setOf("e.g", "i.e", "etc", "&", "+", "→", "->", "=")
	switches    = setOf("without", "none", "neither", "nor", "disallow", "disable", "disabled", "false", "别", "无", "未")
	// emphatics only stress an instruction that is there without them.
	emphatics   = setOf("must", "always", "should", "you", "mandatory", "required")
	numberWords = setOf("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve", "fifteen", "twenty",
		"thirty", "fifty", "hundred", "thousand", "once", "twice", "half", "<", ">", "<=", ">=", "≤", "≥",
		"seconds", "minutes", "hours", "days", "weeks", "months", "hourly", "daily", "weekly", "monthly", "kb", "mb", "gb")
	// positionWords number a place in the file, which differs with the file.
	positionWords = setOf("step", "steps", "phase", "phases", "stage", "section", "chapter", "part", "figure", "table", "example", "option", "§")
)

// MayBeDetail reports whether a term may be a number, a negation or an obligation.
func MayBeDetail(t prose.Term) bool { return prose.IsNumber(t) || detailTerms()[t] }

var detailTerms = sync.OnceValue(func() map[prose.Term]bool {
	all := map[prose.Term]bool{}
	for _, set := range []map[string]bool{setOf(prose.Modals()...), switches, numberWords} {
		for word := range set {
			if terms, _ := prose.AppendTerms(nil, []byte(word)); terms != nil {
				all[terms[0]] = true
			}
		}
	}
	return all
})

func (p *pair) kindOf(h hunk) changeKind {
	onlyA, onlyB := without(h.a, h.b), without(h.b, h.a)
	if !hasContent(onlyA) && !hasContent(onlyB) {
		return cosmetic
	}
	kind := kindOfWords(h, onlyA, onlyB)
	if kind == changedPath {
		kind = p.kindOfPaths(onlyA, onlyB)
	}
	if kind != cosmetic && kind < changedObligation && p.isOwnSubject(onlyA, onlyB, kind) {
		return ownSubject
	}
	return kind
}

// isOwnSubject reports whether each side's words, if it has any, are about that side's file.
func (p *pair) isOwnSubject(onlyA, onlyB []word, kind changeKind) bool {
	termsA, termsB := termsOf(onlyA), termsOf(onlyB)
	if len(termsA) == 0 || len(termsB) == 0 {
		// Words that only one side has are its own if the other file has no use for them.
		own := func(words []prose.Term, t, other *Text) bool {
			return t.echoesHeadings(words, other.Terms, other) || t.echoesFile(words, other.Terms, other)
		}
		return !slices.Equal(p.a.Name, p.b.Name) && (own(termsA, &p.a, &p.b) || own(termsB, &p.b, &p.a))
	}
	own := func(words, others []prose.Term, t, other *Text) bool {
		return t.echoesHeadings(words, others, other) || kind != changedNumber && t.echoesFile(words, others, other)
	}
	about := func(words []prose.Term, t *Text) bool {
		return slices.ContainsFunc(words, func(w prose.Term) bool { return slices.Contains(t.Headings, w) })
	}
	if own(termsA, termsB, &p.a, &p.b) {
		return about(termsB, &p.b) || own(termsB, termsA, &p.b, &p.a)
	}
	return about(termsA, &p.a) && own(termsB, termsA, &p.b, &p.a)
}

func hasContent(words []word) bool {
	return slices.ContainsFunc(words, func(w word) bool { return w.code || !isFiller(w.key) })
}

// kindOfWords sorts a hunk by the words that only one of its sides has.
func kindOfWords(h hunk, onlyA, onlyB []word) changeKind {
	const longestDetail = 6
	fewer, more := min(len(onlyA), len(onlyB)), max(len(onlyA), len(onlyB))
	switch {
	case sameName(h.a, h.b), isPlaceholder(h.a) && isPlaceholder(h.b), namesPosition(h.a) && namesPosition(h.b):
		return reworded
	case len(h.a) == 0 || len(h.b) == 0 || more >= 4*fewer+5:
		return kindOfOmission(h, slices.Concat(onlyA, onlyB))
	case more > longestDetail && fewer > 0:
		return reworded
	case negationsIn(onlyA)%2 != negationsIn(onlyB)%2:
		return changedNegation
	case isNumberChange(h, onlyA, onlyB):
		return changedNumber
	case obligationsIn(onlyA) != obligationsIn(onlyB):
		return changedObligation
	case slices.ContainsFunc(onlyA, isPath) && slices.ContainsFunc(onlyB, isPath):
		return changedPath
	case h.longer()[0].inExample:
		return reworded
	case slices.ContainsFunc(onlyA, isCommand) && slices.ContainsFunc(onlyB, isCommand):
		return changedCommand
	case fewer == 0:
		return kindOfOmission(h, slices.Concat(onlyA, onlyB))
	}
	return reworded
}

func kindOfOmission(h hunk, extra []word) changeKind {
	const longestDetail, longestMember = 3, 8
	first, short := h.longer()[0], len(extra) <= longestDetail
	switch {
	case first.inExample:
		return reworded
	case short && negationsIn(extra) > 0:
		return changedNegation
	case h.label, short && countIn(extra, emphatics) == len(extra):
		return cosmetic
	case (h.lines || h.sentence) && negationsIn(extra[:min(len(extra), 2)]) > 0:
		return omittedProhibition
	case h.lines && (first.listed || first.fenced):
		return omittedItem
	case short && obligationsIn(extra) != 0:
		return changedObligation
	case h.lines, h.sentence && !short:
		return omittedSentence
	case short && !h.inSeries && slices.ContainsFunc(extra, isCommand):
		return changedCommand
	case h.inSeries && len(extra) <= longestMember:
		return omittedItem
	case slices.ContainsFunc(extra, isDetail):
		return omittedSentence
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

func isFiller(key string) bool { return prose.IsFiller(key) || connectives[key] }

func negates(key string) bool { return prose.IsNegation(key) || switches[key] }

func negationsIn(words []word) (count int) {
	for _, w := range words {
		if negates(strings.ToLower(w.key)) {
			count++
		}
	}
	return count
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
	for _, w := range words {
		if strength := prose.Obligation(strings.ToLower(w.key)); strength != prose.Unsaid {
			strengths |= 1 << strength
		}
	}
	return strengths
}

func termsOf(words []word) []prose.Term {
	var terms []prose.Term
	for _, w := range words {
		if !isFiller(w.key) {
			terms, _ = prose.AppendTerms(terms, []byte(w.key))
		}
	}
	return terms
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
	return strings.ContainsFunc(w.key, unicode.IsDigit) || isPath(w) || isCommand(w) || negates(w.key) || obligationsIn([]word{w}) != 0
}

func isPath(w word) bool {
	dot := strings.LastIndexByte(w.key, '.')
	hasExtension := dot >= 0 && len(w.key)-dot > 2 && len(w.key)-dot <= 6 && !strings.ContainsFunc(w.key[dot+1:], func(r rune) bool { return !unicode.IsLower(r) })
	return hasExtension || strings.Contains(w.key, "](") || strings.Count(w.key, "/") > 1 || w.code && strings.Contains(w.key, "/")
}

func isCommand(w word) bool {
	return w.code || strings.HasPrefix(w.key, "--") || strings.Contains(w.key, "_") ||
		strings.ContainsFunc(strings.TrimLeftFunc(w.text, func(r rune) bool { return !unicode.IsLower(r) }), unicode.IsUpper) && unicode.IsLower([]rune(w.text)[0])
}
