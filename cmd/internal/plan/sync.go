package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// offerSync asks for the right copy, if any could be rewritten.
func (c *consolidation) offerSync(sites []*site) *draft {
	for _, s := range sites {
		s.blockAll([]hit{s.unwritable()})
	}
	free := filter(sites, (*site).free)
	if len(free) == 0 || !hasVariants(filter(sites, (*site).canBeCopied)) {
		return blocked(hitsOf(sites)...)
	}
	return c.offering(newDraft(&Action{Kind: Sync, Summary: "Name the copy that is right, and the others get its wording."}), sites, free)
}

// canBeCopied reports whether the site's text would leave another file well formed.
func (s *site) canBeCopied() bool {
	return len(s.file.Doc.Warnings) == 0 || s.unreliable().guard != malformed
}

// sync puts the chosen text in place of every copy that differs from it.
func (c *consolidation) sync() (d *draft, err error) {
	d = c.proven(func(c *consolidation, sites []*site) (d *draft) {
		d, err = c.draftSync(sites)
		return d
	})
	return d, err
}

func (c *consolidation) draftSync(sites []*site) (*draft, error) {
	f, choice := c.finding, c.Choice
	for _, s := range sites {
		s.blockAll([]hit{s.unwritable()})
	}
	switch {
	case f.Kind() != classify.Copies || !hasVariants(sites):
		return nil, badChoice("finding %s has nothing to sync: its copies agree", f.ID)
	case f.Drift && c.offered[c.rank].offer.Action == nil:
		return c.offered[c.rank], nil
	}
	right, err := rightCopy(f.ID, sites, choice)
	if err != nil {
		return nil, err
	}
	if !right.canBeCopied() {
		return blocked(right.hits...), nil
	}
	var stale []*site
	for _, s := range sites {
		if s.Variant == right.Variant {
			s.hits = nil
		} else {
			stale = append(stale, s)
		}
	}
	d := &draft{}
	var changed []rewrite
	for _, r := range c.rewrites(c.rank, right, filter(stale, (*site).free), choice.Merged != "") {
		if e := r.Replace(r.text); e.Text != string(r.Bytes()) && r.free() {
			changed = append(changed, r)
			d.replace(r.passage, e)
		}
	}
	if hits := hitsOf(stale); changed == nil && len(hits) > 0 {
		return blocked(hits...), nil
	}
	if changed == nil {
		return nil, planError{ErrBlocked, fmt.Sprintf("finding %s has no edit: each copy already says that, with links that suit its own folder", f.ID)}
	}
	d.offer.Action = syncAction(right, changed, choice)
	for _, s := range filter(stale, func(s *site) bool { return !s.free() }) {
		d.offer.Action.Notes = append(d.offer.Action.Notes, fmt.Sprintf("%s is left as it is. %s", s, s.hits[0].obstacle().Why))
	}
	return c.offering(d, sites, filter(sites, (*site).free)), nil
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
	f.File, f.Document, f.regions, f.keys = &corpus.File{Path: f.Path, Doc: doc}, mdedit.New(doc), nil, nil
	located := *sites[0].Site
	located.Variant = -1
	merged := &site{Site: &located, passage: passage{&f, f.Range(1, len(doc.Parts))}}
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

// A rewrite is the new text of a stale copy, with LF line ends.
type rewrite struct {
	*site
	text string
	left []carry.Difference // the differences that stay
}

// rewrites returns what the stale copies become, and blocks those that cannot
// change. Merged text replaces them whole, since the operator wrote it for that.
func (p *Plan) rewrites(rank int, right *site, stale []*site, merged bool) (rewrites []rewrite) {
	text := []byte(mdedit.WithLF(right.Bytes()))
	witnesses := p.witnesses(rank, right)
	var repairs []*repair
	for _, s := range stale {
		wanted := mdedit.Rebase(text, right.Path, s.Path, p.keepsLink(right, s))
		areTwins := !merged && slices.Contains(p.corpus.Twins().Of(right.Path), s.Path)
		if areTwins {
			wanted = inNamesOf(s.file, right.file, wanted)
		}
		r := newRepair(s, right, wanted, witnesses)
		if merged || areTwins && r.lagsWhole(right) {
			rewrites = append(rewrites, p.replaceWhole(s, right, wanted))
		} else {
			repairs = append(repairs, r)
		}
	}
	// What the right copy has beyond the shared text is its own, unless nothing else differs.
	differsInside := slices.ContainsFunc(repairs, (*repair).differsInside)
	for _, r := range repairs {
		rewrites = append(rewrites, r.rewrite(!differsInside))
	}
	return slices.DeleteFunc(rewrites, func(r rewrite) bool { return !r.free() })
}

// inNamesOf returns text from a file's twin with the names that the file has in their place.
func inNamesOf(f, twin *file, text string) string {
	if terms := twins.Terms(twin.Path, f.Path, twin.Doc.Source, f.Doc.Source); terms != nil {
		return terms.Replace(text)
	}
	return text
}

// replaceWhole fits text, which has the lines of the right copy, to the list and the neighbours of a site.
func (p *Plan) replaceWhole(s, right *site, text string) rewrite {
	if !s.IsBalanced() || s.splitsRegion() || !right.IsBalanced() || right.splitsRegion() {
		s.block(splitsTag, "")
	}
	p.checkSyncLinks(right, s)
	text = mdedit.Restyle(text, right.Range, s.Range)
	if from, to := right.Parts(), s.Parts(); from[0].Kind != to[0].Kind || from[len(from)-1].Kind != to[len(to)-1].Kind {
		text = s.Padded(text)
	}
	return rewrite{site: s, text: text}
}

// keepsLink returns the test for links of the right copy that are written to a
// site unchanged: those that mean each file's own neighbour, and those that are dead.
func (p *Plan) keepsLink(right, s *site) func(segment.Link) bool {
	old, _ := segment.RelativeLinks(s.Bytes())
	return func(l segment.Link) bool {
		meant, here := l.Target(right.Path), l.Target(s.Path)
		if l.File == "" || !p.exists(meant) {
			return true
		}
		own := right.file.skill != s.file.skill && right.file.skill != "" && treepath.Within(meant, right.file.skill)
		leaves := right.file.unit != s.file.unit && !treepath.Within(meant, s.file.unit) && (treepath.Within(meant, right.file.unit) || s.file.unit != ".")
		switch {
		case slices.ContainsFunc(old, func(o segment.Link) bool { return o.Target(s.Path) == meant }):
			return false
		case slices.ContainsFunc(old, func(o segment.Link) bool { return o.File == l.File }) && (p.exists(here) || leaves):
			return true
		case p.exists(here) && (own || leaves):
			return true
		case leaves && treepath.Within(meant, right.file.unit) && s.file.unit != ".":
			s.block(linkLeavesUnit, meant)
		}
		return false
	}
}

// checkSyncLinks blocks a site if the new text would break a link into it, or a reference link.
func (p *Plan) checkSyncLinks(right, s *site) {
	kept := right.Anchors()
	lost := slices.DeleteFunc(s.Anchors(), func(name string) bool { return slices.Contains(kept, name) })
	if linker := p.linkerInto(s.file, s.Range, lost); linker != "" {
		s.block(linkedInto, linker)
	}
	needed, _ := right.CrossingLabels()
	for _, name := range needed {
		if !s.Doc.Range(0, s.From).Defines(name) && !s.Doc.Range(s.To, s.Doc.Len()).Defines(name) {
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

func syncAction(right *site, changed []rewrite, choice Choice) *Action {
	copies := english.Plural(len(changed), "copy", "copies")
	action := &Action{Kind: Sync, Home: right.Path, Summary: fmt.Sprintf("Bring %s in line with the text at %s.", copies, right)}
	if choice.Merged != "" {
		action.Home, action.Summary = "", fmt.Sprintf("Replace %s with the merged text.", copies)
	}
	for _, alike := range groupBy(changed, func(r rewrite) string { return string(r.Canonical()) + "\x00" + r.text }) {
		var sites []*site
		for _, r := range alike {
			if sites = append(sites, r.site); r.file.ContinuesSteps(r.To) && countSteps(r.text) != countSteps(mdedit.WithLF(r.Bytes())) {
				action.Notes = append(action.Notes, fmt.Sprintf("The steps after %s:%d keep their numbers; renumber them by hand.", r.Path, r.EndLine))
			}
		}
		r, paths := alike[0], listed(pathsOf(sites))
		action.Notes = append(action.Notes, lineNotes(paths, r.Bytes(), []byte(r.text))...)
		for _, c := range r.left {
			if c.Old != "" {
				action.Notes = append(action.Notes, fmt.Sprintf("Kept in %s, as it may be its own: %s", paths, excerpt(c.Old)))
			} else {
				action.Notes = append(action.Notes, fmt.Sprintf("Not added to %s, as it may be the right copy's own: %s", paths, excerpt(c.New)))
			}
		}
	}
	return action
}

// countSteps counts the numbered items of a text.
func countSteps(text string) (steps int) {
	for line := range segment.Lines(text) {
		if len(line.Marker) > 1 && !line.InCode() {
			steps++
		}
	}
	return steps
}

// excerpt quotes the first words of a text.
func excerpt(text string) string {
	const shown = 8
	words := strings.Fields(text)
	if len(words) > shown {
		words = append(words[:shown], "...")
	}
	return `"` + strings.Join(words, " ") + `"`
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
