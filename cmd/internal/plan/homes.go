package plan

import (
	"maps"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/treepath"
	"dedupe/cmd/internal/twins"
)

// probeName stands for a shared file that has no name yet.
const probeName = "shared-text.md"

// homes decides where new shared files go.
type homes struct {
	corpus *twins.Corpus
	skills map[string]string
	usable map[string]bool
	taken  names
	// byChoice holds, for a folder that the operator named, the home that each
	// finding would have there, whichever of them are approved.
	byChoice map[string]map[int]destination
}

func newHomes(c *twins.Corpus) homes {
	return homes{corpus: c, skills: map[string]string{}, usable: map[string]bool{}, taken: names{}, byChoice: map[string]map[int]destination{}}
}

// skillFolder returns the nearest folder at or above dir that has a SKILL.md, or "".
func (h *homes) skillFolder(dir string) string {
	skill, known := h.skills[dir]
	switch {
	case known:
		return skill
	case h.corpus.IsSkill(dir):
		skill = dir
	case dir != ".":
		skill = h.skillFolder(path.Dir(dir))
	}
	h.skills[dir] = skill
	return skill
}

// canHold reports whether a file in dir would be tracked, and read only when linked.
func (h *homes) canHold(dir string) bool {
	usable, known := h.usable[dir]
	if !known {
		usable = h.accepts(path.Join(dir, probeName))
		h.usable[dir] = usable
	}
	return usable
}

func (h *homes) accepts(file string) bool {
	return h.corpus.KindOf(file) <= agents.Reference && !h.corpus.IsPasted(file) && !corpus.IsRecord(file) &&
		!h.corpus.Ignored(file) && h.corpus.CanBeFolder(path.Dir(file))
}

// folderFor returns the nearest folder of the sites' unit that can hold their
// shared file, or "".
func (h *homes) folderFor(sites []*site) string {
	unit, dir := sites[0].file.unit, sites[0].file.dir
	fits := func(dir string) bool { return h.canHold(dir) && h.corpus.Unit(path.Join(dir, probeName)) == unit }
	if configured := path.Clean(h.corpus.Config.Home); h.corpus.Config.Home != "" && fits(configured) {
		return configured
	}
	for _, s := range sites {
		dir = commonDir(dir, s.file.dir)
	}
	if skill := h.skillFolder(dir); skill != "" && fits(path.Join(skill, "references")) {
		return path.Join(skill, "references")
	}
	for ; treepath.Within(dir, unit); dir = path.Dir(dir) {
		if shared := path.Join(dir, "shared"); (dir == unit || !agents.IsCollection(treepath.Below(dir, unit))) && fits(shared) {
			return shared
		}
		if dir == "." {
			break
		}
	}
	return ""
}

// names counts the uses of each path, in lower case for the sake of file
// systems that ignore case.
type names map[string]int

// reserve gives out the first of a naming's file names that is still free in dir.
func (h *homes) reserve(taken names, dir string, n naming) destination {
	try := func(stem string) (destination, bool) {
		file := path.Join(dir, stem+".md")
		key := strings.ToLower(file)
		if taken[key] > 0 || h.corpus.Exists(file) || !h.accepts(file) {
			return destination{}, false
		}
		taken[key]++
		return destination{path: file, title: n.title}, true
	}
	for _, stem := range n.stems {
		if to, ok := try(stem); ok {
			return to
		}
	}
	// An ignore rule can match every name that is made from the stem.
	const patience = 100
	for stem, tries := n.stems[0], 1; ; tries++ {
		if tries == patience {
			stem = strings.TrimSuffix(probeName, ".md")
		}
		counter := strings.ToLower(path.Join(dir, stem)) + "/"
		taken[counter]++
		numbered := stem + "-" + strconv.Itoa(taken[counter]+1)
		if to, ok := try(numbered); ok {
			return to
		}
		if file := path.Join(dir, numbered+".md"); tries > patience && !h.corpus.Exists(file) && taken[strings.ToLower(file)] == 0 {
			return destination{path: file, title: n.title}
		}
	}
}

// newHome names the shared file of an extract.
func (r *removal) newHome(o *option) destination {
	h := &r.homes
	if r.homeName != "" {
		return destination{path: path.Join(o.dir, r.homeName), title: nameFor(o.removed).title}
	}
	if r.homeDir == "" {
		return h.reserve(h.taken, o.dir, nameFor(o.removed))
	}
	if h.byChoice[o.dir] == nil {
		h.byChoice[o.dir] = r.nameAllIn(o.dir)
	}
	return h.byChoice[o.dir][r.rank]
}

func (p *Plan) nameAllIn(dir string) map[int]destination {
	taken, named := maps.Clone(p.homes.taken), map[int]destination{}
	for rank := range p.findings {
		f := &p.findings[rank]
		if f.Verdict != classify.Extract {
			continue
		}
		sites, failed := p.removalSites(f)
		if failed != nil {
			continue
		}
		n := nameFor(sites)
		if a := p.offered[rank].offer.Action; a != nil && a.Kind == Extract && path.Dir(a.Home) == dir {
			named[rank] = destination{path: a.Home, title: n.title}
		} else {
			named[rank] = p.homes.reserve(taken, dir, n)
		}
	}
	return named
}

// draftAtHome is the finding's edit with the folder and name that the operator
// chose for its shared file. An edit that needs no shared file is as it was offered.
func (p *Plan) draftAtHome(rank int, choice Choice) (*draft, error) {
	dir, err := p.chosenFolder(choice.Home)
	if err != nil {
		return nil, err
	}
	name := choice.Name
	if name != "" && !treepath.OneOf(path.Ext(name), ".md") {
		name += ".md"
	}
	if strings.HasPrefix(name, ".") || len(name) > 2*nameBytes || strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) && r != '-' && r != '.' }) {
		return nil, badChoice("--name %s: use letters, digits, dashes and dots, such as release-steps; --home names the folder", choice.Name)
	}
	f, offered := &p.findings[rank], p.offered[rank]
	if a := offered.offer.Action; f.Verdict != classify.Extract || f.InlineMandatory || f.Kind() != classify.Copies || f.Drift ||
		a != nil && a.Kind != Extract && a.Kind != Point {
		return offered, nil
	}
	d := p.draftRemoval(rank, dir, name)
	a := d.offer.Action
	switch {
	case name == "" || a == nil:
	case a.Kind != Extract:
		return nil, badChoice("--name %s: finding %s makes no new file; approve it without --name", choice.Name, f.ID)
	case p.isTaken(a.Home, rank):
		return nil, badChoice("--name %s: %s exists, or another edit would create it; choose another name", choice.Name, a.Home)
	case !p.homes.accepts(a.Home):
		return nil, badChoice("--name %s: git would ignore %s, or tools would take it for something else; choose another name", choice.Name, a.Home)
	}
	return d, nil
}

// isTaken reports whether a file exists, or is the home that another finding is offered.
func (p *Plan) isTaken(file string, rank int) bool {
	own := p.offered[rank].offer.Action
	return p.exists(file) || p.homes.taken[strings.ToLower(file)] > 0 && (own == nil || !strings.EqualFold(own.Home, file))
}

// chosenFolder checks and cleans the value of --home, which may be empty.
func (p *Plan) chosenFolder(dir string) (string, error) {
	if dir == "" {
		return "", nil
	}
	clean := path.Clean(filepath.ToSlash(dir))
	if !filepath.IsLocal(dir) || strings.Contains(clean, `\`) || strings.Contains(strings.ToLower("/"+clean+"/"), "/.git/") {
		return "", badChoice("--home %s: name a folder inside the repository, by its path from the root", dir)
	}
	probe := path.Join(clean, probeName)
	if kind := p.corpus.KindOf(probe); kind > agents.Reference {
		return "", badChoice("--home %s: agents would load a file there as one more %s; name another folder", dir, kind)
	}
	if corpus.IsRecord(probe) || p.corpus.IsPasted(probe) {
		return "", badChoice("--home %s: a file there would be taken for a record or a prompt; name another folder", dir)
	}
	if !p.corpus.CanBeFolder(clean) {
		return "", badChoice("--home %s: a file or symlink is in the way; name another folder", dir)
	}
	if p.corpus.Ignored(probe) {
		return "", badChoice("--home %s: git ignores that folder, so other checkouts would lack the text; name another", dir)
	}
	return clean, nil
}
