package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/segment"
)

// syncSites returns the sites of a finding, with those that cannot be rewritten blocked.
func (p *Plan) syncSites(rank int) ([]*site, *draft) {
	f := &p.findings[rank]
	sites, failed := p.sites(f)
	for _, s := range sites {
		s.checkWritable()
		if !s.tagsBalance() {
			s.block(splitsTag, "")
		}
		// A sync that was not on offer is the operator's own idea, and comes
		// before the offers that are not approved.
		if f.Drift {
			p.checkOverlap(rank, s, claim{span: s.span})
		}
	}
	return sites, failed
}

// offerSync holds every copy that could be rewritten, since any may be the stale one.
func (p *Plan) offerSync(rank int) *draft {
	sites, failed := p.syncSites(rank)
	if failed != nil {
		return failed
	}
	free := filter(sites, (*site).free)
	sources := filter(sites, func(s *site) bool {
		return s.canBeCopied() && !slices.Contains(codesOf(s.hits), codeOverlap)
	})
	if len(free) == 0 || !hasVariants(sources) {
		return blocked(hitsOf(sites)...)
	}
	d := &draft{offer: offering(&Action{Kind: Sync, Summary: "Name the copy that is right, and its text replaces the others."}, sites)}
	for _, s := range free {
		d.claims = append(d.claims, claim{span: s.span})
	}
	return d
}

// canBeCopied reports whether the site's text would leave another file well formed.
func (s *site) canBeCopied() bool { return len(s.file.Doc.Warnings) == 0 && s.tagsBalance() }

// draftSync puts the chosen text in place of every copy that differs from it.
func (p *Plan) draftSync(rank int, choice Choice) (*draft, error) {
	f := &p.findings[rank]
	sites, failed := p.syncSites(rank)
	switch {
	case failed != nil:
		return failed, nil
	case f.Sibling || !hasVariants(sites):
		return nil, badChoice("finding %s has nothing to sync: its copies agree", f.ID)
	case f.Drift && p.offered[rank].offer.Action == nil:
		return p.offered[rank], nil
	}
	right, err := rightCopy(f.ID, sites, choice)
	if err != nil {
		return nil, err
	}
	if !right.canBeCopied() {
		return blocked(right.hits...), nil
	}
	d := &draft{}
	var edits []edit
	var stale, changed []*site
	links, _ := relativeLinks([]byte(withLF(right.bytes())))
	for _, s := range sites {
		if s.Variant == right.Variant {
			s.hits = nil
			continue
		}
		stale = append(stale, s)
		if e, ok := p.syncEdit(right, links, s); ok {
			changed, edits, d.claims = append(changed, s), append(edits, e), append(d.claims, claim{span: s.span})
		}
	}
	if hits := hitsOf(stale); len(edits) == 0 && len(hits) > 0 {
		return blocked(hits...), nil
	}
	if len(edits) == 0 {
		return nil, planError{ErrBlocked, fmt.Sprintf("finding %s has no edit: each copy already says that, with links that suit its own folder", f.ID)}
	}
	d.offer, d.write = offering(syncAction(right, changed, choice), sites), func() []edit { return edits }
	return d, nil
}

// rightCopy returns the site that the operator named, or their merged text as a
// site of its own, written as if it stood in place of the first.
func rightCopy(id string, sites []*site, choice Choice) (*site, error) {
	if choice.Merged == "" {
		return namedCopy(id, sites, choice)
	}
	if choice.SyncPath != "" {
		return nil, badChoice("finding %s: name the right copy or give merged text, not both", id)
	}
	// The heading keeps an opening rule from being taken for front matter.
	doc, err := segment.Parse(sites[0].Path, []byte("#\n"+withLF([]byte(strings.TrimPrefix(choice.Merged, "\ufeff")))))
	if err != nil {
		return nil, badChoice("finding %s: the merged text cannot be used: %v", id, err)
	}
	f := *sites[0].file
	f.File, f.outline, f.definitions = &corpus.File{Path: f.Path, Doc: doc}, nil, nil
	located := *sites[0].Site
	located.Variant = -1
	merged := &site{Site: &located, span: span{&f, 1, len(doc.Parts)}}
	switch {
	case len(doc.Parts) < 2:
		return nil, badChoice("finding %s: the merged text is empty", id)
	case len(doc.Warnings) > 0 || !merged.tagsBalance():
		return nil, badChoice("finding %s: the merged text has a code fence, tag or region that is not closed", id)
	}
	return merged, nil
}

func namedCopy(id string, sites []*site, choice Choice) (*site, error) {
	name := path.Clean(choice.SyncPath)
	var places []string
	for _, s := range sites {
		if (s.Path == name || slices.Contains(s.file.Aliases, name)) && s.StartLine <= choice.SyncLine && choice.SyncLine <= s.EndLine {
			return s, nil
		}
		places = append(places, s.String())
	}
	return nil, badChoice("%s:%d is not in a copy of finding %s, whose copies start at %s", choice.SyncPath, choice.SyncLine, id, listed(places))
}

// syncEdit returns the edit that gives a site the right text, if it may have one and needs one.
func (p *Plan) syncEdit(right *site, links []link, s *site) (edit, bool) {
	if !s.free() {
		return edit{}, false
	}
	p.checkSyncLinks(right, s)
	text := restyle(string(rebase([]byte(withLF(right.bytes())), links, right.Path, s.Path, p.keepsLink(right, s))), right.span, s.span)
	from, to := right.parts(), s.parts()
	if from[0].Kind != to[0].Kind || from[len(from)-1].Kind != to[len(to)-1].Kind {
		text = s.padded(text)
	}
	e := s.replace(text)
	if growth := len(e.text) - len(s.bytes()); growth > 0 && corpus.OneOf(s.file.name, agents.SharedFile) {
		if longest := p.longestChain(s.file); longest.size <= agents.MaxChainBytes && longest.size+growth > agents.MaxChainBytes {
			s.block(chainTooLong, longest.end)
		}
	}
	return e, s.free() && e.text != string(s.bytes())
}

// keepsLink returns the test for links of the right copy that are written to a
// site unchanged: those that mean each file's own neighbour, and those that are dead.
func (p *Plan) keepsLink(right, s *site) func(link) bool {
	old, _ := relativeLinks(s.bytes())
	return func(l link) bool {
		meant, here := l.target(right.Path), l.target(s.Path)
		if l.file == "" || !p.exists(meant) {
			return true
		}
		own := right.file.skill != s.file.skill && right.file.skill != "" && corpus.Within(meant, right.file.skill)
		leaves := right.file.unit != s.file.unit && !corpus.Within(meant, s.file.unit) && (corpus.Within(meant, right.file.unit) || s.file.unit != ".")
		switch {
		case slices.ContainsFunc(old, func(o link) bool { return o.target(s.Path) == meant }):
			return false
		case slices.ContainsFunc(old, func(o link) bool { return o.file == l.file }) && (p.exists(here) || leaves):
			return true
		case p.exists(here) && (own || leaves):
			return true
		case leaves && corpus.Within(meant, right.file.unit) && s.file.unit != ".":
			s.block(linkLeavesUnit, meant)
		}
		return false
	}
}

// checkSyncLinks blocks a site if the new text would break a link into it, or a reference link.
func (p *Plan) checkSyncLinks(right, s *site) {
	kept := right.anchors()
	lost := slices.DeleteFunc(s.anchors(), func(name string) bool { return slices.Contains(kept, name) })
	if linker := p.linkerInto(s.span, lost); linker != "" {
		s.block(linkedInto, linker)
	}
	needed, _ := right.crossingLabels()
	for _, name := range needed {
		if l := s.file.definitionsOf().labels[name]; l == nil || s.first <= l.defined && l.defined < s.end {
			s.block(definitionApart, name)
		}
	}
	_, lent := s.crossingLabels()
	for _, name := range lent {
		if l := right.file.definitionsOf().labels[name]; l == nil || l.defined < right.first || l.defined >= right.end {
			s.block(definitionApart, name)
		}
	}
}

func syncAction(right *site, changed []*site, choice Choice) *Action {
	action := &Action{Kind: Sync, Home: right.Path}
	source := "the text at " + right.String()
	if choice.Merged != "" {
		action.Home, source = "", "the merged text"
	}
	action.Summary = fmt.Sprintf("Replace %s with %s.", count(len(changed), "copy", "copies"), source)
	action.Notes = wordingNotes(&option{text: right, removed: changed})
	for _, s := range changed {
		if s.file.continuesSteps(s.end) && s.end-s.first != right.end-right.first {
			action.Notes = append(action.Notes, fmt.Sprintf("The steps after %s:%d keep their numbers; renumber them by hand.", s.Path, s.EndLine))
		}
	}
	return action
}
