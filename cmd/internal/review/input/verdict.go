package input

import (
	"cmp"
	"strings"

	"dedupe/cmd/internal/review/finding"
)

var outcomes = map[string]finding.Outcome{
	"confirmed": finding.Confirmed, "adjusted": finding.Confirmed,
	"refuted": finding.Refuted, "rejected": finding.Refuted,
	"uncertain": finding.Uncertain, "inconclusive": finding.Uncertain,
}

// addVerdict reads a finder verdict or a verification record.
func (r *Review) addVerdict(o object) {
	if o.has("verification") {
		records := o.children("verification")
		if len(records) == 0 {
			o.fail("verification", "is empty")
		}
		for _, record := range records {
			r.addVerdict(record)
		}
		return
	}
	id := o.text("id", "candidate_id")
	if id == "" {
		o.fail("", "is a verdict without an id or candidate_id")
	} else if v := readVerdict(o); v != nil {
		v.ID = id
		r.Verdicts = append(r.Verdicts, *v)
	}
}

// readOutcome reads the part of a verdict that may also stand inside a finding.
func readOutcome(o object) *finding.Verdict {
	word := o.text("verdict")
	outcome, known := outcomes[strings.ToLower(word)]
	if !known {
		if !strings.EqualFold(word, "none") {
			o.fail("verdict", "is %.40q; use confirmed, refuted or uncertain", word)
		}
		return nil
	}
	v := &finding.Verdict{
		Outcome:         outcome,
		Reason:          o.loose("reason", "verification_note"),
		UncertainReason: o.loose("uncertain_reason"),
		Grade:           strings.ToUpper(o.text("evidence_grade", "grade")),
		Limitation:      o.loose("limitation"),
		Severity:        max(0, o.severity("severity_override", "final_severity", "severity")), // an unknown word corrects nothing
		Introduced:      o.flag("introduced_by_change"),
	}
	if worsened := o.flag("worsened_by_change"); worsened != nil && *worsened {
		v.Introduced = worsened
	}
	if v.Grade != "A" && v.Grade != "B" && v.Grade != "C" {
		v.Grade = ""
	}
	if strings.EqualFold(v.Limitation, "none") {
		v.Limitation = ""
	}
	return v
}

func readVerdict(o object) *finding.Verdict {
	v := readOutcome(o)
	if v == nil {
		return nil
	}
	v.Confidence = o.confidence(1, "confidence_override", "final_confidence", "confidence")
	v.Text = o.text("text_override", "description", "claim", "text")
	v.Fix = o.loose("fix_override", "recommendation", "fix")
	v.Facts = readFacts(o)
	v.Disproofs = o.texts("disproof_attempts")
	for _, check := range []string{"reachable", "location_valid", "root_cause_valid"} {
		if holds := o.flag(check); holds != nil && !*holds {
			v.Failed = append(v.Failed, check)
		}
	}
	_, support := o.elements("supporting_evidence")
	for _, raw := range support {
		if text, ok := scalar(raw); ok {
			v.Support = append(v.Support, text)
		} else if item, ok := o.review.object(raw, o.at("supporting_evidence")); ok {
			where := strings.Trim(item.text("file")+":"+item.loose("lines", "line"), ":")
			if explanation := item.loose("explanation"); explanation != "" && where != "" {
				v.Support = append(v.Support, explanation+" ("+where+")")
			} else {
				v.Support = append(v.Support, cmp.Or(explanation, where))
			}
		}
	}
	return v
}
