package main

import (
	"slices"

	"github.com/spf13/cobra"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

func newBaselineCommand() *cobra.Command {
	var keptOnly bool
	cmd := &cobra.Command{
		Use:   "baseline [PATH...]",
		Short: "Accept today's findings, so that scan reports only what changes",
		Example: `  dedupe baseline && git add ` + baseline.Name + `
  dedupe baseline --kept`,
		RunE: func(_ *cobra.Command, paths []string) error { return runBaseline(paths, keptOnly) },
	}
	cmd.Flags().BoolVar(&keptOnly, "kept", false, "add only the findings that were kept in dedupe report")
	return cmd
}

func runBaseline(paths []string, keptOnly bool) error {
	w, relative, err := locate(paths)
	if err != nil {
		return err
	}
	r, err := w.Scan(relative)
	if err != nil {
		return err
	}
	file, err := workflow.ReadBaseline(w.BaselinePath())
	if err != nil {
		return err
	}
	accepted := slices.DeleteFunc(slices.Clone(r.Findings), func(f classify.Finding) bool {
		_, known := r.Baselined.Known[f.ID]
		return r.DecisionOn(f.ID) != report.Keep && (keptOnly || !known && !baseline.Gated(f))
	})
	if keptOnly {
		file = baseline.Add(file, accepted, r.Tree())
	} else {
		file = baseline.Rewrite(file, accepted, r.Tree())
	}
	if err := replaceFile(w.BaselinePath(), writeBytes(file.Marshal())); err != nil {
		return err
	}
	say("Accepted %s in %s.", plural(len(accepted), "finding"), baseline.Name)
	say("Next: commit it, and run `%s` in CI", w.Command("scan", "--fail-on", "any"))
	return nil
}
