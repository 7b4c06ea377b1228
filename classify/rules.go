package classify

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/segment"
)

const (
	// Below this share of common wording two texts are not worth a diff.
	// The bar rises with length, since drift is a few edits however long the text.
	minDriftResemblance, minLongResemblance, spareTermPairs = 0.68, 0.9, 40
	// Drifted copies still share this much of the shorter text, and of the longer.
	minSharedOfShorter, minSharedOfLonger = 0.78, 0.5
	// Shared wording that breaks off more often than this has been rewritten, not edited.
	maxBreaks, termsPerBreak = 7, 80
	minCrowd                 = 5
)

// A comparison is what the rules judge can show about two texts that differ.
type comparison struct {
	drift    bool
	template bool     // they differ in each file's own subject
	changes  []change // the material ones, most harmful first
	harm     float32  // from 0 to 1
}

type change struct {
	a, b string // quoted; empty where that side has nothing
	harm float32
}

// The rulesJudge compares variants word by word, and remembers its answers.
type rulesJudge struct {
	*variants
	known map[pair]comparison
	// templated holds the pairs of files that fill in some template for different subjects.
	templated map[pair]bool
	crowds    map[int32]int // by variant: how many variants its links reach
	scratch   rulesScratch
}

type rulesScratch struct {
	text []byte
	a, b []word
	aligner
}

// prepare compares the ends of many links at once. It is given them closest
// first, and returns those that show drift among the closest few of either end.
func (j *rulesJudge) prepare(links []link) (drifting []link) {
	const few = 2
	j.crowds = componentSizes(links)
	closer := map[int32]int{}
	links = slices.DeleteFunc(slices.Clone(links), func(l link) bool {
		closer[l.a]++
		closer[l.b]++
		return min(closer[l.a], closer[l.b]) > few
	})
	results := make([]comparison, len(links))
	inParallel(len(links), func(s *rulesScratch, i int) { results[i] = j.examine(s, links[i]) })
	for i, l := range links {
		if j.known[l.pair] = results[i]; results[i].template {
			j.templated[filesOf(j.text(l.a), j.text(l.b))] = true
		}
		if results[i].drift {
			drifting = append(drifting, l)
		}
	}
	return drifting
}

func componentSizes(links []link) map[int32]int {
	neighbours, sizes := neighboursOf(links), map[int32]int{}
	for start := range neighbours {
		if sizes[start] > 0 {
			continue
		}
		sizes[start] = 1
		reached := []int32{start}
		for i := 0; i < len(reached); i++ {
			for _, l := range neighbours[reached[i]] {
				if sizes[l.b] == 0 {
					sizes[l.b], reached = 1, append(reached, l.b)
				}
			}
		}
		for _, id := range reached {
			sizes[id] = len(reached)
		}
	}
	return sizes
}

func filesOf(a, b span) pair { return pair{min(a.file, b.file), max(a.file, b.file)} }

// compare gives one answer for a pair, with the sides of its changes in the order asked.
func (j *rulesJudge) compare(a, b int32) comparison {
	key := pair{min(a, b), max(a, b)}
	c, found := j.known[key]
	if !found {
		score, _ := j.scratch.bag.resemblance(j.terms(a), j.terms(b))
		c = j.examine(&j.scratch, link{key, score})
		j.known[key] = c
	}
	if a > b {
		c.changes = slices.Clone(c.changes)
		for i, ch := range c.changes {
			c.changes[i].a, c.changes[i].b = ch.b, ch.a
		}
	}
	return c
}

func (j *rulesJudge) examine(s *rulesScratch, l link) comparison {
	a, b := l.a, l.b
	shorter, longer := min(len(j.terms(a)), len(j.terms(b))), max(len(j.terms(a)), len(j.terms(b)))
	// The score turned into a share of the shorter text's pairs of terms. Each changed word costs two.
	kept := l.score * float32(shorter+longer) / float32(2*shorter)
	if kept < max(minDriftResemblance, minLongResemblance-spareTermPairs/float32(shorter)) || 3*shorter < longer {
		return comparison{}
	}
	if s.findMatches(j.terms(a), j.terms(b)); len(s.matches) > maxBreaks+shorter/termsPerBreak {
		return comparison{}
	}
	s.text = j.files.canonical(s.text[:0], j.text(a))
	s.a = appendWords(s.a[:0], string(s.text))
	s.text = j.files.canonical(s.text[:0], j.text(b))
	s.b = appendWords(s.b[:0], string(s.text))
	hunks, shared := diffWords(s.a, s.b)
	ofShorter, ofLonger := float32(shared)/float32(max(1, min(len(s.a), len(s.b)))), float32(shared)/float32(max(1, len(s.a), len(s.b)))
	if ofShorter < minSharedOfShorter || ofLonger < minSharedOfLonger {
		return comparison{}
	}

	subjectA, subjectB := subjectsOf(j.subjectTerms(a), j.subjectTerms(b))
	t := tally{sharedWords: shared}
	for _, h := range withoutMoves(hunks) {
		t.count(h, subjectA, subjectB)
	}
	kin := j.files.kinship(j.text(a), j.text(b))
	kin.copied = len(j.all[a].sites) > 1 || len(j.all[b].sites) > 1
	kin.crowded = j.crowds[a] >= minCrowd && !kin.copied
	c := comparison{template: t.kinds[ownSubject] > 0, drift: !isWrapped(hunks) && t.showsDrift(kin)}
	if c.drift {
		slices.SortStableFunc(t.changes, func(x, y change) int { return cmp.Compare(y.harm, x.harm) })
		c.changes, c.harm = t.changes, t.changes[0].harm*t.clarity()
	}
	return c
}

// isWrapped reports whether one text is the other with something before and after it, in code.
func isWrapped(hunks []hunk) bool {
	if len(hunks) != 2 {
		return false
	}
	first, last := hunks[0], hunks[1]
	return len(first.before) == 0 && last.atEnd && first.longer()[0].fenced && (len(first.a)+len(last.a) == 0 || len(first.b)+len(last.b) == 0)
}

func subjectsOf(a, b map[term]bool) (subject, subject) {
	own := func(mine, theirs map[term]bool) map[term]bool {
		terms := maps.Clone(mine)
		maps.DeleteFunc(terms, func(t term, _ bool) bool { return theirs[t] })
		return terms
	}
	return subject{a, own(a, b)}, subject{b, own(b, a)}
}

// withoutMoves drops each pair of hunks that only moves words to another place.
func withoutMoves(hunks []hunk) []hunk {
	const shortestMove = 2
	keyOf := func(words []word) string {
		keys := make([]string, len(words))
		for i, w := range words {
			keys[i] = w.key
		}
		slices.Sort(keys)
		return strings.Join(keys, " ")
	}
	removed := map[string]int{}
	for i, h := range hunks {
		if len(h.a) >= shortestMove && len(h.b) == 0 {
			removed[keyOf(h.a)] = i
		}
	}
	for i, h := range hunks {
		if len(removed) > 0 && len(h.a) == 0 {
			if from, moved := removed[keyOf(h.b)]; moved && hunks[from].a != nil {
				hunks[from].a, hunks[i].b = nil, nil
			}
		}
	}
	return slices.DeleteFunc(hunks, func(h hunk) bool { return len(h.a)+len(h.b) == 0 })
}

// subjectTerms returns the terms that the path or headings of every site of a variant have.
func (j *rulesJudge) subjectTerms(id int32) map[term]bool {
	const sampledSites = 8
	var common map[term]bool
	sites := j.all[id].sites
	for _, site := range sites[:min(len(sites), sampledSites)] {
		doc := j.files[site.file].doc
		names := append([]string{strings.TrimSuffix(doc.Path, path.Ext(doc.Path)), title(doc)}, j.files.block(site).HeadingChain...)
		terms, _ := appendTerms(nil, []byte(strings.Join(names, " ")))
		if common == nil {
			common = make(map[term]bool, len(terms))
			for _, t := range terms {
				common[t] = true
			}
		}
		maps.DeleteFunc(common, func(t term, _ bool) bool { return !slices.Contains(terms, t) })
	}
	return common
}

func title(doc *segment.Document) string {
	for _, block := range doc.Blocks[:min(len(doc.Blocks), 2)] {
		if len(block.HeadingChain) > 0 {
			return block.HeadingChain[0]
		}
	}
	return ""
}

// describe names the worst differences, as one sentence.
func (c comparison) describe(placeA, placeB string) string {
	const named = 2
	var details []string
	for _, ch := range c.changes[:min(len(c.changes), named)] {
		switch {
		case ch.b == "":
			details = append(details, fmt.Sprintf("only %s has %s", placeA, ch.a))
		case ch.a == "":
			details = append(details, fmt.Sprintf("only %s has %s", placeB, ch.b))
		default:
			details = append(details, fmt.Sprintf("%s became %s in %s", ch.a, ch.b, placeB))
		}
	}
	sentence := strings.Join(details, "; ")
	if more := len(c.changes) - named; more > 0 {
		sentence += fmt.Sprintf("; and %d more", more)
	}
	if rest, found := strings.CutPrefix(sentence, "only "); found {
		sentence = "Only " + rest
	}
	return sentence + "."
}
