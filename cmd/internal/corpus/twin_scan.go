package corpus

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"dedupe/segment"
)

// Twins is what comparing the twins of a corpus found.
type Twins struct {
	Differences []Difference // by the name of the twins
	Mirrors     []Mirror     // those of the corpus, and the trees that twins pair

	sets    map[string]*[]string // the twins of each file, itself included
	paired  map[string][]string  // those that it was compared with
	differs map[string]bool      // by the path of the copy
}

// Of returns the twins of the file at p: of a great many, the first and its closest.
func (t *Twins) Of(p string) []string {
	const most = 32
	if t.sets[p] == nil {
		return nil
	}
	set, paired := *t.sets[p], t.paired[p]
	twins := slices.Concat(set[:min(len(set), most)], paired[:min(len(paired), most)])
	slices.Sort(twins)
	return slices.DeleteFunc(slices.Compact(twins), func(other string) bool { return other == p })
}

// Twins finds and compares the twins in scope, on the first call. Generated
// files, prompts in TOML and a skill's other files take part, though they are not among Files.
func (c *Corpus) Twins() *Twins {
	return c.twins.get("", func() *Twins {
		finder := &twinFinder{paths: c.listed, read: c.Text}
		files, generated := c.comparable(finder)
		pairs := c.withNamedSources(finder, c.twinPairs(finder, files, generated), generated)
		t := &Twins{sets: map[string]*[]string{}, paired: map[string][]string{}, differs: map[string]bool{}}
		for n, found := range iter.Map(pairs, func(p *twinPair) []Difference { return c.compare(finder, *p, generated[p.copy]) }) {
			source, copy := pairs[n].source, pairs[n].copy
			set := cmp.Or(t.sets[source], &[]string{source})
			*set = append(*set, copy)
			t.sets[source], t.sets[copy] = set, set
			t.paired[source], t.paired[copy] = append(t.paired[source], copy), append(t.paired[copy], source)
			t.Differences, t.differs[copy] = append(t.Differences, found...), found != nil
		}
		for _, m := range c.withTwinTrees(finder, pairs) {
			m = c.survey(m, t, files, generated)
			t.Mirrors, t.Differences = append(t.Mirrors, m), append(t.Differences, c.absences(finder, m)...)
		}
		return t
	})
}

// Text returns the text of any file of the root, or nil if it has none.
func (c *Corpus) Text(p string) []byte {
	if f := c.File(p); f != nil {
		return f.Doc.Source
	}
	return c.texts.get(p, func() []byte {
		if mode, ok := c.disk.typeOf(p); ok && mode.IsRegular() {
			if f, skipped := c.read(p); skipped == nil {
				return f.Doc.Source
			}
		}
		return nil
	})
}

// comparable returns the files that could be twins, sorted, and which of them are generated.
func (c *Corpus) comparable(finder *twinFinder) (files []string, generated map[string]bool) {
	generated = map[string]bool{}
	for _, f := range c.Files {
		files = append(files, f.Path)
	}
	for _, s := range c.Skipped {
		if s.Reason == reasonGenerated {
			files, generated[s.Path] = append(files, s.Path), true
		}
	}
	var others []string
	for _, p := range files {
		if isSkillName(path.Base(p)) && path.Dir(p) != "." {
			others = append(others, under(c.listed, path.Dir(p))...)
		}
	}
	for _, m := range c.Mirrors {
		if !m.Quoted && treeKind(path.Base(m.Copy)) != Doc {
			others = slices.Concat(others, under(c.listed, m.Source), under(c.listed, m.Copy))
		}
	}
	for _, p := range c.listed {
		if (isTOML(p) || p[0] == '.' && isScript(p)) && finder.address(p).tree != "" {
			others = append(others, p)
		}
	}
	for _, p := range others {
		if IsMarkdown(p) || !c.InScope(p) {
			continue
		}
		if skipped := c.skipByPath(p); skipped == nil || skipped.Reason == reasonGenerated {
			files, generated[p] = append(files, p), skipped != nil
		}
	}
	slices.Sort(files)
	return slices.Compact(files), generated
}

// twinPairs takes for a source the file most likely to be written by hand.
func (c *Corpus) twinPairs(finder *twinFinder, files []string, generated map[string]bool) []twinPair {
	byKey := map[string][]string{}
	for _, p := range files {
		key := TwinKey(p)
		byKey[key] = append(byKey[key], p)
	}
	maps.DeleteFunc(byKey, func(_ string, named []string) bool { return len(named) < 2 })
	rank := func(p string) int {
		if generated[p] {
			return sourceRank(p) + 10
		}
		return sourceRank(p)
	}
	return slices.Concat(iter.Map(slices.Sorted(maps.Keys(byKey)), func(key *string) []twinPair {
		named := slices.DeleteFunc(byKey[*key], func(p string) bool { return !isRootFile(p) && finder.address(p).tree == "" })
		slices.SortStableFunc(named, func(a, b string) int { return rank(a) - rank(b) })
		// Two generated files are each right if their source is.
		return slices.DeleteFunc(finder.pairs(named), func(p twinPair) bool { return generated[p.source] })
	})...)
}

// withNamedSources pairs each other generated file with a source that its top names, if it holds most of that.
func (c *Corpus) withNamedSources(finder *twinFinder, pairs []twinPair, generated map[string]bool) []twinPair {
	const top = 512 // bytes
	unpaired := maps.Clone(generated)
	for _, p := range pairs {
		delete(unpaired, p.copy)
	}
	for _, p := range slices.Sorted(maps.Keys(unpaired)) {
		// Only what an agent loads is worth reading; a built site can have thousands of pages.
		if !generated[p] || !isRootFile(p) && finder.address(p).tree == "" || IsRecord(p) {
			continue
		}
		text := c.Text(p)
		for _, named := range pathsIn(string(text[:min(len(text), top)])) {
			if source := cmp.Or(c.File(path.Clean(named)), c.File(path.Join(path.Dir(p), named))); source != nil {
				if wanted := phrasesOf(body(source.Doc)); float64(wanted.shared(phrasesOf(text))) > mostlyAlike*float64(len(wanted)) {
					pairs = append(pairs, twinPair{source.Path, p, mirrored})
					break
				}
			}
		}
	}
	return pairs
}

func (c *Corpus) compare(finder *twinFinder, pair twinPair, generated bool) []Difference {
	if a, b := c.Text(pair.source), c.Text(pair.copy); a == nil || b == nil || bytes.Equal(a, b) {
		return nil
	}
	textAt := func(p string) *twinText {
		var doc *segment.Document
		if f := c.Lookup(p); f != nil {
			doc = f.Doc
		}
		return newTwinText(p, c.Text(p), doc)
	}
	a, b := textAt(pair.source), textAt(pair.copy)
	b.generated = generated
	names := namesOf(pair.source, pair.copy)
	for from, to := range c.declared(pair.source, pair.copy).Replace {
		for _, word := range wordsOf(from + " " + to) {
			names[word] = true
		}
	}
	return comparison{c, finder, a, b, pair.kinship, names}.differences()
}

// declared returns the config's entry that covers both paths, or the zero value.
func (c *Corpus) declared(a, b string) DeclaredMirror {
	for _, m := range c.Config.Mirrors {
		covers := func(p string) bool {
			return Within(p, m.Source) || m.CopyHolding(p) != ""
		}
		if covers(a) && covers(b) {
			return m
		}
	}
	return DeclaredMirror{}
}
