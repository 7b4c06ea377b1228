package plan

import (
	"slices"
	"strings"

	"dedupe/segment"
)

// markSites marks the prose, items and code of the sites as going.
func (t *twins) markSites(own, kept []*site) {
	t.match, t.gone = make([]span, len(t.importer.Doc.Parts)), make([]bool, len(t.importer.Doc.Parts))
	byVariant := map[int]span{}
	for _, s := range slices.Backward(kept) {
		byVariant[s.Variant] = s.span
	}
	for _, s := range own {
		twin, ok := byVariant[s.Variant]
		for i := s.first; i < s.end && ok; i++ {
			if t.match[i] = twin; twin.end-twin.first == s.end-s.first {
				t.match[i] = t.original.part(twin.first + i - s.first)
			}
			t.gone[i] = t.importer.isContent(i)
		}
	}
}

// partKeys identifies each part by its text and the headings that it stands under.
func (f *file) partKeys() []string {
	keys := make([]string, 0, len(f.Doc.Parts))
	for _, block := range f.Doc.Blocks {
		chain := block.HeadingChain
		if outline := f.headings(); len(chain) > 0 && len(outline) > 0 && f.isTitle(&outline[0]) && len(keys) >= outline[0].part {
			chain = chain[1:] // the title is the file's own
		}
		place := strings.ToLower(strings.Join(chain, "\x00")) + "\x00"
		for _, part := range block.Parts {
			keys = append(keys, string(f.Doc.Canonical([]byte(place), part)))
		}
	}
	return keys
}

// markShortParts adds what is too short to be a site, where AGENTS.md has the
// same under the same headings.
func (t *twins) markShortParts() {
	inAgents := map[string]int{}
	for i, key := range t.original.partKeys() {
		inAgents[key] = i
	}
	for i, key := range t.importer.partKeys() {
		if twin, ok := inAgents[key]; ok && !t.gone[i] && t.importer.isContent(i) {
			t.match[i], t.gone[i] = t.original.part(twin), true
		}
	}
}

// keepWhatIsNeeded puts back the parts that the importer's own text depends on.
// Text that is said twice does no harm; a step missing from a list does.
func (t *twins) keepWhatIsNeeded() {
	f, at := t.importer, 0
	for _, block := range f.Doc.Blocks {
		for range block.Parts {
			t.gone[at] = t.gone[at] && !block.Ignored && !f.part(at).isManaged() && !t.match[at].isManaged()
			at++
		}
	}
	for first := 0; first < len(t.gone); {
		end := first + 1
		for f.isContent(end) && (f.leadsOn(end-1) || f.continuesSteps(end)) {
			end++
		}
		if slices.Contains(t.gone[first:end], false) {
			clear(t.gone[first:end])
		}
		first = end
	}
	for i := range t.gone {
		// A lead-in stays while any bullet of its list does.
		for item := i + 1; t.gone[i] && f.is(i, segment.Prose) && f.leadsOn(i) && f.is(item, segment.Item); item++ {
			t.gone[i] = t.gone[item]
		}
	}
	for part, labels := range f.definitionsOf().inPart {
		for _, l := range labels {
			if !t.gone[part] {
				t.gone[l.defined] = false
			}
		}
	}
}

// markEmptyFrames adds the headings, tags and rules that have nothing left in them.
func (t *twins) markEmptyFrames() {
	f := t.importer
	var open []int
	stays := -1 // the last part so far that stays
	for i, part := range f.Doc.Parts {
		switch {
		case part.Nesting > 0:
			open = append(open, i)
		case part.Nesting < 0 && len(open) > 0:
			opener := open[len(open)-1]
			if open = open[:len(open)-1]; stays < opener && !(span{f, opener, i + 1}).isManaged() {
				for n := opener; n <= i; n++ {
					t.gone[n] = true
				}
			} else {
				stays = i
			}
		case f.isRule(i):
			t.gone[i] = i == 0 || t.gone[i-1]
		case part.Kind == segment.Markup:
			t.gone[i] = t.match[i].file != nil && t.match[i].tagsBalance() && !f.part(i).isManaged()
			fallthrough
		case part.Kind != segment.Heading:
			if !t.gone[i] {
				stays = i
			}
		}
	}
	t.markEmptyHeadings()
}

func (t *twins) markEmptyHeadings() {
	f, next := t.importer, 0 // the level of what follows and stays
	for i := len(t.gone) - 1; i >= 0; i-- {
		one := f.part(i)
		switch {
		case t.gone[i], f.isRule(i):
		case f.is(i, segment.Heading):
			level := f.levelAt(i)
			emptied := next <= level && (t.match[i].file != nil || i+1 < len(t.gone) && t.gone[i+1])
			if t.gone[i] = emptied && !one.isManaged() && !t.isLinked(one); !t.gone[i] {
				next = level
			}
		default:
			next = f.levelAt(i)
		}
	}
}

// isLinked reports whether text that stays links to a heading.
func (t *twins) isLinked(heading span) bool {
	return slices.ContainsFunc(t.linksInto(t.importer, heading.anchors()), func(from origin) bool {
		part, _ := slices.BinarySearchFunc(t.importer.Doc.Parts, from.offset, func(p segment.Part, offset int) int { return int(p.End) - 1 - offset })
		return from.file != t.importer.File || part == len(t.gone) || !t.gone[part]
	})
}
