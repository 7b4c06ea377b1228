package carry

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

// skillOf returns the folder of the nearest skill that holds a file, or "".
func skillOf(paths []string, file string) string {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if agents.SkillFile(paths, folder) != "" {
			return folder
		} else if folder == "." {
			return ""
		}
	}
}

var nameField = regexp.MustCompile(`(?m)^name:\s*["']?([^\s"']+)`)

// skillName is that of the skill's folder. One that is a whole repository has only its front matter to go by.
func (t Tree) skillName(folder string) string {
	if folder != "." {
		return strings.ToLower(path.Base(folder))
	}
	f, _ := t.File(agents.SkillFile(t.Paths, folder))
	if match := nameField.FindStringSubmatch(f.Data); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// skills lists the folders of a tree's skills by name.
func (t Tree) skills() map[string][]string {
	byName := map[string][]string{}
	for _, file := range t.Paths {
		if folder := path.Dir(file); agents.IsSkillFile(file) {
			byName[t.skillName(folder)] = append(byName[t.skillName(folder)], folder)
		}
	}
	return byName
}

// travels reports whether a file is part of what is installed with a skill, and not of the repository around it.
func travels(skill, name string) bool { return skill != "." || !strings.HasPrefix(name, ".") }

// bySkill groups changes by the folder of their skill, which may be gone. Those in no skill are under "".
func (c Changes) bySkill() map[string][]Change {
	paths := slices.Clone(c.In.Paths)
	for _, change := range c.All {
		paths = append(paths, cmp.Or(change.From, change.Path))
	}
	slices.Sort(paths)
	groups := map[string][]Change{}
	for _, change := range c.All {
		skill := skillOf(paths, change.Path)
		if change.From != "" && skillOf(paths, change.From) != skill { // to each skill, a file came or went
			left, read := change, change.Read
			left.Path, left.From, left.Removed, change.From, change.Added = change.From, "", true, "", true
			left.Read = func() (before, _ merge.File, err error) { before, _, err = read(); return before, merge.File{}, err }
			change.Read = func() (_, after merge.File, err error) { _, after, err = read(); return merge.File{}, after, err }
			groups[skillOf(paths, left.Path)] = append(groups[skillOf(paths, left.Path)], left)
		}
		groups[skill] = append(groups[skill], change)
	}
	return groups
}

// read returns a folder's changed files before and after, and the changes that cannot be read.
func read(folder string, changes []Change) (base, theirs merge.Folder, unread []Copy) {
	base, theirs = merge.Folder{}, merge.Folder{}
	for _, c := range changes {
		name := treepath.Below(c.Path, folder)
		if !c.Carried || !travels(folder, name) {
			continue
		}
		switch before, after, err := c.Read(); {
		case err != nil:
			unread = append(unread, unusable(c.Path, err))
		case c.From != "":
			base[treepath.Below(c.From, folder)], theirs[name] = before, after
		case !before.Same(after):
			base[name], theirs[name] = before, after
		}
	}
	return base, theirs, unread
}

// textBefore returns a function that gives any file's text as it was before the changes.
func (c Changes) textBefore() func(string) []byte {
	changed := map[string]Change{}
	for _, change := range c.All {
		changed[change.Path], changed[cmp.Or(change.From, change.Path)] = change, change
	}
	return func(file string) []byte {
		f, _ := c.In.File(file) // what cannot be read is like no other file
		if change, ok := changed[file]; ok {
			f, _, _ = change.Read()
		}
		return []byte(f.Data)
	}
}

// Covers reports whether a file of any kind is looked at, as part of a skill or of a mirror.
func (p *Plan) Covers(file string) bool {
	_, isCopy := p.sourceOf(file)
	isSource := slices.ContainsFunc(p.Mirrors, func(m corpus.DeclaredMirror) bool { return treepath.Within(file, m.Source) })
	return !treepath.Matches(p.Exclude, file) && (isCopy || isSource || skillOf(p.editedTree.Paths, file) != "")
}
