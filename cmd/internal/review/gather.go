package review

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/input"
	"dedupe/cmd/internal/review/source"
	"dedupe/segment/prose"
)

// read parses every input. A malformed one is an error unless the profile has a place to name it.
func (r *run) read(inputs []Input) error {
	var failures []error
	count := 0
	for i, name := range reviewerNames(inputs) {
		review, isDiff := r.parse(inputs[i], name)
		if isDiff {
			if r.Diff != nil {
				return fmt.Errorf("%s is a diff, not a review; give one diff, with --diff", inputs[i].Name)
			}
			r.Diff = &inputs[i]
			continue
		}
		r.reviews, count = append(r.reviews, review), count+len(review.Findings)
		if count > input.MaxFindings {
			review.Excess = input.ErrTooMany
		}
		if review.Excess != nil {
			return fmt.Errorf("%s: %w; review a part of the change at a time", inputs[i].Name, review.Excess)
		}
		if failure := failureOf(review); failure != "" && r.profile.listsFailures {
			r.warn("%s: %s; the report names it as failed", inputs[i].Name, failure)
			r.failed = append(r.failed, inputs[i].Name)
		} else if failure != "" {
			failures = append(failures, fmt.Errorf("%s: %s; mend it, run its reviewer again or leave it out", inputs[i].Name, failure))
		}
	}
	if len(r.reviews) == 0 && !r.profile.runsOnNothing {
		failures = append(failures, errNoInput)
	}
	return errors.Join(append(failures, r.readVerdicts(), r.readDiff())...)
}

func (r *run) parse(in Input, name string) (review *input.Review, isDiff bool) {
	text, err := source.Decode(in.Data)
	switch {
	case err != nil:
		return &input.Review{Name: name, Problems: []error{err}}, false
	case source.IsDiff(text):
		return &input.Review{Name: name, Problems: []error{errors.New("it is a diff")}}, true
	}
	review = input.Read(name, text)
	if len(review.Notes) > 0 {
		r.warn("%s: %s", in.Name, firstOf(review.Notes))
	}
	return review, false
}

// reviewerNames returns each input's file name, or its whole path where two share a name.
func reviewerNames(inputs []Input) []string {
	names, paths := make([]string, len(inputs)), map[string][]string{}
	for i, in := range inputs {
		names[i] = filepath.Base(in.Name)
		paths[names[i]] = appendNew(paths[names[i]], in.Name)
	}
	for i, in := range inputs {
		if len(paths[names[i]]) > 1 {
			names[i] = filepath.ToSlash(in.Name)
		}
		names[i] = prose.Printable(names[i])
	}
	return names
}

// failureOf says what is wrong with an input, or returns "".
func failureOf(review *input.Review) string {
	faults := each(review.Problems, func(problem error) string { return oneLine(problem.Error()) })
	if len(review.Failed) > 0 {
		faults = append(faults, "it reports that these reviewers failed: "+oneLine(strings.Join(review.Failed, ", ")))
	}
	return firstOf(faults)
}

func firstOf(messages []string) string {
	if len(messages) > 1 {
		return fmt.Sprintf("%s (and %d more)", messages[0], len(messages)-1)
	}
	return strings.Join(messages, "")
}

func (r *run) readVerdicts() error {
	r.verifier = &input.Review{}
	if r.Verdicts == nil {
		return nil
	}
	v, _ := r.parse(*r.Verdicts, filepath.Base(r.Verdicts.Name))
	if v.Excess != nil {
		return fmt.Errorf("%s: %w; review a part of the change at a time", r.Verdicts.Name, v.Excess)
	}
	if len(v.Problems) > 0 {
		return fmt.Errorf("%s: %s; mend it or leave out --verdicts", r.Verdicts.Name, failureOf(v))
	}
	ignored := 0
	for _, f := range v.Findings {
		switch {
		case strings.Join(strings.Fields(string(f.Extra["source_reviews"])), "") == `["synthesis"]`, f.Lens == synthesizer && f.ID == "":
			delete(f.Extra, "source_reviews")
			v.Added = append(v.Added, f)
		case f.Verdict != nil && f.ID != "":
			f.Verdict.ID = f.ID
			v.Verdicts = append(v.Verdicts, *f.Verdict)
		default:
			ignored++
		}
	}
	if ignored > 0 && len(v.Verdicts)+len(v.Added) == 0 {
		return fmt.Errorf("%s holds findings and no verdicts; give it as an input, without --verdicts", r.Verdicts.Name)
	}
	if ignored > 0 {
		r.warn("%s: only its verdicts are read; to merge its %s, name it as an input too", r.Verdicts.Name, english.Plural(ignored, "finding", ""))
	}
	r.verifier = v
	return nil
}

func (r *run) readDiff() error {
	if r.Diff == nil {
		if r.profile.needsDiff {
			return fmt.Errorf("the %s profile needs the change; add --diff FILE, made with `git diff BASE...HEAD`", r.Profile)
		}
		return nil
	}
	text, err := source.Decode(r.Diff.Data)
	if err != nil {
		return fmt.Errorf("%s: %w", r.Diff.Name, err)
	}
	if strings.TrimSpace(text) == "" {
		r.warn("%s: the diff is empty, so no line counts as changed", r.Diff.Name)
	}
	if r.diff, err = source.ParseDiff(text); err != nil {
		return fmt.Errorf("%s: %w", r.Diff.Name, err)
	}
	return nil
}

// gather turns the findings of all inputs into entries with paths from the root.
func (r *run) gather() {
	paths := map[string]string{}
	for _, review := range r.reviews {
		for _, f := range review.Findings {
			r.entries = append(r.entries, &entry{Finding: f, order: len(r.entries), input: review})
			paths[f.Path] = ""
		}
	}
	known := slices.Sorted(maps.Keys(paths))
	for _, written := range known {
		if paths[written] = r.tree.Relative(written, r.Subdir, known); !utf8.ValidString(paths[written]) {
			r.warn("the file name %q is not UTF-8, so the report cannot spell it", paths[written])
		}
	}
	for _, e := range r.entries {
		e.Path = paths[e.Path]
	}
}

// verifiers returns every input that may hold verdicts, the one that has the last word first.
func (r *run) verifiers() []*input.Review { return append([]*input.Review{r.verifier}, r.reviews...) }

// applyVerdicts gives each finding an id, and the verdict that names it.
func (r *run) applyVerdicts() {
	byID := r.identify()
	final := map[*entry]bool{}
	var unknown, ambiguous []string
	for _, review := range r.verifiers() {
		for i := range review.Verdicts {
			v := &review.Verdicts[i]
			targets := byID[v.ID]
			if own := slices.DeleteFunc(slices.Clone(targets), func(e *entry) bool { return e.input != review }); len(own) > 0 {
				targets = own
			}
			switch {
			case len(targets) == 0:
				unknown = appendNew(unknown, v.ID)
			case slices.ContainsFunc(targets, func(e *entry) bool { return e.Claim() != targets[0].Claim() || e.Location != targets[0].Location }):
				ambiguous = appendNew(ambiguous, v.ID)
			default:
				for _, e := range targets {
					if review == r.verifier && !final[e] {
						e.Verdict, final[e] = v, true
					} else if review == r.verifier || !final[e] {
						e.Verdict = reconcile(e.Verdict, v)
					}
				}
			}
		}
	}
	if len(unknown) > 0 {
		r.warn("no finding has the id of the verdict %s; `--profile pipeline` lists the ids", firstOf(unknown))
	}
	if len(ambiguous) > 0 {
		r.warn("several findings have the id %s, so its verdict is not applied; name one as REVIEWER:ID", firstOf(ambiguous))
	}
}

// identify fills in missing ids, and returns the findings under every name that a verdict may use.
func (r *run) identify() map[string][]*entry {
	byID, aliases, seen := map[string][]*entry{}, map[string][]*entry{}, map[string]int{}
	for _, e := range r.entries {
		if e.ID != "" {
			byID[e.ID] = append(byID[e.ID], e)
			aliases[e.Reviewer+":"+e.ID] = append(aliases[e.Reviewer+":"+e.ID], e)
		}
	}
	for _, e := range r.entries {
		if seen[e.Reviewer]++; e.ID != "" {
			continue
		}
		for e.ID == "" || byID[e.ID] != nil {
			if e.ID != "" {
				seen[e.Reviewer]++
			}
			e.ID = fmt.Sprintf("%s-%d", e.Reviewer, seen[e.Reviewer])
		}
		byID[e.ID] = []*entry{e}
		for _, name := range appendNew([]string{}, e.Lens, strings.TrimSuffix(e.Reviewer, path.Ext(e.Reviewer))) {
			alias := fmt.Sprintf("%s-%d", name, seen[e.Reviewer])
			aliases[alias] = append(aliases[alias], e)
		}
	}
	maps.Copy(aliases, byID)
	return aliases
}

// reconcile returns what two verdicts on one finding come to. Neither outvotes the other.
func reconcile(old, next *finding.Verdict) *finding.Verdict {
	if old == nil || old.Outcome == next.Outcome {
		return next
	}
	return &finding.Verdict{Outcome: finding.Uncertain, UncertainReason: "the supplied verdicts disagree"}
}

// appendNew appends the items that are not empty and not yet in the list.
func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if item != *new(T) && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
