// Package corpus decides which files to read, reads them, and says of each
// when agents load it and what it ships with.
//
// Start with [Locate], then [Load]. Paths are root-relative, with slashes.
package corpus

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A Corpus is the markdown under some paths of one root. Its methods, but for
// Project, are safe for concurrent use.
type Corpus struct {
	*agents.Layout
	Root    Root
	Config  Config
	Files   []*File   // sorted by path
	Skipped []Skipped // sorted by path
	Quoted  []Quoted
	Listed  []string // every file, of any kind, sorted; see list

	// base is set in what With returns, and has the files that are not replaced.
	base     *Corpus
	replaced merge.Folder
	project  *agents.Project
	linkers  map[string][]string // see LinkingInto

	opts         Options
	listedByGit  bool
	disk         *disk
	ignores      *ignores
	scope        scope
	configSource []byte              // nil without a config file
	imported     map[string]bool     // what always-loaded files pull in with @path
	linksTo      map[string][]string // real file or folder -> the symlinks to it
	outside      memo.Map[*File]
	texts        memo.Map[[]byte]
	attributes   memo.Map[[]attributeRule]
}

// Options widen what [Load] reads.
type Options struct {
	IncludeGitignored bool
	TrackedOnly       bool         // leave out what git does not track
	Replaced          merge.Folder // what to read in place of some files
}

// A File is one markdown file that was read.
type File struct {
	Path       string
	Doc        *segment.Document
	Kind       agents.Kind
	Loading    Loading
	Transcoded bool        // Doc.Source is not the bytes on disk
	Aliases    []string    // the paths that reach it through a symlink
	Managed    []LineRange // regions that a tool rewrites
	CannotRead bool        // an agent whose tools cannot read files

	raw []byte // the bytes on disk
}

// A LineRange is 1-based and inclusive.
type LineRange struct{ Start, End int }

// Skipped is a file or folder that was left out.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

// The values of Skipped.Reason.
const (
	reasonGenerated   = "generated"
	reasonVendored    = "vendored"
	reasonTranslated  = "translated"
	reasonQuoted      = "quoted"
	reasonExcluded    = "excluded"
	reasonIgnored     = "ignored"
	reasonNotMarkdown = "not-markdown"
	reasonRepository  = "nested-repository"
	reasonSymlink     = "symlink"
	reasonIrregular   = "not-a-file"
	reasonUnreadable  = "unreadable"
	reasonBinary      = "binary"
	reasonEncoding    = "encoding"
	reasonLimit       = "over-limit"
)

// Load reads the root's config and the markdown at or under paths. A markdown file that
// cannot be used is listed in Skipped and is never an error.
func Load(root Root, paths []string, opts Options) (*Corpus, error) {
	c := newCorpus(root, workTreeSource(root.Dir))
	c.opts, c.scope = opts, newScope(paths)
	if opts.Replaced != nil {
		c.disk.source = newOverlaySource(c.disk.source, opts.Replaced)
	}
	if err := c.loadConfig(); err != nil {
		return nil, err
	}
	if c.Listed = c.list(); opts.Replaced != nil {
		c.Listed = slices.Compact(slices.Sorted(slices.Values(append(c.Listed, merge.Names(opts.Replaced)...))))
		c.Listed = slices.DeleteFunc(c.Listed, func(p string) bool { f, ok := opts.Replaced[p]; return ok && !f.Exists })
	}
	c.readAll(c.choose(c.Listed))
	if err := c.checkSettings(c.Listed); err != nil {
		return nil, err
	}
	c.followImports()
	c.foldQuotes()
	slices.SortFunc(c.Skipped, func(a, b Skipped) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	c.Skipped = slices.CompactFunc(c.Skipped, func(a, b Skipped) bool { return a.Path == b.Path })
	return c, nil
}

// Digests maps each of Files, and the config file if there is one, to the
// SHA-256 of the bytes that Load read from disk.
func (c *Corpus) Digests() map[string]string {
	digests := make(map[string]string, len(c.Files)+1)
	add := func(path string, data []byte) {
		sum := sha256.Sum256(data)
		digests[path] = hex.EncodeToString(sum[:])
	}
	for _, f := range c.Files {
		add(f.Path, f.raw)
	}
	if c.configSource != nil {
		add(ConfigName, c.configSource)
	}
	return digests
}

// File returns the member of Files at path, or nil.
func (c *Corpus) File(path string) *File {
	if n, found := c.search(path); found {
		return c.Files[n]
	}
	return nil
}

func (c *Corpus) search(path string) (int, bool) {
	return slices.BinarySearchFunc(c.Files, path, func(f *File, path string) int { return strings.Compare(f.Path, path) })
}

// Lookup is like File, but also reads a file of the root that Load did not,
// even a skipped one. For a symlink it returns the target, under its own Path.
// It returns nil if the file is absent, unreadable or not markdown.
func (c *Corpus) Lookup(path string) *File {
	if f := c.File(path); f != nil || !c.Config.IsMarkdown(path) {
		return f
	}
	target, err := c.disk.resolve(path)
	if err != nil {
		return nil
	}
	if f := c.File(target); f != nil {
		return f
	}
	if _, replaced := c.replaced[target]; c.base != nil && !replaced {
		return c.base.Lookup(target)
	}
	return c.outside.Get(target, func() *File {
		f, skipped := c.read(target)
		if skipped != nil || c.parse(f) != nil {
			return nil
		}
		return f
	})
}

// Exists reports whether the root has a file, folder or symlink at path.
func (c *Corpus) Exists(path string) bool {
	_, err := c.disk.Type(path)
	return err == nil
}

// CanBeFolder reports whether dir is a folder or could be made one, with no
// file or symlink in the way.
func (c *Corpus) CanBeFolder(dir string) bool {
	for ; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if mode, err := c.disk.Type(dir); err == nil && !mode.IsDir() {
			return false
		}
	}
	return true
}

// Ignored reports whether git's ignore rules match path, which need not exist.
func (c *Corpus) Ignored(path string) bool {
	mode, err := c.disk.Type(path)
	return c.ignores.match(path, err == nil && mode.IsDir())
}

// IsPrivate reports whether git ignores a file and may not track it, so that other checkouts lack it.
func (c *Corpus) IsPrivate(path string) bool {
	isTracked := c.listedByGit && !c.opts.IncludeGitignored && treepath.Has(c.Listed, path)
	return !isTracked && c.Ignored(path)
}

// InScope reports whether path lies at or under one of the paths given to Load.
func (c *Corpus) InScope(path string) bool { return c.scope.holds(path) }

func (c *Corpus) skip(path, reason, detail string) {
	c.Skipped = append(c.Skipped, Skipped{path, reason, detail})
}

func newCorpus(root Root, files source) *Corpus {
	c := &Corpus{Root: root, disk: &disk{source: files}}
	c.Layout, c.ignores = &agents.Layout{Disk: c.disk}, &ignores{root: root, disk: c.disk}
	return c
}

// LayoutOf reads no more of a work tree than it is asked about, and not its config.
func LayoutOf(root Root) *agents.Layout { return newCorpus(root, workTreeSource(root.Dir)).Layout }

// Text returns the text of any file of the root, or nil if it has none.
func (c *Corpus) Text(p string) []byte {
	if f := c.File(p); f != nil {
		return f.Doc.Source
	}
	if _, replaced := c.replaced[p]; c.base != nil && !replaced {
		return c.base.Text(p)
	}
	return c.texts.Get(p, func() []byte {
		if mode, ok := c.disk.typeOf(p); ok && mode.IsRegular() {
			if f, skipped := c.read(p); skipped == nil {
				return f.Doc.Source
			}
		}
		return nil
	})
}

// Body returns the file's text after its front matter.
func (f *File) Body() []byte { return f.Doc.Source[len(agents.Head(f.Doc)):] }

// Generated reports whether the file was left out because a tool writes it.
func (s *Skipped) Generated() bool { return s.Reason == reasonGenerated }
