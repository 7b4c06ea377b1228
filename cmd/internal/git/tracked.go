package git

import "context"

// Tracked is like Files, without those that git would only offer to add.
func (r Repo) Tracked(ctx context.Context) ([]string, error) {
	out, err := r.Run(ctx, "", "ls-files", "-z", "--cached")
	return Items(out), err
}
