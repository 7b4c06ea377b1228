package plan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/classify"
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

// hoist moves the text of sibling files to the end of an ancestor that lacks it.
func (c *consolidation) hoist(sites []*site) *draft {
	var best []cut
	var home *file
	var hits []hit
	chained := filter(sites, func(s *site) bool { return s.file.isChained() && !s.file.isUsedAsIs() })
	for _, kin := range groupBy(chained, func(s *site) string { return strings.ToLower(s.file.name) + "\x00" + c.meaningOf(s.passage) }) {
		ancestor := c.commonAncestor(kin)
		if ancestor == nil || inOneFile(kin) || slices.ContainsFunc(sites, func(s *site) bool { return s.file == ancestor }) {
			continue
		}
		if cuts := c.hoistCuts(kin, ancestor); len(cuts) > len(best) && !inOneFile(sitesOf(cuts)) {
			best, home = cuts, ancestor
		}
		hits = append(hits, hitsOf(kin)...)
	}
	if best == nil {
		return blockedOrNil(hits)
	}
	action := &Action{Kind: Hoist, Home: home.Path, CopiesRemoved: len(best) - 1}
	d := newDraft(action)
	added, end := hoisted(sitesOf(best), best[0].site, home), len(home.Doc.Source)
	d.edit(home, splice.Replace(end, end, added))
	for _, cut := range best {
		for _, run := range cut.runs() {
			d.replace(run, run.Remove())
		}
	}
	action.Summary = fmt.Sprintf("Move the text from %s to the end of %s.", listed(pathsOf(sitesOf(best))), action.Home)
	action.Notes = []string{c.audienceNote(home, best, agents.Tokens([]byte(added))), nearestOnly(action.Home, best[0].file)}
	return c.offering(d, sites, sitesOf(best))
}

// hoistCuts returns the copies that can go whole, the one whose words move first.
func (c *consolidation) hoistCuts(kin []*site, ancestor *file) (cuts []cut) {
	if h := ancestor.cannotGrow(); h.guard != nil {
		h.at = &site{Site: &classify.Site{Path: ancestor.Path, StartLine: 1}}
		kin[0].hits = append(kin[0].hits, h)
		return nil
	}
	for _, s := range kin {
		text := s
		if cuts != nil {
			text = cuts[0].site
		}
		t := c.newTrimming(s.passage).against(text.passage, func(own passage, kept match) hit {
			if between := c.overriderBetween(own, ancestor); between != "" {
				return hit{guard: overridesAgain, detail: between}
			}
			return c.movedGuard(kept, ancestor.dir)
		})
		t.takeEmptyFrames(s.withFrames())
		borrowed, lent := s.CrossingLabels()
		linker := c.linkerInto(s.file, s.Range, s.WithHeading().Anchors())
		switch why := c.shortfallOf(s.file, ancestor, 0); {
		case why != "":
			s.block(readerLeftOut, why)
		case t.why.guard != nil:
			s.block(t.why.guard, t.why.detail)
		case len(borrowed)+len(lent) > 0:
			s.block(definitionApart, append(borrowed, lent...)[0])
		case linker != "":
			s.block(linkedInto, linker)
		default:
			if t.takesAll() && s.file.Is(0, segment.Heading) {
				t.gone[0] = false // a file that is left with nothing keeps its title
			}
			cuts = append(cuts, cut{s, t})
		}
	}
	return cuts
}

// cannotGrow returns why nothing can be added to the end of a file.
func (f *file) cannotGrow() hit {
	if len(f.Doc.Warnings) > 0 {
		return f.malformedAt(f.Doc.Warnings[0])
	}
	// A region that is never closed runs on over whatever is added.
	last := f.Len() - 1
	if last >= 0 && f.isManaged(f.Part(last)) && !f.Is(last, segment.Markup) && !bytes.HasSuffix(bytes.TrimSpace(f.Doc.Source), []byte("-->")) {
		return hit{guard: managedRegion}
	}
	return f.whole().unwritableFile()
}

// commonAncestor returns the nearest scanned file of the sites' name that is over all of them.
func (p *Plan) commonAncestor(sites []*site) *file {
	for dir := folderOver(sites); ; dir = path.Dir(dir) {
		if name := path.Join(dir, sites[0].file.name); p.corpus.File(name) != nil {
			return p.file(name)
		}
		if dir == "." {
			return nil
		}
	}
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

func nearestOnly(home string, nested *file) string {
	return fmt.Sprintf("Agents get the text from %s, unless they are set to read only the nearest %s.", home, nested.name)
}

// audienceNote says who is given hoisted text for the first time. The corpus
// knows only folders that hold markdown, so the others are named as a class.
func (p *Plan) audienceNote(ancestor *file, cuts []cut, added int) string {
	had, top := map[string]bool{}, ancestor.dir
	for _, s := range cuts {
		had[s.file.dir] = true
	}
	var others []string
	for _, f := range p.corpus.Files {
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
