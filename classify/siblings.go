package classify

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A siblingShare is all that a CLAUDE.md or GEMINI.md has in common with the
// AGENTS.md beside it. original[i] and copied[i] are one text.
type siblingShare struct{ original, copied []partRange }

// findSiblings gathers each such pair's shared text, whatever its size or protection.
func findSiblings(vs *variants, minWords int) []siblingShare {
	fs := vs.files
	agents := map[string]int32{}
	for f := range fs {
		if folder, name := path.Split(fs[f].doc.Path); strings.EqualFold(name, "AGENTS.md") {
			agents[folder] = int32(f)
		}
	}
	originalOf := map[int32]int32{}
	for f := range fs {
		folder, name := path.Split(fs[f].doc.Path)
		if original, found := agents[folder]; found && (strings.EqualFold(name, "CLAUDE.md") || strings.EqualFold(name, "GEMINI.md")) {
			originalOf[int32(f)] = original
		}
	}
	if len(originalOf) == 0 {
		return nil
	}
	shared := vs.sitesSharedWith(originalOf)
	var shares []siblingShare
	for f := range int32(len(fs)) {
		if original, found := originalOf[f]; found {
			if share := fs.mergeShared(append(shared[f], fs.identicalBlocks(original, f)...), minWords); share.copied != nil {
				shares = append(shares, share)
			}
		}
	}
	return shares
}

// sitesSharedWith returns, for each file in originalOf, the sites whose text its original has too.
func (vs *variants) sitesSharedWith(originalOf map[int32]int32) map[int32][]passagePair {
	shared := map[int32][]passagePair{}
	for _, v := range vs.all {
		for _, site := range v.sites {
			original, found := originalOf[site.file]
			if !found {
				continue
			}
			if at, found := slices.BinarySearchFunc(v.sites, original, func(s partRange, file int32) int { return cmp.Compare(s.file, file) }); found {
				shared[site.file] = append(shared[site.file], passagePair{a: v.sites[at], b: site})
			}
		}
	}
	return shared
}

func (fs files) identicalBlocks(original, copied int32) []passagePair {
	known := map[uint64]partRange{}
	for b := range int32(len(fs[original].doc.Blocks)) {
		if block := fs.blocks(original, b, b); !fs.block(block).Ignored {
			known[fs.hash(block)] = block
		}
	}
	var pairs []passagePair
	for b := range int32(len(fs[copied].doc.Blocks)) {
		block := fs.blocks(copied, b, b)
		if other, found := known[fs.hash(block)]; found && !fs.block(block).Ignored {
			pairs = append(pairs, passagePair{a: other, b: block})
		}
	}
	return pairs
}

// mergeShared joins the pairs that follow each other in both files and drops those that overlap.
func (fs files) mergeShared(pairs []passagePair, minWords int) siblingShare {
	slices.SortFunc(pairs, func(p, q passagePair) int { return cmp.Or(compareRanges(p.b, q.b), compareRanges(p.a, q.a)) })
	var merged []passagePair
	for _, p := range pairs {
		last := len(merged) - 1
		switch {
		case last >= 0 && p.b.first <= merged[last].b.end && p.b.first-p.a.first == merged[last].b.first-merged[last].a.first:
			merged[last].a.end, merged[last].b.end = max(merged[last].a.end, p.a.end), max(merged[last].b.end, p.b.end)
		case last < 0 || p.b.first >= merged[last].b.end:
			merged = append(merged, p)
		}
	}
	var (
		share siblingShare
		used  claims
		words int
	)
	for _, p := range merged {
		for _, piece := range fs.balancedPieces(p.b) {
			other := partRange{p.a.file, piece.first + p.a.first - p.b.first, piece.end + p.a.first - p.b.first}
			if fs.words(piece) > 0 && used.claim(other) {
				share.original, share.copied = append(share.original, other), append(share.copied, piece)
				words += fs.words(piece)
			}
		}
	}
	if words < minWords {
		return siblingShare{}
	}
	return share
}
