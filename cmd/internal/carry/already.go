package carry

import (
	"cmp"
	"maps"
	"slices"

	"dedupe/cmd/internal/merge"
)

// alreadySynced finds the edited files that hold just what a sync would have made of
// them, each with the file that it follows. Where only part of a rewrite was
// carried, the two diffs need not line up, and they would seem to be rival edits.
func (p *Plan) alreadySynced() map[string]string {
	const maxLeaders = 3 // each costs a search
	sizes := map[*editedFile]int{}
	for _, e := range p.Edits {
		for _, c := range e.Copies {
			if other := p.byPath[c.Path]; (c.Behind() || c.HasOwnWords()) && other != nil && other.Before != "" && len(p.edited) > 1 {
				sizes[other], sizes[e.uniques[0].originals[0].file] = 0, 0
			}
		}
	}
	for e := range sizes {
		for _, c := range e.changes {
			sizes[e] += c.old.len() + c.new.len()
		}
	}
	leaders := slices.SortedFunc(maps.Keys(sizes), func(a, b *editedFile) int {
		return cmp.Or(sizes[b]-sizes[a], boolRank(a.synced())-boolRank(b.synced()), cmp.Compare(a.Path, b.Path))
	})
	syncedFrom := map[string]string{}
	for _, leader := range leaders[:min(len(leaders), maxLeaders)] {
		if syncedFrom[leader.Path] != "" {
			continue
		}
		unsynced := *p
		unsynced.seeksSimilar = false
		unsynced.Read = func(path string) (string, bool) {
			if e := p.byPath[path]; e != nil && e != leader && e.Before != "" {
				return e.Before, true
			}
			return p.Read(path)
		}
		alone := unsynced.find([]*File{leader.File})
		for path, text := range alone.texts(alone.Edits) {
			if e := p.byPath[path]; e != nil && e != leader && merge.Plain(text) == merge.Plain(e.After) {
				syncedFrom[path] = leader.Path
			}
		}
	}
	return syncedFrom
}

// madeIn reports whether a file is one of those that made the change.
func (d *uniqueChange) madeIn(path string) bool {
	return path != "" && slices.ContainsFunc(d.originals, func(o *original) bool { return o.file.Path == path })
}
