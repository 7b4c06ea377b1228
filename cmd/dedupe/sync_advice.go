package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/workflow"
)

// command spells out a sync of the same edits, with more arguments.
func (r *syncRun) command(more ...string) string {
	same := r.SyncOptions
	same.Staged = r.StaysStaged
	return r.from.SyncCommand(same, more...)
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
	switch done := countCopies(r.Edits, carry.Done); {
	case len(counts) > 0:
		return english.WordSeries(counts, "and")
	case len(r.Unread) > 0:
		return "No copy is behind in the files that were read."
	case r.Upstream != nil && countCopies(r.Edits, carry.Skipped) == 0:
		return plural(r.Compared, "skill") + " " + english.PluralWord(r.Compared, "is", "are") + " up to date."
	case done > 0:
		return "No copy is behind; " + plural(done, "copy") + " " + english.PluralWord(done, "has", "have") + " the edits already."
	}
	return "No copy is behind."
}

// refuseIfBehind names every way out.
func (r *syncRun) refuseIfBehind() error {
	behind := r.behind()
	if len(behind) == 0 {
		return nil
	}
	lines := []string{r.summary()}
	advise := func(label, command string) { lines = append(lines, fmt.Sprintf("  %-28s %s", label+":", command)) }
	if countCopies(behind, carry.Patch) > 0 {
		advise("to carry the edits", r.command())
	}
	if n := slices.IndexFunc(behind, (*carry.Edit).Contested); n >= 0 {
		r.adviseWinners(behind[n], advise)
	}
	if r.Into == nil && r.Upstream == nil && slices.ContainsFunc(behind, func(e *carry.Edit) bool { return !e.Declared }) {
		advise("if they are meant to differ", r.command("--accept"))
		advise("if the whole section is", r.command("--accept", "--section"))
	}
	if slices.ContainsFunc(behind, func(e *carry.Edit) bool { return e.Has(carry.Conflict) && !e.Contested() }) {
		advise("mend the conflicts, then run", r.command())
	}
	if r.Shallow {
		advise("to find where they agreed", r.to.GitCommand("fetch", "--unshallow"))
	}
	if r.Staged {
		lines = append(lines, "Then stage what changed, and commit again.")
	}
	return errors.New(strings.Join(lines, "\n"))
}

// adviseWinners gives the commands that settle the conflicts of one edit.
func (r *syncRun) adviseWinners(e *carry.Edit, advise func(label, command string)) {
	loser := e.Copies[slices.IndexFunc(e.Copies, carry.Copy.Contested)].Path
	switch {
	case e.Upstream != "" && r.Upstream != nil:
		advise("to take their side", r.command("--from", filepath.Join(r.Upstream.Root.Dir, filepath.FromSlash(e.Upstream))))
		advise("to keep yours", r.command("--from", r.from.FromShell(e.Path)))
	case e.Upstream != "":
		advise("to let this side win", r.command("--from", r.from.FromShell(existing(r.from, e.Path))))
		advise("to let the other win", r.command("--from", filepath.Join(r.to.Root.Dir, filepath.FromSlash(existing(r.to, loser)))))
	case r.Upstream != nil || e.Declared && r.Into != nil:
		advise("to settle the declared copies", r.to.Command("sync"))
	default:
		advise("to let one file's edit win", r.command("--from", r.from.FromShell(existing(r.from, e.Path))))
		if e.Declared && loser != e.Path {
			advise("or the other's", r.command("--from", r.from.FromShell(existing(r.from, loser))))
		}
	}
}

// existing returns a path or, if it has been deleted, the nearest folder above it.
func existing(w workflow.Workspace, file string) string {
	for ; file != "."; file = path.Dir(file) {
		if _, err := os.Lstat(filepath.Join(w.Root.Dir, filepath.FromSlash(file))); err == nil {
			break
		}
	}
	return file
}

// refuseIfUnread fails a gate that has not seen every file, and any sync that has not seen one that it needs.
func (r *syncRun) refuseIfUnread() error {
	if !r.Incomplete && (!r.check || len(r.Unread) == 0) {
		return nil
	}
	return fmt.Errorf("%s could not be read, so a copy may be behind; mend that, or list %s under exclude in %s",
		plural(len(r.Unread), "file"), english.PluralWord(len(r.Unread), "it", "them"), corpus.ConfigName)
}

// hints say how to change the places that fail no check.
func (r *syncRun) hints() (lines []string) {
	if slices.ContainsFunc(r.Edits, (*carry.Edit).CanTakeSimilar) {
		lines = append(lines, "Similar places fail no check. To see the edits made there too: "+r.command("--similar", "--dry-run"))
	}
	n := slices.IndexFunc(r.Edits, func(e *carry.Edit) bool { return slices.ContainsFunc(e.Copies, carry.Copy.HasOwnWords) })
	if n >= 0 && !slices.ContainsFunc(r.Edits, (*carry.Edit).Contested) {
		lines = append(lines, "To give them all one file's words: "+r.command("--from", r.from.FromShell(r.Edits[n].Path)))
	}
	return lines
}
