package plan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/textfile"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment/splice"
)

// An importPair is a file that can import, and the other agent's root file that it repeats.
type importPair struct {
	*trimming
	original *file
	imported bool // already
	edits    []mdedit.FileEdit
	after    *agents.Project
}

// splitSiblings returns the sites in the file that is to be imported, and those in the importer.
func splitSiblings(sites []*site) (kept, own []*site) {
	original := sites[0].file
	return filter(sites, func(s *site) bool { return s.file == original }), filter(sites, func(s *site) bool { return s.file != original })
}

func (p *Plan) draftImport(rank int) *draft {
	sites, failed := p.sites(&p.findings[rank])
	if failed != nil {
		return failed
	}
	kept, own := splitSiblings(sites)
	if len(own) == 0 || !inOneFile(own) {
		return &draft{}
	}
	t := &importPair{trimming: p.newTrimming(own[0].file), original: kept[0].file}
	t.imported = t.file.imports(t.original)
	h := t.fileGuard(own[0], kept[0])
	if h.guard == nil {
		t.markSites(own, kept)
		t.markShortParts()
		t.keepWhatIsNeeded()
		t.markEmptyFrames()
		t.write()
		h = t.resultGuard(rank, own[0])
	}
	if t.explain(own, h); !slices.ContainsFunc(own, (*site).free) {
		return blocked(hitsOf(sites)...)
	}
	action := &Action{Kind: Import, Home: t.original.Path, CopiesRemoved: len(filter(own, (*site).free)), Agents: p.tokensWith(t.file, t.after)}
	for _, a := range action.Agents {
		action.TokensSaved = max(action.TokensSaved, a.Before-a.After)
	}
	t.describe(action, kept)
	return &draft{offer: offering(action, sites), claims: t.held(), write: func() []mdedit.FileEdit { return t.edits }}
}

// imports reports whether every agent that follows imports is given the other file with this one.
func (f *file) imports(other *file) bool {
	return slices.ContainsFunc(agents.Imports(f.Doc, f.Doc.Parts), func(i agents.Import) bool {
		return i.OnlyIf == "" && !path.IsAbs(i.Path) && path.Join(f.dir, i.Path) == other.Path
	})
}

func (t *importPair) fileGuard(own, kept *site) hit {
	for _, s := range []*site{own, kept} {
		if h := s.file.unwritable(); h.guard != nil {
			return hit{h.guard, s, h.detail}
		}
	}
	if t.file.isUsedAsIs() {
		return hit{usedAsIs, own, ""}
	}
	if t.original.imports(t.file) {
		return hit{importsBack, own, t.original.Path}
	}
	for _, alias := range t.file.Aliases {
		if path.Dir(alias) != t.file.dir || !treepath.OneOf(path.Base(alias), agents.Importers...) {
			return hit{importNotRead, own, alias}
		}
	}
	if id := t.driftBetween(t.file, t.original); id != "" {
		return hit{driftStands, own, id}
	}
	return hit{}
}

// resultGuard looks at what else the edit would run into.
func (t *importPair) resultGuard(rank int, own *site) hit {
	if other, held := t.outranked(rank); held {
		return hit{outranked, own, t.findings[other].ID}
	}
	if places := t.disagreement(); places != "" {
		return hit{rulesDisagree, own, places}
	}
	return hit{}
}

// disagreement names a rule that stays in the importer, and the original's rule that it is at odds with.
func (t *importPair) disagreement() string {
	if !slices.Contains(t.gone, false) {
		return ""
	}
	for _, d := range t.disagreements(t.file.Doc, t.original.Doc) {
		if !t.gone[d.A.Part] && !t.says(t.original, t.file.Part(d.A.Part)) {
			return fmt.Sprintf("%s:%d and %s:%d", t.file.Path, d.A.StartLine, t.original.Path, d.B.StartLine)
		}
	}
	return ""
}

// explain blocks the importer's sites of which nothing can go.
func (t *importPair) explain(own []*site, h hit) {
	for _, s := range own {
		switch {
		case h.guard != nil:
			s.hits = append(s.hits, h)
		case slices.Contains(t.gone[s.From:s.To], true):
		case s.file.isManaged(s.Range) || t.match[s.From].isManaged():
			s.block(managedRegion, "")
		case s.edgeGuard(false) != nil:
			s.block(s.edgeGuard(false), "")
		default:
			s.block(linkedInto, "Another place")
		}
	}
}

func (t *importPair) write() {
	if f := t.file; !t.imported {
		line := "@" + treepath.Relative(f.dir, t.original.Path)
		if slices.Contains(t.gone, false) {
			line += f.EOL + f.EOL
		} else if mdedit.EndsLine(f.Doc.Source) {
			line += f.EOL
		}
		start := int(f.Doc.Parts[0].Start)
		if string(f.Doc.Source[:start]) == textfile.Mark { // Gemini wants a space or nothing before the @
			line = f.EOL + line
		}
		t.edits = append(t.edits, mdedit.FileEdit{Path: f.Path, Edit: splice.Replace(start, start, line)})
	}
	t.edits = append(t.edits, t.removals()...)
	t.after = t.Plan.after(t.edits)
}

// describe says what only the importer has, and what its readers now get for the first time.
func (t *importPair) describe(action *Action, kept []*site) {
	action.Summary = fmt.Sprintf("Replace what %s repeats with an import of %s.", t.file.Path, t.original.Path)
	only := t.sectionsLacking(t.file, t.original, func(part int) bool { return t.match[part].file != nil })
	if others := t.othersThanImporter(); len(only) > 0 && others != "" {
		var names []string
		for _, s := range only {
			names = append(names, s.name)
			action.Notes = append(action.Notes, fmt.Sprintf("Not given to %s, from %s", others, s.quote))
		}
		action.Summary = fmt.Sprintf("%s; only %s has %s, which stays out of reach of %s.", strings.TrimSuffix(action.Summary, "."), t.file.Path, listed(names), others)
	}
	if !t.imported {
		isShared := func(part int) bool {
			return slices.ContainsFunc(kept, func(s *site) bool { return s.From <= part && part < s.To })
		}
		for _, s := range t.sectionsLacking(t.original, t.file, isShared) {
			action.Notes = append(action.Notes, fmt.Sprintf("New to readers of %s, from %s", t.file.Path, s.quote))
		}
	}
}

// othersThanImporter names the agents that count, read the original and do not read the importer.
func (t *importPair) othersThanImporter() string {
	var titles []string
	for _, r := range t.loading().Readers(t.original.Path) {
		if t.loading().Uses(r.View.Agent) && r.View.File(t.file.Path) == nil && r.View.Folder == r.File.Folder {
			titles = append(titles, r.View.Agent.Title)
		}
	}
	return listed(slices.Compact(titles))
}

// An ownSection is a section with text that another file lacks.
type ownSection struct{ name, quote string }

func (p *Plan) sectionsLacking(f, other *file, isShared func(part int) bool) (sections []ownSection) {
	at := 0
	for _, block := range f.Doc.Blocks {
		var fresh []int
		for range block.Parts {
			if text := f.Part(at).Canonical(); f.IsContent(at) && !isShared(at) && !p.says(other, f.Part(at)) && (text[0] != '@' || bytes.ContainsRune(text, ' ')) {
				fresh = append(fresh, at)
			}
			at++
		}
		if len(fresh) == 0 {
			continue
		}
		line := f.Doc.Parts[fresh[0]].StartLine
		name, where := fmt.Sprint("line ", line), fmt.Sprintf("%s:%d", f.Path, line)
		if n := len(block.HeadingChain); n > 0 {
			name, where = fmt.Sprintf("text under %q", block.HeadingChain[n-1]), where+" ("+block.HeadingChain[n-1]+")"
		}
		first, more, _ := strings.Cut(strings.TrimSpace(mdedit.WithLF(f.Text(fresh[0]))), "\n")
		if more != "" || len(fresh) > 1 {
			first += " ..."
		}
		sections = append(sections, ownSection{name, where + ": " + first})
	}
	return sections
}

// says reports whether some part of f has the text of a one-part span.
func (p *Plan) says(f *file, part mdedit.Range) bool {
	if p.partTexts[f] == nil {
		p.partTexts[f] = map[string]bool{}
		for n := range f.Len() {
			p.partTexts[f][string(f.Part(n).Canonical())] = true
		}
	}
	return p.partTexts[f][string(part.Canonical())]
}

// markSites marks the prose, items and code of the sites as going.
func (t *importPair) markSites(own, kept []*site) {
	byVariant := map[int]mdedit.Range{}
	for _, s := range slices.Backward(kept) {
		byVariant[s.Variant] = s.Range
	}
	for _, s := range own {
		same, ok := byVariant[s.Variant]
		for i := s.From; i < s.To && ok; i++ {
			if t.match[i] = (passage{t.original, same}); same.To-same.From == s.To-s.From {
				t.match[i] = t.original.passage(same.From + i - s.From)
			}
			t.gone[i] = t.file.IsContent(i)
		}
	}
}

// partKeys identifies each part by its text and the headings that it stands under.
func (f *file) partKeys() []string {
	keys := make([]string, 0, len(f.Doc.Parts))
	for _, block := range f.Doc.Blocks {
		chain := block.HeadingChain
		if outline := f.Headings(); len(chain) > 0 && len(outline) > 0 && f.IsTitle(&outline[0]) && len(keys) >= outline[0].Part {
			chain = chain[1:] // the title is the file's own
		}
		place := strings.ToLower(strings.Join(chain, "\x00")) + "\x00"
		for _, part := range block.Parts {
			keys = append(keys, string(f.Doc.Canonical([]byte(place), part)))
		}
	}
	return keys
}

// markShortParts adds what is too short to be a site, where the original has the
// same under the same headings.
func (t *importPair) markShortParts() {
	inOriginal := map[string]int{}
	for i, key := range t.original.partKeys() {
		inOriginal[key] = i
	}
	for i, key := range t.file.partKeys() {
		if same, ok := inOriginal[key]; ok && !t.gone[i] && t.file.IsContent(i) {
			t.match[i], t.gone[i] = t.original.passage(same), true
		}
	}
}
