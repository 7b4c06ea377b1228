package carry

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
)

// A sharedBond carries the edits to one file's instance of a [[shared]] text.
type sharedBond struct {
	bond
	corpus.Shared
}

func (s sharedBond) covers(path, source string) bool {
	return path == s.Source || holds(s.Shared, path, source)
}

// holds reports whether a file is to hold a shared text.
func holds(s corpus.Shared, path, source string) bool {
	return path != s.Source && s.Lists(path) && strings.Contains(source, s.When)
}

func (p *Plan) sharedBonds() []sharedBond {
	var all []sharedBond
	for _, s := range p.Shared {
		source, _ := p.Read(s.Source)
		if e := p.byPath[s.Source]; e != nil && e.Before != "" {
			source = e.Before
		}
		wanted := bodyKeys(source)
		instances := func(t *target) []span { return t.base.find(wanted) }
		seen := map[*delta]bool{}
		for _, e := range p.edited {
			if e.Path != s.Source && !holds(s, e.Path, e.Before) {
				continue
			}
			for _, within := range e.before.find(wanted) {
				// What a file adds just before or after its instance is its own.
				inner := *e
				inner.origins = slices.DeleteFunc(slices.Clone(e.origins), func(o *origin) bool {
					beside := o.old.len() == 0 && (o.old.from == within.from || o.old.to == within.to) || o.old == within && o.removes()
					return o.delta == nil || seen[o.delta] || !within.holds(o.old) || e.Path != s.Source && beside
				})
				for _, o := range inner.origins {
					seen[o.delta] = true
				}
				if len(inner.origins) > 0 {
					all = append(all, sharedBond{bond{file: &inner, within: within, in: instances}, s})
				}
			}
		}
	}
	return all
}

func bodyKeys(source string) []rune {
	t := newText(source)
	return t.keys[t.body:]
}

// find returns the places that have some tokens, none overlapping another.
func (t *text) find(keys []rune) (found []span) {
	for i := t.body; len(keys) > 0 && i+len(keys) <= len(t.keys); i++ {
		if t.keys[i] == keys[0] && slices.Equal(t.keys[i:i+len(keys)], keys) {
			found = append(found, span{i, i + len(keys)})
			i += len(keys) - 1
		}
	}
	return found
}

// checkShared names the files that would lack a shared text even with every edit carried.
func (p *Plan) checkShared() {
	if len(p.Shared) == 0 {
		return
	}
	texts, inConflict := p.texts(p.Edits), map[string]bool{}
	for _, e := range p.Edits {
		for _, c := range e.Copies {
			inConflict[c.Path] = inConflict[c.Path] || c.State == Conflict
		}
	}
	read := func(path string) (string, bool) {
		if text, patched := texts[path]; patched {
			return text, true
		}
		return p.Read(path)
	}
	for _, s := range p.Shared {
		source, _ := read(s.Source)
		e, wanted := &Edit{Place: Place{s.Source, 1, 1}, Declared: true}, bodyKeys(source)
		for _, path := range p.Paths {
			if !s.Lists(path) || inConflict[path] || inConflict[s.Source] || len(wanted) == 0 {
				continue
			}
			if text, ok := read(path); ok && holds(s, path, text) && len(newText(text).find(wanted)) == 0 {
				lacks := Copy{Place: Place{path, 1, 1}, State: Conflict, Reason: "lacks the text of " + s.Source + "; put it in by hand"}
				if reason := p.skip(path, 1); reason != "" {
					lacks.State, lacks.Reason = Skipped, reason
				}
				e.Copies = append(e.Copies, lacks)
			}
		}
		if len(e.Copies) > 0 {
			p.Edits = append(p.Edits, e)
		}
	}
}
