package input

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// A role is what a heading says that the text under it is.
type role int

const (
	unsaid     role = iota
	findings        // "Major issues (3)", "Should fix"
	commentary      // an account of the change or of the review
	plan            // commentary that may list the findings again, under any headings
	closed          // findings that are settled
	praise
)

const (
	findingsWords wordList = `findings issues problems bugs defects comments concerns suggestions recommendations improvements observations
		nits nitpicks blockers errors warnings questions gaps risks vulnerabilities violations regressions`
	// A heading of these and severities alone is a group of findings too.
	groupWords wordList = `and or not non must should fix consider nice to have optional required severity priority before merge pre existing
		security performance correctness quality style tests testing architecture maintainability documentation code general other notes`
	commentaryWords wordList = `summary overview analysis assessment verdict conclusion conclusions recommendation rationale context scope
		background changes changed reviewed verification verified check checks coverage overall thoughts dr methodology`
	closedWords wordList = `log scorecard statistics execution agreement systemic synthesizer supporting
		fixed resolved addressed applied rejected positives`
	planWords wordList = `plan steps checklist walkthrough limitations triage`
)

var (
	praiseHeading = memo.Regexp(`^(?:(?:key )?(?:positives?\b|strengths?$)|praise|kudos|highlights$|good (?:things|practices|parts)|the good$|(?:what|things)\b.* (?:good|well|like)$|well done)`)
	// qualifier starts the part of a heading that only adds to its subject.
	qualifier       = memo.Regexp(`(?i)[(:]| (?:of|in|for|from|with|by|[-–—]+) `)
	groupSeverities = map[string]finding.Severity{"blockers": finding.Critical, "errors": finding.High, "must": finding.High,
		"nits": finding.Low, "nitpicks": finding.Low, "optional": finding.Low}
)

func wordsOf(text string) []string {
	return slices.DeleteFunc(words().FindAllString(strings.ToLower(text), -1), func(word string) bool { return strings.Trim(word, "0123456789") == "" })
}

// roleOf reads the subject of a heading, which is short if it has a role: a longer one states a defect.
func roleOf(heading string) role {
	const longest = 5
	subject, all := wordsOf(qualifier().Split(heading, 2)[0]), wordsOf(heading)
	has := func(list wordList) bool { return slices.ContainsFunc(subject, list.has) }
	switch {
	case praiseHeading().MatchString(strings.Join(all, " ")):
		return praise
	case len(subject) == 0, len(subject) > longest:
		return unsaid
	case has(closedWords):
		return closed
	case has(planWords):
		return plan
	case findingsWords.has(subject[len(subject)-1]):
		return findings
	case has(commentaryWords):
		return commentary
	case isGroup(wordsOf(strings.Split(heading, "(")[0])):
		return findings
	}
	return unsaid
}

func isGroup(heading []string) bool {
	return !slices.ContainsFunc(heading, func(word string) bool {
		return finding.ParseSeverity(word) == 0 && !groupWords.has(word) && !findingsWords.has(word)
	})
}

// groupSeverity returns what a heading over findings rates them. A level such as "medium" outranks a word such as "blocking".
func groupSeverity(heading string) finding.Severity {
	var level, implied finding.Severity
	subject, aside, _ := strings.Cut(heading, "(")
	all := wordsOf(subject)
	if aside, _, _ = strings.Cut(aside, ","); isGroup(wordsOf(aside)) { // unlike "(critical paths)"
		all = append(all, wordsOf(aside)...)
	}
	for n, word := range all {
		negated := n > 0 && (all[n-1] == "non" || all[n-1] == "not")
		ratesOther := n+1 < len(all) && (all[n+1] == "confidence" || word == "error" || all[n+1] == "level")
		switch stated := finding.ParseSeverity(word); {
		case negated, ratesOther:
		case word == "blocking", stated == 0:
			implied = cmp.Or(implied, stated, groupSeverities[word])
		default:
			level = cmp.Or(level, stated)
		}
	}
	return cmp.Or(level, implied)
}

// isTopic tells a heading such as "Security" from one that says that findings follow.
func isTopic(heading string) bool {
	return groupSeverity(heading) == 0 && !slices.ContainsFunc(wordsOf(heading), findingsWords.has)
}

// classify decides whether a section is one finding, and what it says of those inside it.
func (s *section) classify(outer setting) (inner setting, isFinding bool) {
	if inner = outer; circleSeverity(s.heading.text) == finding.High { // a yellow heading is as often a warning as a nit
		inner.severity = cmp.Or(outer.severity, finding.High)
	}
	said, name := roleOf(s.heading.text), wordsOf(s.heading.text)
	file := strings.Trim(strings.TrimPrefix(strings.Trim(s.heading.text, "*"), "File:"), "*` ")
	isBare := said != unsaid && len(name) <= 2 || isGroup(name) // it names a role, and no defect
	switch {
	case s.heading.text == "":
	case !isBare && s.standsAlone():
		return inner, true
	case slices.Contains([]role{praise, closed, plan}, outer.role) && s.heading.level > 2:
		return inner, outer.role == praise && said == unsaid
	case s.opensReport(said):
		inner.role = unsaid
	case said == findings && outer.role == commentary && isTopic(s.heading.text):
	case said == findings && (s.heading.level < titleLevel || isBare):
		inner.role, inner.severity = findings, cmp.Or(groupSeverity(s.heading.text), inner.severity)
	case said != unsaid && (outer.role != findings || isBare || s.heading.level < 3):
		inner.role = said
	case file != "" && findPath(file) == file:
		if inner.path = file; outer.role != commentary {
			inner.role = findings
		}
	default:
		isLeaf := len(s.children) == 0 || s.children[0].heading.level >= groupLevel
		return inner, (isLeaf || outer.role == findings) && !s.holdsFindings() && !s.listsFindings()
	}
	return inner, false
}

// standsAlone reports whether a section is a finding under any heading.
func (s *section) standsAlone() bool {
	if !s.isMarked() || s.namesReview() && s.holdsFindings() {
		return false
	}
	return s.hasFields() || !s.listsFindings()
}

// namesReview reports whether a heading is the title of the whole.
func (s *section) namesReview() bool {
	name := wordsOf(s.heading.text)
	if s.heading.level == 1 && len(s.children) > 0 {
		return true
	}
	return (s.heading.level <= 2 || len(name) <= 2) && slices.Contains(name[:min(len(name), 3)], "review")
}

// opensReport is false for the titles that say more: "Review findings", or a "Review summary" that is no more than that.
func (s *section) opensReport(said role) bool {
	switch {
	case !s.namesReview():
		return false
	case said == findings:
		return s.heading.level == 1
	}
	return said != commentary || s.holdsFindings()
}
