package report

import "dedupe/classify"

// These stand in for package baseline's names until it has them.

type pendingPlace struct {
	Path string
	Line int
}

type pendingDivergence struct {
	FindingID          string
	Changed, Unchanged []pendingPlace
}

type pendingStale struct {
	Paths           []string
	Heading, Reason string
}

func pendingGated(f classify.Finding) bool {
	return f.Drift || f.Source != "unjudged" && (f.Sibling || f.Sites[0].Variant == f.Sites[len(f.Sites)-1].Variant)
}
