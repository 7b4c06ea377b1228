package journal

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"
)

var errNoCommit = errors.New("it has no commit yet")

// installedGit answers the gate with the git command.
type installedGit struct{ repository }

func (g installedGit) dirty() ([]string, error) {
	top, err := g.git("", "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	if top = strings.TrimSuffix(top, "\n"); !sameFolder(top, g.top) { // core.worktree
		return nil, fmt.Errorf("git takes %s for the work tree", shown(top))
	}
	out, err := g.git("", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	var paths []string
	for line := range strings.SplitSeq(out, "\x00") {
		if len(line) > len("XY ") {
			paths = append(paths, line[len("XY "):])
		}
	}
	return paths, err
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (g installedGit) hidden() ([]string, error) {
	lines, err := g.gitList("", "ls-files", "-v", "-z")
	var paths []string
	for _, line := range lines {
		if tag, path, _ := strings.Cut(line, " "); tag != "H" {
			paths = append(paths, path)
		}
	}
	return paths, err
}

func (g installedGit) ignored(paths []string) ([]string, error) {
	// "./" keeps a leading colon from being read as pathspec magic.
	found, err := g.gitList("./"+strings.Join(paths, "\x00./")+"\x00", "check-ignore", "--no-index", "--stdin", "-z")
	for i := range found {
		found[i] = strings.TrimPrefix(found[i], "./")
	}
	return found, err
}

func (g installedGit) head(paths []string) (map[string]headEntry, error) {
	if _, err := g.git("", "rev-parse", "--verify", "HEAD^{commit}"); err != nil {
		return nil, errNoCommit
	}
	if len(paths) == 0 {
		return nil, nil
	}
	lines, err := g.gitList("", "ls-tree", "-r", "-t", "-z", "HEAD")
	if err != nil {
		return nil, err
	}
	entries := map[string]headEntry{}
	for _, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // mode, type, hash
		if len(fields) != 3 {
			return nil, fmt.Errorf("git ls-tree printed %q", line)
		}
		mode, err := filemode.New(fields[0])
		if err != nil {
			return nil, err
		}
		entries[path] = headEntry{mode, fields[2]}
	}
	return entries, nil
}

// hashesTo compares a file with a blob after git's own conversions.
func (g installedGit) hashesTo(path, hash string) bool {
	out, err := g.git("", "hash-object", "--", path)
	return err == nil && strings.TrimSpace(out) == hash
}
