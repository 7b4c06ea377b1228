package plan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment/splice"
)

// importOwner makes each file that can import take the owner with an @ line. That brings
// the whole owner, so the whole file loses what it repeats, whatever the finding covers.
func (c *consolidation) importOwner(sites []*site) *draft {
	// Unasked, it is for the finding about two root files or, if they have too few whole sections in common for one, any other.
	standsIn := c.Choice == (Choice{}) && c.finding.Kind() != classify.RootFiles
	files := wholeFiles(filter(sites, func(s *site) bool {
		return !standsIn || s.file.Kind == agents.Memory && !c.inRootFinding[s.Path]
	}))
	if len(files) < 2 {
		return nil
	}
	owners := filter(files, func(s *site) bool { return s.Path == c.Owner || c.Owner == "" && s.file.isImportable() })
	if len(owners) == 0 {
		return nil
	}
	owner := slices.MinFunc(owners, func(a, b *site) int { return importRank(a.file) - importRank(b.file) })
	importers := filter(files, func(s *site) bool { return s != owner && s.file.canImport() && s.file.isBeside(owner.file) })
	var cuts []cut
	for _, s := range importers {
		t := c.newTrimming(s.passage)
		h := c.importGuard(s, owner)
		if h.guard == nil {
			t.against(owner.passage, nil).takeEmptyFrames(s.passage)
			h = c.reasonToWait(t, owner.file)
		}
		if h.guard != nil {
			s.block(h.guard, h.detail)
		} else {
			cuts = append(cuts, cut{s, t})
		}
	}
	if cuts == nil && standsIn {
		return nil
	} else if cuts == nil {
		return blockedOrNil(hitsOf(importers))
	}
	action := &Action{Kind: Import, Home: owner.Path, CopiesRemoved: len(cuts)}
	action.Summary = fmt.Sprintf("Replace what %s repeats with an import of %s.", listed(pathsOf(sitesOf(cuts))), owner.Path)
	d := newDraft(action)
	for _, cut := range cuts {
		cut.addImport(d, owner.file)
		cut.remove(d)
		action.Notes = append(action.Notes, cut.leftNotes(owner.file)...)
	}
	action.Agents = c.tokensWith(cuts[0].file, d)
	for _, a := range action.Agents {
		action.TokensSaved = max(action.TokensSaved, a.Before-a.After)
	}
	edited := append(pathsOf(sitesOf(cuts)), owner.Path)
	return c.offering(d, sites, filter(sites, func(s *site) bool { return slices.Contains(edited, s.Path) }))
}

// importRank puts first the file that most agents read, and last one that could import.
func importRank(f *file) int {
	if at := slices.IndexFunc(agents.Importable, func(name string) bool { return f.isNamed(name) }); at >= 0 && !f.canImport() {
		return at
	}
	if !f.canImport() {
		return len(agents.Importable)
	}
	return 2*len(agents.Importable) + slices.IndexFunc(agents.Importers, f.isNamed)
}

func (f *file) isNamed(name string) bool {
	return strings.HasSuffix("/"+strings.ToLower(f.Path), "/"+strings.ToLower(name))
}

func (f *file) canImport() bool { return slices.ContainsFunc(agents.Importers, f.isNamed) }

// isImportable reports whether a whole file would make sense in an agent's root file.
func (f *file) isImportable() bool {
	return f.Kind == agents.Rule || slices.ContainsFunc(agents.Importable, f.isNamed)
}

// isBeside reports whether two files are for work in one folder. One that no agent looks for is for any.
func (f *file) isBeside(other *file) bool {
	own, _ := agents.FolderOf(f.Path)
	theirs, isSought := agents.FolderOf(other.Path)
	return own == theirs || !isSought
}

// imports reports whether every agent that follows imports is given the other file with this one.
func (f *file) imports(other *file) bool {
	return slices.ContainsFunc(agents.Imports(f.Doc, f.Doc.Parts), func(i agents.Import) bool {
		return i.OnlyIf == "" && !path.IsAbs(i.Path) && path.Join(f.dir, i.Path) == other.Path
	})
}

func (c *consolidation) importGuard(s, owner *site) hit {
	f := s.file
	switch {
	case f.isUsedAsIs():
		return hit{guard: usedAsIs}
	case owner.file.imports(f):
		return hit{guard: importsBack, detail: owner.Path}
	}
	for _, alias := range f.Aliases {
		if path.Dir(alias) != f.dir || !treepath.OneOf(path.Base(alias), agents.Importers...) {
			return hit{guard: importNotRead, detail: alias}
		}
	}
	return f.passage(0).unwritableFile()
}

// reasonToWait returns why nothing can go, or why the import is no good default.
func (c *consolidation) reasonToWait(t *trimming, owner *file) hit {
	f, gone := t.own.file, 0
	for _, run := range t.runs() {
		gone += len(run.Bytes())
	}
	switch {
	case !slices.ContainsFunc(t.runs(), func(run passage) bool { return t.firstMatch(run).file != nil }):
		return cmp.Or(t.why, hit{guard: nothingInCommon})
	case c.Choice != (Choice{}) || t.takesAll():
		return hit{}
	}
	if places := t.conflict(owner); places != "" {
		return hit{guard: rulesDisagree, detail: places}
	}
	if 2*gone < len(t.own.Bytes()) {
		return hit{guard: sharesLittle, detail: owner.Path}
	}
	if heading := sectionApart(f, owner); heading != "" {
		return hit{guard: sectionsDiffer, detail: heading}
	}
	return hit{}
}

// conflict names a rule that stays in the importer, and the owner's rule that it is at odds with.
func (t *trimming) conflict(owner *file) string {
	f := t.own.file
	for _, d := range t.disagreements(f.Doc, owner.Doc) {
		if !t.gone[d.A.Part] && (!t.match[d.A.Part].exact || d.A.Text == d.B.Text) {
			return fmt.Sprintf("%s:%d and %s:%d", f.Path, d.A.StartLine, owner.Path, d.B.StartLine)
		}
	}
	return ""
}

// sectionApart returns a heading, other than the title, under which two files have no sentence in common.
func sectionApart(a, b *file) string {
	said := map[string]map[string]bool{} // by heading
	for _, s := range rules.Statements(b.Doc) {
		heading := b.Doc.Blocks[s.Block].BucketKey
		if said[heading] == nil {
			said[heading] = map[string]bool{}
		}
		said[heading][s.Key] = true
	}
	for _, section := range groupBy(rules.Statements(a.Doc), func(s *rules.Statement) string { return a.Doc.Blocks[s.Block].BucketKey }) {
		theirs, h := said[a.Doc.Blocks[section[0].Block].BucketKey], a.HeadingOver(section[0].Part)
		if h != nil && !a.IsTitle(h) && theirs != nil && !slices.ContainsFunc(section, func(s *rules.Statement) bool { return theirs[s.Key] }) {
			return h.Title()
		}
	}
	return ""
}

func (t *trimming) addImport(d *draft, owner *file) {
	f := t.own.file
	if f.imports(owner) {
		return
	}
	line := "@" + treepath.Relative(f.dir, owner.Path)
	if !t.takesAll() {
		line += f.EOL + f.EOL
	} else if f.endsLine() {
		line += f.EOL
	}
	start := int(f.Doc.Parts[0].Start)
	if string(f.Doc.Source[:start]) == textfile.Mark { // Gemini wants a space or nothing before the @
		line = f.EOL + line
	}
	d.edit(f, splice.Replace(start, start, line))
}

// leftNotes say what stays in the importer, and so is not given to the owner's other readers.
func (t *trimming) leftNotes(owner *file) (notes []string) {
	f := t.own.file
	var places []string
	for part := range f.Len() {
		if h := f.HeadingOver(part); f.isRule(part) && !t.gone[part] && t.importIn(f.passage(part)) == "" && !t.match[part].exact {
			where := "the opening"
			if h != nil && !f.IsTitle(h) {
				where = quoted(h.Title())
			}
			places = append(places, where)
		}
	}
	if places != nil {
		notes = append(notes, fmt.Sprintf("%s keeps text that %s lacks, in %s.", f.Path, owner.Path, listed(slices.Compact(places))))
	}
	if places := t.conflict(owner); places != "" {
		notes = append(notes, places+" disagree, and an agent is given both.")
	}
	return notes
}
