package classify

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dedupe/references"
)

// A tableRow is one rule of a floor, with the examples that prove it works.
type tableRow struct {
	kind, value, mustMatch, mustNotMatch string
}

// referenceSection returns the text under a second-level heading of a reference document.
func referenceSection(topic, heading string) string {
	text, _ := references.Text(topic)
	return section(text, heading)
}

func section(document, heading string) string {
	_, text, _ := strings.Cut(document, "\n## "+heading+"\n")
	text, _, _ = strings.Cut(text, "\n## ")
	return strings.TrimSpace(text)
}

// parseTable reads a floor's table. It skips nothing, since a dropped row would
// silently remove protection.
func parseTable(table string) ([]tableRow, error) {
	lines := strings.Split(table, "\n")
	if len(lines) < 3 || strings.Trim(lines[1], "|-") != "" {
		return nil, errors.New("no table with a header and rows")
	}
	var rows []tableRow
	for _, line := range lines[2:] {
		inner, opened := strings.CutPrefix(line, "| `")
		inner, closed := strings.CutSuffix(inner, "` |")
		cells := strings.Split(inner, "` | `")
		if !opened || !closed || len(cells) != 4 || slices.Contains(cells, "") {
			return nil, fmt.Errorf("row %q is not four cells of code", line)
		}
		rows = append(rows, tableRow{cells[0], cells[1], cells[2], cells[3]})
	}
	return rows, nil
}

// check tries the row's examples on the rule made from it.
func (r tableRow) check(matches func(example string) bool) error {
	if !matches(r.mustMatch) {
		return fmt.Errorf("%q does not match its example %q", r.value, r.mustMatch)
	}
	if matches(r.mustNotMatch) {
		return fmt.Errorf("%q matches its counter-example %q", r.value, r.mustNotMatch)
	}
	return nil
}
