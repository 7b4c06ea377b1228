package corpus

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/git"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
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
	stored   bool              // the files are git's, and not those on disk
	named    []string          // ignored paths that the operator has asked for
	files    memo.Map[version] // by path
	versions memo.Map[version] // by hash
	admitted memo.Map[admission]
	mu       sync.Mutex
	unread   map[string]Skipped
}

type admission struct {
	file    *File
	skipped *Skipped
}

// Open reads the config of the files that entries list: those of the work tree or,
// if stored, of the index or a commit. Outside git it lists the folder itself.
func Open(root Root, entries []git.Entry, blobs *git.Blobs, stored bool) (*Tree, error) {
	c := newCorpus(root, workTreeSource(root.Dir))
	c.scope = newScope([]string{"."})
	if stored {
		c.disk.source = newIndexSource(entries, blobs)
	}
	if err := c.loadConfig(); err != nil {
		return nil, err
	}
	t := &Tree{Config: c.Config, corpus: c, entries: make(map[string]git.Entry, len(entries)), blobs: blobs, stored: stored, unread: map[string]Skipped{}}
	for _, e := range entries {
		t.Paths, t.entries[e.Path] = append(t.Paths, e.Path), e
	}
	if root.GitDir == "" {
		t.Paths = c.list()
	}
	slices.Sort(t.Paths)
	t.Paths = slices.Compact(t.Paths)
	c.Listed = t.Paths
	return t, c.checkSettings(t.Paths)
}

// Ignores reports whether p, which need not exist, is untracked and ignored by git, and was not asked for.
func (t *Tree) Ignores(p string) bool {
	if _, listed := t.entries[p]; listed {
		return false
	}
	return t.corpus.Ignored(p) && !slices.ContainsFunc(t.named, func(named string) bool { return treepath.Within(p, named) })
}

// Include adds the files at or under an ignored path that the operator has named.
func (t *Tree) Include(named string, files []string) {
	t.named, t.Paths = append(t.named, named), append(t.Paths, files...)
	slices.Sort(t.Paths)
	t.Paths = slices.Compact(t.Paths)
}

// Reads reports whether a file at p would be read as instructions.
func (t *Tree) Reads(p string) bool {
	return t.Config.IsMarkdown(p) && treepath.MatchingGlob(t.Config.Exclude, p) == ""
}

// ErrIgnored is for a file that is untracked and ignored by git.
var ErrIgnored = errors.New("git ignores it")

// ErrWouldBeIgnored is the ErrIgnored of a file that does not exist.
var ErrWouldBeIgnored = fmt.Errorf("%w", ErrIgnored)

// File returns what stands at p: a file of any kind, a symlink or nothing. It follows no
// link, reads no ignored file, and gives the same answer each time.
func (t *Tree) File(p string) (merge.File, error) {
	for folder := range treepath.Descend(path.Dir(p)) {
		_, isRepository := t.entries[folder]
		if mode, exists := t.corpus.disk.typeOf(folder); exists && (isRepository || !mode.IsDir()) {
			return merge.File{}, fmt.Errorf("%w: %s is a link, a file or another repository", textfile.ErrIrregular, folder)
		}
	}
	if t.Ignores(p) {
		if _, exists := t.corpus.disk.typeOf(p); !exists {
			return merge.File{}, ErrWouldBeIgnored
		}
		return merge.File{}, ErrIgnored
	}
	v := t.files.Get(p, func() version {
		f, err := t.read(p)
		return version{f, err}
	})
	return v.File, v.err
}

func (t *Tree) read(p string) (merge.File, error) {
	entry := t.entries[p]
	if t.stored || entry.Absent {
		if mode, _ := t.corpus.disk.typeOf(p); mode.IsDir() {
			return merge.File{}, textfile.ErrIrregular
		}
		return t.Version(entry.Blob)
	}
	f, err := t.corpus.OnDisk(p)
	if runtime.GOOS == "windows" && f.Exists && !f.IsLink() {
		f = f.WithRunBit(entry.Mode&0o100 != 0)
	}
	return f, err
}

// OnDisk returns a file of the work tree, of any kind, as it is.
func (c *Corpus) OnDisk(p string) (merge.File, error) {
	name := workTreeSource(c.Root.Dir).absolute(p)
	info, err := os.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return merge.File{}, nil
	case err != nil:
		return merge.File{}, withoutPath(err)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(name)
		return merge.File{Exists: true, Data: filepath.ToSlash(target), Mode: fs.ModeSymlink}, err
	}
	data, err := c.disk.Read(p)
	if err != nil {
		return merge.File{}, withoutPath(err)
	}
	return merge.File{Exists: true, Data: string(data), Mode: info.Mode().Perm()}, nil
}

type version struct {
	merge.File
	err error
}

// Version returns a file as git has stored it.
func (t *Tree) Version(b git.Blob) (merge.File, error) {
	switch {
	case b.Hash == "":
		return merge.File{}, nil
	case b.Mode.IsDir():
		return merge.File{}, textfile.ErrIrregular
	}
	v := t.versions.Get(b.Hash, func() version {
		data, err := t.blobs.Read(b.Hash, MaxFileBytes)
		return version{merge.File{Data: string(data)}, err}
	})
	if v.err != nil {
		return merge.File{}, v.err
	}
	return merge.File{Exists: true, Data: v.Data, Mode: b.Mode}, nil
}

// Text returns a file that is read as instructions. One that should be and cannot is added to Unread.
func (t *Tree) Text(p string) (string, bool) {
	if !t.Reads(p) {
		return "", false
	}
	text, err := t.TextAt(p)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, textfile.ErrIrregular) {
		t.CannotRead(p, err)
	}
	return text, err == nil
}

// TextAt returns the text of any regular file, even an ignored one.
func (t *Tree) TextAt(p string) (string, error) {
	f, err := t.read(p)
	switch {
	case err != nil:
		return "", err
	case !f.Exists:
		return "", fs.ErrNotExist
	case f.IsLink():
		return "", textfile.ErrIrregular
	}
	return TextOf(f.Data)
}

// CannotRead adds a file to Unread, unless its path says that it is not the project's own writing.
func (t *Tree) CannotRead(p string, err error) {
	if t.corpus.SkipByPath(p) == nil {
		t.noteUnread(*unusable(p, err))
	}
}

// NotRead adds a file that is passed over to Unread, with the reason if the config does not give one.
func (t *Tree) NotRead(p string, reason error) {
	t.noteUnread(*cmp.Or(t.corpus.SkipByPath(p), &Skipped{p, reasonNotMarkdown, reason.Error()}))
}

func (t *Tree) noteUnread(s Skipped) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unread[s.Path] = s
}

// TextOf decodes a file. UTF-8 keeps its byte-order mark, so that offsets are those on disk.
func TextOf(raw string) (string, error) {
	if utf8.ValidString(raw) && !strings.Contains(raw, "\x00") {
		return raw, nil
	}
	text, err := textfile.Decode([]byte(raw))
	return string(text), err
}

// Unread lists the files that could not be read, in order.
func (t *Tree) Unread() []Skipped {
	return slices.SortedFunc(maps.Values(t.unread), func(a, b Skipped) int { return strings.Compare(a.Path, b.Path) })
}

func (t *Tree) admit(p string) admission {
	return t.admitted.Get(p, func() (a admission) {
		if t.entries[p].Absent || !t.Config.IsMarkdown(p) {
			return admission{skipped: t.corpus.SkipByPath(p)}
		}
		a.file, a.skipped = t.corpus.admit(p)
		if a.skipped != nil && a.skipped.Reason == reasonLimit { // or an edit to it would go unmentioned
			t.noteUnread(*a.skipped)
		}
		return a
	})
}

// Frozen says why a line of a file is no copy that should follow the others, or is empty.
func (t *Tree) Frozen(p string, line int) string {
	if IsRecord(p) {
		return "a record"
	}
	a := t.admit(p)
	switch {
	case a.skipped != nil && !a.skipped.Failed():
		return strings.TrimSuffix(a.skipped.Reason+": "+a.skipped.Detail, ": ")
	case a.file == nil:
		return ""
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

// Unwritable says why a file cannot be written, or with byWords why its words cannot be changed. It is empty if they can.
func (t *Tree) Unwritable(p string, byWords bool) string {
	if t.entries[p].Absent {
		return "not checked out"
	} else if !byWords {
		return ""
	}
	switch a := t.admit(p); {
	case a.skipped != nil && a.skipped.Failed():
		return a.skipped.Detail
	case a.file != nil && a.file.Transcoded:
		return "not UTF-8"
	}
	return ""
}

// Loaded is [agents.Layout.Loaded], for a file as it is on disk.
func (c *Corpus) Loaded(p string) bool {
	return c.Layout.Loaded(p, func() []byte { return headOf(c.Lookup(p)) })
}

// Loaded is [agents.Layout.Loaded], for a file as the tree has it.
func (t *Tree) Loaded(p string) bool {
	return t.corpus.Layout.Loaded(p, func() []byte { return headOf(t.admit(p).file) })
}

func headOf(f *File) []byte {
	if f == nil {
		return nil
	}
	return agents.Head(f.Doc)
}

// Resolve returns the file that p leads to through symlinks, or p.
func (t *Tree) Resolve(p string) string {
	target, _ := t.corpus.disk.resolve(p)
	return cmp.Or(target, p)
}
