package main

import (
	"io"
	"iter"
	"maps"
	"slices"

	"dedupe/cmd/internal/corpus"
)

// A manifest is the first line of what setup leaves; a manifestRow follows for each block.
type manifest struct {
	versioned
	Digest            string            `json:"digest"` // of the three fields below
	Paths             []string          `json:"paths"`
	IncludeGitignored bool              `json:"include_gitignored"`
	Files             map[string]string `json:"files"` // SHA-256 by path
}

type manifestRow struct {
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

func newManifest(c *corpus.Corpus, paths []string, includeGitignored bool) manifest {
	m := manifest{versioned: versioned{artifactSchema}, Paths: paths, IncludeGitignored: includeGitignored, Files: c.Digests()}
	m.Digest = digestOf(m)
	return m
}

func manifestRows(c *corpus.Corpus, protected [][]bool) iter.Seq[manifestRow] {
	return func(yield func(manifestRow) bool) {
		for i, f := range c.Files {
			for j, b := range f.Doc.Blocks {
				row := manifestRow{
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

func (w workspace) writeManifest(m manifest, rows iter.Seq[manifestRow]) error {
	return w.writeState(manifestArtifact.name, func(out io.Writer) error {
		encoder := newEncoder(out)
		err := encoder.Encode(m)
		for row := range rows {
			if err == nil {
				err = encoder.Encode(row)
			}
		}
		return err
	})
}

// openManifest reads the files that setup saw, and refuses if they have changed since.
func (w workspace) openManifest() (manifest, *corpus.Corpus, error) {
	m, err := readArtifact[manifest](w, manifestArtifact)
	if err != nil {
		return m, nil, err
	}
	c, err := w.load(m.Paths, m.IncludeGitignored)
	if err != nil {
		return m, nil, err
	}
	if changed := changedPaths(m.Files, c.Digests()); len(changed) > 0 {
		what := changed[0] + " has"
		if len(changed) > 1 {
			what = changed[0] + " and " + plural(len(changed)-1, "other file") + " have"
		}
		return m, nil, refusal("%s changed since setup; run `%s` again", what, w.setupCommand(m.Paths, m.IncludeGitignored))
	}
	return m, c, nil
}

func changedPaths(before, after map[string]string) []string {
	all := maps.Clone(after)
	maps.Copy(all, before)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool { return before[path] == after[path] })
}
