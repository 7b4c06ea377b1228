package agents

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"dedupe/segment"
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
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isPathByte(text[end]) {
			end++
		}
		word, afterVariable := bytes.TrimRight(text[start:end], "."), start > 0 && text[start-1] == '}'
		if rest, slashed := bytes.CutPrefix(word, []byte("/")); afterVariable && slashed {
			word, start = rest, start+1
		}
		if word = withoutTrailingWords(word); looksLikePath(word) {
			paths = append(paths, NamedPath{string(word), start, afterVariable})
		}
		start = end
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

// withoutTrailingWords ends a name with its extension, which a script without spaces may run on from.
func withoutTrailingWords(word []byte) []byte {
	dot := bytes.LastIndexByte(word, '.')
	rest := bytes.TrimLeftFunc(word[dot+1:], func(r rune) bool { return 'a' <= r && r <= 'z' })
	if dot > 0 && len(rest) > 0 && dot+1+len(rest) < len(word) && rest[0] >= utf8.RuneSelf && bytes.IndexByte(rest, '/') < 0 {
		return word[:len(word)-len(rest)]
	}
	return word
}

func isPathByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '-' <= b && b <= '9' || b == '_' || b >= utf8.RuneSelf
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
