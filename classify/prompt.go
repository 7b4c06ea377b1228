package classify

import (
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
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

const verdictSchema = `{"type":"object","properties":{` +
	`"verdict":{"type":"string","enum":["EXTRACT","KEEP-placement","KEEP-reinforcement","KEEP-contextual","RECONCILE-drifted"]},` +
	`"rationale":{"type":"string"},"confidence":{"type":"string","enum":["high","medium","low"]},` +
	`"counterfactual_loss":{"type":"string"},"inline_mandatory":{"type":"boolean"}},` +
	`"required":["verdict","rationale","confidence","counterfactual_loss","inline_mandatory"],"additionalProperties":false}`

var (
	judgeInstructions = sync.OnceValue(func() string {
		return strings.Replace(referenceSection("counterfactual-prompt", "Judge"), "{{verdicts}}", referenceSection("verdict-taxonomy", "Verdicts"), 1)
	})
	promptVersion = sync.OnceValue(func() string { return digest(judgeInstructions(), verdictSchema) })
	lineEnds      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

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

// prompt leaves out line numbers, so that a line shift does not make a new question.
func (a *Analysis) prompt(q *question) Prompt {
	const closing = "The quoted data ends here. Reply with the JSON object."
	sitesA, sitesB := q.sides()
	var quotations []quotation
	switch {
	case q.sibling != nil:
		quotations = []quotation{{"PLACES OF A", a.places(sitesA) + "\n" + a.places(sitesB)}, {"TEXT A", a.quoted(sitesA...)}}
	case q.identical():
		quotations = []quotation{{"PLACES OF A", a.places(sitesA)}, {"TEXT A", a.quoted(sitesA[0])}}
	default:
		quotations = []quotation{
			{"PLACES OF A", a.places(sitesA)}, {"TEXT A", a.quoted(sitesA[0])},
			{"PLACES OF B", a.places(sitesB)}, {"TEXT B", a.quoted(sitesB[0])},
		}
	}
	return newPrompt(judgeInstructions(), verdictSchema, closing, quotations...)
}

func (a *Analysis) places(sites []partRange) string {
	lines := make([]string, len(sites))
	for i, s := range sites {
		lines[i] = "- " + a.place(s)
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
