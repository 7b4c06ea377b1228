package carry

import (
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"
)

// A Miss is a past edit that still stands in its file, and that a copy still lacks.
type Miss struct {
	File *File // the edit, as given to Missed
	// Has and Lacks are in the files as they are now. Where there are no words, EndLine is one less than StartLine.
	Has, Lacks Place
	// New and Old are the changed words, amid a few that stayed.
	New, Old string
}

// Missed looks, in one pass over the tree, for the copies that the edits of many
// commits left behind. The edits may be excerpts. Changes to signs and spaces alone do not count.
func Missed(edits []*File, tree Tree, options Options) []Miss {
	options.Source = past
	p := newPlan(tree, tree, options)
	p.readEdits(edits)
	// A file may have thousands of edits, and is read once for all of them.
	current := map[string]func() *text{}
	for _, f := range edits {
		current[f.Path] = sync.OnceValue(func() *text {
			source, _ := tree.Read(f.Path)
			return newText(source)
		})
	}
	return slices.Concat(iter.Map(p.findTargets(), func(target **target) (misses []Miss) {
		t := *target
		for _, fc := range t.found {
			if line, _ := t.base.lineRange(fc.at); !fc.changesWords() || t.skipReason(p, fc, line) != "" {
				continue
			}
			now := current[fc.file.Path]()
			if at, stands := fc.standsIn(now); stands && (fc.file.Path != t.path || !at.touches(fc.at)) {
				const context = 4
				old, new := fc.file.amid(fc.change, fc.file.before.widen(fc.old, context))
				misses = append(misses, Miss{fc.file.File, now.placeOrGap(fc.file.Path, at), t.base.placeOrGap(t.path, fc.at), new, old})
			}
		}
		return misses
	})...)
}

func (o *original) changesWords() bool {
	return !slices.Equal(o.file.before.words(o.old), o.file.after.words(o.new))
}

// standsIn finds the new words in a later version of the file, with as much as it takes of what was around them.
func (o *original) standsIn(now *text) (span, bool) {
	b := o.file.after
	for _, context := range []int{24, 8, 2} {
		wide := b.widen(o.new, context)
		tries := []span{wide, {wide.from, o.new.to}, {o.new.from, wide.to}}
		if o.new.len() == 0 { // one side of a removal stands whether or not it was undone
			tries = tries[:1]
		}
		for _, s := range tries {
			found := now.find(b.keysOf(s))
			if len(found) > 0 && b.weight(s) >= 2*phraseWords*wordWeight && (s == wide || !o.undoneAt(now, o.new.shift(found[0].from-s.from))) {
				return o.new.shift(found[0].from - s.from), true
			}
		}
	}
	return span{}, false
}

// undoneAt reports whether the old words are back around a place that has the new ones.
func (o *original) undoneAt(now *text, at span) bool {
	return o.old.len() > 0 && slices.ContainsFunc(now.find(o.file.before.keysOf(o.old)), func(s span) bool { return s.holds(at) })
}

// placeOrGap is like place, but says so if the span lies between two blocks.
func (t *text) placeOrGap(path string, s span) Place {
	p := t.place(path, s)
	if s.len() == 0 && t.gapAt(s.from) >= newLine {
		p.StartLine++
	}
	return p
}
