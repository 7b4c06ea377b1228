package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
	"dedupe/segment/prose"
)

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

// completeWith offers the candidates that fit the last of some comma-separated words.
func completeWith(candidates func(workflow.Workspace) []cobra.Completion) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		directories, _ := cmd.Flags().GetStringArray("directory")
		// cobra parses the flags twice when completing, so each -C is there twice.
		if changeDirectory(directories[:(len(directories)+1)/2]) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		w, err := currentWorkspace()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var fitting []cobra.Completion
		for _, candidate := range candidates(w) {
			if strings.HasPrefix(earlier+candidate, typed) {
				fitting = append(fitting, earlier+strings.ReplaceAll(prose.Printable(candidate), "\n", " "))
			}
		}
		return fitting, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func findingIDs(w workflow.Workspace) []cobra.Completion {
	var ids []cobra.Completion
	for _, f := range w.StoredFindings() {
		if len(f.Sites) > 0 {
			ids = append(ids, cobra.CompletionWithDesc(f.ID, fmt.Sprintf("%s %s:%d", f.Verdict, f.Sites[0].Path, f.Sites[0].StartLine)))
		}
	}
	return ids
}

func syncChoices(w workflow.Workspace) []cobra.Completion {
	var choices []cobra.Completion
	for _, f := range w.StoredFindings() {
		for i, site := range f.Sites {
			if f.Drift && (i == 0 || site.Variant != f.Sites[i-1].Variant) {
				choices = append(choices, fmt.Sprintf("%s=%s:%d", f.ID, site.Path, site.StartLine))
			}
		}
	}
	return choices
}

func applyIDs(w workflow.Workspace) []cobra.Completion {
	entries, _ := journal.Log(w.Root.Dir)
	var ids []cobra.Completion
	for _, entry := range entries {
		ids = append(ids, cobra.CompletionWithDesc(entry.ID, entry.State))
	}
	return ids
}

func appliedFindingIDs(w workflow.Workspace) []cobra.Completion {
	entries, _ := journal.Log(w.Root.Dir)
	var ids []cobra.Completion
	for _, entry := range entries {
		ids = append(ids, entry.Findings...)
	}
	return ids
}
