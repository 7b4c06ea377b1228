package carry

import "slices"

// addCopiesOfCopies makes copies of the places that share too little with an edit, but enough
// with one of its copies. Once that copy has the edit, a second sync would find them.
func (p *Plan) addCopiesOfCopies(targets []*target) {
	const maxHops = 4
	wanted := map[*uniqueChange]bool{}
	for _, t := range targets {
		for _, fc := range t.tooLittle {
			wanted[fc.uniqueChange] = true
		}
	}
	type context struct {
		*uniqueChange
		key uint64
	}
	used := map[context]bool{}
	for range maxHops {
		copies := map[*uniqueChange][]*original{}
		for _, t := range targets {
			for _, fc := range t.found {
				if !wanted[fc.uniqueChange] || len(copies[fc.uniqueChange]) == maxContexts {
					continue
				}
				seen := context{fc.uniqueChange, fingerprint(t.base.keysOf(t.base.widen(fc.at, 3*p.MinWords)))}
				if line, _ := t.base.lineRange(fc.at); !used[seen] && p.skip(t.path, line) == "" {
					used[seen] = true
					file := &editedFile{File: &File{Path: t.path}, before: t.base}
					copies[fc.uniqueChange] = append(copies[fc.uniqueChange], &original{changeGroup: changeGroup{change: change{old: fc.at}}, file: file})
				}
			}
		}
		if len(copies) == 0 {
			return
		}
		for _, t := range targets {
			t.tooLittle = slices.DeleteFunc(t.tooLittle, func(fc foundCopy) bool {
				reaches := func(o *original) bool {
					c := compare(o, t.base, fc.at)
					return o.file.Path != t.path && c.sharesPassage(p.MinWords)
				}
				if !slices.ContainsFunc(copies[fc.uniqueChange], reaches) {
					return false
				}
				if !t.hasFound(fc.uniqueChange, fc.at) {
					fc.evidence = sharedText
					t.found = append(t.found, fc)
				}
				return true
			})
		}
	}
}
