package proof

import (
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A flaw is something in one file that does not work.
type flaw struct {
	line int
	why  string
	// same is equal for one flaw in any version of a file, or wherever its text is copied to.
	same string
}

func newFlaw(line int, why string) flaw { return flaw{line, why, why} }

// findBroken looks in the changed files, and in those that name a file or a heading that is gone.
func (c *comparison) findBroken() {
	for _, file := range c.changed {
		c.addBroken(file)
	}
	var gone, suspects []string
	for _, file := range c.changed {
		if c.before.exists(file) && !c.after.exists(file) {
			gone = append(gone, file)
		} else if old, new := c.before.doc(file), c.after.doc(file); old != nil && new != nil && losesAnchor(old, new) {
			suspects = append(suspects, c.after.LinkingInto(path.Base(file))...)
		}
	}
	if len(gone) > 0 {
		links := slices.DeleteFunc(slices.Clone(c.after.Listed), func(file string) bool { return !c.after.IsLink(file) })
		suspects = slices.Concat(suspects, links, c.after.Mentioning(gone))
	}
	slices.Sort(suspects)
	for _, file := range slices.DeleteFunc(slices.Compact(suspects), c.isChanged) {
		c.addBroken(file)
	}
}

func losesAnchor(old, new *segment.Document) bool {
	kept := anchorsOf(new)
	return slices.ContainsFunc(anchorsOf(old), func(anchor string) bool { return !slices.Contains(kept, anchor) })
}

func (c *comparison) addBroken(file string) {
	for _, f := range c.newFlaws(file) {
		c.ofFiles = append(c.ofFiles, Change{
			Kind: Broken, Path: file, StartLine: f.line, EndLine: f.line, Why: f.why, Fails: true,
			Readers: []Reader{{Agent: c.after.KindOf(file).String(), Path: file}}, Facts: []string{},
		})
	}
}

// Breaks says what a change breaks in one file, without a look at any reader. It is meant to be held against
// what the change breaks in a copy, so it counts any path that a skill names and lacks.
func Breaks(before, after *corpus.Corpus, file string) (reasons []string) {
	c := newComparison(before, after, []string{file}, Options{})
	c.before.strict, c.after.strict = true, true
	for _, f := range c.newFlaws(file) {
		reasons = append(reasons, f.same)
	}
	return reasons
}

// newFlaws returns those that a file did not have, and that did not come with text from another.
func (c *comparison) newFlaws(file string) []flaw {
	flaws := c.after.flawsOf(file, c.before)
	if len(flaws) == 0 {
		return nil
	}
	for _, had := range c.before.flawsOf(file, nil) {
		if n := slices.IndexFunc(flaws, func(f flaw) bool { return f.same == had.same }); n >= 0 {
			flaws = slices.Delete(flaws, n, n+1)
		}
	}
	if c.inherited == nil {
		c.inherited = map[string]bool{}
		for _, old := range slices.Concat(c.changed, c.Sources) {
			for _, had := range c.before.flawsOf(old, nil) {
				// An open block is passed on only by a file that is gone, since any two look alike.
				if had.same != had.why || !c.after.exists(old) {
					c.inherited[had.same] = true
				}
			}
		}
	}
	flaws = slices.DeleteFunc(flaws, func(f flaw) bool { return c.inherited[f.same] })
	slices.SortStableFunc(flaws, func(a, b flaw) int { return a.line - b.line })
	return flaws
}

// flawsOf takes a path that need not exist for a flaw if it did in an earlier version, which may be nil.
func (v *version) flawsOf(file string, earlier *version) (flaws []flaw) {
	if v.IsLink(file) {
		target, exists := v.Resolve(file)
		if plugin := v.Plugin(file); !exists {
			return []flaw{newFlaw(1, "the symlink leads nowhere")}
		} else if plugin != "" && !treepath.Within(target, plugin) {
			return []flaw{newFlaw(1, "the symlink leaves its plugin")}
		}
		return nil
	}
	doc := v.doc(file)
	if doc == nil || doc.Path != file || !v.Watches(file) {
		return nil
	}
	for _, opening := range doc.Openings() {
		flaws = append(flaws, newFlaw(opening.Line, opening.Problem))
	}
	lostDescription := earlier != nil && !describes(doc) && describes(earlier.doc(file))
	if lostDescription && (agents.IsSkillFile(file) || v.KindOf(file) == agents.Subagent) {
		flaws = append(flaws, newFlaw(1, "the description that an agent chooses it by is gone"))
	}
	for _, p := range v.pointersOf(doc) {
		if why := v.flawOf(p, doc, earlier); why != "" {
			flaws = append(flaws, flaw{lineAt(doc, p.offset), p.written + why, "the link to " + path.Base(p.written) + why})
		}
	}
	return flaws
}

func describes(doc *segment.Document) bool {
	return doc != nil && agents.ReadFrontMatter(agents.Head(doc))["description"] != ""
}

func (v *version) flawOf(p pointer, doc *segment.Document, earlier *version) string {
	if !v.exists(p.target) {
		meant := func() string {
			return agents.Meaning(p.written, path.Dir(doc.Path), v.SkillOf(doc.Path), earlier.exists)
		}
		isOwed := p.firm || v.strict && v.SkillOf(doc.Path) != ""
		if isOwed || earlier != nil && earlier.exists(meant()) {
			return " leads to no file"
		}
		return ""
	}
	if (p.firm || strings.HasPrefix(p.written, "../")) && !v.travels(p, doc.Path) {
		return " is not installed with this file"
	}
	if target := v.doc(p.target); p.anchor != "" && target != nil && !slices.Contains(anchorsOf(target), p.anchor) {
		return " leads to no heading"
	}
	return ""
}

func lineAt(doc *segment.Document, offset int) int {
	before := string(doc.Source[:offset])
	return 1 + strings.Count(before, segment.LineEnd(before))
}
