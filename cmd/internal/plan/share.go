package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// Files that need more entries than this are better made to agree, and declared as one mirror.
const maxSharedSections = 4

// share leaves the copies as they are, and declares one source for what they agree in.
func (c *consolidation) share(all []*site) *draft {
	if c.finding.Kind() != classify.Copies {
		return nil
	}
	sites := filter(c.uncovered(all), func(s *site) bool { return c.isSteered() || s.file.Kind > agents.Doc })
	isWorthIt := func(s *site) bool { return c.isSteered() || s.file.instructs() && s.words() >= minPointedWords }
	if len(sites) < 2 || !slices.ContainsFunc(sites, isWorthIt) || c.isDeclared() {
		return nil
	}
	if problem := c.declarations.problem(); problem != "" {
		return blocked(hit{guard: configStuck, detail: problem})
	}
	if d := c.mirror(sites); d != nil || !c.isExtract() && c.Choice == (Choice{}) {
		return d
	}
	return c.shareText(sites)
}

// mirror declares the largest equal folders or files. A floor is about some text, and has no say on twin files.
func (c *consolidation) mirror(sites []*site) *draft {
	pairs, _ := c.twinPairs(sites, c.folders.areEqual, true)
	pairs = slices.DeleteFunc(pairs, func(pair twinPair) bool {
		unasked := c.Choice == (Choice{}) && !c.isExtract() && twins.Key(pair.owner.Path) != twins.Key(pair.site.Path)
		return unasked || strings.ContainsAny(pair.copy, "*?{") // which an entry would take for a glob
	})
	if len(pairs) == 0 {
		return nil
	}
	action := &Action{Kind: Share, Home: pairs[0].source}
	action.Summary = "Declare " + describePairs(pairs, "a mirror of", "mirrors of") + ", which dedupe sync keeps in step."
	d := newDraft(action)
	for _, same := range groupBy(pairs, func(pair twinPair) string { return pair.source }) {
		var copies []string
		for _, pair := range same {
			copies = append(copies, pair.copy)
			heirs := c.folders.heirs(pair)
			for _, name := range slices.Sorted(maps.Keys(heirs)) {
				d.claimPath(name, rewrites)
				d.claimPath(heirs[name], relies)
			}
		}
		c.declare(d, "mirror", same[0].source, copies)
	}
	d.twins = pairs
	return d
}

// shareText declares [[shared]] texts: the whole sections of one copy, or else a file of its own.
func (c *consolidation) shareText(sites []*site) *draft {
	source, copies := c.agreeing(sites)
	if len(pathsOf(copies)) < 2 {
		if c.isSteered() {
			return blockedOrNil(hitsOf(sites))
		}
		return nil
	}
	action := &Action{Kind: Share, Home: source.Path}
	d, names := newDraft(action), c.sourcesIn(source)
	if !c.isSteered() && (len(names) > maxSharedSections || isPieceOfTwins(source, copies)) {
		return nil
	}
	if names == nil {
		if links, _ := segment.RelativeLinks(source.Bytes()); len(links) > 0 {
			return blocked(hit{sourceHasLinks, source, links[0].File})
		}
		// Nothing points to the file, so no skill need ship it.
		dir := folderOver(copies)
		if skill := c.homes.skillFolder(dir); skill != "" {
			dir = path.Dir(skill)
		}
		to, h := c.newHome(c.homes.folderFor(dir, ""), copies, string(source.Bytes()))
		if h.guard != nil {
			return blocked(hit{h.guard, source, h.detail})
		}
		names, action.Home, d.newText = []string{to.path}, to.path, mdedit.WithLF(source.Bytes())
		d.create(to.path, d.newText)
	}
	var declared, files []string
	for _, name := range names {
		var globs []string
		for _, s := range copies {
			if s.Path != action.Home && !slices.ContainsFunc(c.instancesIn(s.file), func(in instance) bool { return in.source == name }) {
				globs = append(globs, escapeGlob(s.Path))
			}
		}
		if slices.Sort(globs); globs != nil {
			c.declare(d, "shared", name, slices.Compact(slices.Clone(globs)))
			declared, files = append(declared, name), append(files, globs...)
		}
	}
	if declared == nil {
		return nil
	}
	for _, s := range copies {
		d.claim(s.passage, relies)
	}
	if len(declared) > 1 {
		declared[0] = fmt.Sprintf("%d sections of %s", len(declared), source.Path)
	}
	slices.Sort(files)
	action.Summary = fmt.Sprintf("Declare %s the source of this text in %s, which dedupe sync keeps in step.",
		declared[0], english.Plural(len(slices.Compact(files)), "file", ""))
	return d
}

// isPieceOfTwins reports whether a text is less than half of files of one name, which sync keeps in step undeclared.
func isPieceOfTwins(source *site, copies []*site) bool {
	hasOtherName := func(s *site) bool { return twins.Key(s.Path) != twins.Key(source.Path) }
	return !slices.ContainsFunc(copies, hasOtherName) && 2*source.words() < source.file.whole().words()
}

// sourcesIn returns what entries call the text of a site, if half of that is a declared text, a whole file or whole sections.
func (p *Plan) sourcesIn(s *site) (names []string) {
	f := s.file
	if name := p.declaredSource(s.passage); name != "" {
		return []string{name}
	} else if s.passage == f.whole() {
		return []string{f.Path}
	}
	words, end := 0, 0
	for _, h := range f.Range(max(s.From-1, 0), s.To).Headings() {
		section := passage{f, f.Under(h.Anchor())}
		if h.Part >= end && f.HasOwnAnchor(&h) && section.From < section.To && section.To <= s.To && section.words() >= minSteeredWords {
			names, words, end = append(names, f.Path+"#"+h.Anchor()), words+section.words(), section.To
		}
	}
	if 2*words < s.words() {
		return nil
	}
	return names
}

// agreeing returns the most copies that have one text, narrowed to that, and the one that is to be the source.
func (c *consolidation) agreeing(sites []*site) (source *site, copies []*site) {
	for _, s := range sites {
		s.blockAll([]hit{s.unwritable()})
	}
	sites = filter(sites, func(s *site) bool { return s.free() && !c.declarations.isMirrorCopy(s.Path) })
	for _, same := range groupBy(sites, func(s *site) int { return s.Variant }) {
		if len(same) > len(copies) && slices.ContainsFunc(same, c.mayOwn) {
			copies = same
		}
	}
	if len(pathsOf(copies)) < 2 && c.isSteered() && len(copies) > 0 {
		copies = commonRun(copies[0], sites)
	}
	for _, s := range copies {
		// A heading is each file's own, unless it is one of several that the text spans.
		if s.Sections() == 1 {
			s.Range = s.Body()
		}
	}
	rank := func(s *site) int {
		return slices.Index([]bool{c.declaredSource(s.passage) != "", s.Path == c.Owner, c.Owner == "" && (s.IsWholeFile() || s.Section() != nil), true}, true)
	}
	if len(copies) == 0 {
		return nil, nil
	}
	source = slices.MinFunc(copies, func(a, b *site) int { return cmp.Or(rank(a)-rank(b), c.folders.likelierSource(a, b)) })
	return source, filter(copies, func(s *site) bool {
		return bytes.Equal(s.Bytes(), source.Bytes()) || carry.Holds(string(s.Bytes()), string(source.Bytes()))
	})
}

// commonRun narrows near copies to the longest run of parts that the first has word for word with another.
func commonRun(first *site, sites []*site) (copies []*site) {
	runAt := func(part int, other *site) (longest passage) {
		for _, at := range other.file.partsWith(first.file.key(part), other.passage) {
			if run := other.sameRun(at, first.passage, part); run.To-run.From > longest.To-longest.From {
				longest = run
			}
		}
		return longest
	}
	var best passage
	others := filter(sites, func(s *site) bool { return s.file != first.file })
	for _, other := range others {
		for part := first.From; part < first.To; part++ {
			if run := runAt(part, other); run.file != nil && run.words() >= minPointedWords && (best.file == nil || run.words() > best.words()) {
				best = passage{first.file, first.file.Range(part, part+run.To-run.From)}
			}
		}
	}
	if best.file == nil {
		return nil
	}
	first.passage = best
	for _, other := range others {
		if run := runAt(best.From, other); run.To-run.From == best.To-best.From {
			other.passage, copies = run, append(copies, other)
		}
	}
	return append(copies, first)
}

var escapeGlob = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]").Replace
