package plan

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/journal"
	"dedupe/segment/splice"
)

// A draft is what one finding would do.
type draft struct {
	offer Offer
	// changes may have several for one path. It is nil without an action, and for a sync whose right copy is not named yet.
	changes []journal.Change
	claims  []claim
	// owners hold the text afterwards, and repointed only have a path rewritten.
	owners, repointed []string
	twins             []twinPair // that it links or mirrors
	newText           string     // of the file that it creates
}

func newDraft(action *Action) *draft {
	return &draft{offer: Offer{Action: action}, owners: []string{action.Home}}
}

func (d *draft) change(c journal.Change, edit splice.Edit) {
	c.Edits = []journal.Edit{{Edit: edit}}
	d.changes = append(d.changes, c)
}

func (d *draft) edit(f *file, e splice.Edit) {
	d.change(journal.Change{Path: f.Path, Old: f.Doc.Source}, e)
}

// replace rewrites a passage, or takes it out.
func (d *draft) replace(e passage, with mdedit.FileEdit) {
	d.edit(e.file, with.Edit)
	if strings.TrimSpace(with.Text) == "" {
		d.claim(e, removes)
	} else {
		d.claim(e, rewrites)
	}
}

func (d *draft) create(name, text string) {
	d.change(journal.Change{Path: name, Was: journal.Absent}, splice.Edit{Text: text})
	d.claimPath(name, rewrites)
}

func (d *draft) delete(name string, old []byte) {
	d.change(journal.Change{Path: name, Old: old, Becomes: journal.Absent}, splice.Replace(0, len(old), ""))
	d.claimPath(name, rewrites)
}

// symlink puts a relative link in place of a file, or of a folder whose files the draft deletes.
func (d *draft) symlink(name string, was journal.Type, old []byte, target string) {
	link := splice.Replace(0, len(old), treepath.Relative(path.Dir(name), target))
	d.change(journal.Change{Path: name, Was: was, Old: old, Becomes: journal.Symlink}, link)
	d.claimPath(name, rewrites)
}

func (d *draft) claim(e passage, how use) {
	start, end := e.Offsets()
	d.claims = append(d.claims, claim{e.file.Path, splice.Span{Start: start, End: end}, how, e.Range})
}

func (d *draft) claimPath(name string, how use) {
	d.claims = append(d.claims, claim{path: name, Span: splice.Span{End: math.MaxInt}, use: how})
}

// takes reports whether the draft rewrites or removes a part of a file.
func (d *draft) takes(f *file, part int) bool {
	return slices.ContainsFunc(d.claims, func(c claim) bool {
		return c.use != relies && c.path == f.Path && c.Start <= int(f.Doc.Parts[part].Start) && int(f.Doc.Parts[part].End) <= c.End
	})
}

// editsKey is equal for drafts that write the same.
func (d *draft) editsKey() string {
	var key strings.Builder
	for _, c := range joined(d.changes) {
		for _, e := range c.Edits {
			fmt.Fprintf(&key, "%q %d %d %q\n", c.Path, e.Start, e.End, e.Text)
		}
	}
	return key.String()
}

// size is how many bytes the draft takes out.
func (d *draft) size() (n int) {
	for _, c := range d.changes {
		n += c.Edits[0].End - c.Edits[0].Start
	}
	return n
}

// joined returns one change for each path, sorted, with its edits in order.
func joined(changes []journal.Change) (all []journal.Change) {
	byPath := map[string]journal.Change{}
	for _, c := range changes {
		c.Edits = append(byPath[c.Path].Edits, c.Edits...)
		byPath[c.Path] = c
	}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		c := byPath[name]
		slices.SortStableFunc(c.Edits, func(a, b journal.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		// Neighbouring deletions may both take the blank lines between them; the first keeps them.
		for i := 1; i < len(c.Edits); i++ {
			if e, end := &c.Edits[i], c.Edits[i-1].End; e.Start < end && end <= e.End && isBlank(c.Old[e.Start:end]) {
				e.Start = end
			}
		}
		if c.Path == corpus.ConfigName {
			openConfig(&c)
		}
		all = append(all, c)
	}
	return all
}
