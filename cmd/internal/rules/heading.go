package rules

import (
	"regexp"
	"strings"
	"sync"

	"dedupe/segment"
)

var (
	// headingLabel is what comes before a heading's words: its signs, and a number such as "2." or "Step 2:".
	headingLabel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[# ]*(?:(?:\S+ )??\d[\w.]* ?[:.)–—-] +)?`) })
	order        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^[\W\d]*(?:never|always|do not|don['’]t) `) })
	statedFact   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(" \\d+%? \\pL|`.+`") })
)

// IsRuleHeading reports whether a heading is a rule in itself: it has four words, and an order, a quantity or code.
func IsRuleHeading(heading string) bool {
	const fewest = 4
	heading, _, _ = strings.Cut(heading[len(headingLabel().FindString(heading)):], "\n")
	return len(strings.Fields(heading)) >= fewest && (order().MatchString(heading) || statedFact().MatchString(heading))
}

// PlainHeadings returns those that are no rule in themselves, though a rule may have become one.
func PlainHeadings(doc *segment.Document) []*Statement { return headingsOf(doc, false) }

func headingsOf(doc *segment.Document, areRules bool) (all []*Statement) {
	for n, part := range doc.Parts {
		if part.Kind == segment.Heading && IsRuleHeading(string(doc.Source[part.Start:part.End])) == areRules {
			all = append(all, headingStatement(doc, BlockOf(doc, n), n))
		}
	}
	return all
}

func headingStatement(doc *segment.Document, block, part int) *Statement {
	p := doc.Parts[part]
	line, _ := segment.CutLine(doc.Source[p.Start:p.End])
	return newStatement(&Rule{
		Doc: doc, Block: block, Part: part, StartLine: int(p.StartLine), EndLine: int(p.StartLine),
		Start: int(p.Start) + len(headingLabel().Find(line)), End: int(p.Start) + len(line),
	}, nil)
}
