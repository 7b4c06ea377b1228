package mdedit

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"dedupe/cmd/internal/memo"
	"dedupe/segment"
	"dedupe/segment/prose"
)

var (
	explicitAnchor = memo.Regexp(`(?i)<\w+\s[^<>]*?\b(?:id|name)\s*=\s*["']([^"']+)["']|\{#([^}\s]+)\}|(?m: \^([\w-]+)\s*$)`)
	definitionLine = memo.Regexp(`(?m)^ {0,3}\[([^\[\]\n]+)\]:[ \t]*\S`)
	bracketed      = memo.Regexp(`\[([^\[\]\n]+)\]`)
)

// FragmentName drops the counter that tells repeated headings apart, since
// removing any one of them renumbers the rest.
func FragmentName(raw string) string {
	if decoded, err := url.PathUnescape(raw); err == nil {
		raw = decoded
	}
	if name := strings.TrimRight(raw, "0123456789"); len(name) < len(raw) && strings.HasSuffix(name, "-") {
		raw = name
	}
	// Sites differ in how many dashes they make of punctuation.
	return strings.ToLower(strings.Join(prose.Words(raw), "-"))
}

// Anchors returns the fragment names that lead into the span.
func (s Range) Anchors() []string {
	var names []string
	for _, h := range s.Headings() {
		names = append(names, FragmentName(h.Anchor()))
		if bytes.IndexByte(h.raw, '{') >= 0 { // GitHub takes an id for more words, and a wiki goes by the title
			names = append(names, FragmentName(string(h.raw)), FragmentName(h.Title()))
		}
	}
	for i, part := range s.Parts() {
		text := s.Doc.Text(s.From + i)
		holds := func(sign string) bool { return bytes.Contains(text, []byte(sign)) }
		if part.Kind == segment.Code || !slices.ContainsFunc([]string{"</a>", " id=", "<a ", "{#", " ^"}, holds) {
			continue
		}
		for _, found := range explicitAnchor().FindAllSubmatch(text, -1) {
			names = append(names, FragmentName(string(bytes.Join(found[1:], nil))))
		}
	}
	return names
}

// OwnAnchors returns a test for links to the headings and anchors inside the span.
func (s Range) OwnAnchors() func(segment.Link) bool { return s.Body().ownAnchors() }

func (s Range) ownAnchors() func(segment.Link) bool {
	var anchors map[string]bool
	return func(l segment.Link) bool {
		if l.File != "" {
			return false
		}
		if anchors == nil {
			anchors = map[string]bool{}
			for _, name := range s.Anchors() {
				anchors[name] = true
			}
		}
		return anchors[FragmentName(strings.TrimPrefix(l.Suffix, "#"))]
	}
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

func (d *Document) definitionsOf() *definitions {
	if d.definitions != nil {
		return d.definitions
	}
	defs := &definitions{}
	if d.definitions = defs; !bytes.Contains(d.doc.Source, []byte("]:")) {
		return defs
	}
	defs.labels, defs.inPart = map[string]*label{}, map[int][]*label{}
	d.eachLabel(definitionLine(), "]:", func(name string, part int) {
		if defs.labels[name] == nil {
			defs.labels[name] = &label{name, part, part, part}
		}
	})
	if len(defs.labels) == 0 {
		return defs
	}
	d.eachLabel(bracketed(), "]", func(name string, part int) {
		if l := defs.labels[name]; l != nil {
			l.first, l.last = min(l.first, part), max(l.last, part)
			defs.inPart[part] = append(defs.inPart[part], l)
		}
	})
	return defs
}

func (d *Document) eachLabel(pattern *regexp.Regexp, sign string, visit func(name string, part int)) {
	for i := range d.doc.Parts {
		if d.Is(i, segment.Code) || !bytes.Contains(d.Text(i), []byte(sign)) {
			continue
		}
		for _, found := range pattern.FindAllSubmatch(d.Text(i), -1) {
			visit(labelName(string(found[1])), i)
		}
	}
}

// Defines reports whether the definition of a reference link is in the span.
func (s Range) Defines(name string) bool {
	l := s.Doc.definitionsOf().labels[name]
	return l != nil && s.From <= l.defined && l.defined < s.To
}

// DefinitionsFor returns the parts that define the reference links in a part.
func (d *Document) DefinitionsFor(part int) (parts []int) {
	for _, l := range d.definitionsOf().inPart[part] {
		parts = append(parts, l.defined)
	}
	return parts
}

// LacksTarget reports whether text from another document has a link to a heading
// or a definition that is there and is not in the span.
func (s Range) LacksTarget(text string, from *Document) bool {
	if !strings.Contains(text, "]") {
		return false
	}
	links, _ := segment.RelativeLinks([]byte(text))
	here, there := s.ownAnchors(), from.Range(0, from.Len()).ownAnchors()
	if slices.ContainsFunc(links, func(l segment.Link) bool { return there(l) && !here(l) }) {
		return true
	}
	return slices.ContainsFunc(bracketed().FindAllStringSubmatch(text, -1), func(found []string) bool {
		name := labelName(found[1])
		return from.definitionsOf().labels[name] != nil && !s.Defines(name) && !strings.Contains(text, found[0]+":")
	})
}

func labelName(written string) string {
	return strings.ToLower(strings.Join(strings.Fields(written), " "))
}

// CrossingLabels returns the labels that the span uses and does not define, and
// those that it defines for text outside it.
func (s Range) CrossingLabels() (borrowed, lent []string) {
	defs := s.Doc.definitionsOf()
	for part := s.From; part < s.To && len(defs.inPart) > 0; part++ {
		for _, l := range defs.inPart[part] {
			switch {
			case l.defined < s.From || l.defined >= s.To:
				borrowed = append(borrowed, l.name)
			case l.first < s.From || l.last >= s.To:
				lent = append(lent, l.name)
			}
		}
	}
	return borrowed, lent
}
