package corpus

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/textfile"
)

// A disk remembers the folders of a source.
type disk struct {
	source
	folders memo.Map[folder]
	unread  sync.Map // path to error, for the files that text could not read
}

// A folder is what one directory held when it was first looked at.
type folder struct {
	entries map[string]fs.FileMode // the type of each name
	err     error
}

// folder lists p. It is empty if p is missing or is reached through a symlink.
func (d *disk) folder(p string) folder {
	return d.folders.Get(p, func() folder {
		if mode, ok := d.typeOf(p); !ok || !mode.IsDir() {
			return folder{}
		}
		entries, err := d.List(p)
		return folder{entries, err}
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

// Has is typeOf, for any type.
func (d *disk) Has(p string) bool {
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

// Text returns the text of the file that p leads to.
func (d *disk) Text(p string) ([]byte, error) {
	target, err := d.resolve(p)
	if err != nil {
		return nil, err
	}
	data, err := d.Read(target)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(data)
}

// Entries returns the type of each name in a folder.
func (d *disk) Entries(p string) map[string]fs.FileMode { return d.folder(p).entries }

// remembered is a disk as a source, so that each overlay on it does not list the same folders again.
type remembered struct{ *disk }

func (r remembered) List(p string) (map[string]fs.FileMode, error) {
	f := r.folder(p)
	return f.entries, f.err
}

func (r remembered) Type(p string) (fs.FileMode, error) {
	if mode, ok := r.typeOf(p); ok {
		return mode, nil
	}
	return 0, fs.ErrNotExist
}
