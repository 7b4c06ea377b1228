package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/segment"
)

// keptName holds the operator's keep decisions, which outlive any one analysis.
const keptName = "kept.json"

// results are verdicts joined with the files, the planned edits, the baseline and the operator's decisions.
type results struct {
	verdicts
	workspace workspace
	corpus    *corpus.Corpus
	plan      *plan.Plan
	decided   map[string]decision
	// lapsed is set when approvals were dropped because the verdicts changed.
	lapsed    bool
	baselined baseline.Result
	kept      *baseline.File
	keptIDs   map[string]string
	ids       []string // see sortedIDs
}

func newResults(w workspace, c *corpus.Corpus, v verdicts, decided map[string]decision, lapsed bool) (*results, error) {
	r := &results{verdicts: v, workspace: w, corpus: c, decided: decided, lapsed: lapsed}
	accepted, err := readBaseline(w.baselinePath())
	if err != nil {
		return nil, err
	}
	if w.state != "" {
		if r.kept, err = readBaseline(filepath.Join(w.state, keptName)); err != nil {
			return nil, err
		}
	}
	r.baselined, r.keptIDs = accepted.Match(v.Findings, r.tree()), r.kept.Match(v.Findings, r.tree()).Known
	r.plan = r.planWith(decided)
	return r, nil
}

// planWith plans the edits under some decisions. Drift that the operator has
// set aside goes last, so that its sync no longer blocks other edits of the same text.
func (r *results) planWith(decided map[string]decision) *plan.Plan {
	ordered := make([]classify.Finding, 0, len(r.Findings))
	var setAside []classify.Finding
	for _, f := range r.Findings {
		d, made := decided[f.ID]
		_, baselined := r.baselined.Known[f.ID]
		if _, kept := r.keptIDs[f.ID]; f.Drift && !d.edits() && d.Kind != decideDefer && (made || baselined || kept) {
			setAside = append(setAside, f)
		} else {
			ordered = append(ordered, f)
		}
	}
	return plan.New(r.corpus, append(ordered, setAside...), approvedChoices(decided))
}

func (w workspace) baselinePath() string { return filepath.Join(w.root.Dir, baseline.Name) }

// readBaseline returns nil if there is no such file.
func readBaseline(path string) (*baseline.File, error) {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file; remove it and run `dedupe baseline`", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; make it readable or remove it", err)
	}
	return baseline.Parse(data, path)
}

func (r *results) remember(kept *baseline.File) error {
	r.kept, r.keptIDs = kept, kept.Match(r.Findings, r.tree()).Known
	return r.workspace.writeState(keptName, writeBytes(kept.Marshal()))
}

func writeBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

func (r *results) tree() baseline.Tree {
	return baseline.Tree{InScope: r.corpus.InScope, Doc: func(path string) *segment.Document {
		if f := r.corpus.File(path); f != nil {
			return f.Doc
		}
		return nil
	}}
}

func (r *results) decisionOn(id string) string {
	if d, made := r.decided[id]; made {
		return d.Kind
	}
	if _, kept := r.keptIDs[id]; kept {
		return decideKeep
	}
	return ""
}

func (r *results) describe(f classify.Finding) report.Finding {
	reason, baselined := r.baselined.Known[f.ID]
	return report.Finding{Finding: f, Offer: r.plan.Offer(f.ID), Decision: r.decisionOn(f.ID), Baselined: baselined, BaselineReason: reason}
}

// undecided counts the findings that have an edit on offer and await the operator.
func (r *results) undecided() int {
	count := 0
	for _, f := range r.Findings {
		if described := r.describe(f); described.Offer.Action != nil && described.Decision == "" && !described.Baselined {
			count++
		}
	}
	return count
}

func (r *results) siteText(site classify.Site) string {
	return string(r.corpus.File(site.Path).Doc.Source[site.Start:site.End])
}

func patchOf(planned *plan.Plan, chosen map[string]plan.Choice) (string, error) {
	changes, err := planned.Changes(chosen)
	if err != nil {
		return "", planStatus(err)
	}
	patch, err := plan.Patch(changes)
	return string(patch), withStatus(statusFailed, err)
}

// plannedPatch is empty for a finding with no edit, or one that awaits a choice.
func (r *results) plannedPatch(id string) string {
	patch, _ := patchOf(r.plan, map[string]plan.Choice{id: r.decided[id].Choice})
	return patch
}

func (r *results) report() *report.Report {
	page := &report.Report{
		Judge: r.Judge, Version: currentVersion(), Stats: r.Stats, Notes: r.Notes,
		Skipped: r.corpus.Skipped, Mirrors: r.corpus.Mirrors, Warnings: warnings(r.corpus),
		Diverged: r.baselined.Diverged, Stale: r.baselined.Stale,
		Findings: make([]report.Finding, len(r.Findings)), Text: r.siteText, Diff: r.plannedPatch,
	}
	for i, f := range r.Findings {
		page.Findings[i] = r.describe(f)
	}
	return page
}

func warnings(c *corpus.Corpus) []string {
	var all []string
	for _, f := range c.Files {
		for _, warning := range f.Doc.Warnings {
			all = append(all, f.Path+":"+warning)
		}
	}
	return all
}

// addHistory traces the first few drift findings that are wanted, and says if that left any out.
func (r *results) addHistory(page *report.Report, wanted func(report.Finding) bool) {
	const maxTraced = 100
	var (
		traced []*report.Finding
		copies [][]history.Copy
	)
	for i := range page.Findings {
		f := &page.Findings[i]
		if !f.Drift || !wanted(*f) || r.workspace.root.GitDir == "" {
			continue
		}
		if len(traced) == maxTraced {
			page.Notes = append(page.Notes, fmt.Sprintf("History was traced for the first %d drift findings only.", maxTraced))
			break
		}
		sites := make([]history.Copy, len(f.Sites))
		for j, site := range f.Sites {
			sites[j] = history.Copy{Path: site.Path, StartLine: site.StartLine, EndLine: site.EndLine}
		}
		traced, copies = append(traced, f), append(copies, sites)
	}
	if len(traced) > 0 {
		for i, story := range history.Trace(context.Background(), r.workspace.root.Dir, copies) {
			traced[i].History = story
		}
	}
}
