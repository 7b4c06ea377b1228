package corpus

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// maxFileBytes is segment's own limit, checked here before anything is read.
const maxFileBytes = 8 << 20

var (
	errLeavesRoot = errors.New("it leads outside the root")
	errIrregular  = errors.New("not a regular file")
	errTooLarge   = fmt.Errorf("larger than %d MiB", maxFileBytes>>20)
)

// A memo computes the value of each key once. The zero value is ready.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() V) V {
	value, ok := m.values.Load(key)
	if !ok {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// A disk reads the tree under a root and never follows a symlink out of it.
type disk struct {
	root    string
	folders memo[folder]
}

// A folder is what one directory held when it was first looked at.
type folder struct {
	entries map[string]fs.FileMode // the type of each name
	isSkill bool
	err     error
}

func (d *disk) absolute(p string) string { return filepath.Join(d.root, filepath.FromSlash(p)) }

// folder lists p. It is empty if p is missing or is reached through a symlink.
func (d *disk) folder(p string) folder {
	return d.folders.get(p, func() folder {
		if mode, ok := d.typeOf(p); !ok || !mode.IsDir() {
			return folder{}
		}
		entries, err := os.ReadDir(d.absolute(p))
		f := folder{entries: make(map[string]fs.FileMode, len(entries)), err: err}
		for _, entry := range entries {
			f.entries[entry.Name()] = entry.Type()
			f.isSkill = f.isSkill || isSkillName(entry.Name())
		}
		return f
	})
}

// typeOf finds only paths that have no symlink among their folders.
func (d *disk) typeOf(p string) (fs.FileMode, bool) {
	if !fs.ValidPath(strings.ToValidUTF8(p, "_")) {
		return 0, false
	}
	if p == "." {
		return fs.ModeDir, true
	}
	parent := d.folder(path.Dir(p))
	mode, ok := parent.entries[path.Base(p)]
	if !ok && parent.entries != nil && !isASCII(p) {
		// On macOS git composes the accents that the folder may list decomposed.
		if info, err := d.lstat(p); err == nil {
			return info.Mode().Type(), true
		}
	}
	return mode, ok
}

func (d *disk) has(p string) bool {
	_, ok := d.typeOf(p)
	return ok
}

func (d *disk) lstat(p string) (fs.FileInfo, error) {
	if !filepath.IsLocal(filepath.FromSlash(p)) {
		return nil, errLeavesRoot
	}
	return os.Lstat(d.absolute(p))
}

// resolve returns p with every symlink in it followed.
func (d *disk) resolve(p string) (string, error) {
	if mode, ok := d.typeOf(p); ok && mode&fs.ModeSymlink == 0 {
		return p, nil
	}
	target, err := filepath.EvalSymlinks(d.absolute(p))
	if err != nil {
		return "", err
	}
	target, inside := relativeTo(d.root, target)
	if !inside || hasName(target, ".git") {
		return "", errLeavesRoot
	}
	return target, nil
}

// text returns the contents of p without a byte order mark, or "" if it cannot
// be read. Like git with its own dotfiles, it does not follow a symlink.
func (d *disk) text(p string) string {
	if mode, ok := d.typeOf(p); !ok || !mode.IsRegular() {
		return ""
	}
	return readSmall(d.absolute(p))
}

// readSmall reads an optional settings file.
func readSmall(name string) string {
	data, _ := readRegular(name)
	return strings.TrimPrefix(string(data), byteOrderMark)
}

// readRegular looks before it opens, because opening a FIFO blocks.
func readRegular(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errIrregular
	case info.Size() > maxFileBytes:
		return nil, errTooLarge
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, err
	}
	return data, nil
}

// cause words err without the absolute path, which differs between clones.
func cause(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return strings.TrimPrefix(err.Error(), "EvalSymlinks: ")
}

func (d *disk) leadsToFolder(p string) bool {
	info, err := os.Stat(d.absolute(p))
	return err == nil && info.IsDir()
}
