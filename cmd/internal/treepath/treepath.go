// Package treepath answers questions about paths from a root, which are clean and have slashes.
package treepath

import (
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Descend yields each prefix of p with its last name, outermost first: for
// "a/b" it yields ("a", "a") and ("a/b", "b"), and for "." nothing.
func Descend(p string) iter.Seq2[string, string] {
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

// InFolder reports whether some folder of p has one of the names.
func InFolder(p string, names ...string) bool { return HasName(path.Dir(p), names...) }

// HasName is like inFolder, but counts the last name of p too.
func HasName(p string, names ...string) bool {
	for _, name := range Descend(p) {
		if OneOf(name, names...) {
			return true
		}
	}
	return false
}

// Stem returns the last name of p without its extension.
func Stem(p string) string { return strings.TrimSuffix(path.Base(p), path.Ext(p)) }

// Relative returns the way from a folder to a file. Both are clean and
// root-relative; only the file may lie above the root.
func Relative(dir, file string) string {
	way, _ := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(file)) // it fails only for a dir above the root
	return filepath.ToSlash(way)
}

// afterSlash is the byte after '/': the paths in a folder sort before folder+afterSlash.
const afterSlash = "0"

// Under returns those of the sorted paths that lie in folder.
func Under(paths []string, folder string) []string {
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
		return append([]string{p}, Under(paths, p)...)
	}
	return Under(paths, p)
}

// Has reports whether some sorted paths have a file or folder.
func Has(paths []string, p string) bool { return len(AtOrUnder(paths, p)) > 0 }

// MatchingGlob returns the first of the config's globs that matches p or a
// folder above it, or "". A glob without a slash matches a name at any depth.
func MatchingGlob(globs []string, p string) string {
	for _, glob := range globs {
		pattern := strings.TrimSuffix(glob, "/")
		anchored := strings.Contains(pattern, "/")
		pattern = strings.TrimPrefix(pattern, "./")
		for prefix, name := range Descend(p) {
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

// Matches reports whether one of some globs matches p or a folder above it, as the config's do.
func Matches(globs []string, p string) bool { return MatchingGlob(globs, p) != "" }
