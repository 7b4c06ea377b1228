package plan

import (
	"bytes"
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// references are the ways in which some text depends on where it stands.
type references struct {
	links    []segment.Link // but for those to its own headings, which travel with it
	paths    []string       // named outside links, so they cannot be rewritten
	readable bool
}

func readReferences(s mdedit.Range) *references {
	text := s.Bytes()
	links, readable := segment.RelativeLinks(text)
	refs := &references{readable: readable}
	refs.findPaths(text, links)
	refs.links = slices.DeleteFunc(links, s.OwnAnchors())
	return refs
}

func isPathByte(b byte) bool {
	return 'a' <= b|0x20 && b|0x20 <= 'z' || '-' <= b && b <= '9' || b == '_' || b >= utf8.RuneSelf
}

// findPaths collects the words that look like relative paths, in code or not.
func (r *references) findPaths(text []byte, links []segment.Link) {
	seen := map[string]bool{}
	for _, l := range links {
		// A link's label often repeats its destination.
		seen[string(text[l.Start:l.End])], seen[path.Base(l.File)] = true, true
	}
	for start := 0; start < len(text); start++ {
		end := start
		for end < len(text) && isPathByte(text[end]) {
			end++
		}
		word := bytes.TrimRight(text[start:end], ".")
		if looksLikePath(word) && !seen[string(word)] && !insideLink(links, start) {
			seen[string(word)] = true
			r.paths = append(r.paths, string(word))
		}
		start = end
	}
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

func (p *Plan) exists(name string) bool {
	present, known := p.present[name]
	if !known {
		present = p.corpus.Exists(name)
		p.present[name] = present
	}
	return present
}

// resolve returns the file that an agent would take a named path for, reading
// it in dir: one beside the text, one in the skill, or else one from the root.
func (p *Plan) resolve(name, dir, skill string) string {
	if beside := path.Join(dir, name); p.exists(beside) || strings.HasPrefix(name, "../") && path.Ext(name) == ".md" {
		return beside
	}
	name = path.Clean(name)
	if skill != "" {
		first, _, _ := strings.Cut(name, "/")
		if inSkill := path.Join(skill, name); p.exists(inSkill) || isSkillFolder(first) && !p.exists(name) {
			return inSkill
		}
	}
	return name
}

// targets returns the files that the site's links and paths mean, and how each is written.
func (p *Plan) targets(s *site) (targets, written []string) {
	for _, l := range s.refs.links {
		targets, written = append(targets, l.Target(s.Path)+l.Suffix), append(written, l.File+l.Suffix)
	}
	for _, name := range s.refs.paths {
		targets, written = append(targets, p.resolve(name, s.file.dir, s.file.skill)), append(written, name)
	}
	return targets, written
}

func (p *Plan) meaningOf(s *site) string {
	targets, _ := p.targets(s)
	slices.Sort(targets)
	return strings.Join(slices.Compact(targets), "\x00")
}

// firstDifference names a link or path that does not mean the same at both sites.
func (p *Plan) firstDifference(a, b *site) string {
	for _, pair := range [][2]*site{{a, b}, {b, a}} {
		targets, written := p.targets(pair[0])
		others := strings.Split(pair[1].meaning, "\x00")
		for i, target := range targets {
			if _, found := slices.BinarySearch(others, target); !found {
				return written[i]
			}
		}
	}
	return "A link"
}

// brokenPath returns a path in the site's text that would mean another file in dir.
func (p *Plan) brokenPath(s *site, dir string) string {
	for _, l := range s.refs.links {
		// A command's links are often written from the root, where its reader stands.
		if l.File != "" && !p.exists(l.Target(s.Path)) && p.exists(path.Clean(l.File)) {
			return l.File
		}
	}
	for _, name := range s.refs.paths {
		if p.resolve(name, s.file.dir, s.file.skill) != p.resolve(name, dir, p.homes.skillFolder(dir)) {
			return name
		}
	}
	return ""
}

// attachment returns a file that the site's text pulls in with an @.
func (p *Plan) attachment(s *site) string {
	for _, i := range agents.Imports(s.file.Doc, s.Parts()) {
		if p.exists(p.resolve(i.Path, s.file.dir, s.file.skill)) {
			return "@" + i.Path
		}
	}
	return ""
}

// A fragment is a place in a file that a link can name.
type fragment struct{ file, name string }

// An origin is where a link stands.
type origin struct {
	file   *corpus.File
	offset int
}

// linksInto returns where the corpus links to the named places of a file.
func (p *Plan) linksInto(f *file, names []string) []origin {
	if len(names) > 0 && p.inbound == nil {
		p.inbound = map[fragment][]origin{}
		for _, from := range p.corpus.Files {
			p.indexFragments(from)
		}
	}
	var origins []origin
	for _, name := range names {
		origins = append(origins, p.inbound[fragment{f.Path, name}]...)
		origins = append(origins, p.inbound[fragment{wikiName(f.Path), name}]...)
		for _, alias := range f.Aliases {
			origins = append(origins, p.inbound[fragment{alias, name}]...)
		}
	}
	return origins
}

// linkerInto names a file that links into the span from outside it.
func (p *Plan) linkerInto(f *file, s mdedit.Range, names []string) string {
	for _, from := range p.linksInto(f, names) {
		if from.file != f.File || !s.Holds(from.offset) {
			return from.file.Path
		}
	}
	return ""
}

// indexFragments looks at every # of a file without parsing it, so it also
// finds a place that is named in code or in passing.
func (p *Plan) indexFragments(from *corpus.File) {
	const delimiters, longest = " \t\r\n()<>[]\"'`#", 512
	src := from.Doc.Source
	for at := 0; ; at++ {
		n := bytes.IndexByte(src[at:], '#')
		if n < 0 {
			return
		}
		if at += n; at == 0 || at+1 == len(src) || src[at+1] == '#' || src[at+1] <= ' ' {
			continue
		}
		before, after := src[max(at-longest, 0):at], src[at+1:min(at+longest, len(src))]
		if key, ok := wikiFragment(from, before, after); ok {
			p.inbound[key] = append(p.inbound[key], origin{from, at})
		}
		if end := bytes.IndexAny(after, delimiters); end >= 0 {
			after = after[:end]
		}
		written := before[bytes.LastIndexAny(before, delimiters)+1:]
		for _, target := range fragmentFiles(from.Path, before, string(written)) {
			key := fragment{target, mdedit.FragmentName(string(after))}
			p.inbound[key] = append(p.inbound[key], origin{from, at})
		}
	}
}

// wikiFragment reads the two sides of the # in [[page#Heading|label]].
func wikiFragment(from *corpus.File, before, after []byte) (fragment, bool) {
	start, end := bytes.LastIndex(before, []byte("[[")), bytes.IndexAny(after, "]|\n")
	if start < 0 || end < 0 || bytes.ContainsAny(before[start:], "]\n") {
		return fragment{}, false
	}
	page := cmp.Or(string(before[start+len("[["):]), from.Path)
	return fragment{wikiName(page), mdedit.FragmentName(string(after[:end]))}, true
}

// wikiName is how a wiki link knows a file: by its name, in whatever folder.
func wikiName(file string) string {
	return "[[" + strings.TrimSuffix(strings.ToLower(path.Base(file)), ".md")
}

// fragmentFiles returns the files that the path written before a # may mean.
func fragmentFiles(from string, before []byte, written string) []string {
	if written == "" {
		for _, opener := range []string{"](", "](<", "]: ", `href="`, `href='`} {
			if bytes.HasSuffix(before, []byte(opener)) {
				return []string{from}
			}
		}
		return nil
	}
	if strings.Contains(written, "://") || !strings.Contains(written, ".") {
		return nil
	}
	if decoded, err := url.PathUnescape(written); err == nil {
		written = decoded
	}
	return []string{path.Join(path.Dir(from), written), path.Join(".", written)}
}
