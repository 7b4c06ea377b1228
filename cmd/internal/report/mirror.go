package report

import (
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/twins"
	"dedupe/segment/prose"
)

// A mirrorSet is the mirrors of one folder.
type mirrorSet []twins.Mirror

func mirrorsOf(source string, mirrors []twins.Mirror) mirrorSet {
	return slices.DeleteFunc(slices.Clone(mirrors), func(m twins.Mirror) bool { return m.Source != source || m.Quoted })
}

func (set mirrorSet) name() string {
	copies := each(set, func(m twins.Mirror) string { return PrintablePath(m.Copy) + "/" })
	return PrintablePath(set[0].Source) + "/ and " + firstFew(copies, screenListed)
}

// A mirrorView is what every format says of a mirrorSet.
type mirrorView struct {
	Summary string   `json:"summary"`
	Differ  []string `json:"differ"`
	Missing []string `json:"missing"`
	Entry   string   `json:"entry"` // lines of TOML, or empty
}

const entryCaption = "To keep them in step with dedupe sync, add to " + corpus.ConfigName + ":"

func (set mirrorSet) view() mirrorView {
	var v mirrorView
	var entries []string
	files := 0
	for _, m := range set {
		files = max(files, m.Files)
		v.Differ, v.Missing = append(v.Differ, each(m.Differ, PrintablePath)...), append(v.Missing, each(m.Missing, PrintablePath)...)
		if m.Entry != "" {
			entries = append(entries, prose.Printable(m.Entry))
		}
	}
	slices.Sort(v.Missing)
	v.Missing, v.Entry = slices.Compact(v.Missing), strings.Join(entries, "\n")
	v.Summary = set.name() + " mirror each other in " + count(files, "file") + "."
	return v
}

// otherMirrors returns those that none of the groups shows, if they lack a file or all are wanted.
func (r *Report) otherMirrors(groups []*group, all bool) []mirrorView {
	shown := map[string]bool{}
	for _, g := range groups {
		if g.mirrors != nil {
			shown[g.mirrors[0].Source] = true
		}
	}
	var views []mirrorView
	for _, m := range r.Mirrors {
		if !m.Quoted && !shown[m.Source] && (all || m.Missing != nil) {
			shown[m.Source], views = true, append(views, mirrorsOf(m.Source, r.Mirrors).view())
		}
	}
	return views
}

func (t terminal) mirror(v mirrorView, o Options) {
	maxLines := screenListed
	if o.All {
		maxLines = len(v.Differ) + len(v.Missing)
	}
	t.paragraph("", bold, v.Summary)
	t.placeList("  differ   ", v.Differ, maxLines)
	t.placeList("  missing  ", v.Missing, maxLines)
	if v.Entry != "" {
		t.paragraph("  ", plain, entryCaption)
	}
	for line := range strings.Lines(v.Entry) {
		t.line(fragment{strings.TrimRight("    "+line, " \n"), faint})
	}
}

func (t terminal) otherMirrors(views []mirrorView, o Options) {
	for i, v := range views {
		switch {
		case i == 0:
			t.heading("Mirrors", cyan)
		case i == screenListed && !o.All:
			t.line(fragment{"and " + count(len(views)-i, "more mirror"), faint})
			return
		default:
			t.line()
		}
		t.mirror(v, o)
	}
}

func (m markdown) mirror(v mirrorView) {
	labelled := func(label string, paths []string) []string {
		return each(paths, func(p string) string { return label + codeSpan(p) })
	}
	m.block("### " + escapeMarkdown(strings.TrimSuffix(v.Summary, ".")))
	m.bullets(append(labelled("Differs: ", v.Differ), labelled("Missing: ", v.Missing)...))
	if v.Entry != "" {
		m.block(escapeMarkdown(entryCaption))
		m.fence("toml", v.Entry)
	}
}

// missingFiles is a remark for each mirror that lacks some.
func (r *Report) missingFiles() []string {
	return each(r.otherMirrors(nil, false), func(v mirrorView) string { return v.Summary + " Missing: " + firstFew(v.Missing, 10) + "." })
}
