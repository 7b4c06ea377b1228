package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
	"dedupe/journal"
	"dedupe/segment"
	"dedupe/segment/splice"
)

// declarations are the [[mirror]] and [[shared]] entries of the config. What they cover is settled.
type declarations struct {
	corpus *twins.Corpus
	// problem says why the config can take no more entries, or is empty.
	problem   func() string
	instances map[*file][]instance
}

// An instance is where a file has a [[shared]] text.
type instance struct {
	passage
	source string
}

func newDeclarations(c *twins.Corpus) declarations {
	return declarations{c, sync.OnceValue(func() string {
		probe := entry("shared", "a.md", []string{"b.md"}) + entry("mirror", "\x01", []string{"\x02"})
		switch {
		case c.IsLink(corpus.ConfigName):
			return "it is a symlink"
		case c.Ignored(corpus.ConfigName):
			return "git ignores it"
		case corpus.CheckConfig(slices.Concat(c.ConfigText(), []byte("\n"+probe))) != nil:
			return "it is too large, is not UTF-8 or has such entries as an inline list"
		}
		return ""
	}), map[*file][]instance{}}
}

// entry returns a table of TOML, after a blank line.
func entry(table, source string, copies []string) string {
	const width = 100
	list := make([]string, len(copies))
	for n, name := range copies {
		list[n] = tomlString(name)
	}
	value := strings.Join(list, ", ")
	if len(value) > width && len(list) > 1 {
		value = "\n  " + strings.Join(list, ",\n  ") + ",\n"
	}
	return fmt.Sprintf("\n[[%s]]\nsource = %s\ncopies = [%s]\n", table, tomlString(source), value)
}

// tomlString has the double quotes that the docs use, where the encoder prefers single ones.
func tomlString(text string) string {
	line, _ := toml.Marshal(map[string]string{"k": text}) // a string always encodes
	value := strings.TrimSpace(strings.TrimPrefix(string(line), "k = "))
	if value[0] == '\'' && !strings.ContainsAny(text, `"\`) {
		return `"` + text + `"`
	}
	return value
}

// declare adds an entry to the end of the config.
func (p *Plan) declare(d *draft, table, source string, copies []string) {
	old, was := p.corpus.ConfigText(), journal.Regular
	if !p.exists(corpus.ConfigName) {
		was = journal.Absent
	}
	text := mdedit.WithLineEnds(entry(table, source, copies), segment.LineEnd(string(old)))
	d.change(journal.Change{Path: corpus.ConfigName, Was: was, Old: old}, splice.Replace(len(old), len(old), text))
}

// openConfig fits the first new entry to what stands before it.
func openConfig(c *journal.Change) {
	first := &c.Edits[0]
	if len(c.Old) == 0 {
		first.Text = strings.TrimLeft(first.Text, "\r\n")
	} else if !mdedit.EndsLine(c.Old) {
		first.Text = segment.LineEnd(string(c.Old)) + first.Text
	}
}

func (ds declarations) isMirrorCopy(name string) bool {
	return slices.ContainsFunc(ds.corpus.Config.Mirrors, func(m corpus.DeclaredMirror) bool { return m.CopyHolding(name) != "" })
}

// mirrorOf returns the source of a mirror that has a file on either side, or "".
func (ds declarations) mirrorOf(name string) string {
	for _, m := range ds.corpus.Config.Mirrors {
		if treepath.Within(name, m.Source) || m.CopyHolding(name) != "" {
			return m.Source
		}
	}
	return ""
}

func (p *Plan) instancesIn(f *file) []instance {
	all, known := p.declarations.instances[f]
	if known || len(p.corpus.Config.Shared) == 0 {
		return all
	}
	for _, s := range p.corpus.Config.Shared {
		if s.Source != f.Path && !s.Lists(f.Path) || p.file(s.Source) == nil {
			continue
		}
		text := p.file(s.Source).whole()
		if s.Heading != "" {
			text.Range = text.file.Under(s.Heading)
		}
		if text.From == text.To {
			continue
		}
		for _, at := range f.partsWith(text.file.key(text.From), f.whole()) {
			if run := f.whole().sameRun(at, text, text.From); run.To-run.From == text.To-text.From {
				all = append(all, instance{run, s.Name()})
			}
		}
	}
	p.declarations.instances[f] = all
	return all
}

// sameRun returns the parts from one on that are word for word those of another passage, from one of its own on.
func (e passage) sameRun(from int, other passage, otherFrom int) passage {
	n := 0
	for e.has(from+n) && other.has(otherFrom+n) && e.file.key(from+n) == other.file.key(otherFrom+n) {
		n++
	}
	return passage{e.file, e.file.Range(from, from+n)}
}

// instanceAround returns the [[shared]] text that a passage is part of, or the zero value.
func (p *Plan) instanceAround(e passage) instance {
	for _, in := range p.instancesIn(e.file) {
		if in.From <= e.Body().From && e.To <= in.To {
			return in
		}
	}
	return instance{}
}

// declaredSource returns the source of the [[shared]] text that a passage is all of, or "".
func (p *Plan) declaredSource(e passage) string {
	for _, in := range p.instancesIn(e.file) {
		if in.passage == e {
			return in.source
		}
	}
	return ""
}

// declaredGuard keeps a part that an entry binds, since its other copies would then differ.
func (p *Plan) declaredGuard(part passage) hit {
	if source := cmp.Or(p.declarations.mirrorOf(part.file.Path), p.instanceAround(part).source); source != "" {
		return hit{guard: declaredCopy, detail: source}
	}
	return hit{}
}

// declaredTwin keeps a pair whose copy holds anything that is declared, or whose source is a declared copy.
func (p *Plan) declaredTwin(pair twinPair) hit {
	if p.declarations.isMirrorCopy(pair.owner.Path) {
		return hit{guard: declaredCopy, detail: p.declarations.mirrorOf(pair.owner.Path)}
	}
	for _, name := range treepath.AtOrUnder(p.corpus.Listed, pair.copy) {
		binds := func(s corpus.Shared) bool { return s.Source == name || s.Lists(name) }
		if source := p.declarations.mirrorOf(name); source != "" {
			return hit{guard: declaredCopy, detail: source}
		} else if at := slices.IndexFunc(p.corpus.Config.Shared, binds); at >= 0 {
			return hit{guard: declaredCopy, detail: p.corpus.Config.Shared[at].Name()}
		}
	}
	return hit{}
}

// isBehind reports whether an entry ties two of a finding's copies that differ.
func (p *Plan) isBehind(f *classify.Finding) bool {
	for _, a := range f.Sites {
		var declared instance
		if s := (site{Site: &a, passage: passage{file: p.file(a.Path)}}); len(p.corpus.Config.Shared) > 0 && s.file != nil && s.locate() {
			declared = p.instanceAround(s.passage)
		}
		mirror := p.declarations.mirrorOf(a.Path)
		tied := func(b classify.Site) bool {
			lists := func(s corpus.Shared) bool {
				return s.Name() == declared.source && (s.Source == b.Path || s.Lists(b.Path))
			}
			twin := mirror != "" && p.declarations.isMirrorCopy(b.Path) && p.declarations.mirrorOf(b.Path) == mirror && twins.Key(a.Path) == twins.Key(b.Path)
			return a.Variant != b.Variant && (twin || slices.ContainsFunc(p.corpus.Config.Shared, lists))
		}
		if (mirror != "" || declared.file != nil) && slices.ContainsFunc(f.Sites, tied) {
			return true
		}
	}
	return false
}

// isDeclared reports whether the finding's copies agree, and entries tie them all to one source.
func (c *consolidation) isDeclared() bool {
	config := c.corpus.Config
	if len(config.Mirrors)+len(config.Shared) == 0 || c.finding.Drift || c.finding.Kind() != classify.Copies {
		return false
	}
	sites, failed := c.sites(c.finding)
	if failed != nil {
		return false
	}
	originals := filter(sites, func(s *site) bool { return !c.declarations.isMirrorCopy(s.Path) })
	if len(originals) > 1 && hasVariants(originals) { // only what they agree in can have been declared
		return false
	}
	return len(originals) < 2 || !slices.ContainsFunc(originals, func(s *site) bool { return 2*c.declaredWords(s.passage) < s.words() })
}

// declaredWords counts those of a passage that are in [[shared]] texts.
func (p *Plan) declaredWords(e passage) (words int) {
	for _, in := range p.instancesIn(e.file) {
		if from, to := max(in.From, e.From), min(in.To, e.To); from < to {
			words += passage{e.file, e.file.Range(from, to)}.words()
		}
	}
	return words
}
