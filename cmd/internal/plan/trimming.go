package plan

import (
	"slices"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A passage is a span and its file.
type passage struct {
	file *file
	mdedit.Range
}

func (f *file) passage(part int) passage { return passage{f, f.Part(part)} }

func (e passage) isManaged() bool { return e.file != nil && e.file.isManaged(e.Range) }

// A trimming takes out of one file the parts that agents get from elsewhere.
type trimming struct {
	*Plan
	file  *file
	match []passage // for each part that can go, what says the same
	gone  []bool
	// pointers holds the linked headings that lose all their text.
	pointers map[int]bool
}

func (p *Plan) newTrimming(f *file) *trimming {
	return &trimming{p, f, make([]passage, f.Len()), make([]bool, f.Len()), map[int]bool{}}
}

// keepWhatIsNeeded puts back the parts that the file's own text depends on.
// Text that is said twice does no harm; a step missing from a list does.
func (t *trimming) keepWhatIsNeeded() {
	f, at := t.file, 0
	for _, block := range f.Doc.Blocks {
		for range block.Parts {
			t.gone[at] = t.gone[at] && !block.Ignored && !f.isManaged(f.Part(at)) && !t.match[at].isManaged()
			at++
		}
	}
	for first := 0; first < len(t.gone); {
		end := first + 1
		for f.IsContent(end) && (f.LeadsOn(end-1) || f.ContinuesSteps(end)) {
			end++
		}
		if slices.Contains(t.gone[first:end], false) {
			clear(t.gone[first:end])
		}
		first = end
	}
	for i := range t.gone {
		// A lead-in stays while any bullet of its list does.
		for item := i + 1; t.gone[i] && f.Is(i, segment.Prose) && f.LeadsOn(i) && f.Is(item, segment.Item); item++ {
			t.gone[i] = t.gone[item]
		}
	}
	for part := range t.gone {
		for _, defined := range f.DefinitionsFor(part) {
			if !t.gone[part] {
				t.gone[defined] = false
			}
		}
	}
}

// markEmptyFrames adds the headings, tags and rules that have nothing left in them.
func (t *trimming) markEmptyFrames() {
	f := t.file
	var open []int
	stays := -1 // the last part so far that stays
	for i, part := range f.Doc.Parts {
		switch {
		case part.Nesting > 0:
			open = append(open, i)
		case part.Nesting < 0 && len(open) > 0:
			opener := open[len(open)-1]
			if open = open[:len(open)-1]; stays < opener && !f.isManaged(f.Range(opener, i+1)) {
				for n := opener; n <= i; n++ {
					t.gone[n] = true
				}
			} else {
				stays = i
			}
		case f.IsRule(i):
			t.gone[i] = i == 0 || t.gone[i-1]
		case part.Kind == segment.Markup:
			t.gone[i] = t.match[i].Doc != nil && t.match[i].IsBalanced() && !f.isManaged(f.Part(i))
			fallthrough
		case part.Kind != segment.Heading:
			if !t.gone[i] {
				stays = i
			}
		}
	}
	t.markEmptyHeadings()
}

func (t *trimming) markEmptyHeadings() {
	f, next := t.file, 0 // the level of what follows and stays
	for i := len(t.gone) - 1; i >= 0; i-- {
		one := f.Part(i)
		switch {
		case t.gone[i], f.IsRule(i):
		case f.Is(i, segment.Heading):
			level := f.LevelAt(i)
			emptied := next <= level && (t.match[i].Doc != nil || i+1 < len(t.gone) && t.gone[i+1])
			if t.gone[i] = emptied && !f.isManaged(one) && !t.isLinked(one); !t.gone[i] {
				next, t.pointers[i] = level, emptied
			}
		default:
			next = f.LevelAt(i)
		}
	}
}

// isLinked reports whether text that stays links to a heading.
func (t *trimming) isLinked(heading mdedit.Range) bool {
	return slices.ContainsFunc(t.linksInto(t.file, heading.Anchors()), func(from origin) bool {
		part, _ := slices.BinarySearchFunc(t.file.Doc.Parts, from.offset, func(p segment.Part, offset int) int { return int(p.End) - 1 - offset })
		return from.file != t.file.File || part == len(t.gone) || !t.gone[part]
	})
}

// runs returns the longest spans that go.
func (t *trimming) runs() []mdedit.Range {
	var runs []mdedit.Range
	for i, gone := range t.gone {
		switch {
		case gone && i > 0 && t.gone[i-1]:
			runs[len(runs)-1].To++
		case gone:
			runs = append(runs, t.file.Part(i))
		}
	}
	return runs
}

func (t *trimming) held() []claim {
	var held []claim
	for _, run := range t.runs() {
		held = append(held, claim{Range: run})
	}
	for i, same := range t.match {
		opensRun := i == 0 || !t.gone[i-1] || same != t.match[i-1]
		if t.gone[i] && same.Doc != nil && opensRun {
			held = append(held, claim{same.Range, true})
		}
	}
	return held
}

// outranked returns a finding that ranks higher and holds some of the text.
func (t *trimming) outranked(rank int) (int, bool) {
	for _, c := range t.held() {
		if other, held := t.claims.above(rank, c); held {
			return other, true
		}
	}
	return 0, false
}

func (t *trimming) removals() (edits []mdedit.FileEdit) {
	for _, run := range t.runs() {
		at := slices.IndexFunc(t.match[run.From:run.To], func(e passage) bool { return e.file != nil })
		if t.pointers[run.From-1] && at >= 0 {
			edits = append(edits, run.Replace(run.Padded(t.pointerTo(t.match[run.From+at]))))
		} else {
			edits = append(edits, run.Remove())
		}
	}
	return edits
}

// pointerTo is for people who follow a link. Agents already have the text.
func (t *trimming) pointerTo(kept passage) string {
	link := mdedit.EscapePath(treepath.Relative(t.file.dir, kept.file.Path))
	if h := kept.file.HeadingOver(kept.From); h != nil && kept.file.HasOwnAnchor(h) {
		link += "#" + h.Anchor()
	}
	return "See [" + kept.file.name + "](" + link + ").\n"
}
