package carry

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
)

// relink returns a destination that leads, from the file to, where it led from the file from. One that
// works as it is stays, and one into a skill's own files leads into those of the other skill.
// It reports false for one that never worked.
func (p *Plan) relink(destination, from, to string) (string, bool) {
	meant, inSkill := p.linked(destination, from, to)
	name, _ := url.PathUnescape(destination)
	switch asItIs := path.Join(path.Dir(to), name); {
	case meant == "" || !inSkill && !treepath.Has(p.Paths, meant):
		return destination, false
	case asItIs == meant, !inSkill && treepath.Has(p.Paths, asItIs):
		return destination, true
	}
	return mdedit.EscapePath(treepath.Relative(path.Dir(to), meant)), true
}

// linked returns the file that a link of the file from should name in the file to, or "" if it names none.
func (p *Plan) linked(destination, from, to string) (meant string, inSkill bool) {
	name, err := url.PathUnescape(destination)
	if meant = path.Join(path.Dir(from), name); err != nil || !treepath.Has(p.editedTree.Paths, meant) {
		return "", false
	}
	own, other := skillOf(p.editedTree.Paths, from), skillOf(p.Paths, to)
	if own != "" && other != "" && treepath.Within(meant, own) {
		return path.Join(other, treepath.Below(meant, own)), true
	}
	return meant, false
}

// lackedFile returns a file that some changes link to in their own skill, and that the skill of the file to lacks.
func (p *Plan) lackedFile(fc foundCopy, to string) string {
	var destinations []string
	for _, c := range fc.changes {
		destinations = append(destinations, fc.in.after.links(c.new)...)
	}
	if added := fc.in.after.excerpt(fc.in.after.widen(fc.added(), 1)); strings.Contains(added, "]") {
		for label, rest := range definitions(fc.in.After) {
			if strings.Contains(added, label) {
				destinations = append(destinations, rest)
			}
		}
	}
	slices.Sort(destinations)
	for _, destination := range destinations {
		if meant, inSkill := p.linked(destination, fc.file.Path, to); inSkill && !treepath.Has(p.Paths, meant) && !p.arriving[meant] {
			return treepath.Below(meant, skillOf(p.Paths, to))
		}
	}
	return ""
}

// withOwnBase gives a destination the base of the copy's link that it replaces, if the edit left the base alone.
func (r *renderer) withOwnBase(destination string) string {
	base := func(link string) string { return strings.TrimSuffix(link, strings.TrimLeft(link, "./")) }
	if old, own := r.a.links(r.old), r.t.links(r.at); len(old) > 0 && len(own) > 0 && base(old[0]) == base(destination) {
		return base(own[0]) + strings.TrimLeft(destination, "./")
	}
	return destination
}

func (t *text) links(s span) (links []string) {
	for i := s.from; i < s.to; i++ {
		if t.tokens[i].kind == link {
			links = append(links, t.tokenText(i))
		}
	}
	return links
}

// definitions returns what follows each "[label]:" that opens a line, by that label in its brackets.
func definitions(source string) map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(source) {
		if label, rest, ok := strings.Cut(line, "]: "); ok && line[0] == '[' {
			all[label+"]"] = strings.TrimSpace(rest)
		}
	}
	return all
}

// withDefinitions adds to a patched text those of the reference links and footnotes that it has just gained.
func (p *Plan) withDefinitions(t *target, patched string) string {
	var added []string
	var has map[string]string
	seen, eol := map[*editedFile]bool{}, segment.LineEnd(patched)
	for _, fc := range t.found {
		if seen[fc.in] || !strings.Contains(fc.in.after.excerpt(fc.in.after.widen(fc.added(), 1)), "]") {
			continue
		}
		if seen[fc.in] = true; has == nil {
			has = definitions(patched)
		}
		for label, rest := range definitions(fc.in.After) {
			newlyUsed := strings.Contains(patched, label) && !strings.Contains(t.now.source, label)
			if _, defined := has[label]; !defined && newlyUsed && !strings.Contains(patched, label+"(") {
				has[label], _ = p.relink(rest, fc.file.Path, t.path)
				added = append(added, label+": "+has[label])
			}
		}
	}
	if len(added) == 0 {
		return patched
	}
	slices.Sort(added)
	body := strings.TrimRight(patched, "\r\n")
	return body + eol + eol + strings.Join(added, eol) + patched[len(body):]
}

// misleadingLabel returns a reference link that some changes bring, and that the target defines as another.
func (r resolver) misleadingLabel(fc foundCopy) string {
	added, removed := fc.in.after.excerpt(fc.in.after.widen(fc.added(), 1)), fc.in.before.excerpt(fc.in.before.widen(fc.old, 1))
	if !strings.Contains(added, "]") {
		return ""
	}
	meant, own := definitions(fc.in.After), definitions(r.now.source)
	for _, label := range slices.Sorted(maps.Keys(own)) {
		isNew := strings.Contains(added, label) && !strings.Contains(removed, label) && !strings.Contains(added, label+":")
		if wanted, _ := r.relink(meant[label], fc.file.Path, r.path); isNew && meant[label] != "" && wanted != own[label] {
			return label
		}
	}
	return ""
}
