package classify

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A siblingShare is all that a file which can import has in common with another
// agent's root file in the same folder, or the single rules that two files word differently. original[i] goes with copied[i].
type siblingShare struct {
	kind             Kind
	conflicts        bool
	original, copied []partRange
}

// RootFileNames says which of the agents' own files can take their text from another. Paths are from any folder.
type RootFileNames struct {
	Importers []string // longest first
	Originals []string // in order of preference; no file can import one that could import it
}

// findSiblings gathers each such pair's shared text, whatever its size or protection.
// Any share of the first original will do; another file must hold half of the importer.
func findSiblings(vs *variants, names RootFileNames, minWords int) (shares []siblingShare) {
	fs := vs.files
	importers, originals := lowered(names.Importers), lowered(names.Originals)
	byPath, folderOf := map[string]int32{}, map[int32]string{}
	for f := range int32(len(fs)) {
		name := "/" + strings.ToLower(fs[f].doc.Path)
		byPath[name] = f
		if at := slices.IndexFunc(importers, func(importer string) bool { return strings.HasSuffix(name, "/"+importer) }); at >= 0 {
			folderOf[f] = strings.TrimSuffix(name, importers[at])
		}
	}
	for _, name := range originals {
		originalOf := map[int32]int32{}
		for f, folder := range folderOf {
			// Claude Code loads both of its files anyway.
			if original, found := byPath[folder+name]; found && !strings.EqualFold(path.Base(fs[f].doc.Path), name) {
				originalOf[f] = original
			}
		}
		if len(originalOf) == 0 {
			continue
		}
		shared := vs.sitesSharedWith(originalOf)
		for f, original := range originalOf {
			least := minWords
			if name != originals[0] {
				least = max(least, fs.words(fs.whole(f))/2)
			}
			if share := fs.mergeShared(append(shared[f], fs.identicalBlocks(original, f)...), least); share.copied != nil {
				shares = append(shares, share)
				delete(folderOf, f)
			}
		}
	}
	slices.SortFunc(shares, func(a, b siblingShare) int { return cmp.Compare(a.copied[0].file, b.copied[0].file) })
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
		share = siblingShare{kind: RootFiles}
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

func lowered(names []string) (lower []string) {
	for _, name := range names {
		lower = append(lower, strings.ToLower(name))
	}
	return lower
}
