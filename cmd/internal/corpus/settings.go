package corpus

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/treepath"
)

// checkSettings refuses an ignore file, attributes file or plugin manifest that
// cannot be read. Taken for empty, it would let in what it is there to keep out.
func (c *Corpus) checkSettings(listed []string) error {
	for _, p := range listed {
		if isSettings(p) && treepath.MatchingGlob(c.Config.Exclude, path.Dir(p)) == "" {
			c.disk.text(p)
		}
	}
	c.ignores.once.Do(c.ignores.loadSettings)
	failures := map[string]error{}
	for p, err := range c.disk.unread.Range {
		failures[p.(string)] = err.(error)
	}
	if len(failures) == 0 {
		return c.ignores.err
	}
	first := slices.Min(slices.Collect(maps.Keys(failures)))
	return settingsError(first, failures[first])
}

func isSettings(p string) bool {
	return slices.Contains([]string{".gitignore", ".gitattributes", "plugin.json"}, path.Base(p))
}

func settingsError(name string, err error) error {
	return fmt.Errorf("%s: %s; it says which files are read, so mend or remove it", name, cause(err))
}
