package carry

import (
	"slices"

	"github.com/sourcegraph/conc/iter"
)

// A Miss is a past edit that still stands in its file, and that a copy still lacks.
type Miss struct {
	File *File // the edit, as given to Missed
	// Has and Lacks are in the files as they are now. Where there are no words, EndLine is one less than StartLine.
	Has, Lacks Place
}

// Missed looks, in one pass over the tree, for the copies that the edits of many commits left behind.
func Missed(edits []*File, tree Tree, options Options) []Miss {
	options.Source = past
	p := &Plan{Tree: tree, Options: options}
	p.readEdits(edits)
	targets := p.findTargets()
	var files []*editedFile
	seen := map[*editedFile]bool{}
	for _, t := range targets {
		t.placements = slices.DeleteFunc(t.placements, func(pl placement) bool {
			line, _ := t.base.lineRange(pl.at)
			return t.skipReason(p, pl, line) != ""
		})
		for _, pl := range t.placements {
			if !seen[pl.file] {
				seen[pl.file], files = true, append(files, pl.file)
			}
		}
	}
	type present struct {
		*text
		mapping
	}
	presents := map[*editedFile]present{}
	for n, now := range iter.Map(files, func(e **editedFile) present {
		source, _ := tree.Read((*e).Path)
		now := newText(source)
		return present{now, mappingOf(diff((*e).after, now))}
	}) {
		presents[files[n]] = now
	}
	var misses []Miss
	for _, t := range targets {
		for _, pl := range t.placements {
			now := presents[pl.file]
			at, intact := now.follow(pl.new)
			if _, inContext := now.follow(pl.file.after.widen(pl.new, 2)); intact && (pl.new.len() > 0 || inContext) {
				misses = append(misses, Miss{pl.file.File, now.placeOrGap(pl.file.Path, at), t.base.placeOrGap(t.path, pl.at)})
			}
		}
	}
	return misses
}

// placeOrGap is like place, but says so if the span lies between two blocks.
func (t *text) placeOrGap(path string, s span) Place {
	p := t.place(path, s)
	if s.len() == 0 && t.gapAt(s.from) >= newLine {
		p.StartLine++
	}
	return p
}
