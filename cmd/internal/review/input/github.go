package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// readComment reads one pull-request comment or review body.
func (r *Review) readComment(o object) {
	if o.text("in_reply_to_id") != "" {
		return
	}
	id, reviewer, body := o.text("id"), o.child("user").text("login"), strings.ReplaceAll(o.text("body"), "\r\n", "\n")
	at, hunk := commentLocation(o), o.shown("diff_hunk")
	var findings []*finding.Finding
	// A bot that posts again after a failure has been run again.
	name := cmp.Or(reviewer, r.Name)
	r.Failed = slices.DeleteFunc(r.Failed, func(failed string) bool { return failed == name })
	if !r.proseFits(body) {
		return
	}
	if at.Path == "" && gaveUp().MatchString(body) && reportsFailure(body) {
		r.Failed = append(r.Failed, name)
	} else if at.Path == "" {
		findings = r.readMarkdown(body)
	} else if f := r.readRemark(remark{body: body, at: at}); f != nil {
		if len(f.Quotes) == 0 {
			f.Quotes = commentedLines(hunk, at)
		}
		findings = append(findings, f)
	}
	for i, f := range findings {
		if f.ID, f.Reviewer = id, cmp.Or(reviewer, f.Reviewer); len(findings) > 1 && id != "" {
			f.ID = fmt.Sprintf("%s-%d", id, i+1)
		}
		for key, value := range o.fields {
			keep(f, key, value)
		}
	}
	r.add(findings...)
	r.declare(reviewer, "", len(findings))
}

func commentLocation(o object) finding.Location {
	first, last := o.integer("start_line"), o.integer("line")
	if last == 0 {
		first, last = o.integer("original_start_line"), o.integer("original_line")
	}
	if strings.EqualFold(o.shown("subject_type"), "file") {
		first, last = 0, 0
	}
	at := finding.At(o.text("path"), first, last)
	at.OldSide = strings.EqualFold(o.shown("side"), "LEFT")
	return at
}

// commentedLines returns the code under a comment, with which its hunk ends.
func commentedLines(hunk string, at finding.Location) []string {
	otherSide := "-"
	if at.OldSide {
		otherSide = "+"
	}
	lines := slices.DeleteFunc(strings.Split(hunk, "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "@@") || strings.HasPrefix(line, otherSide) || line[0] == '\\'
	})
	if at.Line == 0 || len(lines) == 0 {
		return nil
	}
	lines = lines[max(0, len(lines)-at.Span()-1):]
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(strings.TrimPrefix(line, "+"), "-")
	}
	if code := strings.TrimSpace(strings.Join(lines, "\n")); hasWord().MatchString(code) {
		return []string{code}
	}
	return nil
}
