package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
)

const (
	// maxSlotWords is the most that a copy puts into one slot of a template.
	maxSlotWords = 8
	// maxWitnesses bounds the other wordings that are searched for slots.
	maxWitnesses = 12
)

// A repair is what a sync would do to one stale copy.
type repair struct {
	*site
	shared   *alignment
	changes  []change
	hasSlots bool // some words that differ are each file's own subject
}

// newRepair compares a site with the text that is wanted there, and marks what must stay.
func newRepair(s, right *site, wanted string, witnesses []witness) *repair {
	r := &repair{site: s, shared: align(mdedit.WithLF(s.Bytes()), wanted)}
	r.changes = r.shared.changes()
	r.keepSlots(right, witnesses)
	r.keepStructure(right)
	r.keepSentences()
	return r
}

func (r *repair) differsInside() bool {
	return slices.ContainsFunc(r.changes, func(c change) bool { return !c.stays && !c.atEdge })
}

// lagsWhole reports whether a twin, which has no text of its own, needs more
// than the changed words, and its site covers just what the right copy's does.
func (r *repair) lagsWhole(right *site) bool {
	alike := func(ours, theirs int) bool {
		if ours < 0 || theirs < 0 || ours == r.Doc.Len() || theirs == right.Doc.Len() {
			return (ours < 0 || ours == r.Doc.Len()) == (theirs < 0 || theirs == right.Doc.Len())
		}
		return inNamesOf(r.file, right.file, string(right.Doc.Part(theirs).Canonical())) == string(r.Doc.Part(ours).Canonical())
	}
	first, last := r.shared.gap(0), r.shared.gap(len(r.shared.matches))
	return !r.hasSlots && slices.ContainsFunc(r.changes, func(c change) bool { return c.stays || c.atEdge }) &&
		(first.isEmpty() || alike(r.From-1, right.From-1)) && (last.isEmpty() || alike(r.To, right.To))
}

// rewrite returns the copy's new text, and blocks the copy if all that differs must stay.
func (r *repair) rewrite(addsAtEdges bool) rewrite {
	var left []change
	for i := range r.changes {
		c := &r.changes[i]
		if c.stays = c.stays || c.atEdge && !addsAtEdges; c.stays {
			left = append(left, *c)
		}
	}
	text := r.shared.applied(r.changes)
	if !mdedit.Cut(text).KeepsShapeOf(r.shared.stale.Passage) {
		left = r.changes
	}
	if len(left) == len(r.changes) && len(left) > 0 {
		r.block(onlyOwnText, excerpt(cmp.Or(left[0].old, left[0].new)))
	}
	return rewrite{r.site, text, left}
}

// A witness is how one more wording of the text differs from the right copy.
type witness struct {
	changes []change
	copies  int
}

// witnesses compares the right copy with the other wordings in its family.
func (p *Plan) witnesses(rank int, right *site) (all []witness) {
	var kin []*site
	for i := range p.findings {
		if f := &p.findings[i]; i == rank || f.Family != "" && f.Family == p.findings[rank].Family {
			sites, _ := p.sites(f)
			kin = append(kin, sites...)
		}
	}
	text := mdedit.WithLF(right.Bytes())
	wordings := groupBy(kin, func(s *site) string { return string(s.Canonical()) })
	for _, same := range wordings[:min(len(wordings), maxWitnesses)] {
		all = append(all, witness{align(mdedit.WithLF(same[0].Bytes()), text).changes(), len(pathsOf(same))})
	}
	return all
}

// poll counts the files that have this copy's words where c would go, and
// reports whether any has a third wording there.
func poll(c change, witnesses []witness) (alike int, third bool) {
	for _, w := range witnesses {
		for _, other := range w.changes {
			switch {
			case other.stays:
			case other.at == c.at && other.old == c.old:
				alike += w.copies
			case other.at.from < c.at.to && c.at.from < other.at.to && other.old != "":
				third = true
			}
		}
	}
	return alike, third
}

// subject returns the terms that say what a file is about, and other does not share: those of its path and its title.
func (f *file) subject(other *file) []uint32 {
	terms := func(f *file) []uint32 {
		text := strings.TrimSuffix(f.Path, path.Ext(f.Path))
		if outline := f.Headings(); len(outline) > 0 && f.IsTitle(&outline[0]) {
			text += " " + outline[0].Title()
		}
		return wordTerms(text)
	}
	others := terms(other)
	return slices.DeleteFunc(terms(f), func(term uint32) bool { return slices.Contains(others, term) })
}

// wordTerms takes the parts of a name such as pre_release for words of their own.
func wordTerms(text string) []uint32 { return classify.Terms(strings.Join(mdedit.Words(text), " ")) }

func mentions(text string, subject []uint32) bool {
	return slices.ContainsFunc(wordTerms(text), func(term uint32) bool { return slices.Contains(subject, term) })
}

// keepSlots keeps the words that a copy has in the slots of a template: those
// that name either file's subject, or that every copy has differently. Beside a
// slot, several rewordings that no other copy shares may be slots too, so they stay.
func (r *repair) keepSlots(right *site, witnesses []witness) {
	subjects := append(r.file.subject(right.file), right.file.subject(r.file)...)
	isTemplate := false
	var aboutSubject, unshared []*change
	for i := range r.changes {
		c := &r.changes[i]
		// Words that both sides have, as in `deploy --wait=30`, say nothing about a slot.
		words := strings.TrimSpace(without(c.old, c.new) + " " + without(c.new, c.old))
		fitsSlot := c.old != "" && c.new != "" && (c.sentence < 0 || max(wordCount(c.old), wordCount(c.new)) <= maxSlotWords)
		switch alike, third := poll(*c, witnesses); {
		case c.stays || words == "":
		case fitsSlot && (mentions(words, subjects) || corpus.IsSubstitution(r.Path, right.Path, c.old, c.new)):
			c.stays, r.hasSlots, isTemplate = true, true, isTemplate || r.file.topic() != right.file.topic()
		case mentions(words, subjects):
			aboutSubject = append(aboutSubject, c)
		case alike > 1 || strings.ContainsAny(words, "0123456789"):
		case fitsSlot && third:
			c.stays, isTemplate = true, true
		default:
			unshared = append(unshared, c)
		}
	}
	if len(unshared) == 1 {
		unshared = nil
	}
	for _, c := range append(aboutSubject, unshared...) {
		c.stays = isTemplate
	}
}

// topic is what a file is named for: a skill's files by the skill too.
func (f *file) topic() string {
	name, _, _ := strings.Cut(f.name, ".")
	return path.Base(f.skill) + "/" + name
}

// without returns the words of text that other lacks.
func without(text, other string) string {
	others := mdedit.Words(other)
	return strings.Join(slices.DeleteFunc(mdedit.Words(text), func(word string) bool { return slices.Contains(others, word) }), " ")
}

// keepStructure keeps each change that would touch a container or an anchor,
// bring a link that leads nowhere here, or repeat what the file says nearby.
func (r *repair) keepStructure(right *site) {
	whole := r.Doc.Span(0, r.Doc.Len())
	nearby := strings.Join(strings.Fields(string(r.Doc.Span(max(r.From-1, 0), min(r.To+1, whole.To)).Bytes())), " ")
	for i := range r.changes {
		c := &r.changes[i]
		both := mdedit.OutsideCodeSpans(c.old) + mdedit.OutsideCodeSpans(c.new)
		c.stays = c.stays || slices.ContainsFunc([]string{"{%", "%}", "{{#", "{{/", "{{<", "{#", "<!--", "-->", "</", "<a "}, func(sign string) bool { return strings.Contains(both, sign) }) ||
			c.atEdge && (strings.HasSuffix(c.new, ":") || strings.Contains(nearby, strings.Join(strings.Fields(c.new), " "))) ||
			!c.addsBlocks && (strings.Contains(c.new, "```") || strings.Contains(c.new, "~~~")) || whole.LacksTarget(c.new, right.Doc)
	}
}

// keepSentences keeps a whole sentence where carrying only some of its changes
// would splice two wordings, or leave a code span, emphasis or a bracket open.
func (r *repair) keepSentences() {
	const mostBesideASlot = 2
	unpaired := func(text string) [3]int {
		return [3]int{strings.Count(text, "`") % 2, strings.Count(text, "**") % 2, strings.Count(text, "(") - strings.Count(text, ")")}
	}
	kept := map[int]bool{}
	for _, changes := range groupBy(r.changes, func(c change) int { return c.sentence }) {
		old, wanted, carried := "", "", 0
		for _, c := range changes {
			if c.stays {
				old, wanted = old+" "+c.old, wanted+" "+c.new
			} else {
				carried++
			}
		}
		kept[changes[0].sentence] = unpaired(old) != unpaired(wanted) || carried < len(changes) && carried > mostBesideASlot
	}
	for i := range r.changes {
		c := &r.changes[i]
		c.stays = c.stays || c.sentence >= 0 && kept[c.sentence]
	}
}
