package corpus

import (
	"bytes"
	"path"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

// Mentioning returns the markdown files that may name any of some paths. From outside its folder, a name has that folder's before it.
func (c *Corpus) Mentioning(paths []string) (files []string) {
	holds := iter.Map(c.Listed, func(p *string) bool {
		return agents.IsMarkdown(*p) && slices.ContainsFunc(paths, func(named string) bool {
			name, dir := path.Base(named), path.Dir(named)
			if !treepath.Within(*p, dir) {
				name = path.Base(dir) + "/" + name
			}
			return bytes.Contains(c.Text(*p), []byte(name))
		})
	})
	for n, p := range c.Listed {
		if holds[n] {
			files = append(files, p)
		}
	}
	return files
}

// LinkingInto returns the markdown files that may link to a heading of a file with this name.
// Each planned edit asks, so the root is searched once.
func (c *Corpus) LinkingInto(name string) []string {
	if c.base != nil {
		return append(merge.Names(c.replaced), c.base.LinkingInto(name)...)
	}
	if c.linkers == nil {
		c.linkers = map[string][]string{}
		for n, names := range iter.Map(c.Listed, c.namesBeforeAnchors) {
			for _, named := range names {
				c.linkers[named] = append(c.linkers[named], c.Listed[n])
			}
		}
	}
	return c.linkers[lastWord([]byte(name))]
}

func (c *Corpus) namesBeforeAnchors(p *string) (names []string) {
	if !agents.IsMarkdown(*p) {
		return nil
	}
	for before := range bytes.SplitSeq(c.Text(*p), []byte("#")) {
		if name := lastWord(before); name != "" && agents.IsMarkdown(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func lastWord(text []byte) string {
	return string(text[bytes.LastIndexAny(text, "/(<@\"'` \t\r\n")+1:])
}

// NamedInCode returns a file that is not markdown and names the one at p: by its path or, from its folder, by its name.
func (c *Corpus) NamedInCode(p string) string {
	names := iter.Map(c.Listed, func(other *string) bool {
		if agents.IsMarkdown(*other) || c.IsLink(*other) {
			return false
		}
		text, _ := c.disk.Read(*other) // what is too large to read is no script
		return bytes.Contains(text, []byte(p)) || path.Dir(*other) == path.Dir(p) && bytes.Contains(text, []byte(path.Base(p)))
	})
	if n := slices.Index(names, true); n >= 0 {
		return c.Listed[n]
	}
	return ""
}
