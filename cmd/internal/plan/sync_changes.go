package plan

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/worddiff"
)

// maxRewritten is how many sentences in a row can go or be replaced. More than
// that is a copy's own text, not an old wording.
const maxRewritten = 3

// A change is one difference between a stale copy and the right one.
type change struct {
	old, new string // the words, for people and for the tests of what is a copy's own
	// The bytes from start to end of the stale copy become text.
	start, end int
	text       string
	sentence   int // the match that it lies in, or -1
	at         run // the fields of the right copy that it brings
	atEdge     bool
	addsBlocks bool
	ownItems   bool // old holds list items or table rows that the right copy lacks
	// stays marks text that only one copy has, or whose counterpart cannot be told.
	stays bool
}

// changes returns every difference, in order.
func (a *alignment) changes() []change {
	if len(a.matches) == 0 {
		return []change{a.staying(a.gap(0))}
	}
	var all []change
	for n := range len(a.matches) + 1 {
		all = append(all, a.gapChanges(n)...)
		if n < len(a.matches) && !a.stale.isFrame(a.matches[n].stale.from) {
			all = append(all, a.wordChanges(n)...)
		}
	}
	// Where one copy has items of its own, so may the other.
	if slices.ContainsFunc(all, func(c change) bool { return c.ownItems }) {
		for i := range all {
			all[i].stays = all[i].stays || all[i].addsBlocks
		}
	}
	return all
}

func (a *alignment) staying(m match) change {
	c := change{old: a.stale.text(m.stale), new: a.right.text(m.right), sentence: -1, stays: true}
	if _, whole, _ := a.stale.split(m.stale); whole.len() > 0 {
		c.ownItems = a.stale.block(whole.from).Kind == mdedit.Item || a.stale.block(whole.from).Kind == mdedit.Row
	}
	return c
}

func (a *alignment) wordChanges(n int) (changes []change) {
	m := a.matches[n]
	words := func(v version, r run) (first int, words []string) {
		first, end := v.fields(r)
		for field := first; field < end; field++ {
			words = append(words, v.Field(field))
		}
		return first, words
	}
	i, old := words(a.stale, m.stale)
	j, right := words(a.right, m.right)
	for _, d := range worddiff.Differences(old, right) {
		c := a.replacing(m, run{i + d.Start, i + d.End}, run{j + d.ReplStart, j + d.ReplEnd}, d.Start > 0 && d.ReplStart > 0)
		c.sentence = n
		changes = append(changes, c)
	}
	return changes
}

// replacing returns the change that puts some fields of the right copy in place
// of some of the stale one. Both are in, or next to, the blocks of match m. If
// one side has none, they are joined to the field before, or else to the one after.
func (a *alignment) replacing(m match, old, right run, afterField bool) change {
	s, r := a.stale, a.right
	c := change{old: s.Between(old.from, old.to), new: r.Between(right.from, right.to), at: right, sentence: -1}
	switch {
	case old.len() > 0 && right.len() > 0:
		c.start, c.end, c.text = s.Fields[old.from].Start, s.Fields[old.to-1].End, c.new
	case old.len() > 0 && afterField && !a.breaksOnlyBefore(m, old):
		c.start, c.end = s.Fields[old.from-1].End, s.Fields[old.to-1].End
	case old.len() > 0:
		c.start, c.end = s.Fields[old.from].Start, s.Fields[old.to].Start
	case afterField:
		c.start, c.text = s.Fields[old.from-1].End, r.Text[r.Fields[right.from-1].End:r.Fields[right.to-1].End]
		c.end = c.start
	default:
		c.start, c.text = s.Fields[old.from].Start, r.Text[r.Fields[right.from].Start:r.Fields[right.to].Start]
		c.end = c.start
	}
	from, to := r.block(m.right.from), s.block(m.stale.from)
	isOneLine := func(v version, b mdedit.Block) bool { return strings.Count(v.Text[b.Start:b.End], "\n") == 1 }
	if isOneLine(s, to) && !isOneLine(r, from) && to.End-to.Start > len(r.Text[from.Start:from.End])/strings.Count(r.Text[from.Start:from.End], "\n")*3/2 {
		c.text = strings.ReplaceAll(c.text, "\n"+from.Hang, " ") // this copy is not wrapped
	}
	c.text = strings.ReplaceAll(c.text, "\n"+from.Hang, "\n"+to.Hang)
	if space := strings.LastIndexByte(c.text, ' '); space > 0 && strings.Contains(c.old, "\n") && !strings.Contains(c.text, "\n") && to.Kind <= mdedit.Item {
		c.text = c.text[:space] + "\n" + to.Hang + c.text[space+1:] // this copy is
	}
	return c
}

// breaksOnlyBefore reports whether some fields start a line and do not end it.
func (a *alignment) breaksOnlyBefore(m match, old run) bool {
	s := a.stale
	return old.to < len(s.Fields) && s.Fields[old.to].Start < s.block(m.stale.from).End &&
		strings.Contains(s.Between(old.from-1, old.to), "\n") && !strings.Contains(s.Between(old.to-1, old.to+1), "\n")
}

// split cuts a gap into the rest of the block before it, whole blocks, and the start of the block after it.
func (v version) split(gap run) (tail, whole, head run) {
	whole = gap
	for whole.len() > 0 && v.blockOf(whole.from) == v.blockOf(gap.from-1) {
		whole.from++
	}
	for whole.len() > 0 && v.blockOf(whole.to-1) == v.blockOf(gap.to) {
		whole.to--
	}
	return run{gap.from, whole.from}, whole, run{whole.to, gap.to}
}

// gapChanges returns the differences between match n and the one before it.
// Whole blocks that only the stale copy has are its own, and so is whatever it
// has beyond the first or the last match.
func (a *alignment) gapChanges(n int) (changes []change) {
	gap, atEdge := a.gap(n), n == 0 || n == len(a.matches)
	if gap.isEmpty() {
		return nil
	}
	if atEdge && gap.stale.len() > 0 || a.hasMoved(n) {
		return []change{a.staying(gap)}
	}
	staleTail, staleWhole, staleHead := a.stale.split(gap.stale)
	rightTail, rightWhole, rightHead := a.right.split(gap.right)
	if m := (match{staleTail, rightTail}); !m.isEmpty() {
		changes = append(changes, a.rewriting(a.matches[n-1], m, true))
	}
	if m := (match{staleWhole, rightWhole}); m.stale.len() > 0 {
		changes = append(changes, a.staying(m))
	} else if m.right.len() > 0 {
		changes = append(changes, a.adding(n, m))
	}
	if m := (match{staleHead, rightHead}); !m.isEmpty() {
		changes = append(changes, a.rewriting(a.matches[n], m, false))
	}
	for i := range changes {
		// One more sentence in a shared list item is still inside the shared text.
		changes[i].atEdge = atEdge && (changes[i].addsBlocks || a.right.block(gap.right.from).Kind != mdedit.Item)
	}
	return changes
}

// rewriting returns the change to the sentences m, which follow or precede a match in its blocks.
func (a *alignment) rewriting(beside, m match, follows bool) change {
	if m.stale.len() > maxRewritten {
		return a.staying(m)
	}
	fields := func(v version, r, beside run) run {
		from, to := v.fields(beside)
		switch {
		case r.len() > 0:
			from, to = v.fields(r)
		case follows:
			from = to
		default:
			to = from
		}
		return run{from, to}
	}
	return a.replacing(beside, fields(a.stale, m.stale, beside.stale), fields(a.right, m.right, beside.right), follows)
}

// adding returns the change that brings the whole blocks of m into gap n, if the
// two copies are built alike on both sides of it.
func (a *alignment) adding(n int, m match) change {
	s, r := a.stale, a.right
	neighbours := a.matches[max(n-1, 0):min(n+1, len(a.matches))]
	depth := func(m match) int { return len(s.block(m.stale.from).Lead) - len(r.block(m.right.from).Lead) }
	blocks := r.Blocks[r.blockOf(m.right.from) : r.blockOf(m.right.to-1)+1]
	if slices.ContainsFunc(neighbours, func(m match) bool { return s.block(m.stale.from).Kind != r.block(m.right.from).Kind }) ||
		len(neighbours) == 2 && (s.blockOf(neighbours[0].stale.from) == s.blockOf(neighbours[1].stale.from) || depth(neighbours[0]) != depth(neighbours[1])) ||
		slices.ContainsFunc(blocks, func(b mdedit.Block) bool { return b.Kind == mdedit.Frame && r.Text[b.Start+len(b.Lead)] != '|' }) {
		return a.staying(m)
	}
	c := change{new: r.text(m.right), sentence: -1, addsBlocks: true}
	c.at.from, c.at.to = r.fields(m.right)
	done := blocks[0].Start
	if c.start = s.block(neighbours[0].stale.from).Start; n > 0 {
		c.start, done = s.block(neighbours[0].stale.from).End, r.block(neighbours[0].right.from).End
	}
	for _, b := range blocks {
		model := a.modelFor(b, max(n-1, 0))
		c.text, done = c.text+r.Text[done:b.Start]+r.Fit(b, r.block(model.right.from), s.block(model.stale.from)), b.End
	}
	if c.end = c.start; n == 0 {
		c.text += r.Text[done:r.block(neighbours[0].right.from).Start]
	}
	return c
}

// modelFor returns the match nearest to the nth whose block in the right copy is of a kind with b.
func (a *alignment) modelFor(b mdedit.Block, n int) match {
	for distance := range a.matches {
		for _, i := range []int{n - distance, n + distance} {
			if i >= 0 && i < len(a.matches) {
				if other := a.right.block(a.matches[i].right.from); other.Lead == b.Lead && other.Kind == b.Kind && other.Marker.Ordered() == b.Marker.Ordered() {
					return a.matches[i]
				}
			}
		}
	}
	return a.matches[n]
}

// applied returns the stale copy with the changes that do not stay.
func (a *alignment) applied(changes []change) string {
	var text strings.Builder
	done, renumber := 0, false
	for _, c := range changes {
		if !c.stays {
			text.WriteString(a.stale.Text[done:max(c.start, done)] + c.text)
			done, renumber = max(c.end, done), renumber || c.addsBlocks
		}
	}
	text.WriteString(a.stale.Text[done:])
	if renumber && a.stale.Renumbered() == a.stale.Text { // a list that says 1. throughout stays so
		return mdedit.Cut(text.String()).Renumbered()
	}
	return text.String()
}
