package journal

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// Apply writes the changes into the git work tree whose top folder is root.
//
// It refuses unless [Check] passes, every file to be edited is committed and
// still holds its Old bytes, and every file to be created is new and would not
// be ignored by git. It never writes through a symbolic link, into a git
// directory or into a submodule. A change that alters nothing is checked and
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
		return Entry{}, fail("%v; no file was changed, so fix that and %s", err, kind.again())
	}
	s.store.records = append(s.store.records, r)
	if err := s.carryOut(r, files, verify); err != nil {
		return s.abandon(r, files, err)
	}
	return r.entry(), nil
}

// admit runs every check and returns the files in the order they will be written.
func (s *session) admit(kind Kind, changes []Change) ([]*file, error) {
	if err := gate(kind, s.repo, s.store.records); err != nil {
		return nil, err
	}
	var files []*file
	seen, token := map[string]bool{}, rand.Text()[:8]
	for i, c := range changes {
		if seen[c.Path] {
			return nil, refuse("%s has two changes in one %s; %s", shown(c.Path), kind, advice[kind].twice)
		}
		seen[c.Path] = true
		f, err := s.admitChange(kind, c)
		if err != nil {
			return nil, err
		}
		if !f.with(edit.live).same(f.Old) {
			f.Temp = path.Join(path.Dir(c.Path), fmt.Sprintf(".dedupe-%s-%d.tmp", token, i))
			files = append(files, f)
		}
	}
	if len(files) == 0 {
		return nil, refuse("there is nothing to change; %s", advice[kind].nothing)
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.turn(), b.turn()) })
	if kind == KindSync {
		return files, gateSparse(s.repo, files)
	}
	return files, gateTargets(s.repo, files)
}

// turn orders the writes so that moved text arrives before it leaves: new
// files, then files that only gain text, then the rest.
func (f *file) turn() int {
	switch {
	case !f.Old.Exists:
		return 0
	case !slices.ContainsFunc(f.Edits, func(e edit) bool { return e.End > e.Start }):
		return 1
	}
	return 2
}

func (s *session) admitChange(kind Kind, c Change) (*file, error) {
	if _, err := c.New(); err != nil {
		return nil, refuse("%v", err)
	}
	now, err := s.disk.read(c.Path)
	switch {
	case err != nil && c.Create:
		return nil, refuse("cannot create %s: %v; %s", shown(c.Path), err, advice[kind].create)
	case err != nil:
		return nil, refuse("cannot edit %s: %v; %s", shown(c.Path), err, advice[kind].edit)
	case c.Create && now.Exists:
		return nil, refuse("cannot create %s: it already exists; %s", shown(c.Path), advice[kind].create)
	case !now.sameBytes(content{Exists: !c.Create, Data: c.Old}):
		return nil, refuse("%s has changed since the edit was planned; %s", shown(c.Path), advice[kind].stale)
	}
	f := &file{Path: c.Path, Old: now}
	for _, e := range c.Edits {
		f.Edits = append(f.Edits, edit{Finding: e.Finding, Start: e.Start, End: e.End, Text: e.Text})
	}
	// An edit of no bytes stands for a run bit, or for a new file that is empty.
	if c.RunBit.on(now.Mode) != now.Mode || kind == KindSync && c.Create && len(c.Edits) == 0 {
		e := edit{Finding: c.Path, Start: len(c.Old), End: len(c.Old), RunBit: c.RunBit}
		if len(c.Edits) > 0 {
			e.Finding = c.Edits[0].Finding
		}
		f.Edits = append(f.Edits, e)
	}
	for i, e := range f.Edits {
		if kind == KindSync && e.Finding == "" {
			f.Edits[i].Finding = c.Path
		}
	}
	return f, nil
}

func (s *session) newRecord(kind Kind, files []*file) *record {
	r := &record{Number: len(s.store.records) + 1, Kind: kind, Time: time.Now().UTC().Truncate(time.Second), State: stateUnfinished}
	shared := s.foldersMade()
	for _, f := range files {
		r.Paths = append(r.Paths, f.Path)
		if kind == KindSync || f.changesRunBit() {
			r.Format = syncFormat
		}
		for _, e := range f.Edits {
			r.Findings = append(r.Findings, e.Finding)
		}
		for _, folder := range parents(f.Path) {
			if !f.Old.Exists && (s.disk.lookAt(folder) == nil || shared[folder]) {
				r.Folders = append(r.Folders, folder)
			}
		}
	}
	for _, names := range []*[]string{&r.Paths, &r.Findings, &r.Folders} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return r
}

// foldersMade lets applies share a folder, which goes with whichever of them is
// rolled back last.
func (s *session) foldersMade() map[string]bool {
	made := map[string]bool{}
	for _, r := range s.store.records {
		for _, folder := range r.Folders {
			made[folder] = made[folder] || r.State != stateRolledBack
		}
	}
	return made
}

func (s *session) carryOut(r *record, files []*file, verify func() error) error {
	if written, err := s.writeAll(files); err != nil {
		// Whatever these hold now is not our doing, and must be left alone.
		for _, f := range files[written:] {
			if now, err := s.disk.read(f.Path); err != nil || !now.sameBytes(f.with(edit.live)) {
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

func (s *session) writeAll(files []*file) (written int, err error) {
	moves := make([]*move, len(files))
	for i, f := range files {
		moves[i] = &move{file: f, from: f.Old, to: f.with(edit.live)}
	}
	s.disk.stageAhead(moves)
	for i, f := range files {
		if i > 0 && f.turn() != files[i-1].turn() {
			if err := s.disk.sync(); err != nil {
				return i, err
			}
		}
		if err := s.disk.swap(moves[i]); err != nil {
			return i, fail("cannot write %s: %v", shown(f.Path), cause(err))
		}
	}
	return len(files), s.disk.sync()
}

// verify runs the check and journals what it did to the files, which a rollback
// then undoes with the rest.
func (s *session) verify(r *record, files []*file, check func() error) error {
	before := make([]content, len(files))
	for i, f := range files {
		before[i], _ = s.disk.read(f.Path) // for the mode; the bytes are known
		before[i].Data = f.with(edit.live).Data
	}
	failure := check()
	var changed []*file
	for i, f := range files {
		if now, err := s.disk.read(f.Path); err == nil && !now.same(before[i]) {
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
	return r.entry(), fail("%v; each edited file is as it was before, so fix that and %s", reason, r.kind().again())
}
