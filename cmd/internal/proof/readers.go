package proof

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// A reading is what one reader has in one tree.
type reading struct {
	given []*agents.File
	// reach returns the files behind its pointers.
	reach func() []*segment.Document
	// linked, if set, returns those of them that changed and are one hop away.
	linked func() []*segment.Document
}

// compareAgents takes each agent in each folder where a changed file is loaded, in either tree.
func (c *comparison) compareAgents() {
	old, new := c.before.Project(), c.after.Project()
	leftOut := map[string][]string{} // by file, the agents that do not count and would lose text of it
	for _, a := range agents.Modelled() {
		for _, folder := range c.foldersOf(a) {
			// Nobody starts in a folder that is gone, so its files are compared as deleted ones.
			if !c.after.exists(folder) {
				continue
			}
			was, is := old.OwnView(a, folder), new.OwnView(a, folder)
			reader := Reader{Agent: a.ID(), Path: folder, Title: a.Title}
			before, after := c.readingOf(c.before, was), c.readingOf(c.after, is)
			if !old.Uses(a) && !new.Uses(a) {
				for lost := range c.missing(before, after) {
					if c.judge(lost, before, after).kind != Changed {
						leftOut[lost.file.Path] = slices.Compact(append(leftOut[lost.file.Path], a.Title))
						break
					}
				}
				continue
			}
			c.noteView(was, is)
			c.findLosses(reader, before, after)
			c.findGains(reader, before, after)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(leftOut)) {
		c.note("The repository has no files for %s, which would read %s and go without this text.", english.WordSeries(leftOut[path], "and"), path)
	}
}

// foldersOf returns, outermost first, where an agent that starts there may be touched by the change.
func (c *comparison) foldersOf(a *agents.Agent) (folders []string) {
	all := slices.Concat(c.before.Project().Folders, c.after.Project().Folders)
	for _, path := range c.changed {
		if top, isSought := agents.FolderOf(path); isSought || c.before.IsLink(path) || c.after.IsLink(path) {
			folders = append(folders, slices.DeleteFunc(slices.Clone(all), func(f string) bool { return !treepath.Within(f, cmp.Or(top, ".")) })...)
		}
		for _, r := range c.before.Project().Readers(path) {
			if r.View.Agent == a {
				folders = append(folders, r.View.Folder)
			}
		}
	}
	slices.SortFunc(folders, func(a, b string) int {
		return cmp.Compare(strings.TrimPrefix(a+"/", "./"), strings.TrimPrefix(b+"/", "./"))
	})
	return slices.Compact(folders)
}

func (c *comparison) readingOf(v *version, view *agents.View) (r reading) {
	for _, f := range view.Files {
		if f.State <= agents.Conditional && f.Doc != nil {
			r.given = append(r.given, f)
		}
	}
	r.reach = sync.OnceValue(func() []*segment.Document {
		// The model is told of each skill, and may ask for it.
		var skills []*segment.Document
		if slices.ContainsFunc(c.changed, agents.IsSkillFile) {
			v.Project().ListSkills(view)
			for _, skill := range view.Skills {
				if c.isChanged(skill.Doc.Path) {
					skills = append(skills, skill.Doc)
				}
			}
		}
		return append(skills, v.behind(r.given, skills)...)
	})
	return r
}

// noteView records the tokens of a view, what cannot be read in it, and what it newly relies on.
func (c *comparison) noteView(was, is *agents.View) {
	t := Tokens{was.Agent.ID(), was.Agent.Title, was.Folder, was.Tokens(agents.Loaded), is.Tokens(agents.Loaded)}
	saysNothingNew := func(above Tokens) bool {
		return above.Agent == t.Agent && treepath.Within(t.Folder, above.Folder) && above.After-above.Before == t.After-t.Before
	}
	touched := t.Before != t.After || slices.ContainsFunc(is.Files, func(f *agents.File) bool { return c.isChanged(f.Path) })
	if touched && !slices.ContainsFunc(c.tokens[:min(len(c.tokens), maxListed)], saysNothingNew) {
		c.tokens = append(c.tokens, t)
	}
	for _, f := range slices.Concat(was.Files, is.Files) {
		if f.State == agents.Unreadable && c.isChanged(f.Path) {
			c.unread = append(c.unread, f.Path)
		}
		c.given[f.Path] = c.given[f.Path] || f.State <= agents.Conditional
	}
	for _, f := range is.Files {
		earlier := cmp.Or(was.File(f.Path), &agents.File{})
		if f.State == agents.Loaded && f.Doubt == agents.AnySurface && earlier.Doubt == 0 {
			c.note("%s is given %s only %s.", is.Agent.Title, f.Path, f.OnlyIf)
		}
		if f.Again > earlier.Again {
			c.note("%s sends %s again for each import of it, so that saves it no tokens.", is.Agent.Title, f.Path)
		}
	}
	for _, problem := range is.Problems {
		c.note("%s", problem)
	}
}

// maxListed bounds the lists that are searched for a repeat.
const maxListed = 64

func (c *comparison) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); len(c.notes) < maxListed && !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}

func whole(docs ...*segment.Document) (files []*agents.File) {
	for _, doc := range docs {
		if doc != nil {
			files = append(files, &agents.File{Path: doc.Path, Doc: doc, End: len(doc.Source)})
		}
	}
	return files
}

// compareFile takes a file that no agent is given as its own reader.
func (c *comparison) compareFile(path string) {
	old, new := c.before.doc(path), c.after.doc(path)
	if c.given[path] || !c.before.Watches(path) || !c.after.Watches(path) {
		return
	}
	if old == nil && c.before.exists(path) || new == nil && c.after.exists(path) {
		c.unread = append(c.unread, path)
		return
	}
	before, after := reading{given: whole(old)}, reading{given: whole(new)}
	switch skill := c.after.SkillOf(path); {
	case new == nil:
		after.given = whole(c.heirsOf(old)...)
	case old == nil:
		before.given = whole(c.oldDocs()...)
	case skill != "" && !agents.IsSkillFile(path):
		// Whoever opens a skill's file has been given the skill.
		after.given = append(after.given, whole(c.after.doc(agents.SkillFile(c.after.Listed, skill)))...)
	}
	after.reach = sync.OnceValue(func() []*segment.Document { return c.after.behind(after.given, nil) })
	reader := Reader{Agent: c.after.KindOf(path).String(), Path: path}
	if old != nil {
		c.findLosses(reader, before, after)
	}
	if new != nil {
		c.findGains(reader, before, reading{given: whole(new)})
	}
}

// heirsOf returns the files in which the text of a deleted one may live on: those that
// changed and, for what they lack, any other that has it word for word.
func (c *comparison) heirsOf(deleted *segment.Document) []*segment.Document {
	if deleted == nil {
		return nil
	}
	heirs := append(c.after.docs(c.Owners), c.newDocs()...)
	missing := slices.Clone(c.before.text(deleted).all())
	take := func(doc *segment.Document) (took bool) {
		n := len(missing)
		missing = slices.DeleteFunc(missing, func(s *rules.Statement) bool { return c.after.text(doc).same(s) != nil })
		return len(missing) < n
	}
	for _, doc := range heirs {
		take(doc)
	}
	// A twin is the likeliest, and then ends the search.
	twinsFirst := slices.Clone(c.after.Listed)
	isTwin := func(path string) bool { return twins.Key(path) == twins.Key(deleted.Path) }
	twinsFirst = append(slices.DeleteFunc(twinsFirst, func(path string) bool { return !isTwin(path) }), c.after.Listed...)
	for _, path := range twinsFirst {
		if len(missing) == 0 || c.Owners != nil { // whoever names the owners says that it lives on in them
			break
		}
		if doc := c.after.doc(path); c.after.Watches(path) && doc != nil && take(doc) {
			heirs = append(heirs, doc)
		}
	}
	return heirs
}
