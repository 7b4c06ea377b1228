package plan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// isChained reports whether agents load the file together with its ancestors of the same name.
func (f *file) isChained() bool {
	return f.Kind == corpus.Memory && corpus.OneOf(f.name, agents.SharedFile, "CLAUDE.md") && (f.skill == "" || f.skill == ".")
}

// chainOption returns the best drop or hoist.
func (r *removal) chainOption() *option {
	var best *option
	chained := filter(r.sound, func(s *site) bool { return s.file.isChained() })
	for _, kin := range groupBy(chained, func(s *site) string { return strings.ToLower(s.file.name) }) {
		best = better(better(best, r.dropOption(kin)), r.hoistOption(kin))
	}
	return best
}

// dropOption returns the drop that removes the most copies below one ancestor.
func (r *removal) dropOption(kin []*site) *option {
	inDir := map[string]*site{}
	for _, s := range slices.Backward(kin) {
		inDir[s.file.dir] = s
	}
	var best *option
	options := map[*site]*option{}
	for _, s := range kin {
		for dir := s.file.dir; dir != "."; {
			dir = path.Dir(dir)
			home := inDir[dir]
			if home == nil {
				continue
			}
			if s.hasKin, home.hasKin = true, true; !s.free() || s.meaning != home.meaning || !r.canRelyOn(s, home.file) {
				continue
			}
			if !isAnchor(home) && home.Variant != s.Variant {
				leave([]*site{s}, ancestorDiffers, home.Path)
				continue
			}
			if options[home] == nil {
				options[home] = &option{kind: Drop, text: home}
			}
			options[home].removed = append(options[home].removed, s)
			best = better(best, options[home])
		}
	}
	return best
}

// canRelyOn reports whether every agent that is given the site's file is given the ancestor too.
func (r *removal) canRelyOn(s *site, ancestor *file) bool {
	if override := path.Join(ancestor.dir, agents.OverrideFile); corpus.OneOf(ancestor.name, agents.SharedFile) && r.exists(override) {
		leave([]*site{s}, overridden, override)
		return false
	}
	routes := slices.Clone(s.file.Aliases)
	for _, name := range agents.Importers {
		if importer := r.file(path.Join(s.file.dir, name)); importer != nil && importer.imports(s.file) {
			routes = append(routes, importer.Path)
		}
	}
	for _, route := range routes {
		above := r.file(path.Join(ancestor.dir, path.Base(route)))
		if !corpus.Within(route, ancestor.dir) || above == nil || above != ancestor && !above.imports(ancestor) {
			leave([]*site{s}, readerLeftOut, route)
			return false
		}
	}
	return true
}

// imports reports whether the agent that reads the file is given the other with it.
func (f *file) imports(other *file) bool {
	return slices.ContainsFunc(agents.Imports(f.Doc, f.Doc.Parts), func(i agents.Import) bool {
		return !path.IsAbs(i.Path) && path.Join(f.dir, i.Path) == other.Path && (i.Bare || !corpus.OneOf(f.name, "GEMINI.md"))
	})
}

// hoistOption returns the best move to a common ancestor that lacks the text.
func (r *removal) hoistOption(kin []*site) *option {
	if ancestor := r.commonAncestor(kin); ancestor != nil && !inOneFile(kin) {
		for _, s := range kin {
			s.hasKin = true
		}
	}
	var best *option
	for _, group := range groupBy(filter(kin, (*site).free), func(s *site) string { return s.meaning }) {
		ancestor := r.commonAncestor(group)
		if ancestor == nil || inOneFile(group) || slices.ContainsFunc(r.all, func(s *site) bool { return s.file == ancestor }) {
			continue
		}
		group = filter(group, func(s *site) bool { return r.canRelyOn(s, ancestor) })
		if text := firstAnchor(group); text != nil && !inOneFile(group) && r.canTake(ancestor, text, group) {
			best = better(best, &option{kind: Hoist, text: text, removed: group, ancestor: ancestor})
		}
	}
	return best
}

// commonAncestor returns the nearest scanned file of the sites' name that is over all of them.
func (r *removal) commonAncestor(sites []*site) *file {
	dir := sites[0].file.dir
	for _, s := range sites {
		dir = commonDir(dir, s.file.dir)
	}
	for ; ; dir = path.Dir(dir) {
		if name := path.Join(dir, sites[0].file.name); r.corpus.File(name) != nil {
			return r.file(name)
		}
		if dir == "." {
			return nil
		}
	}
}

// canTake reports whether the text can be added to the end of the ancestor.
func (r *removal) canTake(ancestor *file, text *site, group []*site) bool {
	h := ancestor.unwritable()
	lastLine := 0
	if parts := ancestor.Doc.Parts; len(parts) > 0 {
		lastLine = int(parts[len(parts)-1].EndLine)
	}
	// A region that is never closed runs on over whatever is added.
	if n := len(ancestor.Managed); n > 0 && ancestor.Managed[n-1].End >= lastLine && !ancestor.Is(len(ancestor.Doc.Parts)-1, segment.Markup) &&
		!bytes.HasSuffix(bytes.TrimSpace(ancestor.Doc.Source), []byte("-->")) {
		h = hit{guard: managedRegion}
	}
	if h.guard != nil {
		located := *text.Site
		located.Path, located.StartLine = ancestor.Path, lastLine
		h.at = &site{Site: &located}
		for _, s := range group {
			s.ifLeft = append(s.ifLeft, h)
		}
		return false
	}
	if name := r.brokenPath(text, ancestor.dir); name != "" {
		leave(group, pathBreaks, name)
		return false
	}
	if deepest := r.overfullChain(ancestor, len(hoisted(group, text, ancestor))); deepest != "" {
		leave(group, chainTooLong, deepest)
		return false
	}
	return true
}

// chains know the size of the AGENTS.md files from the root down to each one.
type chains struct {
	longest map[*file]chain // the longest through a file, before any edit
	grown   map[*file]int   // what the hoists on offer add to a file
}

type chain struct {
	end  string
	size int
}

func (p *Plan) longestChain(through *file) chain {
	if p.chains.longest == nil {
		p.chains = chains{map[*file]chain{}, map[*file]int{}}
		for _, found := range p.corpus.Files {
			if corpus.OneOf(path.Base(found.Path), agents.SharedFile) {
				p.measureChain(p.file(found.Path))
			}
		}
	}
	return p.chains.longest[through]
}

func (p *Plan) measureChain(end *file) {
	var links []*file
	whole := chain{end: end.Path}
	for dir := end.dir; ; dir = path.Dir(dir) {
		if f := p.file(path.Join(dir, end.name)); f != nil {
			links, whole.size = append(links, f), whole.size+len(f.Doc.Source)
		}
		if dir == "." {
			break
		}
	}
	for _, f := range links {
		if whole.size > p.chains.longest[f].size {
			p.chains.longest[f] = whole
		}
	}
}

// overfullChain returns the last file of a chain that would pass the limit if
// f grew, whatever other hoists are applied, or "".
func (p *Plan) overfullChain(f *file, growth int) string {
	longest := p.longestChain(f)
	for other, grown := range p.chains.grown {
		if corpus.Within(other.dir, f.dir) || corpus.Within(f.dir, other.dir) {
			growth += grown
		}
	}
	if longest.size+growth > agents.MaxChainBytes {
		return longest.end
	}
	return ""
}

// hoisted returns what is added to the end of the ancestor. It has a heading,
// lest it be read as part of the ancestor's last section.
func hoisted(group []*site, text *site, ancestor *file) string {
	const section = 2
	var added string
	if text.file.Is(text.From, segment.Heading) && !text.file.IsTitle(text.file.HeadingOver(text.From)) {
		added = text.MovedText(ancestor.Path, section)
	} else {
		title := sharedHeading(group, 1)
		if title == "" {
			title = "Shared instructions"
		}
		added = "## " + title + "\n\n" + text.Body().MovedText(ancestor.Path, section+1)
	}
	if src := ancestor.Doc.Source; len(src) > 0 && !mdedit.EndsLine(src) {
		added = "\n" + strings.TrimSuffix(added, "\n")
	}
	return mdedit.WithLineEnds("\n"+added, ancestor.EOL)
}

// dropped returns what goes when a site is dropped: its text, with the heading
// or tags that would be left empty, and without headings that others still need.
func (r *removal) dropped(s *site) mdedit.Span {
	f, gone := s.file, s.Body()
	if gone.From > 0 && gone.To < len(f.Doc.Parts) && f.Doc.Parts[gone.From-1].Nesting > 0 && f.Doc.Parts[gone.To].Nesting < 0 {
		gone.From, gone.To = gone.From-1, gone.To+1
	} else if h := f.HeadingOver(gone.From - 1); f.Is(gone.From-1, segment.Heading) && !f.IsTitle(h) && h.Level >= levelAfter(gone) {
		gone.From--
		if f.IsRule(gone.To) {
			gone.To++
		}
	}
	_, held := r.claims.above(r.rank, claim{Span: gone})
	if held || f.isManaged(gone) || r.linkerInto(f, gone, gone.Anchors()) != "" {
		return s.Body()
	}
	return gone
}

// levelAfter is the level of the first thing that stays of, or after, the span.
func levelAfter(s mdedit.Span) int {
	if needed := s.StillNeeded(); len(needed) > 0 {
		return s.Doc.LevelAt(needed[0])
	}
	return s.Doc.LevelAt(s.To)
}

func (r *removal) draftChain(o *option) *draft {
	action := &Action{Home: o.text.Path}
	d := &draft{offer: Offer{Action: action}}
	var edits []mdedit.Edit
	for _, s := range o.removed {
		gone := r.dropped(s)
		d.claims, edits = append(d.claims, claim{Span: gone}), append(edits, gone.RemoveKeepingOutline())
		// One session works in one folder, so it is spared one copy.
		action.TokensSaved = max(action.TokensSaved, tokens(len(gone.Bytes())))
	}
	nested := listed(pathsOf(o.removed))
	if o.kind == Drop {
		d.claims = append(d.claims, claim{o.text.Span, true})
		action.Summary = fmt.Sprintf("Remove the text from %s, since %s already says it.", nested, action.Home)
	} else {
		added, end := hoisted(o.removed, o.text, o.ancestor), len(o.ancestor.Doc.Source)
		edits = append(edits, mdedit.Edit{Path: o.ancestor.Path, Start: end, End: end, Text: added})
		if corpus.OneOf(o.ancestor.name, agents.SharedFile) {
			r.chains.grown[o.ancestor] += len(added)
		}
		action.Home, action.TokensSaved = o.ancestor.Path, 0
		action.Summary = fmt.Sprintf("Move the text from %s to the end of %s.", nested, action.Home)
		action.Notes = append(action.Notes, r.audienceNote(o, tokens(len(added))))
	}
	action.Notes = append(action.Notes, fmt.Sprintf("Agents get the text from %s, unless they are set to read only the nearest %s.", action.Home, o.text.file.name))
	d.write = func() []mdedit.Edit { return edits }
	return d
}

// audienceNote says who is given hoisted text for the first time. The corpus
// knows only folders that hold markdown, so the others are named as a class.
func (r *removal) audienceNote(o *option, added int) string {
	had, top := map[string]bool{}, o.ancestor.dir
	for _, s := range o.removed {
		had[s.file.dir] = true
	}
	var others []string
	for _, f := range r.corpus.Files {
		if !corpus.Within(f.Path, top) {
			continue
		}
		if name, _, nested := strings.Cut(corpus.Below(f.Path, top), "/"); nested && name[0] != '.' && !had[path.Join(top, name)] {
			others = append(others, path.Join(top, name)+"/")
		}
	}
	where := "the repository"
	if top != "." {
		where = top + "/"
	}
	if len(others) > 0 {
		where += ", including " + listed(slices.Compact(others)) + ","
	}
	return fmt.Sprintf("Agents in every other folder of %s will now be given this text too: about %d more tokens each.", where, added)
}
