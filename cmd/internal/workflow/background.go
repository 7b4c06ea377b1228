package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/twins"
)

const (
	describedSites = 4   // of each text
	describedWords = 30  // of a description
	listedChanges  = 8   // the latest
	tracedPairs    = 100 // the best; each costs a walk through git
)

// background tells a model what it cannot see in the texts of each pair: how
// the files are loaded and shipped, and which commit changed which copy.
func background(ctx context.Context, c *twins.Corpus, pairs [][]classify.Site) []string {
	lines := make([][]string, len(pairs))
	var (
		traced []int
		copies [][]history.Copy
	)
	for i, sites := range pairs {
		var described []history.Copy
		seen := map[int]int{}
		for _, s := range sites {
			if seen[s.Variant]++; seen[s.Variant] > describedSites {
				continue
			}
			if line := describeFile(c, c.File(s.Path)); !slices.Contains(lines[i], line) {
				lines[i] = append(lines[i], line)
			}
			described = append(described, history.Copy{Path: s.Path, StartLine: s.StartLine, EndLine: s.EndLine})
		}
		if len(seen) > 1 && len(traced) < tracedPairs && c.Root.GitDir != "" {
			traced, copies = append(traced, i), append(copies, described)
		}
	}
	for n, story := range history.Trace(ctx, c.Root.Dir, copies) {
		lines[traced[n]] = append(lines[traced[n]], describeStory(story)...)
	}
	texts := make([]string, len(pairs))
	for i := range texts {
		texts[i] = strings.Join(lines[i], "\n")
	}
	return texts
}

func describeFile(c *twins.Corpus, f *corpus.File) string {
	loaded := "that an agent reads on demand"
	switch {
	case f.Loading == corpus.Always:
		loaded = "that agents load unasked wherever it applies"
	case f.Kind == agents.Doc:
		loaded = "that no agent is known to load"
	}
	shipped := "can be installed with " + c.Unit(f.Path) + " alone"
	switch c.Unit(f.Path) {
	case ".":
		shipped = "stays with the whole repository"
	case f.Path:
		shipped = "is installed on its own"
	}
	line := fmt.Sprintf("- %s: %s file %s; it %s.", f.Path, f.Kind, loaded, shipped)
	if purpose := agents.ReadFrontMatter(f.Doc.Source[:f.Doc.Parts[0].Start])["description"]; purpose != "" {
		words := strings.Fields(purpose)
		if len(words) > describedWords {
			words = append(words[:describedWords], "…")
		}
		line += fmt.Sprintf(" Its description: %.400s", strings.Join(words, " "))
	}
	return line
}

func describeStory(story *history.Story) []string {
	if story == nil {
		return nil
	}
	var lines []string
	if last := story.LastIdentical; last != nil {
		lines = append(lines, fmt.Sprintf("- These copies were all identical on %s.", last.Date))
	}
	for _, change := range story.Changes[max(0, len(story.Changes)-listedChanges):] {
		lines = append(lines, fmt.Sprintf("- %s, the text in %s was changed: %s", cmp.Or(change.Date, "Since the last commit"), change.Path, cmp.Or(change.Subject, "not committed yet")))
	}
	return lines
}
