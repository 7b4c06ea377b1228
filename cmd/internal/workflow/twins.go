package workflow

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/twins"
)

// twinEvidence returns the differences between twins that classify can place, judge and offer a sync for.
func twinEvidence(c *twins.Corpus) []classify.Evidence {
	place := func(p twins.Place) classify.Place {
		return classify.Place{Path: p.Path, StartLine: p.StartLine, EndLine: p.EndLine}
	}
	var evidence []classify.Evidence
	for _, d := range c.Twins().Differences {
		if d.Editable {
			evidence = append(evidence, classify.Evidence{Kind: classify.EvidenceTwins, A: place(d.Source), B: place(d.Copy), Why: d.Why})
		}
	}
	return evidence
}

// WithComparedOnly adds the other differences, such as those in front matter,
// scripts, TOML and generated files. No edit is planned for them and no model is
// asked, so they are found afresh and never stored. They rank last among the
// drift that has more than wording behind it. The map is keyed by their ids.
func WithComparedOnly(c *twins.Corpus, findings []classify.Finding) ([]classify.Finding, map[string]int) {
	var added []classify.Finding
	byID := map[string]int{}
	for _, d := range c.Twins().Differences {
		if d.Editable {
			continue
		}
		// The baseline knows such a finding by its id, or by its family once the twins are renamed. Both follow the difference alone.
		id := shortDigest(twins.Key(d.Source.Path) + "\x00" + d.Gist)
		at, taken := byID[id]
		for taken && (added[at].Sites[0].Path != d.Source.Path || added[at].Sites[0].Start != d.Source.Start) {
			id = shortDigest(id)
			at, taken = byID[id]
		}
		if !taken {
			at, byID[id] = len(added), len(added)
			added = append(added, classify.Finding{
				ID: id, Family: shortDigest(d.Gist), Verdict: classify.ReconcileDrifted, Source: classify.SourceRules, Confidence: "high", Drift: true,
				Evidence: []classify.EvidenceKind{classify.EvidenceTwins}, Rationale: d.Why, Sites: []classify.Site{siteAt(d.Source, 0)},
			})
		}
		added[at].Sites = append(added[at].Sites, siteAt(d.Copy, 1))
	}
	at := slices.IndexFunc(findings, func(f classify.Finding) bool {
		return !f.Drift || !slices.ContainsFunc(f.Evidence, func(kind classify.EvidenceKind) bool { return kind != classify.EvidenceWording })
	})
	if at < 0 {
		at = len(findings)
	}
	return slices.Concat(findings[:at], added, findings[at:]), byID
}

func shortDigest(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

func siteAt(p twins.Place, variant int) classify.Site {
	return classify.Site{Path: p.Path, StartLine: p.StartLine, EndLine: p.EndLine, Variant: variant, HeadingChain: p.Headings, Start: p.Start, End: p.End}
}
