package classify

import (
	"cmp"
	"slices"

	"dedupe/classify/internal/align"
	"dedupe/classify/internal/drift"
	"dedupe/segment"
)

// An EvidenceKind is a reason to think that texts which differ should agree.
type EvidenceKind string

// The kinds of evidence. The first two come from the caller and outrank the third.
const (
	EvidenceCommit  EvidenceKind = "commit"  // a commit edited one copy and missed the other
	EvidenceTwins   EvidenceKind = "twins"   // the two files are twins
	EvidenceWording EvidenceKind = "wording" // the rules judge sees an edit to shared wording
)

// Evidence says that two places belong together, and so have drifted if they differ.
type Evidence struct {
	Kind EvidenceKind
	A, B Place  // for a commit, A has the edit and B lacks it
	Why  string // optional: one sentence, used in place of the rules judge's rationale
	// Commit and Subject name the commit, for [EvidenceCommit].
	Commit, Subject string
}

// A Place is some lines of a document, 1-based and inclusive. Where a file lacks
// the text, StartLine is where it would stand and EndLine is one less.
type Place struct {
	Path               string
	StartLine, EndLine int
	// Text, if either place has it, is weighed in place of the lines. It lets a
	// caller leave out the differences that its evidence is not about.
	Text string
}

// A Miss is a commit that edited some copies and not others.
type Miss struct {
	Commit  string   `json:"commit"`
	Subject string   `json:"subject"`
	Paths   []string `json:"paths"` // of the copies that lack the edit
}

// placedEvidence is evidence whose places have been widened to whole parts.
type placedEvidence struct {
	Evidence
	a, b    partRange
	changes drift.Comparison
}

// AddEvidence makes drift of each pair of places, in the finding that holds both
// or else in a new one. Places in records, in ignored blocks or outside the
// documents' blocks are passed over, and so is a commit that changed only
// a file's own subject. Evidence of a commit only ever adds
// findings, and those have no other evidence. AddEvidence discards the verdicts
// of an earlier [Analysis.Judge].
func (a *Analysis) AddEvidence(evidence []Evidence) {
	placed := make([]*placedEvidence, len(evidence))
	inParallel(len(evidence), func(comparer *drift.Comparer, i int) {
		e := &placedEvidence{Evidence: evidence[i]}
		if !a.files.place(e) {
			return
		}
		textA, textB := a.rules.textOf(e.a), a.rules.textOf(e.b)
		if e.A.Text != "" || e.B.Text != "" {
			textA.Canonical, textB.Canonical = e.A.Text, e.B.Text
		}
		// Twins have had their exemptions. A commit may only have fitted one copy to its subject.
		if e.changes = comparer.Weigh(textA, textB); e.Kind != EvidenceCommit || e.changes.Reworded || !e.changes.Template {
			placed[i] = e
		}
	})
	a.evidence = append(a.evidence, slices.DeleteFunc(placed, func(e *placedEvidence) bool { return e == nil })...)
	a.questions = nil
}

// place finds the parts of both places, and reports whether they make a pair.
func (fs files) place(e *placedEvidence) bool {
	var foundA, foundB bool
	e.a, foundA = fs.partsAt(e.A)
	e.b, foundB = fs.partsAt(e.B)
	if !foundA || !foundB {
		return false
	}
	if e.a.first == e.a.end {
		fs.showGap(&e.a, &e.b)
	} else if e.b.first == e.b.end {
		fs.showGap(&e.b, &e.a)
	}
	return fs.canDrift(e.a) && fs.canDrift(e.b) && !e.a.overlaps(e.b) && fs.hash(e.a) != fs.hash(e.b)
}

// showGap widens the empty range where a file lacks some text, since a site is never empty.
// It takes the part before, or else the part after, and so does the range that has the text.
func (fs files) showGap(gap, text *partRange) {
	if gap.first == 0 || text.first == 0 {
		gap.end, text.end = min(gap.end+1, fs.whole(gap.file).end), min(text.end+1, fs.whole(text.file).end)
		return
	}
	gap.first--
	var bag align.Bag
	inText, _ := bag.Overlap(fs.terms(*gap), fs.terms(partRange{text.file, text.first, min(text.first+1, text.end)}), 1)
	before, _ := bag.Overlap(fs.terms(*gap), fs.terms(partRange{text.file, text.first - 1, text.first}), 1)
	if before >= inText { // otherwise the text was added to the end of that very part
		text.first--
	}
}

// partsAt returns the parts that a place touches. Between two parts, the range is empty.
func (fs files) partsAt(p Place) (partRange, bool) {
	file, found := fs.find(p.Path)
	if !found {
		return partRange{}, false
	}
	parts := fs[file].doc.Parts
	first, _ := slices.BinarySearchFunc(parts, p.StartLine, func(part segment.Part, line int) int { return int(part.EndLine) - line })
	end, _ := slices.BinarySearchFunc(parts, p.EndLine+1, func(part segment.Part, line int) int { return int(part.StartLine) - line })
	inFrontMatter := end == 0 && p.StartLine <= p.EndLine
	return partRange{file, int32(first), int32(max(first, end))}, len(parts) > 0 && !inFrontMatter
}

func (fs files) canDrift(s partRange) bool {
	if s.first == s.end || fs[s.file].isRecord() {
		return false
	}
	first, last := fs.blockRange(s)
	return !slices.ContainsFunc(fs[s.file].doc.Blocks[first:last+1], func(b segment.Block) bool { return b.Ignored })
}

// withEvidence hands each piece of evidence to the question that holds both its
// places, and adds questions for the rest. Commits go last, so that they change
// no question that would be asked without them.
func (a *Analysis) withEvidence(questions []*question) []*question {
	others, commits := partition(a.evidence, func(e *placedEvidence) bool { return e.Kind != EvidenceCommit })
	for _, evidence := range [][]*placedEvidence{others, commits} {
		added := a.questionsFor(attach(evidence, questions))
		attach(evidence, added)
		questions = append(questions, slices.DeleteFunc(added, func(q *question) bool { return q.evidence == nil })...)
	}
	return questions
}

// attach returns the evidence for which no question holds both places.
func attach(evidence []*placedEvidence, questions []*question) (rest []*placedEvidence) {
	if len(evidence) == 0 {
		return nil
	}
	// Many questions share the sites of side A, so only side B is indexed.
	byFile := map[int32][]*question{}
	for _, q := range questions {
		for _, s := range q.other.sites {
			if held := byFile[s.file]; len(held) == 0 || held[len(held)-1] != q {
				byFile[s.file] = append(held, q)
			}
		}
	}
	for _, e := range evidence {
		var best *question
		for _, ends := range [][2]partRange{{e.a, e.b}, {e.b, e.a}} {
			for _, q := range byFile[ends[1].file] {
				isBetter := best == nil || q.drifts() && !best.drifts()
				if holds(q.other.sites, ends[1]) && holds(q.a, ends[0]) && isBetter {
					best = q
				}
			}
		}
		if best == nil {
			rest = append(rest, e)
		} else {
			best.evidence = append(best.evidence, e)
		}
	}
	return rest
}

// holds reports whether one of the sites, which are in order and do not overlap, contains a range.
func holds(sites []partRange, s partRange) bool {
	at, found := slices.BinarySearchFunc(sites, s, compareRanges)
	return found || at > 0 && sites[at-1].contains(s)
}

// questionsFor makes one question, or one for each floor, of each two texts that evidence pairs.
func (a *Analysis) questionsFor(evidence []*placedEvidence) []*question {
	type texts struct{ a, b uint64 }
	var (
		families []*question
		byTexts  = map[texts]*question{}
		taken    = map[texts]claims{}
		anchors  = map[uint64]partRange{} // so that one text heads one finding
	)
	for _, p := range a.files.joinedByBlock(evidence) {
		p = a.files.withLeadIn(p)
		key := texts{a.files.hash(p.a), a.files.hash(p.b)}
		if key.a == key.b {
			continue
		}
		if reversed := (texts{key.b, key.a}); byTexts[reversed] != nil {
			key, p.a, p.b = reversed, p.b, p.a
		}
		q := byTexts[key]
		if q == nil {
			anchors[key.a] = cmp.Or(anchors[key.a], p.a)
			q = &question{anchor: anchors[key.a]}
			byTexts[key], taken[key], families = q, claims{}, append(families, q)
		}
		held := taken[key]
		if held.claim(p.a) {
			q.a = append(q.a, p.a)
		}
		if held.claim(p.b) {
			q.other.sites = append(q.other.sites, p.b)
		}
	}
	var questions []*question
	for _, f := range families {
		slices.SortFunc(f.a, compareRanges)
		slices.SortFunc(f.other.sites, compareRanges)
		questions = append(questions, a.floorPair(f.anchor, a.splitByFloor(f.a), f.other)...)
	}
	for _, q := range questions {
		q.fromEvidence = true
	}
	return questions
}

// withLeadIn takes in the heading or paragraph before a pair if both files have it,
// since a changed line on its own often does not show what it is about.
func (fs files) withLeadIn(p passagePair) passagePair {
	wide := p
	wide.a.first, wide.b.first = p.a.first-1, p.b.first-1
	if min(wide.a.first, wide.b.first) < 0 || fs[p.a.file].parts[wide.a.first].hash != fs[p.b.file].parts[wide.b.first].hash ||
		wide.a.overlaps(wide.b) || !fs.canDrift(wide.a) || !fs.canDrift(wide.b) || fs.kind(p.a.file, wide.a.first) == segment.Markup {
		return p
	}
	return wide
}

// joinedByBlock returns the pairs of places, as one pair where several start in the same two blocks.
func (fs files) joinedByBlock(evidence []*placedEvidence) []passagePair {
	type blocks struct{ a, b *segment.Block }
	var pairs []passagePair
	index := map[blocks]int{}
	for _, e := range evidence {
		key := blocks{fs.block(e.a), fs.block(e.b)}
		if at, seen := index[key]; seen && e.a.file != e.b.file {
			pairs[at].a, pairs[at].b = pairs[at].a.union(e.a), pairs[at].b.union(e.b)
		} else {
			index[key], pairs = len(pairs), append(pairs, passagePair{a: e.a, b: e.b})
		}
	}
	return pairs
}

// weightiest returns the evidence with the most harmful change. There must be some.
func weightiest(evidence []*placedEvidence) *placedEvidence {
	return slices.MaxFunc(evidence, func(x, y *placedEvidence) int { return cmp.Compare(x.changes.Harm, y.changes.Harm) })
}

// evidenceOf sums up the evidence of a finding's questions.
func evidenceOf(questions []*question) (kinds []EvidenceKind, missed []Miss) {
	for _, q := range questions {
		if q.comparison.Drift {
			kinds = append(kinds, EvidenceWording)
		}
		for _, e := range q.evidence {
			if kinds = append(kinds, e.Kind); e.Kind != EvidenceCommit {
				continue
			}
			at := slices.IndexFunc(missed, func(m Miss) bool { return m.Commit == e.Commit })
			if at < 0 {
				at, missed = len(missed), append(missed, Miss{Commit: e.Commit, Subject: e.Subject})
			}
			missed[at].Paths = append(missed[at].Paths, e.B.Path)
		}
	}
	for i := range missed {
		slices.Sort(missed[i].Paths)
		missed[i].Paths = slices.Compact(missed[i].Paths)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds), missed
}
