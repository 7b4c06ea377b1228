package history

import (
	"context"
	"fmt"
	"strings"
)

// ChangedSince returns the paths, relative to root, that differ between the work
// tree and the merge base of ref and HEAD. Untracked files count, unless git
// ignores them; a renamed file counts under both names.
func ChangedSince(ctx context.Context, root, ref string) (map[string]bool, error) {
	repo := repository{root: root}
	shallow, err := repo.shallow(ctx)
	if err != nil {
		return nil, fmt.Errorf("--since needs git and a git repository at %s: %w", root, err)
	}
	hint := ""
	if shallow {
		hint = "; this clone is shallow, so try `git fetch --unshallow`"
	}
	commit, ok := repo.resolve(ctx, ref)
	if !ok {
		return nil, fmt.Errorf("--since %q: git knows no such commit; give a branch, tag or hash that has been fetched%s", ref, hint)
	}
	base, err := repo.run(ctx, "", "merge-base", commit, "HEAD")
	if err != nil {
		return nil, fmt.Errorf("--since %q: it has no commit in common with HEAD%s", ref, hint)
	}
	changed, err := repo.differFrom(ctx, base)
	if err != nil {
		return nil, fmt.Errorf("--since %q: %w", ref, err)
	}
	return changed, nil
}

func (r repository) resolve(ctx context.Context, ref string) (commit string, ok bool) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", false
	}
	commit, err := r.run(ctx, "", "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	return commit, err == nil && !strings.HasPrefix(commit, "^")
}

func (r repository) differFrom(ctx context.Context, base string) (map[string]bool, error) {
	// Reading the work tree would run its content filters, so empty them.
	keys, err := r.run(ctx, "", "config", "--list", "--name-only", "-z")
	if err != nil {
		return nil, err
	}
	for _, key := range items(keys) {
		if strings.HasPrefix(key, "filter.") {
			r.settings = append(r.settings, key)
		}
	}
	// --numstat compares content, where --name-only would list every file that
	// was merely touched.
	counts, err := r.run(ctx, "", "diff-index", "--numstat", "-z", "--relative", "--no-renames", "--ignore-submodules", base, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.run(ctx, "", "ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	for _, line := range items(counts) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 { // added, removed, path
			changed[fields[2]] = true
		}
	}
	for _, path := range items(untracked) {
		changed[path] = true
	}
	return changed, nil
}
