package carry

import (
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"dedupe/cmd/internal/merge"
	"dedupe/journal"
	"dedupe/segment/prose"
	"dedupe/segment/splice"
)

// A write is what a file is to become.
type write struct {
	file merge.File
	// inStepWith are the files that then hold the same, if this one brought nothing of its own.
	inStepWith []string
	// movesTo is set in the deletion of a file that is renamed, and is the file that must be written too.
	movesTo string
}

// drafts are the writes that are planned so far, by path.
type drafts map[string]write

// A merger says what some whole files should become, given the drafts, which it does not change.
type merger func(drafts) []*Edit

// file returns a file as the drafts leave it.
func (p *Plan) file(d drafts, path string) (merge.File, error) {
	if w, drafted := d[path]; drafted {
		return w.file, nil
	}
	return p.File(path)
}

func regular(text string) merge.File { return merge.File{Exists: true, Data: text} }

// texts returns what each file becomes if some of the edits are carried.
func (p *Plan) texts(chosen []*Edit) map[string]string {
	patches := map[string][]splice.Edit{}
	for _, e := range chosen {
		for _, c := range e.Copies {
			if c.State == Patch && len(c.patches) > 0 {
				patches[c.Path] = append(patches[c.Path], c.patches...)
			}
		}
	}
	paths, texts := slices.Collect(maps.Keys(patches)), make(map[string]string, len(patches))
	for n, text := range iter.Map(paths, func(path *string) string {
		t := p.targets[*path]
		return t.now.withOwnLineEnds(p.patched(t, patches[*path]))
	}) {
		texts[paths[n]] = text
	}
	return texts
}

// drafts returns the edits to words among the chosen ones.
func (p *Plan) drafts(chosen []*Edit) drafts {
	d := drafts{}
	for path, text := range p.texts(chosen) {
		f, _ := p.File(path) // for its mode; it has been read before
		d[path] = write{file: merge.File{Exists: true, Data: text, Mode: f.Mode}}
	}
	return d
}

// merge runs the mergers and adds their writes to the drafts: all, or those
// that are chosen, by merger and path. It returns what they asked for.
func (p *Plan) merge(d drafts, chosen map[int]map[string]bool) (edits []*Edit) {
	for n, run := range p.mergers {
		if chosen != nil && chosen[n+1] == nil && !p.tookSimilar {
			continue
		}
		asked, left := run(d), map[string]bool{}
		for _, e := range asked {
			for _, c := range e.Copies {
				_, wasOffered := p.offered[n+1][c.Path]
				left[c.Path] = c.State != Patch || chosen != nil && !chosen[n+1][c.Path] && (wasOffered || !p.tookSimilar)
			}
		}
		for _, e := range asked {
			e.merger = n + 1
			for n, c := range e.Copies {
				switch {
				case left[c.Path] || c.write == nil:
				case left[c.write.movesTo]:
					e.Copies[n].State, e.Copies[n].Reason = Skipped, "its new name is not written"
				default:
					w := *c.write
					w.inStepWith = slices.DeleteFunc(slices.Clone(w.inStepWith), func(path string) bool { return left[path] })
					d[c.Path] = w
				}
			}
		}
		edits = append(edits, asked...)
	}
	return edits
}

// patchedByMerger says, for each merger and each file that it names, whether that is to be written.
func patchedByMerger(edits []*Edit) map[int]map[string]bool {
	byMerger := map[int]map[string]bool{}
	for _, e := range edits {
		if byMerger[e.merger] == nil {
			byMerger[e.merger] = map[string]bool{}
		}
		for _, c := range e.Copies {
			byMerger[e.merger][c.Path] = c.State == Patch
		}
	}
	return byMerger
}

// Changes returns what carries some of the edits to those of their copies whose state is [Patch].
func (p *Plan) Changes(chosen []*Edit) []journal.Change {
	d := p.drafts(chosen)
	p.merge(d, patchedByMerger(chosen))
	var changes []journal.Change
	for _, path := range slices.Sorted(maps.Keys(d)) {
		// Old is what the plan was made from, so that the journal refuses a file that has been saved since.
		old, _ := p.File(path)
		if t := p.targets[path]; t != nil && p.unwritable(path, true) == "" {
			old.Data = t.now.withOwnLineEnds(t.now.source)
		}
		if old != d[path].file {
			changes = append(changes, changeOf(path, old, d[path]))
		}
	}
	return changes
}

func typeOf(f merge.File) journal.Type {
	switch {
	case !f.Exists:
		return journal.Absent
	case f.IsLink():
		return journal.Symlink
	}
	return journal.Regular
}

func changeOf(path string, old merge.File, w write) journal.Change {
	new := w.file
	change := journal.Change{
		Path: path, Was: typeOf(old), Becomes: typeOf(new),
		Old: []byte(old.Data), Perm: new.Mode.Perm(), InStepWith: w.inStepWith,
	}
	if new.Runs() && !old.Runs() {
		change.RunBit = journal.RunBitSet
	} else if old.Runs() && !new.Runs() {
		change.RunBit = journal.RunBitClear
	}
	if change.Was != journal.Regular || change.Becomes != journal.Regular {
		change.Edits = []journal.Edit{{Edit: splice.Replace(0, len(old.Data), new.Data)}}
		return change
	}
	for _, e := range prose.LineEdits(old.Data, new.Data) {
		change.Edits = append(change.Edits, journal.Edit{Edit: e})
	}
	return change
}
