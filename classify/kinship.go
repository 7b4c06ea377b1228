package classify

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A kinship is what the surroundings of two sites say about their origin.
type kinship struct {
	sameFile   bool
	sameName   bool // two files named for one thing, such as an agent and its skill
	rivalNames bool // named alike but for one part, as in sdk-go and sdk-java
	// record is set if a file is named for a day, or is a changelog or fixture
	// beside one that is not. Nobody brings a record up to date.
	record bool
	// describes is set if agents load just one of the files: the other only tells people about it.
	describes   bool
	example     bool // both stand under a heading that calls them examples
	sameHeading bool
	copied      bool // one of the texts stands, word for word, in several places
	crowded     bool // two of many near copies, neither of which stands twice
	wholeBlocks bool // each site is most of its block, not a fragment
}

func (fs files) kinship(a, b span) kinship {
	isBody := func(s span) bool {
		return 3*fs.words(s) >= 2*fs.words(fs.body(s.file, fs[s.file].parts[s.first].block))
	}
	headingA, headingB := unnumbered(fs.block(a).BucketKey), unnumbered(fs.block(b).BucketKey)
	kin := kinship{sameFile: a.file == b.file, sameHeading: headingA == headingB, wholeBlocks: isBody(a) && isBody(b)}
	if kin.sameFile {
		return kin
	}
	fileA, fileB := &fs[a.file], &fs[b.file]
	nameA, nameB := nameTerms(fileA.doc.Path), nameTerms(fileB.doc.Path)
	shared := len(slices.DeleteFunc(slices.Clone(nameA), func(t term) bool { return !slices.Contains(nameB, t) }))
	low, high := min(fileA.importance, fileB.importance), max(fileA.importance, fileB.importance)
	kin.record = low == 0 && high > 0 || datedName.MatchString(path.Base(fileA.doc.Path)) || datedName.MatchString(path.Base(fileB.doc.Path))
	kin.describes = low == 1 && high > 1
	kin.example = exampleHeading.MatchString(headingA) && exampleHeading.MatchString(headingB)
	kin.sameName = slices.Equal(nameA, nameB)
	kin.rivalNames = shared > 0 && shared < min(len(nameA), len(nameB))
	return kin
}

func unnumbered(heading string) string { return strings.TrimLeft(heading, "0123456789.) ") }

var (
	exampleHeading = regexp.MustCompile(`\b(?:example|sample)`)
	datedName      = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	kindSuffixes   = setOf(".md", ".mdc", ".mdx", ".markdown", ".agent", ".instructions", ".prompt", ".chatmode", ".local")
	// genericNames say what kind of file it is; the folder then says what it is about.
	genericNames = setOf("skill", "readme", "index", "setup", "details", "reference", "references", "examples", "overview")
)

// nameTerms returns the terms of what a file is named for.
func nameTerms(file string) []term {
	name := path.Base(file)
	for kindSuffixes[strings.ToLower(path.Ext(name))] {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	switch folder := path.Dir(file); {
	case genericNames[strings.ToLower(name)] && folder != ".":
		return nameTerms(folder)
	case strings.EqualFold(name, "CLAUDE"), strings.EqualFold(name, "GEMINI"):
		name = "AGENTS"
	}
	terms, _ := appendTerms(nil, []byte(name))
	return terms
}
