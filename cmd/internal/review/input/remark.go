package input

import (
	"strings"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/lazy"
)

var (
	opensAsPraise = lazy.Regexp(`(?i)^\W*(?:overall\W+)?(?:lgtm|praise\b|kudos|well done|thanks|thank you|i (?:really )?(?:like|love)|love (?:this|the|it)|` +
		`(?:very |really )?(?:nice|great|good|excellent|clean|neat|solid)(?:ly)?(?:\W*$|[,.!]| (?:work|job|catch|use|call|idea|done|tests?|coverage|refactor\w*|clean\w*|change|addition|implementation|to see|separation|improvement)\b)|` +
		`(?:(?:this|it|everything|the (?:code|change|rest|pr))s? )?(?:looks?|is|are) (?:very |really )?(?:good|great|fine|clean|solid|well))`)
	opensAsSummary = lazy.Regexp(`(?i)^\W*(?:(?:summary|overall|in summary|tl;?dr|verdict|conclusion)\b|i(?:'ve| have)? (?:reviewed|looked)|here (?:is|are)\b|` +
		`(?:this|the) (?:pr|pull request|patch|change|commit) (?:adds|introduces|implements|refactors|updates|renames|moves)\b|actionable comments posted|(?:i )?found \d+ (?:issue|problem))`)
	turnsCritical = lazy.Regexp(`(?i)\b(?:but|however|except|although|though|yet|should|must|needs?|missing|without|never|unfortunately)\b`)
	allClear      = lazy.Regexp(`(?i)^\W*(?:(?:i )?(?:found |have |see )?no (?:\w+ ){0,3}(?:issues|findings|problems|bugs|concerns|comments)(?: (?:were |was )?(?:found|identified|detected|to report|remain)\b.*)?|nothing (?:to report|found)|approved?|ship it)\W*$`)
)

func saysNothing(text string) bool {
	return isBlank(text) || !hasWord().MatchString(text) || allClear().MatchString(text)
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
	ruleLine       = lazy.Regexp(`\n\s*\n(?:---+|\*\*\*+)\s*$`)
	leadingHeading = lazy.Regexp(`^#+ +(.*)\n?`)
)
