package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"dedupe/journal/advice"
)

// A Change is what happened to one file.
type Change struct {
	Commit   string // when several were compared
	Path     string
	From     string // its earlier path, if it was renamed
	Old, New Blob
	Added    bool
	Removed  bool
}

// parseChanges reads the output of a diff that was run with --raw -z.
func parseChanges(out string) []Change {
	var changes []Change
	commit := ""
	for rest := Items(out); len(rest) > 1; rest = rest[1:] {
		fields := strings.Fields(rest[0]) // :old-mode new-mode old-blob new-blob status
		if len(fields) != 5 {
			commit = rest[0]
			continue
		}
		rest = rest[1:]
		c := Change{Commit: commit, Path: rest[0], Old: parseBlob(fields[0][1:], fields[2]), New: parseBlob(fields[1], fields[3])}
		c.Added, c.Removed = fields[4] == "A" || fields[4] == "T", fields[4] == "D"
		if fields[4][0] == 'R' && len(rest) > 1 {
			c.From, c.Path, rest = rest[0], rest[1], rest[1:]
		}
		changes = append(changes, c)
	}
	return changes
}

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
		return advice.Errorf("%s; this clone is shallow, so run %s (in GitHub Actions, check out with fetch-depth: 0)",
			problem, advice.Git("fetch", "--unshallow"))
	}
	return errors.New(problem)
}

// MergeBase returns the last commit that ref and tip have in common.
func (r Repo) MergeBase(ctx context.Context, ref, tip string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err == nil {
		if commit, err = r.Run(ctx, "", "merge-base", commit, tip); err != nil {
			err = r.lacking(ctx, "it has no commit in common with "+tip)
		}
	}
	if err != nil {
		return "", fmt.Errorf("--since %q: %w", ref, err)
	}
	return commit, nil
}

// Diff runs diff-tree or diff-index. With renames it follows them at a bounded
// cost; where a partial clone lacks the blobs for that, only those that changed nothing.
func (r Repo) Diff(ctx context.Context, stdin, command string, renames bool, args ...string) ([]Change, error) {
	run := func(renames string) (string, error) {
		return r.Run(ctx, stdin, append([]string{command, "-r", "--raw", "-z", "--relative", "--ignore-submodules", "-l500", renames}, args...)...)
	}
	if !renames {
		out, err := run("--no-renames")
		return parseChanges(out), err
	}
	out, err := run("--find-renames")
	if err != nil {
		out, err = run("--find-renames=100%")
	}
	return parseChanges(out), err
}

// Uncommitted returns how the tracked files, or else the index, may differ from
// a commit. It can include a file that was only touched.
func (r Repo) Uncommitted(ctx context.Context, base string, staged bool) ([]Change, error) {
	if staged {
		return r.Diff(ctx, "", "diff-index", true, "--cached", base, "--")
	}
	r, err := r.withoutFilters(ctx)
	if err != nil {
		return nil, err
	}
	return r.Diff(ctx, "", "diff-index", true, base, "--")
}

// Between returns how one commit differs from an earlier one.
func (r Repo) Between(ctx context.Context, old, new string) ([]Change, error) {
	return r.Diff(ctx, "", "diff-tree", true, old, new, "--")
}

// Parent returns a commit's first parent, or "" if it is the first commit.
func (r Repo) Parent(ctx context.Context, commit string) (string, error) {
	parent, noParent := r.Run(ctx, "", "rev-parse", "--verify", "--quiet", commit+"^")
	if noParent != nil {
		if shallow, _ := r.Shallow(ctx); shallow {
			return "", r.lacking(ctx, "its parent has not been fetched")
		}
	}
	return parent, nil
}

// ChangedSince returns the paths that differ between the work tree and the merge
// base of ref and HEAD. Untracked files count, unless git ignores them; a renamed
// file counts under both names. It reads no blob, so a partial clone will do.
func (r Repo) ChangedSince(ctx context.Context, ref string) (map[string]bool, error) {
	base, err := r.MergeBase(ctx, ref, "HEAD")
	if err == nil {
		r, err = r.withoutFilters(ctx)
	}
	if err != nil {
		return nil, err
	}
	changes, err := r.Diff(ctx, "", "diff-index", false, base, "--")
	if err != nil {
		return nil, err
	}
	changed := map[string]bool{}
	var touched []Change
	for _, c := range changes {
		if changed[c.Path] = true; c.New.Hash == "" && c.Old.Regular() != "" && c.New.Mode == c.Old.Mode {
			touched = append(touched, c)
		}
	}
	for batch := range slices.Chunk(touched, PathsPerCommand) {
		args := []string{"hash-object", "--"}
		for _, c := range batch {
			args = append(args, c.Path)
		}
		hashes, _ := r.Run(ctx, "", args...) // a file that cannot be read counts as changed
		for n, hash := range strings.Fields(hashes) {
			if hash == batch[n].Old.Hash {
				delete(changed, batch[n].Path)
			}
		}
	}
	untracked, err := r.Run(ctx, "", "ls-files", "--others", "--exclude-standard", "-z")
	for _, path := range Items(untracked) {
		changed[path] = true
	}
	return changed, err
}
