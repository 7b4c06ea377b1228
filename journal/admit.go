package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"time"
)

// admit runs every check and returns the files in the order they will be written.
func (s *session) admit(kind Kind, changes []Change) ([]*file, error) {
	if err := gate(kind, s.repo, s.store.records); err != nil {
		return nil, err
	}
	var files []*file
	seen, token := map[string]bool{}, rand.Text()[:8]
	replaced := s.replacedFolders(changes)
	for i, c := range changes {
		if seen[c.Path] {
			return nil, refuse("%s has two changes in one %s; %s", shown(c.Path), kind, nextStep[kind].twice)
		}
		seen[c.Path] = true
		f, err := s.admitChange(kind, c, replaced[c.Path])
		if err != nil {
			return nil, err
		}
		if !f.with(edit.live).same(f.Old) {
			f.Temp = path.Join(path.Dir(c.Path), fmt.Sprintf(".dedupe-%s-%d.tmp", token, i))
			files = append(files, f)
		}
	}
	if len(files) == 0 {
		return nil, refuse("there is nothing to change; %s", nextStep[kind].nothing)
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(a.turn(), b.turn()) })
	if kind == KindSync {
		return files, gateSparse(s.repo, files)
	}
	return files, gateTargets(s.repo, files)
}

// turn orders the writes so that moved text arrives before it leaves: new
// files, then files that only gain text, then the other edits, then deletions.
// A link can take a folder's place only after those.
func (f *file) turn() int {
	switch {
	case f.replacesFolder():
		return 4
	case f.Becomes == Absent:
		return 3
	case !f.Old.Exists:
		return 0
	case !slices.ContainsFunc(f.Edits, func(e edit) bool { return e.End > e.Start }):
		return 1
	}
	return 2
}

func (s *session) admitChange(kind Kind, c Change, folder string) (*file, error) {
	text, err := c.New()
	if err != nil {
		return nil, refuse("%v", err)
	}
	f := &file{Path: c.Path, Becomes: c.Becomes, Perm: c.Perm.Perm(), InStepWith: c.InStepWith, Folder: folder}
	if f.Old, err = s.disk.current(f); len(text) > maxFileBytes {
		err = errTooLarge
	}
	switch {
	case err != nil && c.Was == Absent:
		return nil, refuse("cannot create %s: %v; %s", shown(c.Path), err, nextStep[kind].create)
	case err != nil:
		return nil, refuse("cannot edit %s: %v; %s", shown(c.Path), err, nextStep[kind].edit)
	case c.Was == Absent && f.Old.Exists:
		return nil, refuse("cannot create %s: it already exists; %s", shown(c.Path), nextStep[kind].create)
	case c.Was == Regular && f.Old.Link:
		return nil, refuse("cannot edit %s: it is a symbolic link, not a regular file; %s", shown(c.Path), nextStep[kind].edit)
	case c.Was != f.Old.fileType() || !bytes.Equal(c.Old, f.Old.Data):
		return nil, refuse("%s has changed since the edit was planned; %s", shown(c.Path), nextStep[kind].stale)
	case c.Becomes == Symlink && !StaysInside(c.Path, string(text)):
		return nil, refuse("cannot link %s to %s, which is not in the work tree; %s", shown(c.Path), shown(string(text)), nextStep[kind].edit)
	}
	for _, e := range c.Edits {
		f.Edits = append(f.Edits, edit{Finding: e.Finding, Start: e.Start, End: e.End, Text: []byte(e.Text)})
	}
	// An edit of no bytes stands for a run bit, or for an empty file that comes or goes.
	changesRunBit := c.Becomes == Regular && c.RunBit.on(f.Old.Mode) != f.Old.Mode
	if changesRunBit || kind == KindSync && c.Was != c.Becomes && len(c.Edits) == 0 {
		e := edit{Finding: c.Path, Start: len(c.Old), End: len(c.Old), RunBit: c.RunBit}
		if len(c.Edits) > 0 {
			e.Finding = c.Edits[0].Finding
		}
		f.Edits = append(f.Edits, e)
	}
	for i, e := range f.Edits {
		if kind == KindSync && e.Finding == "" {
			f.Edits[i].Finding = cmp.Or(folder, c.Path)
		}
	}
	return f, nil
}

// StaysInside reports whether a link leads, by its spelling, to a path of the work tree.
func StaysInside(link, target string) bool {
	return target != "" && !path.IsAbs(target) && checkPath(path.Join(path.Dir(link), target)) == nil
}

func (s *session) newRecord(kind Kind, files []*file) *record {
	r := &record{Number: len(s.store.records) + 1, Kind: kind, Time: time.Now().UTC().Truncate(time.Second), State: stateUnfinished}
	if kind == KindSync {
		r.Format = syncFormat
	}
	shared, gone := s.foldersMade(), map[string]bool{}
	for _, f := range files {
		r.Paths, r.Format = append(r.Paths, f.Path), max(r.Format, f.format())
		gone[f.Path] = f.Becomes == Absent
		for _, e := range f.Edits {
			r.Findings = append(r.Findings, e.Finding)
		}
		for _, folder := range parents(f.Path) {
			if !f.Old.Exists && (s.disk.lookAt(folder) == nil || shared[folder]) {
				r.Folders = append(r.Folders, folder)
			}
		}
	}
	r.Emptied = s.disk.emptiedBy(gone)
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
