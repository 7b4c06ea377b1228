package corpus

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// An overlaySource has other files, or none, at some paths.
type overlaySource struct {
	source
	files   merge.Folder
	folders map[string]map[string]fs.FileMode // the names that files adds to each
}

func newOverlaySource(base source, files merge.Folder) overlaySource {
	s := overlaySource{base, files, map[string]map[string]fs.FileMode{}}
	for p, f := range files {
		if f.Exists {
			addToFolders(s.folders, p, f.Mode.Type())
		}
	}
	return s
}

func (s overlaySource) List(folder string) (map[string]fs.FileMode, error) {
	entries, err := map[string]fs.FileMode{}, error(nil)
	if mode, _ := s.source.Type(folder); mode.IsDir() {
		var below map[string]fs.FileMode
		below, err = s.source.List(folder)
		maps.Copy(entries, below)
	}
	maps.DeleteFunc(entries, func(name string, _ fs.FileMode) bool { return s.hides(path.Join(folder, name)) })
	maps.Copy(entries, s.folders[folder])
	return entries, err
}

// hides reports whether the overlay has a file, or the lack of one, in place of what is below at p.
func (s overlaySource) hides(p string) bool {
	for prefix := range treepath.Descend(p) {
		if _, replaced := s.files[prefix]; replaced {
			return true
		}
	}
	return false
}

func (s overlaySource) Type(p string) (fs.FileMode, error) {
	if mode, added := s.folders[path.Dir(p)][path.Base(p)]; added {
		return mode, nil
	} else if s.hides(p) {
		return 0, fs.ErrNotExist
	}
	return s.source.Type(p)
}

func (s overlaySource) Follow(p string) (string, error) { return follow(s, p) }

func (s overlaySource) Link(p string) (string, error) {
	if f, replaced := s.files[p]; replaced {
		return f.Data, nil
	}
	return s.source.Link(p)
}

func (s overlaySource) Read(p string) ([]byte, error) {
	if f := s.files[p]; f.Exists {
		return []byte(f.Data), nil
	} else if s.hides(p) {
		return nil, fs.ErrNotExist
	}
	return s.source.Read(p)
}

// With returns the root as it would be with these files in place of those at their paths.
// It has no Files, and reads only what [Corpus.Lookup] is asked for.
func (c *Corpus) With(files merge.Folder) *Corpus {
	other := c.over(newOverlaySource(remembered{c.disk}, files))
	other.base, other.replaced = c, files
	for p, f := range files {
		if n, listed := slices.BinarySearch(other.Listed, p); f.Exists && !listed {
			other.Listed = slices.Insert(slices.Clip(other.Listed), n, p)
		}
	}
	return other
}

// Unloaded returns the tree as a corpus that has no Files, and reads only what [Corpus.Lookup] is asked for.
func (t *Tree) Unloaded() *Corpus { return t.corpus }

// over returns a corpus with the same settings and paths that reads another source.
func (c *Corpus) over(s source) *Corpus {
	other := newCorpus(c.Root, s)
	other.Config, other.ShipsTogether, other.scope, other.ignores, other.Listed = c.Config, c.ShipsTogether, c.scope, c.ignores, c.Listed
	return other
}

// Resolve returns where symlinks lead from p, and whether anything is there. Letter case counts, on any system.
func (c *Corpus) Resolve(p string) (string, bool) {
	target, err := follow(remembered{c.disk}, p)
	return target, err == nil
}

// IsLink reports whether there is a symlink at p.
func (c *Corpus) IsLink(p string) bool {
	mode, _ := c.disk.typeOf(p)
	return mode&fs.ModeSymlink != 0
}

// Rewritten returns the corpus with other text in some of its Files.
func (c *Corpus) Rewritten(texts map[string][]byte) (*Corpus, error) {
	files := merge.Folder{}
	for p, text := range texts {
		files[p] = merge.File{Exists: true, Data: string(text)}
	}
	other := c.With(files)
	other.Files, other.configSource, other.opts, other.listedByGit = slices.Clone(c.Files), c.configSource, c.opts, c.listedByGit
	for n, f := range other.Files {
		if text, rewritten := texts[f.Path]; rewritten {
			doc, err := segment.Parse(f.Path, text)
			if err != nil {
				return nil, err
			}
			changed := *f
			changed.Doc, changed.Managed, changed.raw = doc, managedRegions(doc), text
			other.Files[n] = &changed
		}
	}
	return other, nil
}
