package journal

import "slices"

// A session is one apply or rollback: the work tree and its locked journal.
type session struct {
	repo  repository
	store *store
	disk  *disk
}

func begin(repo repository, how access) (*session, error) {
	s, err := openStore(repo.gitDir, how)
	if err != nil {
		return nil, err
	}
	d, err := openDisk(repo)
	if err != nil {
		s.close()
		return nil, err
	}
	return &session{repo: repo, store: s, disk: d}, nil
}

func (s *session) end() {
	s.disk.close()
	s.store.close()
}

// Log lists the applies in the work tree that holds root, oldest first. Outside
// a git repository there are none. It creates nothing.
func Log(root string) ([]Entry, error) {
	repo, err := findRepository(root)
	if err != nil {
		return nil, nil //nolint:nilerr // no repository, so no applies
	}
	s, err := openStore(repo.gitDir, readOnly)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var entries []Entry
	for _, r := range s.records {
		entries = append(entries, r.entry())
	}
	return entries, nil
}

// Synced returns what the last few syncs did to each file, latest first, leaving
// out those that were rolled back. It creates nothing.
func Synced(root string) ([]Change, error) {
	const most = 20
	repo, err := findRepository(root)
	if err != nil {
		return nil, nil //nolint:nilerr // no repository, so no syncs
	}
	s, err := openStore(repo.gitDir, readOnly)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var changes []Change
	for _, r := range slices.Backward(s.records[max(len(s.records)-most, 0):]) {
		if r.kind() != KindSync || r.State != stateApplied {
			continue
		}
		files, err := s.files(r)
		if err != nil {
			return nil, err
		}
		for _, f := range files {
			change := Change{Path: f.Path, Was: f.Old.fileType(), Becomes: f.Becomes, Old: f.Old.Data, InStepWith: f.InStepWith}
			for _, e := range f.Edits {
				change.RunBit = max(change.RunBit, e.RunBit)
				change.Edits = append(change.Edits, Edit{Edit: e.splice()})
			}
			changes = append(changes, change)
		}
	}
	return changes, nil
}
