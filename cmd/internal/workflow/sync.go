package workflow

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/git"
)

// defaultMinWords is how much shared text makes a copy, as in scan.
const defaultMinWords = 20

// SyncOptions say which edits are carried, and where. At most one of Staged, Since, Commit and Upstream is set.
type SyncOptions struct {
	Paths         []string // from the root; only their edits are carried. Nil means all
	Staged        bool
	Since, Commit string
	// Until, with Since, is a commit that stands in for the work tree, so the result can be shown and not written.
	Until string
	// IndexOnly looks for the copies in the index too, with the same effect.
	IndexOnly bool
	Except    []string
	// From wins conflicts, and lies where the edits come from. If that is another repository, Keep may win here.
	From, Keep string
	Into       *Workspace
	// Upstream is a clone whose skills, at or under UpstreamFolder, are merged into those here.
	Upstream       *Workspace
	UpstreamFolder string
}

// A Sync is what some edits ask of their copies.
type Sync struct {
	*carry.Plan
	// Unread are the files that may hold edits or copies, and could not be read.
	Unread []corpus.Skipped
	// Incomplete is set if one of those was edited, named or needed for a merge.
	Incomplete bool
	// Compared counts the skills that upstream has too.
	Compared int
	// StaysStaged is set if the edits are in an index that will outlast a refused commit.
	StaysStaged bool
	// Shallow is set if there are conflicts, and older commits that might settle them have not been fetched.
	Shallow bool

	sides []*side
}

// Close ends the reading of git's objects, which Changes may still need.
func (s *Sync) Close() {
	for _, side := range s.sides {
		side.blobs.Close()
	}
}

// Sync finds the copies of what was edited. It changes nothing.
func (w Workspace) Sync(ctx context.Context, o SyncOptions) (*Sync, error) {
	if w.Root.GitDir == "" {
		return nil, fmt.Errorf("%s is not in a git repository, and sync takes the edits from git; run `%s` and commit the files first", w.Root.Dir, w.GitCommand("init"))
	}
	s := &Sync{}
	plan := s.carry
	if o.Upstream != nil {
		plan = s.update
	}
	if err := plan(ctx, w, o); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Sync) open(ctx context.Context, w Workspace) *side {
	s.sides = append(s.sides, newSide(ctx, w))
	return s.sides[len(s.sides)-1]
}

func (s *Sync) carry(ctx context.Context, w Workspace, o SyncOptions) error {
	from := s.open(ctx, w)
	if o.Staged {
		from.repo = from.repo.Committing(w.Root.GitDir)
		s.StaysStaged = !from.repo.IndexIsTemporary()
	}
	var (
		tasks   errgroup.Group
		changed []git.Change
	)
	tasks.Go(func() (err error) {
		changed, err = o.changes(ctx, from.repo)
		return err
	})
	if err := cmp.Or(from.list(o.IndexOnly, o.Until), tasks.Wait()); err != nil {
		return err
	}
	var err error
	if o.Paths, err = from.named(o.Paths); err != nil {
		return err
	}
	if o.From != "" {
		o.From = from.tree.Resolve(o.From)
	}
	changes, err := from.read(o, changed)
	if err != nil {
		return err
	}
	to, options := from, carry.Options{From: o.From, Keep: o.Keep, Except: o.Except, Only: o.Paths}
	if o.Into != nil {
		for _, f := range changes.Texts {
			f.Carried = f.Carried && from.tree.Frozen(f.Path, 0) == ""
		}
		to, options.Source, options.Only = s.open(ctx, *o.Into), carry.Elsewhere, []string{}
		if err := to.list(false, ""); err != nil {
			return err
		}
	}
	accepted, err := to.configure(&options)
	if err != nil {
		return err
	}
	changes.In = from.copies(nil)
	s.Plan = carry.New(changes, to.copies(declaredFolders(options)), options)
	from.checkNamed(o.Paths, s.Plan)
	needed := func(path string) bool { return from.edited[path] || slices.Contains(o.Paths, path) }
	s.conclude(to, accepted, needed)
	return nil
}

func (s *Sync) update(ctx context.Context, w Workspace, o SyncOptions) error {
	here, upstream := s.open(ctx, w), s.open(ctx, *o.Upstream)
	if shallow, _ := upstream.repo.Shallow(ctx); shallow {
		return fmt.Errorf("--upstream: %s is a shallow clone, and lacks the versions that your skills came from; run `%s`",
			upstream.Root.Dir, o.Upstream.GitCommand("fetch", "--unshallow"))
	}
	if _, err := upstream.repo.Resolve(ctx, "HEAD"); err != nil {
		return fmt.Errorf("--upstream: %s has no commit; name a clone of the repository that your skills came from", upstream.Root.Dir)
	}
	if err := cmp.Or(here.list(false, ""), upstream.list(true, "HEAD")); err != nil {
		return err
	}
	paths, err := here.named(o.Paths)
	if err != nil {
		return err
	}
	options := carry.Options{From: o.From, Keep: o.Keep, Except: o.Except, Only: paths}
	accepted, err := here.configure(&options)
	if err != nil {
		return err
	}
	scope := append(declaredFolders(options), skillFolders(here.tree.Paths)...)
	if s.Plan, s.Compared, err = carry.Update(here.copies(scope), upstream.copies(nil), o.UpstreamFolder, options); err != nil {
		return fmt.Errorf("--upstream: %w", err)
	}
	if s.Compared == 0 {
		return fmt.Errorf("--upstream: no skill here has the name of one in %s; check both folders, and give the path of any skill that git ignores", upstream.Root.Dir)
	}
	s.conclude(here, accepted, func(string) bool { return false })
	return nil
}

// conclude gathers what could not be read. The baseline can excuse any file but those of a merge.
func (s *Sync) conclude(to *side, accepted *baseline.File, needed func(path string) bool) {
	for _, side := range s.sides {
		for _, file := range side.tree.Unread() {
			if !accepted.AcceptsUnread(file.Path) {
				s.Unread, s.Incomplete = append(s.Unread, file), s.Incomplete || needed(file.Path)
			}
		}
	}
	for _, c := range s.Plan.Unread() {
		s.Unread, s.Incomplete = append(s.Unread, corpus.Skipped{Path: c.Path, Detail: c.Reason}), true
	}
	slices.SortStableFunc(s.Unread, func(a, b corpus.Skipped) int { return strings.Compare(a.Path, b.Path) })
	s.Unread = slices.CompactFunc(s.Unread, func(a, b corpus.Skipped) bool { return a.Path == b.Path })
	if slices.ContainsFunc(s.Edits, func(e *carry.Edit) bool { return e.Declared && e.Has(carry.Conflict) }) {
		s.Shallow, _ = to.repo.Shallow(to.ctx)
	}
}

// declaredFolders returns the paths under which the declared copies lie.
func declaredFolders(o carry.Options) (folders []string) {
	for _, m := range o.Mirrors {
		folders = append(append(folders, m.Source), m.Copies...)
	}
	for _, s := range o.Shared {
		folders = append(folders, s.Source)
		for _, glob := range s.Copies {
			folders = append(folders, corpus.FixedPart(glob))
		}
	}
	return folders
}

func skillFolders(paths []string) (folders []string) {
	for _, p := range paths {
		if agents.IsSkillFile(p) {
			folders = append(folders, path.Dir(p))
		}
	}
	return folders
}

// Where returns the passage at a line of a file, and its other copies.
func (w Workspace) Where(ctx context.Context, path string, line int) (carry.Match, []carry.Match, error) {
	here := newSide(ctx, w)
	defer here.blobs.Close()
	if err := here.list(false, ""); err != nil {
		return carry.Match{}, nil, err
	}
	path = here.tree.Resolve(path)
	text, err := here.tree.TextAt(path)
	if err != nil {
		return carry.Match{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	return carry.Where(path, text, line, here.copies(nil), cmp.Or(here.tree.Config.MinWords, defaultMinWords))
}

// Ignored returns a test for the files that are untracked and ignored by git, which no model is to see.
func (w Workspace) Ignored(ctx context.Context) func(path string) bool {
	open := sync.OnceValues(func() (*corpus.Tree, error) {
		here := newSide(ctx, w)
		err := here.list(false, "")
		return here.tree, err
	})
	return func(path string) bool {
		tree, err := open()
		return err != nil || tree.Ignores(path) || tree.Ignores(tree.Resolve(path))
	}
}
