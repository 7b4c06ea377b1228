package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// syncSites returns the sites of a finding, with those that cannot be rewritten blocked.
func (p *Plan) syncSites(rank int) ([]*site, *draft) {
	f := &p.findings[rank]
	sites, failed := p.sites(f)
	for _, s := range sites {
		s.checkWritable()
		if !s.IsBalanced() {
			s.block(splitsTag, "")
		}
		// A sync that was not on offer is the operator's own idea, and comes
		// before the offers that are not approved.
		if f.Drift {
			p.checkOverlap(rank, s, claim{Span: s.Span})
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
		d.claims = append(d.claims, claim{Span: s.Span})
	}
	return d
}

// canBeCopied reports whether the site's text would leave another file well formed.
func (s *site) canBeCopied() bool { return len(s.file.Doc.Warnings) == 0 && s.IsBalanced() }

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
	var edits []mdedit.Edit
	var stale, changed []*site
	links, _ := mdedit.RelativeLinks([]byte(mdedit.WithLF(right.Bytes())))
	for _, s := range sites {
		if s.Variant == right.Variant {
			s.hits = nil
			continue
		}
		stale = append(stale, s)
		if e, ok := p.syncEdit(right, links, s); ok {
			changed, edits, d.claims = append(changed, s), append(edits, e), append(d.claims, claim{Span: s.Span})
		}
	}
	if hits := hitsOf(stale); len(edits) == 0 && len(hits) > 0 {
		return blocked(hits...), nil
	}
	if len(edits) == 0 {
		return nil, planError{ErrBlocked, fmt.Sprintf("finding %s has no edit: each copy already says that, with links that suit its own folder", f.ID)}
	}
	d.offer, d.write = offering(syncAction(right, changed, choice), sites), func() []mdedit.Edit { return edits }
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
	doc, err := segment.Parse(sites[0].Path, []byte("#\n"+mdedit.WithLF([]byte(strings.TrimPrefix(choice.Merged, "\ufeff")))))
	if err != nil {
		return nil, badChoice("finding %s: the merged text cannot be used: %v", id, err)
	}
	f := *sites[0].file
	f.File, f.Document = &corpus.File{Path: f.Path, Doc: doc}, mdedit.New(doc)
	located := *sites[0].Site
	located.Variant = -1
	merged := &site{Site: &located, file: &f, Span: f.Span(1, len(doc.Parts))}
	switch {
	case len(doc.Parts) < 2:
		return nil, badChoice("finding %s: the merged text is empty", id)
	case len(doc.Warnings) > 0 || !merged.IsBalanced():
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
func (p *Plan) syncEdit(right *site, links []mdedit.Link, s *site) (mdedit.Edit, bool) {
	if !s.free() {
		return mdedit.Edit{}, false
	}
	p.checkSyncLinks(right, s)
	text := mdedit.Restyle(string(mdedit.Rebase([]byte(mdedit.WithLF(right.Bytes())), links, right.Path, s.Path, p.keepsLink(right, s))), right.Span, s.Span)
	from, to := right.Parts(), s.Parts()
	if from[0].Kind != to[0].Kind || from[len(from)-1].Kind != to[len(to)-1].Kind {
		text = s.Padded(text)
	}
	e := s.Replace(text)
	if growth := len(e.Text) - len(s.Bytes()); growth > 0 && corpus.OneOf(s.file.name, agents.SharedFile) {
		if longest := p.longestChain(s.file); longest.size <= agents.MaxChainBytes && longest.size+growth > agents.MaxChainBytes {
			s.block(chainTooLong, longest.end)
		}
	}
	return e, s.free() && e.Text != string(s.Bytes())
}

// keepsLink returns the test for links of the right copy that are written to a
// site unchanged: those that mean each file's own neighbour, and those that are dead.
func (p *Plan) keepsLink(right, s *site) func(mdedit.Link) bool {
	old, _ := mdedit.RelativeLinks(s.Bytes())
	return func(l mdedit.Link) bool {
		meant, here := l.Target(right.Path), l.Target(s.Path)
		if l.File == "" || !p.exists(meant) {
			return true
		}
		own := right.file.skill != s.file.skill && right.file.skill != "" && corpus.Within(meant, right.file.skill)
		leaves := right.file.unit != s.file.unit && !corpus.Within(meant, s.file.unit) && (corpus.Within(meant, right.file.unit) || s.file.unit != ".")
		switch {
		case slices.ContainsFunc(old, func(o mdedit.Link) bool { return o.Target(s.Path) == meant }):
			return false
		case slices.ContainsFunc(old, func(o mdedit.Link) bool { return o.File == l.File }) && (p.exists(here) || leaves):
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
	kept := right.Anchors()
	lost := slices.DeleteFunc(s.Anchors(), func(name string) bool { return slices.Contains(kept, name) })
	if linker := p.linkerInto(s.file, s.Span, lost); linker != "" {
		s.block(linkedInto, linker)
	}
	needed, _ := right.CrossingLabels()
	for _, name := range needed {
		if !s.Doc.Span(0, s.From).Defines(name) && !s.Doc.Span(s.To, s.Doc.Len()).Defines(name) {
			s.block(definitionApart, name)
		}
	}
	_, lent := s.CrossingLabels()
	for _, name := range lent {
		if !right.Defines(name) {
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
	action.Summary = fmt.Sprintf("Replace %s with %s.", english.Plural(len(changed), "copy", "copies"), source)
	action.Notes = wordingNotes(&option{text: right, removed: changed})
	for _, s := range changed {
		if s.file.ContinuesSteps(s.To) && s.To-s.From != right.To-right.From {
			action.Notes = append(action.Notes, fmt.Sprintf("The steps after %s:%d keep their numbers; renumber them by hand.", s.Path, s.EndLine))
		}
	}
	return action
}
