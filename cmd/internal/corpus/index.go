package corpus

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/treepath"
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
		for p, mode := e.Path, e.Mode.Type(); p != "."; p, mode = path.Dir(p), fs.ModeDir {
			if s.folders[path.Dir(p)] == nil {
				s.folders[path.Dir(p)] = map[string]fs.FileMode{}
			}
			s.folders[path.Dir(p)][path.Base(p)] = mode
		}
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

func (s indexSource) Follow(p string) (string, error) {
	const maxLinks = 40
links:
	for range maxLinks {
		if !fs.ValidPath(strings.ToValidUTF8(p, "_")) {
			return "", errLeavesRoot
		}
		for prefix := range treepath.Descend(p) {
			if s.entries[prefix].Mode == fs.ModeSymlink {
				target, err := s.Read(prefix)
				if err != nil || path.IsAbs(string(target)) {
					return "", errLeavesRoot
				}
				p = path.Join(path.Dir(prefix), string(target), p[len(prefix):])
				continue links
			}
		}
		_, err := s.Type(p)
		return p, err
	}
	return "", errors.New("too many links")
}

func (s indexSource) Read(p string) ([]byte, error) {
	e, ok := s.entries[p]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return s.blobs.Read(e.Hash, MaxFileBytes)
}
