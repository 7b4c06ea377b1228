package corpus

import (
	"bytes"
	"iter"
	"slices"
	"strings"
	"unicode"

	"dedupe/cmd/internal/treepath"
	"dedupe/segment"
	"dedupe/segment/prose"
)

// A Region is text between two markers, such as <!-- name:start --> and <!-- name:end -->.
type Region struct {
	Name               string // in lower case, with one space between words
	Start, End         int    // byte offsets, markers included
	BodyStart, BodyEnd int    // the same without the markers
	// ByHand marks text that people write and a tool leaves alone, as
	// prettier-ignore and manual-additions do. It is each file's own.
	ByHand bool
}

// Regions finds the named regions of a text, outside code, in order of their start.
func Regions(text []byte) []Region {
	var regions []Region
	var open []marker
	for m := range markers(text) {
		n := m.opener(open)
		if n < 0 {
			if m.edge != closes && len(m.name) > 0 {
				open = append(open, m)
			}
			continue
		}
		regions = append(regions, open[n].until(m))
		open = slices.Delete(open, n, n+1)
	}
	for _, m := range open {
		// These tools own the rest of the file when the closing marker is lost.
		if m.edge == opens && treepath.OneOf(m.name[0], "apm", "speckit", "nextjs", "openspec", "laravel") || m.namesTool() && slices.Contains(m.name, "below") {
			regions = append(regions, m.until(marker{start: len(text), end: len(text)}))
		}
	}
	slices.SortFunc(regions, func(a, b Region) int { return a.Start - b.Start })
	return regions
}

// managedRegions returns the lines of the regions that a tool rewrites.
func managedRegions(doc *segment.Document) []LineRange {
	var managed []LineRange
	lineEnd, line, counted := []byte{lineSeparator(doc.Source)}, 1, 0
	for _, r := range Regions(doc.Source) {
		line, counted = line+bytes.Count(doc.Source[counted:r.Start], lineEnd), r.Start
		if !r.ByHand {
			managed = append(managed, LineRange{line, line + bytes.Count(doc.Source[r.Start:r.End-1], lineEnd)})
		}
	}
	return managed
}

func lineSeparator(text []byte) byte {
	if bytes.IndexByte(text, '\n') < 0 {
		return '\r'
	}
	return '\n'
}

// A marker is a comment that may open or close a region.
type marker struct {
	start, end int
	name       []string
	edge       edge
}

type edge uint8

const (
	unsaid edge = iota // <!-- name --> opens a region only if something closes it
	opens
	closes
)

// opener returns the index of the marker that m closes, or -1. One that says
// that it opens is preferred to a plain comment of the same name.
func (m marker) opener(open []marker) int {
	const farthest = 64
	found := -1
	for n := len(open) - 1; n >= max(len(open)-farthest, 0); n-- {
		other, shared := open[n], sharedWords(open[n].name, m.name)
		switch {
		case m.edge != closes:
			if m.edge == unsaid && m.namesTool() && slices.Equal(m.name, other.name) { // one comment at both ends
				return n
			}
		case (other.edge == opens || other.namesTool()) && (shared == min(len(other.name), len(m.name)) || shared > 1 && n == len(open)-1):
			return n
		case found < 0 && (shared == len(m.name) || shared > 0 && other.edge == opens): // an end with no name closes the nearest
			found = n
		}
	}
	return found
}

func sharedWords(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// until returns the region from m to its closer. It is named by what the two
// share, which leaves out a version or a warning that only one has.
func (m marker) until(closer marker) Region {
	name := m.name
	if len(closer.name) > 0 {
		name = name[:sharedWords(name, closer.name)]
	}
	byHand := slices.ContainsFunc(name, func(word string) bool {
		return treepath.OneOf(word, "dedupe", "ignore", "manual", "human", "user", "custom")
	})
	return Region{strings.Join(name, " "), m.start, closer.end, m.end, closer.start, byHand}
}

// commentSyntax holds the two ends of a comment in HTML, MDX, Jinja and plain markdown.
var commentSyntax = [][2]string{{"<!--", "-->"}, {"{/*", "*/}"}, {"{# ", "#}"}, {"[//]:", ")"}, {"[comment]:", ")"}}

// markers yields the comments of a text that are outside code, and the lines that serve as such.
func markers(text []byte) iter.Seq[marker] {
	return func(yield func(marker) bool) {
		hasComments := slices.ContainsFunc(commentSyntax, func(syntax [2]string) bool { return bytes.Contains(text, []byte(syntax[0])) })
		if !hasComments && !mayHaveMarkerLine(text) {
			return
		}
		for l := range segment.Lines(string(text)) {
			if l.InCode() {
				continue
			}
			line, start, end := text[l.Start:l.End], l.Start, l.End
			if content, ok := markerLine(line); ok && !yield(readMarker(content, start, end)) {
				return
			}
			for at := 0; hasComments; {
				content, from, to := nextComment(line, at)
				if at = to; from < 0 {
					break
				}
				if !yield(readMarker(content, start+from, start+to)) {
					return
				}
			}
		}
	}
}

// mayHaveMarkerLine tries the line of each character that can open one, which is quicker than trying every line.
func mayHaveMarkerLine(text []byte) bool {
	separator := []byte{lineSeparator(text)}
	for _, opener := range []byte("#<") {
		for rest, at := text, bytes.IndexByte(text, opener); at >= 0; at = bytes.IndexByte(rest, opener) {
			var line []byte
			line, rest, _ = bytes.Cut(rest[at:], separator)
			if _, ok := markerLine(line); ok {
				return true
			}
		}
	}
	return false
}

// markerLine reads a line such as "# BEGIN name", or a tag that a tool owns.
func markerLine(line []byte) (content string, ok bool) {
	const longest = 200
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) < 3 || len(line) > longest || line[0] != '#' && line[0] != '<' {
		return "", false
	}
	if rest, isHash := bytes.CutPrefix(line, []byte("# ")); isHash {
		first, _, _ := bytes.Cut(rest, []byte(" "))
		return string(rest), slices.Contains([]string{"BEGIN", "START", "END", ">>>", "<<<"}, string(first))
	}
	if line[0] != '<' || line[1] == '!' || line[len(line)-1] != '>' {
		return "", false
	}
	tag, _, _ := strings.Cut(string(line[1:len(line)-1]), " ")
	if ok = strings.HasSuffix(tag, "laravel-boost-guidelines") || strings.Contains(tag, "managed") || strings.Contains(tag, "mem-context"); ok && tag[0] != '/' {
		tag += " start"
	}
	return tag, ok
}

// nextComment finds the first comment of a line from an offset on, outside code
// spans. One that goes on in the next line ends with this one. From is -1 if there is none.
func nextComment(line []byte, at int) (content string, from, to int) {
	for inCode := false; ; at++ {
		n := bytes.IndexAny(line[at:], "<{[`")
		if n < 0 {
			return "", -1, -1
		}
		at += n
		inCode = inCode != (line[at] == '`')
		for _, syntax := range commentSyntax {
			if rest, ok := bytes.CutPrefix(line[at:], []byte(syntax[0])); ok && !inCode {
				inside, after, _ := bytes.Cut(rest, []byte(syntax[1]))
				return string(inside), at, len(line) - len(after)
			}
		}
	}
}

// readMarker takes for a name the words before "start" or "end", or else those after it.
func readMarker(content string, start, end int) marker {
	const longest = 200
	content = strings.TrimLeft(content[:min(len(content), longest)], " \t#(=*-@")
	for _, joined := range []string{"Start", "Begin", "End"} { // as in docsStart
		if before, ok := strings.CutSuffix(strings.TrimSpace(content), joined); ok {
			content = before + " " + joined
		}
	}
	content = strings.ToLower(content)
	words := prose.Words(content)
	m := marker{start: start, end: end, name: words}
	switch n := edgeWord(content, words); {
	case strings.HasPrefix(content, "/"), strings.HasPrefix(content, "<<<"):
		m.edge = closes
	case strings.HasPrefix(content, ">>>"):
		m.edge = opens
	case n > 0:
		m.name, m.edge = words[:n], edgeWords[words[n]]
	case n == 0 && len(words) > 1 && words[1] == "of":
		m.name, m.edge = words[2:], edgeWords[words[0]]
	case n == 0:
		m.name, m.edge = words[1:], edgeWords[words[0]]
	case len(words) > 1 && words[0] == "region":
		m.name, m.edge = words[1:], opens
	case slices.Equal(words, []string{"tocstop"}):
		m.name, m.edge = []string{"toc"}, closes
	}
	return m
}

// edgeWord returns the index of the word that says which end a marker is, or -1.
// One that stands apart counts before one within a name, as in quick-start:end.
func edgeWord(content string, words []string) int {
	n := 0
	for field := range strings.FieldsFuncSeq(content, func(r rune) bool { return r == ':' || unicode.IsSpace(r) }) {
		inField := prose.Words(field)
		if len(inField) == 1 && edgeWords[inField[0]] != unsaid {
			return n
		}
		n += len(inField)
	}
	return slices.IndexFunc(words, func(word string) bool { return edgeWords[word] != unsaid && word != "open" })
}

var edgeWords = map[string]edge{
	"start": opens, "starts": opens, "begin": opens, "begins": opens, "open": opens,
	"end": closes, "ends": closes, "stop": closes, "finish": closes, "close": closes, "endregion": closes,
}

// namesTool reports whether the comment says that a tool writes the text.
func (m marker) namesTool() bool {
	return slices.ContainsFunc(m.name, func(word string) bool { return treepath.OneOf(word, "managed", "generated", "autogenerated") })
}
