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

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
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
	opensAsJSON = memo.Regexp(`^\s*(?:\{|\[\s*(?:[{\["]|\]\s*(?:\[|$)|$))`)
	opensAsYAML = memo.Regexp(`^(?:\s*(?:#.*|---|%.*)\n)*\s*(?:- +)?["']?(?:verifications?|verdicts)["']?:`)
	hasYAMLKey  = memo.Regexp(`(?m)^(?:verifications?|verdicts|findings):`)
	// lintTotals is the count that golangci-lint prints after its JSON on standard output.
	lintTotals  = memo.Regexp(`^\d+ issues[.:](?:\n\* .*)*\s*$`)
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
		if report, rest, _ := strings.Cut(text, "\n"); lintTotals().MatchString(rest) {
			text = report
		}
		r.readJSON(text)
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

var testLens = memo.Regexp(`(?i)^(?:missing[-_ ])?test(?:s|ing)?(?:[-_ ]|$)`)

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

// maxProblems is how many bad lines make an input not worth reading on.
const maxProblems = 100

// readJSON reads one document, or many in a row: pages of comments, or a record a line.
func (r *Review) readJSON(text string) {
	if !r.jsonFits(text) {
		return
	}
	for from := 0; ; {
		decoder := json.NewDecoder(strings.NewReader(text[from:]))
		for raw := json.RawMessage(nil); decoder.Decode(&raw) == nil; raw = nil {
			r.readValue(raw)
		}
		bad := strings.TrimLeft(text[from+int(decoder.InputOffset()):], " \t\n")
		syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(bad), new(json.RawMessage)))
		if bad == "" || !ok {
			return
		}
		at := len(text) - len(bad) + max(0, int(syntax.Offset)-1)
		r.problem(fmt.Errorf("line %d: invalid JSON: %w", 1+strings.Count(text[:at], "\n"), syntax))
		// With a record a line, those after a bad one are still good.
		_, rest, _ := strings.Cut(bad, "\n")
		if from = len(text) - len(rest); !strings.HasPrefix(rest, `{"`) || len(r.Problems) >= maxProblems {
			return
		}
	}
}

// readYAML reads each document of a stream as the JSON that it amounts to.
func (r *Review) readYAML(text string) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var value any
		err := decoder.Decode(&value)
		raw, notJSON := json.Marshal(value)
		if errors.Is(err, io.EOF) {
			return
		} else if err = cmp.Or(err, notJSON); err != nil {
			r.problem(fmt.Errorf("invalid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: ")))
			return
		} else if value != nil {
			r.readJSON(string(raw))
		}
	}
}

// isYAML reports whether text parses as records, as prose with a colon in it does not.
func isYAML(text string) bool {
	var value any
	err := yaml.Unmarshal([]byte(text), &value)
	raw, _ := json.Marshal(value) // what JSON cannot hold is no record
	return err == nil && (bytes.Contains(raw, []byte(`:[{`)) || bytes.Contains(raw, []byte(`"verification":{`)))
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
