package input

import (
	"cmp"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

func (r *Review) readRDJSON(o object) {
	source, severity := o.child("source").text("name"), o.severity("severity")
	diagnostics := o.array("diagnostics")
	for _, diagnostic := range diagnostics {
		r.readDiagnostic(diagnostic, source, severity)
	}
	r.declare(source, "", len(diagnostics))
}

func (r *Review) readDiagnostic(o object, source string, severity finding.Severity) {
	location := o.child("location")
	lines := location.child("range")
	f := &finding.Finding{
		Reviewer: cmp.Or(o.child("source").text("name"), source),
		Location: finding.At(location.text("path"), lines.child("start").integer("line"), lines.child("end").integer("line")),
		Text:     o.text("message"),
		Severity: cmp.Or(o.severity("severity"), severity),
		Rule:     o.child("code").text("value"),
	}
	if f.Text == "" {
		o.fail("", "has no message")
		return
	}
	var fixes []string
	for _, suggestion := range o.children("suggestions") {
		fixes = append(fixes, cmp.Or(suggestion.text("text"), deleteLines))
	}
	f.Category, f.Fix, f.Extra = f.Rule, strings.Join(fixes, "\n"), o.rest()
	r.Findings = append(r.Findings, f)
}

// deleteLines is the fix that an empty suggestion stands for.
const deleteLines = "Delete this code."
