package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by release builds.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return version
}

func run(args []string) int {
	root := newRootCommand()
	root.SetArgs(args)
	return exitStatus(root.Execute())
}

func newRootCommand() *cobra.Command {
	var directories []string
	root := &cobra.Command{
		Use:   "dedupe",
		Short: "Keep the copies in agent instructions in step",
		Long: `Keep the copies in the markdown that steers coding agents in step.

Fix one copy, and sync gives the fix to the rest. scan and context look and change
nothing. To remove copies, run the four phases. rollback undoes any write.

Exit status: 0 done; 1 a gate failed or conflicts remain; 2 bad usage or input;
3 refused and nothing changed; 4 the judge, a write or --verify failed; 130 interrupted.`,
		Example: `  dedupe scan
  dedupe sync
  dedupe status`,
		Version:           currentVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return changeDirectory(directories) },
	}
	root.PersistentFlags().StringArrayVarP(&directories, "directory", "C", nil, "run as if started in `DIR`")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	root.AddCommand(
		newScanCommand(),
		newWhereCommand(),
		newSyncCommand(),
		newContextCommand(),
		newSetupCommand(),
		newAnalyzeCommand(),
		newReportCommand(),
		newApplyCommand(),
		newRollbackCommand(),
		newStatusCommand(),
		newLogCommand(),
		newBaselineCommand(),
		newExplainCommand(),
		newSkillCommand(),
		newHookCommand(),
		newReviewCommand(),
	)
	groupCommands(root)
	addBuiltInExamples(root)
	return root
}

func changeDirectory(directories []string) error {
	for _, directory := range directories {
		if directory == "" {
			continue
		}
		if err := os.Chdir(directory); err != nil {
			return fmt.Errorf("-C: %w; name a folder that exists", err)
		}
	}
	return nil
}

func addBuiltInExamples(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	examples := map[string]string{"completion": "  source <(dedupe completion bash)", "help": "  dedupe help scan"}
	for _, cmd := range root.Commands() {
		if example, builtIn := examples[cmd.Name()]; builtIn {
			cmd.Example = example
		}
	}
}
