package classify

import (
	"path"
	"slices"
	"strings"
)

// A kinship is what the surroundings of two sites say about their origin.
type kinship struct {
	sameFile    bool
	sameName    bool // two files named for one thing, such as an agent and its skill
	rivalNames  bool // named alike but for one part, as in sdk-go and sdk-java
	sameHeading bool
	wholeBlocks bool
}

func (fs files) kinship(a, b span) kinship {
	isBody := func(s span) bool { return s == fs.body(s.file, fs[s.file].parts[s.first].block) }
	headingA, headingB := unnumbered(fs.block(a).BucketKey), unnumbered(fs.block(b).BucketKey)
	kin := kinship{sameFile: a.file == b.file, sameHeading: headingA == headingB, wholeBlocks: isBody(a) && isBody(b)}
	if kin.sameFile {
		return kin
	}
	nameA, nameB := nameTerms(fs[a.file].doc.Path), nameTerms(fs[b.file].doc.Path)
	shared := len(slices.DeleteFunc(slices.Clone(nameA), func(t term) bool { return !slices.Contains(nameB, t) }))
	kin.sameName = slices.Equal(nameA, nameB)
	kin.rivalNames = shared > 0 && shared < min(len(nameA), len(nameB))
	return kin
}

func unnumbered(heading string) string { return strings.TrimLeft(heading, "0123456789.) ") }

// genericNames say what kind of file it is; the folder then says what it is about.
var genericNames = setOf("skill", "readme", "index", "setup", "details", "reference", "references", "examples", "overview")

// nameTerms returns the terms of what a file is named for.
func nameTerms(file string) []term {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(file), "."), ".")
	switch folder := path.Dir(file); {
	case genericNames[strings.ToLower(name)] && folder != ".":
		return nameTerms(folder)
	case strings.EqualFold(name, "CLAUDE"), strings.EqualFold(name, "GEMINI"):
		name = "AGENTS"
	}
	terms, _ := appendTerms(nil, []byte(name))
	return terms
}
