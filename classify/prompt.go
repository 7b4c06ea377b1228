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

// An exhibit is a labelled piece of untrusted text.
type exhibit struct{ label, text string }

func newPrompt(instructions, schema, closing string, exhibits ...exhibit) Prompt {
	var data strings.Builder
	marker, content := rand.Text(), []string{instructions, schema, closing}
	for _, e := range exhibits {
		fmt.Fprintf(&data, "BEGIN %s %s\n%s\nEND %[1]s %[2]s\n\n", e.label, marker, e.text)
		content = append(content, e.label, e.text)
	}
	return Prompt{Key: fullDigest(content...), Instructions: instructions, Data: data.String() + closing, Schema: schema}
}

// prompt leaves out line numbers, so that a line shift does not make a new question.
func (a *Analysis) prompt(q *question) Prompt {
	const closing = "The quoted data ends here. Reply with the JSON object."
	sitesA, sitesB := q.sides()
	var exhibits []exhibit
	switch {
	case q.sibling != nil:
		exhibits = []exhibit{{"PLACES OF A", a.places(sitesA) + "\n" + a.places(sitesB)}, {"TEXT A", a.quoted(sitesA...)}}
	case q.identical():
		exhibits = []exhibit{{"PLACES OF A", a.places(sitesA)}, {"TEXT A", a.quoted(sitesA[0])}}
	default:
		exhibits = []exhibit{
			{"PLACES OF A", a.places(sitesA)}, {"TEXT A", a.quoted(sitesA[0])},
			{"PLACES OF B", a.places(sitesB)}, {"TEXT B", a.quoted(sitesB[0])},
		}
	}
	return newPrompt(judgeInstructions(), verdictSchema, closing, exhibits...)
}

func (a *Analysis) places(sites []span) string {
	lines := make([]string, len(sites))
	for i, s := range sites {
		lines[i] = "- " + a.place(s)
	}
	return strings.Join(lines, "\n")
}

func (a *Analysis) place(s span) string {
	names := append([]string{a.files[s.file].doc.Path}, a.files.block(s).HeadingChain...)
	return strings.Join(strings.Fields(strings.Join(names, " > ")), " ")
}

func (a *Analysis) quoted(sites ...span) string {
	texts := make([]string, len(sites))
	for i, s := range sites {
		texts[i] = strings.TrimRight(lineEnds.Replace(string(a.files.source(s))), "\n")
	}
	return strings.Join(texts, "\n\n")
}
