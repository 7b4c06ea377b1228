package report

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// A Group is findings that an operator may want to settle with one answer.
type Group struct {
	Findings []*Finding
	about    string
}

// OpenGroups groups the findings that await an answer, or with all every one:
// first as the text form folds them, and then those that have no edit by what blocks it.
func OpenGroups(r *Report, all bool) []Group {
	var open, idle []*Finding
	for _, f := range r.selectFindings(func(f *Finding) bool { return all || Listed(*f) && f.Decision == "" }) {
		if f.Drift || f.Offer.Action != nil {
			open = append(open, f)
		} else {
			idle = append(idle, f)
		}
	}
	var groups []Group
	for _, g := range fold(open, r.Mirrors) {
		about := g.lead().title()
		if g.mirrors != nil {
			about = g.mirrors.name()
		}
		groups = append(groups, Group{g.members, about})
	}
	byCause := map[string]int{}
	for _, f := range idle {
		cause := "no edit on offer"
		if len(f.Offer.Blocked) > 0 && f.section() == extractable {
			cause = "blocked: " + string(f.Offer.Blocked[0])
		}
		key := sections[f.section()].label + cause
		if _, known := byCause[key]; !known {
			byCause[key], groups = len(groups), append(groups, Group{about: cause})
		}
		groups[byCause[key]].Findings = append(groups[byCause[key]].Findings, f)
	}
	return groups
}

// Label describes the group in at most width columns.
func (g Group) Label(width int) string {
	const tallyColumns = 14
	label := tallyOf(g.Findings).String()
	label += strings.Repeat(" ", max(2, tallyColumns+1-len(label)))
	label += keepStart(g.about, max(width-len(label)-24, 20))
	var paths []string
	for _, f := range g.Findings {
		paths = append(paths, f.paths()...)
	}
	first := PrintablePath(paths[0])
	slices.Sort(paths)
	more := ""
	if n := len(slices.Compact(paths)) - 1; n > 0 {
		more = " +" + number(n)
	}
	return keepStart(label+"  "+keepEnd(first, width-uniseg.StringWidth(label+more)-2)+more, width)
}

// Shorten cuts the middle out of a line that is over width columns.
func Shorten(line string, width int) string {
	if line = PrintablePath(line); uniseg.StringWidth(line) <= width {
		return line
	}
	start := strings.TrimSuffix(keepStart(line, width/3), ellipsis)
	return start + keepEnd(line, width-uniseg.StringWidth(start))
}

// WriteSummary writes what stands above the list of groups.
func WriteSummary(w io.Writer, r *Report, o Options) error {
	t := newTerminal(bufio.NewWriter(w), o)
	t.paragraph("", bold, r.outcome())
	t.paragraph("", plain, r.offers())
	if n := len(r.Diverged); n > 0 {
		t.paragraph("", alarm, divergedTitle+": "+number(n)+", which --format text shows.")
	}
	t.paragraph("", faint, strings.Join(append([]string{r.scope()}, r.omissions()...), " "))
	return t.out.Flush()
}

// WriteQuestion writes a finding and its edit in at most rows rows, and reports
// whether that was all of it. When room is short, the edit comes before the detail.
func WriteQuestion(w io.Writer, r *Report, f Finding, o Options, rows int) (whole bool, err error) {
	r.addHistory(&f)
	var text bytes.Buffer
	patch, t := r.patch(&f), newTerminal(bufio.NewWriter(&text), o)
	err = errors.Join(WriteFinding(&text, r, f, o), WritePatch(&text, patch, o))
	if t.rowsOf(text.String()) <= rows {
		_, failed := text.WriteTo(w)
		return true, errors.Join(err, failed)
	}
	text.Reset()
	t.writeShort(r, &f, patch, rows)
	err = errors.Join(err, t.out.Flush())
	t = newTerminal(bufio.NewWriter(w), o)
	for line := range strings.Lines(text.String()) {
		if rows -= t.rowsOf(line); rows < 1 {
			break
		}
		fmt.Fprint(t.out, line)
	}
	t.line(fragment{"  " + ellipsis + ` shortened; choose "show" for all of it`, faint})
	return false, errors.Join(err, t.out.Flush())
}

// writeShort puts what matters most first: how versions differ, or what the edit does.
func (t terminal) writeShort(r *Report, f *Finding, patch string, rows int) {
	changes := screenChanges
	if patch == "" {
		changes = max(changes, rows/2-2)
	}
	t.brief(r, f, changes)
	t.briefOffer(f, map[string]bool{})
	for _, line := range patchLines(patch) {
		if line.style == red || line.style == green || strings.HasPrefix(line.text, "+++ ") {
			t.line(fragment{keepStart(strings.ReplaceAll(line.text, "\t", " "), t.width), line.style})
		}
	}
}

// rowsOf counts the rows that a terminal takes to show styled lines.
func (t terminal) rowsOf(text string) (rows int) {
	for line := range strings.Lines(text) {
		width := 0
		for i, piece := range strings.Split(line, "\x1b[") {
			if i > 0 {
				_, piece, _ = strings.Cut(piece, "m")
			}
			width += uniseg.StringWidth(piece) + 8*strings.Count(piece, "\t")
		}
		rows += max(1, (width+t.width-1)/t.width)
	}
	return rows
}
