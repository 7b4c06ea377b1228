// Package history asks git when the copies of a passage were last identical and
// which commit changed which copy since. It annotates and never decides.
package history

import (
	"context"
	"errors"
)

// A Copy is a range of lines in a working file, 1-based and inclusive. Path is
// relative to the root, with forward slashes.
type Copy struct {
	Path               string
	StartLine, EndLine int
}

// A Commit identifies a commit to a reader. Subject is untrusted text.
type Commit struct {
	Hash    string `json:"hash"`
	Date    string `json:"date"` // YYYY-MM-DD
	Subject string `json:"subject"`
}

// A Change says that a commit changed the copy that is now at Path and
// StartLine. Hash and Date are empty for an edit that is not committed.
type Change struct {
	Commit
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
}

// A Story is the history of the copies of one passage.
type Story struct {
	// LastIdentical is nil if the copies were never seen to be identical.
	LastIdentical *Commit `json:"last_identical"`
	// Changes are oldest first.
	Changes []Change `json:"changes"`
}

// Trace returns a story for each finding, nil where there is none.
func Trace(ctx context.Context, root string, findings [][]Copy) []*Story {
	return make([]*Story, len(findings))
}

// ChangedSince returns the paths that differ between the work tree and the
// merge base of ref and HEAD.
func ChangedSince(ctx context.Context, root, ref string) (map[string]bool, error) {
	return nil, errors.New("history cannot be read yet")
}
