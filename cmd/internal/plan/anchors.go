package plan

import (
	"bytes"
	"net/url"
	"path"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/cmd/internal/mdedit"
)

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
		for _, alias := range f.Aliases {
			origins = append(origins, p.inbound[fragment{alias, name}]...)
		}
	}
	return origins
}

// linkerInto names a file that links into the span from outside it.
func (p *Plan) linkerInto(f *file, s mdedit.Span, names []string) string {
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
