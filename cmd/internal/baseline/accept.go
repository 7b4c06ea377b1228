package baseline

import (
	"slices"
	"strings"

	"dedupe/classify"
	"dedupe/cmd/internal/gate"
)

// An Edit is meant for its own file and not for the copies.
type Edit struct {
	Path               string
	Digest             string // chosen by the caller, to ask [File.Accepts] with
	StartLine, EndLine int    // today, inclusive
}

// A Scan is a tree with all its findings.
type Scan struct {
	Tree
	Findings []classify.Finding
}

// Accepts reports whether an edit was recorded by [Accept].
func (f *File) Accepts(path, digest string) bool {
	_, found := slices.BinarySearchFunc(f.contents().Edits, acceptedEdit{Path: path, Digest: digest}, compareEdits)
	return found
}

// Accept returns old with the edits, and with the differences that they made.
// Before is the same tree without them: what failed a gate there still does.
func Accept(old *File, edits []Edit, reason string, now, before Scan) *File {
	next := old.contents()
	byPath := map[string][]Edit{}
	for _, edit := range edits {
		byPath[edit.Path] = append(byPath[edit.Path], edit)
		next.Edits = append(slices.Clip(next.Edits), acceptedEdit{edit.Path, edit.Digest, reason})
	}
	earlier := old.failures(before)
	differed := func(s site) bool { return earlier.places[s.heading()] }
	edited := func(s site) bool {
		// A deletion at the edge of a copy is known only by the lines beside it.
		first, end := s.doc.linesAround(s.partRange)
		return !differed(s) && slices.ContainsFunc(byPath[s.path], func(e Edit) bool { return e.StartLine <= end && first <= e.EndLine })
	}

	docs := newDocuments(now.Tree)
	result, entries := old.match(now.Findings, docs)
	next.Entries = nil
	for _, e := range entries {
		next.Entries = append(next.Entries, docs.accepting(e, reason, func(c *recordedCopy) bool { return edited(c.site()) })...)
	}
	for _, f := range now.Findings {
		if _, known := result.Known[f.ID]; known || !gate.Gated(f) || earlier.ids[f.ID] {
			continue
		}
		if docs.knownByID(f) && slices.ContainsFunc(f.Sites, func(s classify.Site) bool { return byPath[s.Path] != nil }) {
			next.Differences = append(slices.Clip(next.Differences), differenceOf(f, reason))
		}
		if whole := docs.wholeGroup(f); !whole.mixed || !slices.ContainsFunc(whole.sites, edited) {
			continue
		}
		for _, g := range docs.groupsOf(f) {
			if g.sites = slices.DeleteFunc(g.sites, differed); len(g.sites) > 1 {
				g.mixed = differ(g.sites)
				next.Entries = append(next.Entries, docs.newEntry(g, reason))
			}
		}
	}
	return newFile(next)
}

// accepting returns the entries that take the place of e once the chosen copies
// are accepted as they now are. What they still share with the rest stays watched.
func (docs *documents) accepting(e *entryState, reason string, chosen func(*recordedCopy) bool) []entry {
	accepted := func(c *recordedCopy) bool { return c.doc != nil && c.changed && chosen(c) }
	if !e.diverged || !slices.ContainsFunc(e.found, accepted) {
		return []entry{*e.entry}
	}
	var entries []entry
	settled := e.found
	if rest := slices.DeleteFunc(slices.Clone(e.live), accepted); !changedTogether(rest) {
		settled = slices.DeleteFunc(slices.Clone(e.found), func(c *recordedCopy) bool { return c.stray && !accepted(c) })
		entries = e.without(accepted)
	} else if e.partial {
		entries = e.without(func(c *recordedCopy) bool { return c.changed })
	}
	all := versions(sitesOf(settled))
	slices.SortStableFunc(all, func(a, b []site) int { return len(b) - len(a) })
	groups, _ := docs.sharedGroups(all)
	if whole := (group{sites: slices.Concat(all...), drift: true, mixed: true}); e.Drift && len(groups) > 0 {
		groups = []group{whole}
	}
	for _, g := range append(groups, identicalGroups(all)...) {
		entries = append(entries, docs.newEntry(g, joinReasons(e.Reason, reason)))
	}
	return entries
}

// failures are what fails a gate in some tree, named so that edits do not move them.
type failures struct {
	ids    map[string]bool
	places map[heading]bool // of the copies that differ from the rest
}

type heading struct{ path, chain string }

func (s site) heading() heading { return heading{s.path, s.doc.headingOf(s.partRange)} }

func (f *File) failures(scan Scan) failures {
	found := failures{map[string]bool{}, map[heading]bool{}}
	result, entries := f.match(scan.Findings, newDocuments(scan.Tree))
	for _, e := range entries {
		for _, c := range e.found {
			if c.stray {
				found.places[c.site().heading()] = true
			}
		}
	}
	for _, finding := range scan.Findings {
		if _, known := result.Known[finding.ID]; known || !finding.Drift {
			continue
		}
		found.ids[finding.ID] = true
		for _, s := range finding.Sites {
			if s.Variant > 0 {
				found.places[heading{s.Path, strings.Join(s.HeadingChain, " > ")}] = true
			}
		}
	}
	return found
}
