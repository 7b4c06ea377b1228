package input

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

func (r *Review) readRDJSON(o object) {
	source, severity := o.child("source").text("name"), diagnosticSeverity(o)
	diagnostics := o.array("diagnostics")
	for _, diagnostic := range diagnostics {
		r.readDiagnostic(diagnostic, source, severity)
	}
	r.declare(source, "", len(diagnostics))
}

// diagnosticSeverity takes the name or the number of a value of rdjson's enumeration.
func diagnosticSeverity(o object) finding.Severity {
	if i := slices.Index([]string{"UNKNOWN_SEVERITY", "0", "1", "2", "3"}, o.shown("severity")); i >= 0 {
		o.take("severity")
		return []finding.Severity{0, 0, finding.High, finding.Medium, finding.Low}[i]
	}
	return o.severity("severity")
}

func (r *Review) readDiagnostic(o object, source string, severity finding.Severity) {
	location := o.child("location")
	start, end := readRange(location.child("range"))
	if end.column == 1 && end.line > start.line {
		end.line-- // the end is exclusive
	}
	f := &finding.Finding{
		Reviewer: cmp.Or(o.child("source").text("name"), source),
		Location: finding.At(location.text("path"), start.line, end.line),
		Text:     o.text("message"),
		Severity: cmp.Or(diagnosticSeverity(o), severity),
		Rule:     o.child("code").text("value"),
	}
	if f.Text == "" {
		o.fail("", "has no message")
		return
	}
	var fixes []string
	for _, suggestion := range o.children("suggestions") {
		fixes = append(fixes, suggestedEdit(suggestion))
	}
	f.Category, f.Fix, f.Extra = f.Rule, strings.Join(fixes, "\n"), o.fields
	r.add(f)
}

type position struct{ line, column int }

func (p position) String() string { return fmt.Sprintf("%d:%d", p.line, max(p.column, 1)) }

func readRange(o object) (start, end position) {
	from, to := o.child("start"), o.child("end")
	start = position{from.integer("line"), from.integer("column")}
	return start, cmp.Or(position{to.integer("line"), to.integer("column")}, start)
}

// suggestedEdit puts a suggestion into words. Its text means little without its range.
func suggestedEdit(o object) string {
	_, raw := o.take("text")
	text, _ := scalar(raw)
	if text != strings.TrimSpace(text) {
		text = strconv.Quote(text) // or the white space would not show
	}
	start, end := readRange(o.child("range"))
	if start.column+end.column == 0 {
		end.line++ // whole lines, the last included
	}
	switch {
	case start.line == 0:
		return cmp.Or(text, deleteLines)
	case start == end:
		return fmt.Sprintf("Insert at %s: %s", start, text)
	case text == "":
		return fmt.Sprintf("Delete %s up to %s.", start, end)
	}
	return fmt.Sprintf("Replace %s up to %s with: %s", start, end, text)
}

// deleteLines is the fix that an empty suggestion stands for.
const deleteLines = "Delete this code."
