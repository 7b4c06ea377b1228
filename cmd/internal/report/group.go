package report

import (
	"cmp"
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/corpus"
)

// A group is findings that tell one story, shown in the place of the first.
type group struct {
	members []*Finding
	mirror  *corpus.Mirror // set if the members only pair its two folders
}

func (g *group) lead() *Finding { return g.members[0] }

// bond says what the other members have in common with the first.
func (g *group) bond() string {
	if g.mirror != nil {
		return "between " + mirrorName(g.mirror)
	}
	if slices.ContainsFunc(g.members, func(f *Finding) bool { return f.Family != g.lead().Family }) {
		return "about these files"
	}
	return "about this text"
}

func (g *group) describeOthers() string {
	return number(len(g.members)-1) + " more " + g.bond() + ": " + tallyOf(g.members[1:]).String()
}

func mirrorName(m *corpus.Mirror) string {
	return printablePath(m.Source) + "/ and " + printablePath(m.Copy) + "/"
}

// selectFindings returns the findings that pass, by section and then by rank.
func (r *Report) selectFindings(pass func(*Finding) bool) []*Finding {
	var selected []*Finding
	for i := range r.Findings {
		if f := &r.Findings[i]; pass(f) {
			selected = append(selected, f)
		}
	}
	slices.SortStableFunc(selected, func(a, b *Finding) int { return cmp.Compare(a.section(), b.section()) })
	return selected
}

func everything(*Finding) bool { return true }

// maxGroupFiles is how many files can make a group by sharing several texts.
const maxGroupFiles = 4

// fold groups findings by mirror, family or set of files. Only a group's first
// member names its files, so groups cannot grow in chains.
func fold(findings []*Finding, mirrors []corpus.Mirror) []*group {
	var groups []*group
	byMirror := map[*corpus.Mirror]*group{}
	byFamily, byFiles := map[string]*group{}, map[string]*group{}
	for _, f := range findings {
		paths := f.paths()
		files := strings.Join(paths, "\x00")
		mirror := corpus.MirrorOf(paths, mirrors)
		g := cmp.Or(byFamily[f.Family], byFiles[files])
		if mirror != nil {
			g = byMirror[mirror]
		}
		if g == nil {
			g = &group{mirror: mirror}
			groups = append(groups, g)
			if mirror == nil && len(paths) <= maxGroupFiles {
				byFiles[files] = g
			}
		}
		g.members = append(g.members, f)
		if mirror != nil {
			byMirror[mirror] = g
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
