package report

import (
	"fmt"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
)

// What fits a screen.
const (
	screenGroups   = 5
	screenSection  = 3 // of those groups, when a later section wants room too
	screenVariants = 3
	screenChanges  = 2
	screenListed   = 3 // of warnings and the like
)

// onScreen picks the groups that get an excerpt: the first of each section, and then more of the first sections.
func onScreen(groups []*group, o Options) []*group {
	if o.All {
		return groups
	}
	picked, inSection := map[*group]bool{}, tally{}
	for _, most := range []int{1, screenSection, screenGroups} {
		for _, g := range groups {
			s := g.lead().section()
			// Copies with no edit give nothing to do, so they only fill what room is left.
			if !picked[g] && len(picked) < screenGroups && inSection[s] < most && (s < extractable || most == screenGroups) {
				picked[g] = true
				inSection[s]++
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !picked[g] })
}

func writeText(t terminal, r *Report, o Options) {
	t.paragraph("", plain, r.scope())
	t.paragraph("", bold, r.outcome())
	t.paragraph("", plain, r.offers())
	shown := t.divergences(r, o)

	groups := fold(r.selectFindings(func(f *Finding) bool { return o.lists(f) && !shown[f] }), r.Mirrors)
	advised := map[string]bool{}
	current := sectionCount
	groups = onScreen(groups, o)
	for _, g := range groups {
		if s := g.lead().section(); s != current {
			t.heading(sections[s].title, sections[s].style)
			current = s
		} else {
			t.line()
		}
		t.group(r, g, o, shown, advised)
	}
	t.otherMirrors(r.otherMirrors(groups, o.All), o)
	if failing := r.selectFindings(func(f *Finding) bool { return !shown[f] && f.Fails(o.Gate) }); len(failing) > 0 {
		t.heading("Also failing --fail-on "+o.Gate, bold)
		t.entries(failing, shown)
	}
	t.footer(r, o, r.selectFindings(func(f *Finding) bool { return !shown[f] }))
}

func (t terminal) heading(title string, s style) {
	t.line()
	t.line(fragment{"── " + title + " " + strings.Repeat("─", max(2, 36-len(title))), s})
}

// brief shows a finding in a few lines, with about so many of its changes.
func (t terminal) brief(r *Report, f *Finding, changes int) {
	t.title(f)
	variants := f.Variants()
	switch {
	case f.Kind() == classify.SingleRules:
		t.placeList("  ", places(variants[0]), 2)
		for _, text := range slices.Compact(each(variants[0], func(s classify.Site) string { return opening(r.source(s), t.quoteWidth()) })) {
			t.quote(fragment{text, plain})
		}
	case f.Kind() != classify.Copies:
		t.placeList("  ", places(variants[0]), 2)
		t.paragraph("  ", plain, "These files share "+count(len(variants), "passage")+".")
	case len(variants) == 1:
		t.placeList("  ", places(f.Sites), 2)
		t.quote(fragment{opening(r.source(f.Sites[0]), t.quoteWidth()), plain})
	default:
		t.briefVariants(r, f, changes)
	}
	lines := story(f.History)
	if len(lines) > screenListed {
		lines = slices.Concat(lines[:1], []string{ellipsis + " " + count(len(lines)-2, "more commit")}, lines[len(lines)-1:])
	}
	// The rules' rationale only repeats the excerpt.
	if f.Drift && (f.Source == classify.SourceModel || slices.Contains(f.Evidence, classify.EvidenceTwins)) {
		t.paragraph("  ", plain, f.reasons())
	} else if f.Drift {
		t.paragraph("  ", faint, f.evidence())
	}
	if misses := f.misses(r.program()); len(misses) > 0 {
		t.misses(misses[:min(len(misses), screenChanges)])
		lines = nil // they would name the same commits again
		if more := len(misses) - screenChanges; more > 0 {
			lines = []string{"and " + count(more, "more commit")}
		}
	}
	for _, line := range lines {
		t.paragraph("  ", faint, line)
	}
}

// briefOffer gives each piece of advice once, and records it in advised.
func (t terminal) briefOffer(f *Finding, advised map[string]bool) {
	switch a := f.Offer.Action; {
	case a != nil && a.Kind != plan.Sync:
		name := string(a.Kind)
		if a.Drafted {
			name += ", in a model's words"
		}
		t.paragraph("  ", plain, name+": "+describeAction(a))
	case a == nil && len(f.Offer.Obstacles) > 0:
		// The way out of install-unit is no help while another guard holds.
		o := f.Offer.Obstacles[max(0, slices.IndexFunc(f.Offer.Obstacles, func(o plan.Obstacle) bool { return o.Code != "install-unit" }))]
		if advised[o.Instead] {
			o.Instead = ""
		}
		advised[o.Instead] = true
		t.paragraph("  ", faint, "blocked ("+plan.Join(f.Offer.Blocked)+"): "+describeObstacle(o))
	case !f.Drift && f.Source != classify.SourceUnjudged:
		t.paragraph("  ", faint, f.Rationale)
	}
}

func (t terminal) briefVariants(r *Report, f *Finding, changes int) {
	variants := f.Variants()
	for i, sites := range variants[:min(len(variants), screenVariants)] {
		t.placeList(fmt.Sprintf("  %d ", i+1), places(sites), 1)
		if i == 0 {
			continue
		}
		limit := max(1, changes/(len(variants)-1))
		lines, more := snippets(r.changes(f, f.Sites[0], sites[0]), t.quoteWidth()-len(" (+99 more)"), limit)
		for j, line := range lines {
			if j == len(lines)-1 && more > 0 {
				line = append(line, fragment{" (+" + number(more) + " more)", faint})
			}
			t.quote(line...)
		}
	}
	if more := len(variants) - screenVariants; more > 0 {
		t.line(fragment{"  and " + count(more, "more version"), faint})
	}
}

func (t terminal) title(f *Finding) {
	fragments := []fragment{{f.ID, yellow}, {"  ", plain}, {}, {"  " + f.status(), faint}}
	fragments[2] = fragment{keepStart(f.title(), max(20, t.width-widthOf(fragments))), bold}
	t.line(fragments...)
}

// placeList names places on as few lines as will hold them, and counts those
// that are past maxLines.
func (t terminal) placeList(prefix string, names []string, maxLines int) {
	for lines := 1; len(names) > 0; lines++ {
		text := func(n int) []fragment {
			fragments := []fragment{{prefix, plain}, {strings.Join(names[:n], "  "), cyan}}
			if lines == maxLines && n < len(names) {
				fragments = append(fragments, fragment{"  +" + number(len(names)-n) + " more", faint})
			}
			return fragments
		}
		n := 1
		for n < len(names) && widthOf(text(n+1)) <= t.width {
			n++
		}
		t.line(text(n)...)
		if lines == maxLines {
			return
		}
		names, prefix = names[n:], strings.Repeat(" ", len(prefix))
	}
}

// group shows the first members of a group and accounts for the others.
func (t terminal) group(r *Report, g *group, o Options, shown map[*Finding]bool, advised map[string]bool) {
	if g.mirrors != nil {
		t.mirror(g.mirrors.view(), o)
	}
	excerpted := g.excerpted(o)
	for _, f := range excerpted {
		if g.mirrors != nil {
			t.line()
		}
		t.brief(r, f, screenChanges)
		t.briefOffer(f, advised)
		shown[f] = true
	}
	if others := g.members[len(excerpted):]; len(others) > 0 {
		t.paragraph("  + ", faint, g.describe(others))
		if o.All {
			t.entries(others, shown)
		}
	}
}

// entries gives each finding one line.
func (t terminal) entries(findings []*Finding, shown map[*Finding]bool) {
	for _, f := range findings {
		kind := sections[f.section()]
		t.line(fragment{"  " + f.ID + "  ", yellow}, fragment{kind.title, kind.style}, fragment{"  " + firstFew(places(f.Sites), 2), cyan})
		shown[f] = true
	}
}

func (t terminal) footer(r *Report, o Options, hidden []*Finding) {
	lines := r.describeHidden(hidden, " Add --all to list them, or use --format html.")
	lines = append(lines, r.omissions()...)
	if r.ContextCommand != "" && o.Gate == "" {
		lines = append(lines, "To see what each agent loads, and the single rules that repeat or conflict: "+r.ContextCommand)
	}
	if len(lines)+len(r.Warnings)+len(r.Stale) > 0 || r.Next+r.HistoryCommand != "" {
		t.line()
	}
	for _, line := range lines {
		t.paragraph("", plain, line)
	}
	if o.All {
		for _, s := range r.Skipped {
			t.line(fragment{"skipped: " + describeSkip(s), faint})
		}
	}
	t.remarks("warning", r.Warnings, o)
	t.remarks("stale baseline entry", each(r.Stale, describeStale), o)
	if r.Next != "" {
		t.line(fragment{"Next: ", plain}, fragment{PrintablePath(r.Next), bold})
	}
	if r.HistoryCommand != "" {
		t.line(fragment{"To find commits that missed a copy: ", plain}, fragment{PrintablePath(r.HistoryCommand), bold})
	}
}

func (t terminal) remarks(kind string, remarks []string, o Options) {
	for i, remark := range remarks {
		if i > 0 && len(remarks) > screenListed && !o.All {
			t.line(fragment{"and " + count(len(remarks)-i, "more "+kind), faint})
			return
		}
		t.line(fragment{kind + ": ", yellow}, fragment{PrintablePath(remark), plain})
	}
}
