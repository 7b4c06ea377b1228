package agents

import (
	"path"
	"slices"
	"strings"
	"sync"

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

	tree    Tree
	used    map[*Agent]bool
	views   map[start]*View
	readers map[string][]Reader
	imports map[importsOf][]Import
	rules   map[start][]wanted // by their folder
	below   map[string][]string
	found   map[string]string
	heads   map[*segment.Document]FrontMatter
}

type start struct {
	agent  *Agent
	folder string
	own    bool // see OwnView
}

type importsOf struct {
	agent *Agent
	doc   *segment.Document
}

// NewProject takes the paths of the tree's instruction files, rules and agents' settings.
func NewProject(tree Tree, paths []string) *Project {
	p := Project{Folders: []string{"."}, imports: map[importsOf][]Import{}, heads: map[*segment.Document]FrontMatter{}}
	return p.In(tree, paths)
}

// In returns the project of another version of the tree, which has these paths too.
func (p *Project) In(tree Tree, paths []string) *Project {
	other := &Project{
		Folders: slices.Clone(p.Folders), tree: tree, imports: p.imports, heads: p.heads,
		used: map[*Agent]bool{}, views: map[start]*View{}, rules: map[start][]wanted{}, below: map[string][]string{}, found: map[string]string{},
	}
	for _, file := range paths {
		if folder, ok := FolderOf(file); ok {
			other.Folders = append(other.Folders, folder)
		}
	}
	slices.Sort(other.Folders)
	other.Folders = slices.Compact(other.Folders)
	return other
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

// sought are the files and folders of rules that any modelled agent looks for, between slashes or at the end of a path.
var sought = sync.OnceValue(func() (names []string) {
	for _, a := range Modelled() {
		for _, s := range a.Reads {
			names = append(names, "/"+strings.ToLower(s.Path)+strings.Repeat("/", min(len(s.Suffix), 1)))
		}
		if a.Settings != "" {
			names = append(names, "/"+a.Settings)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
})

// FolderOf returns the folder that an agent must work in to find a file.
func FolderOf(file string) (string, bool) {
	rooted, cut := "/"+file, -1
	for _, name := range sought() {
		at := len(rooted) - len(name)
		if strings.HasSuffix(name, "/") {
			at = strings.Index(rooted, name)
		} else if at < 0 || !strings.EqualFold(rooted[at:], name) {
			continue
		}
		if at >= 0 && (cut < 0 || at < cut) {
			cut = at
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
	return remembered(p.views, start{a, folder, false}, p.load)
}

// OwnView is like View, but leaves out the conditional rules of the folders above. Each has its
// readers there already, and a thousand packages would otherwise list a thousand rules each.
func (p *Project) OwnView(a *Agent, folder string) *View {
	return remembered(p.views, start{a, folder, folder != "."}, p.load)
}

func (p *Project) frontMatter(doc *segment.Document) FrontMatter {
	return remembered(p.heads, doc, func(doc *segment.Document) FrontMatter { return ReadFrontMatter(Head(doc)) })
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
				v := p.OwnView(a, folder)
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
	_, found := FolderOf(path)
	return found || len(p.Readers(path)) > 0
}
