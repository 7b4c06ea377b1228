package proof

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/rules"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// A counterpart has this share of a rule's terms: if it is new, if it stood in another
// file that the reader was given, and if it stood beside the rule or behind a pointer.
const heldByNew, heldByOtherFile, heldByOld = 0.5, 0.7, 0.85

// heldByOwner is the same for a counterpart in one of [Options.Owners].
const heldByOwner = 0.6

// PastLimit is why a rule is lost that its agent no longer reads as far as.
const PastLimit = "it now lies past the size limit"

// A verdict is the worst that became of a statement, and the readers to which it did.
type verdict struct {
	kind    Kind
	now     *rules.Statement
	facts   []string
	why     string
	readers []Reader
}

// missing yields the statements of one reading that another lacks on some surfaces, word for word and under no new condition.
func (c *comparison) missing(from, in reading) iter.Seq[absence] {
	return func(yield func(absence) bool) {
		for _, f := range from.given {
			unchanged := func(other *agents.File) bool {
				return other.Doc == f.Doc && other.End >= f.End && f.Surfaces()&^other.StandsFor(f, c.Sure) == 0
			}
			if slices.ContainsFunc(in.given, unchanged) {
				continue
			}
			kept := c.keptBlocks(f, in)
			for n, block := range f.Doc.Blocks {
				if kept[blockText(f.Doc, block)] {
					continue
				}
				for _, s := range c.before.text(f.Doc).inBlock(n) {
					if a := c.lookFor(s, f, in); s.End <= f.End && a.surfaces != 0 && !yield(a) {
						return
					}
				}
			}
		}
	}
}

// keptBlocks returns the blocks of what a reading has in the place of a file. One that is among them needs no closer look.
func (c *comparison) keptBlocks(f *agents.File, in reading) map[[2]string]bool {
	kept := map[[2]string]bool{}
	for _, other := range in.given {
		if other.Doc.Path != f.Doc.Path && len(in.given) > 2 || f.Surfaces()&^other.StandsFor(f, c.Sure) != 0 {
			continue
		}
		for _, block := range other.Doc.Blocks {
			if int(block.Parts[len(block.Parts)-1].End) <= other.End {
				kept[blockText(other.Doc, block)] = true
			}
		}
	}
	return kept
}

// blockText is a block's headings and its bytes.
func blockText(doc *segment.Document, b segment.Block) [2]string {
	return [2]string{strings.Join(b.HeadingChain, "\n"), string(doc.Source[b.Parts[0].Start:b.Parts[len(b.Parts)-1].End])}
}

// An absence is a statement of a file that some surfaces go without.
type absence struct {
	*rules.Statement
	file     *agents.File
	surfaces agents.Gap
	// near has the same words, where why says that they do not stand for it.
	near *rules.Statement
	why  string
}

func (c *comparison) lookFor(s *rules.Statement, f *agents.File, in reading) absence {
	a := absence{Statement: s, file: f, surfaces: f.Surfaces()}
	for _, other := range in.given {
		found := c.after.text(other.Doc).same(s)
		// A line of code may stand in dozens of places, and the one in its old place settles it.
		if n := slices.IndexFunc(found, s.SameFrame); n >= 0 && found[n].End <= other.End {
			found = found[n : n+1]
		}
		for _, same := range found {
			covered, confined := other.StandsFor(f, c.Sure), s.Confinement(same)
			switch {
			case same.End > other.End:
				a.near, a.why = same, PastLimit
			case confined != "":
				a.near, a.why = same, confined
			case a.surfaces&^covered != 0:
				a.near, a.why = same, fmt.Sprintf("%s is loaded otherwise (%s)", other.Path, other.Reason())
				a.surfaces &^= covered
			default:
				return absence{}
			}
		}
	}
	return a
}

func (c *comparison) findLosses(reader Reader, before, after reading) {
	after.linked = sync.OnceValue(func() (docs []*segment.Document) {
		for _, f := range after.given {
			if c.isChanged(f.Doc.Path) && f.End == len(f.Doc.Source) {
				docs = append(docs, c.linkedFrom(f.Doc)...)
			}
		}
		return docs
	})
	if c.Owners != nil {
		after.reach = after.linked // what an edit takes must be one hop away
	}
	for a := range c.missing(before, after) {
		// What was lost in a folder is lost in those below it, and need not be weighed again.
		if known := c.found[a.Statement]; known != nil && known.kind == Lost && known.covers(reader) {
			continue
		}
		reader.Surfaces = ""
		if a.surfaces != a.file.Surfaces() {
			reader.Surfaces = a.surfaces.Names()
		}
		c.record(a.Statement, c.judge(a, before, after), reader)
	}
}

func (c *comparison) findGains(reader Reader, before, after reading) {
	if c.LossesOnly {
		return
	}
	for a := range c.missing(after, before) {
		if a.near == nil && c.found[a.Statement].isGain() {
			c.record(a.Statement, verdict{kind: Gained}, reader)
		}
	}
}

func (v *verdict) isGain() bool { return v == nil || v.kind == Gained }

// covers reports whether the verdict has a reader already, or its agent in a folder above.
func (v *verdict) covers(reader Reader) bool {
	return slices.ContainsFunc(v.readers[:min(len(v.readers), maxListed)], func(r Reader) bool {
		return r.Agent == reader.Agent && treepath.Within(reader.Path, r.Path)
	})
}

func (c *comparison) record(s *rules.Statement, v verdict, reader Reader) {
	known := c.found[s]
	if known == nil || cmp.Or(rank(v.kind)-rank(known.kind), min(len(known.facts), 1)-min(len(v.facts), 1)) < 0 {
		known = &v
		c.found[s] = known
	}
	if known.kind == v.kind && !known.covers(reader) {
		known.readers = append(known.readers, reader)
	}
}

// judge looks for what stands in the place of a statement: in other words, or behind a pointer.
func (c *comparison) judge(a absence, before, after reading) verdict {
	// An edit moves text word for word, and then there is no need to weigh other words.
	if c.LossesOnly && a.near == nil && after.linked != nil {
		if same := c.demotedTo(a, after.linked()); same != nil {
			return verdict{kind: Demoted, now: same}
		}
	}
	var standIns []*segment.Document
	for _, f := range after.given {
		if a.surfaces&^f.StandsFor(a.file, c.Sure) == 0 {
			standIns = append(standIns, f.Doc)
		}
	}
	given := c.counterpart(a, standIns, before, after)
	if given.Statement != nil && len(a.Facts(given.Statement)) == 0 || given.isRewording() && a.near == nil {
		return c.changedTo(a, given.Statement)
	}
	if same := c.demotedTo(a, after.reach()); same != nil {
		return verdict{kind: Demoted, now: same}
	}
	switch behind := c.counterpart(a, after.reach(), before, after); {
	case a.near != nil:
		return verdict{kind: Lost, now: a.near, why: a.why}
	case behind.beats(given) && len(a.Facts(behind.Statement)) == 0:
		return verdict{kind: Demoted, now: behind.Statement}
	case behind.beats(given):
		return c.changedTo(a, behind.Statement)
	case given.Statement != nil:
		return c.changedTo(a, given.Statement)
	}
	return c.lost(a)
}

// demotedTo returns the statement of some files that has the words of an absent one, or nil.
func (c *comparison) demotedTo(a absence, docs []*segment.Document) *rules.Statement {
	for _, doc := range docs {
		for _, same := range c.after.text(doc).same(a.Statement) {
			if a.Confinement(same) == "" {
				c.counterparts[same] = true
				return same
			}
		}
	}
	return nil
}

// lost says where a statement has gone, if that is to another of the changed files.
func (c *comparison) lost(a absence) verdict {
	for _, doc := range c.newDocs() {
		if same := c.after.text(doc).same(a.Statement); same != nil && doc.Path != a.Doc.Path {
			return verdict{kind: Lost, now: same[0], why: "moved out of this reader's reach"}
		}
	}
	return verdict{kind: Lost}
}

func (c *comparison) changedTo(a absence, now *rules.Statement) verdict {
	for _, s := range c.after.text(now.Doc).all() {
		if s == now || s.Whole == now {
			c.counterparts[s] = true
		}
	}
	facts := a.Respelt(c.renames()).Facts(now)
	if facts == nil {
		for _, clause := range a.CutClauses(now, c.isStillSaid) {
			facts = append(facts, fmt.Sprintf("%q is gone", clause))
		}
	}
	return verdict{kind: Changed, now: now, facts: facts}
}

// isStillSaid reports whether a changed file has a statement with all of several terms, or a new one with half of them.
func (c *comparison) isStillSaid(terms []uint32) bool {
	for _, doc := range c.newDocs() {
		held, old := map[*rules.Statement]int{}, c.before.doc(doc.Path)
		for _, term := range terms {
			for _, s := range c.after.text(doc).byTerm()[term] {
				held[s]++
				isNew := old == nil || c.before.text(old).byKey()[s.Key] == nil
				if held[s] == max(len(terms), 2) || isNew && 2*held[s] >= len(terms) {
					return true
				}
			}
		}
	}
	return false
}

// counterpart returns the statement of some files that says most of what an absent one did, if any says enough.
func (c *comparison) counterpart(a absence, docs []*segment.Document, before, after reading) (best likeness) {
	for _, doc := range docs {
		earlier := whole(c.before.doc(doc.Path))
		isGiven := slices.ContainsFunc(after.given, func(f *agents.File) bool { return f.Doc == doc })
		for _, l := range c.after.text(doc).alike(a.Statement, heldByNew) {
			has := func(f *agents.File) bool { return c.before.text(f.Doc).byKey()[l.Key] != nil }
			l.isNew = !slices.ContainsFunc(earlier, has) || isGiven && !slices.ContainsFunc(before.given, has)
			cutOff := slices.ContainsFunc(after.given, func(f *agents.File) bool { return f.Doc == doc && l.End > f.End })
			if !l.beats(best) || cutOff || l.Key == a.Key || a.Confinement(l.Statement) != "" {
				continue
			}
			// Two rules that stood side by side and differ in a fact were two rules.
			repeated := isGiven && doc.Path != a.Doc.Path && l.held >= heldByOtherFile
			if slices.Contains(c.Owners, doc.Path) {
				l.isNew, repeated = false, l.held >= heldByOwner && c.before.text(a.Doc).byKey()[l.Key] == nil
			}
			if l.isNew || repeated || l.held >= heldByOld && len(a.Facts(l.Statement)) == 0 {
				best = l
			}
		}
	}
	return best
}

// isRewording reports whether a statement is plainly what the other was edited into.
func (l likeness) isRewording() bool { return l.isNew && l.score >= 0.7 }

func (l likeness) beats(other likeness) bool {
	if l.isRewording() != other.isRewording() {
		return l.isRewording()
	}
	return l.score > other.score
}
