package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/journal"
	"dedupe/segment"
)

// A workspace is a root and the folder where its artifacts are kept.
type workspace struct {
	root  corpus.Root
	state string // empty if there is no place for it, which only scan can do without
}

// locate finds the workspace of some paths, or of the working directory if
// there are none, and returns the paths relative to its root.
func locate(paths []string) (workspace, []string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	root, relative, err := corpus.Locate(paths)
	if err != nil {
		return workspace{}, nil, err
	}
	if root.GitDir != "" {
		return workspace{root, filepath.Join(root.GitDir, "dedupe")}, relative, nil
	}
	w := workspace{root: root}
	if cache := cacheDir(); cache != "" {
		w.state = filepath.Join(cache, "folders", hexDigest([]byte(root.Dir))[:16])
	}
	return w, relative, nil
}

func currentWorkspace() (workspace, error) {
	w, _, err := locate(nil)
	if err == nil {
		err = w.checkState()
	}
	return w, err
}

func (w workspace) checkState() error {
	if w.state == "" {
		return fmt.Errorf("%s is not in git and there is no home folder to keep artifacts in; set DEDUPE_CACHE_DIR", w.root.Dir)
	}
	return nil
}

// cacheDir is empty if there is no private place for a cache. The shared
// temporary folder is none: another user could plant replies there.
func cacheDir() string {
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

func hexDigest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// startedIn is where the user's shell is, whatever -C says.
var startedIn, _ = os.Getwd()

// command spells out a dedupe command that reaches this workspace from the user's shell.
func (w workspace) command(args ...string) string {
	words := []string{"dedupe"}
	if !w.reachedFromShell() {
		words = append(words, "-C", shellQuote(w.root.Dir))
	}
	return strings.Join(append(words, args...), " ")
}

func (w workspace) reachedFromShell() bool {
	shell, err := filepath.EvalSymlinks(startedIn)
	if err != nil || w.root.GitDir == "" {
		return shell == w.root.Dir
	}
	root, _, err := corpus.Locate([]string{shell})
	return err == nil && root == w.root
}

// setupCommand spells out the setup of some root-relative paths.
func (w workspace) setupCommand(paths []string, includeGitignored bool) string {
	base := w.root.Dir
	if shell, err := filepath.EvalSymlinks(startedIn); err == nil && w.reachedFromShell() {
		base = shell
	}
	args := []string{"setup"}
	if includeGitignored {
		args = append(args, "--include-gitignored")
	}
	for _, path := range paths {
		relative, _ := filepath.Rel(base, filepath.Join(w.root.Dir, filepath.FromSlash(path)))
		if relative != "." || len(paths) > 1 {
			args = append(args, shellQuote(filepath.ToSlash(cmp.Or(relative, path))))
		}
	}
	return w.command(args...)
}

// interruptedApply returns the apply that was cut short, if there is one.
func (w workspace) interruptedApply() (journal.Entry, bool) {
	if _, err := os.Stat(w.state); err != nil || w.root.GitDir == "" {
		return journal.Entry{}, false
	}
	// A damaged or busy journal is reported by the commands that need it.
	entries, _ := journal.Log(w.root.Dir)
	return firstInterrupted(entries)
}

func firstInterrupted(entries []journal.Entry) (journal.Entry, bool) {
	for _, entry := range entries {
		if strings.HasSuffix(entry.State, "unfinished") {
			return entry, true
		}
	}
	return journal.Entry{}, false
}

// load reads the markdown, first saying so if an interrupted apply left it half edited.
func (w workspace) load(paths []string, includeGitignored bool) (*corpus.Corpus, error) {
	if entry, found := w.interruptedApply(); found {
		note("warning: apply %s was interrupted, so only some files may be edited; run `%s`", entry.ID, w.command("rollback"))
	}
	return corpus.Load(w.root, paths, corpus.Options{IncludeGitignored: includeGitignored})
}

func documents(c *corpus.Corpus) []*segment.Document {
	docs := make([]*segment.Document, len(c.Files))
	for i, f := range c.Files {
		docs[i] = f.Doc
	}
	return docs
}

func classifyOptions(c *corpus.Corpus) classify.Options {
	return classify.Options{
		MinWords:               c.Config.MinWords,
		SafetyMarkers:          c.Config.SafetyMarkers,
		AddTemplateHeadings:    c.Config.TemplateHeadings.Add,
		RemoveTemplateHeadings: c.Config.TemplateHeadings.Remove,
		Importance:             func(path string) int { return c.File(path).Importance() },
	}
}
