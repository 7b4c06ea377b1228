package baseline

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"dedupe/classify"
)

const maxSketches = 256

// A departure is a recorded file that is no longer there.
type departure struct {
	path    string
	texts   []*text
	records []*record
	size    int
}

// An arrival is a file with findings that no entry names.
type arrival struct {
	path     string
	doc      *document
	sketches []sketch // of its copies that can fail a gate
	taken    bool
}

// renames pairs departures with arrivals, one to one, so that renaming a file
// and adding another still leaves a new copy.
func (docs *documents) renames(entries []entry, findings []classify.Finding) map[string]string {
	departures, recorded := docs.departures(entries)
	if len(departures) == 0 {
		return nil
	}
	index := docs.indexArrivals(findings, recorded)
	renamed := map[string]string{}
	// A deleted file must not take the new name of one that fits it better.
	for least := onlyTheseTextsIntact; least > noText; least-- {
		for _, d := range departures {
			if _, done := renamed[d.path]; done {
				continue
			}
			if a := d.likeliest(index.candidates(d), least); a != nil {
				a.taken, renamed[d.path] = true, a.path
			}
		}
	}
	return renamed
}

// departures come largest first, since a small one would fit a large one's file too.
func (docs *documents) departures(entries []entry) (departures []*departure, recorded map[string]bool) {
	byPath := map[string]*departure{}
	recorded = map[string]bool{}
	for _, e := range entries {
		for t := range e.Texts {
			text := &e.Texts[t]
			for r, record := range text.Copies {
				if recorded[record.Path] = true; docs.at(record.Path) != nil || !docs.tree.InScope(record.Path) {
					continue
				}
				d := cmp.Or(byPath[record.Path], &departure{path: record.Path})
				d.texts, d.records, d.size = append(d.texts, text), append(d.records, &text.Copies[r]), d.size+len(text.Parts)
				byPath[d.path] = d
			}
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *departure) int {
		return cmp.Or(b.size-a.size, strings.Compare(a.path, b.path))
	}), recorded
}

// An arrivalIndex is keyed by marks, bands and the ends of paths.
type arrivalIndex map[uint64][]*arrival

func (docs *documents) indexArrivals(findings []classify.Finding, recorded map[string]bool) arrivalIndex {
	byPath := map[string]*arrival{}
	for _, f := range findings {
		for _, group := range docs.groupsOf(f) {
			for _, site := range group.sites {
				if recorded[site.path] {
					continue
				}
				a := cmp.Or(byPath[site.path], &arrival{path: site.path, doc: site.doc})
				if byPath[a.path] = a; group.gated && len(a.sketches) < maxSketches {
					a.sketches = append(a.sketches, site.doc.wordingOf(site.partRange).sketch())
				}
			}
		}
	}
	index := arrivalIndex{}
	for _, name := range slices.Sorted(maps.Keys(byPath)) {
		a := byPath[name]
		for _, key := range indexKeys(name, a.doc.marks, a.sketches) {
			index[key] = append(index[key], a)
		}
	}
	return index
}

func indexKeys(name string, parts marks, sketches []sketch) []uint64 {
	keys := []uint64{hash(path.Base(name)), hash(path.Base(path.Dir(name)) + "/" + path.Base(name))}
	for _, m := range parts {
		keys = append(keys, uint64(m))
	}
	for _, s := range sketches {
		bands := s.bands()
		keys = append(keys, bands[:]...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// candidates returns a few arrivals that share the departure's rarest keys.
func (index arrivalIndex) candidates(d *departure) []*arrival {
	var parts marks
	var sketches []sketch
	for n, t := range d.texts {
		parts, sketches = append(append(parts, t.Parts...), d.records[n].Before, d.records[n].After), append(sketches, t.Sketch)
	}
	keys := indexKeys(d.path, parts, sketches)
	slices.SortStableFunc(keys, func(a, b uint64) int { return len(index[a]) - len(index[b]) })
	var found []*arrival
	for _, key := range keys {
		for len(index[key]) > 0 && index[key][0].taken {
			index[key] = index[key][1:]
		}
		for _, a := range index[key][:min(len(index[key]), maxTries/4)] {
			if !a.taken && len(found) < maxTries && !slices.Contains(found, a) {
				found = append(found, a)
			}
		}
	}
	return found
}

// A fit is how much of a departure's texts an arrival has.
type fit int

const (
	noText fit = iota
	someTexts
	allTexts // some of them edited
	allTextsIntact
	onlyTheseTexts // and the arrival has no other copies
	onlyTheseTextsIntact
)

func (d *departure) likeliest(candidates []*arrival, least fit) (best *arrival) {
	most := 0
	for _, a := range candidates {
		if fit, score := d.likeness(a); fit >= least && score > most {
			best, most = a, score
		}
	}
	return best
}

// likeness counts an edited text only in a file that can fail a gate: any other
// may have been there all along, alike but never recorded.
func (d *departure) likeness(a *arrival) (fit, int) {
	const partWeight = 4 // a part outweighs the names and neighbours around it
	has := func(m mark) int { return count(len(a.doc.positionsOf(m)) > 0) }
	intact, edited, score := 0, 0, sharedTail(d.path, a.path)
	for n, t := range d.texts {
		present := 0
		for _, m := range t.Parts {
			present += has(m)
		}
		switch {
		case present == len(t.Parts):
			intact++
		case len(a.sketches) > 0 && 2*present > len(t.Parts),
			slices.ContainsFunc(a.sketches, t.Sketch.resembles):
			edited++
		default:
			continue
		}
		record := d.records[n]
		score += partWeight*(1+present) + has(record.Before) + has(record.After) + count(len(a.doc.byHeading[record.Heading]) > 0)
	}
	switch only := intact+edited == len(d.texts) && d.explains(a); {
	case only && edited == 0:
		return onlyTheseTextsIntact, score
	case only:
		return onlyTheseTexts, score
	case intact == len(d.texts):
		return allTextsIntact, score
	case intact+edited == len(d.texts):
		return allTexts, score
	case intact+edited > 0:
		return someTexts, score
	}
	return noText, 0
}

func (d *departure) explains(a *arrival) bool {
	return !slices.ContainsFunc(a.sketches, func(s sketch) bool {
		return !slices.ContainsFunc(d.texts, func(t *text) bool { return t.Sketch.resembles(s) })
	})
}

func sharedTail(a, b string) int {
	names := 0
	for ; a != "." && a != "/" && path.Base(a) == path.Base(b); a, b = path.Dir(a), path.Dir(b) {
		names++
	}
	return names
}
