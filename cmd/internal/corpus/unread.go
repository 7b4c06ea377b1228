package corpus

import (
	"maps"
	"slices"
)

// Failed reports whether the file was wanted and could not be read, as opposed to left out by a rule.
func (s Skipped) Failed() bool {
	switch s.Reason {
	case reasonUnreadable, reasonBinary, reasonEncoding, reasonLimit, reasonIrregular:
		return true
	}
	return false
}

// NotCheckedOut describes a file that a sparse checkout lacks, and git's objects too.
func NotCheckedOut(path string) Skipped {
	return Skipped{path, reasonUnreadable, "not checked out; `git sparse-checkout disable` fetches it"}
}

// Scope returns the paths that were given to Load, sorted.
func (c *Corpus) Scope() []string { return slices.Sorted(maps.Keys(c.scope)) }
