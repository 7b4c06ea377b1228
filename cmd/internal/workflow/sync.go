package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/iter"
	"golang.org/x/sync/errgroup"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/textfile"
	"dedupe/journal"
)

// defaultMinWords is how much shared text makes a copy, as in scan.
const defaultMinWords = 20

// SyncOptions say which edits are carried, and where. At most one of Staged, Since and Commit is set.
type SyncOptions struct {
	Paths         []string // from the root; only their edits are carried. Nil means all
	Staged        bool
	Since, Commit string
	// IndexOnly looks for the copies in the index too, so the result can be shown and not written.
	IndexOnly bool
	Except    []string
	From      string
	Into      *Workspace
}

// A Sync is what some edits ask of their copies.
type Sync struct {
	*carry.Plan
	// Unread are the files that may hold copies and could not be read. Blind is set if that is no fault of their content.
	Unread []corpus.Skipped
	Blind  bool
	// StaysStaged is set if the edits are in an index that will outlast a refused commit.
	StaysStaged bool
	// Close ends the reading of git's objects, which Changes may still need.
	Close func()
}

// Sync finds the copies of what was edited. It changes nothing.
func (w Workspace) Sync(ctx context.Context, o SyncOptions) (_ *Sync, err error) {
	if w.Root.GitDir == "" {
		return nil, fmt.Errorf("%s is not in a git repository, and sync takes the edits from git; run `git init` and commit the files first", w.Root.Dir)
	}
	repo := git.Repo{Dir: w.Root.Dir}
	if o.Staged {
		repo = repo.Committing(w.Root.GitDir)
	}
	blobs := repo.Blobs(ctx)
	s := &Sync{Close: blobs.Close, StaysStaged: o.Staged && !repo.IndexIsTemporary()}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	var (
		tasks   errgroup.Group
		changes []git.Change
	)
	tasks.Go(func() (err error) {
		changes, err = o.changes(ctx, repo)
		return err
	})
	tree, untracked, err := w.openTree(ctx, repo, blobs, o.IndexOnly)
	if err = cmp.Or(tasks.Wait(), err); err != nil {
		return nil, err
	}
	if !o.Staged && o.Commit == "" {
		changes = followMoves(tree, changes, untracked)
	}
	if o.Paths = slices.Clone(o.Paths); o.From != "" {
		o.From = tree.Resolve(o.From)
	}
	for n, p := range o.Paths {
		o.Paths[n] = tree.Resolve(p)
	}
	edited, err := o.read(tree, changes)
	if err != nil {
		return nil, err
	}
	options := carry.Options{From: o.From, Except: o.Except}
	if o.Into != nil {
		for _, f := range edited {
			f.Carried = f.Carried && tree.Frozen(f.Path, 0) == ""
		}
		blobs.Close()
		repo, changes, options.Source = git.Repo{Dir: o.Into.Root.Dir}, nil, carry.Elsewhere
		blobs = repo.Blobs(ctx)
		s.Close = blobs.Close
		if tree, _, err = o.Into.openTree(ctx, repo, blobs, false); err != nil {
			return nil, err
		}
	}
	if options.Accepted, err = acceptedEdits(tree); err != nil {
		return nil, err
	}
	if err := checkSources(tree); err != nil {
		return nil, err
	}
	options.MinWords, options.Shared, options.Mirrors = cmp.Or(tree.Config.MinWords, defaultMinWords), tree.Config.Shared, tree.Config.Mirrors
	copies := copiesIn(tree, changes)
	copies.Synced = w.syncedAlone()
	s.Plan = carry.New(edited, copies, options)
	s.Unread, s.Blind = tree.Unread()
	return s, nil
}

// openTree also returns the untracked files, as additions.
func (w Workspace) openTree(ctx context.Context, repo git.Repo, blobs *git.Blobs, staged bool) (tree *corpus.Tree, untracked []git.Change, err error) {
	var entries []git.Entry
	if w.Root.GitDir != "" {
		if entries, err = repo.Entries(ctx, !staged); err != nil {
			return nil, nil, err
		}
	}
	for _, e := range entries {
		if e.Blob == "" {
			untracked = append(untracked, git.Change{Path: e.Path, Added: true})
		}
	}
	tree, err = corpus.Open(w.Root, entries, blobs, staged)
	return tree, untracked, err
}

// followMoves adds the untracked files to the changes. One that has most of the
// lines of a removed file is that file, moved without telling git.
func followMoves(tree *corpus.Tree, changes, untracked []git.Change) []git.Change {
	const maxHolders = 16 // of one line; more tell nothing about which file it was
	holders, sizes := map[string][]int{}, map[int]int{}
	linesOf := func(text string) []string {
		return slices.Compact(slices.Sorted(strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' })))
	}
	for n, c := range changes {
		if c.Removed && len(untracked) > 0 && tree.Reads(c.Path) {
			text, _ := blobText(tree, c.Old) // without it, the file counts as new
			for _, line := range linesOf(text) {
				if sizes[n] += len(line); len(holders[line]) < maxHolders {
					holders[line] = append(holders[line], n)
				}
			}
		}
	}
	for _, c := range untracked {
		if len(sizes) > 0 {
			text, _ := tree.Text(c.Path)
			shared, best := map[int]int{}, -1
			for _, line := range linesOf(text) {
				for _, n := range holders[line] {
					if shared[n] += len(line); shared[n] > shared[best] && sizes[n] > 0 {
						best = n
					}
				}
			}
			if 2*shared[best] > max(sizes[best], len(text)) {
				c = git.Change{Path: c.Path, From: changes[best].Path, Old: changes[best].Old}
				delete(sizes, best)
			}
		}
		changes = append(changes, c)
	}
	return changes
}

func (o SyncOptions) changes(ctx context.Context, repo git.Repo) ([]git.Change, error) {
	switch {
	case o.Commit != "":
		commit, err := repo.Resolve(ctx, o.Commit)
		var changes []git.Change
		if err == nil {
			changes, err = repo.InCommit(ctx, commit)
		}
		if err != nil {
			return nil, fmt.Errorf("--commit %q: %w", o.Commit, err)
		}
		return changes, nil
	case o.Since != "":
		base, err := repo.MergeBase(ctx, o.Since)
		if err != nil {
			return nil, err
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

// read returns the instruction files that changed, before and after.
func (o SyncOptions) read(tree *corpus.Tree, changes []git.Change) ([]*carry.File, error) {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return c.Removed || !tree.Reads(c.Path) })
	slices.SortStableFunc(changes, func(a, b git.Change) int { return cmp.Compare(a.Path, b.Path) })
	changes = slices.CompactFunc(changes, func(a, b git.Change) bool { return a.Path == b.Path })
	files, err := iter.MapErr(changes, func(c *git.Change) (*carry.File, error) {
		f := &carry.File{Path: c.Path, Carried: o.Paths == nil || slices.ContainsFunc(o.Paths, func(p string) bool { return corpus.Within(c.Path, p) })}
		var beforeErr, afterErr error
		if f.Before, beforeErr = blobText(tree, c.Old); o.Staged || o.Commit != "" {
			f.After, afterErr = blobText(tree, c.New)
		} else {
			f.After, _ = tree.Text(c.Path)
		}
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Path, err)
		}
		return f, nil
	})
	return slices.DeleteFunc(files, func(f *carry.File) bool { return f == nil || f.After == "" || f.After == f.Before }), err
}

// blobText is empty for a blob that is absent, too large or not text.
func blobText(tree *corpus.Tree, hash string) (string, error) {
	if hash == "" {
		return "", nil
	}
	raw, err := tree.Blob(hash)
	if err != nil && !errors.Is(err, textfile.ErrTooLarge) {
		return "", err
	}
	text, _ := corpus.TextOf(raw)
	return text, nil
}

func copiesIn(tree *corpus.Tree, changes []git.Change) carry.Tree {
	changed := map[string]git.Change{}
	for _, c := range changes {
		changed[c.Path] = c
	}
	was := func(path string) ([]byte, bool) {
		c, ok := changed[path]
		if !ok || c.Old == "" {
			return nil, ok
		}
		data, _ := tree.Blob(c.Old) // without it, any difference is a conflict
		return data, true
	}
	return carry.Tree{Paths: tree.Paths, Read: tree.Text, Skip: tree.Frozen, Loaded: tree.Loaded, Bytes: tree.Bytes, Was: was}
}

// syncedAlone returns a [carry.Tree.Synced], which opens the journal when it is first asked.
func (w Workspace) syncedAlone() func(path, before, after string) bool {
	written := sync.OnceValue(func() map[string][]journal.Change {
		changes, _ := journal.Synced(w.Root.Dir) // without it, every change counts as the operator's
		byPath := map[string][]journal.Change{}
		for _, c := range changes {
			byPath[c.Path] = append(byPath[c.Path], c)
		}
		return byPath
	})
	plain := func(text []byte) string {
		return strings.TrimPrefix(strings.ReplaceAll(string(text), "\r\n", "\n"), textfile.Mark)
	}
	return func(path, before, after string) bool {
		before, after = plain([]byte(before)), plain([]byte(after))
		for _, c := range written()[path] {
			if text, err := c.New(); err == nil && plain(text) == after {
				if after = plain(c.Old); after == before {
					return true
				}
			}
		}
		return false
	}
}

// acceptedEdits reads the baseline from the same place as the files.
func acceptedEdits(tree *corpus.Tree) (func(path, digest string) bool, error) {
	data, _, err := tree.Bytes(baseline.Name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, corpus.ErrNotCommitted) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; make it readable or remove it", baseline.Name, err)
	}
	file, err := baseline.ParseEdits(data, baseline.Name)
	return file.Accepts, err
}

// checkSources refuses a declaration that could never fail because its source is misspelled.
func checkSources(tree *corpus.Tree) error {
	var written []string
	for _, m := range tree.Config.Mirrors {
		overlaps := func(p string) bool { return corpus.Within(p, m.Source) || corpus.Within(m.Source, p) }
		if !slices.ContainsFunc(slices.Concat(tree.Paths, written), overlaps) {
			return fmt.Errorf("%s: the [[mirror]] source %q has no files that git knows; correct it or remove the entry", corpus.ConfigName, m.Source)
		}
		isFile := func(p string) bool { _, _, err := tree.Bytes(p); return err == nil }
		isFolder := func(p string) bool {
			return slices.ContainsFunc(tree.Paths, func(file string) bool { return strings.HasPrefix(file, p+"/") })
		}
		for _, p := range m.Copies {
			if isFile(m.Source) && isFolder(p) || isFile(p) && isFolder(m.Source) {
				return fmt.Errorf("%s: of the [[mirror]] source %q and its copy %q, one is a file and one a folder; name two files or two folders", corpus.ConfigName, m.Source, p)
			}
		}
		written = append(written, m.Copies...)
	}
	for _, s := range tree.Config.Shared {
		if _, ok := tree.Text(s.Source); !ok {
			return fmt.Errorf("%s: the [[shared]] source %q is not a markdown file that can be read; correct it or remove the entry", corpus.ConfigName, s.Source)
		}
		if !slices.ContainsFunc(tree.Paths, s.Lists) {
			return fmt.Errorf("%s: the [[shared]] copies %q match no file; correct them or remove the entry", corpus.ConfigName, s.Copies)
		}
	}
	return nil
}

// Accept records that some edits are meant for their own files.
func (w Workspace) Accept(ctx context.Context, edits []*carry.Edit, reason string) error {
	var accepted []Edit
	before := map[string][]byte{}
	for _, e := range edits {
		for _, m := range e.Makings() {
			if before[m.Path] == nil {
				before[m.Path] = []byte(m.File.Before)
			}
			accepted = append(accepted, Edit{Path: m.Path, Digest: m.Digest, StartLine: m.StartLine, EndLine: m.EndLine, Before: before[m.Path]})
		}
	}
	return w.AcceptEdits(ctx, accepted, reason)
}

// Where returns the passage at a line of a file, and its other copies.
func (w Workspace) Where(ctx context.Context, path string, line int) (carry.Match, []carry.Match, error) {
	repo := git.Repo{Dir: w.Root.Dir}
	blobs := repo.Blobs(ctx)
	defer blobs.Close()
	tree, _, err := w.openTree(ctx, repo, blobs, false)
	if err != nil {
		return carry.Match{}, nil, err
	}
	path = tree.Resolve(path)
	raw, _, err := tree.Bytes(path)
	text := ""
	if err == nil {
		text, err = corpus.TextOf(raw)
	}
	if err != nil {
		return carry.Match{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	return carry.Where(path, text, line, copiesIn(tree, nil), cmp.Or(tree.Config.MinWords, defaultMinWords))
}
