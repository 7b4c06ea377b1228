package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/references"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "explain [TOPIC]",
		Short:     "Print the definition of verdicts, blocks, floors or the prompt",
		Example:   "  dedupe explain\n  dedupe explain verdict-taxonomy\n  dedupe explain safety",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: references.Topics(),
		RunE:      func(_ *cobra.Command, args []string) error { return runExplain(args) },
	}
}

func runExplain(args []string) error {
	if len(args) == 0 {
		say("Topics for `dedupe explain TOPIC`:\n  %s", strings.Join(references.Topics(), "\n  "))
		return nil
	}
	wanted := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(args[0]), ".md"), "s")
	matching := slices.DeleteFunc(references.Topics(), func(topic string) bool { return !strings.Contains(topic, wanted) })
	if len(matching) != 1 {
		return fmt.Errorf("%q is not one topic; choose from %s", args[0], strings.Join(references.Topics(), ", "))
	}
	text, _ := references.Text(matching[0])
	return writeOutput("", writeBytes([]byte(text)))
}
