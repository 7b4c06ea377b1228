package workflow

import (
	"context"
	"slices"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/gate"
)

// AlreadySo returns the ids of the findings and divergences that stood as they are at the merge base with ref.
// It treats that commit as a baseline that accepts everything.
func (r *Results) AlreadySo(ctx context.Context, ref string) (map[string]bool, error) {
	s := newSide(ctx, r.Workspace)
	defer s.blobs.Close()
	changed, err := SyncOptions{Since: ref}.changes(ctx, s.repo)
	if err == nil {
		err = s.list(false, "")
	}
	if err != nil {
		return nil, err
	}
	earlier, _, err := s.earlier(changed) // what cannot be read counts as new
	if err != nil {
		return nil, err
	}
	c, err := r.load(r.Corpus.Scope(), corpus.Options{Replaced: earlier, TrackedOnly: r.TrackedOnly})
	if err != nil {
		return nil, err
	}
	then, err := r.scanCorpus(c)
	if err != nil {
		return nil, err
	}
	gated := slices.DeleteFunc(slices.Clone(then.Findings), func(f classify.Finding) bool { return !gate.Gated(f) })
	old := map[string]bool{}
	for id := range baseline.Rewrite(nil, gated, then.asScan(), nil).Match(r.Findings, r.Tree()).Known {
		old[id] = true
	}
	for _, d := range r.Baselined.Diverged {
		old[d.FindingID] = slices.ContainsFunc(then.Baselined.Diverged, func(earlier baseline.Divergence) bool { return earlier.FindingID == d.FindingID })
	}
	return old, nil
}
