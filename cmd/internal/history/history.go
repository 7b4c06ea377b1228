// Package history asks git when the copies of a passage were last identical and
// which commit changed which copy since. It annotates and never decides.
package history

import (
	"context"
	"io/fs"
	"os"

	"dedupe/cmd/internal/git"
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
	// LastIdentical is the last commit in which the copies were identical. It
	// is nil if they never were, as far as can be seen.
	LastIdentical *Commit `json:"last_identical"`
	// Changes are those since, oldest first. Of more than maxChanges, the first
	// half and the last half are kept.
	Changes []Change `json:"changes"`
}

const maxChanges = 20

// Trace returns a story for each finding, given as its copies. The story is nil
// where git has nothing to tell: in a shallow clone, without git, if a file is
// untracked, or if the copies have differed in the same way from the start.
//
// It reads the first-parent history of HEAD, so what a branch changed is put
// down to the commit that merged it.
func Trace(ctx context.Context, root string, findings [][]Copy) []*Story {
	stories := make([]*Story, len(findings))
	if len(findings) == 0 {
		return stories
	}
	t, err := newTracer(ctx, root, findings)
	if err != nil {
		return stories
	}
	defer t.close()
	for i, copies := range findings {
		if story, err := t.tell(ctx, copies); err == nil {
			stories[i] = story
		}
	}
	return stories
}

type tracer struct {
	*library
	commits  []Commit
	versions map[string][]version
}

func newTracer(ctx context.Context, root string, findings [][]Copy) (*tracer, error) {
	repo := git.Repo{Dir: root}
	if shallow, err := repo.Shallow(ctx); shallow || err != nil {
		return nil, errNoHistory
	}
	line, err := readTimeline(ctx, repo, maxCommits)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, copies := range findings {
		for _, c := range copies {
			if fs.ValidPath(c.Path) { // git would reject the whole batch
				paths = append(paths, c.Path)
			}
		}
	}
	t := &tracer{library: &library{texts: map[string]string{}}, commits: line.commits}
	if t.versions, err = line.versions(ctx, paths); err != nil {
		return nil, err
	}
	if t.root, err = os.OpenRoot(root); err != nil {
		return nil, err
	}
	t.blobs = repo.Blobs(ctx)
	return t, nil
}

func (t *tracer) close() {
	t.blobs.Close()
	_ = t.root.Close()
}
