package merge

import (
	"math"
	"slices"

	"dedupe/segment/prose"
)

func phrasesOf(text string) prose.Phrases { return prose.PhrasesOf([]byte(text)) }

// Related reports whether one text may have been made from the other: they share a third of the shorter one's phrases.
func Related(a, b string) bool {
	x, y := phrasesOf(a), phrasesOf(b)
	return 3*x.Shared(y) > min(len(x), len(y))
}

// Distance counts the phrases that only one of two texts has.
func Distance(a, b string) int { return phrasesOf(a).Distance(phrasesOf(b)) }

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
		if distance := phrasesOf(v.Data).Distance(own); distance <= least {
			best, least = n, distance
		}
	}
	// A version is near, too, if it shortened what we have rewritten. We then have nothing that it brought.
	for ; best+1 < len(versions); best++ {
		brought := phrasesOf(versions[best].Data).Without(phrasesOf(versions[best+1].Data))
		if len(brought) == 0 || brought.Shared(own) > 0 {
			break
		}
	}
	return best
}
