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
	reasonMerging  = "has merge-conflict markers"
)

// A claim is what a placement, or the target's own edit, does to the target's base.
type claim struct {
	at         span
	*placement // nil for an edit of the target's own
	own        *origin
}

// A rewording is a change in terms that any two claims can compare.
type rewording struct {
	at  span
	new uint64
}

func (c claim) rewordings() (all []rewording) {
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

func (c claim) madeBy() *origin {
	if c.own != nil {
		return c.own
	}
	return c.origin
}

// agree reports whether two claims can both hold: they lie apart, or one is part of the other.
func agree(a, b claim) bool {
	x, y := a.rewordings(), b.rewordings()
	if len(x) > len(y) {
		x, y = y, x
	}
	return !a.at.touches(b.at) || !slices.ContainsFunc(x, func(r rewording) bool { return !slices.Contains(y, r) })
}

func allAgree(claims, others []claim) bool {
	return !slices.ContainsFunc(claims, func(c claim) bool {
		return slices.ContainsFunc(others, func(other claim) bool { return !agree(c, other) })
	})
}

// A resolver settles the claims on one target.
type resolver struct {
	*Plan
	*target
	toAfter, toNow mapping // from the base to the edited file, and on to the file as it is
}

func (p *Plan) resolve(t *target) {
	r := resolver{Plan: p, target: t}
	var claims []claim
	for n := range t.placements {
		claims = append(claims, claim{at: t.placements[n].at, placement: &t.placements[n]})
	}
	if t.edited != nil {
		for _, o := range t.edited.origins {
			claims = append(claims, claim{at: o.old, own: o})
		}
		if r.toAfter = t.edited.changes; t.now != t.edited.after {
			r.toNow = mappingOf(diff(t.edited.after, t.now))
		}
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return a.at.from - b.at.from })
	for len(claims) > 0 {
		n, extent := 1, claims[0].at
		for ; n < len(claims) && claims[n].at.from <= extent.to; n++ {
			extent.to = max(extent.to, claims[n].at.to)
		}
		r.settle(claims[:n], extent)
		claims = claims[n:]
	}
}

// settle gives a state to each placement among claims that touch.
func (r resolver) settle(claims []claim, extent span) {
	var own, carried []claim
	for _, c := range claims {
		if c.own != nil {
			own = append(own, c)
		} else {
			carried = append(carried, c)
		}
	}
	slices.SortStableFunc(carried, func(a, b claim) int { return cmp.Compare(a.delta.rank, b.delta.rank) })
	edited := r.afterOwn(own, extent)
	var pending []claim
	made := map[rewording]bool{}
	for _, c := range own {
		for _, w := range c.rewordings() {
			made[w] = true
		}
	}
	for _, c := range carried {
		switch {
		case !slices.ContainsFunc(c.rewordings(), func(w rewording) bool { return !made[w] }), len(own) > 0 && r.hasAlready(c, extent, edited),
			c.delta.madeIn(r.follows[r.path]):
			r.add(c, edited, Done, "", nil)
		case slices.ContainsFunc(own, func(o claim) bool {
			return o.at.touches(c.at) && (o.own.own || o.own.removes() && (o.own.delta == nil || !o.own.delta.placed))
		}):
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
	if reason := r.skipReason(r.Plan, *pending[0].placement, line); reason != "" {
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

// obstacle says why the target, which should get some changes, cannot be given them.
func (r resolver) obstacle(pending []claim) string {
	for _, c := range pending {
		if file := r.lackedFile(*c.placement, r.path); file != "" {
			return "its skill has no " + file + " to link to"
		}
	}
	return r.unwritable(r.path, true)
}

// afterOwn returns what some tokens of the base became in the edited file, given the file's own claims on them.
func (r resolver) afterOwn(own []claim, extent span) span {
	if len(own) == 0 {
		moved, _ := r.toAfter.follow(extent)
		return moved
	}
	first, last := own[0].own, own[len(own)-1].own
	return span{first.new.from - (first.old.from - extent.from), last.new.to + (extent.to - last.old.to)}
}

// hasAlready reports whether the target's own edit comes to the same words, or to those and more.
func (r resolver) hasAlready(c claim, extent, edited span) bool {
	after := r.target.edited.after
	var wanted []rune
	at := extent.from
	for _, ch := range c.changes {
		wanted = slices.Concat(wanted, r.base.levelless(span{at, c.inTarget(ch).from}), c.in.after.levelless(ch.new))
		at = c.inTarget(ch).to
	}
	wanted, has := append(wanted, r.base.levelless(span{at, extent.to})...), after.levelless(edited)
	if len(wanted) <= len(has) && slices.Equal(has[:len(wanted)], wanted) && (len(wanted) == len(has) || len(wanted) > 0 && after.gapAt(edited.from+len(wanted)) >= newLine) {
		return true
	}
	added := c.added()
	return c.in.after.weight(added) >= phraseWords*wordWeight &&
		slices.ContainsFunc(after.find(c.in.after.keysOf(added)), func(s span) bool { return s.touches(edited) })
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

// skipReason says why a placement at a line of the target is not written, or is empty.
func (t *target) skipReason(p *Plan, pl placement, line int) string {
	within, inRegion := regionAround(t.allRegions(), pl.at)
	from, _ := regionAround(pl.file.regions, pl.old)
	switch reason := p.skip(t.path, line); {
	case reason != "":
		return reason
	case t.midMerge:
		return reasonMerging
	case inRegion && within.name != from.name && pl.tie != declared:
		return reasonRegion
	}
	return ""
}

// contest records a conflict, unless the file that wins them is party to it, or one side is only what a sync wrote.
func (r resolver) contest(own, pending []claim, extent, edited span) {
	wins := func(c claim) bool {
		o := c.madeBy()
		return r.wins(o.file.Path) || o.delta != nil && r.wins(o.delta.origins[0].file.Path)
	}
	claims := slices.Concat(own, pending)
	byHand := func(c claim) bool {
		o := c.madeBy()
		return !o.file.synced() || o.delta != nil && o.delta.byHand()
	}
	if edits := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !byHand(c) }); !slices.ContainsFunc(claims, wins) && allAgree(edits, edits) {
		wins = byHand
	}
	var deltas []*delta
	var winners []claim
	for _, c := range claims {
		if wins(c) {
			winners = append(winners, c)
		} else if d := c.madeBy().delta; d != nil {
			deltas = append(deltas, d)
		}
	}
	at, intact := r.toNow.follow(edited)
	switch {
	case !intact: // it has been rewritten since
	case len(winners) == 0:
		r.conflicted = append(r.conflicted, deltas...)
		reason := reasonContests
		if len(own) > 0 {
			reason = merge.EditedDifferently
		}
		r.add(pending[0], edited, Conflict, reason, nil)
		r.copies[len(r.copies)-1].contested = true
	case winners[0].own != nil:
		r.overruled = append(r.overruled, deltas...)
	default:
		r.overruled = append(r.overruled, deltas...)
		r.add(winners[0], edited, Patch, "", []splice.Edit{r.overrule(winners, extent, at)})
	}
}

// overrule returns a patch that puts the base back at a place, with the winners' changes made to it.
func (r resolver) overrule(winners []claim, extent, at span) splice.Edit {
	var patches []splice.Edit
	for _, c := range winners {
		for _, ch := range c.changes {
			patches = append(patches, r.render(c.placement, ch, r.base, c.inTarget(ch)))
		}
	}
	text := splice.ApplyWithin(r.base.source, r.base.withGaps(extent), splice.Disjoint(patches))
	return splice.Edit{Span: r.now.withGaps(at), Text: withLineEnds(text, segment.LineEnd(r.now.source))}
}

// patch adds the changes of a claim that have not been made yet.
func (r resolver) patch(c claim, made map[rewording]bool) {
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
		if p := r.render(c.placement, c.changes[n], r.now, at); p.Text != r.now.source[p.Start:p.End] {
			made[w], patches = true, append(patches, p)
		}
	}
	if edited, _ := r.toAfter.follow(c.at); len(patches) > 0 {
		r.add(c, edited, Patch, "", patches)
	}
}

func (r resolver) add(c claim, edited span, state State, reason string, patches []splice.Edit) {
	at, _ := r.toNow.follow(edited)
	r.copies = append(r.copies, Copy{Place: r.now.place(r.path, at), State: state, Reason: reason, patches: patches, origin: c.origin})
}
