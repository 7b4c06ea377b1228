package classify

import (
	"path"
	"slices"
	"strings"

	"dedupe/classify/internal/drift"
	"dedupe/segment/prose"
)

// A relation is what the surroundings of two sites say about their origin.
type relation struct {
	sameFile      bool
	sameName      bool // two files named for one thing, such as an agent and its skill
	parallelNames bool // named alike but for one part, as in sdk-go and sdk-java
	sameHeading   bool
	wholeBlocks   bool // each site is most of its block, not a fragment
}

func (fs files) relation(a, b partRange) relation {
	isBody := func(s partRange) bool {
		return 3*fs.words(s) >= 2*fs.words(fs.body(s.file, fs[s.file].parts[s.first].block))
	}
	r := relation{sameFile: a.file == b.file, sameHeading: unnumbered(fs.block(a).BucketKey) == unnumbered(fs.block(b).BucketKey), wholeBlocks: isBody(a) && isBody(b)}
	if !r.sameFile {
		nameA, nameB := nameTerms(fs[a.file].doc.Path), nameTerms(fs[b.file].doc.Path)
		r.sameName, r.parallelNames = slices.Equal(nameA, nameB), drift.ParallelNames(nameA, nameB)
	}
	return r
}

func unnumbered(heading string) string { return strings.TrimLeft(heading, "0123456789.) ") }

var (
	kindSuffixes = []string{".md", ".mdc", ".mdx", ".markdown", ".agent", ".instructions", ".prompt", ".chatmode", ".local"}
	// genericNames say what kind of file it is; the folder then says what it is about.
	genericNames = []string{"skill", "readme", "index", "setup", "details", "reference", "references", "examples", "overview"}
)

// nameTerms returns the terms of what a file is named for.
func nameTerms(file string) []prose.Term {
	name := path.Base(file)
	for slices.Contains(kindSuffixes, strings.ToLower(path.Ext(name))) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	switch folder := path.Dir(file); {
	case slices.Contains(genericNames, strings.ToLower(name)) && folder != ".":
		return nameTerms(folder)
	case strings.EqualFold(name, "CLAUDE"), strings.EqualFold(name, "GEMINI"):
		name = "AGENTS"
	}
	return prose.Terms(name)
}
