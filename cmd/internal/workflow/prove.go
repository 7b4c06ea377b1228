package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/proof"
)

// Prove compares the tree before some edits with the tree after them. Of the options,
// only those count that say which edits. Result.Unread has the files that could not be read.
func (w Workspace) Prove(ctx context.Context, o SyncOptions) (*proof.Result, error) {
	if w.Root.GitDir == "" {
		return nil, fmt.Errorf("%s is not in a git repository, and the earlier text comes from git; run `%s` and commit the files first",
			w.Root.Dir, w.GitCommand("init"))
	}
	s := newSide(ctx, w)
	defer s.blobs.Close()
	if o.Staged {
		s.repo = s.repo.Committing(w.Root.GitDir)
	}
	var (
		tasks   errgroup.Group
		changed []git.Change
	)
	tasks.Go(func() (err error) {
		changed, err = o.changes(ctx, s.repo)
		return err
	})
	listErr := s.list(o.Staged, cmp.Or(o.Commit, o.Until))
	if err := cmp.Or(tasks.Wait(), listErr); err != nil {
		return nil, err
	}
	earlier, unread, err := s.earlier(changed)
	if err != nil {
		return nil, err
	}
	after := s.tree.AsCloned()
	result := proof.Compare(after.With(earlier), after, merge.Names(earlier), proof.Options{})
	result.Unread = append(result.Unread, unread...)
	return result, nil
}

// earlier returns what stood at each path that has changed, and the instructions whose earlier text is unknown.
func (s *side) earlier(changed []git.Change) (files merge.Folder, unread []string, err error) {
	files = merge.Folder{}
	for _, path := range s.untracked {
		files[path] = merge.File{}
	}
	var texts []string
	for _, c := range changed {
		if c.From != "" && !files[c.Path].Exists {
			files[c.Path] = merge.File{}
		}
		path := cmp.Or(c.From, c.Path)
		// Of any other file, it matters only that it was there.
		f := merge.File{Exists: c.Old.Hash != "" && !c.Old.Mode.IsDir()}
		if _, isSettings := agents.FolderOf(path); f.Exists && (isSettings || s.tree.Reads(path) || c.Old.Mode == fs.ModeSymlink) {
			if f, err = s.tree.Version(c.Old); errors.Is(err, git.ErrNoBlob) {
				return nil, nil, fmt.Errorf("%s: %w", path, err)
			} else if texts = append(texts, path); err != nil {
				unread = append(unread, path)
			}
		}
		files[path] = f
	}
	filtered, err := s.repo.Filtered(s.ctx, texts)
	for _, path := range filtered {
		delete(files, path)
	}
	return files, append(unread, filtered...), err
}
