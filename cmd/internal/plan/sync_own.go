package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/twins"
	"dedupe/segment/prose"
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
	*carry.Alignment
	hasSlots bool // some words that differ are each file's own subject
}

// newRepair compares a site with the text that is wanted there, and marks what must stay.
func newRepair(s, right *site, wanted string, witnesses []witness) *repair {
	r := &repair{site: s, Alignment: carry.Align(mdedit.WithLF(s.Bytes()), wanted)}
	r.keepSlots(right, witnesses)
	r.keepStructure(right)
	return r
}

func (r *repair) differsInside() bool {
	return slices.ContainsFunc(r.Differences, func(d carry.Difference) bool { return !d.Stays && !d.AtEdge })
}

// lagsWhole reports whether a twin, which has no text of its own, needs more
// than the changed words, and its site covers just what the right copy's does.
func (r *repair) lagsWhole(right *site) bool {
	neighbour := func(s *site, part int) string {
		if part < 0 || part == s.Doc.Len() {
			return ""
		}
		return string(s.Doc.Part(part).Canonical())
	}
	alike := func(ours, theirs int) bool {
		return inNamesOf(r.file, right.file, neighbour(right, theirs)) == neighbour(r.site, ours)
	}
	sharesStart, sharesEnd := r.SharesEdges()
	covers := (sharesStart || alike(r.From-1, right.From-1)) && (sharesEnd || alike(r.To, right.To))
	return covers && !r.hasSlots && slices.ContainsFunc(r.Differences, func(d carry.Difference) bool { return d.Stays || d.AtEdge })
}

// rewrite returns the copy's new text, and blocks the copy if all that differs must stay.
func (r *repair) rewrite(addsAtEdges bool) rewrite {
	// A sentence is taken whole or not at all, lest it become one that no copy had.
	kept := map[string]bool{}
	for _, d := range r.Differences {
		kept[d.Sentence] = kept[d.Sentence] || d.Stays && d.Reworded
	}
	var left []carry.Difference
	for i := range r.Differences {
		d := &r.Differences[i]
		if d.Stays = d.Stays || d.AtEdge && !addsAtEdges || d.Reworded && kept[d.Sentence]; d.Stays {
			left = append(left, *d)
		}
	}
	if len(left) == len(r.Differences) && len(left) > 0 {
		r.block(onlyOwnText, excerpt(cmp.Or(left[0].Old, left[0].New)))
	}
	return rewrite{r.site, r.Apply(), left}
}

// A witness is how one more wording of the text differs from the right copy.
type witness struct {
	differences []carry.Difference
	copies      int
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
		all = append(all, witness{carry.Align(mdedit.WithLF(same[0].Bytes()), text).Differences, len(pathsOf(same))})
	}
	return all
}

// poll counts the files that have this copy's words at a difference, and reports whether any has a third wording there.
func poll(d carry.Difference, witnesses []witness) (alike int, third bool) {
	for _, w := range witnesses {
		for _, other := range w.differences {
			switch {
			case other.Stays:
			case other.At == d.At && other.Old == d.Old:
				alike += w.copies
			case other.At[0] < d.At[1] && d.At[0] < other.At[1] && other.Old != "":
				third = true
			}
		}
	}
	return alike, third
}

// subject returns the terms that say what a file is about, and other does not share: those of its path and its title.
func (f *file) subject(other *file) []prose.Term {
	terms := func(f *file) []prose.Term {
		text := strings.TrimSuffix(f.Path, path.Ext(f.Path))
		if outline := f.Headings(); len(outline) > 0 && f.IsTitle(&outline[0]) {
			text += " " + outline[0].Title()
		}
		return prose.Terms(text)
	}
	return lacking(terms(f), terms(other))
}

// keepSlots keeps the words that a copy has in the slots of a template: those
// that name either file's subject, or that every copy has differently. Beside a
// slot, several rewordings that no other copy shares may be slots too, so they stay.
func (r *repair) keepSlots(right *site, witnesses []witness) {
	subjects := append(r.file.subject(right.file), right.file.subject(r.file)...)
	isTemplate := false
	var aboutSubject, unshared []*carry.Difference
	for i := range r.Differences {
		d := &r.Differences[i]
		// Words that both sides have, as in `deploy --wait=30`, say nothing about a slot.
		old, new := prose.Terms(d.Old), prose.Terms(d.New)
		words := append(lacking(old, new), lacking(new, old)...)
		namesSubject := len(lacking(words, subjects)) < len(words)
		isShort := !d.Reworded || max(len(old), len(new)) <= maxSlotWords
		fitsSlot := len(old) > 0 && len(new) > 0 && isShort
		switch alike, third := poll(*d, witnesses); {
		case d.Stays || len(words) == 0:
		case fitsSlot && (namesSubject || twins.IsSubstitution(r.Path, right.Path, d.Old, d.New)):
			d.Stays, r.hasSlots, isTemplate = true, true, isTemplate || r.file.topic() != right.file.topic()
		case namesSubject:
			aboutSubject = append(aboutSubject, d)
		case alike > 1 || slices.ContainsFunc(words, prose.IsNumber):
		case fitsSlot && third:
			d.Stays, isTemplate = true, true
		default:
			unshared = append(unshared, d)
		}
	}
	if len(unshared) == 1 {
		unshared = nil
	}
	for _, d := range append(aboutSubject, unshared...) {
		d.Stays = isTemplate
	}
}

// topic is what a file is named for: a skill's files by the skill too.
func (f *file) topic() string {
	name, _, _ := strings.Cut(f.name, ".")
	return path.Base(f.skill) + "/" + name
}

func lacking(terms, other []prose.Term) []prose.Term {
	return slices.DeleteFunc(slices.Clone(terms), func(t prose.Term) bool { return slices.Contains(other, t) })
}

// keepStructure keeps each difference that would touch a container, a fence or an
// anchor, bring a link that leads nowhere here, or repeat what the file says nearby.
func (r *repair) keepStructure(right *site) {
	oneLine := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	whole := r.Doc.Range(0, r.Doc.Len())
	nearby := oneLine(string(r.Doc.Range(max(r.From-1, 0), min(r.To+1, whole.To)).Bytes()))
	for i := range r.Differences {
		d := &r.Differences[i]
		both := prose.OutsideCodeSpans(d.Old) + prose.OutsideCodeSpans(d.New)
		hasSign := func(sign string) bool { return strings.Contains(both, sign) }
		switch {
		case slices.ContainsFunc([]string{"{%", "%}", "{{#", "{{/", "{{<", "{#", "<!--", "-->", "</", "<a ", ":::"}, hasSign),
			d.AtEdge && (strings.HasSuffix(d.New, ":") || strings.Contains(nearby, oneLine(d.New))),
			strings.Count(d.New, "```")%2 == 1, whole.LacksTarget(d.Sentence, right.Doc):
			d.Stays = true
		}
	}
}
