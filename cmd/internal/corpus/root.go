package corpus

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/journal/worktree"
)

// A Root is the folder that all paths are relative to.
type Root struct {
	Dir    string // absolute, symlinks resolved
	GitDir string // the work tree's own git directory; "" outside git
}

// Locate finds the root of paths, which are relative to the working directory,
// and returns them relative to it. The root is their git work tree. Outside git
// it is the working directory if that holds them all, else their common folder.
func Locate(paths []string) (Root, []string, error) {
	if len(paths) == 0 {
		return Root{}, nil, errors.New("no path given; name a file or folder")
	}
	cwd, err := os.Getwd()
	if err == nil {
		cwd, err = filepath.EvalSymlinks(cwd)
	}
	if err != nil {
		return Root{}, nil, fmt.Errorf("find the working directory: %w", err)
	}
	var root Root
	var folders []string
	absolute := make([]string, len(paths))
	for n, path := range paths {
		var folder string
		if absolute[n], folder, err = place(cwd, path); err != nil {
			return Root{}, nil, err
		}
		tree, err := workTree(folder)
		if err != nil {
			return Root{}, nil, err
		}
		if n > 0 && tree != root {
			return Root{}, nil, fmt.Errorf("%s and %s are not in the same git work tree; run dedupe once for each", paths[0], path)
		}
		root, folders = tree, append(folders, folder)
	}
	if root.GitDir == "" {
		if root.Dir = commonFolder(cwd, folders); root.Dir == "" {
			return Root{}, nil, errors.New("the paths have no folder in common; run dedupe once for each")
		}
	}
	for n, path := range absolute {
		absolute[n], _ = relativeTo(root.Dir, path)
		if err := checkName(absolute[n]); err != nil {
			return Root{}, nil, err
		}
	}
	return root, absolute, nil
}

// place returns path made absolute, and the folder that it is or lies in. A
// symlink to a file is left unresolved, so that Load can say what it is.
func place(cwd, path string) (absolute, folder string, err error) {
	absolute = path
	if !filepath.IsAbs(path) {
		absolute = cwd + string(filepath.Separator) + path // Join would misread link/..
	}
	if _, err = os.Lstat(absolute); path == "" || errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("%s: no such file or folder; check the path", path)
	}
	if err == nil {
		folder, name := filepath.Split(absolute)
		if info, statErr := os.Stat(absolute); statErr == nil && info.IsDir() {
			folder, name = absolute, ""
		}
		if folder, err = filepath.EvalSymlinks(folder); err == nil {
			return filepath.Join(folder, name), folder, nil
		}
	}
	return "", "", fmt.Errorf("%s: %s; check the path", path, cause(err))
}

// workTree returns the zero Root if folder is not in a git work tree.
func workTree(folder string) (Root, error) {
	for {
		gitDir, err := worktree.GitDir(folder)
		if err != nil || gitDir != "" {
			return Root{Dir: folder, GitDir: gitDir}, err
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return Root{}, nil
		}
		folder = parent
	}
}

// commonGitDir returns the directory that linked work trees share.
func (r Root) commonGitDir() string {
	common, _ := readSmall(filepath.Join(r.GitDir, "commondir"))
	return joinUnlessAbsolute(r.GitDir, strings.TrimSpace(common))
}

func joinUnlessAbsolute(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// commonFolder returns "" for folders on different volumes.
func commonFolder(cwd string, folders []string) string {
	holdsAll := func(top string) bool {
		return !slices.ContainsFunc(folders, func(folder string) bool {
			_, inside := relativeTo(top, folder)
			return !inside
		})
	}
	if holdsAll(cwd) {
		return cwd
	}
	top := folders[0]
	for ; !holdsAll(top); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return ""
		}
	}
	return top
}

func relativeTo(top, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(top, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
