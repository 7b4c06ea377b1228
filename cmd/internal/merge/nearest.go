package merge

import (
	"maps"
	"math"
	"slices"
	"strings"
)

// A phraseSet is the runs of three words in a text, however that is wrapped.
type phraseSet map[[3]string]bool

func phrasesOf(text string) phraseSet {
	set, last := phraseSet{}, [3]string{}
	for word := range strings.FieldsSeq(Plain(text)) {
		last = [3]string{last[1], last[2], word}
		set[last] = true
	}
	return set
}

func (s phraseSet) shared(other phraseSet) (n int) {
	for phrase := range s {
		if other[phrase] {
			n++
		}
	}
	return n
}

// Related reports whether one text may have been made from the other: they share a third of the shorter one's phrases.
func Related(a, b string) bool {
	x, y := phrasesOf(a), phrasesOf(b)
	return 3*x.shared(y) > min(len(x), len(y))
}

// Distance counts the phrases that only one of two texts has.
func Distance(a, b string) int { return phrasesOf(a).distance(phrasesOf(b)) }

func (s phraseSet) distance(other phraseSet) int { return len(s) + len(other) - 2*s.shared(other) }

// Nearest returns the index of the version, of some that are newest first, from
// which ours was most likely made. It is no older than one that we once had. In
// doubt it is the older, since too old a base gives a conflict, and too new a one
// would pass a change off as ours.
func Nearest(versions []File, ours File, onceHad func(File) bool) int {
	if n := slices.IndexFunc(versions, ours.SameData); n >= 0 {
		return n
	}
	if n := slices.IndexFunc(versions, onceHad); n >= 0 {
		versions = versions[:n+1]
	}
	own, best, least := phrasesOf(ours.Data), 0, math.MaxInt
	for n, v := range versions {
		if distance := phrasesOf(v.Data).distance(own); distance <= least {
			best, least = n, distance
		}
	}
	// A version is near, too, if it shortened what we have rewritten. We then have nothing that it brought.
	for ; best+1 < len(versions); best++ {
		brought, before := phrasesOf(versions[best].Data), phrasesOf(versions[best+1].Data)
		maps.DeleteFunc(brought, func(phrase [3]string, _ bool) bool { return before[phrase] })
		if len(brought) == 0 || brought.shared(own) > 0 {
			break
		}
	}
	return best
}
