package prose

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	negations = setOf(`not no dont donts never cannot avoid forbidden prohibited disallowed
		nicht kein keine keinen nie niemals ne pas jamais nunca não nao non niet nooit nej aldrig не нет никогда нельзя запрещено 不 勿 禁`)
	fillers = setOf(`a an the and or of to in on for is are be it its this that these your you we our with as at by from then also please
		which will do does`)
	// Scripts without spaces are searched for these, longest first.
	unspacedNegations = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`不要|不得|不能|不可|不应|不允许|不许|禁止|严禁|切勿|请勿|避免|绝不|勿|` +
			`しないでください|しないこと|ないでください|してはいけない|しない|ない|ません|지 마세요|지 않|금지`)
	})
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsNegation reports whether a token in lower case turns a statement around.
func IsNegation(token string) bool {
	token = strings.Replace(token, "n’t", "n't", 1)
	return negations[token] || strings.HasSuffix(token, "n't") || token == "don'ts"
}

// WithoutNegations returns a text in lower case without its negations, and whether it had any.
func WithoutNegations(text string) (rest string, negated bool) {
	text = strings.ToLower(text)
	if negated = unspacedNegations().MatchString(text); negated {
		text = unspacedNegations().ReplaceAllString(text, "")
	}
	var out strings.Builder
	done := 0
	for token := range Tokens(text) {
		// On its own, a letter of a script without spaces is as likely part of another word.
		if word := token.In(text); IsNegation(word) && !strings.ContainsFunc(word, IsUnspaced) {
			out.WriteString(text[done:token.Start])
			done, negated = token.End, true
		}
	}
	return out.String() + text[done:], negated
}

// IsFiller reports whether a token in lower case says nothing about what a statement is about.
func IsFiller(token string) bool { return fillers[token] }

// A Strength is how firmly a word asks for something.
type Strength uint8

// The strengths.
const (
	Unsaid Strength = iota
	Must
	Should
	May
	Only
)

var obligations = [...]map[string]bool{
	Must: setOf(`must shall always required require requires need needs mandatory non-negotiable
		muss immer doit toujours debe siempre deve sempre всегда должен обязательно 必 须`),
	Should: setOf(`should recommended prefer preferably ideally usually try sollte devrait debería следует 應 应`),
	May:    setOf(`may can might optional optionally sometimes kann peut puede pode может 可`),
	Only:   setOf(`only`),
}

// Obligation returns the strength of a token in lower case.
func Obligation(token string) Strength {
	return Strength(max(slices.IndexFunc(obligations[:], func(set map[string]bool) bool { return set[token] }), 0))
}

// Modals lists the negations, with their commonest contractions, and the obligations.
func Modals() []string {
	all := []string{"don't", "doesn't", "can't", "won't", "isn't", "aren't", "shouldn't", "mustn't"}
	for _, set := range append(obligations[:], negations) {
		all = slices.AppendSeq(all, maps.Keys(set))
	}
	return all
}
