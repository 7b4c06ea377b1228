package plan

import (
	"cmp"
	"fmt"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
)

// A removal works out how the copies of an EXTRACT finding can go.
type removal struct {
	*Plan
	rank              int
	all               []*site
	sound             []*site
	homeDir, homeName string // the operator's choices, if any
}

// An option is one edit that would take some of the copies.
type option struct {
	kind    Kind
	removed []*site
	// text is the copy whose words survive: in place for a point or a drop, and
	// otherwise moved to the ancestor or to a new file in dir.
	text     *site
	ancestor *file
	dir      string
}

func (o *option) keepsInPlace() bool { return o.kind == Point || o.kind == Drop }

func (o *option) copies() int {
	switch {
	case o == nil:
		return 0
	case o.keepsInPlace():
		return len(o.removed)
	}
	return len(o.removed) - 1
}

// better returns the option that removes more copies; the first, in a tie.
func better(a, b *option) *option {
	if b.copies() > a.copies() {
		return b
	}
	return a
}

func (p *Plan) draftRemoval(rank int, homeDir, homeName string) *draft {
	f := &p.findings[rank]
	if f.Differs {
		return blocked(hit{guard: judgesDisagree})
	}
	sites, failed := p.removalSites(f)
	if failed != nil {
		return failed
	}
	r := &removal{Plan: p, rank: rank, all: sites, homeDir: homeDir, homeName: homeName}
	r.checkSites()
	var best *option
	if homeDir == "" {
		best = r.chainOption()
	}
	best = better(better(best, r.sharedOption()), r.sameFileOption())
	r.explainRest(best)
	if best == nil {
		return blocked(hitsOf(sites)...)
	}
	var d *draft
	if best.kind == Hoist {
		d = r.draftHoist(best)
	} else {
		d = r.draftPointers(best)
	}
	action := d.offer.Action
	action.Kind, action.CopiesRemoved = best.kind, best.copies()
	action.Notes = append(action.Notes, wordingNotes(best)...)
	d.offer = offering(action, sites)
	return d
}

func (p *Plan) removalSites(f *classify.Finding) ([]*site, *draft) {
	sites, failed := p.sites(f)
	if failed == nil && !hasVariants(sites) {
		trim(sites)
	}
	return sites, failed
}

func hasVariants(sites []*site) bool {
	return slices.ContainsFunc(sites, func(s *site) bool { return s.Variant != sites[0].Variant })
}

// checkSites applies the guards that look at one site at a time.
func (r *removal) checkSites() {
	r.checkMirrors(r.all)
	for _, s := range r.all {
		s.checkWritable()
		if s.Protected {
			s.block(protectedText, "")
		}
		if s.file.isUsedAsIs() {
			s.block(usedAsIs, "")
		}
		if s.file.isPasted {
			s.block(pasted, "")
		}
		r.checkOverlap(r.rank, s, claim{s.Range, true})
		if s.sound = s.free(); s.sound {
			r.sound = append(r.sound, s)
		}
	}
	for _, copies := range groupBy(r.sound, func(s *site) int { return s.Variant }) {
		refs, wording := readReferences(copies[0].Range), readWording(copies[0].Body())
		for _, s := range copies {
			s.refs, s.wording = refs, wording
			s.meaning = r.meaningOf(s)
			r.checkRemovable(s)
		}
	}
}

func (r *removal) checkRemovable(s *site) {
	r.checkOverlap(r.rank, s, claim{Range: s.Range})
	if g := s.edgeGuard(!s.file.isChained()); g != nil {
		s.block(g, "")
	}
	if s.file.Kind != agents.Memory {
		if placeholder := cmp.Or(s.placeholder(), r.attachment(s)); placeholder != "" {
			s.block(worksInPlace, placeholder)
		}
	}
	if s.file.Loading != corpus.Always {
		s.checkPointer()
	}
	if !s.refs.readable {
		s.block(tooManyLinks, "")
	}
	if borrowed, lent := s.CrossingLabels(); len(borrowed)+len(lent) > 0 {
		s.block(definitionApart, append(borrowed, lent...)[0])
	}
	if linker := r.linkerInto(s.file, s.Body(), s.Body().Anchors()); linker != "" {
		s.block(linkedInto, linker)
	}
}

// leave records why one kind of edit cannot take these sites.
func leave(sites []*site, g *guard, detail string) {
	for _, s := range sites {
		s.ifLeft = append(s.ifLeft, hit{g, s, detail})
	}
}

// explainRest gives a reason to the sites that best, which may be nil, leaves out.
func (r *removal) explainRest(best *option) {
	taken := map[*site]bool{}
	if best != nil {
		best.text.hits, taken[best.text] = nil, true
		for _, s := range best.removed {
			taken[s] = true
		}
	}
	rest := filter(r.sound, func(s *site) bool { return !taken[s] })
	for _, s := range rest {
		s.hits = append(s.hits, s.ifLeft...)
		switch {
		case s.file.Loading == corpus.Always && !s.hasKin:
			s.block(staysLoaded, "")
		case s.file.CannotRead:
			s.block(cannotRead, "")
		}
	}
	if best == nil {
		r.explainLoners()
		return
	}
	for _, s := range rest {
		r.explainGap(s, best.text)
		if s.free() {
			s.block(loadedApart, best.text.Path)
		}
	}
}

// explainLoners says what keeps apart sites of which no two could be joined.
func (r *removal) explainLoners() {
	if len(r.sound) < 2 {
		return
	}
	// Two copies that ship together are not kept apart by the units of the others.
	linkable := filter(r.sound, func(s *site) bool { return s.file.Loading != corpus.Always })
	if units := groupBy(linkable, func(s *site) string { return s.file.unit }); len(units) > 1 {
		for _, unit := range units {
			if s := unit[0]; len(unit) == 1 && s.file.unit != "." && r.homeDir == "" {
				s.block(shipsAlone, s.file.unit)
			}
		}
	}
	if meanings := groupBy(r.sound, func(s *site) string { return s.meaning }); len(meanings) > 1 {
		s := meanings[1][0]
		s.block(linkMeansAnother, r.firstDifference(s, meanings[0][0]))
	}
	if len(hitsOf(r.all)) == 0 {
		r.sound[1].block(loadedApart, r.sound[0].Path)
	}
}

// explainGap says what keeps a site from sharing the text of another.
func (r *removal) explainGap(s, other *site) {
	if s.file.unit != other.file.unit && s.file.Loading != corpus.Always && r.homeDir == "" {
		unit := s.file.unit
		if unit == "." {
			unit = other.file.unit
		}
		s.block(shipsAlone, unit)
	}
	if s.meaning != other.meaning {
		s.block(linkMeansAnother, r.firstDifference(s, other))
	}
}

// wordingNotes list every line that goes, or comes, where the copies differ.
func wordingNotes(o *option) []string {
	var notes []string
	others := filter(o.removed, func(s *site) bool { return s.Variant != o.text.Variant })
	for _, variant := range groupBy(others, func(s *site) int { return s.Variant }) {
		notes = append(notes, lineNotes(listed(pathsOf(variant)), variant[0].Bytes(), o.text.Bytes())...)
	}
	return notes
}

func lineNotes(paths string, before, after []byte) (notes []string) {
	for _, line := range linesOnlyIn(before, after) {
		notes = append(notes, fmt.Sprintf("Lost from %s: %s", paths, line))
	}
	for _, line := range linesOnlyIn(after, before) {
		notes = append(notes, fmt.Sprintf("New to %s: %s", paths, line))
	}
	return notes
}

func isAnchor(s *site) bool { return s.Variant == 0 }

func firstAnchor(sites []*site) *site {
	if i := slices.IndexFunc(sites, isAnchor); i >= 0 {
		return sites[i]
	}
	return nil
}
