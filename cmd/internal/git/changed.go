package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A Change is what happened to one file.
type Change struct {
	Commit   string // when several were compared
	Path     string
	From     string // its earlier path, if it was renamed
	Old, New string // blobs; empty where there is no regular file, and for the work tree
	Added    bool
	Removed  bool
}

// ParseChanges reads the output of a diff that was run with --raw -z.
func ParseChanges(out string) []Change {
	var changes []Change
	commit := ""
	for rest := Items(out); len(rest) > 1; rest = rest[1:] {
		fields := strings.Fields(rest[0]) // :old-mode new-mode old-blob new-blob status
		if len(fields) != 5 {
			commit = rest[0]
			continue
		}
		rest = rest[1:]
		blob := func(mode, hash string) string {
			if !strings.HasPrefix(mode, "100") || strings.Trim(hash, "0") == "" {
				return ""
			}
			return hash
		}
		c := Change{Commit: commit, Path: rest[0], Old: blob(fields[0][1:], fields[2]), New: blob(fields[1], fields[3])}
		c.Added, c.Removed = fields[4] == "A" || fields[4] == "T", fields[4] == "D"
		if fields[4][0] == 'R' && len(rest) > 1 {
			c.From, c.Path, rest = rest[0], rest[1], rest[1:]
		}
		changes = append(changes, c)
	}
	return changes
}

// RawDiff are the flags for [ParseChanges].
var RawDiff = []string{"-r", "--raw", "-z", "--relative", "--ignore-submodules"}

// FindRenames are the flags that follow renames at a bounded cost.
var FindRenames = []string{"--find-renames", "-l500"}

// Resolve returns the hash of the commit that ref names.
func (r Repo) Resolve(ctx context.Context, ref string) (string, error) {
	if ref != "" && !strings.HasPrefix(ref, "-") {
		if commit, err := r.Run(ctx, "", "rev-parse", "--verify", "--quiet", ref+"^{commit}"); err == nil && !strings.HasPrefix(commit, "^") {
			return commit, nil
		}
	}
	return "", r.lacking(ctx, "git knows no such commit; give a branch, tag or hash that has been fetched")
}

// lacking explains a commit that is not there.
func (r Repo) lacking(ctx context.Context, problem string) error {
	switch shallow, err := r.Shallow(ctx); {
	case err != nil:
		return fmt.Errorf("it needs git and a git repository at %s: %w", r.Dir, err)
	case shallow:
		problem += "; this clone is shallow, so run `git fetch --unshallow` (in GitHub Actions, check out with fetch-depth: 0)"
	}
	return errors.New(problem)
}

// MergeBase returns the last commit that ref and HEAD have in common.
func (r Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err == nil {
		if commit, err = r.Run(ctx, "", "merge-base", commit, "HEAD"); err != nil {
			err = r.lacking(ctx, "it has no commit in common with HEAD")
		}
	}
	if err != nil {
		return "", fmt.Errorf("--since %q: %w", ref, err)
	}
	return commit, nil
}

// withoutFilters returns a Repo that can read the work tree without running its content filters.
func (r Repo) withoutFilters(ctx context.Context) (Repo, error) {
	keys, err := r.Run(ctx, "", "config", "--list", "--name-only", "-z")
	for _, key := range Items(keys) {
		if strings.HasPrefix(key, "filter.") {
			r.emptied = append(r.emptied, key)
		}
	}
	return r, err
}

// Uncommitted returns how the tracked files, or else the index, may differ from
// a commit. It can include a file that was only touched.
func (r Repo) Uncommitted(ctx context.Context, base string, staged bool) (changes []Change, err error) {
	args := append(append([]string{"diff-index"}, RawDiff...), FindRenames...)
	if staged {
		args = append(args, "--cached")
	} else if r, err = r.withoutFilters(ctx); err != nil {
		return nil, err
	}
	out, err := r.Run(ctx, "", append(args, base, "--")...)
	return ParseChanges(out), err
}

// InCommit returns how a commit differs from its first parent.
func (r Repo) InCommit(ctx context.Context, commit string) ([]Change, error) {
	parent, err := r.Run(ctx, "", "rev-parse", "--verify", "--quiet", commit+"^")
	if err != nil {
		if shallow, _ := r.Shallow(ctx); shallow {
			return nil, r.lacking(ctx, "its parent has not been fetched")
		}
		return nil, nil // the first commit edits nothing
	}
	out, err := r.Run(ctx, "", append(append(append([]string{"diff-tree"}, RawDiff...), FindRenames...), parent, commit, "--")...)
	return ParseChanges(out), err
}

// ChangedSince returns the paths that differ between the work tree and the merge
// base of ref and HEAD. Untracked files count, unless git ignores them; a renamed
// file counts under both names.
func (r Repo) ChangedSince(ctx context.Context, ref string) (map[string]bool, error) {
	base, err := r.MergeBase(ctx, ref)
	if err == nil {
		r, err = r.withoutFilters(ctx)
	}
	if err != nil {
		return nil, err
	}
	// --numstat compares content, where --name-only would list every file that
	// was merely touched.
	counts, err := r.Run(ctx, "", "diff-index", "--numstat", "-z", "--relative", "--no-renames", "--ignore-submodules", base, "--")
	if err != nil {
		return nil, err
	}
	untracked, err := r.Run(ctx, "", "ls-files", "--others", "--exclude-standard", "-z")
	changed := map[string]bool{}
	for _, line := range Items(counts) {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 { // added, removed, path
			changed[fields[2]] = true
		}
	}
	for _, path := range Items(untracked) {
		changed[path] = true
	}
	return changed, err
}
