package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"dedupe/classify"
	"dedupe/cmd/internal/baseline"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/decision"
	"dedupe/cmd/internal/history"
	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/twins"
)

// The sentences that all formats share. Every result is printable and on one line.

const (
	divergedTitle = "Changed in only some copies since the baseline"
	lossCaption   = "One shared copy would lose: "
)

// each converts every item. Its result is never nil.
func each[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string { return number(n) + " " + english.PluralWord(n, noun, "") }

func place(path string, line int) string {
	return PrintablePath(path) + ":" + strconv.Itoa(line)
}

func lineRange(s classify.Site) string {
	if s.EndLine == s.StartLine {
		return place(s.Path, s.StartLine)
	}
	return place(s.Path, s.StartLine) + "-" + strconv.Itoa(s.EndLine)
}

// firstFew joins the first items and counts the others.
func firstFew(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:limit], ", ") + " and " + number(len(items)-limit) + " more"
}

func places(sites []classify.Site) []string {
	return each(sites, func(s classify.Site) string { return place(s.Path, s.StartLine) })
}

// scope says what was read and who judged it.
func (r *Report) scope() string {
	s := fmt.Sprintf("Read %s in %s. Judge: %s", count(r.Stats.Blocks, "block"), count(r.Stats.Files, "file"), oneLine(r.Judge))
	if r.Judge == "rules" {
		return s + " (not model-judged)."
	}
	s += fmt.Sprintf(" (%s, %s cached", count(r.Stats.ModelCalls, "call"), number(r.Stats.CacheHits))
	if tokens := r.Stats.InputTokens + r.Stats.OutputTokens; tokens > 0 {
		s += ", " + count(tokens, "token")
	}
	return s + ")."
}

// outcome counts all findings.
func (r *Report) outcome() string {
	switch {
	case len(r.Findings) > 0:
		return count(len(r.Findings), "finding") + ": " + tallyOf(r.selectFindings(everything)).String() + "."
	case len(r.Diverged) > 0:
		return "No findings, but baselined copies have diverged."
	}
	return "No findings."
}

// offers adds up the edits for the findings that are still open, or is empty.
func (r *Report) offers() string {
	var total plan.Action
	removals, shares, syncs, blocked := 0, 0, 0, 0
	for _, f := range r.selectFindings(Options{}.lists) {
		switch a := f.Offer.Action; {
		case a == nil:
			blocked += min(1, len(f.Offer.Blocked))
		case a.Kind == plan.Sync:
			syncs++
		case a.Kind == plan.Share:
			shares++
		default:
			removals++
			total.CopiesRemoved += a.CopiesRemoved
			total.TokensSaved += a.TokensSaved
		}
	}
	var parts []string
	if syncs > 0 {
		parts = append(parts, number(syncs)+" to sync")
	}
	if removals > 0 {
		parts = append(parts, number(removals)+" to approve ("+savings(&total)+")")
	}
	if shares > 0 {
		parts = append(parts, number(shares)+" to share")
	}
	if blocked > 0 {
		parts = append(parts, number(blocked)+" blocked")
	}
	if parts == nil {
		return ""
	}
	return "Edits: " + strings.Join(parts, ", ") + "."
}

// omissions says what was not read or not judged.
func (r *Report) omissions() []string {
	var lines []string
	if len(r.Skipped) > 0 {
		byReason := map[string]int{}
		for _, s := range r.Skipped {
			byReason[oneLine(s.Reason)]++
		}
		var reasons []string
		for _, reason := range slices.Sorted(maps.Keys(byReason)) {
			reasons = append(reasons, number(byReason[reason])+" "+reason)
		}
		lines = append(lines, "Skipped: "+strings.Join(reasons, ", ")+".")
	}
	if line := describeQuoted(r.Mirrors); line != "" {
		lines = append(lines, line)
	}
	if n := r.Stats.Oversized; n > 0 {
		lines = append(lines, count(n, "block")+" too long to send to a model.")
	}
	if n := r.Stats.IgnoredBlocks; n > 0 {
		lines = append(lines, count(n, "block")+" left out by dedupe:ignore.")
	}
	for _, note := range r.Notes {
		lines = append(lines, oneLine(note))
	}
	return lines
}

func describeQuoted(mirrors []twins.Mirror) string {
	var folders []string
	files, stale := 0, 0
	for _, m := range mirrors {
		if m.Quoted {
			folders = append(folders, PrintablePath(m.Copy)+"/")
			files, stale = files+m.Files, stale+m.Stale
		}
	}
	if len(folders) == 0 {
		return ""
	}
	slices.Sort(folders)
	return fmt.Sprintf("Pages that quote other files: %s in %s; %s stale.",
		number(files), firstFew(slices.Compact(folders), 3), number(stale))
}

func describeSkip(s corpus.Skipped) string {
	return PrintablePath(s.Path) + " (" + strings.TrimSuffix(oneLine(s.Reason+": "+s.Detail), ":") + ")"
}

// describeHidden counts the findings that are not shown, those that need a model on a line of their own.
func (r *Report) describeHidden(hidden []*Finding, advice string) (lines []string) {
	counts := tallyOf(hidden)
	if n := counts[unjudged]; n > 0 && r.JudgeCommand != "" {
		counts[unjudged] = 0
		lines = append(lines, fmt.Sprintf("Nobody has judged %s of like texts. To ask a model: %s", count(n, "pair"), PrintablePath(r.JudgeCommand)))
	}
	if counts != (tally{}) {
		lines = slices.Insert(lines, 0, "Not shown: "+counts.String()+"."+advice)
	}
	return lines
}

// ruling gives the verdict and who is behind it.
func (f *Finding) ruling() string {
	if f.Source == classify.SourceUnjudged {
		return "needs a model"
	}
	by := map[classify.Source]string{
		classify.SourceRules: "not model-judged", classify.SourceSafety: "safety text", classify.SourceTemplate: "template heading",
		classify.SourceModel:   oneLine(cmp.Or(f.Model, "model") + ", " + f.Confidence + " confidence"),
		classify.SourceCoerced: "no usable answer from the model",
	}[f.Source]
	switch {
	case f.Drift && f.Source != classify.SourceModel && f.Offer.Declared:
		return "drifted"
	case f.Drift && f.Source != classify.SourceModel: // the rules cannot tell drift from a difference that is meant
		return "differs (" + by + ")"
	case f.Drift && f.Verdict != classify.ReconcileDrifted:
		by += ", drifted"
	}
	return oneLine(string(f.Verdict)) + " (" + by + ")"
}

// status is the ruling and what the operator made of it.
func (f *Finding) status() string {
	return strings.TrimSuffix(f.ruling()+", "+f.standing(), ", ")
}

// standing says what the operator has decided, or is empty.
func (f *Finding) standing() string {
	if f.Baselined {
		return strings.TrimSuffix("baselined: "+oneLine(f.BaselineReason), ": ")
	}
	if f.Offer.Declared {
		return "declared in " + corpus.ConfigName
	}
	if f.Offer.CoveredBy != "" && f.Decision == "" {
		return "covered by the edit of " + f.Offer.CoveredBy
	}
	return map[decision.Kind]string{
		decision.Approve: "approved", decision.Sync: "approved for sync", decision.Skip: "skipped", decision.Keep: "kept by you", decision.Defer: "deferred",
	}[f.Decision]
}

// loss is what a model says one shared copy would lose, or empty.
func (f *Finding) loss() string {
	loss := oneLine(f.CounterfactualLoss)
	if f.Source != classify.SourceModel || strings.EqualFold(strings.TrimSuffix(loss, "."), "nothing") {
		return ""
	}
	return loss
}

// savings says what an edit buys.
func savings(a *plan.Action) string {
	tokens := "no always-loaded tokens"
	if a.TokensSaved > 0 {
		tokens = "about " + count(a.TokensSaved, "always-loaded token")
	}
	return count(a.CopiesRemoved, "copy") + " fewer, " + tokens + " saved"
}

func describeAction(a *plan.Action) string {
	if a.Kind == plan.Sync || a.Kind == plan.Share || a.Kind == plan.Reword { // it buys agreement, which needs no figure
		return oneLine(a.Summary)
	}
	return oneLine(a.Summary + " Result: " + savings(a) + "." + describeTokens(a.Agents))
}

func describeObstacle(o plan.Obstacle) string {
	return oneLine(o.Why + " " + o.Instead)
}

// command is how to accept the edit on offer, or empty. It names no copy for a
// sync, because only the operator knows which is right.
func (f *Finding) command(program string) string {
	switch {
	case f.Offer.Action == nil || f.Decision == decision.Approve || f.Decision == decision.Sync:
		return ""
	case f.Offer.Action.Kind == plan.Sync:
		return program + " report --sync " + f.ID + "=PATH:LINE"
	}
	return program + " report --approve " + f.ID
}

// story tells a finding's history, oldest first.
func story(s *history.Story) []string {
	if s == nil {
		return nil
	}
	var lines []string
	if s.LastIdentical != nil {
		lines = append(lines, "last identical at "+describeCommit(*s.LastIdentical))
	}
	var changed []string
	for i, c := range s.Changes {
		changed = append(changed, place(c.Path, c.StartLine))
		if i+1 == len(s.Changes) || s.Changes[i+1].Hash != c.Hash {
			lines = append(lines, firstFew(changed, 2)+" changed in "+describeCommit(c.Commit))
			changed = nil
		}
	}
	return lines
}

func describeCommit(c history.Commit) string {
	if c.Hash == "" {
		return "the work tree (not committed)"
	}
	return keepStart(oneLine(fmt.Sprintf("%.8s %s %s", c.Hash, c.Date, c.Subject)), 100)
}

func describeStale(s baseline.Stale) string {
	text := firstFew(s.Paths, 3)
	if s.Heading != "" {
		text = s.Heading + " in " + text
	}
	if s.Reason != "" {
		text += " (" + s.Reason + ")"
	}
	return oneLine(text)
}
