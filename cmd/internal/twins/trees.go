package twins

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"

	"github.com/pelletier/go-toml/v2"
)

// withTwinTrees adds to the mirrors the trees of different agents that hold twins in other formats, or only a few.
func (c *Corpus) withTwinTrees(pairs []twinPair) []Mirror {
	mirrors := slices.Clone(c.mirrors())
	for _, p := range pairs {
		source, copy := c.finder.address(p.source).tree, c.finder.address(p.copy).tree
		forTwoAgents := p.kinship == mirrored && !agents.IsRootFile(p.source) && agents.KeptFor(p.source) != agents.KeptFor(p.copy)
		nested := treepath.Within(copy, source) || treepath.Within(source, copy)
		if forTwoAgents && !nested && c.finder.mirror(source, copy) && MirrorOf([]string{p.source, p.copy}, mirrors) == nil {
			mirrors = append(mirrors, Mirror{Source: source, Copy: copy})
		}
	}
	slices.SortStableFunc(mirrors, compareMirrors)
	return mirrors
}

// survey goes through a mirror file by file.
func (c *Corpus) survey(m Mirror, t *Twins, files []string, generated map[string]bool) Mirror {
	if m.Quoted {
		return m
	}
	byName := func(folder string) map[string]string {
		named := map[string]string{}
		for _, p := range treepath.Under(files, folder) {
			named[withoutFormat(treepath.Below(p, folder))] = p
		}
		return named
	}
	sources, copies := byName(m.Source), byName(m.Copy)
	var pairs []twinPair
	copiedAsIs := true
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		source, copy := sources[name], copies[name]
		if copy == "" {
			continue
		}
		pairs = append(pairs, twinPair{source: source, copy: copy})
		copiedAsIs = copiedAsIs && path.Base(source) == path.Base(copy) && !generated[copy]
		areTwins := t.sets[copy] != nil && t.sets[copy] == t.sets[source]
		differ := t.differs[copy] || t.differs[source] && !bytes.Equal(c.Text(source), c.Text(copy))
		if areTwins && differ || !areTwins && !c.finder.sameText(source, copy) {
			m.Differ = append(m.Differ, copy)
		}
	}
	m.Files, m.Stale = len(pairs), len(m.Differ)
	inCopy, inSource := c.lacking(m.Source, sources, m.Copy, copies), c.lacking(m.Copy, copies, m.Source, sources)
	m.Missing = append(inCopy, inSource...)
	if copiedAsIs && c.mostlyOnBothSides(m, pairs) && c.declared(m.Source, m.Copy).Source == "" {
		m.Entry = c.mirrorEntry(m, pairs, len(inSource) > len(inCopy))
	}
	return m
}

// mostlyOnBothSides reports whether the folders have more distinct texts in common than files or
// folders that only one has. An entry would copy those across, whatever their kind.
func (c *Corpus) mostlyOnBothSides(m Mirror, pairs []twinPair) bool {
	texts := map[string]bool{}
	for _, p := range pairs {
		texts[string(c.Text(p.source))] = true
	}
	oneSided := map[string]bool{}
	for _, sides := range [][2]string{{m.Source, m.Copy}, {m.Copy, m.Source}} {
		for _, p := range treepath.Under(c.Listed, sides[0]) {
			oneSided[c.firstAbsent(sides[1], treepath.Below(p, sides[0]))] = true
		}
	}
	delete(oneSided, "")
	return len(texts) > len(oneSided)
}

// firstAbsent returns the outermost folder or file of a name that a folder lacks, or "".
func (c *Corpus) firstAbsent(folder, name string) string {
	for prefix := range treepath.Descend(name) {
		if absent := path.Join(folder, prefix); !c.Exists(absent) && c.InScope(absent) {
			return absent
		}
	}
	return ""
}

// absences returns a difference for each skill, command, agent or file of one that a twin tree
// lacks. A tree that lacks more than it has is a choice from the other, and no twin of it.
func (c *Corpus) absences(m Mirror) (found []Difference) {
	for _, sides := range [][2]string{{m.Source, m.Copy}, {m.Copy, m.Source}} {
		has, lacks := sides[0], sides[1]
		absent := slices.DeleteFunc(slices.Clone(m.Missing), func(p string) bool { return !treepath.Within(p, lacks) || c.Ignored(p) || c.SkipByPath(p) != nil })
		if len(absent) > len(c.finder.members(lacks)) {
			continue
		}
		for _, p := range absent {
			name := treepath.Below(p, lacks)
			if file := agents.SkillFile(c.Listed, path.Join(has, name)); file != "" {
				name = treepath.Below(file, has)
			}
			if file := path.Join(has, name); c.Text(file) != nil && c.finder.address(file).tree != "" {
				start := newTwinText(file, c.Text(file), nil).start()
				lacking := Place{Path: path.Join(lacks, name), StartLine: 1, EndLine: 1, Headings: start.Headings}
				found = append(found, Difference{Source: start, Copy: lacking, Why: "One twin tree lacks " + treepath.Below(p, lacks) + ".", Gist: "lacks " + name})
			}
		}
	}
	return found
}

// lacking returns where the folder to lacks the files of from: a whole folder, if it lacks that.
func (c *Corpus) lacking(from string, inFrom map[string]string, to string, inTo map[string]string) []string {
	var lacks []string
	for name, p := range inFrom {
		if inTo[name] != "" || agents.IsForOneAgent(p) {
			continue
		}
		if absent := c.firstAbsent(to, treepath.Below(p, from)); absent != "" {
			lacks = append(lacks, absent)
		}
	}
	slices.Sort(lacks)
	return slices.Compact(lacks)
}

// mirrorEntry takes the fuller folder for the source, and replaces the names that the copies never keep.
func (c *Corpus) mirrorEntry(m Mirror, pairs []twinPair, reversed bool) string {
	if reversed {
		m.Source, m.Copy = m.Copy, m.Source
		for n, p := range pairs {
			pairs[n] = twinPair{source: p.copy, copy: p.source}
		}
	}
	replace := map[string]string{}
	for _, p := range pairs {
		if source, copy := c.Text(p.source), c.Text(p.copy); !bytes.Equal(source, copy) {
			for _, s := range Substitutions(p.source, p.copy, source, copy) {
				replace[s.From] = cmp.Or(replace[s.From], s.To)
			}
		}
	}
	maps.DeleteFunc(replace, func(from, _ string) bool {
		return slices.ContainsFunc(pairs, func(p twinPair) bool { return bytes.Contains(c.Text(p.copy), []byte(from)) })
	})
	for _, long := range slices.SortedFunc(maps.Keys(replace), corpus.LongestFirst) {
		rest := maps.Clone(replace)
		if delete(rest, long); corpus.Replacer(rest, false).Replace(long) == replace[long] {
			replace = rest
		}
	}
	text, _ := toml.Marshal(map[string][]corpus.DeclaredMirror{"mirror": {{Source: m.Source, Copies: []string{m.Copy}, Replace: replace}}}) // strings always encode
	return string(text)
}
