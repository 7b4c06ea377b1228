package classify

import (
	"slices"

	"dedupe/segment"
)

// findParagraphs records the paragraphs and fences that stand word for word in
// several bodies. Alignment takes in whatever is alike around them, and so
// would say only that two passages are similar.
func (p passageAdder) findParagraphs() {
	var paragraphs []partRange
	for body := range int32(p.bodies) {
		for s := p.text(body); s.first < s.end; s.first++ {
			one := partRange{s.file, s.first, s.first + 1}
			if kind := p.files.kind(s.file, s.first); (kind == segment.Prose || kind == segment.Code) && 2*p.files.words(one) >= p.minWords {
				paragraphs = append(paragraphs, one)
			}
		}
	}
	found := map[partRange]int{} // by part: how many copies the run has that it was found in
	for _, copies := range p.files.identicalGroups(paragraphs) {
		if found[copies[0]] == len(copies) {
			continue
		}
		bodies := make([]partRange, len(copies))
		for i, s := range copies {
			bodies[i] = p.files.body(s.file, p.files[s.file].parts[s.first].block)
		}
		p.files.extendCopies(copies, bodies)
		for s := copies[0]; s.first < s.end; s.first++ {
			found[partRange{s.file, s.first, s.first + 1}] = len(copies)
		}
		if p.files.words(copies[0]) < p.minWords {
			continue
		}
		known := len(p.all)
		for i, s := range copies {
			p.add(p.byHash[p.files.hash(bodies[i])], s)
		}
		if len(p.all) > known {
			p.all[known].paragraph = true
		}
	}
}

// extendCopies grows identical ranges by the parts that all of them share, within their bodies and short of cutting a list.
func (fs files) extendCopies(copies, bodies []partRange) {
	// shared reports whether the part at an offset from each copy's first is the same, and in no other copy.
	shared := func(offset int32) bool {
		for i, s := range copies {
			next := partRange{s.file, s.first + offset, s.first + offset + 1}
			runsIntoAnother := i > 0 && copies[i-1].overlaps(next) || i+1 < len(copies) && copies[i+1].overlaps(next)
			if !bodies[i].contains(next) || runsIntoAnother ||
				fs[s.file].parts[next.first].hash != fs[copies[0].file].parts[copies[0].first+offset].hash {
				return false
			}
		}
		return true
	}
	cuts := func(offset int32) bool {
		return slices.ContainsFunc(copies, func(s partRange) bool { return fs.midList(s.file, s.first+offset) })
	}
	first, end := int32(0), int32(1)
	for shared(first - 1) {
		first--
	}
	for shared(end) {
		end++
	}
	for cuts(first) {
		first++
	}
	for cuts(end) {
		end--
	}
	for i, s := range copies {
		copies[i] = fs.trimMarkup(partRange{s.file, s.first + first, s.first + end})
	}
}

// withoutShownParagraphs drops the questions about paragraphs whose copies one
// family shows already: as part of its drift, or as a small part of texts that are all but identical.
func (fs files) withoutShownParagraphs(questions []*question) []*question {
	type shown struct {
		site, anchor partRange
		drifts       bool
	}
	byFile, seen := map[int32][]shown{}, map[shown]bool{}
	add := func(q *question, sites []partRange) {
		for _, s := range sites {
			entry := shown{s, q.anchor, q.drifts() && !q.onlyMissed()}
			if seen[entry] {
				return // these sites came with an earlier question
			}
			seen[entry], byFile[s.file] = true, append(byFile[s.file], entry)
		}
	}
	for _, q := range questions {
		if q.comparison.NearlyIdentical || q.drifts() && !q.onlyMissed() {
			add(q, q.a)
			add(q, q.other.sites)
		}
	}
	return slices.DeleteFunc(questions, func(q *question) bool {
		if !q.paragraph {
			return false
		}
		shows := func(s shown, paragraph partRange) bool {
			return s.site.contains(paragraph) && (s.drifts || 2*fs.words(paragraph) < fs.words(s.site))
		}
		return slices.ContainsFunc(byFile[q.a[0].file], func(first shown) bool {
			return shows(first, q.a[0]) && !slices.ContainsFunc(q.a[1:], func(paragraph partRange) bool {
				return !slices.ContainsFunc(byFile[paragraph.file], func(s shown) bool { return s.anchor == first.anchor && shows(s, paragraph) })
			})
		})
	})
}
