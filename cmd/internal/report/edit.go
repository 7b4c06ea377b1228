package report

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/plan"
	"dedupe/cmd/internal/proof"
)

// WayLabel says what a way does to the copies that do not own the text.
func WayLabel(way plan.Way) string {
	return string(way) + ": " + map[plan.Way]string{
		plan.AsDrop:    "they are removed",
		plan.AsImport:  "they become an @ line",
		plan.AsLink:    "they become symlinks",
		plan.AsPointer: "they become a line that names the owner",
		plan.AsShare:   "they stay, and dedupe sync keeps them in step",
	}[way]
}

// OwnerLabel says what it means to name an owner, or none.
func OwnerLabel(path string) string {
	if path == "" {
		return "let dedupe pick; each copy keeps what it words differently"
	}
	return PrintablePath(path) + ", whose wording wins"
}

// Consequences returns an edit's notes, and then what its proof found.
func Consequences(a *plan.Action) []string {
	notes := each(a.Notes, oneLine)
	if a.Kind == plan.Sync {
		return notes
	}
	counts := map[proof.Kind]int{}
	for _, c := range a.Changes {
		counts[c.Kind]++
	}
	found := []string{"no reader loses a rule"}
	if n := counts[proof.Lost]; n > 0 {
		found = []string{count(n, "rule") + english.PluralWord(n, " is", " are") + " lost"}
	}
	if n := counts[proof.Changed]; n > 0 {
		found = append(found, count(n, "rule")+english.PluralWord(n, " gets", " get")+" other words")
	}
	if n := counts[proof.Demoted]; n > 0 {
		found = append(found, count(n, "rule")+english.PluralWord(n, " goes", " go")+" behind a pointer")
	}
	if a.Kind == plan.Share && !a.Drafted {
		found = []string{"no reader's text changes"}
	}
	return append(notes, "Proof: "+strings.Join(found, "; ")+".")
}

// options leaves out those that name a file which cannot be printed as it is.
func (r *Report) options(f *Finding) []plan.Option {
	if r.Options == nil {
		return nil
	}
	return slices.DeleteFunc(r.Options(f.ID), func(o plan.Option) bool { return PrintablePath(o.Owner+o.SyncPath) != o.Owner+o.SyncPath })
}

// ways lists, for each owner, what --as accepts.
func (t terminal) ways(options []plan.Option) {
	options = slices.DeleteFunc(options, func(o plan.Option) bool { return o.Way == "" })
	if len(options) > 0 {
		t.line()
		t.line(fragment{"  Ways to approve it", bold})
	}
	for len(options) > 0 {
		all, ways := options[0].Choice, []string(nil)
		for ; len(options) > 0 && options[0].Owner == all.Owner; options = options[1:] {
			ways = append(ways, string(options[0].Way))
		}
		all.Way = plan.Way(strings.Join(ways, "|"))
		t.paragraph("    ", plain, strings.Join(all.Flags(), " "))
	}
}
