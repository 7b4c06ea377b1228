package journal

import (
	"errors"
	"slices"

	"dedupe/journal/advice"
)

// A move is what a write or a rollback will do to one file.
type move struct {
	*file
	from, to content
	edited   bool // by someone else, since the apply
	again    bool // an earlier rollback left something here
}

// choose marks the edits that fit for undoing and reports whether there are any.
func (f *file) choose(fits func(edit) bool) bool {
	chosen := false
	for i := range f.Edits {
		e := &f.Edits[i]
		e.Undoing = e.live() && fits(*e)
		chosen = chosen || e.Undoing
	}
	return chosen
}

// keep withdraws the edits that fit from the rollback.
func (f *file) keep(fits func(edit) bool) (kept bool) {
	for i := range f.Edits {
		if e := &f.Edits[i]; e.Undoing && fits(*e) {
			e.Undoing, f.Kept, kept = false, true, true
		}
	}
	return kept
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func every(edit) bool { return true }

// plan decides what becomes of each file. It writes nothing.
func (s *session) plan(r *record, files []*file, want intent) ([]*move, error) {
	var moves []*move
	var edited []string
	wanted := setOf(want.Findings)
	for _, f := range files {
		// What still linked to a created file that was kept may be going now.
		if !f.choose(func(e edit) bool { return wanted[e.Finding] || f.Kept && !f.Old.Exists }) {
			continue
		}
		// The user has already agreed to keep what an earlier rollback kept.
		lenient := want.KeepLaterEdits || f.Kept
		now, err := s.disk.current(f)
		if err == nil && now.Link && f.staysRegular() {
			err = errors.New("it is now a symbolic link")
		}
		if err != nil && !lenient {
			return nil, refuse("cannot restore %s: %v; fix that, or run %s to restore the other files", shown(f.Path), err, r.command(intent{want.Findings, true}))
		}
		m := &move{file: f, from: now, again: f.Kept}
		f.Kept = false
		if m.edited = err != nil || !f.asIn(now).knows(now); m.edited && !lenient {
			edited = append(edited, f.Path)
		}
		m.aim()
		moves = append(moves, m)
	}
	if len(edited) > 0 {
		return nil, s.refuseEdited(r, want, edited)
	}
	if r.kind() == KindApply { // a sync moves no text between files
		keepAdditions(moves)
	}
	s.keepLinked(r, files, moves)
	keepBehindLinks(files, moves)
	return moves, nil
}

// knows reports whether now holds only bytes that the journal has.
func (f *file) knows(now content) bool {
	return now.sameBytes(f.with(edit.live)) || now.sameBytes(f.with(edit.stays)) || now.sameBytes(f.Old) ||
		f.HasVerified && now.sameBytes(f.Verified)
}

// asIn returns f, with its line ends converted if those of now have been.
func (f *file) asIn(now content) *file {
	if f.knows(now) {
		return f
	}
	return f.inLineEndsOf(now.Data)
}

func (m *move) writes() bool { return !m.from.same(m.to) }

// aim works out the content that the file should end up with.
func (m *move) aim() {
	m.to = m.from
	f := m.asIn(m.from)
	switch {
	case m.edited && (!m.staysRegular() || m.from.fileType() != Regular):
		m.keep(every)
	case m.edited:
		m.to.Data = f.reverseWithin(m.from.Data)
		m.Kept = m.Kept || f.Kept
		for i, e := range f.Edits {
			m.Edits[i].Undoing = e.Undoing
		}
	case f.HasVerified && m.from.same(f.Verified):
		m.to = f.with(edit.stays)
	case m.from.sameBytes(f.Old): // never written, or restored by other means
	default:
		if m.to = f.with(edit.stays); m.to.fileType() == Regular && m.from.fileType() == Regular {
			m.to.Mode = m.from.Mode // a later chmod is the user's own
		}
	}
	if m.staysRegular() && m.to.Exists && m.changesRunBit() && m.Edits[len(m.Edits)-1].Undoing {
		m.to.Mode = m.to.Mode&^runBits | m.Old.Mode&runBits
	}
}

// keepAdditions leaves the text that a finding added to one file if the text it
// removed from another cannot be put back. Otherwise neither would have it.
func keepAdditions(moves []*move) {
	stuck := map[string]bool{}
	for _, m := range moves {
		for _, e := range m.Edits {
			if m.Kept && m.from.Exists && e.stays() && e.End > e.Start {
				stuck[e.Finding] = true
			}
		}
	}
	for _, m := range moves {
		if m.Old.Exists && m.keep(func(e edit) bool { return stuck[e.Finding] && e.Start == e.End }) {
			m.aim()
		}
	}
}

func (s *session) refuseEdited(r *record, want intent, edited []string) error {
	slices.Sort(edited)
	first, isEdited := advice.Errorf(""), setOf(edited)
	for _, later := range s.store.records[r.Number:] {
		if later.State != stateRolledBack && slices.ContainsFunc(later.Paths, func(path string) bool { return isEdited[path] }) {
			first = advice.Errorf("run %s first, or ", advice.Dedupe("rollback", later.id()))
		}
	}
	return refuse("%s changed after %s, and a rollback would lose that; %srun %s to reverse only what the %s wrote",
		listed(edited), r.name(), first, r.command(intent{want.Findings, true}), r.kind())
}
