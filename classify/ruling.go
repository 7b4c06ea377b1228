package classify

import (
	"fmt"
	"slices"
)

// A ruling is the answer to one question, from whoever gave it.
type ruling struct {
	outcome
	confidence, rationale, loss string
}

// An outcome is what the rulings of one finding have in common.
type outcome struct {
	verdict                         Verdict
	source                          Source
	inlineMandatory, drift, differs bool
}

const unknownLoss = "unknown"

// rule applies the floors, then the model or, where it gave no answer, the rules judge.
func (a *Analysis) rule(q *question) ruling {
	var r ruling
	switch {
	case q.floor == SourceSafety:
		r = ruling{outcome{verdict: KeepContextual, source: SourceSafety, inlineMandatory: true}, "high",
			"The text carries a safety marker or stands beside one, so it never goes behind a pointer.", "a safety rule that the agent sees in place"}
	case q.floor == SourceTemplate:
		r = ruling{outcome{verdict: KeepPlacement, source: SourceTemplate}, "high",
			"Each copy fills the same slot of a template.", "a section that readers expect in each file"}
	case q.answer != nil:
		if r = *q.answer; r.source == SourceCoerced && q.drifts() {
			r.drift, r.rationale = true, a.describeDrift(q)+" "+r.rationale
		}
		r.differs = q.drifts() && !r.drift
		return r
	default:
		return a.ruleWithoutModel(q)
	}
	r.differs = q.sibling != nil && q.sibling.conflicts
	if r.drift = q.drifts(); r.drift {
		r.rationale = a.describeDrift(q)
	}
	return r
}

func unjudged(rationale string) ruling {
	return ruling{outcome{verdict: KeepContextual, source: SourceUnjudged}, "low", rationale, unknownLoss}
}

func (a *Analysis) ruleWithoutModel(q *question) ruling {
	switch {
	case q.sibling != nil && q.sibling.conflicts:
		r := unjudged("An agent is given both of these, and they seem to conflict.")
		r.differs = true
		return r
	case q.sibling != nil && q.sibling.kind == SingleRules:
		return unjudged("An agent is given both of these, and they seem to say the same; that needs a model.")
	case q.sibling != nil:
		copied, original := a.files[q.sibling.copied[0].file].doc.Path, a.files[q.sibling.original[0].file].doc.Path
		return ruling{outcome{verdict: Extract, source: SourceRules}, "high", copied + " repeats " + original + ".", "nothing"}
	case q.atEdges && !q.drifts():
		return ruling{outcome{verdict: KeepContextual, source: SourceRules}, "medium",
			"The same text stands in each place, run together with words of the file's own.", "what each file adds"}
	case q.identical() && !slices.ContainsFunc(q.a, func(s partRange) bool { return !a.files.isOpening(s) }):
		return ruling{outcome{verdict: KeepPlacement, source: SourceRules}, "medium",
			"The same text opens each file.", "the opening that tells the reader what the file is for"}
	case q.identical():
		rationale := fmt.Sprintf("The same %d words stand in %d places.", a.files.words(q.a[0]), len(q.a))
		return ruling{outcome{verdict: Extract, source: SourceRules}, "high", rationale, "nothing"}
	case q.drifts():
		return ruling{outcome{verdict: ReconcileDrifted, source: SourceRules, drift: true}, "medium", a.describeDrift(q), "whatever only one copy says"}
	case q.oversized:
		return unjudged("The texts are alike but not the same, and too long to send to a model.")
	case q.comparison.Template:
		return unjudged("This looks like one template filled in for different subjects; it needs a model.")
	}
	return unjudged("The texts are alike but not the same; the pair needs a model.")
}

// isOpening reports whether a site is the first text of its file and not all of it.
func (fs files) isOpening(s partRange) bool {
	whole := fs.whole(s.file)
	return fs.words(partRange{s.file, 0, s.first}) == 0 && fs.words(partRange{s.file, s.end, whole.end}) > 0
}

// describeDrift names each side by a path, and also by its heading where the two share a file.
func (a *Analysis) describeDrift(q *question) string {
	name := func(sites []partRange, other partRange) string {
		text := a.files[sites[0].file].doc.Path
		if chain := a.files.block(sites[0]).HeadingChain; sites[0].file == other.file && len(chain) > 0 {
			text = fmt.Sprintf("the copy under %q", chain[len(chain)-1])
		}
		if len(sites) > 1 {
			text += fmt.Sprintf(" (and %d like it)", len(sites)-1)
		}
		return text
	}
	if q.oddCommand != "" {
		return q.oddCommand
	}
	changes, nameA, nameB := q.comparison, name(q.a, q.other.sites[0]), name(q.other.sites, q.a[0])
	if q.evidence != nil {
		e := weightiest(q.evidence)
		if e.Why != "" {
			return e.Why
		}
		// B is the stale side of a commit, so it goes first: its words became A's.
		if changes = e.changes.Reversed(); holds(q.a, e.a) {
			nameA, nameB = nameB, nameA
		}
	}
	return changes.Describe(nameA, nameB)
}
