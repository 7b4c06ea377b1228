package git

import (
	"context"
	"fmt"
	"strings"
)

// ChangedSince returns the paths that differ between the work
// tree and the merge base of ref and HEAD. Untracked files count, unless git
// ignores them; a renamed file counts under both names.
func (r Repo) ChangedSince(ctx context.Context, ref string) (map[string]bool, error) {
	shallow, err := r.Shallow(ctx)
	if err != nil {
		return nil, fmt.Errorf("--since needs git and a git repository at %s: %w", r.Dir, err)
	}
	hint := ""
	if shallow {
		hint = "; this clone is shallow, so try `git fetch --unshallow`"
	}
	commit, ok := r.resolve(ctx, ref)
	if !ok {
		return nil, fmt.Errorf("--since %q: git knows no such commit; give a branch, tag or hash that has been fetched%s", ref, hint)
	}
	base, err := r.Run(ctx, "", "merge-base", commit, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("--since %q: it has no commit in common with HEAD%s", ref, hint)
	}
	changed, err := r.differFrom(ctx, base)
	if err != nil {
		return nil, fmt.Errorf("--since %q: %w", ref, err)
	}
	return changed, nil
}

func (r Repo) resolve(ctx context.Context, ref string) (commit string, ok bool) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", false
	}
	commit, err := r.Run(ctx, "", "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	return commit, err == nil && !strings.HasPrefix(commit, "^")
}

func (r Repo) differFrom(ctx context.Context, base string) (map[string]bool, error) {
	// Reading the work tree would run its content filters, so empty them.
	keys, err := r.Run(ctx, "", "config", "--list", "--name-only", "-z")
	if err != nil {
		return nil, err
	}
	for _, key := range Items(keys) {
		if strings.HasPrefix(key, "filter.") {
			r.emptied = append(r.emptied, key)
		}
	}
	// --numstat compares content, where --name-only would list every file that
	// was merely touched.
	counts, err := r.Run(ctx, "", "diff-index", "--numstat", "-z", "--relative", "--no-renames", "--ignore-submodules", base, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.Run(ctx, "", "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, line := range Items(counts) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 { // added, removed, path
			changed[fields[2]] = true
		}
	}
	for _, path := range Items(untracked) {
		changed[path] = true
	}
	return changed, nil
}
