package plan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
	"dedupe/segment/splice"
)

// These keep a pointer too short to be reported as a copy.
const (
	maxLabelWords   = 7
	maxPointerWords = 17 // counting each word of the path
)

// knowsItsFolder reports whether the file's reader can resolve a relative link.
// A skill is told its folder, and a doc is opened by its path; a subagent, a
// command or a rule is given only its text.
func (f *file) knowsItsFolder() bool { return f.Kind <= agents.Reference || f.Kind == agents.Skill }

// wayTo returns how the reader of f must be told to find home, or why it cannot be.
func (p *Plan) wayTo(f *file, home string) (string, *guard) {
	switch {
	case p.corpus.Config.Pointer != "":
		return home, nil
	case f.knowsItsFolder():
		return f.linkTo(home), reachedBySymlink
	}
	plugin := p.corpus.Plugin(f.Path)
	for dir := f.dir; dir != "." && dir != plugin; dir = path.Dir(dir) {
		if agents.IsFolder(path.Base(dir)) {
			return treepath.Relative(path.Dir(dir), home), nil
		}
	}
	switch {
	case plugin == "" || !treepath.Within(home, plugin):
		return home, nil
	case p.corpus.PluginRoot(plugin) == "":
		return "", noPluginRoot
	}
	return p.corpus.PluginRoot(plugin) + "/" + treepath.Below(home, plugin), nil
}

// linkTo returns a relative path to home that works under each of the file's
// names, or "". Climbing further than needed can be what makes it work.
func (f *file) linkTo(home string) string {
	for from := commonDir(f.dir, home); ; from = path.Dir(from) {
		way := path.Join(treepath.Relative(f.dir, from), treepath.Below(home, from))
		// Where a skill's whole folder is linked, its files travel together.
		travels := f.skill != "" && treepath.Within(from, f.skill)
		if !slices.ContainsFunc(f.Aliases, func(alias string) bool {
			return path.Join(path.Dir(alias), way) != home && (!travels || !strings.HasSuffix(alias, path.Base(f.skill)+"/"+treepath.Below(f.Path, f.skill)))
		}) {
			return way
		}
		if from == "." {
			return ""
		}
	}
}

func commonDir(a, b string) string {
	for !treepath.Within(b, a) {
		a = path.Dir(a)
	}
	return a
}

// draftPointers puts a pointer in place of what each copy loses.
func (c *consolidation) draftPointers(o *pointing) *draft {
	action := &Action{Kind: Point, CopiesRemoved: len(o.cuts)}
	to := o.text.destination()
	for _, cut := range o.cuts {
		cut.narrow()
	}
	action.Summary = fmt.Sprintf("Keep the text at %s and link to it from %s.", o.text, english.Plural(len(o.cuts), "other place", ""))
	if o.dir != "" {
		var h hit
		if to, h = c.newHome(o.dir, sitesOf(o.cuts), string(o.text.Bytes())); h.guard != nil {
			return blocked(hit{h.guard, o.text, h.detail})
		}
		action.Kind, action.CopiesRemoved = Extract, len(o.cuts)-1
		action.Summary = fmt.Sprintf("Move the text to a new file, %s, and link to it from %s.", to.path, english.Plural(len(o.cuts), "place", ""))
	}
	action.Home = to.path
	d := newDraft(action)
	if o.dir != "" {
		d.newText = c.sharedFile(o, to)
		d.create(to.path, d.newText)
	} else {
		d.claim(passage{o.text.file, o.text.WithHeading()}, relies)
	}
	for _, cut := range o.cuts {
		line := c.sentence(cut.site, to) + "\n"
		cut.putPointer(d, line)
		if cut.file.Loading == corpus.Always {
			action.TokensSaved += max(cut.tokens()-agents.Tokens([]byte(line)), 0)
		}
	}
	action.Notes = c.pointerNotes(o, to.path)
	return d
}

// narrow makes the site just what it loses, for the pointer and a new file to be worded by.
func (c cut) narrow() {
	runs := c.runs()
	if runs[0].From > c.Body().From {
		c.From = runs[0].From
	}
	c.To = runs[len(runs)-1].To
}

func (t *trimming) tokens() (n int) {
	for _, run := range t.runs() {
		n += agents.Tokens(run.Bytes())
	}
	return n
}

// putPointer writes a line where the first of the text stood or, if that was within a list, before the list.
func (t *trimming) putPointer(d *draft, line string) {
	f, runs := t.own.file, t.runs()
	first := runs[0]
	for first.From > t.own.From && !f.IsContent(first.From) && first.From+1 < first.To && !f.Is(first.From-1, segment.Heading) && f.Doc.Parts[first.From].Nesting == 0 {
		first.From++ // a subsection keeps its heading, lest the pointer be read as part of the one before
	}
	at := first.From
	for f.ContinuesBullets(at) || f.IsIntroduced(at, true) {
		at--
	}
	if at < first.From {
		start := int(f.Doc.Parts[at].Start)
		d.edit(f, splice.Replace(start, start, mdedit.WithLineEnds(line+"\n", f.EOL)))
		d.claim(f.passage(at), rewrites)
	} else {
		d.replace(first, first.Replace(first.Padded(line)))
		runs = runs[1:]
	}
	for _, run := range runs {
		d.replace(run, run.Remove())
	}
}

func (c *consolidation) pointerNotes(o *pointing, home string) (notes []string) {
	away := filter(sitesOf(o.cuts), func(s *site) bool { return s.Path != home })
	if len(away) == 0 {
		return nil
	}
	notes = append(notes, fmt.Sprintf("An agent that reads %s has to open %s to get this text.", listed(pathsOf(away)), home))
	if emptied := filter(away, func(s *site) bool { return s.file.Kind == agents.Subagent && s.IsWholeFile() }); len(emptied) > 0 {
		notes = append(notes, fmt.Sprintf("The pointer becomes the whole system prompt of %s; keeping the copies may serve better.", listed(pathsOf(emptied))))
	}
	if word := o.text.backReference(); word != "" {
		notes = append(notes, fmt.Sprintf("The text says %q: check that it still makes sense away from what was around it.", word))
	}
	var units []string
	for _, s := range away {
		if !treepath.Within(home, s.file.unit) {
			units = append(units, s.file.unit)
		}
	}
	if slices.Sort(units); units != nil {
		notes = append(notes, fmt.Sprintf("Whoever installs %s without %s will lack this text.", listed(slices.Compact(units)), home))
	}
	return notes
}

// backReference returns words by which the site may refer to the text around it.
func (s *site) backReference() string {
	for _, words := range []string{"above", "below", "this file", "previous section", "next section", "previous step", "next step"} {
		if !s.IsWholeFile() && bytes.Contains(s.Bytes(), []byte(" "+words)) {
			return words
		}
	}
	return ""
}

// A destination is what a pointer leads to.
type destination struct{ path, anchor, title string }

// destination names the site's section, or the one that it stands in.
func (s *site) destination() destination {
	to := destination{path: s.Path}
	if h := s.file.HeadingOver(s.Body().From - 1); h != nil && h.Title() != "" && s.Sections() == 1 {
		if to.title = h.Title(); !s.IsWholeFile() && s.file.HasOwnAnchor(h) {
			to.anchor = "#" + h.Anchor()
		}
	}
	return to
}

// sentence returns the fullest wording of a pointer that is short enough. It says when to read its target.
func (p *Plan) sentence(s *site, to destination) string {
	label := to.title
	if label == "" || to.anchor == "" && wordCount(label) > maxLabelWords {
		label = path.Base(to.path)
	}
	if to.path == s.Path {
		return "Follow [" + label + "](" + to.anchor + ") here too."
	}
	way, _ := p.wayTo(s.file, to.path)
	place := "[" + label + "](" + mdedit.EscapePath(way) + to.anchor + ")"
	switch {
	case p.corpus.Config.Pointer != "":
		return strings.ReplaceAll(p.corpus.Config.Pointer, "{path}", way)
	case !s.file.knowsItsFolder() && to.anchor != "":
		place = `"` + label + "\" in `" + way + "`"
	case !s.file.knowsItsFolder():
		place = "`" + way + "`"
	}
	read, follow := "Before you go on, read "+place, " and follow it."
	switch {
	case s.file.Loading == corpus.Always:
		read = "Before work of this kind, read " + place
	case s.file.Kind == agents.Reference: // which may hold facts as well as steps
		follow = "."
	case s.file.Kind == agents.Doc:
		read, follow = "When you need this, read "+place, "."
	}
	full := read + follow
	if n := s.Sections(); n > 1 && s.opensSection() {
		full = read + "; it holds " + strconv.Itoa(n) + " sections."
	}
	for _, wording := range []string{full, read + "."} {
		if len(prose.Words(wording)) <= maxPointerWords {
			return wording
		}
	}
	return "Read " + place + " now."
}

// sharedFile returns the contents of a new home.
func (p *Plan) sharedFile(o *pointing, to destination) string {
	const belowTitle = 2
	var text string
	switch from := o.cuts[0].core(); {
	case p.corpus.Config.Pointer != "":
		// It is included under the heading that each copy keeps.
		text = from.Body().MovedText(to.path, 0)
	case from.Sections() > 1 && from.From < from.Body().From:
		// Sections that stand side by side have no one title.
		text = from.MovedText(to.path, belowTitle)
	case to.title == "":
		text = from.Body().MovedText(to.path, belowTitle)
	default:
		text = "# " + to.title + "\n\n" + from.Body().MovedText(to.path, belowTitle)
	}
	eol := o.text.file.EOL
	if slices.ContainsFunc(o.cuts, func(c cut) bool { return c.file.EOL != eol }) {
		eol = "\n"
	}
	return mdedit.WithLineEnds(text, eol)
}

// core returns what a copy loses, with its headings, as one range.
func (c cut) core() mdedit.Range {
	if len(c.runs()) == 1 {
		return c.Range
	}
	// The copy's own parts are trimmed as if they were the ones to go.
	own := c.newTrimming(c.passage)
	for part := c.From; part < c.To; part++ {
		own.gone[part] = c.file.IsContent(part) && !c.gone[part]
	}
	own.takeEmptyFrames(passage{c.file, c.Body()})
	start, end := c.Offsets()
	var edits []splice.Edit
	for _, run := range own.runs() {
		e := run.Remove()
		edits = append(edits, splice.Replace(max(e.Start, start)-start, min(e.End, end)-start, e.Text))
	}
	doc, err := segment.Parse(c.Path, []byte(splice.Apply(string(c.Bytes()), edits)))
	if err != nil {
		return c.Range
	}
	return mdedit.New(doc).Range(0, len(doc.Parts))
}
