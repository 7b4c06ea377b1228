package plan

import (
	"slices"

	"dedupe/cmd/internal/mdedit"
	"dedupe/segment"
)

// trim leaves in place the edges of identical sites that belong with the text
// around them. It cuts the same parts from each, so they stay identical.
func trim(sites []*site) {
	size := sites[0].To - sites[0].From
	if slices.ContainsFunc(sites, func(s *site) bool { return s.To-s.From != size }) {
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
	for head < tail && mostly(func(s *site) bool { return s.file.startsBadly(s.Doc.Range(s.From+head, s.To)) }) {
		head++
	}
	for head < tail && mostly(func(s *site) bool { return s.file.endsBadly(s.Doc.Range(s.From+head, s.From+tail)) }) {
		tail--
	}
	// What is left must still be well worth a pointer.
	const minBytes = 120
	if s := sites[0]; tail-head == size || len(s.Doc.Range(s.From+head, s.From+tail).Canonical()) < minBytes {
		return
	}
	for _, s := range sites {
		s.From, s.To = s.From+head, s.From+tail
	}
}

// startsBadly reports whether the span's first part belongs with what is before it.
func (f *file) startsBadly(s mdedit.Range) bool {
	behindLink := !f.isChained()
	return f.IsRule(s.From) || s.CutsListAtStart(behindLink) || behindLink && f.IsIntroduced(s.From, true)
}

// endsBadly reports whether the span's last part belongs with what is after it.
func (f *file) endsBadly(s mdedit.Range) bool {
	last := s.To - 1
	return f.IsRule(last) || f.Is(last, segment.Heading) || s.CutsListAtEnd(!f.isChained()) || f.EndsOpen(last)
}

// edgeGuard returns why taking out the span would break the text around it, or nil.
func (s *site) edgeGuard(behindLink bool) *guard {
	switch f := s.file; {
	case !s.IsBalanced() || s.splitsRegion():
		return splitsTag
	case s.CutsListAtStart(behindLink) || s.CutsListAtEnd(behindLink):
		return splitsList
	case f.IsIntroduced(s.From, behindLink) && !f.ContinuesBullets(s.To):
		return leadInDangles
	case f.EndsOpen(s.To - 1):
		return introducesRest
	}
	return nil
}
