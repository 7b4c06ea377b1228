package plan

import (
	"cmp"
	"fmt"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A cut is a copy, and what it loses.
type cut struct {
	*site
	*trimming
}

// drop removes the copies whose readers are given the owner anyway. On request it also deletes whole files that no agent loads.
func (c *consolidation) drop(sites []*site) *draft {
	if c.finding.Kind() == classify.SingleRules {
		return c.dropRules(sites)
	}
	if c.finding.Kind() == classify.RootFiles {
		sites = wholeFiles(sites)
	}
	owner, cuts, related := c.bestDrop(sites)
	// Between two headings of one file, a pointer says more.
	apart := func(s *site) bool { return !slices.Equal(s.HeadingChain, related[0].HeadingChain) }
	switch {
	case related == nil && c.isSteered():
		return c.dropFiles(sites)
	case related == nil, c.finding.Kind() == classify.RootFiles && owner == nil && !c.isSteered():
		return nil
	case c.Choice == (Choice{}) && c.isExtract() && inOneFile(related) && slices.ContainsFunc(related, apart):
		if d := c.draft((*consolidation).pointer); owner == nil || d != nil && d.changes != nil {
			return d
		}
	case owner == nil:
		return blocked(hitsOf(related)...)
	}
	action := &Action{Kind: Drop, Home: owner.Path, CopiesRemoved: len(cuts)}
	action.Summary = fmt.Sprintf("Remove from %s what %s already says.", listed(pathsOf(sitesOf(cuts))), owner)
	d := c.draftDrops(action, cuts)
	if first := cuts[0].file; first.dir != owner.file.dir && first.isChained() && owner.file.isChained() {
		action.Notes = append(action.Notes, nearestOnly(action.Home, first))
	}
	return c.offering(d, sites, append(sitesOf(cuts), owner))
}

// wholeFiles widens the sites of a finding about root files to one for each file.
func wholeFiles(sites []*site) (whole []*site) {
	for _, same := range groupBy(sites, func(s *site) *file { return s.file }) {
		same[0].passage = same[0].file.whole()
		whole = append(whole, same[0])
	}
	return whole
}

// bestDrop returns the owner for which the most copies can go, and the sites that are loaded with another.
func (c *consolidation) bestDrop(sites []*site) (owner *site, cuts []cut, related []*site) {
	// Within a file, the first copy is the one to stay.
	keepers := map[string]*site{}
	for _, s := range slices.Backward(sites) {
		if s.file.Loading == corpus.Always && c.mayOwn(s) {
			keepers[s.Path] = s
		}
	}
	options, isRelated := map[*site][]cut{}, map[*site]bool{}
	for _, s := range sites {
		if len(keepers) == 0 || !c.canLoseText(s.file) {
			continue
		}
		for _, name := range c.loadedWith(s.file) {
			keeper := keepers[name]
			if keeper == nil || keeper == s || keeper.file.unit != s.file.unit {
				continue
			}
			// Like passages of one file are about different things, unless someone has said otherwise.
			if keeper.file == s.file && keeper.Variant != s.Variant && c.differences == wordForWord && !c.isSteered() {
				continue
			}
			isRelated[s], isRelated[keeper] = true, true
			if t := c.dropFor(s, keeper); t != nil {
				options[keeper] = append(options[keeper], cut{s, t})
			}
		}
	}
	for _, s := range sites {
		if o := options[s]; o != nil && (owner == nil || cmp.Or(len(cuts)-len(o), emptied(o)-emptied(cuts), c.betterKeeper(s.file, owner.file)) < 0) {
			owner, cuts = s, o
		}
	}
	if related = filter(sites, func(s *site) bool { return isRelated[s] }); len(related) == 0 {
		return nil, nil, nil
	}
	return owner, cuts, related
}

// emptied counts the files that are left with nothing. An edit that keeps every file is the smaller one.
func emptied(cuts []cut) (n int) {
	for _, c := range cuts {
		if c.takesAll() {
			n++
		}
	}
	return n
}

// dropFor returns what a copy loses to a keeper. If that is nothing, it returns nil and tells the site why.
func (c *consolidation) dropFor(s, keeper *site) *trimming {
	h := c.mirrorGuard(s)
	if why := c.shortfallOf(s.file, keeper.file, 0); h.guard == nil && why != "" {
		h = hit{guard: readerLeftOut, detail: why}
	}
	if h.guard != nil {
		s.block(h.guard, h.detail)
		return nil
	}
	t := c.newTrimming(s.passage).against(keeper.passage, c.relianceGuard)
	if !t.takesAny() {
		s.block(t.why.guard, t.why.detail)
		return nil
	}
	if section := s.repeatedSection(keeper); section.file != nil && !c.isSteered() && t.leavesText(section) {
		s.block(headingTwice, section.title())
		return nil
	}
	t.takeEmptyFrames(s.withFrames())
	return t
}

// repeatedSection returns the largest section that holds this copy and not another, if the two have one file and
// the same headings. Otherwise it is the zero value.
func (s *site) repeatedSection(other *site) (largest passage) {
	if s.file != other.file || !slices.Equal(s.HeadingChain, other.HeadingChain) {
		return passage{}
	}
	section := passage{s.file, s.file.SectionAround(s.Body().From)}
	for !section.has(other.Body().From) {
		largest, section.Range = section, s.file.SectionAround(section.From-1)
	}
	return largest
}

// title is that of the heading over a section.
func (e passage) title() string { return e.file.HeadingOver(e.From - 1).Title() }

// relianceGuard returns why a part cannot go, though its readers are given the same elsewhere.
func (c *consolidation) relianceGuard(own passage, kept match) hit {
	if c.differences == wordForWord && !c.isSteered() && !rules.Generalises(kept.file.Doc, kept.From, own.file.Doc, own.From) {
		return hit{guard: otherSubject, detail: fmt.Sprintf("%s:%d", kept.file.Path, kept.Parts()[0].StartLine)}
	}
	if between := c.overriderBetween(own, kept.file); between != "" {
		return hit{guard: overridesAgain, detail: between}
	}
	return hit{}
}

// overriderBetween returns a rule, in a folder between the two files, that the text at gone overrides.
func (p *Plan) overriderBetween(gone passage, keeper *file) string {
	for _, r := range p.loading().Readers(gone.file.Path) {
		kept := r.View.File(keeper.Path)
		if kept == nil || r.View.Folder != r.File.Folder || kept.Folder == r.File.Folder {
			continue
		}
		for _, other := range r.View.Files {
			if other.Doc == nil || other.State != agents.Loaded || treepath.Within(kept.Folder, other.Folder) || other.Folder == r.File.Folder {
				continue
			}
			for _, d := range p.disagreements(gone.file.Doc, other.Doc) {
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

// draftDrops takes text out of files that agents load, and deletes those that it leaves with nothing.
func (c *consolidation) draftDrops(action *Action, cuts []cut) *draft {
	d, heirs := newDraft(action), map[string]string{}
	saved := map[*file]int{} // one session works in one folder, so it is spared one file's copies
	for _, cut := range cuts {
		saved[cut.file] += cut.tokens()
		action.TokensSaved = max(action.TokensSaved, saved[cut.file])
		if !cut.takesAll() {
			cut.remove(d)
			continue
		}
		cut.rely(d)
		if user := c.userOf(cut.Path, action.Home); user != "" {
			whole := cut.file.whole()
			d.replace(whole, whole.Replace(cut.file.seeAlso(c.file(action.Home).whole())))
			action.Notes = append(action.Notes, fmt.Sprintf("%s is left with just a link, and is not deleted, because %s names it.", cut.Path, user))
		} else {
			heirs[cut.Path] = action.Home
		}
	}
	c.deleteFiles(d, heirs)
	action.Agents = c.tokensWith(cuts[0].file, d)
	return d
}

func sitesOf(cuts []cut) (sites []*site) {
	for _, c := range cuts {
		sites = append(sites, c.site)
	}
	return sites
}
