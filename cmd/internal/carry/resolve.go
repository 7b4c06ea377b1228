package carry

import (
	"cmp"
	"slices"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/splice"
)

const (
	reasonContests = "two different edits reach it"
	reasonWaits    = "waits for the conflict"
	reasonPart     = "part of the edit is not written"
	reasonExcept   = "left out"
	reasonRegion   = "in a marked region"
	reasonOwnWords = "it was edited there too, in its own words"
	reasonBreaks   = "here it would break something: "
	reasonMerging  = "has merge-conflict markers"
)

// A changeHere is what a carried change, or the target's own edit, does to the target's base.
type changeHere struct {
	at         span
	*foundCopy // nil for an edit of the target's own
	own        *original
}

// A rewording is a change in terms that any two changes can compare.
type rewording struct {
	at  span
	new uint64
}

func (c changeHere) rewordings() (all []rewording) {
	if c.own != nil {
		for _, ch := range c.own.changes {
			all = append(all, rewording{ch.old, fingerprint(c.own.file.after.levelless(ch.new))})
		}
		return all
	}
	for _, ch := range c.changes {
		all = append(all, rewording{c.inTarget(ch), fingerprint(c.in.after.levelless(ch.new))})
	}
	return all
}

// levelless returns keys in which all headings are alike, since a copy gives a new one its own depth.
func (t *text) levelless(s span) []rune {
	keys := slices.Clone(t.keysOf(s))
	for n := range keys {
		if t.tokens[s.from+n].kind == heading {
			keys[n] = rune(heading)
		}
	}
	return keys
}

func (c changeHere) madeBy() *original {
	if c.own != nil {
		return c.own
	}
	return c.original
}

// agree reports whether two changes can both hold: they lie apart, or one is part of the other.
func agree(a, b changeHere) bool {
	x, y := a.rewordings(), b.rewordings()
	if len(x) > len(y) {
		x, y = y, x
	}
	return !a.at.touches(b.at) || !slices.ContainsFunc(x, func(r rewording) bool { return !slices.Contains(y, r) })
}

func allAgree(here, others []changeHere) bool {
	return !slices.ContainsFunc(here, func(c changeHere) bool {
		return slices.ContainsFunc(others, func(other changeHere) bool { return !agree(c, other) })
	})
}

// A resolver settles the changes on one target.
type resolver struct {
	*Plan
	*target
	toAfter, toNow mapping // from the base to the edited file, and on to the file as it is
}

func (p *Plan) resolve(t *target) {
	r := resolver{Plan: p, target: t}
	var here []changeHere
	for n := range t.found {
		here = append(here, changeHere{at: t.found[n].at, foundCopy: &t.found[n]})
	}
	if t.edited != nil {
		for _, o := range t.edited.originals {
			here = append(here, changeHere{at: o.old, own: o})
		}
		if r.toAfter = t.edited.changes; t.now != t.edited.after {
			r.toNow = mappingOf(diff(t.edited.after, t.now))
		}
	}
	slices.SortStableFunc(here, func(a, b changeHere) int { return a.at.from - b.at.from })
	for len(here) > 0 {
		n, extent := 1, here[0].at
		for ; n < len(here) && here[n].at.from <= extent.to; n++ {
			extent.to = max(extent.to, here[n].at.to)
		}
		r.settle(here[:n], extent)
		here = here[n:]
	}
}

// settle gives a state to each copy among changes that touch.
func (r resolver) settle(here []changeHere, extent span) {
	var own, carried []changeHere
	for _, c := range here {
		if c.own != nil {
			own = append(own, c)
		} else {
			carried = append(carried, c)
		}
	}
	slices.SortStableFunc(carried, func(a, b changeHere) int { return cmp.Compare(a.uniqueChange.rank, b.uniqueChange.rank) })
	edited := r.afterOwn(own, extent)
	var pending []changeHere
	made := map[rewording]bool{}
	for _, c := range own {
		for _, w := range c.rewordings() {
			made[w] = true
		}
	}
	for _, c := range carried {
		switch {
		case !slices.ContainsFunc(c.rewordings(), func(w rewording) bool { return !made[w] }), len(own) > 0 && r.hasAlready(c, extent, edited),
			c.uniqueChange.madeIn(r.syncedFrom[r.path]), r.hasElsewhere(c):
			r.add(c, edited, Done, "", nil)
		case len(own) == 0 && r.gainedOwnVersion(c, edited):
			r.add(c, edited, Skipped, "it has gained a version of its own", nil)
		case slices.ContainsFunc(own, func(o changeHere) bool { return o.at.touches(c.at) && o.own.leavesTheCopies() }):
			// The file gave that text up, or has words of its own for it.
		default:
			pending = append(pending, c)
		}
	}
	if len(pending) == 0 {
		return
	}
	at, _ := r.toNow.follow(edited)
	line, _ := r.now.lineRange(at)
	if reason := r.skipReason(r.Plan, *pending[0].foundCopy, line); reason != "" {
		r.add(pending[0], edited, Skipped, reason, nil)
		return
	}
	if reason := r.obstacle(pending); reason != "" {
		for _, c := range pending {
			r.add(c, edited, Conflict, reason, nil)
		}
		return
	}
	if !allAgree(pending, slices.Concat(own, pending)) {
		r.contest(own, pending, extent, edited)
		return
	}
	for _, c := range pending {
		r.patch(c, made)
	}
}

// leavesTheCopies reports whether a change makes its place no copy any more.
func (o *original) leavesTheCopies() bool {
	reachesNone := o.uniqueChange == nil || !o.uniqueChange.hasCopy
	return o.own || o.removes() && reachesNone
}

// obstacle says why the target, which should get some changes, cannot be given them.
func (r resolver) obstacle(pending []changeHere) string {
	for _, c := range pending {
		if file := r.lackedFile(*c.foundCopy, r.path); file != "" {
			return "its skill has no " + file + " to link to"
		}
		if label := r.misleadingLabel(*c.foundCopy); label != "" {
			return "it has a " + label + " of its own, which leads elsewhere"
		}
	}
	return r.unwritable(r.path, true)
}

// afterOwn returns what some tokens of the base became in the edited file, given the file's own changes on them.
func (r resolver) afterOwn(own []changeHere, extent span) span {
	if len(own) == 0 {
		moved, _ := r.toAfter.follow(extent)
		return moved
	}
	first, last := own[0].own, own[len(own)-1].own
	return span{first.new.from - (first.old.from - extent.from), last.new.to + (extent.to - last.old.to)}
}

// hasAlready reports whether the target's own edit comes to the same words, or to those and more.
func (r resolver) hasAlready(c changeHere, extent, edited span) bool {
	after := r.target.edited.after
	var wanted []rune
	at := extent.from
	for _, ch := range c.changes {
		wanted = slices.Concat(wanted, r.base.levelless(span{at, c.inTarget(ch).from}), c.in.after.levelless(ch.new))
		at = c.inTarget(ch).to
	}
	wanted, has := append(wanted, r.base.levelless(span{at, extent.to})...), after.levelless(edited)
	startsSo := len(wanted) <= len(has) && slices.Equal(has[:len(wanted)], wanted)
	if startsSo && (len(wanted) == len(has) || len(wanted) > 0 && after.gapAt(edited.from+len(wanted)) >= newLine) {
		return true
	}
	added := c.added()
	return c.in.after.weight(added) >= phraseWords*wordWeight &&
		slices.ContainsFunc(after.find(c.in.after.keysOf(added)), func(s span) bool { return s.touches(edited) })
}

// hasElsewhere reports whether an undeclared copy has the sentences that a change adds, at another place.
func (r resolver) hasElsewhere(c changeHere) bool {
	b := c.in.after
	if c.evidence == declared || !c.addsSentences() || b.weight(c.added()) < 2*phraseWords*wordWeight {
		return false
	}
	added := b.keysOf(c.added())
	return len(c.in.before.find(added)) == 0 && len(r.now.find(added)) >= len(b.find(added))
}

// gainedOwnVersion reports whether the edits to an undeclared copy put most of a change's new text near the place.
func (r resolver) gainedOwnVersion(c changeHere, edited span) bool {
	if c.evidence == declared || r.target.edited == nil || r.target.edited == c.file {
		return false
	}
	return comparison{original: c.original, a: c.file.before, t: r.target.edited.after, at: edited}.hasOwnVersion(c.original.changes)
}

func (p *Plan) skip(path string, line int) string {
	if treepath.Matches(p.Except, path) {
		return reasonExcept
	}
	if slices.ContainsFunc(p.Shared, func(s corpus.Shared) bool { return s.Source == path }) {
		return "" // it is declared to be the master, even among fixtures
	}
	return p.Skip(path, line)
}

// skipReason says why a copy at a line of the target is not written, or is empty.
func (t *target) skipReason(p *Plan, fc foundCopy, line int) string {
	within, inRegion := regionAround(t.allRegions(), fc.at)
	from, _ := regionAround(fc.file.regions, fc.old)
	switch reason := p.skip(t.path, line); {
	case reason != "":
		return reason
	case t.midMerge:
		return reasonMerging
	case inRegion && within.name != from.name && fc.evidence < known:
		return reasonRegion
	}
	return ""
}

// contest records a conflict, unless the file that wins them is party to it, or one side is only what a sync wrote.
func (r resolver) contest(own, pending []changeHere, extent, edited span) {
	wins := func(c changeHere) bool {
		o := c.madeBy()
		return r.wins(o.file.Path) || o.uniqueChange != nil && r.wins(o.uniqueChange.originals[0].file.Path)
	}
	here := slices.Concat(own, pending)
	byHand := func(c changeHere) bool {
		o := c.madeBy()
		leader := r.byPath[r.syncedFrom[o.file.Path]]
		return !o.file.synced() || leader != nil && !leader.synced() || o.uniqueChange != nil && o.uniqueChange.byHand()
	}
	edits := slices.DeleteFunc(slices.Clone(here), func(c changeHere) bool { return !byHand(c) })
	if !slices.ContainsFunc(here, wins) && allAgree(edits, edits) {
		wins = byHand
	}
	var uniques []*uniqueChange
	var winners []changeHere
	for _, c := range here {
		if wins(c) {
			winners = append(winners, c)
		} else if d := c.madeBy().uniqueChange; d != nil {
			uniques = append(uniques, d)
		}
	}
	at, intact := r.toNow.follow(edited)
	switch {
	case !intact: // it has been rewritten since
	case len(winners) == 0 && len(own) > 0 && !slices.ContainsFunc(pending, func(c changeHere) bool { return c.evidence == declared }):
		r.add(pending[0], edited, Skipped, reasonOwnWords, nil)
	case len(winners) == 0:
		r.conflicted = append(r.conflicted, uniques...)
		reason := reasonContests
		if len(own) > 0 {
			reason = merge.EditedDifferently
		}
		r.add(pending[0], edited, Conflict, reason, nil)
		r.copies[len(r.copies)-1].contested = true
	case winners[0].own != nil:
		r.overruled = append(r.overruled, uniques...)
	default:
		r.overruled = append(r.overruled, uniques...)
		r.add(winners[0], edited, Patch, "", []splice.Edit{r.overrule(winners, extent, at)})
	}
}

// overrule returns a patch that puts the base back at a place, with the winners' changes made to it.
func (r resolver) overrule(winners []changeHere, extent, at span) splice.Edit {
	var patches []splice.Edit
	for _, c := range winners {
		for _, ch := range c.changes {
			patches = append(patches, r.render(c.foundCopy, ch, r.base, c.inTarget(ch)))
		}
	}
	text := splice.ApplyWithin(r.base.source, r.base.withGaps(extent), splice.Disjoint(patches))
	return splice.Edit{Span: r.now.withGaps(at), Text: withLineEnds(text, segment.LineEnd(r.now.source))}
}

// patch adds the changes of a change that have not been made yet.
func (r resolver) patch(c changeHere, made map[rewording]bool) {
	var patches []splice.Edit
	for n, w := range c.rewordings() {
		if made[w] {
			continue
		}
		edited, _ := r.toAfter.follow(w.at)
		at, intact := r.toNow.follow(edited)
		if !intact {
			return
		}
		if p := r.render(c.foundCopy, c.changes[n], r.now, at); p.Text != r.now.source[p.Start:p.End] {
			made[w], patches = true, append(patches, p)
		}
	}
	if edited, _ := r.toAfter.follow(c.at); len(patches) > 0 {
		r.add(c, edited, Patch, "", patches)
	}
}

func (r resolver) add(c changeHere, edited span, state State, reason string, patches []splice.Edit) {
	at, _ := r.toNow.follow(edited)
	r.copies = append(r.copies, Copy{Place: r.now.place(r.path, at), State: state, Reason: reason, patches: patches, original: c.original})
}
