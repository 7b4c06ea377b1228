package agents

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A Tree is a repository as agents find it. It follows symlinks, but never out of the root.
type Tree interface {
	// Find returns p as it is spelled on disk, or "" if nothing is there.
	Find(p string) string
	// Below returns the files under a folder, sorted.
	Below(folder string) []string
	// Markdown returns the document at p, under its real path, or nil.
	Markdown(p string) *segment.Document
	// Text returns any file's text, or nil.
	Text(p string) []byte
}

// A Project works out what agents load in one repository. It is not safe for concurrent use.
type Project struct {
	// Folders are the root and the folders that have instructions of their own, sorted.
	Folders []string

	tree     Tree
	used     map[*Agent]bool
	views    map[start]*View
	readers  map[string][]Reader
	settings map[*Agent]settings
	imports  map[*segment.Document][]Import
	below    map[string][]string
	found    map[string]string
	heads    map[*segment.Document]FrontMatter
}

type start struct {
	agent  *Agent
	folder string
}

// NewProject takes the paths of the tree's instruction files and rules.
func NewProject(tree Tree, paths []string) *Project {
	p := &Project{
		tree: tree, used: map[*Agent]bool{}, views: map[start]*View{}, settings: map[*Agent]settings{},
		imports: map[*segment.Document][]Import{}, below: map[string][]string{}, found: map[string]string{}, heads: map[*segment.Document]FrontMatter{},
	}
	p.Folders = []string{"."}
	for _, file := range paths {
		if folder, ok := folderOf(file); ok {
			p.Folders = append(p.Folders, folder)
		}
	}
	slices.Sort(p.Folders)
	p.Folders = slices.Compact(p.Folders)
	return p
}

// With returns the project as it would be with these documents in place of those at their paths.
func (p *Project) With(docs ...*segment.Document) *Project {
	edited := *p
	edited.tree, edited.views, edited.readers = editedTree{p.tree, docs}, map[start]*View{}, nil
	return &edited
}

type editedTree struct {
	Tree
	docs []*segment.Document
}

func (t editedTree) Markdown(p string) *segment.Document {
	doc := t.Tree.Markdown(p)
	for _, edited := range t.docs {
		if doc != nil && edited.Path == doc.Path {
			return edited
		}
	}
	return doc
}

// remembered returns the value of a key, working it out only once.
func remembered[K comparable, V any](known map[K]V, key K, work func(K) V) V {
	value, ok := known[key]
	if !ok {
		value = work(key)
		known[key] = value
	}
	return value
}

func (p *Project) find(name string) string { return remembered(p.found, name, p.tree.Find) }

// folderOf returns the folder that an agent must work in to find a file.
func folderOf(file string) (string, bool) {
	rooted, cut := "/"+file, -1
	for _, a := range Modelled() {
		for _, s := range a.Reads {
			at := len(rooted) - len(s.Path) - 1
			if s.Suffix != "" {
				at = strings.Index(rooted, "/"+s.Path+"/")
			} else if at < 0 || !treepath.OneOf(rooted[at:], "/"+s.Path) {
				continue
			}
			if at >= 0 && (cut < 0 || at < cut) {
				cut = at
			}
		}
	}
	if cut < 0 {
		return "", false
	}
	folder := path.Clean("." + rooted[:cut])
	// People work on what is in .github, but start no agent among another's settings.
	return folder, !slices.ContainsFunc(strings.Split(folder, "/"), func(name string) bool { return name != ".github" && IsFolder(name) })
}

// Uses reports whether the repository has a file or folder of the agent's own.
func (p *Project) Uses(a *Agent) bool {
	return remembered(p.used, a, func(a *Agent) bool {
		return p.find(a.Folders[0]) != "" || slices.ContainsFunc(p.Folders, func(folder string) bool {
			return slices.ContainsFunc(a.Reads, func(s Source) bool { return !s.Foreign && p.find(path.Join(folder, s.Path)) != "" })
		})
	})
}

// View returns what a modelled agent is given when it starts in a folder.
func (p *Project) View(a *Agent, folder string) *View {
	return remembered(p.views, start{a, folder}, func(start) *View { return p.load(a, folder) })
}

// A Reader is a view that holds some file, and the file as it stands there.
type Reader struct {
	View *View
	File *File
}

// Readers returns the views, of every modelled agent in every folder, that load the file at a real path or may.
func (p *Project) Readers(path string) []Reader {
	if p.readers == nil {
		p.readers = map[string][]Reader{}
		for _, a := range Modelled() {
			for _, folder := range p.Folders {
				v := p.View(a, folder)
				for _, f := range v.Files {
					if f.State <= Conditional {
						p.readers[f.Path] = append(p.readers[f.Path], Reader{v, f})
					}
				}
			}
		}
	}
	return p.readers[path]
}

// LooksFor reports whether a modelled agent would find the file, be it hidden or not.
func (p *Project) LooksFor(path string) bool {
	_, found := folderOf(path)
	return found || len(p.Readers(path)) > 0
}

// settings are the keys of an agent's project settings that change what it loads.
type settings struct {
	Excludes []string `json:"claudeMdExcludes"`
	Context  struct {
		FileName json.RawMessage // one name, or a list
	}
}

func (p *Project) settingsOf(a *Agent) settings {
	return remembered(p.settings, a, func(a *Agent) (s settings) {
		if a.Settings != "" {
			// The agent itself complains of settings that are not JSON, and goes on without them.
			_ = json.Unmarshal(p.tree.Text(a.Settings), &s)
		}
		return s
	})
}

// sources returns the agent's own sources, unless the settings name others.
func (s settings) sources(a *Agent) (sources []Source) {
	names := []string{""}
	if json.Unmarshal(s.Context.FileName, &names[0]) != nil && json.Unmarshal(s.Context.FileName, &names) != nil {
		return a.Reads
	}
	for _, name := range names {
		sources = append(sources, Source{Path: name})
	}
	return sources
}
