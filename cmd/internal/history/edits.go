package history

import (
	"context"
	"fmt"
	"slices"

	"dedupe/cmd/internal/git"
)

const (
	// maxEditCommits and maxEditBytes bound the search for edits, which starts at the newest commit.
	maxEditCommits = 2000
	maxEditBytes   = 96 << 20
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
// of HEAD, and through renames. decode turns a blob into text, or fails.
func ReadRevisions(ctx context.Context, root string, paths []string, decode func([]byte) (string, error)) (Revisions, error) {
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
	changes, err := t.diff(ctx, ages, slices.Concat(git.FindRenames, []string{"--diff-filter=AMRT"})...)
	if err != nil {
		return r, err
	}
	now := map[string]string{} // by the name that a file had at the commit reached
	for _, path := range paths {
		now[path] = path
	}
	blobs, texts, size := repo.Blobs(ctx), map[string]string{}, 0
	defer blobs.Close()
	text := func(hash string) string {
		if _, known := texts[hash]; !known {
			raw, err := blobs.Read(hash, maxFileSize)
			if texts[hash], size = "", size+len(raw); err == nil {
				texts[hash], _ = decode(raw)
			} else if r.Cut == "" {
				r.Cut = "some versions could not be read: " + err.Error()
			}
		}
		return texts[hash]
	}
	for n, c := range changes {
		age, path := t.ages[c.Commit], now[c.Path]
		if size > maxEditBytes && c.Commit != changes[n-1].Commit {
			r.Cut = fmt.Sprintf("only the last %d commits were read, which changed %d MiB of text", age, maxEditBytes>>20)
			break
		}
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
		if c.Old != c.New && c.Old != "" && c.New != "" {
			r.All = append(r.All, Revision{t.commits[age], age, path, text(c.Old), text(c.New)})
		}
	}
	return r, ctx.Err()
}
