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
	"dedupe/segment/prose"
	"dedupe/segment/splice"
)

// These keep a pointer too short to be reported as a copy.
const (
	maxLabelWords   = 7
	maxPointerWords = 17 // counting each word of the path
)

// sharedOption returns the best point or extract among files that ship together.
func (r *removal) sharedOption() *option {
	type unitAndTargets struct{ unit, meaning string }
	linkable := filter(r.sound, func(s *site) bool { return s.file.Loading != corpus.Always && !s.file.CannotRead })
	var best *option
	for _, group := range groupBy(linkable, func(s *site) unitAndTargets {
		if r.homeDir != "" {
			return unitAndTargets{meaning: s.meaning}
		}
		return unitAndTargets{s.file.unit, s.meaning}
	}) {
		if len(group)-1 <= best.copies() || inOneFile(group) && r.homeDir == "" {
			continue
		}
		if r.homeDir+r.homeName == "" {
			best = better(best, r.pointOption(group))
		}
		best = better(best, r.extractOption(filter(group, (*site).canPoint)))
	}
	return best
}

func inOneFile(sites []*site) bool {
	return !slices.ContainsFunc(sites, func(s *site) bool { return s.file != sites[0].file })
}

// pointOption makes a reference file or a doc the home, if a link can name just the text.
func (r *removal) pointOption(group []*site) *option {
	var home *site
	for _, s := range group {
		isBetter := home == nil || homeRank(s) > homeRank(home)
		if isAnchor(s) && s.file.Kind <= agents.Reference && isBetter && r.canBeHome(s, group) {
			home = s
		}
	}
	if home == nil {
		return nil
	}
	removed := filter(group, func(s *site) bool { return s != home && s.canPoint() })
	return &option{kind: Point, text: home, removed: r.reaching(removed, home.Path)}
}

// canBeHome reports whether the other copies may point at this one. A guide to
// one subject is no home for a guide to its sibling, unless that cites it already.
func (r *removal) canBeHome(home *site, group []*site) bool {
	if home.IsWholeFile() || r.corpus.Config.Pointer != "" { // an include line brings the whole file
		return home.IsWholeFile() && r.canBeLinked(home)
	}
	return r.canBeLinked(home) && !slices.ContainsFunc(group, func(s *site) bool {
		isSibling := s.file != home.file && s.file.Kind == home.file.Kind && strings.Count(s.Path, "/") == strings.Count(home.Path, "/")
		return isSibling && (s.file.name == home.file.name || !s.file.cites(home.file.name))
	})
}

// cites reports whether the text names a file of that name.
func (f *file) cites(name string) bool {
	return slices.ContainsFunc([]string{"(", "/", "`", " "}, func(before string) bool { return bytes.Contains(f.Doc.Source, []byte(before+name)) })
}

// homeRank prefers a whole file to a section, and then the shallower file.
func homeRank(s *site) int {
	const wholeFile = 1000
	score := -strings.Count(s.Path, "/")
	if s.IsWholeFile() {
		score += wholeFile
	}
	return score
}

// canBeLinked reports whether a link to the site brings its text and no more.
func (r *removal) canBeLinked(s *site) bool {
	h := s.Section()
	if !s.IsWholeFile() && (h == nil || !s.file.HasOwnAnchor(h)) {
		return false
	}
	_, held := r.claims.above(r.rank, claim{s.WithHeading(), true})
	return !held
}

func (r *removal) extractOption(group []*site) *option {
	text := firstAnchor(group)
	if text == nil || len(group) < 2 || inOneFile(group) && r.homeDir == "" {
		return nil
	}
	dir := r.homeDir
	if dir == "" {
		dir = r.homes.folderFor(group)
	}
	if dir == "" {
		leave(group, noPlaceForHome, text.file.unit)
		return nil
	}
	if name := r.brokenPath(text, dir); name != "" {
		leave(group, pathBreaks, name)
		return nil
	}
	group = r.reaching(group, path.Join(dir, probeName))
	if text = firstAnchor(group); text == nil {
		return nil
	}
	return &option{kind: Extract, text: text, removed: group, dir: dir}
}

// reaching returns the sites from which a link to home can be written.
func (r *removal) reaching(sites []*site, home string) []*site {
	return filter(sites, func(s *site) bool {
		way, g := r.wayTo(s.file, home)
		if way == "" {
			leave([]*site{s}, g, "")
		}
		return way != ""
	})
}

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

// sameFileOption points the copies in one file at one of them. The text stays
// in the file, so this is open to files that are always loaded too.
func (r *removal) sameFileOption() *option {
	var best *option
	for _, group := range groupBy(r.sound, func(s *site) *file { return s.file }) {
		if len(group) < 2 {
			continue
		}
		i := slices.IndexFunc(group, func(s *site) bool { return isAnchor(s) && r.canBeLinked(s) })
		if i < 0 {
			leave(group, noHeadingToLink, "")
			continue
		}
		home := group[i]
		for _, s := range group {
			if s.file.Loading == corpus.Always {
				s.checkPointer()
			}
		}
		best = better(best, &option{kind: Point, text: home, removed: filter(group, func(s *site) bool {
			return s != home && s.canPoint() && s.meaning == home.meaning && s.edgeGuard(true) == nil
		})})
	}
	return best
}

// draftPointers puts a pointer in place of each removed site.
func (r *removal) draftPointers(o *option) *draft {
	action := &Action{}
	d := &draft{offer: Offer{Action: action}}
	var to destination
	if o.kind == Extract {
		to = r.newHome(o)
		action.Summary = fmt.Sprintf("Move the text to a new file, %s, and link to it from %s.", to.path, english.Plural(len(o.removed), "place", "places"))
	} else {
		to = o.text.destination()
		d.claims = append(d.claims, claim{o.text.WithHeading(), true})
		action.Summary = fmt.Sprintf("Keep the text at %s and link to it from %s.", o.text, english.Plural(len(o.removed), "other place", "other places"))
	}
	action.Home = to.path
	for _, s := range o.removed {
		d.claims = append(d.claims, claim{Range: s.Range})
		if s.file.Loading == corpus.Always {
			action.TokensSaved += max(agents.Tokens(s.Body().Bytes())-agents.Tokens([]byte(r.pointer(s, to))), 0)
		}
	}
	if opening := pathsOf(filter(o.removed, func(s *site) bool { return s.Path != to.path })); len(opening) > 0 {
		action.Notes = append(action.Notes, fmt.Sprintf("An agent that reads %s has to open %s to get this text.", listed(opening), to.path))
	}
	if emptied := pathsOf(filter(o.removed, func(s *site) bool { return s.file.Kind == agents.Subagent && s.IsWholeFile() })); len(emptied) > 0 {
		action.Notes = append(action.Notes, fmt.Sprintf("The pointer becomes the whole system prompt of %s; keeping the copies may serve better.", listed(emptied)))
	}
	if word := o.text.backReference(); word != "" && o.removed[0].Path != to.path {
		action.Notes = append(action.Notes, fmt.Sprintf("The text says %q: check that it still makes sense away from what was around it.", word))
	}
	action.Notes = append(action.Notes, r.unitNotes(o, to.path)...)
	d.write = func() []mdedit.FileEdit {
		var edits []mdedit.FileEdit
		if o.kind == Extract {
			edits = append(edits, mdedit.FileEdit{Path: to.path, Edit: splice.Edit{Text: r.sharedFile(o, to)}})
		}
		for _, s := range o.removed {
			edits = append(edits, s.Body().Replace(r.pointer(s, to)))
		}
		return edits
	}
	return d
}

// backReference returns words by which the site may refer to the text around it.
func (s *site) backReference() string {
	if s.IsWholeFile() {
		return ""
	}
	for _, words := range []string{"above", "below", "this file", "previous section", "next section", "previous step", "next step"} {
		if bytes.Contains(s.Bytes(), []byte(" "+words)) {
			return words
		}
	}
	return ""
}

// unitNotes warn of the units that the operator's choice of home leaves incomplete.
func (r *removal) unitNotes(o *option, home string) []string {
	if r.homeDir == "" {
		return nil
	}
	var units []string
	for _, s := range o.removed {
		if !treepath.Within(home, s.file.unit) {
			units = append(units, s.file.unit)
		}
	}
	if slices.Sort(units); len(units) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Whoever installs %s without %s will lack this text.", listed(slices.Compact(units)), home)}
}

// A destination is what a pointer leads to.
type destination struct{ path, anchor, title string }

func (s *site) destination() destination {
	to := destination{path: s.Path}
	if h := s.Section(); h != nil && h.Title() != "" {
		if to.title = h.Title(); !s.IsWholeFile() {
			to.anchor = "#" + h.Anchor()
		}
	}
	return to
}

// pointer returns the text that replaces the site's body.
func (p *Plan) pointer(s *site, to destination) string {
	text, body := p.sentence(s, to)+"\n", s.Body()
	for _, part := range body.StillNeeded() {
		text += "\n" + mdedit.WithLF(s.file.Text(part))
	}
	return body.Padded(text)
}

// sentence returns the fullest wording of a pointer that is short enough.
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
	read := "Read " + place + " first"
	if !s.opensSection() && s.From > 0 { // what stands above it comes first
		read = "Read " + place + " now"
	}
	full := read + " and follow it."
	if n := s.Sections(); n > 1 && s.opensSection() {
		full = read + "; it holds " + strconv.Itoa(n) + " sections."
	} else if s.isLookUp() {
		full = "See " + place + "."
	}
	if len(prose.Words(full)) > maxPointerWords && !s.isLookUp() {
		return read + "."
	}
	return full
}

// sharedFile returns the contents of a new home.
func (p *Plan) sharedFile(o *option, to destination) string {
	const belowTitle = 2
	var text string
	switch from := o.text; {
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
	if slices.ContainsFunc(o.removed, func(s *site) bool { return s.file.EOL != eol }) {
		eol = "\n"
	}
	return mdedit.WithLineEnds(text, eol)
}

func commonDir(a, b string) string {
	for !treepath.Within(b, a) {
		a = path.Dir(a)
	}
	return a
}
