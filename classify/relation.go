package classify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"dedupe/classify/internal/drift"
	"dedupe/classify/internal/term"
)

// relation says what the surroundings of two sites tell about their origin.
func (fs files) relation(a, b partRange) drift.Relation {
	isBody := func(s partRange) bool {
		return 3*fs.words(s) >= 2*fs.words(fs.body(s.file, fs[s.file].parts[s.first].block))
	}
	headingA, headingB := unnumbered(fs.block(a).BucketKey), unnumbered(fs.block(b).BucketKey)
	relation := drift.Relation{SameFile: a.file == b.file, SameHeading: headingA == headingB, WholeBlocks: isBody(a) && isBody(b)}
	if relation.SameFile {
		return relation
	}
	fileA, fileB := &fs[a.file], &fs[b.file]
	nameA, nameB := nameTerms(fileA.doc.Path), nameTerms(fileB.doc.Path)
	shared := len(slices.DeleteFunc(slices.Clone(nameA), func(t term.Hash) bool { return !slices.Contains(nameB, t) }))
	low, high := min(fileA.importance, fileB.importance), max(fileA.importance, fileB.importance)
	relation.Record = low == 0 && high > 0 || datedName.MatchString(path.Base(fileA.doc.Path)) || datedName.MatchString(path.Base(fileB.doc.Path))
	relation.Describes = low == 1 && high > 1
	relation.Example = exampleHeading.MatchString(headingA) && exampleHeading.MatchString(headingB)
	relation.SameName = slices.Equal(nameA, nameB)
	relation.ParallelNames = shared > 0 && shared < min(len(nameA), len(nameB))
	return relation
}

func unnumbered(heading string) string { return strings.TrimLeft(heading, "0123456789.) ") }

var (
	exampleHeading = regexp.MustCompile(`\b(?:example|sample)`)
	datedName      = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	kindSuffixes   = []string{".md", ".mdc", ".mdx", ".markdown", ".agent", ".instructions", ".prompt", ".chatmode", ".local"}
	// genericNames say what kind of file it is; the folder then says what it is about.
	genericNames = []string{"skill", "readme", "index", "setup", "details", "reference", "references", "examples", "overview"}
)

// nameTerms returns the terms of what a file is named for.
func nameTerms(file string) []term.Hash {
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
	return Terms(name)
}
