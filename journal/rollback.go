package journal

import (
	"bytes"
	"cmp"
	"slices"

	"dedupe/journal/advice"
)

// Rollback undoes an apply in the work tree that holds root. It restores from
// the journal, needs no clean tree, and can be run again if it is interrupted.
//
// Every file is checked before any is written. If one has changed since the
// apply, Rollback refuses, unless undo says to keep later edits. What then
// cannot be reversed with certainty is left, as is a created file that was
// edited or is still referred to; the entry's Kept names them.
//
// Line ends that were converted since are no change. A rollback that would
// restore nothing is refused, and edits that come back after a rollback, with a
// branch or a stash, can be rolled back again.
//
// If all is undone already, the entry has no Paths and the error is nil.
func Rollback(root string, undo Undo) (Entry, error) {
	repo, err := findRepository(root)
	if err != nil {
		return Entry{}, err
	}
	s, err := begin(repo, readWrite)
	if err != nil {
		return Entry{}, err
	}
	defer s.end()
	r, err := pick(s.store.records, undo)
	if r == nil {
		return Entry{}, err
	}
	files, err := s.store.files(r)
	if err != nil {
		return Entry{}, err
	}
	if !r.interrupted() {
		s.revive(r, files)
	}
	restored, err := s.undo(r, files, r.intent(undo, len(s.store.records)))
	if err != nil {
		return Entry{}, err
	}
	entry := r.entry()
	entry.Paths = restored
	return entry, nil
}

// pick finds the apply that undo means: nil if there has been none.
func pick(records []*record, undo Undo) (*record, error) {
	var picked, interrupted *record
	known := undo.ApplyID == ""
	for _, r := range records {
		if r.interrupted() {
			interrupted = r
		}
		if undo.ApplyID != "" && undo.ApplyID != r.id() {
			continue
		}
		known = true
		// The latest that fits, unless an earlier one was left half undone.
		if (undo.Finding == "" || slices.Contains(r.Findings, undo.Finding)) && (picked == nil || picked != interrupted) {
			picked = r
		}
	}
	switch {
	case !known:
		return nil, unknown("there is no apply or sync %s; %s lists them", shown(undo.ApplyID), logCommand)
	case picked == nil && undo.Finding != "" && undo.ApplyID != "":
		return nil, unknown("entry %s has no finding %s; %s lists them", undo.ApplyID, shown(undo.Finding), logCommand)
	case picked == nil && undo.Finding != "":
		return nil, unknown("no apply or sync has the finding %s; %s lists them", shown(undo.Finding), logCommand)
	case interrupted != nil && (picked != interrupted || picked.State == stateUnfinished && undo.Finding != ""):
		return nil, refuseInterrupted(interrupted)
	}
	return picked, nil
}

// intent joins what is asked for now with what an interrupted rollback began.
func (r *record) intent(undo Undo, latest int) intent {
	want := intent{Findings: r.Findings, KeepLaterEdits: undo.KeepLaterEdits || r.Undoing.KeepLaterEdits}
	switch {
	case undo.Finding != "" && !slices.Contains(r.Undoing.Findings, undo.Finding):
		want.Findings = append([]string{undo.Finding}, r.Undoing.Findings...)
	case undo.Finding != "", undo.ApplyID == "" && r.Number != latest:
		want.Findings = r.Undoing.Findings
	}
	return want
}

// command returns the rollback that does what is wanted.
func (r *record) command(want intent) advice.Command {
	args := []string{"rollback", r.id()}
	if len(want.Findings) > 0 && len(want.Findings) < len(r.Findings) {
		args = append(args, "--finding", want.Findings[0])
	}
	if want.KeepLaterEdits {
		args = append(args, "--keep-later-edits")
	}
	return advice.Dedupe(args...)
}

// undo plans a rollback, journals it and carries it out. It returns the paths
// it wrote or removed.
func (s *session) undo(r *record, files []*file, want intent) ([]string, error) {
	for _, f := range files {
		if f.Next != nil {
			now, err := s.disk.current(f)
			f.settle(err == nil && bytes.Equal(f.digest(now), f.Next))
		}
	}
	moves, err := s.plan(r, files, want)
	if err = cmp.Or(err, refuseIdle(r, moves)); err != nil {
		return nil, err
	}
	if len(moves) == 0 && !r.interrupted() {
		return nil, nil
	}
	restored, err := s.restore(r, files, want, moves)
	if err != nil {
		return nil, fail("%v; the journal still has every file, so fix that and run %s", err, r.command(want))
	}
	return restored, nil
}

func (s *session) restore(r *record, files []*file, want intent, moves []*move) (restored []string, err error) {
	// An unfinished apply already says that everything goes back. Not saying it
	// again lets the rollback proceed when the disk is too full for the journal.
	if r.State != stateUnfinished || want.KeepLaterEdits {
		for _, m := range moves {
			m.Next = m.digest(m.to)
		}
		r.State, r.Undoing = stateUndoing, want
		if err := s.store.save(r, files); err != nil {
			return nil, err
		}
	}
	for _, f := range files {
		if err := s.disk.removeTemp(f); err != nil {
			return nil, fail("cannot remove %s: %v", shown(f.Temp), cause(err))
		}
	}
	if restored, err = s.moveAll(moves); err != nil {
		return nil, err
	}
	if err := s.disk.removeEmpty(r.Folders); err != nil {
		return nil, err
	}
	if err := s.disk.restoreModes(r.Emptied); err != nil {
		return nil, err
	}
	if err := s.disk.sync(); err != nil {
		return nil, err
	}
	done := *r
	done.conclude(files)
	if err := s.store.save(&done, files); err != nil {
		return nil, err
	}
	*r = done
	return restored, nil
}

// moveAll writes in the reverse of the apply's order, so that text is back in
// place before the file it was moved to goes.
func (s *session) moveAll(moves []*move) (restored []string, err error) {
	s.disk.stageAhead(moves)
	for i, m := range slices.Backward(moves) {
		if i+1 < len(moves) && m.turn() != moves[i+1].turn() {
			if err := s.disk.sync(); err != nil {
				return nil, err
			}
		}
		if m.Missed = !m.writes() && !m.Kept; m.writes() {
			if err := s.disk.swap(m); err != nil {
				return nil, fail("cannot restore %s: %v", shown(m.Path), cause(err))
			}
			restored = append(restored, m.Path)
		}
		m.settle(true)
	}
	slices.Sort(restored)
	return restored, nil
}
