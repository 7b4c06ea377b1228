package plan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/splice"
)

// isChained reports whether agents load the file together with its ancestors of the same name.
func (f *file) isChained() bool {
	return f.Kind == agents.Memory && treepath.OneOf(f.name, agents.Chained...) && (f.skill == "" || f.skill == ".")
}

// chainOption returns the best hoist.
func (r *removal) chainOption() (best *option) {
	chained := filter(r.sound, func(s *site) bool { return s.file.isChained() })
	for _, kin := range groupBy(chained, func(s *site) string { return strings.ToLower(s.file.name) }) {
		best = better(best, r.hoistOption(kin))
	}
	return best
}

// canRelyOn reports whether every agent that is given the site's file is given the ancestor too.
// Whether the ancestor grows past a limit is for canTake.
func (r *removal) canRelyOn(s *site, ancestor *file) bool {
	if why := r.shortfallOf(s.file, ancestor, 0); why != "" {
		leave([]*site{s}, readerLeftOut, why)
		return false
	}
	if between := r.overriderBetween(s.file, s.Range, ancestor); between != "" {
		leave([]*site{s}, overridesAgain, between)
		return false
	}
	return true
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
			if treepath.OneOf(path.Base(found.Path), agents.SharedFile) {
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
		if treepath.Within(other.dir, f.dir) || treepath.Within(f.dir, other.dir) {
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

func (r *removal) draftHoist(o *option) *draft {
	action := &Action{Home: o.ancestor.Path}
	d := &draft{offer: Offer{Action: action}}
	added, end := hoisted(o.removed, o.text, o.ancestor), len(o.ancestor.Doc.Source)
	edits := append(r.dropAll(d, o.removed), mdedit.FileEdit{Path: o.ancestor.Path, Edit: splice.Replace(end, end, added)})
	if treepath.OneOf(o.ancestor.name, agents.SharedFile) {
		r.chains.grown[o.ancestor] += len(added)
	}
	action.Summary = fmt.Sprintf("Move the text from %s to the end of %s.", listed(pathsOf(o.removed)), action.Home)
	action.Notes = []string{r.audienceNote(o, agents.Tokens([]byte(added))), nearestOnly(action.Home, o.text.file)}
	d.write = func() []mdedit.FileEdit { return edits }
	return d
}

func nearestOnly(home string, nested *file) string {
	return fmt.Sprintf("Agents get the text from %s, unless they are set to read only the nearest %s.", home, nested.name)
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
		if !treepath.Within(f.Path, top) {
			continue
		}
		if name, _, nested := strings.Cut(treepath.Below(f.Path, top), "/"); nested && name[0] != '.' && !had[path.Join(top, name)] {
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
