package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strconv"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/memo"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/report"
	"dedupe/cmd/internal/workflow"
	"dedupe/journal"
)

type syncOptions struct {
	workflow.SyncOptions
	yes, dryRun, check, accept bool
	similar, section, all      bool
	format, reason             string
	into, upstream, winner     string
	at                         []string
}

func newSyncCommand() *cobra.Command {
	var opts syncOptions
	cmd := &cobra.Command{
		Use:   "sync [PATH...]",
		Short: "Give your uncommitted edits to the other copies of the text",
		Long: `Give your uncommitted edits to the other copies of the text.

It shows each edit with its copies and asks. Only the changed words move, and
two different edits to one place are never merged. With PATHs, only the edits
in those are carried. Places that hold the old words and are no copies are listed
as similar, and fail no check. rollback undoes a sync and keeps your own edits.

With --upstream, it updates the skills here from a clone of the repository that
they came from, and keeps what you have changed in them.

Exit status: 1 if conflicts remain or, with --check, a copy is behind; 2 if a
file that it needs cannot be read.`,
		Example: `  dedupe sync
  dedupe sync --check --since origin/main
  dedupe sync --commit 5d41402 --except 'legacy/**'
  dedupe sync --upstream ../skills .claude/skills/pdf
  dedupe sync --accept --reason 'Hotfixes cannot wait.' skills/hotfix`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			for _, name := range []string{"since", "commit", "from", "into", "upstream"} {
				if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
				}
			}
			return runSync(cmd.Context(), opts, paths)
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&opts.yes, "yes", "y", false, "carry every edit without asking")
	flags.BoolVar(&opts.similar, "similar", false, "change the similar places too, where the edit fits")
	flags.BoolVar(&opts.all, "all", false, "list every edit and place, however long that is")
	flags.BoolVar(&opts.dryRun, "dry-run", false, "print a patch for git apply and change nothing")
	flags.BoolVar(&opts.check, "check", false, "change nothing, and exit 1 if a copy is behind or in conflict")
	flags.BoolVar(&opts.Staged, "staged", false, "take the edits from the index")
	flags.StringVar(&opts.Since, "since", "", "take the edits made since the merge base with `REF`")
	flags.StringVar(&opts.Commit, "commit", "", "take the edits of the commit `REV`")
	flags.StringArrayVar(&opts.Except, "except", nil, "leave out the files that match `GLOB`, from the root")
	flags.StringArrayVar(&opts.at, "at", nil, "take only the edits that reach a copy within `PATH:FIRST-LAST`, from the root")
	flags.StringVar(&opts.winner, "from", "", "settle conflicts in favour of the file or folder at `PATH`")
	flags.BoolVar(&opts.accept, "accept", false, "record in the baseline that these edits are meant for their own files")
	flags.BoolVar(&opts.section, "section", false, "with --accept: each file has its own version of the section, now and later")
	flags.StringVar(&opts.reason, "reason", "", "say why, in `TEXT` that --accept stores")
	flags.StringVar(&opts.into, "into", "", "carry the edits into the repository at `DIR`")
	flags.StringVar(&opts.upstream, "upstream", "", "update the skills here from the clone at `DIR`")
	addChoiceFlag(cmd, &opts.format, "format", "text", "output `FORMAT`", "text", "json", "github", "sarif")
	cmd.MarkFlagsMutuallyExclusive("staged", "since", "commit", "upstream")
	cmd.MarkFlagsMutuallyExclusive("check", "dry-run", "accept")
	cmd.MarkFlagsMutuallyExclusive("check", "similar", "accept")
	cmd.MarkFlagsMutuallyExclusive("accept", "into", "upstream")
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

var atArgument = memo.Regexp(`(?s)^(.+):(\d+)(?:-(\d+))?$`)

// keepEditsAt applies --at.
func (r *syncRun) keepEditsAt() error {
	reaching := map[*carry.Edit]bool{}
	for _, given := range r.at {
		match := atArgument().FindStringSubmatch(given)
		if match == nil {
			return fmt.Errorf("--at %q: want PATH:LINE or PATH:FIRST-LAST", given)
		}
		first, _ := strconv.Atoi(match[2])
		last, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
		for _, e := range r.Edits {
			reaching[e] = reaching[e] || slices.ContainsFunc(e.Copies, func(c carry.Copy) bool {
				return c.Path == path.Clean(match[1]) && c.StartLine <= last && first <= c.EndLine
			})
		}
	}
	r.Edits = slices.DeleteFunc(r.Edits, func(e *carry.Edit) bool { return r.at != nil && !reaching[e] })
	return nil
}

func runSync(ctx context.Context, opts syncOptions, paths []string) (err error) {
	r := syncRun{syncOptions: opts}
	if err := r.locate(paths); err != nil {
		return err
	}
	if r.Staged && r.check && r.Into == nil {
		if err := r.from.UnderPreCommit(ctx, &r.SyncOptions); err != nil {
			return err
		}
		if r.Since != "" && r.Until == "" {
			note("Nothing is staged, so the edits since %s are checked.", r.Since)
		}
	}
	if r.Sync, err = r.from.Sync(ctx, r.SyncOptions); err != nil {
		return err
	}
	defer r.Close()
	if err := r.keepEditsAt(); err != nil {
		return err
	}
	for _, e := range r.Edits {
		r.TakeSimilar(e, func(carry.Similar) bool { return r.similar })
	}
	for _, s := range r.Unread {
		note("warning: %s was not read: %s", s.Path, s.Detail)
	}
	switch {
	case r.accept:
		return r.acceptEdits(r.behind(), r.section)
	case r.dryRun:
		return cmp.Or(r.printPatch(), r.refuseIfUnread())
	case r.check:
		return cmp.Or(r.show(), gate.Check(r.refuseIfBehind(), r.refuseIfUnread()))
	}
	return cmp.Or(r.carry(ctx), r.refuseIfUnread())
}

func (r *syncRun) locate(paths []string) (err error) {
	if (r.reason != "" || r.section) && !r.accept {
		return errors.New("--reason and --section go with --accept")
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
	origin := r.from
	switch {
	case r.into != "":
		r.to, _, err = r.locateOther("--into", r.into)
		r.Into, located = &r.to, r.to
	case r.upstream != "":
		origin, r.UpstreamFolder, err = r.locateOther("--upstream", r.upstream)
		r.Upstream = &origin
	}
	if err != nil || r.winner == "" {
		return err
	}
	switch w, relative, err := workflow.Locate([]string{r.winner}, nil); {
	case err == nil && w.Root == origin.Root:
		r.From = relative[0]
	case err == nil && w.Root == r.to.Root:
		r.Keep = relative[0]
	default:
		return fmt.Errorf("--from %s: there is no such file or folder in %s; name the one whose edit is right", r.winner, origin.Root.Dir)
	}
	return nil
}

func (r *syncRun) locateOther(flag, dir string) (workflow.Workspace, string, error) {
	w, relative, err := workflow.Locate([]string{dir}, func(warning string) { note("warning: %s", warning) })
	switch {
	case err != nil:
		return w, "", fmt.Errorf("%s: %w", flag, err)
	case w.Root.GitDir == "" || w.Root == r.from.Root:
		return w, "", fmt.Errorf("%s %s: name the work tree of another git repository", flag, dir)
	}
	return w, relative[0], nil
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
			return report.WriteAlerts(w, r.format, currentVersion(), report.SyncAlerts(r.Edits, r.command()), r.summary())
		}
		options := displayOptions(os.Stdout)
		options.All = r.all
		if err := report.WriteEdits(w, r.Edits, options); err != nil {
			return err
		}
		for _, hint := range r.hints() {
			fmt.Fprintln(w, hint)
		}
		if len(r.behind()) == 0 {
			fmt.Fprintln(w, r.summary())
		}
		return nil
	})
}

func (r *syncRun) printPatch() error {
	patch, err := plan.Patch(r.Changes(r.Edits))
	if err != nil {
		return withStatus(statusFailed, err)
	}
	if n := countCopies(r.Edits, carry.Conflict); n > 0 {
		note("Left out %s in conflict, which `%s` lists.", plural(n, "copy"), r.command("--check"))
	}
	return writePatch(string(patch))
}

func (r *syncRun) acceptEdits(edits []*carry.Edit, wholeSections bool) error {
	declared := len(edits)
	edits = slices.DeleteFunc(edits, func(e *carry.Edit) bool { return e.Declared })
	if len(edits) > 0 {
		var makings []carry.Making
		for _, e := range edits {
			if makings = append(makings, e.Makings()...); wholeSections {
				makings = append(makings, r.Sections(e)...)
			}
		}
		if err := r.from.AcceptEdits(makings, r.reason); err != nil {
			return err
		}
		what := plural(len(edits), "edit") + " as meant for " + english.PluralWord(len(edits), "its file", "their files") + " alone"
		if wholeSections {
			what = "the " + english.PluralWord(len(edits), "section", "") + " of " + plural(len(edits), "edit") + " as each file's own"
		}
		say("Accepted %s. Commit %s too.", what, baseline.Name)
	}
	switch {
	case declared > len(edits):
		return withStatus(gate.StatusMatched, fmt.Errorf("what .dedupe.toml declares cannot be accepted; run `%s`, or change the entry", r.command()))
	case declared == 0:
		say("No copy is behind, so there is nothing to accept.")
	}
	return nil
}

// carry writes the edits that the operator agrees to.
func (r *syncRun) carry(ctx context.Context) error {
	answers := carryAnswers{carried: r.Edits}
	canAsk := canPrompt() && r.format == "text"
	asks := !r.yes && (countCopies(r.Edits, carry.Patch) > 0 || canAsk && slices.ContainsFunc(r.Edits, (*carry.Edit).CanTakeSimilar))
	var err error
	switch {
	case asks && !canAsk:
		return cmp.Or(r.show(), refusal("%s, and there is no terminal to ask on; run `%s`", r.summary(), r.command("--yes")))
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
	} else if asks && len(answers.accepted)+len(answers.ownSections) == 0 {
		say("Nothing was changed.")
	}
	if len(answers.accepted) > 0 {
		err = r.acceptEdits(answers.accepted, false)
	}
	if len(answers.ownSections) > 0 {
		err = cmp.Or(err, r.acceptEdits(answers.ownSections, true))
	}
	if len(answers.restAccepted) > 0 {
		err = cmp.Or(err, r.acceptRest(ctx, answers.restAccepted))
	}
	return cmp.Or(err, r.finish(answers))
}

// acceptRest accepts some edits as they stand once they are carried, since the copies that got them have now made them too.
func (r *syncRun) acceptRest(ctx context.Context, carried []*carry.Edit) (err error) {
	after := *r
	if after.Staged, after.Paths = false, nil; after.Commit != "" {
		if err := r.acceptEdits(carried, false); err != nil {
			return err
		}
		after.Commit = ""
	}
	if after.Sync, err = r.from.Sync(ctx, after.SyncOptions); err != nil {
		return err
	}
	defer after.Close()
	left := slices.DeleteFunc(after.behind(), func(e *carry.Edit) bool { return !slices.ContainsFunc(carried, e.SameChange) })
	if len(left) == 0 {
		return nil
	}
	return after.acceptEdits(left, false)
}

// finish reports what is left. Only conflicts fail: a skip was the operator's choice.
func (r *syncRun) finish(answers carryAnswers) error {
	r.Edits = slices.DeleteFunc(slices.Clone(r.Edits), func(e *carry.Edit) bool {
		return slices.Contains(answers.accepted, e) || slices.Contains(answers.ownSections, e)
	})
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
		return gate.Check(r.refuseIfBehind(), nil)
	}
	return nil
}
