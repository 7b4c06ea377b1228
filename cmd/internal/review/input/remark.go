package input

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

var (
	opensAsPraise = memo.Regexp(`(?i)^\W*(?:overall\W+)?(?:lgtm|praise\b|kudos|well done|thanks|thank you|i (?:really )?(?:like|love)|love (?:this|the|it)|` +
		`(?:very |really )?(?:nice|great|good|excellent|clean|neat|solid)(?:ly)?(?:\W*$|[,.!]| (?:work|job|catch|use|call|idea|done|tests?|coverage|refactor\w*|clean\w*|change|addition|implementation|to see|separation|improvement)\b)|` +
		`(?:(?:this|it|everything|the (?:code|change|rest|pr))s? )?(?:looks?|is|are) (?:very |really )?(?:good|great|fine|clean|solid|well))`)
	opensAsSummary = memo.Regexp(`(?i)^\W*(?:(?:summary|overall|in summary|tl;?dr|verdict|conclusion)\b|i(?:'ve| have)? (?:reviewed|looked)|here (?:is|are)\b|` +
		`(?:this|the) (?:pr|pull request|patch|change|commit) (?:adds|introduces|implements|refactors|updates|renames|moves)\b|actionable comments posted|(?:i )?found \d+ (?:issue|problem))`)
	// foundNone wants a list of what was looked for, since "No limit was found" is a finding.
	foundNone     = memo.Regexp(`(?i)^\W*(?:no .*, .* or .* found\W*$|(?:i|we) (?:did not|didn't|could not) (?:find|see) anything\b)`)
	objects       = memo.Regexp(`(?i)\b(?:but|however|except)\b`)
	turnsCritical = memo.Regexp(`(?i)\b(?:but|however|except|although|though|yet|should|must|needs?|missing|without|never|unfortunately)\b`)
)

func saysNothing(text string) bool {
	return isBlank(text) || !hasWord().MatchString(text) || isAllClear(text)
}

// isAllClear reports whether text opens by saying that there are no findings, and does not go on to one.
func isAllClear(text string) bool {
	const reach = 8 // words between "no" and what there is none of
	sentence, _, _ := strings.Cut(strings.TrimSpace(text), ". ")
	sentence, _, _ = strings.Cut(sentence, "\n")
	all := wordsOf(sentence)
	for len(all) > 1 && wordList("i we there is are were found have has see saw").has(all[0]) {
		all = all[1:]
	}
	switch opening := strings.Join(all[:min(len(all), 2)], " "); {
	case len(all) == 0, objects().MatchString(text) && namesALine(text):
		return false
	case turnsCritical().MatchString(sentence) && !strings.Contains(strings.ToLower(sentence), "should"):
		return false
	case foundNone().MatchString(sentence) && !namesALine(sentence):
		return true
	case all[0] == "none", all[0] == "nothing":
		return len(all) == 1 || wordList("found identified observed detected noted to in at above new significant blocking critical").has(all[1])
	case all[0] != "no" && all[0] != "zero":
		return len(all) <= 2 && slices.Contains([]string{"n a", "approve", "approved", "ship it", "all clear"}, opening)
	}
	for _, word := range all[1:min(len(all), reach)] {
		if findingsWords.has(word) && !wordList("errors comments warnings").has(word) || word == "issue" || word == "items" {
			return true
		} else if wordList("for on of in to with when that is are").has(word) {
			break
		}
	}
	return len(all) > 1 && (isGroup(all[1:]) && groupSeverity(sentence) != 0 || len(all) == 2 && all[1] == "comments")
}

// isTicked reports whether text is a check that passed.
func isTicked(text string) bool {
	return slices.ContainsFunc([]string{"[x] ", "[X] ", "✅", "✓", "✔"}, func(tick string) bool {
		return strings.HasPrefix(text, tick) || strings.HasSuffix(text, tick)
	})
}

// setAside reports whether f is praise, a summary or empty. It keeps the praise.
func (r *Review) setAside(f *finding.Finding, stated bool) bool {
	claim := f.Claim()
	switch {
	case saysNothing(claim):
		return true
	case stated || f.Fix != "":
		return false
	case opensAsPraise().MatchString(claim) && !turnsCritical().MatchString(claim):
		if len(strings.Fields(claim)) > 3 {
			r.Praise = append(r.Praise, claim)
		}
		return true
	}
	return f.Line == 0 && opensAsSummary().MatchString(claim) && !turnsCritical().MatchString(claim)
}

// readRemark reads a comment on a line as one finding, unless it is praise or says nothing.
func (r *Review) readRemark(m remark) *finding.Finding {
	body, _ := unfold(m.body, false)
	p := passage{body: strings.TrimSpace(ruleLine().ReplaceAllString(r.clean(body), ""))}
	if heading := leadingHeading().FindStringSubmatch(p.body); heading != nil {
		p.title, p.body = heading[1], p.body[len(heading[0]):]
	}
	f, stated := r.describe(p, setting{severity: m.severity})
	if f.Location = m.at; r.setAside(f, stated) {
		return nil
	}
	return f
}

var (
	ruleLine       = memo.Regexp(`\n\s*\n(?:---+|\*\*\*+)\s*$`)
	leadingHeading = memo.Regexp(`^#+ +(.*)\n?`)
)
