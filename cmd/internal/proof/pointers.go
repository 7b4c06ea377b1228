package proof

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A pointer is a link, an import or a path in the text.
type pointer struct {
	written string
	offset  int
	target  string
	anchor  string
	// firm is false for a path that may be meant for another project, and so need not exist here.
	firm bool
	// located is set if it says where its target is installed, as a plugin's variable does.
	located bool
}

func (v *version) pointersOf(doc *segment.Document) []pointer {
	if known, found := v.pointers[doc.Path]; found {
		return known
	}
	var all []pointer
	dir, skill := path.Dir(doc.Path), v.SkillOf(doc.Path)
	links, _ := segment.RelativeLinks(doc.Source)
	for _, l := range links {
		p := pointer{written: l.File + l.Suffix, offset: l.Start, target: l.Target(doc.Path), firm: !strings.ContainsAny(l.File, "{}<>*$")}
		// A site's pages link to each other without an ending, and to routes that are no files.
		p.firm = p.firm && (l.File == "" || path.Ext(l.File) != "" || strings.HasSuffix(l.File, "/"))
		// An agent works at the root, and finds a path from there too.
		if fromRoot := path.Clean(l.File); l.File != "" && !v.exists(p.target) && v.exists(fromRoot) {
			p.target = fromRoot
		}
		if anchor, found := strings.CutPrefix(l.Suffix, "#"); found {
			p.anchor = mdedit.FragmentName(anchor)
		}
		all = append(all, p)
	}
	for _, named := range agents.NamedPaths(doc.Source, links) {
		p := pointer{written: named.Name, offset: named.Offset, target: v.meaning(named.Name, dir, skill)}
		if inPlugin := path.Join(v.Plugin(doc.Path), named.Name); named.Based && v.exists(inPlugin) {
			p.target, p.located = inPlugin, true
		}
		if named.Offset > 0 && doc.Source[named.Offset-1] == '@' && v.KindOf(doc.Path) == agents.Memory {
			p.written = "@" + named.Name
			p.firm = agents.IsMarkdown(named.Name) && slices.Contains(agents.Imports(doc, doc.Parts), agents.Import{Path: named.Name})
		}
		all = append(all, p)
	}
	v.pointers[doc.Path] = append(all, v.configuredPointers(doc)...)
	return v.pointers[doc.Path]
}

// meaning is [agents.Meaning] for a name that words may run into, in a script that has no spaces.
func (v *version) meaning(name, dir, skill string) string {
	const longestLead = 200 // bytes
	for at, r := range name {
		if target := agents.Meaning(name[at:], dir, skill, v.exists); v.exists(target) {
			return target
		}
		if r < utf8.RuneSelf || at > longestLead {
			break
		}
	}
	return agents.Meaning(name, dir, skill, v.exists)
}

// configuredPointers returns those in the form that the config gives, which the operator vouches for.
func (v *version) configuredPointers(doc *segment.Document) (all []pointer) {
	lead, _, found := strings.Cut(v.Config.Pointer, "{path}")
	if !found || lead == "" {
		return nil
	}
	for _, rest := range bytes.Split(doc.Source, []byte(lead))[1:] {
		line, _ := segment.CutLine(rest)
		if named := agents.NamedPaths(line, nil); len(named) > 0 && named[0].Offset == 0 {
			all = append(all, pointer{written: named[0].Name, target: named[0].Name, located: true})
		}
	}
	return all
}

// travels reports whether what a pointer leads to is installed with the file that holds it.
func (v *version) travels(p pointer, from string) bool {
	return p.located || treepath.Within(p.target, v.Unit(from))
}

// behind returns the files that pointers lead to from some that are given or within reach, nearest first.
func (v *version) behind(given []*agents.File, reached []*segment.Document) (docs []*segment.Document) {
	const maxHops, maxFiles = 3, 200
	seen, from := map[*segment.Document]bool{}, slices.Clone(reached)
	for _, f := range given {
		seen[f.Doc], from = true, append(from, f.Doc)
	}
	for range maxHops {
		start := len(docs)
		for _, doc := range from {
			for _, p := range v.pointersOf(doc) {
				if target := v.doc(p.target); target != nil && !seen[target] && len(docs) < maxFiles && v.travels(p, doc.Path) {
					seen[target], docs = true, append(docs, target)
				}
			}
		}
		from = docs[start:]
	}
	return docs
}

func anchorsOf(doc *segment.Document) []string {
	md := mdedit.New(doc)
	return md.Range(0, md.Len()).Anchors()
}

// findRenames pairs the name of each deleted file with that of a new one that starts with the same words.
func (c *comparison) findRenames() *strings.Replacer {
	added := map[string]string{}
	for _, doc := range c.newDocs() {
		if all := c.after.text(doc).all(); len(all) > 0 && !c.before.exists(doc.Path) {
			added[all[0].Key] = path.Base(doc.Path)
		}
	}
	var names []string
	for _, doc := range c.oldDocs() {
		if all := c.before.text(doc).all(); len(all) > 0 && added[all[0].Key] != "" && !c.after.exists(doc.Path) {
			names = append(names, path.Base(doc.Path), added[all[0].Key])
		}
	}
	return strings.NewReplacer(names...)
}

// linkedFrom returns the changed files and the owners that a file points to.
func (c *comparison) linkedFrom(doc *segment.Document) (docs []*segment.Document) {
	unit := c.after.Unit(doc.Path)
	for _, p := range c.after.pointersOf(doc) {
		if (c.isChanged(p.target) || slices.Contains(c.Owners, p.target)) && (p.located || treepath.Within(p.target, unit)) {
			docs = append(docs, c.after.docs([]string{p.target})...)
		}
	}
	return docs
}
