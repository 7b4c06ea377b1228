package main

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"dedupe/classify"
	"dedupe/cmd/internal/twins"
	"dedupe/cmd/internal/workflow"
)

type analyzeOptions struct {
	judgeOptions
	exhaustive, triage  bool
	embed, embedBaseURL string
}

func newAnalyzeCommand() *cobra.Command {
	var opts analyzeOptions
	cmd := &cobra.Command{
		Use:   "analyze",
		Short: "Phase 2: give every pair of similar texts a verdict",
		Long: `Phase 2: give every pair of similar texts a verdict.

Without --judge, the judge is DEDUPE_JUDGE, or else "judge" in dedupe/config.toml
under your user configuration folder, or else the rules judge, which needs no model.`,
		Example: `  dedupe analyze --judge rules
  dedupe analyze --judge claude --max-pairs 40 --draft
  dedupe analyze --judge openai:local --base-url http://127.0.0.1:8080/v1
  dedupe analyze --judge ollama:qwen3 --embed ollama:all-minilm`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmp.Or(opts.check(cmd), opts.applyDefaults()); err != nil {
				return err
			}
			return runAnalyze(cmd.Context(), opts)
		},
	}
	opts.addFlags(cmd)
	cmd.Flags().BoolVar(&opts.exhaustive, "exhaustive", false, "also pair all blocks with the same heading, however unlike")
	cmd.Flags().BoolVar(&opts.draft, "draft", false, "also ask the judge to word one text for copies that differ")
	cmd.Flags().BoolVar(&opts.triage, "triage", false, "also ask the judge to pair blocks from their paths and headings")
	cmd.Flags().StringVar(&opts.embed, "embed", "", "also pair blocks by meaning, with this `SPEC`: openai:MODEL or ollama:MODEL")
	cmd.Flags().StringVar(&opts.embedBaseURL, "embed-base-url", "", "`URL` of the embedding server")
	return cmd
}

func runAnalyze(ctx context.Context, opts analyzeOptions) error {
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	manifest, c, err := w.OpenManifest()
	if err != nil {
		return err
	}
	m, err := opts.chooseModel()
	if err != nil {
		return err
	}
	analysis, err := workflow.Classify(c, opts.exhaustive)
	if err != nil {
		return err
	}
	if err := nominate(ctx, analysis, m, opts); err != nil {
		return err
	}
	notes := w.AddMissed(ctx, c, analysis)
	workflow.PairRewordedRules(c, analysis)
	v, outage := giveVerdicts(ctx, m, c, analysis)
	if v == nil {
		return outage
	}
	v.Notes = append(v.Notes, notes...)
	if m != nil {
		m.summarize(say)
	}
	return cmp.Or(finishAnalysis(w, c, *v, manifest), outage)
}

// chooseModel returns nil for the rules judge.
func (o analyzeOptions) chooseModel() (*model, error) {
	if o.embedBaseURL != "" && o.embed == "" {
		return nil, errors.New("--embed-base-url goes with --embed SPEC")
	}
	if o.spec == "" && canPrompt() {
		var err error
		if o.spec, err = askForJudge(); err != nil {
			return nil, err
		}
	}
	m, err := o.open()
	if err == nil && m == nil && (o.triage || o.draft) {
		return nil, errors.New("--triage and --draft need a model; add --judge SPEC")
	}
	return m, err
}

func askForJudge() (string, error) {
	const other = "another: I will type it"
	labels := []string{rulesJudge + ": no model; finds identical copies and plain drift"}
	for _, program := range []string{"claude", "codex"} {
		if _, err := exec.LookPath(program); err == nil {
			labels = append(labels, program+": the installed CLI, on your own subscription")
		}
	}
	labels = append(labels, other)
	picked, err := choose("Which judge?", labels)
	if err != nil || labels[picked] != other {
		return judgeKind(labels[picked]), err
	}
	spec, err := askLine("Judge (anthropic:MODEL, openai:MODEL, ollama:MODEL or cmd:COMMAND):")
	return strings.TrimSpace(spec), err
}

func finishAnalysis(w workflow.Workspace, c *twins.Corpus, v workflow.Verdicts, m workflow.Manifest) error {
	if err := w.WriteVerdicts(v, m); err != nil {
		return err
	}
	v.Findings, _ = workflow.WithComparedOnly(c, v.Findings)
	count := func(test func(classify.Finding) bool) int {
		return len(slices.DeleteFunc(slices.Clone(v.Findings), func(f classify.Finding) bool { return !test(f) }))
	}
	drifted := count(func(f classify.Finding) bool { return f.Drift })
	extract := count(func(f classify.Finding) bool { return f.Verdict == classify.Extract })
	say("%s from %s, judged by %s: %d with a difference, %d to extract, %d kept, %d unjudged.", plural(len(v.Findings), "finding"), plural(v.Stats.Pairs, "pair"),
		v.Judge, drifted, extract, len(v.Findings)-drifted-extract-v.Stats.Unjudged, v.Stats.Unjudged)
	if coerced := count(func(f classify.Finding) bool { return f.Source == classify.SourceCoerced }); coerced > 0 {
		say("%s coerced to KEEP, because the model's reply was invalid, declined or unsure.", english.Plural(coerced, "finding was", "findings were"))
	}
	for _, text := range v.Notes {
		say("%s", text)
	}
	say("Next: %s", w.Command("report"))
	return nil
}
