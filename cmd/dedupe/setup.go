package main

import (
	"slices"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/twins"
	"dedupe/cmd/internal/workflow"
)

type setupOptions struct {
	format            string
	includeGitignored bool
}

func newSetupCommand() *cobra.Command {
	var opts setupOptions
	cmd := &cobra.Command{
		Use:   "setup [PATH...]",
		Short: "Phase 1: cut the files into blocks and record them",
		Example: `  dedupe setup
  dedupe setup skills AGENTS.md
  dedupe setup --format json`,
		RunE: func(_ *cobra.Command, paths []string) error { return runSetup(opts, paths) },
	}
	addChoiceFlag(cmd, &opts.format, "format", "text", "output `FORMAT`", "text", "json")
	cmd.Flags().BoolVar(&opts.includeGitignored, "include-gitignored", false, "also read files that git ignores")
	return cmd
}

func runSetup(opts setupOptions, paths []string) error {
	w, relative, err := locate(paths)
	if err != nil {
		return err
	}
	c, err := w.Load(relative, opts.includeGitignored)
	if err != nil {
		return err
	}
	protected, err := workflow.Protected(c)
	if err != nil {
		return err
	}
	m, rows := workflow.NewManifest(c, relative, opts.includeGitignored), workflow.ManifestRows(c, protected)
	if err := w.WriteManifest(m, rows); err != nil {
		return err
	}
	if opts.format == "json" {
		return writeOutput("", workflow.WriteJSON(struct {
			workflow.Manifest
			Blocks   []workflow.ManifestRow `json:"blocks"`
			Skipped  []corpus.Skipped       `json:"skipped"`
			Warnings []string               `json:"warnings"`
		}{m, slices.AppendSeq([]workflow.ManifestRow{}, rows), append([]corpus.Skipped{}, c.Skipped...), append([]string{}, workflow.Warnings(c)...)}))
	}
	summarizeSetup(c, protected)
	say("Next: %s", w.Command("analyze"))
	return nil
}

func summarizeSetup(c *twins.Corpus, protected [][]bool) {
	stats := workflow.CountBlocks(c)
	guarded := len(slices.DeleteFunc(slices.Concat(protected...), func(covered bool) bool { return !covered }))
	say("Read %s into %s: %d protected, %d oversized, %d ignored.",
		plural(stats.Files, "file"), plural(stats.Blocks, "block"), guarded, stats.Oversized, stats.IgnoredBlocks)
	skipped := make([]string, len(c.Skipped))
	for i, s := range c.Skipped {
		skipped[i] = s.Path + " (" + s.Reason + ")"
	}
	listSome("skipped", skipped, say)
	listSome("warning", workflow.Warnings(c), note)
}

func listSome(label string, lines []string, emit func(string, ...any)) {
	const shown = 5
	for _, line := range lines[:min(len(lines), shown)] {
		emit("%s: %s", label, line)
	}
	if len(lines) > shown {
		emit("%s: %d more, which --format json lists", label, len(lines)-shown)
	}
}
