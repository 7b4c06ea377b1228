package journal

import (
	"cmp"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// noteNames records who names each file that is about to be created. Those links
// were dead, so they are no reason to keep the file in a rollback.
func (s *session) noteNames(files []*file) {
	created := map[string]*file{}
	for _, f := range files {
		if !f.Old.Exists && !f.replacesFolder() {
			created[f.Path] = f
		}
	}
	wanted := newTargets(slices.Collect(maps.Keys(created)))
	for _, name := range s.mentioning(wanted) {
		c, _ := s.disk.read(name)
		for target := range wanted.namedIn(name, c.Data) {
			created[target].NamedBy = append(created[target].NamedBy, name)
		}
	}
}

// keepLinked spares each created file that another file has come to name, and
// will still name after the rollback. It searches the files of this apply and of
// later ones and, if git can, every file that git does not ignore.
func (s *session) keepLinked(r *record, files []*file, moves []*move) {
	going, after, before := map[string]*move{}, map[string]content{}, map[string][]byte{}
	for _, m := range moves {
		if after[m.Path] = m.to; m.from.Exists && !m.to.Exists && !m.replacesFolder() {
			going[m.Path] = m
		}
	}
	if len(going) == 0 {
		return
	}
	for _, f := range files {
		before[f.Path] = f.Old.Data
	}
	wanted := newTargets(slices.Collect(maps.Keys(going)))
	others := slices.Concat(r.Paths, s.laterPaths(r), s.mentioning(wanted))
	slices.Sort(others)
	for queue := slices.Compact(others); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		c, planned := after[name]
		if !planned {
			c, _ = s.disk.read(name) // what cannot be read links to nothing
		}
		old := wanted.namedIn(name, before[name])
		for target := range wanted.namedIn(name, c.Data) {
			m := going[target]
			if _, wasDead := slices.BinarySearch(m.NamedBy, name); !m.to.Exists && !old[target] && !wasDead {
				m.keep(every)
				m.to, after[m.Path] = m.from, m.from
				queue = append(queue, m.Path) // it may name others in turn
			}
		}
	}
}

// mentioning lists, in order, the files that may name a target. A git that is
// missing or fails finds none: it must not stand between a user and a rollback.
func (s *session) mentioning(wanted targets) []string {
	const mostPatterns = 16 // git tries them one by one
	if len(wanted.all) == 0 || !s.repo.hasGit {
		return nil
	}
	patterns := map[string]bool{}
	for target := range wanted.all {
		base := path.Base(target)
		if len(wanted.all) > mostPatterns {
			base = cmp.Or(path.Ext(base), base)
		}
		patterns[base], patterns[escaped(base)] = true, true
	}
	found, _ := s.repo.gitList(strings.Join(slices.Collect(maps.Keys(patterns)), "\n")+"\n",
		"grep", "--untracked", "--no-recurse-submodules", "--no-color", "-I", "-l", "-z", "-F", "-f", "-")
	slices.Sort(found)
	// Temporary files and the baseline name files without needing them.
	return slices.DeleteFunc(found, func(name string) bool { return strings.HasPrefix(path.Base(name), ".dedupe-") })
}

func escaped(name string) string { return (&url.URL{Path: name}).EscapedPath() }

// pathBytes are those of a path that needs no quotes.
const pathBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./-_%"

// targets are root-relative paths to look for in text.
type targets struct {
	all, bases map[string]bool
	unusual    []string // those that hold more than pathBytes
}

func newTargets(paths []string) targets {
	t := targets{all: setOf(paths), bases: map[string]bool{}}
	for _, target := range paths {
		t.bases[path.Base(target)] = true
		if strings.Trim(target, pathBytes) != "" || strings.Contains(target, "%") {
			t.unusual = append(t.unusual, target)
		}
	}
	return t
}

// namedIn returns the targets to which data, in the file name, holds a path: from
// its own folder or any above, such as that of a skill or plugin, or the root.
func (t targets) namedIn(name string, data []byte) map[string]bool {
	text, named := string(data), map[string]bool{}
	if text == "" {
		return named
	}
	folders := append(parents(name), ".")
	try := func(spelling string) {
		for _, folder := range folders {
			if target := path.Join(folder, spelling); t.all[target] {
				named[target] = true
			}
		}
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !strings.ContainsRune(pathBytes, r) }) {
		word = strings.TrimRight(word, ".")
		unescaped, _ := url.PathUnescape(word)
		for _, spelling := range []string{unescaped, strings.Trim(unescaped, "_")} {
			if !t.bases[path.Base(spelling)] {
				continue
			}
			try(spelling)
			// After ~ or a variable, any folder of the path may be the root.
			for i := range len(spelling) {
				if spelling[0] == '/' && spelling[i] == '/' && !strings.HasPrefix(spelling, "//") {
					try(spelling[i:])
				}
			}
		}
	}
	for _, target := range t.unusual {
		if !strings.Contains(text, path.Base(target)) {
			continue
		}
		for _, folder := range folders {
			if relative, _ := filepath.Rel(folder, target); strings.Contains(text, filepath.ToSlash(relative)) {
				named[target] = true
			}
		}
	}
	return named
}
