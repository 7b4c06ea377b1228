package corpus

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// withTwinTrees adds to the mirrors the trees of different agents that hold twins in other formats, or only a few.
func (c *Corpus) withTwinTrees(finder *twinFinder, pairs []twinPair) []Mirror {
	mirrors := slices.Clone(c.Mirrors)
	for _, p := range pairs {
		source, copy := finder.address(p.source).tree, finder.address(p.copy).tree
		if p.kinship == mirrored && !isRootFile(p.source) && agentOf(p.source) != agentOf(p.copy) &&
			!Within(copy, source) && !Within(source, copy) && finder.mirror(source, copy) && MirrorOf([]string{p.source, p.copy}, mirrors) == nil {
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
		for _, p := range under(files, folder) {
			named[withoutFormat(Below(p, folder))] = p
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
		if areTwins && (t.differs[copy] || t.differs[source] && !bytes.Equal(c.Text(source), c.Text(copy))) ||
			!areTwins && !sameLines(promptOf(source, c.Text(source)), promptOf(copy, c.Text(copy))) {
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
		for _, p := range under(c.listed, sides[0]) {
			oneSided[c.firstAbsent(sides[1], Below(p, sides[0]))] = true
		}
	}
	delete(oneSided, "")
	return len(texts) > len(oneSided)
}

// firstAbsent returns the outermost folder or file of a name that a folder lacks, or "".
func (c *Corpus) firstAbsent(folder, name string) string {
	for prefix := range descend(name) {
		if absent := path.Join(folder, prefix); !c.Exists(absent) && c.InScope(absent) {
			return absent
		}
	}
	return ""
}

// absences returns a difference for each skill, command, agent or file of one that a twin tree
// lacks. A tree that lacks more than it has is a choice from the other, and no twin of it.
func (c *Corpus) absences(finder *twinFinder, m Mirror) (found []Difference) {
	for _, sides := range [][2]string{{m.Source, m.Copy}, {m.Copy, m.Source}} {
		has, lacks := sides[0], sides[1]
		absent := slices.DeleteFunc(slices.Clone(m.Missing), func(p string) bool { return !Within(p, lacks) || c.Ignored(p) || c.skipByPath(p) != nil })
		if len(absent) > len(finder.members(lacks)) {
			continue
		}
		for _, p := range absent {
			name := Below(p, lacks)
			if file := SkillFile(c.listed, path.Join(has, name)); file != "" {
				name = Below(file, has)
			}
			if file := path.Join(has, name); c.Text(file) != nil && finder.address(file).tree != "" {
				start := newTwinText(file, c.Text(file), nil).start()
				lacking := Place{Path: path.Join(lacks, name), StartLine: 1, EndLine: 1, Headings: start.Headings}
				found = append(found, Difference{Source: start, Copy: lacking, Why: "One twin tree lacks " + Below(p, lacks) + ".", Gist: "lacks " + name})
			}
		}
	}
	return found
}

// lacking returns where the folder to lacks the files of from: a whole folder, if it lacks that.
func (c *Corpus) lacking(from string, inFrom map[string]string, to string, inTo map[string]string) []string {
	var lacks []string
	for name, p := range inFrom {
		if inTo[name] != "" || IsForOneAgent(p) {
			continue
		}
		if absent := c.firstAbsent(to, Below(p, from)); absent != "" {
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
	for _, long := range slices.SortedFunc(maps.Keys(replace), longestFirst) {
		rest := maps.Clone(replace)
		if delete(rest, long); Replacer(rest, false).Replace(long) == replace[long] {
			replace = rest
		}
	}
	text, _ := toml.Marshal(map[string][]DeclaredMirror{"mirror": {{m.Source, []string{m.Copy}, replace}}}) // strings always encode
	return string(text)
}
