package plan

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"dedupe/cmd/internal/agents"
	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/prose"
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
	for _, named := range agents.NamedPaths(text, links) {
		if !named.Based {
			refs.paths = append(refs.paths, named.Name)
		}
	}
	refs.links = slices.DeleteFunc(links, s.OwnAnchors())
	return refs
}

func (p *Plan) exists(name string) bool {
	present, known := p.present[name]
	if !known {
		present = p.corpus.Exists(name)
		p.present[name] = present
	}
	return present
}

// targets returns the files that a passage's links and paths mean, by how each is written.
func (p *Plan) targets(e passage) map[string]string {
	return p.resolve(readReferences(e.Range), e.file)
}

func (p *Plan) resolve(refs *references, in *file) map[string]string {
	targets := map[string]string{}
	for _, l := range refs.links {
		targets[l.File+l.Suffix] = l.Target(in.Path) + l.Suffix
	}
	for _, name := range refs.paths {
		targets[name] = agents.Meaning(name, in.dir, in.skill, p.exists)
	}
	return targets
}

// meaningOf is equal for passages whose references lead to the same files.
func (p *Plan) meaningOf(e passage) string {
	return strings.Join(slices.Compact(slices.Sorted(maps.Values(p.targets(e)))), "\x00")
}

// referenceGuard names a link or path of one passage that leads to a file which the other's do not.
func (p *Plan) referenceGuard(own, kept passage) hit {
	for _, defined := range own.file.DefinitionsFor(own.From) {
		if own.file != kept.file && !bytes.Contains(kept.file.Doc.Source, bytes.TrimSpace(own.file.Text(defined))) {
			return hit{guard: linkMeansAnother, detail: "A reference link"}
		}
	}
	if words := own.ownFolder(); words != "" && own.file.dir != kept.file.dir {
		return hit{guard: linkMeansAnother, detail: words}
	}
	refs := readReferences(own.Range)
	if !refs.readable {
		return hit{guard: tooManyLinks}
	}
	ours := p.resolve(refs, own.file)
	if len(ours) == 0 {
		return hit{}
	}
	theirs := slices.Collect(maps.Values(p.targets(kept)))
	for _, written := range slices.Sorted(maps.Keys(ours)) {
		if !slices.Contains(theirs, ours[written]) {
			return hit{guard: linkMeansAnother, detail: written}
		}
	}
	return hit{}
}

// movedGuard names a path in some text that would mean another file in dir.
func (p *Plan) movedGuard(e match, dir string) hit {
	if !e.exact {
		return hit{} // each of the owner's parts has been asked about
	}
	refs := readReferences(e.Range)
	if text, _ := e.Prose(); strings.Contains(prose.OutsideCodeSpans(text), "[[#") {
		return hit{guard: pathBreaks, detail: "A wiki link"}
	}
	if words := e.ownFolder(); words != "" && dir != e.file.dir {
		return hit{guard: linkMeansAnother, detail: words}
	}
	for _, l := range refs.links {
		// A command's links are often written from the root, where its reader stands.
		if l.File != "" && !p.exists(l.Target(e.file.Path)) && p.exists(path.Clean(l.File)) {
			return hit{guard: pathBreaks, detail: l.File}
		}
	}
	for _, name := range refs.paths {
		if agents.Meaning(name, e.file.dir, e.file.skill, p.exists) != agents.Meaning(name, dir, p.homes.skillFolder(dir), p.exists) {
			return hit{guard: pathBreaks, detail: name}
		}
	}
	return hit{}
}

var thisFolder = memo.Regexp(`(?i)\bthis\s+(?:directory|folder|package|crate|module)\b`)

// ownFolder returns, quoted, the words by which an AGENTS.md or the like speaks of the folder that it is for.
func (e passage) ownFolder() string {
	if !e.file.isChained() {
		return ""
	}
	if words := thisFolder().Find(e.Bytes()); words != nil {
		return quoted(string(words))
	}
	return ""
}

// attachment returns a file that some text pulls in with an @.
func (p *Plan) attachment(e passage) string {
	for _, i := range agents.Imports(e.file.Doc, e.Parts()) {
		if p.exists(agents.Meaning(i.Path, e.file.dir, e.file.skill, p.exists)) {
			return "@" + i.Path
		}
	}
	return ""
}

// importIn returns a file that some text imports, which must go on loading.
func (p *Plan) importIn(e passage) string {
	for _, i := range agents.Imports(e.file.Doc, e.Parts()) {
		if p.exists(path.Join(e.file.dir, i.Path)) || strings.HasSuffix(i.Path, ".md") {
			return i.Path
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
