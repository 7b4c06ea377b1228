package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/report"
)

// viewOptions are the flags that scan and report share.
type viewOptions struct {
	format, output string
	all, history   bool
	gate           string
}

func (v *viewOptions) addFlags(cmd *cobra.Command) {
	addChoiceFlag(cmd, &v.format, "format", "text", "output `FORMAT`", report.Formats...)
	cmd.Flags().StringVarP(&v.output, "output", "o", "", "write to `FILE` instead of stdout")
	cmd.Flags().BoolVar(&v.all, "all", false, "list every finding: also kept, unjudged and baselined ones")
}

func (v *viewOptions) options() report.Options {
	var options report.Options
	if v.output == "" {
		options = displayOptions(os.Stdout)
	}
	options.All, options.Gate = v.all, v.gate
	return options
}

func (v *viewOptions) write(r *results, page *report.Report) error {
	if err := r.refuseAsOutput(v.output); err != nil {
		return err
	}
	options := v.options()
	if v.history && v.format == "text" && !v.all {
		leading := report.Leading(page, options)
		r.addHistory(page, func(f report.Finding) bool { return slices.Contains(leading, f.ID) })
	} else if v.history {
		r.addHistory(page, func(f report.Finding) bool { return v.all || report.Listed(f) })
	}
	return writeOutput(v.output, func(w io.Writer) error { return report.Write(w, v.format, page, options) })
}

// refuseAsOutput keeps -o from overwriting a file that was read.
func (r *results) refuseAsOutput(path string) error {
	target, err := os.Stat(path)
	isTarget := func(f *corpus.File) bool {
		source, err := os.Stat(filepath.Join(r.workspace.root.Dir, f.Path))
		return err == nil && os.SameFile(source, target)
	}
	if err == nil && slices.ContainsFunc(r.corpus.Files, isTarget) {
		return fmt.Errorf("%s is one of the files being read; choose another path for -o", path)
	}
	return nil
}

// A choiceFlag takes one of a fixed set of words.
type choiceFlag struct {
	value   *string
	choices []string
}

func addChoiceFlag(cmd *cobra.Command, value *string, name, initial, usage string, choices ...string) {
	*value = initial
	cmd.Flags().Var(choiceFlag{value, choices}, name, usage+": "+strings.Join(choices, ", "))
	completeFlag(cmd, name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func (c choiceFlag) String() string { return *c.value }

func (choiceFlag) Type() string { return "string" }

func (c choiceFlag) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.choices, value) {
		return fmt.Errorf("want one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = value
	return nil
}
