// Package source gives access to the code that findings speak of: the files of
// the work tree, and the diff of the change.
package source

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// maxDiffLines bounds the memory that a diff of short lines takes.
const maxDiffLines = 2_000_000

// A Diff is a change in unified format.
type Diff struct {
	files map[string]*fileDiff
}

type fileDiff struct {
	added   []int // new-side lines that were added, or that border a deletion
	removed []int // old-side lines
	hunks   []hunk
}

type hunk struct {
	start int // on the new side
	lines []string
}

var hunkHeader = memo.Regexp(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// IsDiff reports whether text opens as a diff does.
func IsDiff(text string) bool {
	first, rest, _ := strings.Cut(text, "\n")
	return strings.HasPrefix(first, "diff --git ") || strings.HasPrefix(first, "--- ") && strings.HasPrefix(rest, "+++ ")
}

// ParseDiff reads a unified diff with LF line ends. Blank text is a change to
// nothing. Line counts in hunk headers may be wrong, as they often are in a
// diff that was trimmed or pasted, and which strict parsers then refuse.
func ParseDiff(text string) (*Diff, error) {
	if strings.Count(text, "\n") > maxDiffLines {
		return nil, fmt.Errorf("it is longer than the limit of %d lines; review a part of the change at a time", maxDiffLines)
	}
	d := &Diff{files: map[string]*fileDiff{}}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	var file *fileDiff
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "diff --git "):
			// This is the only header of a rename or a binary file.
			if at := max(strings.LastIndex(line, " b/"), strings.LastIndex(line, ` "b/`)); at >= 0 {
				file = d.file(headerPath(line[at+1:]), "")
			}
		case opensFile(lines[i:]):
			file = d.file(headerPath(lines[i+1][4:]), headerPath(line[4:]))
			i++
		case file != nil && hunkHeader().MatchString(line):
			i += file.readHunk(lines[i:])
		}
	}
	if len(d.files) == 0 && strings.TrimSpace(text) != "" {
		return nil, errors.New("not a unified diff; make one with `git diff --no-color BASE...HEAD`")
	}
	return d, nil
}

func opensFile(lines []string) bool {
	return len(lines) > 1 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ")
}

var diffPrefix = memo.Regexp(`^[abciwo]/`)

func headerPath(field string) string {
	field, _, _ = strings.Cut(field, "\t")
	field = strings.TrimSpace(field)
	if unquoted, err := strconv.Unquote(field); err == nil {
		field = unquoted
	}
	return strings.TrimPrefix(diffPrefix().ReplaceAllString(field, ""), "./")
}

// file returns the entry for a file, which can be found under either of its names.
func (d *Diff) file(newPath, oldPath string) *fileDiff {
	if newPath == "/dev/null" {
		newPath = oldPath
	}
	if d.files[newPath] == nil {
		d.files[newPath] = &fileDiff{}
	}
	if oldPath != "" && oldPath != "/dev/null" && d.files[oldPath] == nil {
		d.files[oldPath] = d.files[newPath]
	}
	return d.files[newPath]
}

// readHunk reads the hunk whose header is lines[0] and returns the length of its body.
func (f *fileDiff) readHunk(lines []string) int {
	header := hunkHeader().FindStringSubmatch(lines[0])
	before, _ := strconv.Atoi(header[1])
	after, _ := strconv.Atoi(header[3])
	if header[4] == "0" {
		after++ // an empty range is numbered by the line before it
	}
	h := hunk{start: after}
	for i := 1; i < len(lines) && inHunk(lines[i:]); i++ {
		h.lines = append(h.lines, lines[i])
	}
	deleting := false
	for _, line := range append(slices.Clip(h.lines), " ") {
		switch marker(line) {
		case '+':
			f.added, after, deleting = append(f.added, after), after+1, false
		case '-':
			f.removed, before, deleting = append(f.removed, before), before+1, true
		case ' ':
			if deleting {
				f.added = append(f.added, after-1, after)
			}
			before, after, deleting = before+1, after+1, false
		}
	}
	f.hunks = append(f.hunks, h)
	return len(h.lines)
}

func inHunk(lines []string) bool {
	nextFile := opensFile(lines) && len(lines) > 2 && strings.HasPrefix(lines[2], "@@")
	return strings.IndexByte(`+- \`, marker(lines[0])) >= 0 && !nextFile
}

// marker is the first column of a hunk's line. Editors trim it from blank context.
func marker(line string) byte {
	if line == "" {
		return ' '
	}
	return line[0]
}

// Touches reports whether the change reaches the location. Where lines were
// only deleted, the lines on both sides of the gap count as changed.
func (d *Diff) Touches(at finding.Location) bool {
	file := d.files[at.Path]
	if file == nil || at.Line == 0 {
		return file != nil
	}
	changed := file.added
	if at.OldSide {
		changed = file.removed
	}
	return slices.ContainsFunc(changed, func(line int) bool { return at.Line <= line && line <= at.EndLine })
}

func (d *Diff) hunks(path string) []hunk {
	if d.files[path] == nil {
		return nil
	}
	return d.files[path].hunks
}

// side returns the code of a hunk without the lines that have the given marker.
func (h hunk) side(without byte) string {
	var code strings.Builder
	for _, line := range h.lines {
		if mark := marker(line); mark != without && mark != '\\' && line != "" {
			code.WriteString(line[1:])
		}
	}
	return code.String()
}
