package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"sync"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/proof"
	"dedupe/journal"
)

// A side is a repository that a sync takes edits from, or carries them to.
type side struct {
	Workspace
	ctx   context.Context
	repo  git.Repo
	blobs *git.Blobs // to be closed
	// The rest are set by list.
	tree      *corpus.Tree
	tip       string   // the commit that the tree is, or comes after
	untracked []string // that git would offer to add
	edited    map[string]bool
}

func newSide(ctx context.Context, w Workspace) *side {
	repo := git.Repo{Dir: w.Root.Dir}
	return &side{Workspace: w, ctx: ctx, repo: repo, blobs: repo.Blobs(ctx), edited: map[string]bool{}}
}

// list opens a commit if one is given, else the index or the work tree.
func (s *side) list(index bool, commit string) (err error) {
	var entries []git.Entry
	switch s.tip = cmp.Or(commit, "HEAD"); {
	case commit != "":
		entries, err = s.repo.EntriesAt(s.ctx, commit)
	case s.Root.GitDir != "":
		entries, err = s.repo.Entries(s.ctx, !index)
	}
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.Hash == "" {
			s.untracked = append(s.untracked, e.Path)
		}
	}
	s.tree, err = corpus.Open(s.Root, entries, s.blobs, index || commit != "")
	return err
}

// named returns where the operator's paths lead, and lets the tree have those that git ignores.
func (s *side) named(paths []string) ([]string, error) {
	paths = slices.Clone(paths)
	for n, p := range paths {
		if paths[n] = s.tree.Resolve(p); s.tree.Ignores(paths[n]) {
			files, err := s.repo.Untracked(s.ctx, paths[n:n+1])
			if err != nil {
				return nil, err
			}
			s.tree.Include(paths[n], files)
		}
	}
	return paths, nil
}

var errNotRead = errors.New("only markdown, declared copies and the files of skills are read")

// checkNamed counts as unread each file that was named and that sync does not look at.
func (s *side) checkNamed(paths []string, plan *carry.Plan) {
	for _, p := range paths {
		if _, isFile := slices.BinarySearch(s.tree.Paths, p); isFile && !s.tree.Reads(p) && !plan.Covers(p) {
			s.tree.NotRead(p, errNotRead)
		}
	}
}

// configure adds what the repository's settings and baseline say, which are read from the same place as its files.
func (s *side) configure(o *carry.Options) (accepted *baseline.File, err error) {
	config := s.tree.Config
	o.MinWords, o.Shared, o.Exclude = cmp.Or(config.MinWords, defaultMinWords), config.Shared, config.Exclude
	text, err := s.tree.TextAt(baseline.Name)
	switch {
	case err == nil:
		accepted, err = baseline.ParseEdits([]byte(text), baseline.Name)
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	default:
		err = fmt.Errorf("%s: %w; make it readable or remove it", baseline.Name, err)
	}
	if err != nil {
		return nil, err
	}
	if accepted != nil {
		o.Accepted = accepted.Accepts
	}
	o.Mirrors, err = s.tree.Declarations()
	return accepted, err
}

// copies returns the tree for package carry. Its history is that of the paths under scope, or of all.
func (s *side) copies(scope []string) carry.Tree {
	t, past := s.tree, s.repo.Past(s.ctx, s.tip, scope)
	return carry.Tree{
		Paths: t.Paths, Read: t.Text, File: t.File, Resolve: t.Resolve, Skip: t.Frozen, Unwritable: t.Unwritable, Loaded: t.Loaded,
		EverHeld: sync.OnceValues(past.Paths), Synced: s.syncs(), Breaks: s.breaks,
		Versions: func(paths ...string) iter.Seq2[[]merge.File, error] { return s.versions(past, paths) },
	}
}

func (s *side) breaks(path, before, after string, added ...string) []string {
	files := merge.Folder{}
	for _, file := range added {
		files[file] = merge.File{Exists: true}
	}
	files[path] = merge.File{Exists: true, Data: after}
	tree := s.tree.Unloaded()
	return proof.Breaks(tree.With(merge.Folder{path: {Exists: true, Data: before}}), tree.With(files), path)
}

func (s *side) versions(past *git.Past, paths []string) iter.Seq2[[]merge.File, error] {
	return func(yield func([]merge.File, error) bool) {
		for blobs, err := range past.Versions(paths...) {
			files := make([]merge.File, len(blobs))
			for n := 0; n < len(blobs) && err == nil; n++ {
				if files[n], err = s.tree.Version(blobs[n]); err != nil {
					err = fmt.Errorf("a version of %s: %w", paths[n], err)
				}
			}
			if !yield(files, err) || err != nil {
				return
			}
		}
	}
}

// syncs returns a [carry.Tree.Synced], which opens the journal when it is first asked.
func (s *side) syncs() func(path string) []journal.Change {
	byPath := sync.OnceValue(func() map[string][]journal.Change {
		changes, _ := journal.Synced(s.Root.Dir) // without it, every change counts as the operator's
		byPath := map[string][]journal.Change{}
		for _, c := range changes {
			byPath[c.Path] = append(byPath[c.Path], c)
		}
		return byPath
	})
	return func(path string) []journal.Change { return byPath()[path] }
}
