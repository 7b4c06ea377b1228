package plan

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// The least text that is worth the hop to another file, and the least that is longer than its pointer.
const minPointedWords, minSteeredWords = 30, 15

// checkPointer tells a site why its text must stay inline, if it must.
func (c *consolidation) checkPointer(s *site) {
	hits := []hit{s.unwritable()}
	if s.Protected {
		hits = append(hits, hit{guard: protectedText})
	}
	if s.file.isPasted {
		hits = append(hits, hit{guard: pasted})
	}
	if !c.isSteered() {
		hits = append(hits, c.mirrorGuard(s))
		// A name in capitals, such as CONTRIBUTING.md or a new agent's, is one that some tool looks for.
		stem := treepath.Stem(s.Path)
		inCapitals := stem == strings.ToUpper(stem) && stem != strings.ToLower(stem)
		if s.file.isUsedAsIs() || inCapitals && s.file.Kind == agents.Doc && !s.file.isPasted {
			hits = append(hits, hit{guard: usedAsIs})
		}
	}
	if s.blockAll(hits); !s.free() {
		return
	}
	if borrowed, lent := s.CrossingLabels(); len(borrowed)+len(lent) > 0 {
		s.block(definitionApart, append(borrowed, lent...)[0])
	}
	if !c.isSteered() {
		s.blockAll([]hit{s.readsBadlyApart()})
		if name := c.placeholderIn(s.passage); name != "" {
			s.block(worksInPlace, name)
		}
		if linker := c.linkerInto(s.file, s.Body(), s.Body().Anchors()); linker != "" {
			s.block(linkedInto, linker)
		}
	}
}

// readsBadlyApart returns why a pointer is no good default for the site's text.
func (s *site) readsBadlyApart() hit {
	heading := ""
	if len(s.HeadingChain) > 0 {
		heading = s.HeadingChain[len(s.HeadingChain)-1]
	}
	isExample := func(word string) bool { return treepath.OneOf(word, "example", "examples", "sample", "samples") }
	opens, lead, body := s.opensSection(), heading, s.Body()
	if !opens && s.Doc.Is(s.From-1, segment.Prose) { // a passage shares the stress of the paragraph that leads to it
		lead += "\n" + prose.OutsideCodeSpans(string(s.Doc.Text(s.From-1)))
	}
	text, codeLines := body.Prose()
	switch word := cmp.Or(rules.StressedWord(prose.OutsideCodeSpans(text)), rules.StressedWord(lead)); {
	case wordCount(text[:min(len(text), 40*minPointedWords)])+codeLines < minPointedWords:
		return hit{guard: tooShort}
	case !s.IsBalanced() || s.splitsRegion():
		return hit{guard: splitsTag}
	case slices.ContainsFunc(prose.Words(heading), isExample):
		return hit{guard: partOfExample}
	case opens && body.To-body.From == 1 && s.Doc.Is(body.From, segment.Prose) && s.Doc.Is(s.To, segment.Prose):
		return hit{guard: introducesRest} // the first paragraph says what the next ones speak of
	case s.file.Kind == agents.Doc && (!opens || s.Doc.IsContent(s.To)):
		return hit{guard: partOfDoc}
	case s.defersTo() != "":
		return hit{guard: pointsAlready, detail: s.defersTo()}
	case s.hidesNumberedSection():
		return hit{guard: splitsList}
	case word != "":
		return hit{guard: stressed, detail: `"` + word + `"`}
	}
	return hit{}
}

// defersTo returns the markdown file that the text's first sentence links to, or "".
func (s *site) defersTo() string {
	first := s.Body().From
	if !s.Doc.Is(first, segment.Prose) {
		return ""
	}
	text := s.Doc.Text(first)
	links, _ := segment.RelativeLinks(text)
	if len(links) > 0 && agents.IsMarkdown(links[0].File) && links[0].End <= prose.Sentences(string(text))[0].End {
		return links[0].File
	}
	return ""
}

// hidesNumberedSection reports whether a pointer would leave a gap between
// headings such as "Step 1" and "Step 3".
func (s *site) hidesNumberedSection() bool {
	next := s.To
	for s.Doc.IsRule(next) {
		next++
	}
	if !s.Doc.Is(next, segment.Heading) {
		return false
	}
	after := *s.Doc.HeadingOver(next)
	return isNumbered(after) && slices.ContainsFunc(s.Body().Headings(), func(h mdedit.Heading) bool { return h.Level == after.Level && isNumbered(h) })
}

// wordCount takes two letters for a word where a script has no spaces.
func wordCount(text string) int {
	words := 0
	for field := range strings.FieldsSeq(text) {
		wide := 0
		for _, r := range field {
			if utf8.RuneLen(r) > 2 {
				wide++
			}
		}
		if strings.ContainsFunc(field, isNameRune) {
			words += max(wide/2, 1)
		}
	}
	return words
}

// placeholderIn returns the first thing in some text that is filled in only where it stands.
func (p *Plan) placeholderIn(s passage) string {
	if s.file.Kind == agents.Memory {
		return ""
	}
	if treepath.OneOf(path.Ext(s.file.Path), ".mdx") {
		if text, _ := s.Prose(); strings.ContainsAny(prose.OutsideCodeSpans(text), "<{") {
			return "an MDX component or expression"
		}
	}
	return cmp.Or(s.placeholder(), p.attachment(s))
}

func (s passage) placeholder() string {
	text := s.Bytes()
	takesArguments := s.file.Kind == agents.Command || s.file.Kind == agents.Skill
	if found := agents.FindPlaceholder(text, takesArguments); found != "" || bytes.IndexByte(text, '$') < 0 {
		return found
	}
	declared := s.file.frontMatter()["arguments"]
	names := strings.FieldsFunc(declared, func(r rune) bool { return !isNameRune(r) })
	for _, rest := range strings.Split(string(text), "$")[1:] {
		rest = strings.TrimPrefix(rest, "{")
		if name := strings.TrimSuffix(rest, strings.TrimLeftFunc(rest, isNameRune)); slices.Contains(names, name) {
			return "$" + name
		}
	}
	return ""
}

func isNameRune(r rune) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
}

// isUsedAsIs reports whether the file is copied, filled in or shown, not followed.
func (f *file) isUsedAsIs() bool {
	if f.Kind > agents.Reference && f.Kind != agents.Memory {
		return false
	}
	if f.isPublished() {
		return true
	}
	inUnit := strings.ToLower(f.Path)
	if f.unit != f.Path {
		inUnit = strings.ToLower(treepath.Below(f.Path, f.unit))
	}
	parent := ""
	for folder := range strings.SplitSeq(path.Dir(inUnit), "/") {
		if parent != "skills" && treepath.OneOf(folder, "assets", "templates", "template", "examples", "issue_template", "pull_request_template") {
			return true
		}
		parent = folder
	}
	name := prose.Words(strings.TrimSuffix(path.Base(inUnit), path.Ext(inUnit)))
	return len(name) > 0 && (treepath.OneOf(name[len(name)-1], "template", "tmpl", "tpl", "license") || name[0] == "readme")
}

// isPublished reports whether the file is a page of a site, where a shared file would be one more page.
func (f *file) isPublished() bool {
	inSite := slices.ContainsFunc(strings.Split(f.dir, "/"), func(name string) bool {
		return treepath.OneOf(name, "website", "site", "blog", "cookbook", "tutorials")
	})
	return f.Kind == agents.Doc && (inSite || f.frontMatter()["title"] != "")
}

func (f *file) frontMatter() agents.FrontMatter {
	if f.Len() == 0 {
		return nil
	}
	return agents.ReadFrontMatter(f.Doc.Source[:f.Doc.Parts[0].Start])
}

// splitsRegion reports whether the passage holds one marker of a region without the other.
func (s passage) splitsRegion() bool {
	if !bytes.Contains(s.Bytes(), []byte("<!--")) {
		return false
	}
	if s.file.regions == nil {
		s.file.regions = append([]corpus.Region{}, corpus.Regions(s.file.Doc.Source)...)
	}
	return slices.ContainsFunc(s.file.regions, func(r corpus.Region) bool { return s.Holds(r.Start) != s.Holds(r.End-1) })
}
