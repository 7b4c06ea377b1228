package plan

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/merge"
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
	// taken has the new files of the offers, by path in lower case, since a file system may ignore it.
	taken map[string]newFile
}

// A newFile is one that the offer of some rank would create.
type newFile struct {
	rank int
	text string
}

func newHomes(c *twins.Corpus) homes {
	return homes{corpus: c, skills: map[string]string{}, usable: map[string]bool{}, taken: map[string]newFile{}}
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

// folderFor returns the nearest folder at or above dir that can hold a shared file, or "". Unless unit is empty, it lies in that.
func (h *homes) folderFor(dir, unit string) string {
	fits := func(dir string) bool {
		return h.canHold(dir) && (unit == "" || h.corpus.Unit(path.Join(dir, probeName)) == unit)
	}
	if configured := h.corpus.Config.Home; configured != "" && fits(configured) {
		return configured
	}
	if skill := h.skillFolder(dir); skill != "" && fits(path.Join(skill, "references")) {
		return path.Join(skill, "references")
	}
	for top := cmp.Or(unit, "."); treepath.Within(dir, top); dir = path.Dir(dir) {
		if shared := path.Join(dir, "shared"); (dir == top || !agents.IsCollection(treepath.Below(dir, top))) && fits(shared) {
			return shared
		}
		if dir == "." {
			break
		}
	}
	return ""
}

// newHome names a new file in dir for the text of some sites. It numbers no names,
// and makes no file beside one of that name with nearly the same text.
func (c *consolidation) newHome(dir string, sites []*site, text string) (destination, hit) {
	n := c.nameFor(sites)
	if dir = cmp.Or(c.Home, dir); dir == "" {
		return destination{}, hit{guard: noPlaceForHome, detail: sites[0].file.unit}
	}
	if c.Name != "" {
		return destination{path: path.Join(dir, c.Name), title: n.title}, hit{}
	}
	if c.Choice != (Choice{}) && !isVague(n.opening) {
		n.stems = append(n.stems, n.opening)
	}
	for _, stem := range n.stems {
		name := path.Join(dir, stem+".md")
		other, taken := c.homes.taken[strings.ToLower(name)]
		// Offers for the same lines exclude each other, and so can have one name.
		if taken = taken && !overlap(c.finding, &c.findings[other.rank]); c.exists(name) {
			other.text, taken = string(c.corpus.Text(name)), true
		}
		if taken && merge.Related(other.text, text) {
			return destination{}, hit{guard: homeIsNear, detail: name}
		}
		if !taken && c.homes.accepts(name) {
			return destination{path: name, title: n.title}, hit{}
		}
	}
	return destination{}, hit{guard: noName}
}

// chosenName checks the value of --name, which may be empty, and gives it its ending.
func chosenName(name string) (string, error) {
	if strings.HasPrefix(name, ".") || len(name) > 2*nameBytes || strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) && r != '-' && r != '.' }) {
		return "", badChoice("--name %s: use letters, digits, dashes and dots, such as release-steps; --home names the folder", name)
	}
	if name != "" && !treepath.OneOf(path.Ext(name), ".md") {
		name += ".md"
	}
	return name, nil
}

// checkName refuses a name that a draft has no use for, or cannot use.
func (p *Plan) checkName(rank int, name string, d *draft) error {
	home := d.offer.Action.Home
	switch other, taken := p.homes.taken[strings.ToLower(home)]; {
	case d.newText == "":
		return badChoice("--name %s: finding %s makes no new file; approve it without --name", name, p.findings[rank].ID)
	case p.exists(home) || taken && other.rank != rank:
		return badChoice("--name %s: %s exists, or another edit would create it; choose another name", name, home)
	case !p.homes.accepts(home):
		return badChoice("--name %s: git would ignore %s, or tools would take it for something else; choose another name", name, home)
	}
	return nil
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
	if strings.EqualFold(path.Ext(clean), ".md") {
		return "", badChoice("--home %s: that names a file; use --home %s --name %s", dir, path.Dir(clean), path.Base(clean))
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

// folderOver returns the deepest folder that holds all the sites.
func folderOver(sites []*site) string {
	dir := sites[0].file.dir
	for _, s := range sites {
		dir = commonDir(dir, s.Path)
	}
	return dir
}

func overlap(a, b *classify.Finding) bool {
	return slices.ContainsFunc(a.Sites, func(s classify.Site) bool {
		return slices.ContainsFunc(b.Sites, func(o classify.Site) bool { return s.Path == o.Path && s.Start < o.End && o.Start < s.End })
	})
}
