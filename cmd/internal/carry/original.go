package carry

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
)

// An editedFile is a [File] with what changed in it.
type editedFile struct {
	*File
	before, after *text
	synced        func() bool // its changes are only what earlier syncs wrote, and give way to a newer edit
	originals     []*original
	changes       mapping
	beforeBytes   func() []byte
	regions       []region                // of before
	phraseStarts  func() map[uint64][]int // in before
	// cutDown is set if the file lost so much that its other edits are taken to serve that, and not to be fixes.
	cutDown bool
	gone    []bool // by token of before: it is in text that left the file
}

// An original is a group where the operator made it.
type original struct {
	changeGroup
	file         *editedFile
	uniqueChange *uniqueChange // nil if it is not carried
	// own is set if it is meant for its file alone, so that the place is no copy any more.
	own bool
	// followsOwnFile is set if it names a file of its own skill that was renamed, which only a twin's is too.
	followsOwnFile bool
	// needs are the other parts of a move, a pair or a column. A copy takes all or none.
	needs []*original
}

// A uniqueChange is one change in one context, however many files made it.
type uniqueChange struct {
	originals []*original
	rank      int
	byHand    func() bool // some file has it that no sync wrote
	hasCopy   bool        // it has a copy somewhere
}

func newUniqueChange(rank int) *uniqueChange {
	d := &uniqueChange{rank: rank}
	d.byHand = sync.OnceValue(func() bool {
		return slices.ContainsFunc(d.originals, func(o *original) bool { return !o.file.synced() })
	})
	return d
}

// A region is a [corpus.Region] in tokens.
type region struct {
	name   string
	span   // with its markers
	byHand bool
}

func regionsOf(t *text) []region {
	var regions []region
	for _, r := range corpus.Regions([]byte(t.source)) {
		regions = append(regions, region{r.Name, t.between(r.Start, r.End), r.ByHand})
	}
	return regions
}

// regionAround returns the innermost region that holds a span.
func regionAround(regions []region, s span) (region, bool) {
	for _, r := range slices.Backward(regions) {
		if r.from < s.from && s.to < r.to {
			return r, true
		}
	}
	return region{}, false
}

func newEditedFile(f *File, textOf func(string) *text) *editedFile {
	e := &editedFile{File: f, before: textOf(f.Before), after: textOf(f.After)}
	e.beforeBytes = sync.OnceValue(func() []byte { return []byte(f.Before) })
	if f.Before != "" {
		groups := diff(e.before, e.after)
		for _, s := range groups {
			e.originals = append(e.originals, &original{changeGroup: s, file: e})
		}
		e.changes, e.regions = mappingOf(groups), regionsOf(e.before)
		const muchText = 500 * wordWeight
		before, after := e.before.weight(e.before.all()), e.after.weight(e.after.all())
		e.cutDown = before-after >= max(muchText, before/2)
	}
	e.indexPhrases()
	return e
}

func (e *editedFile) indexPhrases() {
	e.phraseStarts = sync.OnceValue(func() map[uint64][]int {
		starts := map[uint64][]int{}
		for key, phrase := range e.before.phrases(e.before.all()) {
			starts[key] = append(starts[key], phrase.from)
		}
		return starts
	})
}

// textCache returns a newText that reads each source once, since copies are often the same to the byte.
func textCache() func(source string) *text {
	var texts sync.Map
	return func(source string) *text {
		once, _ := texts.LoadOrStore(source, sync.OnceValue(func() *text { return newText(source) }))
		return once.(func() *text)()
	}
}

// readEdits works out what changed, and which of it is carried.
func (p *Plan) readEdits(files []*File) {
	textOf := textCache()
	p.edited = iter.Map(files, func(f **File) *editedFile {
		e := newEditedFile(*f, textOf)
		e.synced = sync.OnceValue(func() bool { return p.Source == Here && p.syncedAlone(e.Path, regular(e.Before), regular(e.After)) })
		midMerge := merge.HasConflictMarkers(e.After)
		for _, o := range e.originals {
			o.own, o.followsOwnFile = midMerge || p.isOwn(o), p.followsOwnFile(o)
		}
		return e
	})
	if len(p.edited) > 1 { // an edit is shown where a person made it
		slices.SortStableFunc(p.edited, func(a, b *editedFile) int { return boolRank(a.synced()) - boolRank(b.synced()) })
	}
	// The file that wins conflicts goes first, so that no bound can leave it out.
	if n := slices.IndexFunc(p.edited, func(e *editedFile) bool { return p.wins(e.Path) }); n > 0 {
		p.edited = slices.Concat(p.edited[n:n+1], p.edited[:n], p.edited[n+1:])
	}
	byCommit := map[string][]*editedFile{}
	for _, e := range p.edited {
		byCommit[e.Commit] = append(byCommit[e.Commit], e)
	}
	iter.ForEach(slices.Collect(maps.Values(byCommit)), func(files *[]*editedFile) { findMoves(*files) })
	bySignature := map[[2]uint64]*uniqueChange{}
	for _, e := range p.edited {
		if p.Source == Here {
			p.byPath[e.Path] = e
		}
		e.joinPairs()
		e.joinColumns()
		e.joinNesting()
		e.markGone()
		for _, o := range e.originals {
			if o.own || !e.Carried || p.syncedFrom[e.Path] != "" {
				continue
			}
			const context = 4
			around := e.before.keysOf(e.before.widen(o.old, context))
			signature := [2]uint64{fingerprint(around), fingerprint(e.after.keysOf(o.new)) + uint64(o.old.len())}
			if o.uniqueChange = bySignature[signature]; o.uniqueChange == nil {
				o.uniqueChange = newUniqueChange(len(p.uniques))
				bySignature[signature], p.uniques = o.uniqueChange, append(p.uniques, o.uniqueChange)
			}
			o.uniqueChange.originals = append(o.uniqueChange.originals, o)
		}
	}
}

func boolRank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// isOwn reports whether a change is meant for its file alone.
func (p *Plan) isOwn(o *original) bool {
	e := o.file
	if within, _ := regionAround(e.regions, o.old); within.byHand || p.leavesPointer(o) {
		return true
	}
	if p.Source == Here && p.skip(e.Path, e.after.place(e.Path, o.new).StartLine) != "" {
		return true
	}
	return p.Accepted != nil && p.Accepted(e.Path, o.digest()) || p.isOwnSection(e.Path, e.before, o.old.from)
}

func (p *Plan) followsOwnFile(o *original) bool {
	e := o.file
	return slices.ContainsFunc(p.changes, func(c Change) bool {
		if c.From == "" || path.Base(c.From) == path.Base(c.Path) {
			return false
		}
		names := func(t *text, s span, file string) bool {
			return strings.Contains(t.excerpt(t.widen(s, 4)), path.Base(file))
		}
		if !names(e.before, o.old, c.From) || !names(e.after, o.new, c.Path) {
			return false
		}
		skill := skillOf(p.Paths, e.Path)
		return skill != "" && treepath.Within(c.Path, skill)
	})
}

// digest names the change for the baseline, so what it hashes is a stored format.
func (o *original) digest() string {
	const context = 3
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	a := o.file.before
	return fmt.Sprintf("%x", sha256.Sum256([]byte(squeeze(a.excerpt(a.widen(o.old, context)))+"\n"+squeeze(o.file.after.excerpt(o.new)))))[:24]
}

// removes reports whether the change takes away a sentence or more, and puts much less in its place.
func (o *original) removes() bool {
	const sentence = 6 * wordWeight
	old := o.file.before.weight(o.old)
	return old >= sentence && 2*o.file.after.weight(o.new) < old
}

// findMoves joins each removal to the place where its sentences turn up again.
// Carrying the removal alone would lose them. What moved to another file stays in every copy.
func findMoves(files []*editedFile) {
	type arrival struct {
		file *editedFile // nil for any
		key  uint64
	}
	arrivals := map[arrival]*original{}
	for _, e := range files {
		added := e.originals
		if e.Before == "" {
			added = []*original{{file: e, changeGroup: changeGroup{change: change{new: e.after.all()}}}}
		}
		for _, o := range added {
			for key := range e.after.phrases(o.new) {
				arrivals[arrival{e, key}], arrivals[arrival{nil, key}] = o, o
			}
		}
	}
	for _, e := range files {
		for _, o := range e.originals {
			var here *original
			all, moved, left := 0, 0, 0
			for key := range e.before.phrases(o.old) {
				if to := arrivals[arrival{e, key}]; to != nil && to != o {
					here, moved = to, moved+1
				} else if to == nil && arrivals[arrival{nil, key}] != nil {
					left++
				}
				all++
			}
			switch {
			case 2*moved > all:
				o.carryWith(here)
			case 2*(moved+left) > all && o.removes():
				o.own = true
			}
		}
	}
}

func (e *editedFile) markGone() {
	const passage = 20 * wordWeight
	for _, o := range e.originals {
		if !o.removes() || !o.own && e.before.weight(o.old) < max(passage, 5*e.after.weight(o.new)) {
			continue
		}
		if e.gone == nil {
			e.gone = make([]bool, len(e.before.tokens))
		}
		for i := o.old.from; i < o.old.to; i++ {
			e.gone[i] = true
		}
	}
}

// inSentences returns the two sides of a change, each amid the rest of its old sentences.
func (e *editedFile) inSentences(c change) (old, new string) {
	a, whole := e.before, e.before.sentences(c.old)
	joinsParagraph := whole.len() == 0 && a.gapAt(whole.from) < newLine
	joinsWord := c.new.len() > 0 && e.after.gapAt(c.new.from) == glued
	if whole.from == c.old.from && whole.from > 0 && (joinsParagraph || joinsWord) {
		whole = a.sentences(span{whole.from - 1, whole.to})
	}
	return e.amid(c, whole)
}

// amid returns a span of the old text that holds a change, without the change and with it.
func (e *editedFile) amid(c change, whole span) (old, new string) {
	a := e.before
	left, right := a.excerpt(span{whole.from, c.old.from}), a.excerpt(span{c.old.to, whole.to})
	if new = left; left != "" {
		new += e.after.gapText(c.new.from)
	}
	if new += e.after.excerpt(c.new); right != "" && c.new.len() > 0 {
		new += e.after.gapText(c.new.to)
	}
	return a.excerpt(whole), strings.TrimRight(new+right, " \r\n")
}
