package corpus

import (
	"bytes"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/merge"
)

// Mentioning returns the markdown files that hold any of some names.
func (c *Corpus) Mentioning(names []string) (files []string) {
	holds := iter.Map(c.Listed, func(p *string) bool {
		return agents.IsMarkdown(*p) && slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(c.Text(*p), []byte(name)) })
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
