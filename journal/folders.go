package journal

import (
	"io/fs"
	"maps"
	"path"
	"slices"
)

func (d *disk) makeFolders(f *file) error {
	missing, err := d.reach(f.Path)
	if err != nil {
		return err
	}
	for _, folder := range missing {
		d.unsynced[path.Dir(folder)] = true
		if err := step("mkdir", func() error { return d.root.Mkdir(folder, 0o777) }); err != nil {
			return err
		}
	}
	return nil
}

// removeEmpty removes those of the folders, given parents first, that are empty.
func (d *disk) removeEmpty(folders []string) error {
	for _, folder := range slices.Backward(folders) {
		if info := d.lookAt(folder); info == nil || !info.IsDir() {
			continue
		}
		if inside, err := fs.ReadDir(d.root.FS(), folder); err != nil || len(inside) > 0 {
			continue
		}
		if err := step("rmdir", func() error { return d.root.Remove(folder) }); err != nil {
			return fail("cannot remove the folder %s: %v", shown(folder), cause(err))
		}
		delete(d.unsynced, folder)
		d.unsynced[path.Dir(folder)] = true
	}
	return nil
}

// emptiedBy returns the folders that hold nothing but files that are to go, parents first.
func (d *disk) emptiedBy(gone map[string]bool) (emptied []folder) {
	gone, above := maps.Clone(gone), map[string]bool{}
	for name, goes := range gone {
		for _, parent := range parents(name) {
			above[parent] = above[parent] || goes
		}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(above))) {
		if !above[name] {
			continue
		}
		inside, err := fs.ReadDir(d.root.FS(), name)
		stays := func(entry fs.DirEntry) bool { return !gone[name+"/"+entry.Name()] }
		if info := d.lookAt(name); info != nil && err == nil && !slices.ContainsFunc(inside, stays) {
			gone[name], emptied = true, append(emptied, folder{name, info.Mode() & modeBits})
		}
	}
	slices.Reverse(emptied)
	return emptied
}

func (r *record) emptiedPaths() (paths []string) {
	for _, f := range r.Emptied {
		paths = append(paths, f.Path)
	}
	return paths
}

// restoreModes gives the folders that have been made again the modes that they had.
func (d *disk) restoreModes(folders []folder) error {
	for _, f := range folders {
		if info := d.lookAt(f.Path); info != nil && info.IsDir() && info.Mode()&modeBits != f.Mode {
			if err := step("chmod", func() error { return d.root.Chmod(f.Path, f.Mode) }); err != nil {
				return fail("cannot restore the folder %s: %v", shown(f.Path), cause(err))
			}
		}
	}
	return nil
}

// replacedFolders finds the folders that the changes empty and put a link in
// place of. It returns each under its own path and those of its files.
func (s *session) replacedFolders(changes []Change) map[string]string {
	gone, links := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		gone[c.Path], links[c.Path] = c.Becomes == Absent, c.Was == Absent && c.Becomes == Symlink
	}
	replaced := map[string]string{}
	for _, f := range s.disk.emptiedBy(gone) {
		if links[f.Path] {
			replaced[f.Path] = f.Path
		}
	}
	for _, c := range changes {
		for _, parent := range parents(c.Path) {
			if replaced[parent] == parent {
				replaced[c.Path] = parent
			}
		}
	}
	return replaced
}

func (f *file) replacesFolder() bool { return f.Folder == f.Path }

// current is read for a file of a change. While a folder stands, the link that
// replaces it is absent, and while that link stands, so are the folder's files.
func (d *disk) current(f *file) (content, error) {
	if f.Folder != "" {
		if info := d.lookAt(f.Folder); info != nil && info.IsDir() == f.replacesFolder() {
			return content{}, nil
		}
	}
	return d.read(f.Path)
}

// keepBehindLinks leaves out of a rollback the files of each folder whose link stays.
func keepBehindLinks(files []*file, moves []*move) {
	stays := map[string]bool{}
	for _, f := range files {
		if f.replacesFolder() {
			stays[f.Path] = slices.ContainsFunc(f.Edits, edit.stays)
		}
	}
	for _, m := range moves {
		if stays[m.Folder] && m.keep(every) {
			m.to = m.from
		}
	}
}
