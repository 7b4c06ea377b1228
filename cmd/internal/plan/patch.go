package plan

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"dedupe/journal"
	"dedupe/segment/splice"
)

// Patch returns the changes as a unified diff that git apply accepts.
func Patch(changes []journal.Change) ([]byte, error) {
	var patch bytes.Buffer
	for _, change := range changes {
		steps := []journal.Change{change}
		if change.Was != change.Becomes && change.Was != journal.Absent && change.Becomes != journal.Absent {
			text, err := change.New()
			if err != nil {
				return nil, err
			}
			// To git, a file that changes its type is removed and added.
			steps = []journal.Change{
				{Path: change.Path, Was: change.Was, Becomes: journal.Absent, Old: change.Old, Edits: []journal.Edit{{Edit: splice.Replace(0, len(change.Old), "")}}},
				{Path: change.Path, Was: journal.Absent, Becomes: change.Becomes, RunBit: change.RunBit, Edits: []journal.Edit{{Edit: splice.Replace(0, 0, string(text))}}},
			}
		}
		for _, step := range steps {
			if err := writePatch(&patch, step); err != nil {
				return nil, fmt.Errorf("%s: %w", change.Path, err)
			}
		}
	}
	return patch.Bytes(), nil
}

func writePatch(patch *bytes.Buffer, change journal.Change) error {
	hunks, err := hunksOf(change)
	if err != nil || hunks == "" && change.Was == change.Becomes && change.RunBit == 0 {
		return err
	}
	from, to := quotePath("a/"+change.Path), quotePath("b/"+change.Path)
	fmt.Fprintf(patch, "diff --git %s %s\n", from, to)
	oldMode, newMode := "100644", "100644"
	switch {
	case change.Was == journal.Symlink, change.Becomes == journal.Symlink:
		oldMode, newMode = "120000", "120000"
	case change.RunBit == journal.RunBitSet:
		newMode = "100755"
	case change.RunBit == journal.RunBitClear:
		oldMode = "100755"
	}
	switch {
	case change.Was == journal.Absent:
		fmt.Fprintf(patch, "new file mode %s\n", newMode)
		from = "/dev/null"
	case change.Becomes == journal.Absent:
		fmt.Fprintf(patch, "deleted file mode %s\n", oldMode)
		to = "/dev/null"
	case oldMode != newMode:
		fmt.Fprintf(patch, "old mode %s\nnew mode %s\n", oldMode, newMode)
	}
	if hunks != "" {
		fmt.Fprintf(patch, "--- %s\n+++ %s\n%s", endName(from), endName(to), hunks)
	}
	return nil
}

// hunksOf looks only at the lines around each edit, so that a report can show
// the many findings of one large file.
func hunksOf(change journal.Change) (string, error) {
	const context = udiff.DefaultContextLines
	if slices.ContainsFunc(change.Edits, func(e journal.Edit) bool { return e.Start < 0 || e.End > len(change.Old) }) {
		return "", errors.New("an edit lies outside the file")
	}
	var hunks strings.Builder
	old, line, counted, growth := change.Old, 0, 0, 0
	for rest := change.Edits; len(rest) > 0; {
		n, end := 1, lineAfter(old, rest[0].End, 0)
		for ; n < len(rest) && rest[n].Start <= lineAfter(old, end, 2*context); n++ {
			end = lineAfter(old, rest[n].End, 0)
		}
		start := lineBefore(old, rest[0].Start, 0)
		lines := journal.Change{Path: change.Path, Old: old[start:end]}
		for _, e := range rest[:n] {
			lines.Edits = append(lines.Edits, journal.Edit{Edit: splice.Replace(e.Start-start, e.End-start, e.Text)})
		}
		after, err := lines.New()
		if err != nil {
			return "", err
		}
		from, to := lineBefore(old, start, context), lineAfter(old, end, context-1)
		edits := udiff.Lines(string(lines.Old), string(after))
		for i := range edits {
			edits[i].Start, edits[i].End = edits[i].Start+start-from, edits[i].End+start-from
		}
		text, err := udiff.ToUnified("", "", string(old[from:to]), edits, context)
		if err != nil {
			return "", err
		}
		line, counted = line+bytes.Count(old[counted:from], []byte("\n")), from
		hunks.WriteString(shiftHunks(text, line, line+growth))
		growth += bytes.Count(after, []byte("\n")) - bytes.Count(lines.Old, []byte("\n"))
		rest = rest[n:]
	}
	return hunks.String(), nil
}

// lineBefore returns the start of the line at an offset, or of one further up.
func lineBefore(text []byte, offset, further int) int {
	for offset++; further >= 0 && offset > 0; further-- {
		offset = bytes.LastIndexByte(text[:offset-1], '\n') + 1
	}
	return offset
}

// lineAfter returns the end of the line at an offset, or of one further down.
func lineAfter(text []byte, offset, further int) int {
	for ; further >= 0; further-- {
		_, rest, _ := bytes.Cut(text[offset:], []byte("\n"))
		offset = len(text) - len(rest)
	}
	return offset
}

// shiftHunks returns the hunks of a unified diff, moved down by so many lines on each side.
func shiftHunks(diff string, oldLines, newLines int) string {
	shift := func(lines string, by int) string {
		first, _, _ := strings.Cut(lines[1:], ",")
		n, _ := strconv.Atoi(first)
		return lines[:1] + strconv.Itoa(n+by) + lines[1+len(first):]
	}
	var hunks strings.Builder
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "@@ ") {
			sides := strings.Fields(line)
			hunks.WriteString("@@ " + shift(sides[1], oldLines) + " " + shift(sides[2], newLines) + " @@\n")
		} else if hunks.Len() > 0 {
			hunks.WriteString(line)
		}
	}
	return hunks.String()
}

// quotePath writes a name as git does with core.quotePath off.
func quotePath(name string) string {
	var quoted strings.Builder
	for _, b := range []byte(name) {
		switch {
		case b == '"' || b == '\\':
			quoted.Write([]byte{'\\', b})
		case b < ' ' || b == 0x7f:
			fmt.Fprintf(&quoted, `\%03o`, b)
		default:
			quoted.WriteByte(b)
		}
	}
	if quoted.Len() == len(name) {
		return name
	}
	return `"` + quoted.String() + `"`
}

// endName adds the tab that tells a reader where a name with spaces ends.
func endName(name string) string {
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
