package agents

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A loader builds one view, as its agent would.
type loader struct {
	*Project
	*View
	settings
	chain   []string // the folders from the root down to the view's
	own     bool     // see OwnView
	bytes   int      // loaded so far
	later   []wanted // what is not loaded at the start, unless something imports it first
	sending map[string]bool
}

// A wanted file is one that a source or an import names.
type wanted struct {
	File
	noImports bool
}

func chainTo(folder string) []string {
	chain := []string{"."}
	for dir := range treepath.Descend(folder) {
		chain = append(chain, dir)
	}
	return chain
}

func (p *Project) load(at start) *View {
	l := loader{Project: p, View: &View{Agent: at.agent, Folder: at.folder, byPath: map[string]*File{}}, chain: chainTo(at.folder)}
	l.settings = p.settingsIn(at.agent, l.chain)
	// Settings of its own may take away what the rules from above rely on.
	l.Problems, l.own = l.problems, at.own && !strings.HasPrefix(l.path, at.folder+"/")
	sources := l.sources(at.agent)
	for _, dir := range l.chain {
		for _, s := range sources {
			if s.In.holds(dir, at.folder) {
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
	if w.doubt(AnySurface, s.OnlyIf); dir != "." {
		w.Why, w.Gap = "for work in "+dir+"/", w.Gap|l.Agent.NestedGap
	}
	if s.Suffix != "" {
		l.readRules(w, s.Suffix)
		return
	}
	if path.Base(name) != path.Base(s.Path) && !l.Agent.IgnoresCase {
		w.State, w.Why, w.Condition = Conditional, "where file names ignore case", "case"
	}
	if hider := l.hider(dir, s); hider != "" {
		w.State, w.Why = NotLoaded, "hidden by "+hider
	}
	l.want(w)
}

func (l *loader) hider(dir string, s Source) string {
	for _, folder := range l.chain {
		for _, name := range s.HiddenBy {
			found := l.find(path.Join(folder, name))
			isRead := path.Base(found) == path.Base(name) || found != "" && l.Agent.IgnoresCase
			if isRead && (s.Foreign || folder == dir) {
				return found
			}
		}
	}
	return ""
}

func (l *loader) readRules(folder wanted, suffix string) {
	rules := remembered(l.rules, start{agent: l.Agent, folder: folder.Path}, func(start) (rules []wanted) {
		for _, name := range remembered(l.below, folder.Path, l.tree.Below) {
			if w, isRule := l.rule(folder, name, suffix); isRule {
				rules = append(rules, w)
			}
		}
		slices.SortStableFunc(rules, func(a, b wanted) int { return cmp.Compare(a.State, b.State) })
		return rules
	})
	for _, w := range rules {
		if w.State != Loaded && l.own && w.Folder != l.Folder {
			break
		}
		l.want(w)
	}
}

// rule says how a file in a folder of rules is loaded, if it could be taken for one.
func (l *loader) rule(w wanted, name, suffix string) (_ wanted, isRule bool) {
	w.Path = name
	doc := l.tree.Markdown(name)
	if !strings.HasSuffix(strings.ToLower(name), suffix) {
		w.State, w.Why = NotLoaded, "its name does not end in "+suffix
		return w, doc != nil && !treepath.OneOf(path.Base(name), "README.md")
	}
	if doc == nil {
		return w, true
	}
	fields := l.frontMatter(doc)
	trigger, why := fields.Trigger(name)
	switch w.Why = why; {
	case trigger == OnRequest && l.Agent.Surfaces&inCLI != 0:
		w.Why = "rule without applyTo"
		w.doubt(onlyCLI, "outside the CLI, only on request")
	case trigger != AtStart:
		w.State, w.Condition = Conditional, why
	}
	for excluded, gap := range map[string]Gap{"code-review": inReview, "coding-agent": inCloud | inCLI, "cloud-agent": inCloud | inCLI} {
		if strings.Contains(fields["excludeagent"], excluded) {
			w.Gap |= gap & l.Agent.Surfaces
		}
	}
	return w, true
}

func (l *loader) want(w wanted) {
	if l.problems != nil {
		w.doubt(AnySurface, "if "+l.path+" does not say otherwise")
	}
	if l.mayExclude(w.Path) {
		w.doubt(AnySurface, "if "+l.path+" does not exclude it where your clone lies")
	}
	if l.excludes(w.Path) {
		w.State, w.Why = NotLoaded, "excluded in "+l.path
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
	if f.Depth == 0 {
		l.sending = map[string]bool{}
	}
	if first := l.byPath[f.Path]; first == nil {
		l.addNew(f, name)
	} else if !l.meetAgain(first, f) {
		return
	}
	if f.Doc != nil && f.State != NotLoaded && !w.noImports && l.Agent.Imports.Depth > 0 {
		l.sending[f.Path] = true
		l.addImports(f, path.Dir(name))
	}
	l.sending[f.Path] = l.Agent.Imports.Repeats != everyTime
}

func (l *loader) addNew(f *File, name string) {
	l.byPath[f.Path], l.Files = f, append(l.Files, f)
	if f.Doc == nil {
		if text := l.tree.Text(name); text != nil && !isMarkdown(name) {
			f.Tokens = Tokens(text)
		} else if f.State != NotLoaded {
			f.State, f.Why = Unreadable, "dedupe cannot read it: see dedupe scan --all"
		}
		return
	}
	if f.End = len(f.Doc.Source); f.State == Loaded {
		l.applyLimits(f)
	}
	f.Tokens = l.cost(f)
}

// meetAgain notes a second way to a file of the view, and reports whether the agent sends it again.
func (l *loader) meetAgain(first, f *File) bool {
	const mostTimes = 100 // imports that fan out would otherwise take exponential time
	if f.State != first.State {
		// A rule that one surface imports still waits for its trigger on the others.
		if f.State == Conditional && f.Surfaces()&(first.Gap|first.Doubt) != 0 && f.Depth == 0 {
			f.End, f.Tokens, l.Files = first.End, first.Tokens, append(l.Files, f)
		}
		return false
	}
	unsure := (first.Gap | first.Doubt) & (f.Gap | f.Doubt)
	first.Gap &= f.Gap
	if first.Doubt = unsure &^ first.Gap; first.Doubt == 0 {
		first.OnlyIf = ""
	}
	isImported := first.Depth+f.Depth > 0
	if f.State != Loaded || !isImported || l.Agent.Imports.Repeats == once || l.sending[f.Path] {
		return false
	}
	first.Again++
	return first.Again < mostTimes
}

func isMarkdown(name string) bool { return treepath.OneOf(path.Ext(name), ".md", ".mdc") }

func (l *loader) applyLimits(f *File) {
	if l.Agent.DropsTwins && f.Depth == 0 {
		for _, other := range l.Files[:len(l.Files)-1] {
			if other.Depth == 0 && other.Doc != nil && f.Brings(other, 0) && bytes.Equal(other.Doc.Source, f.Doc.Source) {
				f.State, f.Why = NotLoaded, "the same text as "+other.Path
			}
		}
	}
	limit := l.Agent.MaxBytes
	if limit == 0 {
		return
	}
	if l.MaxBytes != nil {
		if limit = *l.MaxBytes; l.bytes+f.End > l.Agent.MaxBytes {
			f.doubt(AnySurface, ifTrusted)
		}
	}
	switch room := limit - l.bytes; {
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
	if bytes.IndexByte(importer.Doc.Source, '@') < 0 {
		return
	}
	rules := l.Agent.Imports
	followed := remembered(l.imports, importsOf{l.Agent, importer.Doc}, func(of importsOf) []Import { return rules.find(of.doc) })
	meant := remembered(l.imports, importsOf{nil, importer.Doc}, func(of importsOf) []Import { return claudeImports(of.doc) })
	for n, i := range slices.Concat(followed, meant) {
		w := wanted{File: File{
			Path: path.Join(dir, i.Path), Folder: importer.Folder, State: importer.State, Why: "imported by " + importer.Path,
			Depth: importer.Depth + 1, Gap: importer.Gap | rules.Gap, Doubt: importer.Doubt, OnlyIf: importer.OnlyIf,
			Condition: importer.Condition,
		}}
		if w.doubt(AnySurface, i.OnlyIf); rules.AsksOutside && !treepath.Within(w.Path, l.Folder) {
			w.doubt(AnySurface, IfApproved)
		}
		problem := ""
		switch {
		case path.IsAbs(i.Path) || strings.HasPrefix(i.Path, "~/"):
			w.Path, problem = i.Path, "outside the repository, so not counted"
		case strings.HasPrefix(w.Path, "../"):
			problem = "outside the repository, so not counted"
		case l.find(w.Path) != w.Path:
			problem = "no such file"
		case w.Depth > rules.Depth:
			problem = fmt.Sprintf("more than %d imports deep", rules.Depth)
		case n >= len(followed):
			problem = "written so that " + l.Agent.Title + " takes it for plain text"
		}
		switch {
		case problem == "" && (isMarkdown(w.Path) || l.tree.Text(w.Path) != nil):
			l.add(w)
		case isMarkdown(w.Path): // any other is as likely a package, an alias or a person
			l.later = append(l.later, wanted{File: File{Path: w.Path, Folder: w.Folder, State: NotLoaded, Why: w.Why + ", but " + problem}})
		}
	}
}

// IfApproved is the [File.OnlyIf] of what is imported from outside the folder where the agent starts.
const IfApproved = "if you approve imports from outside the folder where it starts"
