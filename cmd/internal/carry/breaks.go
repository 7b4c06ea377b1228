package carry

import (
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment/splice"
)

// holdBackBreaks makes a conflict of each copy in which an edit would break what it did not break in its own file.
func (p *Plan) holdBackBreaks() {
	if p.Breaks == nil {
		return
	}
	suspects := map[string][]*Copy{}
	atHome, patched := map[*editedFile][]string{}, map[string][]*Copy{}
	for _, e := range p.Edits {
		mayBreak := slices.ContainsFunc(e.uniques, func(u *uniqueChange) bool { return u.originals[0].mayBreak() })
		for n, c := range e.Copies {
			if c.State != Patch {
				continue
			}
			if patched[c.Path] = append(patched[c.Path], &e.Copies[n]); mayBreak {
				suspects[c.Path] = append(suspects[c.Path], &e.Copies[n])
				atHome[c.original.file] = nil
			}
		}
	}
	for e := range atHome {
		atHome[e] = p.editedTree.Breaks(e.Path, e.Before, e.After)
	}
	for path, copies := range suspects {
		all := patchesOf(patched[path])
		if p.newBreak(p.targets[path], all, copies, atHome) == "" {
			continue
		}
		// First those that break it alone are held back, and if that is not enough, all.
		held := slices.DeleteFunc(slices.Clone(copies), func(c *Copy) bool { return p.newBreak(p.targets[path], c.patches, copies, atHome) == "" })
		reason := reasonBreaks + p.newBreak(p.targets[path], all, copies, atHome)
		for _, group := range [][]*Copy{held, copies} {
			for _, c := range group {
				c.State, c.Reason = Conflict, reason
			}
			if p.newBreak(p.targets[path], patchesOf(patched[path]), copies, atHome) == "" {
				break
			}
		}
	}
}

// mayBreak spares most edits the cost of parsing each copy: words alone open no block, lead nowhere and name no heading.
func (o *original) mayBreak() bool {
	a, b := o.file.before, o.file.after
	around := a.excerpt(a.blocks(a.widen(o.old, 1))) + b.excerpt(b.blocks(b.widen(o.new, 1)))
	return strings.ContainsAny(around, "~<>{}[]#@/") || slices.ContainsFunc([]string{"```", ":::", "===", "---", ".md"}, func(sign string) bool {
		return strings.Contains(around, sign)
	})
}

func patchesOf(copies []*Copy) (patches []splice.Edit) {
	for _, c := range copies {
		if c.State == Patch {
			patches = append(patches, c.patches...)
		}
	}
	return patches
}

// newBreak returns what some patches break in a target, and the files that they come from do not have broken.
func (p *Plan) newBreak(t *target, patches []splice.Edit, copies []*Copy, atHome map[*editedFile][]string) string {
	if len(patches) == 0 {
		return ""
	}
	skill := skillOf(p.Paths, t.path)
	arriving := slices.DeleteFunc(slices.Collect(maps.Keys(p.arriving)), func(file string) bool { return !p.arriving[file] || !treepath.Within(file, skill) })
	for _, reason := range p.Breaks(t.path, t.now.source, p.patched(t, patches), arriving...) {
		if !slices.ContainsFunc(copies, func(c *Copy) bool { return slices.Contains(atHome[c.original.file], reason) }) {
			return reason
		}
	}
	return ""
}
