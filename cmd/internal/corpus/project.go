package corpus

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// Project returns what agents load here.
func (c *Corpus) Project() *agents.Project {
	switch {
	case c.project != nil:
	case c.base != nil:
		c.project = c.base.Project().In(agentTree{c}, c.instructions(merge.Names(c.replaced)))
	default:
		paths := c.instructions(c.Listed)
		for _, f := range c.Files {
			if f.Instructs() {
				paths = append(append(paths, f.Path), f.Aliases...)
			}
		}
		c.project = agents.NewProject(agentTree{c}, paths)
	}
	return c.project
}

// instructions returns those of some paths that make their folder one for an agent to start in.
func (c *Corpus) instructions(paths []string) (found []string) {
	for _, p := range paths {
		if _, isLookedFor := agents.FolderOf(p); !isLookedFor || IsRecord(p) || agents.IsMarkdown(p) && c.KindOf(p) < agents.Rule {
			continue
		}
		if s := c.SkipByPath(p); s == nil || s.Reason != reasonVendored && s.Reason != reasonExcluded {
			found = append(found, p)
		}
	}
	return found
}

// Watches reports whether the markdown at p is the project's own writing, and kept up to date.
func (c *Corpus) Watches(p string) bool {
	if !agents.IsMarkdown(p) || IsRecord(p) || c.SkipByPath(p) != nil {
		return false
	}
	f := c.Lookup(p)
	return f == nil || c.skipByContent(f) == nil
}

// Instructs reports whether the file is a rule or a root file such as AGENTS.md, and no fixture.
func (f *File) Instructs() bool { return f.Kind >= agents.Rule && f.Importance() > 0 }

// IsOwnInstruction reports whether the file steers work on this repository, and is no part of a skill, plugin or collection.
func (c *Corpus) IsOwnInstruction(f *File) bool {
	return f.Instructs() && c.Unit(f.Path) == "." && !treepath.InFolder(f.Path, "skills", "templates", "template", "assets")
}

// Compares reports whether the text of a file that agents load may be compared, and shown to a model.
func (c *Corpus) Compares(p string) bool {
	return c.File(p) != nil || treepath.MatchingGlob(c.Config.Exclude, p) == "" && !c.Ignored(p)
}

// An agentTree is the whole root, skipped files included, since agents do not skip them.
type agentTree struct{ *Corpus }

// entries lists a folder, which may be reached through a symlink.
func (t agentTree) entries(dir string) (string, map[string]fs.FileMode) {
	if dir != "." {
		parent, siblings := t.entries(path.Dir(dir))
		if _, listed := siblings[path.Base(dir)]; !listed {
			return "", nil
		}
		dir = path.Join(parent, path.Base(dir))
	}
	target, err := t.disk.resolve(dir)
	if err != nil {
		return "", nil
	}
	return target, t.disk.folder(target).entries
}

func (t agentTree) Find(p string) string {
	if path.IsAbs(p) {
		return ""
	}
	dir, name := path.Dir(p), path.Base(p)
	_, held := t.entries(dir)
	if _, listed := held[name]; listed {
		return p
	}
	found := ""
	for other := range held {
		if spelled := path.Join(dir, other); treepath.OneOf(other, name) && spelled > found && t.KindOf(spelled) == agents.Memory {
			found = spelled
		}
	}
	return found
}

func (t agentTree) Below(folder string) (files []string) {
	seen := map[string]bool{}
	var walk func(string)
	walk = func(p string) {
		switch target, held := t.entries(p); {
		case held == nil:
			files = append(files, p)
		case !seen[target]:
			seen[target] = true
			for _, name := range slices.Sorted(maps.Keys(held)) {
				walk(path.Join(p, name))
			}
		}
	}
	walk(folder)
	return files
}

func (t agentTree) Markdown(p string) *segment.Document {
	if f := t.Lookup(p); f != nil {
		return f.Doc
	}
	return nil
}

func (t agentTree) Text(p string) []byte {
	if target, err := t.disk.resolve(p); err == nil {
		if f, _ := t.read(target); f != nil {
			return f.Doc.Source
		}
	}
	return nil
}
