package review

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/review/cluster"
	"dedupe/cmd/internal/review/finding"
)

// A defect is what is reported: one finding, or several merged.
type defect struct {
	finding.Finding          // the merged fields; Verdict is never nil
	members         []*entry // in input order
	lead            *entry   // the member that is reported, and whose wording is used
	placed          *entry   // the member whose location and evidence are used
	confirmed       bool
	urgency         int
	choice          string  // which severity was taken, if the members differ
	displaced       []extra // extra fields that another member's value took the place of
}

type extra struct {
	ID    string          `json:"id"`
	Field string          `json:"field"`
	Value json.RawMessage `json:"value"`
}

// cluster groups the findings that are still live by defect.
func (r *run) cluster(ctx context.Context) (groups [][]*entry, err error) {
	entries := r.where(func(e *entry) bool { return e.state == live })
	pick := func(indexes []int) []*entry { return each(indexes, func(i int) *entry { return entries[i] }) }
	options := cluster.Options{Function: r.tree.Function, ByFacts: r.profile.byFacts, Alone: r.alone}
	if r.Judge != nil {
		options.Judge = func(doubts []cluster.Doubt) (same []bool) {
			same, err = r.settleDoubts(ctx, each(doubts, func(d cluster.Doubt) [2][]*entry { return [2][]*entry{pick(d.A), pick(d.B)} }))
			return same
		}
	}
	groups = each(cluster.Group(each(entries, func(e *entry) *finding.Finding { return e.Finding }), options), pick)
	return groups, err
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// merge makes one defect of the members and settles the state of each.
func (r *run) merge(members []*entry) *defect {
	voices := members
	if faults := slices.DeleteFunc(slices.Clone(members), func(e *entry) bool { return e.TestGap }); r.profile.byFacts && len(faults) > 0 {
		voices = faults // a test gap only supports
	}
	ranked := r.rank(voices)
	d := &defect{Finding: *ranked[0].Finding, members: members, lead: ranked[0]}
	d.placed = slices.MinFunc(voices, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.Span(), b.Span()), first(a.found != "", b.found != ""), first(len(a.Quotes) > 0, len(b.Quotes) > 0))
	})
	d.Location, d.Quotes = d.placed.Location, d.placed.Quotes
	d.Fix = joinFixes(ranked)
	d.Facts = finding.Facts{}
	for _, e := range ranked {
		if e.Verdict != nil {
			d.Facts = d.Facts.Or(e.Verdict.Facts)
		}
		d.Facts, d.Category = d.Facts.Or(e.Facts), cmp.Or(d.Category, e.Category)
		if number(e.Confidence) > number(d.Confidence) {
			d.Confidence = e.Confidence
		}
	}
	d.mergeExtras()
	r.mergeSeverity(d, voices)
	r.mergeVerdict(d, ranked)
	for _, e := range members {
		e.state, e.into = merged, d
	}
	d.lead.state = reported
	return d
}

var hedge = memo.Regexp(`(?i)\b(?:may|maybe|might|could|perhaps|possibl[ey]|potential(?:ly)?|probably|likely|seems?|appears?|consider|unsure|not sure|i think)\b`)

// rank orders findings by whose wording should stand for them all.
func (r *run) rank(members []*entry) []*entry {
	if len(members) == 1 {
		return members
	}
	clarity, fits := map[*entry]float64{}, map[*entry]bool{}
	for _, e := range members {
		text := e.Claim()
		clarity[e] = float64(len(text)+4*strings.Count(text, "`")) / (1 + 0.3*float64(len(hedge().FindAllString(text, -1))))
		fits[e] = r.profile.wordedByLens && lensFits(e)
	}
	return slices.SortedStableFunc(slices.Values(members), func(a, b *entry) int {
		return cmp.Or(first(!a.added, !b.added), first(fits[a], fits[b]), cmp.Compare(clarity[b], clarity[a]))
	})
}

// lensFits reports whether a finding is about the very thing that its review was looking for.
func lensFits(e *entry) bool {
	return strings.EqualFold(e.Lens, e.Category) && e.Lens != "standard" ||
		cluster.About(strings.ReplaceAll(e.Category, "_", " ")+". "+e.Claim(), cluster.Topic(strings.ToLower(e.Lens)))
}

func (r *run) mergeSeverity(d *defect, members []*entry) {
	var highest, chosen finding.Severity
	lowest, evidence := finding.Critical, false
	for _, e := range members {
		highest, lowest, evidence = max(highest, e.Severity), min(lowest, e.Severity), evidence || e.found != ""
		if e.Verdict != nil {
			chosen = max(chosen, e.Verdict.Severity)
		}
	}
	d.Severity = highest
	switch {
	case r.profile.verifierLowers && chosen != 0 && chosen < highest:
		d.Severity, d.choice = chosen, fmt.Sprintf("severity %s, which the verifier chose over %s", chosen, highest)
	case lowest != highest:
		d.choice = fmt.Sprintf("severity %s, the highest, over %s", highest, lowest)
	}
	if r.profile.guardsEvidence && !evidence {
		d.Severity = min(d.Severity, ceiling)
	}
	if r.profile.wordedByLens && d.Severity == finding.Critical {
		d.urgency = urgency(members)
	}
}

// mergeVerdict takes the best verdict that confirms, or else the longest reason for doubt.
func (r *run) mergeVerdict(d *defect, members []*entry) {
	d.confirmed = slices.ContainsFunc(members, r.isConfirmed)
	d.Verdict = &finding.Verdict{}
	for _, e := range members {
		switch v := e.Verdict; {
		case e.Outcome() == finding.Confirmed && (d.Outcome() != finding.Confirmed || byGrade(v, d.Verdict) < 0):
			d.Verdict = v
		case e.Outcome() == finding.Uncertain && !d.confirmed && len(e.doubt()) > len(d.Verdict.UncertainReason):
			d.Verdict = &finding.Verdict{Outcome: finding.Uncertain, UncertainReason: e.doubt()}
		}
	}
	if !d.confirmed && d.Outcome() == finding.Unverified {
		d.Verdict.UncertainReason = d.lead.doubt()
	}
}

func (d *defect) mergeExtras() {
	d.Extra = map[string]json.RawMessage{}
	for _, e := range append([]*entry{d.lead}, d.members...) {
		for _, field := range slices.Sorted(maps.Keys(e.Extra)) {
			if kept, taken := d.Extra[field]; !taken {
				d.Extra[field] = e.Extra[field]
			} else if !bytes.Equal(kept, e.Extra[field]) {
				d.displaced = append(d.displaced, extra{e.ID, field, e.Extra[field]})
			}
		}
	}
}

// joinFixes makes one paragraph of the fixes, leaving out any that another contains.
func joinFixes(members []*entry) string {
	var fixes, keys []string
	for _, e := range members {
		key := " " + strings.ToLower(strings.TrimRight(oneLine(e.Fix), ".")) + " "
		if e.Fix == "" || slices.ContainsFunc(keys, func(other string) bool { return strings.Contains(other, key) }) {
			continue
		}
		for i := len(keys) - 1; i >= 0; i-- {
			if strings.Contains(key, keys[i]) {
				fixes, keys = slices.Delete(fixes, i, i+1), slices.Delete(keys, i, i+1)
			}
		}
		fixes, keys = append(fixes, e.Fix), append(keys, key)
	}
	if len(fixes) < 2 {
		return strings.Join(fixes, "")
	}
	for i, fix := range fixes {
		fixes[i] = sentence(blankLine().ReplaceAllString(fix, "\n"))
	}
	return strings.Join(fixes, " ")
}

var blankLine = memo.Regexp(`\n\s*\n`)

// names collects a field of the members, without repeats.
func (d *defect) names(field func(*entry) string) []string { return distinct(d.members, field) }

func distinct(entries []*entry, field func(*entry) string) []string {
	names, seen := []string{}, map[string]bool{"": true}
	for _, e := range entries {
		if name := field(e); !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// statement is the claim, followed by the other places where one root cause was seen.
func (d *defect) statement() string {
	claim := d.Claim()
	places := d.names(func(e *entry) string {
		if e.Line == 0 || e.Near(d.Location) || e.TestGap != d.TestGap || strings.Contains(claim, e.Where()) {
			return ""
		}
		return e.Where()
	})
	if len(places) == 0 {
		return claim
	}
	return claim + " (Also reported at " + strings.Join(places, ", ") + ".)"
}
