package journal

import (
	"fmt"
	"os"
	"path/filepath"

	"dedupe/journal/advice"
)

// Apply writes the changes into the git work tree whose top folder is root.
//
// It refuses unless [Check] passes, every file to be edited is committed and
// still holds its Old bytes, and every file to be created is new and would not
// be ignored by git. It never writes through a symbolic link, into a git
// directory or into a submodule, and makes no link that leads out of the tree.
// A folder goes with its last file. A change that alters nothing is checked and
// left out.
//
// verify, unless nil, is called once every file is written. If it or a write
// fails, the files are restored before Apply returns; the entry's state says
// whether that succeeded. If the process dies, each file is wholly old or wholly
// new, and [Rollback] restores them all.
func Apply(root string, changes []Change, verify func() error) (Entry, error) {
	return write(KindApply, root, changes, verify)
}

// Sync is [Apply] for a work tree that need not be clean: the files may be
// edited, untracked or ignored, and [Rollback] returns them to the bytes and
// modes that they had just before.
//
// It still refuses while another write is running or unfinished, if a file no
// longer holds its Old bytes, and every path that Apply never writes to. An edit
// with no Finding is filed under its path.
func Sync(root string, changes []Change) (Entry, error) {
	return write(KindSync, root, changes, nil)
}

func write(kind Kind, root string, changes []Change, verify func() error) (Entry, error) {
	repo, err := findRepository(root)
	if err != nil {
		return Entry{}, err
	}
	if !sameFolder(root, repo.top) {
		return Entry{}, refuse("%s is not the top of its git work tree, which is %s", shown(root), repo.top)
	}
	s, err := begin(repo, createIfAbsent)
	if err != nil {
		return Entry{}, err
	}
	defer s.end()
	files, err := s.admit(kind, changes)
	if err != nil {
		return Entry{}, err
	}
	s.noteNames(files)
	r := s.newRecord(kind, files)
	if err := s.store.save(r, files); err != nil {
		return Entry{}, fail("%v; no file was changed, so fix that and run %s again", err, advice.Dedupe(string(kind)))
	}
	s.store.records = append(s.store.records, r)
	if err := s.carryOut(r, files, verify); err != nil {
		return s.abandon(r, files, err)
	}
	return r.entry(), nil
}

func (s *session) carryOut(r *record, files []*file, verify func() error) error {
	if written, err := s.writeAll(r, files); err != nil {
		// Whatever these hold now is not our doing, and must be left alone.
		for _, f := range files[written:] {
			if now, err := s.disk.current(f); err != nil || !now.sameBytes(f.with(edit.live)) {
				f.choose(every)
				f.settle(true)
			}
		}
		return err
	}
	if verify != nil {
		if err := s.verify(r, files, verify); err != nil {
			return err
		}
	}
	done := *r
	done.State = stateApplied
	if err := s.store.save(&done, nil); err != nil {
		return err
	}
	*r = done
	return nil
}

func (s *session) writeAll(r *record, files []*file) (written int, err error) {
	moves := make([]*move, len(files))
	for i, f := range files {
		moves[i] = &move{file: f, from: f.Old, to: f.with(edit.live)}
	}
	s.disk.stageAhead(moves)
	for i, f := range files {
		if i > 0 && f.turn() != files[i-1].turn() {
			if err := s.endTurn(r, files[i-1]); err != nil {
				return i, err
			}
		}
		if err := s.disk.swap(moves[i]); err != nil {
			return i, fail("cannot write %s: %v", shown(f.Path), cause(err))
		}
	}
	return len(files), s.endTurn(r, files[len(files)-1])
}

// endTurn makes the writes so far durable. If they were the deletions, it first removes the folders that they emptied.
func (s *session) endTurn(r *record, last *file) error {
	if last.Becomes == Absent {
		if err := s.disk.removeEmpty(r.emptiedPaths()); err != nil {
			return err
		}
	}
	return s.disk.sync()
}

// verify runs the check and journals what it did to the files, which a rollback
// then undoes with the rest.
func (s *session) verify(r *record, files []*file, check func() error) error {
	before := make([]content, len(files))
	for i, f := range files {
		now, _ := s.disk.current(f) // for the mode; the rest is known
		before[i] = f.with(edit.live)
		before[i].Mode = now.Mode
	}
	failure := check()
	var changed []*file
	for i, f := range files {
		if now, err := s.disk.current(f); err == nil && !now.same(before[i]) {
			f.Verified, f.HasVerified = now, true
			changed = append(changed, f)
		}
	}
	if len(changed) > 0 {
		if err := s.store.save(r, files); err != nil {
			for _, f := range changed {
				f.HasVerified = false // not journaled, so not ours to undo
			}
			return err
		}
	}
	note := s.copyOut(r, changed)
	if failure != nil {
		return fail("verification failed: %v%s", failure, note)
	}
	return nil
}

// copyOut puts what the verify command wrote where a person can read it, and
// says where. The journal has it too, so a failure here loses nothing.
func (s *session) copyOut(r *record, changed []*file) (note string) {
	folder := filepath.Join(filepath.Dir(s.store.path), "verify-"+r.id())
	for _, f := range changed {
		name := filepath.Join(folder, filepath.FromSlash(f.Path))
		if f.Verified.Exists && os.MkdirAll(filepath.Dir(name), 0o700) == nil && os.WriteFile(name, f.Verified.Data, 0o600) == nil {
			note = fmt.Sprintf(" (its own changes to the files are saved in %s)", folder)
		}
	}
	return note
}

// abandon rolls back an apply that failed.
func (s *session) abandon(r *record, files []*file, reason error) (Entry, error) {
	if _, err := s.undo(r, files, intent{Findings: r.Findings}); err != nil {
		return r.entry(), fail("%v. Rolling back failed too: %v", reason, err)
	}
	return r.entry(), fail("%v; each edited file is as it was before, so fix that and run %s again", reason, advice.Dedupe(string(r.kind())))
}
