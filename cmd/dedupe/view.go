package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
)

// viewOptions are the flags that scan and report share.
type viewOptions struct {
	format, output string
	all            bool
	gate           string
}

func (v *viewOptions) addFlags(cmd *cobra.Command) {
	addChoiceFlag(cmd, &v.format, "format", "text", "output `FORMAT`", report.Formats...)
	cmd.Flags().StringVarP(&v.output, "output", "o", "", "write to `FILE` instead of stdout")
	cmd.Flags().BoolVar(&v.all, "all", false, "list every finding: also kept, unjudged and baselined ones")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return v.checkOutput(cmd) }
}

// checkOutput refuses a bad -o before any work is done or any model is paid.
func (v *viewOptions) checkOutput(cmd *cobra.Command) error {
	answers, _ := cmd.Flags().GetString("answers")
	input, _ := os.Stat(answers)
	if target, err := os.Stat(v.output); err == nil && target.Mode().IsRegular() && os.SameFile(input, target) {
		return fmt.Errorf("%s holds the answers being read; choose another path for -o", v.output)
	}
	return workflow.RefuseAsOutput(v.output)
}

func (v *viewOptions) options() report.Options {
	var options report.Options
	if v.output == "" {
		options = displayOptions(os.Stdout)
	}
	options.All, options.Gate = v.all, v.gate
	return options
}

func (v *viewOptions) write(r *workflow.Results, page *report.Report) error {
	if err := r.RefuseAsOutput(v.output); err != nil {
		return err
	}
	return writeOutput(v.output, func(w io.Writer) error { return report.Write(w, v.format, page, v.options()) })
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

// located is the workspace that the advice in an error is about. Before there is one, commands stay as they are.
var located workflow.Workspace

// locate finds the workspace of some paths, and returns them relative to its root.
func locate(paths []string) (workflow.Workspace, []string, error) {
	w, relative, err := workflow.Locate(paths, func(text string) { note("warning: %s", text) })
	if err == nil {
		located = w
	}
	return w, relative, err
}

func currentWorkspace() (workflow.Workspace, error) {
	w, _, err := locate(nil)
	return w, cmp.Or(err, w.CheckState())
}
