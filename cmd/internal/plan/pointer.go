package plan

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
)

// A pointing is one edit that would put pointers in place of some copies.
type pointing struct {
	// text is the copy whose words survive: where it stands or, if dir is set, in a new file there.
	text *site
	dir  string
	cuts []cut
}

// saves counts the words that the repository would no longer hold twice.
func (o *pointing) saves() (words int) {
	if o == nil || len(o.cuts) == 0 {
		return 0
	}
	for _, cut := range o.cuts {
		if cut.site != o.text {
			words += cut.wordsGone()
		}
	}
	return words
}

// better returns the pointing that saves more; the first, in a tie.
func better(a, b *pointing) *pointing {
	if b.saves() > a.saves() {
		return b
	}
	return a
}

// pointer replaces what copies have in common with a line that names the owner.
func (c *consolidation) pointer(sites []*site) *draft {
	if c.finding.Kind() != classify.Copies {
		return nil
	}
	unjudged, all := !c.isExtract() && c.Choice == (Choice{}), sites
	groups := c.together(filter(c.uncovered(sites), func(s *site) bool { return !unjudged || s.file.instructs() }))
	if unjudged {
		if groups = slices.DeleteFunc(groups, func(group []*site) bool { return !haveCore(group) }); len(groups) == 0 {
			return nil
		}
		sites = slices.Concat(groups...)
	}
	for _, s := range sites {
		c.checkPointer(s)
	}
	var best *pointing
	for _, unit := range groups {
		for _, group := range c.byMeaning(unit) {
			if c.Home+c.Name == "" {
				best = better(best, c.pointAtCopy(group))
			}
			if best == nil || !c.isSteered() && c.Owner == "" || c.Owner == "" && len(best.cuts) < len(group)-1 {
				best = better(best, c.extract(group))
			}
		}
	}
	if best == nil {
		c.explainLoners(sites)
		return blockedOrNil(hitsOf(sites))
	}
	taken := append(sitesOf(best.cuts), best.text)
	// With no verdict, a pointer in some copies and the text in their siblings is worse than either.
	if unjudged && slices.ContainsFunc(sites, func(s *site) bool { return s.file.unit == best.text.file.unit && !slices.Contains(taken, s) }) {
		return nil
	}
	return c.offering(c.draftPointers(best), all, taken)
}

// haveCore is a quick test of whether a copy may share half of its text with one in another file. Most like texts do not.
func haveCore(sites []*site) bool {
	if inOneFile(sites) {
		return false
	}
	first := map[string]*file{}
	for _, s := range sites {
		shared, all := 0, 0
		for part := s.From; part < s.To; part++ {
			text := string(s.file.Part(part).Canonical())
			if all += len(text); cmp.Or(first[text], s.file) != s.file {
				shared += len(text)
			} else {
				first[text] = s.file
			}
		}
		if 3*shared > all {
			return true
		}
	}
	return false
}

// together groups the sites that are installed together. The operator's word makes all of them so.
func (c *consolidation) together(sites []*site) [][]*site {
	return groupBy(sites, func(s *site) string {
		if c.isSteered() {
			return "."
		}
		return s.file.unit
	})
}

// byMeaning parts identical copies whose links and paths lead to different files.
func (c *consolidation) byMeaning(sites []*site) [][]*site {
	if len(sites) < 2 {
		return nil
	}
	if c.isSteered() || hasVariants(sites) {
		return [][]*site{sites}
	}
	return groupBy(sites, func(s *site) string { return c.meaningOf(s.passage) })
}

// pointAtCopy makes one of the copies the owner, where it stands.
func (c *consolidation) pointAtCopy(group []*site) *pointing {
	homes := filter(group, func(s *site) bool { return c.mayOwn(s) && s.unreliable().guard == nil && c.canBeHome(s, group) })
	if len(homes) == 0 {
		if len(group) > 1 && inOneFile(group) {
			group[1].block(noHeadingToLink, "")
		}
		return nil
	}
	o := &pointing{text: slices.MinFunc(homes, func(a, b *site) int { return cmp.Or(homeRank(a)-homeRank(b), len(b.Bytes())-len(a.Bytes())) })}
	for _, s := range group {
		if section := s.repeatedSection(o.text); section.file != nil && !c.isSteered() {
			s.block(headingTwice, section.title())
		}
		if s == o.text || !c.canPoint(s, o.text.Path) {
			continue
		}
		t := c.trimForPointer(s, o.text, nil)
		// A pointer to a section that is mostly about something else would mislead.
		if t != nil && !c.isSteered() && 2*t.wordsGone() < o.text.words() {
			s.block(nothingInCommon, "")
		} else if t != nil {
			o.cuts = append(o.cuts, cut{s, t})
		}
	}
	return o
}

// canBeHome reports whether the other copies may point at this one. A guide to
// one subject is no home for a guide to its sibling, unless that cites it already.
func (c *consolidation) canBeHome(home *site, group []*site) bool {
	f, h := home.file, home.Section()
	isRoot := f.dir == "." && agents.IsRootFile(f.Path)
	switch {
	case c.corpus.Config.Pointer != "": // its line may include the whole file
		return home.IsWholeFile() && f.Kind <= agents.Reference
	case c.Owner != "":
		return true
	case !home.IsWholeFile() && (h == nil || !f.HasOwnAnchor(h)):
		return false
	case inOneFile(group):
		return true
	case f.Kind > agents.Reference && !isRoot, f.isUsedAsIs(), f.isPasted:
		return false
	}
	return home.IsWholeFile() || !slices.ContainsFunc(group, func(s *site) bool {
		isSibling := s.file != f && s.file.Kind == f.Kind && strings.Count(s.Path, "/") == strings.Count(home.Path, "/")
		return isSibling && !isRoot && (s.file.name == f.name || !s.file.cites(f.name))
	})
}

// cites reports whether the text names a file of that name.
func (f *file) cites(name string) bool {
	return slices.ContainsFunc([]string{"(", "/", "`", " "}, func(before string) bool { return bytes.Contains(f.Doc.Source, []byte(before+name)) })
}

// homeRank puts a whole file before a section, then the shallower file, and then the one that more agents read.
func homeRank(s *site) int {
	const section, level = 10_000, 100
	rank := level*strings.Count(s.Path, "/") + importRank(s.file)
	if !s.IsWholeFile() {
		rank += section
	}
	return rank
}

// canPoint reports whether a site's text may go behind a pointer to a file, and tells it if not.
func (c *consolidation) canPoint(s *site, home string) bool {
	if s.file.isRecord {
		return false
	}
	if s.file.Loading == corpus.Always && s.Path != home && !c.isSteered() {
		s.block(staysLoaded, "")
	} else if way, g := c.wayTo(s.file, home); way == "" {
		s.block(g, "")
	} else if s.file.CannotRead && s.Path != home {
		s.block(cannotRead, "")
	}
	return s.free()
}

// extract moves to a new file the parts of one copy that the others have too.
func (c *consolidation) extract(group []*site) *pointing {
	if inOneFile(group) && c.Home == "" {
		return nil
	}
	movable := filter(group, func(s *site) bool { return c.canPoint(s, path.Join(s.file.dir, probeName)) })
	if len(movable) < 2 || !slices.ContainsFunc(movable, c.mayOwn) {
		return nil
	}
	unit := movable[0].file.unit
	if c.isSteered() {
		unit = ""
	}
	o := &pointing{dir: cmp.Or(c.Home, c.homes.folderFor(folderOver(movable), unit))}
	if o.dir == "" {
		movable[0].block(noPlaceForHome, movable[0].file.unit)
		return nil
	}
	movable = filter(movable, func(s *site) bool { return c.canPoint(s, path.Join(o.dir, probeName)) })
	for len(movable) > 1 && o.cuts == nil && slices.ContainsFunc(movable, c.mayOwn) {
		o.text = c.bestText(movable)
		movable = filter(movable, func(s *site) bool { return s != o.text })
		o.cuts = c.commonCore(o, movable)
	}
	return o
}

// bestText returns the copy whose wording a new file takes: the commonest or, where counterparts go too, the fullest.
func (c *consolidation) bestText(sites []*site) *site {
	return slices.MinFunc(filter(sites, c.mayOwn), func(a, b *site) int {
		if c.differences == sameFacts {
			return len(b.Bytes()) - len(a.Bytes())
		}
		return a.Variant - b.Variant
	})
}

// commonCore returns the cuts of the text and of the copies that go with it, or nil. Word for word, the new
// file holds only what they all lose, so that none gains a rule. A copy joins if that saves more than it costs.
func (c *consolidation) commonCore(o *pointing, others []*site) []cut {
	var core map[int]bool // parts of the text; nil for all
	inCore := func(_ passage, kept match) hit {
		if core != nil && kept.exact && !core[kept.From] {
			return hit{guard: nothingInCommon}
		}
		return c.movedGuard(kept, o.dir)
	}
	own := c.trimForPointer(o.text, o.text, inCore)
	if own == nil {
		return nil
	}
	core = own.matched()
	cuts := []cut{{o.text, own}}
	for _, s := range others {
		t := c.trimForPointer(s, o.text, inCore)
		if t == nil {
			continue
		}
		if c.differences != wordForWord || maps.Equal(t.matched(), core) {
			cuts = append(cuts, cut{s, t})
			continue
		}
		wider := core
		core = t.matched()
		if narrower := c.recut(cuts, o.text, inCore, core); narrower != nil && len(cuts)*t.wordsGone() > (len(cuts)-1)*cuts[0].wordsGone() {
			cuts = append(narrower, cut{s, t})
		} else {
			core = wider
			s.block(cmp.Or(t.why.guard, nothingInCommon), t.why.detail)
		}
	}
	if len(cuts) < 2 {
		return nil
	}
	return cuts
}

// recut trims some copies again, and returns nil unless each then loses just the core.
func (c *consolidation) recut(cuts []cut, text *site, guard partGuard, core map[int]bool) (again []cut) {
	for _, old := range cuts {
		trial := *old.site // so that a failure leaves no mark
		t := c.trimForPointer(&trial, text, guard)
		if t == nil || !maps.Equal(t.matched(), core) {
			return nil
		}
		again = append(again, cut{old.site, t})
	}
	return again
}

// matched returns the owner's parts for which the copy's go.
func (t *trimming) matched() map[int]bool {
	parts := map[int]bool{}
	for part, kept := range t.match {
		if t.gone[part] && t.own.file.IsContent(part) {
			parts[kept.From] = true
		}
	}
	return parts
}

// trimForPointer returns what a copy loses to a pointer. If that is too little, it returns nil and tells the site why.
func (c *consolidation) trimForPointer(s, text *site, guard partGuard) *trimming {
	t := c.newTrimming(passage{s.file, s.Body()})
	t.behindLink = true
	t.against(passage{text.file, text.Body()}, func(own passage, kept match) hit {
		if name := c.placeholderIn(own); name != "" {
			return hit{guard: worksInPlace, detail: name}
		} else if guard != nil {
			return guard(own, kept)
		}
		return hit{}
	})
	least := minSteeredWords
	if !c.isSteered() {
		least = max(minPointedWords, t.own.words()/2)
		t.keepScraps()
	}
	if t.wordsGone() < least {
		why := cmp.Or(t.why, hit{guard: tooShort})
		s.block(why.guard, why.detail)
		return nil
	}
	t.takeEmptyFrames(t.own)
	return t
}

// keepScraps keeps each stretch between a copy's own parts that is too short to make sense in another file.
func (t *trimming) keepScraps() {
	f := t.own.file
	for from := t.own.From; from < t.own.To; {
		to := from
		for to < t.own.To && (t.gone[to] || !f.IsContent(to)) {
			to++
		}
		if to > from && (passage{f, f.Range(from, to)}).words() < minPointedWords {
			t.keep(from, to, tooShort)
		}
		from = to + 1
	}
	// A pointer stands where the text began, so the order holds only if little of the copy's own lies within that.
	if runs, own := t.runs(), 0; len(runs) > 1 {
		for part := runs[0].From; part < runs[len(runs)-1].To; part++ {
			if f.IsContent(part) && !t.gone[part] {
				own++
			}
		}
		if own > 1 {
			t.keep(t.own.From, t.own.To, nothingInCommon)
		}
	}
}

// explainLoners says what keeps apart sites of which no two could be joined.
func (c *consolidation) explainLoners(sites []*site) {
	linkable := filter(sites, func(s *site) bool { return s.file.Loading != corpus.Always && s.unreliable().guard == nil })
	units := c.together(linkable)
	for _, unit := range units {
		// Two copies that ship together are not kept apart by the units of the others.
		if s := unit[0]; len(units) > 1 && len(unit) == 1 && s.file.unit != "." {
			s.block(shipsAlone, s.file.unit)
		} else if meanings := c.byMeaning(unit); len(meanings) > 1 {
			h := c.referenceGuard(meanings[1][0].passage, meanings[0][0].passage)
			meanings[1][0].block(linkMeansAnother, cmp.Or(h.detail, "A link"))
		}
	}
	for _, s := range sites {
		if s.file.Loading == corpus.Always && !c.isSteered() && s.free() && !inOneFile(sites) {
			s.block(staysLoaded, "")
		}
	}
}
