// Package input reads reviews in any supported format, recognised by content,
// into findings and verdicts.
package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/lazy"
)

// A Review is all that one input holds.
type Review struct {
	Name     string // the reviewer of findings that name none
	Findings []*finding.Finding
	Verdicts []finding.Verdict
	Added    []*finding.Finding // findings that a verifier adds

	Reviewers []string // everyone who reviewed, with or without findings
	Lenses    []string // the kinds of review that the input declares
	Praise    []string
	Scorecard []Score
	Files     []string // the files reviewed, where listed
	FileCount int      // or their number
	Run       Run

	Failed   []string // reviewers that the input reports as failed
	Problems []error  // why the input is malformed; whatever could be read is still above
	Excess   error    // the limit that the input passes; nothing above is then complete
	Notes    []string // oddities that cost nothing
}

// A Score is one row of an architecture scorecard.
type Score struct {
	Dimension, Score, Justification string
}

// Run describes how a deep review was carried out.
type Run struct {
	ID                              string
	Mandatory, Conditional, Dynamic []string
	Reviewed, Limitations           []string
	Skipped                         []Skip
}

// A Skip is a lens that was not applied.
type Skip struct {
	Lens, Reason string
	HighImpact   bool
}

var (
	opensAsJSON = lazy.Regexp(`^\s*(?:\{|\[\s*(?:[{\["]|\]\s*(?:\[|$)|$))`)
	opensAsYAML = lazy.Regexp(`^(?:\s*(?:#.*|---|%.*)\n)*\s*(?:- +)?["']?(?:verifications?|verdicts)["']?:`)
	hasYAMLKey  = lazy.Regexp(`(?m)^(?:verifications?|verdicts|findings):`)
	dataEndings = []string{".json", ".jsonl", ".sarif", ".rdjson", ".rdjsonl", ".yaml", ".yml"}
)

// Read parses text, which has LF line ends. Findings come back with a reviewer,
// a lens and a severity, but with paths as written and perhaps no ID.
func Read(name, text string) *Review {
	r := &Review{Name: name}
	switch {
	case strings.TrimSpace(text) == "":
		r.problem(errors.New("it is empty, as if its reviewer failed"))
	case opensAsJSON().MatchString(text):
		r.readJSON(withoutLintTotals(text))
	case !r.proseFits(text):
	case opensAsYAML().MatchString(text), hasYAMLKey().MatchString(text) && isYAML(text):
		r.readYAML(text)
	case r.readEmbedded(text):
	case reportsFailure(text), slices.Contains(dataEndings, strings.ToLower(path.Ext(name))) && !looksLikeMarkdown(text):
		r.problem(fmt.Errorf("it holds no review data; it begins %.60q", strings.TrimSpace(text)))
	default:
		r.add(r.readMarkdown(text)...)
		r.declare("", "", len(r.Findings))
		if len(r.Findings)+len(r.Problems) == 0 {
			r.Notes = append(r.Notes, "it was read as markdown, and holds no finding")
		}
	}
	for _, f := range slices.Concat(r.Findings, r.Added) {
		f.Reviewer = cmp.Or(f.Reviewer, name)
		f.Lens = cmp.Or(f.Lens, f.Reviewer)
		if f.Severity = cmp.Or(f.Severity, finding.Medium); f.Severity == finding.Unrated {
			f.Severity, f.Unrated = finding.High, true
		}
		f.TestGap = f.TestGap || testLens().MatchString(f.Lens) || testLens().MatchString(f.Category)
	}
	return r
}

var testLens = lazy.Regexp(`(?i)^(?:missing[-_ ])?test(?:s|ing)?(?:[-_ ]|$)`)

func (r *Review) problem(err error) { r.Problems = append(r.Problems, err) }

// declare records who wrote a document, so that one with no findings still counts as a review.
func (r *Review) declare(reviewer, lens string, findings int) {
	if reviewer != "" || findings == 0 {
		r.Reviewers = append(r.Reviewers, cmp.Or(reviewer, r.Name))
	}
	if lens != "" || findings == 0 {
		r.Lenses = append(r.Lenses, cmp.Or(lens, reviewer, r.Name))
	}
}

// readJSON reads one document, or many in a row: pages of comments, or a record a line.
func (r *Review) readJSON(text string) {
	if !r.jsonFits(text) {
		return
	}
	for rest, line := text, 1; ; {
		decoder := json.NewDecoder(strings.NewReader(rest))
		err := r.readStream(decoder)
		if err == nil {
			return
		}
		start := len(rest) - len(strings.TrimLeft(rest[decoder.InputOffset():], " \t\n"))
		line += strings.Count(rest[:start], "\n")
		rest = rest[start:]
		r.problem(syntaxError(rest, line))
		// With a record a line, those after a bad one are still good.
		var more bool
		if _, rest, more = strings.Cut(rest, "\n"); !more || !strings.HasPrefix(rest, "{\"") || len(r.Problems) >= maxProblems {
			return
		}
		line++
	}
}

// maxProblems is how many bad lines make an input not worth reading on.
const maxProblems = 100

func (r *Review) readStream(decoder *json.Decoder) error {
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		r.readValue(raw)
	}
}

// syntaxError says where text, which starts on the given line, stops being JSON.
func syntaxError(text string, line int) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal([]byte(text), new(json.RawMessage)), &syntax) {
		return fmt.Errorf("line %d: invalid JSON", line)
	}
	return fmt.Errorf("line %d: invalid JSON: %w", line+strings.Count(text[:max(0, syntax.Offset-1)], "\n"), syntax)
}

func (r *Review) readYAML(text string) {
	documents, err := yamlDocuments(text)
	for _, document := range documents {
		r.readValue(document)
	}
	if err != nil {
		r.problem(fmt.Errorf("invalid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: ")))
	}
}

// isYAML reports whether text parses as records, as prose with a colon in it does not.
func isYAML(text string) bool {
	documents, err := yamlDocuments(text)
	return err == nil && len(documents) > 0 &&
		(bytes.Contains(documents[0], []byte(`:[{`)) || bytes.Contains(documents[0], []byte(`"verification":{`)))
}

// yamlDocuments converts each document of a YAML stream to JSON.
func yamlDocuments(text string) (documents []json.RawMessage, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return documents, err
		}
		if value == nil {
			continue
		}
		raw, err := json.Marshal(value)
		if err != nil {
			return documents, err
		}
		documents = append(documents, raw)
	}
}

// readValue reads a document, or an array of them, by the keys that it has.
func (r *Review) readValue(raw json.RawMessage) {
	var elements []json.RawMessage
	if raw[0] == '[' && json.Unmarshal(raw, &elements) == nil {
		if len(elements) == 0 && len(r.Findings) == 0 {
			r.declare("", "", 0)
		}
		for _, element := range elements {
			r.readValue(element)
		}
		return
	}
	o, ok := r.object(raw, "")
	if !ok {
		return
	}
	// A finding may speak of an error, or have a status of its own.
	if !o.has("location", "file", "path", "code_location", "claim", "verdict") {
		if said := failure(o); said != "" {
			r.problem(fmt.Errorf("its reviewer reports an error: %.200s", said))
			if !o.has(findingLists...) && !o.has("runs", "diagnostics") {
				return
			}
		}
	}
	switch {
	case isGolangci(o):
		r.readGolangci(o)
	case o.has("runs"):
		r.readSARIF(o)
	case o.has(findingLists...), o.has("verdicts", "verifications", "new_findings", "review_type"):
		r.readDocument(o)
	case o.has("diagnostics"), o.isObject("source") && !o.has("message"):
		r.readRDJSON(o)
	case o.has("body") && o.has("user", "diff_hunk", "path", "html_url"):
		r.readComment(o)
	case o.has("message") && (o.isObject("location") || o.isObject("source") || o.isObject("code")):
		r.readDiagnostic(o, "", 0)
	case o.has("claim", "description", "title"), o.has("message", "text") && o.has("file", "path", "location", "severity"):
		r.readEntry(o, "", "")
	case o.has("verification"), o.has("verdict") && o.has("id", "candidate_id"):
		r.addVerdict(o)
	case o.has("scorecard"):
		r.readDocument(o)
	case o.has("message"):
		r.problem(fmt.Errorf("it holds a message and no review: %.200s", o.loose("message")))
	default:
		r.problem(errors.New("it is in none of the review formats; `dedupe review --help` lists them"))
	}
}
