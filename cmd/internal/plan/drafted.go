package plan

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/twins"
	"dedupe/journal"
	"dedupe/segment"
	"dedupe/segment/prose"
	"dedupe/segment/splice"
)

// CheckDraft returns why a model's wording of some texts must be discarded, in words for the model.
func CheckDraft(d classify.Draft, texts []string) error {
	all := d.Texts()
	if facts := rules.Invented(strings.Join(all, "\n\n"), texts); facts != nil {
		return fmt.Errorf("it has %s, which no copy has", listed(facts))
	}
	for _, text := range all {
		// The heading keeps an opening rule from being taken for front matter.
		if doc, err := segment.Parse("draft.md", []byte("#\n"+text+"\n")); err != nil || len(doc.Openings()) > 0 || !doc.IsBalanced(0, len(doc.Parts)) {
			return errors.New("it has a code fence, tag or region that is not closed within the one string")
		}
	}
	if fresh := newWords(d, texts); 3*len(fresh) > len(prose.Words(d.Shared)) {
		return errors.New("too many of its words are in no copy; keep to their wording")
	}
	return nil
}

// newWords returns those of a draft that no text has in any form.
func newWords(d classify.Draft, texts []string) (fresh []string) {
	known := map[prose.Term]bool{}
	for _, term := range prose.Terms(strings.Join(texts, "\n")) {
		known[term] = true
	}
	for _, word := range prose.Words(strings.Join(d.Texts(), "\n")) {
		if terms := prose.Terms(word); len(terms) > 0 && len(word) > 1 && !known[terms[0]] {
			known[terms[0]], fresh = true, append(fresh, word)
		}
	}
	return fresh
}

// usesDraft reports whether the edit takes a model's wording. Naming an owner takes that copy's instead.
func (c *consolidation) usesDraft() bool {
	return c.finding.Draft != nil && c.Owner+c.SyncPath+c.Merged == ""
}

// drafted gives each copy the model's wording, and then consolidates them as the identical copies that they have become.
func (c *consolidation) drafted(all []*site) *draft {
	for _, s := range all {
		s.blockAll([]hit{s.unwritable(), c.declaredGuard(s.passage)})
		if !s.IsBalanced() || s.splitsRegion() {
			s.block(splitsTag, "")
		}
	}
	sites := filter(all, (*site).free)
	if !hasVariants(sites) {
		return blocked(hitsOf(all)...)
	}
	reworded, same := c.reword(all[0], sites)
	after, err := c.corpus.Rewritten(reworded)
	if err != nil {
		return blocked(hit{wouldBreak, sites[0], err.Error()})
	}
	inner := newPlan(twins.In(after), []classify.Finding{same})
	inner.passagesOnly = c.Way != AsLink
	inner.makeOffers()
	d, err := inner.draftChoice(same.ID, c.Choice)
	switch {
	case c.Choice != (Choice{}) && err != nil:
		return nil
	case c.Choice != (Choice{}):
	case err != nil, d.offer.Action.Kind == Import && c.hasOtherDrafts(sites):
		d = newDraft(&Action{Kind: Reword, Summary: fmt.Sprintf("Give %s one wording, and leave it in each.", listed(pathsOf(sites)))})
	}
	action := *d.offer.Action
	action.Drafted, action.Changes, action.Agents = true, nil, nil
	action.Notes = slices.Insert(slices.Clone(action.Notes), 0, "A model worded this: "+c.finding.Draft.Rationale)
	if fresh := newWords(*c.finding.Draft, variantTexts(all)); fresh != nil {
		action.Notes = slices.Insert(action.Notes, 1, "Words that no copy had: "+strings.Join(fresh, ", ")+".")
	}
	composed := &draft{offer: Offer{Action: &action}, newText: d.newText, repointed: d.repointed}
	c.compose(composed, reworded, d)
	for _, s := range sites {
		composed.claim(s.passage, rewrites)
	}
	return c.offering(composed, all, sites)
}

// hasOtherDrafts reports whether another finding's draft rewords one of the same files.
// An import takes a whole file, and so waits for them all.
func (c *consolidation) hasOtherDrafts(sites []*site) bool {
	paths := pathsOf(sites)
	return slices.ContainsFunc(c.findings, func(f classify.Finding) bool {
		return f.Draft != nil && f.ID != c.finding.ID && slices.ContainsFunc(f.Sites, func(s classify.Site) bool { return slices.Contains(paths, s.Path) })
	})
}

func variantTexts(sites []*site) (texts []string) {
	for _, s := range sites {
		texts = append(texts, string(s.Bytes()))
	}
	return texts
}

// reword returns the files with the draft in place of each site, and a finding about its shared text there.
// The model saw the first site's links, so the shared text's are read from there.
func (c *consolidation) reword(first *site, sites []*site) (files map[string][]byte, same classify.Finding) {
	same = classify.Finding{ID: c.finding.ID, Verdict: classify.Extract, InlineMandatory: c.finding.InlineMandatory}
	files = map[string][]byte{}
	for _, inFile := range groupBy(sites, func(s *site) *file { return s.file }) {
		slices.SortFunc(inFile, func(a, b *site) int { return a.From - b.From })
		var edits []splice.Edit
		growth := 0
		for _, s := range inFile {
			shared := mdedit.Rebase([]byte(c.finding.Draft.Shared+"\n"), first.Path, s.Path, c.keepsLink(first, s))
			above, below := c.finding.Draft.Around(s.Variant)
			if above != "" {
				above += "\n" + gapBetween(above, shared)
			}
			if below != "" {
				below = gapBetween(shared, below) + below + "\n"
			}
			text := above + shared + below
			if !s.file.ContinuesBullets(s.From) && !s.file.ContinuesBullets(s.To) && mdedit.WithLineEnds(text, s.file.EOL) != string(s.Bytes()) {
				text = s.Padded(text)
			}
			e := s.Replace(text).Edit
			located := *s.Site
			located.Variant = 0
			located.Start = e.Start + growth + len(e.Text) - len(strings.TrimLeft(e.Text, "\r\n")) + len(mdedit.WithLineEnds(above, s.file.EOL))
			located.End = min(located.Start+len(mdedit.WithLineEnds(shared, s.file.EOL)), e.Start+growth+len(e.Text))
			same.Sites, edits, growth = append(same.Sites, located), append(edits, e), growth+len(e.Text)-(e.End-e.Start)
		}
		files[inFile[0].Path] = []byte(splice.Apply(string(inFile[0].file.Doc.Source), edits))
	}
	return files, same
}

// gapBetween returns the blank line that parts two texts, unless one goes on with the other's list or table.
func gapBetween(upper, lower string) string {
	last := upper[strings.LastIndexByte(strings.TrimSuffix(upper, "\n"), '\n')+1:]
	isItem := func(line string) bool { return mdedit.ReadMarker([]byte(strings.TrimLeft(line, " "))).Width > 0 }
	if isItem(last) && isItem(lower) || last[0] == '|' && lower[0] == '|' {
		return ""
	}
	return "\n"
}

// compose adds to a draft the changes that lead from the files as they are, through their rewording, to what a second draft makes of that.
func (c *consolidation) compose(d *draft, reworded map[string][]byte, second *draft) {
	final := maps.Clone(reworded)
	for _, change := range joined(second.changes) {
		if _, wasReworded := reworded[change.Path]; wasReworded && change.Becomes == journal.Regular {
			final[change.Path], _ = change.New() // it has passed its proof
		} else if wasReworded {
			delete(final, change.Path)
			old := c.corpus.Text(change.Path)
			d.change(journal.Change{Path: change.Path, Old: old, Becomes: change.Becomes}, splice.Replace(0, len(old), change.Edits[0].Text))
			d.claimPath(change.Path, rewrites)
		}
	}
	for _, change := range second.changes {
		if _, wasReworded := reworded[change.Path]; !wasReworded {
			d.changes = append(d.changes, change)
			if change.Path != corpus.ConfigName {
				d.claimPath(change.Path, rewrites)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(final)) {
		f := c.file(name)
		if bytes.Equal(f.Doc.Source, final[name]) {
			continue
		}
		for _, e := range udiff.Lines(string(f.Doc.Source), string(final[name])) {
			d.edit(f, splice.Replace(e.Start, e.End, e.New))
			d.claims = append(d.claims, claim{path: name, Span: splice.Span{Start: e.Start, End: e.End}, use: rewrites})
		}
	}
}
