package rules

import (
	"path"
	"slices"
	"strings"

	"dedupe/segment/prose"
)

// A Kind says how two rules relate.
type Kind string

// The kinds.
const (
	Repeat   Kind = "repeat"
	Conflict Kind = "conflict"
	unsure   Kind = "unsure"
	parallel Kind = "parallel" // one pattern, filled in twice
)

// WordForWord is why two rules of the same text are a repeat.
const WordForWord = "word for word"

const reworded = "reworded"

// Bounds on [likeness].
const (
	sureRepeat = 0.44
	worthALook = 0.35
)

// A pair is two rules and what the comparison made of them.
type pair struct {
	a, b     *Rule
	likeness float64
	kind     Kind
	why      string
	model    bool
}

// judge sets the kind of a pair, or leaves it empty.
func (p *pair) judge() {
	a, b := p.a, p.b
	same := a.Text == b.Text
	switch {
	case a.whole == b.whole, a.isBeside(b) && a.leadIn != b.leadIn:
	case same && a.negated == b.negated && !p.otherSubjects():
		p.kind, p.why = Repeat, WordForWord
	case a.isBeside(b):
		// Neighbours are alike because they fill in one pattern.
	default:
		p.weigh()
	}
}

// weigh sets the kind of two rules that are neither the same nor neighbours.
func (p *pair) weigh() {
	switch why := p.contradiction(); {
	case why != "":
		if !p.oneSubject() {
			p.kind = unsure
		} else if p.mayConflict() {
			p.kind, p.why = Conflict, why
		}
	case p.otherValues() || p.otherSubjects():
		p.kind = parallel
	case p.isSure() && !p.turned():
		p.kind, p.why = Repeat, reworded
	case p.shared() >= 3:
		p.kind = unsure
	}
}

// isSure reports whether two rules are alike enough for a repeat. The fewer terms they share, the likelier that is chance.
func (p *pair) isSure() bool {
	switch {
	case p.shared() < 3:
		return p.likeness >= 1
	case p.a.command || p.b.command: // any two commands of one project share its tools and paths
		return p.likeness >= sureRepeat+0.25
	case p.shared() == 3:
		return p.likeness >= sureRepeat+0.15
	}
	return p.likeness >= sureRepeat
}

// oneSubject reports whether two rules that differ are surely about one thing. A later sentence
// of a bullet takes its subject from those before, and a file that names itself speaks of itself.
func (p *pair) oneSubject() bool {
	isAbout := func(r, other *Rule) bool {
		if r.Start == r.whole.Start {
			return true
		}
		subject := lacking(r.whole.terms, r.terms)
		return len(subject) == 0 || 3*len(lacking(subject, other.whole.terms)) <= 2*len(subject)
	}
	namesItself := func(r *Rule) bool { return slices.Contains(r.literals, path.Base(r.Doc.Path)) }
	return isAbout(p.a, p.b) && isAbout(p.b, p.a) && (!namesItself(p.a) || !namesItself(p.b))
}

func (p *pair) shared() int { return len(p.a.terms) - len(lacking(p.a.terms, p.b.terms)) }

func (r *Rule) isBeside(other *Rule) bool { return r.Doc == other.Doc && r.Block == other.Block }

// sameFrame reports whether two rules are about the same thing: one has no term that the other lacks, and the other few.
func sameFrame(a, b []term, slack int) bool {
	onlyA, onlyB := len(lacking(a, b)), len(lacking(b, a))
	shared := len(a) - onlyA
	// One word in five may be a synonym.
	return min(onlyA, onlyB) <= shared/5 && max(onlyA, onlyB) <= slack+shared/3
}

// contradiction says how two rules about one thing differ in value, tool or polarity, or returns "".
func (p *pair) contradiction() string {
	a, b := p.a, p.b
	numbersA, numbersB := otherNumbers(a, b), otherNumbers(b, a)
	literalsA, literalsB := p.ownLiterals()
	toolA, toolB := p.rivalTools()
	first, second := exchanged(a.Text, b.Text)
	oneHoldsOther := p.shared() >= 5 && p.shared() == min(len(a.terms), len(b.terms))
	switch {
	case a.several || b.several: // their sentences speak for them
	case !a.command && first != "":
		return first + " and " + second + " change places"
	case a.command || b.command:
		// Two commands may both be right, unless they pick different tools for one job.
		if toolA != "" && a.command == b.command && slices.Equal(commandOf(a)[1:], commandOf(b)[1:]) {
			return toolA + " against " + toolB
		}
	case a.negated != b.negated:
		if b.negated {
			a, b = b, a
		}
		sameValues := len(numbersA)+len(numbersB)+len(literalsA)+len(literalsB) == 0 && slices.Equal(a.tools, b.tools)
		if sameValues && sameFrame(a.terms, b.terms, 0) && sameFrame(a.forbidden(), b.terms, 0) && !words().proviso.MatchString(a.Text+" "+b.Text) {
			return "one forbids what the other asks for"
		}
	case toolA != "" && (!a.negated && sameFrame(a.terms, b.terms, 1) || oneHoldsOther):
		return toolA + " against " + toolB
	case len(numbersA) > 0 && len(numbersB) > 0 && p.shared() >= 2 && sameFrame(a.terms, b.terms, 2):
		return numbersA[0] + " against " + numbersB[0]
	case len(literalsA) == 1 && len(literalsB) == 1 && len(lacking(a.literals, b.literals)) < len(a.literals) &&
		words().number.ReplaceAllString(literalsA[0], "") == words().number.ReplaceAllString(literalsB[0], ""):
		return "`" + literalsA[0] + "` against `" + literalsB[0] + "`"
	case len(a.plain) < 3 || !slices.Equal(a.plain, b.plain) || a.negated || len(literalsA)+len(literalsB) == 0:
	case len(a.literals) > 1 && len(b.literals) > 1 && words().closer.MatchString(a.Text):
		return "only one allows `" + append(literalsA, literalsB...)[0] + "`"
	case len(literalsA) == 1 && len(literalsB) == 1 && a.file.condition == b.file.condition && a.Doc != b.Doc:
		return "`" + literalsA[0] + "` against `" + literalsB[0] + "`"
	}
	return ""
}

// otherNumbers returns those of r that the other rule lacks. A number with no sign agrees with any sign, and < with <=.
func otherNumbers(r, other *Rule) []string {
	return slices.DeleteFunc(slices.Clone(r.numbers), func(a string) bool {
		return slices.ContainsFunc(other.numbers, func(b string) bool {
			opposed := a[0] != b[0] && strings.ContainsAny(a, "<>") && strings.ContainsAny(b, "<>")
			return strings.TrimLeft(a, "<>=") == strings.TrimLeft(b, "<>=") && !opposed
		})
	})
}

// turned reports whether one rule forbids what the other speaks of with no negation at all.
// "Use X, never Y" has a negation too, but agrees with "Use X".
func (p *pair) turned() bool {
	if p.a.negated == p.b.negated {
		return false
	}
	negated, other := p.a, p.b
	if p.b.negated {
		negated, other = p.b, p.a
	}
	forbidden := negated.forbidden()
	if words().proviso.MatchString(negated.Text) || !readWords(negated.Text).negated {
		return p.likeness == 1
	}
	return 2*len(lacking(forbidden, other.terms)) < len(forbidden) && 2*len(lacking(other.terms, forbidden)) < len(other.terms)
}

// ownLiterals returns the code spans of each rule that hold a word which the other rule lacks.
func (p *pair) ownLiterals() (a, b []string) {
	own := func(r, other *Rule) []string {
		said := prose.Terms(other.Text)
		return slices.DeleteFunc(slices.Clone(r.literals), func(literal string) bool { return len(lacking(prose.Terms(literal), said)) == 0 })
	}
	return own(p.a, p.b), own(p.b, p.a)
}

// rivalTools returns a tool of each rule that rules out one of the other's.
func (p *pair) rivalTools() (a, b string) { return rivalsAmong(p.a.tools, p.b.tools) }

func rivalsAmong(termsA, termsB []term) (a, b string) {
	l := words()
	for _, x := range lacking(termsA, termsB) {
		for _, y := range lacking(termsB, termsA) {
			if family, isRival := l.family[x]; isRival && family == l.family[y] {
				return l.spelling[x], l.spelling[y]
			}
		}
	}
	return "", ""
}

// otherValues reports whether each rule has a name, tool or number that the other lacks: one pattern, filled in twice.
func (p *pair) otherValues() bool {
	literalsA, literalsB := p.ownLiterals()
	tool, _ := p.rivalTools()
	if p.a.command && p.b.command {
		return !slices.Equal(commandOf(p.a), commandOf(p.b))
	}
	eachHasNumber := len(otherNumbers(p.a, p.b)) > 0 && len(otherNumbers(p.b, p.a)) > 0
	return tool != "" || len(literalsA) > 0 && len(literalsB) > 0 || eachHasNumber
}

// commandOf returns the words of a command, less its comment and a "run" that only some tools need.
func commandOf(r *Rule) []string {
	command, _, _ := strings.Cut(r.Text, " #")
	return strings.Fields(strings.Replace(command, " run ", " ", 1))
}

// otherSubjects reports whether the headings confine the two rules to different things.
func (p *pair) otherSubjects() bool {
	return len(p.a.scopes) > 0 && len(p.b.scopes) > 0 && len(lacking(p.a.scopes, p.b.scopes)) == len(p.a.scopes)
}

// mayConflict reports whether both rules apply at once. A nested file overrides
// its ancestor, and rules for different globs may never meet.
func (p *pair) mayConflict() bool {
	a, b := p.a.file, p.b.file
	canMeet := a.condition == b.condition || a.condition == "" || b.condition == ""
	return a.folder == b.folder && canMeet && !p.otherSubjects()
}
