package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/splice"
)

// dropFiles deletes the whole files and skills that repeat the owner. A command or a subagent is called by its name, and stays.
func (c *consolidation) dropFiles(sites []*site) *draft {
	pairs, hits := c.twinPairs(sites, c.replacesFor, false)
	heirs := map[string]string{}
	for _, pair := range pairs {
		f := pair.site.file
		isSkill := f.Kind == agents.Skill && pair.copy != f.Path && c.corpus.Plugin(f.Path) == ""
		if !isSkill && (f.Kind > agents.Reference || f.unit != pair.owner.file.unit) {
			continue
		}
		own := c.folders.heirs(pair)
		if user := c.firstUser(own); user != "" {
			hits = append(hits, hit{namedElsewhere, pair.site, user})
		} else {
			maps.Copy(heirs, own)
		}
	}
	if len(heirs) == 0 {
		return blockedOrNil(hits)
	}
	action := &Action{Kind: Drop, Home: pairs[0].owner.Path}
	d := newDraft(action)
	taken := []*site{pairs[0].owner}
	for _, pair := range pairs {
		if heirs[pair.site.Path] != "" {
			taken = append(taken, pair.site)
		}
	}
	action.CopiesRemoved = len(taken) - 1
	action.Summary = fmt.Sprintf("Keep %s, and delete its copies.", action.Home)
	c.deleteFiles(d, heirs)
	return c.offering(d, sites, taken)
}

func (p *Plan) firstUser(heirs map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(heirs)) {
		if user := p.userOf(name, heirs[name]); user != "" && heirs[user] == "" {
			return user
		}
	}
	return ""
}

// userOf returns a file that needs another to stay where it is: a symlink, one that
// is not markdown, or one whose sentence speaks of both that file and its heir.
func (p *Plan) userOf(name, heir string) string {
	if f := p.file(name); f != nil && len(f.Aliases) > 0 {
		return f.Aliases[0]
	}
	for _, m := range p.mentions(name) {
		src := m.file.Doc.Source
		line, _ := segment.CutLine(src[bytes.LastIndexAny(src[:m.Start], "\r\n")+1:])
		namesBoth := path.Base(name) != path.Base(heir) && bytes.Contains(line, []byte(path.Base(heir))) || bytes.Contains(line, []byte(heir)) && !treepath.HasName(name, heir)
		if m.file.Path == heir || namesBoth || m.file.passage(m.file.partAt(m.Start)).unwritable().guard != nil {
			return m.file.Path
		}
	}
	return p.corpus.NamedInCode(name)
}

// A mention is a link to a file, or its path in the text.
type mention struct {
	file *file
	splice.Span
	isLink bool
}

// mentions returns those of a file in the bodies of others, records aside.
func (p *Plan) mentions(name string) (all []mention) {
	for _, other := range p.corpus.Mentioning([]string{name}) {
		f := p.file(other)
		if f == nil || f.Path != other || other == name || f.isRecord || f.Len() == 0 {
			continue
		}
		src, start := f.Doc.Source, len(all)
		links, _ := segment.RelativeLinks(src)
		for _, l := range links {
			if l.Target(other) == name {
				all = append(all, mention{f, l.Span, true})
			}
		}
		for _, named := range agents.PathsIn(src) {
			isTaken := func(m mention) bool { return m.Start < named.Offset+len(named.Name) && named.Offset < m.End }
			if !slices.ContainsFunc(all[start:], isTaken) && agents.Meaning(named.Name, f.dir, f.skill, p.exists) == name {
				all = append(all, mention{f, splice.Span{Start: named.Offset, End: named.Offset + len(named.Name)}, false})
			}
		}
	}
	return all
}

// deleteFiles deletes each key of heirs, and makes the paths to it lead to its value.
func (c *consolidation) deleteFiles(d *draft, heirs map[string]string) {
	names := slices.Sorted(maps.Keys(heirs))
	for _, name := range names {
		old, _ := c.corpus.OnDisk(name) // it has been read, to be compared
		d.delete(name, []byte(old.Data))
		d.claimPath(heirs[name], relies)
		d.owners = append(d.owners, heirs[name])
	}
	for _, name := range names {
		for _, m := range c.mentions(name) {
			part := m.file.partAt(m.Start)
			if d.takes(m.file, part) && !slices.Contains(d.repointed, m.file.Path) {
				continue
			}
			text := treepath.Relative(m.file.dir, heirs[name])
			if m.isLink {
				text = mdedit.EscapePath(text)
			} else if string(m.file.Doc.Source[m.Start:m.End]) == name && m.file.Doc.Source[max(m.Start-1, 0)] != '@' {
				text = heirs[name]
			}
			d.edit(m.file, splice.Edit{Span: m.Span, Text: text})
			d.claim(m.file.passage(part), rewrites)
			d.repointed = append(d.repointed, m.file.Path)
		}
	}
	slices.Sort(d.repointed)
	if d.repointed = slices.Compact(d.repointed); len(names) > 0 {
		note := "This deletes " + listed(names)
		if d.repointed != nil {
			note += ", and rewrites the paths in " + listed(d.repointed)
		}
		d.offer.Action.Notes = append(d.offer.Action.Notes, note+".")
	}
}

// partAt returns the part that holds a byte, or the nearest.
func (f *file) partAt(offset int) int {
	part, _ := slices.BinarySearchFunc(f.Doc.Parts, offset, func(p segment.Part, offset int) int { return cmp.Compare(int(p.End)-1, offset) })
	return min(part, f.Len()-1)
}
