package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// step performs one write. Tests replace it, to fail or die at each in turn.
var step = func(_ string, write func() error) error { return write() }

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// maxFileBytes bounds a file that is read or written. It is twice what dedupe plans edits for.
const maxFileBytes = 16 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MiB", maxFileBytes>>20)

// A disk reads and writes the files of a work tree. os.Root keeps it inside the
// tree even if a folder is swapped for a link after it was checked.
type disk struct {
	root     *os.Root
	gitDir   fs.FileInfo
	unsynced map[string]bool // folders
	staged   sync.Map        // the temporary names that stageAhead has filled
}

func openDisk(repo repository) (*disk, error) {
	gitDir, err := os.Stat(repo.gitDir)
	if err != nil {
		return nil, refuse("cannot read %s: %v", repo.gitDir, cause(err))
	}
	root, err := os.OpenRoot(repo.top)
	if err != nil {
		return nil, refuse("cannot read %s: %v", repo.top, cause(err))
	}
	return &disk{root: root, gitDir: gitDir, unsynced: map[string]bool{}}, nil
}

func (d *disk) close() { _ = d.root.Close() }

// parents lists the folders above name, outermost first, without the root.
func parents(name string) []string {
	var folders []string
	for i := range len(name) {
		if name[i] == '/' {
			folders = append(folders, name[:i])
		}
	}
	return folders
}

// checkPath judges a path by its spelling alone.
func checkPath(name string) error {
	if _, err := filepath.Localize(name); err != nil || name == "." {
		return errors.New("it is not a plain path inside the work tree")
	}
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(strings.TrimRight(part, ". "), ".git") {
			return errors.New("it is inside a git directory")
		}
	}
	return nil
}

// reach fails unless the way to name leads through plain folders of this work
// tree. It returns the folders on the way that do not exist.
func (d *disk) reach(name string) (missing []string, err error) {
	if err := checkPath(name); err != nil {
		return nil, err
	}
	folders := parents(name)
	for i, folder := range folders {
		info, err := d.root.Lstat(folder)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return folders[i:], nil
		case err != nil:
			return nil, cause(err)
		case !info.IsDir():
			return nil, fmt.Errorf("%s is a symbolic link or a file, not a folder", shown(folder))
		case os.SameFile(info, d.gitDir):
			return nil, errors.New("it is inside a git directory")
		}
		if _, err := d.root.Lstat(folder + "/.git"); err == nil {
			return nil, fmt.Errorf("%s is a submodule or another repository", shown(folder))
		}
	}
	return nil, nil
}

// read returns what is at name, which must be a regular file, a symbolic link or nothing.
func (d *disk) read(name string) (content, error) {
	if _, err := d.reach(name); err != nil {
		return content{}, err
	}
	info, err := d.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return content{}, nil
	case err != nil:
		return content{}, cause(err)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := d.root.Readlink(name)
		return content{Exists: true, Link: true, Data: []byte(filepath.ToSlash(target))}, cause(err)
	case !info.Mode().IsRegular():
		return content{}, errors.New("it is a folder or a device, not a regular file")
	case info.Size() > maxFileBytes:
		return content{}, errTooLarge
	}
	data, err := d.root.ReadFile(name)
	return content{Exists: true, Data: data, Mode: info.Mode() & modeBits}, cause(err)
}

// swap turns the file from one content into another, atomically. It is durable
// after the next sync.
func (d *disk) swap(m *move) error {
	f, from, to := m.file, m.from, m.to
	isNewLink := to.Link && !from.Exists // which is made in one step that fails if the name is taken
	if _, staged := d.staged.LoadAndDelete(f.Temp); to.Exists && !staged {
		if err := d.makeFolders(f); err != nil {
			return err
		}
		if isNewLink {
			d.unsynced[path.Dir(f.Path)] = true
			return d.symlink(to, f.Path)
		}
		if err := d.stage(f, to); err != nil {
			return err
		}
	}
	// As late as possible, since an editor may have saved the file meanwhile.
	now, err := d.read(f.Path)
	if err != nil {
		return err
	}
	if !now.sameBytes(from) {
		return errors.New("another program has just changed it")
	}
	d.unsynced[path.Dir(f.Path)] = true
	switch {
	case !to.Exists:
		return step("remove", func() error { return d.root.Remove(f.Path) })
	case !from.Exists:
		return renameNew(d.root, f.Temp, f.Path)
	}
	return step("rename", func() error { return d.root.Rename(f.Temp, f.Path) })
}

// stageAhead stages many files at once, so that they wait for the disk together.
// A file that fails is left for swap, which tries again and reports the cause.
func (d *disk) stageAhead(moves []*move) {
	const atOnce = 16
	if len(moves) < atOnce {
		return
	}
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, m := range moves {
		if m.to.fileType() == Regular && m.writes() && d.makeFolders(m.file) == nil {
			group.Go(func() error {
				if d.stage(m.file, m.to) != nil {
					return d.root.Remove(m.Temp)
				}
				d.staged.Store(m.Temp, true)
				return nil
			})
		}
	}
	_ = group.Wait()
}

// stage makes c durable under the file's temporary name.
func (d *disk) stage(f *file, c content) error {
	if c.Link {
		return d.symlink(c, f.Temp)
	}
	perm := cmp.Or(c.Mode.Perm(), c.perm, 0o666)
	var temp *os.File
	err := step("create", func() (err error) {
		temp, err = d.root.OpenFile(f.Temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
		return err
	})
	if err != nil {
		return err
	}
	defer temp.Close()
	if err := step("write", func() error { _, err := temp.Write(c.Data); return err }); err != nil {
		return err
	}
	if original, err := d.root.Lstat(f.Path); err == nil {
		keepOwner(temp, original)
	}
	if info, err := temp.Stat(); c.Mode != 0 && (err != nil || info.Mode()&modeBits != c.Mode) { // the umask interfered
		if err := step("chmod", func() error { return temp.Chmod(c.Mode) }); err != nil {
			return err
		}
	}
	if err := step("sync", temp.Sync); err != nil {
		return err
	}
	return temp.Close()
}

func (d *disk) symlink(c content, name string) error {
	return step("symlink", func() error { return d.root.Symlink(filepath.FromSlash(string(c.Data)), name) })
}

// renameNew is a rename that fails if the new name is taken.
func renameNew(root *os.Root, temp, name string) error {
	var linkErr error
	err := step("link", func() error {
		if linkErr = root.Link(temp, name); linkErr == nil {
			return nil
		}
		// The file system may have no hard links, which leaves looking first.
		if _, err := root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return fs.ErrExist
		}
		return root.Rename(temp, name)
	})
	if err != nil || linkErr != nil {
		return err
	}
	return step("unlink", func() error { return root.Remove(temp) })
}

// removeTemp clears up after an interrupted swap.
func (d *disk) removeTemp(f *file) error {
	d.staged.Delete(f.Temp)
	if d.lookAt(f.Temp) == nil {
		return nil
	}
	d.unsynced[path.Dir(f.Temp)] = true
	return step("unlink", func() error { return d.root.Remove(f.Temp) })
}

// lookAt returns nil for what is absent or no longer within reach.
func (d *disk) lookAt(name string) fs.FileInfo {
	if _, err := d.reach(name); err != nil {
		return nil
	}
	info, _ := d.root.Lstat(name)
	return info
}

// sync makes the renames and removals so far durable.
func (d *disk) sync() error {
	for folder := range d.unsynced {
		if err := syncFolder(d.root, folder); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fail("cannot sync the folder %s: %v", shown(folder), cause(err))
		}
		delete(d.unsynced, folder)
	}
	return nil
}
