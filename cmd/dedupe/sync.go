package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

type syncOptions struct {
	workflow.SyncOptions
	yes, dryRun, check, accept bool
	format, reason, into       string
}

func newSyncCommand() *cobra.Command {
	var opts syncOptions
	cmd := &cobra.Command{
		Use:   "sync [PATH...]",
		Short: "Give your uncommitted edits to the other copies of the text",
		Long: `Give your uncommitted edits to the other copies of the text.

It shows each edit with its copies and asks. Only the changed words move, and
two different edits to one place are never merged. With PATHs, only the edits
in those are carried. rollback undoes a sync and keeps your own edits.

Exit status: 1 if conflicts remain or, with --check, a copy is behind.`,
		Example: `  dedupe sync
  dedupe sync --check --since origin/main
  dedupe sync --commit 5d41402 --except 'legacy/**'
  dedupe sync --accept --reason 'Hotfixes cannot wait.' skills/hotfix`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			for _, name := range []string{"since", "commit", "from", "into"} {
				if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
				}
			}
			return runSync(cmd.Context(), opts, paths)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&opts.yes, "yes", "y", false, "carry every edit without asking")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "print a patch for git apply and change nothing")
	flags.BoolVar(&opts.check, "check", false, "change nothing, and exit 1 if a copy is behind or in conflict")
	flags.BoolVar(&opts.Staged, "staged", false, "take the edits from the index")
	flags.StringVar(&opts.Since, "since", "", "take the edits made since the merge base with `REF`")
	flags.StringVar(&opts.Commit, "commit", "", "take the edits of the commit `REV`")
	flags.StringArrayVar(&opts.Except, "except", nil, "leave out the files that match `GLOB`, from the root")
	flags.StringVar(&opts.From, "from", "", "settle conflicts in favour of the file at `PATH`")
	flags.BoolVar(&opts.accept, "accept", false, "record in the baseline that these edits are meant for their own files")
	flags.StringVar(&opts.reason, "reason", "", "say why, in `TEXT` that --accept stores")
	flags.StringVar(&opts.into, "into", "", "carry the edits into the repository at `DIR`")
	addChoiceFlag(cmd, &opts.format, "format", "text", "output `FORMAT`", "text", "json", "github", "sarif")
	cmd.MarkFlagsMutuallyExclusive("staged", "since", "commit")
	cmd.MarkFlagsMutuallyExclusive("check", "dry-run", "accept")
	cmd.MarkFlagsMutuallyExclusive("accept", "into")
	cmd.MarkFlagsMutuallyExclusive("format", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("format", "accept")
	return cmd
}

// A syncRun is one sync, from the workspace of the edits to that of the copies.
type syncRun struct {
	syncOptions
	*workflow.Sync
	from, to workflow.Workspace
}

func runSync(ctx context.Context, opts syncOptions, paths []string) (err error) {
	r := syncRun{syncOptions: opts}
	if err := r.locate(paths); err != nil {
		return err
	}
	if r.Sync, err = r.from.Sync(ctx, r.SyncOptions); err != nil {
		return err
	}
	defer r.Close()
	for _, s := range r.Unread {
		note("warning: %s was not searched for copies: %s", s.Path, s.Detail)
	}
	switch {
	case r.accept:
		return r.acceptEdits(ctx, r.behind())
	case r.dryRun:
		return r.printPatch()
	case r.check:
		return cmp.Or(r.show(), r.refuseIfBehind())
	}
	return r.carry(ctx)
}

func (r *syncRun) locate(paths []string) (err error) {
	if r.reason != "" && !r.accept {
		return errors.New("--reason goes with --accept")
	}
	if n := slices.IndexFunc(r.Except, func(glob string) bool { return !doublestar.ValidatePattern(glob) }); n >= 0 {
		return fmt.Errorf("--except %q is not a valid glob; close each [ and {", r.Except[n])
	}
	var relative []string
	if r.from, relative, err = locate(paths); err != nil {
		return err
	}
	if r.to, r.IndexOnly = r.from, r.Staged && (r.check || r.dryRun) && r.into == ""; len(paths) > 0 {
		r.Paths = relative
	}
	if winner := r.From; winner != "" {
		w, relative, err := locate([]string{winner})
		if info, _ := os.Stat(winner); err != nil || w.Root != r.from.Root || info == nil || info.IsDir() {
			return fmt.Errorf("--from %s: there is no such file in %s; name the file whose edit is right", winner, r.from.Root.Dir)
		}
		r.From = relative[0]
	}
	if r.into != "" {
		if r.to, _, err = locate([]string{r.into}); err == nil && (r.to.Root.GitDir == "" || r.to.Root == r.from.Root) {
			err = fmt.Errorf("--into %s: name the work tree of another git repository", r.into)
		}
		r.Into = &r.to
	}
	return err
}

// command spells out a sync of the same edits, with more arguments. If file is set, it follows them.
func (r *syncRun) command(file string, more ...string) string {
	args := []string{"sync"}
	for _, flag := range [][2]string{{"--since", r.Since}, {"--commit", r.Commit}} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	if r.StaysStaged {
		args = append(args, "--staged")
	}
	if r.Into != nil {
		args = append(args, "--into", r.to.Root.Dir)
	}
	for _, glob := range r.Except {
		args = append(args, "--except", glob)
	}
	return r.from.CommandOn(slices.DeleteFunc(append([]string{file}, r.Paths...), func(p string) bool { return p == "" }), append(args, more...)...)
}

func (r *syncRun) behind() []*carry.Edit {
	return slices.DeleteFunc(slices.Clone(r.Edits), func(e *carry.Edit) bool { return !e.Behind() })
}

func countCopies(edits []*carry.Edit, state carry.State) (n int) {
	for _, e := range edits {
		for _, c := range e.Copies {
			if c.State == state {
				n++
			}
		}
	}
	return n
}

func (r *syncRun) show() error {
	return writeOutput("", func(w io.Writer) error {
		switch r.format {
		case "json":
			return workflow.WriteJSON(struct {
				Edits []*carry.Edit `json:"edits"`
			}{append([]*carry.Edit{}, r.Edits...)})(w)
		case "github", "sarif":
			return report.WriteAlerts(w, r.format, currentVersion(), report.SyncAlerts(r.Edits, r.command("")), r.summary())
		}
		for _, e := range r.Edits {
			if e.Behind() || e.Has(carry.Skipped) {
				if err := report.WriteEdit(w, e, displayOptions(os.Stdout)); err != nil {
					return err
				}
				fmt.Fprintln(w)
			}
		}
		if len(r.behind()) == 0 {
			fmt.Fprintln(w, r.summary())
		}
		return nil
	})
}

func (r *syncRun) summary() string {
	var counts []string
	for _, kind := range []struct {
		state carry.State
		label string
	}{{carry.Patch, "behind"}, {carry.Conflict, "in conflict"}} {
		if n := countCopies(r.Edits, kind.state); n > 0 {
			counts = append(counts, plural(n, "copy")+" "+english.PluralWord(n, "is", "are")+" "+kind.label)
		}
	}
	if done := countCopies(r.Edits, carry.Done); len(counts) == 0 && done > 0 {
		return "No copy is behind; " + plural(done, "copy") + " " + english.PluralWord(done, "has", "have") + " the edits already."
	}
	return cmp.Or(english.WordSeries(counts, "and"), "No copy is behind.")
}

// refuseIfBehind names every way out.
func (r *syncRun) refuseIfBehind() error {
	behind := r.behind()
	if len(behind) == 0 {
		if r.Blind {
			return withStatus(statusMatched, fmt.Errorf("some files could not be searched for copies; make them readable, or list them under exclude in .dedupe.toml"))
		}
		return nil
	}
	advice := r.summary()
	if countCopies(behind, carry.Patch) > 0 {
		advice += fmt.Sprintf("\n  to carry the edits:          %s", r.command(""))
	}
	if n := slices.IndexFunc(behind, func(e *carry.Edit) bool { return e.Contested() }); n >= 0 {
		advice += fmt.Sprintf("\n  to let one file's edit win:  %s", r.command(behind[n].Path, "--from"))
	}
	if r.Into == nil && slices.ContainsFunc(behind, func(e *carry.Edit) bool { return !e.Declared }) {
		advice += fmt.Sprintf("\n  if they are meant to differ: %s", r.command("", "--accept"))
	}
	if slices.ContainsFunc(behind, func(e *carry.Edit) bool { return e.Declared && e.Has(carry.Conflict) && !e.Contested() }) {
		advice += fmt.Sprintf("\n  mend the declared files by hand, then run: %s", r.command(""))
	}
	if r.Staged {
		advice += "\nThen stage what changed, and commit again."
	}
	return withStatus(statusMatched, errors.New(advice))
}

func (r *syncRun) printPatch() error {
	patch, err := plan.Patch(r.Changes(r.Edits))
	if err != nil {
		return withStatus(statusFailed, err)
	}
	if n := countCopies(r.Edits, carry.Conflict); n > 0 {
		note("Left out %s in conflict, which `%s` lists.", plural(n, "copy"), r.command("", "--check"))
	}
	return writePatch(string(patch))
}

func (r *syncRun) acceptEdits(ctx context.Context, edits []*carry.Edit) error {
	declared := len(edits)
	edits = slices.DeleteFunc(edits, func(e *carry.Edit) bool { return e.Declared })
	if len(edits) > 0 {
		if err := r.from.Accept(ctx, edits, r.reason); err != nil {
			return err
		}
		say("Accepted %s as meant for %s alone. Commit %s too.", plural(len(edits), "edit"), english.PluralWord(len(edits), "its file", "their files"), baseline.Name)
	}
	switch {
	case declared > len(edits):
		return withStatus(statusMatched, fmt.Errorf("what .dedupe.toml declares cannot be accepted; run `%s`, or change the entry", r.command("")))
	case declared == 0:
		say("No copy is behind, so there is nothing to accept.")
	}
	return nil
}

// carry writes the edits that the operator agrees to.
func (r *syncRun) carry(ctx context.Context) error {
	answers := carryAnswers{carried: r.Edits}
	asks := !r.yes && countCopies(r.Edits, carry.Patch) > 0
	var err error
	switch {
	case asks && (!canPrompt() || r.format != "text"):
		return cmp.Or(r.show(), refusal("%s, and there is no terminal to ask on; run `%s`", r.summary(), r.command("", "--yes")))
	case asks:
		answers, err = r.ask()
	case r.format == "text":
		err = r.show()
	}
	if err != nil {
		return err
	}
	if changes := r.Changes(answers.carried); len(changes) > 0 {
		entry, err := journal.Sync(r.to.Root.Dir, changes)
		if err != nil {
			return journalStatus(err)
		}
		if r.format == "text" {
			say("Updated %s. Read `git diff` and commit, or undo with `%s`.", plural(len(entry.Paths), "file"), r.to.Command("rollback"))
		}
	} else if asks && len(answers.accepted) == 0 {
		say("Nothing was changed.")
	}
	if len(answers.accepted) > 0 {
		if err := r.acceptEdits(ctx, answers.accepted); err != nil {
			return err
		}
	}
	return r.finish(answers)
}

// finish reports what is left. Only conflicts fail: a skip was the operator's choice.
func (r *syncRun) finish(answers carryAnswers) error {
	r.Edits = slices.DeleteFunc(slices.Clone(r.Edits), func(e *carry.Edit) bool { return slices.Contains(answers.accepted, e) })
	for _, e := range answers.carried {
		for n := range e.Copies {
			if e.Copies[n].State == carry.Patch {
				e.Copies[n].State = carry.Done
			}
		}
	}
	if r.format != "text" {
		if err := r.show(); err != nil {
			return err
		}
	}
	if countCopies(r.Edits, carry.Conflict) > 0 {
		return r.refuseIfBehind()
	}
	return nil
}
