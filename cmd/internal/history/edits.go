package history

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize/english"
	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/git"
)

const (
	// maxEditCommits and maxRevisions bound the search for edits, which starts at the newest commit.
	maxEditCommits = 2000
	maxRevisions   = 10_000
)

// A Revision is what one commit did to a file.
type Revision struct {
	Commit
	Age           int    // 0 for the newest commit
	Path          string // as the file is called now
	Before, After string
}

// Revisions are the edits made to some files, newest first.
type Revisions struct {
	All []Revision
	// Added gives the age of the commit that added a file, if it was reached.
	Added map[string]int
	// Cut says why older commits were not read, or is empty.
	Cut string
}

// ReadRevisions follows the files at paths back through the first-parent history
// of HEAD, and through renames. prepare turns two blobs into a revision's texts, and is called concurrently.
func ReadRevisions(ctx context.Context, root string, paths []string, prepare func(before, after []byte) (string, string)) (Revisions, error) {
	repo, r := git.Repo{Dir: root}, Revisions{Added: map[string]int{}}
	t, err := readTimeline(ctx, repo, maxEditCommits+1)
	if err != nil {
		return r, err
	}
	// The last commit is either the first of all, which edits nothing, or has a parent that was not read.
	ages := make([]int, max(len(t.commits)-1, 0))
	for age := range ages {
		ages[age] = age
	}
	if shallow, _ := repo.Shallow(ctx); len(ages) == maxEditCommits {
		r.Cut = fmt.Sprintf("only the last %d commits were read", len(ages))
	} else if shallow {
		r.Cut = "this clone is shallow; `git fetch --unshallow` fetches the rest"
	}
	changes, err := t.diff(ctx, ages, true, "--diff-filter=AMRT")
	if err != nil {
		return r, err
	}
	now := map[string]string{} // by the name that a file had at the commit reached
	for _, path := range paths {
		now[path] = path
	}
	var blobs [][2]string
	for _, c := range changes {
		age, path := t.ages[c.Commit], now[c.Path]
		switch {
		case path == "":
			continue
		case c.Added:
			r.Added[path] = age
			delete(now, c.Path)
			continue
		case c.From != "":
			delete(now, c.Path)
			now[c.From] = path
		}
		if old, new := c.Old.Regular(), c.New.Regular(); old != new && old != "" && new != "" {
			r.All, blobs = append(r.All, Revision{Commit: t.commits[age], Age: age, Path: path}), append(blobs, [2]string{old, new})
		}
	}
	if len(r.All) > maxRevisions {
		r.All, r.Cut = r.All[:maxRevisions], fmt.Sprintf("only the last %d commits were read, which edited files %d times", r.All[maxRevisions].Age, maxRevisions)
	}
	r.read(ctx, repo, blobs, prepare)
	return r, ctx.Err()
}

// read fills in the texts. Each file goes to one git process, which then has its last version at hand.
func (r *Revisions) read(ctx context.Context, repo git.Repo, blobs [][2]string, prepare func(before, after []byte) (string, string)) {
	shares, byPath := make([][]int, min(runtime.GOMAXPROCS(0), 8)), map[string][]int{}
	for n, revision := range r.All {
		byPath[revision.Path] = append(byPath[revision.Path], n)
	}
	for n, path := range slices.Sorted(maps.Keys(byPath)) {
		shares[n%len(shares)] = append(shares[n%len(shares)], byPath[path]...)
	}
	var unread atomic.Int64
	iter.ForEach(shares, func(share *[]int) {
		reader := repo.Blobs(ctx)
		defer reader.Close()
		var before, after []byte
		last := ""
		for _, n := range *share {
			var beforeErr, afterErr error
			if after = before; blobs[n][1] != last {
				after, afterErr = reader.Read(blobs[n][1], maxFileSize)
			}
			if before, beforeErr = reader.Read(blobs[n][0], maxFileSize); beforeErr != nil || afterErr != nil {
				last = ""
				unread.Add(1)
				continue
			}
			last = blobs[n][0]
			r.All[n].Before, r.All[n].After = prepare(before, after)
		}
	})
	if unread.Load() > 0 && r.Cut == "" {
		r.Cut = fmt.Sprintf("git could not give the files of %s; this clone may be partial, or they are over %d MiB", english.Plural(int(unread.Load()), "edit", ""), maxFileSize>>20)
	}
}
