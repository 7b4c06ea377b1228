package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/splice"

	"github.com/bmatcuk/doublestar/v4"
)

// A DeclaredMirror is a [[mirror]] entry: folders or files that repeat one source.
type DeclaredMirror struct {
	Source  string            `toml:"source"`
	Copies  []string          `toml:"copies"`                   // paths, or globs
	Replace map[string]string `toml:"replace,inline,omitempty"` // the copies' text for the source's
}

// Shared is a [[shared]] entry: a text that some files must hold.
type Shared struct {
	Source string   `toml:"source"`
	Copies []string `toml:"copies"` // globs
	When   string   `toml:"when"`   // if set, only the files that have it
	// Heading is what follows a # in the source. The text is then that section, and not the whole file.
	Heading string `toml:"-"`
}

// Name is the source as the entry has it.
func (s Shared) Name() string { return strings.TrimSuffix(s.Source+"#"+s.Heading, "#") }

// In returns where the shared text stands in a version of its source. It is empty if the heading is gone.
func (s Shared) In(source string) splice.Span {
	whole := splice.Span{End: len(source)}
	if s.Heading == "" {
		return whole
	}
	doc, err := segment.Parse(s.Source, []byte(source))
	if err != nil {
		return whole
	}
	if section := mdedit.New(doc).Under(s.Heading); section.From < section.To {
		start, end := section.Offsets()
		return splice.Span{Start: start, End: end}
	}
	return splice.Span{}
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
	for n := range c.Mirrors {
		m := &c.Mirrors[n]
		if key, err := tidy(&m.Source, m.Copies, checkMirrorCopy); err != nil {
			return key, err
		}
		for from, to := range m.Replace {
			if from == "" || to == "" {
				return "replace", errors.New("a side is empty, so an edit to a copy could not be carried back; give both some text")
			}
		}
	}
	for n := range c.Shared {
		s := &c.Shared[n]
		if at := strings.LastIndexByte(s.Source, '#'); at >= 0 && c.IsMarkdown(s.Source[:at]) {
			s.Source, s.Heading = s.Source[:at], s.Source[at+1:]
		}
		if key, err := tidy(&s.Source, s.Copies, checkGlob); err != nil {
			return key, err
		}
	}
	return "copies", checkApart(c.Mirrors)
}

func isGlob(p string) bool {
	return strings.ContainsAny(p, "*?") || strings.Contains(p, "{") && strings.Contains(p, ",")
}

func checkMirrorCopy(p string) error {
	if isGlob(p) {
		return checkGlob(p)
	}
	return checkInsideRoot(p)
}

// checkApart refuses mirrors in which a file would have two sources, or be its own.
func checkApart(mirrors []DeclaredMirror) error {
	taken, above := map[string]bool{}, map[string]bool{}
	take := func(p string) {
		taken[p] = true
		for folder := range treepath.Descend(p) {
			above[folder] = true
		}
	}
	for _, m := range mirrors {
		take(m.Source)
		for _, p := range slices.DeleteFunc(slices.Clone(m.Copies), isGlob) {
			if p == "." || above[p] || scope(taken).holds(p) || treepath.OneOf(p, ConfigName) {
				return fmt.Errorf("%q must lie apart from its source, from other copies and from the sources above it", p)
			}
			take(p)
		}
	}
	return nil
}

// CopyHolding returns the copy that p is or lies in, or "".
func (m DeclaredMirror) CopyHolding(p string) string {
	for _, named := range m.Copies {
		if !isGlob(named) {
			if treepath.Within(p, named) {
				return named
			}
			continue
		}
		for prefix := range treepath.Descend(p) {
			if doublestar.MatchUnvalidated(named, prefix) && !treepath.Within(prefix, m.Source) && !treepath.Within(m.Source, prefix) {
				return prefix
			}
		}
	}
	return ""
}

// FixedPart returns the folder under which all of a glob's matches lie.
func FixedPart(glob string) string {
	folder, _ := doublestar.SplitPattern(glob)
	return folder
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
	slices.SortFunc(pairs, func(a, b []string) int { return cmp.Or(LongestFirst(a[0], b[0]), slices.Compare(a, b)) })
	return strings.NewReplacer(slices.Concat(pairs...)...)
}

// LongestFirst orders the terms of a replace, so that none hides a longer one.
func LongestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
