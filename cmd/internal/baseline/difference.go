package baseline

import (
	"slices"

	"dedupe/classify"
)

// A difference is drift outside the body of a markdown file, known by its finding's id.
type difference struct {
	ID     string   `json:"id"`
	Family string   `json:"family"` // unlike the id, it outlives a rename
	Paths  []string `json:"paths"`
	Reason string   `json:"reason"`
}

// knownByID reports whether f is drift in something that no entry can hold, such as front matter or a script.
func (docs *documents) knownByID(f classify.Finding) bool {
	return f.Drift && (len(f.Sites) < 2 || slices.ContainsFunc(f.Sites, func(s classify.Site) bool {
		doc := docs.at(s.Path)
		return doc == nil || doc.rangeOf(s).len() <= 0
	}))
}

func differenceOf(f classify.Finding, reason string) difference {
	d := difference{ID: f.ID, Family: f.Family, Reason: reason}
	for _, s := range f.Sites {
		d.Paths = append(d.Paths, s.Path)
	}
	slices.Sort(d.Paths)
	d.Paths = slices.Compact(d.Paths)
	return d
}

// knownDifferences maps the ids of findings to what f records for them. A
// difference whose finding is gone passes to one other of its family.
func (docs *documents) knownDifferences(f *File, findings []classify.Finding) map[string]difference {
	present := map[string]bool{}
	for _, finding := range findings {
		present[finding.ID] = true
	}
	known, gone := map[string]difference{}, map[string][]difference{}
	for _, d := range f.contents().Differences {
		if present[d.ID] {
			known[d.ID] = d
		} else if len(d.Paths) > 0 && docs.tree.InScope(d.Paths[0]) {
			gone[d.Family] = append(gone[d.Family], d)
		}
	}
	for _, finding := range findings {
		if _, ok := known[finding.ID]; !ok && len(gone[finding.Family]) > 0 {
			known[finding.ID], gone[finding.Family] = gone[finding.Family][0], gone[finding.Family][1:]
		}
	}
	return known
}
