package rules

import (
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/segment"
)

var (
	// headingLabel is what comes before a heading's words: its signs, and a number such as "2." or "Step 2:".
	headingLabel = memo.Regexp(`^[# ]*(?:(?:\S+ )??\d[\w.]* ?[:.)–—-] +)?`)
	order        = memo.Regexp(`(?i)^[\W\d]*(?:never|always|do not|don['’]t) `)
	statedFact   = memo.Regexp("(?i)\\b(?:under|over|within|most|least|than|max|min|up to) \\d|^(?:run|use) .*`.+`")
)

// IsRuleHeading reports whether a heading is a rule in itself: it has four words, and an order, a limit or a command to run.
func IsRuleHeading(heading string) bool {
	const fewest = 4
	heading = strings.Join(strings.Fields(withoutUnderline(heading[len(headingLabel().FindString(heading)):])), " ")
	return strings.Count(heading, " ")+1 >= fewest && (order().MatchString(heading) || statedFact().MatchString(heading))
}

func withoutUnderline(heading string) string { return strings.TrimRight(heading, "=- \t\r\n") }

func ruleHeadings(doc *segment.Document) (all []*Statement) {
	for n, part := range doc.Parts {
		if part.Kind == segment.Heading && IsRuleHeading(string(doc.Source[part.Start:part.End])) {
			all = append(all, headingStatement(doc, BlockOf(doc, n), n))
		}
	}
	return all
}

func headingStatement(doc *segment.Document, block, part int) *Statement {
	p := doc.Parts[part]
	text := withoutUnderline(string(doc.Source[p.Start:p.End]))
	return newStatement(&Rule{
		Doc: doc, Block: block, Part: part, StartLine: int(p.StartLine), EndLine: int(p.EndLine),
		Start: int(p.Start) + len(headingLabel().FindString(text)), End: int(p.Start) + len(text),
	}, nil)
}
