package carry

import (
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/corpus"
	"dedupe/segment/splice"
)

// A sharedCopy carries the edits to one file's instance of a [[shared]] text.
type sharedCopy struct {
	knownCopy
	corpus.Shared
}

func (s sharedCopy) covers(path, source string) bool {
	return path == s.Source || holds(s.Shared, path, source)
}

// holds reports whether a file is to hold a shared text.
func holds(s corpus.Shared, path, source string) bool {
	return path != s.Source && s.Lists(path) && strings.Contains(source, s.When)
}

func (p *Plan) sharedCopies() []sharedCopy {
	var all []sharedCopy
	for _, s := range p.Shared {
		source, _ := p.Read(s.Source)
		if e := p.byPath[s.Source]; e != nil && e.Before != "" {
			source = e.Before
		}
		wanted := sharedKeys(s, source)
		instances := func(t *target) []span { return t.base.find(wanted) }
		// However many files changed one place of the text, each different change is carried once, and a few are a conflict already.
		changed := map[span][]uint64{}
		isNew := func(o *original, within span) bool {
			at, key := o.old.shift(-within.from), fingerprint(o.file.after.keysOf(o.new))
			if slices.Contains(changed[at], key) || len(changed[at]) == maxRivals {
				return false
			}
			changed[at] = append(changed[at], key)
			return true
		}
		for _, e := range p.edited {
			if e.Path != s.Source && !holds(s, e.Path, e.Before) {
				continue
			}
			for _, within := range e.before.find(wanted) {
				// What a file adds just before or after its instance is its own.
				inner := *e
				inner.originals = slices.DeleteFunc(slices.Clone(e.originals), func(o *original) bool {
					addsBeside := o.old.len() == 0 && (o.old.from == within.from || o.old.to == within.to)
					isOwn := e.Path != s.Source && (addsBeside || o.old == within && o.removes())
					isOwn = isOwn || e.Path == s.Source && addsBeside && !e.after.tokensIn(s.In(e.After)).holds(o.new)
					return o.uniqueChange == nil || !within.holds(o.old) || isOwn || !isNew(o, within)
				})
				if len(inner.originals) > 0 {
					all = append(all, sharedCopy{knownCopy{file: &inner, within: within, in: instances, declared: true}, s})
				}
			}
		}
	}
	return all
}

// sharedKeys returns the tokens of a shared text, given a version of its source.
func sharedKeys(s corpus.Shared, source string) []rune {
	t := newText(source)
	return t.keysOf(t.tokensIn(s.In(source)))
}

// tokensIn returns the tokens of the body that start within some bytes.
func (t *text) tokensIn(bytes splice.Span) span {
	s := t.between(bytes.Start, bytes.End)
	return span{max(t.body, s.from), max(t.body, s.to)}
}

// Holds reports whether a passage has another's text, as a [[shared]] entry asks of its copies.
func Holds(passage, shared string) bool { return len(newText(passage).find(newText(shared).keys)) > 0 }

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

// mergeShared brings into step the files that lack a shared text even with every edit at
// hand carried. Each is merged with the source from the last version that it held.
func (p *Plan) mergeShared(s corpus.Shared, before drafts) []*Edit {
	m := sharedMerge{Plan: p, shared: s, after: maps.Clone(before), reported: map[string]bool{}}
	m.longer = m.longerVersion()
	for _, e := range p.Edits {
		for _, c := range e.Copies {
			m.reported[c.Path] = m.reported[c.Path] || c.State == Conflict && e.merger == 0
		}
	}
	lacking := m.lacking()
	asked := func(file string) bool { _, written := before[file]; return written || p.asksFor(file) }
	if len(lacking) == 0 || m.reported[s.Source] || !asked(s.Source) && !slices.ContainsFunc(lacking, asked) {
		return nil
	}
	source := m.text(s.Source)
	conflicts := m.merge(lacking)
	if m.text(s.Source) != source { // the files that were in step are now behind
		conflicts = append(conflicts, m.merge(m.lacking())...)
	}
	e := &Edit{Place: wholeFile(s.Source), Declared: true}
	for _, file := range slices.Sorted(maps.Keys(m.after)) {
		if old, _ := p.file(before, file); old != m.after[file].file {
			e.Copies = append(e.Copies, p.propose(file, old, m.after[file]))
			e.show(old, m.after[file].file)
		}
	}
	for _, file := range m.lacking() {
		lacks := Copy{Place: wholeFile(file), State: Conflict, Reason: "lacks the text of " + s.Name() + "; put it in by hand"}
		if n := slices.IndexFunc(conflicts, func(c Copy) bool { return c.Path == file || c.Path == s.Source }); n >= 0 {
			lacks.Reason, lacks.contested = conflicts[n].Reason, conflicts[n].contested
		}
		if reason := p.skip(file, 1); reason != "" {
			lacks = Copy{Place: lacks.Place, State: Skipped, Reason: reason}
		}
		e.Copies = append(e.Copies, lacks)
	}
	return []*Edit{e}
}

type sharedMerge struct {
	*Plan
	shared   corpus.Shared
	after    drafts
	reported map[string]bool // files that an edit at hand is in conflict with
	longer   []rune          // the text as it was before words were cut from its ends, if that is its last change
}

func (m sharedMerge) longerVersion() []rune {
	now := sharedKeys(m.shared, m.text(m.shared.Source))
	for v, err := range m.Versions(m.shared.Source) {
		if err != nil {
			break
		}
		if keys := sharedKeys(m.shared, v[0].Data); !slices.Equal(keys, now) {
			if len(keys) < len(now) || len(newText(v[0].Data).find(now)) == 0 {
				break
			}
			return keys
		}
	}
	return nil
}

// hasText reports whether a file has a version of the text, and not what has since been cut from its ends.
func (m sharedMerge) hasText(file string, wanted []rune) bool {
	t := newText(file)
	return len(t.find(wanted)) > 0 && (len(wanted) >= len(m.longer) || len(t.find(m.longer)) == 0)
}

func (m sharedMerge) read(file string) (string, bool) {
	if w, drafted := m.after[file]; drafted {
		return w.file.Data, w.file.IsText()
	}
	return m.Read(file)
}

func (m sharedMerge) text(file string) string {
	text, _ := m.read(file)
	return text
}

// lacking returns the files that should hold the text and do not. The copy of a mirror follows its source.
func (m sharedMerge) lacking() []string {
	wanted := sharedKeys(m.shared, m.text(m.shared.Source))
	found := iter.Map(m.Paths, func(listed *string) string {
		if !m.shared.Lists(*listed) {
			return ""
		}
		file := m.Resolve(*listed)
		if source, isCopy := m.sourceOf(file); isCopy && m.shared.Lists(source) {
			return ""
		}
		text, ok := m.read(file)
		if !ok || file == m.shared.Source || m.reported[file] {
			return ""
		}
		if !strings.Contains(text, m.shared.When) || m.hasText(text, wanted) {
			return ""
		}
		return file
	})
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(file string) bool { return file == "" })
}

// merge carries the edits made since their bases between some files and the source, and returns the conflicts.
func (m sharedMerge) merge(files []string) (conflicts []Copy) {
	byBase := map[string][]*File{}
	for _, file := range files {
		if source, own, found := m.baseOf(file); found {
			byBase[source] = append(byBase[source], &File{Path: file, Before: own, After: m.text(file), Carried: true})
		}
	}
	for _, base := range slices.Sorted(maps.Keys(byBase)) {
		edited := append(byBase[base], &File{Path: m.shared.Source, Before: base, After: m.text(m.shared.Source), Carried: true})
		like := Plan{Tree: m.Tree, Options: m.Options, editedTree: m.Tree}
		like.Read, like.Shared, like.Source, like.Accepted = m.read, []corpus.Shared{m.shared}, Here, nil
		for _, f := range edited {
			like.among = append(like.among, f.Path)
		}
		alone := like.find(slices.DeleteFunc(edited, func(f *File) bool { return f.Before == f.After }))
		maps.Copy(m.after, alone.drafts(alone.Edits))
		for _, e := range alone.Edits {
			conflicts = append(conflicts, slices.DeleteFunc(e.Copies, func(c Copy) bool { return c.State != Conflict })...)
		}
	}
	return conflicts
}

// baseOf returns the source and a file as they were when the file last held the source's text.
func (m sharedMerge) baseOf(file string) (source, own string, found bool) {
	agree := func() bool { return m.hasText(own, sharedKeys(m.shared, source)) }
	source, _ = m.Read(m.shared.Source)
	if own, _ = m.Read(file); agree() {
		return source, own, true
	}
	for v, err := range m.Versions(m.shared.Source, file) {
		if err != nil {
			break
		}
		if source, own = v[0].Data, v[1].Data; v[0].IsText() && v[1].IsText() && agree() {
			return source, own, true
		}
	}
	return "", "", false
}
