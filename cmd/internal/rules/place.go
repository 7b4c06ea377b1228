package rules

import (
	"bytes"
	"slices"
	"sort"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// Generalises reports whether the text at one part still says what it says at another: the
// headings and lead-in of the first confine it no further, and do not turn it around.
func Generalises(kept *segment.Document, keptPart int, other *segment.Document, otherPart int) bool {
	keptMD, otherMD := mdedit.New(kept), mdedit.New(other)
	keptBlock, otherBlock := BlockOf(kept, keptPart), BlockOf(other, otherPart)
	keptIntro, otherIntro := leadIn(keptMD, keptPart), leadIn(otherMD, otherPart)
	text := string(otherMD.Text(otherPart))
	terms := prose.Terms(text)
	switch {
	case keptIntro != "" && keptIntro != otherIntro:
		return false
	case kept != other:
	case keptBlock == otherBlock && keptMD.Is(keptPart, segment.Item):
		// Two lists of one section are for two cases, unless the same words come before both.
		a, b := partBefore(keptMD, keptPart), partBefore(otherMD, otherPart)
		if a != b && (a < 0 || !bytes.Equal(keptMD.Text(a), otherMD.Text(b))) {
			return false
		}
	case !oneTopic(kept.Blocks[keptBlock].HeadingChain, other.Blocks[otherBlock].HeadingChain, len(terms)):
		return false
	}
	a, b := settingOf(kept, keptBlock).under(keptIntro), settingOf(other, otherBlock).under(otherIntro)
	confined := len(lacking(a.scopes, append(terms, b.scopes...))) > 0
	confined = confined || narrowing(text, frame(other, otherBlock, otherIntro), frame(kept, keptBlock, keptIntro)) != ""
	return (a.negated == b.negated || readWords(text).negated) && !confined
}

// oneTopic reports whether a rule of some length means the same under two headings of one file.
// A short one takes its subject from its heading, and headings that are alike name two cases of one thing.
func oneTopic(a, b []string, words int) bool {
	const selfContained = 8
	if slices.Equal(a, b) || len(a) == 0 {
		return true
	}
	if len(b) == 0 || words < selfContained {
		return false
	}
	ofA := readWords(a[len(a)-1]).terms
	return len(lacking(ofA, readWords(b[len(b)-1]).terms)) == len(ofA)
}

// BlockOf returns the block that holds a part.
func BlockOf(doc *segment.Document, part int) int {
	return sort.Search(len(doc.Blocks), func(b int) bool { return doc.Blocks[b].EndLine >= int(doc.Parts[part].StartLine) })
}
