package journal

import (
	"fmt"
	"slices"
)

// A move is what a rollback will do to one file.
type move struct {
	*file
	from, to content
	edited   bool // by someone else, since the apply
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
	searchTree := want.KeepLaterEdits
	wanted := setOf(want.Findings)
	for _, f := range files {
		// What still linked to a created file that was kept may be going now.
		if !f.choose(func(e edit) bool { return wanted[e.Finding] || f.Kept && !f.Old.Exists }) {
			continue
		}
		// The user has already agreed to keep what an earlier rollback kept.
		lenient := want.KeepLaterEdits || f.Kept
		searchTree = searchTree || f.Kept
		f.Kept = false
		now, err := s.disk.read(f.Path)
		if err != nil && !lenient {
			return nil, refuse("cannot restore %s: %v; fix that, or run `%s` to restore the other files", shown(f.Path), err, r.command(intent{want.Findings, true}))
		}
		m := &move{file: f, from: now}
		if m.edited = err != nil || !m.recognised(); m.edited && !lenient {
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
	return moves, s.keepLinked(r, files, moves, searchTree)
}

// recognised reports whether the file holds only bytes that the journal has.
func (m *move) recognised() bool {
	return m.from.sameBytes(m.with(edit.live)) || m.from.sameBytes(m.with(edit.stays)) || m.from.sameBytes(m.Old) ||
		m.HasVerified && m.from.sameBytes(m.Verified)
}

// aim works out the content that the file should end up with.
func (m *move) aim() {
	m.to = m.from
	switch {
	case m.edited && (!m.Old.Exists || !m.from.Exists):
		m.keep(every)
	case m.edited:
		m.to.Data = m.reverseWithin(m.from.Data)
	case m.HasVerified && m.from.same(m.Verified):
		m.to = m.with(edit.stays)
	case m.from.sameBytes(m.Old): // never written, or restored by other means
	default:
		if m.to = m.with(edit.stays); m.to.Exists && m.from.Exists {
			m.to.Mode = m.from.Mode // a later chmod is the user's own
		}
	}
	if m.Old.Exists && m.to.Exists && m.changesRunBit() && m.Edits[len(m.Edits)-1].Undoing {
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
	first, isEdited := "", setOf(edited)
	for _, later := range s.store.records[r.Number:] {
		if later.State != stateRolledBack && slices.ContainsFunc(later.Paths, func(path string) bool { return isEdited[path] }) {
			first = fmt.Sprintf("run `dedupe rollback %s` first, or ", later.id())
		}
	}
	return refuse("%s changed after %s, and a rollback would lose that; %srun `%s` to reverse only what the %s wrote",
		listed(edited), r.name(), first, r.command(intent{want.Findings, true}), r.kind())
}
