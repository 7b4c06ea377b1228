package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/hook"
	"dedupe/cmd/internal/workflow"
	"dedupe/journal/advice"
)

// maxListedCopies keeps the advice short, since it takes room in the agent's context.
const maxListedCopies = 10

// adviseAgent reads an event and says what its edit left behind, if anything.
// It drops every error, which `sync --check` would report, to stay out of the agent's way.
func adviseAgent(ctx context.Context) string {
	event, err := hook.ReadEvent(os.Stdin)
	if err != nil {
		return ""
	}
	var written []string
	for _, path := range event.Paths {
		// Git sees an edit to a linked CLAUDE.md in the file that it leads to.
		if real, err := filepath.EvalSymlinks(path); err == nil {
			written = append(written, real)
		}
	}
	if len(written) == 0 {
		return ""
	}
	w, paths, err := workflow.Locate(written, func(string) {})
	if err != nil {
		return ""
	}
	found, err := w.Sync(ctx, workflow.SyncOptions{Paths: paths})
	if err != nil {
		return ""
	}
	defer found.Close()
	command := "dedupe sync"
	if dir, _ := filepath.EvalSymlinks(event.Dir); dir != w.Root.Dir {
		command = "dedupe -C " + advice.Quote(w.Root.Dir) + " sync"
	}
	news := slices.DeleteFunc(found.Edits, func(e *carry.Edit) bool {
		if !e.Behind() && len(e.Similar) == 0 {
			return true
		}
		return workflow.CacheDir() != "" && !hook.IsNews(filepath.Join(workflow.CacheDir(), "hook"), time.Now(), w.Root.Dir, event.Session, e.Path, e.Old, e.New)
	})
	return strings.TrimSpace(describeBehind(news, paths, command) + "\n" + describeSimilar(news))
}

func describeSimilar(edits []*carry.Edit) string {
	var places []string
	for _, e := range edits {
		for _, s := range e.Similar {
			places = append(places, fmt.Sprintf("%s:%d", advice.Quote(s.Path), s.StartLine))
		}
	}
	if len(places) == 0 {
		return ""
	}
	slices.Sort(places)
	return "dedupe: these places are no copies, and still have words that the edit changed. Read them, and change those that should follow:\n" +
		strings.Join(firstFew(slices.Compact(places)), "\n")
}

func firstFew(places []string) []string {
	if more := len(places) - maxListedCopies; more > 0 {
		return append(places[:maxListedCopies:maxListedCopies], fmt.Sprintf("and %d more", more))
	}
	return places
}

// describeBehind names places and quotes no text, so that no file can speak to the agent through it.
func describeBehind(edits []*carry.Edit, written []string, command string) string {
	var (
		edited, places         []string
		carriable, conflicting bool
	)
	for _, e := range edits {
		if !e.Behind() {
			continue
		}
		// A declared copy is shown under its source, which may not be the file that was written.
		involved := written
		if slices.Contains(written, e.Path) {
			involved = []string{e.Path}
		}
		for _, path := range involved {
			edited = append(edited, advice.Quote(path))
		}
		carriable, conflicting = carriable || e.Has(carry.Patch), conflicting || e.Has(carry.Conflict)
		for _, c := range e.Copies {
			place := fmt.Sprintf("%s:%d", advice.Quote(c.Path), c.StartLine)
			if c.State == carry.Conflict {
				place += " (conflict)"
			}
			if c.Behind() {
				places = append(places, place)
			}
		}
	}
	if len(places) == 0 {
		return ""
	}
	slices.Sort(edited)
	slices.Sort(places)
	edited, places = slices.Compact(edited), slices.Compact(places)
	files := strings.Join(edited, " ")

	lines := []string{fmt.Sprintf("dedupe: the edit to %s left %s behind:", english.WordSeries(edited, "and"), plural(len(places), "copy"))}
	lines = append(lines, firstFew(places)...)
	if strings.Contains(" "+files, " -") {
		files = "-- " + files
	}
	if carriable {
		lines = append(lines, fmt.Sprintf("When you are done editing, read the diff from `%[1]s --dry-run %[2]s`. "+
			"Only if it is right for each copy, run `%[1]s --yes %[2]s`; --except GLOB leaves files out.", command, files))
	}
	if conflicting {
		lines = append(lines, fmt.Sprintf("`%s --check %s` explains each conflict; ask the user which text is right.", command, files))
	}
	return strings.Join(lines, "\n")
}
