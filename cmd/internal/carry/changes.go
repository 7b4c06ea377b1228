package carry

import (
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/worddiff"
	"dedupe/journal"
)

// texts returns what each file becomes if some of the edits are carried.
func (p *Plan) texts(chosen []*Edit) map[string]string {
	patches := map[string][]patch{}
	for _, e := range chosen {
		for _, c := range e.Copies {
			if c.State == Patch && len(c.patches) > 0 {
				patches[c.Path] = append(patches[c.Path], c.patches...)
			}
		}
	}
	paths, texts := slices.Collect(maps.Keys(patches)), make(map[string]string, len(patches))
	for n, text := range iter.Map(paths, func(path *string) string { return p.patched(p.targets[*path], patches[*path]) }) {
		texts[paths[n]] = text
	}
	return texts
}

// Changes returns what carries some of the edits to those of their copies whose state is [Patch].
func (p *Plan) Changes(chosen []*Edit) []journal.Change {
	files := p.drafts(chosen)
	for _, e := range chosen {
		if e.mirrored != nil {
			p.reflect(*e.mirrored, files, e.Copies)
		}
	}
	var changes []journal.Change
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if change := files[path].change(path); change.Was == journal.Absent || change.RunBit != 0 || len(change.Edits) > 0 {
			changes = append(changes, change)
		}
	}
	return changes
}

// A draft is a file as it is and as it would become.
type draft struct {
	old, text string
	missing   bool
	ran, runs bool // whether it is executable
}

func (p *Plan) drafts(chosen []*Edit) map[string]*draft {
	files := map[string]*draft{}
	for path, text := range p.texts(chosen) {
		files[path] = &draft{old: p.targets[path].now.source, text: text}
	}
	return files
}

func (d *draft) change(path string) journal.Change {
	change := journal.Change{Path: path, Old: []byte(d.old)}
	if d.missing {
		change.Was = journal.Absent
	}
	if d.runs && !d.ran {
		change.RunBit = journal.RunBitSet
	} else if d.ran && !d.runs {
		change.RunBit = journal.RunBitClear
	}
	old, new := slices.Collect(strings.Lines(d.old)), slices.Collect(strings.Lines(d.text))
	at, line := 0, 0
	for _, run := range worddiff.Differences(old, new) {
		start := at + len(strings.Join(old[line:run.Start], ""))
		at, line = start+len(strings.Join(old[run.Start:run.End], "")), run.End
		change.Edits = append(change.Edits, journal.Edit{Start: start, End: at, Text: []byte(strings.Join(new[run.ReplStart:run.ReplEnd], ""))})
	}
	return change
}
