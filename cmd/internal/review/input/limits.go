package input

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// The limits on an input. Parsed, a file takes many times its size, so they are
// checked on the bare text; only findings in prose are counted as they are read.
const (
	// MaxFindings bounds the work of clustering, which can grow with the square of the count.
	MaxFindings = 50_000

	maxEntries   = 200_000 // lines of markdown or YAML; members of a JSON list or object
	maxProseSize = 4 << 20
	maxNesting   = 100
)

// ErrTooMany is the error for findings past [MaxFindings].
var ErrTooMany = fmt.Errorf("there are more findings than the limit of %d", MaxFindings)

// add keeps findings. Past the limit, nothing more is read.
func (r *Review) add(findings ...*finding.Finding) {
	if r.Findings = append(r.Findings, findings...); len(r.Findings) > MaxFindings {
		r.Excess = ErrTooMany
	}
}

// proseFits reports whether markdown or YAML may be parsed.
func (r *Review) proseFits(text string) bool {
	if len(text) > maxProseSize || strings.Count(text, "\n") > maxEntries {
		r.Excess = fmt.Errorf("it is past the limit for markdown and YAML, %d MiB or %d lines", maxProseSize>>20, maxEntries)
	}
	return r.Excess == nil
}

// A level is the stream, or an open list or object, and how many members it has had.
type level struct {
	members  int
	findings *int // counts the objects in it, if they may be findings
}

// jsonFits reports whether JSON, valid or not, may be parsed.
func (r *Review) jsonFits(text string) bool {
	var bare, listed int
	open, quoted, key, keyStart := []level{{findings: &bare}}, false, "", 0
	for i := 0; i < len(text) && r.Excess == nil; i++ {
		switch c, top := text[i], &open[len(open)-1]; {
		case c == '"':
			quoted, key, keyStart = !quoted, text[keyStart:i], i+1
		case c == '\\':
			i++
		case c == '\n':
			quoted = false // a broken record spoils its own line only
		case quoted:
		case c == ',':
			top.members++
		case c == '[' && top.findings == nil && slices.Contains(countedLists, strings.ToLower(key)):
			open = append(open, level{findings: &listed})
		case c == '[':
			open = append(open, level{findings: top.findings})
		case c == '{':
			if top.findings != nil {
				*top.findings++
			}
			open = append(open, level{})
		case (c == ']' || c == '}') && len(open) > 1:
			open = open[:len(open)-1]
		}
		if max(bare, listed) > MaxFindings {
			r.Excess = ErrTooMany
		} else if len(open) > maxNesting+1 || open[len(open)-1].members > maxEntries {
			r.Excess = fmt.Errorf("it is past the limit for JSON, %d entries in a list or %d levels", maxEntries, maxNesting)
		}
	}
	return r.Excess == nil
}

var countedLists = append([]string{"results", "diagnostics"}, findingLists...)
