package corpus

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"dedupe/cmd/internal/textfile"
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

// A disk remembers the folders of a source.
type disk struct {
	source
	folders memo[folder]
	unread  sync.Map // path to error, for the files that text could not read
}

// A folder is what one directory held when it was first looked at.
type folder struct {
	entries map[string]fs.FileMode // the type of each name
	isSkill bool
	err     error
}

// folder lists p. It is empty if p is missing or is reached through a symlink.
func (d *disk) folder(p string) folder {
	return d.folders.get(p, func() folder {
		if mode, ok := d.typeOf(p); !ok || !mode.IsDir() {
			return folder{}
		}
		entries, err := d.List(p)
		f := folder{entries: entries, err: err}
		for name := range entries {
			f.isSkill = f.isSkill || isSkillName(name)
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
		mode, err := d.Type(p)
		return mode, err == nil
	}
	return mode, ok
}

func (d *disk) has(p string) bool {
	_, ok := d.typeOf(p)
	return ok
}

// resolve returns p with every symlink in it followed.
func (d *disk) resolve(p string) (string, error) {
	if mode, ok := d.typeOf(p); ok && mode&fs.ModeSymlink == 0 {
		return p, nil
	}
	return d.Follow(p)
}

// text returns the contents of p without a byte order mark, or "" if it cannot
// be read. Like git with its own dotfiles, it does not follow a symlink.
func (d *disk) text(p string) string {
	if mode, ok := d.typeOf(p); !ok || !mode.IsRegular() {
		return ""
	}
	data, err := d.Read(p)
	if err != nil {
		d.unread.Store(p, err)
	}
	return strings.TrimPrefix(string(data), textfile.Mark)
}
