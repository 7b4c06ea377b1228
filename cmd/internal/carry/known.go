package carry

import (
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/twins"
	"dedupe/segment/prose"
)

// A knownCopy says that some text of an edited file and some of another are meant to
// be the same, however short: they are twins, regions of one name or a shared text.
type knownCopy struct {
	file   *editedFile
	within span // of file.before
	// in finds the same text in a target.
	in             func(t *target) []span
	twin, declared bool
}

// knownCopies finds the known copies of a file from its path and bytes.
type knownCopies struct {
	*Plan
	twins   map[string][]*editedFile // by twins.Key
	regions map[string][]knownCopy   // by name
	shared  []sharedCopy
}

func (p *Plan) newKnownCopies() *knownCopies {
	b := &knownCopies{Plan: p, twins: map[string][]*editedFile{}, regions: map[string][]knownCopy{}, shared: p.sharedCopies()}
	type use struct {
		key string
		*uniqueChange
	}
	// Of the files that made the same change, a few are enough.
	uses := map[use]int{}
	isNew := func(key string, o *original) bool {
		uses[use{key, o.uniqueChange}]++
		return o.uniqueChange != nil && uses[use{key, o.uniqueChange}] <= maxRivals
	}
	for _, e := range p.edited {
		if p.among != nil && p.Source == Here { // a shared text is all that binds them
			break
		}
		key, brings := twins.Key(e.Path), false
		for _, o := range e.originals {
			brings = isNew("twin "+key, o) || brings
			r, inRegion := regionAround(e.regions, o.old)
			named := b.regions[r.name]
			isKnown := len(named) > 0 && named[len(named)-1].file == e && named[len(named)-1].within == r.span
			if inRegion && isNew(r.name, o) && !isKnown {
				b.regions[r.name] = append(named, knownCopy{file: e, within: r.span, in: func(t *target) []span { return t.regionsNamed(r.name) }})
			}
		}
		if brings && len(b.twins[key]) < maxContexts && p.Source != past { // an excerpt cannot show a twin
			b.twins[key] = append(b.twins[key], e)
		}
	}
	return b
}

func (t *target) regionsNamed(name string) (spans []span) {
	for _, r := range t.allRegions() {
		if r.name == name {
			spans = append(spans, r.span)
		}
	}
	return spans
}

func (t *target) allRegions() []region {
	if t.regions == nil {
		t.regions = append([]region{}, regionsOf(t.base)...)
	}
	return t.regions
}

func (b *knownCopies) of(path, source string) []knownCopy {
	var found []knownCopy
	for _, e := range b.twins[twins.Key(path)] {
		if twin := b.areTwins(e, path, source); twin || b.Source == Elsewhere && path == e.Path {
			found = append(found, knownCopy{file: e, within: e.before.all(), in: func(t *target) []span { return []span{t.base.all()} }, twin: twin})
		}
	}
	if len(b.regions) > 0 {
		seen := map[string]bool{}
		for _, r := range corpus.Regions([]byte(source)) {
			if !seen[r.Name] {
				seen[r.Name], found = true, append(found, b.regions[r.Name][:min(len(b.regions[r.Name]), maxContexts)]...)
			}
		}
	}
	for _, s := range b.shared {
		if s.covers(path, source) {
			found = append(found, s.knownCopy)
		}
	}
	return found
}

func (b *knownCopies) areTwins(e *editedFile, path, source string) bool {
	if path == e.Path {
		return false
	}
	return twins.AreTwins(e.Path, path, b.Paths, func(p string) []byte {
		switch edited := b.byPath[p]; {
		case p == e.Path:
			return []byte(e.Before)
		case p == path:
			return []byte(source)
		case edited != nil:
			return []byte(edited.Before)
		}
		text, _ := b.Read(p)
		return []byte(text)
	})
}

// place adds the changes wherever the target still has their old words.
func (b knownCopy) place(t *target) {
	in, evidence := b.file, known
	if b.declared {
		evidence = declared
	}
	if b.twin {
		in = b.inTermsOf(t)
		if b.within = in.before.all(); t.base.source == b.file.before.source && t.edited == nil {
			t.identical = b.file
		}
	}
	for _, there := range b.in(t) {
		var differences mapping
		unshared := 0
		for _, d := range prose.KeyDifferences(in.before.keysOf(b.within), t.base.keysOf(there)) {
			differences = append(differences, change{span{d.Start, d.End}, span{d.ReplStart, d.ReplEnd}})
			unshared += d.End - d.Start + d.ReplEnd - d.ReplStart
		}
		if !b.twin && 2*unshared > b.within.len()+there.len() {
			continue // a name such as "toc" that each file fills in for itself
		}
		for n, o := range b.file.originals {
			s := in.originals[n]
			if o.uniqueChange == nil || !b.within.holds(s.old) {
				continue
			}
			removesMost := s.removes() && 2*s.old.len() > b.within.len()
			if b.twin && (removesMost || s.keepsToItself(t.path)) {
				continue
			}
			at, intact := differences.follow(s.old.shift(-b.within.from))
			if at = at.shift(there.from); !intact || t.hasFound(o.uniqueChange, at) {
				continue
			}
			c := compare(s, t.base, at)
			inFrontMatter, sharesNeighbour := s.old.from < in.before.body, c.left.exact+c.right.exact > 0
			belongs := inFrontMatter || c.fits() && sharesNeighbour
			if len(differences) == 0 && c.indentedAlike() || belongs && !c.hasOwnVersion(s.changes) {
				t.found = append(t.found, foundCopy{o, in, s.changes, at, evidence})
			}
		}
	}
}

// inTermsOf returns the edited file with the names that its twin has in place of its own.
func (b knownCopy) inTermsOf(t *target) *editedFile {
	if t.base.source == b.file.before.source {
		return b.file
	}
	terms := twins.Terms(b.file.Path, t.path, []byte(b.file.Before), []byte(t.base.source))
	if terms == nil {
		return b.file
	}
	renamed := &File{Path: b.file.Path, Before: terms.Replace(b.file.Before), After: terms.Replace(b.file.After)}
	if e := newEditedFile(renamed, newText); len(e.originals) == len(b.file.originals) {
		return e
	}
	return b.file
}

// keepsToItself reports whether the change is to a front-matter key that a twin has its own value for.
func (o *original) keepsToItself(twin string) bool {
	t, at := o.file.after, o.new.from
	if o.new.len() == 0 {
		t, at = o.file.before, o.old.from
	}
	if at >= t.body {
		return false
	}
	for at > 0 && (t.gapAt(at) < newLine || t.indent(at) != "" || t.tokens[at].weight == 0) {
		at--
	}
	return agents.OwnKey(t.tokenText(at), o.file.Path, twin)
}
