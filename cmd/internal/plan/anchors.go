package plan

import (
	"bytes"
	"net/url"
	"path"
	"regexp"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/segment"
)

var (
	explicitAnchor = regexp.MustCompile(`(?i)<\w+\s[^<>]*?\b(?:id|name)\s*=\s*["']([^"']+)["']|\{#([^}\s]+)\}`)
	definitionLine = regexp.MustCompile(`(?m)^ {0,3}\[([^\[\]\n]+)\]:[ \t]*\S`)
	bracketed      = regexp.MustCompile(`\[([^\[\]\n]+)\]`)
)

// A fragment is a place in a file that a link can name.
type fragment struct{ file, name string }

// An origin is where a link stands.
type origin struct {
	file   *corpus.File
	offset int
}

// fragmentName drops the counter that tells repeated headings apart, since
// removing any one of them renumbers the rest.
func fragmentName(raw string) string {
	if decoded, err := url.PathUnescape(raw); err == nil {
		raw = decoded
	}
	if name := strings.TrimRight(raw, "0123456789"); len(name) < len(raw) && strings.HasSuffix(name, "-") {
		raw = name
	}
	// Sites differ in how many dashes they make of punctuation.
	return strings.ToLower(strings.Join(wordsOf(raw), "-"))
}

// anchors returns the fragment names that lead into the span.
func (s span) anchors() []string {
	var names []string
	for _, h := range s.headings() {
		names = append(names, fragmentName(h.anchor()))
	}
	for i, part := range s.parts() {
		text := s.file.text(s.first + i)
		if part.Kind == segment.Code || !bytes.Contains(text, []byte("</a>")) && !bytes.Contains(text, []byte(" id=")) &&
			!bytes.Contains(text, []byte("<a ")) && !bytes.Contains(text, []byte("{#")) {
			continue
		}
		for _, found := range explicitAnchor.FindAllSubmatch(text, -1) {
			names = append(names, fragmentName(string(found[1])+string(found[2])))
		}
	}
	return names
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
		for _, alias := range f.Aliases {
			origins = append(origins, p.inbound[fragment{alias, name}]...)
		}
	}
	return origins
}

// linkerInto names a file that links into the span from outside it.
func (p *Plan) linkerInto(s span, names []string) string {
	for _, from := range p.linksInto(s.file, names) {
		if from.file != s.file.File || !s.holds(from.offset) {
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
		if end := bytes.IndexAny(after, delimiters); end >= 0 {
			after = after[:end]
		}
		written := before[bytes.LastIndexAny(before, delimiters)+1:]
		for _, target := range fragmentFiles(from.Path, before, string(written)) {
			key := fragment{target, fragmentName(string(after))}
			p.inbound[key] = append(p.inbound[key], origin{from, at})
		}
	}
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

// definitions index a file's reference links and footnotes.
type definitions struct {
	labels map[string]*label
	inPart map[int][]*label // those that a part defines or uses
}

type label struct {
	name        string
	defined     int // the part that defines it
	first, last int // the parts that mention it
}

func (f *file) definitionsOf() *definitions {
	if f.definitions != nil {
		return f.definitions
	}
	d := &definitions{}
	if f.definitions = d; !bytes.Contains(f.Doc.Source, []byte("]:")) {
		return d
	}
	d.labels, d.inPart = map[string]*label{}, map[int][]*label{}
	f.eachLabel(definitionLine, "]:", func(name string, part int) {
		if d.labels[name] == nil {
			d.labels[name] = &label{name, part, part, part}
		}
	})
	if len(d.labels) == 0 {
		return d
	}
	f.eachLabel(bracketed, "]", func(name string, part int) {
		if l := d.labels[name]; l != nil {
			l.first, l.last = min(l.first, part), max(l.last, part)
			d.inPart[part] = append(d.inPart[part], l)
		}
	})
	return d
}

func (f *file) eachLabel(pattern *regexp.Regexp, sign string, visit func(name string, part int)) {
	for i := range f.Doc.Parts {
		if f.is(i, segment.Code) || !bytes.Contains(f.text(i), []byte(sign)) {
			continue
		}
		for _, found := range pattern.FindAllSubmatch(f.text(i), -1) {
			visit(strings.ToLower(strings.Join(strings.Fields(string(found[1])), " ")), i)
		}
	}
}

// crossingLabels returns the labels that the span uses and does not define, and
// those that it defines for text outside it.
func (s span) crossingLabels() (borrowed, lent []string) {
	d := s.file.definitionsOf()
	for part := s.first; part < s.end && len(d.inPart) > 0; part++ {
		for _, l := range d.inPart[part] {
			switch {
			case l.defined < s.first || l.defined >= s.end:
				borrowed = append(borrowed, l.name)
			case l.first < s.first || l.last >= s.end:
				lent = append(lent, l.name)
			}
		}
	}
	return borrowed, lent
}
