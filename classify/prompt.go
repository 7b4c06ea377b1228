package classify

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Prompt is one question for a model.
type Prompt struct {
	// Key is a hex digest of everything but the random marker, so it is the
	// same whenever the same question is asked.
	Key          string
	Instructions string // the same for every question of one kind
	Data         string // text from the files, fenced by a random marker
	Schema       string // the JSON schema of a valid reply
}

const maxListedSites = 20

const verdictSchema = `{"type":"object","properties":{` +
	`"verdict":{"type":"string","enum":["EXTRACT","KEEP-placement","KEEP-reinforcement","KEEP-contextual","RECONCILE-drifted"]},` +
	`"rationale":{"type":"string"},"confidence":{"type":"string","enum":["high","medium","low"]},` +
	`"counterfactual_loss":{"type":"string"},"inline_mandatory":{"type":"boolean"}},` +
	`"required":["verdict","rationale","confidence","counterfactual_loss","inline_mandatory"],"additionalProperties":false}`

var (
	judgeInstructions = sync.OnceValue(func() string { return instructionsUnder("Judge") })
	promptVersion     = sync.OnceValue(func() string { return digest(judgeInstructions(), verdictSchema) })
	lineEnds          = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// instructionsUnder returns a section of the prompt document with its slots filled.
func instructionsUnder(heading string) string {
	return strings.NewReplacer(
		"{{verdicts}}", referenceSection("verdict-taxonomy", "Verdicts"),
		"{{quoted}}", referenceSection("counterfactual-prompt", "Quoted"),
	).Replace(referenceSection("counterfactual-prompt", heading))
}

// A quotation is a labelled piece of untrusted text.
type quotation struct{ label, text string }

func newPrompt(instructions, schema, closing string, quotations ...quotation) Prompt {
	var data strings.Builder
	marker, content := rand.Text(), []string{instructions, schema, closing}
	for _, e := range quotations {
		fmt.Fprintf(&data, "BEGIN %s %s\n%s\nEND %[1]s %[2]s\n\n", e.label, marker, e.text)
		content = append(content, e.label, e.text)
	}
	return Prompt{Key: fullDigest(content...), Instructions: instructions, Data: data.String() + closing, Schema: schema}
}

func verdictPrompt(quotations []quotation) Prompt {
	return newPrompt(judgeInstructions(), verdictSchema, "The quoted data ends here. Reply with the JSON object.", quotations...)
}

// quote leaves out line numbers, so that a line shift does not make a new question.
func (a *Analysis) quote(q *question) []quotation {
	sitesA, sitesB := q.sides()
	quotations := a.quoteSide("A", sitesA, !q.identical())
	switch {
	case q.sibling != nil && q.sibling.kind == SingleRules:
		quotations = []quotation{
			{"PLACES OF A", a.places(sitesA)}, {"TEXT A", a.quoted(sitesA...)}, {"PLACES OF B", a.places(sitesB)}, {"TEXT B", a.quoted(sitesB...)},
			{"ABOUT A AND B", "Each is a list of separate rules, and the nth of A goes with the nth of B. An agent is given both. EXTRACT means that B adds nothing to A, and can go."},
		}
	case q.sibling != nil:
		quotations = []quotation{{"PLACES OF A", a.places(sitesA) + "\n" + a.places(sitesB)}, {"TEXT A", a.quoted(sitesA...)}}
	case !q.identical():
		quotations = append(quotations, a.quoteSide("B", sitesB, true)...)
	}
	facts := describeEvidence(q)
	if q.background != nil {
		facts = append(facts, *q.background)
	}
	quotations = append(quotations, quotation{"BACKGROUND", strings.Join(facts, "\n")})
	return slices.DeleteFunc(quotations, func(q quotation) bool { return q.text == "" })
}

// quoteSide shows a text as it stands at its first site. What one text lacks
// may stand in the next block, so the surroundings of texts that differ are wide.
func (a *Analysis) quoteSide(side string, sites []partRange, wide bool) []quotation {
	within := a.files.whole(sites[0].file)
	if !wide {
		first, last := a.files.blockRange(sites[0])
		within = a.files.blocks(within.file, first, last)
	}
	before, after := a.surroundings(sites[0], within)
	return []quotation{{"PLACES OF " + side, a.places(sites)}, {"BEFORE " + side, before}, {"TEXT " + side, a.quoted(sites[0])}, {"AFTER " + side, after}}
}

// surroundings returns the text on each side of a site, up to a block that no model may see.
func (a *Analysis) surroundings(s, within partRange) (before, after string) {
	const maxRunes = 400
	wants := func(side partRange, part int32) bool {
		if part < within.first || part == within.end || side.first < side.end && len(a.files.source(side)) >= maxRunes {
			return false
		}
		next := partRange{s.file, part, part + 1}
		return !a.files.block(next).Ignored && !a.files.block(next).Oversized && !a.isProtected(next)
	}
	above, below := partRange{s.file, s.first, s.first}, partRange{s.file, s.end, s.end}
	for wants(above, above.first-1) {
		above.first--
	}
	for wants(below, below.end) {
		below.end++
	}
	if above.first < above.end {
		if before = a.quoted(above); utf8.RuneCountInString(before) > maxRunes {
			runes := []rune(before)
			before = "…" + string(runes[len(runes)-maxRunes:])
		}
	}
	if below.first < below.end {
		after = shortened(a.quoted(below), maxRunes)
	}
	return before, after
}

// describeEvidence has a line for the twins, one for each of the first few commits, and one for the wording.
func describeEvidence(q *question) (lines []string) {
	const maxLines = 6
	described := map[string]bool{}
	for _, e := range q.evidence {
		if described[e.Commit] || len(lines) == maxLines {
			continue
		}
		described[e.Commit] = true
		if e.Kind == EvidenceCommit {
			lines = append(lines, fmt.Sprintf("- The commit %q edited this text in %s and not in %s, which had the same words. %s",
				e.Subject, e.A.Path, e.B.Path, e.changes.Reversed().Describe("the unedited copy", "the edited copy")))
		} else {
			lines = append(lines, fmt.Sprintf("- %s and %s have matching names, and most of their text is the same. %s", e.A.Path, e.B.Path, e.Why))
		}
	}
	if q.oddCommand != "" {
		lines = append(lines, "- "+q.oddCommand)
	} else if q.comparison.Drift {
		lines = append(lines, "- A word diff finds: "+q.comparison.Describe("A", "B"))
	}
	return lines
}

// addBackground asks the caller, once, about the questions that have none yet.
func (a *Analysis) addBackground(ctx context.Context, questions []*question) {
	questions = slices.DeleteFunc(slices.Clone(questions), func(q *question) bool { return q.background != nil })
	if a.background == nil || len(questions) == 0 {
		return
	}
	pairs := make([][]Site, len(questions))
	for i, q := range questions {
		sitesA, sitesB := q.sides()
		for side, sites := range [][]partRange{sitesA, sitesB} {
			if q.sibling != nil {
				side = 0
			}
			for _, s := range sites[:min(len(sites), maxListedSites)] {
				pairs[i] = append(pairs[i], a.site(s, side))
			}
		}
	}
	for i, text := range a.background(ctx, pairs) {
		questions[i].background = &text
	}
}

func (a *Analysis) places(sites []partRange) string {
	var lines []string
	for _, s := range sites[:min(len(sites), maxListedSites)] {
		lines = append(lines, "- "+a.place(s))
	}
	if more := len(sites) - maxListedSites; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func (a *Analysis) place(s partRange) string {
	names := append([]string{a.files[s.file].doc.Path}, a.files.block(s).HeadingChain...)
	return strings.Join(strings.Fields(strings.Join(names, " > ")), " ")
}

func (a *Analysis) quoted(sites ...partRange) string {
	texts := make([]string, len(sites))
	for i, s := range sites {
		texts[i] = strings.TrimRight(lineEnds.Replace(string(a.files.source(s))), "\n")
	}
	return strings.Join(texts, "\n\n")
}
