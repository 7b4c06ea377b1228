package review

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/finding"
)

// synthesizer is the source of a finding that no review had.
const synthesizer = "synthesis"

// filter drops what the profile does not report, and applies the verifiers' corrections to the rest.
func (r *run) filter(ctx context.Context) error {
	// What no verdict could save goes first, so that the judge is not paid to look at it.
	for _, e := range r.entries {
		if e.Outcome() == finding.Refuted {
			r.weigh(e)
		} else if r.gate(e, ""); e.state == live {
			r.guard(e)
		}
	}
	if err := r.verify(ctx); err != nil {
		return err
	}
	for _, e := range r.inState(live) {
		if r.weigh(e); e.state == live {
			e.override()
			r.gate(e, e.adjusted())
		}
	}
	r.admitNew()
	return nil
}

var opinion = memo.Regexp(`(?i)\b(?:style|stylistic|formatting|naming|cosmetic|refactor(?:ing)?|speculative|speculation|product.policy)\b`)

// gate applies the thresholds and the change scope. The note ends the reason for a drop.
func (r *run) gate(e *entry, note string) {
	p := r.profile
	switch {
	case e.Confidence != nil && *e.Confidence < p.minConfidence:
		e.drop(gated, "confidence %d is below %d%s", *e.Confidence, p.minConfidence, note)
	case e.Severity < p.minSeverity:
		e.drop(gated, "%s severity is not reported%s", e.Severity, note)
	case p.scope == changedLines && r.outsideDiff(e):
		e.drop(gated, "out of scope: it touches no changed line")
	case p.dropsOpinion && e.Severity == finding.Low && opinion().MatchString(e.Category+" "+e.Lens+" "+e.Title):
		e.drop(gated, "style, broad refactoring, speculation or product policy")
	}
	if v := e.Verdict; e.cause == gated && note == "" && v != nil && v.Outcome == finding.Confirmed &&
		(e.Severity < p.minSeverity && v.Severity >= p.minSeverity || number(e.Confidence) < p.minConfidence && e.Confidence != nil && number(v.Confidence) >= p.minConfidence) {
		r.warn("%s is rejected on its reviewer's own rating, though its verifier rated it higher: %s", e.ID, e.reason)
	}
}

// outsideDiff is false for a finding with no location, whose scope cannot be told.
func (r *run) outsideDiff(e *entry) bool {
	return r.diff != nil && e.Path != "" && !r.diff.Touches(e.Location)
}

// weigh applies the finding's verdict, or the lack of one.
func (r *run) weigh(e *entry) {
	p, v := r.profile, e.Verdict
	switch {
	case v == nil:
		if p.dropsUncertain && (!p.keepsUnverified || !r.KeepUnverified) {
			e.drop(unverified, "not verified")
		}
	case v.Outcome == finding.Refuted:
		e.drop(refuted, "%s", cmp.Or(v.Reason, strings.Join(v.Disproofs, "; "), "refuted by the verifier"))
	case p.scope == introduced && v.Introduced != nil && !*v.Introduced:
		e.drop(gated, "the change neither introduced nor worsened it")
	case v.Outcome == finding.Uncertain && p.dropsUncertain:
		e.drop(inconclusive, "uncertain: %s", e.doubt())
	case p.needsProof && v.Grade == "C":
		e.drop(inconclusive, "merely plausible (grade C)")
	case p.needsProof && len(v.Failed) > 0:
		e.drop(inconclusive, "confirmed, but %s is false", v.Failed[0])
	case p.scope == introduced && v.Introduced == nil && r.outsideDiff(e):
		e.drop(inconclusive, "it touches no changed line, and no verdict says that the change introduced it")
	}
}

// doubt says why a finding is not confirmed.
func (e *entry) doubt() string {
	if e.Verdict == nil {
		return "no verdict supplied"
	}
	return cmp.Or(e.Verdict.UncertainReason, e.Verdict.Reason, e.Verdict.Limitation, "the verifier gave no reason")
}

// override puts the verifier's corrections in place of the reviewer's words and figures.
func (e *entry) override() {
	v := e.Verdict
	if v == nil {
		return
	}
	adjust := func(field string, from, to value) bool {
		if to != "" && to != from {
			e.adjustments = append(e.adjustments, adjustment{field, from, to})
		}
		return to != "" && to != from
	}
	if v.Severity != 0 {
		adjust("severity", value(e.Severity.String()), value(v.Severity.String()))
		e.Severity, e.Unrated = v.Severity, false
	}
	adjust("confidence", figure(e.Confidence), figure(v.Confidence))
	if v.Text != e.Text && adjust("description", value(e.Claim()), value(v.Text)) {
		e.Title, e.Text = "", v.Text
	}
	adjust("recommendation", value(e.Fix), value(v.Fix))
	e.Confidence, e.Fix = cmp.Or(v.Confidence, e.Confidence), cmp.Or(v.Fix, e.Fix)
}

// adjusted describes the changed ratings, to follow the reason for a drop.
func (e *entry) adjusted() string {
	var changes []string
	for _, a := range e.adjustments {
		if a.field == "severity" || a.field == "confidence" {
			changes = append(changes, fmt.Sprintf("%s from %s", a.field, a.from))
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return strings.TrimSuffix(" after the verifier adjusted "+strings.Join(changes, " and ")+": "+e.Verdict.Reason, ": ")
}

// admitNew adds the findings that verifiers made themselves, where the profile allows it.
func (r *run) admitNew() {
	for _, review := range r.verifiers() {
		for _, f := range review.Added {
			f.Path, f.Reviewer, f.Lens = r.tree.Relative(f.Path, r.Subdir, nil), synthesizer, synthesizer
			f.Verdict = cmp.Or(f.Verdict, &finding.Verdict{Outcome: finding.Confirmed, Reason: "Added by the verifier."})
			e := &entry{Finding: f, order: len(r.entries), input: review, added: true}
			switch {
			case !r.profile.acceptsNew:
				e.drop(gated, "this profile adds no findings")
			case f.Severity < finding.High:
				e.drop(gated, "only a critical or high one may be added")
			default:
				if r.weigh(e); e.state == live {
					r.gate(e, "")
				}
			}
			if e.state == live {
				r.entries = append(r.entries, e)
			} else {
				r.warn("the verifier's new finding %.60q is left out: %s", f.Claim(), e.reason)
			}
		}
	}
}
