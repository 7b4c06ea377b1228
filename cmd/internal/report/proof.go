package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"dedupe/cmd/internal/proof"
)

// WriteProof writes what a change did to its readers, as "text" or "json".
func WriteProof(w io.Writer, format string, r *proof.Result, o Options) error {
	out := bufio.NewWriter(w)
	notes := slices.Clone(r.Caveats)
	if len(r.Unread) > 0 {
		notes = append(notes, "Not compared, since it could not be read: "+firstFew(r.Unread, screenListed)+".")
	}
	if format == "json" {
		s := newJSONStream(out)
		fmt.Fprintf(out, "{\n  \"schema\": %d", jsonSchema)
		streamSlice(s, "tokens", r.Tokens)
		streamSlice(s, "changes", r.Changes)
		streamSlice(s, "notes", notes)
		fmt.Fprint(out, "\n}\n")
		return cmp.Or(s.err, out.Flush())
	}
	t := newTerminal(out, o)
	t.tokens(r.Tokens)
	t.paragraph("", bold, proofSummary(r))
	shown := 0
	for _, section := range proofSections {
		changes := slices.DeleteFunc(slices.Clone(r.Changes), func(c proof.Change) bool { return !section.holds(c) })
		// Only a person can tell that a rewording means the same, so no pass hides one.
		if len(changes) > 0 && (section.fails || o.All || section.kind == proof.Changed && r.Losses() == 0) {
			shown += len(changes)
			t.heading(section.title, map[bool]style{true: alarm, false: plain}[section.fails])
			t.changes(changes, o)
		}
	}
	if shown < len(r.Changes) {
		notes = append(notes, "Add --all to list the changes that are no loss.")
	}
	if len(notes) > 0 {
		t.line()
	}
	for _, note := range notes {
		t.paragraph("", faint, note)
	}
	return out.Flush()
}

// A proofSection is the changes of one kind that fail the gate, or that do not.
type proofSection struct {
	kind           proof.Kind
	fails          bool
	title, counted string
}

func (s proofSection) holds(c proof.Change) bool { return c.Kind == s.kind && c.Fails == s.fails }

var proofSections = []proofSection{
	{proof.Broken, true, "Broken", "broken"},
	{proof.Lost, true, "Lost", "lost"},
	{proof.Changed, true, "Changed in a fact", "changed in a fact"},
	{proof.Demoted, true, "Should not be behind a pointer", "wrongly behind a pointer"},
	{proof.Changed, false, "Reworded", "reworded"},
	{proof.Demoted, false, "Behind a pointer", "behind a pointer"},
	{proof.Gained, false, "Gained", "gained"},
}

func proofSummary(r *proof.Result) string {
	counts := map[bool][]string{}
	for _, s := range proofSections {
		if n := len(slices.DeleteFunc(slices.Clone(r.Changes), func(c proof.Change) bool { return !s.holds(c) })); n > 0 {
			counts[s.fails] = append(counts[s.fails], number(n)+" "+s.counted)
		}
	}
	summary := "No reader lost a rule."
	if len(r.Unread) > 0 {
		summary = "No rule was lost in the files that were read."
	}
	if counts[true] != nil {
		summary = "Losses: " + strings.Join(counts[true], ", ") + "."
	}
	if counts[false] != nil {
		summary += " Other changes: " + strings.Join(counts[false], ", ") + "."
	}
	return summary
}

func (t terminal) tokens(all []proof.Tokens) {
	const most = 12
	names, width := make([]string, min(len(all), most)), 0
	for n := range names {
		names[n] = PrintablePath(proof.Reader{Title: all[n].Title, Path: all[n].Folder}.Name())
		width = max(width, uniseg.StringWidth(names[n]))
	}
	for n, name := range names {
		padding := strings.Repeat(" ", width-uniseg.StringWidth(name))
		t.line(fragment{name, bold}, fragment{fmt.Sprintf("%s %7s → %s tokens", padding, number(all[n].Before), number(all[n].After)), plain})
	}
	if len(all) > most {
		t.line(fragment{"and " + number(len(all)-most) + " more, which --format json lists", faint})
	}
	if len(all) > 0 {
		t.line()
	}
}

// changes names a file and its readers once, above the rules that they have in common.
func (t terminal) changes(changes []proof.Change, o Options) {
	const most = 30
	last, lastRemark := "", ""
	for n, c := range changes {
		if n == most && !o.All {
			t.line(fragment{"and " + number(len(changes)-most) + " more; add --all to list them", faint})
			return
		}
		who := ""
		if c.Readers[0].Title != "" {
			who = "  for " + firstFew(each(each(c.Readers, proof.Reader.Name), PrintablePath), screenListed)
		}
		if c.Path+who != last {
			t.line(fragment{PrintablePath(c.Path), bold}, fragment{who, faint})
			lastRemark = ""
		}
		last = c.Path + who
		prefix := fmt.Sprintf("%5d  ", c.StartLine)
		indent := strings.Repeat(" ", len(prefix))
		if c.Kind == proof.Broken {
			t.paragraph(prefix, plain, c.Why)
			continue
		}
		t.quoteRule(prefix, plain, c.Text)
		if c.Now != "" {
			t.quoteRule(indent[2:]+"→ ", green, c.Now)
		}
		remark := changeRemark(c)
		if remark != "" && remark == lastRemark {
			t.paragraph(indent, faint, "(likewise)")
		} else if remark != "" {
			t.paragraph(indent, yellow, remark)
		}
		lastRemark = remark
	}
}

// quoteRule shows a rule whole, and the start of a block of code.
func (t terminal) quoteRule(prefix string, s style, text string) {
	const mostLines = 3
	lines := strings.Split(text, "\n")
	if len(lines) > mostLines {
		lines = append(lines[:mostLines-1], ellipsis)
	}
	for _, line := range lines {
		t.paragraph(prefix, s, line)
		prefix = strings.Repeat(" ", uniseg.StringWidth(prefix))
	}
}

func changeRemark(c proof.Change) string {
	const mostFacts = 4
	remarks := slices.Clone(c.Facts[:min(len(c.Facts), mostFacts)])
	if c.Why != "" {
		remarks = append(remarks, c.Why)
	}
	if file := c.NowAt[:max(strings.LastIndexByte(c.NowAt, ':'), 0)]; file != "" && file != c.Path && !strings.Contains(c.Why, file) {
		remarks = append(remarks, "now in "+file)
	}
	if len(remarks) == 0 {
		return ""
	}
	return "(" + strings.Join(remarks, "; ") + ")"
}
