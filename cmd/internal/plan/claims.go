package plan

import "dedupe/cmd/internal/mdedit"

// A claim is a run of parts that a finding rewrites, or needs to stay as it is.
type claim struct {
	mdedit.Range
	relies bool
}

// claims records, for each part of a file, the first findings to claim it.
type claims map[*mdedit.Document][]holders

// holders are ranks plus one, so that zero is nobody.
type holders struct{ editor, relier int32 }

func (c claims) add(rank int, wanted []claim) {
	for _, w := range wanted {
		if c[w.Doc] == nil {
			c[w.Doc] = make([]holders, w.Doc.Len())
		}
		for i := w.From; i < w.To; i++ {
			holder := &c[w.Doc][i].editor
			if w.relies {
				holder = &c[w.Doc][i].relier
			}
			if *holder == 0 {
				*holder = int32(rank + 1)
			}
		}
	}
}

// holder returns the rank of a finding that stands in the way of w and counts.
func (c claims) holder(w claim, counts func(rank int) bool) (int, bool) {
	held := c[w.Doc]
	if held == nil {
		return 0, false
	}
	for _, h := range held[w.From:w.To] {
		if h.editor > 0 && counts(int(h.editor-1)) {
			return int(h.editor - 1), true
		}
		if h.relier > 0 && !w.relies && counts(int(h.relier-1)) {
			return int(h.relier - 1), true
		}
	}
	return 0, false
}

// above returns a finding that outranks rank and stands in the way of w.
func (c claims) above(rank int, w claim) (int, bool) {
	return c.holder(w, func(other int) bool { return other < rank })
}

// rival returns any other finding that stands in the way of wanted.
func (c claims) rival(rank int, wanted []claim) (int, bool) {
	for _, w := range wanted {
		if rival, ok := c.holder(w, func(other int) bool { return other != rank }); ok {
			return rival, true
		}
	}
	return 0, false
}
