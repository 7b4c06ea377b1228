package carry

import (
	"slices"
	"strings"

	"dedupe/segment"
	"dedupe/segment/prose"
)

// Excerpt cuts two versions of a file down to the lines that differ and enough
// around them to tell a copy, so that a long history costs what it changed.
func Excerpt(before, after string) (string, string) {
	const context = 500 // bytes
	// No file has this, so no shared text runs across it.
	const cutMark = "\n\n\uffff\n\n"
	old, new := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	oldStarts, newStarts := append(lineStarts(before), len(before)), append(lineStarts(after), len(after))
	oldCuts, newCuts := cutLines(before, len(old)), cutLines(after, len(new))
	var a, b strings.Builder
	keptOld, keptNew := 0, 0 // the lines from which the current excerpt runs
	// leaveOut drops the middle of some lines that did not change.
	leaveOut := func(from, to, shift int) {
		canCut := func(line int) bool { return oldCuts[line] && newCuts[line+shift] }
		first, last := from, to
		for from > 0 && first < to && (oldStarts[first]-oldStarts[from] < context || !canCut(first)) {
			first++
		}
		for to < len(old) && last > first && (oldStarts[to]-oldStarts[last] < context || !canCut(last)) {
			last--
		}
		if first < last {
			a.WriteString(before[oldStarts[keptOld]:oldStarts[first]] + cutMark)
			b.WriteString(after[newStarts[keptNew]:newStarts[first+shift]] + cutMark)
			keptOld, keptNew = last, last+shift
		}
	}
	from := 0
	for _, d := range prose.Differences(old, new) {
		leaveOut(from, d.Start, d.ReplStart-d.Start)
		from = d.End
	}
	leaveOut(from, len(old), len(new)-len(old))
	return a.String() + before[oldStarts[keptOld]:], b.String() + after[newStarts[keptNew]:]
}

// cutLines marks the lines before which a text can be cut: blank ones and items, outside code and front matter.
func cutLines(source string, count int) []bool {
	cuts, matterEnd := make([]bool, count+1), segment.FrontMatterEnd(source)
	for line := range segment.Lines(source) {
		if line.Number <= count && line.Start >= matterEnd && !line.InCode() {
			cuts[line.Number-1] = line.Lead == "" && (line.Kind == segment.BlankLine || line.Marker != "")
		}
	}
	return cuts
}
