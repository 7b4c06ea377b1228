package rules

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"dedupe/cmd/internal/agents"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// A meaning is a rule taken apart: what it is about, and what it says of that.
type meaning struct {
	terms    []term // sorted; without fillers, negations and numbers, and with one term for all rivals
	weights  []float64
	plain    []term // those of terms that stand outside code spans
	words    int
	negated  bool
	numbers  []string
	tools    []term   // the rivals that it names
	literals []string // its code spans
	scopes   []term   // from the headings above it
}

// A setting is what the headings and the lead-in above a rule add to it.
type setting struct {
	scopes  []term
	negated bool
}

func settingOf(doc *segment.Document, block int) setting {
	chain := doc.Blocks[block].HeadingChain
	name, first := path.Base(doc.Path), doc.Blocks[slices.IndexFunc(doc.Blocks, func(b segment.Block) bool { return len(b.HeadingChain) >= min(len(chain), 1) })]
	// The title of an AGENTS.md names the project, and confines nothing.
	if len(chain) > 0 && agents.IsFile(name) && chain[0] == first.HeadingChain[0] && bytes.HasPrefix(doc.Source[first.Parts[0].Start:], []byte("# ")) {
		chain = chain[1:]
	}
	s := setting{}.under(name + " " + strings.Join(chain, " "))
	s.negated = len(chain) > 0 && forbids(chain[len(chain)-1])
	return s
}

func (s setting) under(leadIn string) setting {
	for _, t := range prose.Terms(leadIn) {
		if words().scopes[t] && !slices.Contains(s.scopes, t) {
			s.scopes = append(slices.Clip(s.scopes), t)
		}
	}
	s.negated = s.negated || forbids(leadIn)
	return s
}

// forbids reports whether a heading or lead-in turns what follows into things not to do:
// it is short, and starts or ends with a negation.
func forbids(text string) bool {
	const longest = 4
	text = strings.ToLower(respelling.Replace(text))
	var said []string
	for token := range prose.Tokens(text) {
		if strings.ContainsFunc(token.In(text), prose.IsLetter) {
			said = append(said, token.In(text))
		}
	}
	_, negated := prose.WithoutNegations(text)
	if unspaced := strings.ContainsFunc(text, prose.IsUnspaced); unspaced || len(said) == 0 || len(said) > longest {
		return unspaced && len(said) <= 2*longest && (negated || strings.Contains(text, "❌"))
	}
	first, last := said[0], said[len(said)-1]
	if first == "do" && len(said) > 1 {
		return said[1] == "not" // and not "Do and don't"
	}
	// "No secrets" and "Non-goals" name a topic, under which rules are written the right way round.
	opens := prose.IsNegation(first) && (first == "not" || !strings.HasPrefix(first, "no"))
	closes := prose.IsNegation(last) && !slices.Contains(said, "and")
	return opens || closes || strings.Contains(text, "❌")
}

// forbidden returns the terms of the clause that holds a rule's negation. One in a condition forbids nothing.
func (r *Rule) forbidden() []term {
	if !readWords(r.Text).negated {
		return r.terms // it stands under "Never:" or the like
	}
	main := words().subordinate.ReplaceAllString(r.Text, "")
	for clause := range strings.FieldsFuncSeq(main, func(r rune) bool { return strings.ContainsRune(";(—；（", r) }) {
		if before, after, found := strings.Cut(clause, ","); found && !readWords(before).negated {
			clause = after
		}
		if m := readWords(clause); m.negated {
			return m.terms
		}
	}
	return nil
}

func understand(text string, s setting) meaning {
	text = norm.NFKC.String(text)
	// The folders on the way to a file would make all rules about one tree alike.
	m := readWords(words().folders.ReplaceAllString(text, "$1"))
	var plain string
	for i, span := range strings.Split(text, "`") {
		if i%2 == 0 {
			plain += span + " "
		} else if span != "" {
			m.literals = append(m.literals, span)
		}
	}
	// A flag such as --no-build negates nothing.
	outside := readWords(plain)
	m.plain, m.negated, m.scopes = outside.terms, outside.negated || s.negated, s.scopes
	if s.negated && words().omission.MatchString(text) { // in a list of mistakes, to leave a thing out asks for it
		m.negated = false
	}
	return m
}

// respelling makes one word of "non-empty", which forbids nothing.
var respelling = strings.NewReplacer("Make sure", "", "make sure", "", "non-", "non", "no-", "no")

func readWords(text string) (m meaning) {
	l := words()
	m.words = len(prose.Terms(text))
	for _, number := range l.quantity.FindAllString(text, -1) {
		m.numbers = append(m.numbers, strings.NewReplacer(" ", "", "≤", "<=", "≥", ">=").Replace(number))
	}
	text = l.caseStyle.ReplaceAllString(l.number.ReplaceAllString(respelling.Replace(text), " "), "$1 $2")
	text, m.negated = prose.WithoutNegations(text)
	said := slices.DeleteFunc(prose.Words(l.unspacedStress.ReplaceAllString(text, "")), prose.IsFiller)
	for _, t := range prose.Terms(strings.Join(said, " ")) {
		switch family, isRival := l.family[t]; {
		case isRival:
			m.terms, m.tools = append(m.terms, family), append(m.tools, t)
		case !l.stresses[t]:
			m.terms = append(m.terms, t)
		}
	}
	m.terms, m.tools = distinct(m.terms), distinct(m.tools)
	return m
}

func distinct[T cmp.Ordered](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}
