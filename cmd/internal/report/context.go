package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/proof"
	"dedupe/cmd/internal/rules"
)

// A Context is what `dedupe context` shows.
type Context struct {
	*rules.Context
	Groups   []*rules.Group
	Doubtful int
	Judged   bool
	Next     string
}

// WriteContext writes x as "text" or "json".
func WriteContext(w io.Writer, format string, x Context, o Options) error {
	out := bufio.NewWriter(w)
	if format == "json" {
		return cmp.Or(writeContextJSON(out, x), out.Flush())
	}
	t := newTerminal(out, o)
	t.views(x)
	t.ruleGroups(x, o)
	if len(x.notes()) > 0 || x.Next != "" {
		t.line()
	}
	for _, text := range x.notes() {
		t.paragraph("", plain, text)
	}
	if x.Next != "" {
		t.line(fragment{"Next: ", plain}, fragment{PrintablePath(x.Next), bold})
	}
	return out.Flush()
}

func (x Context) notes() (notes []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	for _, v := range x.Views {
		for _, problem := range v.Problems {
			add(!slices.Contains(notes, problem), "%s", problem)
		}
	}
	waiting := slices.ContainsFunc(x.Views, func(v *agents.View) bool { return v.Tokens(agents.Conditional) > 0 })
	add(len(x.Strays) > 0, "None of these agents loads %s.", firstFew(x.Strays, screenListed))
	add(!x.All && len(x.Below) > 0, "Instructions below this folder load when work moves there: %s.", firstFew(x.Below, screenListed))
	add(!x.All && (waiting || len(x.Below)+len(x.Strays) > 0 || len(x.Views) > 1), "Add --all to compare every folder, conditional rules, and different agents' files.")
	add(x.Doubtful > 0, "Left out as not sure: %s.", count(x.Doubtful, "similar pair"))
	add(!x.Judged && len(x.Views) > 0, "Wording shows few conflicts; add --judge SPEC to have a model read it all.")
	add(x.Discarded > 0, "Discarded %s from the model that the files do not bear out.", count(x.Discarded, "pair"))
	add(x.Unread > 0, "The model gave no answer on %s of files.", count(x.Unread, "set"))
	return notes
}

// A treeRow is one line of a view's tree.
type treeRow struct {
	label  string
	trunk  string // the lines of the tree that go on below it
	tokens int
	state  agents.State
	why    string
}

const barWidth = 12

func (t terminal) views(x Context) {
	if len(x.Views) == 0 {
		t.paragraph("", plain, "This repository has no files for Claude Code, Codex, Cursor, Copilot or Gemini CLI.")
	}
	trees := make([][]treeRow, len(x.Views))
	labelWidth, largest := 0, 1
	for i, v := range x.Views {
		trees[i] = treeOf(v, x.All, i > 0 && x.Views[i-1].Agent == v.Agent)
		for _, row := range trees[i] {
			labelWidth, largest = max(labelWidth, uniseg.StringWidth(row.label)), max(largest, row.tokens)
		}
	}
	for i, v := range x.Views {
		if i > 0 {
			t.line()
		}
		title := []fragment{{v.Agent.Title, bold}, {": " + count(v.Tokens(agents.Loaded), "token"), plain}}
		if len(v.Files)+len(v.Skills) == 0 {
			title[1].text = ": loads nothing here"
		}
		if v.Folder != "." {
			title = slices.Insert(title, 1, fragment{" in " + PrintablePath(v.Folder) + "/", plain})
		}
		if more := v.Tokens(agents.Conditional); more > 0 {
			title = append(title, fragment{", and up to " + number(more) + " more", faint})
		}
		t.line(title...)
		for _, row := range trees[i] {
			t.treeRow(row, min(labelWidth, t.width/2), largest)
		}
		t.skills(v.Skills)
	}
}

func (t terminal) skills(all []agents.Listing) {
	tokens, cuts := 0, map[string]int{}
	for _, skill := range all {
		tokens += skill.Tokens
		cuts[skill.Cut]++
	}
	if len(all) > 0 {
		t.line(fragment{"   and " + count(tokens, "token") + " to list " + count(len(all), "skill"), faint})
	}
	for _, cut := range slices.Sorted(maps.Keys(cuts)) {
		if cut != "" {
			t.paragraph("   ", yellow, count(cuts[cut], "skill")+": "+cut)
		}
	}
}

func (t terminal) treeRow(row treeRow, labelWidth, largest int) {
	size, bar := number(row.tokens), (row.tokens*barWidth+largest-1)/largest
	drawn, why := fragment{strings.Repeat("█", bar), green}, faint
	switch row.state {
	case agents.Loaded:
	case agents.Conditional:
		drawn = fragment{strings.Repeat("░", bar), green}
	case agents.NotLoaded, agents.Unreadable:
		size, drawn, bar, why = "-", fragment{}, 0, yellow
	}
	padding := strings.Repeat(" ", max(labelWidth-uniseg.StringWidth(row.label), 0))
	line := []fragment{{row.label, cyan}, {fmt.Sprintf("%s %6s ", padding, size), plain}, drawn, {strings.Repeat(" ", barWidth-bar+1), plain}}
	reason, room := oneLine(row.why), t.width-widthOf(line)
	switch {
	case uniseg.StringWidth(reason) <= room:
		t.line(append(line, fragment{reason, why})...)
	case row.state == agents.Conditional: // globs can run on and on
		t.line(append(line, fragment{keepStart(reason, max(room, barWidth)), why})...)
	default:
		t.line(line[:3]...)
		t.paragraph(row.trunk+"  ", why, reason)
	}
}

// treeOf lays out a view. One that follows another of its agent shows only what its own folder adds.
func treeOf(v *agents.View, all, nested bool) (rows []treeRow) {
	const screenConditional = 6
	var files []*agents.File
	above, rest := agents.File{Path: "…", Why: "from the folders above"}, agents.File{State: agents.Conditional, Why: "add --all to list them"}
	conditional := 0
	for _, f := range v.Files {
		if f.State == agents.Conditional {
			conditional++
		}
		switch {
		case nested && f.Folder != v.Folder && f.State <= agents.Conditional:
			if f.State == agents.Loaded {
				above.Tokens += f.Tokens
			}
		case !all && f.State == agents.Conditional && conditional > screenConditional:
			rest.Path, rest.Tokens = count(conditional-screenConditional, "more conditional rule"), rest.Tokens+f.Tokens
		default:
			files = append(files, f)
		}
	}
	if above.Tokens > 0 {
		files = slices.Insert(files, 0, &above)
	}
	if rest.Path != "" {
		at := slices.IndexFunc(files, func(f *agents.File) bool { return f.State == agents.Conditional })
		files = slices.Insert(files, min(at+screenConditional, len(files)), &rest)
	}
	var trunk []string
	for i, f := range files {
		next := slices.IndexFunc(files[i+1:], func(other *agents.File) bool { return other.Depth <= f.Depth })
		branch, under := "└─ ", "   "
		if next >= 0 && files[i+1+next].Depth == f.Depth {
			branch, under = "├─ ", "│  "
		}
		trunk = trunk[:min(f.Depth, len(trunk))]
		rows = append(rows, treeRow{strings.Join(trunk, "") + branch + PrintablePath(f.Path), strings.Join(trunk, "") + under, f.Tokens, f.State, f.Reason()})
		trunk = append(trunk, under)
	}
	return rows
}

// describeTokens is empty, or a sentence with a space before it.
func describeTokens(costs []proof.Tokens) string {
	if len(costs) == 0 {
		return ""
	}
	return " Tokens before and after: " + strings.Join(each(costs, func(c proof.Tokens) string {
		return c.Title + " " + number(c.Before) + " → " + number(c.After)
	}), "; ") + "."
}
