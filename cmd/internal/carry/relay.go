package carry

import "slices"

// relay makes copies of the places that share too little with an edit, but enough
// with one of its copies. Once that copy has the edit, a second sync would find them.
func (p *Plan) relay(targets []*target) {
	const maxHops = 4
	wanted := map[*delta]bool{}
	for _, t := range targets {
		for _, pl := range t.unproven {
			wanted[pl.delta] = true
		}
	}
	type context struct {
		*delta
		key uint64
	}
	used := map[context]bool{}
	for range maxHops {
		relays := map[*delta][]*origin{}
		for _, t := range targets {
			for _, pl := range t.placements {
				if !wanted[pl.delta] || len(relays[pl.delta]) == maxContexts {
					continue
				}
				seen := context{pl.delta, fingerprint(t.base.keysOf(t.base.widen(pl.at, 3*p.MinWords)))}
				if line, _ := t.base.lineRange(pl.at); !used[seen] && p.skip(t.path, line) == "" {
					used[seen] = true
					file := &editedFile{File: &File{Path: t.path}, before: t.base}
					relays[pl.delta] = append(relays[pl.delta], &origin{stretch: stretch{change: change{old: pl.at}}, file: file})
				}
			}
		}
		if len(relays) == 0 {
			return
		}
		for _, t := range targets {
			t.unproven = slices.DeleteFunc(t.unproven, func(pl placement) bool {
				reaches := func(o *origin) bool {
					c := compare(o, t.base, pl.at)
					return o.file.Path != t.path && c.sharesPassage(p.MinWords)
				}
				if !slices.ContainsFunc(relays[pl.delta], reaches) {
					return false
				}
				if !slices.ContainsFunc(t.placements, func(other placement) bool { return other.delta == pl.delta && other.at.touches(pl.at) }) {
					pl.tie = passage
					t.placements = append(t.placements, pl)
				}
				return true
			})
		}
	}
}
