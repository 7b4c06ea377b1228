package proof

import (
	"bytes"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/rules"
)

// findUnlisted reports each skill that an agent is no longer told of, under any name. Its text may well live on.
func (c *comparison) findUnlisted() {
	mayUnlist := func(path string) bool {
		if old, new := c.before.doc(path), c.after.doc(path); old != nil && agents.IsSkillFile(path) {
			return new == nil || !bytes.Equal(agents.Head(old), agents.Head(new))
		}
		return c.before.IsLink(path)
	}
	if !slices.ContainsFunc(c.changed, mayUnlist) {
		return
	}
	old, new := c.before.Project(), c.after.Project()
	for _, a := range agents.Modelled() {
		if !old.Uses(a) && !new.Uses(a) {
			continue
		}
		was, is := old.OwnView(a, "."), new.OwnView(a, ".")
		old.ListSkills(was)
		new.ListSkills(is)
		for _, skill := range was.Skills {
			isSame := func(other agents.Listing) bool { return other.Name == skill.Name || other.Path == skill.Path }
			if slices.ContainsFunc(is.Skills, isSame) || slices.ContainsFunc(is.Skills, c.holdsMostOf(skill)) {
				continue
			}
			reader := Reader{Agent: a.ID(), Path: ".", Title: a.Title}
			if n := slices.IndexFunc(c.ofFiles, func(known Change) bool { return known.Path == skill.Doc.Path }); n >= 0 {
				c.ofFiles[n].Readers = append(c.ofFiles[n].Readers, reader)
				continue
			}
			c.ofFiles = append(c.ofFiles, Change{
				Kind: Lost, Path: skill.Doc.Path, StartLine: 1, EndLine: 1, Readers: []Reader{reader}, Facts: []string{},
				Text: skill.Name, Why: "the skill is no longer listed", Fails: true,
			})
		}
	}
}

func (c *comparison) holdsMostOf(skill agents.Listing) func(agents.Listing) bool {
	return func(other agents.Listing) bool {
		all := c.before.text(skill.Doc).all()
		missing := slices.DeleteFunc(slices.Clone(all), func(s *rules.Statement) bool { return c.after.text(other.Doc).same(s) != nil })
		return 2*len(missing) < len(all)
	}
}
