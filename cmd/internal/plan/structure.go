package plan

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"dedupe/cmd/internal/corpus"
	"dedupe/segment"
)

// introduces reports whether a part ends in a colon.
func (f *file) introduces(part int) bool {
	if !f.is(part, segment.Prose) && !f.is(part, segment.Item) {
		return false
	}
	text := bytes.TrimRight(f.text(part), " \t\r\n*_")
	return bytes.HasSuffix(text, []byte(":")) || bytes.HasSuffix(text, []byte("："))
}

// isLabel reports whether a part is one bold phrase, standing in for a heading.
func (f *file) isLabel(part int) bool {
	if !f.is(part, segment.Prose) {
		return false
	}
	text := bytes.TrimRight(f.text(part), " \t\r\n:")
	return bytes.HasPrefix(text, []byte("**")) && bytes.HasSuffix(text, []byte("**")) &&
		bytes.Count(text, []byte("**")) == 2 && !bytes.ContainsAny(text, ".!\n")
}

// leadsOn reports whether a part makes no sense without the one after it.
func (f *file) leadsOn(part int) bool {
	return f.introduces(part) || f.isLabel(part) || f.is(part, segment.Prose) && f.is(part+1, segment.Code)
}

// trim leaves in place the edges of identical sites that belong with the text
// around them. It cuts the same parts from each, so they stay identical.
func trim(sites []*site) {
	size := sites[0].end - sites[0].first
	if slices.ContainsFunc(sites, func(s *site) bool { return s.end-s.first != size }) {
		return
	}
	// One awkward copy among many is left out, and does not shorten the rest.
	mostly := func(bad func(*site) bool) bool {
		good := 0
		for i := 0; i < len(sites) && good < 2; i++ {
			if !bad(sites[i]) {
				good++
			}
		}
		return good < 2
	}
	head, tail := 0, size
	for head < tail && mostly(func(s *site) bool { return span{s.file, s.first + head, s.end}.startsBadly() }) {
		head++
	}
	for head < tail && mostly(func(s *site) bool { return span{s.file, s.first + head, s.first + tail}.endsBadly() }) {
		tail--
	}
	// What is left must still be well worth a pointer.
	const minBytes = 120
	if s := sites[0]; tail-head == size || len(s.file.canonical(span{s.file, s.first + head, s.first + tail})) < minBytes {
		return
	}
	for _, s := range sites {
		s.first, s.end = s.first+head, s.first+tail
	}
}

// startsBadly reports whether the span's first part belongs with what is before it.
func (s span) startsBadly() bool {
	f, behindLink := s.file, !s.file.isChained()
	return f.isRule(s.first) || s.cutsListAtStart(behindLink) || behindLink && f.isIntroduced(s.first, true)
}

// endsBadly reports whether the span's last part belongs with what is after it.
func (s span) endsBadly() bool {
	f, last := s.file, s.end-1
	return f.isRule(last) || f.is(last, segment.Heading) || s.cutsListAtEnd(!f.isChained()) || f.endsOpen(last)
}

// Bullets can be taken out of a list, but a pointer cannot stand in for them.
// Steps cannot go at all, though a paragraph that stands between two can.
func (s span) cutsListAtStart(behindLink bool) bool {
	f := s.file
	return behindLink && f.continuesBullets(s.first) || f.continuesSteps(s.first) && s.hasStep(s.first, s.first+maxInterruptions)
}

func (s span) cutsListAtEnd(behindLink bool) bool {
	f := s.file
	return behindLink && f.continuesBullets(s.end) || f.continuesSteps(s.end) && s.hasStep(s.end-1-maxInterruptions, s.end-1)
}

// hasStep reports whether the span has a numbered item among the parts from first to last.
func (s span) hasStep(first, last int) bool {
	for part := max(first, s.first); part <= min(last, s.end-1); part++ {
		if s.file.marker(part).ordered() {
			return true
		}
	}
	return false
}

// isIntroduced reports whether the sentence before a part needs it there. A
// pointer reads well enough under a bold label.
func (f *file) isIntroduced(part int, behindLink bool) bool {
	underLabel := behindLink && f.isLabel(part-1) && !f.is(part, segment.Code)
	return f.isContent(part) && f.leadsOn(part-1) && !underLabel
}

// endsOpen reports whether a part needs what comes after it.
func (f *file) endsOpen(part int) bool {
	return f.introduces(part) && part+1 < len(f.Doc.Parts) || f.isContent(part+1) && f.leadsOn(part)
}

func (f *file) canonical(s span) []byte {
	var text []byte
	for _, part := range s.parts() {
		text = f.Doc.Canonical(text, part)
	}
	return text
}

var tagLine = regexp.MustCompile(`^<(/?)(\pL[\pL\pN_:.-]*)[^>]*>$`)

// tagsBalance reports whether each tag on a line of its own, and each region
// marker, has its partner in the span.
func (s span) tagsBalance() bool {
	depth := 0
	var open map[string]int
	for i, part := range s.parts() {
		if depth += int(part.Nesting); depth < 0 {
			return false
		}
		text := s.file.text(s.first + i)
		if part.Kind == segment.Code || part.Nesting != 0 || bytes.IndexByte(text, '<') < 0 {
			continue
		}
		if open == nil {
			open = map[string]int{}
		}
		countTags(open, text, part.Kind == segment.Markup)
	}
	for _, n := range open {
		if n != 0 {
			return false
		}
	}
	return depth == 0
}

// countTags counts the tag lines of one part. Those in a fence within a list
// item are an example, and need no partner.
func countTags(open map[string]int, text []byte, alone bool) {
	fenced := false
	for line := range strings.Lines(withLF(text)) {
		line = strings.TrimSpace(line)
		if !alone && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")) {
			fenced = !fenced
		}
		if fenced || !strings.HasPrefix(line, "<") || strings.HasSuffix(line, "/>") || strings.Contains(line, "://") && !strings.Contains(line, " ") {
			continue
		}
		switch tag := tagLine.FindStringSubmatch(line); {
		case tag == nil:
		case tag[1] == "":
			open[strings.ToLower(tag[2])]++
		default:
			open[strings.ToLower(tag[2])]--
		}
	}
}

// edgeGuard returns why taking out the span would break the text around it, or nil.
func (s span) edgeGuard(behindLink bool) *guard {
	switch f := s.file; {
	case !s.tagsBalance():
		return splitsTag
	case s.cutsListAtStart(behindLink) || s.cutsListAtEnd(behindLink):
		return splitsList
	case f.isIntroduced(s.first, behindLink) && !f.continuesBullets(s.end):
		return leadInDangles
	case f.endsOpen(s.end - 1):
		return introducesRest
	}
	return nil
}

// isUsedAsIs reports whether the file is copied, filled in or compared, not followed.
func (f *file) isUsedAsIs() bool {
	if f.Importance() == 0 {
		return true
	}
	if f.Kind > corpus.Reference && f.Kind != corpus.Memory {
		return false
	}
	inUnit := strings.ToLower(f.Path)
	if f.unit != f.Path {
		inUnit = strings.ToLower(corpus.Below(f.Path, f.unit))
	}
	parent := ""
	for folder := range strings.SplitSeq(path.Dir(inUnit), "/") {
		if parent != "skills" && corpus.OneOf(folder, "assets", "templates", "template", "issue_template", "pull_request_template") {
			return true
		}
		parent = folder
	}
	name := wordsOf(strings.TrimSuffix(path.Base(inUnit), path.Ext(inUnit)))
	return len(name) > 0 && corpus.OneOf(name[len(name)-1], "template", "tmpl", "tpl", "license")
}
