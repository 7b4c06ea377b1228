package journal

import (
	"bytes"
	"slices"
)

// revive makes undone edits live again where they are back in the work tree, as
// after a change of branch or `git stash pop`. A file that a later apply wrote
// is that apply's to undo.
func (s *session) revive(r *record, files []*file) {
	later := setOf(s.laterPaths(r))
	for _, f := range files {
		if later[f.Path] || !slices.ContainsFunc(f.Edits, func(e edit) bool { return e.Undone }) {
			continue
		}
		if now, err := s.disk.current(f); err == nil && f.isBackIn(now) {
			f.Edits, f.Kept = f.allLive().Edits, false
		}
	}
}

func (f *file) allLive() *file {
	all := *f
	all.Edits = slices.Clone(f.Edits)
	for i := range all.Edits {
		all.Edits[i].Undone, all.Edits[i].Undoing = false, false
	}
	return &all
}

// isBackIn reports whether now is the file as it was written. If a rollback
// missed the edits, it is enough that one of them is in it.
func (f *file) isBackIn(now content) bool {
	if f.changesRunBit() && f.Old.Exists && now.sameBytes(f.with(every)) {
		return now.Mode&runBits == f.with(every).Mode&runBits || !now.sameBytes(f.with(edit.live))
	}
	if now.sameBytes(f.with(edit.live)) {
		return false
	}
	all := f.allLive().asIn(now)
	if now.sameBytes(all.with(every)) || all.HasVerified && now.sameBytes(all.Verified) && !now.sameBytes(all.Old) {
		return true
	}
	if !f.Missed || !f.staysRegular() || now.fileType() != Regular {
		return false
	}
	all.choose(every)
	return !bytes.Equal(all.reverseWithin(now.Data), now.Data)
}

// laterPaths lists the files of the later applies that still stand.
func (s *session) laterPaths(r *record) (paths []string) {
	for _, later := range s.store.records[r.Number:] {
		if later.State != stateRolledBack {
			paths = append(paths, later.Paths...)
		}
	}
	return paths
}

// refuseIdle refuses a rollback that would restore nothing, so that the undo is
// not used up. One that only meets again what an earlier one left is no news.
func refuseIdle(r *record, moves []*move) error {
	if r.interrupted() || slices.ContainsFunc(moves, (*move).writes) || !slices.ContainsFunc(moves, func(m *move) bool { return !m.again }) {
		return nil
	}
	var kept []string
	for _, m := range moves {
		if m.Kept {
			kept = append(kept, m.Path)
		}
	}
	if slices.Sort(kept); len(kept) > 0 {
		return refuse("nothing was restored, because what %s wrote in %s has been rewritten or is still linked to; "+
			"undo it by hand, or undo that later change and run the command again", r.name(), listed(kept))
	}
	return refuse("nothing was restored, because the edits of %s are not in the work tree; "+
		"if they are stashed or on another branch, bring them back and run the command again", r.name())
}
