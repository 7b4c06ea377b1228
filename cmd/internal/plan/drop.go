package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// draftCopies offers a drop, which needs only that the text stays loaded, and else
// what an EXTRACT allows.
func (p *Plan) draftCopies(rank int) *draft {
	f := &p.findings[rank]
	movable := f.Verdict == classify.Extract && !f.InlineMandatory
	drop, weak := p.draftDrop(rank, movable)
	dropping := drop != nil && drop.offer.Action != nil
	switch {
	case dropping && (!weak || !movable):
		return drop
	case !movable:
		return &draft{}
	}
	if d := p.draftRemoval(rank, "", ""); d.offer.Action != nil || drop == nil || weak && !dropping {
		return d
	}
	return drop
}

// draftDrop returns nil if no two copies are loaded together. A drop is weak if
// it is within one file and between headings, where a pointer would say more.
func (p *Plan) draftDrop(rank int, reworded bool) (d *draft, weak bool) {
	f, loaded := &p.findings[rank], 0
	for _, s := range f.Sites {
		if file := p.corpus.File(s.Path); file != nil && file.Loading == corpus.Always {
			loaded++
		}
	}
	if loaded < 2 || f.Differs {
		return nil, false
	}
	sites, failed := p.removalSites(f)
	if failed != nil {
		return nil, false
	}
	r := &removal{Plan: p, rank: rank, all: sites}
	best, related := r.dropOption(reworded)
	if len(related) == 0 {
		return nil, false
	}
	weak = inOneFile(related) && slices.ContainsFunc(related, func(s *site) bool { return !slices.Equal(s.HeadingChain, related[0].HeadingChain) })
	for _, s := range sites {
		switch {
		case best != nil && (s == best.text || slices.Contains(best.removed, s)):
			s.hits = nil
		case best != nil && s.free() && len(s.ifLeft) == 0:
			s.block(loadedApart, best.text.Path)
		default:
			s.hits = append(s.hits, s.ifLeft...)
		}
	}
	if best == nil {
		return blocked(hitsOf(related)...), weak
	}
	d = r.draftDropped(best)
	d.offer = offering(d.offer.Action, sites)
	return d, weak
}

// dropOption returns the drop that removes the most copies, and the sites that are loaded with another.
func (r *removal) dropOption(reworded bool) (best *option, related []*site) {
	r.checkMirrors(r.all)
	paths := map[string]int{}
	for _, s := range r.all {
		paths[s.Path]++
	}
	// Most copies are never loaded together, and reading what each refers to is costly.
	if !slices.ContainsFunc(r.all, func(s *site) bool {
		return r.canLoseText(s.file) && slices.ContainsFunc(r.loadedWith(s.file), func(name string) bool { return paths[name] > 1 || name != s.Path && paths[name] > 0 })
	}) {
		return nil, nil
	}
	inFile := map[string][]*site{}
	for _, s := range filter(r.all, func(s *site) bool { return s.file.Loading == corpus.Always }) {
		s.checkWritable()
		r.checkOverlap(r.rank, s, claim{s.Range, true})
		s.sound, s.refs = s.free(), readReferences(s.Range)
		s.meaning, inFile[s.Path] = r.meaningOf(s), append(inFile[s.Path], s)
	}
	options, isRelated := map[*site]*option{}, map[*site]bool{}
	for _, s := range filter(r.all, func(s *site) bool { return r.canLoseText(s.file) }) {
		r.checkDroppable(s)
		for _, name := range r.loadedWith(s.file) {
			// Within a file, the first copy is the one to stay.
			for _, keeper := range inFile[name][:min(len(inFile[name]), 1)] {
				if keeper == s || keeper.file.unit != s.file.unit || keeper.Variant != s.Variant && !reworded {
					continue
				}
				if isRelated[s], isRelated[keeper] = true, true; s.free() && keeper.sound && r.canGoFor(s, keeper) {
					if options[keeper] == nil {
						options[keeper] = &option{kind: Drop, text: keeper}
					}
					options[keeper].removed = append(options[keeper].removed, s)
				}
			}
		}
	}
	empties := func(o *option) bool { return slices.ContainsFunc(o.removed, (*site).IsWholeFile) }
	for _, s := range r.all {
		switch o := options[s]; {
		case o == nil || o.copies() < best.copies():
		case o.copies() > best.copies(), empties(best) && !empties(o), empties(best) == empties(o) && r.betterKeeper(s.file, best.text.file) < 0:
			best = o
		}
	}
	return best, filter(r.all, func(s *site) bool { return isRelated[s] })
}

func (r *removal) checkDroppable(s *site) {
	r.checkOverlap(r.rank, s, claim{Range: s.Range})
	if g := s.edgeGuard(false); g != nil {
		s.block(g, "")
	}
	if name := r.importIn(s.file, s.Range); name != "" {
		s.block(worksInPlace, "@"+name)
	}
	if !s.refs.readable {
		s.block(tooManyLinks, "")
	}
	if borrowed, lent := s.CrossingLabels(); len(borrowed)+len(lent) > 0 {
		s.block(definitionApart, append(borrowed, lent...)[0])
	}
	gone := withEmptiedFrame(s)
	if linker := r.linkerInto(s.file, gone, gone.Anchors()); linker != "" {
		s.block(linkedInto, linker)
	}
}

// canGoFor reports whether every agent that is given a copy is told the same by keeper.
func (r *removal) canGoFor(s, keeper *site) bool {
	g, detail := r.relianceGuard(s.file, s.Body(), keeper.file, keeper.Body())
	switch {
	case g != nil:
	case s.meaning != keeper.meaning:
		g, detail = linkMeansAnother, r.firstDifference(s, keeper)
	case !isAnchor(keeper) && keeper.Variant != s.Variant:
		g, detail = keeperDiffers, keeper.Path
	default:
		return true
	}
	leave([]*site{s}, g, detail)
	return false
}

// relianceGuard returns why the text at kept cannot stand for the same text at gone, or nil.
func (p *Plan) relianceGuard(f *file, gone mdedit.Range, keeper *file, kept mdedit.Range) (*guard, string) {
	_, end := kept.Offsets()
	if why := p.shortfallOf(f, keeper, end); why != "" {
		return readerLeftOut, why
	}
	if !rules.Generalises(keeper.Doc, kept.From, f.Doc, gone.From) {
		return otherSubject, fmt.Sprintf("%s:%d", keeper.Path, kept.Parts()[0].StartLine)
	}
	if between := p.overriderBetween(f, gone, keeper); between != "" {
		return overridesAgain, between
	}
	return nil, ""
}

// overriderBetween returns a rule, in a folder between the two files, that the text at gone overrides.
func (p *Plan) overriderBetween(f *file, gone mdedit.Range, keeper *file) string {
	for _, r := range p.loading().Readers(f.Path) {
		kept := r.View.File(keeper.Path)
		if kept == nil || r.View.Folder != r.File.Folder {
			continue
		}
		for _, other := range r.View.Files {
			if other.Doc == nil || other.State != agents.Loaded || treepath.Within(kept.Folder, other.Folder) || other.Folder == r.File.Folder {
				continue
			}
			for _, d := range p.disagreements(f.Doc, other.Doc) {
				if gone.Holds(d.A.Start) {
					return fmt.Sprintf("%s:%d", other.Path, d.B.StartLine)
				}
			}
		}
	}
	return ""
}

func (p *Plan) disagreements(a, b *segment.Document) []rules.Disagreement {
	key := [2]*segment.Document{a, b}
	if _, known := p.disagreeing[key]; !known {
		p.disagreeing[key] = rules.Disagreements(a, b)
	}
	return p.disagreeing[key]
}

// importIn returns a file that the span imports, which must go on loading.
func (p *Plan) importIn(f *file, s mdedit.Range) string {
	for _, i := range agents.Imports(f.Doc, s.Parts()) {
		if p.exists(path.Join(f.dir, i.Path)) || strings.HasSuffix(i.Path, ".md") {
			return i.Path
		}
	}
	return ""
}

func (r *removal) draftDropped(o *option) *draft {
	action := &Action{Kind: Drop, Home: o.text.Path, CopiesRemoved: o.copies()}
	d := &draft{offer: Offer{Action: action}}
	edits := r.dropAll(d, o.removed)
	d.claims, d.write = append(d.claims, claim{o.text.Range, true}), func() []mdedit.FileEdit { return edits }
	first := o.removed[0].file
	action.Summary = fmt.Sprintf("Remove the text from %s, since %s already says it.", listed(pathsOf(o.removed)), o.text)
	action.Agents = r.tokensWith(first, r.after(edits))
	for _, copies := range groupBy(o.removed, func(s *site) *file { return s.file }) {
		// One session works in one folder, so it is spared one file's copies.
		f, saved := copies[0].file, 0
		for _, s := range copies {
			saved += agents.Tokens(r.dropped(s).Bytes())
		}
		action.TokensSaved = max(action.TokensSaved, saved)
		if copies[0].IsWholeFile() {
			action.Notes = append(action.Notes, f.Path+" is left with no instructions, and can be deleted.")
		}
	}
	if first.dir != o.text.file.dir && first.isChained() && o.text.file.isChained() {
		action.Notes = append(action.Notes, nearestOnly(action.Home, first))
	}
	action.Notes = append(action.Notes, wordingNotes(o)...)
	return d
}

// dropAll returns the edits that take out the sites, and adds their claims to d.
func (r *removal) dropAll(d *draft, sites []*site) (edits []mdedit.FileEdit) {
	for _, s := range sites {
		gone := r.dropped(s)
		d.claims, edits = append(d.claims, claim{Range: gone}), append(edits, gone.RemoveKeepingOutline())
	}
	return edits
}

// dropped returns what goes when a site is dropped: its text, with the frame that it empties if that is free to go.
func (r *removal) dropped(s *site) mdedit.Range {
	gone := withEmptiedFrame(s)
	_, held := r.claims.above(r.rank, claim{Range: gone})
	if held || s.file.isManaged(gone) || r.linkerInto(s.file, gone, gone.Anchors()) != "" {
		return s.Body()
	}
	return gone
}

// withEmptiedFrame returns the site's text with the heading or tags that would
// be left empty, and without headings that others still need.
func withEmptiedFrame(s *site) mdedit.Range {
	f, gone := s.file, s.Body()
	if gone.From > 0 && gone.To < f.Len() && f.Doc.Parts[gone.From-1].Nesting > 0 && f.Doc.Parts[gone.To].Nesting < 0 {
		gone.From, gone.To = gone.From-1, gone.To+1
	} else if h := f.HeadingOver(gone.From - 1); f.Is(gone.From-1, segment.Heading) && !f.IsTitle(h) && h.Level >= levelAfter(gone) {
		gone.From--
		if f.IsRule(gone.To) {
			gone.To++
		}
	}
	return gone
}

// levelAfter is the level of the first thing that stays of, or after, the span.
func levelAfter(s mdedit.Range) int {
	if needed := s.StillNeeded(); len(needed) > 0 {
		return s.Doc.LevelAt(needed[0])
	}
	return s.Doc.LevelAt(s.To)
}
