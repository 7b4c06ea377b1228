package corpus

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
)

// MaxFileBytes is segment's own limit, checked here before anything is read.
const MaxFileBytes = 8 << 20

var errLeavesRoot = errors.New("it leads outside the root")

// A source holds the files under a root: the work tree, the index or a commit.
type source interface {
	List(folder string) (map[string]fs.FileMode, error) // the type of each name
	Type(p string) (fs.FileMode, error)                 // without following a last symlink
	Follow(p string) (string, error)                    // every symlink, but never out of the root
	Link(p string) (target string, err error)
	Read(p string) ([]byte, error)
}

// A workTreeSource is the folder of that name on disk.
type workTreeSource string

func (w workTreeSource) absolute(p string) string {
	return filepath.Join(string(w), filepath.FromSlash(p))
}

func (w workTreeSource) List(folder string) (map[string]fs.FileMode, error) {
	entries, err := os.ReadDir(w.absolute(folder))
	types := make(map[string]fs.FileMode, len(entries))
	for _, entry := range entries {
		types[entry.Name()] = entry.Type()
	}
	return types, err
}

func (w workTreeSource) Type(p string) (fs.FileMode, error) {
	if !filepath.IsLocal(filepath.FromSlash(p)) {
		return 0, errLeavesRoot
	}
	info, err := os.Lstat(w.absolute(p))
	if err != nil {
		return 0, err
	}
	return info.Mode().Type(), nil
}

func (w workTreeSource) Follow(p string) (string, error) {
	target, err := filepath.EvalSymlinks(w.absolute(p))
	if err != nil {
		return "", err
	}
	target, inside := relativeTo(string(w), target)
	if !inside || treepath.HasName(target, ".git") {
		return "", errLeavesRoot
	}
	return target, nil
}

func (w workTreeSource) Read(p string) ([]byte, error) {
	return textfile.ReadBytes(w.absolute(p), MaxFileBytes)
}

// readSmall reads an optional settings file. As for git, one that is missing or is no file is empty.
func readSmall(name string) (string, error) {
	data, err := textfile.ReadBytes(name, MaxFileBytes)
	if errors.Is(err, textfile.ErrTooLarge) {
		return "", settingsError(name, err)
	}
	return strings.TrimPrefix(string(data), textfile.Mark), nil
}

// withoutPath is cause, for an error that is passed on.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// cause words err without the absolute path, which differs between clones.
func cause(err error) string {
	return strings.TrimPrefix(withoutPath(err).Error(), "EvalSymlinks: ")
}

func (w workTreeSource) leadsToFolder(p string) bool {
	info, err := os.Stat(w.absolute(p))
	return err == nil && info.IsDir()
}

func (w workTreeSource) Link(p string) (string, error) {
	target, err := os.Readlink(w.absolute(p))
	return filepath.ToSlash(target), err
}

// follow is [source.Follow], for a source that is not on disk.
func follow(s source, p string) (string, error) {
	const maxLinks = 40
links:
	for range maxLinks {
		if !fs.ValidPath(strings.ToValidUTF8(p, "_")) || treepath.HasName(p, ".git") {
			return "", errLeavesRoot
		}
		for prefix := range treepath.Descend(p) {
			if mode, _ := s.Type(prefix); mode == fs.ModeSymlink {
				target, err := s.Link(prefix)
				if err != nil || path.IsAbs(target) {
					return "", errLeavesRoot
				}
				p = path.Join(path.Dir(prefix), target, p[len(prefix):])
				continue links
			}
		}
		_, err := s.Type(p)
		return p, err
	}
	return "", errors.New("too many links")
}

// addToFolders lists a file in its folder, and each folder in the one above.
func addToFolders(folders map[string]map[string]fs.FileMode, p string, mode fs.FileMode) {
	for ; p != "."; p, mode = path.Dir(p), fs.ModeDir {
		if folders[path.Dir(p)] == nil {
			folders[path.Dir(p)] = map[string]fs.FileMode{}
		}
		folders[path.Dir(p)][path.Base(p)] = mode
	}
}
