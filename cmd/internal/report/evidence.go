package report

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/twins"
	"dedupe/journal/advice"
	"dedupe/segment/prose"
)

var evidenceNames = map[classify.EvidenceKind]string{
	classify.EvidenceCommit: "a commit that missed a copy", classify.EvidenceTwins: "twins", classify.EvidenceWording: "wording",
}

// evidence says why drift is suspected, or is empty.
func (f *Finding) evidence() string {
	if len(f.Evidence) == 0 {
		return ""
	}
	return "Evidence: " + strings.Join(each(f.Evidence, func(kind classify.EvidenceKind) string { return evidenceNames[kind] }), "; ") + "."
}

// reasons is the evidence and the rationale.
func (f *Finding) reasons() string { return oneLine(f.evidence() + " " + f.Rationale) }

// A missView is a commit that missed a copy, and the command that makes up for it.
type missView struct {
	Text    string `json:"text"`
	Command string `json:"command"`
}

func (f *Finding) misses(program string) []missView {
	return each(f.Missed, func(m classify.Miss) missView {
		command := fmt.Sprintf("%s sync --commit %.12s", program, oneLine(m.Commit))
		// One copy is enough to name the edit, which then reaches them all.
		if n := slices.IndexFunc(f.Sites, func(s classify.Site) bool { return slices.Contains(m.Paths, s.Path) }); n >= 0 {
			command += " --at " + advice.Quote(lineRange(f.Sites[n]))
		}
		return missView{
			Text:    fmt.Sprintf(`%.8s "%s" missed %s.`, oneLine(m.Commit), keepStart(oneLine(m.Subject), 72), firstFew(each(m.Paths, PrintablePath), 2)),
			Command: command,
		}
	})
}

// wasMissed reports whether a commit missed the copy at a site.
func (f *Finding) wasMissed(s classify.Site) bool {
	return slices.ContainsFunc(f.Missed, func(m classify.Miss) bool { return slices.Contains(m.Paths, s.Path) })
}

func (t terminal) misses(misses []missView) {
	for _, m := range misses {
		t.paragraph("  ", plain, m.Text)
		t.line(fragment{"    " + m.Command, bold})
	}
}

// changes compares two sites for an excerpt. Between twins it passes over each
// side's own names, unless they are all that differs.
func (r *Report) changes(f *Finding, a, b classify.Site) []prose.Row {
	rows := prose.Compare(r.source(a), r.source(b))
	if !slices.Contains(f.Evidence, classify.EvidenceTwins) {
		return rows
	}
	others := each(rows, func(row prose.Row) prose.Row {
		return each(row, func(p prose.Piece) prose.Piece {
			p.Changed = p.Changed && !twins.IsSubstitution(a.Path, b.Path, p.Old, p.New)
			return p
		})
	})
	if _, total := telling(others); total > 0 {
		return others
	}
	return rows
}
