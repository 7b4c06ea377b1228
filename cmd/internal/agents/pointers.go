package agents

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"dedupe/segment"
	"dedupe/segment/prose"
)

// NamedPaths returns the words that look like relative paths, in code or not.
func NamedPaths(text []byte, links []segment.Link) (paths []NamedPath) {
	seen := map[string]bool{}
	for _, l := range links {
		// A link's label often repeats its destination.
		seen[string(text[l.Start:l.End])], seen[path.Base(l.File)] = true, true
	}
	return slices.DeleteFunc(PathsIn(text), func(named NamedPath) bool {
		repeated := seen[named.Name] || insideLink(links, named.Offset)
		seen[named.Name] = seen[named.Name] || !repeated
		return repeated
	})
}

// PathsIn is like [NamedPaths], with every repeat and the paths in links.
func PathsIn(text []byte) (paths []NamedPath) {
	for start := 0; start < len(text); {
		end := start + pathLength(text[start:])
		word, afterVariable := bytes.TrimRight(text[start:end], "."), start > 0 && text[start-1] == '}'
		if rest, slashed := bytes.CutPrefix(word, []byte("/")); afterVariable && slashed {
			word, start = rest, start+1
		}
		if looksLikePath(word) {
			paths = append(paths, NamedPath{string(word), start, afterVariable})
		}
		start = max(end, start+1)
	}
	return paths
}

// A NamedPath is one that some text names outside a link.
type NamedPath struct {
	Name   string
	Offset int
	// Based is set if a variable for its folder comes first, as in ${CLAUDE_PLUGIN_ROOT}/x.md.
	Based bool
}

// pathLength measures the word that a text opens with. Where a script has no spaces, a
// word ends at the Latin letter that starts a path, and a path with its extension.
func pathLength(text []byte) (n int) {
	for afterUnspaced := false; n < len(text); {
		if b := text[n]; b < utf8.RuneSelf {
			isLetter := 'a' <= b|0x20 && b|0x20 <= 'z'
			inPath := isLetter || '-' <= b && b <= '9' || b == '_'
			if !inPath || isLetter && afterUnspaced && bytes.IndexByte(text[:n], '/') < 0 {
				break
			}
			n, afterUnspaced = n+1, false
			continue
		}
		r, size := utf8.DecodeRune(text[n:])
		if !prose.IsLetter(r) || prose.IsUnspaced(r) && !afterUnspaced && len(path.Ext(string(text[:n]))) > 1 {
			break
		}
		n, afterUnspaced = n+size, prose.IsUnspaced(r)
	}
	return n
}

func insideLink(links []segment.Link, offset int) bool {
	n, _ := slices.BinarySearchFunc(links, offset, func(l segment.Link, offset int) int { return l.End - 1 - offset })
	return n < len(links) && links[n].Start <= offset
}

func looksLikePath(word []byte) bool {
	const shortest, longestExtension = 4, 8
	if len(word) < shortest || word[0] == '/' || word[0] == '-' {
		return false
	}
	dot := bytes.LastIndexByte(word, '.')
	if dot > 0 && len(word)-dot-1 <= longestExtension && word[dot+1] >= 'a' {
		return true
	}
	first, _, nested := bytes.Cut(word, []byte("/"))
	return nested && (word[0] == '.' || word[len(word)-1] == '/' || isSkillFolder(string(first)))
}

func isSkillFolder(name string) bool {
	return name == "scripts" || name == "references" || name == "assets"
}

// Meaning returns the file that an agent would take a named path for, reading
// it in dir: one beside the text, one in the skill, or else one from the root of its project.
func Meaning(name, dir, skill string, exists func(string) bool) string {
	if beside := path.Join(dir, name); exists(beside) || strings.HasPrefix(name, "../") && path.Ext(name) == ".md" {
		return beside
	}
	name = path.Clean(name)
	if project, _, _ := SplitAtFolder(dir + "/"); project != "" && skill == "" && exists(path.Join(project, name)) {
		return path.Join(project, name)
	}
	if skill != "" {
		first, _, _ := strings.Cut(name, "/")
		if inSkill := path.Join(skill, name); exists(inSkill) || isSkillFolder(first) && !exists(name) {
			return inSkill
		}
	}
	return name
}
