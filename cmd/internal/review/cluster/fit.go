package cluster

import (
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

// apart is the fit of two findings that must never share a group.
const apart = -1

// An item is a finding, prepared for comparison.
type item struct {
	*finding.Finding
	wording
	vector    vector
	function  int      // the line where the enclosing function starts, or 0
	subjects  []string // the stems of its identifiers
	facts     [4]bag   // resource, invariant, trigger and root cause
	complaint []string // its telling words that are no part of an identifier, sorted
	remedy    bag
	vague     bool // all its words are common ones
}

func newItem(stem stemmer, f *finding.Finding, options Options) item {
	it := item{Finding: f, wording: read(stem, f.Claim()+"\n"+f.Facts.RootCause)}
	it.vague = !slices.ContainsFunc(it.order, func(word string) bool { return !commonWords[word] })
	for name := range it.names {
		it.subjects = append(it.subjects, stem.term(name))
	}
	it.complaint = slices.DeleteFunc(slices.Sorted(maps.Keys(it.words)), func(word string) bool { return commonWords[word] || it.parts[word] > 0 })
	for i, fact := range []string{f.Facts.Resource, f.Facts.Invariant, f.Facts.Trigger, f.Facts.RootCause} {
		it.facts[i] = bagOf(stem, fact)
	}
	if options.ByFacts {
		it.remedy = bagOf(stem, f.Fix)
	}
	if options.Function != nil {
		it.function = options.Function(f.Location)
	}
	return it
}

// rootCause is its place among the facts.
const rootCause = 3

// verbatim is the likeness of two findings that use the same words.
const verbatim = 0.97

// fit says how strongly a and b look like one defect: about 0 to 1, or apart.
// The wording gives the figure, and the locations say how far to trust it.
func (c *clusterer) fit(a, b *item) float64 {
	likeness := a.vector.cosine(b.vector)
	if c.ByFacts {
		switch agreeing, conflict := compareFacts(a, b); {
		case conflict, a.TestGap != b.TestGap:
			return apart
		case agreeing == len(a.facts):
			return 1
		}
	}
	switch {
	case repeatedCheck(a, b), swapsSubject(a, b):
		return apart
	case (a.vague || b.vague) && likeness < verbatim && a.kinds&b.kinds == 0:
		return 0
	case a.Near(b.Location), a.function > 0 && a.function == b.function && a.Path == b.Path && a.Rule+b.Rule == "":
		return fitInOnePlace(a, b, likeness)
	case a.Path == "" || b.Path == "", a.Path == b.Path && (a.Line == 0 || b.Line == 0):
		return likeness
	}
	return fitAcrossPlaces(a, b, likeness)
}

// supports says how strongly a test gap looks to be about a defect. Its place
// and its remedy are those of a test, so they do not count against it.
func supports(gap, defect *item) float64 {
	fit := gap.vector.cosine(defect.vector)
	for i, fact := range gap.facts {
		if fact.agrees(defect.facts[i]) {
			fit += 0.15
		} else if len(fact) > 0 && len(defect.facts[i]) > 0 {
			fit -= 0.15
		}
	}
	if fit > 0 && gap.Near(defect.Location) {
		fit += 0.1
	}
	return fit
}

// fitInOnePlace allows for the fact that any two findings about one line name
// the same things: they must also agree on what is wrong.
func fitInOnePlace(a, b *item, likeness float64) float64 {
	sameLines := a.Overlaps(b.Location)
	switch shared := sharedComplaint(a, b); {
	case !sameLines && swapsOneWord(a.order, b.order):
		return apart
	case a.kinds&b.kinds != 0 && !unrelatedSubjects(a, b):
		return likeness + kindBonus(a, b)
	case likeness >= 0.75:
		return likeness
	case a.kinds != 0 && b.kinds != 0 && a.kinds&b.kinds == 0, unrelatedSubjects(a, b):
		return likeness * 0.6
	case shared == 0:
		return likeness * 0.4
	case shared == 1:
		return likeness * 0.85
	case sameLines:
		return likeness * 1.3
	}
	return likeness * 1.1
}

// kindBonus is what naming the same well-known defect adds, in one place.
func kindBonus(a, b *item) float64 {
	switch {
	case !a.Near(b.Location), a.kinds&^b.kinds != 0 && b.kinds&^a.kinds != 0:
		return 0.08
	case a.Overlaps(b.Location):
		return 0.25
	}
	return 0.17
}

// fitAcrossPlaces tells one root cause seen from two places from one mistake
// made twice. Only the first has something that ties the places together.
func fitAcrossPlaces(a, b *item, likeness float64) float64 {
	switch {
	case a.Rule != "" || b.Rule != "":
		return apart // a linter speaks only of the line that it names
	case a.facts[rootCause].agrees(b.facts[rootCause]) && sharedSymbols(a, b) > 0:
		return likeness + 0.17
	case likeness >= verbatim:
		return apart
	case a.Path != b.Path && (cites(a, b.Path) || cites(b, a.Path)) && sharedComplaint(a, b) > 0:
		return likeness
	case sharedSymbols(a, b) == 0, sharedSymbols(a, b) == 1 && hasOwnSymbol(a, b) && hasOwnSymbol(b, a):
		return apart
	case a.kinds&b.kinds == 0 && sharedComplaint(a, b) < 2 && (likeness < 0.6 || sharedComplaint(a, b) == 0):
		return apart
	}
	return likeness * 0.85
}

// repeatedCheck reports two hits of one linter rule, which are two defects
// unless they are the very same hit.
func repeatedCheck(a, b *item) bool {
	return a.Rule != "" && a.Rule == b.Rule && a.Reviewer == b.Reviewer && (a.Location != b.Location || a.Text != b.Text)
}

// swapsSubject reports one sentence said of two different identifiers.
func swapsSubject(a, b *item) bool {
	if len(a.subjects) == 0 || len(b.subjects) == 0 || len(a.words) > 2*len(b.words) || len(b.words) > 2*len(a.words) {
		return false
	}
	shared := 0
	for word := range a.words {
		if b.words[word] > 0 {
			shared++
		}
	}
	return 10*shared >= 9*max(len(a.words), len(b.words)) && mentioned(a, b) < len(a.subjects) && mentioned(b, a) < len(b.subjects)
}

func swapsOneWord(a, b []string) bool {
	if len(a) != len(b) {
		return false
	}
	differences := 0
	for i := range a {
		if a[i] != b[i] {
			differences++
		}
	}
	return differences == 1
}

func unrelatedSubjects(a, b *item) bool {
	return len(a.subjects) > 0 && len(b.subjects) > 0 && mentioned(a, b)+mentioned(b, a) == 0
}

// mentioned counts the identifiers of a that b has, as identifiers or as words.
func mentioned(a, b *item) (count int) {
	for _, subject := range a.subjects {
		if b.words[subject]+b.parts[subject] > 0 || slices.Contains(b.subjects, subject) {
			count++
		}
	}
	return count
}

// sharedComplaint counts, up to two, the telling words that a and b share, leaving out
// those that only name the code: identifiers, and an opening common to both.
func sharedComplaint(a, b *item) (count int) {
	const longestSubject, enough = 3, 2
	opening := 0
	for opening < min(len(a.order)-1, len(b.order)-1, longestSubject) && a.order[opening] == b.order[opening] {
		opening++
	}
	for i, j := 0, 0; i < len(a.complaint) && j < len(b.complaint) && count < enough; {
		switch strings.Compare(a.complaint[i], b.complaint[j]) {
		case -1:
			i++
		case 1:
			j++
		default:
			if !slices.Contains(a.order[:opening], a.complaint[i]) {
				count++
			}
			i, j = i+1, j+1
		}
	}
	return count
}

func sharedSymbols(a, b *item) (count int) {
	for name, symbol := range a.names {
		if theirs, ok := b.names[name]; ok && (symbol || theirs) {
			count++
		}
	}
	return count
}

func hasOwnSymbol(a, b *item) bool {
	for name, symbol := range a.names {
		if _, shared := b.names[name]; !shared && symbol {
			return true
		}
	}
	return false
}

func cites(a *item, file string) bool {
	name := path.Base(file)
	return name != path.Base(a.Path) && strings.Contains(name, ".") && strings.Contains(a.Text, name)
}

// compareFacts counts the facts on which a and b agree, and reports whether
// any fact or the remedy is stated by both and differs.
func compareFacts(a, b *item) (agreeing int, conflict bool) {
	for i, fact := range a.facts {
		switch {
		case fact.agrees(b.facts[i]):
			agreeing++
		case len(fact) > 0 && len(b.facts[i]) > 0:
			return 0, true
		}
	}
	return agreeing, len(a.remedy) > 0 && len(b.remedy) > 0 && a.remedy.overlap(b.remedy) < 0.4
}

// A bag is the telling words of a short statement.
type bag map[string]bool

func bagOf(stem stemmer, text string) bag {
	if text == "" {
		return nil
	}
	w := read(stem, text)
	telling := slices.DeleteFunc(slices.Clone(w.order), func(word string) bool { return commonWords[word] })
	if len(telling) == 0 {
		telling = w.order
	}
	return setOf(telling)
}

// overlap is the share of the smaller bag that the larger also has.
func (g bag) overlap(other bag) float64 {
	shared := 0
	for word := range g {
		if other[word] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, min(len(g), len(other))))
}

func (g bag) agrees(other bag) bool { return g.overlap(other) >= 0.7 }
