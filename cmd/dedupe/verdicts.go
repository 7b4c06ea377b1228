package main

import (
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/report"
	"dedupe/segment"
)

// verdicts is what analyze leaves for report.
type verdicts struct {
	versioned
	Digest   string             `json:"digest"`   // of the manifest's digest and the findings
	Manifest string             `json:"manifest"` // its digest
	Judge    string             `json:"judge"`
	Stats    report.Stats       `json:"stats"`
	Notes    []string           `json:"notes"`
	Findings []classify.Finding `json:"findings"`
}

func newVerdicts(c *corpus.Corpus, analysis *classify.Analysis, judge string) verdicts {
	v := verdicts{versioned: versioned{artifactSchema}, Judge: judge, Stats: countBlocks(c), Findings: analysis.Findings()}
	v.Stats.Pairs = analysis.Pairs()
	for _, f := range v.Findings {
		if f.Source == "unjudged" {
			v.Stats.Unjudged++
		}
	}
	return v
}

func countBlocks(c *corpus.Corpus) report.Stats {
	stats := report.Stats{Files: len(c.Files)}
	for _, f := range c.Files {
		stats.Blocks += len(f.Doc.Blocks)
		for i := range f.Doc.Blocks {
			if f.Doc.Blocks[i].Oversized {
				stats.Oversized++
			}
			if f.Doc.Blocks[i].Ignored {
				stats.IgnoredBlocks++
			}
		}
	}
	return stats
}

func (w workspace) writeVerdicts(v verdicts, m manifest) error {
	v.Manifest, v.Digest = m.Digest, hexDigest([]byte(m.Digest+digestOf(v.Findings)))
	return writeArtifact(w, verdictsArtifact, v)
}

// readVerdicts refuses unless the verdicts are about the files as they are now.
func (w workspace) readVerdicts(m manifest, c *corpus.Corpus) (verdicts, error) {
	v, err := readArtifact[verdicts](w, verdictsArtifact)
	if err != nil {
		return v, err
	}
	if v.Manifest != m.Digest {
		return v, refusal("the verdicts are older than the last setup; run `%s` again", w.command("analyze"))
	}
	if slices.ContainsFunc(v.Findings, func(f classify.Finding) bool { return !fitsFiles(f, c) }) {
		return v, refusal("the verdicts do not fit the files; run `%s` again", w.command("analyze"))
	}
	return v, nil
}

// fitsFiles reports whether every site is a run of whole parts of a file that was read.
func fitsFiles(f classify.Finding, c *corpus.Corpus) bool {
	for _, site := range f.Sites {
		file := c.File(site.Path)
		if file == nil || site.Start >= site.End || site.Variant < 0 || site.Variant >= len(f.Sites) {
			return false
		}
		_, starts := slices.BinarySearchFunc(file.Doc.Parts, site.Start, func(p segment.Part, at int) int { return int(p.Start) - at })
		_, ends := slices.BinarySearchFunc(file.Doc.Parts, site.End, func(p segment.Part, at int) int { return int(p.End) - at })
		if !starts || !ends {
			return false
		}
	}
	return len(f.Sites) > 1
}
