package classify

import (
	"path"
	"slices"
	"strings"

	"dedupe/classify/internal/align"
	"dedupe/classify/internal/drift"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// The rulesJudge compares variants word by word, and remembers its answers.
type rulesJudge struct {
	*variants
	known map[pair]drift.Comparison
	// templated holds the pairs of files that fill in some template for different subjects.
	templated map[pair]bool
	exists    func(path string) bool
	scratch   rulesScratch
}

type rulesScratch struct {
	drift.Comparer
	align.Aligner
}

// prepare compares the ends of many links at once. It is given them closest
// first, and returns those that show drift among the closest few of either end.
func (j *rulesJudge) prepare(links []link) (drifting []link) {
	const few = 2
	closer := map[int32]int{}
	links = slices.DeleteFunc(slices.Clone(links), func(l link) bool {
		closer[l.a]++
		closer[l.b]++
		return min(closer[l.a], closer[l.b]) > few
	})
	results := make([]drift.Comparison, len(links))
	inParallel(len(links), func(s *rulesScratch, i int) { results[i] = j.examine(s, links[i]) })
	for i, l := range links {
		if j.known[l.pair] = results[i]; results[i].Template {
			j.templated[filesOf(j.text(l.a), j.text(l.b))] = true
		}
		if results[i].Drift {
			drifting = append(drifting, l)
		}
	}
	return drifting
}

func filesOf(a, b partRange) pair { return pair{min(a.file, b.file), max(a.file, b.file)} }

// compare gives one answer for a pair, with the sides of its changes in the order asked.
// The score is their resemblance, unless it is too low for near copies.
func (j *rulesJudge) compare(a, b int32, score float32) drift.Comparison {
	key := pair{min(a, b), max(a, b)}
	c, found := j.known[key]
	if !found {
		if score <= maxLooseScore {
			score, _ = j.scratch.Resemblance(j.terms(a), j.terms(b))
		}
		c = j.examine(&j.scratch, link{key, score})
		j.known[key] = c
	}
	if a > b {
		return c.Reversed()
	}
	return c
}

func (j *rulesJudge) examine(s *rulesScratch, l link) drift.Comparison {
	a, b := l.a, l.b
	if j.inRecords(a) || j.inRecords(b) {
		return drift.Comparison{}
	}
	matches := s.closeMatches(j.terms(a), j.terms(b), l.score)
	if matches == nil {
		return drift.Comparison{}
	}
	if isReworded(j.terms(a), j.terms(b), matches, j.files.source(j.text(a))) {
		shared := float32(align.SharedTerms(matches)) / float32(max(len(j.terms(a)), len(j.terms(b))))
		return drift.Comparison{NearlyIdentical: shared >= drift.MinSharedIfNearlyIdentical, Reworded: !j.inTwins(a, b)}
	}
	return s.Compare(j.textOf(j.all[a].sites...), j.textOf(j.all[b].sites...), j.inTwins(a, b))
}

func (j *rulesJudge) inRecords(id int32) bool {
	return !slices.ContainsFunc(j.all[id].sites, func(s partRange) bool { return !j.files[s.file].isRecord() })
}

// inTwins reports whether a file with one variant is the twin of a file with the other.
func (j *rulesJudge) inTwins(a, b int32) bool {
	few, many := j.all[a].sites, j.all[b].sites
	if len(few) > len(many) {
		few, many = many, few
	}
	return slices.ContainsFunc(few, func(s partRange) bool {
		return slices.ContainsFunc(j.files[s.file].twins, func(twin int32) bool {
			_, found := slices.BinarySearchFunc(many, twin, func(s partRange, file int32) int { return int(s.file - file) })
			return found
		})
	})
}

// textOf describes the text that stands at some sites.
func (j *rulesJudge) textOf(sites ...partRange) drift.Text {
	s := sites[0]
	whole, path := j.files.whole(s.file), j.files[s.file].doc.Path
	return drift.Text{
		Canonical: string(j.files.canonical(make([]byte, 0, len(j.files.source(s))+1), s)), Path: path, Name: nameTerms(path), Headings: j.subjectTerms(sites), Exists: j.exists,
		Before: j.files.terms(partRange{s.file, 0, s.first}), Terms: j.files.terms(s), After: j.files.terms(partRange{s.file, s.end, whole.end}),
	}
}

// subjectTerms returns the terms that the path or headings of every site of a variant have.
func (j *rulesJudge) subjectTerms(sites []partRange) (common []prose.Term) {
	const sampledSites = 8
	for i, site := range sites[:min(len(sites), sampledSites)] {
		doc := j.files[site.file].doc
		names := append([]string{strings.TrimSuffix(doc.Path, path.Ext(doc.Path)), title(doc)}, j.files.block(site).HeadingChain...)
		if terms := prose.Terms(strings.Join(names, " ")); i == 0 {
			common = terms
		} else {
			common = slices.DeleteFunc(common, func(t prose.Term) bool { return !slices.Contains(terms, t) })
		}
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
