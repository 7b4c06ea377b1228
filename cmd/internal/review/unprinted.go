package review

import (
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// A remark is some text of a finding that has no place of its own in a report.
type remark struct {
	ID    string `json:"id"`
	Field string `json:"field"`
	Text  string `json:"text"`
}

// unprinted returns what some findings say that is in none of the texts which a report prints for them.
func unprinted(members []*entry, printed ...string) (remarks []remark) {
	const compared = 64 // so that a crowd of members takes linear time
	said := []string{oneLine(strings.Join(printed, " "))}
	for _, e := range members {
		add := func(field, text string) {
			line := oneLine(text)
			if !slices.ContainsFunc(said[:min(len(said), compared)], func(other string) bool { return strings.Contains(other, line) }) {
				said, remarks = append(said, line), append(remarks, remark{e.ID, field, text})
			}
		}
		add("claim", e.Claim())
		add("evidence", e.Evidence())
		for _, field := range slices.Sorted(maps.Keys(e.Extra)) {
			if field != "diff_hunk" && field != "evidence" {
				add(field, finding.Prose(e.Extra[field]))
			}
		}
	}
	return remarks
}

// inOneLine words remarks for a report in markdown.
func inOneLine(remarks []remark) string {
	return strings.Join(each(remarks, func(r remark) string {
		return inline("From " + r.ID + ", " + strings.ReplaceAll(r.Field, "_", " ") + ": " + sentence(r.Text))
	}), " ")
}
