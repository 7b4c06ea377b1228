package carry

import (
	"slices"

	"dedupe/segment/prose"
)

// A change replaces tokens of one text with tokens of another. Either side may be empty.
type change struct{ old, new span }

// replaces reports whether the change is neither an insertion nor a deletion.
func (c change) replaces() bool { return c.old.len() > 0 && c.new.len() > 0 }

// A changeGroup is changes so close together that a copy takes all or none. The
// spans run from the first to the last.
type changeGroup struct {
	change
	changes []change
}

const (
	// apart is how much unchanged text makes two changes separate matters.
	apart = 3 * wordWeight
	// maxPairings bounds the comparisons that pair old sentences with new ones in one place.
	maxPairings = 40_000
)

// A differ finds what changed from a to b: first by sentence, so that a stray
// full stop or "the" cannot join unrelated sentences together, then by word.
type differ struct {
	a, b      *text
	groups    []changeGroup
	anyIndent bool          // lines of code can be versions of each other however they are indented
	spacings  []changeGroup // one for each sentence in which only spaces came or went
}

func diff(a, b *text) []changeGroup {
	d := differ{a: a, b: b}
	oldStarts, oldKeys := sentenceKeys(a)
	newStarts, newKeys := sentenceKeys(b)
	runs, free := prose.KeyDifferences(oldKeys, newKeys), 0
	for n, run := range runs {
		old, new, limit := span{run.Start, run.End}, span{run.ReplStart, run.ReplEnd}, len(oldKeys)
		if n+1 < len(runs) {
			limit = runs[n+1].Start
		}
		by := 0
		if old.len() == 0 {
			by = slide(b, newStarts, newKeys, new, old.from-free, limit-old.to)
		} else if new.len() == 0 {
			by = slide(a, oldStarts, oldKeys, old, old.from-free, limit-old.to)
		}
		old, new = old.shift(by), new.shift(by)
		d.compare(oldStarts[old.from:old.to+1], newStarts[new.from:new.to+1])
		free = old.to
	}
	groups := joinRewrites(a, d.groups)
	all := slices.Clone(groups)
	for _, s := range d.spacings { // they stand alone, so that they hold no words back
		n, _ := slices.BinarySearchFunc(groups, s.old.from, func(s changeGroup, from int) int { return s.old.to - from })
		if n == len(groups) || !groups[n].old.touches(s.old) {
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, func(a, b changeGroup) int { return a.old.from - b.old.from })
	return all
}

// joinRewrites makes one group of those that rewrite much of a paragraph or
// item between them. What one drops, another may say in other words.
func joinRewrites(a *text, groups []changeGroup) (all []changeGroup) {
	for len(groups) > 0 {
		block, n, changed := a.blocks(groups[0].old), 0, 0
		for ; n < len(groups) && (n == 0 || groups[n].old.from < block.to && block.holds(groups[n].old)); n++ {
			for _, c := range groups[n].changes {
				changed += a.weight(c.old)
			}
		}
		if n > 1 && 5*changed >= 2*a.weight(block) {
			all = append(all, joined(groups[:n]))
		} else {
			all = append(all, groups[:n]...)
		}
		groups = groups[n:]
	}
	return all
}

func joined(groups []changeGroup) changeGroup {
	first, last := groups[0], groups[len(groups)-1]
	return changeGroup{change{span{first.old.from, last.old.to}, span{first.new.from, last.new.to}}, mappingOf(groups)}
}

// slide returns how far to move a run of added or removed sentences that could
// as well start elsewhere, so that it starts and ends where blocks do.
func slide(t *text, starts []int, keys []rune, run span, up, down int) (best int) {
	score := func(by int) (sum int) {
		for _, i := range []int{starts[run.from+by], starts[run.to+by]} {
			if i == len(t.tokens) || !t.tokens[i].code {
				sum += int(min(t.gapAt(i), blankLine))
			}
			if t.closesTag(i) {
				sum--
			} else if t.endsSection(i) {
				sum++
			}
		}
		return sum
	}
	for by := -1; by >= -up && keys[run.from+by] == keys[run.to+by]; by-- {
		if score(by) > score(best) {
			best = by
		}
	}
	for by := 1; by <= down && keys[run.from+by-1] == keys[run.to+by-1]; by++ {
		if score(by) > score(best) {
			best = by
		}
	}
	return best
}

// sentenceKeys returns where each sentence starts, and the end of the last. The
// key of a line of code includes its indentation, which may be its meaning.
func sentenceKeys(t *text) (starts []int, keys []rune) {
	starts = append(slices.Clone(t.sentenceStarts()), len(t.tokens))
	margin := 0
	for n, from := range starts[:len(starts)-1] {
		key := rune(fingerprint(t.keys[from:starts[n+1]])) + rune(t.tokens[from].depth)
		for i := from + 1; i < starts[n+1]; i++ {
			if t.gapAt(i) == glued {
				key = 31*key + rune(i-from)
			}
		}
		if token := t.tokens[from]; token.code {
			key += rune(len(t.indent(from)) - margin)
		} else if token.kind == fence {
			margin = len(t.indent(from))
		}
		keys = append(keys, key)
	}
	return starts, keys
}

// compare records how a run of sentences, given by their bounds, became another.
func (d *differ) compare(old, new []int) {
	whole := change{span{old[0], old[len(old)-1]}, span{new[0], new[len(new)-1]}}
	if d.same(whole) && !d.inCode(whole) || d.a.excerpt(whole.old) == d.b.excerpt(whole.new) && !d.reindented(whole) {
		d.respace(whole) // or only the breaks between sentences moved, or a fence that makes them code
		return
	}
	at := change{span{old[0], old[0]}, span{new[0], new[0]}}
	for _, pair := range d.pairSentences(old, new) {
		d.replace(change{span{at.old.to, pair.old.from}, span{at.new.to, pair.new.from}})
		d.reword(pair)
		at = pair
	}
	d.replace(change{span{at.old.to, whole.old.to}, span{at.new.to, whole.new.to}})
}

func (d *differ) same(c change) bool { return slices.Equal(d.a.keysOf(c.old), d.b.keysOf(c.new)) }

func (d *differ) inCode(c change) bool {
	return c.old.len() > 0 && d.a.tokens[c.old.from].code || c.new.len() > 0 && d.b.tokens[c.new.from].code
}

func (d *differ) reindented(c change) bool {
	return d.inCode(c) && c.old.len() > 0 && c.new.len() > 0 && d.a.indent(c.old.from) != d.b.indent(c.new.from)
}

// renested reports whether two tokens are items at different depths.
func (d *differ) renested(i, j int) bool {
	old, new := d.a.tokens[i].depth, d.b.tokens[j].depth
	return min(old, new) > 0 && old != new
}

// pairSentences matches, in order, the sentences that are rewordings of each other.
func (d *differ) pairSentences(old, new []int) []change {
	const alike = 0.5
	rows, columns := len(old)-1, len(new)-1
	if rows*columns == 0 || rows*columns > maxPairings {
		return nil
	}
	oldWords, newWords := wordSets(d.a, old), wordSets(d.b, new)
	pair := func(i, j int) change { return change{span{old[i], old[i+1]}, span{new[j], new[j+1]}} }
	best := make([]float64, (rows+1)*(columns+1))
	at := func(i, j int) *float64 { return &best[i*(columns+1)+j] }
	for i := rows - 1; i >= 0; i-- {
		for j := columns - 1; j >= 0; j-- {
			*at(i, j) = max(*at(i+1, j), *at(i, j+1))
			if score := likeness(oldWords[i], newWords[j]); score >= alike && (d.anyIndent || !d.reindented(pair(i, j))) {
				*at(i, j) = max(*at(i, j), *at(i+1, j+1)+score)
			}
		}
	}
	var pairs []change
	for i, j := 0, 0; i < rows && j < columns; {
		switch *at(i, j) {
		case *at(i+1, j):
			i++
		case *at(i, j+1):
			j++
		default:
			pairs, i, j = append(pairs, pair(i, j)), i+1, j+1
		}
	}
	return pairs
}

// wordSets returns the words of each sentence.
func wordSets(t *text, bounds []int) [][]rune {
	sets := make([][]rune, len(bounds)-1)
	for n := range sets {
		sets[n] = t.words(span{bounds[n], bounds[n+1]})
	}
	return sets
}

// words returns, sorted, the keys of a span that are not mere signs.
func (t *text) words(s span) (keys []rune) {
	for i := s.from; i < s.to; i++ {
		if t.tokens[i].weight > 0 || t.tokens[i].kind != word {
			keys = append(keys, t.keys[i])
		}
	}
	slices.Sort(keys)
	return keys
}

// likeness is the share of their words that two sorted lists have in common.
func likeness(a, b []rune) float64 {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared, i, j = shared+1, i+1, j+1
		}
	}
	return 2 * float64(shared) / float64(max(len(a)+len(b), 1))
}

// reword records the changes inside one sentence. If they are much of it, they stand or fall together.
func (d *differ) reword(pair change) {
	if d.same(pair) {
		d.respace(pair)
		return
	}
	var changes []change
	if d.renested(pair.old.from, pair.new.from) {
		changes = append(changes, change{span{pair.old.from, pair.old.from + 1}, span{pair.new.from, pair.new.from + 1}})
		pair.old.from, pair.new.from = pair.old.from+1, pair.new.from+1
	}
	changed := 0
	for _, run := range prose.KeyDifferences(d.a.keysOf(pair.old), d.b.keysOf(pair.new)) {
		c := change{span{run.Start, run.End}.shift(pair.old.from), span{run.ReplStart, run.ReplEnd}.shift(pair.new.from)}
		// Signs that happen to recur are no common ground.
		if n := len(changes) - 1; n >= 0 && d.a.weight(span{changes[n].old.to, c.old.from}) == 0 {
			changes[n].old.to, changes[n].new.to = c.old.to, c.new.to
		} else {
			changes = append(changes, c)
		}
		changed += d.a.weight(c.old) + d.b.weight(c.new)
	}
	rewritten := 3*changed > d.a.weight(pair.old)+d.b.weight(pair.new)
	for n, c := range changes {
		d.add(c, rewritten && n > 0)
	}
}

// respace records, in words that stayed the same, each item that changed its depth
// and each space that came or went within a line.
func (d *differ) respace(c change) {
	if !d.same(c) {
		return
	}
	joins := false
	for n := range c.old.len() {
		i, j := c.old.from+n, c.new.from+n
		one, old, new := change{span{i, i + 1}, span{j, j + 1}}, d.a.gapAt(i), d.b.gapAt(j)
		joins = joins && !d.a.opensAt(i)
		switch {
		case d.renested(i, j):
			d.add(one, false)
		case n == 0, old == new, max(old, new) != spaced, d.a.inTable(i), d.a.tokens[i-1].kind != word:
		case joins:
			last := &d.spacings[len(d.spacings)-1]
			last.old.to, last.new.to, last.changes[0].old.to, last.changes[0].new.to = i+1, j+1, i+1, j+1
		default:
			d.spacings, joins = append(d.spacings, changeGroup{one, []change{one}}), true
		}
	}
}

// replace records sentences that were removed, added or wholly replaced.
func (d *differ) replace(c change) {
	if d.reindented(c) || d.same(c) && d.inCode(c) {
		d.add(c, false)
		return
	}
	for c.old.len() > 0 && c.new.len() > 0 && d.a.keys[c.old.from] == d.b.keys[c.new.from] && !d.renested(c.old.from, c.new.from) {
		c.old.from, c.new.from = c.old.from+1, c.new.from+1
	}
	// A shared ending stays only if it ends the same block.
	for c.old.len() > 0 && c.new.len() > 0 && d.a.keys[c.old.to-1] == d.b.keys[c.new.to-1] && breaks(d.a, c.old) == breaks(d.b, c.new) {
		c.old.to, c.new.to = c.old.to-1, c.new.to-1
	}
	if c.old.len()+c.new.len() > 0 {
		d.add(c, false)
	}
}

// breaks counts the blocks that begin inside a span.
func breaks(t *text, s span) (n int) {
	for i := s.from + 1; i < s.to; i++ {
		if t.gapAt(i) >= newLine {
			n++
		}
	}
	return n
}

// add puts a change in the last group if it is near, and else in a new one.
func (d *differ) add(c change, together bool) {
	if len(d.groups) == 0 {
		d.groups = append(d.groups, changeGroup{c, []change{c}})
		return
	}
	last := &d.groups[len(d.groups)-1]
	between := span{last.old.to, c.old.from}
	oneBlock := d.b.gapAt(last.new.to) < newLine && breaks(d.b, span{last.new.to, min(c.new.from+1, len(d.b.tokens))}) == 0
	switch final := &last.changes[len(last.changes)-1]; {
	case between.len() == 0:
		final.old.to, final.new.to = c.old.to, c.new.to
	case together, d.a.weight(between) < apart && (oneBlock || d.inCode(c) && c.old.from >= d.a.body):
		last.changes = append(last.changes, c)
	default:
		d.groups = append(d.groups, changeGroup{c, []change{c}})
		return
	}
	last.old.to, last.new.to = c.old.to, c.new.to
}

// A mapping follows tokens from one version of a text to another.
type mapping []change

func mappingOf(groups []changeGroup) mapping {
	var m mapping
	for _, s := range groups {
		m = append(m, s.changes...)
	}
	return m
}

// follow returns where a span went, and whether nothing inside it changed. A
// span that changed takes in all the changes that it touches.
func (m mapping) follow(s span) (span, bool) {
	n, _ := slices.BinarySearchFunc(m, s.from, func(c change, from int) int { return c.old.to - from })
	moved, intact := s, true
	if n > 0 {
		moved = s.shift(m[n-1].new.to - m[n-1].old.to)
	}
	for ; n < len(m) && m[n].old.from <= s.to; n++ {
		switch c := m[n]; {
		case c.old.to == s.from && (s.len() > 0 || c.old.len() > 0):
			moved = s.shift(c.new.to - c.old.to)
		case c.old.from == s.to && (s.len() > 0 || c.old.len() > 0):
		default:
			intact, moved.from, moved.to = false, min(moved.from, c.new.from), max(s.to, c.old.to)+c.new.to-c.old.to
		}
	}
	return moved, intact
}
