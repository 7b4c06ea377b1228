package plan

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal"
)

// link makes relative symlinks of the whole files and folders that repeat the owner's.
func (c *consolidation) link(sites []*site) *draft {
	candidates := sites
	if !c.isSteered() {
		candidates = filter(c.uncovered(sites), func(s *site) bool { return s.file.Kind > agents.Doc })
	}
	if len(candidates) < 2 || !c.isSteered() && len(c.folders.withSymlinks()) == 0 {
		return nil
	}
	pairs, hits := c.twinPairs(candidates, c.replacesFor, true)
	pairs = slices.DeleteFunc(pairs, func(pair twinPair) bool {
		h := c.linkGuard(pair)
		if h.guard != nil {
			hits = append(hits, h)
		}
		return h.guard != nil || !c.isSteered() && pair.tiesTwoSkills() && !c.folders.hasSymlinkInSkill()
	})
	if len(pairs) == 0 {
		if !c.isSteered() {
			return nil
		}
		return blockedOrNil(hits)
	}
	action := &Action{Kind: Link, Home: pairs[0].owner.Path, CopiesRemoved: len(pairs)}
	d, taken := newDraft(action), []*site{pairs[0].owner}
	for _, pair := range pairs {
		c.addLink(d, pair)
		taken = append(taken, pair.site)
	}
	d.twins = pairs
	action.Summary = "Replace " + describePairs(pairs, "with a symlink to", "with symlinks to") + "."
	action.Notes = append(action.Notes, "A checkout without symlinks, as on Windows by default, has a one-line file in place of each.")
	return c.offering(d, sites, taken)
}

func (c *consolidation) linkGuard(pair twinPair) hit {
	if plugin := c.corpus.Plugin(pair.site.Path); plugin != "" && !treepath.Within(pair.source, plugin) {
		return hit{leavesPlugin, pair.site, plugin}
	}
	if pair.copy == pair.site.Path && pair.site.file.Kind == agents.Skill {
		return hit{skillWithoutFolder, pair.site, path.Dir(pair.source)}
	}
	if pair.copy != pair.site.Path && c.corpus.Ignored(pair.copy) {
		return hit{gitIgnored, pair.site, pair.site.Path}
	}
	if stray := c.strayIn(pair.copy); stray != "" {
		return hit{strayFile, pair.site, stray}
	}
	return hit{}
}

// tiesTwoSkills reports whether a link would make one skill depend on a file of another.
func (p twinPair) tiesTwoSkills() bool {
	own, theirs := p.site.file.skill, p.owner.file.skill
	return own != "" && theirs != "" && own != theirs && !treepath.Within(own, p.copy)
}

// strayIn returns something in a folder that git does not list, and that a link in its place would lose.
func (p *Plan) strayIn(folder string) string {
	if !p.corpus.CanBeFolder(folder) {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(p.corpus.Disk.Entries(folder))) {
		name = path.Join(folder, name)
		if len(treepath.AtOrUnder(p.corpus.Listed, name)) == 0 {
			return name
		}
		if stray := p.strayIn(name); stray != "" {
			return stray
		}
	}
	return ""
}

func (c *consolidation) addLink(d *draft, pair twinPair) {
	heirs := c.folders.heirs(pair)
	for _, name := range slices.Sorted(maps.Keys(heirs)) {
		old, _ := c.corpus.OnDisk(name) // it has been read, to be compared
		if name == pair.copy {
			d.symlink(name, journal.Regular, []byte(old.Data), pair.source)
		} else {
			d.delete(name, []byte(old.Data))
		}
		d.claimPath(heirs[name], relies)
		d.owners = append(d.owners, heirs[name])
		if own, heir := c.corpus.File(name), c.corpus.File(heirs[name]); own != nil && heir != nil {
			for _, line := range linesOnlyIn(bytes.TrimPrefix(agents.Head(own.Doc), []byte(textfile.Mark)), agents.Head(heir.Doc)) {
				d.offer.Action.Notes = append(d.offer.Action.Notes, fmt.Sprintf("The front matter of %s loses %s.", name, quoted(line)))
			}
		}
	}
	if heirs[pair.copy] == "" {
		d.symlink(pair.copy, journal.Absent, nil, pair.source)
	}
}

// describePairs names the copies and then, after words that suit their number, the sources.
func describePairs(pairs []twinPair, one, many string) string {
	var sources, copies []string
	for _, pair := range pairs {
		end := ""
		if pair.copy != pair.site.Path {
			end = "/"
		}
		sources, copies = append(sources, pair.source+end), append(copies, pair.copy+end)
	}
	if len(pairs) > 1 {
		one = many
	}
	slices.Sort(sources)
	return listed(copies) + " " + one + " " + listed(slices.Compact(sources))
}
