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

// minPointedWords is the least text that is worth the hop to another file.
const minPointedWords = 30

// checkPointer records whether the site's text must stay inline.
func (s *site) checkPointer() {
	if h := s.pointerGuard(); h.guard != nil {
		s.inline = true
		leave([]*site{s}, h.guard, h.detail)
	}
}

func (s *site) canPoint() bool { return s.free() && !s.inline }

// A wording is what the guards ask of a text. Identical copies share one.
type wording struct {
	words    int    // exact only up to the number that a pointer needs
	stressed string // a word that stresses it
	wikiLink string // one to a heading of its own file
	hasMDX   bool   // it would hold a component or an expression in an MDX file
}

func readWording(body mdedit.Range) *wording {
	const enoughBytes = 40 * minPointedWords
	text, codeLines := body.Prose()
	w := &wording{words: wordCount(text[:min(len(text), enoughBytes)]) + codeLines}
	text = prose.OutsideCodeSpans(text)
	w.stressed, w.hasMDX = rules.StressedWord(text), strings.ContainsAny(text, "<{")
	if _, rest, found := strings.Cut(text, "[[#"); found {
		heading, _, _ := strings.Cut(rest, "]]")
		w.wikiLink = "[[#" + heading + "]]"
	}
	return w
}

// pointerGuard returns why the site's text may not go behind a pointer, though it might be dropped.
func (s *site) pointerGuard() hit {
	heading := ""
	if len(s.HeadingChain) > 0 {
		heading = s.HeadingChain[len(s.HeadingChain)-1]
	}
	isExample := func(word string) bool { return treepath.OneOf(word, "example", "examples", "sample", "samples") }
	w, opens := s.wording, s.opensSection()
	lead, body := heading, s.Body()
	if !opens && s.Doc.Is(s.From-1, segment.Prose) { // a passage shares the stress of the paragraph that leads to it
		lead += "\n" + prose.OutsideCodeSpans(string(s.Doc.Text(s.From-1)))
	}
	switch word := cmp.Or(w.stressed, rules.StressedWord(lead)); {
	case w.words < minPointedWords:
		return hit{guard: tooShort}
	case !opens && slices.ContainsFunc(prose.Words(heading), isExample):
		return hit{guard: partOfExample}
	case opens && body.To-body.From == 1 && s.Doc.Is(body.From, segment.Prose) && s.Doc.Is(s.To, segment.Prose):
		return hit{guard: introducesRest} // the first paragraph says what the next ones speak of
	case s.hidesNumberedSection():
		return hit{guard: splitsList}
	case word != "":
		return hit{guard: stressed, detail: `"` + word + `"`}
	case w.wikiLink != "":
		return hit{guard: pathBreaks, detail: w.wikiLink}
	case w.hasMDX && treepath.OneOf(path.Ext(s.Path), ".mdx"):
		return hit{guard: worksInPlace, detail: "an MDX component or expression"}
	}
	return hit{}
}

// hidesNumberedSection reports whether a pointer would leave a gap between
// headings such as "Step 1" and "Step 3".
func (s *site) hidesNumberedSection() bool {
	isNumbered := func(h mdedit.Heading) bool {
		return strings.ContainsAny(numbering().FindString(h.Title()), "0123456789")
	}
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

// placeholder returns the first thing in the site's text that is filled in only where it stands.
func (s *site) placeholder() string {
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

// splitsRegion reports whether the site holds one marker of a region without the other.
func (s *site) splitsRegion() bool {
	if !bytes.Contains(s.Bytes(), []byte("<!--")) {
		return false
	}
	if s.file.regions == nil {
		s.file.regions = append([]corpus.Region{}, corpus.Regions(s.file.Doc.Source)...)
	}
	return slices.ContainsFunc(s.file.regions, func(r corpus.Region) bool { return s.Holds(r.Start) != s.Holds(r.End-1) })
}

// isLookUp reports whether the site has nothing to follow: only code or tables in a reference.
func (s *site) isLookUp() bool {
	return s.file.Kind <= agents.Reference && !slices.ContainsFunc(s.Body().Parts(), func(part segment.Part) bool {
		return part.Kind != segment.Code && s.file.Doc.Source[part.Start] != '|'
	})
}
