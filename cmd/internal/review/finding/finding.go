// Package finding is the vocabulary of dedupe review: what every input format
// is read into, and what every profile prints.
package finding

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"
	"unicode"

	"dedupe/segment/prose"
)

// A Finding is one reviewer's claim about one defect.
type Finding struct {
	ID       string
	Reviewer string
	Lens     string // the kind of review
	Location
	Title      string
	Text       string
	Quotes     []string // the code offered as evidence
	Fix        string
	Severity   Severity
	Unrated    bool // the reviewer's severity was not recognised, and High stands in for it
	Confidence *int // 0 to 100
	Category   string
	Rule       string // the linter check that fired
	Facts      Facts
	TestGap    bool     // the finding reports a missing test and not a fault in the code
	Verdict    *Verdict // nil until something verifies the finding

	// Extra holds every input field that has no place above, untouched.
	Extra map[string]json.RawMessage
}

// Facts are the parts of a defect that a thorough reviewer states one by one.
type Facts struct {
	Resource, Invariant, Trigger, RootCause string
	Scenario, Expected, Actual, Impact      string
	MissingTest                             string
}

// Or returns f, with the facts that only g states.
func (f Facts) Or(g Facts) Facts {
	return Facts{cmp.Or(f.Resource, g.Resource), cmp.Or(f.Invariant, g.Invariant), cmp.Or(f.Trigger, g.Trigger),
		cmp.Or(f.RootCause, g.RootCause), cmp.Or(f.Scenario, g.Scenario), cmp.Or(f.Expected, g.Expected),
		cmp.Or(f.Actual, g.Actual), cmp.Or(f.Impact, g.Impact), cmp.Or(f.MissingTest, g.MissingTest)}
}

// Claim is the title and the text as one statement.
func (f *Finding) Claim() string {
	switch {
	case f.Text == "":
		return f.Title
	case strings.HasPrefix(f.Text, strings.TrimRight(f.Title, ".… ")):
		return f.Text
	case strings.ContainsAny(f.Title[len(f.Title)-1:], ".:!?"):
		return f.Title + " " + f.Text
	}
	return f.Title + ": " + f.Text
}

// Evidence is all the quoted code.
func (f *Finding) Evidence() string { return strings.Join(f.Quotes, "\n") }

// Outcome is what verification made of the finding, if anything.
func (f *Finding) Outcome() Outcome {
	if f.Verdict == nil {
		return Unverified
	}
	return f.Verdict.Outcome
}

// An Outcome says whether a claim held.
type Outcome int

// The outcomes.
const (
	Unverified Outcome = iota
	Confirmed
	Refuted
	Uncertain
)

// A Verdict is a verifier's word on the finding with the same ID.
type Verdict struct {
	ID              string
	Outcome         Outcome
	Reason          string
	UncertainReason string
	Grade           string // A shown, B clear but not run, C merely plausible
	Limitation      string
	Support         []string // evidence that the verifier found
	Disproofs       []string // attempts to show the claim false
	Failed          []string // checks that the verifier marked false, such as "reachable"
	Introduced      *bool    // whether the change introduced or worsened the defect

	// Corrections. A zero value leaves the reviewer's own.
	Severity   Severity
	Confidence *int
	Text, Fix  string
	Facts      Facts
}

// Prose returns the strings of three words or more in a JSON value, one a line.
func Prose(value json.RawMessage) string {
	var lines []string
	decoder := json.NewDecoder(bytes.NewReader(value))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, _ := token.(string); len(strings.Fields(text)) >= 3 || strings.ContainsFunc(text, isUnspaced) {
			lines = append(lines, strings.TrimSpace(text))
		}
	}
	return strings.Join(lines, "\n")
}

func isUnspaced(r rune) bool { return unicode.IsLetter(r) && !prose.IsSpacedLetter(r) }
