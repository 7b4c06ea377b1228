package plan

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"dedupe/classify"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
)

const (
	nameWords = 4
	nameBytes = 60
)

var (
	numbering = memo.Regexp(`(?i)^[^\pL\pN.]*(?:(?:step|phase|stage|part|rule)\s+\d[\w.]*|\d+(?:\.\d+)+|\d+[a-z]?[.):]|[a-z][.)]\s)?(?:[^\pL\pN.]|\.\s)*`)
	aside     = memo.Regexp(`\s*(?:\(.*|\s[-–—]\s.*)$`)
	boldLead  = memo.Regexp(`^\*\*([^*\n]{4,60})\*\*`)
)

// A naming is a title for some text, and file names for it, the best first.
type naming struct {
	title string // empty if the text has none of its own
	stems []string
	// opening is made of the first words, for want of anything better.
	opening string
}

// nameFor names a text after what its copies have in common.
func (p *Plan) nameFor(sites []*site) naming {
	title, parent := "", sharedHeading(sites, 1)
	switch lead := leadingLabel(sites[0]); {
	case slices.ContainsFunc(sites, (*site).opensSection):
		title, parent = parent, sharedHeading(sites, 2)
	case lead != "":
		title = lead
	}
	own, name := stemOf(title), stemOf(sharedFileName(sites))
	if title == "" && name != "" && !isVague(name) {
		title = capitalised(strings.ReplaceAll(name, "-", " "))
	}
	stems := []string{name, own, stemOf(parent) + "-" + own}
	if own == "" && !p.isOpenedByCopy(sites[0]) { // a passage is known by the section that it stands in
		stems = append(stems, stemOf(parent))
	}
	opening := openingStem(sites[0].Body())
	if words := strings.Split(opening, "-"); !isVague(cmp.Or(own, stemOf(parent))) { // as in release-open-dashboard
		stems = append(stems, cmp.Or(own, stemOf(parent))+"-"+strings.Join(words[:min(len(words), 2)], "-"))
	}
	stems = slices.DeleteFunc(stems, func(stem string) bool {
		return stem == "" || stem[0] == '-' || stem[len(stem)-1] == '-' || isVague(stem)
	})
	return naming{title, stems, cmp.Or(opening, strings.TrimSuffix(probeName, ".md"))}
}

// isOpenedByCopy reports whether other copied text opens the site's section, and so has the better claim to its name.
func (p *Plan) isOpenedByCopy(s *site) bool {
	if p.siteStarts == nil {
		p.siteStarts = map[line]bool{}
		for _, f := range p.findings {
			for _, other := range f.Sites {
				if f.Verdict == classify.Extract {
					p.siteStarts[line{path: other.Path, number: other.StartLine}] = true
				}
			}
		}
	}
	h := s.file.HeadingOver(s.From)
	return h != nil && h.Part+1 < s.From && p.siteStarts[line{path: s.Path, number: int(s.file.Doc.Parts[h.Part+1].StartLine)}]
}

func isNumbered(h mdedit.Heading) bool {
	return strings.ContainsFunc(numbering().FindString(h.Title()), prose.IsLetter)
}

// opensSection reports whether the heading or tag over the site is about its text.
func (s *site) opensSection() bool {
	before := s.Body().From - 1
	return s.file.Is(before, segment.Heading) || before >= 0 && s.file.Doc.Parts[before].Nesting > 0
}

// leadingLabel returns the few bold words that open a passage, as in "**Retries:** ...".
func leadingLabel(s *site) string {
	lead := boldLead().FindSubmatch(s.file.Text(s.From))
	if lead == nil || len(prose.Words(string(lead[1]))) > nameWords+1 {
		return ""
	}
	return tidyTitle(string(lead[1]))
}

// isVague reports whether a file of this name would say too little, or mean
// something to a tool or to Windows.
func isVague(stem string) bool {
	return treepath.OneOf(stem, "example", "examples", "notes", "note", "usage", "rules", "steps", "summary", "details", "instructions", "overview",
		"input", "inputs", "output", "outputs", "context", "purpose", "process", "guidelines",
		"readme", "index", "skill", "agent", "agents", "claude", "gemini", "license", "changelog", "con", "prn", "aux", "nul") ||
		len(stem) == len("com1") && treepath.OneOf(stem[:3], "com", "lpt") && unicode.IsDigit(rune(stem[3]))
}

// sharedHeading returns the heading or tag that most sites have at a depth, 1
// being the nearest. One that only a single site has must be that text's own.
func sharedHeading(sites []*site, depth int) string {
	best, uses := "", map[string]int{}
	for _, s := range sites {
		if n := len(s.HeadingChain) - depth; n >= 0 {
			title := s.HeadingChain[n]
			if uses[title]++; uses[title] > uses[best] {
				best = title
			}
		}
	}
	if rules.IsRuleHeading(best) && uses[best] < len(sites) {
		return "" // the others would be given a rule that is not theirs
	}
	if uses[best] > 1 {
		return tidyTitle(best)
	}
	for _, s := range sites {
		if h := s.Section(); depth == 1 && h != nil && !s.file.IsTitle(h) {
			return tidyTitle(h.Title())
		}
	}
	return ""
}

// tidyTitle drops what tied a heading to its place, and what could break a link.
func tidyTitle(title string) string {
	title = mdedit.WithoutID(title)
	title = title[len(numbering().FindString(title)):]
	if strings.ContainsAny(title, "(-–—") {
		title = aside().ReplaceAllString(title, "")
	}
	title = strings.Map(func(r rune) rune {
		if strings.ContainsRune("<>[]`*\\", r) {
			return -1
		}
		return r
	}, strings.ReplaceAll(title, "_", " "))
	if strings.Count(title, `"`)%2 == 1 {
		title = strings.ReplaceAll(title, `"`, "")
	}
	return capitalised(strings.TrimRight(title, ".,:;!? "))
}

func capitalised(text string) string {
	for _, first := range text {
		return string(unicode.ToUpper(first)) + strings.TrimPrefix(text, string(first))
	}
	return ""
}

// sharedFileName returns the name that whole files of the same text all have.
func sharedFileName(sites []*site) string {
	name := sites[0].file.name
	if slices.ContainsFunc(sites, func(s *site) bool { return s.file.name != name || !s.IsWholeFile() }) {
		return ""
	}
	name, _, _ = strings.Cut(name, ".")
	return name
}

// openingStem makes a file name of the first words that carry meaning.
func openingStem(s mdedit.Range) string {
	const enough = 120
	text := s.Bytes()
	for i, part := range s.Parts() {
		if part.Kind == segment.Prose || part.Kind == segment.Item {
			text = s.Doc.Text(s.From + i)
			break
		}
	}
	text = text[mdedit.ReadMarker(text).Width:]
	words := prose.Words(strings.ToLower(string(text[:min(len(text), enough)])))
	return stemOf(strings.Join(slices.DeleteFunc(words, isSmallWord), " "))
}

// smallWords are in alphabetical order.
var smallWords = strings.Fields(`a about after all also an and any are as at be before but by can do does each every for from
	has have how if in into is it its ll may of on once or our re s should so t than that the their then there these they this those
	to we what when where which while will with you your`)

func isSmallWord(word string) bool {
	_, found := slices.BinarySearch(smallWords, word)
	return found
}

// stemOf makes a file name, less its extension, of the first words of a title.
func stemOf(title string) string {
	words := prose.Words(strings.ToLower(title))
	if len(words) > nameWords {
		words = slices.DeleteFunc(words, isSmallWord)
	}
	stem := strings.Join(words[:min(len(words), nameWords)], "-")
	return strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), nameBytes)], ""), "-")
}
