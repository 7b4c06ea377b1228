package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// An Entry is a file in the index, or one that git would offer to add.
type Entry struct {
	Path   string
	Blob        // zero if it is untracked
	Absent bool // a sparse checkout leaves it out
}

// Entries lists the index, and the untracked files too if they are wanted.
func (r Repo) Entries(ctx context.Context, untracked bool) ([]Entry, error) {
	args := []string{"ls-files", "-z", "-t", "--stage"}
	if untracked {
		args = append(args, "--others", "--exclude-standard")
	}
	out, err := r.Run(ctx, "", args...)
	var entries []Entry
	for _, line := range Items(out) {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); line[0] == '?' { // else: tag mode blob stage
			entries = append(entries, Entry{Path: strings.TrimSuffix(line[2:], "/")})
		} else if len(fields) == 4 {
			entries = append(entries, Entry{path, parseBlob(fields[1], fields[2]), fields[0] == "S"})
		}
	}
	return entries, err
}

// EntriesAt lists the files of a commit.
func (r Repo) EntriesAt(ctx context.Context, commit string) ([]Entry, error) {
	out, err := r.Run(ctx, "", "ls-tree", "-r", "-z", commit)
	var entries []Entry
	for _, line := range Items(out) {
		about, path, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 { // mode type blob
			entries = append(entries, Entry{Path: path, Blob: parseBlob(fields[0], fields[2])})
		}
	}
	return entries, err
}

// Untracked lists the files at or under some paths that are not in the index, even those that git ignores.
func (r Repo) Untracked(ctx context.Context, paths []string) ([]string, error) {
	out, err := r.Run(ctx, "", append([]string{"ls-files", "-z", "--others", "--"}, paths...)...)
	return Items(strings.ReplaceAll(out, "/\x00", "\x00")), err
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

// InCommitHook reports whether git started this program in the course of a commit.
func InCommitHook() bool { return hookIndex != "" }

// IndexIsTemporary reports whether the index that is read exists for one commit only.
func (r Repo) IndexIsTemporary() bool { return r.index != "" && filepath.Base(r.index) != "index" }
