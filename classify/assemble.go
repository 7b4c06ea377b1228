package classify

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// A draft is a finding while its questions are being gathered.
type draft struct {
	ruling
	questions []*question // best first
	priority  priority
	// copiesGo is set if a model, which saw each place, let the text go, and nobody kept the anchor's own copies.
	copiesGo bool
}

// Findings returns every finding, whatever its verdict: drift first, then what
// can be consolidated, then what is kept, then what nobody has judged.
func (a *Analysis) Findings() []Finding {
	type key struct {
		anchor partRange
		outcome
		sibling                             *siblingShare
		identical, fromEvidence, onlyMissed bool
	}
	var drafts []*draft
	byKey := map[key]*draft{}
	vetoed := map[partRange]bool{}
	add := func(q *question) {
		r := a.rule(q)
		vetoed[q.anchor] = vetoed[q.anchor] || q.identical() && r.verdict != Extract
		// Identical copies keep a finding of their own unless a model has let them go with the rest.
		k := key{q.anchor, r.outcome, q.sibling, q.identical() && r.source != SourceModel && !q.atEdges, q.fromEvidence, q.onlyMissed()}
		d := byKey[k]
		if d == nil {
			d = &draft{ruling: r, priority: q.priority}
			byKey[k], drafts = d, append(drafts, d)
		}
		if d.questions = append(d.questions, q); r.confidence == "medium" {
			d.confidence = r.confidence
		}
	}
	var withoutCommits []*question
	for _, q := range a.allQuestions() {
		if add(q); q.onlyMissed() && !q.fromEvidence && q.answer == nil {
			// A gate must answer alike with and without history, so the plain finding stays too.
			plain := *q
			plain.evidence = nil
			plain.priority = a.priorityOf(&plain)
			withoutCommits = append(withoutCommits, &plain)
		}
	}
	for _, q := range withoutCommits {
		add(q)
	}
	slices.SortStableFunc(drafts, func(x, y *draft) int {
		return cmp.Or(cmp.Compare(x.group(), y.group()), y.priority.compare(x.priority))
	})

	findings := make([]Finding, len(drafts))
	ids := identifiers{}
	for i, d := range drafts {
		d.copiesGo = d.source == SourceModel && !vetoed[d.questions[0].anchor]
		findings[i] = a.finish(d, ids)
	}
	return findings
}

func (d *draft) group() int {
	switch {
	case d.drift && d.source == SourceModel:
		return -1
	case d.drift:
		return 0
	case d.verdict == Extract, d.questions[0].sibling != nil && d.questions[0].sibling.kind == RootFiles:
		return 1
	case d.source != SourceUnjudged:
		return 2
	}
	return 3
}

func (a *Analysis) finish(d *draft, ids identifiers) Finding {
	f := Finding{
		Verdict: d.verdict, Source: d.source, Confidence: d.confidence, InlineMandatory: d.inlineMandatory,
		Drift: d.drift, Differs: d.differs, Rationale: d.rationale, CounterfactualLoss: d.loss,
	}
	if d.source == SourceModel || d.source == SourceCoerced {
		f.Model, f.PromptVersion = a.judge, promptVersion()
	}
	groups := a.variantSites(d)
	first := d.questions[0]
	f.Evidence, f.Missed = evidenceOf(d.questions)
	f.NearlyIdentical = !d.drift && slices.ContainsFunc(d.questions, func(q *question) bool { return q.comparison.NearlyIdentical })
	if first.sibling != nil {
		f.StoredKind = first.sibling.kind.Stored()
	}
	f.Family = digest("family", a.files.blockID(first.anchor), fmt.Sprint(a.files.hash(first.anchor), first.sibling != nil))

	identity := []string{f.Family, string(d.verdict), fmt.Sprint(d.drift, d.inlineMandatory)}
	for variant, sites := range groups {
		identity = append(identity, fmt.Sprint(a.files.hash(sites[0])))
		for _, s := range sites {
			f.Sites = append(f.Sites, a.site(s, variant))
		}
	}
	if f.Kind() == Copies {
		slices.Sort(identity[len(identity)-len(groups)+1:]) // the order of the other variants follows their rank
	}
	f.ID = ids.unique(identity)
	return f
}

// variantSites returns a draft's sites, by variant.
func (a *Analysis) variantSites(d *draft) [][]partRange {
	if share := d.questions[0].sibling; share != nil {
		groups := make([][]partRange, len(share.copied))
		for i := range groups {
			groups[i] = []partRange{share.original[i], share.copied[i]}
		}
		return groups
	}
	if d.questions[0].fromEvidence {
		return evidenceSites(d.questions)
	}
	groups, copiesJudged := [][]partRange{nil}, d.copiesGo
	gathered := map[int]*partRange{} // so that sites which many questions share are added once
	for _, q := range d.questions {
		if gathered[len(q.a)] != &q.a[0] {
			gathered[len(q.a)], groups[0] = &q.a[0], append(groups[0], q.a...)
		}
		if q.identical() {
			copiesJudged = true
		} else {
			groups = append(groups, q.other.sites)
		}
	}
	slices.SortFunc(groups[0], compareRanges)
	groups[0] = slices.Compact(groups[0])
	if d.verdict == Extract && !copiesJudged {
		// Nobody said that the anchor's own copies may go.
		groups[0] = groups[0][:1]
	}
	return groups
}

// evidenceSites leaves out sites that overlap, which only a family rules out beforehand.
func evidenceSites(questions []*question) [][]partRange {
	var taken claims
	free := func(sites []partRange) []partRange {
		return slices.DeleteFunc(slices.Clone(sites), func(s partRange) bool { return !taken.claim(s) })
	}
	groups := [][]partRange{nil}
	for _, q := range questions {
		groups[0] = append(groups[0], free(q.a)...)
		if sites := free(q.other.sites); len(sites) > 0 {
			groups = append(groups, sites)
		}
	}
	slices.SortFunc(groups[0], compareRanges)
	return groups
}

func (a *Analysis) site(s partRange, variant int) Site {
	doc, block := a.files[s.file].doc, a.files.block(s)
	first, last := doc.Parts[s.first], doc.Parts[s.end-1]
	return Site{
		BlockID: a.files.blockID(s), Path: doc.Path, StartLine: int(first.StartLine), EndLine: int(last.EndLine), Variant: variant,
		HeadingChain: block.HeadingChain, Protected: a.isProtected(s), Start: int(first.Start), End: int(last.End),
	}
}

// identifiers counts how often each id has been given out.
type identifiers map[string]int

func (ids identifiers) unique(fields []string) string {
	id := digest(fields...)
	if ids[id]++; ids[id] > 1 {
		return digest(id, fmt.Sprint(ids[id]))
	}
	return id
}

// digest returns a short id for some fields.
func digest(fields ...string) string { return fullDigest(fields...)[:12] }

func fullDigest(fields ...string) string {
	var text []byte
	for _, field := range fields {
		text = append(append(text, field...), 0x1f)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}
