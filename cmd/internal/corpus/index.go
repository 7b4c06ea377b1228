package corpus

import (
	"io/fs"
	"path"

	"dedupe/cmd/internal/git"
)

// An indexSource is the files as they would be committed.
type indexSource struct {
	blobs   *git.Blobs
	entries map[string]git.Entry
	folders map[string]map[string]fs.FileMode
}

func newIndexSource(entries []git.Entry, blobs *git.Blobs) indexSource {
	s := indexSource{blobs, map[string]git.Entry{}, map[string]map[string]fs.FileMode{".": {}}}
	for _, e := range entries {
		s.entries[e.Path] = e
		addToFolders(s.folders, e.Path, e.Mode.Type())
	}
	return s
}

func (s indexSource) List(folder string) (map[string]fs.FileMode, error) {
	return s.folders[folder], nil
}

func (s indexSource) Type(p string) (fs.FileMode, error) {
	if mode, ok := s.folders[path.Dir(p)][path.Base(p)]; ok {
		return mode, nil
	} else if p == "." {
		return fs.ModeDir, nil
	}
	return 0, fs.ErrNotExist
}

func (s indexSource) Follow(p string) (string, error) { return follow(s, p) }

func (s indexSource) Link(p string) (string, error) {
	target, err := s.Read(p)
	return string(target), err
}

func (s indexSource) Read(p string) ([]byte, error) {
	e, ok := s.entries[p]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return s.blobs.Read(e.Hash, MaxFileBytes)
}
