package workflow

import (
	"cmp"
	"context"

	"dedupe/classify"
	"dedupe/cmd/internal/carry"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/twins"
)

// AddMissed gives the analysis the copies that past commits left behind. The
// notes say what kept it from reading the whole history.
func (w Workspace) AddMissed(ctx context.Context, c *twins.Corpus, analysis *classify.Analysis) (notes []string) {
	if w.Root.GitDir == "" {
		return nil
	}
	var paths []string
	for _, f := range c.Files {
		if !corpus.IsRecord(f.Path) {
			paths = append(paths, f.Path)
		}
	}
	revisions, err := history.ReadRevisions(ctx, w.Root.Dir, paths, func(before, after []byte) (string, string) {
		// A version that is not text has no edits to carry.
		old, _ := corpus.TextOf(string(before))
		new, _ := corpus.TextOf(string(after))
		return carry.Excerpt(old, new)
	})
	if err != nil {
		return []string{"Commits that missed a copy were not looked for: " + err.Error() + "."}
	}
	if revisions.Cut != "" {
		notes = append(notes, "The search for commits that missed a copy was cut short: "+revisions.Cut+".")
	}
	edits, revisionOf := make([]*carry.File, len(revisions.All)), map[*carry.File]history.Revision{}
	for n, r := range revisions.All {
		edits[n] = &carry.File{Path: r.Path, Before: r.Before, After: r.After, Carried: true, Commit: r.Hash}
		revisionOf[edits[n]] = r
	}
	// A baseline that cannot be read is reported when the findings are matched with it.
	accepted, _ := ReadBaseline(w.BaselinePath())
	tree := carry.Tree{
		Paths: paths,
		Read: func(path string) (string, bool) {
			if f := c.File(path); f != nil {
				return string(f.Doc.Source), true
			}
			return "", false
		},
		Skip:   func(string, int) string { return "" },
		Loaded: c.Loaded,
	}
	misses := carry.Missed(edits, tree, carry.Options{MinWords: cmp.Or(c.Config.MinWords, defaultMinWords), Accepted: accepted.Accepts})
	var evidence []classify.Evidence
	for _, m := range misses {
		r := revisionOf[m.File]
		// A commit cannot have missed a file that came after it.
		if added, known := revisions.Added[m.Lacks.Path]; !known || added > r.Age {
			evidence = append(evidence, classify.Evidence{Kind: classify.EvidenceCommit, A: placeOf(m.Has, m.New), B: placeOf(m.Lacks, m.Old), Commit: r.Hash, Subject: r.Subject})
		}
	}
	analysis.AddEvidence(evidence)
	return notes
}

func placeOf(p carry.Place, text string) classify.Place {
	return classify.Place{Path: p.Path, StartLine: p.StartLine, EndLine: p.EndLine, Text: text}
}
