// Package workflow takes files to a report in one line: load, classify, annotate, rank, plan, report.
// It also keeps the artifacts that each phase leaves for the next, and the operator's decisions. It never prints.
package workflow

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/twins"
	"dedupe/journal"
	"dedupe/segment"
)

// RulesJudge names the judge that needs no model.
const RulesJudge = "rules"

// scanCorpus runs the line with the rules judge and stores nothing.
func (w Workspace) scanCorpus(c *twins.Corpus) (*Results, error) {
	analysis, err := Classify(c, false)
	if err != nil {
		return nil, err
	}
	return w.ResultsOf(c, NewVerdicts(c, analysis, RulesJudge))
}

// ResultsOf runs the rest of the line on verdicts that are not stored.
func (w Workspace) ResultsOf(c *twins.Corpus, v Verdicts) (*Results, error) {
	return w.results(c, v, nil, false)
}

// results runs the rest of the line on verdicts, whether new or stored.
func (w Workspace) results(c *twins.Corpus, v Verdicts, decided map[string]Decision, lapsed bool) (*Results, error) {
	r := &Results{Verdicts: v, Workspace: w, Corpus: c, Decided: decided, Lapsed: lapsed}
	r.Findings, r.comparedOnly = WithComparedOnly(c, v.Findings)
	for _, f := range r.Findings {
		r.ids = append(r.ids, f.ID)
	}
	slices.Sort(r.ids)
	if err := r.annotate(); err != nil {
		return nil, err
	}
	r.Plan = plan.New(c, r.Findings, slices.Collect(maps.Keys(r.comparedOnly))...)
	r.Replan()
	return r, nil
}

// Load reads the markdown, first warning if an interrupted apply left it half edited.
func (w Workspace) Load(paths []string, includeGitignored bool) (*twins.Corpus, error) {
	if _, err := os.Stat(w.state); err == nil && w.Root.GitDir != "" {
		// A damaged or busy journal is reported by the commands that need it.
		entries, _ := journal.Log(w.Root.Dir)
		if i := slices.IndexFunc(entries, Interrupted); i >= 0 {
			w.warn(fmt.Sprintf("%s %s was interrupted, so only some files may be edited; run `%s`", entries[i].Kind, entries[i].ID, w.Command("rollback")))
		}
	}
	return w.load(paths, corpus.Options{IncludeGitignored: includeGitignored, TrackedOnly: w.TrackedOnly})
}

func (w Workspace) load(paths []string, o corpus.Options) (*twins.Corpus, error) {
	c, err := corpus.Load(w.Root, paths, o)
	if err != nil {
		return nil, err
	}
	return twins.In(c), nil
}

// Classify pairs the similar texts and gives each pair the rules' verdict.
func Classify(c *twins.Corpus, exhaustive bool) (*classify.Analysis, error) {
	docs, options := classifyInput(c)
	options.Exhaustive = exhaustive
	options.Background = func(ctx context.Context, pairs [][]classify.Site) []string { return background(ctx, c, pairs) }
	options.Twins = c.Twins().Of
	analysis, err := classify.New(docs, options)
	if err == nil {
		analysis.AddEvidence(twinEvidence(c))
	}
	return analysis, err
}

// Protected says, by file and block, which text must stay in place.
func Protected(c *twins.Corpus) ([][]bool, error) { return classify.Protected(classifyInput(c)) }

func classifyInput(c *twins.Corpus) ([]*segment.Document, classify.Options) {
	docs := make([]*segment.Document, len(c.Files))
	for i, f := range c.Files {
		docs[i] = f.Doc
	}
	return docs, classify.Options{
		Exists:                 c.Exists,
		RootFiles:              classify.RootFileNames{Importers: agents.Importers, Originals: agents.Importable},
		MinWords:               c.Config.MinWords,
		SafetyMarkers:          c.Config.SafetyMarkers,
		AddTemplateHeadings:    c.Config.TemplateHeadings.Add,
		RemoveTemplateHeadings: c.Config.TemplateHeadings.Remove,
		Importance:             func(path string) int { return c.File(path).Importance() },
	}
}

// annotate marks the findings that the baseline accepts and those that the operator has kept.
func (r *Results) annotate() error {
	err := r.matchBaseline()
	if err == nil && r.state != "" {
		r.kept, err = ReadBaseline(filepath.Join(r.state, keptName))
	}
	r.keptIDs = r.kept.Match(r.Findings, r.Tree()).Known
	return err
}

// Report gathers what a format can show. Source text, diffs and, if wanted,
// history cost time, so the format asks for them as it needs them.
func (r *Results) Report(version string, withHistory bool) *report.Report {
	page := &report.Report{
		Judge: r.Judge, Version: version, Program: r.Command(), Stats: r.Stats, Notes: r.Notes,
		Skipped: r.Corpus.Skipped, Mirrors: r.Corpus.Twins().Mirrors, Warnings: Warnings(r.Corpus),
		Diverged: r.divergences(), Stale: r.Baselined.Stale,
		Findings: make([]report.Finding, len(r.Findings)), Text: r.SiteText, Diff: r.PatchUnder, Options: r.Plan.Options,
	}
	for i, f := range r.Findings {
		page.Findings[i] = r.Describe(f)
	}
	r.putOwnFirst(page)
	if withHistory && r.Root.GitDir != "" {
		page.History = r.trace
	}
	return page
}

// keptName holds the operator's keep decisions, which outlive any one analysis.
const keptName = "kept.json"

// Results are verdicts joined with the files, the planned edits, the baseline and the operator's decisions.
type Results struct {
	Verdicts
	Workspace
	Corpus  *twins.Corpus
	Plan    *plan.Plan
	Decided map[string]Decision
	// Lapsed is set when approvals were dropped because the verdicts changed.
	Lapsed    bool
	Baselined baseline.Result
	baseline  *baseline.File
	unread    []corpus.Skipped
	sparse    map[string]*segment.Document // recorded files that are not checked out
	kept      *baseline.File
	keptIDs   map[string]string
	ids       []string // of the findings, sorted
	// comparedOnly is keyed by the ids of the findings for which no edit is planned.
	comparedOnly map[string]int
}

func (r *Results) DecisionOn(id string) decision.Kind {
	if d, made := r.Decided[id]; made {
		return d.Kind
	}
	if _, kept := r.keptIDs[id]; kept {
		return decision.Keep
	}
	return ""
}

func (r *Results) Describe(f classify.Finding) report.Finding {
	reason, baselined := r.Baselined.Known[f.ID]
	first, size := f.Sites[0], 0
	for _, s := range f.Sites {
		size += len(r.Corpus.Text(s.Path))
	}
	return report.Finding{
		Finding: f, Text: r.Corpus.Text(first.Path)[first.Start:first.End], Offer: r.Plan.Offer(f.ID), Decision: r.DecisionOn(f.ID), Choice: r.Decided[f.ID].Choice,
		Bytes: size, Baselined: baselined, BaselineReason: reason,
	}
}

// Undecided counts the findings that have an edit on offer and await the operator.
func (r *Results) Undecided() int {
	count := 0
	for _, f := range r.Findings {
		if described := r.Describe(f); described.Offer.Action != nil && described.Decision == "" && !described.Baselined {
			count++
		}
	}
	return count
}

func (r *Results) SiteText(site classify.Site) string {
	return string(r.Corpus.Text(site.Path)[site.Start:site.End])
}

func PatchOf(planned *plan.Plan, chosen map[string]plan.Choice) (string, error) {
	changes, err := planned.Changes(chosen)
	if err != nil {
		return "", err
	}
	patch, err := plan.Patch(changes)
	if err != nil {
		return "", Failure{err}
	}
	return string(patch), nil
}

// PlannedPatch is empty for a finding with no edit, or one that awaits a choice.
func (r *Results) PlannedPatch(id string) string { return r.PatchUnder(id, r.Decided[id].Choice) }

// PatchUnder is empty if the choice gives no edit.
func (r *Results) PatchUnder(id string, choice plan.Choice) string {
	patch, _ := PatchOf(r.Plan, map[string]plan.Choice{id: choice})
	return patch
}

func Warnings(c *twins.Corpus) []string {
	var all []string
	for _, f := range c.Files {
		for _, warning := range f.Doc.Warnings {
			all = append(all, f.Path+":"+warning)
		}
	}
	return all
}

func (r *Results) NextCommand() string {
	if len(ApprovedChoices(r.Decided)) > 0 {
		return r.Command("apply")
	}
	next := ""
	for _, f := range r.Findings {
		described := r.Describe(f)
		if !report.Listed(described) || described.Decision != "" {
			continue
		}
		// An edit that needs no choice comes first, and may settle the drift too.
		if a := described.Offer.Action; a != nil && a.Kind != plan.Sync {
			return r.Command("report", "--show", f.ID)
		}
		next = cmp.Or(next, r.Command("report", "--show", f.ID))
	}
	return next
}

func (r *Results) trace(findings []*report.Finding) []*history.Story {
	copies := make([][]history.Copy, len(findings))
	for i, f := range findings {
		for _, site := range f.Sites {
			copies[i] = append(copies[i], history.Copy{Path: site.Path, StartLine: site.StartLine, EndLine: site.EndLine})
		}
	}
	return history.Trace(context.Background(), r.Root.Dir, copies)
}
