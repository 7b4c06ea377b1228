package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A DeclaredMirror is a [[mirror]] entry: folders or files that repeat one source.
type DeclaredMirror struct {
	Source  string            `toml:"source"`
	Copies  []string          `toml:"copies"`
	Replace map[string]string `toml:"replace,inline,omitempty"` // the copies' text for the source's
}

// Shared is a [[shared]] entry: a text that some files must hold.
type Shared struct {
	Source string   `toml:"source"`
	Copies []string `toml:"copies"` // globs
	When   string   `toml:"when"`   // if set, only the files that have it
}

// Lists reports whether the entry's globs match a file.
func (s Shared) Lists(p string) bool {
	return slices.ContainsFunc(s.Copies, func(glob string) bool { return doublestar.MatchUnvalidated(glob, p) })
}

// checkDeclared cleans the paths of the entries, and returns the first key that has a bad value.
func (c Config) checkDeclared() (key string, err error) {
	tidy := func(source *string, copies []string, checkCopy func(string) error) (string, error) {
		if *source == "" || len(copies) == 0 {
			return "source", errors.New("each [[mirror]] and [[shared]] needs a source and a list of copies")
		}
		if err := checkInsideRoot(*source); err != nil {
			return "source", err
		}
		*source = path.Clean(*source)
		for n, p := range copies {
			if err := checkCopy(p); err != nil {
				return "copies", err
			}
			copies[n] = path.Clean(p)
		}
		return "", nil
	}
	var written, sources []string
	for n := range c.Mirrors {
		m := &c.Mirrors[n]
		if key, err := tidy(&m.Source, m.Copies, checkInsideRoot); err != nil {
			return key, err
		}
		for _, p := range m.Copies {
			overlaps := func(other string) bool { return Within(p, other) || Within(other, p) }
			if overlaps(m.Source) || slices.ContainsFunc(slices.Concat(written, sources), overlaps) || OneOf(p, ConfigName) || strings.ContainsAny(p, "*?") {
				return "copies", fmt.Errorf("%q must be one folder or file, apart from its source, from other copies and from the sources above it", p)
			}
			written = append(written, p)
		}
		for from, to := range m.Replace {
			if from == "" || to == "" {
				return "replace", errors.New("a side is empty, so an edit to a copy could not be carried back; give both some text")
			}
		}
		sources = append(sources, m.Source)
	}
	for n := range c.Shared {
		if key, err := tidy(&c.Shared[n].Source, c.Shared[n].Copies, checkGlob); err != nil {
			return key, err
		}
	}
	return "", nil
}

// Replacer applies a mirror's replacements, or takes them back, the longest text first.
func Replacer(replace map[string]string, back bool) *strings.Replacer {
	var pairs [][]string
	for from, to := range replace {
		if back {
			from, to = to, from
		}
		pairs = append(pairs, []string{from, to})
	}
	slices.SortFunc(pairs, func(a, b []string) int { return cmp.Or(longestFirst(a[0], b[0]), slices.Compare(a, b)) })
	return strings.NewReplacer(slices.Concat(pairs...)...)
}
