package agents

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/treepath"
)

// A Disk is the files of one root, with no symlink followed on the way to them.
type Disk interface {
	Has(p string) bool
	Entries(folder string) map[string]fs.FileMode
	Text(p string) ([]byte, error)
}

// A Layout says what any path of one root is to an agent: its kind, whether it is
// loaded, and what is installed with it. Its methods are safe for concurrent use.
type Layout struct {
	Disk Disk
	// ShipsTogether are globs of folders that are installed whole, whatever they hold.
	ShipsTogether []string

	skills, plugins           memo.Map[bool]
	promptPaths, marketplaces memo.Map[[]string]
}

// IsSkill reports whether a folder has a SKILL.md.
func (l *Layout) IsSkill(folder string) bool {
	return l.skills.Get(folder, func() bool {
		for name := range l.Disk.Entries(folder) {
			if IsSkillName(name) {
				return true
			}
		}
		return false
	})
}

// Loaded reports whether agents get a file at p without asking for it: at the
// start, or on touching a file that matches. head returns its front matter.
func (l *Layout) Loaded(p string, head func() []byte) bool {
	if kind := l.KindOf(p); kind != Rule {
		return kind == Memory
	}
	trigger, _ := ReadFrontMatter(head()).Trigger(p)
	return trigger != OnRequest
}

// IsInstruction reports whether an agent may be given the file at p: markdown
// that is more than a [Doc], a prompt in another format, or any part of a skill.
func (l *Layout) IsInstruction(p string) bool {
	if kind := l.KindOf(p); IsMarkdown(p) || kind > Reference && treepath.OneOf(path.Ext(p), ".toml", ".txt", "") {
		return kind != Doc
	}
	return l.SkillOf(p) != ""
}

// Unit returns the folder, or the single file, that is installed as a whole
// with p, which need not exist. "." is the repository.
func (l *Layout) Unit(p string) string {
	if slices.Contains(l.ShipsTogether, ".") {
		return "."
	}
	for folder := range treepath.Descend(p) {
		if slices.ContainsFunc(l.ShipsTogether, func(glob string) bool { return glob == folder || doublestar.MatchUnvalidated(glob, folder) }) {
			return folder
		}
	}
	plugin, skill := l.Plugin(p), l.SkillOf(p)
	// Installers copy a skill out of its plugin too. Only a project's own stay where they are.
	inProject := func(dir string) bool {
		return slices.ContainsFunc(strings.Split(treepath.Below(dir, cmp.Or(plugin, ".")), "/"), IsFolder)
	}
	switch {
	case skill != "" && treepath.Within(skill, cmp.Or(plugin, ".")) && !inProject(skill):
		return skill
	case plugin != "":
		return plugin
	case inProject(p):
		return "."
	}
	switch l.KindOf(p) {
	case Skill:
		return path.Dir(p)
	case Subagent, Command, Rule:
		if !l.IsSkill(".") {
			return p
		}
	}
	return "."
}
