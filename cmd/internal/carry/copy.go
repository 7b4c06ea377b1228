package carry

import (
	"slices"
	"strings"
)

// evidence is why a place counts as a copy.
type evidence uint8

const (
	tooLittle    evidence = iota // it is none, unless it shares a passage with another copy
	sameSentence                 // it is the same sentence, which counts only if enough files have it
	sharedText                   // enough text around it is shared
	known                        // it is a twin, or a region of the same name
	declared                     // the configuration says so
)

const (
	sentenceWeight = 9 * wordWeight
	sentenceFiles  = 3
	// sectionWeight is how much must be shared on each side for a heading to be inside shared text.
	sectionWeight = 6 * wordWeight
)

// A comparison is an original beside a place that has its old words.
type comparison struct {
	*original
	a, t        *text // the original's file before the edit, and the other one
	at          span
	left, right side
}

// A side is what two places share in one direction.
type side struct {
	tokens int // that are the same, from the place on
	exact  int // their weight
	near   int // the weight of all that is shared, less the differences in between
}

func compare(o *original, t *text, at span) comparison {
	c := comparison{original: o, a: o.file.before, t: t, at: at}
	c.left, c.right = c.extend(o.old.from-1, at.from-1, -1), c.extend(o.old.to, at.to, +1)
	return c
}

// extend walks away from the place, stepping over short differences. Text that
// the edit took away is no reason to take more from a copy.
func (c comparison) extend(i, j, step int) (s side) {
	const far, longestDifference, resumeTokens = 400, 16, 4
	same := func(i, j int) bool {
		return c.a.body <= i && c.t.body <= j && sameKey(c.a, i, c.t, j)
	}
	resumes := func(i, j int) bool {
		weight := 0
		for n := range resumeTokens {
			if !same(i+n*step, j+n*step) {
				return false
			}
			weight += int(c.a.tokens[i+n*step].weight)
		}
		return weight >= 2*wordWeight
	}
	score, unbroken := 0, true
	shortens := c.file.gone != nil && c.file.after.weight(c.new) < c.a.weight(c.old)
walk:
	for range far {
		if same(i, j) {
			if shortens && c.file.gone[i] {
				break
			}
			score += int(c.a.tokens[i].weight)
			if s.near, i, j = max(s.near, score), i+step, j+step; unbroken {
				s.tokens, s.exact = s.tokens+1, score
			}
			continue
		}
		for length := 1; length <= longestDifference && score > -2*longestDifference; length++ {
			for other := range length + 1 {
				for _, skip := range [2][2]int{{length, other}, {other, length}} {
					if resumes(i+skip[0]*step, j+skip[1]*step) {
						i, j, score, unbroken = i+skip[0]*step, j+skip[1]*step, score-length*wordWeight*3/4, false
						continue walk
					}
				}
			}
		}
		break
	}
	return s
}

func (c comparison) sharesPassage(minWords int) bool {
	return c.a.weight(c.old)+c.left.near+c.right.near >= minWords*wordWeight
}

// foundCopy decides whether the place is a copy, and how much of the change it takes.
func (c comparison) foundCopy(minWords int, ownFile bool) (foundCopy, bool) {
	fc := foundCopy{original: c.original, in: c.file, changes: c.changes, at: c.at, evidence: sharedText}
	switch {
	case !c.fits(), c.removesCopy(minWords), ownFile && !c.repeatsItself(minWords):
		return fc, false
	case c.sharesPassage(minWords):
	case c.sameWhole(c.a.sentences(c.old)), c.sameWhole(c.a.blocks(c.old)):
		fc.evidence = sameSentence
	case c.sharesPassage(minWords / 3):
		fc.evidence = tooLittle
	default:
		return fc, false
	}
	fc.changes = c.withinShared(minWords)
	return fc, len(fc.changes) > 0 && !c.hasOwnVersion(fc.changes)
}

// sameWhole reports whether a sentence or item around the change is long enough to count, and is all there.
func (c comparison) sameWhole(whole span) bool {
	there := whole.shift(c.at.from - c.old.from)
	allThere := c.left.tokens >= c.old.from-whole.from && c.right.tokens >= whole.to-c.old.to
	return allThere && c.t.opensAt(there.from) && c.t.opensAt(there.to) && c.a.weight(whole) >= sentenceWeight
}

// repeatsItself reports whether another place in the same file is a copy, and
// not just the next of many entries that are built alike.
func (c comparison) repeatsItself(minWords int) bool {
	block := c.a.blocks(c.old)
	long := c.left.exact+c.right.exact >= 2*minWords*wordWeight
	return c.old.len() > 0 && c.sameWhole(block) && (long || c.a.weight(block) >= minWords*wordWeight)
}

// isCopyOfAnotherPlace reports whether the place is more like another one in the edited file, which did not get this change.
// Those are at the given offsets from the original.
func (c comparison) isCopyOfAnotherPlace(offsets []int, minWords int) bool {
	for _, by := range offsets {
		other := c.old.shift(by)
		if by == 0 || other.from < c.a.body || other.to > len(c.a.keys) || !slices.Equal(c.a.keysOf(other), c.a.keysOf(c.old)) {
			continue
		}
		otherPlace := compare(&original{changeGroup: changeGroup{change: change{old: other, new: c.new}}, file: c.file}, c.t, c.at)
		if otherPlace.left.near+otherPlace.right.near <= c.left.near+c.right.near {
			continue
		}
		_, unedited := c.file.changes.follow(other)
		if fc, getsIt := compare(c.original, c.a, other).foundCopy(minWords, true); !getsIt || fc.evidence == tooLittle || !unedited {
			return true
		}
	}
	return false
}

// fits reports whether the new words would read there as they do at the original:
// a whole word, sentence or block stands in for a whole one, and a few words
// have the same neighbours.
func (c comparison) fits() bool {
	b := c.file.after
	startsBlock := c.a.gapAt(c.old.from) >= newLine && b.gapAt(c.new.from) >= newLine
	endsBlock := c.a.gapAt(c.old.to) >= newLine && b.gapAt(c.new.to) >= newLine
	addsBlocks := breaks(c.a, c.old) != breaks(b, c.new) || startsBlock && (c.old.len() == 0 || c.new.len() == 0)
	midBlock := startsBlock && c.t.gapAt(c.at.from) < newLine || endsBlock && c.t.gapAt(c.at.to) < newLine
	if addsBlocks && midBlock {
		return false
	}
	if c.old.len() == 1 && c.new.len() == 1 && c.a.tokens[c.old.from].kind == heading && b.tokens[c.new.from].kind == heading {
		// A heading's level is the file's own, unless the heading above is shared too.
		if !slices.Equal(c.a.keysOf(c.a.headingAbove(c.old.from)), c.t.keysOf(c.t.headingAbove(c.at.from))) {
			return false
		}
	}
	renests := c.replaces() && c.a.tokens[c.old.from].depth != b.tokens[c.new.from].depth
	if renests && c.a.stepIn(c.old.from) != c.t.stepIn(c.at.from) {
		return false // the copy nests that item in its own way
	}
	return c.indentedAlike() && c.neighbours(c.left, c.old.from, c.at.from, -1) && c.neighbours(c.right, c.old.to, c.at.to, +1)
}

// indentedAlike reports, for an edit that indents code anew, whether the place is indented as the original was.
func (c comparison) indentedAlike() bool {
	b := c.file.after
	if !c.replaces() || !c.a.tokens[c.old.from].code {
		return true
	}
	if !slices.Equal(c.a.keysOf(c.old), b.keysOf(c.new)) && c.a.indent(c.old.from) == b.indent(c.new.from) {
		return true
	}
	margin := func(t *text, i int) int {
		for i > 0 && t.tokens[i].code {
			i--
		}
		return len(t.indent(t.blocks(span{i, i + 1}).from))
	}
	shift := margin(c.t, c.at.from) - margin(c.a, c.old.from)
	for n := range c.old.len() {
		if i, j := c.old.from+n, c.at.from+n; c.a.gapAt(i) >= newLine && (c.t.gapAt(j) < newLine || len(c.t.indent(j))-len(c.a.indent(i)) != shift) {
			return false
		}
	}
	return true
}

// neighbours reports whether the next word is the same, or the sentence ends at the same point.
func (c comparison) neighbours(s side, i, j, step int) bool {
	for n := 0; n <= s.tokens; n++ {
		here, there := i+n*step, j+n*step
		if c.a.opensAt(here) && c.t.opensAt(there) {
			return true
		}
		passed := span{min(i, here), max(i, here)}
		if c.a.weight(passed) >= wordWeight && (c.a.gapAt(here) != glued || c.a.weight(passed) >= 3*wordWeight) {
			return true
		}
	}
	return false
}

// removesCopy reports whether the edit took the shared text out of its file, as opposed to out of the text.
func (c comparison) removesCopy(minWords int) bool {
	if c.a.headingsIn(c.old) > c.file.after.headingsIn(c.new) && (c.right.near < sectionWeight || c.removes() && c.left.near < sectionWeight) {
		return true
	}
	return c.removes() && c.left.near+c.right.near < min(c.a.weight(c.old)/2, minWords*wordWeight)
}

// withinShared cuts off what the edit added beside the shared text rather than in it.
func (c comparison) withinShared(minWords int) []change {
	b, changes := c.file.after, slices.Clone(c.changes)
	last := &changes[len(changes)-1]
	if c.old.len() == 0 && c.left.exact == 0 && (b.headingsIn(c.new) > 0 || !c.opensBoth()) {
		return nil
	}
	// A whole section is inside shared text only if much of that lies on each side of it.
	flanked := min(c.left.near, c.right.near) >= 2*minWords*wordWeight
	blocks := breaks(c.a, last.old)
	for i := last.new.from; i < last.new.to; i++ {
		if b.gapAt(i) < newLine || i == last.new.from && last.old.len() > 0 {
			continue
		}
		if blocks--; blocks >= 0 || b.tokens[i].code && i > last.new.from {
			continue
		}
		beside := c.right.exact == 0 && !c.closesBoth(i)
		if b.opensHeading(i) {
			beside = !flanked && (c.right.exact == 0 || b.endsSection(last.new.to) && b.blocks(span{i, i + 1}).to < last.new.to)
		}
		if !beside {
			continue
		}
		if last.new.to = i; last.old.len()+last.new.len() == 0 {
			return changes[:len(changes)-1]
		}
	}
	return changes
}

// opensBoth reports whether added text joins the head of a list or paragraph that starts there in both files.
func (c comparison) opensBoth() bool {
	b := c.file.after
	return (b.gapAt(c.new.to) < blankLine || b.continuesList(c.new.to)) && c.t.gapAt(c.at.from) >= newLine && !c.t.continuesList(c.at.from)
}

// closesBoth reports whether a block that is added at a token continues a list, or a section, which ends there in both files.
func (c comparison) closesBoth(i int) bool {
	if b := c.file.after; b.gapAt(i) < blankLine || b.continuesList(i) {
		return !c.t.continuesList(c.at.to) && (c.t.gapAt(c.at.to) >= blankLine || c.t.endsSection(c.at.to) || c.t.tokens[c.at.to].kind == fence)
	}
	return c.t.endsSection(c.at.to) && c.a.endsSection(c.old.to)
}

// continuesList reports whether a token is an item that follows another.
func (t *text) continuesList(i int) bool {
	return 0 < i && i < len(t.tokens) && t.tokens[i].kind == item && t.tokens[t.blocks(span{i - 1, i}).from].kind == item
}

// stepIn returns how much deeper an item is than the one just above, or 0.
func (t *text) stepIn(i int) int {
	if !t.continuesList(i) {
		return 0
	}
	return int(t.tokens[i].depth) - int(t.tokens[t.blocks(span{i - 1, i}).from].depth)
}

// headingAbove is empty if there is none.
func (t *text) headingAbove(i int) span {
	n, _ := slices.BinarySearch(t.headings(), i)
	if n == 0 {
		return span{}
	}
	return t.blocks(span{t.headings()[n-1], t.headings()[n-1] + 1})
}

func (t *text) endsSection(i int) bool {
	return i == len(t.tokens) || t.opensHeading(i) || t.tokenText(i) == "---" || t.closesTag(i)
}

func (t *text) closesTag(i int) bool {
	return i < len(t.tokens) && strings.HasPrefix(t.source[t.tokens[i].start:], "</")
}

// hasOwnVersion reports whether the place already has most of the added text nearby, which the original had not.
func (c comparison) hasOwnVersion(changes []change) bool {
	const nearby = 200 // tokens
	b, added := c.file.after, span{changes[0].new.from, changes[len(changes)-1].new.to}
	if b.weight(added) < c.a.weight(c.old)+phraseWords*wordWeight {
		return false
	}
	return holdsMost(c.t, c.t.widen(c.at, nearby+added.len()), b, added) && !holdsMost(c.a, c.a.widen(c.old, nearby+added.len()), b, added)
}

// holdsMost reports whether a span of one text has most of the phrases of a span of another.
func holdsMost(t *text, within span, other *text, s span) bool {
	wanted := map[uint64]bool{}
	for key := range other.phrases(s) {
		wanted[key] = true
	}
	all := len(wanted)
	for key := range t.phrases(within) {
		delete(wanted, key)
	}
	return 2*len(wanted) < all
}
