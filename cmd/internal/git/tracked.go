package git

import (
	"context"
	"strings"
)

// Tracked is like Files, without those that git would only offer to add.
func (r Repo) Tracked(ctx context.Context) ([]string, error) {
	out, err := r.Run(ctx, "", "ls-files", "-z", "--cached")
	return Items(out), err
}

// FilesAt returns the blob of each file of a commit, by path.
func (r Repo) FilesAt(ctx context.Context, commit string) (map[string]string, error) {
	out, err := r.Run(ctx, "", "ls-tree", "-r", "-z", commit)
	blobs := map[string]string{}
	for _, item := range Items(out) {
		about, path, _ := strings.Cut(item, "\t")
		if _, blob, ok := strings.Cut(about, " blob "); ok {
			blobs[path] = blob
		}
	}
	return blobs, err
}
