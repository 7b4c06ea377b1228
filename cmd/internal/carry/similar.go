package carry

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/segment/splice"
)

// A Similar place holds an edit's old words without being a copy. It fails no gate, and is written only on request.
type Similar struct {
	Place
	Text    string `json:"-"` // its first line
	patches []splice.Edit
}

// Writable reports whether the edit has one plain meaning there.
func (s Similar) Writable() bool { return len(s.patches) > 0 }

// A sighting is a similar place that is not yet listed under its edit.
type sighting struct {
	Similar
	of      *original
	mention *mention // nil for a sentence
	// slight is set if it rests on a few words, with nothing alike beside them.
	slight bool
}

// A similarSearch looks for the similar places in each file that the search for copies reads.
type similarSearch struct {
	*Plan
	sentences sentenceSearch
	names     []*mention
	runs      map[uint64][]*mention // by the words of their first run of lines
	// clues spare most files the cost of being cut into tokens.
	clues []clue
}

func (p *Plan) newSimilarSearch() *similarSearch {
	s := &similarSearch{Plan: p, sentences: newSentenceSearch(), runs: map[uint64][]*mention{}}
	if !p.seeksSimilar {
		return s
	}
	s.addFileNames()
	for _, d := range p.uniques {
		if o := d.originals[0]; !o.followsOwnFile {
			s.clues = append(s.clues, s.sentences.add(o)...)
		}
	}
	for _, e := range p.edited {
		if e.Carried && e.Before != "" && p.syncedFrom[e.Path] == "" {
			s.addNames(e)
			s.addRuns(e)
		}
	}
	return s
}

func (s *similarSearch) mayBeIn(source string) bool {
	return len(s.clues) > maxClues || slices.ContainsFunc(s.clues, func(c clue) bool { return c.isIn(source) }) ||
		slices.ContainsFunc(s.names, func(m *mention) bool { return strings.Contains(source, m.old) })
}

// sightingsIn returns the similar places of a target as it is now, the surest first.
func (s *similarSearch) sightingsIn(t *target) []sighting {
	if !s.seeksSimilar || t.midMerge {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(s.sentences.in(s.Plan, t), s.namesIn(t), s.runsIn(t)), func(l sighting) bool {
		return s.skip(t.path, l.StartLine) != "" || s.isOwnSection(t.path, t.now, t.now.tokenOnLine(l.StartLine))
	})
}

// A clue is the longest words of some text. A place that is like it has two of them close together.
type clue struct {
	words []string
	reach int // bytes
}

func (t *text) clueTo(s span) clue {
	const most = 3
	var words []string
	for i := s.from; i < s.to; i++ {
		if t.tokens[i].kind == word && t.tokens[i].weight > 0 && !slices.Contains(words, t.tokenText(i)) {
			words = append(words, t.tokenText(i))
		}
	}
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return clue{words[:min(len(words), most)], 2 * len(t.excerpt(s))}
}

func (c clue) isIn(source string) bool {
	if len(c.words) < 2 {
		return len(c.words) == 0 || strings.Contains(source, c.words[0])
	}
	for n, first := range c.words[:len(c.words)-1] {
		for at := range occurrences(source, first) {
			near := source[max(at-c.reach, 0):min(at+c.reach, len(source))]
			if slices.ContainsFunc(c.words[n+1:], func(other string) bool { return strings.Contains(near, other) }) {
				return true
			}
		}
	}
	return false
}

func (p Place) overlaps(other Place) bool {
	return p.Path == other.Path && p.StartLine <= other.EndLine && other.StartLine <= p.EndLine
}

// listSimilar files each sighting under its edit, unless the place is listed already.
func (p *Plan) listSimilar(targets []*target) {
	dropStock(targets)
	editOf, copies := p.editsByChange(targets), map[string][]Copy{}
	for _, e := range p.Edits {
		for _, c := range e.Copies {
			copies[c.Path] = append(copies[c.Path], c)
		}
	}
	for _, t := range targets {
		p.finishRenames(t, editOf)
		t.holdBackRivals()
		var listed []Place
		for _, l := range t.sightings {
			var e *Edit
			if l.of != nil {
				e = editOf[l.of.uniqueChange]
			} else {
				e = l.mention.edit
			}
			inConflict := slices.ContainsFunc(copies[t.path], func(c Copy) bool { return c.State == Conflict && c.overlaps(l.Place) })
			switch isRun := l.mention != nil && l.mention.isRun; {
			case e == nil, inConflict, !isRun && slices.ContainsFunc(e.Copies, func(c Copy) bool { return c.overlaps(l.Place) }):
			case isRun && (slices.ContainsFunc(listed, l.overlaps) || p.arrives(t, l, copies[t.path])):
			default:
				if len(e.Copies)+len(e.Similar) == 0 {
					p.Edits = append(p.Edits, e)
				}
				l.Text, _, _ = strings.Cut(t.now.source[t.now.lineStarts()[l.StartLine-1]:], "\n")
				e.addSimilar(l.Similar)
				listed = append(listed, l.Place)
			}
		}
	}
	for _, e := range p.Edits {
		slices.SortFunc(e.Similar, func(a, b Similar) int { return cmp.Or(cmp.Compare(a.Path, b.Path), a.StartLine-b.StartLine) })
	}
	sortEdits(p.Edits)
}

// dropStock leaves out a few words that stand all over the tree, such as a setting or an import, which each file chose for itself.
func dropStock(targets []*target) {
	const mostFiles = 10
	files := map[*original]map[string]bool{}
	for _, t := range targets {
		for _, l := range t.sightings {
			if !l.slight {
				continue
			}
			if files[l.of] == nil {
				files[l.of] = map[string]bool{}
			}
			files[l.of][t.path] = true
		}
	}
	for _, t := range targets {
		t.sightings = slices.DeleteFunc(t.sightings, func(l sighting) bool { return l.slight && len(files[l.of]) > mostFiles })
	}
}

// holdBackRivals leaves to a person each similar place that two edits would change in different ways.
func (t *target) holdBackRivals() {
	type patch struct {
		splice.Edit
		sighting int
	}
	var patches []patch
	for n, l := range t.sightings {
		for _, e := range l.patches {
			if l.mention == nil {
				patches = append(patches, patch{e, n})
			}
		}
	}
	slices.SortStableFunc(patches, func(a, b patch) int { return a.Start - b.Start })
	for n, a := range patches {
		for _, b := range patches[n+1:] {
			if b.Start > a.End {
				break
			}
			if a.sighting != b.sighting && a.Edit != b.Edit {
				t.sightings[a.sighting].patches, t.sightings[b.sighting].patches = nil, nil
			}
		}
	}
}

// editsByChange has an edit for each change that has copies or sightings. Changes to one sentence share theirs.
func (p *Plan) editsByChange(targets []*target) map[*uniqueChange]*Edit {
	editOf, sighted := map[*uniqueChange]*Edit{}, map[*uniqueChange]bool{}
	for _, e := range p.Edits {
		for _, d := range e.uniques {
			editOf[d] = e
		}
	}
	for _, t := range targets {
		for _, l := range t.sightings {
			if l.of != nil {
				sighted[l.of.uniqueChange] = true
			}
		}
	}
	var last *original
	for _, d := range p.uniques {
		if o := d.originals[0]; editOf[d] == nil && sighted[d] && !p.lost[d] {
			e := &Edit{}
			if last != nil && last.file == o.file && o.old.from < o.file.before.sentences(last.old).to {
				e = editOf[last.uniqueChange]
			}
			e.uniques, editOf[d], last = append(e.uniques, d), e, o
			e.describe()
		}
	}
	return editOf
}

func (e *Edit) addSimilar(s Similar) {
	n := slices.IndexFunc(e.Similar, func(other Similar) bool { return other.overlaps(s.Place) })
	if n < 0 {
		e.Similar = append(e.Similar, s)
		return
	}
	same := &e.Similar[n]
	same.StartLine, same.EndLine, same.patches = min(same.StartLine, s.StartLine), max(same.EndLine, s.EndLine), append(same.patches, s.patches...)
}

// arrives reports whether a run of lines gets its new text from the copies in it, or one of them says why not.
func (p *Plan) arrives(t *target, l sighting, copies []Copy) bool {
	var patches []splice.Edit
	for _, c := range copies {
		if c.overlaps(l.Place) && c.State != Patch {
			return true
		}
		patches = append(patches, c.patches...)
	}
	inOwnTerms := slices.ContainsFunc(t.found, func(fc foundCopy) bool { return fc.in.File != fc.file.File })
	return patches != nil && (inOwnTerms || !l.Writable() || strings.Contains(withLineEnds(p.patched(t, patches), "\n"), l.mention.new))
}

// CanTakeSimilar reports whether some similar place is writable, and no other edit to the same words is its rival.
func (e *Edit) CanTakeSimilar() bool {
	return !e.Contested() && !slices.ContainsFunc(e.Copies, Copy.HasOwnWords) && slices.ContainsFunc(e.Similar, Similar.Writable)
}

// TakeSimilar makes copies of the similar places of an edit that are wanted, and that it can change without breaking them.
func (p *Plan) TakeSimilar(e *Edit, wanted func(Similar) bool) {
	canTake := e.CanTakeSimilar()
	e.Similar = slices.DeleteFunc(e.Similar, func(s Similar) bool {
		if !s.Writable() || !canTake || !wanted(s) {
			return false
		}
		c, t := Copy{Place: s.Place, State: Patch, patches: s.patches}, p.targets[s.Path]
		if broken := p.Breaks(t.path, t.now.source, p.patched(t, slices.Clone(s.patches))); len(broken) > 0 {
			c.Reason = reasonBreaks + broken[0]
		}
		if c.Reason = cmp.Or(p.unwritable(s.Path, true), c.Reason); c.Reason != "" {
			c.State = Skipped
		} else {
			c.Reason = "only similar"
		}
		// It goes first, so that a whole run of lines takes the place of the patches within it.
		e.Copies, p.tookSimilar = slices.Insert(e.Copies, 0, c), true
		return true
	})
}
