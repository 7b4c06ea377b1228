package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/sync/errgroup"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
)

// changes asks git which files the edits are in.
func (o SyncOptions) changes(ctx context.Context, repo git.Repo) ([]git.Change, error) {
	switch {
	case o.Commit != "":
		changes, err := inCommit(ctx, repo, o.Commit)
		if err != nil {
			return nil, fmt.Errorf("--commit %q: %w", o.Commit, err)
		}
		return changes, nil
	case o.Since != "":
		base, err := repo.MergeBase(ctx, o.Since, cmp.Or(o.Until, "HEAD"))
		if err != nil {
			return nil, err
		} else if o.Until != "" {
			return repo.Between(ctx, base, o.Until)
		}
		return repo.Uncommitted(ctx, base, false)
	}
	changes, err := repo.Uncommitted(ctx, "HEAD", o.Staged)
	if err != nil {
		if _, noHead := repo.Resolve(ctx, "HEAD"); noHead != nil {
			return nil, nil //nolint:nilerr // before the first commit, nothing has been edited
		}
	}
	return changes, err
}

func inCommit(ctx context.Context, repo git.Repo, rev string) ([]git.Change, error) {
	commit, err := repo.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	parent, err := repo.Parent(ctx, commit)
	if parent == "" { // the first commit edits nothing
		return nil, err
	}
	return repo.Between(ctx, parent, commit)
}

var errFiltered = errors.New("git stores it through a content filter, so its earlier text is unknown")

// read returns the changes for package carry, with the texts of those that are instructions.
func (s *side) read(o SyncOptions, changed []git.Change) (changes carry.Changes, err error) {
	inWorkTree := !o.Staged && o.Commit == "" && o.Until == ""
	if inWorkTree {
		changed = s.withUntracked(changed)
	}
	slices.SortStableFunc(changed, func(a, b git.Change) int { return cmp.Compare(a.Path, b.Path) })
	var texts []carry.Change
	var edited []string
	for _, c := range slices.CompactFunc(changed, func(a, b git.Change) bool { return a.Path == b.Path }) {
		change := carry.Change{Path: c.Path, From: c.From, Added: c.Old.Hash == "", Removed: c.Removed, Read: s.reader(c, inWorkTree)}
		change.Carried = o.Paths == nil || slices.ContainsFunc(o.Paths, func(p string) bool { return treepath.Within(c.Path, p) })
		if changes.All = append(changes.All, change); !c.Removed && s.tree.Reads(c.Path) {
			texts = append(texts, change)
			if s.edited[c.Path] = change.Carried && !change.Added; s.edited[c.Path] {
				edited = append(edited, c.Path)
			}
		}
	}
	var (
		tasks    errgroup.Group
		filtered []string
	)
	tasks.Go(func() (err error) {
		filtered, err = s.repo.Filtered(s.ctx, edited)
		return err
	})
	files, err := iter.MapErr(texts, s.text)
	if err := cmp.Or(tasks.Wait(), err); err != nil {
		return changes, err
	}
	for _, path := range filtered {
		s.tree.CannotRead(path, errFiltered)
	}
	changes.Texts = slices.DeleteFunc(files, func(f *carry.File) bool {
		return f == nil || f.After == "" || f.After == f.Before || slices.Contains(filtered, f.Path)
	})
	return changes, nil
}

func (s *side) reader(c git.Change, inWorkTree bool) func() (before, after merge.File, err error) {
	return func() (before, after merge.File, err error) {
		before, beforeErr := s.tree.Version(c.Old)
		switch {
		case c.Removed:
		case inWorkTree:
			after, err = s.tree.File(c.Path)
		default:
			after, err = s.tree.Version(c.New)
		}
		return before, after, cmp.Or(err, beforeErr)
	}
}

// text returns nil for a file that is no text now, and notes it as unread if it should be.
func (s *side) text(c *carry.Change) (*carry.File, error) {
	before, after, err := c.Read()
	f := &carry.File{Path: c.Path, Carried: c.Carried}
	switch {
	case errors.Is(err, git.ErrNoBlob):
		return nil, fmt.Errorf("%s: %w", c.Path, err)
	case errors.Is(err, textfile.ErrIrregular), after.IsLink():
		return nil, nil
	case err == nil:
		f.After, err = corpus.TextOf(after.Data)
	}
	if err != nil {
		s.tree.CannotRead(c.Path, err)
		return nil, nil
	}
	// The change that mends a file's encoding may edit it too.
	if f.Before, err = corpus.TextOf(before.Data); err != nil {
		f.Before = strings.ToValidUTF8(before.Data, "\ufffd")
	}
	if before.IsLink() {
		f.Before = ""
	}
	return f, nil
}

// withUntracked adds the untracked files to the changes. One that has most of the
// lines of a removed file is that file, moved without telling git.
func (s *side) withUntracked(changes []git.Change) []git.Change {
	gone, added, blobs := merge.Folder{}, merge.Folder{}, map[string]git.Blob{}
	kinds := map[string]bool{} // a move keeps the extension, so other files need not be read
	for _, c := range changes {
		if c.Removed && len(s.untracked) > 0 {
			gone[c.Path], _ = s.tree.Version(c.Old) // without it, the file counts as new
			blobs[c.Path], kinds[kindOf(c.Path)] = c.Old, true
		}
	}
	for _, file := range s.untracked {
		if kinds[kindOf(file)] {
			added[file], _ = s.tree.File(file)
		}
	}
	moved := merge.Renames(gone, added)
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return c.Removed && moved[c.Path] != "" })
	for old, file := range moved {
		changes = append(changes, git.Change{Path: file, From: old, Old: blobs[old]})
	}
	for _, file := range s.untracked { // after the moves, which a stable sort then keeps
		changes = append(changes, git.Change{Path: file, Added: true})
	}
	return changes
}

func kindOf(file string) string {
	if agents.IsMarkdown(file) {
		return ".md"
	}
	return path.Ext(file)
}

// UnderPreCommit turns a check of the index into one of what pre-commit is checking, when that
// is no commit in the making: the range that it names, or with --all-files the branch.
func (w Workspace) UnderPreCommit(ctx context.Context, o *SyncOptions) error {
	repo := git.Repo{Dir: w.Root.Dir}
	from, to := os.Getenv("PRE_COMMIT_FROM_REF"), os.Getenv("PRE_COMMIT_TO_REF")
	if from != "" && to != "" {
		until, err := repo.Resolve(ctx, to)
		if err != nil {
			return fmt.Errorf("pre-commit's --to-ref %q: %w", to, err)
		}
		o.Staged, o.IndexOnly, o.Since, o.Until = false, false, from, until
		return nil
	}
	head, noHead := repo.Resolve(ctx, "HEAD")
	if os.Getenv("PRE_COMMIT") == "" || git.InCommitHook() || noHead != nil {
		return nil //nolint:nilerr // before the first commit, the index is all that there is
	}
	if staged, err := repo.Uncommitted(ctx, head, true); err != nil || len(staged) > 0 {
		return err
	}
	o.Staged, o.IndexOnly = false, false
	for _, o.Since = range []string{"origin/HEAD", "origin/main", "origin/master"} {
		if base, _ := repo.MergeBase(ctx, o.Since, head); base != "" && base != head {
			return nil
		}
	}
	parent, err := repo.Parent(ctx, head)
	if err != nil {
		return fmt.Errorf("nothing is staged, so the last commit is checked, but %w", err)
	}
	o.Since = cmp.Or(parent, head)
	return nil
}
