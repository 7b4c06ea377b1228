package agents

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A loader builds one view, as its agent would.
type loader struct {
	*Project
	*View
	chain []string // the folders from the root down to the view's
	seen  map[string]*File
	bytes int      // loaded so far
	later []wanted // what is not loaded at the start, unless something imports it first
}

// A wanted file is one that a source or an import names.
type wanted struct {
	File
	noImports bool
}

func (p *Project) load(a *Agent, folder string) *View {
	l := loader{Project: p, View: &View{Agent: a, Folder: folder}, chain: []string{"."}, seen: map[string]*File{}}
	for dir := folder; dir != "."; dir = path.Dir(dir) {
		l.chain = slices.Insert(l.chain, 1, dir)
	}
	sources := p.settingsOf(a).sources(a)
	for _, dir := range l.chain {
		for _, s := range sources {
			if dir == "." || !s.RootOnly {
				l.readSource(dir, s)
			}
		}
	}
	slices.SortStableFunc(l.later, func(a, b wanted) int { return cmp.Compare(a.State, b.State) })
	for i := 0; i < len(l.later); i++ { // imports add to it
		l.add(l.later[i])
	}
	return l.View
}

func (l *loader) readSource(dir string, s Source) {
	name := l.find(path.Join(dir, s.Path))
	if name == "" {
		return
	}
	w := wanted{File{Path: name, Folder: dir, Why: "always", Gap: s.Gap}, s.NoImports}
	if dir != "." {
		w.Why, w.Gap = "for work in "+dir+"/", w.Gap|l.Agent.NestedGap
	}
	if s.Suffix != "" {
		l.readRules(w, s.Suffix)
		return
	}
	if path.Base(name) != path.Base(s.Path) {
		w.Why += ", where file names ignore case"
	}
	if hider := l.hider(dir, s); hider != "" {
		w.State, w.Why = NotLoaded, "hidden by "+hider
	}
	l.want(w)
}

func (l *loader) hider(dir string, s Source) string {
	for _, folder := range l.chain {
		for _, name := range s.HiddenBy {
			if found := l.find(path.Join(folder, name)); found != "" && (s.Foreign || folder == dir) {
				return found
			}
		}
	}
	return ""
}

func (l *loader) readRules(folder wanted, suffix string) {
	for _, name := range remembered(l.below, folder.Path, l.tree.Below) {
		w := folder
		w.Path = name
		switch doc := l.tree.Markdown(name); {
		case !strings.HasSuffix(strings.ToLower(name), suffix):
			if doc == nil || treepath.OneOf(path.Base(name), "README.md") {
				continue
			}
			w.State, w.Why = NotLoaded, "its name does not end in "+suffix
		case doc != nil:
			fields := remembered(l.heads, doc, func(doc *segment.Document) FrontMatter { return ReadFrontMatter(Head(doc)) })
			trigger, why := fields.Trigger(name)
			if w.Why = why; trigger != AtStart {
				w.State = Conditional
			}
			if fields["excludeagent"] != "" {
				w.Gap |= inCloud
			}
		}
		l.want(w)
	}
}

func (l *loader) want(w wanted) {
	if slices.ContainsFunc(l.settingsOf(l.Agent).Excludes, func(glob string) bool { return doublestar.MatchUnvalidated(glob, "/"+w.Path) }) {
		w.State, w.Why = NotLoaded, "excluded in "+l.Agent.Settings
	}
	if w.State == Loaded {
		l.add(w)
	} else {
		l.later = append(l.later, w)
	}
}

// add puts a file in the view, once, with what it imports.
func (l *loader) add(w wanted) {
	f, name := &w.File, w.Path
	if f.Doc = l.tree.Markdown(name); f.Doc != nil && f.Doc.Path != name {
		f.Path, f.Why = f.Doc.Path, f.Why+", as the symlink "+name
	}
	if first := l.seen[f.Path]; first != nil {
		if f.State == first.State {
			first.Gap &= f.Gap
		}
		return
	}
	l.seen[f.Path], l.Files = f, append(l.Files, f)
	if f.Doc == nil {
		if text := l.tree.Text(name); text != nil && !isMarkdown(name) {
			f.Tokens = Tokens(text)
		} else if f.State != NotLoaded {
			f.State, f.Why = Unreadable, "dedupe cannot read it: see dedupe scan --all"
		}
		return
	}
	f.End = len(f.Doc.Source)
	if f.State == Loaded {
		l.applyLimits(f)
	}
	f.Tokens = l.cost(f)
	if f.State != NotLoaded && !w.noImports && l.Agent.ImportDepth > 0 {
		l.addImports(f, path.Dir(name))
	}
}

func isMarkdown(name string) bool { return treepath.OneOf(path.Ext(name), ".md", ".mdc") }

func (l *loader) applyLimits(f *File) {
	if l.Agent.DropsTwins {
		for _, other := range l.Files[:len(l.Files)-1] {
			if other.State == Loaded && other.Doc != nil && other.Gap&^f.Gap == 0 && bytes.Equal(other.Doc.Source, f.Doc.Source) {
				f.State, f.Why = NotLoaded, "the same text as "+other.Path
			}
		}
	}
	limit := l.Agent.MaxBytes
	switch room := limit - l.bytes; {
	case limit == 0:
	case room <= 0:
		f.State, f.Why = NotLoaded, fmt.Sprintf("past the limit of %d KiB", limit>>10)
	case room < f.End:
		line := bytes.Count(f.Doc.Source[:room], []byte("\n")) + 1
		f.Why = fmt.Sprintf("cut off in line %d by the limit of %d KiB: %d tokens are lost", line, limit>>10, Tokens(f.Doc.Source[room:]))
		f.End = room
	}
	l.bytes += f.End
}

// cost leaves out front matter, and comments where the agent does.
func (l *loader) cost(f *File) int {
	tokens := Tokens(f.Doc.Source[min(len(Head(f.Doc)), f.End):f.End])
	if !l.Agent.DropsComments {
		return tokens
	}
	for _, part := range f.Doc.Parts {
		if text := f.Doc.Source[part.Start:part.End]; part.Kind != segment.Code && isComment(text) {
			tokens -= Tokens(text)
		}
	}
	return max(tokens, 0)
}

func (l *loader) addImports(importer *File, dir string) {
	imports := remembered(l.imports, importer.Doc, func(doc *segment.Document) []Import { return Imports(doc, doc.Parts) })
	for _, i := range imports {
		w := wanted{File: File{
			Path: path.Join(dir, i.Path), Folder: importer.Folder, State: importer.State, Why: "imported by " + importer.Path,
			Depth: importer.Depth + 1, Gap: importer.Gap | l.Agent.ImportGap,
		}}
		if !i.Bare {
			w.Gap |= unconfirmed
		}
		problem := ""
		switch {
		case path.IsAbs(i.Path) || strings.HasPrefix(i.Path, "~/"):
			w.Path, problem = i.Path, "outside the repository, so not counted"
		case strings.HasPrefix(w.Path, "../"):
			problem = "outside the repository, so not counted"
		case l.find(w.Path) != w.Path:
			problem = "no such file"
		case !i.Bare && l.Agent.BareImports:
			problem = "the punctuation beside it is taken for part of the path"
		case w.Depth > l.Agent.ImportDepth:
			problem = fmt.Sprintf("more than %d imports deep", l.Agent.ImportDepth)
		}
		switch {
		case problem == "" && (isMarkdown(w.Path) || l.tree.Text(w.Path) != nil):
			l.add(w)
		case isMarkdown(w.Path): // any other is as likely a package, an alias or a person
			w.State, w.Why, w.Depth, w.Gap = NotLoaded, w.Why+", but "+problem, 0, 0
			l.later = append(l.later, w)
		}
	}
}
