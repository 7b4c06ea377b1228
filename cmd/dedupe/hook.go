package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/hook"
)

func newHookCommand() *cobra.Command {
	var agent, install string
	names := strings.Join(hook.Names(), ", ")
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Tell an agent which copies its edit left behind",
		Long: `Tell an agent which copies its edit left behind.

--install adds the hook to the project's settings. The agent then runs it after
each edit, with an event on stdin. The hook changes no file of yours, exits 0, and
speaks once about each edit that another place lacks.`,
		Example: "  dedupe hook --install claude",
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0:
				return hookMisuse(fmt.Errorf("unexpected %q; write --install AGENT or --agent AGENT", args[0]))
			case cmd.Flags().Changed("install"):
				return installHook(install)
			case isTerminal(os.Stdin):
				return cmd.Help()
			}
			speaker, err := hook.Find(agent)
			if err != nil {
				return hookMisuse(err)
			}
			if advice := adviseAgent(cmd.Context()); advice != "" {
				_, _ = os.Stdout.Write(speaker.Reply(advice))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&agent, "agent", hook.Agents[0].Name, "reply in the format of `AGENT`: "+names)
	cmd.Flags().StringVar(&install, "install", "", "add the hook to this project's settings for `AGENT`")
	for _, flag := range []string{"agent", "install"} {
		completeFlag(cmd, flag, cobra.FixedCompletions(hook.Names(), cobra.ShellCompDirectiveNoFileComp))
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return hookMisuse(cmd.Root().FlagErrorFunc()(cmd, err)) })
	return cmd
}

// hookMisuse keeps the status at 0 unless a person is at work: an agent takes
// status 2 for a veto of its edit.
func hookMisuse(err error) error {
	if isTerminal(os.Stdin) || slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "--install") }) {
		return err
	}
	return withStatus(0, err)
}

func installHook(name string) error {
	agent, err := hook.Find(name)
	if err != nil {
		return err
	}
	w, _, err := locate(nil)
	if err != nil {
		return err
	}
	path, err := settingsPath(w.Root, agent)
	var settings []byte
	if err == nil {
		settings, err = agent.Install(w.Root.Dir)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w; mend it and run this again", agent.Settings, err)
	case settings == nil:
		say("%s has the hook already.", agent.Settings)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return failure("%w; make the folder writable", err)
	}
	if err := replaceFile(path, writeBytes(settings)); err != nil {
		return err
	}
	say("%s", strings.TrimSpace("Added the hook to "+agent.Settings+". "+agent.Next))
	if _, err := exec.LookPath("dedupe"); err != nil {
		note("warning: dedupe is not on PATH, where the agent will look for it")
	}
	return nil
}

// settingsPath follows symlinks, which a repository could aim at any file, only within the work tree.
func settingsPath(root corpus.Root, agent hook.Agent) (string, error) {
	path := root.Dir
	for name := range strings.SplitSeq(agent.Settings, "/") {
		path = filepath.Join(path, name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var err error
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", err
		}
	}
	relative, err := filepath.Rel(root.Dir, path)
	if err != nil || !filepath.IsLocal(relative) || slices.Contains(strings.Split(strings.ToLower(relative), string(filepath.Separator)), ".git") {
		return "", errors.New("a symlink leads out of the work tree")
	}
	return path, nil
}
