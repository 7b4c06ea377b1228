package corpus

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/textfile"
	"dedupe/segment"
)

// A Tree is a root whose files are listed, and read or parsed only when asked
// for. Its methods are safe for concurrent use.
type Tree struct {
	Config Config
	Paths  []string // of every file, sorted

	corpus   *Corpus
	entries  map[string]git.Entry
	blobs    *git.Blobs
	staged   bool
	admitted memo[admission]
	mu       sync.Mutex
	unread   map[string]Skipped
}

type admission struct {
	file    *File
	skipped *Skipped
}

// Open reads the config of the files that entries list: those of the work tree,
// or of the index if staged. Without entries it lists the folder itself.
func Open(root Root, entries []git.Entry, blobs *git.Blobs, staged bool) (*Tree, error) {
	c := &Corpus{Root: root, disk: &disk{source: workTreeSource(root.Dir)}, scope: newScope([]string{"."})}
	if staged {
		c.disk.source = newIndexSource(entries, blobs)
	}
	c.ignores = &ignores{root: root, disk: c.disk}
	if err := c.loadConfig(); err != nil {
		return nil, err
	}
	t := &Tree{Config: c.Config, corpus: c, entries: make(map[string]git.Entry, len(entries)), blobs: blobs, staged: staged, unread: map[string]Skipped{}}
	for _, e := range entries {
		t.Paths, t.entries[e.Path] = append(t.Paths, e.Path), e
	}
	if root.GitDir == "" {
		t.Paths = c.list()
	}
	slices.Sort(t.Paths)
	t.Paths = slices.Compact(t.Paths)
	return t, nil
}

// Reads reports whether a file at p would be read as instructions.
func (t *Tree) Reads(p string) bool { return IsMarkdown(p) && matchingGlob(t.Config.Exclude, p) == "" }

// Bytes returns a regular file, of any kind, and whether it is executable.
func (t *Tree) Bytes(p string) (data []byte, runs bool, err error) {
	entry, listed := t.entries[p]
	mode := entry.Mode
	switch {
	case !listed && t.staged && t.corpus.Ignored(p):
		return nil, false, ErrNotCommitted
	case !t.staged && !entry.Absent:
		info, err := os.Lstat(workTreeSource(t.corpus.Root.Dir).absolute(p))
		if err != nil {
			return nil, false, err
		}
		if mode = info.Mode().Type() | entry.Mode.Perm(); runtime.GOOS != "windows" {
			mode = info.Mode()
		}
	}
	switch {
	case !mode.IsRegular():
		err = textfile.ErrIrregular
	case entry.Absent:
		data, err = t.blobs.Read(entry.Blob, MaxFileBytes)
	default:
		data, err = t.corpus.disk.Read(p)
	}
	return data, mode&0o100 != 0, err
}

// ErrNotCommitted is for a file that git ignores, when only the index is read.
var ErrNotCommitted = errors.New("git ignores it")

// Blob returns a version of a file that git has stored.
func (t *Tree) Blob(hash string) ([]byte, error) { return t.blobs.Read(hash, MaxFileBytes) }

// Text returns a file that is read as instructions. One that should be and cannot is added to Unread.
func (t *Tree) Text(p string) (string, bool) {
	if !t.Reads(p) {
		return "", false
	}
	raw, _, err := t.Bytes(p)
	text := ""
	if err == nil {
		text, err = TextOf(raw)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, textfile.ErrIrregular) && t.corpus.skipByPath(p) == nil {
		t.noteUnread(*unusable(p, err))
	}
	return text, err == nil
}

func (t *Tree) noteUnread(s Skipped) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unread[s.Path] = s
}

// TextOf decodes a file. UTF-8 keeps its byte-order mark, so that offsets are those on disk.
func TextOf(raw []byte) (string, error) {
	text, err := textfile.Decode(raw)
	if bytes.HasPrefix(raw, []byte(textfile.Mark)) {
		text = raw
	}
	return string(text), err
}

// Unread lists the files that Text could not read, and says whether the system was the cause for any that is checked out.
func (t *Tree) Unread() (all []Skipped, failed bool) {
	for _, s := range t.unread {
		all, failed = append(all, s), failed || s.Reason == reasonUnreadable && !t.entries[s.Path].Absent
	}
	slices.SortFunc(all, func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
	return all, failed
}

// Frozen says why a line of a file is not to be edited, or is empty.
func (t *Tree) Frozen(p string, line int) string {
	if IsRecord(p) {
		return "a record"
	} else if t.entries[p].Absent {
		return "not checked out"
	}
	a := t.admitted.get(p, func() (a admission) {
		a.file, a.skipped = t.corpus.admit(p)
		return a
	})
	switch {
	case a.skipped != nil:
		if a.skipped.Reason == reasonLimit { // or an edit to it would go unmentioned
			t.noteUnread(*a.skipped)
		}
		return strings.TrimSuffix(a.skipped.Reason+": "+a.skipped.Detail, ": ")
	case a.file.Transcoded:
		return "not UTF-8"
	}
	if generated, _ := generatedNotice(a.file); generated && t.corpus.attribute(p, linguistGenerated) != attributeUnset {
		return reasonGenerated
	}
	blocks := a.file.Doc.Blocks
	n, _ := slices.BinarySearchFunc(blocks, line, func(b segment.Block, line int) int { return cmp.Compare(b.EndLine, line) })
	if n < len(blocks) && blocks[n].Ignored && blocks[n].StartLine <= line {
		return "under dedupe:ignore"
	}
	return ""
}

// Loaded reports whether agents get a file at p without asking for it.
func (c *Corpus) Loaded(p string) bool { return c.KindOf(p) >= Rule }

// Loaded is [Corpus.Loaded].
func (t *Tree) Loaded(p string) bool { return t.corpus.Loaded(p) }

// Matches reports whether one of some globs matches p or a folder above it, as the config's do.
func Matches(globs []string, p string) bool { return matchingGlob(globs, p) != "" }

// Resolve returns the file that p leads to through symlinks, or p.
func (t *Tree) Resolve(p string) string {
	target, _ := t.corpus.disk.resolve(p)
	return cmp.Or(target, p)
}
