package workflow

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/journal"
)

// A Workspace is a root and the folder where its artifacts are kept.
type Workspace struct {
	TrackedOnly bool // Load leaves out untracked files
	Root        corpus.Root
	state       string // empty if there is no place for it, which only scan can do without
	warn        func(string)
}

// Locate finds the workspace of some paths, or of the working directory if
// there are none, and returns the paths relative to its root.
func Locate(paths []string, warn func(string)) (Workspace, []string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	root, relative, err := corpus.Locate(paths)
	if err != nil {
		return Workspace{}, nil, err
	}
	if root.GitDir != "" {
		return Workspace{Root: root, state: filepath.Join(root.GitDir, "dedupe"), warn: warn}, relative, nil
	}
	w := Workspace{Root: root, warn: warn}
	if cache := CacheDir(); cache != "" {
		w.state = filepath.Join(cache, "folders", hexDigest([]byte(root.Dir))[:16])
	}
	return w, relative, nil
}

func (w Workspace) CheckState() error {
	if w.state == "" {
		return fmt.Errorf("%s is not in git and there is no home folder to keep artifacts in; set DEDUPE_CACHE_DIR", w.Root.Dir)
	}
	return nil
}

// CacheDir is empty if there is no private place for a cache. The shared
// temporary folder is none: another user could plant replies there.
func CacheDir() string {
	if dir := os.Getenv("DEDUPE_CACHE_DIR"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "dedupe")
	}
	if root, _, err := corpus.Locate([]string{"."}); err == nil && root.GitDir != "" {
		return filepath.Join(root.GitDir, "dedupe", "cache")
	}
	return ""
}

func hexDigest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (w Workspace) RootRelative(path string) string {
	if path == "" {
		return ""
	}
	if relative, err := filepath.Rel(w.Root.Dir, path); err == nil && filepath.IsAbs(path) {
		path = relative
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// Interrupted reports whether an apply or its rollback was cut short.
func Interrupted(entry journal.Entry) bool { return strings.HasSuffix(entry.State, "unfinished") }
