// Package report writes findings in the formats that people and CI systems read.
//
// Start with [Write]. Paths, headings, source text and a model's sentences are
// all untrusted, and each format keeps them inert.
package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/gate"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
	"dedupe/segment/prose"
)

// A Finding is a verdict with all that later stages know about it.
type Finding struct {
	classify.Finding
	Offer          plan.Offer
	Bytes          int           // of the files that hold its copies
	Choice         plan.Choice   // with which it was approved
	Decision       decision.Kind // empty while there is none
	Baselined      bool
	BaselineReason string
	History        *history.Story
	Text           []byte // of the first site, for a title; may be nil
}

// Stats counts what was read and what was asked of a model.
type Stats struct {
	Files         int `json:"files"`
	Blocks        int `json:"blocks"`
	Pairs         int `json:"pairs"`
	ModelCalls    int `json:"model_calls"`
	CacheHits     int `json:"cache_hits"`
	InputTokens   int `json:"input_tokens"`
	OutputTokens  int `json:"output_tokens"`
	Unjudged      int `json:"unjudged"`
	Oversized     int `json:"oversized"`
	IgnoredBlocks int `json:"ignored_blocks"`
}

// A Report is everything that a format can show.
type Report struct {
	Judge, Version string
	Stats          Stats
	Findings       []Finding // in rank order, drift first
	Skipped        []corpus.Skipped
	Mirrors        []twins.Mirror
	Warnings       []string // "path:line: problem"
	Notes          []string // caps and filters that applied
	Diverged       []baseline.Divergence
	Stale          []baseline.Stale
	Program        string // how a command starts if the shell is elsewhere, as in "dedupe -C DIR"
	Next           string // the next command; may be empty
	JudgeCommand   string // the same run with a model; may be empty
	HistoryCommand string // the same run with history; may be empty
	ContextCommand string // set in an application repository

	// Text returns the source of a site. If it is nil, no source is shown.
	Text func(classify.Site) string
	// Diff returns the unified diff of a finding's edit under a choice, or "". It may be nil.
	Diff func(id string, choice plan.Choice) string
	// Ways and Options are those of [plan.Plan], and may be nil. A scan has no Ways, which take long to prove.
	Ways    func(id string) []plan.Way
	Options func(id string) []plan.Option
	// History returns the story of each finding. If it is nil, none is asked for.
	History func([]*Finding) []*history.Story
}

const defaultProgram = "dedupe"

func (r *Report) program() string { return PrintablePath(cmp.Or(r.Program, defaultProgram)) }

// Options choose how much is shown, and how. JSON ignores them.
type Options struct {
	All   bool // also list kept, unjudged and baselined findings
	Color bool
	Width int    // in columns; 0 means 100
	Gate  string // "", "drift" or "any": whatever fails this gate is listed
}

// Formats names the formats that Write knows.
var Formats = []string{"text", "markdown", "json", "html", "sarif", "github"}

// Write writes r to w. The same report always gives the same bytes.
func Write(w io.Writer, format string, r *Report, o Options) error {
	out, r := bufio.NewWriterSize(w, 64<<10), r.withHistory(format, o)
	var err error
	switch format {
	case "text":
		writeText(newTerminal(out, o), r, o)
	case "json":
		err = writeJSON(out, r)
	case "markdown":
		writeMarkdown(out, r, o)
	case "html":
		err = writeHTML(out, r, o)
	case "sarif":
		err = writeSARIF(out, r, r.alerts(o), r.remarks())
	case "github":
		writeGitHub(out, r.alerts(o), r.remarks())
	default:
		err = fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(Formats, ", "))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Listed reports whether f is shown without Options.All.
func Listed(f Finding) bool {
	return f.section() <= extractable
}

// accepted reports whether the operator has said that these copies may stay.
func (f *Finding) accepted() bool { return f.Baselined || f.Decision == decision.Keep }

// Fails reports whether f fails a gate. It ignores a keep decision, which CI
// cannot see until it is in the baseline.
func (f *Finding) Fails(name string) bool {
	return !f.Baselined && (f.Drift || !f.Offer.Declared) && gate.Stops(name, f.Finding)
}

func (o Options) lists(f *Finding) bool {
	return o.All || Listed(*f) || f.Fails(o.Gate)
}

// blockedAt returns the codes that keep the edit away from the site with index i.
func (f *Finding) blockedAt(i int) []plan.Code {
	if i < len(f.Offer.SiteBlocked) {
		return f.Offer.SiteBlocked[i]
	}
	return nil
}

// source returns a site's text, printable and ending in a line feed, or "".
func (r *Report) source(s classify.Site) string {
	if r.Text == nil {
		return ""
	}
	return strings.TrimRight(prose.Printable(r.Text(s)), "\n") + "\n"
}

// patch returns the planned edit, printable, or "".
func (r *Report) patch(f *Finding) string {
	if r.Diff == nil || f.Offer.Action == nil {
		return ""
	}
	return prose.Printable(r.Diff(f.ID, f.Choice))
}

// maxTraced bounds the time that a report spends in git.
const maxTraced = 100

// withHistory returns a copy of r with the story of the drift that the format shows.
func (r Report) withHistory(format string, o Options) *Report {
	if r.History == nil {
		return &r
	}
	r.Findings = slices.Clone(r.Findings)
	traced := r.selectFindings(func(f *Finding) bool { return o.All || Listed(*f) })
	if format == "text" && !o.All {
		traced = slices.Concat(each(onScreen(fold(r.selectFindings(o.lists), r.Mirrors), o), func(g *group) []*Finding { return g.excerpted(o) })...)
	}
	if traced = slices.DeleteFunc(traced, func(f *Finding) bool { return !f.Drift }); len(traced) > maxTraced {
		traced = traced[:maxTraced]
		r.Notes = append(slices.Clip(r.Notes), fmt.Sprintf("History was traced for the first %d drift findings only.", maxTraced))
	}
	for i, story := range r.History(traced) {
		traced[i].History = story
	}
	return &r
}
