package plan

import (
	"maps"
	"slices"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// withFrames returns a passage with the headings, tags and rules around it.
func (e passage) withFrames() passage {
	for e.From > 0 && !e.file.IsContent(e.From-1) {
		e.From--
	}
	for e.file.Is(e.To, segment.Markup) {
		e.To++
	}
	return e
}

// takeEmptyFrames adds the headings, tags and rules of a passage that have nothing left in them.
func (t *trimming) takeEmptyFrames(within passage) {
	f := t.own.file
	var open []int
	stays := within.From - 1 // the last part so far that stays
	for i := within.From; i < within.To; i++ {
		switch part := f.Doc.Parts[i]; {
		case part.Nesting > 0:
			open = append(open, i)
		case part.Nesting < 0 && len(open) > 0:
			opener := open[len(open)-1]
			open = open[:len(open)-1]
			emptied := stays < opener && (i > opener+1 || t.match[i].file != nil) && !f.isManaged(f.Range(opener, i+1))
			for n := opener; emptied && n <= i; n++ {
				t.gone[n] = true
			}
			if !emptied {
				stays = i
			}
		case f.IsRule(i), part.Kind == segment.Heading:
		case part.Kind == segment.Markup && part.Nesting == 0 && t.match[i].file != nil && f.Part(i).IsBalanced() && !f.isManaged(f.Part(i)):
			t.gone[i] = true
		case !t.gone[i]:
			stays = i
		}
	}
	t.takeEmptyHeadings(within)
	t.takeSpareRules(within)
}

func (t *trimming) takeEmptyHeadings(within passage) {
	f := t.own.file
	next, emptied := f.LevelAt(within.To), false // the level of what follows and stays, and whether text went before that
	for i := within.To - 1; i >= within.From; i-- {
		switch {
		case t.gone[i]:
			emptied = true
		case f.IsRule(i):
		case !f.Is(i, segment.Heading), t.held[place{f, i}].guard == wouldLose:
			next, emptied = f.LevelAt(i), false
		case next <= f.LevelAt(i) && (emptied || t.match[i].file != nil) && !f.isManaged(f.Part(i)) && !t.isLinked(i) && !t.leavesGap(i):
			t.gone[i], emptied = true, true
		default:
			next, emptied = f.LevelAt(i), false
		}
	}
}

// takeSpareRules leaves one thematic break between what stays, and none at either end of the file.
func (t *trimming) takeSpareRules(within passage) {
	f := t.own.file
	beyond := func(part, step int) int {
		for part += step; t.gone[part]; part += step {
		}
		return part
	}
	for i := within.To - 1; i >= within.From; i-- {
		before, after := beyond(i, -1), beyond(i, 1)
		atEdge := before < 0 || after == f.Len() || f.Is(before, segment.Heading) && t.gone[i-1]
		if t.behindLink {
			t.gone[i] = t.gone[i] || f.IsRule(i) && t.gone[i-1] && t.gone[i+1]
		} else if f.IsRule(i) && (t.gone[i-1] || t.gone[i+1]) && (atEdge || f.IsRule(before) || t.gone[i-1] && t.gone[i+1] && !f.Is(after, segment.Heading)) {
			t.gone[i] = true
		}
	}
}

// leavesGap reports whether a numbered heading has a later one beside it that stays.
func (t *trimming) leavesGap(heading int) bool {
	f := t.own.file
	h := f.HeadingOver(heading)
	if !isNumbered(*h) || t.behindLink {
		return false
	}
	for _, next := range f.Range(heading+1, f.Len()).Headings() {
		if next.Level < h.Level || next.Level == h.Level && !t.gone[next.Part] {
			return next.Level == h.Level && isNumbered(next)
		}
	}
	return false
}

// isLinked reports whether text that stays links to a heading.
func (t *trimming) isLinked(heading int) bool {
	f := t.own.file
	return slices.ContainsFunc(t.linksInto(f, f.Part(heading).Anchors()), func(from origin) bool {
		return from.file != f.File || !t.gone[f.partAt(from.offset)]
	})
}

// takesAll reports whether nothing is left of the file but its front matter.
func (t *trimming) takesAll() bool { return t.allGo(0, t.own.file.Len()) }

// remove adds to a draft the edits that take out what goes. A heading that must stay, though it has lost its text, gets a link for people to follow.
func (t *trimming) remove(d *draft) {
	f := t.own.file
	for _, run := range t.runs() {
		edit, kept := run.Remove(), t.firstMatch(run)
		if f.Is(run.From-1, segment.Heading) && f.LevelAt(run.To) <= f.LevelAt(run.From-1) && !t.behindLink && kept.file != nil {
			edit = run.Replace(run.Padded(f.seeAlso(kept)))
		}
		d.replace(run, edit)
	}
	t.rely(d)
}

// rely claims the text that stands for what goes.
func (t *trimming) rely(d *draft) {
	var last match
	for _, part := range slices.Sorted(maps.Keys(t.match)) {
		if kept := t.match[part]; t.gone[part] && kept != last {
			d.claim(kept.passage, relies)
			last = kept
		}
	}
}

func (t *trimming) firstMatch(run passage) passage {
	for part := run.From; part < run.To; part++ {
		if t.own.file.IsContent(part) {
			return t.match[part].passage
		}
	}
	return passage{}
}

// seeAlso is a line for people. Agents have the text already.
func (f *file) seeAlso(kept passage) string {
	label, link := kept.file.name, mdedit.EscapePath(treepath.Relative(f.dir, kept.file.Path))
	if h := kept.file.HeadingOver(kept.From); h != nil && kept.file.HasOwnAnchor(h) && !kept.file.IsTitle(h) {
		if link += "#" + h.Anchor(); kept.file == f {
			label, link = h.Title(), "#"+h.Anchor()
		}
	}
	return "See [" + label + "](" + link + ").\n"
}
