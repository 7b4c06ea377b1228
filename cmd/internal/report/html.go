package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/plan"
	"dedupe/segment/prose"
)

//go:embed page
var pageFiles embed.FS

// pageText joins files of the page. A browser hashes LF, whatever line ends git gave them.
func pageText(names ...string) string {
	return strings.ReplaceAll(strings.Join(each(names, func(name string) string {
		text, _ := pageFiles.ReadFile("page/" + name) // embedded, so it is there
		return string(text)
	}), ""), "\r\n", "\n")
}

// writeHTML writes a page that builds itself from embedded JSON, a screenful at
// a time. Its script puts the data into text nodes only, and its policy lets
// nothing load or run but that script and one style sheet.
func writeHTML(out *bufio.Writer, r *Report, o Options) error {
	data, err := json.Marshal(r.htmlReport(o)) // escapes "<", so the data cannot close its element
	if err != nil {
		return err
	}
	style, script := pageText("page.css"), "'use strict';\n"+pageText("dom.js", "command.js", "finding.js", "picture.js", "page.js")
	policy := fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hashSource(style), hashSource(script))
	_, err = strings.NewReplacer(
		"{{policy}}", policy, "{{style}}", style, "{{script}}", script, "{{data}}", string(data),
	).WriteString(out, pageText("page.html"))
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

type htmlReport struct {
	Scope        string             `json:"scope"`
	Outcome      string             `json:"outcome"`
	Offers       string             `json:"offers"`
	Version      string             `json:"version"`
	Program      string             `json:"program"`
	Diverged     []string           `json:"diverged"`
	Sections     []htmlSection      `json:"sections"`
	Findings     []htmlFinding      `json:"findings"`
	Mirrors      map[int]mirrorView `json:"mirrors"` // by group
	OtherMirrors []mirrorView       `json:"otherMirrors"`
	Left         []string           `json:"left"`
	Lists        []htmlList         `json:"lists"`
	// Strings holds, once each, the paths and sentences that many findings repeat.
	Strings []string `json:"strings"`

	indexes map[string]stringIndex
	room    int // for quoted text, in bytes
}

// A stringIndex points into htmlReport.Strings.
type stringIndex int

func (p *htmlReport) intern(s string) stringIndex {
	index, known := p.indexes[s]
	if !known {
		index = stringIndex(len(p.Strings))
		p.indexes[s], p.Strings = index, append(p.Strings, s)
	}
	return index
}

// The bytes of text that one version, and without --all the whole page, may quote.
const maxVersionBytes, maxPageBytes = 48 << 10, 640 << 10

// quote takes fragments out of the page's room.
func (p *htmlReport) quote(fragments []fragment) (quoted [][2]string, cut bool) {
	room := maxVersionBytes
	for _, f := range fragments {
		if cut = len(f.text) > room; cut {
			f.text = strings.ToValidUTF8(f.text[:room], "")
		}
		if last := len(quoted) - 1; last >= 0 && quoted[last][0] == styleClasses[f.style] {
			quoted[last][1] += f.text
		} else {
			quoted = append(quoted, [2]string{styleClasses[f.style], f.text})
		}
		if room, p.room = room-len(f.text), p.room-len(f.text); cut {
			break
		}
	}
	return quoted, cut
}

type htmlSection struct {
	Title string `json:"title"`
	Means string `json:"means"`
	Tone  string `json:"tone"`
	On    bool   `json:"on"` // its filter starts ticked
}

type htmlList struct {
	Title string   `json:"title"`
	Items []string `json:"items"`
}

type htmlFinding struct {
	ID        string                  `json:"id"`
	Section   section                 `json:"section"`
	Group     int                     `json:"group"`
	Bond      stringIndex             `json:"bond,omitempty"`
	Title     string                  `json:"title"`
	Status    stringIndex             `json:"status"`
	Rationale stringIndex             `json:"rationale"`
	Loss      string                  `json:"loss,omitempty"`
	Excerpt   [][2]string             `json:"excerpt,omitempty"` // class and text
	Sibling   bool                    `json:"sibling,omitempty"`
	Versions  []htmlVersion           `json:"versions"`
	Evidence  []classify.EvidenceKind `json:"evidence,omitempty"`
	Missed    []missView              `json:"missed,omitempty"`
	History   []string                `json:"history,omitempty"`
	Action    *htmlAction             `json:"action,omitempty"`
	Obstacles []htmlObstacle          `json:"obstacles,omitempty"`
	Options   []htmlOption            `json:"options,omitempty"`
	MoreWays  bool                    `json:"moreWays,omitempty"` // that were not tried
	Decided   string                  `json:"decided,omitempty"`
}

type htmlVersion struct {
	Sites []htmlSite `json:"sites"`
	// Text is the version, or its differences from the first. It is absent once the page is full.
	Text [][2]string `json:"text,omitempty"`
	Cut  bool        `json:"cut,omitempty"`
}

type htmlSite struct {
	Path  stringIndex `json:"path"`
	Line  int         `json:"line"`
	End   int         `json:"end"`
	Stays string      `json:"stays,omitempty"`
}

type htmlAction struct {
	Kind  string      `json:"kind"`
	Text  string      `json:"text"`
	Notes []string    `json:"notes"`
	Patch [][2]string `json:"patch,omitempty"`
}

// An htmlOption is one thing that can be ticked for a finding.
type htmlOption struct {
	Flags []string `json:"flags,omitempty"` // that follow --approve ID
	Sync  string   `json:"sync,omitempty"`  // the PATH:LINE of the copy that is right
	Owner string   `json:"owner,omitempty"` // with Way, in words
	Way   string   `json:"way,omitempty"`
	// Takes has the path, the first and last byte, and 1 if the edit only relies on them.
	Takes [][4]int    `json:"takes"`
	Patch [][2]string `json:"patch,omitempty"`
}

type htmlObstacle struct {
	Code    string      `json:"code"`
	Why     string      `json:"why"`
	Instead stringIndex `json:"instead"`
}

func (r *Report) htmlReport(o Options) *htmlReport {
	all := r.selectFindings(everything)
	p := &htmlReport{
		Scope: r.scope(), Outcome: r.outcome(), Offers: r.offers(), Program: r.program(), Version: oneLine(r.Version),
		Diverged: each(r.Diverged, describeDivergence),
		Findings: []htmlFinding{}, Mirrors: map[int]mirrorView{},
		Left: orEmpty(r.omissions()),
		Lists: []htmlList{
			{"Warnings", each(r.Warnings, PrintablePath)},
			{"Stale baseline entries", each(r.Stale, describeStale)},
			{"Skipped", each(r.Skipped, describeSkip)},
		},
		Strings: []string{""}, indexes: map[string]stringIndex{"": 0}, room: maxPageBytes,
	}
	if o.All {
		p.room = math.MaxInt
	}
	for _, s := range sections {
		p.Sections = append(p.Sections, htmlSection{Title: s.title, Means: s.means, Tone: cmp.Or(tones[s.style], "kept")})
	}
	groups := fold(all, r.Mirrors)
	groupOf, bonds := map[*Finding]int{}, each(groups, (*group).bond)
	p.OtherMirrors = r.otherMirrors(slices.DeleteFunc(slices.Clone(groups), func(g *group) bool { return !o.lists(g.lead()) }), o.All)
	for i, g := range groups {
		if g.mirrors != nil {
			p.Mirrors[i] = g.mirrors.view()
		}
		for _, f := range g.members {
			groupOf[f] = i
		}
	}
	for _, f := range all {
		pf := p.finding(r, f)
		if pf.Group = groupOf[f]; len(groups[pf.Group].members) > 1 {
			pf.Bond = p.intern(bonds[pf.Group])
		}
		p.Findings = append(p.Findings, pf)
		p.Sections[pf.Section].On = p.Sections[pf.Section].On || o.lists(f)
	}
	p.addOptions(r, all, o)
	return p
}

// addOptions gives the findings what can be ticked. The proof of each option reads whole
// files, so without --all only the first findings, and none in large files, get more than their offer.
func (p *htmlReport) addOptions(r *Report, all []*Finding, o Options) {
	const mostPerFinding = 128 << 10
	budget := 1 << 20
	for n, f := range all {
		options := []plan.Option{{}}
		if size := f.Bytes; o.All && Listed(*f) || size <= min(budget, mostPerFinding) {
			options, budget = r.options(f), budget-size
		} else if p.Findings[n].MoreWays = true; f.Offer.Action == nil || f.Offer.Action.Kind == plan.Sync {
			continue
		}
		for _, option := range options {
			p.Findings[n].Options = append(p.Findings[n].Options, p.option(r, f, option))
		}
	}
}

func (p *htmlReport) option(r *Report, f *Finding, o plan.Option) htmlOption {
	po := htmlOption{Flags: o.Flags(), Takes: [][4]int{}}
	if o.SyncPath != "" {
		po.Sync = fmt.Sprintf("%s:%d", o.SyncPath, o.SyncLine)
	} else if o.Way != "" {
		po.Owner, po.Way = OwnerLabel(o.Owner), WayLabel(o.Way)
	}
	for _, t := range o.Takes {
		taken := [4]int{int(p.intern(PrintablePath(t.Path))), t.Start, min(t.End, math.MaxInt32)}
		if t.Relies {
			taken[3] = 1
		}
		po.Takes = append(po.Takes, taken)
	}
	if o.Choice != (plan.Choice{}) && p.room > 0 && r.Diff != nil {
		po.Patch = p.patch(r.Diff(f.ID, o.Choice))
	}
	return po
}

func (p *htmlReport) patch(diff string) [][2]string {
	quoted, _ := p.quote(each(patchLines(diff), func(line fragment) fragment { return fragment{line.text + "\n", line.style} }))
	return quoted
}

func (p *htmlReport) finding(r *Report, f *Finding) htmlFinding {
	pf := htmlFinding{
		ID: f.ID, Section: f.section(), Title: f.title(), Status: p.intern(f.status()), Rationale: p.intern(f.reasons()),
		Decided: f.standing(), Loss: f.loss(), Sibling: f.Kind() != classify.Copies, History: story(f.History), Evidence: f.Evidence, Missed: f.misses(r.program()),
		Obstacles: each(f.Offer.Obstacles, func(o plan.Obstacle) htmlObstacle {
			return htmlObstacle{string(o.Code), oneLine(o.Why), p.intern(oneLine(o.Instead))}
		}),
	}
	quoted := p.room > 0
	if a := f.Offer.Action; a != nil {
		pf.Action = &htmlAction{Kind: string(a.Kind), Text: describeAction(a), Notes: Consequences(a)}
		if quoted {
			pf.Action.Patch = p.patch(r.patch(f))
		}
	}
	versions := r.versions(f)
	pf.Versions = each(versions, func(v version) htmlVersion { return p.version(v, quoted) })
	if !quoted {
		return pf
	}
	const excerptWidth = 150
	excerpt := []fragment{{opening(versions[0].text, excerptWidth), plain}}
	if len(versions) > 1 && f.Kind() == classify.Copies {
		if lines, _ := snippets(r.changes(f, f.Sites[0], versions[1].sites[0].Site), excerptWidth, 1); len(lines) > 0 {
			excerpt = lines[0]
		}
	}
	pf.Excerpt = classed(each(excerpt, unmarked))
	return pf
}

// unmarked drops the marks of a change, which the page shows by its style, and
// says which copy a label is about, since the page names both on one line.
func unmarked(s fragment) fragment {
	switch s {
	case fragment{lacksLabel, faint}, fragment{alsoHasLabel, faint}:
		s.text = "the second " + s.text
	}
	if marks, ok := map[style][2]string{red: {"[-", "-]"}, green: {"{+", "+}"}}[s.style]; ok && strings.HasPrefix(s.text, marks[0]) {
		s.text = strings.TrimSuffix(s.text[len(marks[0]):], marks[1])
	}
	return s
}

var tones = map[style]string{alarm: "drift", red: "drift", green: "extract", yellow: "extract"}

var styleClasses = map[style]string{red: "del", green: "ins", cyan: "hunk", bold: "file", faint: "same"}

func classed(fragments []fragment) [][2]string {
	return each(fragments, func(s fragment) [2]string { return [2]string{styleClasses[s.style], s.text} })
}

func (p *htmlReport) version(v version, quoted bool) htmlVersion {
	pv := htmlVersion{Sites: each(v.sites, func(s siteLabel) htmlSite {
		return htmlSite{p.intern(PrintablePath(s.Path)), s.StartLine, s.EndLine, s.stays}
	})}
	if !quoted {
		return pv
	}
	fragments := []fragment{{v.text, plain}}
	if v.diff != nil {
		fragments = slices.Concat(each(changedLines(v.diff, withoutMarks), func(line []fragment) []fragment { return append(line, fragment{"\n", plain}) })...)
	}
	pv.Text, pv.Cut = p.quote(fragments)
	return pv
}

// withoutMarks renders a change for a page, which shows it by its style.
func withoutMarks(p prose.Piece) []fragment { return each(marked(p), unmarked) }
