// Package review merges several reviews of one change into one report.
//
// [Run] reads the inputs into one finding model, then filters, overrides,
// clusters, merges and sorts. Every input finding ends up reported, merged into
// a reported one, or dropped with a reason, and every count derives from that.
// In doubt it keeps both.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/review/finding"
	"dedupe/cmd/internal/review/input"
	"dedupe/cmd/internal/review/source"
)

// An Input is the content of a file, and the name by which the user knows it.
type Input struct {
	Name string
	Data []byte
}

// Options say how to merge.
type Options struct {
	Profile  string // pipeline, synthesis, deep or river
	Root     string // the work tree; nothing outside it is read
	Subdir   string // the current folder, from Root, with slashes
	Verdicts *Input
	Diff     *Input
	Judge    *Judge
	// Withheld reports whether a file is kept from the judge. It may be nil.
	Withheld func(path string) bool

	KeepUnverified bool // synthesis keeps findings that have no verdict
	CheckEvidence  bool // every profile drops findings whose quote is not in the code, as river does
}

// A Report is the result of a review.
type Report struct {
	Text     []byte   // the report in the profile's format
	Path     string   // where the profile keeps its reports, from the root, if it does
	Warnings []string // what the user should know and the report may not show

	worst finding.Severity
	blind error
	// unverified are the findings that were dropped because nothing looked at them.
	unverified []*entry
}

// Reaches reports whether a reported finding is at least as severe as the given level.
func (r *Report) Reaches(level finding.Severity) bool { return r.worst >= level }

// Incomplete says why the report may lack a finding of some level, or understate one. A gate must then not pass.
func (r *Report) Incomplete(level finding.Severity) error {
	var ids []string
	for _, e := range r.unverified {
		if e.Severity >= level || e.Unrated {
			ids = append(ids, e.ID)
		}
	}
	if r.blind == nil && len(ids) > 0 {
		return fmt.Errorf("nothing has verified %s; give verdicts with --verdicts FILE, or verify with --judge SPEC", firstOf(ids))
	}
	return r.blind
}

// A state is where a finding ended up.
type state int

const (
	live state = iota // not yet decided; none is left so at the end
	reported
	merged
	dropped
)

// A cause is why a finding was dropped.
type cause int

const (
	refuted      cause = iota + 1 // shown false, or its quote is not in the code
	gated                         // below a threshold, or out of scope
	inconclusive                  // verification could not decide
	unverified                    // nothing looked at it
)

// An entry is an input finding and what became of it.
type entry struct {
	*finding.Finding
	order  int
	input  *input.Review
	added  bool // a verifier found it; it is not among the input findings
	state  state
	cause  cause
	reason string // why it was dropped or merged

	into        *defect
	adjustments []adjustment
	found       string // the quote that the evidence guard found in the code
}

type adjustment struct {
	field    string
	from, to value
}

func (e *entry) drop(c cause, format string, args ...any) {
	e.state, e.cause, e.reason = dropped, c, fmt.Sprintf(format, args...)
}

// A run is one pass from inputs to report.
type run struct {
	Options
	profile  profile
	tree     *source.Tree
	diff     *source.Diff
	reviews  []*input.Review
	failed   []string      // the inputs that are unreadable, or say that their reviewer failed
	verifier *input.Review // the --verdicts file, or empty
	entries  []*entry
	defects  []*defect // in their final order
	warnings []string
	alone    map[*finding.Finding]bool // those about which the judge's reply was invalid
	asked    int                       // questions put to the judge
}

// Run merges the reviews. An error means that there is no report: the inputs
// are unusable, or [Judge.Round] returned it.
func Run(ctx context.Context, inputs []Input, options Options) (*Report, error) {
	r, err := process(ctx, inputs, options)
	if err != nil {
		return nil, err
	}
	report := &Report{Warnings: r.warnings, blind: r.incomplete(), unverified: r.droppedAs(unverified)}
	if r.profile.path != nil {
		report.Path = r.profile.path(r)
	}
	if len(r.defects) > 0 {
		report.worst = r.defects[0].Severity
	}
	if report.Text, err = r.profile.render(r); err != nil {
		return nil, fmt.Errorf("writing the report: %w", err)
	}
	return report, nil
}

func process(ctx context.Context, inputs []Input, options Options) (*run, error) {
	r := &run{Options: options, alone: map[*finding.Finding]bool{}}
	var known bool
	if r.profile, known = profiles[options.Profile]; !known {
		return nil, fmt.Errorf("unknown profile %q; use pipeline, synthesis, deep or river", options.Profile)
	}
	if err := r.read(inputs); err != nil {
		return nil, err
	}
	var err error
	if r.tree, err = source.Open(options.Root, r.diff); err != nil {
		return nil, err
	}
	defer r.tree.Close()
	r.tree.Withhold(options.Withheld)
	r.gather()
	r.applyVerdicts()
	if err := r.filter(ctx); err != nil {
		return nil, err
	}
	groups, err := r.cluster(ctx)
	if err != nil {
		return nil, err
	}
	r.defects = each(groups, r.merge)
	slices.SortStableFunc(r.defects, r.profile.compare)
	r.warnOfUnverified()
	if withheld := r.tree.Withheld(); len(withheld) > 0 {
		r.warn("the judge was not shown %s, which git ignores", firstOf(withheld))
	}
	return r, nil
}

func (r *run) incomplete() error {
	unrated := distinct(r.where(func(e *entry) bool { return e.Unrated && e.state != dropped }), func(e *entry) string { return e.ID })
	switch {
	case len(r.reviews) == 0:
		return errNoInput
	case len(r.failed) > 0:
		return fmt.Errorf("%s holds no complete review; mend it, run its reviewer again or leave it out", firstOf(r.failed))
	case len(unrated) > 0:
		return fmt.Errorf("the severity of %s is not recognised; correct it, or give a verdict with a severity_override", firstOf(unrated))
	}
	return nil
}

func (r *run) warn(format string, args ...any) {
	r.warnings = append(r.warnings, oneLine(fmt.Sprintf(format, args...)))
}

// where returns the entries that pass the test, in input order.
func (r *run) where(test func(*entry) bool) (entries []*entry) {
	for _, e := range r.entries {
		if test(e) {
			entries = append(entries, e)
		}
	}
	return entries
}

// received is the number of input findings.
func (r *run) received() int { return len(r.where(func(e *entry) bool { return !e.added })) }

func (r *run) inState(s state) []*entry {
	return r.where(func(e *entry) bool { return e.state == s && !e.added })
}

func (r *run) droppedAs(causes ...cause) []*entry {
	return r.where(func(e *entry) bool { return e.state == dropped && slices.Contains(causes, e.cause) })
}

func (r *run) warnOfUnverified() {
	count := len(r.droppedAs(unverified))
	if count == 0 {
		return
	}
	help := "give verdicts with --verdicts FILE or verify with --judge SPEC"
	if r.Judge != nil {
		help = "run again, with a higher --max-pairs if that was the limit, or give verdicts with --verdicts FILE"
	}
	if r.profile.keepsUnverified {
		help += "; --keep-unverified reports them as they are"
	}
	r.warn("%s dropped only for lack of verification: %s", english.Plural(count, "finding", ""), help)
}

var errNoInput = errors.New("no review to read; name one or more files, or - for standard input")
