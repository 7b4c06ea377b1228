package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment/prose"
)

// WriteEdits fills about a screen with the edits that need attention, those with copies behind first, and counts the rest.
func WriteEdits(w io.Writer, edits []*carry.Edit, o Options) error {
	const screen = 40 // lines
	urgency := func(e *carry.Edit) int {
		return slices.Index([]bool{e.Has(carry.Conflict), e.Behind(), len(e.Similar) > 0, e.Has(carry.Skipped) || e.Upstream != "", true}, true)
	}
	var out bytes.Buffer
	var unshown [5]int
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b *carry.Edit) int { return urgency(a) - urgency(b) }) {
		var one bytes.Buffer
		_ = WriteEdit(&one, e, o) // a buffer takes everything
		one.WriteByte('\n')
		lines := bytes.Count(out.Bytes(), []byte("\n")) + bytes.Count(one.Bytes(), []byte("\n"))
		fits := o.All || out.Len() == 0 || lines <= screen && unshown == [5]int{}
		if fits && urgency(e) < 4 {
			out.Write(one.Bytes())
		} else {
			unshown[urgency(e)]++
		}
	}
	var counts []string
	for n, what := range []string{"with a conflict", "with copies behind", "with similar places", "with copies that are not written"} {
		if unshown[n] > 0 {
			counts = append(counts, count(unshown[n], "edit")+" "+what)
		}
	}
	if counts != nil {
		fmt.Fprintf(&out, "Not shown: %s. Add --all to list them.\n", strings.Join(counts, ", "))
	}
	_, err := w.Write(out.Bytes())
	return err
}

// WriteEdit shows an edit once, and its copies and similar places under it.
func WriteEdit(w io.Writer, e *carry.Edit, o Options) error {
	out := bufio.NewWriter(w)
	t := newTerminal(out, o)
	switch {
	case e.Declared:
		t.line(fragment{PrintablePath(e.Path), bold}, fragment{"  as " + corpus.ConfigName + " declares", faint})
	case e.Upstream != "":
		t.line(fragment{PrintablePath(e.Path), bold}, fragment{"  from the other repository's " + PrintablePath(e.Upstream), faint})
	default:
		t.line(fragment{place(e.Path, e.StartLine), bold})
	}
	t.excerptOf(e, o)
	type heading struct {
		state  carry.State
		reason string
	}
	var order []heading
	byHeading := map[heading][]carry.Copy{}
	for _, c := range e.Copies {
		h := heading{c.State, c.Reason}
		if byHeading[h] = append(byHeading[h], c); len(byHeading[h]) == 1 {
			order = append(order, h)
		}
	}
	unit := "copy"
	if e.Upstream != "" {
		unit = "file"
	}
	states := []carry.State{carry.Conflict, carry.Patch, carry.Skipped, carry.Done}
	slices.SortStableFunc(order, func(a, b heading) int { return slices.Index(states, a.state) - slices.Index(states, b.state) })
	for _, h := range order {
		label := map[carry.State]fragment{
			carry.Patch: {"behind", yellow}, carry.Conflict: {"in conflict", alarm}, carry.Skipped: {"not written", faint}, carry.Done: {"in step", faint},
		}[h.state]
		n := len(byHeading[h])
		if unit == "file" {
			n = len(slices.CompactFunc(slices.Clone(byHeading[h]), func(a, b carry.Copy) bool { return a.Path == b.Path }))
		}
		if label.text = "  " + count(n, unit) + " " + label.text; h.reason != "" {
			label.text += " (" + oneLine(h.reason) + ")"
		}
		if h.state == carry.Done && e.Upstream == "" {
			t.line(label)
		} else {
			t.places(label, each(byHeading[h], func(c carry.Copy) carry.Place { return c.Place }), o)
		}
	}
	if len(e.Similar) > 0 {
		t.places(fragment{"  " + count(len(e.Similar), "similar place"), cyan}, each(e.Similar, func(s carry.Similar) carry.Place { return s.Place }), o)
	}
	return out.Flush()
}

// excerptOf quotes what an edit changed, or the start of that.
func (t terminal) excerptOf(e *carry.Edit, o Options) {
	most := 12 // lines
	if !e.Behind() {
		most = 4
	}
	var text strings.Builder
	buffered := bufio.NewWriter(&text)
	quoted := newTerminal(buffered, o)
	quoted.changedWords(e.Old, e.New)
	for _, texts := range e.More {
		quoted.line(fragment{"  and", faint})
		quoted.changedWords(texts[0], texts[1])
	}
	_ = buffered.Flush()
	lines := slices.Collect(strings.Lines(text.String()))
	if o.All || len(lines) <= most+1 {
		most = len(lines)
	}
	if _, _ = t.out.WriteString(strings.Join(lines[:most], "")); most < len(lines) {
		t.line(fragment{"    " + ellipsis + " " + count(len(lines)-most, "more line") + ", which --all shows", faint})
	}
}

// SimilarLabel names a similar place on one line, with the start of its text.
func SimilarLabel(s carry.Similar, o Options) string {
	return keepStart(place(s.Path, s.StartLine)+"  "+oneLine(s.Text), cmp.Or(o.Width, 100)-8)
}

// changedWords quotes every word that differs, with a few of those around it.
func (t terminal) changedWords(old, new string) {
	if old == new {
		return
	}
	const context = 60 // columns
	var pieces prose.Row
	for _, row := range prose.Compare(prose.Printable(old)+"\n", prose.Printable(new)+"\n") {
		for _, p := range row {
			if n := len(pieces) - 1; n >= 0 && !p.Changed && !pieces[n].Changed {
				pieces[n].Old, pieces[n].New = pieces[n].Old+p.Old, pieces[n].New+p.New
			} else {
				pieces = append(pieces, p)
			}
		}
	}
	var fragments []fragment
	for n, p := range pieces {
		shared := p.Shared()
		lines := strings.SplitAfter(strings.TrimSuffix(shared, "\n"), "\n")
		start, end := keepStart(lines[0], context), keepEnd(lines[len(lines)-1], context)+shared[len(strings.TrimSuffix(shared, "\n")):]
		switch {
		case p.Changed:
			fragments = append(fragments, marked(p)...)
			continue
		case uniseg.StringWidth(shared) <= 2*context && len(lines) < 4:
		case n == 0:
			shared = end
		case n == len(pieces)-1:
			shared = start
		default:
			shared = strings.TrimSuffix(start, "\n") + "\n" + ellipsis + strings.TrimPrefix(end, ellipsis)
		}
		fragments = append(fragments, fragment{shared, plain})
	}
	for _, line := range breakLines(fragments) {
		t.quoteWrapped(line)
	}
}

// quoteWrapped quotes one line of a file on as many as it takes.
func (t terminal) quoteWrapped(fragments []fragment) {
	var line []fragment
	used := 0
	for _, f := range fragments {
		for word := range strings.SplitAfterSeq(f.text, " ") {
			if used > 0 && used+uniseg.StringWidth(strings.TrimSuffix(word, " ")) > t.quoteWidth() {
				line[len(line)-1].text = strings.TrimSuffix(line[len(line)-1].text, " ")
				t.quote(line...)
				line, used = nil, 0
			}
			if n := len(line) - 1; n >= 0 && line[n].style == f.style {
				line[n].text += word
			} else {
				line = append(line, fragment{word, f.style})
			}
			used += uniseg.StringWidth(word)
		}
	}
	t.quote(line...)
}

// places lists places under a label. Many go in columns, and name their common folder once.
func (t terminal) places(label fragment, all []carry.Place, o Options) {
	const few, indent = 4, "    "
	most := 12
	if o.All {
		most = len(all)
	}
	folder := "."
	if len(all) > few {
		folder = path.Dir(all[0].Path)
		for slices.ContainsFunc(all, func(p carry.Place) bool { return !treepath.Within(p.Path, folder) }) {
			folder = path.Dir(folder)
		}
	}
	if strings.Contains(folder, "/") {
		label.text += ", in " + PrintablePath(folder) + "/"
	} else {
		folder = "."
	}
	t.line(fragment{label.text + ":", label.style})
	names := each(all[:min(len(all), most)], func(p carry.Place) string { return place(treepath.Below(p.Path, folder), p.StartLine) })
	line := ""
	for _, name := range names {
		if line != "" && (len(all) <= few || len(indent)+uniseg.StringWidth(line+"  "+name) > t.width) {
			t.line(fragment{indent + line, plain})
			line = ""
		}
		line = strings.TrimPrefix(line+"  "+name, "  ")
	}
	if t.line(fragment{indent + line, plain}); len(all) > most {
		t.line(fragment{fmt.Sprintf("%sand %s more, which --all lists", indent, number(len(all)-most)), faint})
	}
}

// SyncAlerts returns an alert on each copy that is behind, which names the command that fixes it.
func SyncAlerts(edits []*carry.Edit, command string) (alerts []Alert) {
	for _, e := range edits {
		what := "the edit at " + place(e.Path, e.StartLine)
		if e.Declared {
			what = PrintablePath(e.Path)
		} else if e.Upstream != "" {
			what = "the other repository's " + PrintablePath(e.Upstream)
		}
		if lines, _ := snippets(prose.Compare(prose.Printable(e.Old)+"\n", prose.Printable(e.New)+"\n"), 200, 1); len(lines) > 0 {
			what += " (" + unstyled(lines[0]) + ")"
		}
		for _, c := range e.Copies {
			message := "This copy is behind " + what + ". Run: " + command
			if c.State == carry.Conflict {
				message = "This copy is in conflict with " + what + ": " + c.Reason + ". Run: " + command
			}
			if c.Behind() {
				alerts = append(alerts, Alert{Conflict: c.State == carry.Conflict, Path: c.Path, StartLine: c.StartLine, EndLine: c.EndLine, Message: message})
			}
		}
	}
	return alerts
}

// WriteWhere shows a passage, its identical copies, and how each other version differs.
func WriteWhere(w io.Writer, passage carry.Match, copies []carry.Match, o Options) error {
	o.All = true
	out := bufio.NewWriter(w)
	t := newTerminal(out, o)
	t.line(fragment{place(passage.Path, passage.StartLine), bold})
	t.quote(fragment{keepStart(oneLine(passage.Text), t.quoteWidth()), plain})
	versions, order := map[string][]carry.Place{}, []string{""}
	var similar []carry.Place
	for _, c := range copies {
		if c.Similar {
			similar = append(similar, c.Place)
			continue
		}
		text := ""
		if !c.Identical {
			text = oneLine(c.Text)
		}
		if versions[text] = append(versions[text], c.Place); !slices.Contains(order, text) {
			order = append(order, text)
		}
	}
	for _, text := range order {
		if all := versions[text]; text != "" {
			t.places(fragment{"  " + count(len(all), "near copy"), yellow}, all, o)
			t.changedWords(oneLine(passage.Text), text)
		} else if len(all) > 0 {
			t.places(fragment{"  " + count(len(all), "identical copy"), green}, all, o)
		}
	}
	if len(similar) > 0 {
		t.places(fragment{"  " + count(len(similar), "similar place"), cyan}, similar, o)
	}
	if len(copies) == len(similar) {
		t.line(fragment{"  No other copies.", plain})
	}
	return out.Flush()
}
