package journal

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// keepLinked spares each created file that another file will still name after
// the rollback. The files of this apply and of later ones are always searched,
// and with searchTree every file that git does not ignore.
func (s *session) keepLinked(r *record, files []*file, moves []*move, searchTree bool) error {
	going := slices.DeleteFunc(slices.Clone(moves), func(m *move) bool { return !m.from.Exists || m.to.Exists })
	if len(going) == 0 {
		return nil
	}
	others := slices.Clone(r.Paths)
	for _, later := range s.store.records[r.Number:] {
		if later.State != stateRolledBack {
			others = append(others, later.Paths...)
		}
	}
	if searchTree && s.repo.hasGit {
		found, err := s.mentioning(going)
		if err != nil {
			return refuse("cannot search for links to %s: %v; fix that and run the command again", shown(going[0].Path), err)
		}
		others = append(others, found...)
	}
	after, before := map[string]content{}, map[string]content{}
	for _, f := range files {
		before[f.Path], after[f.Temp] = f.Old, content{}
	}
	for _, m := range moves {
		after[m.Path] = m.to
	}
	slices.Sort(others)
	for queue := slices.Compact(others); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		c, planned := after[name]
		if !planned {
			c, _ = s.disk.read(name) // what cannot be read links to nothing
		}
		if c.sameBytes(before[name]) {
			continue
		}
		text, old := string(c.Data), string(before[name].Data)
		for _, m := range going {
			if !m.to.Exists && refersTo(name, text, m.Path) && !refersTo(name, old, m.Path) {
				m.keep(every)
				m.to, after[m.Path] = m.from, m.from
				queue = append(queue, m.Path) // it may name others in turn
			}
		}
	}
	return nil
}

// mentioning lists the files that hold the base name of any of the targets.
func (s *session) mentioning(targets []*move) ([]string, error) {
	var patterns []string
	for _, m := range targets {
		patterns = append(patterns, path.Base(m.Path), escaped(path.Base(m.Path)))
	}
	slices.Sort(patterns)
	return s.repo.gitList(strings.Join(slices.Compact(patterns), "\n")+"\n",
		"grep", "--untracked", "--no-recurse-submodules", "--no-color", "-I", "-l", "-z", "-F", "-f", "-")
}

func escaped(name string) string { return (&url.URL{Path: name}).EscapedPath() }

// refersTo reports whether text, in the file name, holds a path to target, from
// its own folder or from the root.
func refersTo(name, text, target string) bool {
	if base := path.Base(target); !strings.Contains(text, base) && !strings.Contains(text, escaped(base)) {
		return false
	}
	relative, _ := filepath.Rel(path.Dir(name), target) // cannot fail: both start at the root
	relative = filepath.ToSlash(relative)
	for _, spelling := range []string{relative, "./" + relative, target, "/" + target} {
		if holdsPath(text, spelling) || holdsPath(text, escaped(spelling)) {
			return true
		}
	}
	return false
}

const pathBytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./-"

// holdsPath finds spelling where it is not the tail of a longer path.
func holdsPath(text, spelling string) bool {
	for {
		before, after, found := strings.Cut(text, spelling)
		if !found {
			return false
		}
		if before == "" || strings.IndexByte(pathBytes, before[len(before)-1]) < 0 {
			return true
		}
		text = after
	}
}
