package plan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// A passage is some parts of a file.
type passage struct {
	file *file
	mdedit.Range
}

func (f *file) passage(part int) passage { return passage{f, f.Part(part)} }

func (f *file) whole() passage { return passage{f, f.Range(0, f.Len())} }

func (e passage) has(part int) bool { return e.From <= part && part < e.To }

// A trimming takes out of one copy the parts that its owner has. Every way that removes text is made of these.
type trimming struct {
	*consolidation
	own passage
	// behindLink is set if a pointer takes the place of what goes.
	behindLink bool
	match      map[int]match
	gone       map[int]bool
	why        hit // the first reason for which a part stays
}

// A match is the owner's part that has the same words as a copy's or, if it is
// not exact, the owner's whole text, in which the proof must find a counterpart.
type match struct {
	passage
	exact bool
}

// A partGuard returns why one part cannot go for its match, or no hit.
type partGuard func(own passage, kept match) hit

func (c *consolidation) newTrimming(own passage) *trimming {
	return &trimming{consolidation: c, own: own, match: map[int]match{}, gone: map[int]bool{}}
}

// against marks the parts that kept has, and that the guard and the text around them let go.
func (t *trimming) against(kept passage, guard partGuard) *trimming {
	f := t.own.file
	identical := t.own.To-t.own.From == kept.To-kept.From && bytes.Equal(t.own.Bytes(), kept.Bytes())
	for part := t.own.From; part < t.own.To; part++ {
		switch {
		case identical:
			t.offer(part, match{kept.file.passage(kept.From + part - t.own.From), true}, guard)
		case t.offerSame(part, kept, guard):
		case t.differences != wordForWord && f.isRule(part):
			t.offer(part, match{kept, false}, guard)
		}
	}
	t.keepWhatIsNeeded()
	return t
}

// isRule reports whether the proof would miss a part.
func (f *file) isRule(part int) bool {
	text := string(f.Text(part))
	return f.IsContent(part) && !strings.Contains(text, "<!--") && strings.ContainsFunc(text, prose.IsLetter) && !rules.IsContents(text)
}

// offerSame looks for a part in kept, and reports whether that has it word for word.
// A short one takes its meaning from its place, so it must follow the same part or heading.
func (t *trimming) offerSame(part int, kept passage, guard partGuard) bool {
	const selfContained = 6 // words
	f, key := t.own.file, t.own.file.key(part)
	candidates := slices.DeleteFunc(slices.Clone(kept.file.partsWith(key, kept)), func(n int) bool { return kept.file == f && t.own.has(n) })
	at := slices.IndexFunc(candidates, func(n int) bool { return t.match[part-1] == match{kept.file.passage(n - 1), true} })
	if at < 0 {
		at = slices.IndexFunc(candidates, func(n int) bool { return kept.file.block(n).BucketKey == f.block(part).BucketKey })
	}
	standsAlone := !f.Is(part, segment.Code) && wordCount(key) >= selfContained || kept != kept.file.whole()
	if at < 0 && (len(candidates) == 0 || !standsAlone) {
		return false
	}
	t.offer(part, match{kept.file.passage(candidates[max(at, 0)]), true}, guard)
	return true
}

func (t *trimming) offer(part int, kept match, guard partGuard) {
	own := t.own.file.passage(part)
	if t.match[part] = kept; !own.file.IsContent(part) {
		return
	}
	h := t.held[place{own.file, part}]
	if h.guard == nil {
		h = t.anyWayGuard(own, kept)
	}
	if h.guard == nil && guard != nil {
		h = guard(own, kept)
	}
	t.gone[part], t.why = h.guard == nil, cmp.Or(t.why, h)
}

// anyWayGuard returns why a part cannot go in any way.
func (p *Plan) anyWayGuard(own passage, kept match) hit {
	f := own.file
	if h := cmp.Or(own.unwritable(), kept.unreliable(), p.declaredGuard(own)); h.guard != nil {
		return h
	}
	if name := p.importIn(own); name != "" {
		return hit{guard: worksInPlace, detail: "@" + name}
	}
	if linker := p.linkerInto(f, own.Range, own.Anchors()); linker != "" {
		return hit{guard: linkedInto, detail: linker}
	}
	if f.block(own.From).Ignored {
		return hit{guard: markedToStay}
	}
	if kept.exact && own != kept.passage {
		return p.referenceGuard(own, kept.passage)
	}
	return hit{}
}

// keep puts back some parts.
func (t *trimming) keep(from, to int, why *guard) {
	for part := from; part < to; part++ {
		if t.gone[part] {
			t.gone[part], t.why = false, cmp.Or(t.why, hit{guard: why})
		}
	}
}

func (t *trimming) allGo(from, to int) bool {
	for part := from; part < to; part++ {
		if !t.gone[part] {
			return false
		}
	}
	return true
}

// leavesText reports whether some prose, item or code of a passage stays.
func (t *trimming) leavesText(e passage) bool {
	for part := e.From; part < e.To; part++ {
		if e.file.IsContent(part) && !t.gone[part] {
			return true
		}
	}
	return false
}

// bond returns why a part must go or stay with the one before it, or nil.
func (t *trimming) bond(part int) *guard {
	switch f := t.own.file; {
	case !f.IsContent(part) || !f.IsContent(part-1):
		return nil
	case f.ContinuesSteps(part), t.behindLink && !t.isSteered() && f.ContinuesBullets(part):
		return splitsList
	case f.IsIntroduced(part, t.behindLink) && (t.behindLink || !f.ContinuesBullets(part+1)):
		return leadInDangles
	case t.gone[part] != t.gone[part-1] && f.LeansBack(part):
		return introducesRest
	}
	return nil
}

// keepWhatIsNeeded puts back the parts that the file's own text depends on.
// Text that is said twice does no harm; a step missing from a list does.
func (t *trimming) keepWhatIsNeeded() {
	f, first := t.own.file, t.own.From
	for t.bond(first) != nil {
		first--
	}
	for first < t.own.To {
		end, why, inOrder := first+1, splitsList, true
		for ; t.bond(end) != nil; end++ {
			if t.gone[end] != t.gone[end-1] {
				why = t.bond(end)
			}
			isStep := f.ContinuesSteps(end) && t.differences == wordForWord
			inOrder = inOrder && (!isStep || t.match[end].From == t.match[end-1].To)
		}
		if why == leadInDangles && t.gone[first] {
			why = introducesRest
		}
		if !t.allGo(first, end) || !inOrder {
			t.keep(first, end, why)
		}
		first = end
	}
	for part := max(t.own.From-1, 0); part < t.own.To; part++ {
		t.keepLeadInWithList(part)
	}
	t.keepDefinitions()
	for _, run := range t.runs() {
		if !run.IsBalanced() || run.splitsRegion() {
			t.keep(run.From, run.To, splitsTag)
		}
	}
	if !t.takesAny() {
		t.why = cmp.Or(t.why, hit{guard: nothingInCommon})
	}
}

// keepLeadInWithList lets a lead-in go only with all that it introduces, and leaves none with nothing.
func (t *trimming) keepLeadInWithList(leadIn int) {
	f := t.own.file
	if !f.IsContent(leadIn) || !f.EndsOpen(leadIn) {
		return
	}
	end := leadIn + 2
	for f.ContinuesBullets(end) && !f.Is(leadIn, segment.Item) || t.bond(end) != nil {
		end++
	}
	switch listGoes := t.allGo(leadIn+1, end); {
	case !listGoes && (f.IsContent(leadIn+1) || t.match[leadIn+1].file == nil):
		t.keep(leadIn, leadIn+1, introducesRest)
	case listGoes && !t.gone[leadIn] && f.IsIntroduced(leadIn+1, t.behindLink):
		t.keep(leadIn+1, end, leadInDangles)
	}
}

// keepDefinitions keeps a reference link's definition while text that stays uses it.
func (t *trimming) keepDefinitions() {
	f := t.own.file
	if !bytes.Contains(t.own.Bytes(), []byte("]:")) {
		return
	}
	for part := range f.Len() {
		for _, defined := range f.DefinitionsFor(part) {
			if !t.gone[part] {
				t.keep(defined, defined+1, definitionApart)
			}
		}
	}
}

func (t *trimming) takesAny() bool { return len(t.runs()) > 0 }

// runs returns the longest passages that go.
func (t *trimming) runs() (runs []passage) {
	parts := make([]int, 0, len(t.gone))
	for part, gone := range t.gone {
		if gone {
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	for _, part := range parts {
		if last := len(runs) - 1; last >= 0 && runs[last].To == part {
			runs[last].To++
		} else {
			runs = append(runs, t.own.file.passage(part))
		}
	}
	return runs
}

func (t *trimming) wordsGone() (n int) {
	for _, run := range t.runs() {
		n += run.words()
	}
	return n
}

// words takes a line of code for one.
func (e passage) words() int {
	text, codeLines := e.Prose()
	return wordCount(text) + codeLines
}

// key is equal for parts that are the same word for word.
func (f *file) key(part int) string {
	if f.keys == nil {
		f.keys = make([]string, f.Len())
	}
	if f.keys[part] == "" {
		f.keys[part] = cmp.Or(rules.Key(f.Document, part), strings.TrimSpace(string(f.Text(part))))
	}
	return f.keys[part]
}

// partsWith returns the parts of a passage of f that have a key.
func (f *file) partsWith(key string, within passage) []int {
	if f.indexed != within {
		f.indexed, f.byKey = within, map[string][]int{}
		for part := within.From; part < within.To; part++ {
			f.byKey[f.key(part)] = append(f.byKey[f.key(part)], part)
		}
	}
	return f.byKey[key]
}

func (f *file) block(part int) *segment.Block { return &f.Doc.Blocks[rules.BlockOf(f.Doc, part)] }
