package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// filterKeys lists the settings of the content filters.
func (r Repo) filterKeys(ctx context.Context) ([]string, error) {
	keys, err := r.Run(ctx, "", "config", "--list", "--name-only", "-z")
	return slices.DeleteFunc(Items(keys), func(key string) bool { return !strings.HasPrefix(key, "filter.") }), err
}

// withoutFilters returns a Repo that can read the work tree without running its content filters.
func (r Repo) withoutFilters(ctx context.Context) (_ Repo, err error) {
	r.emptied, err = r.filterKeys(ctx)
	for _, key := range r.emptied {
		if strings.Contains(key, "=") {
			return r, fmt.Errorf("git's setting %q cannot be turned off for one command; rename that filter", key)
		}
	}
	return r, err
}

// Filtered returns those of the paths that git stores through a content filter, so that their blobs are not their text.
func (r Repo) Filtered(ctx context.Context, paths []string) (filtered []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	out, err := r.Run(ctx, strings.Join(paths, "\x00"), "check-attr", "-z", "--stdin", "filter")
	keys := sync.OnceValues(func() ([]string, error) { return r.filterKeys(ctx) })
	for answer := range slices.Chunk(Items(out), 3) { // path, attribute, value
		if len(answer) < 3 || answer[2] == "unspecified" {
			continue
		}
		known, err := keys()
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(known, func(key string) bool { return strings.HasPrefix(key, "filter."+answer[2]+".") }) {
			filtered = append(filtered, answer[0])
		}
	}
	return filtered, err
}
