package corpus

import (
	"fmt"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// Declarations returns the config's mirrors, each glob replaced by what it matches.
// It refuses any entry that could never fail, as when a path is misspelled.
func (t *Tree) Declarations() ([]DeclaredMirror, error) {
	var mirrors []DeclaredMirror
	var written []string
	for _, m := range t.Config.Mirrors {
		m, err := t.expand(m, written)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ConfigName, err)
		}
		mirrors, written = append(mirrors, m), append(written, m.Copies...)
	}
	if err := checkApart(mirrors); err != nil {
		return nil, fmt.Errorf("%s: copies: %w", ConfigName, err)
	}
	for _, s := range t.Config.Shared {
		if err := t.checkShared(s); err != nil {
			return nil, fmt.Errorf("%s: the [[shared]] %w; correct it or remove the entry", ConfigName, err)
		}
	}
	return mirrors, nil
}

// expand follows the links to a mirror's sides too. Its source may be among the copies that earlier mirrors will write.
func (t *Tree) expand(m DeclaredMirror, written []string) (DeclaredMirror, error) {
	m.Source = t.Resolve(m.Source)
	isFile := func(p string) bool { f, _ := t.File(p); return f.Exists }
	overlaps := func(p string) bool { return treepath.Within(p, m.Source) || treepath.Within(m.Source, p) }
	if !slices.ContainsFunc(treepath.AtOrUnder(t.Paths, m.Source), t.has) && !slices.ContainsFunc(written, overlaps) {
		return m, fmt.Errorf("the [[mirror]] source %q has no files that git knows; correct it or remove the entry", m.Source)
	}
	var copies []string
	for _, named := range m.Copies {
		if !isGlob(named) {
			copies = append(copies, named)
			continue
		}
		one, count := DeclaredMirror{Source: m.Source, Copies: []string{named}}, len(copies)
		for _, p := range treepath.AtOrUnder(t.Paths, FixedPart(named)) {
			if match := one.CopyHolding(p); match != "" && t.has(p) && treepath.MatchingGlob(t.Config.Exclude, match) == "" {
				copies = append(copies, match)
			}
		}
		if len(copies) == count {
			return m, fmt.Errorf("the [[mirror]] copies %q match no file; correct or remove that glob", named)
		}
	}
	m.Copies = nil
	seen := map[string]bool{m.Source: true}
	for _, p := range copies {
		if target := t.Resolve(p); target == m.Source || !isFile(m.Source) {
			p = target
		}
		if seen[p] {
			continue
		}
		seen[p], m.Copies = true, append(m.Copies, p)
		if isFile(m.Source) && len(treepath.Under(t.Paths, p)) > 0 || isFile(p) && len(treepath.Under(t.Paths, m.Source)) > 0 {
			return m, fmt.Errorf("of the [[mirror]] source %q and its copy %q, one is a file and one a folder; name two files or two folders", m.Source, p)
		}
	}
	return m, nil
}

// has reports whether a listed file has not been deleted.
func (t *Tree) has(p string) bool { return t.entries[p].Absent || t.corpus.disk.Has(p) }

func (t *Tree) checkShared(s Shared) error {
	if t.Ignores(s.Source) {
		return fmt.Errorf("source %q is ignored by git", s.Source)
	}
	switch text, ok := t.Text(s.Source); {
	case !ok:
		return fmt.Errorf("source %q is not a markdown file that can be read", s.Source)
	case s.Heading != "" && s.In(text).End == 0:
		return fmt.Errorf("source %q names a heading that is not there, or has no text", s.Name())
	case !hasBody(s.Source, text):
		return fmt.Errorf("source %q has no text", s.Source)
	}
	for _, glob := range s.Copies {
		listed := func(p string) bool {
			return p != s.Source && t.Config.IsMarkdown(p) && doublestar.MatchUnvalidated(glob, p) && t.has(p)
		}
		if !slices.ContainsFunc(treepath.AtOrUnder(t.Paths, FixedPart(glob)), listed) {
			return fmt.Errorf("glob %q matches no markdown file", glob)
		}
	}
	return nil
}

func hasBody(p, text string) bool {
	doc, err := segment.Parse(p, []byte(text))
	return err != nil || len(doc.Parts) > 0
}
