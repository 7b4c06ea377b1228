package main

import (
	"github.com/spf13/cobra"

	"dedupe/journal"
)

func newRollbackCommand() *cobra.Command {
	var undo journal.Undo
	cmd := &cobra.Command{
		Use:   "rollback [ID]",
		Short: "Undo an apply or sync, the latest by default, byte for byte",
		Example: `  dedupe rollback
  dedupe rollback --finding 5d41402abc4b
  dedupe rollback --keep-later-edits`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeWith(applyIDs),
		RunE:              func(_ *cobra.Command, args []string) error { return runRollback(undo, args) },
	}
	addUndoFlags(cmd, &undo)
	return cmd
}

func addUndoFlags(cmd *cobra.Command, undo *journal.Undo) {
	cmd.Flags().StringVar(&undo.Finding, "finding", "", "roll back only the finding with this `ID`")
	cmd.Flags().BoolVar(&undo.KeepLaterEdits, "keep-later-edits", false, "roll back inside files that were edited since, keeping those edits")
	completeFlag(cmd, "finding", completeWith(appliedFindingIDs))
}

func runRollback(undo journal.Undo, args []string) error {
	w, err := currentWorkspace()
	if err != nil {
		return err
	}
	if len(args) > 0 {
		undo.ApplyID = args[0]
	}
	entry, err := journal.Rollback(w.Root.Dir, undo)
	switch {
	case err != nil:
		return journalStatus(err)
	case len(entry.Paths) > 0:
		say("Restored %s of %s %s, which is now %s:", plural(len(entry.Paths), "file"), entry.Kind, entry.ID, entry.State)
		listPaths(entry.Paths)
	case entry.ID != "":
		say("No file needed restoring: %s %s is %s.", entry.Kind, entry.ID, entry.State)
	default:
		say("Nothing to roll back.")
	}
	if len(entry.Kept) > 0 {
		say("Left as they are, because they were edited since or are still linked to:")
		listPaths(entry.Kept)
	}
	return nil
}
