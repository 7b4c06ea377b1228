package plan

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// markSites marks the prose, items and code of the sites as going.
func (t *importPair) markSites(own, kept []*site) {
	t.match, t.gone = make([]mdedit.Span, len(t.importer.Doc.Parts)), make([]bool, len(t.importer.Doc.Parts))
	byVariant := map[int]mdedit.Span{}
	for _, s := range slices.Backward(kept) {
		byVariant[s.Variant] = s.Span
	}
	for _, s := range own {
		same, ok := byVariant[s.Variant]
		for i := s.From; i < s.To && ok; i++ {
			if t.match[i] = same; same.To-same.From == s.To-s.From {
				t.match[i] = t.original.Part(same.From + i - s.From)
			}
			t.gone[i] = t.importer.IsContent(i)
		}
	}
}

// partKeys identifies each part by its text and the headings that it stands under.
func (f *file) partKeys() []string {
	keys := make([]string, 0, len(f.Doc.Parts))
	for _, block := range f.Doc.Blocks {
		chain := block.HeadingChain
		if outline := f.Headings(); len(chain) > 0 && len(outline) > 0 && f.IsTitle(&outline[0]) && len(keys) >= outline[0].Part {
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
func (t *importPair) markShortParts() {
	inAgents := map[string]int{}
	for i, key := range t.original.partKeys() {
		inAgents[key] = i
	}
	for i, key := range t.importer.partKeys() {
		if same, ok := inAgents[key]; ok && !t.gone[i] && t.importer.IsContent(i) {
			t.match[i], t.gone[i] = t.original.Part(same), true
		}
	}
}

// keepWhatIsNeeded puts back the parts that the importer's own text depends on.
// Text that is said twice does no harm; a step missing from a list does.
func (t *importPair) keepWhatIsNeeded() {
	f, at := t.importer, 0
	for _, block := range f.Doc.Blocks {
		for range block.Parts {
			t.gone[at] = t.gone[at] && !block.Ignored && !f.isManaged(f.Part(at)) && !t.original.isManaged(t.match[at])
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
func (t *importPair) markEmptyFrames() {
	f := t.importer
	var open []int
	stays := -1 // the last part so far that stays
	for i, part := range f.Doc.Parts {
		switch {
		case part.Nesting > 0:
			open = append(open, i)
		case part.Nesting < 0 && len(open) > 0:
			opener := open[len(open)-1]
			if open = open[:len(open)-1]; stays < opener && !f.isManaged(f.Span(opener, i+1)) {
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

func (t *importPair) markEmptyHeadings() {
	f, next := t.importer, 0 // the level of what follows and stays
	for i := len(t.gone) - 1; i >= 0; i-- {
		one := f.Part(i)
		switch {
		case t.gone[i], f.IsRule(i):
		case f.Is(i, segment.Heading):
			level := f.LevelAt(i)
			emptied := next <= level && (t.match[i].Doc != nil || i+1 < len(t.gone) && t.gone[i+1])
			if t.gone[i] = emptied && !f.isManaged(one) && !t.isLinked(one); !t.gone[i] {
				next = level
			}
		default:
			next = f.LevelAt(i)
		}
	}
}

// isLinked reports whether text that stays links to a heading.
func (t *importPair) isLinked(heading mdedit.Span) bool {
	return slices.ContainsFunc(t.linksInto(t.importer, heading.Anchors()), func(from origin) bool {
		part, _ := slices.BinarySearchFunc(t.importer.Doc.Parts, from.offset, func(p segment.Part, offset int) int { return int(p.End) - 1 - offset })
		return from.file != t.importer.File || part == len(t.gone) || !t.gone[part]
	})
}
