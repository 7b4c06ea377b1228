package corpus

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"dedupe/cmd/internal/agents"
)

// A scope is the set of files and folders that the user named.
type scope map[string]bool

func newScope(paths []string) scope {
	s := scope{}
	for _, p := range paths {
		s[path.Clean(p)] = true
	}
	return s
}

func (s scope) holds(p string) bool {
	for prefix := range descend(p) {
		if s[prefix] {
			return true
		}
	}
	return s["."]
}

// descend yields each prefix of p with its last name, outermost first: for
// "a/b" it yields ("a", "a") and ("a/b", "b"), and for "." nothing.
func descend(p string) iter.Seq2[string, string] {
	return func(yield func(prefix, name string) bool) {
		if p == "." {
			return
		}
		start := 0
		for name := range strings.SplitSeq(p, "/") {
			if !yield(p[:start+len(name)], name) {
				return
			}
			start += len(name) + 1
		}
	}
}

// afterSlash is the byte after '/': the paths in a folder sort before folder+afterSlash.
const afterSlash = "0"

// Within reports whether p is folder or lies in it.
func Within(p, folder string) bool {
	rest, ok := strings.CutPrefix(p, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// Below returns the path of p from folder, which it is [Within].
func Below(p, folder string) string {
	switch folder {
	case ".":
		return p
	case p:
		return "."
	}
	return p[len(folder)+1:]
}

// OneOf reports whether name is among names, in any letter case.
func OneOf(name string, names ...string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

// inFolder reports whether some folder of p has one of the names.
func inFolder(p string, names ...string) bool { return hasName(path.Dir(p), names...) }

// hasName is like inFolder, but counts the last name of p too.
func hasName(p string, names ...string) bool {
	for _, name := range descend(p) {
		if OneOf(name, names...) {
			return true
		}
	}
	return false
}

// IsMarkdown reports whether a file of this name would be read.
func IsMarkdown(p string) bool {
	return OneOf(path.Ext(p), ".md", ".mdc", ".mdx", ".markdown") || isLegacyRules(path.Base(p)) || isTextRule(p)
}

// isTextRule reports whether p is a .txt file in one of the folders where Cline or Roo read those too.
func isTextRule(p string) bool {
	return OneOf(path.Ext(p), ".txt") && (inFolder(p, ".clinerules") || strings.Contains("/"+p, "/.roo/rules"))
}

func isLegacyRules(name string) bool {
	return strings.HasPrefix(name, ".") && agents.IsFile(name)
}

// stem returns the last name of p without its extension.
func stem(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }

// matchingGlob returns the first of the config's globs that matches p or a
// folder above it, or "". A glob without a slash matches a name at any depth.
func matchingGlob(globs []string, p string) string {
	for _, glob := range globs {
		pattern := strings.TrimSuffix(glob, "/")
		anchored := strings.Contains(pattern, "/")
		pattern = strings.TrimPrefix(pattern, "./")
		for prefix, name := range descend(p) {
			if anchored {
				name = prefix
			}
			if doublestar.MatchUnvalidated(pattern, name) {
				return glob
			}
		}
	}
	return ""
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// under returns those of the sorted paths that lie in folder.
func under(paths []string, folder string) []string {
	if folder == "." {
		return paths
	}
	first, _ := slices.BinarySearch(paths, folder+"/")
	end, _ := slices.BinarySearch(paths, folder+afterSlash)
	return paths[first:end]
}

// AtOrUnder returns those of the sorted paths that are p or lie in it.
func AtOrUnder(paths []string, p string) []string {
	if _, found := slices.BinarySearch(paths, p); found {
		return append([]string{p}, under(paths, p)...)
	}
	return under(paths, p)
}
