package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
	"dedupe/segment/prose"
)

// WriteFinding writes one finding in full for a terminal. Variants are numbered
// from 1 in the order of f.Sites. The planned edit is left to [WritePatch].
func WriteFinding(w io.Writer, r *Report, f Finding, o Options) error {
	t := newTerminal(bufio.NewWriter(w), o)
	r.addHistory(&f)
	t.title(&f)
	t.paragraph("  ", plain, f.reasons())
	t.misses(f.misses(r.program()))
	t.paragraph("  "+lossCaption, plain, f.loss())
	for _, v := range r.versions(&f) {
		t.line()
		t.line(fragment{"  " + v.caption, bold})
		for _, site := range v.sites {
			t.line(fragment{"    " + lineRange(site.Site), cyan}, fragment{site.remark(), faint})
		}
		for _, line := range v.lines() {
			t.quote(line...)
		}
	}
	if lines := story(f.History); len(lines) > 0 {
		t.line()
		t.line(fragment{"  History", bold})
		for _, line := range lines {
			t.paragraph("    ", plain, line)
		}
	}
	t.offer(&f)
	t.ways(r.options(&f))
	return t.out.Flush()
}

func (r *Report) addHistory(f *Finding) {
	if f.Drift && f.History == nil && r.History != nil {
		f.History = r.History([]*Finding{f})[0]
	}
}

func (t terminal) offer(f *Finding) {
	if a := f.Offer.Action; a != nil {
		t.line()
		t.line(fragment{"  Edit: " + string(a.Kind), bold})
		t.paragraph("    ", plain, describeAction(a))
		for _, note := range Consequences(a) {
			t.paragraph("    - ", plain, note)
		}
	}
	for _, o := range f.Offer.Obstacles {
		t.line()
		t.line(fragment{"  " + f.obstacleCaption() + ": " + string(o.Code), bold})
		t.paragraph("    ", plain, describeObstacle(o))
	}
}

func (f *Finding) obstacleCaption() string {
	if f.Offer.Action != nil && f.Offer.Action.Kind == plan.Share {
		return "Why no copy is removed"
	} else if f.Offer.Action != nil {
		return "Some copies stay"
	}
	return "Blocked"
}

// A version is a variant, ready to be shown.
type version struct {
	caption string
	sites   []siteLabel
	text    string
	diff    []prose.Row // against the anchor; nil if the text is shown as it is
}

type siteLabel struct {
	classify.Site
	stays string // the codes that keep the finding's edit away from this site
}

func (s siteLabel) remark() string {
	if s.stays == "" {
		return ""
	}
	return " (stays: " + s.stays + ")"
}

func (v version) lines() [][]fragment {
	if v.diff != nil {
		return changedLines(v.diff, marked)
	}
	return firstLines(v.text, maxQuotedLines)
}

func (r *Report) versions(f *Finding) []version {
	variants := f.Variants()
	versions := make([]version, len(variants))
	index := 0
	for i, sites := range variants {
		v := version{caption: fmt.Sprintf("Version %d", i+1), text: r.source(sites[0])}
		switch {
		case f.Kind() != classify.Copies:
			v.caption = fmt.Sprintf("Shared passage %d", i+1)
		case len(variants) == 1:
			v.caption = count(len(sites), "identical copy")
		case i > 0:
			v.caption += fmt.Sprintf(": [-only in 1-] {+only in %d+}", i+1)
			v.diff = prose.Compare(versions[0].text, v.text)
		}
		for _, s := range sites {
			label := siteLabel{Site: s}
			if f.Offer.Action != nil {
				label.stays = plan.Join(f.blockedAt(index))
			}
			v.sites = append(v.sites, label)
			index++
		}
		versions[i] = v
	}
	return versions
}

// WritePatch writes a unified diff for a person to read. It is made printable,
// so git may no longer accept it.
func WritePatch(w io.Writer, patch string, o Options) error {
	t := newTerminal(bufio.NewWriter(w), o)
	for _, line := range patchLines(prose.Printable(patch)) {
		t.line(line)
	}
	return t.out.Flush()
}

func patchLines(patch string) []fragment {
	var lines []fragment
	for line := range strings.Lines(patch) {
		lines = append(lines, fragment{text: strings.TrimSuffix(line, "\n")})
	}
	opens := func(i int, prefix string) bool { return i < len(lines) && strings.HasPrefix(lines[i].text, prefix) }
	for i := range lines {
		switch {
		// A removed "-- x" or an added "++ x" only looks like a file header.
		case opens(i, "diff "), opens(i, "--- ") && opens(i+1, "+++ ") && opens(i+2, "@@"),
			opens(i, "+++ ") && i > 0 && lines[i-1].style == bold:
			lines[i].style = bold
		case opens(i, "@@"):
			lines[i].style = cyan
		case opens(i, "-"):
			lines[i].style = red
		case opens(i, "+"):
			lines[i].style = green
		}
	}
	return lines
}
