package workflow

import (
	"cmp"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/twins"
	"dedupe/segment"
)

// A Manifest is the first line of what setup leaves; a manifestRow follows for each block.
type Manifest struct {
	versioned
	Digest            string            `json:"digest"` // of the three fields below
	Paths             []string          `json:"paths"`
	IncludeGitignored bool              `json:"include_gitignored"`
	Files             map[string]string `json:"files"` // SHA-256 by path
}

type ManifestRow struct {
	FindingID       string   `json:"finding_id"`
	Path            string   `json:"path"`
	StartLine       int      `json:"start_line"`
	EndLine         int      `json:"end_line"`
	HeadingChain    []string `json:"heading_chain"`
	BucketKey       string   `json:"bucket_key"`
	FirstLines      []string `json:"first_lines"`
	LineCount       int      `json:"line_count"`
	InlineMandatory bool     `json:"inline_mandatory"`
	Oversized       bool     `json:"oversized"`
}

func NewManifest(c *twins.Corpus, paths []string, includeGitignored bool) Manifest {
	m := Manifest{versioned: versioned{artifactSchema}, Paths: paths, IncludeGitignored: includeGitignored, Files: c.Digests()}
	m.Digest = digestOf(m)
	return m
}

func ManifestRows(c *twins.Corpus, protected [][]bool) iter.Seq[ManifestRow] {
	return func(yield func(ManifestRow) bool) {
		for i, f := range c.Files {
			for j, b := range f.Doc.Blocks {
				row := ManifestRow{
					FindingID: f.Doc.ID(j), Path: f.Path, StartLine: b.StartLine, EndLine: b.EndLine, HeadingChain: b.HeadingChain, BucketKey: b.BucketKey,
					FirstLines: f.Doc.FirstLines(j), LineCount: b.EndLine - b.StartLine + 1, InlineMandatory: protected[i][j], Oversized: b.Oversized,
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

func (w Workspace) WriteManifest(m Manifest, rows iter.Seq[ManifestRow]) error {
	return w.writeState(manifestArtifact.name, func(out io.Writer) error {
		err := WriteJSON(m)(out)
		for row := range rows {
			err = cmp.Or(err, WriteJSON(row)(out))
		}
		return err
	})
}

// OpenManifest reads the files that setup saw, and refuses if they have changed since.
func (w Workspace) OpenManifest() (Manifest, *twins.Corpus, error) {
	m, err := readArtifact[Manifest](w, manifestArtifact)
	if err != nil {
		return m, nil, err
	}
	c, err := w.Load(m.Paths, m.IncludeGitignored)
	if err != nil {
		return m, nil, err
	}
	if changed := changedPaths(m.Files, c.Digests()); len(changed) > 0 {
		what := changed[0] + " has"
		if len(changed) > 1 {
			what = changed[0] + " and " + english.Plural(len(changed)-1, "other file", "") + " have"
		}
		return m, nil, refusal("%s changed since setup; run `%s` again", what, w.SetupCommand(m.Paths, m.IncludeGitignored))
	}
	return m, c, nil
}

func changedPaths(before, after map[string]string) []string {
	all := maps.Clone(after)
	maps.Copy(all, before)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool { return before[path] == after[path] })
}

// Verdicts is what analyze leaves for report.
type Verdicts struct {
	versioned
	Digest   string             `json:"digest"`   // of the manifest's digest and the findings
	Manifest string             `json:"manifest"` // its digest
	Judge    string             `json:"judge"`
	Stats    report.Stats       `json:"stats"`
	Notes    []string           `json:"notes"`
	Findings []classify.Finding `json:"findings"`
}

func NewVerdicts(c *twins.Corpus, analysis *classify.Analysis, judge string) Verdicts {
	v := Verdicts{versioned: versioned{artifactSchema}, Judge: judge, Stats: CountBlocks(c), Findings: withRepeatedRules(c, analysis.Findings())}
	v.Stats.Pairs = analysis.Pairs()
	for _, f := range v.Findings {
		if f.Source == classify.SourceUnjudged {
			v.Stats.Unjudged++
		}
	}
	return v
}

func CountBlocks(c *twins.Corpus) report.Stats {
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

func (w Workspace) WriteVerdicts(v Verdicts, m Manifest) error {
	v.Manifest, v.Digest = m.Digest, hexDigest([]byte(m.Digest+digestOf(v.Findings)))
	return w.writeState(verdictsArtifact.name, WriteJSON(v))
}

// ReadVerdicts refuses unless the verdicts are about the files as they are now.
func (w Workspace) ReadVerdicts(m Manifest, c *twins.Corpus) (Verdicts, error) {
	v, err := readArtifact[Verdicts](w, verdictsArtifact)
	if err != nil {
		return v, err
	}
	if v.Manifest != m.Digest {
		return v, refusal("the verdicts are older than the last setup; run `%s` again", w.Command("analyze"))
	}
	if slices.ContainsFunc(v.Findings, func(f classify.Finding) bool { return !fitsFiles(f, c) }) {
		return v, refusal("the verdicts do not fit the files; run `%s` again", w.Command("analyze"))
	}
	return v, nil
}

// fitsFiles reports whether every site is a run of whole parts of a file that was read.
func fitsFiles(f classify.Finding, c *twins.Corpus) bool {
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

// StoredFindings returns the findings of the last analysis, if any, without checking them against the files.
func (w Workspace) StoredFindings() []classify.Finding {
	v, _ := readArtifact[Verdicts](w, verdictsArtifact)
	return v.Findings
}
