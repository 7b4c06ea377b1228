package rules

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"dedupe/cmd/internal/memo"
	"dedupe/segment/prose"
)

var factWord = memo.Regexp("`[^`]+`|" + `https?://[^\s)>]*[\w/]|\$[A-Z_]{2,}|--[a-z][\w-]*|[\w.~-]*(?:/[\w.*-]+)*[\w*]\.[a-z]{2,5}\b|` +
	`(?:[<>≤≥]=? ?|\b)\d+(?:[.,]\d+)*(?: ?(?:ms|(?:second|minute|hour|day|week|month|year)s?|[KMG]i?B)\b)?`)

// literals returns the numbers, paths and commands of a statement, as they are written.
func (s *Statement) literals() []string {
	if s.command {
		return []string{"`" + s.withoutComment() + "`"}
	}
	return distinct(factWord().FindAllString(linkFolders().ReplaceAllString(unescape(s.Text), "]("), -1))
}

// lacks returns the literals of another statement that s does not have, in any markup.
func (s *Statement) lacks(other *Statement) []string {
	squeeze := strings.NewReplacer("`", "", " ", "").Replace
	var own []string
	for _, literal := range s.literals() {
		own = append(own, squeeze(literal))
	}
	plain := " " + strings.ReplaceAll(s.Text, "`", "")
	var definable []string // what a reference link may stand for
	if strings.Contains(s.Text, "][") {
		definable = strings.Fields(string(s.Doc.Source))
	}
	return slices.DeleteFunc(other.literals(), func(literal string) bool {
		_, after, named := strings.Cut(plain, " "+strings.Trim(literal, "`"))
		endsThere := !strings.ContainsFunc(after[:min(len(after), 1)], prose.IsLetter)
		isDefined := slices.Contains(definable, literal)
		return slices.Contains(own, squeeze(literal)) || isDefined || named && endsThere && strings.ContainsFunc(literal, unicode.IsLetter)
	})
}

// modals returns the words that negate a statement, under Unsaid, and those that soften it. A plain order is a must.
func (s *Statement) modals() map[prose.Strength][]string {
	found := map[prose.Strength][]string{}
	text := strings.ToLower(prose.OutsideCodeSpans(s.Text))
	for token := range prose.Tokens(text) {
		word := token.In(text)
		if strength := prose.Obligation(word); prose.IsNegation(word) || strength > prose.Must {
			found[strength] = append(found[strength], word)
		}
	}
	if mark := crossedOut().FindString(text); mark != "" && found[prose.Unsaid] == nil {
		found[prose.Unsaid] = []string{mark}
	}
	return found
}

var crossedOut = memo.Regexp(`[❌🚫⛔✗]`)

// Facts lists the numbers, paths, commands, rival tools, negations and obligations in which a later wording differs.
// If that has taken in other rules too, only what it lacks counts.
func (s *Statement) Facts(later *Statement) (facts []string) {
	merged := 2*len(later.Terms()) > 3*len(s.Terms()) && !s.command
	// If it is several sentences, it may have those that stood beside this one.
	several, known := later.sentences() != nil, s
	if several {
		known = s.Whole
	}
	gone, added := later.lacks(s), known.lacks(later)
	before, after := s.modals(), later.modals()
	for kind := range prose.Only + 1 {
		switch was, is := before[kind], after[kind]; {
		case s.command:
		case kind == prose.Unsaid && s.negationMoved(later, len(is)-len(was)):
		case len(is) > len(was) && several && len(is) <= len(known.modals()[kind]):
		case len(is) < len(was) && (len(is) == 0 || kind == prose.Unsaid):
			gone = append(gone, strconv.Quote(append(lacking(was, is), was...)[0]))
		case len(is) > len(was) && (!merged || len(was) == 0 && kind == prose.Unsaid && later.forbidsMostOf(s)):
			facts = append(facts, strconv.Quote(append(lacking(is, was), is...)[0])+" is new")
		}
	}
	if s.command && hasWarning(s.Text) && !hasWarning(later.Text) {
		facts = append(facts, "its warning is gone")
	}
	if !s.command && strings.Count(later.Text, "~~") > strings.Count(s.Text, "~~") {
		facts = append(facts, "it is struck out")
	}
	if len(gone)+len(added) == 0 && s.Key != later.Key && withoutDigits(s.Key) == withoutDigits(later.Key) && s.Text != later.Text {
		facts = append(facts, "its numbers changed places")
	}
	if a, b := exchanged(s.Text, later.Text); a != "" && facts == nil && !s.command {
		facts = append(facts, a+" and "+b+" changed places")
	}
	if was, is := rivalsAmong(s.Terms(), later.Terms()); was != "" && len(gone)+len(added) == 0 {
		facts = append(facts, was+" became "+is)
	}
	if len(gone) == 1 && len(added) == 1 {
		return append(facts, gone[0]+" became "+added[0])
	}
	for _, fact := range gone {
		facts = append(facts, fact+" is gone")
	}
	for _, fact := range added {
		if !merged {
			facts = append(facts, fact+" is new")
		}
	}
	return facts
}

var hasWarning = matches(` #.*\b(?:never|do not|don['’]t)\b`)

// negationMoved reports whether a statement's one negation has become all that its heading or lead-in says, or the reverse.
// gained is how many more negations the later wording has.
func (s *Statement) negationMoved(later *Statement, gained int) bool {
	isBare := func(label string) bool { return label != "" && len(readWords(label).terms) == 0 }
	was, is := isBare(s.under(forbids)), isBare(later.under(forbids))
	return was && !is && gained == 1 || is && !was && gained == -1
}

var ranksTwo = matches(`\b(?:instead|than|over|before|after|then)\b`)

// exchanged returns two words that have changed places, if nothing else differs and the text sets one above or against the other.
func exchanged(was, is string) (a, b string) {
	old, now := strings.Fields(was), strings.Fields(is)
	if len(old) != len(now) {
		return "", ""
	}
	bare := func(word string) string {
		return strings.ToLower(strings.TrimFunc(word, func(r rune) bool { return !prose.IsLetter(r) }))
	}
	var at []int
	for n := range old {
		if bare(old[n]) != bare(now[n]) {
			at = append(at, n)
		}
	}
	if len(at) != 2 || bare(old[at[0]]) != bare(now[at[1]]) || bare(old[at[1]]) != bare(now[at[0]]) {
		return "", ""
	}
	lead, between := strings.Join(old[:at[0]], " "), strings.Join(old[at[0]+1:at[1]], " ")
	if !ranksTwo(between) && (!readWords(between).negated || readWords(lead).negated) {
		return "", ""
	}
	return bare(old[at[0]]), bare(old[at[1]])
}

var conjunction = memo.Regexp(`,? (?:and|or|but|then) |; `)

// CutClauses returns each clause or list member beside an "and", "or", "but", "then" or semicolon that a later
// wording has no term of, and too few new terms to have reworded. isSaid reports whether those terms stand elsewhere.
func (s *Statement) CutClauses(later *Statement, isSaid func(terms []uint32) bool) (cut []string) {
	clauses := conjunction().Split(s.Text, -1)
	if s.command || len(clauses) < 2 {
		return nil
	}
	if at := strings.LastIndex(clauses[0], ", "); at >= 0 { // the last member of a list but one
		clauses[0] = clauses[0][at+2:]
	}
	kept, added := later.Whole.Terms(), len(lacking(later.Terms(), s.Whole.Terms()))
	for _, clause := range clauses {
		terms := topicOf(strings.ToLower(wordsOf(clause)))
		if len(terms) > 2*added && len(lacking(terms, kept)) == len(terms) && readWords(clause).terms != nil && !isSaid(terms) {
			cut = append(cut, strings.Trim(clause, " .,"))
		}
	}
	return cut
}

func withoutDigits(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "")
}

func (s *Statement) forbidsMostOf(other *Statement) bool {
	asked := readWords(other.Text).terms
	return 2*len(lacking(asked, s.forbidden())) < len(asked)
}
