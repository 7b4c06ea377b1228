package corpus

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal/worktree"
)

// list returns, sorted, the paths that git does not ignore: files of any type,
// and nested repositories. It may include paths outside the scope.
func (c *Corpus) list() []string {
	var paths []string
	if c.Root.GitDir != "" {
		var err error
		if repo := (git.Repo{Dir: c.Root.Dir}); c.opts.TrackedOnly {
			paths, err = repo.Tracked(context.Background())
		} else {
			paths, err = repo.Files(context.Background(), c.opts.IncludeGitignored)
		}
		c.listedByGit = err == nil
	}
	if !c.listedByGit {
		for p := range c.scope {
			paths = c.walk(paths, p)
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	c.explainAbsent(paths)
	return paths
}

// walk stands in for git, and never enters an ignored folder.
func (c *Corpus) walk(paths []string, p string) []string {
	mode, ok := c.disk.typeOf(p)
	switch name := path.Base(p); {
	case !ok, name == ".git", mode.IsRegular() && !mayMatter(p):
		return paths
	case !c.opts.IncludeGitignored && c.ignores.match(p, mode.IsDir()):
		return paths
	case !mode.IsDir(), p != "." && c.isRepository(p):
		return append(paths, p)
	case name == "node_modules":
		c.skip(p, reasonVendored, "installed packages")
		return paths
	}
	folder := c.disk.folder(p)
	if folder.err != nil {
		c.skip(p, reasonUnreadable, cause(folder.err))
	}
	for name := range folder.entries {
		paths = c.walk(paths, path.Join(p, name))
	}
	return paths
}

func (c *Corpus) isRepository(folder string) bool {
	if !c.disk.Has(folder + "/.git") {
		return false
	}
	gitDir, err := worktree.GitDir(workTreeSource(c.Root.Dir).absolute(folder))
	return gitDir != "" || err != nil
}

// explainAbsent lists each path that the user named and that will not be read.
func (c *Corpus) explainAbsent(listed []string) {
	for p := range c.scope {
		mode, exists := c.disk.typeOf(p)
		_, isListed := slices.BinarySearch(listed, p)
		switch {
		case !exists && c.Exists(p):
			c.skip(p, reasonUnreadable, "the name is spelled differently on disk")
		case !exists:
		case !mode.IsDir() && !c.Config.IsMarkdown(p):
			c.skip(p, reasonNotMarkdown, "")
		case isListed:
		case !c.opts.IncludeGitignored && c.ignores.match(p, mode.IsDir()):
			if !holdsAny(listed, p) {
				c.skip(p, reasonIgnored, "git ignores it")
			}
		case treepath.HasName(p, "node_modules") && !holdsAny(listed, p):
			c.skip(p, reasonVendored, "installed packages")
		case !mode.IsDir():
			c.skip(p, reasonIrregular, "")
		}
	}
}

// holdsAny reports whether some of the sorted paths lie in folder.
func holdsAny(paths []string, folder string) bool {
	n, _ := slices.BinarySearch(paths, folder+"/")
	return n < len(paths) && treepath.Within(paths[n], folder)
}

// choose returns the real paths of the markdown files to read, sorted.
func (c *Corpus) choose(listed []string) []string {
	c.linksTo = map[string][]string{}
	chosen := map[string]bool{}
	for _, p := range listed {
		mode, exists := c.disk.typeOf(p)
		switch {
		case mode&fs.ModeSymlink != 0:
			c.followLink(p, listed, chosen)
		case !c.scope.holds(p):
		case !exists:
			c.explainMissing(p)
		case mode.IsDir():
			if c.isRepository(p) || len(c.disk.folder(p).entries) == 0 {
				c.skip(p, reasonRepository, "run dedupe inside it")
			}
		case c.Config.IsMarkdown(p):
			chosen[p] = true
		}
	}
	return slices.Sorted(maps.Keys(chosen))
}

// explainMissing lists a tracked file that its folder does not show, unless it
// was just deleted.
func (c *Corpus) explainMissing(p string) {
	if _, err := c.disk.Type(p); c.Config.IsMarkdown(p) && errors.Is(err, fs.ErrPermission) {
		c.skip(p, reasonUnreadable, cause(err))
	}
}

// followLink records link as an alias and, if it is in scope, chooses what it
// leads to.
func (c *Corpus) followLink(link string, listed []string, chosen map[string]bool) {
	wanted := c.scope.holds(link) && treepath.MatchingGlob(c.Config.Exclude, link) == ""
	target, err := c.disk.resolve(link)
	if err != nil {
		if wanted && (c.Config.IsMarkdown(link) || workTreeSource(c.Root.Dir).leadsToFolder(link)) {
			c.skip(link, reasonSymlink, "not followed: "+cause(err))
		}
		return
	}
	mode, _ := c.disk.typeOf(target)
	if !mode.IsDir() && !c.Config.IsMarkdown(link) {
		return
	}
	c.linksTo[target] = append(c.linksTo[target], link)
	if !wanted {
		return
	}
	if mode.IsDir() {
		c.skip(link, reasonSymlink, "the same folder as "+target)
		if !c.scope.holds(target) && !treepath.Within(link, target) {
			c.chooseFolder(target, listed, chosen)
		}
		return
	}
	if _, isListed := slices.BinarySearch(listed, target); !isListed && !c.opts.IncludeGitignored && c.Ignored(target) {
		c.skip(link, reasonSymlink, "not followed: git ignores "+target)
		return
	}
	c.skip(link, reasonSymlink, "the same file as "+target)
	chosen[target] = true
}

// chooseFolder chooses the markdown of a linked folder.
func (c *Corpus) chooseFolder(folder string, listed []string, chosen map[string]bool) {
	if !c.listedByGit {
		listed = c.walk(nil, folder)
		slices.Sort(listed)
	}
	for _, p := range treepath.Under(listed, folder) {
		if mode, ok := c.disk.typeOf(p); ok && mode.IsRegular() && c.Config.IsMarkdown(p) {
			chosen[p] = true
		}
	}
}

// aliases returns the other paths of the file at p, sorted.
func (c *Corpus) aliases(p string) []string {
	var aliases []string
	for prefix := range treepath.Descend(p) {
		for _, link := range c.linksTo[prefix] {
			if !treepath.Within(link, prefix) {
				aliases = append(aliases, link+p[len(prefix):])
			}
		}
	}
	slices.Sort(aliases)
	return aliases
}

// mayMatter reports whether any command could have a use for a file that git does not list.
func mayMatter(p string) bool {
	isAgentsScript := p[0] == '.' && agents.IsScript(p)
	return isSettings(p) || agents.IsPrompt(p) || treepath.InFolder(p, "skills") || isAgentsScript
}
