// Package twins says which files are one file kept in several places, which
// folders mirror each other, and where they disagree.
//
// Start with [In], or with [AreTwins] for two files that have not been parsed.
package twins

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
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

// A Corpus is one that knows its twins. Its methods are safe for concurrent use.
type Corpus struct {
	*corpus.Corpus
	// Twins finds and compares the twins in scope, on the first call. Generated files,
	// prompts in TOML and a skill's other files take part, though they are not among Files.
	Twins func() *Twins

	finder  *twinFinder
	mirrors func() []Mirror
}

// In does no work until it is asked.
func In(files *corpus.Corpus) *Corpus {
	c := &Corpus{Corpus: files, finder: &twinFinder{paths: files.Listed, read: files.Text}}
	c.Twins, c.mirrors = sync.OnceValue(c.findTwins), sync.OnceValue(c.findMirrors)
	return c
}

func (c *Corpus) findTwins() *Twins {
	files, generated := c.comparable()
	pairs := c.withNamedSources(c.twinPairs(files, generated), generated)
	t := &Twins{sets: map[string]*[]string{}, paired: map[string][]string{}, differs: map[string]bool{}}
	for n, found := range iter.Map(pairs, func(p *twinPair) []Difference { return c.compare(*p, generated[p.copy]) }) {
		source, copy := pairs[n].source, pairs[n].copy
		set := cmp.Or(t.sets[source], &[]string{source})
		*set = append(*set, copy)
		t.sets[source], t.sets[copy] = set, set
		t.paired[source], t.paired[copy] = append(t.paired[source], copy), append(t.paired[copy], source)
		t.Differences, t.differs[copy] = append(t.Differences, found...), found != nil
	}
	for _, m := range c.withTwinTrees(pairs) {
		m = c.survey(m, t, files, generated)
		t.Mirrors, t.Differences = append(t.Mirrors, m), append(t.Differences, c.absences(m)...)
	}
	return t
}

// comparable returns the files that could be twins, sorted, and which of them are generated.
func (c *Corpus) comparable() (files []string, generated map[string]bool) {
	generated = map[string]bool{}
	for _, f := range c.Files {
		files = append(files, f.Path)
	}
	for _, s := range c.Skipped {
		if s.Generated() {
			files, generated[s.Path] = append(files, s.Path), true
		}
	}
	var others []string
	for _, p := range files {
		if agents.IsSkillName(path.Base(p)) && path.Dir(p) != "." {
			others = append(others, treepath.Under(c.Listed, path.Dir(p))...)
		}
	}
	for _, m := range c.mirrors() {
		if !m.Quoted && agents.KindOfTree(path.Base(m.Copy)) != agents.Doc {
			others = slices.Concat(others, treepath.Under(c.Listed, m.Source), treepath.Under(c.Listed, m.Copy))
		}
	}
	for _, p := range c.Listed {
		if (agents.IsTOML(p) || p[0] == '.' && agents.IsScript(p)) && c.finder.address(p).tree != "" {
			others = append(others, p)
		}
	}
	for _, p := range others {
		if agents.IsMarkdown(p) || !c.InScope(p) {
			continue
		}
		if skipped := c.SkipByPath(p); skipped == nil || skipped.Generated() {
			files, generated[p] = append(files, p), skipped != nil
		}
	}
	slices.Sort(files)
	return slices.Compact(files), generated
}

// twinPairs takes for a source the file most likely to be written by hand.
func (c *Corpus) twinPairs(files []string, generated map[string]bool) []twinPair {
	const firstFew = 4
	byKey := map[string][]string{}
	for _, p := range files {
		key := Key(p)
		byKey[key] = append(byKey[key], p)
	}
	maps.DeleteFunc(byKey, func(_ string, named []string) bool { return len(named) < 2 })
	rank := func(p string) int {
		if generated[p] {
			return SourceRank(p) + 10
		}
		return SourceRank(p)
	}
	return slices.Concat(iter.Map(slices.Sorted(maps.Keys(byKey)), func(key *string) []twinPair {
		named := slices.DeleteFunc(byKey[*key], func(p string) bool { return !agents.IsRootFile(p) && c.finder.address(p).tree == "" })
		slices.SortStableFunc(named, func(a, b string) int { return rank(a) - rank(b) })
		// Two generated files are each right if their source is.
		return slices.DeleteFunc(c.finder.pairs(named, firstFew, func(p string) string { return c.finder.address(p).name }, c.finder.kinship), func(p twinPair) bool { return generated[p.source] })
	})...)
}

// withNamedSources pairs each other generated file with a source that its top names, if it holds most of that.
func (c *Corpus) withNamedSources(pairs []twinPair, generated map[string]bool) []twinPair {
	const top = 512 // bytes
	unpaired := maps.Clone(generated)
	for _, p := range pairs {
		delete(unpaired, p.copy)
	}
	for _, p := range slices.Sorted(maps.Keys(unpaired)) {
		// Only what an agent loads is worth reading; a built site can have thousands of pages.
		if !generated[p] || !agents.IsRootFile(p) && c.finder.address(p).tree == "" || corpus.IsRecord(p) {
			continue
		}
		text := c.Text(p)
		for _, named := range pathsIn(string(text[:min(len(text), top)])) {
			if source := cmp.Or(c.File(path.Clean(named)), c.File(path.Join(path.Dir(p), named))); source != nil {
				if wanted := prose.PhrasesOf(source.Body()); float64(wanted.Shared(prose.PhrasesOf(text))) > mostlyAlike*float64(len(wanted)) {
					pairs = append(pairs, twinPair{source.Path, p, mirrored})
					break
				}
			}
		}
	}
	return pairs
}

func (c *Corpus) compare(pair twinPair, generated bool) []Difference {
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
	return comparison{c, a, b, pair.kinship, names}.differences()
}

// declared returns the config's entry that covers both paths, or the zero value.
func (c *Corpus) declared(a, b string) corpus.DeclaredMirror {
	for _, m := range c.Config.Mirrors {
		covers := func(p string) bool {
			return treepath.Within(p, m.Source) || m.CopyHolding(p) != ""
		}
		if covers(a) && covers(b) {
			return m
		}
	}
	return corpus.DeclaredMirror{}
}
