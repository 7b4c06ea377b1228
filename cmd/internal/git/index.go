package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// An Entry is a file in the index, or one that git would offer to add.
type Entry struct {
	Path   string
	Blob   string // empty if it is untracked
	Mode   fs.FileMode
	Absent bool // a sparse checkout leaves it out
}

// Entries lists the index, and the untracked files too if they are wanted.
func (r Repo) Entries(ctx context.Context, untracked bool) ([]Entry, error) {
	args := []string{"ls-files", "-z", "-t", "--stage"}
	if untracked {
		args = append(args, "--others", "--exclude-standard")
	}
	out, err := r.Run(ctx, "", args...)
	modes := map[string]fs.FileMode{"100755": 0o111, "120000": fs.ModeSymlink, "160000": fs.ModeDir}
	var entries []Entry
	for _, line := range Items(out) {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); line[0] == '?' { // else: tag mode blob stage
			entries = append(entries, Entry{Path: strings.TrimSuffix(line[2:], "/")})
		} else if len(fields) == 4 {
			entries = append(entries, Entry{path, fields[2], modes[fields[1]], fields[0] == "S"})
		}
	}
	return entries, err
}

// hookIndex is the index that git gave a hook, from where the program started.
var hookIndex = func() string {
	name := os.Getenv("GIT_INDEX_FILE")
	if name != "" {
		name, _ = filepath.Abs(name)
	}
	return name
}()

// Committing returns a Repo that reads the index which is being committed. Under
// `git commit -a` or `git commit PATH` that is a temporary one in gitDir.
func (r Repo) Committing(gitDir string) Repo {
	if folder, err := filepath.EvalSymlinks(filepath.Dir(hookIndex)); hookIndex != "" && err == nil && folder == gitDir {
		r.index = hookIndex
	}
	return r
}

// IndexIsTemporary reports whether the index that is read exists for one commit only.
func (r Repo) IndexIsTemporary() bool { return r.index != "" && filepath.Base(r.index) != "index" }
