package report

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/twins"
)

// A group is findings that tell one story, shown in the place of the first.
type group struct {
	members []*Finding
	mirrors mirrorSet // set if the members only pair files of one name in its folders
}

func (g *group) lead() *Finding { return g.members[0] }

// bond says what the other members have in common with the first.
func (g *group) bond() string {
	if g.mirrors != nil {
		return "between " + g.mirrors.name()
	}
	if slices.ContainsFunc(g.members, func(f *Finding) bool { return f.Family != g.lead().Family }) {
		return "about these files"
	}
	return "about this text"
}

// describe counts some members that are not shown.
func (g *group) describe(others []*Finding) string {
	return number(len(others)) + " more " + g.bond() + ": " + tallyOf(others).String()
}

// excerpted returns the members that the text form shows with an excerpt: the
// first and, since each is about another file, a mirror's further drift.
func (g *group) excerpted(o Options) []*Finding {
	n := 1
	for g.mirrors != nil && n < len(g.members) && g.members[n].section() <= differing && (n < screenListed || o.All) {
		n++
	}
	return g.members[:n]
}

// selectFindings returns the findings that pass, by section and then by rank. Of the edits, those that save most come first.
func (r *Report) selectFindings(pass func(*Finding) bool) []*Finding {
	var selected []*Finding
	for i := range r.Findings {
		if f := &r.Findings[i]; pass(f) {
			selected = append(selected, f)
		}
	}
	slices.SortStableFunc(selected, func(a, b *Finding) int {
		if order := cmp.Compare(a.section(), b.section()); order != 0 || a.section() != onOffer {
			return order
		}
		x, y := a.Offer.Action, b.Offer.Action
		return cmp.Or(y.TokensSaved-x.TokensSaved, min(y.CopiesRemoved, 1)-min(x.CopiesRemoved, 1))
	})
	return selected
}

func everything(*Finding) bool { return true }

// maxGroupFiles is how many files can make a group by sharing several texts.
const maxGroupFiles = 4

// fold groups findings by mirror, family or set of files. Only a group's first
// member names its files, so groups cannot grow in chains.
func fold(findings []*Finding, mirrors []twins.Mirror) []*group {
	var groups []*group
	byMirror, byFamily, byFiles := map[string]*group{}, map[string]*group{}, map[string]*group{}
	mirrors = slices.DeleteFunc(slices.Clone(mirrors), func(m twins.Mirror) bool { return m.Quoted })
	for n, f := range findings {
		paths := f.paths()
		files := strings.Join(paths, "\x00")
		var mirror *twins.Mirror
		if !slices.ContainsFunc(paths[1:], func(p string) bool { return twins.Key(p) != twins.Key(paths[0]) }) {
			mirror = twins.MirrorOf(paths, mirrors)
		}
		if n > 0 && findings[n-1].section() == onOffer && f.section() != onOffer { // no difference is hidden behind an edit
			clear(byMirror)
			clear(byFamily)
			clear(byFiles)
		}
		if f.section() == onOffer {
			mirror = nil // its edit says all that there is to say of one
		}
		g := cmp.Or(byFamily[f.Family], byFiles[files])
		if mirror != nil {
			g = byMirror[mirror.Source]
		}
		if g == nil {
			g = &group{}
			groups = append(groups, g)
			if mirror != nil {
				g.mirrors = mirrorsOf(mirror.Source, mirrors)
			} else if len(paths) <= maxGroupFiles {
				byFiles[files] = g
			}
		}
		g.members = append(g.members, f)
		if mirror != nil {
			byMirror[mirror.Source] = g
		} else {
			byFamily[f.Family] = g
		}
	}
	return groups
}

// paths returns the files of f, sorted.
func (f *Finding) paths() []string {
	paths := each(f.Sites, func(s classify.Site) string { return s.Path })
	slices.Sort(paths)
	return slices.Compact(paths)
}
